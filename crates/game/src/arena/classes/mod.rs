//! A class model in play: by events if it is a plain diagram or a MERODE model, and else by actions.

mod board;
mod catalogue;
mod constraints;
mod edits;
mod forms;
mod runs;

use std::sync::OnceLock;

use mutineer_class_models::{AssociationId, BodyId, LifeCycle, Model, Schema};
use mutineer_class_mutation::{Format, body_name, witnesses};
use mutineer_syntax::Diagnostic;

use self::catalogue::Operated;
pub(super) use self::runs::passes;
use super::too_large;
use super::transitions::Table;

const MOST_CLASSES: usize = 60;
const MOST_ASSOCIATIONS: usize = 120;
const MOST_MEMBERS: usize = 1_000;
const MOST_BODY_BYTES: usize = 30_000;
const MOST_LIFE_CELLS: usize = 100_000;

pub(super) struct Classes {
    pub model: Model,
    format: Format,
    by_events: bool,
    /// For each life cycle, its table, and the model's events in the table's order.
    lives: Vec<(Table, Vec<usize>)>,
    /// The bodies that a player can edit, each under a name of its own.
    bodies: Vec<(String, BodyId)>,
    operated: OnceLock<Operated>,
}

fn life_table(schema: &Schema, life: &LifeCycle) -> (Table, Vec<usize>) {
    let behaviour = &schema.behaviour;
    let takes_part = |&event: &usize| {
        behaviour.events[event]
            .methods
            .iter()
            .any(|&own| behaviour.methods[own].class == life.class)
    };
    let events: Vec<_> = (0..behaviour.events.len()).filter(takes_part).collect();
    let cells = life.transitions.iter().filter_map(|own| {
        Some((
            (own.source, events.binary_search(&behaviour.methods[own.method].event).ok()?),
            (own.target, None),
        ))
    });
    let table = Table {
        owner: schema[life.class].name.text.to_string(),
        states: life.states.iter().map(|state| state.name.text.to_string()).collect(),
        events: events.iter().map(|&event| behaviour.events[event].name.text.to_string()).collect(),
        outputs: Vec::new(),
        cells: cells.collect(),
    };
    (table, events)
}

impl Classes {
    pub fn new(model: Model, format: Format) -> Result<Self, Diagnostic> {
        let schema = model.schema();
        too_large(schema.classes.len() + schema.enumerations.len(), MOST_CLASSES, "type")?;
        too_large(
            schema.associations.len()
                + schema.classes.iter().map(|own| own.parents.len()).sum::<usize>(),
            MOST_ASSOCIATIONS,
            "relationship",
        )?;
        too_large(schema.attributes.len() + schema.operations.len(), MOST_MEMBERS, "member")?;
        too_large(
            model.body_ids().map(|id| model.body(id).syntax.span().range().len()).sum(),
            MOST_BODY_BYTES,
            "OCL character",
        )?;
        let lives: Vec<_> =
            schema.behaviour.life_cycles.iter().map(|life| life_table(schema, life)).collect();
        too_large(
            lives.iter().map(|(own, _)| own.states.len().pow(2) * own.events.len()).sum(),
            MOST_LIFE_CELLS,
            "possible transition",
        )?;
        let mut bodies = Vec::<(String, BodyId)>::new();
        for id in model.body_ids().filter(|&id| {
            model.is_enforced(id) && model.body_at(model.body(id).syntax.span()) == Some(id)
        }) {
            let name = body_name(&model, id);
            if !name.is_empty() && bodies.iter().all(|(known, _)| *known != name) {
                bodies.push((name, id));
            }
        }
        Ok(Classes {
            by_events: format.is_tested_by_events(&model),
            format,
            lives,
            bodies,
            model,
            operated: OnceLock::new(),
        })
    }

    /// An association that the file does not name goes by its classes, unless another does too.
    fn association_place(&self, id: AssociationId) -> String {
        let schema = self.model.schema();
        let classes = |id: AssociationId| schema[id].ends.iter().map(|end| end.class);
        let has_twin =
            schema.association_ids().any(|other| other != id && classes(other).eq(classes(id)));
        match schema[id].written_name() {
            "" if !has_twin => {
                Vec::from_iter(classes(id).map(|class| schema[class].name.text.as_str())).join("–")
            }
            _ => schema[id].name.text.to_string(),
        }
    }

    pub fn search(&self, variants: &[&[mutineer_class_models::Edit]]) -> Vec<Option<String>> {
        witnesses(&self.model, self.format, variants)
            .into_iter()
            .map(|found| Some(found?.lines.join("\n")))
            .collect()
    }
}
