use serde_json::json;

use crate::{Folder, LAMP, MOORE, STARTS_WITH_A, items, ring, text};

const PATIENT: &str = "run patient.mmd patient.tests";

#[test]
fn operators_make_the_stated_mutants_and_get_their_figures() {
    let report = Folder::new().json(PATIENT);
    assert_eq!(
        report["counts"],
        json!({ "killed": 70, "survived": 205, "equivalent": 0, "invalid": 0 })
    );
    assert_eq!(report["score"], 70.0 / 275.0);
    let made: Vec<_> = items(&report["operators"])
        .iter()
        .map(|o| json!([o["name"], o["mutants"], o["killed"]]))
        .collect();
    // 7 states, 5 events and 9 transitions leave 26 pairs of a state and a refused event.
    let expected = json!([
        ["remove-transition", 9, 6],
        ["retarget", 9 * 6, 36],
        ["relabel", 30, 21],
        ["add-transition", 26 * 7, 7]
    ]);
    assert_eq!(json!(made), expected);
    let near = |field: &str, value: f64| {
        (report["operators"][1][field].as_f64().unwrap() - value).abs() < 1e-12
    };
    assert!(near("score", 36.0 / 54.0) && near("contribution", 54.0 / 275.0));
    assert!(near("impact", 70.0 / 275.0 - 34.0 / 221.0));
}

#[test]
fn each_killed_mutant_names_a_killer_and_the_witnesses_kill_all_the_rest() {
    let folder = Folder::new();
    let mut witnesses = String::new();
    for mutant in items(&folder.json("run upload.dot upload.tests")["mutants"]) {
        assert!(mutant["line"].as_u64().unwrap() > 5 && mutant["file"] == "upload.dot");
        match text(&mutant["verdict"]) {
            "killed" => assert!(text(&mutant["killed_by"]).contains("upload.tests:")),
            _ => witnesses += &format!("{}\n", text(&mutant["witness"])),
        }
    }
    let folder = folder.with("witnesses.tests", witnesses);
    assert_eq!(folder.json("run upload.dot upload.tests witnesses.tests --summary")["score"], 1.0);
}

#[test]
fn the_terminal_shows_one_screen_however_many_survive() {
    let folder = Folder::new().with("ring.dot", ring(60, 12));
    let done = folder.ends(0, "run ring.dot");
    done.prints("47,520 survived").prints("more places");
    assert!(done.out.lines().count() <= 32, "{}", done.out);
    assert_eq!(folder.ends(0, &format!("{PATIENT} --all")).out.matches("    test   ").count(), 205);
}

#[test]
fn a_summary_leaves_the_mutants_out() {
    let folder = Folder::new();
    assert_eq!(folder.json(&format!("{PATIENT} --summary")).get("mutants"), None);
    assert!(!folder.ends(0, &format!("{PATIENT} --summary")).prints("25.5%").out.contains("fault"));
}

#[test]
fn a_test_that_fails_on_the_model_stops_the_run() {
    let folder =
        Folder::new().with("wrong.tests", "test \"t\"\n  register\n  upgrade => highPriority\n");
    for command in ["run", "generate"] {
        let done = folder.ends(3, &format!("{command} patient.mmd wrong.tests"));
        done.complains(
            "fails at step 2: expected state `highPriority`, but saw state `lowPriority`",
        );
        assert!(done.complains("wrong.tests:3:3").out.is_empty());
    }
}

#[test]
fn a_score_under_the_minimum_is_a_finding() {
    let folder = Folder::new();
    folder.ends(0, &format!("{PATIENT} --min-score 25%"));
    let done = folder.ends(1, &format!("{PATIENT} --min-score 0.26 --json"));
    assert_eq!(done.complains("under the minimum").json()["counts"]["killed"], 70);
    folder.ends(2, &format!("{PATIENT} --min-score 80")).complains("80%");
}

#[test]
fn what_is_observed_decides_equivalence_but_never_a_kill() {
    let folder = Folder::new().with("lamp.mmd", LAMP).with("state.tests", "press => on");
    let counts = |rest: &str| {
        let report = folder.json(&format!("run lamp.mmd --operators retarget {rest}"));
        ["killed", "survived", "equivalent"]
            .map(|verdict| report["counts"][verdict].as_u64().unwrap())
    };
    assert_eq!(counts(""), [0, 6, 6]);
    assert_eq!(counts("--observe states"), [0, 9, 3]);
    assert_eq!(counts("state.tests"), [3, 4, 5]);
    folder.ends(2, "run lamp.mmd --observe acceptance").complains("no final state");
}

#[test]
fn an_acceptor_is_judged_by_its_language() {
    let folder = Folder::new().with("a.dot", STARTS_WITH_A.replace('}', "empty -> no [label=b] }"));
    let report = folder.json("run a.dot --operators remove-transition");
    let verdicts: Vec<_> =
        items(&report["mutants"]).iter().map(|m| json!([m["verdict"], m["witness"]])).collect();
    let expected = json!([
        ["survived", "a => accept"],
        ["survived", "a, a => accept"],
        ["survived", "a, b => accept"],
        ["equivalent", null]
    ]);
    assert_eq!(json!(verdicts), expected);
}

#[test]
fn the_first_output_of_a_moore_machine_can_be_tested() {
    let report = Folder::new().with("m.dot", MOORE).json("run m.dot --operators change-output");
    assert_eq!(
        [&report["mutants"][0]["witness"], &report["mutants"][1]["witness"]],
        ["/hello", "go/again"]
    );
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let folder = Folder::new().with("ring.dot", ring(9, 4));
    for line in [
        "run upload.dot upload.tests --json",
        "generate ring.dot --seed 5",
        "generate ring.dot --complete",
    ] {
        assert_eq!(
            folder.ends(0, &format!("{line} --jobs 1")).out,
            folder.ends(0, &format!("{line} --jobs 5")).out
        );
    }
}

#[test]
fn wrong_files_and_operators_are_named() {
    let folder = Folder::new();
    folder.write("empty.tests", "# nothing yet");
    folder.ends(2, "test patient.mmd empty.tests").complains("no tests to run");
    folder.ends(2, "run patient.tests").complains("no model was given");
    folder.ends(2, "run patient.mmd upload.dot").complains("one model at a time");
    folder.ends(2, "run absent.mmd").complains("cannot read absent.mmd");
    folder.ends(2, "run patient.mmd notes.txt").complains("tests in .tests");
    folder.ends(2, "run patient.mmd --operators retraget").complains("did you mean `retarget`?");
    folder.ends(2, "run patient.mmd --operators change-output").complains("no mutant");
}
