//! What the operators know of a class model: faults worth planting, and those that change nothing.

use mutineer_analysis::mutants;
use mutineer_class_models::{self as models, Model};
use mutineer_class_mutation::{Mutation, Selection};
use rustc_hash::FxHashSet;

use super::Classes;
use crate::{Board, Edit};

#[derive(Default)]
pub(super) struct Operated {
    /// Changes to texts and to life cycles.
    faults: Vec<Edit>,
    /// The likeness of each that is proved equivalent.
    pub equivalent: FxHashSet<String>,
    /// Changes to a life cycle that some run may come to: the method, the state and the target.
    may_fire: FxHashSet<(usize, usize, Option<usize>)>,
}

fn cell_change(edit: &models::Edit) -> Option<(usize, usize, Option<usize>)> {
    let models::Edit::Transition { state, methods, target, .. } = edit else { return None };
    Some((*methods.first()?, *state, *target))
}

impl Operated {
    pub fn may_fire(&self, edit: &models::Edit) -> bool {
        cell_change(edit).is_none_or(|change| self.may_fire.contains(&change))
    }
}

fn whole_text(model: &Model, edit: &models::Edit) -> Option<(models::BodyId, String)> {
    let (body, part, text) = match edit {
        models::Edit::Text { body, part, text } => (*body, *part, text.as_str()),
        models::Edit::RemoveConstraint(body) => (*body, *body, ""),
        _ => return None,
    };
    let source = model.schema().source()?.text();
    Some((
        model.body_at(body)?,
        [
            &source[body.range().start..part.range().start],
            text,
            &source[part.range().end..body.range().end],
        ]
        .concat(),
    ))
}

impl Classes {
    pub(super) fn operated(&self) -> &Operated {
        self.operated.get_or_init(|| {
            let names: &[&str] = match self.by_events {
                true => &["remove-transition", "retarget", "add-transition"],
                false => &["MCO", "WCO1", "WCO3", "WCO4", "WCO5", "WCO6", "WCO7", "WCO8", "WCO9"],
            };
            let selection =
                Selection::named(&Vec::from_iter(names.iter().map(ToString::to_string)))
                    .expect("these are operators");
            let (mutation, mut operated) =
                (Mutation::new(&self.model, self.format, selection), Operated::default());
            for mutant in mutants(&mutation) {
                let [edit] = mutation.edits(mutant) else { continue };
                operated.may_fire.extend(cell_change(edit));
                match self.players_edit(edit) {
                    Some(Edit::ChangeConstraint { name, text })
                        if mutation.is_equivalent(mutant) =>
                    {
                        operated.equivalent.insert(self.text_likeness(&name, &text));
                    }
                    edit => operated.faults.extend(edit),
                }
            }
            operated
        })
    }

    fn players_edit(&self, edit: &models::Edit) -> Option<Edit> {
        if let Some((method, state, target)) = cell_change(edit) {
            let (schema, method) =
                (self.model.schema(), &self.model.schema().behaviour.methods[method]);
            let (table, events) = self
                .lives
                .iter()
                .find(|(table, _)| table.owner == schema[method.class].name.text)?;
            return Some(table.edit(
                (state, events.binary_search(&method.event).ok()?),
                target.map(|target| (target, None)),
            ));
        }
        let (body, text) = whole_text(&self.model, edit)?;
        Some(Edit::ChangeConstraint {
            name: self.bodies.iter().find(|(_, own)| *own == body)?.0.clone(),
            text,
        })
    }

    /// Some of these break a rule, and are left out when they are built.
    pub fn catalogue(&self, board: &Board) -> Vec<Vec<Edit>> {
        let (sheet, mut all) = (&board.sheets[0], self.operated().faults.clone());
        for own in sheet.links.iter().filter_map(|link| link.association.as_ref()) {
            all.push(Edit::RemoveDependency { association: own.name.clone() });
            for (choices, end) in own.ends.iter().map(|end| &end.choices).zip(0..) {
                all.extend(choices.iter().map(|bounds| Edit::ChangeMultiplicity {
                    association: own.name.clone(),
                    end,
                    bounds: bounds.clone(),
                }));
            }
        }
        for own in sheet.shapes.iter().flat_map(|shape| &shape.parameters) {
            all.push(Edit::ChangeParameter {
                owner: own.owner.clone(),
                name: own.name.clone(),
                ty: own.choices[0].clone(),
            });
        }
        let classes = || {
            sheet.shapes.iter().filter_map(|shape| shape.place.as_ref()).filter(|_| self.by_events)
        };
        // In a large diagram these would crowd out all else.
        let pairs = classes().flat_map(|master| {
            classes().map(|dependent| Edit::AddDependency {
                master: master.clone(),
                dependent: dependent.clone(),
            })
        });
        all.extend(pairs.step_by(1 + classes().count().pow(2) / 40));
        all.into_iter().map(|edit| vec![edit]).collect()
    }
}
