//! What each player may see. Nothing reaches a browser but through here, a receipt or the review.

use serde::Serialize;
use utoipa::ToSchema;

use crate::replay::Replay;
use crate::tally::Moment;
use crate::{Edit, Fate, Game, Level, Phase, Role, Seat, Strength, Tally};

const RECENT_MOMENTS: usize = 4;

/// What is kept from a viewer. All who have the same get the same updates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sight {
    pub(crate) hides_live_mutants: bool,
    hides_tests: bool,
}

#[derive(Clone, PartialEq, Serialize, ToSchema)]
pub struct Status {
    pub phase: Phase,
    pub round: u32,
    /// Milliseconds since 1970.
    pub deadline: Option<i64>,
    /// Points won by attacking, and by defending.
    #[schema(value_type = Vec<i32>)]
    pub score: [i32; 2],
    /// The teams' budgets. With everyone against everyone, each player's row has them.
    pub mutants_left: Option<u32>,
    pub steps_left: Option<u32>,
}

#[derive(Serialize, ToSchema)]
pub struct PlayerRow {
    pub seat: usize,
    pub name: String,
    pub role: Role,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bot: Option<Strength>,
    pub points: i32,
    pub moves: u32,
    /// Whether the player has ended this turn, or has left.
    pub is_done: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mutants_left: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps_left: Option<u32>,
}

#[derive(Serialize, ToSchema)]
pub struct MutantRow {
    pub number: usize,
    pub by: usize,
    pub fate: Fate,
    pub points: i32,
    pub places: Vec<String>,
    /// Left out if the viewer may see only where it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub killer: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    pub was_claimed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claim_deadline: Option<i64>,
}

#[derive(Serialize, ToSchema)]
pub struct TestRow {
    pub number: usize,
    pub by: usize,
    pub steps: u32,
    pub kills: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

/// The rows that have changed since some entry of the log. Each replaces any of the same number.
#[derive(Serialize, ToSchema)]
pub struct View {
    /// How many entries the log has.
    pub seq: usize,
    pub status: Status,
    pub players: Vec<PlayerRow>,
    pub mutants: Vec<MutantRow>,
    pub tests: Vec<TestRow>,
    /// All the places that the tests come to, if that has changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub covered: Option<Vec<String>>,
    pub recent: Vec<Moment>,
    pub hints: Vec<String>,
    pub hints_left: usize,
}

#[derive(Serialize, ToSchema)]
pub struct MutantDetail {
    pub edits: Vec<Edit>,
    pub changes: Vec<String>,
    /// Of the test that killed it; or, after the game, of one that would have.
    pub replay: Option<Replay>,
}

#[derive(Serialize, ToSchema)]
pub struct TestDetail {
    pub replay: Replay,
}

impl Tally {
    /// A viewer without a seat is the teacher.
    pub fn sight(&self, seat: Option<Seat>) -> Sight {
        let role = seat
            .map(|seat| self.players[seat].role)
            .filter(|_| self.rules.level == Level::Hard && self.phase != Phase::Ended);
        Sight {
            hides_live_mutants: role.is_some_and(Role::defends),
            hides_tests: role.is_some_and(Role::attacks),
        }
    }

    pub fn status(&self) -> Status {
        let (mutants_left, steps_left) = self.teams_left();
        Status {
            phase: self.phase,
            round: self.round,
            deadline: self.deadline(),
            score: self.score,
            mutants_left,
            steps_left,
        }
    }

    pub fn view(&self, sight: Sight, since: usize) -> View {
        // At the end, what was hidden is shown.
        let since = if self.phase == Phase::Ended || since > self.length { 0 } else { since };
        let players = self.players.iter().enumerate().filter(|(_, own)| own.changed > since).map(
            |(seat, own)| PlayerRow {
                seat,
                name: own.name.clone(),
                role: own.role,
                bot: own.bot,
                points: own.points,
                moves: own.moves,
                is_done: own.has_passed || own.has_left,
                mutants_left: self.mutants_left(seat).filter(|_| own.role == Role::Both),
                steps_left: self.steps_left(seat).filter(|_| own.role == Role::Both),
            },
        );
        let mutants = self.mutants.iter().enumerate().filter(|(_, own)| own.changed > since).map(
            |(index, own)| MutantRow {
                number: index + 1,
                by: own.by,
                fate: own.fate,
                points: own.points,
                places: own.attack.places.clone(),
                changes: (!sight.hides_live_mutants || own.fate != Fate::Alive)
                    .then(|| own.attack.changes.clone()),
                killer: own.attack.killer.map(|test| test + 1),
                was_claimed: own.claimant.is_some() || self.claims.contains_key(&index),
                claim_deadline: self.claims.get(&index).copied(),
            },
        );
        let tests = self.tests.iter().enumerate().filter(|(_, own)| own.changed > since).map(
            |(index, own)| TestRow {
                number: index + 1,
                by: own.by,
                steps: own.defence.steps,
                kills: own.kills,
                text: (!sight.hides_tests).then(|| own.defence.text.clone()),
            },
        );
        View {
            seq: self.length,
            status: self.status(),
            players: players.collect(),
            mutants: mutants.collect(),
            tests: tests.collect(),
            covered: (self.covered_changed > since).then(|| self.covered.iter().cloned().collect()),
            recent: self.timeline[self.timeline.len().saturating_sub(RECENT_MOMENTS)..].to_vec(),
            hints: self.hints[..self.hints_taken].to_vec(),
            hints_left: self.hints.len() - self.hints_taken,
        }
    }
}

impl Game {
    fn shows_test(&self, seat: Option<Seat>, test: usize) -> bool {
        !self.tally.sight(seat).hides_tests || seat == Some(self.tally.tests[test].by)
    }

    /// `None` if there is no such mutant, or the viewer may not see it.
    pub fn mutant_detail(&self, seat: Option<Seat>, index: usize) -> Option<MutantDetail> {
        let own = self.tally.mutants.get(index)?;
        if self.tally.sight(seat).hides_live_mutants
            && own.fate == Fate::Alive
            && seat != Some(own.by)
        {
            return None;
        }
        let trial = match own.attack.killer {
            Some(test) => self.shows_test(seat, test).then(|| self.trial(test)).flatten(),
            None => own
                .attack
                .witness
                .as_ref()
                .filter(|_| self.tally.phase == Phase::Ended)
                .and_then(|text| self.arena.trial(text).ok()),
        };
        let replay = trial
            .and_then(|trial| Some(Replay::of(&self.arena, &trial, Some(&*self.mutant(index)?))));
        Some(MutantDetail {
            edits: own.attack.edits.clone(),
            changes: own.attack.changes.clone(),
            replay,
        })
    }

    pub fn test_detail(&self, seat: Option<Seat>, index: usize) -> Option<TestDetail> {
        let trial = self.trial(index).filter(|_| self.shows_test(seat, index))?;
        Some(TestDetail { replay: Replay::of(&self.arena, &trial, None) })
    }
}
