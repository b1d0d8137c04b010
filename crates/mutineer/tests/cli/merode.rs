use std::io::Write;

use crate::Folder;

/// Two ways lead up from a line to a firm. Ids run through the types, dependencies, events and methods.
fn firm() -> Folder {
    let diagram = "classDiagram\nFirm \"1\" -- \"*\" Order\nFirm \"1\" -- \"*\" Bill\nOrder \"1\" -- \"*\" Line\nBill \"1\" -- \"*\" Line";
    let folder = Folder::new().with("m.mmd", diagram);
    folder.ends(0, "convert m.mmd -o m.mxp");
    folder
}

const OBJECTS: &str = "EVcrFirm: f, MEcrOrder[f]: o, crBill[f]: b";

/// The start tag of the method that the type with an id has for an event.
fn method(folder: &Folder, owner: u32, name: &str) -> String {
    let is_meant = |line: &&str| {
        line.contains(&format!("name=\"{name}\" provenance"))
            && line.contains(&format!("ownerobjectid=\"{owner}\""))
    };
    folder.read("m.mxp").lines().find(is_meant).unwrap().to_string()
}

#[test]
fn an_acquired_method_may_end_a_master_in_the_same_step() {
    let folder = firm();
    let acquired = method(&folder, 2, "MEendLine");
    let folder = folder.edited("m.mxp", &acquired, &acquired.replace("MODIFY", "END"));
    let tests = format!(
        "{OBJECTS}, crLine[o, b]: l, endLine[l] => l is ended, crLine[o, b] => failure\n{OBJECTS}, crLine[o, b]: l, crLine[o, b] => success, endLine[l] => failure, endBill[b] => failure"
    );
    folder.tests(0, "m.mxp", &tests);
}

#[test]
fn a_transitive_master_can_refuse_an_event() {
    let folder = firm();
    let text = folder.read("m.mxp");
    let (first_type, rest) = text.split_once("</mxp:metaobject>").unwrap();
    let kept: Vec<_> =
        first_type.lines().filter(|line| !line.contains("methodname=\"MEcrLine\"")).collect();
    folder.write("m.mxp", kept.join("\n") + "</mxp:metaobject>" + rest);
    folder
        .tests(1, "m.mxp", &format!("{OBJECTS}, crLine[o, b]"))
        .complains("f, in state `exists`, does not allow `EVcrLine`");
    folder.tests(0, "m.mxp#firm", "MEcrFirm, MEcrOrder => exists, MEcrLine => error");
}

#[test]
fn paths_that_must_meet_refuse_a_creation() {
    let folder = firm();
    let path = |ids: [u32; 2]| {
        format!(
            "<mxp:metapath>{}</mxp:metapath>",
            ids.map(|id| format!("<mxp:metadependencyinpath id=\"{id}\"/>")).concat()
        )
    };
    let head = "name=\"Line\" abstract=\"false\">";
    let constraint = format!(
        "{head}<mxp:metamultiplepropagationconstraint type=\"EQUAL_TO\">{}{}</mxp:metamultiplepropagationconstraint>",
        path([5, 7]),
        path([6, 8])
    );
    let folder = folder.edited("m.mxp", head, &constraint);
    folder.ends(0, "convert m.mxp -o n.mxp");
    for name in ["m.mxp", "n.mxp"] {
        folder.tests(0, name, &format!("{OBJECTS}, crFirm: g, crBill[g]: c, crLine[o, b] => success, crLine[o, c] => failure"));
    }
}

#[test]
fn check_names_prose_breaches_cycles_and_inheritance() {
    let extra = "<mxp:metadependencies><mxp:metadependency id=\"900\" name=\"Back\" type=\"OPTIONAL_N\" master=\"4\" dependent=\"1\"/>";
    let folder = firm()
        .edited(
            "m.mxp",
            "<mxp:metaprecondition/>",
            "<mxp:metaprecondition>on weekdays</mxp:metaprecondition>",
        )
        .edited("m.mxp", "<mxp:metadependencies>", extra);
    folder
        .ends(0, "check m.mxp")
        .complains("prose are not enforced: `Firm::MEcrFirm`")
        .complains("form a cycle")
        .complains("`Line` does not acquire `EVcrFirm`");
    let link = "<mxp:metainheritances><mxp:metainheritance supertypeid=\"2\" subtypeid=\"3\"/></mxp:metainheritances>";
    folder
        .edited("m.mxp", "<mxp:metainheritances/>", link)
        .ends(2, "check m.mxp")
        .complains("`Bill` inherits from `Order`");
}

#[test]
fn a_zipped_model_reads_the_same_and_a_life_cycle_has_mutants() {
    let folder = firm();
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    archive.start_file("model.mxp", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(folder.read("m.mxp").as_bytes()).unwrap();
    folder.write("z.mxp", archive.finish().unwrap().into_inner());
    folder.ends(0, "diff z.mxp#Order m.mxp#Order");
    for mutant in crate::items(
        &folder.json("mutants z.mxp#Line --out all --operators retarget,remove-transition")["mutants"],
    ) {
        folder.ends(1, &format!("diff m.mxp#Line {}", crate::text(&mutant["path"])));
    }
    folder.ends(2, "run m.mxp#Nobody").complains("`Firm`, `Order`");
}
