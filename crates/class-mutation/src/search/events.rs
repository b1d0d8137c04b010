//! Searches sequences of events. A changed life cycle is tried wherever the exploration comes to
//! its state, and any other mutant on whole sequences afterwards.

use std::collections::VecDeque;

use fastrand::Rng;
use mutineer_analysis::shrink;
use mutineer_class_models::{
    Change, ClassId, Edit, Model, Session, Target, default_role, life_state, object_named,
    with_masters,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::explore::{Events, Fire, Node, Novelty};
use super::scenario::MOST_LINES;
use super::{Effort, Found, LIMITS, Rival};
use crate::judge::fresh;

/// How many different sequences are kept that end in one event.
const TRAILS_FOR_EACH: usize = 60;
const TRIES_FOR_EACH: usize = 400;

struct Searcher<'a> {
    model: &'a Model,
    events: Events<'a>,
    random: Rng,
}

/// For each step, whether it was accepted and the states of the objects after it; and whether the
/// lower bounds hold at the end.
#[derive(PartialEq)]
struct Run(Vec<(bool, Vec<(u32, String)>)>, bool);

pub(super) fn search(model: &Model, rivals: &[Rival], effort: &Effort) -> Vec<Option<Found>> {
    let schema = model.schema();
    let mut searcher =
        Searcher { model, events: Events::of(schema), random: Rng::with_seed(effort.seed) };
    let (mut results, mut tries, mut by_cell) =
        (vec![None; rivals.len()], vec![0; rivals.len()], FxHashMap::<_, Vec<_>>::default());
    let counted = rivals
        .iter()
        .map(|rival| new_bound(model, rival.edits.as_deref().unwrap_or_default()))
        .max()
        .unwrap_or(0);
    let is_local = |rival: &Rival| {
        rival
            .edits
            .as_ref()
            .is_some_and(|edits| edits.iter().all(|edit| matches!(edit, Edit::Transition { .. })))
    };
    for (index, rival) in rivals.iter().enumerate().filter(|(_, rival)| is_local(rival)) {
        for edit in rival.edits.iter().flatten() {
            let Edit::Transition { state, methods, .. } = edit else { continue };
            let method = &schema.behaviour.methods[methods[0]];
            by_cell.entry((method.class, *state, method.event)).or_default().push(index);
        }
    }
    let (mut trails, mut kinds_of_trail) =
        (vec![Vec::new(); searcher.events.kinds.len()], FxHashSet::default());
    let (mut novelty, mut queues) = (Novelty::default(), [VecDeque::new(), VecDeque::new()]);
    queues[1].push_back(Node {
        steps: Vec::new(),
        session: fresh(model, LIMITS),
        objects: Vec::new(),
    });
    for _ in 0..effort.patience / 2 {
        let Some(node) = queues[1].pop_front().or_else(|| queues[0].pop_front()) else { break };
        let facts = node.facts(model, counted);
        for fire in searcher.events.attempts(&node, &mut searcher.random) {
            let (Some((source, step)), kind) =
                (searcher.events.step(&fire), &searcher.events.kinds[fire.kind])
            else {
                continue;
            };
            let mut session = node.session.fork(model.clone(), ());
            let (is_accepted, steps) = (session.fire(&source, &step).is_ok(), || {
                [&node.steps[..], std::slice::from_ref(&fire)].concat()
            });
            for &index in cells(model, &node, &fire, kind.class)
                .into_iter()
                .filter_map(|(class, state)| by_cell.get(&(class, state, kind.event?)))
                .flatten()
            {
                if results[index].is_some()
                    || tries[index] > TRIES_FOR_EACH * (1 + effort.patience / Effort::PATIENCE)
                {
                    continue;
                }
                tries[index] += 1;
                let mut other = node.session.fork(rivals[index].model.clone(), ());
                let count = node.objects.len() as u32 + 1;
                if other.fire(&source, &step).is_ok() != is_accepted
                    || states(&other, count) != states(&session, count)
                {
                    results[index] = searcher.witness(steps(), &rivals[index].model);
                }
            }
            let nearby: Vec<_> = facts
                .iter()
                .filter(|fact| {
                    fact.0 == kind.class
                        || fact.2.is_some_and(|(id, ..)| {
                            schema[id].ends.iter().any(|end| schema.inherits(kind.class, end.class))
                        })
                })
                .copied()
                .collect();
            let trails = &mut trails[fire.kind];
            if trails.len() < TRAILS_FOR_EACH
                && kinds_of_trail.insert((fire.kind, is_accepted, fire.pointers.len(), nearby))
            {
                trails.push((steps(), is_accepted));
            }
            if is_accepted && node.steps.len() < MOST_LINES {
                let next = node.after(&fire, session);
                if let Some(rank) = novelty.of(&next.facts(model, counted)).checked_sub(1) {
                    queues[rank].push_back(next);
                }
            }
        }
    }
    for (rival, result) in rivals.iter().zip(&mut results).filter(|(rival, _)| !is_local(rival)) {
        *result = searcher.whole_sequences(rival, &trails).into_iter().find_map(|steps| {
            searcher.differ(&steps, &rival.model).then(|| searcher.witness(steps, &rival.model))?
        });
    }
    results
}

