//! The formats of state machines.

mod arrows;
mod dot;
mod draft;
mod label;
mod mermaid;
mod plantuml;
mod rewrite;
mod statechart;

use mutineer_state_machines::Machine;
use mutineer_syntax::{Diagnostic, Diagnostics, Source};

use self::draft::Draft;
use self::rewrite::{Outline, Spelling};

pub const MACHINE_FORMATS: [&MachineFormat; 3] =
    [&mermaid::FORMAT, &plantuml::FORMAT, &dot::FORMAT];

pub struct MachineFormat {
    pub name: &'static str,
    pub extensions: &'static [&'static str],
    /// Fills the draft. An error means that reading could not go on.
    parse: fn(&Source, &mut Draft) -> Result<(), Diagnostic>,
    /// Whether final states, in a machine without outputs, make it an acceptor.
    finals_accept: bool,
    spelling: Spelling,
}

/// A machine, with enough of its file's layout to write a mutant as a small edit of that file.
pub struct MachineFile {
    pub machine: Machine,
    format: &'static MachineFormat,
    outline: Outline,
}

impl MachineFormat {
    /// `None` if the file has errors. They, and any warnings, go to `diagnostics`.
    pub fn read(
        &'static self,
        source: &Source,
        diagnostics: &mut Diagnostics,
    ) -> Option<MachineFile> {
        let mut draft = Draft::new(source, self);
        let parsed = (self.parse)(source, &mut draft);
        let read = draft.diagnostics.keep(parsed).and_then(|()| draft.finish());
        diagnostics.extend(draft.diagnostics);
        read.map(|(machine, outline)| MachineFile { machine, format: self, outline })
    }
}
