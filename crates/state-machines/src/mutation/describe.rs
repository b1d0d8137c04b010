//! An edit in names: for its id, and for people.

use crate::{Edit, Machine};

/// No name holds a line break, so no two edits by one operator share this text.
pub(super) fn identity(machine: &Machine, edit: Edit) -> String {
    let (state, event, replacement) = match edit {
        Edit::Remove { state, event } => (state, Some(event), ""),
        Edit::Relabel { state, event, to } => (state, Some(event), machine.event_name(to)),
        Edit::Add { state, event, target: to, .. } | Edit::Retarget { state, event, to } => {
            (state, Some(event), machine.state_name(to))
        }
        Edit::ChangeOutput { state, event, to } => (state, Some(event), machine.output_name(to)),
        Edit::ChangeStateOutput { state, to } => (state, None, machine.output_name(to)),
    };
    let event = event.map_or("", |event| machine.event_name(event));
    [machine.state_name(state), event, replacement].join("\n")
}

pub(super) fn fault(machine: &Machine, edit: Edit) -> String {
    let (state, event) = (|id| machine.state_name(id), |id| machine.event_name(id));
    let output = |id: Option<usize>| {
        id.map(|id| machine.output_name(id)).filter(|name| !name.is_empty()).unwrap_or("nothing")
    };
    let old = edit.swap(machine).0;
    match edit {
        Edit::Remove { .. } => "the transition is missing".to_string(),
        Edit::Relabel { event: from, to, .. } => {
            format!("fires on {} instead of {}", event(to), event(from))
        }
        Edit::Add { event: refused, target, .. } => {
            format!("accepts {}, and goes to {}", event(refused), state(target))
        }
        Edit::Retarget { to, .. } => {
            format!("goes to {} instead of {}", state(to), old.map_or("", |old| state(old.target)))
        }
        Edit::ChangeOutput { state, to, .. } | Edit::ChangeStateOutput { state, to } => {
            let own = old.map_or(machine.state_output(state), |old| old.output);
            format!("outputs {} instead of {}", output(Some(to)), output(own))
        }
    }
}
