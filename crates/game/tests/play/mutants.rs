use mutineer_game::{Arena, Event, Level, ModelFiles, Role};
use serde_json::json;

use crate::{
    add, attack, constraint, defend, duel, example, free, model, play, retarget, rounds, says,
    seated,
};

#[test]
fn a_mutant_that_breaks_a_rule_is_refused_with_the_reason_and_leaves_no_trace() {
    let mut game = duel(example("Patient"), free());
    let before = game.log.len();
    says(
        attack(&mut game, &[add("registered", "upgrade", "final")]),
        "two transitions on `upgrade`",
    );
    says(attack(&mut game, &[add("registered", "operate", "cured")]), "no state `cured`");
    says(
        attack(
            &mut game,
            &[retarget("registered", "upgrade", "lowPriority"), add("final", "upgrade", "final")],
        ),
        "is left as it is",
    );
    says(
        attack(
            &mut game,
            &["operate", "downgrade", "discharge"].map(|event| add("initial", event, "final")),
        ),
        "3 edits, and the limit is 2",
    );
    says(attack(&mut game, &[]), "1 to 10 edits");
    assert_eq!(game.log.len(), before);
}

#[test]
fn a_change_that_no_run_reaches_is_refused() {
    let mut game =
        duel(model("m.mmd", "stateDiagram-v2\n[*] --> a\na --> a : x\nb --> a : x"), free());
    says(attack(&mut game, &[retarget("b", "x", "b")]), "behaves exactly as the model");
}

#[test]
fn one_untested_event_pays_once() {
    let mut game = duel(example("Patient"), free());
    says(attack(&mut game, &[add("operated", "upgrade", "final")]), "is alive");
    says(attack(&mut game, &[add("operated", "upgrade", "lowPriority")]), "repeats mutant 1");
    says(
        attack(&mut game, &[add("operated", "upgrade", "final"), add("final", "upgrade", "final")]),
        "repeats mutant 1",
    );
}

#[test]
fn a_mutant_that_passes_an_earlier_ones_killer_is_no_repeat() {
    let mut game = duel(example("Patient"), free());
    attack(&mut game, &[retarget("mediumPriority", "downgrade", "final")]);
    says(defend(&mut game, "register, upgrade, upgrade, downgrade"), "checks too little");
    says(
        defend(&mut game, "register, upgrade, upgrade, downgrade, discharge => final"),
        "killed 1 mutant",
    );
    says(attack(&mut game, &[retarget("mediumPriority", "downgrade", "operated")]), "is alive");
}

#[test]
fn a_class_diagram_keeps_its_names_masters_and_order() {
    let mut game = duel(example("Tuxedo"), free());
    let bounds = |end, bounds| json!({ "kind": "change-multiplicity", "association": "Person_Rental", "end": end, "bounds": bounds });
    let parameter =
        |name, ty| json!({ "kind": "change-parameter", "owner": "Person", "name": name, "ty": ty });
    says(
        attack(
            &mut game,
            &[json!({ "kind": "add-dependency", "master": "Rental", "dependent": "Person" })],
        ),
        "cycle",
    );
    says(attack(&mut game, &[bounds(1, "0..50")]), "choose from 0..1");
    says(attack(&mut game, &[bounds(0, "*")]), "must stay as it is");
    says(attack(&mut game, &[parameter("age", "Integer")]), "no parameter `age`");
    says(attack(&mut game, &[parameter("name", "Integer")]), "is alive");
    says(attack(&mut game, &[parameter("name", "Boolean")]), "repeats mutant 1");
    says(
        attack(
            &mut game,
            &[
                json!({ "kind": "retarget-dependency", "association": "Person_Rental", "master": "Tuxedo" }),
            ],
        ),
        "already depends",
    );
    says(
        attack(
            &mut game,
            &[json!({ "kind": "remove-dependency", "association": "Person_Rental" })],
        ),
        "is alive",
    );
    says(
        defend(
            &mut game,
            "crPerson[]('A'): p, crTuxedo[](Red): t, crRental[t, p]: r => success\nendPerson[p] => failure",
        ),
        "killed 2 mutants",
    );
}

#[test]
fn a_constraint_is_type_checked_and_a_rewrite_counts_as_many_edits() {
    let mut game = duel(example("Expenses"), free());
    says(
        attack(&mut game, &[constraint("Expense::positive", "amuont > 0")]),
        "did you mean `amount`",
    );
    says(
        attack(&mut game, &[constraint("Expense::positive", "((amount)  >  0) -- the same")]),
        "is left as it is",
    );
    says(
        attack(
            &mut game,
            &[constraint(
                "Expense::positive",
                "amount > 0 and amount <> 4711 and amount <> 4712 and true",
            )],
        ),
        "3 edits",
    );
    says(attack(&mut game, &[constraint("Expense::positive", "amount >= 0")]), "is alive");
    says(attack(&mut game, &[constraint("Expense::positive", "amount>=0")]), "repeats");
    says(
        defend(
            &mut game,
            "!new Expense('e')\n!e.amount := 0\ncheck Expense::positive => violates Expense::positive",
        ),
        "killed 1 mutant",
    );
}

