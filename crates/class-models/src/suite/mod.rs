//! Tests of a class model in the `.tests` notation: events, `!` statements, `?` queries and `check`.

mod read;

use std::collections::BTreeSet;

use mutineer_syntax::notation::{self, Style};
use mutineer_syntax::wording::listed;
use mutineer_syntax::{Diagnostic, Diagnostics, Location, Source, Span};

use self::read::read_step;
use crate::events::{EventStep, life_state, life_states, object_named};
use crate::ocl::Parser;
use crate::ocl::ast::{Command, Expr, Name};
use crate::{Failure, Model, Schema, Session, Type, Value};

pub struct ClassTest {
    pub name: Option<String>,
    pub location: Location,
    steps: Vec<(Span, Step)>,
}

/// What must be seen after the events since the last outcome.
enum Outcome {
    Success,
    Failure,
    /// They were accepted, and an object is in a state.
    InState(Name, Name),
}

enum Step {
    /// An outcome may stand alone, after an action.
    Event(Option<EventStep>, Option<Outcome>),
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

impl ClassTest {
    /// Every test that could be read; the others are reported to `diagnostics`.
    pub fn read(schema: &Schema, source: &Source, diagnostics: &mut Diagnostics) -> Vec<ClassTest> {
        let tests =
            notation::parse(source, Style::Actions, diagnostics).into_iter().filter_map(|test| {
                let steps = test.steps.iter().map(|step| {
                    let span = step.action.span().to(step.outcome.unwrap_or(step.action).span());
                    diagnostics.keep(read_step(schema, source, step)).map(|step| (span, step))
                });
                let mut steps: Vec<_> =
                    steps.collect::<Vec<_>>().into_iter().collect::<Option<_>>()?;
                expect_success_before_actions(&mut steps);
                Some(ClassTest { name: test.name, location: source.at(test.span), steps })
            });
        tests.collect()
    }

    /// Runs the test from an empty state. A step that does not compile makes it invalid; any
    /// other failure is the test's.
    pub fn run(&self, model: &Model, warnings: &mut Diagnostics) -> Result<(), Failure> {
        let (source, mut session) = (&self.location.source, Session::new(model.clone()));
        session.is_outside = true;
        let (last_event, mut refusal) =
            (self.steps.iter().rposition(|(_, step)| matches!(step, Step::Event(..))), None);
        for ((span, step), number) in self.steps.iter().zip(1..) {
            let mismatch =
                step.run(source, &mut session, &mut refusal, last_event == Some(number - 1));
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

/// Events that no outcome follows must be accepted.
fn expect_success_before_actions(steps: &mut [(Span, Step)]) {
    let mut is_last = true;
    for (_, step) in steps.iter_mut().rev() {
        if let (Step::Event(_, outcome @ None), true) = (&mut *step, is_last) {
            *outcome = Some(Outcome::Success);
        }
        is_last = !matches!(step, Step::Event(..));
    }
}

impl Outcome {
    fn mismatch(
        &self,
        source: &Source,
        session: &Session,
        refusal: Option<Vec<String>>,
    ) -> Result<Option<Mismatch>, Failure> {
        let (schema, state) = (session.model().schema(), session.state());
        let (expected, seen) = match (self, &refusal) {
            (Outcome::Success, None) | (Outcome::Failure, Some(_)) => return Ok(None),
            (Outcome::Success, Some(_)) => ("success".to_string(), "failure".to_string()),
            (Outcome::Failure, None) => ("failure".to_string(), "success".to_string()),
            (Outcome::InState(name, wanted), Some(_)) => {
                (format!("{} is {}", name.text, wanted.text), "failure".to_string())
            }
            (Outcome::InState(name, wanted), None) => {
                let unbound = || {
                    source
                        .error(name.span, format!("there is no object `{}`", name.text))
                        .hint("name it when it is created: `crY[]: name`")
                };
                let object = object_named(state, &name.text).ok_or_else(unbound)?;
                let (known, states) = (
                    life_states(schema, state.class_of(object)),
                    life_state(schema, state, object),
                );
                if !known.contains(&&*wanted.text) {
                    return Err(crate::unknown(
                        source,
                        wanted,
                        &format!("state of `{}` named", name.text),
                        known,
                    )
                    .into());
                }
                if states.contains(&&*wanted.text) {
                    return Ok(None);
                }
                (
                    format!("{} is {}", name.text, wanted.text),
                    format!("{} is {}", name.text, states.join(" and ")),
                )
            }
        };
        Ok(Some(Mismatch {
            expected: format!("`{expected}`"),
            seen: format!("`{seen}`"),
            notes: refusal.unwrap_or_default(),
        }))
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
    /// `refusal` says why the first event since the last outcome was refused, if one was.
    fn run(
        &self,
        source: &Source,
        session: &mut Session,
        refusal: &mut Option<Vec<String>>,
        is_last_event: bool,
    ) -> Result<Option<Mismatch>, Failure> {
        let mismatch = |expected: &str, seen: &str, notes| {
            Some(Mismatch { expected: format!("`{expected}`"), seen: format!("`{seen}`"), notes })
        };
        Ok(match self {
            Step::Event(event, outcome) => {
                match event.as_ref().map(|event| (event, session.fire(source, event))) {
                    Some((event, Err(Failure::Refused(reason)))) => {
                        refusal.get_or_insert_with(|| {
                            vec![format!(
                                "`{}` is refused: {}",
                                source.slice(event.span),
                                reason.message
                            )]
                        });
                    }
                    Some((_, Err(other))) => return Err(other),
                    _ => {}
                }
                if is_last_event && refusal.is_none() {
                    *refusal = session
                        .check_associations()?
                        .first()
                        .map(|unmet| as_notes(&unmet.diagnostic));
                }
                outcome
                    .as_ref()
                    .map(|outcome| outcome.mismatch(source, session, refusal.take()))
                    .transpose()?
                    .flatten()
            }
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
