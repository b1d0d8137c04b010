//! Tells from a file's name what it holds, and reads it as a subject.

mod class_tests;

use std::path::Path;

use mutineer_analysis::Operator;
use mutineer_class_models::Model;
use mutineer_formats::{MACHINE_FORMATS, MachineFile, MachineFormat, use_tool};
use mutineer_syntax::wording::listed;
use mutineer_syntax::{Diagnostic, Diagnostics, Resolver, Source};

pub use self::class_tests::{TestResult, run_class_tests};

/// The operators of every kind of subject.
pub const OPERATORS: &[&Operator] = &mutineer_state_machines::OPERATORS;

#[derive(Clone, Copy)]
pub enum FileKind {
    Model(ModelFormat),
    Tests(TestFormat),
    /// Further invariants for a class model.
    Invariants,
}

#[derive(Clone, Copy)]
pub enum ModelFormat {
    Machine(&'static MachineFormat),
    Use,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TestFormat {
    Notation,
    Suite,
    Script,
    /// A script with the answers that USE gave.
    Recording,
}

pub enum Subject {
    Machine(MachineFile),
    Classes(Model),
}

impl FileKind {
    /// By the extension, in any letter case.
    pub fn of(path: &Path) -> Result<FileKind, Diagnostic> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let machine =
            MACHINE_FORMATS.into_iter().find(|format| format.extensions.contains(&&*extension));
        Ok(match (&*extension, machine) {
            (_, Some(format)) => FileKind::Model(ModelFormat::Machine(format)),
            ("use", _) => FileKind::Model(ModelFormat::Use),
            ("invs", _) => FileKind::Invariants,
            ("tests", _) => FileKind::Tests(TestFormat::Notation),
            ("testsuite", _) => FileKind::Tests(TestFormat::Suite),
            ("soil" | "cmd", _) => FileKind::Tests(TestFormat::Script),
            ("in", _) => FileKind::Tests(TestFormat::Recording),
            _ => {
                let machines = MACHINE_FORMATS
                    .map(|format| format!(".{} ({})", format.extensions[0], format.name));
                let models =
                    listed(machines.into_iter().chain([".use (USE)".to_string()]), usize::MAX);
                return Err(Diagnostic::error(format!(
                    "cannot tell from its extension what {} holds",
                    path.display()
                ))
                .hint(format!(
                    "tests end in .tests, .testsuite, .soil, .cmd or .in, and models in {models}"
                )));
            }
        })
    }
}

impl ModelFormat {
    /// `None` if the file has errors. They, and any warnings, go to `diagnostics`.
    pub fn read(
        self,
        source: &Source,
        resolver: &dyn Resolver,
        diagnostics: &mut Diagnostics,
    ) -> Option<Subject> {
        match self {
            ModelFormat::Machine(format) => format.read(source, diagnostics).map(Subject::Machine),
            ModelFormat::Use => {
                use_tool::read_model(source, resolver, diagnostics).map(Subject::Classes)
            }
        }
    }
}
