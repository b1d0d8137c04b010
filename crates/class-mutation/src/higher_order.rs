//! Mutants that join several others.

use std::collections::BTreeSet;

use crate::Mutation;
use crate::mutation::Planted;
use crate::operators::{HIGHER_ORDER, RULES};

/// Some combinations do not compile, and a small model has few.
const TRIES_FOR_EACH: usize = 20;

impl Mutation {
    /// Up to `sample` mutants that each have `order` faults at different sites. Each is listed at
    /// the first of those.
    pub fn of_higher_order(&self, order: usize, sample: usize, seed: u64) -> Mutation {
        let operator = RULES
            .iter()
            .position(|rule| rule.operator.name == HIGHER_ORDER.name)
            .unwrap_or_default();
        let all: Vec<_> = (0..self.sites.len())
            .flat_map(|site| self.at(site))
            .filter(|(_, own)| own.equivalence.is_none())
            .collect();
        let mut sites: Vec<_> = self.sites.iter().map(|(place, _)| (*place, Vec::new())).collect();
        let (mut random, mut seen, mut found) =
            (fastrand::Rng::with_seed(seed), BTreeSet::new(), 0);
        for _ in
            0..if order <= sites.len() && !all.is_empty() { sample * TRIES_FOR_EACH } else { 0 }
        {
            let mut parts: Vec<_> = (0..order).map(|_| all[random.usize(..all.len())]).collect();
            parts.sort_by_key(|(mutant, _)| *mutant);
            parts.dedup_by_key(|(mutant, _)| mutant.site);
            let edits: Vec<_> = parts.iter().flat_map(|(_, own)| own.edits.clone()).collect();
            let is_new = parts.len() == order
                && seen.insert(Vec::from_iter(parts.iter().map(|(mutant, _)| *mutant)));
            if !is_new
                || self.model.edited(&edits).is_none()
                || self.format.write(&self.model, &edits, &str::to_string).is_none()
            {
                continue;
            }
            let described = parts.iter().map(|(mutant, own)| {
                format!("in {}, {}", self.name(self.sites[mutant.site].0), own.description)
            });
            let identities = parts
                .iter()
                .map(|(_, own)| format!("{} {}", RULES[own.operator].operator.name, own.identity));
            let [description, identity] = [Vec::from_iter(described), Vec::from_iter(identities)]
                .map(|texts| texts.join("; "));
            sites[parts[0].0.site].1.push(Planted {
                operator,
                edits,
                description,
                identity,
                equivalence: None,
            });
            found += 1;
            if found == sample {
                break;
            }
        }
        sites.retain(|(_, mutants)| !mutants.is_empty());
        Mutation {
            model: self.model.clone(),
            format: self.format,
            sites,
            not_offered: Default::default(),
            unscored: Vec::new(),
        }
    }
}
