use mutineer_analysis::Operator;

use super::Rule;
use crate::Edit;

pub(super) const RULE: Rule = Rule {
    operator: Operator {
        name: "remove-transition",
        summary: "An event that should be accepted is refused.",
        rule: "Removes each transition.",
        to_kill: "Take the transition, and expect something other than `error`.",
        before: "closed --> open : push",
        after: "",
    },
    count: |view| view.at_transition(1),
    edit: |view, _| Edit::Remove { state: view.state, event: view.event() },
};
