use crate::{Folder, ring, text};

/// The class and the text of each label.
fn labels(svg: &str) -> Vec<(String, String)> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let labels = document.descendants().filter_map(|node| {
        let mark = node.attribute("class")?.strip_prefix("label ")?;
        Some((mark.to_string(), node.last_element_child()?.text()?.to_string()))
    });
    labels.collect()
}

#[test]
fn every_transition_is_drawn_in_small_and_in_crowded_machines() {
    let folder = Folder::new()
        .with("ring.dot", ring(60, 12))
        .with("odd.mmd", "stateDiagram\n[*] --> A\nA --> A : a<b & c\nB");
    folder.ends(0, "draw upload.dot -o upload.svg");
    assert_eq!(labels(&folder.read("upload.svg")).len(), 42);
    assert_eq!(labels(&folder.ends(0, "draw ring.dot").out).len(), 720);
    assert_eq!(labels(&folder.ends(0, "draw odd.mmd").out)[0].1, "a<b & c");
    folder.ends(2, "draw upload.dot -o upload.png").complains(".svg");
}

#[test]
fn a_mutant_is_drawn_as_a_change() {
    let folder = Folder::new();
    let mutants = folder.json("mutants patient.mmd --operators relabel");
    let svg = folder
        .ends(0, &format!("draw patient.mmd --mutant {}", text(&mutants["mutants"][0]["id"])))
        .out;
    let marked: Vec<_> = labels(&svg).into_iter().filter(|(mark, _)| mark != "plain").collect();
    assert_eq!(marked, [("removed".into(), "register".into()), ("added".into(), "upgrade".into())]);
    folder.ends(2, "draw patient.mmd --mutant relabel-0").complains("no mutant");
}
