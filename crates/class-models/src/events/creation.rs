//! Creates an object by an event: matches the pointers to its ends, and links it.

use mutineer_syntax::wording::listed;

use super::arguments::{Given, values};
use super::step::{EventStep, Pointer};
use crate::actions::{Executor, Tie};
use crate::eval::Outcome;
use crate::{
    AssociationId, ClassId, Dependency, Element, End, Failure, ObjectId, Observer, Schema, Value,
    unknown,
};

/// An end at which a new object can have others.
struct Opening<'s> {
    association: AssociationId,
    to: usize,
    end: &'s End,
    dependency: Dependency,
    is_master: bool,
    /// Whether the new object is itself the link.
    is_own: bool,
    objects: Vec<ObjectId>,
}

fn openings(schema: &Schema, class: ClassId) -> Vec<Opening<'_>> {
    let mut found = Vec::new();
    for association in schema.association_ids() {
        let (declared, is_own) =
            (&schema[association], schema[class].association == Some(association));
        for (to, end) in declared.ends.iter().enumerate() {
            let is_master = is_own || declared.master() == Some(to);
            let is_open =
                declared.is_plain() && schema.inherits(class, declared.ends[1 - to].class);
            if is_own || (is_open && (is_master || declared.dependency != Dependency::Implicit)) {
                found.push(Opening {
                    association,
                    to,
                    end,
                    dependency: declared.dependency,
                    is_master,
                    is_own,
                    objects: Vec::new(),
                });
            }
        }
    }
    found
}

