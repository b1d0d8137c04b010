//! Runs a player's test on a class model, within limits that keep one player from holding up others.

use mutineer_class_models::ocl::ast::{Command, Statement, StatementForm};
use mutineer_class_models::{
    BodyId, ClassId, ClassTest, Element, Failure, Limits, Model, Node, Observer, Session, Step,
    Value, life_state,
};
use mutineer_syntax::{Diagnostic, Diagnostics, Source};

use super::Classes;
use crate::arena::{Reading, Runnable, affordable, only};
use crate::replay::Frame;

const LIMITS: Limits = Limits { steps: 5_000, allocation: 100_000, size: 10_000, depth: 100 };
/// Of the whole state, since each step has the limits above anew.
const MOST_OBJECTS: usize = 100;
/// The values that a whole test may compute on the model. On a mutant it may compute ten times as many.
const MOST_WORK: usize = 50_000;
const MOST_SHOWN: usize = 40;

#[derive(Default)]
struct Reach {
    bodies: Vec<BodyId>,
    elements: Vec<Element>,
    work: usize,
}

impl Observer for Reach {
    fn enter(&mut self, body: BodyId) {
        if !self.bodies.contains(&body) {
            self.bodies.push(body);
        }
    }

    fn value(&mut self, _: &Node, value: &Value) {
        self.work += 1 + value.as_items().len();
    }

    fn uses(&mut self, elements: &[Element]) {
        self.elements.extend(elements);
    }
}

fn session(model: &Model) -> Session<Reach> {
    let mut session = Session::new(model.clone()).fork(model.clone(), Reach::default());
    session.set_limits(LIMITS);
    session
}

fn run_step(
    test: &ClassTest,
    index: usize,
    session: &mut Session<Reach>,
    most_work: usize,
) -> Result<(), Failure> {
    test.run_step(index, session)?;
    let stop = |message: String| {
        Err(Failure::Limit(
            Diagnostic::error(message)
                .at(test.steps[index].0.clone())
                .hint("a small state shows most mistakes"),
        ))
    };
    if session.state().handle_count() > MOST_OBJECTS {
        return stop(format!("a game's test makes at most {MOST_OBJECTS} objects"));
    }
    if session.observer.work > most_work {
        stop("this test computes too much for a game".into())
    } else {
        Ok(())
    }
}

pub fn passes(test: &ClassTest, model: &Model) -> bool {
    let mut session = session(model);
    (0..test.steps.len()).all(|index| run_step(test, index, &mut session, 10 * MOST_WORK).is_ok())
}

/// Each statement is a step, however many share a line.
fn statements(statement: &Statement) -> usize {
    let own = !matches!(statement.form, StatementForm::Block(..));
    usize::from(own) + statement.parts().0.into_iter().map(statements).sum::<usize>()
}

impl Classes {
    pub fn read(&self, source: &Source, most: u32) -> Result<Reading, Diagnostics> {
        let mut diagnostics = Diagnostics::default();
        let tests = ClassTest::read(self.model.schema(), source, &mut diagnostics);
        let test = only(diagnostics.or_value(tests)?)?;
        let steps = test.steps.iter().map(|(_, step)| match step {
            Step::Command { command: Command::Statement(statement), .. } => {
                statements(statement).max(1)
            }
            Step::Event { event: None, .. } => 0,
            _ => 1,
        });
        let steps = affordable(steps.sum(), most)?;
        if let Some((at, _)) = test
            .steps
            .iter()
            .find(|(_, step)| self.by_events && !matches!(step, Step::Event { .. }))
        {
            return Err(Diagnostic::error("this model is tested by events")
                .at(at.clone())
                .hint("a game on it has no `!`, `?` or `check`")
                .into());
        }
        let (mut session, mut covers, mut failure) = (session(&self.model), Vec::new(), None);
        for index in 0..test.steps.len() {
            match self.step(&test, index, &mut session, MOST_WORK) {
                (places, Ok(())) => covers.extend(places),
                (_, Err(Failure::Refused(why))) => {
                    failure = Some(
                        why.notes
                            .iter()
                            .take(1)
                            .fold(why.message.clone(), |text, note| format!("{text} ({note})")),
                    );
                    break;
                }
                (_, Err(other)) => return Err(other.into_diagnostic().into()),
            }
        }
        // A loop makes its objects no cheaper.
        let steps = affordable(session.state().handle_count(), most)?.max(steps);
        let spelt = test.steps.iter().map(|(at, _)| at.text().to_string()).collect();
        Ok(Reading { spelt, steps, covers, failure, runnable: Runnable::Steps(test) })
    }

