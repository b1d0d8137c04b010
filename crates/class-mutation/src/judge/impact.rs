//! Which steps of a test a mutant can make a difference to.

use mutineer_class_models::{BodyId, Change, ClassId, Dialect, Edit, Element, Model, Step, Target};

use super::baseline::Reach;

#[derive(Default)]
pub(super) struct Impact {
    bodies: Vec<BodyId>,
    elements: Vec<Element>,
    /// Classes with a state of their life cycle, and an event.
    cells: Vec<((ClassId, usize), usize)>,
    on_checks: bool,
    on_events: bool,
    everywhere: bool,
    /// Whether its elements matter only where they are navigated, and not where links are made.
    on_navigations_only: bool,
    pub keeps_states: bool,
    /// Whether a step with the model's outcome also leaves the model's state.
    pub only_guards: bool,
    /// Whether every expression means what it did, so that only the structure can be judged otherwise.
    pub only_structure: bool,
    /// The name of the invariant, if nothing else changes.
    pub only_invariant: Option<String>,
}

impl Impact {
    pub fn of(model: &Model, edits: &[Edit]) -> Impact {
        let (schema, root) = (model.schema(), model.schema().root());
        let mut impact =
            Impact { keeps_states: edits.iter().all(Edit::keeps_states), ..Impact::default() };
        for edit in edits {
            match edit {
                Edit::Text { body, .. } | Edit::RemoveConstraint(body) => {
                    impact.bodies.extend(
                        model.body_ids().filter(|&id| model.body(id).syntax.span() == *body),
                    );
                    impact.on_checks |= matches!(edit, Edit::RemoveConstraint(_));
                }
                Edit::Transition { class, state, methods, .. } => {
                    let cell = schema.find_class(root, class).map(|class| (class, *state));
                    impact.cells.extend(cell.zip(
                        methods.first().map(|&method| schema.behaviour.methods[method].event),
                    ));
                }
                Edit::AddDependency { .. } => (impact.on_checks, impact.on_events) = (true, true),
                Edit::Change(target, change) => {
                    let class = |name| schema.find_class(root, name);
                    let element = match target {
                        Target::Class(name) => class(name).map(Element::Class),
                        Target::Attribute(owner, name) => class(owner)
                            .and_then(|owner| schema.attribute(owner, name))
                            .map(Element::Attribute),
                        Target::Operation(owner, name) => class(owner)
                            .and_then(|owner| schema.operation(owner, name))
                            .map(Element::Operation),
                        Target::Association(name) => {
                            schema.find_association(root, name).map(Element::Association)
                        }
                    };
                    impact.elements.extend(element);
                    impact
                        .bodies
                        .extend(element.into_iter().flat_map(|element| model.dependants(element)));
                    impact.on_checks |= !matches!(change, Change::Private(_))
                        && !matches!(target, Target::Operation(..));
                    impact.on_events |= !matches!(target, Target::Operation(..));
                    // These reach through inheritance, dispatch and containers, where no step names them.
                    impact.everywhere |= match (target, change) {
                        (Target::Class(name), Change::Private(_)) => {
                            class(name).is_some_and(|own| schema[own].association.is_some())
                        }
                        (Target::Class(_) | Target::Attribute(..), _)
                        | (Target::Operation(..), Change::Remove) => true,
                        (Target::Operation(..), _) => false,
                        (_, Change::Multiplicity(..) | Change::Private(_)) => false,
                        _ => {
                            schema.dialect == Dialect::Standard
                                || schema.associations.iter().any(|own| {
                                    own.is_refinement()
                                        || own
                                            .class
                                            .is_some_and(|class| !schema[class].parents.is_empty())
                                })
                        }
                    };
                }
            }
        }
        if let ([Edit::Change(_, change)], &[Element::Association(id)]) =
            (edits, &impact.elements[..])
        {
            impact.on_navigations_only = schema.dialect == Dialect::Use
                && matches!(change, Change::Multiplicity(..) | Change::Ownership(_));
            let changes_types = matches!(change, Change::Multiplicity(end, bounds) if bounds.is_many() != schema[id].ends[*end].multiplicity.is_many());
            if impact.on_navigations_only && !changes_types {
                (impact.bodies, impact.elements, impact.only_structure) =
                    (Vec::new(), Vec::new(), true);
            }
        }
        if let ([Edit::Text { .. } | Edit::RemoveConstraint(_)], [body]) =
            (edits, &impact.bodies[..])
        {
            let actions =
                schema.operations.iter().filter(|own| own.changes_state || own.body.is_none());
            impact.only_guards = actions
                .flat_map(|own| own.preconditions.iter().chain(&own.postconditions))
                .any(|own| own.body == *body);
            impact.only_invariant = schema.invariant_of(*body).map(|id| schema.invariant_name(id));
        }
        impact
    }

    pub fn reaches(&self, step: &Step, reach: &Reach) -> bool {
        let by_kind = match step {
            Step::Check { .. } => self.on_checks,
            Step::Event { .. } => {
                self.on_events
                    || self.cells.iter().any(|(cell, event)| {
                        reach.event == Some(*event) && reach.states.contains(cell)
                    })
            }
            _ => false,
        };
        self.everywhere
            || by_kind
            || self.bodies.iter().any(|body| reach.bodies.contains(body))
            || (!(self.on_navigations_only && reach.is_flat)
                && self.elements.iter().any(|element| reach.elements.contains(element)))
    }
}
