//! The one record of changes, which serves rollback, `undo` and `@pre`.

use smol_str::SmolStr;

use super::{LinkId, ObjectId, Scope, State};
use crate::{AttributeId, Value};

/// A change, with what it takes to undo it.
#[derive(Clone, Debug)]
pub(super) enum Change {
    Created { old_counter: u32 },
    Destroyed(ObjectId),
    Set(ObjectId, AttributeId, Value),
    Inserted,
    Deleted(LinkId),
    Assigned(Box<(SmolStr, Option<Value>)>),
    Entered,
    Left(Box<Scope>),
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
                self.names.remove(&object.name);
                self.extents[object.class.index()].pop();
                self.counters[object.class.index()] = old_counter;
            }
            Change::Destroyed(object) => self.set_alive(object, true),
            Change::Set(object, attribute, old) => drop(self.replace(object, attribute, old)),
            Change::Inserted => {
                self.set_linked(LinkId(self.links.len() as u32 - 1), false);
                self.links.pop();
            }
            Change::Deleted(link) => self.set_linked(link, true),
            Change::Assigned(assignment) => match *assignment {
                (name, Some(old)) => drop(self.scope.variables.insert(name, old)),
                (name, None) => drop(self.scope.variables.remove(&name)),
            },
            Change::Entered => self.scope = self.outer_scopes.pop().unwrap_or_default(),
            Change::Left(scope) => {
                self.outer_scopes.push(std::mem::replace(&mut self.scope, *scope))
            }
        }
    }
}
