//! Runs a script, a line at a time. A command that fails changes nothing, and the script goes on.

use std::collections::BTreeSet;

use mutineer_class_models::declaration::Invariant;
use mutineer_class_models::ocl::Parser;
use mutineer_class_models::{
    ClassTest, Dialect, Expected, Failure, Findings, InvariantId, Model, Session, Step,
};
use mutineer_syntax::{Diagnostic, Diagnostics, Location, Resolver, Snippet, Source};

use super::recorded;

/// What running scripts has given.
#[derive(Default)]
pub struct Transcript {
    /// The answers to queries, and what else a user would see.
    pub printed: String,
    /// Commands that the model refused, checks that failed, and answers other than those recorded.
    pub findings: Diagnostics,
    /// Commands that could not be read or run, and warnings.
    pub problems: Diagnostics,
    /// How many recorded answers to queries were met, and how many there were.
    pub agreed: usize,
    pub recorded: usize,
}

/// What became of one command.
pub(super) enum Response {
    Done,
    /// The model does not allow it, or does not have what it names.
    Refused(Diagnostic),
    Answer(String),
    Checked(Findings),
}

pub struct Script<'a> {
    pub session: Session,
    pub transcript: Transcript,
    pub(super) resolver: &'a dyn Resolver,
    /// The model without the invariants that were loaded, and those.
    pub(super) base: Model,
    pub(super) loaded: Vec<(Source, String, Invariant)>,
    /// The scripts that are being run, the innermost last.
    pub(super) open: Vec<Source>,
    pub(super) files_opened: usize,
    pub(super) has_ended: bool,
    /// What it has done so far, as the steps of a test, if that is wanted.
    pub(super) steps: Option<Vec<(Location, Step)>>,
}

impl<'a> Script<'a> {
    /// Without a model, the script may open one.
    pub fn new(model: Option<&Model>, resolver: &'a dyn Resolver) -> Self {
        let base = model.cloned().unwrap_or_else(|| Model::empty(Dialect::Use));
        let (transcript, loaded, open) = Default::default();
        Script {
            session: Session::new(base.clone()),
            transcript,
            resolver,
            base,
            loaded,
            open,
            files_opened: 0,
            has_ended: false,
            steps: None,
        }
    }

    pub fn run(&mut self, source: &Source) {
        self.open.push(source.clone());
        let is_comment =
            |line: &Snippet| ["--", "//", "#"].iter().any(|mark| line.text.starts_with(mark));
        let mut lines =
            source.filled_lines().map(Snippet::trim).filter(|line| !is_comment(line)).peekable();
        while let Some(mut line) =
            lines.next().filter(|_| !self.has_ended && !self.transcript.problems.is_full())
        {
            if line.text.starts_with('*') {
                continue;
            }
            if let Some(rest) = line.strip_prefix("\\") {
                let Some(stop) = lines.find(|line| line.text == ".") else {
                    let unclosed =
                        source.error(line.span(), "this command of several lines is never closed");
                    self.transcript
                        .problems
                        .push(unclosed.hint("end it with a line that holds only `.`"));
                    break;
                };
                line = first_command(
                    source,
                    rest.span().start as usize..stop.span().start as usize,
                    is_comment,
                );
            }
            let recorded: Vec<_> =
                std::iter::from_fn(|| lines.next_if(|line| line.text.starts_with('*'))).collect();
            let response = self.command(source, line);
            self.note(source, line, response, &recorded);
        }
        self.open.pop();
        self.has_ended &= !self.open.is_empty();
    }

    /// A script as a test, whose outcomes are what it does on `model`, with a check at the end. Any
    /// model that it opens stands for that one. Bad input goes to `diagnostics`.
    pub fn as_test(
        model: &Model,
        source: &Source,
        resolver: &'a dyn Resolver,
        diagnostics: &mut Diagnostics,
    ) -> ClassTest {
        let mut script = Script { steps: Some(Vec::new()), ..Script::new(Some(model), resolver) };
        script.session.is_outside = true;
        script.run(source);
        let last = source.filled_lines().last().unwrap_or(Snippet::new("", 0));
        diagnostics.keep(script.record_check(source, last, &[]));
        diagnostics.extend(script.transcript.problems);
        ClassTest {
            name: None,
            location: source.at(Default::default()),
            steps: script.steps.unwrap_or_default(),
        }
    }

    pub(super) fn record(
        &mut self,
        source: &Source,
        line: Snippet,
        step: impl FnOnce(&Session) -> Step,
    ) {
        if let Some(steps) = &mut self.steps {
            steps.push((source.at(line.span()), step(&self.session)));
        }
    }

    /// What does not type-check on the model is no step of a test, and its author should know.
    fn is_step<T>(&mut self, outcome: &Result<T, Failure>) -> bool {
        let Err(Failure::Invalid(error)) = outcome else { return true };
        if self.steps.is_some() {
            let warning = error.clone().with_severity(mutineer_syntax::Severity::Warning);
            self.transcript.problems.push(warning.hint("this line is left out of the test"));
        }
        false
    }

