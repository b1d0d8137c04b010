//! A short suite that kills the surviving first-order mutants.

mod goals;
mod walk;
mod walker;

pub(super) use goals::Goals;

use self::goals::Goal;
use self::walk::Walk;
use self::walker::Walker;
use super::damage::{Damage, damage};
use super::{Effort, Word, steps};
use crate::Mutation;
use crate::observed::Table;

/// Above this many goals, the search for a shorter suite gains too little for its memory.
const MOST_GOALS_TO_SHORTEN: usize = 1 << 20;
const TRIALS: usize = 48;
const TRIALS_IN_A_REPAIR: usize = 2;
/// Units of work, each about a step of one mutant.
const WORK_FOR_EACH_STEP: u64 = 60_000;
/// Shared out among the cells or the tests, so that a large suite is planned more hastily.
const PLANNING_WORK: u64 = 100_000_000;
const MOST_WORK: u64 = 80_000_000;

pub(super) fn cover(mutation: &Mutation, goals: Goals, effort: Effort) -> Vec<Word> {
    let table = &mutation.observed.table;
    let size = table.cells() * table.states;
    let all = (size <= MOST_GOALS_TO_SHORTEN && effort.level > 0).then(|| goals.clone());
    let cells = goals.open_cells() as u64;
    let mut walker = Walker::new(&mutation.observed, goals, effort.seed, TRIALS);
    let mut words = Vec::new();
    while walker.goals.open_cells() > 0 {
        walker.allowance = PLANNING_WORK / table.cells().max(10 * words.len()) as u64;
        words.push(walker.extend(&[]));
        (effort.progress)(cells - walker.goals.open_cells() as u64, cells);
    }
    let Some(all) = all.filter(|_| !words.is_empty()) else { return words };
    let budget =
        (steps(&words) as u64 * WORK_FOR_EACH_STEP).min(MOST_WORK) * u64::from(effort.level);
    (walker.work, walker.trials) = (0, TRIALS_IN_A_REPAIR);
    let mut search =
        Search { table, all, walker, words: Vec::new(), met: Vec::new(), times_met: vec![0; size] };
    for word in &words {
        search.add(word.clone());
        if search.walker.work > budget {
            return words;
        }
    }
    while search.walker.work < budget {
        search.improve();
        (effort.progress)(search.walker.work.min(budget), budget);
    }
    search.words
}

struct Search<'a> {
    table: &'a Table,
    /// Every goal; the walker holds only those that the suite does not meet just now.
    all: Goals,
    walker: Walker<'a>,
    words: Vec<Word>,
    /// The goals that each word meets.
    met: Vec<Vec<Goal>>,
    times_met: Vec<u32>,
}

impl Search<'_> {
    /// Damages some tests and repairs the suite, and keeps the result unless it is longer.
    fn improve(&mut self) {
        let Damage { mut removed, remains } = damage(self.table, &self.words, &mut self.walker.rng);
        removed.iter().for_each(|&index| self.count(index, false));
        let allowed: usize = removed.iter().map(|&index| self.words[index].len()).sum();
        let mut repaired: Vec<Word> = remains.iter().map(|word| self.walker.extend(word)).collect();
        while self.walker.goals.open_cells() > 0 && steps(&repaired) < allowed {
            repaired.push(self.walker.extend(&[]));
        }
        if self.walker.goals.open_cells() > 0 || steps(&repaired) > allowed {
            return removed.iter().for_each(|&index| self.count(index, true));
        }
        removed.sort_unstable();
        for &index in removed.iter().rev() {
            self.words.swap_remove(index);
            self.met.swap_remove(index);
        }
        repaired.into_iter().filter(|word| !word.is_empty()).for_each(|word| self.add(word));
    }

    fn add(&mut self, word: Word) {
        let (mut walk, mut met) = (Walk::new(self.table), Vec::new());
        for &event in &word {
            self.walker.work +=
                walk.step(self.table, event, Some(&self.all), |g| met.push(g)) as u64;
        }
        self.words.push(word);
        self.met.push(met);
        self.count(self.words.len() - 1, true);
    }

    /// Counts a word's goals in or out, and hands those that nothing meets to the walker.
    fn count(&mut self, index: usize, included: bool) {
        self.walker.work += 50 + self.met[index].len() as u64 / 4;
        for &goal in &self.met[index] {
            let times =
                &mut self.times_met[goal.cell as usize * self.table.states + goal.target as usize];
            *times = if included { *times + 1 } else { *times - 1 };
            if *times == u32::from(included) {
                self.walker.goals.set(goal, !included);
            }
        }
    }
}
