//! A state as it was at a mark, read from the journal and not from a copy.

use rustc_hash::{FxHashMap, FxHashSet};

use super::journal::Change;
use super::{LinkId, Mark, ObjectId, State};
use crate::{AssociationId, AttributeId, Value};

pub(crate) struct Past<'s> {
    state: &'s State,
    mark: Mark,
    values: FxHashMap<(ObjectId, AttributeId), Value>,
    destroyed: FxHashSet<ObjectId>,
    deleted: FxHashMap<(ObjectId, AssociationId, usize), Vec<LinkId>>,
}

impl Mark {
    pub(crate) fn precedes(self, object: ObjectId) -> bool {
        object.0 >= self.objects
    }
}

impl<'s> Past<'s> {
    pub fn at(state: &'s State, mark: Mark) -> Self {
        let mut past = Past {
            state,
            mark,
            values: FxHashMap::default(),
            destroyed: FxHashSet::default(),
            deleted: FxHashMap::default(),
        };
        for change in state.journal.iter().skip(mark.changes).rev() {
            match change {
                Change::Set(object, attribute, old) if !mark.precedes(*object) => {
                    let restored = old.restored(past.get(*object, *attribute));
                    past.values.insert((*object, *attribute), restored);
                }
                Change::Destroyed(object) => drop(past.destroyed.insert(*object)),
                Change::Deleted(id) if id.0 < mark.links => {
                    let link = state.link(*id);
                    for (end, &object) in link.objects().iter().enumerate() {
                        past.deleted.entry((object, link.association, end)).or_default().push(*id);
                    }
                }
                _ => {}
            }
        }
        past
    }

    pub fn was_alive(&self, object: ObjectId) -> bool {
        !self.mark.precedes(object)
            && (self.state.is_alive(object) || self.destroyed.contains(&object))
    }

    pub fn get(&self, object: ObjectId, attribute: AttributeId) -> &Value {
        self.values.get(&(object, attribute)).unwrap_or_else(|| self.state.get(object, attribute))
    }

    pub fn links_at(
        &self,
        object: ObjectId,
        association: AssociationId,
        end: usize,
    ) -> Vec<LinkId> {
        let kept = self
            .state
            .links_at(object, association, end)
            .iter()
            .filter(|link| link.0 < self.mark.links);
        let mut links: Vec<_> = kept
            .chain(self.deleted.get(&(object, association, end)).into_iter().flatten())
            .copied()
            .collect();
        links.sort_by_key(|&link| self.state.link(link).rank(end));
        links
    }
}
