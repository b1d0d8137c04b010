//! Judges mutants without building them.
//!
//! The suite is run once on the machine, noting which steps use each cell of the table. A mutant
//! is then run only from a step that uses a changed cell, and only until it fails or is back in
//! the machine's state.

use std::borrow::Cow;

use mutineer_analysis::{Group, Judge, Killers, Reason, Subject, TestLabel, Verdict};
use mutineer_syntax::{Diagnostic, Diagnostics};

use crate::machine::Move;
use crate::operators::RULES;
use crate::suite::Expectation;
use crate::{Edit, Mutation, Suite, Transition};

/// A step of the suite, with what the machine itself does there.
struct Traced {
    /// The first cell of the step's event.
    row: u32,
    reached: u32,
    test: u32,
    /// The position after the test's last step.
    end: u32,
    expected: Expectation,
}

pub struct PreparedSuite<'a> {
    pub(crate) mutation: &'a Mutation<'a>,
    suite: &'a Suite,
    /// The steps of all tests, one test after the other.
    steps: Vec<Traced>,
    /// For each cell, the positions of the steps that use it.
    uses: Vec<Vec<u32>>,
    /// For each state of a Moore machine, the tests that check its output.
    output_checks: Vec<Vec<u32>>,
    /// For each state, whether any test is ever in it.
    entered: Vec<bool>,
}

impl<'a> PreparedSuite<'a> {
    /// Fails, with each failure, unless every test passes on the machine itself.
    pub fn new(mutation: &'a Mutation<'a>, suite: &'a Suite) -> Result<Self, Diagnostics> {
        let machine = mutation.machine;
        let mut failures = Diagnostics::default();
        let mut steps = Vec::with_capacity(suite.tests.iter().map(|test| test.steps.len()).sum());
        let mut uses = vec![Vec::new(); machine.moves.len()];
        let mut output_checks = vec![Vec::new(); machine.state_outputs.len()];
        let mut entered = vec![false; machine.sink() + 1];
        for (test, number) in suite.tests.iter().zip(0..) {
            failures.extend(suite.failure(number as usize, machine));
            let mut enter = |state: usize, expected: Expectation| {
                entered[state] = true;
                if let Some(tests) = output_checks.get_mut(state)
                    && expected.output.is_some()
                    && tests.last() != Some(&number)
                {
                    tests.push(number);
                }
            };
            let (mut state, end) = (machine.start(), (steps.len() + test.steps.len()) as u32);
            enter(state, test.at_start);
            for step in &test.steps {
                let row = machine.cell(0, step.event as usize);
                uses[row + state].push(steps.len() as u32);
                state = machine.moves[row + state].target as usize;
                enter(state, step.expected);
                let (row, reached) = (row as u32, state as u32);
                steps.push(Traced { row, reached, test: number, end, expected: step.expected });
            }
        }
        failures.or_value(PreparedSuite { mutation, suite, steps, uses, output_checks, entered })
    }

    /// The tests that kill the mutant made by any list of edits.
    pub fn killers_of(&self, edits: &[Edit]) -> Result<Vec<u32>, Diagnostic> {
        let (machine, mut found) = (self.mutation.machine, Vec::new());
        let mutant = machine.edited(edits)?;
        let changed = (0..machine.moves.len()).filter(|&at| machine.moves[at] != mutant.moves[at]);
        self.run(&self.merged_uses(changed), |cell| mutant.moves[cell], Killers::All, &mut found);
        if mutant.entry() != machine.entry() {
            let checks_entry =
                |&test: &u32| self.suite.tests[test as usize].at_start.output.is_some();
            found.extend(self.output_checks[machine.start()].iter().copied().filter(checks_entry));
            found.sort_unstable();
            found.dedup();
        }
        Ok(found)
    }

