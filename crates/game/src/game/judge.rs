//! Judges a move. One that is refused leaves no trace and costs nothing.

use std::sync::Arc;

use mutineer_syntax::wording::counted;
use mutineer_syntax::{Diagnostic, Diagnostics};

use super::{Game, Move};
use crate::log::{Attack, Defence};
use crate::{Edit, Event, Fate, Phase, Play, Seat, Time, Trial};

/// So that a game's pages and its judging stay quick.
const MOST_ENTRIES: usize = 100_000;

pub(super) fn require(
    holds: bool,
    message: impl Into<String>,
    hint: &str,
) -> Result<(), Diagnostic> {
    if holds { Ok(()) } else { Err(Diagnostic::error(message).hint(hint)) }
}

impl Game {
    /// Appends the move with its judgement, and then what follows from it. Gives the move's position.
    pub fn play(&mut self, seat: Seat, played: &Move, now: Time) -> Result<usize, Diagnostics> {
        self.advance(now);
        let phase = self.tally.phase;
        require(phase != Phase::Waiting, "the game has not begun", "your teacher starts it")?;
        require(phase != Phase::Ended, "the game is over", "look at the review")?;
        require(
            !self.tally.players[seat].has_left,
            "you are no longer in this game",
            "ask your teacher",
        )?;
        require(self.log.len() < MOST_ENTRIES, "this game's log is full", "start a new game")?;
        let position = match played {
            Move::Attack { edits } => self
                .require_turn(seat, Phase::Attack)
                .and_then(|()| self.attack(seat, edits, now))?,
            Move::Defend { test } => {
                self.require_turn(seat, Phase::Defence)?;
                let trial = self.arena.trial_within(test, self.most_steps(seat))?;
                self.defend(seat, trial, now)?
            }
            other => {
                let event = self.judge_other(seat, other)?;
                self.append(Some(seat), event, now)
            }
        };
        self.advance(now);
        Ok(position)
    }

    /// A puzzle's given move, which seat 0 makes before the start.
    pub(crate) fn lay(&mut self, given: &Move, now: Time) -> Result<(), Diagnostics> {
        match given {
            Move::Attack { edits } => _ = self.attack(0, edits, now)?,
            Move::Defend { test } => _ = self.defend(0, self.arena.trial(test)?, now)?,
            _ => {}
        }
        Ok(())
    }

    fn require_turn(&self, seat: Seat, turn: Phase) -> Result<(), Diagnostic> {
        let (tally, player) = (&self.tally, &self.tally.players[seat]);
        let (may, other) = if turn == Phase::Attack {
            (player.role.attacks(), "defend")
        } else {
            (player.role.defends(), "attack")
        };
        require(may, format!("in this game you {other}"), "that move is for the other side")?;
        if let Play::Free { moves, .. } = tally.rules.play {
            require(
                turn == Phase::Defence || tally.phase == Phase::Open,
                "attacks have closed",
                "the last minutes are for the defenders",
            )?;
            require(
                moves.is_none_or(|most| player.moves < most),
                "you have made all your moves",
                "your teacher set a limit",
            )?;
        }
        require(
            [turn, Phase::Open].contains(&tally.phase) && !player.has_passed,
            "it is not your turn",
            "your draft is kept until it is",
        )
    }

    /// Whether a player's tests leave a mutant alone.
    fn is_own(&self, seat: Seat, mutant: usize) -> bool {
        self.tally.mutants[mutant].by == seat
    }

    fn attack(&mut self, seat: Seat, edits: &[Edit], now: Time) -> Result<usize, Diagnostic> {
        require(
            self.tally.mutants_left(seat) != Some(0),
            "you have no mutants left in this round",
            "wait for the next one",
        )?;
        let mutant = self.arena.mutant(edits)?;
        let met = self.meet(seat, &mutant);
        self.admit(seat, &mutant, met.is_err())?;
        let attack = Attack {
            edits: edits.to_vec(),
            changes: mutant.changes.descriptions.clone(),
            places: mutant.changes.places.clone(),
            witness: self.arena.known_witness(&mutant),
            killer: met.err(),
            misses: met.unwrap_or(0),
        };
        let position = self.append(Some(seat), Event::Attacked(attack), now);
        self.keep_mutant(self.tally.mutants.len() - 1, Some(mutant));
        Ok(position)
    }

    fn most_steps(&self, seat: Seat) -> Option<u32> {
        if let Play::Puzzle { most_steps, .. } = self.tally.rules.play {
            Some(most_steps)
        } else {
            self.tally.steps_left(seat)
        }
    }

