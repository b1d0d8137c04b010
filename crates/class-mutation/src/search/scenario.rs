//! A candidate test: lines that build a state, and a look at one thing in it.

use std::cell::Cell;

use mutineer_class_models::ocl::spelt;
use mutineer_class_models::{Element, Model, Session};

use super::aim::Aim;
use super::line::{Line, Seen};
use super::trace::Trace;
use super::{Found, LIMITS, Rival};
use crate::judge::fresh;

pub(super) const MOST_LINES: usize = 60;

#[derive(Clone, Default)]
pub(super) struct Scenario {
    pub before: Vec<Line>,
    /// What happens between `openter` and `opexit`.
    pub during: Vec<Line>,
    pub receiver: String,
    pub arguments: Vec<String>,
    pub result: String,
    /// How many names it has given out.
    pub named: usize,
    /// Whether a check looks at every constraint.
    pub checks_all: bool,
}

pub(super) struct Played {
    /// Without the lines that were not accepted.
    pub scenario: Scenario,
    setup: Vec<Line>,
    /// After the set-up.
    pub session: Session,
    pub probe: Vec<(Line, Seen)>,
    pub trace: Trace,
}

impl Scenario {
    pub fn call(&self, model: &Model, aim: Aim, separator: &str) -> String {
        let name =
            aim.operation().map(|id| spelt(&model.schema()[id].name.text)).unwrap_or_default();
        format!("{}{separator}{name}({})", self.receiver, self.arguments.join(", "))
    }

    /// `None` if the look at the state gives no outcome that a test could expect.
    /// The values that the look computes are added to `work`.
    pub fn play(
        mut self,
        model: &Model,
        aim: Aim,
        uses: &[Element],
        work: &Cell<usize>,
    ) -> Option<Played> {
        let (mut session, line) =
            (fresh(model, LIMITS), |text| Line::new(model.schema().dialect, text));
        self.before.retain(|line| line.play(&mut session) == Seen::Success);
        let (mut setup, mut watched) =
            (self.before.clone(), session.fork(model.clone(), Trace::default()));
        let enter = || line(format!("!openter {}", self.call(model, aim, " ")));
        let probe = match aim {
            Aim::Enter(_) => vec![enter()],
            Aim::Exit(id) => {
                setup.push(enter());
                match setup[setup.len() - 1].play(&mut watched) {
                    Seen::Success => {}
                    Seen::Failure => {
                        return Some(Played {
                            scenario: self,
                            setup,
                            session,
                            probe: Vec::new(),
                            trace: watched.observer,
                        });
                    }
                    _ => return None,
                }
                session = watched.fork(model.clone(), ());
                self.during.retain(|line| line.play(&mut session) == Seen::Success);
                setup.extend(self.during.iter().cloned());
                watched = session.fork(model.clone(), watched.observer);
                vec![line(if model.schema()[id].result.is_some() {
                    format!("!opexit {}", self.result)
                } else {
                    "!opexit".into()
                })]
            }
            Aim::Association(id) => {
                let (ends, state) = (&model.schema()[id].ends, session.state());
                let other = state
                    .objects()
                    .find(|&own| model.schema().inherits(state.class_of(own), ends[1].class));
                let back = other
                    .map(|own| format!("?{}.{}", state.name_of(own), spelt(&ends[0].role.text)));
                self.looks(model, aim).into_iter().chain(back).map(line).collect()
            }
            _ => self.looks(model, aim).into_iter().map(line).collect(),
        };
        let mut probe: Vec<_> = probe
            .into_iter()
            .map(|line| (line.play(&mut watched), line))
            .map(|(seen, line)| (line, seen))
            .collect();
        let trace = std::mem::take(&mut watched.observer);
        work.update(|sum| sum + trace.work);
        if let (Aim::Call(id), Some((_, Seen::Success))) = (aim, probe.first()) {
            let result = model.schema()[id].result.as_ref().map(|_| "?outcome".to_string());
            let looks: Vec<_> =
                result.into_iter().chain(effects(&watched, uses)).map(line).collect();
            probe.extend(
                looks
                    .into_iter()
                    .map(|line| (line.play(&mut watched), line))
                    .map(|(seen, line)| (line, seen)),
            );
        }
        probe.retain(|(_, seen)| *seen != Seen::Nothing);
        (!probe.is_empty()).then_some(Played { scenario: self, setup, session, probe, trace })
    }

