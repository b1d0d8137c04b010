//! Extends a suite until it proves every transition.

use fastrand::Rng;
use mutineer_analysis::Progress;

use super::evidence::Evidence;
use super::separate::{Point, Separator};
use crate::generate::{Word, steps};
use crate::observed::Observed;

/// Shared out among the cells and their rivals, so that large machines are planned more hastily.
const PLANNING_WORK: usize = 20_000_000;
const TRIALS_IN_A_REPAIR: usize = 4;

pub(super) struct Prover<'a> {
    separator: Separator<'a>,
    extra: usize,
    /// The cells in the order of the last whole proof, in which they can be proved again at once.
    order: Vec<usize>,
    /// The cells that the present proof has confirmed, in order.
    confirmed: Vec<usize>,
}

impl<'a> Prover<'a> {
    pub fn new(observed: &'a Observed, extra: usize, seed: u64) -> Self {
        let table = &observed.table;
        let live = (0..table.states).filter(|&state| Some(state) != table.end);
        let cells =
            live.flat_map(|state| (0..table.events).map(move |event| table.cell(state, event)));
        let separator = Separator {
            observed,
            evidence: Evidence::new(observed),
            rng: Rng::with_seed(seed),
            trials: (PLANNING_WORK / (table.cells() * table.states).max(1)).clamp(2, 48),
            proven: vec![Vec::new(); table.states],
        };
        Prover { separator, extra, order: cells.collect(), confirmed: Vec::new() }
    }

    pub fn work(&self) -> u64 {
        self.separator.evidence.work
    }

    pub fn rng(&mut self) -> &mut Rng {
        &mut self.separator.rng
    }

    /// A first suite. Each proof is followed by those of the cells that its tests ran on into,
    /// which are half made already.
    pub fn build(&mut self, progress: Progress) -> Vec<Word> {
        self.start(Vec::new());
        let mut pending: Vec<_> = self.order.iter().rev().copied().collect();
        while let Some(cell) = pending.pop() {
            self.settle(cell);
            pending.append(&mut self.separator.evidence.touched);
            progress(self.confirmed.len() as u64, self.order.len() as u64);
        }
        self.separator.trials = TRIALS_IN_A_REPAIR;
        self.finish()
    }

    /// Makes a damaged suite complete again, unless that takes more than `most` steps in all.
    pub fn repair(&mut self, tests: Vec<Word>, most: usize) -> Option<Vec<Word>> {
        self.start(tests);
        let too_long = |prover: &Self| steps(&prover.separator.evidence.tests) > most;
        for index in 0..self.order.len() {
            if self.settle(self.order[index]) && too_long(self) {
                return None;
            }
        }
        (!too_long(self)).then(|| self.finish())
    }

    fn start(&mut self, tests: Vec<Word>) {
        self.separator.evidence.work += 100 + steps(&tests) as u64;
        self.separator.evidence.restart(tests);
        self.confirmed.clear();
        for state in (0..self.separator.observed.table.states).rev() {
            let rivals = (0..state).map(Point::of_state).collect();
            self.separator.separate(&Point::of_state(state), rivals);
        }
        self.separator.evidence.states_apart = true;
    }

    fn finish(&mut self) -> Vec<Word> {
        std::mem::swap(&mut self.order, &mut self.confirmed);
        std::mem::take(&mut self.separator.evidence.tests)
    }

    /// Confirms a cell, and says whether that may have taken new steps.
    fn settle(&mut self, cell: usize) -> bool {
        if self.separator.evidence.is_confirmed(cell) {
            return false;
        }
        let table = &self.separator.observed.table;
        let (from, event) = table.state_and_event(cell);
        let state = table.next(from, event);
        let evidence = &mut self.separator.evidence;
        let proved = self.extra == 0
            && evidence.child(from as u32, event).is_some_and(|node| {
                (0..table.states)
                    .all(|rival| rival == state || evidence.apart(node, state, rival as u32, rival))
            });
        if !proved {
            let end = Point { from, word: vec![event], state };
            self.traverse(end, Point::of_state(state), &mut Vec::new());
        }
        self.separator.evidence.confirm(cell);
        self.confirmed.push(cell);
        !proved
    }

    /// Sets two points apart from the other states and from the points `passed` on the way, and
    /// does the same after each event until the way is as long as there are extra states.
    fn traverse(&mut self, ours: Point, theirs: Point, passed: &mut Vec<Point>) {
        let table = &self.separator.observed.table;
        let pair = [ours, theirs];
        for point in &pair {
            self.separator.evidence.require(point.from, &point.word);
        }
        if passed.len() / 2 < self.extra && Some(pair[0].state) != table.end {
            passed.extend(pair.clone());
            for event in 0..table.events {
                let [ours, theirs] = pair.clone().map(|Point { from, mut word, state }| {
                    word.push(event);
                    Point { from, word, state: table.next(state, event) }
                });
                self.traverse(ours, theirs, passed);
            }
            passed.truncate(passed.len() - 2);
        }
        for point in &pair {
            let others = (0..table.states).filter(|&state| state != point.state);
            let earlier = passed.iter().filter(|earlier| earlier.state != point.state).cloned();
            let rivals = others.map(Point::of_state).chain(earlier).collect();
            self.separator.separate(point, rivals);
        }
    }
}
