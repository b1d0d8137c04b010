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
use crate::{Failure, Mark, Model, Observer, Schema, Session, Type, Value};

pub struct ClassTest {
    pub name: Option<String>,
    pub location: Location,
    pub steps: Vec<(Location, Step)>,
}

/// What must be seen after the events since the last outcome.
pub enum Outcome {
    Success,
    Failure,
    /// They were accepted, and an object is in a state.
    InState(Name, Name),
}

pub enum Step {
    /// An outcome may stand alone, after an action.
    Event {
        event: Option<EventStep>,
        outcome: Option<Outcome>,
        checks_bounds: bool,
    },
    Command {
        command: Command,
        is_accepted: bool,
    },
    Query(Expr, Expected),
    /// The constraints to look at, where none means all but the ignored, and those that must be violated.
    Check {
        only: BTreeSet<String>,
        ignored: BTreeSet<String>,
        violated: BTreeSet<String>,
    },
    Undo,
    Reset,
}

pub enum Expected {
    /// True, if it is a Boolean.
    Nothing,
    Written(Span),
    /// What a script's query printed, or `None` if it was refused.
    Printed(Option<String>),
}

impl ClassTest {
    /// Every test that could be read; the others are reported to `diagnostics`.
    pub fn read(schema: &Schema, source: &Source, diagnostics: &mut Diagnostics) -> Vec<ClassTest> {
        let tests =
            notation::parse(source, Style::Actions, diagnostics).into_iter().filter_map(|test| {
                let steps = test.steps.iter().map(|step| {
                    let span = step.action.span().to(step.outcome.unwrap_or(step.action).span());
                    diagnostics
                        .keep(read_step(schema, source, step))
                        .map(|step| (source.at(span), step))
                });
                let mut steps: Vec<_> =
                    steps.collect::<Vec<_>>().into_iter().collect::<Option<_>>()?;
                complete_outcomes(&mut steps);
                diagnostics.extend(unbound_pointer(source, &steps));
                Some(ClassTest { name: test.name, location: source.at(test.span), steps })
            });
        tests.collect()
    }

    /// Runs the test from an empty state. A step that does not compile makes it invalid; any
    /// other failure is the test's.
    pub fn run(&self, model: &Model, warnings: &mut Diagnostics) -> Result<(), Failure> {
        let mut session = Session::new(model.clone());
        session.is_outside = true;
        let outcome =
            (0..self.steps.len()).try_for_each(|index| self.run_step(index, &mut session));
        warnings.extend(session.take_warnings());
        outcome
    }

    pub fn run_step<O: Observer>(
        &self,
        index: usize,
        session: &mut Session<O>,
    ) -> Result<(), Failure> {
        let (location, step) = &self.steps[index];
        let Some(Mismatch { expected, seen, notes }) = step.run(location, session)? else {
            return Ok(());
        };
        let test = self.name.as_ref().map_or("the test".into(), |name| format!("test \"{name}\""));
        let message =
            format!("{test} fails at step {}: expected {expected}, but saw {seen}", index + 1);
        Err(Failure::Refused(Diagnostic::error(message).at(location.clone()).notes(notes)))
    }
}

/// A name that no step binds is refused, which would let a slip pass for the expected failure.
fn unbound_pointer(source: &Source, steps: &[(Location, Step)]) -> Option<Diagnostic> {
    let events = || {
        steps.iter().filter_map(|(_, step)| {
            if let Step::Event { event, .. } = step { event.as_ref() } else { None }
        })
    };
    let bound: BTreeSet<_> =
        events().filter_map(|event| Some(&event.binds.as_ref()?.text)).collect();
    let stray = &events()
        .flat_map(|event| &event.pointers)
        .find(|pointer| !bound.contains(&pointer.name.text))?
        .name;
    let warning =
        source.warning(stray.span, format!("no step of this test creates `{}`", stray.text));
    steps
        .iter()
        .all(|(_, step)| !matches!(step, Step::Command { .. }))
        .then(|| warning.hint("this step is always refused"))
}