    fn defend(&mut self, seat: Seat, trial: Arc<Trial>, now: Time) -> Result<usize, Diagnostic> {
        let (text, steps) = (trial.text.clone(), trial.steps);
        if let Some(reason) = trial.failure.clone() {
            return Ok(self.append(Some(seat), Event::WrongTest { text, steps, reason }, now));
        }
        require(
            !self.has_test(seat, &trial),
            "the suite has this test already",
            "try other steps",
        )?;
        let (mut kills, mut misses) = (Vec::new(), Vec::new());
        for (&index, mutant) in self
            .tally
            .alive
            .iter()
            .filter(|&&own| !self.is_own(seat, own))
            .filter_map(|own| Some((own, self.alive.get(own)?)))
        {
            match self.arena.kills(&trial, mutant) {
                true => kills.push(index),
                false => misses.extend(trial.reaches(mutant).then_some(index)),
            }
        }
        if matches!(self.tally.rules.play, Play::Puzzle { .. }) && !kills.is_empty() {
            let message = format!(
                "this test kills {} of the {} mutants",
                kills.len(),
                self.tally.alive.len()
            );
            require(kills.len() == self.tally.alive.len(), message, "one test must kill them all")?;
        }
        let position = self.append(
            Some(seat),
            Event::Defended(Defence { text, steps, covers: trial.covers.clone(), kills, misses }),
            now,
        );
        self.keep_trial(self.tally.tests.len() - 1, Some(trial));
        Ok(position)
    }

    fn numbered(&self, number: u32) -> Result<usize, Diagnostic> {
        let index =
            (number as usize).checked_sub(1).filter(|&index| index < self.tally.mutants.len());
        index.ok_or_else(|| Diagnostic::error(format!("there is no mutant {number}")))
    }

    fn claimed(&self, seat: Seat, number: u32) -> Result<usize, Diagnostic> {
        let mutant = self.numbered(number)?;
        let is_ours =
            self.is_own(seat, mutant) || self.tally.players[seat].role == crate::Role::Attacker;
        require(
            is_ours && self.tally.claims.contains_key(&mutant),
            format!("no claim against mutant {number} awaits your answer"),
            "it may have been settled",
        )?;
        Ok(mutant)
    }

    fn judge_other(&self, seat: Seat, played: &Move) -> Result<Event, Diagnostics> {
        let tally = &self.tally;
        Ok(match played {
            Move::Claim { mutant: number } => {
                self.require_turn(seat, Phase::Defence)?;
                require(
                    !matches!(tally.rules.play, Play::Puzzle { .. }),
                    "a puzzle's mutants can all be killed",
                    "take a hint",
                )?;
                let (mutant, stake) = (self.numbered(*number)?, tally.rules.stake());
                let own = &tally.mutants[mutant];
                require(
                    own.fate == Fate::Alive
                        && own.claimant.is_none()
                        && !tally.claims.contains_key(&mutant)
                        && own.by != seat,
                    format!("mutant {number} cannot be claimed"),
                    "another's live mutant can be, once",
                )?;
                require(
                    tally.steps_left(seat).is_none_or(|left| left >= stake),
                    format!("a claim puts {} at stake", counted(stake, "step")),
                    "you have fewer left",
                )?;
                Event::Claimed { mutant, is_lost: own.attack.witness.is_some() }
            }
            Move::Prove { mutant, test } => {
                let (mutant, trial) = (self.claimed(seat, *mutant)?, self.arena.trial(test)?);
                require(
                    trial.failure.is_none(),
                    "this test is wrong on the model",
                    trial.failure.as_deref().unwrap_or_default(),
                )?;
                require(
                    self.mutant(mutant).is_some_and(|own| trial.kills(&own)),
                    "this test passes on the mutant too",
                    "try again, or concede",
                )?;
                Event::Proved { mutant, test: trial.text.clone() }
            }
            Move::Concede { mutant } => Event::Voided { mutant: self.claimed(seat, *mutant)? },
            Move::Hint => {
                require(
                    tally.hints_taken < tally.hints.len(),
                    "there is no further hint",
                    "puzzles have a few each",
                )?;
                Event::HintTaken
            }
            _ => {
                require(
                    matches!(tally.rules.play, Play::Rounds { .. }) && tally.is_on_turn(seat),
                    "it is not your turn",
                    "there is nothing to end",
                )?;
                Event::Passed
            }
        })
    }
}
