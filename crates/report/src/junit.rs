//! JUnit XML for CI. Each mutant is a test case, which fails if the mutant survived.

use std::io::{self, Write};

use mutineer_analysis::{Counts, Site, Verdict, mutant_id};
use mutineer_syntax::Location;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use crate::Report;

pub struct Case {
    pub name: String,
    /// The heading under which CI systems list the case.
    pub class: String,
    pub location: Option<Location>,
    pub result: CaseResult,
}

pub enum CaseResult {
    Passed,
    Failed { message: String, details: String },
    Skipped(String),
}

/// The head of a file, whose figures are needed before the cases are streamed.
pub struct JUnit<'a> {
    pub name: &'a str,
    pub tests: u64,
    pub failures: u64,
    pub skipped: u64,
}

impl JUnit<'_> {
    pub fn write(&self, out: &mut dyn Write, cases: impl Iterator<Item = Case>) -> io::Result<()> {
        let figures = [self.tests, self.failures, self.skipped].map(|number| number.to_string());
        let [tests, failures, skipped] = figures.each_ref().map(String::as_str);
        let totals =
            [("name", self.name), ("tests", tests), ("failures", failures), ("errors", "0")];
        let mut xml = Writer::new_with_indent(out, b' ', 2);
        xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        xml.create_element("testsuites").with_attributes(totals).write_inner_content(|xml| {
            let suite = xml.create_element("testsuite").with_attributes(totals);
            suite.with_attribute(("skipped", skipped)).write_inner_content(|xml| {
                cases.into_iter().try_for_each(|case| write_case(xml, &case))
            })?;
            Ok(())
        })?;
        writeln!(xml.into_inner())
    }
}

fn write_case(xml: &mut Writer<&mut dyn Write>, case: &Case) -> io::Result<()> {
    let names = [("name", case.name.as_str()), ("classname", &case.class)];
    let mut element = xml.create_element("testcase").with_attributes(names);
    if let Some(location) = &case.location {
        let line = location.line().to_string();
        element = element.with_attributes([("file", location.file()), ("line", &line)]);
    }
    let (tag, message, details) = match &case.result {
        CaseResult::Passed => return element.write_empty().map(drop),
        CaseResult::Failed { message, details } => ("failure", message, details.as_str()),
        CaseResult::Skipped(message) => ("skipped", message, ""),
    };
    element.write_inner_content(|xml| {
        let result = xml.create_element(tag).with_attribute(("message", message.as_str()));
        result.write_text_content(BytesText::new(details)).map(drop)
    })?;
    Ok(())
}

/// The analysis must have kept its groups.
pub fn write_junit(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let subject = report.subject();
    let cases = report.summary().sites.iter().flat_map(|summary| {
        let Site { element, location } = subject.site(summary.site);
        report.analysis.mutants_at(summary.site).map(move |(mutant, group)| {
            let description = subject.describe(mutant);
            let result = match group.verdict {
                Verdict::Killed => CaseResult::Passed,
                Verdict::Survived => CaseResult::Failed {
                    message: format!("survived: {description}"),
                    details: report
                        .witness(mutant, group)
                        .map(|witness| format!("This test kills it:\n{}", witness.test))
                        .unwrap_or_default(),
                },
                verdict => CaseResult::Skipped(verdict.name().to_string()),
            };
            let name = format!("{description} [{}]", mutant_id(subject, mutant));
            Case { name, class: element.clone(), location: location.clone(), result }
        })
    });
    let counts @ Counts { survived, equivalent, invalid, .. } = report.summary().counts();
    let (tests, skipped) = (counts.total(), equivalent + invalid);
    JUnit { name: report.title, tests, failures: survived, skipped }.write(out, cases)
}
