//! The fold of all verdicts. Summaries of different sites merge into that of the whole.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::kill_sets::keep_minimal;
use crate::{
    Counts, Group, Judge, KillSets, Killers, Mutant, Reason, Subject, Verdict, smallest_cover,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    /// By the operator's position in the subject's list.
    pub operators: Vec<Counts>,
    /// The sites that have mutants, in order.
    pub sites: Vec<SiteSummary>,
    /// How many mutants each test kills, or is the first to kill.
    pub kills: Vec<u64>,
    /// Absent unless all killers were asked for.
    pub kill_sets: Option<KillSets>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SiteSummary {
    pub site: usize,
    pub counts: Counts,
    /// The survivors that no test reaches.
    pub not_reached: u64,
    /// The first survivor of the most telling operator.
    pub example: Option<Mutant>,
}

impl SiteSummary {
    /// Whether most of the site's mutants survive, and all of those because no test reaches them.
    pub fn never_tried(&self) -> bool {
        self.not_reached == self.counts.survived && self.counts.survived > self.counts.killed
    }
}

/// An operator's share of the result. Equivalent and invalid mutants count in none of these.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct OperatorFigures {
    pub score: f64,
    /// The operator's part of all killable mutants.
    pub contribution: f64,
    /// The whole score, less what it would be without this operator.
    pub impact: f64,
}

impl Summary {
    pub(crate) fn empty(judge: &dyn Judge, killers: Killers) -> Self {
        Summary {
            operators: vec![Counts::default(); judge.subject().operators().len()],
            sites: Vec::new(),
            kills: vec![0; judge.tests().len()],
            kill_sets: (killers == Killers::All).then(KillSets::default),
        }
    }

    /// Judges a site and folds it in, showing each group to `watch` on the way.
    pub(crate) fn add_site(
        &mut self,
        judge: &dyn Judge,
        site: usize,
        mut watch: impl FnMut(Group),
    ) {
        let killers = if self.kill_sets.is_some() { Killers::All } else { Killers::First };
        let mut here = SiteSummary { site, ..SiteSummary::default() };
        let mut minimal = Vec::new();
        judge.judge(site, killers, &mut |group| {
            let size = group.range.len() as u64;
            self.operators[group.operator].add(group.verdict, size);
            here.counts.add(group.verdict, size);
            group.killers.iter().for_each(|&test| self.kills[test as usize] += size);
            if group.verdict == Verdict::Survived {
                here.example = here.example.or(group.mutants(site).next());
                here.not_reached += if group.reason == Some(Reason::NotReached) { size } else { 0 };
            }
            if killers == Killers::All && !group.killers.is_empty() {
                keep_minimal(&mut minimal, &group.killers);
            }
            watch(group);
        });
        if let Some(sets) = &mut self.kill_sets {
            sets.extend(minimal);
        }
        if here.counts.total() > 0 {
            self.sites.push(here);
        }
    }

    /// Joins summaries of the same subject and suite, each of other sites.
    pub fn merge(parts: impl IntoIterator<Item = Summary>) -> Option<Summary> {
        let mut whole = parts.into_iter().reduce(|mut whole, part| {
            whole.operators.iter_mut().zip(part.operators).for_each(|(sum, more)| *sum += more);
            whole.kills.iter_mut().zip(part.kills).for_each(|(sum, more)| *sum += more);
            whole.sites.extend(part.sites);
            match (&mut whole.kill_sets, part.kill_sets) {
                (Some(sets), Some(more)) => sets.merge(more),
                (sets, _) => *sets = None,
            }
            whole
        })?;
        whole.sites.sort_by_key(|site| site.site);
        whole.kill_sets.iter_mut().for_each(KillSets::minimise);
        Some(whole)
    }

    pub fn counts(&self) -> Counts {
        let mut all = Counts::default();
        self.operators.iter().for_each(|&counts| all += counts);
        all
    }

    pub fn figures(&self, operator: usize) -> OperatorFigures {
        let (all, own) = (self.counts(), self.operators[operator]);
        let others = Counts {
            killed: all.killed - own.killed,
            survived: all.survived - own.survived,
            ..Counts::default()
        };
        OperatorFigures {
            score: own.score(),
            contribution: own.killable() as f64 / all.killable().max(1) as f64,
            impact: if others.killable() == 0 { 0.0 } else { all.score() - others.score() },
        }
    }

    /// Tests that can all be removed together without letting a mutant survive.
    pub fn redundant_tests(&self) -> Option<Vec<u32>> {
        let needed = smallest_cover(self.kills.len(), self.kill_sets.as_ref()?.iter());
        Some((0..self.kills.len() as u32).filter(|t| needed.binary_search(t).is_err()).collect())
    }

    /// The sites with survivors, the most telling first: by the grossest fault that survives
    /// there, then the nearest to the start, then the most survivors.
    pub fn weak_sites(&self, subject: &dyn Subject) -> Vec<&SiteSummary> {
        let mut weak: Vec<_> = self.sites.iter().filter(|site| site.example.is_some()).collect();
        weak.sort_by_cached_key(|weak| {
            let operator = weak.example.map(|mutant| mutant.operator);
            (operator, subject.depth(weak.site), Reverse(weak.counts.survived))
        });
        weak
    }
}
