//! The modelling exercise: how a student's model differs from the teacher's hidden one.

use std::collections::BTreeSet;

use mutineer_class_models::{Association, Model, Schema};
use mutineer_class_mutation::Format;
use mutineer_state_machines::{Machine, Observe, difference};
use mutineer_subjects::Subject;
use mutineer_syntax::{Diagnostic, Diagnostics};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Arena, ModelFiles};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Scenario {
    /// What the teacher's model does, as a test, and what the student's does. Between class models
    /// there is only one, which the other model fails.
    pub expected: Option<String>,
    pub yours: Option<String>,
    /// What goes wrong in the student's model; or a difference that no short scenario shows.
    pub reason: Option<String>,
    /// Whether finding none of these is a proof.
    pub is_exact: bool,
}

impl Scenario {
    pub fn is_match(&self) -> bool {
        self.expected.is_none() && self.yours.is_none() && self.reason.is_none()
    }

    pub fn between(hidden: &ModelFiles, student: &ModelFiles) -> Result<Scenario, Diagnostics> {
        // A game's limits on size also bound the search.
        Arena::new(student)?;
        let asks_for = |found: &str, wanted: &str| {
            Err(Diagnostic::error(format!("this is a {found}"))
                .hint(format!("the exercise asks for a {wanted}"))
                .into())
        };
        match (hidden.read()?, student.read()?) {
            ((Subject::Machine(hidden), ..), (Subject::Machine(student), ..)) => {
                Ok(of_machines(&hidden.machine, &student.machine)?)
            }
            ((Subject::Classes(hidden), format, _), (Subject::Classes(student), own, _)) => {
                Ok(of_classes([(&hidden, format.of_classes()), (&student, own.of_classes())]))
            }
            ((Subject::Machine(_), ..), _) => asks_for("class model", "state machine"),
            _ => asks_for("state machine", "class model"),
        }
    }
}

fn of_machines(hidden: &Machine, student: &Machine) -> Result<Scenario, Diagnostic> {
    let names = |machine: &Machine| {
        BTreeSet::from_iter(machine.states().iter().map(|state| state.name.clone()))
    };
    // Nobody can guess the names of hidden states, so they count only where they are the same.
    let observe = match Observe::choose(hidden, None)? {
        Observe::States if names(hidden) != names(student) => Observe::Outputs,
        observe => observe,
    };
    let found = difference(hidden, student, observe);
    let by_finals = found
        .is_none()
        .then(|| {
            difference(hidden, student, Observe::Acceptance).filter(|_| hidden.has_final_states())
        })
        .flatten();
    let reason =
        by_finals.as_ref().map(|_| "only one of the two is in a final state after this".into());
    let said = |test: String| {
        Some(if test.contains("=>") || test.contains('/') {
            test
        } else {
            format!("{test}  # is accepted")
        })
    };
    let [expected, yours] = found.or(by_finals).map_or([None, None], |found| found.tests.map(said));
    Ok(Scenario { expected, yours, reason, is_exact: true })
}

fn of_classes(models: [(&Model, Format); 2]) -> Scenario {
    let [(hidden, _), (student, _)] = models;
    match mutineer_class_mutation::difference(models, 0) {
        Some((0, found)) => Scenario {
            expected: Some(found.lines.join("\n")),
            reason: found.failure_on(student),
            ..Scenario::default()
        },
        Some((_, found)) => Scenario { yours: Some(found.lines.join("\n")), ..Scenario::default() },
        None => Scenario {
            reason: other_bounds(hidden.schema(), student.schema()),
            ..Scenario::default()
        },
    }
}

/// The search tries small states, which do not tell `0..30` from `*`.
fn other_bounds(hidden: &Schema, student: &Schema) -> Option<String> {
    let ends = |schema: &Schema, own: &Association| {
        BTreeSet::from_iter(
            own.ends
                .iter()
                .map(|end| (schema[end.class].name.text.to_string(), end.multiplicity.to_string())),
        )
    };
    let classes = |ends: &BTreeSet<(String, String)>| {
        Vec::from_iter(ends.iter().map(|(class, _)| format!("`{class}`")))
    };
    let theirs: Vec<_> = student.associations.iter().map(|own| ends(student, own)).collect();
    let mut ours = hidden.associations.iter().map(|own| ends(hidden, own));
    let other = ours.find(|own| {
        !theirs.contains(own) && theirs.iter().any(|alike| classes(alike) == classes(own))
    })?;
    Some(format!(
        "a multiplicity between {} differs, though no small scenario shows it",
        classes(&other).join(" and ")
    ))
}
