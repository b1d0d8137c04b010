//! The formats of state machines.

pub(crate) mod arrows;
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
use self::rewrite::{Outline, Rewriter, Spelling};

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
    /// `None` for a machine that is part of another model.
    text: Option<(&'static MachineFormat, Outline)>,
}

impl MachineFile {
    pub(crate) fn without_text(machine: Machine) -> Self {
        MachineFile { machine, text: None }
    }

    /// The whole file of a mutant of this machine. It reads back with the same states and events.
    pub fn mutant_text(&self, mutant: &Machine) -> String {
        match &self.text {
            Some((format, outline)) => {
                Rewriter { machine: &self.machine, format, outline }.mutant_text(mutant)
            }
            None => mermaid::write(mutant),
        }
    }

    /// The extension of such a file, where it is not that of the machine's own.
    pub fn mutant_extension(&self) -> Option<&'static str> {
        self.text.is_none().then_some(mermaid::FORMAT.extensions[0])
    }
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
        read.map(|(machine, outline)| MachineFile { machine, text: Some((self, outline)) })
    }
}
