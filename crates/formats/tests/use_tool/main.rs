//! Runs USE's files, from their text to what a user sees.

mod associations;
mod contracts;
mod expressions;
mod inheritance;
mod limits;
mod models;
mod overlays;
mod robustness;
mod scripts;
mod suites;

use mutineer_class_models::ocl::Parser;
use mutineer_class_models::{Dialect, Failure, Model, Observer, Session};
use mutineer_formats::use_tool::{Script, read_model};
use mutineer_syntax::{Diagnostic, Diagnostics, Resolver, Source};

const LIBRARY: &str = include_str!("../../../../examples/library/library.use");
const LENDING: &str = include_str!("../../../../examples/library/lending.soil");

/// Names and texts.
struct Files<'a>(&'a [(&'a str, &'a str)]);

impl Resolver for Files<'_> {
    fn open(&self, _: &Source, path: &str) -> Result<Source, Diagnostic> {
        let file = self.0.iter().find(|(name, _)| *name == path);
        file.map(|(name, text)| Source::new(*name, *text))
            .ok_or_else(|| Diagnostic::error(format!("cannot read {path}")).hint("check the path"))
    }
}

fn read(text: &str, files: &Files) -> (Option<Model>, Diagnostics) {
    let mut diagnostics = Diagnostics::default();
    (read_model(&Source::new("model.use", text), files, &mut diagnostics), diagnostics)
}

#[track_caller]
fn model(text: &str) -> Model {
    let (model, diagnostics) = read(text, &Files(&[]));
    model.unwrap_or_else(|| panic!("{}", rendered(&diagnostics)))
}

fn rendered(diagnostics: &Diagnostics) -> String {
    diagnostics.sorted().iter().map(|diagnostic| diagnostic.render()).collect()
}

fn run<'a>(model: &Model, text: &str, files: &'a Files) -> Script<'a> {
    let mut script = Script::new(Some(model), files);
    script.run(&Source::new("script.soil", text));
    script
}

/// The session after a script in which nothing goes wrong.
#[track_caller]
fn built(model: &Model, text: &str) -> Session {
    let script = run(model, text, &Files(&[]));
    assert_eq!(rendered(&script.transcript.problems) + &rendered(&script.transcript.findings), "");
    script.session
}

/// The value and its type, or `error: ` and the message.
fn ask<O: Observer>(session: &mut Session<O>, text: &str) -> String {
    let source = Source::new("query", text);
    let parsed = Parser::whole(&source, session.model().schema().dialect)
        .and_then(|mut parser| parser.all(Parser::expression));
    match parsed.and_then(|query| session.query(&source, &query).map_err(Failure::into_diagnostic))
    {
        Ok(answer) => session.shown(&answer.value).with_type(),
        Err(error) => format!("error: {}", error.message),
    }
}

fn eval(dialect: Dialect, text: &str) -> String {
    ask(&mut Session::new(Model::empty(dialect)), text)
}

fn violated<O: Observer>(session: &mut Session<O>) -> Vec<String> {
    session.check().unwrap().all().map(|violation| violation.name.clone()).collect()
}

/// Runs a script in which a line may end in `=> value`, or in `=> refused: words of the message`.
/// Every other line must succeed.
#[track_caller]
fn plays(model_text: &str, lines: &str) {
    let mut script = run(&model(model_text), "", &Files(&[]));
    for line in lines.lines() {
        let (command, expected) = line.split_once(" => ").unwrap_or((line, ""));
        script.run(&Source::new("script.soil", command));
        let transcript = std::mem::take(&mut script.transcript);
        let errors = rendered(&transcript.findings) + &rendered(&transcript.problems);
        let failed = transcript.findings.has_errors() || transcript.problems.has_errors();
        match expected.strip_prefix("refused: ") {
            Some(words) => assert!(failed && errors.contains(words), "{line}\n{errors}"),
            None => {
                assert!(!failed, "{line}\n{errors}");
                let answer = transcript.printed.split_once("\n-> ").unwrap_or_default().1;
                assert_eq!(answer.split(" : ").next().unwrap().trim_end(), expected, "{line}");
            }
        }
    }
}
