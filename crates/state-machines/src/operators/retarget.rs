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
    count: |place| place.at_transition(place.machine.states().len() - 1),
    edit: |place, index| Edit::Retarget {
        state: place.state,
        event: place.event(),
        to: other_than(place.transition.map(|transition| transition.target), index),
    },
};