    /// Runs a step, and gives the places that it comes to.
    fn step(
        &self,
        test: &ClassTest,
        index: usize,
        session: &mut Session<Reach>,
        most_work: usize,
    ) -> (Vec<String>, Result<(), Failure>) {
        let (model, mut places) = (session.model().clone(), Vec::new());
        let schema = model.schema();
        let around = |class: ClassId| {
            let own = self.model.schema();
            own.association_ids()
                .filter(move |&id| own[id].ends.iter().any(|end| own.inherits(class, end.class)))
        };
        if let Step::Event { event: Some(step), .. } = &test.steps[index].1 {
            let class = step.class();
            places.extend(
                schema[class].ancestors.iter().map(|&own| schema[own].name.text.to_string()),
            );
            places.extend(around(class).map(|id| self.association_place(id)));
            let taking_part = step.participants(schema, session.state());
            for ((table, events), life) in self.lives.iter().zip(&schema.behaviour.life_cycles) {
                let Some(event) =
                    step.event(schema).and_then(|event| events.binary_search(&event).ok())
                else {
                    continue;
                };
                let own = taking_part
                    .iter()
                    .filter(|&&object| session.state().class_of(object) == life.class);
                let states = own.filter_map(|&object| life.state_of(session.state(), object));
                let states: Vec<_> = states
                    .chain((step.creates() && class == life.class).then_some(life.start))
                    .collect();
                places.extend(states.into_iter().map(|state| table.cell_place((state, event))));
            }
        }
        let outcome = run_step(test, index, session, most_work);
        let (bodies, elements) = (
            std::mem::take(&mut session.observer.bodies),
            std::mem::take(&mut session.observer.elements),
        );
        places.extend(bodies.into_iter().map(|id| mutineer_class_mutation::body_name(&model, id)));
        places.extend(elements.into_iter().filter_map(|element| {
            Some(match element {
                Element::Class(id) => schema[id].name.text.to_string(),
                Element::Attribute(id) => schema[schema[id].class].name.text.to_string(),
                Element::Operation(id) => schema[schema[id].class].name.text.to_string(),
                Element::Association(id) if id.index() < self.model.schema().associations.len() => {
                    self.association_place(id)
                }
                _ => return None,
            })
        }));
        (places, outcome)
    }

    /// Up to the step at which the test fails, if it does.
    pub fn frames(&self, test: &ClassTest, model: &Model) -> Vec<Frame> {
        let mut session = session(model);
        let mut frames = vec![Frame { seen: "no objects".into(), holds: true, ..Frame::default() }];
        for (index, (location, step)) in test.steps.iter().enumerate() {
            let before = session.accepted();
            let (places, outcome) = self.step(test, index, &mut session, 10 * MOST_WORK);
            let seen = match (&outcome, step) {
                (Err(Failure::Refused(why)), _) => {
                    let seen =
                        why.message.rsplit_once("but saw ").map_or(&*why.message, |(_, seen)| seen);
                    why.notes
                        .iter()
                        .take(1)
                        .fold(seen.to_string(), |text, note| format!("{text}: {note}"))
                }
                (Err(Failure::Invalid(why) | Failure::Limit(why)), _) => why.message.clone(),
                (_, Step::Event { event: Some(_), .. } | Step::Command { .. }) => {
                    (if session.accepted() > before { "accepted" } else { "refused" }).into()
                }
                _ => "as expected".into(),
            };
            frames.push(Frame {
                step: location.text().into(),
                seen,
                holds: outcome.is_ok(),
                places,
                objects: objects(session.fork(model.clone(), ())),
            });
            if outcome.is_err() {
                break;
            }
        }
        frames
    }
}

/// A line for each object, with its state, its values and the objects that it is linked to.
fn objects(mut session: Session) -> Vec<String> {
    let (model, all) =
        (session.model().clone(), Vec::from_iter(session.state().objects().take(MOST_SHOWN)));
    let schema = model.schema();
    let lines = all.into_iter().map(|object| {
        let (state, class) = (session.state(), session.state().class_of(object));
        let mut facts = Vec::from_iter(
            schema
                .behaviour
                .life_cycle(class)
                .map(|_| format!("is {}", life_state(schema, state, object).join(" and "))),
        );
        let links = state
            .links()
            .filter(|link| link.objects().contains(&object))
            .flat_map(|link| link.objects().to_vec());
        let others: Vec<_> =
            links.filter(|&other| other != object).map(|other| state.name_of(other)).collect();
        let heading = format!("{} : {}", state.name_of(object), schema[class].name.text);
        for id in schema.all_attributes(class) {
            let value = session.attribute(object, id).ok().filter(|value| !value.is_undefined());
            facts.extend(value.map(|value| {
                format!("{} = {}", schema[id].name.text, session.shown(&value).brief())
            }));
        }
        facts.extend((!others.is_empty()).then(|| format!("with {}", others.join(", "))));
        std::iter::once(heading).chain(facts).collect::<Vec<_>>().join(" · ")
    });
    lines.collect()
}
