use mutineer_game::{ModelFiles, Scenario};

use crate::says;

fn compared(name: &str, hidden: &str, [old, new]: [&str; 2]) -> Scenario {
    let files = |text: String| ModelFiles { files: vec![(name.into(), text)], part: None };
    assert!(Scenario::between(&files(hidden.into()), &files(hidden.into())).unwrap().is_match());
    Scenario::between(&files(hidden.into()), &files(hidden.replace(old, new))).unwrap()
}

#[test]
fn a_missing_final_state_is_a_difference() {
    let scenario =
        compared("m.mmd", "stateDiagram-v2\n[*] --> a\na --> b : go\nb --> [*]", ["b --> [*]", ""]);
    assert_eq!(
        [scenario.expected, scenario.yours],
        [Some("go => accept".into()), Some("go => reject".into())]
    );
}

#[test]
fn a_bound_beyond_the_search_is_a_difference() {
    let scenario =
        compared("m.mmd", "classDiagram\nCourse \"1\" -- \"0..30\" Seat", ["0..30", "*"]);
    says(scenario.reason.unwrap(), "a multiplicity between `Course` and `Seat` differs");
}

#[test]
fn the_student_is_told_what_their_model_lacks() {
    let scenario = compared(
        "m.use",
        "model M\nclass A\nattributes\n  n : Integer\nend\nconstraints\ncontext A inv small: n < 5",
        ["small", "tiny"],
    );
    says(scenario.reason.unwrap(), "`A::small`");
}
