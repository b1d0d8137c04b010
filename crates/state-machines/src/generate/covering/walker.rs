//! Builds tests greedily: it tries some random ways to go on, and takes the one that meets the
//! most goals for each step.

use fastrand::Rng;

use super::goals::{Goal, Goals};
use super::walk::Walk;
use crate::generate::{LONG_TEST, Word};
use crate::observed::Observed;

const FAR: u16 = u16::MAX;
/// How many steps a trial looks past the first goal that it meets.
const HORIZON: usize = 8;
/// Added to a trial's length when it is rated, or one quick goal would always beat a good walk.
const PATIENCE: f32 = 10.0;
/// How often a trial uses a cell with goals although it has strays to follow.
const EAGERNESS: f32 = 0.6;

const FEW_TRIALS: usize = 4;

#[derive(Default)]
struct Trial {
    /// The best gain for each step, over all starts of the walk.
    rate: f32,
    /// The steps taken when the first goal is met, and the last.
    first_goal: usize,
    last_goal: usize,
}

pub(super) struct Walker<'a> {
    observed: &'a Observed,
    pub goals: Goals,
    pub rng: Rng,
    /// How many ways to go on are tried each time.
    pub trials: usize,
    /// The work after which no further way is tried.
    pub allowance: u64,
    pub work: u64,
    predecessors: Vec<Vec<u32>>,
    /// For each state, how far every state is from it; filled on first use.
    distances: Vec<Vec<u16>>,
    trial: Walk,
}

impl<'a> Walker<'a> {
    pub fn new(observed: &'a Observed, goals: Goals, seed: u64, trials: usize) -> Self {
        Walker {
            observed,
            goals,
            rng: Rng::with_seed(seed),
            trials,
            allowance: 0,
            work: 0,
            predecessors: observed.table.predecessors(),
            distances: vec![Vec::new(); observed.table.states],
            trial: Walk::default(),
        }
    }

    /// Follows `start`, goes on while that beats starting afresh, and drops the steps after the
    /// last that met a goal. From an empty start it meets at least one pending goal.
    pub fn extend(&mut self, start: &[usize]) -> Word {
        let mut walk = Walk::new(&self.observed.table);
        let (mut word, mut useful) = (Word::new(), 0);
        let mut next = start.to_vec();
        let mut met = Vec::new();
        loop {
            for &event in &next {
                let pending = Some(&self.goals);
                self.work +=
                    walk.step(&self.observed.table, event, pending, |g| met.push(g)) as u64;
                word.push(event);
                useful = if met.is_empty() { useful } else { word.len() };
                met.drain(..).for_each(|goal| self.goals.set(goal, false));
            }
            let wander = word.len() < LONG_TEST;
            next = self.plan(&walk, wander);
            if next.is_empty() && word.is_empty() {
                next = self.witness();
            }
            if next.is_empty() {
                word.truncate(useful);
                return word;
            }
        }
    }

    fn witness(&self) -> Word {
        let Observed { table, access, .. } = self.observed;
        let Some(&state) = self.goals.open_states().first() else { return Word::new() };
        let event = self.goals.open_events(state)[0];
        let target = self.goals.targets(table.cell(state, event)).next().unwrap_or_default();
        let ending = self.observed.separator(table.next(state, event), target as usize);
        [access.word(state), vec![event], ending].concat()
    }

    /// The best trial, which is empty if none meets a goal: up to its first goal or, if there was
    /// no time for all trials, up to its last. Without `wander`, only the present strays count.
    fn plan(&mut self, walk: &Walk, wander: bool) -> Word {
        let deadline = self.work + self.allowance;
        let (mut best, mut word) = (Trial::default(), Word::new());
        let mut planned = Word::new();
        for number in 1..=self.trials {
            let trial = self.try_out(walk, wander, &mut word);
            let stuck = word.is_empty();
            if trial.rate > best.rate {
                best = trial;
                std::mem::swap(&mut planned, &mut word);
            }
            if stuck || self.work > deadline {
                best.first_goal =
                    if number < FEW_TRIALS { best.last_goal } else { best.first_goal };
                break;
            }
        }
        planned.truncate(best.first_goal);
        planned
    }

