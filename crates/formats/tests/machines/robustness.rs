use fastrand::Rng;
use mutineer_state_machines::Suite;
use mutineer_syntax::{Diagnostics, Source};

use crate::rewriting::FIXTURES;
use crate::{outline, read};

fn garbled(text: &str, rng: &mut Rng) -> String {
    const NOISE: [&str; 24] = [
        "\"", "“", "é", "\n", "\r", "{", "}", "[", "]", "[*]", "<", ">", "-", "-->", "/", "\\",
        ":", ",", " ", "%%", "/'", "#", "=>", "\u{a0}",
    ];
    let mut chars: Vec<char> = text.chars().collect();
    for _ in 0..rng.usize(1..5) {
        let at = rng.usize(..=chars.len());
        let end = (at + rng.usize(..4)).min(chars.len());
        chars.splice(at..end, NOISE[rng.usize(..NOISE.len())].chars().take(rng.usize(..4)));
    }
    chars.into_iter().collect()
}

fn assert_shown(diagnostics: &Diagnostics) {
    for diagnostic in diagnostics.sorted() {
        assert!(diagnostic.render().contains("hint"), "{diagnostic}");
        assert!(diagnostic.location.iter().all(|location| location.column() > 0));
    }
}

#[test]
fn a_garbled_model_is_read_or_refused_with_a_hint() {
    let mut rng = Rng::with_seed(0);
    for (extension, text) in FIXTURES.into_iter().cycle().take(16_000) {
        assert_shown(&read(extension, &garbled(text, &mut rng)).1);
    }
}

#[test]
fn garbled_tests_are_read_or_refused_with_a_hint() {
    let machine = read(FIXTURES[0].0, FIXTURES[0].1).0.unwrap().machine;
    let text = "test \"a\"\n  push/creak => open, \"pull hard\" # c\n  => closed\npush, push => error\n=> closed";
    let mut rng = Rng::with_seed(0);
    for _ in 0..10_000 {
        let (mut suite, mut diagnostics) = (Suite::default(), Diagnostics::default());
        suite.read(&machine, &Source::new("t", garbled(text, &mut rng)), &mut diagnostics);
        assert_shown(&diagnostics);
        let failures = (0..suite.tests().len()).filter_map(|test| suite.failure(test, &machine));
        failures.for_each(|failure| assert!(failure.render().contains("expected")));
    }
}

#[test]
fn a_model_reads_the_same_however_it_was_saved_or_pasted() {
    for (extension, text) in FIXTURES {
        let text = text.replace("\r\n", "\n");
        let expected = outline(&read(extension, &text).0.unwrap().machine);
        let variants = [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.replace('\n', " \n\n\t"),
            text.replace(' ', "\u{a0}"),
            format!("```{extension}\n{text}\n```\n"),
        ];
        for variant in variants {
            let (file, diagnostics) = read(extension, &variant);
            assert_eq!(
                outline(&file.unwrap_or_else(|| panic!("{diagnostics}")).machine),
                expected,
                "{variant}"
            );
        }
    }
}
