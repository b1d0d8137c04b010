use std::collections::BTreeSet;

use crate::{Folder, LAMP, items, text};

#[test]
fn a_written_mutant_gets_the_verdict_that_run_gave() {
    let folder = Folder::new()
        .with("lamp.mmd", format!("{LAMP}on --> [*] : drop / crash\n"))
        .with("t.tests", "press/light, drop => final");
    let (judged, written) =
        (folder.json("run lamp.mmd t.tests"), folder.json("mutants lamp.mmd t.tests --out all"));
    assert_eq!(items(&judged["mutants"]).len(), items(&written["mutants"]).len());
    for (mutant, file) in items(&judged["mutants"]).iter().zip(items(&written["mutants"])) {
        assert_eq!(mutant["id"], file["id"]);
        let (path, verdict) = (text(&file["path"]), text(&mutant["verdict"]));
        folder.ends(i32::from(verdict == "killed"), &format!("test {path} t.tests"));
        if verdict != "killed" {
            folder.ends(i32::from(verdict == "survived"), &format!("diff lamp.mmd {path}"));
        }
    }
}

#[test]
fn ids_survive_unrelated_edits() {
    let folder = Folder::new();
    let edited = folder
        .read("patient.mmd")
        .replace("stateDiagram-v2\n", "stateDiagram-v2\n  away --> operated : return\n");
    folder.write("edited.mmd", edited);
    let ids = |file: &str| -> BTreeSet<String> {
        items(&folder.json(&format!("mutants {file}"))["mutants"])
            .iter()
            .map(|m| text(&m["id"]).to_string())
            .collect()
    };
    assert_eq!(ids("patient.mmd").len(), 275);
    assert_eq!(folder.json("mutants patient.mmd --summary")["operators"][1]["mutants"], 54);
    assert!(ids("patient.mmd").is_subset(&ids("edited.mmd")));
}

#[test]
fn an_edited_mutant_is_not_replaced_unasked() {
    let folder = Folder::new();
    let line = "mutants patient.mmd --operators remove-transition --out all";
    let path = text(&folder.json(line)["mutants"][0]["path"]).to_string();
    folder.ends(0, line);
    folder.write(&path, "mine");
    folder.ends(2, line).complains("--force");
    assert_eq!(folder.read(&path), "mine");
    folder.ends(0, &format!("{line} --force"));
    assert!(folder.read(&path).contains("stateDiagram"));
}