/// Events that no outcome follows must be accepted.
/// Lower bounds are checked after the last event, unless a statement follows it.
fn complete_outcomes(steps: &mut [(Location, Step)]) {
    let (mut ends_run, mut is_last_change) = (true, true);
    for (_, step) in steps.iter_mut().rev() {
        if let Step::Event { outcome, checks_bounds, .. } = step {
            *outcome = outcome.take().or(ends_run.then_some(Outcome::Success));
            *checks_bounds = is_last_change;
        }
        ends_run = !matches!(step, Step::Event { .. });
        is_last_change &= !matches!(step, Step::Event { .. } | Step::Command { .. });
    }
}

impl Outcome {
    fn mismatch<O: Observer>(
        &self,
        source: &Source,
        session: &Session<O>,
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
    fn run<O: Observer>(
        &self,
        location: &Location,
        session: &mut Session<O>,
    ) -> Result<Option<Mismatch>, Failure> {
        let source = &location.source;
        let mismatch = |expected: &str, seen: &str, notes| {
            Some(Mismatch { expected: format!("`{expected}`"), seen: format!("`{seen}`"), notes })
        };
        Ok(match self {
            Step::Undo => {
                session.undo();
                None
            }
            Step::Reset => {
                session.roll_back(Mark::default());
                None
            }
            Step::Query(expression, Expected::Printed(printed)) => {
                let seen = match session.query(source, expression) {
                    Ok(answer) => Some(session.shown(&answer.value).to_string()),
                    Err(Failure::Refused(_)) => None,
                    Err(other) => return Err(other),
                };
                let [expected, found] =
                    [printed, &seen].map(|text| text.as_deref().unwrap_or("failure"));
                mismatch(expected, found, Vec::new()).filter(|_| seen != *printed)
            }
            Step::Event { event, outcome, checks_bounds } => {
                match event.as_ref().map(|event| (event, session.fire(source, event))) {
                    Some((event, Err(Failure::Refused(reason)))) => {
                        session.refusal.get_or_insert_with(|| {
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
                if *checks_bounds && session.refusal.is_none() {
                    session.refusal = session
                        .check_associations()?
                        .first()
                        .map(|unmet| as_notes(&unmet.diagnostic));
                }
                let refusal = session.refusal.take_if(|_| outcome.is_some());
                outcome
                    .as_ref()
                    .map(|outcome| outcome.mismatch(source, session, refusal))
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
                    Expected::Written(span) => {
                        (source.slice(*span), session.is_written_as(&answer.value, source, *span))
                    }
                    _ if answer.ty != Type::Boolean || answer.value.is_true() => ("true", Ok(())),
                    _ => ("true", Err(Vec::new())),
                };
                let shown = session.shown(&answer.value);
                let ty = wanted
                    .contains(" : ")
                    .then(|| format!(" : {}", shown.schema.type_text(&shown.ty())));
                holds.err().and_then(|notes| {
                    mismatch(wanted, &(shown.brief() + &ty.unwrap_or_default()), notes)
                })
            }
            Step::Check { only, ignored, violated } => {
                let schema = session.model().schema();
                // A variant of the model may lack what the step was read for.
                if let Some(missing) = only.iter().find(|name| !read::is_constraint(schema, name)) {
                    return Err(source
                        .error(location.span, format!("there is no constraint `{missing}`"))
                        .into());
                }
                let invariants: Option<Vec<_>> =
                    only.iter().map(|name| schema.find_invariant(name)).collect();
                let findings = match invariants.filter(|_| !only.is_empty()) {
                    Some(invariants) => session.check_invariants(&invariants)?,
                    None => session.check()?,
                };
                let found = || {
                    findings.all().filter(|violation| {
                        (only.is_empty() && !ignored.contains(&violation.name))
                            || only.contains(&violation.name)
                    })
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

impl<O: Observer> Session<O> {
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
