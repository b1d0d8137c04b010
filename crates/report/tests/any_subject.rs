//! A subject that is no state machine goes through the analysis and every report. It has no
//! diagram, no source text and no witnesses, some of its mutants are invalid, and its judge stops
//! at the first kill.

use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mutineer_analysis::{
    Analysis, Group, Judge, Killers, Mutant, Operator, Options, Site, Subject, Summary, TestLabel,
    Verdict, analyse,
};
use mutineer_report::{Listing, Report, write_html, write_json, write_junit, write_screen};
use serde_json::{Value, json};

const SHIFT: Operator = Operator {
    name: "shift",
    summary: "A digit is off by one.",
    rule: "",
    to_kill: "",
    before: "",
    after: "",
};

/// A number, whose tests each check it modulo something. A digit below 0 does not compile.
struct Number {
    digits: [i32; 3],
    moduli: Vec<i32>,
    labels: Vec<TestLabel>,
    runs: AtomicUsize,
}

impl Number {
    fn new() -> Self {
        let moduli = vec![10, 100, 5];
        let label = |modulus| TestLabel { name: Some(format!("mod <{modulus}>")), location: None };
        Number {
            digits: [0, 4, 7],
            labels: moduli.iter().map(label).collect(),
            moduli,
            runs: AtomicUsize::new(0),
        }
    }

    fn shift(mutant: Mutant) -> i32 {
        [-1, 1][mutant.index as usize]
    }
}

impl Subject for Number {
    fn operators(&self) -> &[&'static Operator] {
        &[&SHIFT]
    }

    fn site_count(&self) -> usize {
        self.digits.len()
    }

    fn site(&self, site: usize) -> Site {
        Site { element: ["units", "tens", "hundreds"][site].to_string(), location: None }
    }

    fn mutant_count(&self, _site: usize, _operator: usize) -> u32 {
        2
    }

    fn identity(&self, mutant: Mutant) -> String {
        format!("{} {}", self.site(mutant.site).element, Self::shift(mutant))
    }

    fn describe(&self, mutant: Mutant) -> String {
        format!("becomes {}", self.digits[mutant.site] + Self::shift(mutant))
    }
}

impl Judge for Number {
    fn subject(&self) -> &dyn Subject {
        self
    }

    fn tests(&self) -> &[TestLabel] {
        &self.labels
    }

    fn judge(&self, site: usize, killers: Killers, emit: &mut dyn FnMut(Group)) {
        for index in 0..2 {
            let shift = Self::shift(Mutant { site, operator: 0, index });
            let compiles = self.digits[site] + shift >= 0;
            let fails = |&test: &u32| {
                self.runs.fetch_add(1, Relaxed);
                10i32.pow(site as u32) % self.moduli[test as usize] != 0
            };
            let most = if killers == Killers::First { 1 } else { usize::MAX };
            let killers: Vec<u32> =
                (0..if compiles { 3 } else { 0 }).filter(fails).take(most).collect();
            let verdict = match (compiles, killers.is_empty()) {
                (false, _) => Verdict::Invalid,
                (_, true) => Verdict::Survived,
                (_, false) => Verdict::Killed,
            };
            emit(Group {
                operator: 0,
                range: index..index + 1,
                verdict,
                reason: None,
                killers: killers.into(),
            });
        }
    }
}

fn analysed(killers: Killers) -> (Number, Analysis) {
    let number = Number::new();
    let analysis = analyse(&number, Options { killers, ..Options::default() });
    (number, analysis)
}

fn written(killers: Killers, write: impl Fn(&mut dyn Write, &Report) -> io::Result<()>) -> String {
    let (judge, analysis) = analysed(killers);
    let report = Report {
        text: None,
        extras: &[],
        title: "740",
        about: "a number",
        judge: &judge,
        analysis: &analysis,
        witnesses: None,
        picture: None,
    };
    let mut bytes = Vec::new();
    write(&mut bytes, &report).unwrap();
    anstream::adapter::strip_str(&String::from_utf8(bytes).unwrap()).to_string()
}

fn json_report(killers: Killers) -> Value {
    serde_json::from_str(&written(killers, |out, report| {
        write_json(out, report, Listing::EveryMutant)
    }))
    .unwrap()
}

#[test]
fn stopping_at_the_first_kill_runs_fewer_tests_for_the_same_counts() {
    let ((quick, first), (thorough, all)) = (analysed(Killers::First), analysed(Killers::All));
    assert_eq!((quick.runs.into_inner(), thorough.runs.into_inner()), (11, 15));
    assert_eq!(first.summary.counts(), all.summary.counts());
}

#[test]
fn figures_that_need_all_killers_are_left_out_otherwise() {
    let (first, all) = (json_report(Killers::First), json_report(Killers::All));
    assert_eq!(
        first["counts"],
        json!({ "killed": 3, "survived": 2, "equivalent": 0, "invalid": 1 })
    );
    assert_eq!(first["score"], 0.6);
    assert_eq!(first["mutants"][2]["killed_by"], "mod <100>");
    assert_eq!(first["tests"][0], json!({ "name": "mod <10>" }));
    assert_eq!(first.get("subsuming"), None);
    assert_eq!(first["mutants"][4].get("line"), None);
    assert_eq!(all["tests"][0], json!({ "name": "mod <10>", "kills": 1, "redundant": true }));
    assert_eq!(all["subsuming"], 1);
}

#[test]
fn the_screen_shows_survivors_without_lines_or_witnesses() {
    let screen = written(Killers::First, write_screen);
    assert!(
        screen.contains("Mutation score 60.0% with 3 tests: 3 killed, 2 survived, 1 invalid"),
        "{screen}"
    );
    assert!(
        screen.ends_with("hundreds  (2 survivors)\n    fault  becomes 6 (shift)\n"),
        "{screen}"
    );
    assert!(written(Killers::All, write_screen).contains("2 redundant tests"));
}

#[test]
fn the_page_has_no_diagram_and_no_matrix() {
    let page = written(Killers::First, write_html);
    assert!(page.contains(r#"<div id="canvas"></div>"#) && page.contains(r#""wholeMatrix":false"#));
    assert!(!page.contains("mod <10>"));
    // The browser tests open this copy.
    std::fs::write(concat!(env!("CARGO_TARGET_TMPDIR"), "/any-subject.html"), page).unwrap();
}

#[test]
fn junit_skips_an_invalid_mutant_and_fails_a_survivor() {
    let xml = written(Killers::First, write_junit);
    assert_eq!(
        ["<testcase", "<failure", "<skipped"].map(|tag| xml.matches(tag).count()),
        [6, 2, 1]
    );
}

/// Judges only the sites that leave one remainder.
struct Shard(Number, usize);

impl Judge for Shard {
    fn subject(&self) -> &dyn Subject {
        &self.0
    }

    fn tests(&self) -> &[TestLabel] {
        self.0.tests()
    }

    fn judge(&self, site: usize, killers: Killers, emit: &mut dyn FnMut(Group)) {
        if site % 2 == self.1 {
            self.0.judge(site, killers, emit);
        }
    }
}

#[test]
fn stored_summaries_of_parts_merge_into_that_of_the_whole() {
    let parts = [1, 0].map(|remainder| {
        let summary = analyse(&Shard(Number::new(), remainder), Options::default()).summary;
        serde_json::from_str::<Summary>(&serde_json::to_string(&summary).unwrap()).unwrap()
    });
    assert_eq!(Summary::merge(parts), Some(analysed(Killers::All).1.summary));
}
