//! What state machines and life cycles share: their sheets, and the rules for changing transitions.

use std::collections::BTreeMap;

use mutineer_diagram::{Arrow, Graph, Node};
use mutineer_syntax::Diagnostic;

use super::{Changes, unchanged, unknown};
use crate::Edit;
use crate::board::{Sheet, Transition};

/// A state and an event.
pub(super) type Cell = (usize, usize);
/// The target and the output of a transition, or `None` if the event is refused.
pub(super) type Effect = Option<(usize, Option<usize>)>;

pub(super) struct Table {
    pub owner: String,
    pub states: Vec<String>,
    pub events: Vec<String>,
    pub outputs: Vec<String>,
    pub cells: BTreeMap<Cell, (usize, Option<usize>)>,
}

fn position(names: &[String], kind: &str, name: &str) -> Result<usize, Diagnostic> {
    names.iter().position(|own| own == name).ok_or_else(|| unknown(kind, name))
}

impl Table {
    pub fn state_place(&self, state: usize) -> String {
        match &*self.owner {
            "" => self.states[state].clone(),
            owner => format!("{owner} in {}", self.states[state]),
        }
    }

    pub fn cell_place(&self, (state, event): Cell) -> String {
        format!("{} from {}", self.events[event], self.state_place(state))
    }

    pub fn state(&self, name: &str) -> Result<usize, Diagnostic> {
        position(&self.states, "state", name)
    }

    pub fn output(&self, name: &str) -> Result<usize, Diagnostic> {
        position(&self.outputs, "output", name)
    }

    fn cell(&self, state: &str, event: &str) -> Result<Cell, Diagnostic> {
        Ok((self.state(state)?, position(&self.events, "event", event)?))
    }

    fn output_name(&self, output: Option<usize>) -> Option<String> {
        output.map(|output| self.outputs[output].clone())
    }

    pub fn sheet(&self, nodes: Vec<Node>, start: usize) -> Sheet {
        let arrows = self.cells.iter().map(|(&(from, event), &(to, output))| Arrow {
            from,
            to,
            label: self.events[event].clone()
                + &self.output_name(output).map(|name| format!(" / {name}")).unwrap_or_default(),
            ..Arrow::default()
        });
        let mut sheet = Sheet::of(Graph {
            nodes,
            arrows: arrows.collect(),
            start: Some(start),
            ..Graph::default()
        });
        for (state, shape) in sheet.shapes.iter_mut().enumerate() {
            shape.place = Some(self.state_place(state));
        }
        for (link, (&cell, &(_, output))) in sheet.links.iter_mut().zip(&self.cells) {
            link.place = Some(self.cell_place(cell));
            link.transition = Some(Transition {
                event: self.events[cell.1].clone(),
                output: self.output_name(output),
            });
        }
        Sheet {
            owner: self.owner.clone(),
            events: self.events.clone(),
            outputs: self.outputs.clone(),
            ..sheet
        }
    }

    /// The edit that gives a cell an effect.
    pub fn edit(&self, cell: Cell, effect: Effect) -> Edit {
        let (owner, state, event) =
            (self.owner.clone(), self.states[cell.0].clone(), self.events[cell.1].clone());
        let Some((target, output)) = effect else {
            return Edit::RemoveTransition { owner, state, event };
        };
        let (target, output) = (self.states[target].clone(), self.output_name(output));
        match self.cells.contains_key(&cell) {
            true => Edit::ChangeTransition {
                owner,
                state,
                new_event: event.clone(),
                event,
                target,
                output,
            },
            false => Edit::AddTransition { owner, state, event, target, output },
        }
    }

    /// The cells that the edits of this table leave other than they were.
    pub fn changed(
        &self,
        edits: &[Edit],
        changes: &mut Changes,
    ) -> Result<BTreeMap<Cell, Effect>, Diagnostic> {
        let (mut cells, mut added) = (BTreeMap::new(), Vec::new());
        for edit in edits.iter().filter(|edit| edit.machine() == Some(&self.owner)) {
            let (old, new) = match edit {
                Edit::RemoveTransition { state, event, .. } => {
                    (Some(self.cell(state, event)?), None)
                }
                Edit::AddTransition { state, event, target, output, .. } => {
                    (None, Some((self.cell(state, event)?, target, output)))
                }
                Edit::ChangeTransition { state, event, new_event, target, output, .. } => (
                    Some(self.cell(state, event)?),
                    Some((self.cell(state, new_event)?, target, output)),
                ),
                _ => continue,
            };
            if let Some(old) = old
                .filter(|old| !self.cells.contains_key(old) || cells.insert(*old, None).is_some())
            {
                return Err(Diagnostic::error(format!(
                    "there is no transition `{}` left to change",
                    self.cell_place(old)
                )));
            }
            let new = new.map(|(cell, target, output)| {
                Ok::<_, Diagnostic>((
                    cell,
                    (
                        self.state(target)?,
                        output.as_deref().map(|name| self.output(name)).transpose()?,
                    ),
                ))
            });
            let new = new.transpose()?;
            changes.note(
                self.describe(old, new),
                old.or(new.map(|(cell, _)| cell)).map(|cell| self.state_place(cell.0)),
            );
            added.extend(new);
        }
        for (cell, effect) in added {
            if cells
                .insert(cell, Some(effect))
                .map_or(self.cells.contains_key(&cell), |old| old.is_some())
            {
                let message = format!(
                    "`{}` would have two transitions on `{}`",
                    self.states[cell.0], self.events[cell.1]
                );
                return Err(Diagnostic::error(message)
                    .hint("a mutant must stay deterministic: change or delete the other one"));
            }
        }
        match cells.iter().find(|(cell, effect)| self.cells.get(cell) == effect.as_ref()) {
            Some((&cell, _)) => Err(unchanged(&self.cell_place(cell))),
            None => Ok(cells),
        }
    }

    fn describe(&self, old: Option<Cell>, new: Option<(Cell, (usize, Option<usize>))>) -> String {
        let [state, event] = [&self.states, &self.events]
            .map(|names| move |index: usize| format!("`{}`", names[index]));
        let output =
            |output| self.output_name(output).map_or("nothing".into(), |name| format!("`{name}`"));
        let place = |cell: Cell| format!("{} from `{}`", event(cell.1), self.state_place(cell.0));
        match (old, new) {
            (Some(old), Some((cell, (target, out)))) => {
                let (was, was_out) = self.cells[&old];
                let parts = [
                    (cell != old).then(|| format!("fires on {} instead", event(cell.1))),
                    (target != was)
                        .then(|| format!("goes to {}, not {}", state(target), state(was))),
                    (out != was_out)
                        .then(|| format!("outputs {}, not {}", output(out), output(was_out))),
                ];
                format!(
                    "{} {}",
                    place(old),
                    Vec::from_iter(parts.into_iter().flatten()).join(" and ")
                )
            }
            (None, Some((cell, (target, _)))) => {
                format!("{} is new, and goes to {}", place(cell), state(target))
            }
            (old, None) => format!("{} is missing", old.map(place).unwrap_or_default()),
        }
    }
}
