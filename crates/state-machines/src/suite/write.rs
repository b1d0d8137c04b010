//! Makes a test from a sequence of events, by recording what the machine does, and spells it.

use mutineer_syntax::notation::quote;

use super::{Expectation, Outcome, Step, Test};
use crate::machine::{Move, REFUSED, SILENT};
use crate::{Machine, Observe};

/// Where a recorded test checks what is observed.
pub(crate) enum Checks<'a> {
    /// Enough for a shortest witness, which parts from its mutant only there.
    LastStep,
    EveryStep,
    /// Every step, but a state only on the last and on the first use of each cell, which keeps a
    /// suite readable. The flags, by cell, carry over from test to test.
    NewStates(&'a mut [bool]),
}

impl Test {
    /// The test that passes on `machine`. `check_start` also records what is seen before any step.
    pub(crate) fn record(
        machine: &Machine,
        observe: Observe,
        word: &[usize],
        check_start: bool,
        mut checks: Checks,
    ) -> Test {
        let mut seen = machine.entry();
        let mut test = Test { steps: Vec::with_capacity(word.len()), ..Test::default() };
        if check_start || word.is_empty() {
            test.at_start = observed(machine, observe, seen);
            test.at_start.output = test.at_start.output.filter(|&output| output != SILENT);
        }
        for (index, &event) in word.iter().enumerate() {
            let cell = machine.cell(seen.target as usize, event);
            seen = machine.moves[cell];
            let (mut expected, last) = (observed(machine, observe, seen), index + 1 == word.len());
            match &mut checks {
                Checks::LastStep if !last => expected = Expectation::default(),
                Checks::NewStates(used) if observe == Observe::States => {
                    let repeated = std::mem::replace(&mut used[cell], true);
                    expected.outcome.take_if(|_| repeated && !last);
                }
                _ => {}
            }
            test.steps.push(Step { event: event as u32, expected });
        }
        // `error` alone does not say which step was refused.
        if let [.., before, _] = &mut test.steps[..]
            && seen.output == REFUSED
            && observe == Observe::Outputs
            && !matches!(checks, Checks::LastStep)
        {
            before.expected.output.get_or_insert(SILENT);
        }
        test.require_it_to_run();
        test
    }

    /// Each step in the test notation.
    pub fn spell(&self, machine: &Machine) -> Vec<String> {
        let start = spell_expectation(machine, self.at_start);
        let steps = self.steps.iter().map(|step| {
            let event = quote(machine.event_name(step.event as usize));
            event.into_owned() + &spell_expectation(machine, step.expected)
        });
        (!start.is_empty())
            .then(|| start.trim_start().to_string())
            .into_iter()
            .chain(steps)
            .collect()
    }
}

fn observed(machine: &Machine, observe: Observe, seen: Move) -> Expectation {
    let outcome = match observe {
        Observe::Acceptance if machine.is_final(seen.target as usize) => Some(Outcome::Accept),
        Observe::Acceptance => Some(Outcome::Reject),
        _ if seen.output == REFUSED => Some(Outcome::Error),
        Observe::States => Some(Outcome::State(seen.target)),
        Observe::Outputs => None,
    };
    let shown = observe != Observe::Acceptance && machine.output_count() > 0;
    Expectation { output: (shown && seen.output != REFUSED).then_some(seen.output), outcome }
}

fn spell_expectation(machine: &Machine, expected: Expectation) -> String {
    let output = match expected.output {
        None => String::new(),
        Some(SILENT) => "/\"\"".to_string(),
        Some(output) => {
            let name = machine.frame.outputs.get_index(output as usize);
            format!("/{}", quote(name.map_or("?", String::as_str)))
        }
    };
    let outcome = match expected.outcome {
        None | Some(Outcome::Runs) => return output,
        Some(Outcome::State(state)) => quote(machine.state_name(state as usize)),
        Some(Outcome::Error) => "error".into(),
        Some(Outcome::Accept) => "accept".into(),
        Some(Outcome::Reject) => "reject".into(),
    };
    format!("{output} => {outcome}")
}