#[test]
fn a_test_that_loops_or_explodes_is_refused_and_a_mutant_that_does_is_killed() {
    let mut game = duel(example("Expenses"), free());
    says(defend(&mut game, "!while true do end"), "stopped at the limit");
    says(defend(&mut game, "!for i in Sequence{1..900} do new Expense end"), "at most 100 objects");
    says(defend(&mut game, "?Sequence{1..100000000}->size() => 1"), "stopped at the limit");
    defend(&mut game, "!new Employee('e')\n?e.superiors()->size() => 0");
    says(
        attack(&mut game, &[constraint("Employee::superiors body", "superiors()")]),
        "killed mutant 1 at once",
    );
}

#[test]
fn an_upload_opens_no_other_file_and_has_a_size_limit() {
    let error = |name: &str, text: String| {
        Arena::new(&ModelFiles { files: vec![(name.into(), text)], part: None })
            .err()
            .unwrap()
            .to_string()
    };
    says(
        error("m.use", "import * from \"Cargo.toml\"\nmodel M".into()),
        "no further file can be opened",
    );
    says(
        error(
            "m.mmd",
            (0..70).fold("stateDiagram-v2\n[*] --> s0\n".into(), |text, n| {
                format!("{text}s{n} --> s{} : go\n", n + 1)
            }),
        ),
        "at most 60",
    );
}

#[test]
fn a_text_that_an_earlier_survivors_witness_kills_is_a_repeat() {
    let mut game = duel(example("Expenses"), free());
    attack(&mut game, &[constraint("Expense::positive", "amount >= 0")]);
    let witness = game.arena.search(&[&game.mutant(0).unwrap()]).remove(0);
    game.append(None, Event::Searched { mutant: 0, witness }, 0);
    says(attack(&mut game, &[constraint("Expense::positive", "0 <= amount")]), "repeats mutant 1");
    says(attack(&mut game, &[constraint("Expense::positive", "amount > 1")]), "is alive");
}

#[test]
fn a_mutant_that_no_defender_could_kill_is_refused() {
    let mut game = duel(example("Expenses"), rounds(Level::Hard, 1, 3, 20));
    says(
        attack(&mut game, &[constraint("Expense::positive", "amount > 0 and amount <> 4711")]),
        "nobody could guess",
    );
    says(attack(&mut game, &[constraint("Expense::positive", "amount > 1")]), "is alive");
    let mut game = duel(example("Patient"), rounds(Level::Easy, 3, 1, 8));
    says(
        attack(&mut game, &[add("operated", "upgrade", "final")]),
        "takes 6 steps, and the defenders have been given only 4",
    );
}

#[test]
fn a_refusal_does_not_show_anothers_hidden_mutant() {
    let mut game = seated(example("Patient"), rounds(Level::Hard, 1, 2, 20), [Role::Both; 2]);
    let same = json!({ "kind": "attack", "edits": [add("operated", "upgrade", "final")] });
    says(play(&mut game, 0, same.clone()), "is alive");
    says(play(&mut game, 0, same.clone()), "repeats");
    says(play(&mut game, 1, same), "is alive");
}

#[test]
fn steps_cannot_be_saved_by_loops_queries_or_refusals() {
    let mut game = duel(example("Expenses"), rounds(Level::Easy, 1, 1, 2));
    crate::pass(&mut game, 0);
    says(defend(&mut game, "!for i in Sequence{1..9} do new Expense end"), "9 steps");
    for guess in [1, 2] {
        says(
            defend(
                &mut game,
                &format!("?1 => {guess}\n?true\n?Sequence{{1..100000000}}->size() => 1"),
            ),
            "3 steps",
        );
    }
    says(
        defend(&mut duel(example("Tuxedo"), free()), "?Person.allInstances()->isEmpty()"),
        "tested by events",
    );
}

#[test]
fn naming_a_deleted_invariant_does_not_kill_it() {
    let mut game = duel(example("Expenses"), free());
    attack(&mut game, &[constraint("Expense::positive", "")]);
    says(defend(&mut game, "check Expense::positive => valid"), "kills no live mutant");
    says(
        defend(
            &mut game,
            "!new Expense('e')\n!e.amount := 0\ncheck Expense::positive => violates Expense::positive",
        ),
        "killed 1 mutant",
    );
}

#[test]
fn the_search_tries_a_mutants_own_constants() {
    let arena = example("Expenses");
    let edit =
        serde_json::from_value(constraint("Expense::positive", "amount > 0 and amount <> 7311"))
            .unwrap();
    says(arena.search(&[&arena.mutant(&[edit]).unwrap()]).remove(0).unwrap(), "7311");
}
