//! Runs tests on mutants: only those that reach a mutant, and from the step where it first matters.

mod baseline;
mod coverage;
mod impact;

use std::borrow::Cow;

use mutineer_analysis::{Group, Judge, Killers, Mutant, Reason, Subject, TestLabel, Verdict};
use mutineer_class_models::{ClassTest, Failure, Limits, Model, Session, Step};
use mutineer_syntax::{Diagnostic, Diagnostics};
use rayon::prelude::*;

use self::baseline::Baseline;
use self::impact::Impact;
use crate::Mutation;

type Run = Box<dyn Fn(&Model, Limits) -> Result<(), Failure> + Send + Sync>;

pub enum Test {
    Steps(ClassTest),
    /// One that can only be run whole, such as a file of objects.
    Whole(TestLabel, Run),
}

impl Test {
    pub fn label(&self) -> TestLabel {
        match self {
            Test::Steps(test) => {
                TestLabel { name: test.name.clone(), location: Some(test.location.clone()) }
            }
            Test::Whole(label, _) => label.clone(),
        }
    }

    fn violates(&self, invariant: &str) -> bool {
        let expects = |step: &Step| matches!(step, Step::Check { violated, .. } if violated.iter().any(|name| name == invariant));
        matches!(self, Test::Steps(test) if test.steps.iter().any(|(_, step)| expects(step)))
    }

    /// From the start, with no shortcut.
    pub fn run(&self, model: &Model, limits: Limits) -> Result<(), Failure> {
        match self {
            Test::Steps(test) => run_from(test, 0, fresh(model, limits)),
            Test::Whole(_, run) => run(model, limits),
        }
    }
}

pub(crate) fn fresh(model: &Model, limits: Limits) -> Session {
    let mut session = Session::new(model.clone()).fork(model.clone(), ());
    session.set_limits(limits);
    session
}

fn run_from(test: &ClassTest, first: usize, mut session: Session) -> Result<(), Failure> {
    (first..test.steps.len()).try_for_each(|index| test.run_step(index, &mut session))
}

pub struct PreparedSuite<'a> {
    mutation: &'a Mutation,
    tests: &'a [Test],
    labels: Vec<TestLabel>,
    baselines: Vec<Baseline>,
    /// Whether the shortcuts are off, so that every test runs on every mutant from its start.
    pub is_plain_twin: bool,
}

impl<'a> PreparedSuite<'a> {
    /// Each test must pass on the model. Those that are bad input come before those that fail.
    pub fn new(
        mutation: &'a Mutation,
        tests: &'a [Test],
    ) -> Result<Self, (Diagnostics, Vec<(usize, Diagnostic)>)> {
        let (mut invalid, mut failed, mut baselines) =
            (Diagnostics::default(), Vec::new(), Vec::new());
        for (index, baseline) in tests
            .par_iter()
            .map(|test| Baseline::of(test, &mutation.model))
            .collect::<Vec<_>>()
            .into_iter()
            .enumerate()
        {
            // The baseline explains nothing, so a failure is run again for its reasons.
            match baseline.map_err(|failure| {
                if let Test::Steps(test) = &tests[index] {
                    test.run(&mutation.model, &mut Diagnostics::default()).err().unwrap_or(failure)
                } else {
                    failure
                }
            }) {
                Ok(baseline) => baselines.push(baseline),
                Err(Failure::Invalid(error)) => invalid.push(error),
                Err(failure) => failed.push((index, failure.into_diagnostic())),
            }
        }
        let suite = PreparedSuite {
            mutation,
            tests,
            labels: tests.iter().map(Test::label).collect(),
            baselines,
            is_plain_twin: false,
        };
        if suite.baselines.len() == tests.len() { Ok(suite) } else { Err((invalid, failed)) }
    }

    /// The verdict, its reason, and the killers.
    pub fn verdict(&self, mutant: Mutant, wanted: Killers) -> (Verdict, Option<Reason>, Vec<u32>) {
        let planted = self.mutation.planted(mutant);
        let (kills, is_reached) = self.kills(mutant, wanted);
        let (killers, reasons): (Vec<_>, Vec<_>) = kills.into_iter().unzip();
        // A changed outcome says more than a limit, and that more than a type check.
        match (
            reasons.into_iter().min_by_key(|reason| reason.map(|own| own == Reason::TypeCheck)),
            planted.equivalence,
        ) {
            (Some(reason), _) => (Verdict::Killed, reason, killers),
            (None, Some(reason)) => (Verdict::Equivalent, Some(reason), killers),
            (None, None) => {
                (Verdict::Survived, (!is_reached).then_some(Reason::NotReached), killers)
            }
        }
    }

    /// Each killer with its reason, and whether any test reaches the mutant.
    pub(crate) fn kills(
        &self,
        mutant: Mutant,
        wanted: Killers,
    ) -> (Vec<(u32, Option<Reason>)>, bool) {
        let planted = self.mutation.planted(mutant);
        let (impact, model) = (
            Impact::of(&self.mutation.model, &planted.edits),
            std::cell::LazyCell::new(|| self.mutation.build(mutant)),
        );
        let (mut kills, mut is_reached) = (Vec::new(), false);
        for ((test, baseline), number) in self.tests.iter().zip(&self.baselines).zip(0..) {
            let outcome = match test {
                Test::Steps(steps) if !self.is_plain_twin => {
                    let mut reaching = (0..steps.steps.len())
                        .filter(|&index| {
                            impact.reaches(&steps.steps[index].1, &baseline.reach[index])
                        })
                        .peekable();
                    if reaching.peek().is_none() {
                        continue;
                    }
                    baseline.replay(steps, reaching, &impact, &model)
                }
                _ => test.run(&model, baseline.limits),
            };
            is_reached = true;
            // The short budget only saves time: a verdict that rests on it must hold without it.
            let is_unsettled = kills.iter().all(|(_, reason)| *reason == Some(Reason::TypeCheck));
            let outcome = match outcome {
                Err(Failure::Limit(_)) if is_unsettled => test.run(&model, Limits::default()),
                outcome => outcome,
            };
            let Err(failure) = outcome else { continue };
            kills.push((
                number,
                match failure {
                    Failure::Refused(_) => None,
                    // It names the missing invariant, but would miss its violation in any case.
                    Failure::Invalid(_)
                        if impact
                            .only_invariant
                            .as_ref()
                            .is_some_and(|name| test.violates(name)) =>
                    {
                        None
                    }
                    Failure::Limit(_) => Some(Reason::Timeout),
                    Failure::Invalid(_) => Some(Reason::TypeCheck),
                },
            ));
            if wanted == Killers::First {
                break;
            }
        }
        (kills, is_reached)
    }

    pub fn survivors(&self) -> Vec<Mutant> {
        let all: Vec<_> = mutineer_analysis::mutants(self.mutation).collect();
        all.into_par_iter()
            .filter(|&mutant| self.verdict(mutant, Killers::First).0 == Verdict::Survived)
            .collect()
    }
}

impl Judge for PreparedSuite<'_> {
    fn subject(&self) -> &dyn Subject {
        self.mutation
    }

    fn tests(&self) -> &[TestLabel] {
        &self.labels
    }

    fn judge(&self, site: usize, wanted: Killers, emit: &mut dyn FnMut(Group)) {
        for (mutant, _) in self.mutation.at(site) {
            let (verdict, reason, killers) = self.verdict(mutant, wanted);
            emit(Group {
                operator: mutant.operator,
                range: mutant.index..mutant.index + 1,
                verdict,
                reason,
                killers: Cow::Owned(killers),
            });
        }
    }
}