/// The largest upper bound that edits put where the model has none. The model gives no reason to count that far.
pub(super) fn new_bound(model: &Model, edits: &[Edit]) -> u32 {
    let schema = model.schema();
    let bounds = edits.iter().filter_map(|edit| {
        let Edit::Change(Target::Association(name), Change::Multiplicity(end, bounds)) = edit
        else {
            return None;
        };
        let old = &schema[schema.find_association(schema.root(), name)?].ends[*end];
        bounds.most().filter(|&most| most > 1 && old.multiplicity.most().is_none())
    });
    bounds.max().unwrap_or(0)
}

/// The classes and states of the objects that may take part in an event.
fn cells(model: &Model, node: &Node, fire: &Fire, class: ClassId) -> Vec<(ClassId, usize)> {
    let (schema, state) = (model.schema(), node.session.state());
    let mut cells = Vec::from_iter(
        schema
            .behaviour
            .life_cycle(class)
            .filter(|_| fire.binds.is_some())
            .map(|life| (class, life.start)),
    );
    let pointed = fire.pointers.iter().map(|&(_, object)| node.objects[object as usize]);
    cells.extend(with_masters(schema, state, pointed).into_iter().filter_map(|object| {
        let class = state.class_of(object);
        Some((class, schema.behaviour.life_cycle(class)?.state_of(state, object)?))
    }));
    cells
}

/// Of the objects with the first numbers.
fn states(session: &Session, count: u32) -> Vec<(u32, String)> {
    let (schema, state) = (session.model().schema(), session.state());
    (0..count)
        .filter_map(|number| {
            Some((
                number,
                life_state(schema, state, object_named(state, &format!("o{number}"))?)[0]
                    .to_string(),
            ))
        })
        .collect()
}

fn object_count(steps: &[Fire]) -> u32 {
    steps.iter().filter_map(|fire| fire.binds).max().map_or(0, |last| last + 1)
}

