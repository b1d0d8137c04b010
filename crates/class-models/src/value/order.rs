//! One total order on all values, whose equality is OCL's `=`.

use std::cmp::Ordering;

use super::Value;

impl Value {
    /// Values of different kinds sort as USE shows them.
    pub(super) fn rank(&self) -> u8 {
        match self {
            Value::Invalid => 0,
            Value::Null => 1,
            Value::String(_) => 2,
            Value::Integer(_) | Value::Real(_) => 3,
            Value::Unlimited => 4,
            Value::Literal(..) => 5,
            Value::Object(_) => 6,
            Value::Link(..) => 7,
            Value::Collection(_) => 8,
            Value::Record(_) => 9,
            Value::Boolean(_) => 10,
        }
    }

    #[inline(never)]
    fn compare_rest(&self, other: &Value) -> Ordering {
        match (self, other) {
            (Value::Real(a), Value::Real(b)) => a.partial_cmp(b).unwrap_or(Ordering::Equal),
            (Value::Integer(a), Value::Real(b)) => compare_exactly(*a, *b),
            (Value::Real(a), Value::Integer(b)) => compare_exactly(*b, *a).reverse(),
            (Value::Boolean(a), Value::Boolean(b)) => a.cmp(b),
            (Value::String(a), Value::String(b)) => a.cmp(b),
            (Value::Literal(a, x), Value::Literal(b, y)) => (a, x).cmp(&(b, y)),
            (Value::Link(a, x), Value::Link(b, y)) => (a, x).cmp(&(b, y)),
            (Value::Collection(a), Value::Collection(b)) => {
                let size = (a.kind(), a.items().len()).cmp(&(b.kind(), b.items().len()));
                size.then_with(|| a.items().cmp(b.items()))
            }
            (Value::Record(a), Value::Record(b)) => a
                .shape
                .data_type
                .cmp(&b.shape.data_type)
                .then_with(|| a.sorted_parts().cmp(b.sorted_parts())),
            _ => self.rank().cmp(&other.rank()),
        }
    }
}

/// Large integers differ where their nearest reals do not.
fn compare_exactly(integer: i64, real: f64) -> Ordering {
    let roughly = (integer as f64).partial_cmp(&real).unwrap_or(Ordering::Equal);
    roughly.then_with(|| i128::from(integer).cmp(&(real as i128)))
}

impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Value) -> Ordering {
        match (self, other) {
            (Value::Object(a), Value::Object(b)) => a.cmp(b),
            (Value::Integer(a), Value::Integer(b)) => a.cmp(b),
            _ => self.compare_rest(other),
        }
    }
}

impl PartialOrd for Value {
    #[inline]
    fn partial_cmp(&self, other: &Value) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Value) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value {}
