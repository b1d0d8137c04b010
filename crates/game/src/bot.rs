//! Players without a person. A bot reads nothing that a person in its seat would not be sent, but
//! like a person it can work out a test for a mutant that it sees.

use std::sync::Arc;

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::repertoire::Known;
use crate::{Game, Level, Move, Mutant, Phase, Seat, Trial};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Strength {
    Weak,
    Medium,
    Strong,
}

impl Strength {
    /// How often it moves without thinking, and by how many steps it misjudges a mutant.
    fn flaws(self) -> (f64, f64) {
        match self {
            Strength::Weak => (0.5, 12.0),
            Strength::Medium => (0.25, 6.0),
            Strength::Strong => (0.1, 3.0),
        }
    }
}

pub struct Bot<'a> {
    game: &'a Game,
    seat: Seat,
    strength: Strength,
    random: Rng,
}

impl<'a> Bot<'a> {
    /// Its next move in a game of rounds, or `None` while it must wait.
    pub fn choose(game: &'a Game, seat: Seat, strength: Strength, seed: u64) -> Option<Move> {
        let mut random =
            Rng::with_seed(seed ^ (game.log.len() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let mut bot = Bot { game, seat, strength, random: random.fork() };
        match game.tally.phase {
            _ if !game.tally.is_on_turn(seat) => None,
            Phase::Attack => Some(bot.attack().unwrap_or(Move::Pass)),
            Phase::Defence
                if game.tally.alive.iter().all(|&own| game.tally.mutants[own].is_searched) =>
            {
                Some(bot.defend().unwrap_or(Move::Pass))
            }
            _ => None,
        }
    }

    fn is_careless(&mut self) -> bool {
        self.random.f64() < self.strength.flaws().0
    }

    /// The mutant that takes the most steps to kill, among those that seem to pass the suite.
    fn attack(&mut self) -> Option<Move> {
        let (game, repertoire, is_careless) =
            (self.game, self.game.arena.repertoire(), self.is_careless());
        let doubt = self.strength.flaws().1;
        let mut worth = |known: &Known| {
            f64::from(repertoire.shortest(known).steps) * f64::from(u8::from(!is_careless))
                + doubt * self.random.f64()
        };
        let mut candidates: Vec<_> =
            repertoire.known.iter().map(|known| (worth(known), &known.mutant)).collect();
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        let is_new = |mutant: &&Arc<Mutant>| {
            game.admit(self.seat, mutant, true).is_ok()
                && game.admit(self.seat, mutant, false).is_ok()
        };
        let seems_safe = |mutant: &&Arc<Mutant>| match game.tally.rules.level {
            _ if is_careless => true,
            Level::Easy => game.meet(self.seat, mutant).is_ok(),
            Level::Hard => {
                !mutant.changes.sites.iter().any(|site| game.tally.covered.contains(site))
            }
        };
        let fresh = || candidates.iter().map(|(_, mutant)| *mutant).filter(is_new);
        let gamble = || fresh().next().filter(|_| game.tally.rules.level == Level::Hard);
        fresh()
            .find(seems_safe)
            .or_else(gamble)
            .map(|mutant| Move::Attack { edits: mutant.edits.clone() })
    }

    /// What a live mutant may be: on Hard, any that is known at its place and passes the suite.
    fn suspects(&self, index: usize) -> Vec<(Arc<Mutant>, Option<Arc<Trial>>)> {
        let (game, own) = (self.game, &self.game.tally.mutants[index]);
        if game.tally.rules.level == Level::Easy {
            let witness = own.attack.witness.as_ref().and_then(|text| game.arena.trial(text).ok());
            return Vec::from_iter(game.mutant(index).map(|mutant| (mutant, witness)));
        }
        let here = game
            .arena
            .repertoire()
            .known
            .iter()
            .filter(|known| own.attack.places.contains(&known.mutant.changes.places[0]));
        here.filter(|known| game.meet(own.by, &known.mutant).is_ok())
            .map(|known| (known.mutant.clone(), None))
            .collect()
    }

    /// The test that is likely to kill the most for each step.
    fn defend(&mut self) -> Option<Move> {
        let (game, tally, left) =
            (self.game, &self.game.tally, self.game.tally.steps_left(self.seat)?);
        let targets =
            || tally.alive.iter().copied().filter(|&own| tally.mutants[own].by != self.seat);
        let suspects: Vec<_> = targets().map(|index| self.suspects(index)).collect();
        let is_hopeless = |&index: &usize| {
            tally.rules.level == Level::Easy
                && tally.mutants[index].attack.witness.is_none()
                && tally.mutants[index].claimant.is_none()
        };
        if let Some(index) = targets().find(is_hopeless).filter(|_| left >= tally.rules.stake()) {
            return Some(Move::Claim { mutant: index as u32 + 1 });
        }
        let witnesses = suspects.iter().flatten().filter_map(|(_, witness)| witness.as_ref());
        let trials =
            game.arena.repertoire().known.iter().map(|known| &known.witness).chain(witnesses);
        let trials: Vec<_> = trials
            .filter(|trial| trial.steps <= left && !game.has_test(self.seat, trial))
            .collect();
        let gain = |trial: &Trial| {
            let chance = |all: &Vec<(Arc<Mutant>, _)>| {
                all.iter().filter(|(mutant, _)| game.arena.kills(trial, mutant)).count() as f64
                    / all.len().max(1) as f64
            };
            suspects.iter().map(chance).sum::<f64>() / f64::from(trial.steps)
        };
        let best = trials
            .iter()
            .map(|trial| (gain(trial), trial))
            .filter(|(gain, _)| *gain > 0.0)
            .max_by(|a, b| a.0.total_cmp(&b.0))?
            .1;
        // Without thinking, it tries any test, or gives up.
        let chosen = if self.is_careless() {
            self.random.choice(&trials).filter(|_| self.random.u8(..4) > 0)?
        } else {
            best
        };
        Some(Move::Defend { test: chosen.text.clone() })
    }
}
