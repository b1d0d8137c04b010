//! The diagrams of a class model, with the choices that an attacker has at each element.

use mutineer_class_models::{
    AssociationId, ClassId, Dependency, Multiplicity, Type, class_diagram,
};
use mutineer_diagram::Node;

use super::Classes;
use crate::board::{Association, Constraint, End, Parameter, Sheet};
use crate::{Board, Tested};

/// A changed multiplicity must show with this many objects, since a defender pays a step for each.
const MOST_NEEDED: usize = 4;
const BOUNDS: [(u32, Option<u32>); 6] =
    [(0, Some(1)), (1, Some(1)), (0, Some(2)), (0, None), (1, None), (2, None)];

impl Classes {
    pub fn board(&self) -> Board {
        let schema = self.model.schema();
        let graph = class_diagram(schema);
        let keys: Vec<_> = graph.arrows.iter().map(|arrow| arrow.key).collect();
        let mut sheet = Sheet::of(graph);
        for (shape, class) in sheet.shapes.iter_mut().zip(schema.class_ids()) {
            (shape.place, shape.parameters) =
                (Some(schema[class].name.text.to_string()), self.parameters(class));
        }
        for (link, key) in sheet.links.iter_mut().zip(keys) {
            let Some(id) = key.map(|key| AssociationId::new(key - schema.classes.len())) else {
                continue;
            };
            (link.place, link.association) =
                (Some(self.association_place(id)), Some(self.association(id)));
        }
        let lives =
            self.lives.iter().zip(&schema.behaviour.life_cycles).map(|((table, _), life)| {
                let nodes = life.states.iter().map(|state| Node {
                    name: state.name.text.to_string(),
                    double_border: state.is_final,
                    place: state.place,
                    ..Node::default()
                });
                table.sheet(nodes.collect(), life.start)
            });
        let constraints = self.bodies.iter().map(|(name, id)| Constraint {
            name: name.clone(),
            text: self.body_text(*id).into(),
            is_removable: self.is_removable(*id),
        });
        Board {
            about: schema.about(),
            tested: if self.by_events { Tested::ByEvents } else { Tested::ByActions },
            sheets: std::iter::once(sheet).chain(lives).collect(),
            constraints: constraints.collect(),
            steps: if self.by_events { self.event_forms() } else { self.action_forms() },
            outcomes: self.outcome_forms(),
        }
    }

    pub(super) fn association(&self, id: AssociationId) -> Association {
        let (schema, own) = (self.model.schema(), &self.model.schema()[id]);
        let is_removable = self.by_events && own.is_plain() && own.dependency == Dependency::Given;
        let ends = own.ends.iter().enumerate().map(|(index, end)| End {
            class: schema[end.class].name.text.to_string(),
            role: end.role.text.to_string(),
            bounds: end.multiplicity.to_string(),
            choices: self.bounds(id, index).iter().map(Multiplicity::to_string).collect(),
        });
        Association {
            name: own.name.text.to_string(),
            is_removable,
            master: own.master().filter(|_| is_removable),
            ends: ends.collect(),
        }
    }

    /// Among events, no master stops being one, and no other end becomes the master.
    pub(super) fn bounds(&self, id: AssociationId, index: usize) -> Vec<Multiplicity> {
        let own = &self.model.schema()[id];
        let (end, master) = (&own.ends[index], own.master().filter(|_| self.by_events));
        if end.is_hidden || master == Some(index) || own.dependency == Dependency::Unchecked {
            return Vec::new();
        }
        let (least, most) = (
            end.multiplicity.least(),
            end.multiplicity.most().filter(|&most| (2..=MOST_NEEDED as u32).contains(&most)),
        );
        let near = most
            .into_iter()
            .flat_map(|most| [most - 1, most + 1])
            .filter(|&most| most >= least)
            .map(|most| (least, Some(most)));
        let mut all = Vec::new();
        for bounds in
            BOUNDS.into_iter().chain(near).map(|(least, most)| Multiplicity::between(least, most))
        {
            let takes_over =
                self.by_events && bounds.is_one() && master.is_none_or(|master| master > index);
            let shows_soon = (0..=MOST_NEEDED)
                .any(|count| bounds.allows(count) != end.multiplicity.allows(count));
            if shows_soon && !takes_over && !all.contains(&bounds) {
                all.push(bounds);
            }
        }
        all
    }

    /// Those of the event that creates an object, or else those of the class's operations.
    pub(super) fn parameters(&self, class: ClassId) -> Vec<Parameter> {
        let schema = self.model.schema();
        let parameter = |owner: String, name: &str, ty: &Type| {
            let fits = |choice: &Type| {
                choice == ty
                    || (*choice == Type::Integer && matches!(ty, Type::Real | Type::Natural))
            };
            let choices = [Type::String, Type::Integer, Type::Boolean]
                .into_iter()
                .filter(|choice| !fits(choice));
            Parameter {
                owner,
                name: name.into(),
                ty: schema.type_text(ty),
                choices: choices.map(|ty| schema.type_text(&ty)).collect(),
            }
        };
        if self.by_events {
            let stored = schema[class]
                .attributes
                .iter()
                .map(|&id| &schema[id])
                .filter(|own| own.derivation.is_none());
            return stored
                .map(|own| parameter(schema[class].name.text.to_string(), &own.name.text, &own.ty))
                .collect();
        }
        let operations = schema[class].operations.iter().filter(|&&id| !schema[id].is_constructor);
        operations
            .flat_map(|&id| {
                schema[id]
                    .parameters
                    .iter()
                    .map(move |(name, ty)| parameter(schema.operation_name(id), &name.text, ty))
            })
            .collect()
    }
}
