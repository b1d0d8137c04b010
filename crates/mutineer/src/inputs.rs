//! Reads the files named on the command line.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use mutineer_formats::MachineFile;
use mutineer_state_machines::Suite;
use mutineer_subjects::{FileKind, ModelFormat};
use mutineer_syntax::wording::listed;
use mutineer_syntax::{Diagnostic, Diagnostics, MAX_FILE_BYTES, Source};

use crate::exit::Stop;
use crate::output::print_diagnostics;

pub fn read_source(path: &Path) -> Result<Source, Diagnostic> {
    let name = path.display().to_string();
    let limit = MAX_FILE_BYTES as u64;
    let read = || -> io::Result<Option<Vec<u8>>> {
        let (file, mut bytes) = (File::open(path)?, Vec::new());
        if file.metadata()?.len() > limit {
            return Ok(None);
        }
        file.take(limit + 1).read_to_end(&mut bytes)?;
        Ok(Some(bytes).filter(|bytes| bytes.len() <= MAX_FILE_BYTES))
    };
    match read() {
        Ok(Some(bytes)) => Source::decode(&name, &bytes),
        Ok(None) => Err(Diagnostic::error(format!("{name} is too large"))
            .hint(format!("the limit for a file is {} MiB", MAX_FILE_BYTES >> 20))),
        Err(error) => Err(Diagnostic::error(format!("cannot read {name}: {error}"))
            .hint("check the path; it is taken from the current folder")),
    }
}

pub fn read_model(
    path: &Path,
    format: ModelFormat,
    diagnostics: &mut Diagnostics,
) -> Option<MachineFile> {
    let source = diagnostics.keep(read_source(path))?;
    format.read(&source, diagnostics)
}

/// One model and its tests.
pub struct Inputs {
    pub path: PathBuf,
    pub model: MachineFile,
    pub suite: Suite,
}

impl Inputs {
    /// Reads files given in any order, and prints their warnings.
    pub fn read(paths: &[PathBuf]) -> Result<Inputs, Stop> {
        let (mut models, mut tests) = (Vec::new(), Vec::new());
        for path in paths {
            match FileKind::of(path)? {
                FileKind::Model(format) => models.push((path, format)),
                FileKind::Tests if tests.contains(&path) => {}
                FileKind::Tests => tests.push(path),
            }
        }
        let (path, format) = match models[..] {
            [only] => only,
            [] => {
                return Err(Stop::usage(
                    "no model was given",
                    "name its file too: .mmd, .puml or .dot",
                ));
            }
            _ => {
                let names = listed(models.iter().map(|(path, _)| path.display()), 4);
                let hint = "give one model at a time; `mutineer diff` compares two";
                return Err(Stop::usage(format!("{names} are all models"), hint));
            }
        };
        let mut diagnostics = Diagnostics::default();
        let Some(model) = read_model(path, format, &mut diagnostics) else {
            return Err(diagnostics.into());
        };
        let mut suite = Suite::default();
        for path in tests {
            if let Some(source) = diagnostics.keep(read_source(path)) {
                suite.read(&model.machine, &source, &mut diagnostics);
            }
        }
        if diagnostics.has_errors() {
            return Err(diagnostics.into());
        }
        print_diagnostics(&diagnostics);
        Ok(Inputs { path: path.clone(), model, suite })
    }
}
