//! Times loading a USE model, running a script and checking the state, in a warm process.
//!
//! `cargo bench --bench class_models -- MODEL SCRIPT`, with absolute paths.

use std::error::Error;
use std::time::{Duration, Instant};

use mutineer_formats::use_tool::{Script, read_model};
use mutineer_syntax::{Diagnostics, NoFiles, Source};

/// The number of objects in the state that was checked.
fn load_run_and_check(model: &str, script: &str) -> Result<usize, Box<dyn Error>> {
    let mut diagnostics = Diagnostics::default();
    let model = read_model(&Source::new("model", model), &NoFiles, &mut diagnostics);
    let mut running = Script::new(Some(&model.ok_or(diagnostics)?), &NoFiles);
    running.run(&Source::new("script", script));
    running.transcript.problems.or_value(())?;
    running.session.check().map_err(|failure| Diagnostics::from(failure.into_diagnostic()))?;
    Ok(running.session.state().object_count())
}

fn main() -> Result<(), Box<dyn Error>> {
    let paths = std::env::args().skip(1).filter(|word| word != "--bench");
    let texts = paths.map(std::fs::read_to_string).collect::<Result<Vec<_>, _>>()?;
    let [model, script] = &texts[..] else { return Err("give a model and a script".into()) };
    let (begin, mut times, mut objects) = (Instant::now(), Vec::new(), 0);
    while times.len() < 3 || begin.elapsed() < Duration::from_secs(2) {
        let start = Instant::now();
        objects = load_run_and_check(model, script)?;
        times.push(start.elapsed());
    }
    times.sort();
    println!("{objects} objects, median of {} runs: {:.1?}", times.len(), times[times.len() / 2]);
    Ok(())
}
