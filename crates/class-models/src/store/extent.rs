//! The objects of one class, with a column for each feature that is as long as it needs to be.

use smallvec::SmallVec;
use smol_str::{SmolStr, format_smolstr};

use super::{LinkId, ObjectId, grown};
use crate::{AssociationId, AttributeId, Value};

#[derive(Clone, Debug, Default)]
pub(super) struct Extent {
    /// By row, the destroyed ones too.
    pub objects: Vec<ObjectId>,
    /// The first rows may have no stored name: theirs is the stem and their number.
    pub numbered: u32,
    pub stem: SmolStr,
    pub names: Vec<SmolStr>,
    /// The number in the last name that was made up.
    pub counter: u32,
    pub values: Columns<AttributeId, Value>,
    /// By association and end, the live links in their order at that end.
    pub links: Columns<(AssociationId, u32), SmallVec<[LinkId; 4]>>,
}

impl Extent {
    pub fn name(&self, row: u32) -> SmolStr {
        match row.checked_sub(self.numbered) {
            Some(index) => self.names[index as usize].clone(),
            None => format_smolstr!("{}{}", self.stem, row + 1),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Columns<K, V>(Vec<(K, Vec<V>)>);

impl<K, V> Default for Columns<K, V> {
    fn default() -> Self {
        Columns(Vec::new())
    }
}

impl<K: Ord + Copy, V: Default> Columns<K, V> {
    fn find(&self, key: K) -> Result<usize, usize> {
        self.0.binary_search_by_key(&key, |(own, _)| *own)
    }

    #[inline]
    pub fn get(&self, key: K, row: u32) -> Option<&V> {
        self.0[self.find(key).ok()?].1.get(row as usize)
    }

    pub fn get_mut(&mut self, key: K, row: u32) -> &mut V {
        let index = self.find(key).unwrap_or_else(|index| {
            self.0.insert(index, (key, Vec::new()));
            index
        });
        grown(&mut self.0[index].1, row as usize)
    }

    pub fn row(&self, row: u32) -> impl Iterator<Item = &V> {
        self.0.iter().filter_map(move |(_, column)| column.get(row as usize))
    }
}