impl Searcher<'_> {
    fn run(&self, steps: &[Fire], model: &Model) -> Run {
        let (mut session, count) = (fresh(model, LIMITS), object_count(steps));
        let has_states = !model.schema().behaviour.life_cycles.is_empty();
        let seen = steps
            .iter()
            .map(|fire| {
                (
                    self.events.fire(fire, &mut session),
                    states(&session, if has_states { count } else { 0 }),
                )
            })
            .collect();
        Run(seen, session.check_associations().is_ok_and(|unmet| unmet.is_empty()))
    }

    fn differ(&self, steps: &[Fire], other: &Model) -> bool {
        !steps.is_empty() && self.run(steps, self.model) != self.run(steps, other)
    }

    /// The sequences that end in an event of a class that the mutant concerns: as they are, without
    /// a pointer, and with an older master that ends afterwards.
    fn whole_sequences(&self, rival: &Rival, trails: &[Vec<(Vec<Fire>, bool)>]) -> Vec<Vec<Fire>> {
        let (schema, mut classes, mut masters) = (self.model.schema(), Vec::new(), Vec::new());
        let class = |name: &str| schema.find_class(schema.root(), name);
        for edit in rival.edits.iter().flatten() {
            match edit {
                Edit::AddDependency { master, dependent } => {
                    classes.extend(class(dependent));
                    masters.extend(class(master));
                }
                Edit::Change(Target::Association(name), _) => classes.extend(
                    schema
                        .find_association(schema.root(), name)
                        .into_iter()
                        .flat_map(|id| &schema[id].ends)
                        .map(|end| end.class),
                ),
                Edit::Change(Target::Attribute(name, _), _)
                | Edit::Transition { class: name, .. } => classes.extend(class(name)),
                _ => {}
            }
        }
        let of = |classes: &[ClassId]| {
            let kinds = self.events.kinds.iter().zip(trails).filter(|(kind, _)| {
                classes.iter().any(|&class| schema.inherits(kind.class, class))
                    || rival.edits.is_none()
            });
            let mut all: Vec<_> = kinds
                .flat_map(|(kind, trails)| {
                    trails
                        .iter()
                        .map(move |(steps, is_accepted)| (steps, kind.creates, *is_accepted))
                })
                .collect();
            all.sort_by_key(|(steps, ..)| steps.len());
            all
        };
        let own = of(&classes);
        let mut all: Vec<_> = own.iter().map(|(steps, ..)| (*steps).clone()).collect();
        for (steps, ..) in
            own.iter().filter(|(_, creates, is_accepted)| *creates && *is_accepted).take(8)
        {
            all.extend((0..steps[steps.len() - 1].pointers.len()).map(|pointer| {
                let mut steps = (*steps).clone();
                steps.last_mut().into_iter().for_each(|last| _ = last.pointers.remove(pointer));
                steps
            }));
            for (spare, ..) in of(&masters)
                .into_iter()
                .filter(|(_, creates, is_accepted)| !creates && *is_accepted)
                .take(20)
            {
                let (shift, (last, first)) =
                    (object_count(spare), spare.split_last().expect("a trail has a step"));
                let shifted = steps.iter().map(|fire| Fire {
                    kind: fire.kind,
                    pointers: fire
                        .pointers
                        .iter()
                        .map(|&(at, object)| (at, object + shift))
                        .collect(),
                    binds: fire.binds.map(|object| object + shift),
                });
                all.push(first.iter().cloned().chain(shifted).chain([last.clone()]).collect());
            }
        }
        all
    }

    /// Shrinks a sequence, and writes it with the outcomes that the model gives.
    fn witness(&self, steps: Vec<Fire>, other: &Model) -> Option<Found> {
        let is_bound = |steps: &[Fire]| {
            steps.iter().enumerate().all(|(index, fire)| {
                fire.pointers
                    .iter()
                    .all(|(_, object)| steps[..index].iter().any(|own| own.binds == Some(*object)))
            })
        };
        let mut steps = shrink(steps, |steps| is_bound(steps) && self.differ(steps, other));
        let mut random = self.random.clone();
        // Lower bounds count at the last outcome, so they may have to be met before it tells anything.
        for _ in 0..8 {
            if let Some(found) = Some(self.written(&steps, other))
                .filter(|found| found.tells_apart(self.model, other, true))
            {
                return Some(found);
            }
            let mut session = fresh(self.model, LIMITS);
            steps.iter().for_each(|fire| _ = self.events.fire(fire, &mut session));
            let any = session.state().objects().next()?;
            let objects = (0..object_count(&steps))
                .map(|number| object_named(session.state(), &format!("o{number}")).unwrap_or(any))
                .collect();
            let node = Node { steps: Vec::new(), session, objects };
            let unmet = |fire: &Fire| {
                let mut session = node.session.fork(self.model.clone(), ());
                self.events
                    .fire(fire, &mut session)
                    .then(|| session.check_associations().map_or(usize::MAX, |unmet| unmet.len()))
            };
            let attempts = self
                .events
                .attempts(&node, &mut random)
                .into_iter()
                .filter(|fire| fire.binds.is_some());
            steps.push(
                attempts
                    .filter_map(|fire| Some((unmet(&fire)?, fire)))
                    .min_by_key(|(unmet, _)| *unmet)?
                    .1,
            );
        }
        None
    }

    fn written(&self, steps: &[Fire], other: &Model) -> Found {
        let (schema, Run(seen, bounds_hold), Run(theirs, _)) =
            (self.model.schema(), self.run(steps, self.model), self.run(steps, other));
        let class_of = |object| {
            steps
                .iter()
                .find(|fire| fire.binds == Some(object))
                .map(|fire| self.events.kinds[fire.kind].class)
        };
        let name = |object: u32| {
            let alike: Vec<_> = steps
                .iter()
                .filter_map(|fire| fire.binds)
                .filter(|&own| class_of(own) == class_of(object))
                .collect();
            let stem = class_of(object).map_or("it".into(), |class| {
                default_role(&schema[class].name.text).replace(|c: char| !c.is_alphanumeric(), "")
            });
            if alike.len() > 1 {
                format!("{stem}{}", 1 + alike.iter().position(|&own| own == object).unwrap_or(0))
            } else {
                stem
            }
        };
        let (mut lines, mut claim) = (Vec::new(), None);
        for (index, (fire, ((is_accepted, states), (also, their_states)))) in
            steps.iter().zip(seen.iter().zip(&theirs)).enumerate()
        {
            let text = self.events.text(fire, &name);
            let (event, is_last) =
                (text.split('[').next().unwrap_or_default(), index + 1 == steps.len());
            let moved = states
                .iter()
                .find(|state| *also && !their_states.contains(state))
                .map(|(object, state)| (name(*object), mutineer_syntax::notation::quote(state)));
            let (outcome, words) = match moved {
                _ if !is_accepted => ("failure".to_string(), format!("{event} is refused")),
                _ if is_last && !bounds_hold => {
                    ("failure".into(), format!("a lower bound is unmet after {event}"))
                }
                Some((object, state)) => {
                    (format!("{object} is {state}"), format!("{event} leaves {object} {state}"))
                }
                None => ("success".into(), format!("{event} is accepted")),
            };
            let is_telling = is_accepted != also || outcome.contains(' ') || is_last;
            let precedes_failure = seen.get(index + 1).is_some_and(|(next, _)| !next)
                || (index + 2 == steps.len() && !bounds_hold);
            lines.push(if is_telling || precedes_failure || !is_accepted {
                format!("{text} => {outcome}")
            } else {
                text.clone()
            });
            let before = index.checked_sub(1).map(|before| {
                format!(
                    " after {}",
                    self.events.text(&steps[before], &name).split('[').next().unwrap_or_default()
                )
            });
            claim =
                claim
                    .or(is_telling
                        .then(|| words + &before.filter(|_| bounds_hold).unwrap_or_default()));
        }
        Found::new(claim.unwrap_or_default(), lines)
    }
}
