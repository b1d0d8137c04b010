use std::path::PathBuf;

use clap::Args;
use mutineer_state_machines::{Difference, Machine, Observe, difference};
use mutineer_syntax::wording::{counted, listed};
use serde_json::json;

use crate::exit::{Outcome, Stop};
use crate::inputs::Inputs;
use crate::options::{Common, Observation};
use crate::output::{print, print_json};

/// Say that two models behave alike, or print a shortest test on which they differ
#[derive(Args)]
pub struct Diff {
    /// A model (.mmd, .puml or .dot)
    a: PathBuf,
    /// Another, in any of those formats
    b: PathBuf,
    #[command(flatten)]
    observation: Observation,
}

impl Diff {
    pub fn execute(self, common: &Common) -> Result<Outcome, Stop> {
        let (a, b) =
            (Inputs::read(&[self.a])?.model.machine, Inputs::read(&[self.b])?.model.machine);
        let observe = Observe::between(&a, &b, self.observation.asked())?;
        let found = difference(&a, &b, observe);
        let ([first, second], seen) =
            ([&a, &b].map(|machine| machine.source().name()), observe.name());
        match &found {
            _ if common.json => print_json(&json!({
                "equivalent": found.is_none(),
                "observe": seen,
                "witness": found.as_ref().map(|found| json!({ "steps": found.events, "a": found.tests[0], "b": found.tests[1] })),
            }))?,
            None => print(|out| {
                writeln!(out, "{first} and {second} behave alike, observing {seen}.")?;
                final_in_one(&a, &b).filter(|_| observe == Observe::States).iter().try_for_each(|states| {
                    writeln!(out, "Only one marks {states} as final; `--observe acceptance` compares that.")
                })
            })?,
            Some(Difference { events, tests: [ours, theirs], lacks_event }) => print(|out| {
                let steps = counted(events.len(), "step");
                writeln!(out, "The models differ after {steps}, observing {seen}.")?;
                let [a, b] =
                    lacks_event.map(|lacks| if lacks { "  # it has no such event" } else { "" });
                writeln!(out, "\n{first}:\n  {ours}{a}\n{second}:\n  {theirs}{b}")
            })?,
        }
        Ok(Outcome::finding_if(found.is_some()))
    }
}

fn final_in_one(a: &Machine, b: &Machine) -> Option<String> {
    let finals = |machine: &Machine| -> std::collections::BTreeSet<String> {
        machine
            .states()
            .iter()
            .filter(|state| state.is_final)
            .map(|state| format!("`{}`", state.name))
            .collect()
    };
    Some(listed(finals(a).symmetric_difference(&finals(b)), 4)).filter(|states| !states.is_empty())
}
