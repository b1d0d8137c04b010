//! Writes a model as one `.uml` file with one package. Ids are a letter and a position.

use indexmap::IndexSet;
use mutineer_class_models::declaration::Header;
use mutineer_class_models::{
    AssociationId, BodyId, ClassId, Dependency, Model, Multiplicity, OperationId, Ownership, Type,
};

use crate::classes::{Kept, Written, body_text};
use crate::xml::Writer;

struct File<'m> {
    model: &'m Model,
    /// The basic and opaque types that are used.
    primitives: IndexSet<String>,
    out: Writer,
}

pub fn write(model: &Model) -> Written {
    let (schema, mut file) =
        (model.schema(), File { model, primitives: IndexSet::new(), out: Writer::new() });
    file.out
        .open("uml:Model")
        .set("xmi:version", "20131001")
        .set("xmlns:xmi", "http://www.omg.org/spec/XMI/20131001")
        .set("xmlns:uml", "http://www.eclipse.org/uml2/5.0.0/UML")
        .set("name", schema.name());
    schema.class_ids().for_each(|id| file.class(id));
    for id in schema.association_ids().filter(|&id| schema[id].class.is_none()) {
        file.open("packagedElement", "Association", format!("s{}", id.index()), &schema[id]);
        file.ends(id, format!("s{}", id.index()));
        file.out.close();
    }
    for (index, enumeration) in schema.enumerations.iter().enumerate() {
        file.open(
            "packagedElement",
            "Enumeration",
            format!("n{index}"),
            &Header::named(enumeration.name.clone()),
        );
        enumeration.literals.iter().for_each(|literal| {
            _ = file.out.open("ownedLiteral").set("name", &literal.text).close()
        });
        file.out.close();
    }
    for (index, name) in file.primitives.iter().enumerate() {
        file.out
            .open("packagedElement")
            .set("xmi:type", "uml:PrimitiveType")
            .set("xmi:id", format!("p{index}"))
            .set("name", name)
            .close();
    }
    let kept = [
        Kept::Ocl,
        Kept::Operations,
        Kept::Visibility,
        Kept::AssociationClasses,
        Kept::Inheritance,
        Kept::Composition,
        Kept::Aggregation,
        Kept::Defaults,
        Kept::Bounds,
    ];
    Written::new(file.out.finish(), model, &kept)
}

