//! Tells from a file's name what it holds, and reads it as a subject.

use std::path::Path;

use mutineer_analysis::Operator;
use mutineer_formats::{MACHINE_FORMATS, MachineFile, MachineFormat};
use mutineer_syntax::wording::listed;
use mutineer_syntax::{Diagnostic, Diagnostics, Source};

/// The operators of every kind of subject.
pub const OPERATORS: &[&Operator] = &mutineer_state_machines::OPERATORS;

#[derive(Clone, Copy)]
pub enum FileKind {
    Model(ModelFormat),
    Tests,
}

#[derive(Clone, Copy)]
pub struct ModelFormat(&'static MachineFormat);

impl FileKind {
    /// By the extension, in any letter case.
    pub fn of(path: &Path) -> Result<FileKind, Diagnostic> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if extension == "tests" {
            return Ok(FileKind::Tests);
        }
        let format = MACHINE_FORMATS.iter().find(|format| format.extensions.contains(&&*extension));
        format.map(|format| FileKind::Model(ModelFormat(format))).ok_or_else(|| {
            let known = MACHINE_FORMATS
                .map(|format| format!(".{} ({})", format.extensions[0], format.name));
            Diagnostic::error(format!(
                "cannot tell from its extension what {} holds",
                path.display()
            ))
            .hint(format!("tests end in .tests, and models in {}", listed(known, usize::MAX)))
        })
    }
}

impl ModelFormat {
    /// `None` if the file has errors. They, and any warnings, go to `diagnostics`.
    pub fn read(self, source: &Source, diagnostics: &mut Diagnostics) -> Option<MachineFile> {
        self.0.read(source, diagnostics)
    }
}
