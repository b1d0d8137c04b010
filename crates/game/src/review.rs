//! What everyone may study once a game is over.

use serde::Serialize;
use utoipa::ToSchema;

use crate::tally::Moment;
use crate::{Fate, Game, Phase};

/// A larger matrix could not be read, and a longer timeline would not be.
const MOST_IN_MATRIX: usize = 100;
const MOST_MOMENTS: usize = 2_000;

#[derive(Serialize, ToSchema)]
pub struct Survivor {
    pub number: usize,
    /// A test that would have killed it, if one is known.
    pub witness: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Review {
    /// In a very long game, the end of it.
    pub timeline: Vec<Moment>,
    /// For each of the first 100 mutants, whether each of the first 100 tests kills it.
    pub matrix: Vec<Vec<bool>>,
    pub survivors: Vec<Survivor>,
}

impl Game {
    pub fn review(&self) -> Option<Review> {
        let tally = Some(&self.tally).filter(|own| own.phase == Phase::Ended)?;
        let matrix = self.matrix.get_or_init(|| {
            let trials: Vec<_> =
                (0..tally.tests.len().min(MOST_IN_MATRIX)).map(|test| self.trial(test)).collect();
            let rows = (0..tally.mutants.len().min(MOST_IN_MATRIX)).map(|index| {
                let mutant = self.mutant(index);
                trials
                    .iter()
                    .map(|trial| {
                        trial
                            .as_ref()
                            .zip(mutant.as_ref())
                            .is_some_and(|(trial, mutant)| self.arena.kills(trial, mutant))
                    })
                    .collect()
            });
            rows.collect()
        });
        let survivors = tally
            .mutants
            .iter()
            .zip(1..)
            .filter(|(own, _)| matches!(own.fate, Fate::Survived | Fate::Alive));
        Some(Review {
            timeline: tally.timeline[tally.timeline.len().saturating_sub(MOST_MOMENTS)..].to_vec(),
            matrix: matrix.clone(),
            survivors: survivors
                .map(|(own, number)| Survivor { number, witness: own.attack.witness.clone() })
                .collect(),
        })
    }
}