    /// Walks on at random. A cell's goals are worth 1 together, since what counts is not having to
    /// come back.
    fn try_out(&mut self, from: &Walk, wander: bool, word: &mut Word) -> Trial {
        let table = &self.observed.table;
        let mut walk = std::mem::take(&mut self.trial);
        walk.reset_to(from);
        word.clear();
        let (mut heading, mut focus, mut used) = (None, None, Vec::new());
        let (mut gain, mut trial) = (0.0, Trial::default());
        while (gain == 0.0 || word.len() < trial.first_goal + HORIZON)
            && word.len() <= 2 * table.states
            && Some(walk.state) != table.end
        {
            let Some(event) = self.choose(&walk, wander, &used, &mut heading, &mut focus) else {
                break;
            };
            let cell = table.cell(walk.state, event);
            let joins = wander && self.goals.left(cell) > 0 && !used.contains(&cell);
            used.extend(joins.then_some(cell));
            let before = gain;
            let worth = |goal: Goal| gain += 1.0 / self.goals.left(goal.cell as usize) as f32;
            self.work += 8 + walk.step(table, event, joins.then_some(&self.goals), worth) as u64;
            word.push(event);
            if gain > before {
                trial.first_goal = if before == 0.0 { word.len() } else { trial.first_goal };
                trial.last_goal = word.len();
                trial.rate = trial.rate.max(gain / (word.len() as f32 + PATIENCE));
            }
        }
        self.trial = walk;
        trial
    }

    /// The next event of a trial: one that exposes a stray, uses a cell with goals, or leads to one.
    fn choose(
        &mut self,
        walk: &Walk,
        wander: bool,
        used: &[usize],
        heading: &mut Option<usize>,
        focus: &mut Option<Goal>,
    ) -> Option<usize> {
        let Observed { table, .. } = self.observed;
        let first = self.rng.usize(..table.events.max(1));
        let is_open = |goals: &Goals, event: usize| {
            let cell = table.cell(walk.state, event);
            wander && goals.left(cell) > 0 && !used.contains(&cell)
        };
        let open = self.rng.choice(self.goals.open_events(walk.state)).copied();
        let open = open.filter(|&event| is_open(&self.goals, event));
        if open.is_some() && (walk.strays.is_empty() || self.rng.f32() < EAGERNESS) {
            return open;
        }
        let followed = walk.strays.iter().find(|stray| Some(stray.goal) == *focus);
        if let Some(stray) = followed.or_else(|| self.rng.choice(&walk.strays)) {
            *focus = Some(stray.goal);
            let mut events =
                self.observed.separating_events(walk.state, stray.state as usize, first);
            let any = events.next()?;
            let mut few = std::iter::once(any).chain(events.take(3));
            return few.find(|&event| is_open(&self.goals, event)).or(Some(any));
        }
        if !wander {
            return None;
        }
        if heading.is_none_or(|goal| goal == walk.state || self.distance(walk.state, goal) == FAR) {
            *heading = self.pick_destination(walk.state);
        }
        let goal = (*heading)?;
        let here = self.distance(walk.state, goal);
        let nearer = |&event: &usize| self.distances[goal][table.next(walk.state, event)] < here;
        (first..table.events).chain(0..first).find(nearer)
    }

    /// The nearer of a few states with goals that are no further from here than from the start.
    fn pick_destination(&mut self, from: usize) -> Option<usize> {
        let count = self.goals.open_states().len();
        let first = self.rng.usize(..count.max(1));
        let mut candidates = Vec::new();
        for index in (first..count).chain(0..first) {
            let state = self.goals.open_states()[index];
            let distance = u32::from(self.distance(from, state));
            self.work += 1;
            if state != from && Some(distance) <= self.observed.access.depth(state) {
                candidates.push((distance, state));
                if candidates.len() == 2 {
                    break;
                }
            }
        }
        candidates.into_iter().min().map(|(_, state)| state)
    }

    fn distance(&mut self, from: usize, to: usize) -> u16 {
        let row = &mut self.distances[to];
        if row.is_empty() {
            row.resize(self.predecessors.len(), FAR);
            row[to] = 0;
            let mut queue = std::collections::VecDeque::from([to]);
            while let Some(state) = queue.pop_front() {
                for &before in &self.predecessors[state] {
                    if row[before as usize] == FAR {
                        row[before as usize] = row[state] + 1;
                        queue.push_back(before as usize);
                    }
                }
            }
        }
        row[from]
    }
}
