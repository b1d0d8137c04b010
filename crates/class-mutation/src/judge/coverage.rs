//! Structural coverage: the elements that no test touches.

use mutineer_class_models::{ClassId, Element, OperationId, Owner};
use rustc_hash::FxHashSet;

use super::{PreparedSuite, Test};

impl PreparedSuite<'_> {
    /// The classes, attributes, operations, associations and invariants that no step names, and
    /// that no body which ran names either. `None` if some test does not show what it touches.
    pub fn untouched(&self) -> Option<Vec<String>> {
        let (model, schema) = (&self.mutation.model, self.mutation.model.schema());
        self.tests.iter().all(|test| matches!(test, Test::Steps(_))).then_some(())?;
        let reach = || self.baselines.iter().flat_map(|baseline| &baseline.reach);
        let bodies: FxHashSet<_> = reach().flat_map(|own| &own.bodies).copied().collect();
        let mut touched: FxHashSet<Element> = reach()
            .flat_map(|own| &own.elements)
            .chain(bodies.iter().flat_map(|&body| model.uses(body)))
            .copied()
            .collect();
        touched.extend(bodies.iter().filter_map(|&body| {
            if let Owner::Operation(id) = model.body(body).owner {
                Some(Element::Operation(id))
            } else {
                None
            }
        }));
        let is_used = |class: ClassId| {
            schema[class].descendants.iter().any(|&own| touched.contains(&Element::Class(own)))
        };
        let is_touched = |element: &Element| match *element {
            Element::Class(class) => {
                is_used(class)
                    || schema[class]
                        .association
                        .is_some_and(|own| touched.contains(&Element::Association(own)))
            }
            Element::Association(id) => touched.contains(element) || schema[id].class.is_some(),
            _ => touched.contains(element),
        };
        let own: Vec<_> = schema
            .class_ids()
            .filter(|&id| schema[id].unit == schema.root() && !schema[id].origin.is_imported)
            .collect();
        let members = own.iter().flat_map(|&id| {
            let operations =
                schema[id].operations.iter().map(|&own: &OperationId| Element::Operation(own));
            [Element::Class(id)]
                .into_iter()
                .chain(schema[id].attributes.iter().map(|&own| Element::Attribute(own)))
                .chain(operations)
        });
        let associations = schema
            .association_ids()
            .filter(|&id| schema[id].unit == schema.root() && !schema[id].origin.is_imported)
            .map(Element::Association);
        let elements = members
            .chain(associations)
            .filter(|element| !is_touched(element))
            .map(|element| schema.element_name(element));
        let invariants = schema
            .invariant_ids()
            .filter(|&id| own.contains(&schema[id].class) && !bodies.contains(&schema[id].body));
        Some(elements.chain(invariants.map(|id| schema.invariant_name(id))).collect())
    }
}
