//! What a player is told of a move. It comes from the log, so a move sent twice is told the same.

use mutineer_syntax::wording::counted;
use serde::Serialize;
use utoipa::ToSchema;

use crate::replay::Replay;
use crate::{Event, Game};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Luck {
    Good,
    Neutral,
    Bad,
}

#[derive(Serialize, ToSchema)]
pub struct Receipt {
    /// The move's sequence number in the log, from 1.
    pub seq: usize,
    pub luck: Luck,
    pub message: String,
    /// Of a test that is wrong on the model, and so was not added.
    pub replay: Option<Replay>,
}

impl Game {
    pub fn receipt(&self, position: usize) -> Receipt {
        let number = |is_alike: fn(&Event) -> bool| {
            self.log[..=position].iter().filter(|entry| is_alike(&entry.event)).count()
        };
        let mut replay = None;
        let (luck, message) = match &self.log[position].event {
            Event::Attacked(attack) => {
                match (number(|own| matches!(own, Event::Attacked(_))), attack.killer) {
                    (mutant, Some(test)) => {
                        (Luck::Bad, format!("Test {} killed mutant {mutant} at once.", test + 1))
                    }
                    (mutant, None) => {
                        (Luck::Good, format!("Mutant {mutant} is alive: no test notices it."))
                    }
                }
            }
            Event::Defended(defence) => match (
                number(|own| matches!(own, Event::Defended(_))),
                defence.kills.len(),
                if self.tally.rules.level == crate::Level::Easy { defence.misses.len() } else { 0 },
            ) {
                (test, 0, 0) => (
                    Luck::Neutral,
                    format!("Test {test} is in the suite. It kills no live mutant."),
                ),
                (test, 0, missed) => (
                    Luck::Neutral,
                    format!(
                        "Test {test} is in the suite. It reaches {}, but checks too little to kill.",
                        counted(missed, "live mutant")
                    ),
                ),
                (test, killed, _) => {
                    (Luck::Good, format!("Test {test} killed {}!", counted(killed, "mutant")))
                }
            },
            Event::WrongTest { text, reason, .. } => {
                replay =
                    self.arena.trial(text).ok().map(|trial| Replay::of(&self.arena, &trial, None));
                (
                    Luck::Bad,
                    format!("Your test is wrong on the model, so it was not added. {reason}."),
                )
            }
            Event::Claimed { is_lost: true, .. } => {
                (Luck::Bad, "Your claim is lost: a test can kill this mutant.".into())
            }
            Event::Claimed { .. } => {
                (Luck::Neutral, "The attacker must now kill this mutant, or it is void.".into())
            }
            Event::Proved { .. } => {
                (Luck::Good, "Your test kills the mutant, so the claim is lost.".into())
            }
            Event::Voided { .. } => (Luck::Neutral, "The mutant is void.".into()),
            _ => (Luck::Neutral, String::new()),
        };
        Receipt { seq: position + 1, luck, message, replay }
    }
}
