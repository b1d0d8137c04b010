//! Which tests can notice a change on a line.
//!
//! The suite is traced forwards and backwards. Where the two differ, a test has left something for
//! others, such as a cached result or a shared fixture, and so any test may notice.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::time::Duration;

use mutineer_sandbox::Usage;

use super::plugin::{Run, Trace};

type Reaching = BTreeMap<(usize, usize), BTreeSet<u32>>;

pub(super) struct Coverage {
    /// In the order in which pytest runs them.
    pub names: Vec<String>,
    /// What comes before the tests, and then each test.
    runs: Vec<Run>,
    at_import: BTreeSet<(usize, usize)>,
    forwards: Reaching,
    /// `None` if no comparison can be made.
    backwards: Option<Reaching>,
    /// The tests that fail backwards, and so need what others have done.
    dependent: BTreeSet<u32>,
    opaque: Vec<u32>,
    has_last_word: bool,
}

pub(super) struct Needed {
    /// The likeliest killer first.
    pub tests: Vec<u32>,
    /// Whether no other test can notice.
    pub are_all: bool,
    pub runs_at_import: bool,
}

/// Where these differ between the directions, a process that one test starts serves others too.
fn opaque_names(runs: &[Run]) -> BTreeSet<&str> {
    runs.iter().filter(|run| run.is_opaque).map(|run| run.name.as_str()).collect()
}

impl Coverage {
    pub fn new(forwards: Trace, backwards: Option<Trace>) -> Coverage {
        let runs = forwards.runs;
        let names: Vec<_> = runs.iter().skip(1).map(|run| run.name.clone()).collect();
        let numbers: BTreeMap<_, _> = names.iter().zip(0..).collect();
        let reaching = |runs: &[Run]| {
            let mut reaching = Reaching::new();
            for run in runs.iter().skip(1) {
                let test = *numbers.get(&run.name)?;
                run.lines
                    .iter()
                    .for_each(|&line| _ = reaching.entry(line).or_default().insert(test));
            }
            Some(reaching).filter(|_| numbers.len() == names.len())
        };
        Coverage {
            at_import: runs[0].lines.iter().copied().collect(),
            forwards: reaching(&runs).unwrap_or_default(),
            dependent: backwards
                .iter()
                .flat_map(|trace| &trace.failed)
                .filter_map(|name| numbers.get(name).copied())
                .collect(),
            backwards: backwards
                .filter(|trace| opaque_names(&trace.runs) == opaque_names(&runs))
                .and_then(|trace| reaching(&trace.runs)),
            opaque: runs[1..]
                .iter()
                .zip(0..)
                .filter(|(run, _)| run.is_opaque)
                .map(|(_, test)| test)
                .collect(),
            has_last_word: forwards.has_last_word,
            names: names.clone(),
            runs,
        }
    }

    /// Whether each test has a name of its own, without which none can be asked for.
    pub fn has_distinct_names(&self) -> bool {
        BTreeSet::from_iter(&self.names).len() == self.names.len()
    }

    /// The first case of a parametrised test.
    pub fn first_of_function(&self, test: u32) -> u32 {
        let function = |test: u32| self.names[test as usize].split('[').next();
        (0..=test)
            .rev()
            .take_while(|&other| function(other) == function(test))
            .last()
            .unwrap_or(test)
    }

    /// `None` if no test reaches the lines.
    pub fn needed(&self, file: usize, lines: &RangeInclusive<usize>) -> Option<Needed> {
        let range = (file, *lines.start())..=(file, *lines.end());
        let tests = |reaching: &Reaching| {
            BTreeSet::from_iter(reaching.range(range.clone()).flat_map(|(_, tests)| tests).copied())
        };
        let (forwards, backwards) = (tests(&self.forwards), self.backwards.as_ref().map(tests));
        let runs_at_import =
            self.runs[0].is_opaque || self.at_import.range(range.clone()).next().is_some();
        if !runs_at_import && forwards.is_empty() && self.opaque.is_empty() {
            return None;
        }
        let is_same = |backwards: BTreeSet<u32>| {
            backwards.symmetric_difference(&forwards).all(|test| self.dependent.contains(test))
        };
        let are_all = !runs_at_import && !self.has_last_word && backwards.is_some_and(is_same);
        let mut tests = self.varied(forwards.difference(&self.dependent).copied().collect());
        if are_all {
            tests.extend(
                self.opaque
                    .iter()
                    .filter(|test| !forwards.contains(test) && !self.dependent.contains(test)),
            );
            tests.extend(&self.dependent);
        }
        Some(Needed { tests, are_all, runs_at_import })
    }

    /// Tests that run the same lines tend to fail together, so one of each kind comes first. Among
    /// those, a test that runs little else is likely to be about these lines.
    fn varied(&self, tests: Vec<u32>) -> Vec<u32> {
        let mut alike = BTreeMap::new();
        let mut ranked = Vec::from_iter(tests.into_iter().map(|test| {
            let run = &self.runs[test as usize + 1];
            let kind = (run.name.split('[').next(), run.lines.len());
            let turn: usize = *alike.entry(kind).and_modify(|turn| *turn += 1).or_default();
            (turn.min(1), if turn == 0 { run.lines.len() } else { 0 }, test)
        }));
        ranked.sort_unstable();
        ranked.into_iter().map(|(.., test)| test).collect()
    }

    /// What these tests take or, without any, the whole suite. A shared fixture was set up by the
    /// first test that needed it, so the slowest of all is added.
    pub fn usage(&self, tests: Option<&[u32]>) -> Usage {
        let seconds = |time: fn(&Run) -> f64| {
            let own: f64 = match tests {
                Some(tests) => tests.iter().map(|&test| time(&self.runs[test as usize + 1])).sum(),
                None => self.runs.iter().map(time).sum(),
            };
            let slowest = self.runs[1..].iter().map(time).fold(0.0, f64::max);
            Duration::try_from_secs_f64(own + slowest).unwrap_or_default()
        };
        // The time of a process that a test starts shows only on the wall clock.
        let cpu = seconds(|run| if run.is_opaque { run.wall } else { run.cpu });
        Usage { cpu, wall: seconds(|run| run.wall), ..Usage::default() }
    }
}