impl File<'_> {
    fn open(&mut self, tag: &str, kind: &str, id: String, header: &Header) {
        self.out
            .open(tag)
            .set("xmi:type", format!("uml:{kind}"))
            .set("xmi:id", id)
            .set("name", &header.name.text)
            .set_if(header.is_private, "visibility", "private");
    }

    fn bounds(&mut self, bounds: &Multiplicity) {
        self.out
            .open("lowerValue")
            .set("xmi:type", "uml:LiteralInteger")
            .set("value", bounds.least())
            .close();
        self.out
            .open("upperValue")
            .set("xmi:type", "uml:LiteralUnlimitedNatural")
            .set("value", bounds.most().map_or("*".into(), |most| most.to_string()))
            .close();
    }

    /// The last attributes of the open element, and its bounds.
    fn typed(&mut self, ty: &Type, bounds: Option<&Multiplicity>) {
        let id = match ty.innermost() {
            Type::Class(class) => format!("c{}", class.index()),
            Type::Enumeration(enumeration) => format!("n{}", enumeration.index()),
            other => {
                format!("p{}", self.primitives.insert_full(self.model.schema().type_text(other)).0)
            }
        };
        self.out
            .set("type", id)
            .set_if(ty.kind().is_some_and(|kind| kind.is_ordered()), "isOrdered", true)
            .set_if(ty.kind().is_some_and(|kind| !kind.is_unique()), "isUnique", false);
        self.bounds(bounds.unwrap_or(&Multiplicity::between(0, ty.kind().is_none().then_some(1))));
    }

    fn ocl(&mut self, tag: &str, text: &str) {
        self.out
            .open(tag)
            .set("xmi:type", "uml:OpaqueExpression")
            .leaf("language", "OCL")
            .leaf("body", text)
            .close();
    }

    fn rule(&mut self, name: &str, body: BodyId, text: &str) {
        self.out.open("ownedRule").set("xmi:id", format!("r{}", body.index())).set("name", name);
        self.ocl("specification", text);
        self.out.close();
    }

    /// A body that gives its object or its parameters names of its own carries its context.
    fn text(&self, body: BodyId, context: impl FnOnce(&[&str]) -> String) -> Option<String> {
        let (text, names) = (
            body_text(self.model, body)?,
            Vec::from_iter(self.model.body(body).variables.iter().map(|name| name.text.as_str())),
        );
        Some(if names.is_empty() {
            text.into()
        } else {
            format!("context {}: {text}", context(&names))
        })
    }

    fn class(&mut self, id: ClassId) {
        let (model, schema) = (self.model, self.model.schema());
        let class = &schema[id];
        let kind = if class.association.is_some() {
            "AssociationClass"
        } else if class.shape.is_some() {
            "DataType"
        } else {
            "Class"
        };
        self.open("packagedElement", kind, format!("c{}", id.index()), class);
        self.out.set_if(class.is_abstract, "isAbstract", true);
        class.association.into_iter().for_each(|own| self.ends(own, format!("c{}", id.index())));
        class.parents.iter().for_each(|parent| {
            _ = self
                .out
                .open("generalization")
                .set("general", format!("c{}", parent.index()))
                .close()
        });
        for invariant in schema.invariants.iter().filter(|own| own.class == id) {
            let text = self.text(invariant.body, |names| {
                format!("{} : {} inv {}", names.join(", "), class.name.text, invariant.name)
            });
            text.into_iter().for_each(|text| self.rule(&invariant.name, invariant.body, &text));
        }
        for &own in &class.attributes {
            let attribute = &schema[own];
            self.open("ownedAttribute", "Property", format!("a{}", own.index()), attribute);
            self.out.set_if(attribute.derivation.is_some(), "isDerived", true);
            self.typed(&attribute.ty, attribute.multiplicity.as_ref());
            match (
                attribute.derivation.or(attribute.initial).and_then(|body| body_text(model, body)),
                crate::xmi::spelling(schema, &attribute.default),
            ) {
                (Some(text), _) => self.ocl("defaultValue", text),
                (None, Some(text)) => {
                    _ = self
                        .out
                        .open("defaultValue")
                        .set("xmi:type", "uml:LiteralString")
                        .set("value", text)
                        .close()
                }
                (None, None) => {}
            }
            self.out.close();
        }
        class
            .operations
            .iter()
            .filter(|&&own| !schema[own].is_constructor)
            .for_each(|&own| self.operation(own));
        self.out.close();
    }

    fn operation(&mut self, id: OperationId) {
        let (schema, operation) = (self.model.schema(), &self.model.schema()[id]);
        self.open("ownedOperation", "Operation", format!("o{}", id.index()), operation);
        let mut rules = Vec::new();
        for (kind, conditions) in
            [("pre", &operation.preconditions), ("post", &operation.postconditions)]
        {
            let context = |own: &str, names: &[&str]| {
                format!("{}({}) {kind} {own}", schema.operation_name(id), names.join(", "))
            };
            let own: Vec<_> = conditions
                .iter()
                .filter_map(|own| {
                    Some((
                        own.name.as_str(),
                        own.body,
                        self.text(own.body, |names| context(&own.name, names))?,
                    ))
                })
                .collect();
            self.out.set_if(
                !own.is_empty(),
                &format!("{kind}condition"),
                Vec::from_iter(own.iter().map(|(_, body, _)| format!("r{}", body.index())))
                    .join(" "),
            );
            rules.extend(own);
        }
        if let Some((body, text)) =
            operation.body.and_then(|body| Some((body, body_text(self.model, body)?)))
        {
            self.out.set("isQuery", true).set("bodyCondition", format!("r{}", body.index()));
            rules.push(("body", body, format!("result = ({text})")));
        }
        rules.into_iter().for_each(|(name, body, text)| self.rule(name, body, &text));
        for (name, ty) in operation
            .parameters
            .iter()
            .map(|(name, ty)| (Some(name), ty))
            .chain(operation.result.iter().map(|ty| (None, ty)))
        {
            self.out
                .open("ownedParameter")
                .set("name", name.map_or("result", |name| &name.text))
                .set_if(name.is_none(), "direction", "return");
            self.typed(ty, None);
            self.out.close();
        }
        self.out.close();
    }

    fn ends(&mut self, id: AssociationId, owner: String) {
        let association = &self.model.schema()[id];
        let ids: Vec<_> =
            (0..association.ends.len()).map(|end| format!("e{}_{end}", id.index())).collect();
        self.out.set("memberEnd", ids.join(" "));
        if association.dependency != Dependency::Given {
            self.out
                .open("eAnnotations")
                .set("source", "mutineer")
                .open("details")
                .set("key", "dependency")
                .set("value", association.dependency.name())
                .close()
                .close();
        }
        for ((index, end), own) in association.ends.iter().enumerate().zip(ids) {
            self.out
                .open("ownedEnd")
                .set("xmi:id", own)
                .set("name", &end.role.text)
                .set("type", format!("c{}", end.class.index()))
                .set("association", &owner);
            self.out
                .set_if(end.is_ordered, "isOrdered", true)
                .set_if(end.repeats, "isUnique", false)
                .set_if(end.derivation.is_some(), "isDerived", true);
            self.out.set_if(
                index == 1 && association.ownership != Ownership::None,
                "aggregation",
                if association.ownership == Ownership::Composition {
                    "composite"
                } else {
                    "shared"
                },
            );
            self.bounds(&end.multiplicity);
            end.derivation
                .or(end.initial)
                .and_then(|body| body_text(self.model, body))
                .into_iter()
                .for_each(|text| self.ocl("defaultValue", text));
            for (name, ty) in association
                .ends
                .iter()
                .rev()
                .nth(index)
                .filter(|_| association.ends.len() == 2)
                .into_iter()
                .flat_map(|other| &other.qualifiers)
            {
                self.out.open("qualifier").set("name", &name.text);
                self.typed(ty, None);
                self.out.close();
            }
            self.out.close();
        }
    }
}
