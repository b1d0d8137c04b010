//! Subsumption, worked out on distinct sets of killers and not on mutants.
//!
//! A mutant subsumes another when every test that kills it kills the other too. Only the minimal
//! sets matter: a suite that hits each of them kills every mutant that the whole suite kills.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// Sets of killers, each sorted, of which none holds another once [`KillSets::minimise`] has run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KillSets(BTreeSet<Vec<u32>>);

impl KillSets {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.0.iter().map(Vec::as_slice)
    }

    pub(crate) fn extend(&mut self, sets: impl IntoIterator<Item = Vec<u32>>) {
        self.0.extend(sets);
    }

    pub(crate) fn merge(&mut self, other: KillSets) {
        self.0.extend(other.0);
    }

    pub(crate) fn minimise(&mut self) {
        let mut by_size: Vec<_> = std::mem::take(&mut self.0).into_iter().collect();
        by_size.sort_by_key(Vec::len);
        // A kept set is filed under one of its tests, which any superset holds too.
        let mut kept: FxHashMap<u32, Vec<Vec<u32>>> = FxHashMap::default();
        for set in by_size {
            let mut candidates = set.iter().filter_map(|test| kept.get(test)).flatten();
            if !candidates.any(|smaller| is_subset(smaller, &set)) {
                let least_used = set.iter().min_by_key(|test| kept.get(test).map_or(0, Vec::len));
                kept.entry(least_used.copied().unwrap_or_default()).or_default().push(set);
            }
        }
        self.0 = kept.into_values().flatten().collect();
    }
}

/// Adds `set` to a short list of minimal sets, unless one of them lies within it.
pub(crate) fn keep_minimal(minimal: &mut Vec<Vec<u32>>, set: &[u32]) {
    if !minimal.iter().any(|kept| is_subset(kept, set)) {
        minimal.retain(|kept| !is_subset(set, kept));
        minimal.push(set.to_vec());
    }
}

fn is_subset(small: &[u32], large: &[u32]) -> bool {
    let mut rest = large.iter();
    small.len() <= large.len()
        && small.iter().all(|test| rest.find(|other| *other >= test) == Some(test))
}
