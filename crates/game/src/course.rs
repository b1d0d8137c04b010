//! The models that every server has, and the puzzles that teach the game on them.

use crate::{Edit, Level, ModelFiles, Puzzle};

pub struct Example {
    pub name: &'static str,
    pub about: &'static str,
    file: &'static str,
    text: &'static str,
}

impl Example {
    pub fn files(&self) -> ModelFiles {
        ModelFiles { files: vec![(self.file.into(), self.text.into())], part: None }
    }
}

pub const EXAMPLES: [Example; 3] = [
    Example {
        name: "Patient",
        about: "A state machine: the waiting list for an operation.",
        file: "patient.mmd",
        text: include_str!("../../../examples/patient/patient.mmd"),
    },
    Example {
        name: "Tuxedo",
        about: "A class diagram: people rent tuxedos.",
        file: "tuxedo.mmd",
        text: include_str!("../../../examples/tuxedo/tuxedo.mmd"),
    },
    Example {
        name: "Expenses",
        about: "UML with OCL: reports that a manager approves.",
        file: "expenses.use",
        text: include_str!("../../../examples/expenses/expenses.use"),
    },
];
const PATIENT: usize = 0;
const TUXEDO: usize = 1;
const EXPENSES: usize = 2;

fn retarget(state: &str, event: &str, target: &str) -> Edit {
    Edit::ChangeTransition {
        owner: String::new(),
        state: state.into(),
        event: event.into(),
        new_event: event.into(),
        target: target.into(),
        output: None,
    }
}

fn accept(state: &str, event: &str, target: &str) -> Edit {
    Edit::AddTransition {
        owner: String::new(),
        state: state.into(),
        event: event.into(),
        target: target.into(),
        output: None,
    }
}

fn texts(all: &[&str]) -> Vec<String> {
    all.iter().map(ToString::to_string).collect()
}

fn defend(title: &str, task: &str, mutants: Vec<Edit>, most_steps: u32, hints: &[&str]) -> Puzzle {
    let mutants = mutants.into_iter().map(|edit| vec![edit]).collect();
    Puzzle {
        title: title.into(),
        task: task.into(),
        level: Level::Easy,
        mutants,
        most_steps,
        tests: Vec::new(),
        hints: texts(hints),
    }
}

fn attack(title: &str, task: &str, tests: &[&str], hints: &[&str]) -> Puzzle {
    Puzzle { tests: texts(tests), ..defend(title, task, Vec::new(), 0, hints) }
}

/// Each with its model's position among the examples. Progress is stored by position, so add at the end.
pub fn course() -> Vec<(usize, Puzzle)> {
    let patient = [
        defend(
            "Your first test",
            "A mutant is the model with a mistake in it. Click events to build a test that runs into the mistake, and then say which state the real model ends in.",
            vec![retarget("registered", "upgrade", "highPriority")],
            4,
            &[
                "The mistake is in the `upgrade` that leaves `registered`.",
                "Click `register`, then `upgrade`, and then the state `lowPriority`.",
            ],
        ),
        defend(
            "What must not happen",
            "This mutant allows something that the model refuses. A test can expect `error`.",
            vec![accept("lowPriority", "operate", "operated")],
            4,
            &[
                "Get the patient to `lowPriority` first.",
                "After `register` and `upgrade`, try `operate` and expect `error`.",
            ],
        ),
        attack(
            "Your first mutant",
            "Now you attack. Click a transition and change it, or drag from one state to another, so that the test still passes.",
            &["register, upgrade, upgrade => mediumPriority"],
            &["The test takes only three of the transitions.", "Click `operate`, and delete it."],
        ),
        defend(
            "Two with one test",
            "A test can check the state after any step, and not only at the end. Kill both mutants with one test.",
            vec![
                retarget("mediumPriority", "downgrade", "mediumPriority"),
                retarget("lowPriority", "discharge", "operated"),
            ],
            5,
            &[
                "One route passes both mistakes: up to `mediumPriority`, and down again.",
                "`register, upgrade, upgrade, downgrade, discharge => final`",
            ],
        ),
        attack(
            "Covered is not tested",
            "These tests take every transition. Find what they still miss.",
            &[
                "register, upgrade, upgrade, upgrade, operate, discharge => final",
                "register, upgrade, upgrade, upgrade, downgrade, downgrade, discharge => final",
            ],
            &[
                "No test expects `error`.",
                "Add a transition on an event that a state should refuse.",
            ],
        ),
        Puzzle {
            level: Level::Hard,
            ..defend(
                "In the dark",
                "On Hard you see only where a mutant is. Try what could be wrong there, one test at a time.",
                vec![accept("operated", "downgrade", "lowPriority")],
                6,
                &[
                    "Its transition may be wrong, or it may accept an event too many.",
                    "What should `downgrade` do after an operation?",
                ],
            )
        },
    ];
    let bounds = Edit::ChangeMultiplicity {
        association: "Tuxedo_Rental".into(),
        end: 1,
        bounds: "*".into(),
    };
    let tuxedo = [
        defend(
            "One at a time",
            "In a class diagram, events create and end objects, and a test ends in `success` or `failure`. Show that a tuxedo cannot be rented twice at once.",
            vec![bounds],
            5,
            &[
                "A rental needs a tuxedo and a person, so create those first.",
                "Expect `success` for one rental, and `failure` for a second of the same tuxedo.",
            ],
        ),
        attack(
            "Break the diagram",
            "Click a line to change a multiplicity or to delete it, or drag from one class to another to make it depend on that one.",
            &[
                "crTuxedo[]('black'): t, crPerson[]('Ann'): ann, crRental[t, ann]: r => success\ncrRental[t, ann] => failure",
            ],
            &[
                "Does anyone in the test hold two rentals?",
                "Let a `Person` have at most one `Rental`.",
            ],
        ),
    ];
    let border =
        Edit::ChangeConstraint { name: "Expense::positive".into(), text: "amount >= 0".into() };
    let expenses = defend(
        "On the border",
        "With OCL, a test makes objects, sets their values and checks a constraint. Find the one value on which the two versions disagree.",
        vec![border],
        4,
        &[
            "Make an `Expense`, and set its `amount`.",
            "With an amount of 0, `check Expense::positive => violates Expense::positive`.",
        ],
    );
    let of =
        |model, all: &[Puzzle]| Vec::from_iter(all.iter().map(|puzzle| (model, puzzle.clone())));
    [of(PATIENT, &patient), of(TUXEDO, &tuxedo), of(EXPENSES, &[expenses])].concat()
}
