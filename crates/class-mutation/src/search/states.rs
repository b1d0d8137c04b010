//! Searches small object states. Candidates that make the model's evaluation do something new are
//! kept and changed further, and each is tried on every mutant that still survives.

use std::cell::Cell;

use fastrand::Rng;
use mutineer_analysis::shrink;
use mutineer_class_models::declaration::Syntax;
use mutineer_class_models::ocl::ast::Form;
use mutineer_class_models::{BodyId, Edit, Element, Model, Ownership, Value};
use rustc_hash::FxHashSet;

use super::aim::Aim;
use super::line::Seen;
use super::moves::Mover;
use super::scenario::{MOST_LINES, Played, Scenario};
use super::{Effort, Found, Rival};

const STARTS: usize = 12;
const MOST_KEPT: usize = 600;
/// A multiplicity's witness has as many objects as its bound.
const MOST_FILLED: usize = 120;
/// A reader expects ordinary values, and a multiplicity to be checked rather than navigated, so
/// the first candidates count only if they are like that.
const CHOOSY: usize = 1_500;
/// A rival that is only slow seems to differ again and again, and each time is costly to clear.
const MOST_FALSE_ALARMS: usize = 5;
const REPAIRS: usize = 120;
/// Computing this many values counts as one more candidate, so a costly model takes no longer.
const WORK_OF_A_CANDIDATE: usize = 2_000;

struct Searcher<'a> {
    model: &'a Model,
    aim: Aim,
    uses: Vec<Element>,
    constants: Vec<Value>,
    random: Rng,
    work: Cell<usize>,
}

pub(super) fn search(
    model: &Model,
    aim: Aim,
    rivals: &[Rival],
    effort: &Effort,
) -> Vec<Option<Found>> {
    let mut searcher = Searcher::new(model, aim, rivals, effort.seed);
    let (mut results, mut kept, mut features, mut paths) = (
        vec![None; rivals.len()],
        Vec::<Played>::new(),
        FxHashSet::default(),
        FxHashSet::default(),
    );
    let blank = Played::blank(model);
    let mut seeds = searcher.seeds(&blank);
    let (again, mut false_alarms) = (seeds.clone(), vec![0; rivals.len()]);
    let (mut tried, mut deadline) = (0, effort.patience);
    while searcher.spent(tried) < deadline && results.contains(&None) {
        tried += 1;
        if tried == CHOOSY + 1 {
            seeds.clone_from(&again);
        }
        let candidate = seeds.pop().unwrap_or_else(|| {
            let first = if searcher.random.bool() { kept.len().saturating_sub(8) } else { 0 };
            match kept.is_empty() || searcher.random.u32(..50) == 0 {
                true => searcher.changed(&blank, Mover::start),
                false => {
                    let parent = &kept[searcher.random.usize(first..kept.len())];
                    searcher.changed(parent, |mover| {
                        (0..mover.random.usize(1..4)).for_each(|_| mover.step())
                    })
                }
            }
        });
        let Some(played) = searcher.play(candidate) else { continue };
        for index in (0..rivals.len()).filter(|_| played.trace.nulls == 0 || tried > CHOOSY) {
            if results[index].is_some()
                || false_alarms[index] == MOST_FALSE_ALARMS
                || !played.parts_from(&rivals[index]).is_some_and(|look| {
                    look == 0 || tried > CHOOSY || !matches!(aim, Aim::Association(_))
                })
            {
                continue;
            }
            if searcher.settle(&played, index, rivals, &mut results) {
                deadline = searcher.spent(tried) + effort.patience;
            } else {
                false_alarms[index] += 1;
            }
        }
        let new_features =
            played.trace.features.iter().filter(|feature| features.insert(**feature)).count();
        let is_new = new_features > 0
            || (kept.len() < MOST_KEPT && (paths.insert(played.trace.path) || tried % 40 == 0));
        if (is_new || kept.len() < STARTS)
            && played.scenario.before.len() + played.scenario.during.len() <= MOST_LINES
        {
            kept.push(played);
        }
    }
    results
}

fn literals(model: &Model, bodies: &[BodyId]) -> Vec<Value> {
    let roots = bodies.iter().filter_map(|&body| {
        if let Syntax::Expression(root) = &model.body(body).syntax { Some(root) } else { None }
    });
    let (mut waiting, mut found) = (Vec::from_iter(roots), Vec::new());
    while let Some(node) = waiting.pop() {
        waiting.extend(&node.operands);
        found.extend(if let Form::Literal(value) = &node.form {
            Some(value.clone())
        } else {
            None
        });
    }
    found
}

impl<'a> Searcher<'a> {
    fn new(model: &'a Model, aim: Aim, rivals: &[Rival], seed: u64) -> Self {
        let (bodies, mut uses) = aim.closure(model);
        let schema = model.schema();
        if let Aim::Association(id) = aim {
            // A part may have its second whole, or close a cycle, through another of these.
            uses.extend(
                schema
                    .association_ids()
                    .filter(|&other| other != id && schema[other].ownership != Ownership::None)
                    .map(Element::Association),
            );
            uses.extend(vec![Element::Association(id); uses.len()]);
        }
        let mut constants = literals(model, &bodies);
        for rival in rivals.iter().filter(|own| {
            own.edits
                .as_ref()
                .is_some_and(|edits| edits.iter().all(|edit| matches!(edit, Edit::Text { .. })))
        }) {
            let own = literals(&rival.model, &bodies);
            constants
                .extend(Vec::from_iter(own.into_iter().filter(|value| !constants.contains(value))));
        }
        Searcher { model, aim, uses, constants, random: Rng::with_seed(seed), work: Cell::new(0) }
    }

