//! Fuzzes the readers, and runs whatever they accept. `FUZZ_ROUNDS` makes a run longer.

use fastrand::Rng;
use mutineer_class_models::{ClassTest, Limits};
use mutineer_formats::use_tool::TestSuite;
use mutineer_syntax::{Diagnostics, Source};

use crate::suites::SUITE;
use crate::{Files, LENDING, LIBRARY, model, read, run};

const TESTS: &str = include_str!("../../../../examples/library/library.tests");
const QUERIES: &str = "?Book.allInstances()->sortedBy(title)->collect(b | Tuple{t = b.title.at(1), n = b.loan.days / 2})
?Sequence{1..4}->iterate(i; s : Set(Integer) = Set{} | s->including(i.mod(3)))->asSequence()->subSequence(1, 2)
?let m = ada in if m.oclIsKindOf(Member) then m.loan->any(days > 1).borrowed else null endif
!for b in fiction.books do if b.borrower.isDefined() then ada.giveBack(b) else destroy b end end
!openter ada borrow(emma, 3)
!create l : Loan between (self, book)
!opexit
info vars
undo
check";
const NOISE: &str = "' \" é \n \r ( ) { } [ ] | , ; : :: . .. -> := = < * - -- /* @ @pre # ! ? \\ 0 -1 1e999 \
    9223372036854775807 null self result end Set{} OclVoid union derived subsets redefines qualifier";

fn rounds() -> usize {
    std::env::var("FUZZ_ROUNDS").map_or(1500, |rounds| rounds.parse().unwrap())
}

/// Replaces, drops or repeats whole tokens, so that much of the result gets past the parser.
fn garbled(text: &str, rng: &mut Rng) -> String {
    let is_word = |c: char| c.is_alphanumeric();
    let mut tokens: Vec<&str> = text
        .split_inclusive(|c| !is_word(c))
        .flat_map(|piece| {
            <[&str; 2]>::from(piece.split_at(piece.trim_end_matches(|c| !is_word(c)).len()))
        })
        .filter(|token| !token.is_empty())
        .collect();
    let words: Vec<_> = tokens.iter().copied().filter(|token| token.starts_with(is_word)).collect();
    let noise: Vec<_> = NOISE.split(' ').collect();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..tokens.len());
        match rng.u8(..4) {
            0 => _ = tokens.remove(at),
            1 => tokens.insert(at, rng.choice(&noise).unwrap()),
            _ if tokens[at].starts_with(is_word) && rng.bool() => {
                tokens[at] = rng.choice(&words).unwrap()
            }
            2 => tokens[at] = rng.choice(&noise).unwrap(),
            _ => {}
        }
    }
    tokens.concat()
}

fn assert_placed(diagnostics: &Diagnostics) {
    for diagnostic in diagnostics.sorted() {
        assert!(diagnostic.render().contains("-->"), "{diagnostic}");
    }
}

#[test]
fn garbled_models_and_scripts_run_or_are_refused_at_a_place() {
    let (mut rng, files, script_text) =
        (Rng::with_seed(0), Files(&[]), [LENDING, QUERIES].concat());
    let (clean, mut accepted) = (model(LIBRARY), 0);
    for _ in 0..rounds() {
        let (model, diagnostics) = read(&garbled(LIBRARY, &mut rng), &files);
        assert_placed(&diagnostics);
        assert_eq!(model.is_none(), diagnostics.has_errors());
        accepted += usize::from(model.is_some());
        let mut script = run(model.as_ref().unwrap_or(&clean), "", &files);
        script.session.set_limits(Limits {
            steps: 10_000,
            allocation: 100_000,
            size: 10_000,
            depth: 50,
        });
        script.run(&Source::new("script.soil", garbled(&script_text, &mut rng)));
        assert_placed(&script.transcript.problems);
        assert_placed(&script.transcript.findings);
    }
    assert!(accepted > rounds() / 10);
}

#[test]
fn garbled_tests_run_or_are_refused_at_a_place() {
    let (mut rng, model) = (Rng::with_seed(0), model(LIBRARY));
    for _ in 0..rounds() {
        let mut diagnostics = Diagnostics::default();
        let tests = ClassTest::read(
            model.schema(),
            &Source::new("t", garbled(TESTS, &mut rng)),
            &mut diagnostics,
        );
        let mut outcomes: Vec<_> =
            tests.iter().map(|test| test.run(&model, &mut diagnostics)).collect();
        if let Some(suite) =
            diagnostics.keep(TestSuite::read(&Source::new("s", garbled(SUITE, &mut rng))))
        {
            outcomes.extend(
                suite
                    .cases
                    .iter()
                    .map(|case| suite.run(case, &model, Default::default(), &mut diagnostics)),
            );
        }
        diagnostics.extend(
            outcomes.into_iter().filter_map(Result::err).map(|failure| failure.into_diagnostic()),
        );
        assert_placed(&diagnostics);
    }
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let answers = |change: &dyn Fn(&str) -> String| {
        run(&model(&change(LIBRARY)), &change(&[LENDING, QUERIES].concat()), &Files(&[]))
            .transcript
            .printed
            .replace('\u{a0}', " ")
    };
    let expected = answers(&|text| text.to_string());
    assert!(expected.contains("Bag{'Emma'}"));
    for (old, new) in [("\n", "\r\n"), ("\n", "\r"), ("\n", " \n\n\t"), (" ", "\u{a0}")] {
        assert_eq!(answers(&|text| text.replace(old, new)), expected, "{new:?}");
    }
}
