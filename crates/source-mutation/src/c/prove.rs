//! A survivor is equivalent if, optimised, it gives the same object code in every way that the
//! build compiles its file.

use std::collections::HashMap;
use std::{fs, io};

use mutineer_analysis::Reason;

use super::Survey;
use super::reading::{Reading, distinct};
use super::translation::is_compiled;
use crate::baseline::FIRST_RUN;
use crate::bench::{Bench, in_parallel};
use crate::job::Job;
use crate::language::{Judgement, Study};

pub(super) fn equivalent(
    survey: &Survey,
    study: Study,
    survivors: &[(usize, &Judgement)],
) -> io::Result<Vec<usize>> {
    let Study { job, mutation, .. } = study;
    // A header's code that nothing here uses gives no object code, whatever it says.
    let shows = |&&(mutant, judgement): &&(usize, &Judgement)| {
        let (candidate, fit) = &survey.found[mutant];
        is_compiled(&mutation.files[candidate.file].path)
            || (fit.unit.is_some() && judgement.reason != Some(Reason::NotReached))
    };
    let survivors = Vec::from_iter(survivors.iter().filter(shows).map(|(mutant, _)| *mutant));
    let readings = distinct(&survey.readings, &mutation.files);
    let bench = || Ok((Bench::new(job, &job.master)?, HashMap::new()));
    let prove = |(bench, originals): &mut (Bench, HashMap<usize, Option<Vec<u8>>>),
                 &mutant: &usize| {
        let (candidate, (file, text)) = (&mutation.candidates[mutant], mutation.text(mutant));
        for (number, reading) in readings.iter().enumerate() {
            if reading.compiles(candidate.file, candidate.site) {
                if let std::collections::hash_map::Entry::Vacant(original) = originals.entry(number)
                {
                    original.insert(object(job, bench, reading)?);
                }
                bench.write(file, &text)?;
                let changed = object(job, bench, reading)?;
                bench.restore()?;
                if changed.is_none() || changed != originals[&number] {
                    return Ok(None);
                }
            }
        }
        Ok(Some(mutant))
    };
    let proved = job.during("Proving survivors equivalent", |progress| {
        in_parallel(&survivors, progress, bench, prove)
    })?;
    Ok(proved.into_iter().flatten().collect())
}

fn object(job: &Job, bench: &Bench, reading: &Reading) -> io::Result<Option<Vec<u8>>> {
    let path = format!("{}/proof.o", bench.sandbox.notes().display());
    // An inline function must be alike for all arguments, not only for those that it gets here.
    let keep = if reading.is_clang { "-femit-all-decls" } else { "-fkeep-inline-functions" };
    let options = [
        "-O2",
        "-g0",
        "-w",
        "-fno-lto",
        "-fno-sanitize=all",
        "-fno-inline",
        keep,
        "-c",
        "-o",
        &path,
    ];
    let finished = bench.sandbox.run(&reading.translation.command(job, &options), &FIRST_RUN)?;
    finished.succeeded().then(|| fs::read(&path)).transpose()
}
