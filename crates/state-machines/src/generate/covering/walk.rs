//! A test in the making, run on the machine and on every pending mutant at once.

use super::goals::{Goal, Goals};
use crate::machine::Move;
use crate::observed::Table;

/// A mutant that is in another state than the machine, and has not shown it yet.
#[derive(Clone, Copy)]
pub(super) struct Stray {
    pub goal: Goal,
    pub state: u32,
}

#[derive(Clone, Default)]
pub(super) struct Walk {
    pub state: usize,
    pub strays: Vec<Stray>,
    /// Targets whose mutants were astray when their cell was used again.
    away: Vec<u32>,
}

impl Walk {
    pub fn new(table: &Table) -> Self {
        Walk { state: table.start, ..Walk::default() }
    }

    pub fn reset_to(&mut self, other: &Walk) {
        self.state = other.state;
        self.strays.clone_from(&other.strays);
    }

    /// Takes an event and reports each goal that it meets. The goals of the cell that it uses
    /// join the walk, unless `goals` is `None`. Returns the work done.
    pub fn step(
        &mut self,
        table: &Table,
        event: usize,
        goals: Option<&Goals>,
        mut met: impl FnMut(Goal),
    ) -> usize {
        let (cell, ours) = (table.cell(self.state, event), table.step(self.state, event));
        let work = 1 + self.strays.len();
        self.away.clear();
        self.strays.retain_mut(|Stray { goal, state }| {
            if goal.cell as usize == cell {
                self.away.push(goal.target);
            }
            let mut theirs = table.step(*state as usize, event);
            if goal.cell as usize == table.cell(*state as usize, event) {
                theirs = Move { target: goal.target, ..theirs };
            }
            *state = theirs.target;
            let alike = table.look_alike(ours, theirs);
            if !alike {
                met(*goal);
            }
            alike && theirs.target != ours.target
        });
        self.away.sort_unstable();
        for target in goals.iter().filter(|g| g.left(cell) > 0).flat_map(|g| g.targets(cell)) {
            let goal = Goal { cell: cell as u32, target };
            if target == ours.target {
                met(goal);
            } else if self.away.binary_search(&target).is_err() {
                self.strays.push(Stray { goal, state: target });
            }
        }
        self.state = ours.target as usize;
        work + self.strays.len()
    }
}
