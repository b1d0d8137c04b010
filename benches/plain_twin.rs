//! Times the analysis of a state machine beside its plain twin, on one thread.
//!
//! `cargo bench --bench plain_twin -- MODEL TESTS`, with absolute paths; `machines.py` calls it.

use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};

use mutineer_analysis::{OperatorSet, Options, Summary, analyse};
use mutineer_state_machines::{Mutation, Observe, PlainTwin, PreparedSuite, Suite};
use mutineer_subjects::{FileKind, ModelFormat};
use mutineer_syntax::{Diagnostics, Source};

type Fallible<T> = Result<T, Box<dyn Error>>;

/// The median time of as many runs as fit in a second, and at least three.
fn timed(work: impl Fn() -> Fallible<Summary>) -> Fallible<(f64, Summary)> {
    let (begin, mut times) = (Instant::now(), Vec::new());
    loop {
        let start = Instant::now();
        let summary = work()?;
        times.push(start.elapsed());
        if times.len() >= 3 && begin.elapsed() > Duration::from_secs(1) {
            times.sort();
            return Ok((times[times.len() / 2].as_secs_f64() * 1000.0, summary));
        }
    }
}

fn main() -> Fallible<()> {
    let paths: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let [model, tests] = &paths[..] else { return Err("give a model and its tests".into()) };
    let FileKind::Model(ModelFormat::Diagram(format, _)) = FileKind::of(Path::new(model))? else {
        return Err("the model comes first".into());
    };
    let read = |path: &str| -> Fallible<Source> { Ok(Source::decode(path, std::fs::read(path)?)?) };
    let mut diagnostics = Diagnostics::default();
    let Some(file) = format.read(&read(model)?, &mut diagnostics) else {
        return Err(diagnostics.into());
    };
    let mut suite = Suite::default();
    suite.read(&file.machine, &read(tests)?, &mut diagnostics);
    diagnostics.or_value(())?;

    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let mutation =
        || Mutation::new(&file.machine, Observe::choose(&file.machine, None)?, OperatorSet::ALL);
    let options = Options { keep_groups: false, ..Options::default() };
    let (fast, ours) =
        timed(|| Ok(analyse(&PreparedSuite::new(&mutation()?, &suite)?, options).summary))?;
    let (plain, twins) =
        timed(|| Ok(analyse(&PlainTwin::new(&mutation()?, &suite), options).summary))?;
    assert_eq!((&ours.operators, &ours.kills), (&twins.operators, &twins.kills));
    println!("analysis {fast:.2} ms, plain twin {plain:.0} ms: {:.0}x", plain / fast);
    Ok(())
}
