//! The judge with its shortcuts off: build each mutant, run every test from its start, and
//! compare a survivor with the machine. Tests hold the two equal, and benchmarks time them.

use mutineer_analysis::{Group, Judge, Killers, Mutant, Subject, TestLabel, Verdict};

use crate::diff::Comparison;
use crate::{Mutation, OPERATORS, Suite};

pub struct PlainTwin<'a> {
    mutation: &'a Mutation<'a>,
    suite: &'a Suite,
    comparison: Comparison,
}

impl<'a> PlainTwin<'a> {
    pub fn new(mutation: &'a Mutation<'a>, suite: &'a Suite) -> Self {
        let comparison = Comparison::new(mutation.machine, mutation.machine, mutation.observe);
        PlainTwin { mutation, suite, comparison }
    }
}

impl Judge for PlainTwin<'_> {
    fn subject(&self) -> &dyn Subject {
        self.mutation
    }

    fn tests(&self) -> &[TestLabel] {
        &self.suite.labels
    }

    fn judge(&self, site: usize, wanted: Killers, emit: &mut dyn FnMut(Group)) {
        let most = if wanted == Killers::First { 1 } else { usize::MAX };
        for operator in 0..OPERATORS.len() {
            for index in 0..self.mutation.mutant_count(site, operator) {
                let mutant = self.mutation.build(Mutant { site, operator, index });
                let failing = self.suite.tests.iter().zip(0..).filter(|(t, _)| !t.passes(&mutant));
                let killers: Vec<u32> = failing.map(|(_, number)| number).take(most).collect();
                let verdict = if !killers.is_empty() {
                    Verdict::Killed
                } else if self.comparison.shortest_word(self.mutation.machine, &mutant).is_some() {
                    Verdict::Survived
                } else {
                    Verdict::Equivalent
                };
                let (range, killers) = (index..index + 1, killers.into());
                emit(Group { operator, range, verdict, reason: None, killers });
            }
        }
    }
}