impl<O: Observer> Executor<'_, O> {
    pub(super) fn create_by_event(
        &mut self,
        step: &EventStep,
        class: ClassId,
    ) -> Outcome<ObjectId> {
        let schema = self.model.schema();
        let (values, mut openings) =
            (values(schema, self.source, step, class)?, openings(schema, class));
        let (named, plain): (Vec<_>, Vec<_>) =
            step.pointers.iter().partition(|pointer| pointer.role.is_some());
        for pointer in named.into_iter().chain(plain) {
            let object = self.live(&pointer.name)?;
            let index = self.opening_for(pointer, object, &openings, class)?;
            openings[index].objects.push(object);
        }
        openings.retain(|opening| opening.dependency != Dependency::Unchecked);
        openings.iter_mut().try_for_each(|opening| self.complete(opening))?;
        let linked = openings
            .iter()
            .filter(|own| !own.objects.is_empty())
            .map(|own| Element::Association(own.association));
        let used = linked
            .chain(values.iter().map(|(id, _)| Element::Attribute(*id)))
            .chain([Element::Class(class)]);
        self.observer.uses(&used.collect::<Vec<_>>());
        let ends = openings
            .iter()
            .filter(|opening| opening.is_own)
            .map(|opening| opening.objects[0])
            .collect();
        let tie = schema[class].association.map(|association| Tie {
            association,
            objects: ends,
            qualifiers: Box::default(),
        });
        let name = step
            .binds
            .as_ref()
            .map(|name| name.text.clone())
            .filter(|name| self.state.named(name).is_none());
        let object = self.instantiate(class, name, tie)?;
        for opening in openings.iter().filter(|opening| !opening.is_own) {
            for &other in &opening.objects {
                let objects = if opening.to == 0 { [other, object] } else { [object, other] };
                self.add(Tie {
                    association: opening.association,
                    objects: objects[..].into(),
                    qualifiers: Box::default(),
                })?;
            }
        }
        openings.iter().try_for_each(|opening| self.require_room(opening))?;
        for (attribute, given) in values {
            let value = self.value_of(given)?;
            self.state.set(object, schema[attribute].cell, value);
        }
        let mut constraints =
            schema.behaviour.path_constraints.iter().filter(|constraint| constraint.class == class);
        match constraints.find_map(|constraint| constraint.breach(schema, self.state, object)) {
            Some(breach) => {
                Err(Failure::refusal(breach, "that is a multiple-propagation constraint"))
            }
            None => Ok(object),
        }
    }

    fn value_of(&mut self, given: Given) -> Outcome {
        match given {
            Given::Value(value) => Ok(value),
            Given::Object(class, name) => self.live_of(&name, class).map(Value::Object),
            Given::Code(node, slots) => {
                self.work.forget();
                self.work.stack.resize(slots as usize, Value::Null);
                self.evaluator().evaluate(&node)
            }
        }
    }

    /// A master that is still missing comes before any other end that fits.
    fn opening_for(
        &self,
        pointer: &Pointer,
        object: ObjectId,
        openings: &[Opening],
        class: ClassId,
    ) -> Outcome<usize> {
        let (schema, name) = (self.model.schema(), &pointer.name);
        let mut fitting: Vec<_> = (0..openings.len())
            .filter(|&index| openings[index].dependency != Dependency::Implicit)
            .collect();
        let roles = |indices: &[usize]| {
            indices.iter().map(|&index| openings[index].end.role.text.as_str()).collect::<Vec<_>>()
        };
        if let Some(role) = &pointer.role {
            let known = roles(&fitting);
            fitting.retain(|&index| {
                openings[index].end.role.text == role.text
                    || (!known.contains(&&*role.text)
                        && openings[index].end.role.text.eq_ignore_ascii_case(&role.text))
            });
            if fitting.is_empty() {
                return Err(unknown(self.source, role, "role", known).into());
            }
        }
        let own = self.state.class_of(object);
        fitting.retain(|&index| schema.inherits(own, openings[index].end.class));
        let rank = |&index: &usize| {
            let Opening { is_master, objects, end, .. } = &openings[index];
            let is_full = if *is_master {
                !objects.is_empty()
            } else {
                end.multiplicity.most().is_some_and(|most| objects.len() >= most as usize)
            };
            (is_full, !is_master)
        };
        let best = fitting.iter().map(rank).min();
        fitting.retain(|index| Some(rank(index)) == best);
        let (message, hint) = match (&fitting[..], best) {
            ([only], _) | ([only, ..], Some((true, _))) => return Ok(*only),
            ([], _) => (
                format!(
                    "`{}` is of the class `{}`, to which this links no new `{}`",
                    name.text, schema[own].name.text, schema[class].name.text
                ),
                "leave the pointer out, or name another object".to_string(),
            ),
            _ => (
                format!("`{}` fits several ends", name.text),
                format!(
                    "say which, as one of {}",
                    listed(
                        roles(&fitting).iter().map(|role| format!("`{role}: {}`", name.text)),
                        6
                    )
                ),
            ),
        };
        Err(self.source.error(name.span, message).hint(hint).into())
    }

    /// Finds an implicit master, and requires the right number of objects at the end.
    fn complete(&self, opening: &mut Opening) -> Outcome<()> {
        let (schema, end) = (self.model.schema(), opening.end);
        if opening.dependency == Dependency::Implicit {
            let most = schema[opening.association].ends[1 - opening.to]
                .multiplicity
                .most()
                .unwrap_or(u32::MAX);
            let has_room = |&master: &ObjectId| {
                self.state.is_alive(master)
                    && self.state.links_at(master, opening.association, opening.to).len()
                        < most as usize
            };
            let oldest = schema[end.class]
                .descendants
                .iter()
                .filter_map(|&class| self.state.extent(class).iter().copied().find(has_room));
            opening.objects.extend(oldest.min());
        }
        let most = if opening.is_own { Some(1) } else { end.multiplicity.most() };
        match (opening.objects.len(), most) {
            (0, _) if opening.is_master => Err(Failure::refusal(
                format!("its master `{}` is missing", end.role.text),
                format!("it needs a `{}`", schema[end.class].name.text),
            )),
            (count, Some(most)) if count > most as usize => Err(Failure::refusal(
                format!("it would have {count} objects as `{}`", end.role.text),
                format!("it may have {most}"),
            )),
            _ => Ok(()),
        }
    }

    /// The upper bound at the new object's end, for those that it was linked to.
    fn require_room(&self, opening: &Opening) -> Outcome<()> {
        let [first, second] = &self.model.schema()[opening.association].ends[..] else {
            return Ok(());
        };
        let across = if opening.to == 0 { second } else { first };
        let count = |object| self.state.links_at(object, opening.association, opening.to).len();
        let full = opening.objects.iter().find(|&&object| {
            across.multiplicity.most().is_some_and(|most| count(object) > most as usize)
        });
        full.map_or(Ok(()), |&object| {
            let message = format!(
                "{} would have {} objects as `{}`",
                self.state.name_of(object),
                count(object),
                across.role.text
            );
            Err(Failure::refusal(message, format!("the multiplicity is `{}`", across.multiplicity)))
        })
    }
}
