//! The result of writing a model, with all that its format has no place for.

use mutineer_class_models::declaration::Syntax;
use mutineer_class_models::{BodyId, Model, Ownership, Value};
use mutineer_syntax::Diagnostic;
use mutineer_syntax::wording::listed;

pub struct Written {
    pub text: String,
    pub warnings: Vec<Diagnostic>,
}

/// What some formats can hold and others cannot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kept {
    Ocl,
    Operations,
    LifeCycles,
    Visibility,
    AssociationClasses,
    Inheritance,
    Composition,
    Aggregation,
    Defaults,
    Bounds,
}

/// The OCL of a body that runs.
pub(crate) fn body_text(model: &Model, id: BodyId) -> Option<&str> {
    let body = model.body(id);
    let is_plain = matches!(body.syntax, Syntax::Expression(_)) && model.is_enforced(id);
    is_plain.then(|| body.source.slice(body.syntax.span()))
}

impl Written {
    pub(crate) fn new(text: String, model: &Model, kept: &[Kept]) -> Self {
        let (schema, mut written) = (model.schema(), Written { text, warnings: Vec::new() });
        let lacks = |what| !kept.contains(&what);
        let bodies =
            model.body_ids().filter(|&id| lacks(Kept::Ocl) || body_text(model, id).is_none());
        written.lose(
            "bodies and constraints",
            bodies.map(|id| schema.owner_text(model.body(id).owner)),
        );
        let quoted = |name: &str| format!("`{name}`");
        let (classes, attributes, associations) = (
            schema.classes.iter(),
            schema.classes.iter().flat_map(|class| &class.attributes).map(|&id| &schema[id]),
            schema.associations.iter(),
        );
        let operations = schema.operations.iter().map(|own| &own.header);
        written.lose(
            "operations",
            operations
                .clone()
                .filter(|_| lacks(Kept::Operations))
                .map(|own| quoted(&own.name.text)),
        );
        let headers = classes
            .clone()
            .map(|own| &own.header)
            .chain(attributes.clone().map(|own| &own.header))
            .chain(operations)
            .chain(associations.clone().map(|own| &own.header));
        written.lose(
            "private marks",
            headers
                .filter(|own| own.is_private && lacks(Kept::Visibility))
                .map(|own| quoted(&own.name.text)),
        );
        let keeps_life =
            |class| !lacks(Kept::LifeCycles) && schema.behaviour.life_cycle(class).is_some();
        let stateful = schema
            .class_ids()
            .filter(|&class| !schema[class].protocols.is_empty() && !keeps_life(class));
        written.lose(
            "life cycles, with their events",
            stateful.map(|class| quoted(&schema[class].name.text)),
        );
        written.lose(
            "inheritance",
            classes
                .filter(|own| !own.parents.is_empty() && lacks(Kept::Inheritance))
                .map(|own| quoted(&own.name.text)),
        );
        let paths = schema.behaviour.path_constraints.iter().filter(|_| lacks(Kept::LifeCycles));
        written.lose("multiple-propagation constraints", paths.map(|own| quoted(&own.name.text)));
        let has_default = |value: &Value| !value.as_items().is_empty();
        written.lose(
            "defaults",
            attributes
                .clone()
                .filter(|own| has_default(&own.default) && lacks(Kept::Defaults))
                .map(|own| quoted(&own.name.text)),
        );
        written.lose(
            "bounds of attributes",
            attributes
                .filter(|own| own.multiplicity.is_some() && lacks(Kept::Bounds))
                .map(|own| quoted(&own.name.text)),
        );
        let loses_ownership = |ownership| match ownership {
            Ownership::None => false,
            Ownership::Aggregation => lacks(Kept::Aggregation),
            Ownership::Composition => lacks(Kept::Composition),
        };
        written.lose(
            "wholes and parts",
            associations
                .clone()
                .filter(|own| loses_ownership(own.ownership))
                .map(|own| quoted(&own.name.text)),
        );
        let odd = associations.filter(|own| {
            own.ends.len() > 2
                || own.is_qualified()
                || own.is_refinement()
                || (own.class.is_some() && lacks(Kept::AssociationClasses))
        });
        written.lose(
            "what makes these more than plain binary associations",
            odd.map(|own| quoted(&own.name.text)),
        );
        written
    }

    pub(crate) fn lose(&mut self, what: &str, names: impl IntoIterator<Item = String>) {
        let names = listed(names, 8);
        self.warnings.extend(
            (!names.is_empty())
                .then(|| Diagnostic::warning(format!("this leaves out {what}: {names}"))),
        );
    }
}
