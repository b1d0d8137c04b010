use mutineer_analysis::Operator;

use super::{Rule, other_than};
use crate::Edit;

pub(super) const RULE: Rule = Rule {
    operator: Operator {
        name: "retarget",
        summary: "A transition leads to the wrong state.",
        rule: "Points each transition at each other state.",
        to_kill: "Take the transition, then check the state, or go on until the outputs differ.",
        before: "closed --> open : push",
        after: "closed --> locked : push",
    },
    count: |view| view.at_transition(view.machine.states().len() - 1),
    edit: |view, index| Edit::Retarget {
        state: view.state,
        event: view.event(),
        to: other_than(view.transition.map(|transition| transition.target), index),
    },
};
