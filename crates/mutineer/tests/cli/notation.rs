use crate::{Folder, MOORE, STARTS_WITH_A};

#[track_caller]
fn passed_and_failed(folder: &Folder, model: &str, tests: &str) -> (u64, u64) {
    folder.write("t.tests", tests);
    let result = folder
        .ends(i32::from(tests.contains("# fails")), &format!("test {model} t.tests --json"))
        .json();
    (result["passed"].as_u64().unwrap(), result["failed"].as_u64().unwrap())
}

#[test]
fn error_says_that_the_sequence_cannot_be_run_to_that_point() {
    let tests = "register, operate => error
register, operate, upgrade => error
register => error # fails
register, operate # fails
register, operate => error, upgrade => lowPriority # fails";
    assert_eq!(passed_and_failed(&Folder::new(), "patient.mmd", tests), (2, 3));
}

#[test]
fn outputs_acceptance_and_the_start_can_be_expected() {
    let folder = Folder::new().with("a.dot", STARTS_WITH_A).with("m.dot", MOORE);
    let words = "=> reject\na, b => accept\nb, a => reject\nb => error\na => reject # fails";
    assert_eq!(passed_and_failed(&folder, "a.dot", words), (4, 1));
    let outputs = "/hello, go/again => used\n/again # fails\ngo/hello # fails\ngo/unheard # fails";
    assert_eq!(passed_and_failed(&folder, "m.dot", outputs), (1, 3));
}

#[test]
fn names_may_be_quoted_aliased_or_spelt_like_an_outcome() {
    let model = "stateDiagram\nstate \"Went wrong\" as error\n[*] --> ok\nok --> error : SYN(a,b) #1 / \"x\"y\nerror --> ok : try again";
    let tests = r#""SYN(a,b) #1"/"\"x\"y" => "error"
“SYN(a,b) #1” => Went wrong, try again => ok
try again => error
"SYN(a,b) #1" => error # fails"#;
    assert_eq!(passed_and_failed(&Folder::new().with("m.mmd", model), "m.mmd", tests), (3, 1));
}

#[test]
fn files_read_the_same_however_they_were_saved_or_typed() {
    let folder = Folder::new();
    let [model, tests] =
        ["patient.mmd", "patient.tests"].map(|name| folder.read(name).replace("operate", "opéré"));
    let utf16 = |text: &str| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    };
    let variants = [
        (format!("\u{feff}{model}").into_bytes(), utf16(&tests.replace('\n', "\r\n"))),
        (utf16(&model), tests.replace('é', "e\u{301}").into_bytes()),
        (
            model.replace('\n', "\r").into_bytes(),
            tests.replace("  ", "\t").replace(", ", ";").into_bytes(),
        ),
        (
            model.clone().into_bytes(),
            format!("```\n  {}\n```", tests.replace('\n', "\n  ")).into_bytes(),
        ),
        (
            model.clone().into_bytes(),
            tests
                .replace("error", "ERROR")
                .replace("test ", "Test ")
                .replace("=>", "⇒")
                .into_bytes(),
        ),
    ];
    let expected = folder.json("run patient.mmd patient.tests")["operators"].clone();
    for (model, tests) in variants {
        folder.write("M.MMD", model);
        folder.write("T.Tests", tests);
        assert_eq!(folder.json("run T.Tests M.MMD")["operators"], expected);
    }
    folder.write("latin.tests", b"op\xe9r\xe9");
    folder.ends(2, "run patient.mmd latin.tests").complains("not UTF-8");
    folder.write("latin.tests", b"register # op\xe9r\xe9");
    folder.ends(0, "run patient.mmd latin.tests");
    folder.write("latin.mmd", b"stateDiagram\n[*] --> A\nA --> A : op\xe9r\xe9");
    folder.ends(2, "check latin.mmd").complains("not UTF-8").complains("latin.mmd:3");
}

#[test]
fn each_mistake_is_bad_input_with_its_place_and_a_hint() {
    let folder = Folder::new();
    for (line, words) in [
        ("register, upgrde", "did you mean `upgrade`?"),
        ("Register", "did you mean `register`?"),
        ("register upgrade", "separate steps with commas"),
        ("register -> registered", "write `=>`"),
        ("register => registred", "did you mean `registered`?"),
        ("register =>", "expected an outcome"),
        ("register => registered upgrade => lowPriority", "has two"),
        ("\"register", "not closed"),
        ("  upgrade", "no named test is open"),
        ("test \"empty\"", "has no steps"),
        ("test admission", "with the quotes"),
    ] {
        folder.write("t.tests", format!("register\n{line}\n"));
        folder.ends(2, "run patient.mmd t.tests").complains(words).complains("t.tests:2:");
    }
}
