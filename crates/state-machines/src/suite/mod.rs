//! Tests bound to a machine: reading them, running them and writing them.

mod failure;
mod read;
mod write;

use mutineer_analysis::TestLabel;
use mutineer_syntax::Span;

pub(crate) use write::Checks;

use crate::Machine;
use crate::machine::Move;

/// What must hold after a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Expectation {
    pub output: Option<u32>,
    pub outcome: Option<Outcome>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// Implied at the end of a test: every step was accepted.
    Runs,
    State(u32),
    Error,
    Accept,
    Reject,
}

impl Expectation {
    #[inline]
    pub fn holds(&self, machine: &Machine, seen: Move) -> bool {
        let state = seen.target as usize;
        self.output.is_none_or(|output| output == seen.output)
            && self.outcome.is_none_or(|outcome| match outcome {
                Outcome::Runs => state != machine.sink(),
                Outcome::State(expected) => seen.target == expected,
                Outcome::Error => state == machine.sink(),
                Outcome::Accept => machine.is_final(state),
                Outcome::Reject => !machine.is_final(state),
            })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Step {
    pub event: u32,
    pub expected: Expectation,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Test {
    /// What must hold before the first step.
    pub(crate) at_start: Expectation,
    pub(crate) steps: Vec<Step>,
}

impl Test {
    pub fn events(&self) -> impl ExactSizeIterator<Item = usize> {
        self.steps.iter().map(|step| step.event as usize)
    }

    /// How many steps have run when an expectation first fails, if one does.
    pub fn fails_after(&self, machine: &Machine) -> Option<usize> {
        let mut seen = machine.entry();
        if !self.at_start.holds(machine, seen) {
            return Some(0);
        }
        let failing = self.steps.iter().position(|step| {
            seen = machine.step(seen.target as usize, step.event as usize);
            !step.expected.holds(machine, seen)
        });
        failing.map(|index| index + 1)
    }

    pub fn passes(&self, machine: &Machine) -> bool {
        self.fails_after(machine).is_none()
    }

    fn require_it_to_run(&mut self) {
        if let Some(last) = self.steps.last_mut() {
            last.expected.outcome.get_or_insert(Outcome::Runs);
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Suite {
    pub(crate) tests: Vec<Test>,
    pub(crate) labels: Vec<TestLabel>,
    /// For each test that was read: where its start is written, and then each step.
    spans: Vec<Vec<Span>>,
}

impl Suite {
    pub fn tests(&self) -> &[Test] {
        &self.tests
    }

    pub fn labels(&self) -> &[TestLabel] {
        &self.labels
    }

    /// Adds tests that come from no file.
    pub fn extend(&mut self, tests: impl IntoIterator<Item = Test>) {
        self.tests.extend(tests);
        self.labels.resize(self.tests.len(), TestLabel { name: None, location: None });
        self.spans.resize(self.tests.len(), Vec::new());
    }
}
