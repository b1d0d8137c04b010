//! Warnings about a machine that is valid but probably not what its author meant.

use indexmap::IndexMap;
use mutineer_syntax::Diagnostic;
use mutineer_syntax::wording::listed;

use rustc_hash::FxHashMap;

use crate::observed::{Observed, Table};
use crate::{Kind, Machine, Observe};

pub fn lint(machine: &Machine, observe: Observe) -> Vec<Diagnostic> {
    let observed = Observed::new(Table::new(machine, observe));
    let warn = |state: usize, message: String, hint: &str| {
        machine.source().warning(machine.states()[state].span, message).hint(hint)
    };
    let finishing = finishing_states(machine, &observed.table);
    let mut warnings = Vec::new();
    let mut classes: IndexMap<usize, Vec<usize>> = IndexMap::new();
    for (state, &finishes) in finishing[..machine.sink()].iter().enumerate() {
        let name = machine.state_name(state);
        if observed.access.depth(state).is_none() {
            let message = format!("state `{name}` is unreachable");
            warnings.push(warn(state, message, "add a transition into it, or remove it"));
            continue;
        }
        if machine.has_final_states() && !finishes {
            let hint = match machine.kind() {
                Kind::Acceptor => "every word that gets here is rejected, which may be intended",
                _ => "add a way out of it, or mark it as final",
            };
            warnings.push(warn(
                state,
                format!("no final state can be reached from `{name}`"),
                hint,
            ));
        }
        classes.entry(observed.separation.class(state)).or_default().push(state);
    }
    for alike in classes.values().filter(|states| states.len() > 1) {
        let names =
            listed(alike.iter().map(|&state| format!("`{}`", machine.state_name(state))), 6);
        let message = format!("states {names} cannot be told apart by their {}", observe.name());
        warnings.push(warn(alike[1], message, "merge them, or make them differ in some way"));
    }
    let mut spellings = FxHashMap::default();
    for state in 0..machine.sink() {
        let name = machine.state_name(state);
        if let Some(other) = spellings.insert(name.to_lowercase(), name) {
            let message = format!("states `{other}` and `{name}` differ only in letter case");
            warnings.push(warn(
                state,
                message,
                "they are two states; spell them alike if they are one",
            ));
        }
    }
    warnings
}

fn finishing_states(machine: &Machine, table: &Table) -> Vec<bool> {
    let predecessors = table.predecessors();
    let mut finishing: Vec<_> = (0..table.states).map(|state| machine.is_final(state)).collect();
    let mut pending: Vec<_> = (0..table.states).filter(|&state| finishing[state]).collect();
    while let Some(state) = pending.pop() {
        for &before in &predecessors[state] {
            if !std::mem::replace(&mut finishing[before as usize], true) {
                pending.push(before as usize);
            }
        }
    }
    finishing
}
