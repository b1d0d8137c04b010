//! A test's run on the model itself: what each step reaches, and the moments before those steps.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use mutineer_class_models::{
    BodyId, ClassId, ClassTest, Element, Failure, Limits, Model, Node, Observer, Session, Step,
    Value,
};

use mutineer_syntax::Diagnostic;

use super::impact::Impact;
use super::{Test, fresh, run_from};

/// How many values the copies of one test's states may take in all.
const MOST_KEPT: usize = 2_000_000;
/// A mutant may work this many times as long as the model, and this long in any case.
const TIMEOUT_FACTOR: u64 = 100;
const LEAST_BUDGET: u64 = 200_000;

#[derive(Default)]
pub(super) struct Reach {
    pub bodies: Vec<BodyId>,
    pub elements: Vec<Element>,
    /// For an event: which, and the states of the life cycles before it.
    pub event: Option<usize>,
    pub states: Vec<(ClassId, usize)>,
    /// Whether it is a command that only names objects and values, and so navigates nothing.
    pub is_flat: bool,
    work: u64,
}

impl Observer for Reach {
    fn enter(&mut self, body: BodyId) {
        if !self.bodies.contains(&body) {
            self.bodies.push(body);
        }
    }

    fn value(&mut self, _: &Node, value: &Value) {
        self.work += 1 + value.as_items().len() as u64;
    }

    fn uses(&mut self, elements: &[Element]) {
        self.elements.extend(elements);
        self.work += elements.len() as u64;
    }
}

struct Moment {
    session: Session,
    /// A copy with a state of its own, since taking one step back costs less than copying again.
    spare: Mutex<Option<Session>>,
}

impl Moment {
    fn try_out(
        &self,
        model: &Model,
        limits: Limits,
        step: impl FnOnce(&mut Session) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let spare = || self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let taken = spare().take();
        let mut session = taken.unwrap_or_else(|| self.session.fork(model.clone(), ()));
        session.replace_model(model.clone());
        session.set_limits(limits);
        let outcome = step(&mut session);
        session.return_to(&self.session);
        *spare() = Some(session);
        outcome
    }
}

/// Nobody reads why a mutant fails.
fn differs() -> Failure {
    Failure::Refused(Diagnostic::error(""))
}

pub(super) struct Baseline {
    pub reach: Vec<Reach>,
    /// The session before some of the steps, ascending.
    moments: Vec<(usize, Moment)>,
    pub limits: Limits,
}

impl Baseline {
    pub fn of(test: &Test, model: &Model) -> Result<Baseline, Failure> {
        let (schema, most) = (model.schema(), Limits::default());
        let mut baseline = Baseline { reach: Vec::new(), moments: Vec::new(), limits: most };
        let Test::Steps(test) = test else { return test.run(model, most).map(|()| baseline) };
        let (mut session, mut kept) = (fresh(model, most).fork(model.clone(), Reach::default()), 0);
        for (index, (_, step)) in test.steps.iter().enumerate() {
            if let Step::Event { event: Some(event), .. } = step {
                let state = session.state();
                let states = state.objects().filter_map(|object| {
                    Some((
                        state.class_of(object),
                        schema
                            .behaviour
                            .life_cycle(state.class_of(object))?
                            .state_of(state, object)?,
                    ))
                });
                let mut states: Vec<_> = states
                    .chain(schema.behaviour.life_cycles.iter().map(|life| (life.class, life.start)))
                    .collect();
                states.sort_unstable();
                states.dedup();
                (session.observer.event, session.observer.states) = (event.event(schema), states);
            }
            if let Step::Command { command, .. } = step {
                session.observer.is_flat = command.is_flat();
            }
            // A command that enters no body is reached only by mutants that fail on it at once.
            let is_worth_keeping = match step {
                Step::Command { command, .. } => command.may_call(),
                _ => true,
            };
            if is_worth_keeping && kept < MOST_KEPT {
                kept += session.state().weight();
                baseline.moments.push((
                    index,
                    Moment { session: session.fork(model.clone(), ()), spare: Mutex::default() },
                ));
            }
            test.run_step(index, &mut session)?;
            baseline.reach.push(std::mem::take(&mut session.observer));
        }
        let work = baseline
            .reach
            .iter()
            .map(|own| own.work)
            .max()
            .unwrap_or(0)
            .saturating_mul(TIMEOUT_FACTOR)
            .max(LEAST_BUDGET);
        baseline.limits = Limits {
            steps: work.min(most.steps),
            allocation: work.saturating_mul(20).min(most.allocation),
            ..most
        };
        Ok(baseline)
    }

    /// A step that only looks, or whose guards alone have changed, leaves the mutant in the model's
    /// state, so the run can skip to the next one that reaches it.
    pub fn replay(
        &self,
        test: &ClassTest,
        reaching: impl Iterator<Item = usize>,
        impact: &Impact,
        model: &Model,
    ) -> Result<(), Failure> {
        for index in reaching {
            let moment = self.moments[..self.moments.partition_point(|(own, _)| *own <= index)]
                .last()
                .filter(|_| impact.keeps_states);
            let Some((first, moment)) = moment else {
                return run_from(test, 0, fresh(model, self.limits));
            };
            if impact.only_guards
                && *first == index
                && matches!(test.steps[index].1, Step::Command { .. })
            {
                moment.try_out(model, self.limits, |session| test.run_step(index, session))?;
                continue;
            }
            let mut session = moment.session.fork(model.clone(), ());
            session.set_limits(self.limits);
            match &test.steps[index].1 {
                Step::Check { only, ignored, violated } if *first == index => {
                    if let Some(name) = impact.only_invariant.as_ref().filter(|_| only.is_empty()) {
                        let id = model.schema().find_invariant(name);
                        if ignored.contains(name)
                            || session.check_invariants(id.as_slice())?.is_valid()
                                != violated.contains(name)
                        {
                            continue;
                        }
                        return Err(differs());
                    }
                    if impact.only_structure && only.is_empty() {
                        let seen: BTreeSet<_> =
                            session.check_structure()?.into_iter().map(|own| own.name).collect();
                        if violated
                            .iter()
                            .filter(|name| model.schema().find_invariant(name).is_none())
                            .eq(&seen)
                        {
                            continue;
                        }
                        return Err(differs());
                    }
                    test.run_step(index, &mut session)?;
                }
                Step::Query(..) if *first == index => test.run_step(index, &mut session)?,
                _ => return run_from(test, *first, session),
            }
        }
        Ok(())
    }
}
