//! The changes that mutants are made of. States and their names never change.

use mutineer_syntax::Diagnostic;
use serde::{Deserialize, Serialize};

use crate::machine::Move;
use crate::{Kind, Machine, Transition};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "edit", rename_all = "kebab-case")]
pub enum Edit {
    Remove { state: usize, event: usize },
    Relabel { state: usize, event: usize, to: usize },
    Add { state: usize, event: usize, target: usize, output: Option<usize> },
    Retarget { state: usize, event: usize, to: usize },
    ChangeOutput { state: usize, event: usize, to: usize },
    ChangeStateOutput { state: usize, to: usize },
}

impl Edit {
    /// The transition that goes, and the one that comes.
    #[inline]
    pub(crate) fn swap(self, machine: &Machine) -> (Option<Transition>, Option<Transition>) {
        match self {
            Edit::Remove { state, event } => (machine.transition(state, event), None),
            Edit::Relabel { state, event, to } => {
                changed(machine.transition(state, event), |old| Transition { event: to, ..old })
            }
            Edit::Retarget { state, event, to } => {
                changed(machine.transition(state, event), |old| Transition { target: to, ..old })
            }
            Edit::ChangeOutput { state, event, to } => {
                changed(machine.transition(state, event), |old| Transition {
                    output: Some(to),
                    ..old
                })
            }
            Edit::Add { state, event, target, output } => {
                (None, Some(Transition { state, event, target, output }))
            }
            Edit::ChangeStateOutput { .. } => (None, None),
        }
    }
}

fn changed<T: Copy>(old: Option<T>, change: impl Fn(T) -> T) -> (Option<T>, Option<T>) {
    (old, old.map(change))
}

impl Machine {
    /// The mutant that these edits make, one after the other.
    pub fn edited(&self, edits: &[Edit]) -> Result<Machine, Diagnostic> {
        let mut mutant = self.clone();
        for &edit in edits {
            mutant.apply(edit).map_err(|cause| Diagnostic::error(format!("this edit {cause}")))?;
        }
        Ok(mutant)
    }

    fn apply(&mut self, edit: Edit) -> Result<(), &'static str> {
        if !self.knows(edit) {
            return Err("names a state, an event or an output that the machine does not have");
        }
        if let Edit::ChangeStateOutput { state, to } = edit {
            self.state_outputs[state] = to as u32;
            let arrivals = self.moves.iter_mut().filter(|entry| entry.target as usize == state);
            arrivals.for_each(|entry| entry.output = to as u32);
            return Ok(());
        }
        let (old, new) = edit.swap(self);
        match old {
            Some(old) => self.put(old.state, old.event, self.refusal()),
            None if new.is_none() => return Err("changes a transition that does not exist"),
            None => {}
        }
        if new.is_some_and(|new| self.transition(new.state, new.event).is_some()) {
            return Err("gives a state two transitions on one event");
        }
        new.into_iter().for_each(|new| self.set(new));
        Ok(())
    }

    fn knows(&self, edit: Edit) -> bool {
        let (states, events, outputs) = (self.sink(), self.event_count(), self.output_count());
        let moore = self.kind() == Kind::Moore;
        let (state, event, replacement_exists) = match edit {
            Edit::Remove { state, event } => (state, event, true),
            Edit::Relabel { state, event, to } => (state, event, to < events),
            Edit::Retarget { state, event, to } => (state, event, to < states),
            Edit::ChangeOutput { state, event, to } => (state, event, to < outputs && !moore),
            Edit::Add { state, event, target, output } => {
                (state, event, target < states && output.is_none_or(|id| id < outputs && !moore))
            }
            Edit::ChangeStateOutput { state, to } => {
                return moore && state < states && to < outputs;
            }
        };
        state < states && event < events && replacement_exists
    }

    pub(crate) fn set(&mut self, Transition { state, event, target, output }: Transition) {
        self.put(state, event, self.move_to(target, output));
    }

    fn put(&mut self, state: usize, event: usize, entry: Move) {
        let cell = self.cell(state, event);
        self.moves[cell] = entry;
    }
}
