//! Reading and rewriting state machine files, each as a small fixture.

mod dot;
mod mermaid;
mod plantuml;
mod rewriting;
mod robustness;

use mutineer_formats::{MACHINE_FORMATS, MachineFile};
use mutineer_state_machines::Machine;
use mutineer_syntax::{Diagnostics, Source};

fn read(extension: &str, text: &str) -> (Option<MachineFile>, Diagnostics) {
    let format = MACHINE_FORMATS.into_iter().find(|format| format.extensions.contains(&extension));
    let mut diagnostics = Diagnostics::default();
    let file = format.unwrap().read(&Source::new("m", text), &mut diagnostics);
    assert_eq!(file.is_none(), diagnostics.has_errors(), "{text}");
    (file, diagnostics)
}

/// A machine in a few lines: its states, with `>` for the start, `!` for a final state and any
/// output after `|`; and then its transitions.
fn outline(machine: &Machine) -> String {
    let states = machine.states().iter().enumerate().map(|(index, state)| {
        let start = if index == machine.start() { ">" } else { "" };
        let output = machine.state_output(index).map(|id| format!("|{}", machine.output_name(id)));
        format!(
            "{start}{}{}{}",
            state.name,
            if state.is_final { "!" } else { "" },
            output.unwrap_or_default()
        )
    });
    let transitions = machine.transitions().map(|t| {
        let output =
            t.output.map(|id| format!(" ⇒ {}", machine.output_name(id))).unwrap_or_default();
        format!(
            "{} -{}{output}-> {}",
            machine.state_name(t.state),
            machine.event_name(t.event),
            machine.state_name(t.target)
        )
    });
    let sorted = |mut items: Vec<String>, separator| {
        items.sort();
        items.join(separator)
    };
    format!("{}\n{}", sorted(states.collect(), " "), sorted(transitions.collect(), "\n"))
}

#[track_caller]
fn reads_as(extension: &str, text: &str, expected: &[&str]) {
    let (file, diagnostics) = read(extension, text);
    let file = file.unwrap_or_else(|| panic!("{diagnostics}"));
    assert_eq!(outline(&file.machine), expected.join("\n"));
}

/// Each diagnostic must be on its line, hold its words, and have a hint.
#[track_caller]
fn reports(extension: &str, text: &str, expected: &[(usize, &str)]) {
    let (_, diagnostics) = read(extension, text);
    assert_eq!(diagnostics.sorted().len(), expected.len(), "{diagnostics}");
    for (diagnostic, (line, words)) in diagnostics.sorted().into_iter().zip(expected) {
        assert_eq!(diagnostic.location.as_ref().map(|at| at.line()), Some(*line), "{diagnostic}");
        assert!(diagnostic.message.contains(words) && diagnostic.hint.is_some(), "{diagnostic}");
    }
}
