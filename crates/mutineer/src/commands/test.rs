use std::path::PathBuf;

use clap::Args;
use mutineer_report::{Case, CaseResult, JUnit};
use mutineer_syntax::Diagnostics;
use mutineer_syntax::wording::grouped;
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
        let (name, total) = (model.machine.source().name(), suite.tests().len());
        let results: Vec<_> =
            (0..total).map(|index| suite.failure(index, &model.machine)).collect();
        let failures: Vec<_> = results.iter().flatten().collect();
        if let Some(path) = &self.junit {
            let cases = suite.labels().iter().zip(&results).map(|(label, failure)| Case {
                name: label.to_string(),
                class: name.to_string(),
                location: label.location.clone(),
                result: failure.as_ref().map_or(CaseResult::Passed, |failure| CaseResult::Failed {
                    message: failure.message.clone(),
                    details: failure.to_string(),
                }),
            });
            let junit =
                JUnit { name, tests: total as u64, failures: failures.len() as u64, skipped: 0 };
            write_file(path, |out| junit.write(out, cases))?;
        }
        let mut shown = Diagnostics::default();
        shown.extend(failures.iter().copied().cloned());
        print_diagnostics(&shown);
        let (passed, failed) = (total - failures.len(), failures.len());
        if common.json {
            print_json(&json!({ "passed": passed, "failed": failed, "failures": failures }))?;
        } else {
            print(|out| writeln!(out, "{} passed, {} failed", grouped(passed), grouped(failed)))?;
        }
        Ok(Outcome::finding_if(failed > 0))
    }
}
