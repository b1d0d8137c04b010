//! Faults in associations.

use mutineer_analysis::Reason;
use mutineer_class_models::{
    AssociationId, Change, ClassId, Element, Multiplicity, Ownership, Schema,
};

use super::{Offers, Rule, Set, rule};
use crate::Format;

pub(super) const RULES: &[Rule] = &[
    rule!("WAS3", Set::FirstOrder, "A multiplicity is wrong.", "Moves each bound of each end by one, and swaps an upper bound of `*` and one of 1.", "Check the fewest and the most objects that it allows, and one beyond each.",
        "Book [*] role books" => "Book [1..*] role books", multiplicities),
    rule!("WAS2", Set::FirstOrder, "A composition is a plain association, or the reverse.", "Swaps the two kinds for each binary association. An aggregation means nothing in a run, and is left alone.", "Give a part two wholes, or make it a part of itself.",
        "association Holds" => "composition Holds", kinds),
    rule!("WAS1", Set::FirstOrder, "The ends of an association are swapped.", "Swaps the first two ends, with their roles and multiplicities.", "Insert a link.",
        "Shelf [0..1] role shelf\nBook [*] role books" => "Book [*] role books\nShelf [0..1] role shelf", swapped),
    rule!("MAS", Set::FirstOrder, "An association is missing.", "Removes each association that is no class, with the invariants and conditions that navigate it.", "Insert or navigate a link.",
        "association Cites between Book [*] role citing Book [*] role cited end" => "", missing),
    rule!("hide-association", Set::Further, "An association is private by mistake.", "Makes each public association private.", "Insert or navigate a link.",
        "association Holds" => "@Visibility(kind=\"private\") association Holds", hidden),
    rule!("store-association", Set::Further, "A derived association is stored.", "Removes the derivation of each derived end.", "Navigate it where it has links.",
        "role picks derived = self.books" => "role picks", stored),
];

fn multiplicities(offers: &mut Offers) {
    for id in offers.associations() {
        let association = &offers.schema[id];
        // An association class that inherits its ends has none of its own to change.
        let is_written = |end: &mutineer_class_models::End| {
            offers.format != Format::Use
                || association.span.range().contains(&(end.span.start as usize))
        };
        let ends: Vec<_> = association
            .ends
            .iter()
            .enumerate()
            .filter(|(_, end)| !end.is_hidden && is_written(end))
            .collect();
        for (index, end) in ends {
            let (least, most) = (end.multiplicity.least(), end.multiplicity.most());
            // Other tools' files require nothing of a derived end.
            let has_lower_bound = offers.format == Format::Use
                || !(end.origin.is_transient || association.derivation().is_some());
            let lower = [least.checked_sub(1), least.checked_add(1)]
                .into_iter()
                .flatten()
                .filter(|_| has_lower_bound)
                .map(|least| (least, most));
            let upper = match most {
                None => vec![Some(least.max(1))],
                Some(..=1) => vec![None],
                Some(most) => vec![Some(most - 1), most.checked_add(1)],
            };
            for (least, most) in lower
                .chain(upper.into_iter().map(|most| (least, most)))
                .filter(|(least, most)| most.is_none_or(|most| *least <= most))
            {
                let bounds = Multiplicity::between(least, most);
                offers.change(
                    Element::Association(id),
                    format!("`{}` is `{bounds}`, not `{}`", end.role.text, end.multiplicity),
                    Change::Multiplicity(index, bounds),
                );
            }
        }
    }
}

fn overlap(schema: &Schema, a: ClassId, b: ClassId) -> bool {
    schema[a].descendants.iter().any(|&class| schema.inherits(class, b))
}

/// A second whole breaks the same end's multiplicity anyway, no other composition can have the
/// part, and no chain of parts leads back to the whole.
fn composition_adds_nothing(schema: &Schema, id: AssociationId) -> bool {
    let (own, others) = (&schema[id], || {
        schema
            .association_ids()
            .filter(|&other| other != id && schema[other].ownership != Ownership::None)
            .map(|other| &schema[other])
    });
    let (mut below, mut done) = (vec![own.ends[1].class], 0);
    while let Some(&class) = below.get(done) {
        done += 1;
        let parts: Vec<_> = others()
            .filter(|other| overlap(schema, class, other.ends[0].class))
            .map(|other| other.ends[1].class)
            .collect();
        parts.into_iter().for_each(|part| below.extend((!below.contains(&part)).then_some(part)));
    }
    let is_shared = others().any(|other| {
        other.ownership == Ownership::Composition
            && overlap(schema, other.ends[1].class, own.ends[1].class)
    });
    own.is_plain()
        && own.ends[0].multiplicity.most() == Some(1)
        && !is_shared
        && !below.iter().any(|&class| overlap(schema, class, own.ends[0].class))
}

fn kinds(offers: &mut Offers) {
    let schema = offers.schema;
    for id in offers
        .associations()
        .into_iter()
        .filter(|&id| schema[id].ends.len() == 2 && schema[id].class.is_none())
    {
        match schema[id].ownership {
            Ownership::None => offers.change(
                Element::Association(id),
                "it is a composition",
                Change::Ownership(Ownership::Composition),
            ),
            Ownership::Composition => offers.change(
                Element::Association(id),
                "it is no composition",
                Change::Ownership(Ownership::None),
            ),
            Ownership::Aggregation => continue,
        }
        // Elsewhere a file of objects, or `oclContainer()`, tells the two apart.
        let has_no_links = schema[id].derivation().is_some() || schema[id].is_union();
        offers.prove(
            offers.format == Format::Use && (has_no_links || composition_adds_nothing(schema, id)),
            Reason::SameBehaviour,
        );
    }
}

fn swapped(offers: &mut Offers) {
    let schema = offers.schema;
    for id in offers.associations().into_iter().filter(|&id| {
        schema[id].ends.iter().all(|end| !end.is_hidden)
            && schema[id].derivation().is_none()
            && !schema[id].is_union()
    }) {
        offers.change(Element::Association(id), "its ends are swapped", Change::SwapEnds);
    }
}

fn missing(offers: &mut Offers) {
    for id in offers
        .associations()
        .into_iter()
        .filter(|&id| offers.schema[id].class.is_none())
        .collect::<Vec<_>>()
    {
        offers.remove(&[Element::Association(id)], "association");
    }
}

fn hidden(offers: &mut Offers) {
    let (schema, is_written) = (offers.schema, matches!(offers.format, Format::Use | Format::Uml));
    for id in offers
        .associations()
        .into_iter()
        .filter(|&id| is_written && !schema[id].is_private && schema[id].class.is_none())
    {
        offers.change(Element::Association(id), "it is private", Change::Private(true));
    }
}

fn stored(offers: &mut Offers) {
    let schema = offers.schema;
    for id in offers.associations().into_iter().filter(|&id| schema[id].derivation().is_some()) {
        offers.change(Element::Association(id), "it is stored, not derived", Change::Store);
    }
}
