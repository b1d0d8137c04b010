//! The one record of changes, which serves rollback, `undo` and `@pre`.

use smol_str::SmolStr;

use super::{LinkId, ObjectId, Scope, State};
use crate::{AttributeId, Kind, Value};

/// A change, with what it takes to undo it.
#[derive(Clone, Debug)]
pub(super) enum Change {
    Created { old_counter: u32 },
    Destroyed(ObjectId),
    Set(ObjectId, AttributeId, Earlier),
    Inserted,
    Deleted(LinkId),
    Assigned(Box<(SmolStr, Option<Earlier>)>),
    Entered,
    Left(Box<Scope>),
}

/// A value that was replaced.
#[derive(Clone, Debug)]
pub(super) enum Earlier {
    Whole(Value),
    /// A log that grows by an item at a time would otherwise be kept at every length.
    Spliced(Box<Splice>),
}

/// A collection that shares its first and last items with the one that replaced it.
#[derive(Clone, Debug)]
pub(super) struct Splice {
    kind: Kind,
    shared: [usize; 2],
    between: Vec<Value>,
}

impl Earlier {
    pub fn of(old: Value, new: &Value) -> Earlier {
        const WORTH_SPLICING: usize = 32;
        let Some(collection) =
            old.as_collection().filter(|old| old.items().len() >= WORTH_SPLICING)
        else {
            return Earlier::Whole(old);
        };
        let (ours, theirs) = (collection.items(), new.as_items());
        let same = |(a, b): &(&Value, &Value)| a.is_identical(b);
        let first = ours.iter().zip(theirs).take_while(same).count();
        let last =
            ours[first..].iter().rev().zip(theirs[first..].iter().rev()).take_while(same).count();
        let between = ours[first..ours.len() - last].to_vec();
        Earlier::Spliced(Box::new(Splice {
            kind: collection.kind(),
            shared: [first, last],
            between,
        }))
    }

    pub fn restored(&self, new: &Value) -> Value {
        match self {
            Earlier::Whole(value) => value.clone(),
            Earlier::Spliced(splice) => {
                let (items, [first, last]) = (new.as_items(), splice.shared);
                Value::collection(
                    splice.kind,
                    [&items[..first], &splice.between, &items[items.len() - last..]].concat(),
                )
            }
        }
    }
}

/// A moment in a state's history. It holds until the state is rolled back to an earlier one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark {
    pub(super) changes: usize,
    pub(super) objects: u32,
    pub(super) links: u32,
}

impl State {
    pub(super) fn record(&mut self, change: Change) {
        self.version += 1;
        self.journal.push(change);
    }

    pub fn mark(&self) -> Mark {
        Mark {
            changes: self.journal.len(),
            objects: self.objects.len() as u32,
            links: self.links.len() as u32,
        }
    }

    /// Makes the present state the first one, to which any later mark rolls back.
    pub fn forget_history(&mut self) {
        self.journal.clear();
    }

    pub fn roll_back(&mut self, mark: Mark) {
        while self.journal.len() > mark.changes
            && let Some(change) = self.journal.pop()
        {
            self.version += 1;
            self.undo(change);
        }
    }

    fn undo(&mut self, change: Change) {
        match change {
            Change::Created { old_counter } => {
                let Some(object) = self.objects.pop() else { return };
                let extent = &mut self.extents[object.class.index()];
                extent.objects.pop();
                extent.names.pop().and_then(|name| self.names.remove(&name));
                (extent.counter, self.alive) = (old_counter, self.alive - 1);
            }
            Change::Destroyed(object) => self.set_alive(object, true),
            Change::Set(object, attribute, old) => {
                let stored = self.cell(object, attribute);
                *stored = old.restored(stored);
            }
            Change::Inserted => {
                self.set_linked(LinkId(self.links.len() as u32 - 1), false);
                self.links.pop();
            }
            Change::Deleted(link) => self.set_linked(link, true),
            Change::Assigned(assignment) => match *assignment {
                (name, Some(old)) => {
                    let stored = self.scope.variables.entry(name).or_default();
                    *stored = old.restored(stored);
                }
                (name, None) => drop(self.scope.variables.remove(&name)),
            },
            Change::Entered => self.scope = self.outer_scopes.pop().unwrap_or_default(),
            Change::Left(scope) => {
                self.outer_scopes.push(std::mem::replace(&mut self.scope, *scope))
            }
        }
    }
}
