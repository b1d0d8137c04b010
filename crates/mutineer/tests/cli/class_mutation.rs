use serde_json::Value;

use crate::{Folder, items, text};

const LIBRARY: &str = "library.use library.tests";

fn with_verdict<'a>(run: &'a Value, verdict: &'a str) -> impl Iterator<Item = &'a Value> {
    items(&run["mutants"]).iter().filter(move |own| own["verdict"] == verdict)
}

/// `test` on each written mutant gives the verdict of `run`.
#[track_caller]
fn replays(folder: &Folder, model: &str, tests: &str, options: &str) {
    let run = folder.json(&format!("run {model} {tests} {options}"));
    let written = folder.json(&format!("mutants {model} {options} -o out-{model}"));
    assert!(with_verdict(&run, "killed").count() > 0);
    for (mutant, file) in items(&run["mutants"]).iter().map(|own| {
        (own, items(&written["mutants"]).iter().find(|file| file["id"] == own["id"]).unwrap())
    }) {
        let path = text(&file["path"]);
        folder.ends(0, &format!("check {path}"));
        let status = folder
            .command(&format!("test {path} {tests} --against {model}"))
            .output()
            .unwrap()
            .status;
        assert_eq!(!status.success(), mutant["verdict"] == "killed", "{mutant}");
    }
}

#[test]
fn written_mutants_give_the_verdicts_of_the_run() {
    replays(&Folder::new(), "library.use", "library.tests", "--operators all");
    replays(&Folder::new(), "library.use", "library.tests", "--order 3 --sample 30");
    replays(&Folder::new(), "library.use", "lending.soil", "");
    replays(&Folder::new(), "depot.ecore", "monday.xmi", "");
    replays(&Folder::new(), "tuxedo.mmd", "tuxedo.tests", "");
}

#[test]
fn generated_tests_kill_nearly_all_and_are_the_same_each_time() {
    let folder = Folder::new();
    for name in ["library", "stationery", "expenses", "sudoku"] {
        folder
            .ends(0, &format!("generate {name}.use {name}.tests -o more.tests"))
            .prints("confirm");
        let run = folder.json(&format!("run {name}.use {name}.tests more.tests --summary"));
        assert!(run["score"].as_f64().unwrap() >= 0.9, "{name}: {}", run["counts"]);
    }
    let [one, other] =
        [1, 3].map(|jobs| folder.ends(0, &format!("generate {LIBRARY} -j {jobs}")).out);
    assert_eq!(one, other);
}

#[test]
fn a_class_with_many_masters_is_reached() {
    let joins: String =
        "ABCDEFG".chars().map(|name| format!("{name} \"1\" -- \"*\" Z\n")).collect();
    let folder = Folder::new().with("m.mmd", format!("classDiagram\n{joins}"));
    folder.ends(0, "generate m.mmd -o m.tests");
    assert_eq!(folder.json("run m.mmd m.tests")["score"], 1.0);
}

#[test]
fn tests_are_written_for_use_and_for_emf() {
    let folder = Folder::new();
    let killed = |line: &str| folder.json(line)["counts"]["killed"].as_u64().unwrap();
    let left = items(&folder.json("generate library.use -o all.soil")["survivors"]).len();
    assert_eq!(folder.json("run library.use all.soil --summary")["counts"]["survived"], left);
    assert!(killed("run library.use all.soil") > killed("run library.use lending.soil"));
    folder.ends(0, "generate depot.ecore monday.xmi --format xmi -o states");
    let files = std::fs::read_dir(folder.0.path().join("states")).unwrap();
    let files: String =
        files.map(|file| format!(" states/{}", file.unwrap().file_name().display())).collect();
    assert!(
        killed(&format!("run depot.ecore monday.xmi{files}"))
            > killed("run depot.ecore monday.xmi")
    );
}

