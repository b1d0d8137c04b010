use std::sync::Arc;

use mutineer_game::{Arena, Bot, Game, Level, Move, Play, Rules, Setting, Strength};

use crate::example;

/// Seeds on which the budgets were not tuned.
const SEEDS: std::ops::Range<u64> = 1_000..1_800;

fn fair(arena: &Arc<Arena>, level: Level, strength: Strength) -> Rules {
    Rules::new(level, arena.fair(Setting { level, strength, shape: None }).play(None))
}

/// The percentages that the attacker and the defender win.
fn wins(
    arena: &Arc<Arena>,
    rules: &Rules,
    choose: impl Fn(&Game, usize, u64) -> Option<Move>,
) -> [usize; 2] {
    let scores: Vec<_> = SEEDS
        .map(|seed| {
            Game::played_out(arena, rules, |game, seat| choose(game, seat, seed)).tally.score
        })
        .collect();
    [0, 1].map(|side| {
        100 * scores.iter().filter(|score| score[side] > score[1 - side]).count() / scores.len()
    })
}

#[test]
fn between_equal_bots_each_role_wins_40_to_60_percent() {
    let mut uneven = Vec::new();
    for name in ["Patient", "Tuxedo", "Expenses"] {
        let arena = example(name);
        for level in [Level::Easy, Level::Hard] {
            for strength in [Strength::Weak, Strength::Medium, Strength::Strong] {
                let rules = fair(&arena, level, strength);
                let won = wins(&arena, &rules, |game, seat, seed| {
                    Bot::choose(game, seat, strength, seed)
                });
                let line = format!("{name} {level:?} {strength:?} {:?}: {won:?}", rules.play);
                println!("{line}");
                uneven.extend((!won.iter().all(|share| (40..=60).contains(share))).then_some(line));
            }
        }
    }
    assert_eq!(uneven, Vec::<String>::new());
}

#[test]
fn a_stronger_bot_beats_a_weaker_one_in_either_role() {
    let arena = example("Patient");
    let rules = fair(&arena, Level::Easy, Strength::Strong);
    for pair in [[Strength::Strong, Strength::Medium], [Strength::Medium, Strength::Weak]] {
        for side in 0..2 {
            let won = wins(&arena, &rules, |game, seat, seed| {
                Bot::choose(game, seat, pair[usize::from(seat != side)], seed)
            });
            assert!(won[side] > won[1 - side], "{pair:?} as {side}: {won:?}");
        }
    }
}

#[test]
fn the_budget_is_below_a_complete_suite() {
    for arena in ["Patient", "Tuxedo"].map(example) {
        let complete: u32 = arena.repertoire().suite().iter().map(|trial| trial.steps).sum();
        for level in [Level::Easy, Level::Hard] {
            assert!(
                matches!(fair(&arena, level, Strength::Strong).play, Play::Rounds { steps, .. } if steps < complete)
            );
        }
    }
}

#[test]
fn bots_that_spam_enumerate_paste_or_claim_lose_to_a_thoughtful_one() {
    type Style = fn(&Game, u64) -> Option<Move>;
    fn pick(game: &Game, seed: u64) -> usize {
        fastrand::Rng::with_seed(seed * 977 + game.log.len() as u64)
            .usize(..game.arena.repertoire().known.len())
    }
    /// The first move from `index` on that the game takes, so that a refusal does not cost the turn.
    fn taken(game: &Game, seat: usize, index: usize, make: impl Fn(usize) -> Move) -> Option<Move> {
        let count = game.arena.repertoire().known.len();
        let mut trial = Game::new(game.arena.clone(), game.tally.rules.clone(), game.log.clone());
        (0..count)
            .map(|offset| make((index + offset) % count))
            .find(|played| trial.play(seat, played, 0).is_ok())
    }
    fn mutant(game: &Game, index: usize) -> Option<Move> {
        taken(game, 0, index, |own| Move::Attack {
            edits: game.arena.repertoire().known[own].mutant.edits.clone(),
        })
    }
    fn test(game: &Game, index: usize) -> Option<Move> {
        taken(game, 1, index, |own| Move::Defend {
            test: game.arena.repertoire().known[own].witness.text.clone(),
        })
    }
    let styles: [(&str, usize, Style); 6] = [
        ("spams mutants", 0, |game, seed| mutant(game, pick(game, seed))),
        ("enumerates mutants", 0, |game, _| mutant(game, game.tally.mutants.len())),
        ("spams tests", 1, |game, seed| test(game, pick(game, seed))),
        ("enumerates tests", 1, |game, _| test(game, game.tally.tests.len())),
        ("pastes a suite", 1, |game, _| {
            Some(Move::Defend {
                test: game.arena.repertoire().suite().get(game.tally.tests.len())?.text.clone(),
            })
        }),
        ("claims all", 1, |game, _| Some(Move::Claim { mutant: game.tally.players[1].moves + 1 })),
    ];
    let mut lucky = Vec::new();
    for (name, level) in ["Patient", "Tuxedo", "Expenses"]
        .into_iter()
        .flat_map(|name| [(name, Level::Easy), (name, Level::Hard)])
    {
        let arena = example(name);
        let rules = fair(&arena, level, Strength::Strong);
        for (style, side, choose) in styles {
            let won = wins(&arena, &rules, |game, seat, seed| {
                if seat == side {
                    choose(game, seed)
                } else {
                    Bot::choose(game, seat, Strength::Strong, seed)
                }
            });

            lucky.extend(
                (won[side] >= won[1 - side])
                    .then(|| format!("{name}, {level:?}, {style}: {won:?}")),
            );
        }
    }
    assert_eq!(lucky, Vec::<String>::new());
}
