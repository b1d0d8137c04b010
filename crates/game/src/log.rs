//! The log of a game. Each entry holds a move together with its judgement.
//!
//! These types are stored. A field can be added with a default; any other change needs a migration.

use serde::{Deserialize, Serialize};

use crate::{Edit, Role, Strength};

/// Milliseconds since 1970.
pub type Time = i64;
/// Players, mutants and tests are each numbered from 0, in the order of the log.
pub type Seat = usize;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub at: Time,
    /// `None` for what the teacher, the clock or a search did.
    pub seat: Option<Seat>,
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Event {
    Joined {
        name: String,
        role: Role,
        bot: Option<Strength>,
    },
    Left,
    Returned,
    Started,
    Attacked(Attack),
    Defended(Defence),
    WrongTest {
        text: String,
        steps: u32,
        reason: String,
    },
    /// It is lost at once if a witness is known.
    Claimed {
        mutant: usize,
        is_lost: bool,
    },
    Proved {
        mutant: usize,
        test: String,
    },
    /// The attacker gave up, or the time for an answer passed.
    Voided {
        mutant: usize,
    },
    Searched {
        mutant: usize,
        witness: Option<String>,
    },
    Passed,
    TurnEnded,
    /// A puzzle's hints are laid down with it, and shown one at a time.
    HintsLaid {
        hints: Vec<String>,
    },
    HintTaken,
    Ended,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attack {
    pub edits: Vec<Edit>,
    pub changes: Vec<String>,
    pub places: Vec<String>,
    pub witness: Option<String>,
    /// The first test that kills it.
    pub killer: Option<usize>,
    /// If none does, how many reach it.
    pub misses: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Defence {
    pub text: String,
    pub steps: u32,
    pub covers: Vec<String>,
    pub kills: Vec<usize>,
    /// The live mutants that it reaches and does not kill.
    pub misses: Vec<usize>,
}
