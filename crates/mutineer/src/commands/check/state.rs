//! Checks the state that a file of objects or scripts give.

use std::path::PathBuf;

use mutineer_class_models::{Failure, Findings, Model, Violation};
use mutineer_formats::use_tool::Transcript;
use mutineer_subjects::locate_objects;
use mutineer_syntax::wording::counted;
use mutineer_syntax::{Diagnostic, Diagnostics};
use serde_json::{Value, json};

use crate::output::print_diagnostics;
use crate::states::Built;

#[derive(Default)]
pub struct CheckedState {
    transcript: Transcript,
    objects: usize,
    /// The invariants that could not be evaluated.
    unenforced: Vec<String>,
    /// `None` if the state could not be checked.
    findings: Option<Findings>,
}

impl CheckedState {
    pub fn of(model: Option<&Model>, scripts: &[PathBuf]) -> Self {
        let Built { mut script, documents, has_state } = Built::of(model, scripts);
        let checked = has_state.then(|| script.session.check().map_err(Failure::into_diagnostic));
        let mut findings = checked.and_then(|checked| script.transcript.problems.keep(checked));
        for violation in findings
            .iter_mut()
            .flat_map(|found| found.structure.iter_mut().chain(&mut found.invariants))
        {
            violation.diagnostic = locate_objects(violation, &script.session, &documents);
        }
        script.transcript.problems.extend(script.session.take_warnings());
        let objects =
            script.session.state().object_count().saturating_sub(documents.foreign_objects());
        let model = script.session.model();
        let unenforced =
            model.unenforced_invariants().map(|id| model.schema().invariant_name(id)).collect();
        // The process is about to end, so a large state need not be taken apart.
        std::mem::forget((script.session, documents));
        CheckedState { objects, unenforced, transcript: script.transcript, findings }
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
            "not_enforced": self.unenforced,
            "violations": self.violations().sorted(),
            "diagnostics": ([problems.sorted(), findings.sorted()].concat()),
            "output": printed,
            "answers": { "recorded": recorded, "agreed": agreed },
        })
    }

    pub fn verdict(&self) -> String {
        let Some(mut state) = self.findings.as_ref().map(Findings::verdict) else {
            return format!("{}State: not checked", self.transcript.printed);
        };
        if !self.unenforced.is_empty() {
            state += &format!("; {} not enforced", counted(self.unenforced.len(), "invariant"));
        }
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
