//! Faults in classes and generalisations.

use mutineer_class_models::{Change, ClassId, Element};

use super::{Offers, Place, Rule, Set, is_own, rule};
use crate::Format;

pub(super) const RULES: &[Rule] = &[
    rule!("WCL1", Set::FirstOrder, "A class is private by mistake.", "Makes each public class private. No test that is valid on the model could notice the reverse.", "Use the class.",
        "class Shelf" => "@Visibility(kind=\"private\") class Shelf", hidden),
    rule!("MCL", Set::Further, "A class is missing.", "Removes each class, with its associations and the invariants and conditions that use either.", "Use the class.",
        "class Memo end" => "", missing),
    rule!("MGE", Set::Further, "A generalisation is missing.", "Removes each parent of each class.", "Use an object as one of its parent.",
        "class Poster < Print" => "class Poster", |offers| generalisations(offers, false)),
    rule!("WGE", Set::Further, "A generalisation is the wrong way round.", "Makes each parent the child of its child.", "Use an object as one of its parent.",
        "class Print end\nclass Poster < Print" => "class Print < Poster end\nclass Poster", |offers| generalisations(offers, true)),
];

fn hidden(offers: &mut Offers) {
    let (schema, is_written) = (offers.schema, matches!(offers.format, Format::Use | Format::Uml));
    for id in offers.classes().into_iter().filter(|&id| is_written && !schema[id].is_private) {
        offers.change(Element::Class(id), "it is private", Change::Private(true));
    }
}

fn missing(offers: &mut Offers) {
    let schema = offers.schema;
    for id in offers.classes() {
        let (mut elements, mut waiting) = (Vec::new(), vec![id]);
        // An association class goes with the class at any of its ends.
        while let Some(id) = waiting.pop() {
            elements.push(Element::Class(id));
            elements.extend(schema[id].attributes.iter().map(|&own| Element::Attribute(own)));
            elements.extend(schema[id].operations.iter().map(|&own| Element::Operation(own)));
            for own in schema.association_ids() {
                let is_joined = schema[own].class == Some(id)
                    || schema[own].ends.iter().any(|end| end.class == id);
                if is_joined && !elements.contains(&Element::Association(own)) {
                    elements.push(Element::Association(own));
                    waiting.extend(schema[own].class.filter(|class| *class != id));
                }
            }
        }
        offers.remove(&elements, "class");
    }
}

fn generalisations(offers: &mut Offers, is_turned: bool) {
    let (schema, name) = (offers.schema, |class: &ClassId| offers.schema[*class].name.text.clone());
    let mut found = Vec::new();
    for id in offers.classes() {
        for parent in schema[id].parents.iter().filter(|&&parent| is_own(schema, parent)) {
            let mut edits = vec![offers.edit(
                Element::Class(id),
                Change::Parents(
                    schema[id].parents.iter().filter(|own| *own != parent).map(name).collect(),
                ),
            )];
            edits.extend(is_turned.then(|| {
                offers.edit(
                    Element::Class(*parent),
                    Change::Parents(
                        schema[*parent].parents.iter().chain([&id]).map(name).collect(),
                    ),
                )
            }));
            let description = if is_turned {
                format!("`{}` inherits from it, not the reverse", name(parent))
            } else {
                format!("it does not inherit from `{}`", name(parent))
            };
            found.push((id, description, edits));
        }
    }
    found.into_iter().for_each(|(id, description, edits)| {
        offers.add(Place::Element(Element::Class(id)), description, edits)
    });
}