    fn looks(&self, model: &Model, aim: Aim) -> Vec<String> {
        let (schema, receiver) = (model.schema(), &self.receiver);
        let check = |id: mutineer_class_models::AssociationId| {
            let names: Vec<_> = schema[id]
                .ends
                .iter()
                .map(|end| format!("{}::{}", schema[id].name.text, end.role.text))
                .collect();
            format!("check {}", names.join(", "))
        };
        match aim {
            Aim::Invariant(_) | Aim::Association(_) if self.checks_all => vec!["check".into()],
            Aim::Invariant(id) => vec![format!("check {}", schema.invariant_name(id))],
            Aim::Attribute(id) => vec![format!("?{receiver}.{}", spelt(&schema[id].name.text))],
            Aim::End(id, end) => {
                vec![format!("?{receiver}.{}", spelt(&schema[id].ends[end].role.text)), check(id)]
            }
            Aim::Association(id) => {
                vec![check(id), format!("?{receiver}.{}", spelt(&schema[id].ends[1].role.text))]
            }
            Aim::Class(id) if schema[id].shape.is_some() => {
                vec![format!("?{receiver}.oclIsKindOf({})", spelt(&schema[id].name.text))]
            }
            Aim::Class(id) => [id]
                .iter()
                .chain(&schema[id].parents)
                .map(|&class| {
                    format!("?{}.allInstances()->size()", spelt(&schema[class].name.text))
                })
                .collect(),
            Aim::Query(_) => vec![format!("?{}", self.call(model, aim, "."))],
            Aim::Call(id) => vec![format!(
                "!{}{}",
                if schema[id].result.is_some() { "outcome := " } else { "" },
                self.call(model, aim, ".")
            )],
            Aim::Enter(_) | Aim::Exit(_) | Aim::Events => Vec::new(),
        }
    }
}

/// Queries of all that a body which uses these elements may have changed.
fn effects(session: &Session<Trace>, uses: &[Element]) -> Vec<String> {
    let (schema, state, mut queries) = (session.model().schema(), session.state(), Vec::new());
    let of = |class, feature: &str| {
        let objects =
            state.objects().filter(|&object| schema.inherits(state.class_of(object), class));
        Vec::from_iter(
            objects.take(8).map(|object| format!("?{}.{}", state.name_of(object), spelt(feature))),
        )
    };
    for &element in uses {
        match element {
            Element::Attribute(id) if schema[id].derivation.is_none() => {
                queries.extend(of(schema[id].class, &schema[id].name.text))
            }
            Element::Association(id) => {
                queries.extend(of(schema[id].ends[0].class, &schema[id].ends[1].role.text))
            }
            Element::Class(id) if schema[id].shape.is_none() => {
                queries.push(format!("?{}.allInstances()->size()", spelt(&schema[id].name.text)))
            }
            _ => {}
        }
    }
    queries
}

impl Played {
    /// The parent of the first candidates.
    pub fn blank(model: &Model) -> Played {
        Played {
            scenario: Scenario::default(),
            setup: Vec::new(),
            session: fresh(model, LIMITS),
            probe: Vec::new(),
            trace: Trace::default(),
        }
    }

    /// The position of the first look at which a rival shows something else. One that only
    /// changes a body starts from the model's state.
    pub fn parts_from(&self, rival: &Rival) -> Option<usize> {
        let shares_setup = rival.edits.as_ref().is_some_and(|edits| {
            matches!(
                edits[..],
                [mutineer_class_models::Edit::Text { .. }
                    | mutineer_class_models::Edit::RemoveConstraint(_)]
            )
        });
        let mut session = if shares_setup {
            self.session.fork(rival.model.clone(), ())
        } else {
            fresh(&rival.model, LIMITS)
        };
        if self.probe.is_empty() {
            return None;
        }
        if !shares_setup && self.setup.iter().any(|line| line.play(&mut session) != Seen::Success) {
            return Some(0);
        }
        self.probe.iter().position(|(line, seen)| line.play(&mut session) != *seen)
    }

    /// The test with the look at `telling`, and with any statement that it needs. Where a plain call
    /// may do for `openter`, a test with that comes first.
    pub fn found(&self, telling: usize, model: &Model, aim: Aim) -> Vec<Found> {
        let looks = self
            .probe
            .iter()
            .enumerate()
            .filter(|(index, (line, _))| *index == telling || line.text().starts_with('!'));
        let lines = self
            .setup
            .iter()
            .map(|line| line.text().to_string())
            .chain(looks.map(|(_, (line, seen))| line.with_outcome(seen)));
        let lines: Vec<_> = lines.collect();
        let called = matches!(aim, Aim::Enter(id) if model.schema()[id].changes_state).then(|| {
            let [entered, called] =
                [" ", "."].map(|separator| self.scenario.call(model, aim, separator));
            Vec::from_iter(
                lines.iter().map(|line| line.replace(&format!("openter {entered}"), &called)),
            )
        });
        let found = |lines| Found::new(self.name(telling, model, aim), tidy_names(lines, model));
        called.into_iter().chain([lines]).map(found).collect()
    }

