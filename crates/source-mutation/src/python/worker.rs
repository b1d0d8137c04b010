//! Judges mutants in forks of pytest: first by the tests that are likely to kill, and then, if
//! others might too, by the whole suite in its own order.

use std::collections::{BTreeSet, HashMap};
use std::io;

use mutineer_analysis::Killers;
use mutineer_sandbox::{End, Server, Usage};
use mutineer_syntax::Span;

use super::coverage::Needed;
use super::plugin::{self, Answer, Scope, Swap, Task, Testing, Warmth};
use super::shortcut::Pytest;
use super::walk::Function;
use crate::baseline::limits;
use crate::bench::Bench;
use crate::language::{Judgement, Runner, Study, likely_first};

/// How many likely killers are worth collecting on their own.
const FEW_TESTS: usize = 4;

pub(super) struct Worker<'a> {
    pytest: &'a Pytest<'a>,
    /// `None` where none would start.
    servers: HashMap<Warmth, Option<Server>>,
    bench: Bench,
}

impl<'a> Worker<'a> {
    pub fn new(pytest: &'a Pytest) -> io::Result<Worker<'a>> {
        let bench = Bench::new(pytest.study.job, &pytest.study.job.master)?;
        Ok(Worker { pytest, servers: HashMap::new(), bench })
    }

    /// `None` if this kind of server cannot do it.
    fn run(
        &mut self,
        warmth: Warmth,
        mutant: Option<usize>,
        testing: Testing,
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
        let time = coverage.usage((testing.scope == Scope::Tests).then_some(testing.tests));
        let usage = Usage { cpu: time.cpu, wall: time.wall, ..baseline.usage };
        let outcome =
            plugin::ask(server, &self.bench.sandbox, &Task::Test(testing), &limits(job, usage))?;
        if self.bench.restore()?.folder || outcome.is_none() {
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
                Answer::Unusual => {
                    return self.run(warmth, mutant, Testing { may_call: false, ..testing });
                }
                Answer::Declined | Answer::Trace(_) => return Ok(None),
            }
        }
        judgement.killers.dedup();
        Ok(Some(judgement))
    }

    /// As [`Worker::run`], but `None` also if the tests up to the killer fail with no mutant, as they
    /// may without the others.
    fn run_checked(
        &mut self,
        warmth: Warmth,
        mutant: usize,
        testing: Testing,
    ) -> io::Result<Option<Judgement>> {
        let Some(judgement) = self.run(warmth, Some(mutant), testing)? else { return Ok(None) };
        let function = |test| self.pytest.coverage.first_of_function(test);
        let tests = match (testing.scope, &judgement.killers[..]) {
            _ if !judgement.is_killed() => return Ok(Some(judgement)),
            (Scope::Suite, _) => Vec::new(),
            (Scope::Functions, [killer, ..]) if function(*killer) == function(testing.tests[0]) => {
                vec![function(*killer)]
            }
            (Scope::Tests, [killer]) => testing
                .tests
                .split_inclusive(|test| test == killer)
                .next()
                .unwrap_or_default()
                .to_vec(),
            (Scope::Functions, _) => Vec::from_iter(BTreeSet::from_iter(
                testing.tests.iter().map(|&test| function(test)),
            )),
            _ => testing.tests.to_vec(),
        };
        let key = (warmth, testing.scope, tests);
        let known = self.pytest.trusted.lock().expect("no holder panics").get(&key).copied();
        let passes = match known {
            Some(passes) => passes,
            None => {
                let control = Testing { tests: &key.2, swap: None, may_call: true, ..testing };
                self.run(warmth, None, control)?.is_some_and(|judgement| !judgement.is_killed())
            }
        };
        self.pytest.trusted.lock().expect("no holder panics").insert(key, passes);
        Ok(passes.then_some(judgement))
    }

    /// The function around a mutant, on its own lines, in as little as will compile.
    fn swap(&self, mutant: usize, Function { span, around }: &Function) -> Swap {
        let mutation = self.pytest.study.mutation;
        let (candidate, mut text) = (&mutation.candidates[mutant], String::new());
        let file = &mutation.files[candidate.file];
        let (first_line, last_line) = file.lines(*span).into_inner();
        let start = file.source.line(first_line).span().start;
        let function = file.edited_part(Span { start, end: span.end }, &candidate.edit);
        let headings = around.iter().map(|(line, heading)| (*line, heading));
        let mut line = 1;
        for (own, code) in headings.chain([(first_line, &function)]) {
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
        let (file, reach) = (study.mutation.candidates[mutant].file, &survey.reaches[mutant]);
        let Some(Needed { tests, are_all, runs_at_import }) = coverage.needed(file, &reach.lines)
        else {
            return Ok(Some(Judgement::not_reached()));
        };
        let function = reach
            .function
            .as_ref()
            .filter(|_| !runs_at_import && !study.mutation.files[file].is_latin1);
        let swap = function.map(|function| self.swap(mutant, function));
        let all_killers = killers == Killers::All;
        let suite = Testing {
            scope: Scope::Suite,
            tests: &[],
            all_killers,
            may_call: true,
            swap: swap.as_ref(),
        };
        if swap.is_some() {
            if !tests.is_empty() && (are_all || !all_killers) {
                let testing =
                    Testing { scope: Scope::Tests, tests: &likely_first(&tests, likely), ..suite };
                let judgement = self.run_checked(Warmth::Warm, mutant, testing)?;
                if judgement.as_ref().is_some_and(|judgement| are_all || judgement.is_killed()) {
                    return Ok(judgement);
                }
            }
            if let Some(judgement) = self.run_checked(Warmth::Warm, mutant, suite)? {
                return Ok(Some(judgement));
            }
        }
        let suite = Testing { swap: None, ..suite };
        let few = Vec::from_iter(likely.iter().chain(&tests).copied().take(FEW_TESTS));
        if !few.is_empty() && !all_killers {
            let testing = Testing { scope: Scope::Functions, tests: &few, ..suite };
            if let Some(judgement) =
                self.run_checked(Warmth::Cold, mutant, testing)?.filter(Judgement::is_killed)
            {
                return Ok(Some(judgement));
            }
        }
        self.run_checked(Warmth::Cold, mutant, suite)
    }

    /// A test that fails on its own may only need the others.
    fn passes_unmutated(&mut self, test: Option<u32>) -> io::Result<bool> {
        let warmth = if let Some(Some(_)) = self.servers.get(&Warmth::Warm) {
            Warmth::Warm
        } else {
            Warmth::Cold
        };
        let mut passes = |scope| {
            let testing = Testing {
                scope,
                tests: test.as_slice(),
                all_killers: false,
                may_call: true,
                swap: None,
            };
            self.run(warmth, None, testing)
                .map(|judgement| judgement.is_none_or(|judgement| !judgement.is_killed()))
        };
        let few = if warmth == Warmth::Warm { Scope::Tests } else { Scope::Functions };
        Ok(test.is_some() && passes(few)? || passes(Scope::Suite)?)
    }
}
