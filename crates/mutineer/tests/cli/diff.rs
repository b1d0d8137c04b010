use serde_json::json;

use crate::{Folder, LAMP, MOORE, STARTS_WITH_A};

#[test]
fn machines_with_other_states_and_formats_can_behave_alike() {
    let small =
        r#"digraph { __start0 -> a; a -> b [label="press/light"]; b -> b [label="press/hum"] }"#;
    let folder = Folder::new().with("lamp.mmd", LAMP).with("small.dot", small);
    folder.ends(0, "diff lamp.mmd small.dot").prints("behave alike, observing outputs");
    folder.ends(1, "diff lamp.mmd small.dot --observe states").prints("=> off").prints("=> a");
}

#[test]
fn a_difference_comes_with_a_shortest_test_for_each_side() {
    let folder = Folder::new();
    folder.write(
        "other.dot",
        folder.read("upload.dot").replace("paused -> warned ", "paused -> paused "),
    );
    let witness = &folder.ends(1, "diff upload.dot other.dot --json").json()["witness"];
    assert_eq!(witness["steps"], json!(["login", "begin", "chunk", "hangUp", "badLogin", "login"]));
    assert_eq!(witness["a"], "login, begin, chunk, hangUp, badLogin, login/welcome");
    assert_eq!(witness["b"], "login, begin, chunk, hangUp, badLogin, login/resume");
}

#[test]
fn an_event_that_only_one_has_is_refused_by_the_other() {
    let folder =
        Folder::new().with("a.mmd", LAMP).with("b.mmd", format!("{LAMP}on --> off : kick / bang"));
    folder.ends(1, "diff a.mmd b.mmd").prints("press, kick => error").prints("press, kick/bang");
}

#[test]
fn acceptors_are_compared_by_language_and_moore_machines_from_their_first_output() {
    let dead_end = STARTS_WITH_A.replace('}', "empty -> no [label=b]; no -> no [label=a] }");
    let folder = Folder::new().with("a.dot", STARTS_WITH_A).with("b.dot", dead_end);
    folder.ends(0, "diff a.dot b.dot");
    let folder = folder.with("m.dot", MOORE).with("n.dot", MOORE.replace("hello", "hi"));
    folder.ends(1, "diff m.dot n.dot").prints("/hello").prints("/hi");
}
