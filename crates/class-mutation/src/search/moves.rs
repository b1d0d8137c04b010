//! Small changes to a candidate, aimed at what its evaluation read.

use fastrand::Rng;
use mutineer_class_models::ocl::spelt;
use mutineer_class_models::{
    AssociationId, AttributeId, ClassId, Element, Model, OperationId, Type, Value, default_role,
};

use super::aim::Aim;
use super::line::Line;
use super::scenario::{Played, Scenario};

pub(super) struct Mover<'a> {
    pub model: &'a Model,
    pub aim: Aim,
    pub uses: &'a [Element],
    pub constants: &'a [Value],
    pub random: &'a mut Rng,
    pub parent: &'a Played,
    pub scenario: Scenario,
    /// The names and classes of the objects, with those that it has added.
    objects: Vec<(String, ClassId)>,
    /// Whether new lines go between `openter` and `opexit`.
    is_during: bool,
}

impl<'a> Mover<'a> {
    pub fn new(
        model: &'a Model,
        aim: Aim,
        uses: &'a [Element],
        constants: &'a [Value],
        random: &'a mut Rng,
        parent: &'a Played,
    ) -> Self {
        let state = parent.session.state();
        let objects = state
            .objects()
            .map(|object| (state.name_of(object).to_string(), state.class_of(object)))
            .collect();
        Mover {
            model,
            aim,
            uses,
            constants,
            random,
            parent,
            scenario: parent.scenario.clone(),
            objects,
            is_during: false,
        }
    }

    fn lines(&mut self) -> &mut Vec<Line> {
        if self.is_during { &mut self.scenario.during } else { &mut self.scenario.before }
    }

    fn push(&mut self, text: String) {
        let line = Line::new(self.model.schema().dialect, text);
        self.lines().push(line);
    }

    /// A new receiver with new arguments.
    pub fn start(&mut self) {
        let (schema, Some(class)) = (self.model.schema(), self.aim.class(self.model)) else {
            return;
        };
        self.scenario.receiver = if schema[class].shape.is_some() {
            self.value(&Type::Class(class), 0)
        } else {
            self.create(class, 0)
        };
        if let Some(operation) = self.aim.operation() {
            self.scenario.arguments = self.arguments(operation);
            self.scenario.result = self.result(operation);
        }
    }

    /// As `start`, with each argument linked to the receiver. A body that looks for its arguments
    /// among the receiver's objects may never end without that, and then gives no lead.
    pub fn start_linked(&mut self) {
        self.start();
        let (schema, receiver) = (self.model.schema(), self.scenario.receiver.clone());
        let is_a = |objects: &[(String, ClassId)], name: &str, class| {
            objects.iter().any(|(own, of)| own == name && schema.inherits(*of, class))
        };
        for argument in self.scenario.arguments.clone() {
            for id in schema.association_ids().filter(|&id| {
                schema[id].is_plain() && self.uses.contains(&Element::Association(id))
            }) {
                let fits = |pair: &[&String; 2]| {
                    pair.iter()
                        .zip(&schema[id].ends)
                        .all(|(name, end)| is_a(&self.objects, name, end.class))
                };
                if let Some([first, second]) =
                    [[&receiver, &argument], [&argument, &receiver]].into_iter().find(fits)
                {
                    self.insert(id, format!("({first}, {second})"));
                }
            }
        }
    }

    fn arguments(&mut self, id: OperationId) -> Vec<String> {
        self.model.schema()[id].parameters.iter().map(|(_, ty)| self.value(ty, 0)).collect()
    }

    fn result(&mut self, id: OperationId) -> String {
        let operation = &self.model.schema()[id];
        match &operation.result {
            Some(_)
                if operation.body.is_some() && !operation.changes_state && self.random.bool() =>
            {
                self.scenario.call(self.model, self.aim, ".")
            }
            ty => ty.as_ref().map(|ty| self.value(ty, 0)).unwrap_or_default(),
        }
    }

    /// An object of a class, which is new once in so many times.
    pub fn object(&mut self, class: ClassId, new_once_in: u32, depth: usize) -> String {
        let fitting: Vec<_> = self
            .objects
            .iter()
            .filter(|(_, own)| self.model.schema().inherits(*own, class))
            .map(|(name, _)| name.clone())
            .collect();
        self.random
            .choice(fitting)
            .filter(|_| !self.one_in(new_once_in))
            .unwrap_or_else(|| self.create(class, depth + 1))
    }

    fn create(&mut self, class: ClassId, depth: usize) -> String {
        let schema = self.model.schema();
        let concrete: Vec<_> = schema[class]
            .descendants
            .iter()
            .copied()
            .filter(|&own| !schema[own].is_abstract && !schema[own].is_private)
            .collect();
        let Some(own) = self.random.choice(concrete.clone()).filter(|_| depth < 4) else {
            return "null".into();
        };
        let class = if concrete.contains(&class) && self.random.bool() { class } else { own };
        let ends = schema[class].association.map(|id| self.ends(id, None, depth));
        self.create_as(class, ends, depth)
    }

