//! The faults that a suite has yet to expose.
//!
//! A goal is a cell and a state that a mutant goes to from there. Every fault that shows as soon
//! as the cell is used counts as one goal, filed under the cell's own target.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use mutineer_analysis::{Judge, Killers, Subject, Verdict};
use rayon::prelude::*;

use crate::operators::RULES;
use crate::{Mutation, PreparedSuite};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Goal {
    pub cell: u32,
    pub target: u32,
}

#[derive(Clone)]
pub(crate) struct Goals {
    /// Whether a mutant differs only in what the start state shows.
    pub start_unchecked: bool,
    states: usize,
    /// A row of bits for each cell, by target.
    bits: Vec<u64>,
    row_words: usize,
    left: Vec<u32>,
    /// For each state, the events whose cells have goals.
    open_events: Vec<Vec<usize>>,
    open_states: Vec<usize>,
    open_cells: usize,
}

impl Goals {
    pub fn of_survivors(mutation: &Mutation, given: &PreparedSuite) -> Goals {
        let (table, access) = (&mutation.observed.table, &mutation.observed.access);
        let row_words = table.states.div_ceil(64);
        let bits: Vec<_> = (0..table.cells() * row_words).map(|_| AtomicU64::new(0)).collect();
        let start_unchecked = AtomicBool::new(false);
        (0..mutation.site_count()).into_par_iter().for_each(|site| {
            let view = mutation.view(site);
            given.judge(site, Killers::First, &mut |group| {
                for index in group.range.filter(|_| group.verdict == Verdict::Survived) {
                    let fault =
                        mutation.deviation((RULES[group.operator].edit)(&view, index as usize));
                    let used = fault.event.map(|event| (fault.state, event));
                    let Some((state, event)) = used.or(access.parent(fault.state)) else {
                        return start_unchecked.store(true, Relaxed);
                    };
                    let own = table.next(state, event);
                    let hidden = fault.target.filter(|&to| table.sign(to) == table.sign(own));
                    let target = hidden.unwrap_or(own);
                    let word = &bits[table.cell(state, event) * row_words + target / 64];
                    // Only a Moore state's goal is set from another site, so this rarely contends.
                    word.fetch_or(1 << (target % 64), Relaxed);
                }
            });
        });
        let mut goals = Goals {
            start_unchecked: start_unchecked.into_inner(),
            states: table.states,
            bits: bits.into_iter().map(AtomicU64::into_inner).collect(),
            row_words,
            left: vec![0; table.cells()],
            open_events: vec![Vec::new(); table.states],
            open_states: Vec::new(),
            open_cells: 0,
        };
        for cell in 0..table.cells() {
            goals.left[cell] = goals.row(cell).iter().map(|word| word.count_ones()).sum();
            if goals.left[cell] > 0 {
                goals.open(cell);
            }
        }
        goals
    }

    fn row(&self, cell: usize) -> &[u64] {
        &self.bits[cell * self.row_words..][..self.row_words]
    }

    pub(super) fn targets(&self, cell: usize) -> impl Iterator<Item = u32> {
        self.row(cell).iter().zip((0..).step_by(64)).flat_map(|(&word, base)| {
            let nonzero = |word: u64| (word != 0).then_some(word);
            std::iter::successors(nonzero(word), move |word| nonzero(word & (word - 1)))
                .map(move |word| base + word.trailing_zeros())
        })
    }

    pub(super) fn left(&self, cell: usize) -> u32 {
        self.left[cell]
    }

    pub(super) fn open_events(&self, state: usize) -> &[usize] {
        &self.open_events[state]
    }

    pub(super) fn open_states(&self) -> &[usize] {
        &self.open_states
    }

    pub(super) fn open_cells(&self) -> usize {
        self.open_cells
    }

    /// Makes a goal pending or met; setting it as it is already does nothing.
    pub(super) fn set(&mut self, Goal { cell, target }: Goal, pending: bool) {
        let (cell, bit) = (cell as usize, 1 << (target % 64));
        let word = &mut self.bits[cell * self.row_words + target as usize / 64];
        if (*word & bit != 0) == pending {
            return;
        }
        *word ^= bit;
        self.left[cell] = if pending { self.left[cell] + 1 } else { self.left[cell] - 1 };
        match (pending, self.left[cell]) {
            (true, 1) => self.open(cell),
            (false, 0) => self.close(cell),
            _ => {}
        }
    }

    fn open(&mut self, cell: usize) {
        let (state, event) = (cell % self.states, cell / self.states);
        if self.open_events[state].is_empty() {
            self.open_states.push(state);
        }
        self.open_events[state].push(event);
        self.open_cells += 1;
    }

    fn close(&mut self, cell: usize) {
        let (state, event) = (cell % self.states, cell / self.states);
        self.open_events[state].retain(|&open| open != event);
        if self.open_events[state].is_empty() {
            self.open_states.retain(|&open| open != state);
        }
        self.open_cells -= 1;
    }
}
