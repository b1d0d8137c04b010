//! The four kinds of collection, in one representation.

use std::sync::OnceLock;

use super::{Extent, Value};
use crate::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Set,
    Sequence,
    Bag,
    OrderedSet,
    /// Only in types: any of the others.
    Collection,
}

impl Kind {
    const ALL: [Kind; 5] =
        [Kind::Set, Kind::Sequence, Kind::Bag, Kind::OrderedSet, Kind::Collection];

    pub fn name(self) -> &'static str {
        ["Set", "Sequence", "Bag", "OrderedSet", "Collection"][self as usize]
    }

    pub fn named(name: &str) -> Option<Kind> {
        Kind::ALL.into_iter().find(|kind| kind.name() == name)
    }

    pub fn of(ordered: bool, unique: bool) -> Kind {
        [[Kind::Bag, Kind::Set], [Kind::Sequence, Kind::OrderedSet]][usize::from(ordered)]
            [usize::from(unique)]
    }

    pub fn is_ordered(self) -> bool {
        matches!(self, Kind::Sequence | Kind::OrderedSet)
    }

    pub fn is_unique(self) -> bool {
        matches!(self, Kind::Set | Kind::OrderedSet)
    }
}

/// The items of a set or a bag are kept sorted, with objects in order of creation. So equal
/// collections hold equal lists, and every iteration has a fixed order.
#[derive(Clone, Debug)]
pub struct Collection {
    kind: Kind,
    items: Vec<Value>,
    pub(super) extent: Extent,
    /// The type of the items, once it is known, if there are many.
    pub(super) element: OnceLock<Box<Type>>,
}

impl Collection {
    pub fn new(kind: Kind, mut items: Vec<Value>) -> Self {
        if !kind.is_ordered() {
            items.sort();
        }
        match kind {
            Kind::Set => items.dedup(),
            Kind::OrderedSet if !items.is_sorted_by(|a, b| a < b) => drop_repeats(&mut items),
            _ => {}
        }
        Collection { kind, extent: Extent::holding(&items), items, element: OnceLock::new() }
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn items(&self) -> &[Value] {
        &self.items
    }

    pub fn count(&self, value: &Value) -> usize {
        if self.kind.is_ordered() {
            return self.items.iter().filter(|item| *item == value).count();
        }
        self.items.partition_point(|item| item <= value)
            - self.items.partition_point(|item| item < value)
    }

    pub fn contains(&self, value: &Value) -> bool {
        if self.kind.is_ordered() {
            self.items.contains(value)
        } else {
            self.items.binary_search(value).is_ok()
        }
    }

    /// Adds a value: last if the collection is ordered, and not at all if that would repeat it in a set.
    pub(crate) fn include(&mut self, value: Value) {
        if self.kind.is_unique() && self.contains(&value) {
            return;
        }
        (self.extent, self.element) = (self.extent.with(&value), OnceLock::new());
        let position = if self.kind.is_ordered() {
            self.items.len()
        } else {
            self.items.partition_point(|item| *item <= value)
        };
        self.items.insert(position, value);
    }
}

/// Keeps the first of equal items.
fn drop_repeats(items: &mut Vec<Value>) {
    let mut order: Vec<_> = (0..items.len()).collect();
    order.sort_by_key(|&index| &items[index]);
    let mut repeated = vec![false; items.len()];
    order.windows(2).for_each(|pair| repeated[pair[1]] = items[pair[0]] == items[pair[1]]);
    let mut repeated = repeated.into_iter();
    items.retain(|_| repeated.next() == Some(false));
}