#[test]
fn kills_by_a_type_check_are_scored_apart_and_untouched_elements_are_named() {
    let run = Folder::new().json(&format!("run {LIBRARY}"));
    let by_types = with_verdict(&run, "killed")
        .filter(|own| own["reason"] == "a test no longer type-checks")
        .count() as u64;
    assert!(by_types > 0);
    assert_eq!(
        run["without_type_checks"]["counts"]["killed"],
        run["counts"]["killed"].as_u64().unwrap() - by_types
    );
    assert!(items(&run["untouched"]).contains(&"Shelf::capacity".into()));
    assert!(!items(&run["untouched"]).contains(&"Member::borrow".into()));
}

#[test]
fn an_accepted_survivor_stays_so_after_unrelated_edits() {
    let folder = Folder::new();
    let before = folder.json(&format!("run {LIBRARY}"));
    let id = text(&with_verdict(&before, "survived").last().unwrap()["id"]);
    let folder = folder.with("library.accepted", format!("{id} the desk checks this\n")).edited(
        "library.use",
        "class Member",
        "-- A note.\n\nclass Member",
    );
    let after = folder.json(&format!("run {LIBRARY}"));
    assert_eq!(after["accepted"][0]["reason"], "the desk checks this");
    assert_eq!(
        with_verdict(&after, "survived").count() + 1,
        with_verdict(&before, "survived").count()
    );
    folder.with("library.accepted", id).ends(2, &format!("run {LIBRARY}")).complains("the reason");
}

#[test]
fn higher_order_mutants_are_scored_beside_the_first_order() {
    let folder = Folder::new();
    let run = folder.json(&format!("run {LIBRARY} --order 2 --sample 40"));
    assert_eq!(items(&run["mutants"]).len(), 40);
    assert_eq!(run["first_order"]["score"], folder.json(&format!("run {LIBRARY}"))["score"]);
}

#[test]
fn diff_finds_a_test_that_tells_two_models_apart() {
    let folder = Folder::new();
    folder.write("other.use", folder.read("library.use").replace("days <= 28", "days < 28"));
    folder.ends(1, "diff library.use other.use").prints("28");
    folder.ends(0, "diff library.use library.use");
}

#[test]
fn tests_that_fail_on_the_model_stop_the_run() {
    let folder = Folder::new().edited("library.tests", "?ada.booksOut => 0", "?ada.booksOut => 1");
    folder.ends(3, &format!("run {LIBRARY}")).complains("library.tests:15");
}

#[test]
fn mutants_find_their_imports_and_originals_their_further_files() {
    let folder = Folder::new()
        .with("in/l.use", "model L class X end")
        .with("in/m.use", "import X from \"l.use\"\nmodel M class A attributes x : X end")
        .with("x.ocl", "context Parcel inv light: weight < 100");
    let written = folder.json("mutants in/m.use -o deep/out");
    folder.ends(0, &format!("check {}", text(&written["mutants"][0]["path"])));
    let written = folder.json("mutants depot.ecore x.ocl --operators WAS1 -o out");
    let path = text(&written["mutants"][0]["path"]);
    folder.ends(0, &format!("test {path} monday.xmi --against depot.ecore --against x.ocl"));
    folder.ends(2, "generate library.use --format soil -o z.tests").complains("another format");
}

#[test]
fn a_null_has_no_size_and_a_slow_mutant_is_not_killed_for_that() {
    let model = "model M class W attributes s : Set(Integer) n : Integer constraints
        inv some: s->size() > 0 inv long: Sequence{1..(n + n)}->forAll(k | true) end";
    let folder = Folder::new().with("m.use", model).with("m.soil", "!new W('a')\n!a.n := 700");
    assert_eq!(folder.json("run m.use --summary")["counts"]["equivalent"], 0);
    replays(&folder, "m.use", "m.soil", "");
}

#[test]
fn a_generated_suite_violates_each_invariant() {
    Folder::new().ends(0, "generate depot.ecore").prints("violates Van::notOverloaded");
}

#[test]
fn a_stale_line_of_a_script_is_named() {
    let folder = Folder::new().with("old.soil", "!new Member('a')\n!a.tke(5)");
    folder
        .ends(0, "run library.use old.soil --summary")
        .complains("old.soil:2")
        .complains("left out");
}
