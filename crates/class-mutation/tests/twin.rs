//! The judge's shortcuts change no verdict, and no test kills what is called equivalent.

use mutineer_analysis::{Killers, Subject, Verdict, mutants};
use mutineer_class_models::{ClassTest, Model};
use mutineer_class_mutation::{Format, Mutation, PreparedSuite, Search, Selection, Test};
use mutineer_formats::use_tool::read_model;
use mutineer_syntax::{Diagnostics, NoFiles, Source};

fn tests(model: &Model, text: &str) -> Vec<Test> {
    let tests =
        ClassTest::read(model.schema(), &Source::new("t", text), &mut Diagnostics::default());
    tests.into_iter().map(Test::Steps).collect()
}

#[test]
fn the_judge_agrees_with_its_plain_twin() {
    let library = include_str!("../../../examples/library/library.use");
    let subjects = [
        (include_str!("sample.use"), ""),
        (library, include_str!("../../../examples/library/library.tests")),
    ];
    for ((text, written), seed) in subjects.into_iter().zip(1..) {
        let model =
            read_model(&Source::new("m", text), &NoFiles, &mut Diagnostics::default()).unwrap();
        let first = Mutation::new(&model, Format::Use, Selection::named(&["all".into()]).unwrap());
        let all: Vec<_> = mutants(&first).collect();
        let (found, _) =
            Search::new(&first, &all, seed, 1).suite(|found| found.test(&model).map(Test::Steps));
        let texts: Vec<_> = found.iter().map(|own| own.text()).chain([written.into()]).collect();
        let tests = tests(&model, &texts.join("\n"));
        assert!(tests.len() > 15);
        for mutation in [&first, &first.of_higher_order(2, 60, seed)] {
            let [Ok(judge), Ok(mut twin)] = [(); 2].map(|()| PreparedSuite::new(mutation, &tests))
            else {
                panic!("a test fails on the model")
            };
            twin.is_plain_twin = true;
            let Ok(untested) = PreparedSuite::new(mutation, &[]) else { unreachable!() };
            for mutant in mutants(mutation) {
                let [(verdict, _, killers), (expected, _, all)] =
                    [&judge, &twin].map(|own| own.verdict(mutant, Killers::All));
                assert_eq!((verdict, killers), (expected, all), "{}", mutation.describe(mutant));
                let is_proved = untested.verdict(mutant, Killers::First).0 == Verdict::Equivalent;
                assert_eq!(
                    is_proved,
                    verdict == Verdict::Equivalent,
                    "{}",
                    mutation.describe(mutant)
                );
            }
        }
    }
}