    fn name(&self, telling: usize, model: &Model, aim: Aim) -> String {
        let (schema, (_, seen)) = (model.schema(), &self.probe[telling]);
        let value = if let Seen::Value(value) = seen { value.as_str() } else { "" };
        let verdict = |name: &str| {
            if value.contains(name) && value.starts_with("violates") {
                "is violated"
            } else {
                "holds"
            }
        };
        let operation = aim.operation().map(|id| schema.operation_name(id)).unwrap_or_default();
        let claim = match aim {
            Aim::Invariant(id) => {
                format!("{} {}", schema.invariant_name(id), verdict(&schema.invariant_name(id)))
            }
            Aim::Association(id) | Aim::End(id, _)
                if value == "valid" || value.starts_with("violates") =>
            {
                format!(
                    "the structure of {} {}",
                    schema[id].name.text,
                    verdict(&format!("{}::", schema[id].name.text))
                )
            }
            Aim::Association(id) | Aim::End(id, _) => {
                format!("{} can be navigated", schema[id].name.text)
            }
            Aim::Attribute(id) => {
                format!("{} can be read", schema.element_name(Element::Attribute(id)))
            }
            Aim::Class(id) => format!("{} can be used", schema[id].name.text),
            Aim::Exit(_) if *seen == Seen::Failure => format!("{operation} breaks a postcondition"),
            Aim::Exit(_) => format!("{operation} keeps its postconditions"),
            _ if *seen == Seen::Failure => format!("{operation} is refused"),
            Aim::Query(_) if value.len() <= 20 => format!("{operation} gives {value}"),
            Aim::Query(_) => format!("{operation} answers"),
            _ => format!("{operation} is accepted"),
        };
        let (_, uses) = aim.closure(model);
        let settings = self
            .setup
            .iter()
            .filter_map(|line| line.text().split_once('.')?.1.split_once(" := "))
            .filter(|(name, _)| {
                self.trace.reads.iter().any(|(_, id)| {
                    schema[*id].name.text == *name && uses.contains(&Element::Attribute(*id))
                })
            });
        let said = |(name, value): (&str, &str)| {
            format!("{name} {}", value.rsplit("::").next().unwrap_or(value))
        };
        let settings: Vec<_> = settings.collect();
        match settings[..] {
            _ if settings.iter().any(|(_, value)| value.len() > 24 || value.contains('_')) => claim,
            [one] => format!("{claim} with {}", said(one)),
            [one, other] if one.0 != other.0 => {
                format!("{claim} with {} and {}", said(one), said(other))
            }
            _ => claim,
        }
    }
}

/// The search calls its objects `book_17`. A reader gets `book`, or `book1` and `book2`.
fn tidy_names(lines: Vec<String>, model: &Model) -> Vec<String> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let made: Vec<_> = lines
        .iter()
        .filter_map(|line| line.strip_prefix("!new ")?.split_once("('")?.1.split_once('\''))
        .map(|(name, _)| name)
        .collect();
    let stem = |name: &str| name.rsplit_once('_').map_or(name, |(stem, _)| stem).to_string();
    let is_parameter = |name: &str| {
        name == "result"
            || model
                .schema()
                .operations
                .iter()
                .flat_map(|own| &own.parameters)
                .any(|(own, _)| own.text == name)
    };
    let tidy = |name: &str| {
        let alike: Vec<_> = made.iter().filter(|other| stem(other) == stem(name)).collect();
        let numbered =
            format!("{}{}", stem(name), 1 + alike.iter().position(|other| **other == name)?);
        let is_plain = alike.len() == 1
            && spelt(&stem(name)) == stem(name)
            && ![
                "self", "true", "false", "null", "new", "set", "end", "insert", "delete",
                "destroy", "create", "for", "while", "outcome", "context", "assign", "execute",
                "begin", "declare", "invalid",
            ]
            .contains(&&*stem(name));
        [is_plain.then(|| stem(name)), Some(numbered)]
            .into_iter()
            .flatten()
            .find(|own| !is_parameter(own))
    };
    let rename = |line: &String| {
        line.split_inclusive(|c| !is_word(c))
            .map(|part| {
                let word = part.trim_end_matches(|c| !is_word(c));
                if word.contains('_')
                    && let Some(new) = tidy(word)
                {
                    new + &part[word.len()..]
                } else {
                    part.into()
                }
            })
            .collect()
    };
    lines.iter().map(rename).collect()
}
