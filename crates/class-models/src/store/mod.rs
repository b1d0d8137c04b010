//! The object store. Objects are handles and values are filed by feature, so the store needs no
//! model, and one state serves a model and its mutants.

mod by_feature;
mod journal;
mod past;

use rustc_hash::FxHashMap;
use smol_str::{SmolStr, format_smolstr};

use self::by_feature::ByFeature;
use self::journal::Change;
pub use self::journal::Mark;
pub(crate) use self::past::Past;
use crate::value::Objects;
use crate::{AssociationId, AttributeId, ClassId, OperationId, Value};

/// Handles ascend in order of creation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkId(u32);

#[derive(Clone, Debug)]
struct Object {
    name: SmolStr,
    class: ClassId,
    /// Its position among the objects of its class.
    row: u32,
    alive: bool,
    /// The link that it is, if its class is an association class.
    link: Option<LinkId>,
    /// The live links that it takes part in: the association, the end, and the links in order.
    links: Vec<(AssociationId, u32, Vec<LinkId>)>,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub association: AssociationId,
    pub objects: Objects,
    /// For each end, the values of its qualifiers; empty if no end has any.
    pub qualifiers: Box<[Vec<Value>]>,
    pub link_object: Option<ObjectId>,
    alive: bool,
}

/// The variables of a script: its own, or those of an operation that it has entered.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scope {
    pub variables: FxHashMap<SmolStr, Value>,
    pub call: Option<OpenCall>,
}

/// An operation that has begun, with its preconditions met.
#[derive(Clone, Debug)]
pub(crate) struct OpenCall {
    pub operation: OperationId,
    /// `self`, then the arguments.
    pub values: Vec<Value>,
    pub entered: Mark,
    /// For each protocol that the call takes part in, the transitions that it may turn out to be.
    pub transitions: Vec<(usize, Vec<usize>)>,
}

#[derive(Clone, Debug, Default)]
pub struct State {
    objects: Vec<Object>,
    /// For each class, its own objects, the destroyed ones too.
    extents: Vec<Vec<ObjectId>>,
    /// For each class, the number in the last name that was made up for it.
    counters: Vec<u32>,
    names: FxHashMap<SmolStr, ObjectId>,
    values: ByFeature,
    links: Vec<Link>,
    scope: Scope,
    outer_scopes: Vec<Scope>,
    journal: Vec<Change>,
    /// Changes with every change and every undoing of one.
    version: u64,
}

fn grown<T: Default>(list: &mut Vec<T>, index: usize) -> &mut T {
    if list.len() <= index {
        list.resize_with(index + 1, T::default);
    }
    &mut list[index]
}

impl State {
    fn object(&self, object: ObjectId) -> &Object {
        &self.objects[object.0 as usize]
    }

    pub fn class_of(&self, object: ObjectId) -> ClassId {
        self.object(object).class
    }

    pub fn name_of(&self, object: ObjectId) -> &str {
        &self.object(object).name
    }

    pub fn is_alive(&self, object: ObjectId) -> bool {
        self.object(object).alive
    }

    pub fn named(&self, name: &str) -> Option<ObjectId> {
        self.names.get(name).copied()
    }

    pub fn object_count(&self) -> usize {
        self.names.len()
    }

    /// The live objects, the oldest first.
    pub fn objects(&self) -> impl Iterator<Item = ObjectId> {
        (0..self.objects.len() as u32).map(ObjectId).filter(|&object| self.is_alive(object))
    }

    /// Every object that was created as exactly this class.
    pub(crate) fn extent(&self, class: ClassId) -> &[ObjectId] {
        self.extents.get(class.index()).map_or(&[], Vec::as_slice)
    }

    pub fn get(&self, object: ObjectId, attribute: AttributeId) -> &Value {
        let Object { class, row, .. } = self.object(object);
        self.values.get(attribute, *class, *row)
    }

    pub fn link(&self, link: LinkId) -> &Link {
        &self.links[link.0 as usize]
    }

    pub fn link_of(&self, link_object: ObjectId) -> Option<LinkId> {
        self.object(link_object).link
    }

    /// The live links, the oldest first.
    pub fn links(&self) -> impl Iterator<Item = &Link> {
        self.links.iter().filter(|link| link.alive)
    }

    /// The live links of an association that have `object` at an end, the oldest first.
    pub fn links_at(&self, object: ObjectId, association: AssociationId, end: usize) -> &[LinkId] {
        let found = self
            .object(object)
            .links
            .iter()
            .find(|(own, at, _)| *own == association && *at as usize == end);
        found.map_or(&[], |(.., links)| links)
    }

    pub(crate) fn version(&self) -> u64 {
        self.version
    }

    pub(crate) fn scope(&self) -> &Scope {
        &self.scope
    }

