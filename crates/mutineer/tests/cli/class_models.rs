use serde_json::json;

use crate::Folder;

#[test]
fn eval_prints_a_value_in_either_dialect_and_in_a_state() {
    let folder = Folder::new();
    assert_eq!(folder.ends(0, "eval Sequence{1}->at(2)").out, "null : OclVoid\n");
    folder.ends(0, "eval Sequence{1}->at(2) --dialect ocl").prints("invalid");
    let answer = folder.json("eval ada.borrowed --model library.use --state lending.soil");
    assert_eq!(
        answer,
        json!({"value": "Set{emma}", "type": "Set(Book)", "static_type": "Set(Book)"})
    );
    folder
        .ends(2, "eval ada.borowed --model library.use --state lending.soil")
        .complains("did you mean `borrowed`");
}

#[test]
fn check_reports_the_state_in_which_scripts_end() {
    let folder = Folder::new().with("late.soil", "!ada.borrow(emma, 1)\n!fiction.capacity := 1");
    folder.ends(0, "check library.use --state lending.soil").prints("State with 5 objects: valid");
    let done = folder.ends(1, "check library.use lending.soil late.soil --json");
    let state = &done.json()["state"];
    assert_eq!(
        (&state["violated"], &state["structure_ok"]),
        (&json!(["Shelf::notOverfull"]), &json!(true))
    );
    assert_eq!(state["diagnostics"][0]["line"], 1);
    folder
        .ends(2, "check library.use --state lending.soil late.soil")
        .complains("before each script");
}

#[test]
fn a_test_fails_at_the_step_whose_outcome_differs() {
    let folder = Folder::new();
    folder.ends(0, "test library.use library.tests").prints("3 passed, 0 failed");
    for (step, complaint) in [
        ("?ada.fines => 1", "expected `1`, but saw `0`"),
        ("?ada.fines > 0", "expected `true`, but saw `false`"),
        ("!ada.fines := 1 => failure", "but saw `success`"),
        ("!new Member('ada')", "already an object"),
        ("check => violates Member::barredForFines", "but saw `valid`"),
    ] {
        folder.write("one.tests", format!("test \"one\"\n  !new Member('ada')\n  {step}"));
        let done = folder.ends(1, "test library.use one.tests");
        let shown = done.out + &done.err;
        assert!(shown.contains("at step 2") && shown.contains(complaint), "{shown}");
    }
}

#[test]
fn a_typo_or_a_private_name_is_bad_input_and_never_the_expected_failure() {
    for (step, complaint) in [("!b.titel := 'x'", "`title`"), ("!b.price := 1", "private")] {
        let tests = format!("test \"one\"\n  !new Book('b')\n  {step} => failure");
        Folder::new()
            .with("one.tests", tests)
            .ends(2, "test library.use one.tests")
            .complains(complaint);
    }
}

#[test]
fn a_suite_or_a_script_finds_its_model_beside_it() {
    let suite = "testsuite S for model ../library.use\ntestcase one\n assert valid invs\nend";
    let folder = Folder::new()
        .with("in/s.testsuite", suite)
        .with("in/s.soil", "open ../library.use\n!new Book");
    folder.ends(0, "test in/s.testsuite").prints("1 passed");
    folder.ends(1, "check in/s.soil").complains("Holds");
}

#[test]
fn class_and_object_diagrams_show_names_as_text() {
    let folder = Folder::new().with("odd.soil", "!ada.name := '<b>&'");
    folder.ends(0, "draw library.use -o classes.svg");
    assert!(
        ["Member", "0..3", "borrower", "barred"]
            .iter()
            .all(|word| folder.read("classes.svg").contains(word))
    );
    folder.ends(0, "draw library.use --state lending.soil --state odd.soil -o objects.svg");
    let picture = folder.read("objects.svg");
    assert!(picture.contains("ulysses") && picture.contains("&lt;b&gt;&amp;"));
}

#[test]
fn an_overflow_is_undefined_and_says_so() {
    let folder = Folder::new();
    folder.ends(0, "eval 9223372036854775807+1").prints("null").complains("64 bits");
    assert_eq!(folder.ends(0, "eval null+1").err, "");
}

#[test]
fn a_file_may_name_another_in_any_letter_case() {
    let folder = Folder::new().with("both.cmd", "open Library.USE\nread Lending.soil");
    folder.ends(0, "check both.cmd").prints("5 objects");
}
