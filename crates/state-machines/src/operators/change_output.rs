use mutineer_analysis::Operator;

use super::{Place, Rule, other_than};
use crate::{Edit, Kind};

pub(super) const RULE: Rule = Rule {
    operator: Operator {
        name: "change-output",
        summary: "The machine gives the wrong output.",
        rule: "Gives each transition (each state, in a Moore machine) each other output.",
        to_kill: "Take the transition or enter the state, and expect its output: `event/output`.",
        before: "closed --> open : push / creak",
        after: "closed --> open : push / click",
    },
    count: |place| {
        let has_outputs = place.transition.is_none() == (place.machine.kind() == Kind::Moore);
        let others = place.machine.output_count() - usize::from(own_output(place).is_some());
        if has_outputs { others } else { 0 }
    },
    edit: |place, index| {
        let (state, to) = (place.state, other_than(own_output(place), index));
        match place.transition {
            Some(transition) => Edit::ChangeOutput { state, event: transition.event, to },
            None => Edit::ChangeStateOutput { state, to },
        }
    },
};

fn own_output(place: &Place) -> Option<usize> {
    place.transition.map_or(place.machine.state_output(place.state), |transition| transition.output)
}
