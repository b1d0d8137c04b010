use crate::Folder;

const MERMAID: &str = r#"---
title: Shop
---
classDiagram
    direction LR
    namespace sales {
        class Cart["A cart"] {
            -List~Item~ saved
            +due: Date
            +total(int rate) float
        }
    }
    class Item:::hot
    <<abstract>> Item
    Item : +price double = 2.5
    Book --|> Item
    Item "1..3 items" --* Cart : Holds %% a comment
    Cart ..> Book : reads
    style Cart fill:#f9f"#;

const PLANTUML: &str = r#"@startuml
skinparam class {
  BackgroundColor white
}
package sales {
  class "A cart" as Cart <<entity>> #pink {
    -saved : Item[]
    ' a comment
    Date due
    --
    +float total(int rate)
  }
}
abstract class Item { price : Real = 2.5 }
class Book extends Item
sales.Cart *-down- "1..3"/items Item : Holds >
Cart -[hidden]- Book
Cart ..> Book : reads
@enduml"#;

#[test]
fn both_languages_give_the_same_model_and_read_it_back() {
    let folder = Folder::new().with("a.mmd", MERMAID).with("a.puml", PLANTUML);
    for (from, to) in
        [("a.mmd", "b.puml"), ("a.puml", "c.puml"), ("b.puml", "d.mmd"), ("d.mmd", "e.puml")]
    {
        folder.ends(0, &format!("convert {from} -o {to}"));
    }
    let written = folder.read("b.puml");
    assert_eq!([folder.read("c.puml"), folder.read("e.puml")], [written.clone(), written.clone()]);
    for line in [
        "-saved : Sequence<Item>",
        "+due : Date",
        "+total(rate : Integer) : Real",
        "+price : Real = 2.5",
        "abstract class Item",
        "Item <|-- Book",
        "Cart \"0..1\" *-- \"1..3 items\" Item : Holds",
    ] {
        assert!(written.contains(line), "{line}\n{written}");
    }
}

#[test]
fn what_cannot_be_read_is_refused_with_its_line() {
    for (line, words) in [
        ("A \"1..\" -- B", "no multiplicity"),
        ("A => => B", "no statement"),
        ("class A {", "never closed"),
        ("A <|-- A", "cycle"),
    ] {
        Folder::new()
            .with("m.mmd", format!("classDiagram\n{line}"))
            .ends(2, "check m.mmd")
            .complains(words)
            .complains("m.mmd:2");
    }
}

#[test]
fn no_damage_to_a_file_ends_in_a_panic() {
    let folder = Folder::new()
        .with("a.mmd", MERMAID)
        .with("a.puml", PLANTUML)
        .with("a.uml", crate::uml::SCHOOL);
    folder.ends(0, "convert tuxedo.mmd -o a.mxp");
    let mut random = fastrand::Rng::with_seed(4);
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(150, |rounds| rounds.parse().unwrap());
    for name in ["a.mmd", "a.puml", "a.uml", "a.mxp", "depot.ecore", "monday.xmi"] {
        let text = folder.read(name);
        let words: Vec<_> =
            text.split_inclusive(|c: char| !c.is_alphanumeric()).chain(["é", "“", "\n"]).collect();
        let names: Vec<_> = (0..rounds).map(|round| format!("{round}{name}")).collect();
        for name in &names {
            let mut damaged = words[..words.len() - 3].to_vec();
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..damaged.len());
                damaged[at] = if random.bool() { words[random.usize(..words.len())] } else { "" };
            }
            folder.write(name, damaged.concat());
            let output = folder.command(&format!("check {name}")).output().unwrap();
            assert!(
                matches!(output.status.code(), Some(0..=2)),
                "{}\n{}",
                damaged.concat(),
                String::from_utf8_lossy(&output.stderr)
            );
            std::fs::remove_file(folder.0.path().join(name)).unwrap();
        }
    }
}

#[test]
fn marks_keywords_and_words_are_understood_or_named() {
    let text = "@startuml\nclass Title {\nid : int {id}\nprivate String[*] tags {ordered}\ncreated DateTime\n}\nTitle : int n\nenum E {\nRED(1), BLUE(2);\ngetCode()\n}\nB \"1\" -- \"one or more\" Title\nC \"1\" -- \"1\" B\n@enduml";
    let folder = Folder::new().with("a.puml", text);
    folder.ends(0, "check a.puml").complains("the mark `id`").complains("`getCode()`");
    for name in ["b.ecore", "b.puml"] {
        folder.ends(0, &format!("convert a.puml -o {name}"));
        folder.tests(0, name, "crC: c, crB[c]: b, crTitle[b](1, OrderedSet{'x'}, today, 2)");
    }
    assert!(
        ["-tags : OrderedSet<String>", "+created : DateTime", "\"1..*\" Title", "BLUE"]
            .iter()
            .all(|line| folder.read("b.puml").contains(line))
    );
}
