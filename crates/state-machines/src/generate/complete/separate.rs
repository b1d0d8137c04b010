//! Adds the steps that set one point of the tests apart from its rivals.

use fastrand::Rng;

use super::evidence::{Evidence, Node};
use crate::generate::Word;
use crate::observed::Observed;

const PROVEN_WORDS: usize = 8;
/// The part of a step that is won back if it is the first to use an unconfirmed cell.
const USE_TO_OTHER_CELLS: f32 = 0.5;
/// Steps added at a rival serve later proofs too, so only this share counts against a word.
const SHARE_OF_RIVALS_STEPS: f32 = 0.3;
/// Added to every word's cost, so that a longer word that settles more can win.
const PATIENCE: f32 = 5.0;

/// Where the implementation is after a word from a state's node.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Point {
    pub from: usize,
    pub word: Word,
    /// The machine's own state there.
    pub state: usize,
}

impl Point {
    pub fn of_state(state: usize) -> Self {
        Point { from: state, word: Word::new(), state }
    }

    fn then(&self, more: &[usize]) -> Word {
        [&self.word, more].concat()
    }
}

/// A rival on its way through a word: its state, and its node while the tests cover the way.
#[derive(Clone, Copy)]
struct Runner {
    state: usize,
    node: Option<Node>,
}

/// A word to add, and whether the rivals that lack it get it too.
#[derive(Default)]
struct Choice {
    word: Word,
    on_rivals: bool,
    rate: f32,
}

pub(super) struct Separator<'a> {
    pub observed: &'a Observed,
    pub evidence: Evidence<'a>,
    pub rng: Rng,
    pub trials: usize,
    /// For each state, words that identified it before, which its rivals are likely to have.
    pub proven: Vec<Vec<Word>>,
}

impl Separator<'_> {
    /// Drops the rivals that the tests set apart from `point`, which they must reach.
    pub fn drop_apart(&mut self, point: &Point, rivals: &mut Vec<Point>) {
        let evidence = &mut self.evidence;
        let Some(node) = evidence.node(point.from, &point.word) else { return };
        rivals.retain(|rival| {
            let other = evidence.node(rival.from, &rival.word);
            !other.is_some_and(|other| evidence.apart(node, point.state, other, rival.state))
        });
    }

    /// The rivals must be reached by the tests already, and be in other states than `point`.
    pub fn separate(&mut self, point: &Point, mut rivals: Vec<Point>) {
        self.evidence.require(point.from, &point.word);
        loop {
            self.drop_apart(point, &mut rivals);
            if rivals.is_empty() {
                return;
            }
            let Choice { word, on_rivals, .. } = self.choose(point, &rivals);
            self.evidence.require(point.from, &point.then(&word));
            if on_rivals {
                self.drop_apart(point, &mut rivals);
                for rival in &rivals {
                    if let Some(length) = self.parting(point.state, rival.state, &word) {
                        self.evidence.require(rival.from, &rival.then(&word[..length]));
                    }
                }
            }
            let proven = &mut self.proven[point.state];
            if !proven.contains(&word) {
                proven.truncate(PROVEN_WORDS - 1);
                proven.insert(0, word);
            }
        }
    }

    /// After how many events of `word` two states are seen to differ.
    fn parting(&self, mut a: usize, mut b: usize, word: &[usize]) -> Option<usize> {
        let table = &self.observed.table;
        let index = word.iter().position(|&event| {
            let (ours, theirs) = (table.step(a, event), table.step(b, event));
            (a, b) = (ours.target as usize, theirs.target as usize);
            !table.look_alike(ours, theirs)
        });
        index.map(|index| index + 1)
    }

    /// The best of some words: those that worked before, those that extend a test which is here
    /// already, and new ones.
    fn choose(&mut self, point: &Point, rivals: &[Point]) -> Choice {
        let runners: Vec<_> = rivals
            .iter()
            .map(|rival| Runner {
                state: rival.state,
                node: self.evidence.node(rival.from, &rival.word),
            })
            .collect();
        let mut starts = self.proven[point.state].clone();
        if let [event] = point.word[..] {
            let cell = self.observed.table.cell(point.from, event);
            starts.extend(self.evidence.continuations(cell).take(self.trials).map(<[_]>::to_vec));
        }
        starts.resize(starts.len() + self.trials, Word::new());
        let approach = self.evidence.approach(point.from).1.len();
        let mut best = Choice::default();
        for start in starts {
            self.try_out(point, start, runners.clone(), approach, &mut best);
        }
        best
    }

    /// Follows `word`, goes on until no rival is left, and rates each start of the whole.
    fn try_out(
        &mut self,
        point: &Point,
        mut word: Word,
        mut runners: Vec<Runner>,
        approach: usize,
        best: &mut Choice,
    ) {
        let table = &self.observed.table;
        let (mut state, mut taken) = (point.state, 0);
        let (mut shown, mut unshown, mut rival_cost, mut useful) = (0f32, 0f32, 0f32, 0f32);
        self.rng.shuffle(&mut runners);
        while let Some(&focus) = runners.first() {
            if taken == word.len() {
                word.push(self.next_event(state, focus));
            }
            let event = word[taken];
            let ours = table.step(state, event);
            let cell = table.cell(state, event);
            if !self.evidence.is_confirmed(cell) {
                useful += USE_TO_OTHER_CELLS / (1.0 + self.evidence.visits(cell) as f32);
            }
            (state, taken) = (ours.target as usize, taken + 1);
            self.evidence.work += 10 + runners.len() as u64;
            let before = shown + unshown;
            runners.retain_mut(|runner| {
                let theirs = table.step(runner.state, event);
                runner.state = theirs.target as usize;
                runner.node = runner.node.and_then(|node| self.evidence.child(node, event));
                match (table.look_alike(ours, theirs), runner.node) {
                    (true, _) => return runner.state != state,
                    (false, Some(_)) => shown += 1.0,
                    (false, None) => {
                        unshown += 1.0;
                        rival_cost += SHARE_OF_RIVALS_STEPS * (taken + approach) as f32;
                    }
                }
                false
            });
            if shown + unshown == before {
                continue;
            }
            let steps =
                self.evidence.cost(point.from, &point.then(&word[..taken]), approach) as f32;
            let cost = (steps - useful).max(steps / 2.0) + PATIENCE;
            for (gain, cost, on_rivals) in
                [(shown, cost, false), (shown + unshown, cost + rival_cost, true)]
            {
                // Squared, because every rival that is left costs another visit.
                let rate = gain * gain / cost;
                if rate > best.rate {
                    *best = Choice { word: word[..taken].to_vec(), on_rivals, rate };
                }
            }
        }
    }

    /// An event on a shortest way to tell `state` from the runner's, best one that it has taken.
    fn next_event(&mut self, state: usize, runner: Runner) -> usize {
        let first = self.rng.usize(..self.observed.table.events);
        let events = || self.observed.separating_events(state, runner.state, first);
        let taken =
            |&event: &usize| runner.node.is_some_and(|n| self.evidence.child(n, event).is_some());
        events().take(4).find(taken).or_else(|| events().next()).expect("rivals can be told apart")
    }
}
