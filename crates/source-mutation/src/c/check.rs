//! Asks the compiler which mutants have the right types, and which can share a build.

use std::collections::BTreeSet;
use std::io;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::combined::{Combined, Purpose, tag};
use super::reading::Reading;
use super::unit::{Counter, Found};
use crate::CodeFile;
use crate::baseline::FIRST_RUN;
use crate::bench::Bench;
use crate::job::Job;

/// A compiler keeps quiet about some errors until others are gone.
const MOST_ROUNDS: usize = 12;

/// The copies of one unit may hold this many bytes; mutants of a larger one are built alone.
const MOST_COPIED: usize = 4 << 20;

static TAGGED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"(?-u){}([a-z]+)-(\d+):(\d+)", tag::PREFIX)).expect("the pattern is valid")
});

/// The places that a compiler's messages name: the kind of tag, its number and the line.
pub(super) type Blamed = BTreeSet<(String, usize, usize)>;

pub(super) fn blamed(output: &[u8]) -> Blamed {
    let place = |found: regex::bytes::Captures| {
        let text = |group: usize| String::from_utf8_lossy(&found[group]).into_owned();
        Some((text(1), text(2).parse().ok()?, text(3).parse().ok()?))
    };
    TAGGED.captures_iter(output).filter_map(place).collect()
}

/// Compiles the combined text in each way, without output. With `as_built`, warnings count as
/// they do in the user's build; without, they are off.
pub(super) fn complaints(
    job: &Job,
    combined: &Combined,
    readings: &[&Reading],
    as_built: bool,
) -> io::Result<Blamed> {
    let compile = |bench: &mut Bench, reading: &&Reading| {
        combined.write(bench, Purpose::Checking { is_cpp: reading.is_cpp })?;
        let mut options = reading.reporting_options();
        options.push("-fsyntax-only");
        options.extend((!as_built).then_some("-w"));
        // An error is then placed where a macro is used, and not where it is defined.
        options.extend((!as_built && !reading.is_clang).then_some("-ftrack-macro-expansion=0"));
        let is_fine =
            bench.sandbox.run(&reading.translation.command(job, &options), &FIRST_RUN)?.succeeded();
        Ok(if is_fine { Blamed::new() } else { blamed(&bench.sandbox.output()?) })
    };
    let all =
        job.in_parallel("Checking types", readings, || Bench::new(job, &job.master), compile)?;
    Ok(all.into_iter().flatten().collect())
}

/// Drops the mutants that make no sense, and sets apart those that must be built alone.
pub(super) fn settle(
    job: &Job,
    files: &[CodeFile],
    readings: &[&Reading],
    found: &mut Vec<Found>,
    counters: &mut Vec<Counter>,
) -> io::Result<()> {
    let units = Combined::new(files, found, counters).units.into_iter();
    let large =
        units.filter(|(_, unit, mutants)| unit.span.range().len() * mutants.len() > MOST_COPIED);
    large.flat_map(|(.., mutants)| mutants).for_each(|mutant| found[mutant].1.unit = None);
    for _ in 0..MOST_ROUNDS {
        let blamed = complaints(job, &Combined::new(files, found, counters), readings, false)?;
        let Some(mut senseless) = set_apart(&blamed, files, found, counters) else { break };
        senseless.reverse();
        found.retain(|_| senseless.pop() == Some(false));
    }
    Ok(())
}

/// Takes what is `blamed` out of the combined text. Says of each mutant whether it failed where
/// its unit compiles, so that its plain edit fails too; `None` if nothing was to blame.
pub(super) fn set_apart(
    blamed: &Blamed,
    files: &[CodeFile],
    found: &mut [Found],
    counters: &mut Vec<Counter>,
) -> Option<Vec<bool>> {
    let numbers = |wanted: &str| {
        BTreeSet::from_iter(
            blamed.iter().filter(|(kind, ..)| kind == wanted).map(|(_, number, _)| *number),
        )
    };
    let [mutants, needs, types, units] =
        [tag::MUTANT, tag::NEED, tag::TYPE, tag::UNIT].map(numbers);
    let (mut senseless, mut alone) = (vec![false; found.len()], types);
    for (number, (.., members)) in Combined::new(files, found, counters).units.iter().enumerate() {
        let unmet = Vec::from_iter(
            members
                .iter()
                .filter(|member| needs.contains(member))
                .map(|&member| &found[member].1.need),
        );
        let fails =
            |member: usize| mutants.contains(&member) || unmet.contains(&&found[member].1.need);
        // The choice between copies may fail only because one of them has another type.
        let is_explained = members.iter().any(|member| alone.contains(member))
            || !members.iter().all(|&member| fails(member))
                && members.iter().any(|&member| fails(member));
        if units.contains(&number) && !is_explained {
            alone.extend(members);
        } else {
            members.iter().for_each(|&member| senseless[member] = fails(member));
        }
    }
    let counted = counters.len();
    if alone.is_empty() && !senseless.contains(&true) {
        for &(_, file, line) in blamed.iter().filter(|(kind, ..)| kind == tag::FILE) {
            let holds =
                |number: usize, span| number == file && files[file].lines(span).contains(&line);
            let shared = || {
                found
                    .iter()
                    .enumerate()
                    .filter_map(|(mutant, (candidate, fit))| Some((mutant, candidate, fit.unit?)))
            };
            let mut near = Vec::from_iter(
                shared().filter(|(_, candidate, unit)| holds(candidate.file, unit.span)),
            );
            if near.is_empty() {
                near.extend(
                    shared()
                        .filter(|(_, candidate, _)| holds(candidate.file, candidate.scope.span)),
                );
                counters.retain(|counter| !holds(counter.file, counter.function));
            }
            alone.extend(near.into_iter().map(|(mutant, ..)| mutant));
        }
    }
    alone.iter().for_each(|&mutant| found[mutant].1.unit = None);
    (!alone.is_empty() || senseless.contains(&true) || counters.len() < counted)
        .then_some(senseless)
}
