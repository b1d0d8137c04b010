//! Traces the tests in pytest, and judges mutants in forks of it.

use std::collections::HashMap;
use std::path::Path;
use std::{fs, io};

use mutineer_analysis::Killers;
use mutineer_sandbox::{Command, End, Server, Usage};
use mutineer_syntax::{Span, TextEdit, apply_edits};
use walkdir::WalkDir;

use super::Survey;
use super::coverage::{Coverage, Needed};
use super::faults::Function;
use super::plugin::{self, Answer, Swap, Task, Trace, Warmth};
use crate::baseline::{FIRST_RUN, limits, not_our_copy};
use crate::bench::{Bench, in_parallel};
use crate::language::{Judgement, Obstacle, Plan, Runner, Shortcut, Study, likely_first};

pub(super) struct Pytest<'a> {
    study: Study<'a>,
    survey: &'a Survey,
    command: Command,
    coverage: Coverage,
}

impl<'a> Pytest<'a> {
    pub fn new(survey: &'a Survey, study: Study<'a>) -> Result<Pytest<'a>, Obstacle> {
        let Study { job, mutation, .. } = study;
        // A build step may read the code, as one that generates tests does.
        let command = plugin::command(job)
            .filter(|_| job.commands.build.is_none())
            .ok_or(Obstacle::NoneFits)?;
        plugin::install(job, &mutation.files, &Trace::default())?;
        let bench = || Bench::new(job, &job.master);
        let [forwards, backwards] = job
            .during("Finding which tests reach what", |progress| {
                in_parallel(
                    &[false, true],
                    progress,
                    || Ok(()),
                    |(), &backwards| trace(survey, study, &command, bench()?, backwards),
                )
            })?
            .try_into()
            .unwrap_or_else(|_| unreachable!("there are two tasks"));
        let (forwards, bench) = forwards?;
        keep_bytecode(study, &bench)?;
        plugin::install(job, &mutation.files, &forwards)?;
        let coverage = Coverage::new(forwards, backwards.ok().map(|(trace, _)| trace));
        if !coverage.has_distinct_names() {
            return Err(Obstacle::Found("two tests have one name".into(), Vec::new()));
        }
        if !coverage.can_reorder() {
            study.baseline.confirm(job)?;
            job.listener.tell("The tests pass only in their own order, so they run in that order from the start, which is slower");
        }
        Ok(Pytest { study, survey, command, coverage })
    }
}

/// Runs the tests with no mutant. Afterwards, one of the two directions forces a failure.
fn trace(
    survey: &Survey,
    study: Study,
    command: &Command,
    mut bench: Bench,
    backwards: bool,
) -> io::Result<Result<(Trace, Bench), Obstacle>> {
    let Study { job, mutation, .. } = study;
    let obstacle = |what: &str, bench: &Bench| {
        Ok(Err(Obstacle::Found(what.into(), job.last_lines(&bench.sandbox))))
    };
    let Some(mut server) = plugin::start(&bench.sandbox, command, Warmth::Cold)? else {
        return obstacle("pytest cannot be forked before it imports the code", &bench);
    };
    if !backwards {
        mutation.files.iter().try_for_each(|file| bench.write(file, &survey.sabotaged(file)))?;
        let all = Task::Test { tests: &[], is_whole: true, all_killers: false, swap: None };
        if let Some((End::Exited(0), _)) =
            plugin::ask(&mut server, &bench.sandbox, &all, &FIRST_RUN)?
        {
            return Ok(Err(not_our_copy().into()));
        }
        bench.restore()?;
    }
    // Unconfined, Python would also write into the user's virtual environment.
    let task = Task::Trace { backwards, writes_bytecode: mutineer_sandbox::can_confine() };
    let outcome = plugin::ask(&mut server, &bench.sandbox, &task, &FIRST_RUN)?;
    match outcome.map(|(end, mut answers)| (end, answers.pop())) {
        Some((End::Exited(0), Some(Answer::Trace(trace)))) => Ok(Ok((trace, bench))),
        _ => obstacle("the tests fail in a fork of pytest", &bench),
    }
}

/// Copies compiled tests to the master. The mutated files must never have any bytecode, which
/// Python would take for that of a mutant of the same size.
fn keep_bytecode(Study { job, mutation, .. }: Study, bench: &Bench) -> io::Result<()> {
    let is_mutated = |cached: &Path| {
        let name = cached.file_name().unwrap_or_default().to_string_lossy();
        let source = cached
            .with_file_name("")
            .with_file_name(format!("{}.py", name.split('.').next().unwrap_or_default()));
        fs::canonicalize(source).map_or(true, |source| {
            mutation.files.iter().any(|file| source == bench.folder.join(&file.path))
        })
    };
    for file in WalkDir::new(&bench.folder).into_iter().flatten() {
        let (path, folder) = (file.path(), file.path().with_file_name(""));
        let kept = job.master.relocated(&folder.to_string_lossy());
        if folder.ends_with("__pycache__")
            && !is_mutated(path)
            && Path::new(&kept).with_file_name("").is_dir()
        {
            fs::create_dir_all(&kept)?;
            fs::copy(path, Path::new(&kept).join(file.file_name()))?;
        }
    }
    Ok(())
}

impl Shortcut for Pytest<'_> {
    fn test_names(&self) -> Vec<String> {
        self.coverage.names.clone()
    }

    fn runner(&self) -> io::Result<Box<dyn Runner + '_>> {
        let bench = Bench::new(self.study.job, &self.study.job.master)?;
        Ok(Box::new(Worker {
            pytest: self,
            servers: HashMap::new(),
            trusted: HashMap::new(),
            bench,
        }))
    }
}

