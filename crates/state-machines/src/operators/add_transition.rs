use mutineer_analysis::Operator;

use super::Rule;
use crate::Edit;

pub(super) const RULE: Rule = Rule {
    operator: Operator {
        name: "add-transition",
        summary: "An event that should be refused is accepted.",
        rule: "Adds a transition for each state, each event that it does not accept, and each \
               target. In a Mealy machine it gets the output that comes first alphabetically.",
        to_kill: "End a test with that event in that state, and expect `error`.",
        before: "",
        after: "locked --> open : push",
    },
    count: |view| match view.transition {
        Some(_) => 0,
        None => view.refused.len() * view.machine.states().len(),
    },
    edit: |view, index| Edit::Add {
        state: view.state,
        event: view.refused[index / view.machine.states().len()],
        target: index % view.machine.states().len(),
        output: view.default_output,
    },
};
