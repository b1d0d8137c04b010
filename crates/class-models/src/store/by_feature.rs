//! Attribute values: a column for each attribute and class, as long as it needs to be.

use super::grown;
use crate::{AttributeId, ClassId, Value};

#[derive(Clone, Debug, Default)]
pub(super) struct ByFeature(Vec<Vec<(ClassId, Vec<Value>)>>);

impl ByFeature {
    pub fn get(&self, attribute: AttributeId, class: ClassId, row: u32) -> &Value {
        let columns = self.0.get(attribute.index()).map_or(&[][..], Vec::as_slice);
        let column =
            columns.binary_search_by_key(&class, |(own, _)| *own).map(|index| &columns[index].1);
        column.ok().and_then(|column| column.get(row as usize)).unwrap_or(&Value::Null)
    }

    pub fn get_mut(&mut self, attribute: AttributeId, class: ClassId, row: u32) -> &mut Value {
        let columns = grown(&mut self.0, attribute.index());
        let index = columns.binary_search_by_key(&class, |(own, _)| *own).unwrap_or_else(|index| {
            columns.insert(index, (class, Vec::new()));
            index
        });
        grown(&mut columns[index].1, row as usize)
    }
}