    fn create_as(&mut self, class: ClassId, ends: Option<String>, depth: usize) -> String {
        let schema = self.model.schema();
        self.scenario.named += 1;
        let name = format!(
            "{}_{}",
            default_role(&schema[class].name.text).replace(|c: char| !c.is_alphanumeric(), ""),
            self.scenario.named
        );
        self.push(format!(
            "!new {}('{name}'){}",
            spelt(&schema[class].name.text),
            ends.map(|ends| format!(" between {ends}")).unwrap_or_default()
        ));
        self.objects.push((name.clone(), class));
        for attribute in
            schema.all_attributes(class).filter(|&id| self.uses.contains(&Element::Attribute(id)))
        {
            if !self.one_in(6)
                && (depth < 2 || !matches!(schema[attribute].ty.innermost(), Type::Class(_)))
            {
                self.set(&name, attribute, depth + 1);
            }
        }
        name
    }

    fn set(&mut self, object: &str, id: AttributeId, depth: usize) {
        let attribute = &self.model.schema()[id];
        if attribute.derivation.is_none() && !attribute.is_private {
            let (head, value) = (
                format!("!{object}.{} := ", spelt(&attribute.name.text)),
                self.value(&attribute.ty, depth),
            );
            self.lines().retain(|line| !line.text().starts_with(&head));
            self.push(head + &value);
        }
    }

    /// The participants of a link, one of which may be given.
    fn ends(&mut self, id: AssociationId, given: Option<(usize, &str)>, depth: usize) -> String {
        let participants = self.model.schema()[id].ends.iter().enumerate().map(|(index, end)| {
            let object = given
                .filter(|(at, _)| *at == index)
                .map_or_else(|| self.object(end.class, 2, depth), |(_, name)| name.to_string());
            let keys: Vec<_> = end.qualifiers.iter().map(|(_, ty)| self.value(ty, 1)).collect();
            if keys.is_empty() { object } else { format!("{object}, {{{}}}", keys.join(", ")) }
        });
        format!("({})", participants.collect::<Vec<_>>().join(", "))
    }

    fn insert(&mut self, id: AssociationId, ends: String) {
        let association = &self.model.schema()[id];
        match association.class {
            Some(class) if !self.model.schema()[class].is_abstract => {
                drop(self.create_as(class, Some(ends), 1))
            }
            _ => self.push(format!("!insert {ends} into {}", spelt(&association.name.text))),
        }
    }

    fn link(&mut self, mut id: AssociationId, given: Option<(usize, &str)>) {
        let schema = self.model.schema();
        if schema[id].is_union() || schema[id].derivation().is_some() || self.one_in(20) {
            let stored: Vec<_> = schema
                .association_ids()
                .filter(|&own| !schema[own].is_union() && schema[own].derivation().is_none())
                .collect();
            let Some(other) = self.random.choice(stored) else { return };
            id = other;
        }
        let ends = self.ends(id, given, 0);
        self.insert(id, ends);
    }

    /// Links `count` new objects at an end to the same others.
    pub fn fill(
        &mut self,
        id: AssociationId,
        to: usize,
        others: &mut [Option<String>],
        count: usize,
    ) {
        let ends = &self.model.schema()[id].ends;
        for (index, other) in others.iter_mut().enumerate().filter(|(index, _)| *index != to) {
            let object = other.take().unwrap_or_else(|| self.create(ends[index].class, 1));
            let keys: Vec<_> =
                ends[index].qualifiers.iter().map(|(_, ty)| self.value(ty, 1)).collect();
            *other = Some(if keys.is_empty() {
                object
            } else {
                format!("{object}, {{{}}}", keys.join(", "))
            });
        }
        for _ in 0..count {
            let keys: Vec<_> =
                ends[to].qualifiers.iter().map(|(_, ty)| self.value(ty, 1)).collect();
            others[to] = Some(
                self.create(ends[to].class, 1)
                    + &if keys.is_empty() {
                        String::new()
                    } else {
                        format!(", {{{}}}", keys.join(", "))
                    },
            );
            self.insert(
                id,
                format!(
                    "({})",
                    Vec::from_iter(others.iter().flatten().map(String::as_str)).join(", ")
                ),
            );
        }
    }

    /// As `fill`, for more objects than anyone would write out.
    fn fill_in_loop(&mut self, id: AssociationId, from: usize, object: &str, count: i64) {
        let (schema, association) = (self.model.schema(), &self.model.schema()[id]);
        let new = format!("new {}", spelt(&schema[association.ends[1 - from].class].name.text));
        let ends = if from == 0 { [object, &new] } else { [&new, object] }.join(", ");
        self.push(format!(
            "!for i in Sequence{{1..{count}}} do insert ({ends}) into {} end",
            spelt(&association.name.text)
        ));
    }

    /// Gives an object that has too few at an end one more.
    pub fn complete(&mut self, id: AssociationId, to: usize) {
        let (schema, state) = (self.model.schema(), self.parent.session.state());
        let ends = &schema[id].ends;
        let lacks = |&object: &_| {
            schema.inherits(state.class_of(object), ends[1 - to].class)
                && state.links_at(object, id, 1 - to).len() < ends[to].multiplicity.least() as usize
        };
        if let Some(object) = state.objects().find(lacks) {
            self.link(id, Some((1 - to, &state.name_of(object))));
        }
    }

