//! What a test must look at to see a fault.

use mutineer_analysis::Mutant;
use mutineer_class_models::{
    AssociationId, AttributeId, BodyId, Change, ClassId, Edit, Element, InvariantId, Model,
    OperationId, Owner, Target,
};

use crate::operators::{Place, RULES, Set};
use crate::{Format, Mutation};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Aim {
    Invariant(InvariantId),
    Attribute(AttributeId),
    /// The objects at an end, and the multiplicities.
    End(AssociationId, usize),
    Association(AssociationId),
    Class(ClassId),
    Query(OperationId),
    /// All that a body of statements changes.
    Call(OperationId),
    /// Whether an operation may begin, and whether it may end.
    Enter(OperationId),
    Exit(OperationId),
    Events,
}

impl Aim {
    pub fn of(mutation: &Mutation, mutant: Mutant) -> Aim {
        let (model, planted) = (&mutation.model, mutation.planted(mutant));
        let is_joined = planted.edits.len() > 1
            && RULES[planted.operator].operator.name == crate::operators::HIGHER_ORDER.name;
        match mutation.sites[mutant.site].0 {
            _ if RULES[planted.operator].set == Set::Events
                || (is_joined && mutation.format.is_tested_by_events(model)) =>
            {
                Aim::Events
            }
            Place::Body(body) => Aim::of_body(model, body),
            Place::Element(Element::Operation(id))
                if model.schema()[id].body.is_none()
                    && matches!(planted.edits[..], [Edit::Change(_, Change::Type(_))]) =>
            {
                Aim::Exit(id)
            }
            Place::Element(element) => Aim::of_element(model, element),
            Place::State(..) => Aim::Events,
        }
    }

    /// For a change to a body, an association or an operation.
    pub fn of_edit(model: &Model, edit: &Edit) -> Option<Aim> {
        let (schema, root) = (model.schema(), model.schema().root());
        Some(match edit {
            Edit::Text { body, .. } | Edit::RemoveConstraint(body) => {
                Aim::of_body(model, model.body_at(*body)?)
            }
            Edit::Change(Target::Association(name), _) => {
                Aim::of_element(model, Element::Association(schema.find_association(root, name)?))
            }
            Edit::Change(Target::Operation(class, name), _) => Aim::of_element(
                model,
                Element::Operation(schema.operation(schema.find_class(root, class)?, name)?),
            ),
            _ => return None,
        })
    }

    fn of_body(model: &Model, body: BodyId) -> Aim {
        let schema = model.schema();
        match model.body(body).owner {
            Owner::Invariant(class) => {
                schema.invariant_of(body).map_or(Aim::Class(class), Aim::Invariant)
            }
            Owner::Attribute(id) => Aim::Attribute(id),
            Owner::End(id, end) => Aim::End(id, end),
            Owner::Operation(id) => Aim::of_element(model, Element::Operation(id)),
            Owner::Before(id) => Aim::Enter(id),
            Owner::After(id) => Aim::Exit(id),
        }
    }

    fn of_element(model: &Model, element: Element) -> Aim {
        let schema = model.schema();
        match element {
            Element::Class(id) => Aim::Class(id),
            Element::Attribute(id) => Aim::Attribute(id),
            Element::Association(id) => {
                schema[id].derivation().map_or(Aim::Association(id), |(end, _)| Aim::End(id, end))
            }
            Element::Operation(id) if schema[id].changes_state => Aim::Call(id),
            Element::Operation(id) if schema[id].body.is_some() => Aim::Query(id),
            Element::Operation(id) => Aim::Enter(id),
            Element::Enumeration(_) => Aim::Events,
        }
    }

    /// Every way to look at a model.
    pub fn all(model: &Model, format: Format) -> Vec<Aim> {
        if format.is_tested_by_events(model) {
            return vec![Aim::Events];
        }
        let schema = model.schema();
        let members = schema.classes.iter().flat_map(|class| {
            class
                .attributes
                .iter()
                .map(|&id| Element::Attribute(id))
                .chain(class.operations.iter().map(|&id| Element::Operation(id)))
        });
        let elements = members
            .chain(schema.class_ids().map(Element::Class))
            .chain(schema.association_ids().map(Element::Association));
        let mut all: Vec<_> = elements
            .map(|element| Aim::of_element(model, element))
            .chain(model.body_ids().map(|body| Aim::of_body(model, body)))
            .collect();
        all.sort();
        all.dedup();
        all
    }

    pub fn operation(self) -> Option<OperationId> {
        if let Aim::Query(id) | Aim::Call(id) | Aim::Enter(id) | Aim::Exit(id) = self {
            Some(id)
        } else {
            None
        }
    }

    /// The class of the object that is looked at.
    pub fn class(self, model: &Model) -> Option<ClassId> {
        let schema = model.schema();
        Some(match self {
            Aim::Invariant(id) => schema[id].class,
            Aim::Attribute(id) => schema[id].class,
            Aim::End(id, end) => schema[id].ends[usize::from(end == 0)].class,
            Aim::Association(id) => schema[id].ends[0].class,
            Aim::Class(id) => id,
            _ => schema[self.operation()?].class,
        })
    }

    /// The bodies that it runs, and the elements that it and those use, at any remove.
    pub fn closure(self, model: &Model) -> (Vec<BodyId>, Vec<Element>) {
        let (schema, mut done) = (model.schema(), 0);
        let (mut bodies, mut elements) = match self {
            Aim::Invariant(id) => (vec![schema[id].body], model.uses(schema[id].body).to_vec()),
            Aim::Attribute(id) => (Vec::new(), vec![Element::Attribute(id)]),
            Aim::End(id, _) | Aim::Association(id) => (Vec::new(), vec![Element::Association(id)]),
            _ => (Vec::new(), Vec::from_iter(self.operation().map(Element::Operation))),
        };
        while let Some(&element) = elements.get(done) {
            done += 1;
            let more: Vec<_> = match element {
                Element::Attribute(id) => Vec::from_iter(schema[id].derivation),
                Element::Association(id) => {
                    Vec::from_iter(schema[id].derivation().map(|(_, body)| body))
                }
                Element::Operation(id) => {
                    let namesakes = schema.operations.iter().filter(|own| {
                        own.name.text == schema[id].name.text
                            && schema.inherits(own.class, schema[id].class)
                    });
                    namesakes
                        .flat_map(|own| {
                            own.preconditions
                                .iter()
                                .chain(&own.postconditions)
                                .map(|own| own.body)
                                .chain(own.body)
                        })
                        .collect()
                }
                _ => Vec::new(),
            };
            for &used in more.iter().flat_map(|&body| model.uses(body)) {
                elements.extend((!elements.contains(&used)).then_some(used));
            }
            bodies.extend(more);
        }
        (bodies, elements)
    }
}
