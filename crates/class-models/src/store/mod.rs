//! The object store. Objects are handles and values are filed by feature, so the store needs no
//! model, and one state serves a model and its mutants.

mod extent;
mod journal;
mod links;
mod past;

use rustc_hash::FxHashMap;
use smol_str::{SmolStr, format_smolstr};

use self::extent::Extent;
pub use self::journal::Mark;
use self::journal::{Change, Earlier};
pub use self::links::{Link, LinkId};
pub(crate) use self::past::Past;
use crate::{AttributeId, ClassId, OperationId, Value};

/// Handles ascend in order of creation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(u32);

impl ObjectId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
struct Object {
    class: ClassId,
    /// Its position among the objects of its class.
    row: u32,
    alive: bool,
    /// The link that it is, if its class is an association class.
    link: Option<LinkId>,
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
    alive: usize,
    extents: Vec<Extent>,
    /// The live objects that have a stored name.
    names: FxHashMap<SmolStr, ObjectId>,
    /// The classes that have numbered objects.
    stems: FxHashMap<SmolStr, ClassId>,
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

    #[inline]
    fn place(&self, object: ObjectId) -> (&Extent, u32) {
        let Object { class, row, .. } = *self.object(object);
        (&self.extents[class.index()], row)
    }

    fn place_mut(&mut self, object: ObjectId) -> (&mut Extent, u32) {
        let Object { class, row, .. } = *self.object(object);
        (&mut self.extents[class.index()], row)
    }

    pub fn class_of(&self, object: ObjectId) -> ClassId {
        self.object(object).class
    }

    pub fn name_of(&self, object: ObjectId) -> SmolStr {
        let (extent, row) = self.place(object);
        extent.name(row)
    }

    pub fn is_alive(&self, object: ObjectId) -> bool {
        self.object(object).alive
    }

    pub fn named(&self, name: &str) -> Option<ObjectId> {
        self.names.get(name).copied().or_else(|| {
            let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
            let extent = &self.extents[self.stems.get(stem)?.index()];
            let row = name[stem.len()..].parse::<u32>().ok()?.checked_sub(1)?;
            let object = *extent.objects.get(row as usize)?;
            (self.is_alive(object) && extent.name(row) == name).then_some(object)
        })
    }

    pub fn object_count(&self) -> usize {
        self.alive
    }

    /// About how many values a copy takes.
    pub fn weight(&self) -> usize {
        self.objects.len() + self.links.len() + self.journal.len()
    }

    /// One more than the highest index of a handle.
    pub fn handle_count(&self) -> usize {
        self.objects.len()
    }

    /// The live objects, the oldest first.
    pub fn objects(&self) -> impl Iterator<Item = ObjectId> {
        (0..self.objects.len() as u32).map(ObjectId).filter(|&object| self.is_alive(object))
    }

    /// Every object that was created as exactly this class.
    pub(crate) fn extent(&self, class: ClassId) -> &[ObjectId] {
        self.extents.get(class.index()).map_or(&[], |extent| &extent.objects)
    }

    /// `cell` is the attribute's [`cell`](crate::Attribute::cell).
    #[inline]
    pub fn get(&self, object: ObjectId, cell: AttributeId) -> &Value {
        let (extent, row) = self.place(object);
        extent.values.get(cell, row).unwrap_or(&Value::Null)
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
        let old_counter = grown(&mut self.extents, class.index()).counter;
        let mut counter = old_counter;
        let name = name.unwrap_or_else(|| {
            loop {
                counter += 1;
                let name = format_smolstr!("{stem}{counter}");
                if self.named(&name).is_none() {
                    break name;
                }
            }
        });
        let object = self.add_object(class);
        self.names.insert(name.clone(), object);
        let extent = &mut self.extents[class.index()];
        extent.names.push(name);
        extent.counter = counter;
        self.record(Change::Created { old_counter });
        object
    }

    /// For a state that is being loaded, before any other way of creating: the object is named
    /// after its class and its number there, which takes no memory and cannot be undone.
    pub fn create_numbered(&mut self, class: ClassId, class_name: &str) -> ObjectId {
        if grown(&mut self.extents, class.index()).numbered == 0 {
            let mut stem: String = class_name.replace(|c: char| !c.is_alphanumeric(), "_");
            while stem.ends_with(|c: char| c.is_ascii_digit()) || self.stems.contains_key(&*stem) {
                stem.push('_');
            }
            self.extents[class.index()].stem = SmolStr::new(&stem);
            self.stems.insert(stem.into(), class);
        }
        let extent = &mut self.extents[class.index()];
        extent.numbered += 1;
        extent.counter = extent.numbered;
        self.add_object(class)
    }

    fn add_object(&mut self, class: ClassId) -> ObjectId {
        let (object, extent) =
            (ObjectId(self.objects.len() as u32), &mut self.extents[class.index()]);
        self.objects.push(Object {
            class,
            row: extent.objects.len() as u32,
            alive: true,
            link: None,
        });
        extent.objects.push(object);
        (self.alive, self.version) = (self.alive + 1, self.version + 1);
        object
    }

    /// Destroys an object with its links, and with the objects that those links are.
    pub fn destroy(&mut self, object: ObjectId) {
        let mut doomed = vec![object];
        while let Some(object) = doomed.pop() {
            if !self.is_alive(object) {
                continue;
            }
            let (extent, row) = self.place(object);
            // The last first, which is the cheapest order to take them out of their lists.
            let links = extent.links.row(row).flat_map(|links| links.iter().rev().copied());
            let links: Vec<_> = links.chain(self.link_of(object)).collect();
            for link in links {
                doomed.extend(self.unlink(link));
            }
            self.set_alive(object, false);
            self.record(Change::Destroyed(object));
        }
    }

    pub fn set(&mut self, object: ObjectId, cell: AttributeId, value: Value) {
        let stored = self.cell(object, cell);
        let old = Earlier::of(std::mem::replace(stored, value), stored);
        self.record(Change::Set(object, cell, old));
    }

    /// As `set`, for a state that is being loaded: the journal does not record it.
    pub fn load(&mut self, object: ObjectId, cell: AttributeId, value: Value) {
        *self.cell(object, cell) = value;
    }

    pub(crate) fn assign(&mut self, name: SmolStr, value: Value) {
        let old = self.scope.variables.insert(name.clone(), value.clone());
        self.record(Change::Assigned(Box::new((name, old.map(|old| Earlier::of(old, &value))))));
    }

    pub(crate) fn enter(&mut self, scope: Scope) {
        self.outer_scopes.push(std::mem::replace(&mut self.scope, scope));
        self.record(Change::Entered);
    }

    pub(crate) fn leave(&mut self) {
        let left = std::mem::replace(&mut self.scope, self.outer_scopes.pop().unwrap_or_default());
        self.record(Change::Left(Box::new(left)));
    }

    fn cell(&mut self, object: ObjectId, cell: AttributeId) -> &mut Value {
        let (extent, row) = self.place_mut(object);
        extent.values.get_mut(cell, row)
    }

    fn set_alive(&mut self, object: ObjectId, alive: bool) {
        self.objects[object.index()].alive = alive;
        if alive {
            self.alive += 1;
            self.names.insert(self.name_of(object), object);
        } else {
            self.alive -= 1;
            self.names.remove(&self.name_of(object));
        }
    }
}