    /// The operations that a script has entered, the innermost first.
    pub(crate) fn open_calls(&self) -> impl Iterator<Item = &OpenCall> {
        std::iter::once(&self.scope)
            .chain(self.outer_scopes.iter().rev())
            .filter_map(|scope| scope.call.as_ref())
    }

    /// Without a name, the object gets `stem` and the next free number. A name must be free.
    pub fn create(&mut self, class: ClassId, stem: &str, name: Option<SmolStr>) -> ObjectId {
        let counter = grown(&mut self.counters, class.index());
        let old_counter = *counter;
        let name = name.unwrap_or_else(|| {
            loop {
                *counter += 1;
                let name = format_smolstr!("{stem}{counter}");
                if !self.names.contains_key(&name) {
                    break name;
                }
            }
        });
        let (object, extent) =
            (ObjectId(self.objects.len() as u32), grown(&mut self.extents, class.index()));
        self.names.insert(name.clone(), object);
        self.objects.push(Object {
            name,
            class,
            row: extent.len() as u32,
            alive: true,
            link: None,
            links: Vec::new(),
        });
        extent.push(object);
        self.record(Change::Created { old_counter });
        object
    }

    /// Destroys an object with its links, and with the objects that those links are.
    pub fn destroy(&mut self, object: ObjectId) {
        let mut doomed = vec![object];
        while let Some(object) = doomed.pop() {
            if !self.is_alive(object) {
                continue;
            }
            let Object { links, link, .. } = self.object(object);
            // The newest first, which is the cheapest order to take them out of their lists.
            let links: Vec<_> = links
                .iter()
                .flat_map(|(.., links)| links.iter().rev())
                .chain(link)
                .copied()
                .collect();
            for link in links {
                doomed.extend(self.unlink(link));
            }
            self.set_alive(object, false);
            self.record(Change::Destroyed(object));
        }
    }

    pub fn set(&mut self, object: ObjectId, attribute: AttributeId, value: Value) {
        let old = self.replace(object, attribute, value);
        self.record(Change::Set(object, attribute, old));
    }

    pub fn insert(
        &mut self,
        association: AssociationId,
        objects: Objects,
        qualifiers: Box<[Vec<Value>]>,
        link_object: Option<ObjectId>,
    ) {
        let link = LinkId(self.links.len() as u32);
        self.links.push(Link { association, objects, qualifiers, link_object, alive: false });
        if let Some(object) = link_object {
            self.objects[object.0 as usize].link = Some(link);
        }
        self.set_linked(link, true);
        self.record(Change::Inserted);
    }

    pub fn delete(&mut self, link: LinkId) {
        if let Some(link_object) = self.unlink(link) {
            self.destroy(link_object);
        }
    }

    fn unlink(&mut self, link: LinkId) -> Option<ObjectId> {
        if self.link(link).alive {
            self.set_linked(link, false);
            self.record(Change::Deleted(link));
        }
        self.link(link).link_object
    }

    pub(crate) fn assign(&mut self, name: SmolStr, value: Value) {
        let old = self.scope.variables.insert(name.clone(), value);
        self.record(Change::Assigned(Box::new((name, old))));
    }

    pub(crate) fn enter(&mut self, scope: Scope) {
        self.outer_scopes.push(std::mem::replace(&mut self.scope, scope));
        self.record(Change::Entered);
    }

    pub(crate) fn leave(&mut self) {
        let left = std::mem::replace(&mut self.scope, self.outer_scopes.pop().unwrap_or_default());
        self.record(Change::Left(Box::new(left)));
    }

    fn replace(&mut self, object: ObjectId, attribute: AttributeId, value: Value) -> Value {
        let Object { class, row, .. } = *self.object(object);
        std::mem::replace(self.values.get_mut(attribute, class, row), value)
    }

    fn set_alive(&mut self, id: ObjectId, alive: bool) {
        let object = &mut self.objects[id.0 as usize];
        object.alive = alive;
        if alive {
            self.names.insert(object.name.clone(), id);
        } else {
            self.names.remove(&object.name);
        }
    }

    fn set_linked(&mut self, id: LinkId, alive: bool) {
        let link = &mut self.links[id.0 as usize];
        link.alive = alive;
        for (object, end) in link.objects.iter().zip(0..) {
            let lists = &mut self.objects[object.0 as usize].links;
            let index = lists
                .iter()
                .position(|(own, at, _)| (*own, *at) == (link.association, end))
                .unwrap_or_else(|| {
                    lists.reserve_exact(1);
                    lists.push((link.association, end, Vec::new()));
                    lists.len() - 1
                });
            let list = &mut lists[index].2;
            match list.binary_search(&id) {
                Ok(position) => drop(list.remove(position)),
                Err(position) => list.insert(position, id),
            }
        }
    }
}