    /// Finds the killers of a first-order mutant, and says whether any test reaches it.
    fn find_killers(&self, edit: Edit, wanted: Killers, found: &mut Vec<u32>) -> bool {
        let machine = self.mutation.machine;
        let cell = |transition: Transition| machine.cell(transition.state, transition.event);
        let (old, new) = edit.swap(machine);
        let entry = new.map_or(machine.refusal(), |new| machine.move_to(new.target, new.output));
        match (old.map(cell), new.map(cell)) {
            (Some(old), Some(new)) if old != new => {
                let uses = self.merged_uses([old, new].into_iter());
                let patched = |at| if at == old { machine.refusal() } else { machine.moves[at] };
                self.run(&uses, |at| if at == new { entry } else { patched(at) }, wanted, found);
                !uses.is_empty()
            }
            (Some(changed), _) | (_, Some(changed)) => {
                let uses = &self.uses[changed];
                self.run(
                    uses,
                    |at| if at == changed { entry } else { machine.moves[at] },
                    wanted,
                    found,
                );
                !uses.is_empty()
            }
            (None, None) => {
                let state = self.mutation.deviation(edit).state;
                let most = if wanted == Killers::First { 1 } else { usize::MAX };
                found.extend(self.output_checks[state].iter().take(most));
                self.entered[state]
            }
        }
    }

    fn merged_uses(&self, cells: impl Iterator<Item = usize>) -> Cow<'_, [u32]> {
        let mut lists = cells.map(|cell| &self.uses[cell][..]).filter(|uses| !uses.is_empty());
        let mut merged = Cow::Borrowed(lists.next().unwrap_or_default());
        lists.for_each(|more| merged.to_mut().extend(more));
        if let Cow::Owned(positions) = &mut merged {
            positions.sort();
        }
        merged
    }

    /// Runs the mutant whose table is `moves`, which differs only in cells used at `uses`.
    #[inline]
    fn run(
        &self,
        uses: &[u32],
        moves: impl Fn(usize) -> Move,
        wanted: Killers,
        found: &mut Vec<u32>,
    ) {
        let machine = self.mutation.machine;
        let mut resume = 0;
        for &first in uses {
            if first < resume {
                continue;
            }
            let Traced { test, end, .. } = self.steps[first as usize];
            let before = first.checked_sub(1).map(|at| &self.steps[at as usize]);
            let before = before.filter(|step| step.test == test);
            let mut state = before.map_or(machine.start() as u32, |step| step.reached);
            resume = end;
            for (step, position) in self.steps[first as usize..end as usize].iter().zip(first..) {
                let seen = moves((step.row + state) as usize);
                if !step.expected.holds(machine, seen) {
                    found.push(test);
                    if wanted == Killers::First {
                        return;
                    }
                    break;
                }
                state = seen.target;
                if state == step.reached {
                    resume = position + 1;
                    break;
                }
            }
        }
    }
}

impl Judge for PreparedSuite<'_> {
    fn subject(&self) -> &dyn Subject {
        self.mutation
    }

    fn tests(&self) -> &[TestLabel] {
        &self.suite.labels
    }

    fn judge(&self, site: usize, wanted: Killers, emit: &mut dyn FnMut(Group)) {
        let view = self.mutation.view(site);
        let (mut killers, mut found) = (Vec::new(), Vec::new());
        for (operator, rule) in RULES.iter().enumerate() {
            let count = self.mutation.mutant_count(site, operator);
            let (mut first, mut fate) = (0, (Verdict::Survived, None));
            let mut close = |range: std::ops::Range<u32>, (verdict, reason), killers: &[u32]| {
                if !range.is_empty() {
                    emit(Group { operator, range, verdict, reason, killers: killers.into() });
                }
            };
            for index in 0..count {
                let edit = (rule.edit)(&view, index as usize);
                found.clear();
                let reached = self.find_killers(edit, wanted, &mut found);
                let own = if !found.is_empty() {
                    (Verdict::Killed, None)
                } else if let Some(reason) = self.mutation.equivalence(edit) {
                    (Verdict::Equivalent, Some(reason))
                } else {
                    (Verdict::Survived, (!reached).then_some(Reason::NotReached))
                };
                if own != fate || !found.iter().eq(&killers) {
                    close(first..index, fate, &killers);
                    (first, fate) = (index, own);
                    std::mem::swap(&mut killers, &mut found);
                }
            }
            close(first..count, fate, &killers);
        }
    }
}
