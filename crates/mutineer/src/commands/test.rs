use std::path::{Path, PathBuf};

use clap::Args;
use mutineer_analysis::TestLabel;
use mutineer_report::{Case, CaseResult, JUnit};
use mutineer_state_machines::{Machine, Suite};
use mutineer_syntax::wording::grouped;
use mutineer_syntax::{Diagnostic, Diagnostics};
use serde_json::json;

use crate::exit::{Outcome, Stop};
use crate::inputs::Inputs;
use crate::options::Common;
use crate::output::{check_report_path, print, print_diagnostics, print_json, write_file};

/// Run tests on the model itself
#[derive(Args)]
pub struct Test {
    /// A model (.mmd, .puml or .dot) and its tests (.tests)
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

impl Test {
    pub fn execute(self, common: &Common) -> Result<Outcome, Stop> {
        self.junit.iter().try_for_each(|path| check_report_path(path))?;
        let Inputs { model, suite, .. } = Inputs::read(&self.files)?;
        if suite.tests().is_empty() {
            return Err(Stop::usage(
                "there are no tests to run",
                "name a .tests file that holds some; `mutineer generate` writes one",
            ));
        }
        let results = Results::of(&model.machine, &suite);
        print_diagnostics(&results.diagnostics());
        results.publish(self.junit.as_deref(), common)?;
        let failed = results.failures().count();
        if !common.json {
            print(|out| {
                writeln!(
                    out,
                    "{} passed, {} failed",
                    grouped(suite.tests().len() - failed),
                    grouped(failed)
                )
            })?;
        }
        Ok(Outcome::finding_if(failed > 0))
    }
}

/// What became of each test on the model itself.
pub struct Results<'a> {
    model: &'a str,
    tests: Vec<(&'a TestLabel, Option<Diagnostic>)>,
}

impl<'a> Results<'a> {
    pub fn of(machine: &'a Machine, suite: &'a Suite) -> Self {
        let tests = suite
            .labels()
            .iter()
            .enumerate()
            .map(|(index, label)| (label, suite.failure(index, machine)));
        Results { model: machine.source().name(), tests: tests.collect() }
    }

    fn failures(&self) -> impl Iterator<Item = &Diagnostic> {
        self.tests.iter().filter_map(|(_, failure)| failure.as_ref())
    }

    fn diagnostics(&self) -> Diagnostics {
        let mut diagnostics = Diagnostics::default();
        diagnostics.extend(self.failures().cloned());
        diagnostics
    }

    /// Writes what scripts read: JUnit XML and JSON, where they were asked for.
    pub fn publish(&self, junit: Option<&Path>, common: &Common) -> Result<(), Diagnostic> {
        let failures: Vec<_> = self.failures().collect();
        let (name, total, failed) = (self.model, self.tests.len(), failures.len());
        if let Some(path) = junit {
            let cases = self.tests.iter().map(|(label, failure)| Case {
                name: label.to_string(),
                class: name.to_string(),
                location: label.location.clone(),
                result: failure.as_ref().map_or(CaseResult::Passed, |failure| CaseResult::Failed {
                    message: failure.message.clone(),
                    details: failure.to_string(),
                }),
            });
            let junit = JUnit { name, tests: total as u64, failures: failed as u64, skipped: 0 };
            write_file(path, |out| junit.write(out, cases))?;
        }
        if common.json {
            print_json(
                &json!({ "passed": total - failed, "failed": failed, "failures": failures }),
            )?;
        }
        Ok(())
    }
}
