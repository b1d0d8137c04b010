//! Changes to a model, of which mutants are made. They name elements, and place bodies by their spans.

use mutineer_syntax::{Diagnostics, Source, Span, TextEdit, apply_edits};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::Model;
use crate::declaration::{self, Header, Unit};
use crate::ocl::ast::{Expr, Form, Name, TypeName, Variable};
use crate::{BodyId, ClassId, Dependency, Element, LifeTransition, Multiplicity, Ownership, Type};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
    Class(SmolStr),
    Attribute(SmolStr, SmolStr),
    Operation(SmolStr, SmolStr),
    Association(SmolStr),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Edit {
    /// Replaces a part of the body that has the first span.
    Text {
        body: Span,
        part: Span,
        text: String,
    },
    /// The invariant, precondition or postcondition whose body has the span.
    RemoveConstraint(Span),
    Change(Target, Change),
    AddDependency {
        master: SmolStr,
        dependent: SmolStr,
    },
    /// In a class's life cycle, gives methods a new target from a state, or none.
    Transition {
        class: SmolStr,
        state: usize,
        methods: Vec<usize>,
        target: Option<usize>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Change {
    Remove,
    Private(bool),
    Parents(Vec<SmolStr>),
    /// Of an attribute, or of an operation's result.
    Type(SmolStr),
    /// Of an attribute.
    Derive(String),
    /// A derived attribute or association.
    Store,
    AddParameter(SmolStr, SmolStr),
    RemoveParameter(usize),
    ParameterType(usize, SmolStr),
    SwapEnds,
    Ownership(Ownership),
    Multiplicity(usize, Multiplicity),
    Dependency(Dependency),
}

impl Edit {
    /// Whether all classes, attributes and associations keep their ids and their meaning in a
    /// state, so that a state of the model is one of the variant too.
    pub fn keeps_states(&self) -> bool {
        !matches!(
            self,
            Edit::Change(
                _,
                Change::Remove
                    | Change::Parents(_)
                    | Change::Type(_)
                    | Change::Derive(_)
                    | Change::Store
                    | Change::SwapEnds
            ) | Edit::AddDependency { .. }
        )
    }
}

impl Model {
    /// The variant, unless it has an error or a body that no longer runs.
    pub fn edited(&self, edits: &[Edit]) -> Option<Model> {
        let structural: Vec<_> =
            edits.iter().filter(|edit| !matches!(edit, Edit::Text { .. })).collect();
        let mut texts: Vec<(Span, Vec<TextEdit>)> = Vec::new();
        for edit in edits {
            let Edit::Text { body, part, text } = edit else { continue };
            let change = TextEdit {
                span: Span { start: part.start - body.start, end: part.end - body.start },
                replacement: text.clone(),
            };
            match texts.iter_mut().find(|(known, _)| known == body) {
                Some((_, others))
                    if others.iter().any(|other| {
                        other.span.start <= change.span.end && change.span.start <= other.span.end
                    }) =>
                {
                    return None;
                }
                Some((_, others)) => others.push(change),
                None => texts.push((*body, vec![change])),
            }
        }
        let mut model = match structural[..] {
            [] => self.clone(),
            [only] if let Some(overlay) = self.overlay(only) => overlay?,
            _ => self.declared_again(&structural)?,
        };
        for (span, changes) in texts {
            let id = model.body_at(span)?;
            model = model.with_text(id, apply_edits(self.schema.source()?.slice(span), changes))?;
        }
        Some(model)
    }

    /// The body of the model's own file that has this span.
    pub fn body_at(&self, span: Span) -> Option<BodyId> {
        let own = self.schema.source()?.name();
        self.body_ids()
            .find(|&id| self.body(id).syntax.span() == span && self.body(id).source.name() == own)
    }

    fn with_text(&self, id: BodyId, text: String) -> Option<Model> {
        let source = Source::new("<mutant>", text);
        let syntax = self.body(id).syntax.parse_like(&source, self.schema.dialect).ok()?;
        let model = self
            .with_body(id, |body| (body.source, body.syntax) = (source.clone(), syntax))
            .ok()?;
        // A comparison of unrelated types is no mistake that would stay in a model.
        (model.code(id).warnings <= self.code(id).warnings || !self.is_enforced(id))
            .then_some(model)
    }

    /// The commonest changes need no name to be resolved again.
    fn overlay(&self, edit: &Edit) -> Option<Option<Model>> {
        let schema = self.schema();
        Some(match edit {
            Edit::Change(Target::Association(name), Change::Multiplicity(end, bounds)) => {
                let id = schema
                    .find_association(schema.root(), name)
                    .filter(|&id| schema[id].class.is_none())?;
                self.with_element(Element::Association(id), |schema| {
                    schema[id].ends[*end].multiplicity = bounds.clone()
                })
                .ok()
            }
            Edit::Transition { class, state, methods, target } => {
                let (class, mut model) = (schema.find_class(schema.root(), class)?, self.clone());
                redirect(
                    std::sync::Arc::make_mut(
                        &mut std::sync::Arc::make_mut(&mut model.schema).behaviour,
                    ),
                    class,
                    *state,
                    methods,
                    *target,
                );
                Some(model)
            }
            _ => return None,
        })
    }

    fn declared_again(&self, edits: &[&Edit]) -> Option<Model> {
        let mut units = self.declared.units.clone();
        let unit = units.last_mut()?;
        // Those without a name are numbered, and must keep their numbers.
        let own = self.schema.invariants.iter().filter(|own| own.unit == self.schema.root());
        unit.invariants.iter_mut().zip(own).for_each(|(declared, own)| {
            declared.name = Some(Name::new(own.name.clone(), own.span))
        });
        let mut derivations = Vec::new();
        edits.iter().try_for_each(|edit| apply(unit, edit, &mut derivations))?;
        let mut diagnostics = Diagnostics::default();
        let mut model = Model::compile(self.schema.dialect, units, &mut diagnostics)?;
        for (source, invariants) in &self.declared.extras {
            model = model.with_invariants(source, invariants.clone(), &mut diagnostics)?;
        }
        for (span, text) in derivations {
            model = model.with_text(model.body_at(span)?, text)?;
        }
        let unenforced =
            |model: &Model| model.body_ids().filter(|&id| !model.is_enforced(id)).count();
        (unenforced(&model) <= unenforced(self)).then_some(model)
    }
}

fn redirect(
    behaviour: &mut crate::Behaviour,
    class: ClassId,
    source: usize,
    methods: &[usize],
    target: Option<usize>,
) {
    for life in behaviour.life_cycles.iter_mut().filter(|life| life.class == class) {
        life.transitions.retain(|own| own.source != source || !methods.contains(&own.method));
        let span = life.states[source].name.span;
        life.transitions.extend(
            methods.iter().filter_map(|&method| {
                Some(LifeTransition { source, method, target: target?, span })
            }),
        );
    }
}

fn apply(unit: &mut Unit, edit: &Edit, derivations: &mut Vec<(Span, String)>) -> Option<()> {
    let position =
        |name: &SmolStr| unit.classes.iter().position(|class| class.header.name.text == *name);
    match edit {
        Edit::Text { .. } => {}
        Edit::RemoveConstraint(span) => {
            let before = unit.invariants.len() + unit.contracts.len();
            unit.invariants.retain(|own| own.body.span != *span);
            unit.contracts.retain(|own| own.body.span != *span);
            (unit.invariants.len() + unit.contracts.len() < before).then_some(())?;
        }
        Edit::Transition { class, state, methods, target } => {
            let class = ClassId::new(position(class)?);
            redirect(&mut unit.behaviour, class, *state, methods, *target);
        }
        Edit::AddDependency { master, dependent } => {
            let span = unit.classes[position(dependent)?].header.name.span;
            let end = |class: &SmolStr, role: String, multiplicity| declaration::End {
                span,
                class: Name::new(class.clone(), span),
                role: Some(Name::new(role, span)),
                multiplicity,
                ..Default::default()
            };
            let ends = vec![
                end(master, format!("implicit{master}"), Multiplicity::between(1, Some(1))),
                end(dependent, format!("implicit{dependent}"), Multiplicity::between(0, None)),
            ];
            let header = Header::named(Name::new(format!("{master}_implicit_{dependent}"), span));
            unit.associations.push(declaration::Association {
                header,
                dependency: Dependency::Implicit,
                ends,
                ..Default::default()
            });
        }
        Edit::Change(Target::Class(name), change) => {
            let index = position(name)?;
            let class = &mut unit.classes[index];
            match change {
                Change::Remove => remove_class(unit, index)?,
                Change::Private(is_private) => class.header.is_private = *is_private,
                Change::Parents(names) => {
                    class.parents = names
                        .iter()
                        .map(|name| Name::new(name.clone(), class.header.name.span))
                        .collect()
                }
                _ => return None,
            }
            // An association class has one mark for both of its sides.
            for association in
                unit.associations.iter_mut().filter(|own| own.header.name.text == *name)
            {
                association.header.is_private = *change == Change::Private(true)
                    || (association.header.is_private && *change != Change::Private(false));
            }
        }
        Edit::Change(Target::Attribute(class, name), change) => {
            let class = position(class)?;
            change_attribute(&mut unit.classes[class].attributes, name, change, derivations)?;
        }
        Edit::Change(Target::Operation(class, name), change) => {
            let owner = position(class)?;
            let operations = &mut unit.classes[owner].operations;
            let index = operations.iter().position(|own| own.header.name.text == *name)?;
            let operation = &mut operations[index];
            let repeated = unit
                .contracts
                .iter_mut()
                .filter(|own| (&own.class.text, &own.operation.text) == (class, name));
            repeated
                .filter_map(|own| own.signature.as_mut())
                .for_each(|(parameters, result)| _ = change_signature(parameters, result, change));
            match change {
                Change::Remove => drop(operations.remove(index)),
                Change::Private(is_private) => operation.header.is_private = *is_private,
                _ => change_signature(&mut operation.parameters, &mut operation.result, change)?,
            }
        }
        Edit::Change(Target::Association(name), change) => {
            change_association(&mut unit.associations, name, change)?
        }
    }
    Some(())
}

/// Some readers give types by their positions, so those after the class move up.
fn remove_class(unit: &mut Unit, index: usize) -> Option<()> {
    fn renumber(ty: &mut Type, removed: usize) -> Option<()> {
        match ty {
            Type::Class(class) if class.index() == removed => return None,
            Type::Class(class) if class.index() > removed => {
                *class = ClassId::new(class.index() - 1)
            }
            Type::Collection(_, item) => renumber(std::sync::Arc::make_mut(item), removed)?,
            _ => {}
        }
        Some(())
    }
    unit.classes.remove(index);
    for class in &mut unit.classes {
        class.header.origin.uses.clear();
        let signatures = class.operations.iter_mut().flat_map(|own| {
            own.parameters.iter_mut().flat_map(|parameter| &mut parameter.ty).chain(&mut own.result)
        });
        for ty in class.attributes.iter_mut().map(|own| &mut own.ty).chain(signatures) {
            if let TypeName::Known(ty) = ty {
                renumber(ty, index)?;
            }
        }
    }
    unit.behaviour.life_cycles.is_empty().then_some(())
}

fn named(ty: &SmolStr) -> TypeName {
    TypeName::Named(Name::new(ty.clone(), Span::default()))
}

fn change_attribute(
    attributes: &mut Vec<declaration::Attribute>,
    name: &str,
    change: &Change,
    derivations: &mut Vec<(Span, String)>,
) -> Option<()> {
    let index = attributes.iter().position(|own| own.header.name.text == name)?;
    let attribute = &mut attributes[index];
    match change {
        Change::Remove => drop(attributes.remove(index)),
        Change::Private(is_private) => attribute.header.is_private = *is_private,
        Change::Type(ty) => {
            (attribute.ty, attribute.default) = (named(ty), crate::Value::Null);
            attribute.multiplicity.take_if(|bounds| bounds.is_many());
            let facts = &mut *attribute.header.origin;
            (facts.type_name, facts.type_uri, facts.type_class) = Default::default();
        }
        Change::Derive(text) => {
            // The declaration has no text for it, so it gets one once it is compiled.
            let span = attribute.header.name.span;
            attribute.derivation =
                Some(Expr { form: Form::Literal(crate::Value::Null), ..Expr::unread(span) });
            derivations.push((span, text.clone()));
        }
        Change::Store => attribute.derivation = None,
        _ => return None,
    }
    Some(())
}

fn change_signature(
    parameters: &mut Vec<Variable>,
    result: &mut Option<TypeName>,
    change: &Change,
) -> Option<()> {
    match change {
        Change::Type(ty) => *result = result.as_ref().map(|_| named(ty)),
        Change::AddParameter(name, ty) => parameters
            .push(Variable { name: Name::new(name.clone(), Span::default()), ty: Some(named(ty)) }),
        Change::RemoveParameter(index) if *index < parameters.len() => {
            drop(parameters.remove(*index))
        }
        Change::ParameterType(index, ty) => parameters.get_mut(*index)?.ty = Some(named(ty)),
        _ => return None,
    }
    Some(())
}

fn change_association(
    associations: &mut Vec<declaration::Association>,
    name: &str,
    change: &Change,
) -> Option<()> {
    let index = associations.iter().position(|own| own.header.name.text == name)?;
    let association = &mut associations[index];
    match change {
        Change::Remove => drop(associations.remove(index)),
        Change::Private(is_private) => association.header.is_private = *is_private,
        Change::SwapEnds if association.ends.len() > 1 => association.ends.swap(0, 1),
        Change::Store => association.ends.iter_mut().for_each(|end| end.derivation = None),
        Change::Ownership(ownership) => {
            association.ownership = *ownership;
            // An end that no file mentions has the bounds that its reader would give it.
            for end in association.ends.iter_mut().filter(|end| end.is_hidden) {
                end.multiplicity =
                    Multiplicity::between(0, (*ownership == Ownership::Composition).then_some(1));
            }
        }
        Change::Multiplicity(end, bounds) => {
            association.ends.get_mut(*end)?.multiplicity = bounds.clone()
        }
        Change::Dependency(mark) => association.dependency = *mark,
        _ => return None,
    }
    Some(())
}
