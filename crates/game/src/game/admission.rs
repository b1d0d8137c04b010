//! Whether a game takes a mutant, beyond the rules that hold in every game.

use mutineer_syntax::Diagnostic;
use mutineer_syntax::wording::counted;

use super::Game;
use super::judge::require;
use crate::{Edit, Fate, Level, Mutant, Play, Seat};

impl Game {
    /// The first test of another player that kills it, or else how many of them reach it.
    pub(crate) fn meet(&self, seat: Seat, mutant: &Mutant) -> Result<u32, usize> {
        let trials = self
            .trials
            .iter()
            .zip(&self.tally.tests)
            .enumerate()
            .filter(|(_, (_, test))| test.by != seat);
        trials.filter_map(|(index, (trial, _))| Some((index, trial.as_ref()?))).try_fold(
            0,
            |misses, (index, trial)| match self.arena.kills(trial, mutant) {
                true => Err(index),
                false => Ok(misses + u32::from(trial.reaches(mutant))),
            },
        )
    }

    pub(crate) fn admit(
        &self,
        seat: Seat,
        mutant: &Mutant,
        is_killed: bool,
    ) -> Result<(), Diagnostic> {
        let (rules, size) = (&self.tally.rules, mutant.size());
        if size > rules.most_edits {
            let message = format!(
                "this mutant counts as {}, and the limit is {}",
                counted(size, "edit"),
                rules.most_edits
            );
            return Err(
                Diagnostic::error(message).hint("a mutant is a small mistake: undo some of it")
            );
        }
        if matches!(rules.play, Play::Puzzle { .. }) {
            return Ok(());
        }
        require(
            rules.level == Level::Easy || !mutant.changes.has_strange_constant,
            "nobody could guess this constant",
            "on Hard, use one from the model, or a number next to one",
        )?;
        if let Some(earlier) = self.repeated(seat, mutant, is_killed) {
            return Err(Diagnostic::error(format!("this repeats mutant {}", earlier + 1))
                .hint("the test for that one finds this one too; try another place"));
        }
        let needed = self.arena.known_steps(mutant).filter(|_| !is_killed);
        match needed.zip(rules.steps_by(self.tally.round)).filter(|(needed, granted)| needed > granted) {
            Some((needed, granted)) => Err(Diagnostic::error(format!("killing this takes {needed} steps, and the defenders have been given only {granted}")).hint("keep it for a later round")),
            None => Ok(()),
        }
    }

    /// An earlier mutant that pays for the same gap. One that the player may not see does not
    /// count, since the refusal would show it.
    fn repeated(&self, seat: Seat, mutant: &Mutant, is_killed: bool) -> Option<usize> {
        let (tally, hides) = (&self.tally, self.tally.sight(Some(seat)).hides_live_mutants);
        let is_seen = |&index: &usize| {
            !hides || tally.mutants[index].by == seat || tally.mutants[index].fate != Fate::Alive
        };
        let alike =
            mutant.likeness.iter().filter_map(|first| self.by_likeness.get(first)).flatten();
        let contained = alike.filter(|(index, parts)| match tally.mutants[*index].attack.killer {
            None => parts.iter().all(|part| mutant.likeness.contains(part)),
            // If the suite misses the new one, it behaves otherwise.
            Some(test) => {
                *parts == mutant.likeness
                    && (is_killed
                        || self.trial(test).is_some_and(|own| self.arena.kills(&own, mutant)))
            }
        });
        // A text can say one thing in many ways, so it is tried on the witnesses of those at its place.
        let is_text = mutant.edits.iter().any(|edit| matches!(edit, Edit::ChangeConstraint { .. }));
        let shares_witness = |&index: &usize| {
            let own = &tally.mutants[index].attack;
            let witness = own
                .witness
                .as_ref()
                .filter(|_| own.killer.is_none() && own.places == mutant.changes.places);
            witness.is_some_and(|text| {
                self.arena.trial(text).is_ok_and(|trial| self.arena.kills(&trial, mutant))
            })
        };
        let reworded = (0..if is_text { tally.mutants.len() } else { 0 }).filter(shares_witness);
        contained.map(|(index, _)| *index).chain(reworded).find(is_seen)
    }
}
