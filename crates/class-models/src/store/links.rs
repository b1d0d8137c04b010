//! Links, and their order at each end.

use super::journal::Change;
use super::{ObjectId, State};
use crate::value::Objects;
use crate::{AssociationId, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkId(pub(super) u32);

/// Most links are plain and binary, so the rest is kept apart.
#[derive(Clone, Debug)]
pub struct Link {
    pub association: AssociationId,
    pair: [ObjectId; 2],
    /// What it is sorted by in the list at either end: its id, unless a file gave another order.
    ranks: [u32; 2],
    rest: Option<Box<Rest>>,
    alive: bool,
}

#[derive(Clone, Debug)]
struct Rest {
    objects: Objects,
    qualifiers: Box<[Vec<Value>]>,
    link_object: Option<ObjectId>,
}

impl Link {
    #[inline]
    pub fn objects(&self) -> &[ObjectId] {
        self.rest.as_ref().map_or(&self.pair, |rest| &rest.objects)
    }

    /// For each end, the values of its qualifiers; empty if no end has any.
    pub fn qualifiers(&self) -> &[Vec<Value>] {
        self.rest.as_ref().map_or(&[], |rest| &rest.qualifiers)
    }

    pub fn link_object(&self) -> Option<ObjectId> {
        self.rest.as_ref()?.link_object
    }

    pub(super) fn rank(&self, end: usize) -> u32 {
        self.ranks[end.min(1)]
    }
}

impl State {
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

    /// The live links of an association that have `object` at an end, in their order there.
    #[inline]
    pub fn links_at(&self, object: ObjectId, association: AssociationId, end: usize) -> &[LinkId] {
        let (extent, row) = self.place(object);
        extent.links.get((association, end as u32), row).map_or(&[], |links| links)
    }

    /// The objects across a binary association from one at the end `from`.
    pub fn across(
        &self,
        object: ObjectId,
        association: AssociationId,
        from: usize,
    ) -> impl ExactSizeIterator<Item = ObjectId> + DoubleEndedIterator {
        self.links_at(object, association, from)
            .iter()
            .map(move |&link| self.link(link).pair[1 - from])
    }

    /// Links two objects, where the one at the end `from` is given first.
    pub fn join(
        &mut self,
        association: AssociationId,
        from: usize,
        mut pair: [ObjectId; 2],
    ) -> LinkId {
        pair.swap(0, from);
        self.add_link(association, pair, None)
    }

    pub fn insert(
        &mut self,
        association: AssociationId,
        objects: Objects,
        qualifiers: Box<[Vec<Value>]>,
        link_object: Option<ObjectId>,
    ) {
        let is_plain = objects.len() == 2 && qualifiers.is_empty() && link_object.is_none();
        let pair = [objects[0], objects[1]];
        let link = self.add_link(
            association,
            pair,
            (!is_plain).then(|| Box::new(Rest { objects, qualifiers, link_object })),
        );
        if let Some(object) = link_object {
            self.objects[object.index()].link = Some(link);
        }
    }

    fn add_link(
        &mut self,
        association: AssociationId,
        pair: [ObjectId; 2],
        rest: Option<Box<Rest>>,
    ) -> LinkId {
        let link = LinkId(self.links.len() as u32);
        self.links.push(Link { association, pair, ranks: [link.0; 2], rest, alive: false });
        self.set_linked(link, true);
        self.record(Change::Inserted);
        link
    }

    /// Puts all of an object's binary links at an end in another order. The journal does not
    /// record this, so it is for a state that is being loaded.
    pub fn reorder(
        &mut self,
        object: ObjectId,
        association: AssociationId,
        end: usize,
        order: &[LinkId],
    ) {
        let ranks: Vec<_> = self
            .links_at(object, association, end)
            .iter()
            .map(|&link| self.link(link).rank(end))
            .collect();
        order
            .iter()
            .zip(ranks)
            .for_each(|(link, rank)| self.links[link.0 as usize].ranks[end] = rank);
        let (extent, row) = self.place_mut(object);
        extent.links.get_mut((association, end as u32), row).copy_from_slice(order);
    }

    pub fn delete(&mut self, link: LinkId) {
        if let Some(link_object) = self.unlink(link) {
            self.destroy(link_object);
        }
    }

    pub(super) fn unlink(&mut self, link: LinkId) -> Option<ObjectId> {
        if self.link(link).alive {
            self.set_linked(link, false);
            self.record(Change::Deleted(link));
        }
        self.link(link).link_object()
    }

    pub(super) fn set_linked(&mut self, id: LinkId, alive: bool) {
        self.links[id.0 as usize].alive = alive;
        let (links, link) = (&self.links, &self.links[id.0 as usize]);
        for (end, object) in link.objects().iter().enumerate() {
            let object = &self.objects[object.index()];
            let list = self.extents[object.class.index()]
                .links
                .get_mut((link.association, end as u32), object.row);
            let rank = |other: &LinkId| links[other.0 as usize].rank(end);
            if alive && list.last().is_none_or(|last| rank(last) < link.rank(end)) {
                list.push(id);
                continue;
            }
            match list.binary_search_by_key(&link.rank(end), rank) {
                Ok(position) => drop(list.remove(position)),
                Err(position) => list.insert(position, id),
            }
        }
    }
}
