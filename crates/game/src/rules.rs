//! The settings of one game. They are stored with it, and never change.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    Easy,
    /// Defenders see only where a live mutant is, and attackers only what the tests cover.
    Hard,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Attacker,
    Defender,
    /// With everyone against everyone. A player's tests leave that player's mutants alone.
    Both,
}

impl Role {
    pub fn attacks(self) -> bool {
        self != Role::Defender
    }

    pub fn defends(self) -> bool {
        self != Role::Attacker
    }

    pub fn opposite(self) -> Role {
        match self {
            Role::Attacker => Role::Defender,
            Role::Defender => Role::Attacker,
            Role::Both => Role::Both,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Rules {
    pub level: Level,
    pub most_edits: u32,
    /// How long an attacker has to answer a claim.
    pub claim_seconds: u32,
    pub play: Play,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Play {
    /// A team shares its budgets: `mutants` in each round, and `steps` in the whole game.
    Rounds { rounds: u32, mutants: u32, steps: u32, turn_seconds: Option<u32> },
    /// Attacks close `grace_seconds` before the end. `moves` limits each player.
    Free { seconds: Option<u32>, grace_seconds: u32, moves: Option<u32> },
    /// One player against given moves. A defender must kill all the mutants with one test.
    Puzzle { task: String, most_steps: u32 },
}

impl Rules {
    pub const EDITS: u32 = 2;
    pub const CLAIM_SECONDS: u32 = 180;

    pub fn new(level: Level, play: Play) -> Rules {
        Rules { level, most_edits: Rules::EDITS, claim_seconds: Rules::CLAIM_SECONDS, play }
    }

    /// The steps granted up to a round. The first has a double share, so that it can afford a test.
    pub(crate) fn steps_by(&self, round: u32) -> Option<u32> {
        let Play::Rounds { rounds, steps, .. } = self.play else { return None };
        Some((steps * (round.clamp(1, rounds) + 1)).div_ceil(rounds + 1))
    }

    /// What a claim puts at stake: in rounds the steps that one mutant is worth, and else nothing.
    pub fn stake(&self) -> u32 {
        match self.play {
            Play::Rounds { rounds, mutants, steps, .. } => {
                steps.div_ceil((rounds * mutants).max(2))
            }
            _ => 0,
        }
    }
}
