//! Says why a test fails on its machine: the step, what was expected, and what was seen.

use mutineer_syntax::notation::{split_outside, unquote};
use mutineer_syntax::{Diagnostic, Snippet};

use super::read::UNKNOWN_OUTPUT;
use super::{Expectation, Outcome, Suite};
use crate::Machine;
use crate::machine::{Move, SILENT};

impl Suite {
    /// The failure of the test at `index`, if it fails.
    pub fn failure(&self, index: usize, machine: &Machine) -> Option<Diagnostic> {
        let (test, label) = (&self.tests[index], &self.labels[index]);
        let taken = test.fails_after(machine)?;
        let expected = taken.checked_sub(1).map_or(test.at_start, |last| test.steps[last].expected);
        let location = label.location.as_ref().map(|at| at.source.at(self.spans[index][taken]));

        let (mut seen, mut hint) = (machine.entry(), None);
        for (event, number) in test.events().take(taken).zip(1..) {
            let state = seen.target as usize;
            if state != machine.sink() {
                seen = machine.step(state, event);
                hint = Some(explain_step(machine, number, state, event));
            }
        }
        let named_error =
            machine.states().get(seen.target as usize).is_some_and(|s| s.name == "error");
        if named_error && expected.outcome == Some(Outcome::Error) {
            hint = Some(
                "a bare `error` means a refused event; for the state, write `\"error\"`".into(),
            );
        }
        let written = location.as_ref().map_or("", |location| location.text());
        let (wanted, found) = contrast(machine, expected, seen, written);
        let test = label.name.as_ref().map_or("the test".into(), |name| format!("test \"{name}\""));
        let step =
            if taken == 0 { "before its first step".into() } else { format!("at step {taken}") };
        let message = format!("{test} fails {step}: expected {wanted}, but saw {found}");
        let mut failure = Diagnostic::error(message);
        (failure.location, failure.hint) = (location, hint);
        Some(failure)
    }
}

fn explain_step(machine: &Machine, number: usize, state: usize, event: usize) -> String {
    let (from, name) = (machine.state_name(state), machine.event_name(event));
    match machine.transition(state, event) {
        Some(transition) => format!(
            "step {number} takes `{from}` to `{}`, by {}",
            machine.state_name(transition.target),
            machine.location(state, event)
        ),
        None => format!("step {number} is refused: state `{from}` does not accept `{name}`"),
    }
}

fn contrast(machine: &Machine, expected: Expectation, seen: Move, step: &str) -> (String, String) {
    let state = |id: u32| format!("state `{}`", machine.state_name(id as usize));
    let output = |id: u32| match id {
        SILENT => "no output".to_string(),
        UNKNOWN_OUTPUT => format!("output `{}` (which the machine never gives)", output_in(step)),
        id => format!("output `{}`", machine.output_name(id as usize)),
    };
    let refused = seen.target as usize == machine.sink();
    let found = |text: &dyn Fn() -> String| if refused { "`error`".to_string() } else { text() };
    match (expected.output.filter(|&wanted| wanted != seen.output), expected.outcome) {
        (Some(wanted), _) => (output(wanted), found(&|| output(seen.output))),
        (_, Some(Outcome::State(wanted))) => (state(wanted), found(&|| state(seen.target))),
        (_, Some(Outcome::Error)) => ("`error`".into(), state(seen.target)),
        (_, Some(Outcome::Accept)) => {
            ("`accept`".into(), found(&|| format!("`reject` in {}", state(seen.target))))
        }
        (_, Some(Outcome::Reject)) => {
            ("`reject`".into(), format!("`accept` in {}", state(seen.target)))
        }
        (_, Some(Outcome::Runs) | None) => ("every event to be accepted".into(), "`error`".into()),
    }
}

fn output_in(step: &str) -> String {
    let step = Snippet::new(step, 0);
    let action = split_outside(step, &["=>"]).map_or(step, |(action, _)| action);
    unquote(split_outside(action, &["/"]).map_or("", |(_, output)| output.text)).into_owned()
}
