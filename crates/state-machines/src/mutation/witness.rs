//! Decides every first-order mutant exactly, without building it.
//!
//! A mutant behaves as its machine until it takes the changed transition, and then either shows
//! the change or sits in another state. A shortest word that separates the two states in the
//! machine does so in the mutant too: if that word takes the changed transition again, too few
//! steps are left for the second change to show.

use mutineer_analysis::{Mutant, Reason, Witness, WitnessSearch, Witnesses};

use super::Mutation;
use crate::suite::Checks;
use crate::{Edit, Observe, Test};

/// Where a mutant first differs from its machine.
#[derive(Clone, Copy)]
pub(crate) struct Deviation {
    pub state: usize,
    /// `None` when the state itself looks different.
    pub event: Option<usize>,
    /// The state that the mutant is in after the event; `None` when an output changed.
    pub target: Option<usize>,
}

impl Mutation<'_> {
    pub(crate) fn deviation(&self, edit: Edit) -> Deviation {
        let (state, event, target) = match edit {
            // Whatever shows the new event's transition shows the old one missing just as soon.
            Edit::Remove { state, event } | Edit::Relabel { state, event, .. } => {
                (state, Some(event), Some(self.machine.sink()))
            }
            Edit::Add { state, event, target: to, .. } | Edit::Retarget { state, event, to } => {
                (state, Some(event), Some(to))
            }
            Edit::ChangeOutput { state, event, .. } => (state, Some(event), None),
            Edit::ChangeStateOutput { state, .. } => (state, None, None),
        };
        Deviation { state, event, target }
    }

    /// Why nothing can tell this mutant from the machine, if that is so.
    pub(crate) fn equivalence(&self, edit: Edit) -> Option<Reason> {
        let Deviation { state, event, target } = self.deviation(edit);
        if self.observed.access.depth(state).is_none() {
            return Some(Reason::Unreachable);
        }
        let class = |state| self.observed.separation.class(state);
        let hidden = match event.zip(target) {
            Some((event, target)) => class(target) == class(self.observed.table.next(state, event)),
            None => self.observe == Observe::Acceptance,
        };
        hidden.then_some(Reason::SameBehaviour)
    }

    /// The way to the deviation, its event, and what separates the old target from the new.
    pub(crate) fn witness_word(&self, Deviation { state, event, target }: Deviation) -> Vec<usize> {
        let mut word = self.observed.access.word(state);
        word.extend(event);
        if let Some((event, target)) = event.zip(target) {
            word.extend(self.observed.separator(self.observed.table.next(state, event), target));
        }
        word
    }
}

impl Witnesses for Mutation<'_> {
    fn witness(&self, mutant: Mutant) -> WitnessSearch {
        let edit = self.edit(mutant);
        if self.equivalence(edit).is_some() {
            return WitnessSearch::Equivalent;
        }
        let word = self.witness_word(self.deviation(edit));
        let test = Test::record(self.machine, self.observe, &word, false, Checks::LastStep);
        let steps = self.observed.table.path(&word).into_iter().zip(&word);
        let trail = steps
            .filter(|&(state, _)| state != self.machine.sink())
            .map(|(state, &event)| self.sites[self.machine.cell(state, event)] as usize);
        WitnessSearch::Found(Witness {
            test: test.spell(self.machine).join(", "),
            trail: trail.collect(),
        })
    }
}
