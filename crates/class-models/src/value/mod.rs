//! The values of OCL.

mod collection;
mod order;
mod show;

use std::sync::Arc;

use smallvec::SmallVec;
use smol_str::SmolStr;

pub use collection::{Collection, Kind};
pub use show::Shown;

use crate::{AssociationId, ClassId, EnumerationId, ObjectId};

pub type Objects = SmallVec<[ObjectId; 4]>;

#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Null,
    /// The result of an error, in standard OCL only.
    Invalid,
    Boolean(bool),
    Integer(i64),
    /// Always finite.
    Real(f64),
    /// The `*` of multiplicities.
    Unlimited,
    String(SmolStr),
    Literal(EnumerationId, u32),
    Object(ObjectId),
    Link(AssociationId, Arc<Objects>),
    Collection(Arc<Collection>),
    /// A tuple, or an instance of a data type.
    Record(Arc<Record>),
}

/// The names of a record's parts, in the order in which they are shown.
#[derive(Debug)]
pub struct Shape {
    /// `None` for a tuple.
    pub data_type: Option<ClassId>,
    pub names: Vec<SmolStr>,
    /// Positions in `names`, alphabetically, since the order of parts does not matter to equality.
    sorted: Vec<usize>,
}

impl Shape {
    pub fn new(data_type: Option<ClassId>, names: Vec<SmolStr>) -> Arc<Shape> {
        let mut sorted: Vec<_> = (0..names.len()).collect();
        sorted.sort_by_key(|&index| &names[index]);
        Arc::new(Shape { data_type, names, sorted })
    }
}

#[derive(Debug)]
pub struct Record {
    pub shape: Arc<Shape>,
    pub values: Vec<Value>,
    extent: Extent,
}

impl Record {
    pub fn part(&self, name: &str) -> Option<&Value> {
        self.shape.names.iter().position(|own| own == name).map(|index| &self.values[index])
    }

    fn sorted_parts(&self) -> impl Iterator<Item = (&SmolStr, &Value)> {
        self.shape.sorted.iter().map(|&index| (&self.shape.names[index], &self.values[index]))
    }
}

/// How large a value is with all that is nested in it. Parts are shared, so a value may be far
/// larger to print or compare than to hold.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Extent {
    pub size: u64,
    pub depth: u32,
}

impl Extent {
    fn holding(values: &[Value]) -> Extent {
        values.iter().fold(Extent { size: 1, depth: 1 }, Extent::with)
    }

    fn with(self, value: &Value) -> Extent {
        let inner = value.extent();
        Extent {
            size: self.size.saturating_add(inner.size),
            depth: self.depth.max(inner.depth + 1),
        }
    }
}

impl Value {
    /// `None` for an infinity or a NaN, which OCL does not have.
    pub fn real(number: f64) -> Option<Value> {
        number.is_finite().then_some(Value::Real(number))
    }

    pub fn record(shape: Arc<Shape>, values: Vec<Value>) -> Value {
        Value::Record(Arc::new(Record { shape, extent: Extent::holding(&values), values }))
    }

    pub fn collection(kind: Kind, items: Vec<Value>) -> Value {
        Value::Collection(Arc::new(Collection::new(kind, items)))
    }

    pub fn is_undefined(&self) -> bool {
        matches!(self, Value::Null | Value::Invalid)
    }

    /// Whether one could stand in for the other unnoticed. Equal values may differ, as `1` and `1.0` do.
    pub(crate) fn is_identical(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Collection(a), Value::Collection(b)) => Arc::ptr_eq(a, b),
            (Value::Record(a), Value::Record(b)) => Arc::ptr_eq(a, b),
            (Value::Real(a), Value::Real(b)) => a.to_bits() == b.to_bits(),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other) && self == other,
        }
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Value::Boolean(true))
    }

    pub fn as_integer(&self) -> Option<i64> {
        if let Value::Integer(number) = self { Some(*number) } else { None }
    }

    pub fn as_real(&self) -> Option<f64> {
        match *self {
            Value::Integer(number) => Some(number as f64),
            Value::Real(number) => Some(number),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = self { Some(text) } else { None }
    }

    pub fn as_object(&self) -> Option<ObjectId> {
        if let Value::Object(object) = self { Some(*object) } else { None }
    }

    pub fn as_collection(&self) -> Option<&Collection> {
        if let Value::Collection(collection) = self { Some(collection) } else { None }
    }

    /// A collection's items, nothing for null, and else the value itself.
    pub fn as_items(&self) -> &[Value] {
        match self {
            Value::Collection(collection) => collection.items(),
            Value::Null | Value::Invalid => &[],
            single => std::slice::from_ref(single),
        }
    }

    pub(crate) fn extent(&self) -> Extent {
        match self {
            Value::Collection(collection) => collection.extent,
            Value::Record(record) => record.extent,
            Value::String(text) => Extent { size: 1 + text.len() as u64 / 16, depth: 0 },
            _ => Extent { size: 1, depth: 0 },
        }
    }
}
