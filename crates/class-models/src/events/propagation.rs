//! Fires an event: it moves its owner and every transitive master, each once, or none.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Effect, EventStep};
use crate::actions::Executor;
use crate::eval::Outcome;
use crate::ocl::ast::Name;
use crate::{AssociationId, ClassId, Failure, ObjectId, Observer, Schema, State, Value};

/// The methods through which an object takes part.
type Methods = SmallVec<[usize; 2]>;

/// The object that a name is bound to, even if it has ended.
pub fn object_named(state: &State, name: &str) -> Option<ObjectId> {
    state.scope().variables.get(name).and_then(Value::as_object).or_else(|| state.named(name))
}

/// Without a life cycle or a protocol, an object has these two states.
const PLAIN_STATES: [&str; 2] = ["exists", "ended"];

/// The states that an object of a class can be in.
pub(crate) fn life_states(schema: &Schema, class: ClassId) -> Vec<&str> {
    let states = schema.all_protocols(class).flat_map(|index| &schema.protocols[index].states);
    let states: Vec<_> = states.map(|(name, _)| name.text.as_str()).collect();
    if states.is_empty() { PLAIN_STATES.to_vec() } else { states }
}

/// The state that an object is in: one for each of its protocols.
pub fn life_state<'s>(schema: &'s Schema, state: &State, object: ObjectId) -> Vec<&'s str> {
    let protocols =
        schema.all_protocols(state.class_of(object)).map(|index| &schema.protocols[index]);
    let states = protocols.filter_map(|protocol| {
        protocol.states.get(state.get(object, protocol.attribute).as_integer()? as usize)
    });
    let states: Vec<_> = states.map(|(name, _)| name.text.as_str()).collect();
    if states.is_empty() {
        vec![PLAIN_STATES[usize::from(!state.is_alive(object))]]
    } else {
        states
    }
}

impl<O: Observer> Executor<'_, O> {
    pub(crate) fn fire(&mut self, step: &EventStep, trigger: super::step::Trigger) -> Outcome<()> {
        let owner = match trigger.effect {
            Effect::Create => self.create_by_event(step, trigger.class)?,
            _ => self.live_of(&step.pointers[0].name, trigger.class)?,
        };
        if let Some(pointer) = step.pointers.first().filter(|own| {
            trigger.effect != Effect::Create
                && !self.state.scope().variables.contains_key(&own.name.text)
        }) {
            // An object's own name ends with it, and an outcome may yet ask for its state.
            self.state.assign(pointer.name.text.clone(), Value::Object(owner));
        }
        let mut ending = Vec::from_iter((trigger.effect == Effect::End).then_some(owner));
        for (object, methods) in
            trigger.method.map(|method| self.participants(owner, method)).unwrap_or_default()
        {
            let ends = self.advance(
                object,
                &methods,
                object == owner && trigger.effect == Effect::Create,
            )?;
            ending.extend((ends && !ending.contains(&object)).then_some(object));
        }
        ending.iter().try_for_each(|&object| self.require_no_dependent(object, &ending))?;
        ending.into_iter().for_each(|object| self.state.destroy(object));
        step.binds
            .iter()
            .for_each(|name| self.state.assign(name.text.clone(), Value::Object(owner)));
        Ok(())
    }

    pub(super) fn live(&self, name: &Name) -> Outcome<ObjectId> {
        match object_named(self.state, &name.text) {
            Some(object) if self.state.is_alive(object) => Ok(object),
            Some(_) => Err(Failure::refusal(
                format!("`{}` has ended", name.text),
                "a pointer must name a live object",
            )),
            None => Err(Failure::refusal(
                format!("there is no object `{}`", name.text),
                "create it first",
            )),
        }
    }

    pub(super) fn live_of(&self, name: &Name, class: ClassId) -> Outcome<ObjectId> {
        let (schema, object) = (self.model.schema(), self.live(name)?);
        let own = self.state.class_of(object);
        if !schema.inherits(own, class) {
            let message = format!("`{}` is of the class `{}`", name.text, schema[own].name.text);
            return Err(self
                .source
                .error(name.span, message)
                .hint(format!("here it must be of `{}`", schema[class].name.text))
                .into());
        }
        Ok(object)
    }

    /// A master without a method for the event takes no part, but passes it on.
    fn participants(
        &self,
        owner: ObjectId,
        owned: usize,
    ) -> IndexMap<ObjectId, Methods, FxBuildHasher> {
        let (schema, behaviour) = (self.model.schema(), &self.model.schema().behaviour);
        let all = &behaviour.events[behaviour.methods[owned].event].methods;
        let (mut found, mut waiting) = (IndexMap::default(), vec![(owner, Some(owned))]);
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some((object, method)) = waiting.pop() {
            if !seen.insert((object, method)) {
                continue;
            }
            method
                .into_iter()
                .for_each(|method| found.entry(object).or_insert_with(Methods::new).push(method));
            for id in schema.association_ids() {
                for master in schema[id]
                    .master()
                    .into_iter()
                    .flat_map(|end| self.state.across(object, id, 1 - end))
                {
                    let own = || {
                        all.iter().copied().filter(|&own| {
                            behaviour.methods[own].class == self.state.class_of(master)
                                && own != owned
                        })
                    };
                    let via = |own: &usize| behaviour.methods[*own].via;
                    let exact = own().find(|own| via(own) == method.map(|method| (id, method)));
                    waiting.push((
                        master,
                        exact
                            .or_else(|| own().find(|own| via(own).is_some_and(|via| via.0 == id)))
                            .or_else(|| own().next()),
                    ));
                }
            }
        }
        found
    }

    /// Takes the first transition that one of the methods has, and says whether the object ends.
    fn advance(&mut self, object: ObjectId, methods: &[usize], is_new: bool) -> Outcome<bool> {
        let behaviour = &self.model.schema().behaviour;
        let ends = |method: usize| behaviour.methods[method].effect == Effect::End;
        let life = behaviour.life_cycle(self.state.class_of(object));
        let Some((life, cell)) = life.and_then(|life| Some((life, life.cell?))) else {
            return Ok(methods.iter().copied().any(ends));
        };
        let stored = self.state.get(object, cell).as_integer().filter(|_| !is_new);
        let state = stored.map_or(life.start, |state| state as usize);
        let Some((method, target)) =
            methods.iter().filter_map(|&method| Some((method, life.next(state, method)?))).min()
        else {
            let event = &behaviour.events[behaviour.methods[methods[0]].event].name.text;
            let message = format!(
                "{}, in state `{}`, does not allow `{event}`",
                self.state.name_of(object),
                life.states[state].name.text
            );
            return Err(Failure::refusal(message, "its life cycle has no such transition"));
        };
        self.state.set(object, cell, Value::Integer(target as i64));
        Ok(ends(method) || life.states[target].is_final)
    }

    fn require_no_dependent(&self, master: ObjectId, ending: &[ObjectId]) -> Outcome<()> {
        let (schema, state) = (self.model.schema(), &*self.state);
        let dependent = |id: AssociationId| match schema[id].master() {
            Some(end) => state.across(master, id, end).find(|other| !ending.contains(other)),
            None => (0..schema[id].ends.len()).find_map(|end| {
                state.link(*state.links_at(master, id, end).first()?).link_object()
            }),
        };
        schema.association_ids().find_map(dependent).map_or(Ok(()), |dependent| {
            let [master, dependent] = [master, dependent].map(|object| state.name_of(object));
            Err(Failure::refusal(
                format!("{master} would end, and {dependent} depends on it"),
                "end the dependent first",
            ))
        })
    }
}