    fn call(&mut self) {
        let schema = self.model.schema();
        let Some((object, class)) = self.random.choice(&self.objects).cloned() else { return };
        let operations: Vec<_> = schema[class]
            .ancestors
            .iter()
            .flat_map(|&own| &schema[own].operations)
            .filter(|&&id| schema[id].changes_state || schema[id].body.is_none())
            .collect();
        let Some(&id) = self.random.choice(operations) else { return };
        let call = format!("{}({})", spelt(&schema[id].name.text), self.arguments(id).join(", "));
        if schema[id].changes_state {
            self.push(format!("!{object}.{call}"));
        }
    }

    fn undo_something(&mut self) {
        let (schema, state) = (self.model.schema(), self.parent.session.state());
        let length = self.lines().len();
        if self.is_during && self.random.bool() {
            let links = state.links().filter(|link| link.qualifiers().is_empty()).map(|link| {
                let names: Vec<_> =
                    link.objects().iter().map(|&object| state.name_of(object)).collect();
                format!(
                    "!delete ({}) from {}",
                    names.join(", "),
                    spelt(&schema[link.association].name.text)
                )
            });
            let all: Vec<_> = links
                .chain(
                    self.random.choice(&self.objects).map(|(name, _)| format!("!destroy {name}")),
                )
                .collect();
            self.random.choice(all).into_iter().for_each(|text| self.push(text));
        } else if length > 0 {
            let index = self.random.usize(..length);
            self.lines().remove(index);
        }
    }

    pub fn step(&mut self) {
        let (schema, parent) = (self.model.schema(), self.parent);
        let name = |object| parent.session.state().name_of(object);
        let is_known = |object: mutineer_class_models::ObjectId| {
            object.index() < parent.session.state().handle_count()
        };
        self.is_during =
            matches!(self.aim, Aim::Exit(_)) && !parent.probe.is_empty() && !self.one_in(3);
        match (self.random.u32(..20), self.aim.operation()) {
            (0..=6, _)
                if let Some(&(object, id)) =
                    self.recent(&parent.trace.reads).filter(|(object, _)| is_known(*object)) =>
            {
                self.set(&name(object), id, 0)
            }
            (7..=10, _)
                if let Some(&(object, role)) = self
                    .recent(&parent.trace.navigations)
                    .filter(|(object, _)| is_known(*object)) =>
            {
                let (Some(from), count) = (role.from, self.integer()) else { return };
                if schema[role.association].is_plain()
                    && (6..=200).contains(&count)
                    && self.one_in(3)
                {
                    return self.fill_in_loop(role.association, from, &name(object), count);
                }
                if schema[role.association].is_plain()
                    && (2..=12).contains(&count)
                    && self.one_in(4)
                {
                    let mut others = [None, None];
                    others[from] = Some(name(object).to_string());
                    return self.fill(role.association, 1 - from, &mut others, count as usize);
                }
                self.link(role.association, Some((from, &name(object))));
            }
            (11..=13, Some(id)) if !schema[id].parameters.is_empty() => {
                let index = self.random.usize(..schema[id].parameters.len());
                self.is_during = false;
                self.scenario.arguments[index] = self.value(&schema[id].parameters[index].1, 0);
            }
            (13 | 14, Some(id))
                if matches!(self.aim, Aim::Exit(_)) && schema[id].result.is_some() =>
            {
                self.scenario.result = self.result(id)
            }
            (14 | 15, Some(id)) if self.is_during && schema[id].changes_state => {
                let call = self.scenario.call(self.model, self.aim, ".");
                self.scenario.during.insert(0, Line::new(schema.dialect, format!("!{call}")));
            }
            (16 | 17, _) => self.undo_something(),
            (18, _) if self.random.bool() => self.call(),
            (18, _) => {
                self.is_during = false;
                let class = self.aim.class(self.model).map(Type::Class);
                self.scenario.receiver = class.map(|ty| self.value(&ty, 0)).unwrap_or_default();
            }
            _ => self.use_something(),
        }
    }

    /// For what the evaluation has not come to yet.
    fn use_something(&mut self) {
        let schema = self.model.schema();
        let holders = schema.attributes.iter().enumerate().filter(|(_, own)| {
            self.aim.class(self.model).is_some_and(|class| {
                schema[class].shape.is_some() && *own.ty.innermost() == Type::Class(class)
            })
        });
        let elements: Vec<_> = self
            .uses
            .iter()
            .copied()
            .chain(holders.map(|(index, _)| Element::Attribute(AttributeId::new(index))))
            .chain(self.aim.class(self.model).map(Element::Class))
            .collect();
        match self.random.choice(elements) {
            Some(Element::Attribute(id)) if schema[schema[id].class].shape.is_none() => {
                let object = self.object(schema[id].class, 8, 0);
                self.set(&object, id, 0);
            }
            Some(Element::Association(id)) => self.link(id, None),
            Some(Element::Class(id)) if schema[id].shape.is_none() => drop(self.create(id, 0)),
            _ => {}
        }
    }
}
