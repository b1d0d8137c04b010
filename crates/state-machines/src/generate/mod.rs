//! Writes suites: one that kills every mutant, and one that exposes every faulty implementation.
//!
//! Each is built greedily and then shortened by damaging a few tests and repairing them. The
//! search stops after a fixed amount of work, never by the clock, so a seed fixes its result.

mod complete;
mod covering;
mod damage;

use mutineer_analysis::Progress;
use mutineer_syntax::{Diagnostic, Diagnostics};

use rustc_hash::FxHashSet;

use crate::suite::Checks;
use crate::{Kind, Mutation, Observe, PreparedSuite, Suite, Test};

type Word = Vec<usize>;

/// A test is not extended once it is this long, so that a failure stays easy to follow.
const LONG_TEST: usize = 80;

#[derive(Clone, Copy)]
pub struct Effort<'a> {
    pub seed: u64,
    /// Multiplies the work spent on shortening a suite; 0 takes the first suite found.
    pub level: u32,
    pub progress: Progress<'a>,
}

impl Default for Effort<'_> {
    fn default() -> Self {
        Effort { seed: 0, level: 1, progress: &|_, _| {} }
    }
}

/// A short suite that kills every non-equivalent mutant that `given` misses.
pub fn covering_suite(given: &PreparedSuite, effort: Effort) -> Vec<Test> {
    let mutation = given.mutation;
    let goals = covering::Goals::of_survivors(mutation, given);
    let check_start = goals.start_unchecked;
    let mut words = covering::cover(mutation, goals, effort);
    if check_start && words.is_empty() {
        words.push(Word::new());
    }
    words.sort();
    let mut used = vec![false; mutation.machine.moves.len()];
    let tests = words.into_iter().enumerate().map(|(index, word)| {
        let checks = Checks::NewStates(&mut used);
        Test::record(mutation.machine, mutation.observe, &word, check_start && index == 0, checks)
    });
    tests.collect()
}

/// A suite that fails on every implementation that has at most `max_states` states and behaves
/// otherwise than the machine, and on every mutant that is not equivalent.
pub fn complete_suite(
    mutation: &Mutation,
    max_states: usize,
    effort: Effort,
) -> Result<Vec<Test>, Diagnostics> {
    let (machine, observe) = (mutation.machine, mutation.observe);
    let minimal = mutation.observed.minimal();
    let distinct = minimal.table.states - usize::from(minimal.table.end.is_some());
    let extra = match observe {
        // A state that shows its name cannot pass for another, so those out of reach add nothing.
        Observe::States => {
            max_states.checked_sub(distinct).map(|_| max_states.saturating_sub(machine.sink()))
        }
        Observe::Outputs => max_states.checked_sub(distinct),
        // An implementation may also refuse events, and so reject for good: one more state.
        Observe::Acceptance => (max_states + 1).checked_sub(distinct),
    };
    let extra = extra.ok_or_else(|| {
        Diagnostic::error(format!("no implementation with {max_states} states can be right"))
            .hint(format!("the machine has {distinct} states that can be reached and told apart"))
    })?;
    let mut words = complete::complete(&minimal, extra, effort)?;
    words.sort();
    let shows_start = observe != Observe::Outputs || machine.kind() == Kind::Moore;
    if shows_start && words.is_empty() {
        words.push(Word::new());
    }
    let mut suite = Suite::default();
    suite.extend(words.into_iter().enumerate().map(|(index, word)| {
        Test::record(machine, observe, &word, shows_start && index == 0, Checks::EveryStep)
    }));
    // A mutant of a machine with redundant states may need more states than the bound allows.
    let rest = covering_suite(&PreparedSuite::new(mutation, &suite)?, effort);
    Ok(suite.tests.into_iter().chain(rest).collect())
}

impl Mutation<'_> {
    /// How many states are out of reach or cannot be told from another. Each costs a complete
    /// suite as much as an extra state.
    pub fn redundant_states(&self) -> usize {
        let reached =
            self.observed.access.order.iter().filter(|&&state| state != self.machine.sink());
        let classes: FxHashSet<_> =
            reached.map(|&state| self.observed.separation.class(state)).collect();
        if self.observe == Observe::States { 0 } else { self.machine.sink() - classes.len() }
    }
}

fn steps(words: &[Word]) -> usize {
    words.iter().map(Vec::len).sum()
}
