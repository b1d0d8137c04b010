//! The modelling exercise: how a student's model differs from the teacher's hidden one.

use mutineer_state_machines::{Observe, difference};
use mutineer_subjects::Subject;
use mutineer_syntax::{Diagnostic, Diagnostics};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Arena, ModelFiles};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Scenario {
    /// What the teacher's model does, as a test, and what the student's does. Between class models
    /// there is only one, which the other model fails. Neither means that no difference was found.
    pub expected: Option<String>,
    pub yours: Option<String>,
    /// Whether finding none is a proof.
    pub is_exact: bool,
}

impl Scenario {
    pub fn is_match(&self) -> bool {
        self.expected.is_none() && self.yours.is_none()
    }

    pub fn between(hidden: &ModelFiles, student: &ModelFiles) -> Result<Scenario, Diagnostics> {
        // A game's limits on size also bound the search.
        Arena::new(student)?;
        match (hidden.read()?, student.read()?) {
            ((Subject::Machine(hidden), _), (Subject::Machine(student), _)) => {
                let (hidden, student) = (&hidden.machine, &student.machine);
                let names = |machine: &mutineer_state_machines::Machine| {
                    std::collections::BTreeSet::from_iter(
                        machine.states().iter().map(|state| state.name.clone()),
                    )
                };
                // Nobody can guess the names of hidden states, so they count only where they are the same.
                let observe = match Observe::choose(hidden, None)? {
                    Observe::States if names(hidden) != names(student) => Observe::Outputs,
                    observe => observe,
                };
                let [expected, yours] =
                    difference(hidden, student, observe).map_or([None, None], |found| {
                        found.tests.map(|test| {
                            Some(if test.contains("=>") || test.contains('/') {
                                test
                            } else {
                                format!("{test}  # is accepted")
                            })
                        })
                    });
                Ok(Scenario { expected, yours, is_exact: true })
            }
            ((Subject::Classes(hidden), format), (Subject::Classes(student), own)) => {
                let found = mutineer_class_mutation::difference(
                    [(&hidden, format.of_classes()), (&student, own.of_classes())],
                    0,
                );
                let side = |wanted| {
                    found
                        .as_ref()
                        .filter(|(side, _)| *side == wanted)
                        .map(|(_, found)| found.lines.join("\n"))
                };
                Ok(Scenario { expected: side(0), yours: side(1), is_exact: false })
            }
            ((Subject::Machine(_), _), _) => Err(Diagnostic::error("this is a class model")
                .hint("the exercise asks for a state machine")
                .into()),
            _ => Err(Diagnostic::error("this is a state machine")
                .hint("the exercise asks for a class model")
                .into()),
        }
    }
}
