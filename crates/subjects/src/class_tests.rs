//! Runs a class model's tests, in whichever format they are.

use mutineer_analysis::TestLabel;
use mutineer_class_models::{ClassTest, Failure, Model, Session, Violation};
use mutineer_formats::use_tool::{Script, TestSuite, read_model};
use mutineer_formats::{ecore, xmi};
use mutineer_syntax::{Diagnostic, Diagnostics, Location, Resolver, Source, Span};

use crate::TestFormat;

pub struct TestResult {
    pub label: TestLabel,
    /// Empty if it passed.
    pub failures: Vec<Diagnostic>,
}

/// A test suite or a script may name its own model. Tests that are bad input, and warnings, go
/// to `diagnostics`.
pub fn run_class_tests(
    model: Option<&Model>,
    format: TestFormat,
    source: &Source,
    resolver: &dyn Resolver,
    diagnostics: &mut Diagnostics,
) -> Option<Vec<TestResult>> {
    let result = |name, location: Location, outcome, diagnostics: &mut Diagnostics| {
        let failures = match outcome {
            Ok(()) => Vec::new(),
            Err(Failure::Refused(failure) | Failure::Limit(failure)) => vec![failure],
            Err(Failure::Invalid(error)) => diagnostics.keep(Err(error))?,
        };
        Some(TestResult { label: TestLabel { name, location: Some(location) }, failures })
    };
    match format {
        TestFormat::Notation => {
            let model = diagnostics.keep(model.ok_or_else(|| {
                Diagnostic::error("no model was given").hint("name its file too")
            }))?;
            let tests = ClassTest::read(model.schema(), source, diagnostics).into_iter();
            Some(
                tests
                    .filter_map(|test| {
                        result(
                            test.name.clone(),
                            test.location.clone(),
                            test.run(model, diagnostics),
                            diagnostics,
                        )
                    })
                    .collect(),
            )
        }
        TestFormat::Suite => {
            let suite = diagnostics.keep(TestSuite::read(source))?;
            let model = model.cloned().or_else(|| {
                let (path, span) = &suite.model;
                let named = diagnostics.keep(
                    resolver.open(source, path).map_err(|error| error.at(source.at(*span))),
                )?;
                read_model(&named, resolver, diagnostics)
            })?;
            let cases = suite.cases.iter();
            Some(
                cases
                    .filter_map(|case| {
                        result(
                            Some(case.name.clone()),
                            case.location.clone(),
                            suite.run(case, &model, Default::default(), diagnostics),
                            diagnostics,
                        )
                    })
                    .collect(),
            )
        }
        TestFormat::Objects => {
            let model = model.cloned().or_else(|| metamodel(source, resolver, diagnostics))?;
            let (state, documents) =
                xmi::read(model.schema(), source.clone(), resolver, diagnostics)?;
            let mut session = Session::with_state(model, state);
            let failures = match session.check() {
                Ok(findings) => findings
                    .all()
                    .map(|violation| locate_objects(violation, &session, &documents))
                    .collect(),
                Err(failure) => vec![failure.into_diagnostic()],
            };
            Some(vec![TestResult {
                label: TestLabel { name: None, location: Some(source.at(Span::default())) },
                failures,
            }])
        }
        TestFormat::Script | TestFormat::Recording => {
            let mut script = Script::new(model, resolver);
            script.session.is_outside = true;
            script.run(source);
            script.finish();
            let mut failures: Vec<_> = script.transcript.findings.into_iter().collect();
            if format == TestFormat::Script {
                match script.session.check() {
                    Ok(findings) => failures
                        .extend(findings.all().map(|violation| violation.diagnostic.clone())),
                    Err(failure) => failures.push(failure.into_diagnostic()),
                }
            }
            diagnostics.extend(script.transcript.problems);
            Some(vec![TestResult {
                label: TestLabel { name: None, location: Some(source.at(Span::default())) },
                failures,
            }])
        }
    }
}

/// The model that a file of objects names.
pub fn metamodel(
    objects: &Source,
    resolver: &dyn Resolver,
    diagnostics: &mut Diagnostics,
) -> Option<Model> {
    let sources = diagnostics.keep(xmi::metamodels(objects, resolver))?;
    let (first, others) = sources.split_first()?;
    ecore::read(first, others, resolver, diagnostics)
}

/// The violation, with a note on where in their file its objects are.
pub fn locate_objects(
    violation: &Violation,
    session: &Session,
    documents: &xmi::Documents,
) -> Diagnostic {
    let (schema, state) = (session.model().schema(), session.state());
    let places = violation.objects.iter().filter_map(|&object| {
        Some(format!("{} is {}", state.name_of(object), documents.place(schema, state, object)?))
    });
    violation.diagnostic.clone().notes(places)
}
