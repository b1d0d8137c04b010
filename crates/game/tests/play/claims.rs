use mutineer_game::{Event, Fate, Game, Level, Phase};
use serde_json::json;

use crate::{ANN, BO, add, attack, constraint, duel, example, pass, play, rounds, says};

fn claim(game: &mut Game) -> String {
    play(game, BO, json!({ "kind": "claim", "mutant": 1 }))
}

/// One round, whose only mutant has this text and is claimed.
fn claimed(text: &str) -> Game {
    let mut game = duel(example("Expenses"), rounds(Level::Easy, 1, 2, 10));
    attack(&mut game, &[constraint("Expense::positive", text)]);
    pass(&mut game, ANN);
    says(claim(&mut game), "must now kill");
    assert_eq!(game.tally.steps_left(BO), Some(5));
    pass(&mut game, BO);
    assert_eq!(game.tally.phase, Phase::Claims);
    game
}

#[test]
fn a_claim_against_a_known_witness_is_lost_at_once_and_spends_budget() {
    let mut game = duel(example("Patient"), rounds(Level::Easy, 1, 2, 10));
    attack(&mut game, &[add("initial", "operate", "final")]);
    pass(&mut game, ANN);
    says(claim(&mut game), "is lost");
    says(claim(&mut game), "cannot be claimed");
    assert_eq!((game.tally.steps_left(BO), game.tally.mutants[0].fate), (Some(5), Fate::Alive));
}

#[test]
fn an_unanswered_claim_voids_the_mutant_and_returns_the_stake() {
    let mut game = claimed("0 < amount");
    assert_eq!(game.arena.search(&[&game.mutant(0).unwrap()]), [None]);
    game.advance(180_000);
    assert_eq!(
        (game.tally.phase, game.tally.score, game.tally.mutants[0].fate),
        (Phase::Ended, [0, 0], Fate::Void)
    );
    assert_eq!(game.tally.steps_left(BO), Some(10));
}

#[test]
fn an_attacker_who_kills_the_claimed_mutant_keeps_the_point() {
    let mut game = claimed("amount > 1");
    let prove = |amount| json!({ "kind": "prove", "mutant": 1, "test": format!("!new Expense('e')\n!e.amount := {amount}\ncheck Expense::positive") });
    says(play(&mut game, BO, prove(1)), "awaits your answer");
    says(play(&mut game, ANN, prove(5)), "passes on the mutant too");
    says(play(&mut game, ANN, prove(1)), "the claim is lost");
    assert_eq!((game.tally.phase, game.tally.score), (Phase::Ended, [1, 0]));
}

#[test]
fn a_witness_that_is_found_later_settles_the_claim() {
    let mut game = claimed("amount > 1");
    let witness = game.arena.search(&[&game.mutant(0).unwrap()]).remove(0);
    game.append(None, Event::Searched { mutant: 0, witness }, 0);
    game.advance(0);
    assert_eq!((game.tally.phase, game.tally.score), (Phase::Ended, [1, 0]));
}

#[test]
fn on_hard_a_mutant_without_a_witness_is_claimed_by_the_rules() {
    let mut game = duel(example("Expenses"), rounds(Level::Hard, 1, 1, 10));
    attack(&mut game, &[constraint("Expense::positive", "0 < amount")]);
    pass(&mut game, BO);
    assert_eq!(game.tally.phase, Phase::Claims);
    game.advance(180_000);
    assert_eq!((game.tally.score, game.tally.mutants[0].fate), ([0, 0], Fate::Void));
}
