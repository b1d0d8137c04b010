//! Values as USE prints them, and the types that they have at run time.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::sync::Arc;

use super::{Collection, Value};
use crate::{Schema, State, Type};

/// A value with what it takes to name its objects and literals.
#[derive(Clone, Copy)]
pub struct Shown<'a> {
    pub value: &'a Value,
    pub schema: &'a Schema,
    pub state: &'a State,
}

impl<'a> Shown<'a> {
    fn of<'b>(self, value: &'b Value) -> Shown<'b>
    where
        'a: 'b,
    {
        Shown { value, schema: self.schema, state: self.state }
    }

    /// `value : Type`.
    pub fn with_type(self) -> String {
        format!("{self} : {}", self.schema.type_text(&self.ty()))
    }

    /// The text, cut short for a message.
    pub fn brief(self) -> String {
        struct Clipped(String);
        impl Write for Clipped {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                self.0.extend(text.chars().take(120));
                if self.0.len() > 100 { Err(fmt::Error) } else { Ok(()) }
            }
        }
        let mut clipped = Clipped(String::new());
        let cut = write!(clipped, "{self}").is_err();
        clipped.0 + if cut { "…" } else { "" }
    }

    /// The narrowest type of the value.
    pub fn ty(self) -> Type {
        match self.value {
            Value::Null => Type::Void,
            Value::Invalid => Type::Invalid,
            Value::Boolean(_) => Type::Boolean,
            Value::Integer(_) => Type::Integer,
            Value::Real(_) => Type::Real,
            Value::Unlimited => Type::Natural,
            Value::String(_) => Type::String,
            Value::Literal(enumeration, _) => Type::Enumeration(*enumeration),
            Value::Object(object) => Type::Class(self.state.class_of(*object)),
            Value::Link(association, _) => Type::Link(*association),
            Value::Collection(collection) => {
                let types = || collection.items().iter().map(|item| self.of(item).ty());
                let common = || {
                    types().fold(Type::Void, |all, ty| {
                        self.schema.common(&all, &ty).unwrap_or(Type::Any)
                    })
                };
                let element = match collection.items().len() {
                    ..64 => common(),
                    _ => (**collection.element.get_or_init(|| common().into())).clone(),
                };
                Type::collection(collection.kind(), element)
            }
            Value::Record(record) => record.shape.data_type.map(Type::Class).unwrap_or_else(|| {
                let types = record.values.iter().map(|value| self.of(value).ty());
                Type::Tuple(record.shape.names.iter().cloned().zip(types).collect::<Arc<_>>())
            }),
        }
    }

    /// A collection's items as they are shown: those of a set or a bag go by name, not by age.
    pub(crate) fn in_order<'b>(self, collection: &'b Collection) -> Cow<'b, [Value]> {
        let mut items = Cow::Borrowed(collection.items());
        if !collection.kind().is_ordered() && !items.is_sorted_by(|a, b| self.by_name(a, b).is_le())
        {
            items.to_mut().sort_by(|a, b| self.by_name(a, b));
        }
        items
    }

    fn by_name(self, a: &Value, b: &Value) -> Ordering {
        let pairwise = |ours: &[Value], theirs: &[Value]| {
            let mut orders = ours.iter().zip(theirs).map(|(a, b)| self.by_name(a, b));
            orders.find(|order| order.is_ne()).unwrap_or(ours.len().cmp(&theirs.len()))
        };
        match (a, b) {
            (Value::Object(a), Value::Object(b)) => {
                self.state.name_of(*a).cmp(&self.state.name_of(*b))
            }
            // Sorting the insides again at each level would take exponential time.
            _ if a == b => Ordering::Equal,
            (Value::Literal(..), Value::Literal(..)) | (Value::Link(..), Value::Link(..)) => {
                self.of(a).to_string().cmp(&self.of(b).to_string())
            }
            (Value::Collection(a), Value::Collection(b)) => {
                let size = (a.kind(), a.items().len()).cmp(&(b.kind(), b.items().len()));
                size.then_with(|| pairwise(&self.in_order(a), &self.in_order(b)))
            }
            (Value::Record(x), Value::Record(y)) => {
                let key = |record: &'_ super::Record| -> (Vec<_>, Vec<_>) {
                    record.sorted_parts().map(|(n, v)| (n.clone(), v.clone())).unzip()
                };
                let ((our_names, ours), (their_names, theirs)) = (key(x), key(y));
                (x.shape.data_type, our_names)
                    .cmp(&(y.shape.data_type, their_names))
                    .then_with(|| pairwise(&ours, &theirs))
            }
            _ => a.cmp(b),
        }
    }
}

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value {
            Value::Null => f.write_str("null"),
            Value::Invalid => f.write_str("invalid"),
            Value::Boolean(truth) => write!(f, "{truth}"),
            Value::Integer(number) => write!(f, "{number}"),
            Value::Real(number) => write_real(f, *number),
            Value::Unlimited => f.write_str("*"),
            Value::String(text) => write!(f, "'{text}'"),
            Value::Literal(enumeration, index) => {
                let enumeration = &self.schema[*enumeration];
                write!(
                    f,
                    "{}::{}",
                    enumeration.name.text, enumeration.literals[*index as usize].text
                )
            }
            Value::Object(object) => f.write_str(&self.state.name_of(*object)),
            Value::Link(association, objects) => {
                objects
                    .iter()
                    .try_for_each(|&object| write!(f, "{}_", self.state.name_of(object)))?;
                f.write_str(&self.schema[*association].name.text)
            }
            Value::Collection(collection) => {
                write!(f, "{}{{", collection.kind().name())?;
                for (index, item) in self.in_order(collection).iter().enumerate() {
                    write!(f, "{}{}", if index > 0 { "," } else { "" }, self.of(item))?;
                }
                f.write_str("}")
            }
            Value::Record(record) => {
                let data_type =
                    record.shape.data_type.map(|class| self.schema[class].name.text.as_str());
                write!(f, "{}{{", data_type.unwrap_or("Tuple"))?;
                let separator = if data_type.is_some() { ", " } else { "," };
                for (index, (name, value)) in
                    record.shape.names.iter().zip(&record.values).enumerate()
                {
                    write!(
                        f,
                        "{}{name}={}",
                        if index > 0 { separator } else { "" },
                        self.of(value)
                    )?;
                }
                f.write_str("}")
            }
        }
    }
}

/// As Java does: always with a fraction, and with an exponent outside 0.001 to 10 million.
fn write_real(f: &mut fmt::Formatter<'_>, number: f64) -> fmt::Result {
    if number == 0.0 || (1e-3..1e7).contains(&number.abs()) {
        return write!(f, "{number:?}");
    }
    let text = format!("{number:E}");
    f.write_str(&if text.contains('.') { text } else { text.replace('E', ".0E") })
}
