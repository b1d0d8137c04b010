//! A model's valid mutants, by site.

use std::collections::BTreeMap;

use mutineer_analysis::{Mutant, Operator, Reason, Site, Subject};
use mutineer_class_models::{BodyId, Edit, Element, Model, Owner};
use mutineer_syntax::Location;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::operators::{Offers, Place, RULES, Set, walk};
use crate::{Format, Selection, operators};

#[derive(Clone)]
pub(crate) struct Planted {
    pub operator: usize,
    pub edits: Vec<Edit>,
    pub description: String,
    pub identity: String,
    pub equivalence: Option<Reason>,
}

/// A fault that could stand at an element, and that no test is asked to find.
pub struct Unscored {
    pub operator: &'static str,
    pub element: String,
    /// `check` or `coverage`.
    pub found_by: &'static str,
}

pub struct Mutation {
    pub(crate) model: Model,
    pub(crate) format: Format,
    /// Each site's mutants are in the order of their operators.
    pub(crate) sites: Vec<(Place, Vec<Planted>)>,
    /// By operator, the candidates that do not compile or that no run could reach.
    pub not_offered: BTreeMap<&'static str, usize>,
    pub unscored: Vec<Unscored>,
}

impl Mutation {
    pub fn new(model: &Model, format: Format, selection: Selection) -> Self {
        let mut mutation = Mutation {
            model: model.clone(),
            format,
            sites: Vec::new(),
            not_offered: BTreeMap::new(),
            unscored: Vec::new(),
        };
        let (walked, mut candidates) = (walk(model), Vec::new());
        for (operator, rule) in RULES
            .iter()
            .enumerate()
            .filter(|(operator, _)| selection.contains(*operator, model, format))
        {
            let mut offers = Offers {
                model,
                schema: model.schema(),
                format,
                walked: &walked,
                candidates: Vec::new(),
            };
            (rule.offer)(&mut offers);
            if let Set::Unscored(found_by) = rule.set {
                let listed: Vec<_> = offers
                    .candidates
                    .iter()
                    .map(|own| Unscored {
                        operator: rule.operator.name,
                        element: mutation.name(own.place),
                        found_by,
                    })
                    .collect();
                mutation.unscored.extend(listed);
            } else {
                candidates
                    .extend(offers.candidates.into_iter().map(|candidate| (operator, candidate)));
            }
        }
        let chosen: Vec<_> = candidates
            .par_iter()
            .map(|(_, own)| own.choices.iter().position(|(_, edits)| model.edited(edits).is_some()))
            .collect();
        let (mut sites, mut seen, mut repeats) =
            (BTreeMap::<_, Vec<_>>::new(), FxHashSet::default(), FxHashMap::default());
        for ((operator, mut candidate), choice) in candidates.into_iter().zip(chosen) {
            let Some((description, edits)) =
                choice.map(|choice| candidate.choices.swap_remove(choice))
            else {
                *mutation.not_offered.entry(RULES[operator].operator.name).or_default() += 1;
                continue;
            };
            if !seen.insert(format!("{edits:?}")) {
                continue;
            }
            let identity = format!("{} {description}", mutation.lasting_name(candidate.place));
            let repeat = repeats
                .entry((operator, identity.clone()))
                .and_modify(|count| *count += 1)
                .or_insert(0);
            let is_only_warning = walked
                .iter()
                .any(|own| own.is_only_warning && candidate.place == Place::Body(own.body));
            let equivalence =
                candidate.equivalence.or(is_only_warning.then_some(Reason::SameBehaviour));
            sites.entry(candidate.place).or_default().push(Planted {
                operator,
                edits,
                description,
                identity: format!("{identity} {repeat}"),
                equivalence,
            });
        }
        let mut sites = Vec::from_iter(sites);
        sites.sort_by_cached_key(|(place, _)| {
            mutation.location(*place).map(|own| (own.file().to_string(), own.line()))
        });
        Mutation { sites, ..mutation }
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn total(&self) -> u64 {
        self.sites.iter().map(|(_, mutants)| mutants.len() as u64).sum()
    }

    pub(crate) fn planted(&self, mutant: Mutant) -> &Planted {
        let all = &self.sites[mutant.site].1;
        &all[all.partition_point(|own| own.operator < mutant.operator) + mutant.index as usize]
    }

    /// The mutants of a site, in order.
    pub(crate) fn at(&self, site: usize) -> impl Iterator<Item = (Mutant, &Planted)> {
        let groups = self.sites[site].1.chunk_by(|a, b| a.operator == b.operator);
        groups.flat_map(move |group| {
            group
                .iter()
                .zip(0..)
                .map(move |(own, index)| (Mutant { site, operator: own.operator, index }, own))
        })
    }

    pub fn edits(&self, mutant: Mutant) -> &[Edit] {
        &self.planted(mutant).edits
    }

    /// Whether that is proved.
    pub fn is_equivalent(&self, mutant: Mutant) -> bool {
        self.planted(mutant).equivalence.is_some()
    }

    pub fn build(&self, mutant: Mutant) -> Model {
        self.model
            .edited(&self.planted(mutant).edits)
            .expect("only mutants that compile are listed")
    }

    /// The mutant as a whole file in the model's format. `moved` gives the new path of an import.
    pub fn text(&self, mutant: Mutant, moved: &dyn Fn(&str) -> String) -> Option<String> {
        self.format.write(&self.model, &self.planted(mutant).edits, moved)
    }

    /// Takes mutants off the list. The others' positions change, and their ids do not.
    pub fn leave_out(&mut self, mutants: &[Mutant]) {
        let gone: FxHashSet<_> =
            mutants.iter().map(|&own| (own.operator, self.planted(own).identity.clone())).collect();
        self.sites.iter_mut().for_each(|(_, all)| {
            all.retain(|own| !gone.contains(&(own.operator, own.identity.clone())))
        });
        self.sites.retain(|(_, all)| !all.is_empty());
    }

    pub(crate) fn name(&self, place: Place) -> String {
        let schema = self.model.schema();
        let body = match place {
            Place::Element(element) => return schema.element_name(element),
            Place::State(class, state) => {
                return format!(
                    "{} in {}",
                    schema[class].name.text,
                    schema
                        .behaviour
                        .life_cycle(class)
                        .map_or("", |life| &life.states[state].name.text)
                );
            }
            Place::Body(body) => body,
        };
        body_name(&self.model, body)
    }

    /// A constraint that is only numbered goes by its text, since another may come before it.
    fn lasting_name(&self, place: Place) -> String {
        let name = self.name(place);
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        match place {
            Place::Body(body)
                if stem.len() < name.len()
                    && ["::inv", " pre", " post"].iter().any(|kind| stem.ends_with(kind)) =>
            {
                let body = self.model.body(body);
                stem.to_string()
                    + &body.source.slice(body.syntax.span()).split_whitespace().collect::<String>()
            }
            _ => name,
        }
    }

    fn location(&self, place: Place) -> Option<Location> {
        let schema = self.model.schema();
        Some(schema.source()?.at(match place {
            Place::Body(body) => self.model.body(body).syntax.span(),
            Place::State(class, state) => {
                schema.behaviour.life_cycle(class)?.states[state].name.span
            }
            Place::Element(Element::Class(id)) => schema[id].name.span,
            Place::Element(Element::Attribute(id)) => schema[id].name.span,
            Place::Element(Element::Operation(id)) => schema[id].name.span,
            Place::Element(Element::Association(id)) => schema[id].name.span,
            Place::Element(Element::Enumeration(id)) => schema[id].name.span,
        }))
    }
}

/// What a constraint or another body is called in reports.
pub fn body_name(model: &Model, body: BodyId) -> String {
    let schema = model.schema();
    let condition = |id: mutineer_class_models::OperationId, kind: &str| {
        let own = schema[id]
            .preconditions
            .iter()
            .chain(&schema[id].postconditions)
            .find(|own| own.body == body);
        format!("{} {kind} {}", schema.operation_name(id), own.map_or("", |own| &own.name))
    };
    match model.body(body).owner {
        Owner::Invariant(_) => {
            schema.invariant_of(body).map(|id| schema.invariant_name(id)).unwrap_or_default()
        }
        Owner::Attribute(id) => {
            let kind =
                if schema[id].derivation == Some(body) { "derivation" } else { "initial value" };
            format!("{} {kind}", schema.element_name(Element::Attribute(id)))
        }
        Owner::End(id, end) => {
            format!("{}::{} derivation", schema[id].name.text, schema[id].ends[end].role.text)
        }
        Owner::Operation(id) => format!("{} body", schema.operation_name(id)),
        Owner::Before(id) => condition(id, "pre"),
        Owner::After(id) => condition(id, "post"),
    }
}

impl Subject for Mutation {
    fn operators(&self) -> &[&'static Operator] {
        operators()
    }

    fn site_count(&self) -> usize {
        self.sites.len()
    }

    fn site(&self, site: usize) -> Site {
        Site { element: self.name(self.sites[site].0), location: self.location(self.sites[site].0) }
    }

    fn mutant_count(&self, site: usize, operator: usize) -> u32 {
        let all = &self.sites[site].1;
        (all.partition_point(|own| own.operator <= operator)
            - all.partition_point(|own| own.operator < operator)) as u32
    }

    fn identity(&self, mutant: Mutant) -> String {
        self.planted(mutant).identity.clone()
    }

    fn describe(&self, mutant: Mutant) -> String {
        self.planted(mutant).description.clone()
    }
}
