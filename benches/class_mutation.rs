//! Times the whole kill matrix of a USE model on one thread, beside the plain twin.
//!
//! `cargo bench --bench class_mutation -- MODEL SCRIPT TESTS`, with an absolute path for each file.
//! The suite is the script so many times.

use std::error::Error;
use std::time::{Duration, Instant};

use mutineer_analysis::{Killers, mutants};
use mutineer_class_mutation::{Format, Mutation, PreparedSuite, Selection, Test};
use mutineer_formats::use_tool::{Script, read_model};
use mutineer_syntax::{Diagnostics, NoFiles, Source};

/// From the texts to the killers of each mutant.
fn matrix(
    model: &str,
    script: &str,
    count: usize,
    is_twin: bool,
) -> Result<Vec<Vec<u32>>, Box<dyn Error>> {
    let mut diagnostics = Diagnostics::default();
    let model = read_model(&Source::new("model", model), &NoFiles, &mut diagnostics)
        .ok_or("the model is invalid")?;
    let test = |_| {
        Test::Steps(Script::as_test(
            &model,
            &Source::new("script", script),
            &NoFiles,
            &mut diagnostics,
        ))
    };
    let tests: Vec<_> = (0..count).map(test).collect();
    let mutation =
        Mutation::new(&model, Format::Use, Selection::named(&[]).map_err(Diagnostics::from)?);
    let mut judge = PreparedSuite::new(&mutation, &tests).map_err(|_| "the script is invalid")?;
    judge.is_plain_twin = is_twin;
    Ok(mutants(&mutation).map(|mutant| judge.verdict(mutant, Killers::All).2).collect())
}

fn main() -> Result<(), Box<dyn Error>> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let [model, script, count] = &words[..] else {
        return Err("give a model, a script and a number".into());
    };
    let (model, script, count) =
        (std::fs::read_to_string(model)?, std::fs::read_to_string(script)?, count.parse()?);
    let mut results = Vec::new();
    for is_twin in [false, true] {
        let (begin, mut times, mut killers) = (Instant::now(), Vec::new(), Vec::new());
        while times.len() < 3 || begin.elapsed() < Duration::from_secs(2) {
            let start = Instant::now();
            killers = matrix(&model, &script, count, is_twin)?;
            times.push(start.elapsed());
        }
        times.sort();
        results.push((times[times.len() / 2] / u32::try_from(killers.len() * count)?, killers));
    }
    let [(fast, killers), (plain, expected)] = &results[..] else { unreachable!() };
    assert_eq!(killers, expected);
    println!(
        "{} mutants, {count} tests: {fast:.2?} a pair, and {plain:.2?} in the plain twin: {:.1} times",
        killers.len(),
        plain.div_duration_f64(*fast)
    );
    Ok(())
}
