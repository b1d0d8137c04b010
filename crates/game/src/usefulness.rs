//! Judges each student's tests and mutants against those of all the class's games on one model.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::{Arena, Seat, Tally};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Contribution {
    pub games: u32,
    pub moves: u32,
    pub points: i32,
    pub tests: u32,
    /// Those that kill a mutant by someone else, in any of the games, which the student's earlier tests do not.
    pub useful_tests: u32,
    pub mutants: u32,
    /// Those that are known to be killable, and that pass the whole suite of some game that has one.
    pub useful_mutants: u32,
}

/// Each game comes with the student in each of its seats.
pub fn contributions<K: Copy + Ord>(
    arena: &Arena,
    games: &[(Tally, FxHashMap<Seat, K>)],
) -> BTreeMap<K, Contribution> {
    let (mut all, mut mutants, mut suites) =
        (BTreeMap::<K, Contribution>::new(), Vec::new(), Vec::new());
    for (tally, students) in games {
        for (&seat, &student) in students {
            let own = all.entry(student).or_default();
            (own.games, own.moves, own.points) = (
                own.games + 1,
                own.moves + tally.players[seat].moves,
                own.points + tally.players[seat].points,
            );
        }
        let built = tally.mutants.iter().filter_map(|own| {
            Some((
                *students.get(&own.by)?,
                arena.mutant(&own.attack.edits).ok()?,
                own.attack.witness.is_some(),
            ))
        });
        mutants.extend(built);
        let trials = tally.tests.iter().filter_map(|own| {
            Some((*students.get(&own.by)?, arena.trial(&own.defence.text).ok()?))
        });
        suites.push(Vec::from_iter(trials));
    }
    let mut killed = BTreeSet::new();
    for (student, trial) in suites.iter().flatten() {
        let victims = mutants
            .iter()
            .enumerate()
            .filter(|(_, (by, mutant, _))| by != student && arena.kills(trial, mutant));
        let (own, new) = (
            all.entry(*student).or_default(),
            victims.filter(|(index, _)| killed.insert((*student, *index))).count(),
        );
        own.tests += 1;
        own.useful_tests += u32::from(new > 0);
    }
    for (student, mutant, has_witness) in &mutants {
        let kills: Vec<_> = suites
            .iter()
            .filter(|suite| !suite.is_empty())
            .map(|suite| suite.iter().any(|(_, trial)| arena.kills(trial, mutant)))
            .collect();
        let own = all.entry(*student).or_default();
        own.mutants += 1;
        own.useful_mutants +=
            u32::from((*has_witness || kills.contains(&true)) && kills.contains(&false));
    }
    all
}
