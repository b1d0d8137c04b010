use mutineer_analysis::Operator;

use super::{Rule, SiteView, other_than};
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
    count: |view| {
        let has_outputs = view.transition.is_none() == (view.machine.kind() == Kind::Moore);
        let others = view.machine.output_count() - usize::from(own_output(view).is_some());
        if has_outputs { others } else { 0 }
    },
    edit: |view, index| {
        let (state, to) = (view.state, other_than(own_output(view), index));
        match view.transition {
            Some(transition) => Edit::ChangeOutput { state, event: transition.event, to },
            None => Edit::ChangeStateOutput { state, to },
        }
    },
};

fn own_output(view: &SiteView) -> Option<usize> {
    view.transition.map_or(view.machine.state_output(view.state), |transition| transition.output)
}