struct Worker<'a> {
    pytest: &'a Pytest<'a>,
    /// `None` where none would start.
    servers: HashMap<Warmth, Option<Server>>,
    /// Whether a test, or else collecting alone, passes in a server with no mutant.
    trusted: HashMap<(Warmth, Option<u32>), bool>,
    bench: Bench,
}

impl Worker<'_> {
    /// `None` if this kind of server cannot do it.
    fn run(
        &mut self,
        warmth: Warmth,
        mutant: Option<usize>,
        task: &Task,
    ) -> io::Result<Option<Judgement>> {
        let Pytest { study: Study { job, mutation, baseline }, command, coverage, .. } =
            self.pytest;
        if !self.servers.contains_key(&warmth) {
            self.servers.insert(warmth, plugin::start(&self.bench.sandbox, command, warmth)?);
        }
        let Some(Some(server)) = self.servers.get_mut(&warmth) else { return Ok(None) };
        // Even where code is swapped, a late import or another process reads the file.
        if let Some((file, text)) = mutant.map(|mutant| mutation.text(mutant)) {
            self.bench.write(file, &text)?;
        }
        let tests = match task {
            Task::Test { tests, is_whole: false, .. } if warmth == Warmth::Warm => Some(*tests),
            _ => None,
        };
        let usage = Usage {
            memory: baseline.usage.memory,
            output: baseline.usage.output,
            ..coverage.usage(tests)
        };
        let outcome = plugin::ask(server, &self.bench.sandbox, task, &limits(job, usage))?;
        if self.bench.restore()? || outcome.is_none() {
            self.servers.clear();
        }
        let Some((end, answers)) = outcome else { return Ok(None) };
        let mut judgement = Judgement::survived();
        if end != End::Exited(0) {
            judgement.kill(None, end);
        }
        for answer in answers {
            match answer {
                Answer::Failed(test) => judgement.kill(test, End::Exited(1)),
                Answer::Declined | Answer::Trace(_) => return Ok(None),
            }
        }
        judgement.killers.dedup();
        Ok(Some(judgement))
    }

    /// A test may fail only because it ran without the others.
    fn is_trusted(&mut self, warmth: Warmth, killer: Option<u32>) -> io::Result<bool> {
        let killer = killer.filter(|_| self.pytest.coverage.can_reorder());
        if !self.trusted.contains_key(&(warmth, killer)) {
            let task = Task::Test {
                tests: killer.as_slice(),
                is_whole: killer.is_none(),
                all_killers: false,
                swap: None,
            };
            let passes =
                self.run(warmth, None, &task)?.is_some_and(|judgement| !judgement.is_killed());
            self.trusted.insert((warmth, killer), passes);
        }
        Ok(self.trusted[&(warmth, killer)])
    }

    /// The function around a mutant, on its own lines, in as little as will compile.
    fn swap(&self, mutant: usize, Function { span, around }: &Function) -> Swap {
        let mutation = self.pytest.study.mutation;
        let (candidate, mut text) = (&mutation.candidates[mutant], String::new());
        let file = &mutation.files[candidate.file];
        let (first_line, last_line) = file.lines(*span).into_inner();
        let start = file.source.line(first_line).span().start;
        let TextEdit { span: old, replacement } = candidate.edit.clone();
        let edit =
            TextEdit { span: Span { start: old.start - start, end: old.end - start }, replacement };
        let function = apply_edits(file.source.slice(Span { start, end: span.end }), vec![edit]);
        let mut line = 1;
        for (own, code) in
            around.iter().map(|(line, heading)| (*line, heading)).chain([(first_line, &function)])
        {
            text += &("\n".repeat(own - line) + code);
            line = own;
        }
        Swap {
            path: self.bench.folder.join(&file.path).display().to_string(),
            first_line,
            last_line,
            text,
        }
    }
}

impl Runner for Worker<'_> {
    fn judge(
        &mut self,
        mutant: usize,
        killers: Killers,
        likely: &[u32],
    ) -> io::Result<Option<Judgement>> {
        let Pytest { study, survey, coverage, .. } = self.pytest;
        let reach = &survey.reaches[mutant];
        let Some(Needed { tests, is_whole, runs_at_import }) =
            coverage.needed(study.mutation.candidates[mutant].file, &reach.lines)
        else {
            return Ok(Some(Judgement::not_reached()));
        };
        let mut tests = likely_first(&tests, likely);
        if is_whole && coverage.can_reorder() {
            tests =
                [likely, &Vec::from_iter(tests.into_iter().filter(|test| !likely.contains(test)))]
                    .concat();
        }
        let swap = reach
            .function
            .as_ref()
            .filter(|_| !runs_at_import)
            .map(|function| self.swap(mutant, function));
        let ways = swap.iter().map(|swap| (Warmth::Warm, Some(swap))).chain([(Warmth::Cold, None)]);
        for (warmth, swap) in ways {
            let task =
                Task::Test { tests: &tests, is_whole, all_killers: killers == Killers::All, swap };
            match self.run(warmth, Some(mutant), &task)? {
                Some(judgement)
                    if !judgement.is_killed()
                        || self.is_trusted(warmth, judgement.killers.first().copied())? =>
                {
                    return Ok(Some(judgement));
                }
                _ => {}
            }
        }
        Ok(None)
    }
}
