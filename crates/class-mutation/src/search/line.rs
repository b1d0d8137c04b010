//! One line of a candidate test, and what is seen when it is played.

use std::sync::Arc;

use mutineer_class_models::ocl::Parser;
use mutineer_class_models::ocl::ast::{Command, Expr};
use mutineer_class_models::{Dialect, Failure, Observer, Session};
use mutineer_syntax::Source;

#[derive(Clone)]
pub(super) struct Line(Arc<(Source, Form)>);

enum Form {
    Command(Box<Command>),
    Query(Expr),
    /// The constraints to look at, where none means all.
    Check(Vec<String>),
    Unreadable,
}

/// An outcome as the notation writes it.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Seen {
    Success,
    Failure,
    Value(String),
    /// It does not compile, or runs into a limit.
    Nothing,
}

impl Line {
    pub fn new(dialect: Dialect, text: String) -> Line {
        let source = Source::new("<witness>", text);
        let parser = || Parser::new(&source, (1..source.text().len()).into(), dialect);
        let form = match source.text().strip_prefix("check") {
            Some(names) => Ok(Form::Check(
                names.split([',', ' ']).filter(|name| !name.is_empty()).map(String::from).collect(),
            )),
            None if source.text().starts_with('!') => parser()
                .and_then(|mut parser| parser.all(Parser::command))
                .map(|own| Form::Command(own.into())),
            None => parser().and_then(|mut parser| parser.all(Parser::expression)).map(Form::Query),
        };
        Line(Arc::new((source, form.unwrap_or(Form::Unreadable))))
    }

    pub fn text(&self) -> &str {
        self.0.0.text()
    }

    pub fn with_outcome(&self, seen: &Seen) -> String {
        match seen {
            Seen::Value(value) => format!("{} => {value}", self.text()),
            Seen::Failure => format!("{} => failure", self.text()),
            _ => self.text().into(),
        }
    }

    pub fn play<O: Observer>(&self, session: &mut Session<O>) -> Seen {
        let (source, form) = &*self.0;
        match form {
            Form::Command(command) => match session.execute(source, command) {
                Ok(()) => Seen::Success,
                Err(Failure::Refused(_)) => Seen::Failure,
                Err(_) => Seen::Nothing,
            },
            Form::Query(query) => session.query(source, query).map_or(Seen::Nothing, |answer| {
                Seen::Value(session.shown(&answer.value).to_string())
            }),
            Form::Check(only) => {
                let invariant =
                    only.first().and_then(|name| session.model().schema().find_invariant(name));
                let found = match invariant {
                    Some(id) => session.check_invariants(&[id]).map(|found| found.invariants),
                    None if only.is_empty() => {
                        session.check().map(|found| [found.invariants, found.structure].concat())
                    }
                    None => session.check_associations(),
                };
                let Ok(found) = found else { return Seen::Nothing };
                let mut names: Vec<_> = found
                    .iter()
                    .map(|own| own.name.as_str())
                    .filter(|name| only.is_empty() || only.iter().any(|own| own == name))
                    .collect();
                names.sort_unstable();
                names.dedup();
                Seen::Value(if names.is_empty() {
                    "valid".into()
                } else {
                    format!("violates {}", names.join(", "))
                })
            }
            Form::Unreadable => Seen::Nothing,
        }
    }
}
