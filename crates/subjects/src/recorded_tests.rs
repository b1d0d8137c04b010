//! A file's tests, ready to run on other models than the one that they were written for.

use std::sync::Arc;

use mutineer_analysis::TestLabel;
use mutineer_class_models::{ClassTest, Failure, Model, Session};
use mutineer_class_mutation::Test;
use mutineer_formats::use_tool::{Script, TestSuite};
use mutineer_formats::xmi;
use mutineer_syntax::{Diagnostics, Resolver, Source, Span};

use crate::TestFormat;

/// A script or a file of objects expects whatever it gives on `model`. Bad input goes to `diagnostics`.
pub fn tests_against(
    model: &Model,
    format: TestFormat,
    source: &Source,
    resolver: &'static (dyn Resolver + Sync),
    diagnostics: &mut Diagnostics,
) -> Option<Vec<Test>> {
    Some(match format {
        TestFormat::Notation => ClassTest::read(model.schema(), source, diagnostics)
            .into_iter()
            .map(Test::Steps)
            .collect(),
        TestFormat::Script | TestFormat::Recording => {
            vec![Test::Steps(Script::as_test(model, source, resolver, diagnostics))]
        }
        TestFormat::Suite => {
            let suite = Arc::new(diagnostics.keep(TestSuite::read(source))?);
            let cases = suite.cases.iter().enumerate().map(|(index, case)| {
                let (label, suite) = (
                    TestLabel {
                        name: Some(case.name.clone()),
                        location: Some(case.location.clone()),
                    },
                    suite.clone(),
                );
                Test::Whole(
                    label,
                    Box::new(move |model, limits| {
                        suite.run(&suite.cases[index], model, limits, &mut Diagnostics::default())
                    }),
                )
            });
            cases.collect()
        }
        TestFormat::Objects => {
            xmi::read(model.schema(), source.clone(), resolver, diagnostics)?;
            let (label, source) = (
                TestLabel { name: None, location: Some(source.at(Span::default())) },
                source.clone(),
            );
            let expected = diagnostics
                .keep(validation(model, &source, resolver).map_err(Failure::into_diagnostic))?;
            let run = move |model: &Model, _| match validation(model, &source, resolver)? {
                seen if seen == expected => Ok(()),
                seen => Err(Failure::Refused(
                    source
                        .error(Span::default(), format!("expected `{expected}`, but saw `{seen}`")),
                )),
            };
            vec![Test::Whole(label, Box::new(run))]
        }
    })
}

fn validation(model: &Model, source: &Source, resolver: &dyn Resolver) -> Result<String, Failure> {
    let mut found = Diagnostics::default();
    let Some((state, _)) = xmi::read(model.schema(), source.clone(), resolver, &mut found) else {
        return Err(Failure::Invalid(found.sorted()[0].clone()));
    };
    let mut findings = Session::with_state(model.clone(), state).fork(model.clone(), ()).check()?;
    // A model that was written anew may list its constraints in another order.
    [&mut findings.structure, &mut findings.invariants]
        .into_iter()
        .for_each(|all| all.sort_by(|a, b| a.name.cmp(&b.name)));
    Ok(findings.verdict())
}
