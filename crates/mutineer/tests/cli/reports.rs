use crate::Folder;

const AWKWARD: &str = "stateDiagram-v2\n[*] --> A\nA --> B : \"</script><q>&\" / x\nB --> A : go\n";

#[test]
fn the_matrix_has_a_row_for_each_mutant_and_a_column_for_each_test() {
    let folder = Folder::new();
    let report = folder.json("run patient.mmd patient.tests --summary --matrix out/kills.csv");
    let csv = folder.read("out/kills.csv");
    let rows: Vec<_> =
        csv::Reader::from_reader(csv.as_bytes()).into_records().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 275);
    assert!(
        rows.iter().all(|row| (&row[2] == "killed") == row.iter().skip(6).any(|cell| cell == "1"))
    );
    for test in 0..4 {
        assert_eq!(
            report["tests"][test]["kills"],
            rows.iter().filter(|row| &row[6 + test] == "1").count()
        );
    }
}

#[test]
fn junit_fails_each_survivor_with_its_witness() {
    let folder = Folder::new();
    folder.ends(0, "run patient.mmd patient.tests --junit run.xml");
    let xml = folder.read("run.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let count = |tag| document.descendants().filter(|node| node.has_tag_name(tag)).count();
    assert_eq!((count("testcase"), count("failure")), (275, 205));
    assert_eq!(document.root_element().attribute("failures"), Some("205"));
    assert!(xml.contains("register, upgrade, discharge =&gt; final"));

    let folder = folder.with("t.tests", "register => registered\nregister => final");
    folder.ends(1, "test patient.mmd t.tests --junit test.xml").prints("1 passed, 1 failed");
    assert_eq!(folder.read("test.xml").matches("<failure").count(), 1);
}

#[test]
fn names_stay_text_in_every_report() {
    let folder = Folder::new()
        .with("m.mmd", AWKWARD)
        .with("t.tests", "test \"=SUM(A1)\"\n  \"</script><q>&\" => B");
    folder.ends(0, "run m.mmd t.tests --html r.html --junit r.xml --matrix r.csv");
    let page = folder.read("r.html");
    assert!(page.matches("</script>").count() == 2 && !page.contains("<q>"));
    assert!(roxmltree::Document::parse(&folder.read("r.xml")).is_ok());
    assert!(folder.read("r.csv").contains(",'=SUM(A1)"));
}

#[test]
fn tests_that_fail_on_the_model_are_what_ci_gets() {
    let folder = Folder::new().with("t.tests", "register => final").with("r.xml", "stale");
    assert_eq!(folder.ends(3, "run patient.mmd t.tests --junit r.xml --json").json()["failed"], 1);
    assert!(folder.read("r.xml").contains("expected state `final`"));
}

#[test]
fn a_report_never_replaces_a_model_or_tests() {
    let folder = Folder::new();
    let before = folder.read("patient.tests");
    folder.ends(2, "run patient.mmd --html patient.tests").complains("named like a model or tests");
    assert_eq!(folder.read("patient.tests"), before);
    folder.ends(2, "run patient.mmd --html x --junit ./x").complains("one file");
}
