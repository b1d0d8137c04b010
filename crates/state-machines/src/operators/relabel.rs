use mutineer_analysis::Operator;

use super::Rule;
use crate::Edit;

pub(super) const RULE: Rule = Rule {
    operator: Operator {
        name: "relabel",
        summary: "A transition fires on the wrong event.",
        rule: "Gives each transition each event that its source state does not accept.",
        to_kill: "Take the transition, or expect `error` for the other event in that state.",
        before: "closed --> open : push",
        after: "closed --> open : pull",
    },
    count: |view| view.at_transition(view.refused.len()),
    edit: |view, index| Edit::Relabel {
        state: view.state,
        event: view.event(),
        to: view.refused[index],
    },
};