    fn spent(&self, tried: usize) -> usize {
        tried + self.work.get() / WORK_OF_A_CANDIDATE
    }

    fn changed<'s>(
        &'s mut self,
        parent: &'s Played,
        change: impl FnOnce(&mut Mover<'s>),
    ) -> Scenario {
        let mut mover =
            Mover::new(self.model, self.aim, &self.uses, &self.constants, &mut self.random, parent);
        change(&mut mover);
        mover.scenario
    }

    fn play(&self, scenario: Scenario) -> Option<Played> {
        scenario.play(self.model, self.aim, &self.uses, &self.work)
    }

    /// The first candidates, with the first one last: for an association, each bound and its neighbours.
    fn seeds(&mut self, blank: &Played) -> Vec<Scenario> {
        let linked = if self.aim.operation().is_some() { STARTS / 2 } else { 0 };
        let mut seeds: Vec<_> =
            (0..linked).map(|_| self.changed(blank, Mover::start_linked)).collect();
        seeds.extend((0..STARTS).map(|_| self.changed(blank, Mover::start)));
        if let Aim::Association(id) = self.aim {
            let ends = &self.model.schema()[id].ends;
            for (to, end) in ends.iter().enumerate() {
                let bounds = [0, end.multiplicity.least(), end.multiplicity.most().unwrap_or(1)]
                    .map(|bound| bound as usize);
                for count in bounds
                    .into_iter()
                    .flat_map(|bound| [bound.saturating_sub(1), bound, bound + 1])
                    .filter(|&count| count <= MOST_FILLED)
                {
                    seeds.push(self.changed(blank, |mover| {
                        mover.fill(id, to, &mut vec![None; ends.len()], count)
                    }));
                }
            }
        }
        seeds
    }

    /// As short as it can be while `holds`.
    fn shrunk(&self, played: &Played, holds: impl Fn(&Played) -> bool) -> Option<Played> {
        let lines = played
            .scenario
            .before
            .iter()
            .map(|line| (false, line.clone()))
            .chain(played.scenario.during.iter().map(|line| (true, line.clone())));
        let with = |lines: &[(bool, super::line::Line)]| {
            let part = |is_during| {
                lines
                    .iter()
                    .filter(|(own, _)| *own == is_during)
                    .map(|(_, line)| line.clone())
                    .collect()
            };
            self.play(Scenario {
                before: part(false),
                during: part(true),
                ..played.scenario.clone()
            })
        };
        let is_as_good = |short: Played| short.trace.nulls <= played.trace.nulls && holds(&short);
        with(&shrink(lines.collect(), |lines| with(lines).is_some_and(is_as_good)))
    }

    /// A state like this one in which nothing else is violated, if one lies near.
    fn repaired(&mut self, played: &Played, rival: &Rival) -> Option<Played> {
        let schema = self.model.schema();
        let own = match self.aim {
            Aim::Invariant(id) => schema.invariant_name(id),
            Aim::Association(id) => format!("{}::", schema[id].name.text),
            _ => return None,
        };
        let others = |played: &Played| match &played.probe[0].1 {
            Seen::Value(names) => names.strip_prefix("violates ").map_or(Vec::new(), |names| {
                names.split(", ").filter(|name| !name.starts_with(&own)).map(String::from).collect()
            }),
            _ => Vec::new(),
        };
        let mut best = self
            .play(Scenario { checks_all: true, ..played.scenario.clone() })
            .filter(|played| played.parts_from(rival).is_some())?;
        for _ in 0..REPAIRS {
            let violated = others(&best);
            let Some(name) = self.random.choice(&violated) else { break };
            let association = name.split_once("::").and_then(|(name, role)| {
                let id = schema
                    .find_association(schema.root(), name)
                    .filter(|&id| schema[id].is_plain())?;
                Some((id, schema[id].ends.iter().position(|end| end.role.text == role)?))
            });
            let candidate = self.changed(&best, |mover| match association {
                Some((id, to)) => mover.complete(id, to),
                None => mover.step(),
            });
            let is_better = |played: &Played| {
                others(played).len() <= violated.len()
                    && played.scenario.before.len() <= 30
                    && played.parts_from(rival).is_some()
            };
            best = self.play(candidate).filter(is_better).unwrap_or(best);
        }
        let is_sound =
            |played: &Played| others(played).is_empty() && played.parts_from(rival).is_some();
        is_sound(&best)
            .then(|| self.shrunk(&best, is_sound))?
            .filter(|sound| sound.scenario.before.len() <= played.scenario.before.len() + 8)
    }

    /// Makes a witness of a candidate, and gives it to every rival that it tells on.
    fn settle(
        &mut self,
        played: &Played,
        index: usize,
        rivals: &[Rival],
        results: &mut [Option<Found>],
    ) -> bool {
        let Some(short) = self.shrunk(played, |played| played.parts_from(&rivals[index]).is_some())
        else {
            return false;
        };
        for witness in self.repaired(&short, &rivals[index]).iter().chain([&short]) {
            for (rival, result) in
                rivals.iter().zip(&mut *results).filter(|(_, result)| result.is_none())
            {
                // Only the rival that it was found for is worth a long run.
                let is_patient = std::ptr::eq(rival, &rivals[index]);
                *result = witness
                    .parts_from(rival)
                    .filter(|&look| {
                        is_patient || look == 0 || !matches!(self.aim, Aim::Association(_))
                    })
                    .into_iter()
                    .flat_map(|telling| witness.found(telling, self.model, self.aim))
                    .find(|found| found.tells_apart(self.model, &rival.model, is_patient));
            }
            if results[index].is_some() {
                return true;
            }
        }
        false
    }
}
