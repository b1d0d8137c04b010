//! Tests of a class model in the `.tests` notation: `!` statements, `?` queries and `check`.

use std::collections::BTreeSet;

use mutineer_syntax::notation::{self, Style};
use mutineer_syntax::wording::listed;
use mutineer_syntax::{Diagnostic, Diagnostics, Location, Snippet, Source, Span};

use crate::model::unknown;
use crate::ocl::Parser;
use crate::ocl::ast::{Command, Expr, Name};
use crate::{Failure, Model, Schema, Session, Type, Value};

pub struct ActionTest {
    pub name: Option<String>,
    pub location: Location,
    steps: Vec<(Span, Step)>,
}

enum Step {
    Command {
        command: Command,
        is_accepted: bool,
    },
    /// With the place of the expected value.
    Query(Expr, Option<Span>),
    /// The constraints to look at, where none means all, and those that must be violated.
    Check {
        only: BTreeSet<String>,
        violated: BTreeSet<String>,
    },
}

impl ActionTest {
    /// Every test that could be read; the others are reported to `diagnostics`.
    pub fn read(
        schema: &Schema,
        source: &Source,
        diagnostics: &mut Diagnostics,
    ) -> Vec<ActionTest> {
        let tests =
            notation::parse(source, Style::Actions, diagnostics).into_iter().filter_map(|test| {
                let steps = test.steps.iter().map(|step| {
                    let span = step.action.span().to(step.outcome.unwrap_or(step.action).span());
                    diagnostics.keep(read_step(schema, source, step)).map(|step| (span, step))
                });
                let steps = steps.collect::<Vec<_>>().into_iter().collect::<Option<_>>()?;
                Some(ActionTest { name: test.name, location: source.at(test.span), steps })
            });
        tests.collect()
    }

    /// Runs the test from an empty state. A step that does not compile makes it invalid; any
    /// other failure is the test's.
    pub fn run(&self, model: &Model, warnings: &mut Diagnostics) -> Result<(), Failure> {
        let (source, mut session) = (&self.location.source, Session::new(model.clone()));
        session.is_outside = true;
        for ((span, step), number) in self.steps.iter().zip(1..) {
            let mismatch = step.run(source, &mut session);
            warnings.extend(session.take_warnings());
            let Some(Mismatch { expected, seen, notes }) = mismatch? else { continue };
            let test =
                self.name.as_ref().map_or("the test".into(), |name| format!("test \"{name}\""));
            let message =
                format!("{test} fails at step {number}: expected {expected}, but saw {seen}");
            return Err(Failure::Refused(source.error(*span, message).notes(notes)));
        }
        Ok(())
    }
}

struct Mismatch {
    expected: String,
    seen: String,
    notes: Vec<String>,
}

fn as_notes(diagnostic: &Diagnostic) -> Vec<String> {
    std::iter::once(&diagnostic.message).chain(&diagnostic.notes).cloned().collect()
}

impl Step {
    fn run(&self, source: &Source, session: &mut Session) -> Result<Option<Mismatch>, Failure> {
        let mismatch = |expected: &str, seen: &str, notes| {
            Some(Mismatch { expected: format!("`{expected}`"), seen: format!("`{seen}`"), notes })
        };
        Ok(match self {
            Step::Command { command, is_accepted } => {
                match (session.execute(source, command), is_accepted) {
                    (Ok(()), true) | (Err(Failure::Refused(_)), false) => None,
                    (Ok(()), false) => mismatch("failure", "success", Vec::new()),
                    (Err(Failure::Refused(refusal)), true) => {
                        mismatch("success", "failure", as_notes(&refusal))
                    }
                    (Err(other), _) => return Err(other),
                }
            }
            Step::Query(expression, expected) => {
                let answer = session.query(source, expression)?;
                let (wanted, holds) = match expected {
                    Some(span) => {
                        (source.slice(*span), session.is_written_as(&answer.value, source, *span))
                    }
                    None if answer.ty != Type::Boolean || answer.value.is_true() => {
                        ("true", Ok(()))
                    }
                    None => ("true", Err(Vec::new())),
                };
                let shown = session.shown(&answer.value);
                let ty = wanted
                    .contains(" : ")
                    .then(|| format!(" : {}", shown.schema.type_text(&shown.ty())));
                holds.err().and_then(|notes| {
                    mismatch(wanted, &(shown.brief() + &ty.unwrap_or_default()), notes)
                })
            }
            Step::Check { only, violated } => {
                let findings = session.check()?;
                let found = || {
                    findings
                        .all()
                        .filter(|violation| only.is_empty() || only.contains(&violation.name))
                };
                let seen: BTreeSet<_> = found().map(|violation| violation.name.clone()).collect();
                let outcome = |names: &BTreeSet<String>| match Vec::from_iter(
                    names.iter().map(String::as_str),
                )
                .join(", ")
                {
                    list if list.is_empty() => "valid".to_string(),
                    list => format!("violates {list}"),
                };
                let unexpected = found().filter(|violation| !violated.contains(&violation.name));
                let mut notes: Vec<_> =
                    unexpected.flat_map(|violation| as_notes(&violation.diagnostic)).collect();
                notes.extend(
                    (!violated.is_subset(&seen)).then(|| {
                        format!("not violated: {}", listed(violated.difference(&seen), 6))
                    }),
                );
                mismatch(&outcome(violated), &outcome(&seen), notes).filter(|_| seen != *violated)
            }
        })
    }
}

