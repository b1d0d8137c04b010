use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::Args;
use mutineer_state_machines::{Machine, Suite, lint};
use mutineer_subjects::{FileKind, ModelFormat};
use mutineer_syntax::wording::counted;
use mutineer_syntax::{Diagnostics, Severity, notation};
use serde_json::json;

use crate::exit::{Outcome, Stop};
use crate::inputs::{read_model, read_source};
use crate::options::{Common, Observation};
use crate::output::{print, print_diagnostics, print_json};

/// Read models and tests, and report errors and likely mistakes
#[derive(Args)]
pub struct Check {
    /// Models, and tests; those are checked against the model named before them, or else the first
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    observation: Observation,
}

#[derive(Default)]
struct Checked {
    is_model: bool,
    machine: Option<Machine>,
    about: String,
    counts: BTreeMap<&'static str, usize>,
    diagnostics: Diagnostics,
}

impl Check {
    pub fn execute(self, common: &Common) -> Result<Outcome, Stop> {
        let read_if_model = |path: &PathBuf| match FileKind::of(path) {
            Ok(FileKind::Model(format)) => self.check_model(path, format),
            Ok(FileKind::Tests) => Checked::default(),
            Err(error) => Checked { diagnostics: error.into(), ..Checked::default() },
        };
        let mut checked: Vec<_> = self.files.iter().map(read_if_model).collect();
        let mut model = checked.iter().position(|file| file.is_model);
        for (index, path) in self.files.iter().enumerate() {
            if checked[index].is_model {
                model = Some(index);
            } else if !checked[index].diagnostics.has_errors() {
                checked[index] =
                    check_tests(path, model.and_then(|model| checked[model].machine.as_ref()));
            }
        }
        let files = self.files.iter().map(|path| path.display().to_string()).zip(&checked);
        checked.iter().for_each(|file| print_diagnostics(&file.diagnostics));
        if common.json {
            let rows = files.map(|(path, file)| {
                let (valid, diagnostics) = (!file.diagnostics.has_errors(), file.diagnostics.sorted());
                json!({ "path": path, "valid": valid, "counts": file.counts, "diagnostics": diagnostics })
            });
            print_json(&json!({ "files": rows.collect::<Vec<_>>() }))?;
        } else {
            print(|out| {
                files
                    .into_iter()
                    .try_for_each(|(path, file)| writeln!(out, "{path}: {}", file.verdict()))
            })?;
        }
        if checked.iter().any(|file| file.diagnostics.has_errors()) {
            return Err(Stop::BadInput(Diagnostics::default()));
        }
        Ok(Outcome::Done)
    }

    fn check_model(&self, path: &Path, format: ModelFormat) -> Checked {
        let mut checked = Checked { is_model: true, ..Checked::default() };
        let Some(file) = read_model(path, format, &mut checked.diagnostics) else { return checked };
        let machine = file.machine;
        if let Some(observe) = checked.diagnostics.keep(self.observation.of(&machine)) {
            checked.diagnostics.extend(lint(&machine, observe));
        }
        let counts = BTreeMap::from([
            ("states", machine.states().len()),
            ("events", machine.event_count()),
            ("transitions", machine.transitions().count()),
        ]);
        Checked { about: machine.about(), counts, machine: Some(machine), ..checked }
    }
}

/// Without a model, only the notation can be checked.
fn check_tests(path: &Path, machine: Option<&Machine>) -> Checked {
    let mut diagnostics = Diagnostics::default();
    let tests = diagnostics.keep(read_source(path)).map_or(0, |source| match machine {
        Some(machine) => {
            let mut suite = Suite::default();
            suite.read(machine, &source, &mut diagnostics);
            suite.tests().len()
        }
        None => notation::parse(&source, &mut diagnostics).len(),
    });
    let counts = BTreeMap::from([("tests", tests)]);
    Checked { about: counted(tests, "test"), counts, diagnostics, ..Checked::default() }
}

impl Checked {
    fn verdict(&self) -> String {
        let count =
            |severity| self.diagnostics.sorted().iter().filter(|d| d.severity == severity).count();
        match (count(Severity::Error), count(Severity::Warning)) {
            (0, 0) => format!("valid; {}", self.about),
            (0, warnings) => {
                format!("valid, with {}; {}", counted(warnings, "warning"), self.about)
            }
            (errors, _) => format!("invalid, with {}", counted(errors, "error")),
        }
    }
}