    /// Only the model's own constraints count, and of its invariants those that are on or `named`.
    pub(super) fn record_check(
        &mut self,
        source: &Source,
        line: Snippet,
        named: &[InvariantId],
    ) -> Result<(), Diagnostic> {
        if self.steps.is_none() {
            return Ok(());
        }
        let schema = self.base.schema();
        let is_ignored = |id: &InvariantId| {
            if named.is_empty() { self.session.disabled.contains(id) } else { !named.contains(id) }
        };
        let ignored: BTreeSet<_> =
            schema.invariant_ids().filter(is_ignored).map(|id| schema.invariant_name(id)).collect();
        let findings =
            self.session.fork(self.base.clone(), ()).check().map_err(Failure::into_diagnostic)?;
        let violated = findings
            .all()
            .map(|own| own.name.clone())
            .filter(|name| !ignored.contains(name))
            .collect();
        self.record(source, line, |_| Step::Check { only: BTreeSet::new(), ignored, violated });
        Ok(())
    }

    /// Says what the scripts, now that all have run, left undone or lacked.
    pub fn finish(&mut self) {
        let (schema, transcript) = (self.session.model().schema(), &mut self.transcript);
        transcript.problems.extend(self.session.open_operations().map(|(operation, _)| {
            Diagnostic::warning(format!(
                "`{}` was entered and never left",
                schema.operation_name(operation)
            ))
            .hint("`!opexit` checks its postconditions")
        }));
        let lacks_class = |finding: &&Diagnostic| finding.message.starts_with("there is no class");
        if let Some(first) = transcript
            .findings
            .sorted()
            .into_iter()
            .find(lacks_class)
            .filter(|_| schema.units.is_empty())
        {
            transcript.problems.push(first.clone().hint("no model was given: name its file too"));
            transcript.findings = Diagnostics::default();
        }
    }

    /// An error is bad input: a command that cannot be read or run.
    fn command(&mut self, source: &Source, line: Snippet) -> Result<Response, Diagnostic> {
        let dialect = self.session.model().schema().dialect;
        let parser = |text: Snippet| Parser::new(source, text.span(), dialect);
        if let Some(text) = line.strip_prefix("!!").or_else(|| line.strip_prefix("!")) {
            let command = parser(text)?.all(Parser::command)?;
            let done = self.session.execute(source, &command);
            if self.is_step(&done) {
                self.record(source, line, |_| Step::Command { command, is_accepted: done.is_ok() });
            }
            return done.map_or_else(refusal, |()| Ok(Response::Done));
        }
        let Some(text) = ["??", "?", ":"].into_iter().find_map(|mark| line.strip_prefix(mark))
        else {
            return self.shell_command(source, line);
        };
        let expression = parser(text)?.all(Parser::expression)?;
        let answer = self.session.query(source, &expression);
        if self.is_step(&answer) {
            let printed = |session: &Session| {
                answer.as_ref().ok().map(|answer| session.shown(&answer.value).to_string())
            };
            self.record(source, line, |session| {
                Step::Query(expression, Expected::Printed(printed(session)))
            });
        }
        let answer = match answer {
            Ok(answer) => answer,
            Err(failure) => return refusal(failure),
        };
        let asks_type = line.text.starts_with(':');
        Ok(Response::Answer(if asks_type {
            self.session.model().schema().type_text(&answer.ty)
        } else {
            self.session.shown(&answer.value).with_type()
        }))
    }

    fn note(
        &mut self,
        source: &Source,
        line: Snippet,
        response: Result<Response, Diagnostic>,
        recorded: &[Snippet],
    ) {
        let (transcript, warnings) = (&mut self.transcript, self.session.take_warnings());
        transcript.printed += &self.session.take_written();
        match &response {
            Ok(Response::Answer(text)) => {
                transcript.printed += &format!("{}\n-> {text}\n", line.text)
            }
            Ok(Response::Checked(findings)) => {
                transcript.printed += &format!("{}\n-> {}\n", line.text, findings.verdict())
            }
            _ => {}
        }
        if let Some(difference) = recorded::compare(line, &response, !warnings.is_empty(), recorded)
        {
            let is_query = line.text.starts_with(['?', ':']);
            (transcript.recorded, transcript.agreed) = (
                transcript.recorded + usize::from(is_query),
                transcript.agreed + usize::from(is_query && difference.is_none()),
            );
            return transcript
                .findings
                .extend(difference.map(|message| source.error(line.span(), message)));
        }
        transcript.problems.extend(warnings);
        match response {
            Ok(Response::Checked(findings)) => {
                transcript.findings.extend(findings.all().map(|violation| {
                    let mut diagnostic = violation.diagnostic.clone().at(source.at(line.span()));
                    diagnostic.notes.extend(
                        violation
                            .diagnostic
                            .location
                            .iter()
                            .map(|declared| format!("it is declared at {declared}")),
                    );
                    diagnostic
                }))
            }
            Ok(Response::Refused(diagnostic)) => transcript.findings.push(diagnostic),
            Ok(Response::Done | Response::Answer(_)) => {}
            Err(diagnostic) => transcript.problems.push(diagnostic),
        }
    }
}

/// USE goes on after a command that names what is not there, as after any other refusal.
fn refusal(failure: Failure) -> Result<Response, Diagnostic> {
    match failure {
        Failure::Refused(diagnostic) | Failure::Invalid(diagnostic) => {
            Ok(Response::Refused(diagnostic))
        }
        Failure::Limit(diagnostic) => Err(diagnostic),
    }
}

/// The text in `range`, from its first line that is no comment.
fn first_command(
    source: &Source,
    range: std::ops::Range<usize>,
    is_comment: impl Fn(&Snippet) -> bool,
) -> Snippet<'_> {
    let mut text = Snippet::new(&source.text()[range.clone()], range.start).trim();
    while is_comment(&text) {
        text = text.split_while(|c| c != '\n' && c != '\r').1;
    }
    text
}