impl Session {
    /// Whether a text is the value as it is printed, with or without its type, or is an
    /// expression with an equal value. If it is not, the notes say why it could not be one.
    fn is_written_as(
        &mut self,
        value: &Value,
        source: &Source,
        span: Span,
    ) -> Result<(), Vec<String>> {
        let (text, shown) = (source.slice(span), self.shown(value));
        if text == shown.to_string() || text == shown.with_type() {
            return Ok(());
        }
        let expression = Parser::new(source, span, self.model().schema().dialect)
            .and_then(|mut parser| parser.all(Parser::expression));
        match expression.map(|expression| self.query(source, &expression)) {
            Ok(Ok(answer)) if answer.value == *value => Ok(()),
            Ok(Err(Failure::Invalid(error))) => Err(vec![format!(
                "{}; {}",
                error.message,
                error.hint.as_deref().unwrap_or_default()
            )]),
            _ => Err(Vec::new()),
        }
    }
}

fn read_step(schema: &Schema, source: &Source, step: &notation::Step) -> Result<Step, Diagnostic> {
    let parser = |text: Snippet| Parser::new(source, text.span(), schema.dialect);
    let wrong_outcome = |hint: &str| {
        let outcome = step.outcome.unwrap_or(step.action);
        source
            .error(outcome.span(), format!("`{}` is no outcome of this step", outcome.text))
            .hint(hint)
    };
    let is = |keyword: &str| {
        step.outcome.is_some_and(|outcome| outcome.text.eq_ignore_ascii_case(keyword))
    };
    if let Some(text) = step.action.strip_prefix("!") {
        if step.outcome.is_some() && !is("success") && !is("failure") {
            return Err(wrong_outcome(
                "a statement ends in `success` or `failure`; ask for a value with `?`",
            ));
        }
        return Ok(Step::Command {
            command: parser(text)?.all(Parser::command)?,
            is_accepted: !is("failure"),
        });
    }
    if let Some(text) = step.action.strip_prefix("?") {
        return Ok(Step::Query(
            parser(text)?.all(Parser::expression)?,
            step.outcome.map(Snippet::span),
        ));
    }
    let Some(only) = step.action.after_keyword("check") else {
        let hint = "a step is a `!` statement, a `?` query or `check`, on a line of its own";
        return Err(source
            .error(step.action.span(), "this is no step of a class model's test")
            .hint(hint));
    };
    let only = constraint_names(schema, source, only)?;
    let violated = match step.outcome.filter(|_| !is("valid")) {
        None => BTreeSet::new(),
        Some(outcome) => match outcome.after_keyword("violates") {
            Some(names) if !names.is_empty() => constraint_names(schema, source, names)?,
            _ => {
                return Err(wrong_outcome(
                    "a check ends in `valid`, or in `violates Class::invariant, Association::role`",
                ));
            }
        },
    };
    Ok(Step::Check { only, violated })
}

fn constraint_names(
    schema: &Schema,
    source: &Source,
    mut list: Snippet,
) -> Result<BTreeSet<String>, Diagnostic> {
    let mut names = BTreeSet::new();
    while !list.is_empty() {
        let (written, rest) = list.split_while(|c| c != ',' && !c.is_whitespace());
        list = rest.strip_prefix(",").unwrap_or(rest);
        let ends = schema
            .associations
            .iter()
            .flat_map(|a| a.ends.iter().map(|end| format!("{}::{}", a.name.text, end.role.text)));
        let known: Vec<_> =
            schema.invariant_ids().map(|id| schema.invariant_name(id)).chain(ends).collect();
        let name = Name {
            text: mutineer_syntax::names::canonical(written.text).into(),
            span: written.span(),
        };
        if !known.iter().any(|known| *known == name.text) {
            return Err(unknown(
                source,
                &name,
                "invariant or multiplicity",
                known.iter().map(String::as_str),
            ));
        }
        names.insert(name.text.to_string());
    }
    Ok(names)
}
