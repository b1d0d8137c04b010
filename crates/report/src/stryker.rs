//! The JSON of `mutation-testing-report-schema`, which Stryker's viewers and dashboard read.

use std::io::{self, Write};

use mutineer_analysis::{Reason, Verdict, mutant_id};
use serde_json::{Map, Value, json};

use crate::Report;
use crate::textual::position;

/// The analysis must have kept its groups, and the subject must be code.
pub fn write_stryker(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let text = report.text.ok_or(io::Error::other("this format is for code"))?;
    let (listings, subject) = (text.listings(), report.subject());
    let mut mutants = vec![Vec::new(); listings.len()];
    for (mutant, group) in report.mutants() {
        let ((file, source), edit) = (text.file(mutant.site), text.edit(mutant));
        let [start, end] = [edit.span.start, edit.span.end].map(|offset| {
            let (line, column) = position(source, offset);
            json!({ "line": line, "column": column })
        });
        let mut row = json!({
            "id": mutant_id(subject, mutant),
            "mutatorName": report.operator_name(mutant),
            "description": subject.describe(mutant),
            "replacement": edit.replacement,
            "location": { "start": start, "end": end },
            "status": status(group.verdict, group.reason),
            "killedBy": Vec::from_iter(group.killers.iter().map(u32::to_string)),
        });
        group.reason.into_iter().for_each(|reason| row["statusReason"] = reason.text().into());
        mutants[file].push(row);
    }
    let files = listings.iter().zip(mutants).map(|(listed, mutants)| {
        let file = json!({ "language": listed.language, "source": listed.source.text(), "mutants": mutants });
        (listed.source.name().to_string(), file)
    });
    let tests = report.judge.tests().iter().enumerate();
    let tests =
        tests.map(|(number, test)| json!({ "id": number.to_string(), "name": test.to_string() }));
    let document = json!({
        "schemaVersion": "2",
        "thresholds": { "high": 80, "low": 60 },
        "framework": { "name": "Mutineer", "version": env!("CARGO_PKG_VERSION") },
        "files": Map::from_iter(files),
        "testFiles": { "": { "tests": Value::from_iter(tests) } },
    });
    serde_json::to_writer(&mut *out, &document)?;
    writeln!(out)
}

fn status(verdict: Verdict, reason: Option<Reason>) -> &'static str {
    match (verdict, reason) {
        (Verdict::Killed, Some(Reason::Timeout)) => "Timeout",
        (Verdict::Killed, _) => "Killed",
        (Verdict::Survived, Some(Reason::NotReached)) => "NoCoverage",
        (Verdict::Survived, _) => "Survived",
        (Verdict::Equivalent, _) => "Ignored",
        (Verdict::Invalid, _) => "CompileError",
    }
}
