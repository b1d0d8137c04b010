//! Faults in a diagram that is tested by events. The types, their names, and the number and order
//! of parameters stay, and no cycle appears.

use mutineer_class_models::{
    Change, ClassId, Dependency, Edit, Element, Multiplicity, Schema, Type,
};
use rustc_hash::FxHashSet;

use super::{Offers, Place, Rule, Set, rule};

pub(super) const RULES: &[Rule] = &[
    rule!("change-multiplicity", Set::Events, "A dependent's multiplicity is wrong.", "For each end that is no master: swaps a lower bound of 0 and one of 1, and an upper bound of 1 and one of `*`; another bound moves by one.", "End a test with the fewest dependents, and try one more than the most.",
        "Book [0..1] role loaned" => "Book [*] role loaned", multiplicities),
    rule!("remove-dependency", Set::Events, "A dependency is missing.", "Marks each association as unchecked.", "End a master that has a dependent, or leave its pointer out.",
        "association Lends" => "@Dependency(kind=\"unchecked\") association Lends", removed),
    rule!("add-dependency", Set::Events, "There is a dependency too many.", "Adds an implicit one between each two types that have none, where no cycle comes of it.", "Create the one without the other, or end the other first.",
        "role reviewed end" => "role reviewed end\n@Dependency(kind=\"implicit\") association Memo_implicit_Note between Memo[1] role implicitMemo Note[*] role implicitNote end", added),
    rule!("change-parameter", Set::Events, "A parameter has the wrong type.", "Gives each attribute a type that does not take its values: Integer for a text or a literal, and else String.", "Create an object.",
        "text : String" => "text : Integer", retyped),
];

fn multiplicities(offers: &mut Offers) {
    let schema = offers.schema;
    for id in offers
        .associations()
        .into_iter()
        .filter(|&id| schema[id].is_plain() && schema[id].dependency != Dependency::Unchecked)
    {
        let master = schema[id].master();
        for (index, end) in schema[id]
            .ends
            .iter()
            .enumerate()
            .filter(|(index, end)| Some(*index) != master && !end.is_hidden)
        {
            let (least, most) = (end.multiplicity.least(), end.multiplicity.most());
            let upper = match most {
                None => vec![Some(least.max(1))],
                Some(..=1) => vec![None],
                Some(most) => vec![Some(most - 1), most.checked_add(1)],
            };
            let bounds = [(if least == 0 { 1 } else { least - 1 }, most)]
                .into_iter()
                .chain(upper.into_iter().map(|most| (least, most)));
            // An end that became exactly 1 must not turn into the master.
            let keeps_master = |bounds: &Multiplicity| {
                !bounds.is_one() || master.is_some_and(|master| master < index)
            };
            for bounds in bounds
                .filter(|(least, most)| most.is_none_or(|most| *least <= most))
                .map(|(least, most)| Multiplicity::between(least, most))
                .filter(keeps_master)
            {
                offers.change(
                    Element::Association(id),
                    format!("`{}` is `{bounds}`, not `{}`", end.role.text, end.multiplicity),
                    Change::Multiplicity(index, bounds),
                );
            }
        }
    }
}

fn removed(offers: &mut Offers) {
    let schema = offers.schema;
    for id in offers
        .associations()
        .into_iter()
        .filter(|&id| schema[id].is_plain() && schema[id].dependency == Dependency::Given)
    {
        offers.change(
            Element::Association(id),
            "the dependency is missing",
            Change::Dependency(Dependency::Unchecked),
        );
        let binds_nothing = schema[id].ends.iter().all(|end| end.multiplicity.allows_any());
        offers.candidates.pop_if(|_| binds_nothing);
    }
}

/// The class and all that its objects depend on, with their subclasses.
pub(crate) fn above(schema: &Schema, class: ClassId) -> FxHashSet<ClassId> {
    let (mut found, mut waiting) = (FxHashSet::default(), schema[class].descendants.clone());
    while let Some(class) = waiting.pop() {
        if found.insert(class) {
            waiting.extend(
                schema
                    .dependencies()
                    .filter(|(.., dependent)| schema.inherits(class, *dependent))
                    .flat_map(|(_, master, _)| &schema[master].descendants),
            );
        }
    }
    found
}

fn added(offers: &mut Offers) {
    let schema = offers.schema;
    let classes: Vec<_> = offers
        .classes()
        .into_iter()
        .filter(|&id| !schema[id].is_abstract && schema[id].shape.is_none())
        .collect();
    for &master in &classes {
        let above = above(schema, master);
        let is_joined = |dependent| {
            schema.associations.iter().any(|own| {
                [master, dependent]
                    .iter()
                    .all(|class| own.ends.iter().any(|end| end.class == *class))
            })
        };
        for &dependent in classes.iter().filter(|&&own| {
            !schema[own].descendants.iter().any(|class| above.contains(class)) && !is_joined(own)
        }) {
            let [master, name] = [master, dependent].map(|class| schema[class].name.text.clone());
            offers.add(
                Place::Element(Element::Class(dependent)),
                format!("it depends on `{master}`"),
                vec![Edit::AddDependency { master, dependent: name }],
            );
        }
    }
}

fn retyped(offers: &mut Offers) {
    let schema = offers.schema;
    for id in offers.attributes().into_iter().filter(|&id| schema[id].derivation.is_none()) {
        let other = if matches!(
            schema[id].ty,
            Type::Integer | Type::Real | Type::Boolean | Type::Natural
        ) {
            "String"
        } else {
            "Integer"
        };
        offers.change(
            Element::Attribute(id),
            format!("its type is `{other}`, not `{}`", schema.type_text(&schema[id].ty)),
            Change::Type(other.into()),
        );
    }
}
