//! MERODE's default behaviour: each type is created, exists and is ended, and its masters take part.

use mutineer_syntax::Diagnostic;

use super::{Behaviour, Effect, Event, LifeCycle, LifeState, LifeTransition, Method};
use crate::ocl::ast::Name;
use crate::{Dependency, Schema};

/// There is a method for each path up, and those can double with each level.
const MOST_METHODS: usize = 100_000;

impl Behaviour {
    pub fn default_for(schema: &Schema) -> Result<Behaviour, Diagnostic> {
        let mut behaviour = Behaviour::default();
        for class in schema.class_ids() {
            let name = |prefix: &str| {
                Name::new(format!("{prefix}{}", schema[class].name.text), schema[class].span)
            };
            for (word, effect) in [("cr", Effect::Create), ("end", Effect::End)] {
                behaviour.methods.push(Method {
                    name: name(&format!("ME{word}")),
                    class,
                    event: behaviour.events.len(),
                    effect,
                    via: None,
                });
                behaviour
                    .events
                    .push(Event { name: name(&format!("EV{word}")), methods: Vec::new() });
            }
            let state = |name: &str| LifeState {
                name: Name::new(name, schema[class].span),
                is_final: name == "ended",
                place: None,
            };
            let states = ["initial", "exists", "ended"].map(state).to_vec();
            behaviour.life_cycles.push(LifeCycle {
                class,
                states,
                start: 0,
                transitions: Vec::new(),
                cell: None,
            });
        }
        let (dependencies, mut done) = (
            Vec::from_iter(
                schema
                    .dependencies()
                    .filter(|(id, ..)| schema[*id].dependency == Dependency::Given),
            ),
            0,
        );
        while let Some(method) = behaviour.methods.get(done).cloned() {
            let (source, target) = [(0, 1), (1, 1), (1, 2)][method.effect as usize];
            behaviour.life_cycles[method.class.index()].transitions.push(LifeTransition {
                source,
                method: done,
                target,
                span: method.name.span,
            });
            behaviour.events[method.event].methods.push(done);
            let above = dependencies.iter().filter(|(.., dependent)| *dependent == method.class);
            behaviour.methods.extend(above.map(|&(id, class, _)| Method {
                class,
                effect: Effect::Modify,
                via: Some((id, done)),
                ..method.clone()
            }));
            done += 1;
            if behaviour.methods.len() > MOST_METHODS {
                return Err(Diagnostic::error("the dependencies form a cycle, or too many paths").hint("MERODE needs a method for each path up from a type, and 100,000 is the limit"));
            }
        }
        Ok(behaviour)
    }
}
