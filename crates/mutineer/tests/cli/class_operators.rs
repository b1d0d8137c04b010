//! Each operator on class models does what its example shows.

use crate::{Folder, items, text};

const SAMPLE: &str = include_str!("../../../class-mutation/tests/sample.use");

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// The sample with an example's edit made. Line ends in the example stand for any spacing.
fn edited(before: &str, after: &str) -> String {
    let spaced = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    let sample = spaced(SAMPLE);
    assert!(sample.contains(&spaced(before)), "the sample lacks `{before}`");
    sample.replacen(&spaced(before), after, 1)
}

#[test]
fn every_example_is_a_mutant_or_is_found_as_its_rule_says() {
    let folder = Folder::new().with("sample.use", SAMPLE);
    let (explained, all) =
        (folder.json("explain"), folder.json("mutants sample.use --operators all"));
    let operators = items(&explained["operators"]).iter().skip_while(|own| own["name"] != "MCO");
    let (mut of_the_paper, mut wrong) = (0, Vec::new());
    for operator in operators.take_while(|own| own["name"] != "higher-order") {
        let (name, expected) =
            (text(&operator["name"]), edited(text(&operator["before"]), text(&operator["after"])));
        of_the_paper += usize::from(name.starts_with(char::is_uppercase));
        let holds = match items(&all["unscored"]).iter().find(|own| own["operator"] == name) {
            Some(unscored) => {
                folder.write("edited.use", &expected);
                let code = folder.command("check edited.use").output().unwrap().status.code();
                code == Some(if unscored["found_by"] == "check" { 2 } else { 0 })
            }
            None => {
                let written =
                    folder.json(&format!("mutants sample.use --operators {name} -o {name}"));
                items(&written["mutants"]).iter().any(|own| {
                    let file = folder.read(text(&own["path"]));
                    squeezed(&file) == squeezed(&expected)
                })
            }
        };
        wrong.extend((!holds).then_some(name));
    }
    assert_eq!((of_the_paper, wrong), (50, vec![]));
}
