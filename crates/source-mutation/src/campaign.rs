//! The second half of a job: judge every mutant, by the shortcut where that can, and else plainly.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::io;

use mutineer_analysis::{Group, Judge, Killers, Mutant, Reason, Subject, TestLabel, Verdict};
use mutineer_sandbox::{End, Journal};
use mutineer_syntax::Diagnostic;
use mutineer_syntax::wording::{counted, grouped};
use twox_hash::XxHash3_64;

use crate::baseline::{Baseline, build_limits, limits};
use crate::bench::{Bench, in_parallel};
use crate::job::Failure;
use crate::language::{Judgement, Obstacle, Plan, Shortcut, Study};
use crate::suite::Test;
use crate::{Mutation, Survey};

/// Neighbours have the same killers, so a run of them learns which tests to try first. Runs are
/// fixed beforehand, so that what is learnt does not depend on the number of threads.
const NEIGHBOURS: usize = 32;

#[derive(Clone, Copy)]
pub struct Judging {
    pub killers: Killers,
    /// Whether to take no shortcut.
    pub plain: bool,
    pub prove: bool,
    pub resume: bool,
}

pub struct Verdicts<'a> {
    mutation: &'a Mutation,
    tests: Vec<TestLabel>,
    judgements: Vec<Judgement>,
    /// How many mutants were judged by their plain edit in this run.
    pub judged_plainly: usize,
}

impl Survey<'_> {
    pub fn judge(&self, judging: Judging) -> Result<Verdicts<'_>, Failure> {
        let (job, mutation, plan) = (&self.job, &self.mutation, &*self.plan);
        if !mutineer_sandbox::can_confine() {
            job.listener.warn(
                Diagnostic::warning("this kernel has no Landlock, so mutants can write wherever you can")
                    .hint("use Linux 5.13 or later with Landlock on, or a container that you can throw away"),
            );
        }
        let baseline = &Baseline::take(job)?;
        let study = Study { job, mutation, baseline };
        let shortcut = if judging.plain { None } else { shortcut(study, plan)? };
        if shortcut.is_none() {
            job.during("Forcing a failure", |_| {
                baseline.force_failure(job, plan, &mutation.files)
            })?;
        }
        let whole = std::slice::from_ref(&baseline.whole);
        let names = shortcut.as_ref().map_or(vec![whole[0].name.clone()], |way| way.test_names());
        let (journal, mut judged) = open_journal(study, judging, &names);
        let waiting = |judged: &HashMap<_, _>| {
            Vec::from_iter((0..mutation.total()).filter(|mutant| !judged.contains_key(mutant)))
        };
        if let Some(shortcut) = &shortcut {
            judged.extend(by_shortcut(study, &**shortcut, &waiting(&judged), judging, &journal)?);
        }
        let tests = shortcut.as_ref().map_or(Some(whole), |shortcut| shortcut.tests());
        let left = waiting(&judged);
        judged.extend(job.during("Building and judging mutants one by one", |progress| {
            in_parallel(
                &left,
                progress,
                || Bench::new(job, &job.master),
                |bench, &mutant| {
                    let judgement = plainly(study, plan, bench, mutant, tests, judging.killers)?;
                    bench.restore()?;
                    journal.add(&(mutant, &judgement));
                    Ok((mutant, judgement))
                },
            )
        })?);
        let mut judgements: Vec<_> =
            (0..mutation.total()).filter_map(|mutant| judged.remove(&mutant)).collect();
        if judging.prove {
            let all = judgements.iter().enumerate();
            let survivors =
                Vec::from_iter(all.filter(|(_, judged)| judged.verdict == Verdict::Survived));
            for mutant in plan.prove(study, &survivors)? {
                judgements[mutant] = Judgement::new(Verdict::Equivalent, Some(Reason::SameCode));
            }
        }
        let tests = names.into_iter().map(|name| TestLabel { name: Some(name), location: None });
        Ok(Verdicts { mutation, tests: tests.collect(), judgements, judged_plainly: left.len() })
    }
}

fn shortcut<'a>(
    study: Study<'a>,
    plan: &'a dyn Plan,
) -> Result<Option<Box<dyn Shortcut + 'a>>, Failure> {
    match plan.shortcut(study) {
        Ok(shortcut) => Ok(Some(shortcut)),
        Err(Obstacle::NoneFits) => Ok(None),
        Err(Obstacle::Fatal(failure)) => Err(failure),
        Err(Obstacle::Found(obstacle, output)) => {
            study.baseline.confirm(study.job)?;
            let warning =
                format!("{obstacle}, so each mutant is judged on its own, which is slower");
            let output = (!output.is_empty()).then(|| output.join("\n"));
            study.job.listener.warn(Diagnostic::warning(warning).notes(output));
            Ok(None)
        }
    }
}

