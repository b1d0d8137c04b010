//! OCL's standard library. Each function is one row: its name, its types and what it does.

mod collections;
mod numbers;
mod strings;
mod typing;

use std::fmt;

pub(crate) use self::collections::flatten_into;
pub(crate) use self::typing::{Accepts, Gives};
use crate::{Collection, Kind, Schema, Shown, State, Value};

pub struct Function {
    pub name: &'static str,
    /// The source, and then the arguments.
    pub(crate) parameters: &'static [Accepts],
    pub(crate) result: Gives,
    pub(crate) nulls: Nulls,
    /// `None` is an error, which the dialect turns into null or invalid.
    pub(crate) run: fn(&mut Call) -> Option<Value>,
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// Where a function takes null. It is an error anywhere else.
#[derive(Clone, Copy)]
pub(crate) enum Nulls {
    Nowhere,
    /// As an item of a collection.
    AsItem,
    /// As an item, and in USE also in place of the collection, which gives this answer.
    AsItemElse(fn() -> Value),
    /// Anywhere, and invalid too.
    Anywhere,
}

pub(crate) struct Call<'a> {
    pub values: &'a mut [Value],
    pub schema: &'a Schema,
    pub state: &'a State,
    /// The size beyond which a result will be refused, so that it need not be built in full.
    pub size_limit: usize,
}

impl Call<'_> {
    fn integer(&self, index: usize) -> Option<i64> {
        self.values[index].as_integer()
    }

    fn real(&self, index: usize) -> Option<f64> {
        self.values[index].as_real()
    }

    fn text(&self, index: usize) -> Option<&str> {
        self.values[index].as_str()
    }

    fn collection(&self, index: usize) -> Option<&Collection> {
        self.values[index].as_collection()
    }

    /// An argument that counts from 1, as an index that counts from 0.
    fn position(&self, index: usize) -> Option<usize> {
        usize::try_from(self.integer(index)?).ok()?.checked_sub(1)
    }

    fn shown(&self, index: usize) -> Shown<'_> {
        Shown { value: &self.values[index], schema: self.schema, state: self.state }
    }
}

const fn function(
    name: &'static str,
    parameters: &'static [Accepts],
    result: Gives,
    run: fn(&mut Call) -> Option<Value>,
) -> Function {
    Function { name, parameters, result, nulls: Nulls::Nowhere, run }
}

impl Function {
    /// Whether its work does not grow with the source, so that a loop is not charged for that.
    pub(crate) fn is_quick(&self, source: &Value) -> bool {
        let Some(collection) = source.as_collection() else { return source.as_str().is_none() };
        let searches = matches!(self.name, "includes" | "excludes" | "count")
            && !collection.kind().is_ordered();
        searches || matches!(self.name, "size" | "isEmpty" | "notEmpty" | "first" | "last" | "at")
    }

    const fn taking(self, nulls: Nulls) -> Function {
        Function { nulls, ..self }
    }
}

fn truth(holds: bool) -> Option<Value> {
    Some(Value::Boolean(holds))
}

fn count(number: usize) -> Option<Value> {
    Some(Value::Integer(number as i64))
}

static GENERAL: [Function; 8] = [
    function("isDefined", &[Accepts::Anything], Gives::Boolean, |c| {
        truth(!c.values[0].is_undefined())
    })
    .taking(Nulls::Anywhere),
    function("isUndefined", &[Accepts::Anything], Gives::Boolean, |c| {
        truth(c.values[0].is_undefined())
    })
    .taking(Nulls::Anywhere),
    function("oclIsUndefined", &[Accepts::Anything], Gives::Boolean, |c| {
        truth(c.values[0].is_undefined())
    })
    .taking(Nulls::Anywhere),
    function("oclIsInvalid", &[Accepts::Anything], Gives::Boolean, |c| {
        truth(c.values[0] == Value::Invalid)
    })
    .taking(Nulls::Anywhere),
    function("oclAsSet", &[Accepts::Single], Gives::Singleton(Kind::Set), |c| {
        singleton(c, Kind::Set)
    })
    .taking(Nulls::Anywhere),
    function("not", &[Accepts::Boolean], Gives::Boolean, |c| match c.values[0] {
        Value::Boolean(holds) => truth(!holds),
        ref undefined => Some(undefined.clone()),
    })
    .taking(Nulls::Anywhere),
    function("toString", &[Accepts::Single], Gives::String, |c| {
        Some(Value::String(match &c.values[0] {
            Value::String(text) => text.clone(),
            Value::Literal(enumeration, index) => {
                c.schema[*enumeration].literals[*index as usize].text.clone()
            }
            _ => smol_str::format_smolstr!("{}", c.shown(0)),
        }))
    }),
    function("useToId", &[Accepts::Single], Gives::String, |c| {
        Some(Value::String(c.state.name_of(c.values[0].as_object()?)))
    }),
];

fn singleton(call: &Call, kind: Kind) -> Option<Value> {
    (call.values[0] != Value::Invalid)
        .then(|| Value::collection(kind, call.values[0].as_items().to_vec()))
}

pub(crate) fn functions() -> impl Iterator<Item = &'static Function> + Clone {
    numbers::FUNCTIONS
        .iter()
        .chain(collections::FUNCTIONS)
        .chain(strings::FUNCTIONS)
        .chain(&GENERAL)
}

/// What `->` does to a value that is no collection.
pub(crate) static AS_SET: &Function = &GENERAL[4];
pub(crate) static AS_BAG: Function =
    function("oclAsBag", &[Accepts::Single], Gives::Singleton(Kind::Bag), |c| {
        singleton(c, Kind::Bag)
    })
    .taking(Nulls::Anywhere);
