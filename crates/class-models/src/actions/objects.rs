//! Creates and destroys objects, and inserts and deletes links.

use smol_str::SmolStr;

use super::Executor;
use crate::compile::code::Joiner;
use crate::eval::Outcome;
use crate::value::Objects;
use crate::{AssociationId, ClassId, Failure, LinkId, Node, ObjectId, Observer, Value};

/// A link that may or may not exist.
pub(crate) struct Tie {
    pub association: AssociationId,
    pub objects: Objects,
    pub qualifiers: Box<[Vec<Value>]>,
}

impl<O: Observer> Executor<'_, O> {
    pub(super) fn create(
        &mut self,
        class: ClassId,
        name: Option<&Node>,
        joiners: &[Joiner],
    ) -> Outcome<ObjectId> {
        let tie = self.model.schema()[class]
            .association
            .map(|association| self.tie(association, joiners))
            .transpose()?;
        let name = name.map(|name| self.evaluate(name)).transpose()?;
        let name = name
            .filter(|name| !name.is_undefined())
            .map(|name| self.free_name(&name))
            .transpose()?;
        self.instantiate(class, name, tie)
    }

    fn free_name(&self, name: &Value) -> Outcome<SmolStr> {
        let text = name.as_str().unwrap_or_default();
        let in_name = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
        if !text.chars().all(in_name) || text.chars().next().is_none_or(|first| first.is_numeric())
        {
            let hint = "a name has letters, digits and `_`, and starts with no digit";
            return Err(Failure::refusal(
                format!("{} cannot be an object's name", self.shown(name).brief()),
                hint,
            ));
        }
        if self.state.named(text).is_some() {
            return Err(Failure::refusal(
                format!("there is already an object `{text}`"),
                "give this one another name",
            ));
        }
        Ok(text.into())
    }

    pub(crate) fn instantiate(
        &mut self,
        class: ClassId,
        name: Option<SmolStr>,
        tie: Option<Tie>,
    ) -> Outcome<ObjectId> {
        let schema = self.model.schema();
        if schema[class].is_abstract {
            return Err(Failure::refusal(
                format!("`{}` is abstract", schema[class].name.text),
                "use a subclass",
            ));
        }
        tie.iter().try_for_each(|tie| self.require_insertable(tie))?;
        self.work.change()?;
        let object = self.state.create(class, &schema[class].name.text, name);
        if let Some(Tie { association, objects, qualifiers }) = tie {
            self.state.insert(association, objects, qualifiers, Some(object));
        }
        for attribute in schema.all_attributes(class) {
            if !matches!(schema[attribute].default, Value::Null) {
                self.state.set(object, schema[attribute].cell, schema[attribute].default.clone());
            }
            if let Some(body) =
                schema[attribute].initial.filter(|&body| self.model.is_enforced(body))
            {
                let value = self.evaluator().run(body, [Value::Object(object)])?;
                self.state.set(object, schema[attribute].cell, value);
            }
        }
        for &(association, end) in
            schema[class].ancestors.iter().flat_map(|&ancestor| &schema[ancestor].initial_ends)
        {
            let Some(body) = schema[association].ends[end].initial else { continue };
            for other in self.evaluator().derive(body, &[object])? {
                let mut objects = Objects::from_slice(&[object]);
                objects.insert(end, other);
                self.work.enter_call()?;
                crate::with_stack(|| {
                    self.add(Tie { association, objects, qualifiers: Box::default() })
                })?;
                self.work.leave_call();
            }
        }
        self.start_protocols(object).map(|()| object)
    }

    pub(super) fn destroy(&mut self, values: &[Value]) -> Outcome<()> {
        // One object that is not there is a mistake; in a collection it is passed over.
        for single in values.iter().filter(|value| value.as_collection().is_none()) {
            self.object(single, "what is to be destroyed")?;
        }
        // The newest first, which is the cheapest order to take their links out of lists.
        for object in values.iter().flat_map(Value::as_items).rev().filter_map(Value::as_object) {
            self.work.change()?;
            self.state.destroy(object);
        }
        Ok(())
    }

    fn tie(&mut self, association: AssociationId, joiners: &[Joiner]) -> Outcome<Tie> {
        let (mut objects, mut qualifiers) = (Objects::new(), Vec::new());
        let is_qualified = joiners.iter().any(|joiner| !joiner.qualifiers.is_empty());
        for joiner in joiners {
            let value = self.produce(&joiner.object)?;
            objects.push(self.object(&value, "an end of the link")?);
            if is_qualified {
                qualifiers.push(
                    joiner
                        .qualifiers
                        .iter()
                        .map(|key| self.evaluate(key))
                        .collect::<Outcome<_>>()?,
                );
            }
        }
        Ok(Tie { association, objects, qualifiers: qualifiers.into() })
    }

    /// The stored link of `association` that joins the same objects under the same keys.
    fn find(&self, association: AssociationId, tie: &Tie) -> Option<LinkId> {
        let lists = tie
            .objects
            .iter()
            .enumerate()
            .map(|(end, &object)| self.state.links_at(object, association, end));
        let same = |&link: &LinkId| {
            self.state.link(link).objects() == &tie.objects[..]
                && self.state.link(link).qualifiers() == &*tie.qualifiers
        };
        lists.min_by_key(|links| links.len())?.iter().copied().find(same)
    }

    fn describe(&self, tie: &Tie) -> String {
        let names: Vec<_> = tie.objects.iter().map(|&object| self.state.name_of(object)).collect();
        format!("({}) of `{}`", names.join(", "), self.model.schema()[tie.association].name.text)
    }

    fn require_insertable(&self, tie: &Tie) -> Outcome<()> {
        let schema = self.model.schema();
        let association = &schema[tie.association];
        let fits = |other: AssociationId, end: usize, object: ObjectId| {
            schema.inherits(self.state.class_of(object), schema[other].ends[end].class)
        };
        if !tie
            .objects
            .iter()
            .enumerate()
            .all(|(end, &object)| self.state.is_alive(object) && fits(tie.association, end, object))
        {
            return Err(Failure::refusal(
                format!("the objects do not fit the link {}", self.describe(tie)),
                "each must be of its end's class",
            ));
        }
        for related in &association.contributors {
            let other = &schema[related.association];
            let same_family = association
                .class
                .zip(other.class)
                .is_some_and(|(own, theirs)| schema.inherits(theirs, own));
            if (related.association == tie.association || same_family)
                && !association.ends.iter().any(|end| end.repeats)
                && self.find(related.association, tie).is_some()
            {
                return Err(Failure::refusal(
                    format!("there is already a link {}", self.describe(tie)),
                    "the same objects are linked only once",
                ));
            }
            let redefines = related.association != tie.association && !other.redefines.is_empty();
            let is_covered =
                |end: usize| fits(related.association, related.end(end), tie.objects[end]);
            let is_narrower =
                |&end: &usize| other.ends[related.end(end)].class != association.ends[end].class;
            let ends = 0..tie.objects.len();
            if redefines
                && (ends.clone().all(is_covered) || ends.filter(is_narrower).any(is_covered))
            {
                let hint = format!(
                    "for these objects it is redefined: insert them into `{}`",
                    other.name.text
                );
                return Err(Failure::refusal(
                    format!("there can be no link {}", self.describe(tie)),
                    hint,
                ));
            }
        }
        Ok(())
    }

    pub(super) fn insert(&mut self, association: AssociationId, joiners: &[Joiner]) -> Outcome<()> {
        let tie = self.tie(association, joiners)?;
        self.add(tie)
    }

    pub(crate) fn add(&mut self, tie: Tie) -> Outcome<()> {
        if let Some(class) = self.model.schema()[tie.association].class {
            return self.instantiate(class, None, Some(tie)).map(drop);
        }
        self.require_insertable(&tie)?;
        self.work.change()?;
        self.state.insert(tie.association, tie.objects, tie.qualifiers, None);
        Ok(())
    }

    pub(super) fn delete(&mut self, association: AssociationId, joiners: &[Joiner]) -> Outcome<()> {
        let tie = self.tie(association, joiners)?;
        let missing = || {
            Failure::refusal(
                format!("there is no link {}", self.describe(&tie)),
                "check the objects, their order and any qualifiers",
            )
        };
        let link = self.find(association, &tie).ok_or_else(missing)?;
        self.work.change()?;
        self.state.delete(link);
        Ok(())
    }
}
