//! Checks wholes and their parts: nothing is part of itself, and a component has one whole.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Offenders, Violation};
use crate::eval::Evaluator;
use crate::{AssociationId, Link, ObjectId, Observer, Ownership, Schema};

impl<O: Observer> Evaluator<'_, O> {
    pub(super) fn check_wholes(&mut self) -> Vec<Violation> {
        let (schema, state) = (self.schema(), self.state);
        let links: Vec<_> = state
            .links()
            .filter(|link| schema[link.association].ownership != Ownership::None)
            .collect();
        let mut offenders: BTreeMap<AssociationId, Offenders> = BTreeMap::new();
        let mut wholes: FxHashMap<ObjectId, &Link> = FxHashMap::default();
        for &link in
            links.iter().filter(|link| schema[link.association].ownership == Ownership::Composition)
        {
            let first = *wholes.entry(link.objects[1]).or_insert(link);
            let restates = first.objects == link.objects
                && are_related(schema, first.association, link.association);
            if !std::ptr::eq(first, link) && !restates {
                let [part, one, other] = [link.objects[1], first.objects[0], link.objects[0]]
                    .map(|object| state.name_of(object));
                offenders
                    .entry(link.association)
                    .or_default()
                    .add(|| format!("{part} is a component of both {one} and {other}"));
            }
        }
        for link in links_that_close_cycles(&links) {
            let [whole, part] = [0, 1].map(|end| state.name_of(link.objects[end]));
            offenders
                .entry(link.association)
                .or_default()
                .add(|| format!("{part} is a part of {whole}, and so of itself"));
        }
        offenders
            .into_iter()
            .filter_map(|(id, offenders)| self.violation(offenders, id, 0, "whole-part rule"))
            .collect()
    }
}

/// Whether one of two associations subsets or redefines the other, at any remove.
fn are_related(schema: &Schema, a: AssociationId, b: AssociationId) -> bool {
    [(a, b), (b, a)].into_iter().any(|(from, to)| {
        let (mut found, mut done) = (vec![from], 0);
        while let Some(&id) = found.get(done) {
            done += 1;
            for parent in schema[id].subsets.iter().chain(&schema[id].redefines) {
                found.extend((!found.contains(&parent.association)).then_some(parent.association));
            }
        }
        found[1..].contains(&to)
    })
}

/// A depth-first search without recursion, as a chain of parts may be very long.
fn links_that_close_cycles<'l>(links: &[&'l Link]) -> Vec<&'l Link> {
    let mut parts: FxHashMap<ObjectId, Vec<&Link>> = FxHashMap::default();
    links.iter().rev().for_each(|&link| parts.entry(link.objects[0]).or_default().push(link));
    let (mut on_path, mut closing) = (FxHashMap::default(), Vec::new());
    for root in links.iter().map(|link| link.objects[0]) {
        let mut path = Vec::from_iter((!on_path.contains_key(&root)).then_some(root));
        while let Some(&whole) = path.last() {
            let next = parts.get_mut(&whole).and_then(Vec::pop);
            on_path.insert(whole, next.is_some());
            match next.map(|link| (link, on_path.get(&link.objects[1]))) {
                Some((link, Some(true))) => closing.push(link),
                Some((link, None)) => path.push(link.objects[1]),
                Some((_, Some(false))) => {}
                None => drop(path.pop()),
            }
        }
    }
    closing
}
