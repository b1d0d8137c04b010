use crate::{Folder, LAMP, MOORE, STARTS_WITH_A, items, ring, text};

#[test]
fn generated_tests_bring_the_score_to_one_for_every_kind_of_machine() {
    let folder =
        Folder::new().with("lamp.mmd", LAMP).with("a.dot", STARTS_WITH_A).with("m.dot", MOORE);
    for files in
        ["patient.mmd patient.tests", "upload.dot upload.tests", "lamp.mmd", "a.dot", "m.dot"]
    {
        for flags in ["", "--complete", "--complete --extra-states 1 --effort 0"] {
            folder.ends(0, &format!("generate {files} {flags} -o more.tests"));
            assert_eq!(
                folder.json(&format!("run {files} more.tests"))["score"],
                1.0,
                "{files} {flags}"
            );
        }
    }
}

#[test]
fn only_what_the_given_tests_miss_is_written() {
    let folder = Folder::new();
    let alone = folder.json("generate upload.dot -o all.tests");
    assert!(
        folder.json("generate upload.dot upload.tests")["steps"].as_u64() < alone["steps"].as_u64()
    );
    assert!(items(&folder.json("generate upload.dot all.tests")["tests"]).is_empty());
    let events = ["login", "badLogin", "begin", "chunk", "commit", "hangUp"];
    assert!(items(&alone["tests"][0]["steps"]).iter().all(|step| events.contains(&text(step))));
    assert!(
        !folder.read("all.tests").contains("=>"),
        "a tester cannot see a Mealy machine's state"
    );
}

#[test]
fn tests_that_someone_wrote_or_edited_are_not_replaced_unasked() {
    let folder = Folder::new();
    folder.ends(2, "generate patient.mmd -o patient.tests").complains("written or edited by hand");
    folder.ends(0, "generate patient.mmd -o new.tests");
    folder.ends(0, "generate patient.mmd patient.tests -o new.tests");
    folder
        .ends(2, "generate patient.mmd new.tests -o ./new.tests --force")
        .complains("also an input");
    let edited = folder.read("new.tests") + "register => registered\n";
    folder.write("new.tests", &edited);
    folder.ends(2, "generate patient.mmd -o new.tests").complains("--force");
    assert_eq!(folder.read("new.tests"), edited);
    folder.ends(0, "generate patient.mmd -o new.tests --force");
    assert_ne!(folder.read("new.tests"), edited);
}

#[test]
fn the_claim_is_no_wider_than_what_was_asked_for() {
    let folder = Folder::new().with("lamp.mmd", LAMP);
    folder.ends(0, "generate patient.mmd --operators relabel").prints("every relabel mutant");
    folder
        .ends(0, "generate lamp.mmd --complete")
        .prints("at most 4 states")
        .complains("--max-states 2");
}

#[test]
fn a_bound_that_is_too_high_or_too_low_is_refused() {
    let folder = Folder::new().with("ring.dot", ring(9, 8));
    folder.ends(2, "generate ring.dot --complete --extra-states 9").complains("--max-states 9");
    folder.ends(2, "generate ring.dot --complete --max-states 8").complains("has 9 states");
    folder.ends(2, "generate ring.dot --extra-states 1").complains("--complete");
}