/// Starts a journal, with the verdicts of the last one if they are wanted and still hold.
fn open_journal(
    Study { job, mutation, .. }: Study,
    judging: Judging,
    tests: &[String],
) -> (Journal, HashMap<usize, Judgement>) {
    let (mut name, mut inputs) = (XxHash3_64::new(), XxHash3_64::new());
    (&job.root, Vec::from_iter(mutation.files.iter().map(|file| &file.path))).hash(&mut name);
    (job.fingerprint, &job.given, tests, job.patience.to_bits()).hash(&mut inputs);
    (judging.plain, judging.killers == Killers::All).hash(&mut inputs);
    for candidate in &mutation.candidates {
        (candidate.file, candidate.edit.span, &candidate.edit.replacement).hash(&mut inputs);
    }
    let (name, inputs) = (name.finish(), inputs.finish());
    let earlier = judging.resume.then(|| Journal::read::<(usize, Judgement)>(name, inputs));
    match &earlier {
        Some(Some(earlier)) => job.listener.tell(&format!(
            "Resuming with {} of {}",
            grouped(earlier.len()),
            counted(mutation.total(), "verdict")
        )),
        Some(None) => {
            job.listener.tell("Starting afresh: no earlier run had the same files and options")
        }
        None => {}
    }
    let (journal, earlier) = (Journal::start(name, inputs), earlier.flatten().unwrap_or_default());
    earlier.iter().for_each(|entry| journal.add(entry));
    (journal, earlier.into_iter().collect())
}

fn by_shortcut(
    Study { job, .. }: Study,
    shortcut: &dyn Shortcut,
    mutants: &[usize],
    judging: Judging,
    journal: &Journal,
) -> io::Result<Vec<(usize, Judgement)>> {
    // With one test there is nothing to learn, and the threads can share the work evenly.
    let size = if shortcut.test_names().len() > 1 { NEIGHBOURS } else { 1 };
    let runs: Vec<_> = mutants.chunk_by(|one, other| one / size == other / size).collect();
    let judged = job.during("Judging mutants", |progress| {
        in_parallel(
            &runs,
            progress,
            || shortcut.runner(),
            |runner, &run| {
                let (mut likely, mut judged) = (Vec::new(), Vec::new());
                for &mutant in run {
                    let Some(judgement) = runner.judge(mutant, judging.killers, &likely)? else {
                        continue;
                    };
                    if let Some(&killer) = judgement.killers.first() {
                        likely.retain(|&test| test != killer);
                        likely.insert(0, killer);
                    }
                    journal.add(&(mutant, &judgement));
                    judged.push((mutant, judgement));
                }
                Ok(judged)
            },
        )
    })?;
    Ok(judged.into_iter().flatten().collect())
}

/// Writes the edit, builds, and runs the `tests` or, without them, the whole test command.
fn plainly(
    Study { job, mutation, baseline }: Study,
    plan: &dyn Plan,
    bench: &Bench,
    mutant: usize,
    tests: Option<&[Test]>,
    killers: Killers,
) -> io::Result<Judgement> {
    let (file, text) = mutation.text(mutant);
    bench.write(file, &text)?;
    plan.prepare_build(bench)?;
    if let Some(build) = &job.commands.build {
        match bench.sandbox.run(&job.shell(build), &build_limits(job))?.end {
            End::Exited(0) => {}
            _ if plan.is_rejected(job, bench) => return Ok(Judgement::new(Verdict::Invalid, None)),
            _ => return Ok(Judgement::new(Verdict::Killed, Some(Reason::FailsBuild))),
        }
    }
    let limits = limits(job, baseline.usage.max(job.first_test_usage.unwrap_or_default()));
    let mut judgement = Judgement::survived();
    for (test, number) in tests.unwrap_or(std::slice::from_ref(&baseline.whole)).iter().zip(0..) {
        let end = bench.sandbox.run(&test.command, &limits)?.end;
        if !test.has_passed(end, &bench.sandbox)? {
            if plan.is_rejected(job, bench) {
                return Ok(Judgement::new(Verdict::Invalid, None));
            }
            judgement.kill(tests.and(Some(number)), end);
            if killers == Killers::First {
                break;
            }
        }
    }
    Ok(judgement)
}

impl Judge for Verdicts<'_> {
    fn subject(&self) -> &dyn Subject {
        self.mutation
    }

    fn tests(&self) -> &[TestLabel] {
        &self.tests
    }

    fn judge(&self, site: usize, _: Killers, emit: &mut dyn FnMut(Group)) {
        for operator in 0..self.mutation.operators().len() {
            for index in 0..self.mutation.mutant_count(site, operator) {
                let position = self.mutation.position(Mutant { site, operator, index });
                let Judgement { verdict, reason, ref killers } = self.judgements[position];
                let (range, killers) = (index..index + 1, killers.into());
                emit(Group { operator, range, verdict, reason, killers });
            }
        }
    }
}
