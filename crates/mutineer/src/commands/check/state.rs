//! Runs scripts, and checks the state in which they end.

use std::path::PathBuf;

use mutineer_class_models::{Failure, Findings, Model, Violation};
use mutineer_formats::use_tool::Transcript;
use mutineer_syntax::wording::counted;
use mutineer_syntax::{Diagnostic, Diagnostics};
use serde_json::{Value, json};

use crate::output::print_diagnostics;
use crate::states::run_scripts;

#[derive(Default)]
pub struct CheckedState {
    transcript: Transcript,
    objects: usize,
    /// `None` if the state could not be checked.
    findings: Option<Findings>,
}

impl CheckedState {
    pub fn of(model: Option<&Model>, scripts: &[PathBuf]) -> Self {
        let mut script = run_scripts(model, scripts);
        let findings = script
            .transcript
            .problems
            .keep(script.session.check().map_err(Failure::into_diagnostic));
        script.transcript.problems.extend(script.session.take_warnings());
        let objects = script.session.state().object_count();
        // The process is about to end, so a large state need not be taken apart.
        std::mem::forget(script.session);
        CheckedState { objects, transcript: script.transcript, findings }
    }

    pub fn bad(error: Diagnostic) -> Self {
        CheckedState {
            transcript: Transcript { problems: error.into(), ..Transcript::default() },
            ..CheckedState::default()
        }
    }

    pub fn is_bad_input(&self) -> bool {
        self.transcript.problems.has_errors()
    }

    pub fn has_findings(&self) -> bool {
        self.transcript.findings.has_errors() || self.violations().has_errors()
    }

    fn violations(&self) -> Diagnostics {
        self.findings
            .iter()
            .flat_map(Findings::all)
            .map(|violation| violation.diagnostic.clone())
            .collect()
    }

    pub fn print_diagnostics(&self) {
        [&self.transcript.problems, &self.transcript.findings, &self.violations()]
            .into_iter()
            .for_each(print_diagnostics);
    }

    pub fn json(&self) -> Value {
        let names = |list: &[Violation]| {
            list.iter().map(|violation| violation.name.clone()).collect::<Vec<_>>()
        };
        let Transcript { problems, findings, printed, agreed, recorded } = &self.transcript;
        json!({
            "objects": self.objects,
            "structure_ok": self.findings.as_ref().map(|found| found.structure.is_empty()),
            "violated": self.findings.as_ref().map(|found| names(&found.invariants)),
            "structure_violated": self.findings.as_ref().map(|found| names(&found.structure)),
            "violations": self.violations().sorted(),
            "diagnostics": ([problems.sorted(), findings.sorted()].concat()),
            "output": printed,
            "answers": { "recorded": recorded, "agreed": agreed },
        })
    }

    pub fn verdict(&self) -> String {
        let state = self.findings.as_ref().map_or("not checked".to_string(), Findings::verdict);
        let on_the_way = match self.transcript.findings.errors() + self.transcript.problems.errors()
        {
            0 => String::new(),
            errors if self.transcript.findings.is_full() => {
                format!(", after at least {errors} errors in the script")
            }
            errors => format!(", after {} in the script", counted(errors, "error")),
        };
        format!(
            "{}State with {}{on_the_way}: {state}",
            self.transcript.printed,
            counted(self.objects, "object")
        )
    }
}
