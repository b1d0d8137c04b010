//! The default budgets. No one figure suits every model, so bots play it until the sides are even.

use std::sync::{Arc, PoisonError};

use crate::{Arena, Bot, Event, Game, Level, Move, Phase, Play, Role, Rules, Seat, Strength};

const GAMES: u64 = 400;
const MOST_SCANNED: usize = 20;
const EVEN_ENOUGH: f64 = 0.05;
/// Rounds and the mutants in each, best first. An odd number in all leaves few draws. On a small
/// model one step more can turn the game, so that only some shapes can be made even.
const SHAPES: [(u32, u32); 7] = [(3, 3), (5, 1), (3, 1), (7, 1), (1, 7), (1, 5), (1, 3)];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Setting {
    pub level: Level,
    /// Of both sides.
    pub strength: Strength,
    /// The rounds and the mutants in each, if they are given.
    pub shape: Option<(u32, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    pub rounds: u32,
    pub mutants: u32,
    pub steps: u32,
}

impl Budget {
    pub fn play(self, turn_seconds: Option<u32>) -> Play {
        Play::Rounds { rounds: self.rounds, mutants: self.mutants, steps: self.steps, turn_seconds }
    }
}

impl Game {
    /// Plays a whole game between an attacker in seat 0 and a defender in seat 1. A player whose
    /// move is refused, or who has none, ends the turn.
    pub fn played_out(
        arena: &Arc<Arena>,
        rules: &Rules,
        mut choose: impl FnMut(&Game, Seat) -> Option<Move>,
    ) -> Game {
        let mut game = Game::new(arena.clone(), rules.clone(), Vec::new());
        for role in [Role::Attacker, Role::Defender] {
            game.append(None, Event::Joined { name: String::new(), role, bot: None }, 0);
        }
        game.append(None, Event::Started, 0);
        while game.tally.phase != Phase::Ended {
            let seat = usize::from(game.tally.phase != Phase::Attack);
            if choose(&game, seat).is_none_or(|chosen| game.play(seat, &chosen, 0).is_err()) {
                game.append(
                    None,
                    if game.tally.phase == Phase::Claims { Event::Ended } else { Event::TurnEnded },
                    0,
                );
                game.advance(0);
            }
        }
        game
    }
}

/// The shares of the games that the attackers and the defenders win.
fn wins(arena: &Arc<Arena>, setting: Setting, budget: Budget) -> [f64; 2] {
    let (rules, mut wins) = (Rules::new(setting.level, budget.play(None)), [0.0; 2]);
    for seed in 0..GAMES {
        let score = Game::played_out(arena, &rules, |game, seat| {
            Bot::choose(game, seat, setting.strength, seed)
        })
        .tally
        .score;
        (0..2)
            .filter(|&side| score[side] > score[1 - side])
            .for_each(|side| wins[side] += 1.0 / GAMES as f64);
    }
    wins
}

/// The steps that make one shape of game most even, and how far a side's share then is from a half.
fn evenest(arena: &Arc<Arena>, setting: Setting, (rounds, mutants): (u32, u32)) -> (Budget, f64) {
    let complete: u32 = arena.repertoire().suite().iter().map(|trial| trial.steps).sum();
    let known = &arena.repertoire().known;
    let length = |percent: usize| {
        known.get(known.len().saturating_sub(1) * percent / 100).map_or(1, |own| own.witness.steps)
    };
    let high = complete.clamp(2, 2 + 3 * length(100) * rounds * mutants);
    // With fewer steps than most witnesses have, there would be nothing to play.
    let (mut range, mut tried) = (length(75).min(high - 1)..high, Vec::new());
    let mut try_steps = |steps| {
        let budget = Budget { rounds, mutants, steps };
        let [attack, defence] = wins(arena, setting, budget);
        tried.push((budget, (attack - 0.5).abs().max((defence - 0.5).abs())));
        attack >= defence
    };
    // More steps also allow longer mutants, so among few of them the defenders' share does not rise evenly.
    if range.len() <= MOST_SCANNED {
        range.by_ref().for_each(|steps| _ = try_steps(steps));
    }
    while !range.is_empty() {
        let middle = u32::midpoint(range.start, range.end - 1);
        range = if try_steps(middle) { middle + 1..range.end } else { range.start..middle };
    }
    tried.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).expect("the range is not empty")
}

impl Arena {
    pub fn known_budget(&self, setting: Setting) -> Option<Budget> {
        self.budgets.lock().unwrap_or_else(PoisonError::into_inner).get(&setting).copied()
    }

    /// The steps are fewer than a complete suite has. The first call for a setting may take a second.
    pub fn fair(self: &Arc<Self>, setting: Setting) -> Budget {
        if let Some(budget) = self.known_budget(setting) {
            return budget;
        }
        let has_room = |&(rounds, mutants): &(u32, u32)| {
            2 * rounds * mutants <= (self.repertoire().known.len() as u32).max(6)
        };
        let mut best: Option<(Budget, f64)> = None;
        for shape in setting
            .shape
            .map_or_else(|| SHAPES.into_iter().filter(has_room).collect(), |shape| vec![shape])
        {
            if best.is_none_or(|(_, gap)| gap > EVEN_ENOUGH) {
                best = best
                    .into_iter()
                    .chain([evenest(self, setting, shape)])
                    .min_by(|a, b| a.1.total_cmp(&b.1));
            }
        }
        let (budget, _) = best.expect("three mutants fit any model");
        self.budgets.lock().unwrap_or_else(PoisonError::into_inner).insert(setting, budget);
        budget
    }
}
