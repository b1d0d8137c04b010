//! Strings. Positions count characters, from 1.

use smol_str::SmolStr;

use super::Accepts::{Integer, String};
use super::{Call, Function, Gives, count, function, truth};
use crate::{Dialect, Kind, Value};

pub(super) static FUNCTIONS: &[Function] = &[
    function("size", &[String], Gives::Integer, |c| count(c.text(0)?.chars().count())),
    function("+", &[String, String], Gives::String, concat),
    function("concat", &[String, String], Gives::String, concat),
    function("toUpper", &[String], Gives::String, |c| string(c.text(0)?.to_uppercase())),
    function("toUpperCase", &[String], Gives::String, |c| string(c.text(0)?.to_uppercase())),
    function("toLower", &[String], Gives::String, |c| string(c.text(0)?.to_lowercase())),
    function("toLowerCase", &[String], Gives::String, |c| string(c.text(0)?.to_lowercase())),
    function("substring", &[String, Integer, Integer], Gives::String, |c| {
        // USE gives the empty string for a range that is not there.
        substring(c).or_else(|| string("").filter(|_| c.schema.dialect == Dialect::Use))
    }),
    function("at", &[String, Integer], Gives::String, |c| {
        c.text(0)?.chars().nth(c.position(1)?).map(character)
    }),
    function("indexOf", &[String, String], Gives::Integer, |c| {
        let text = c.text(0)?;
        count(
            text.find(c.text(1)?)
                .filter(|_| !text.is_empty())
                .map_or(0, |at| text[..at].chars().count() + 1),
        )
    }),
    function("characters", &[String], Gives::Strings, |c| {
        Some(Value::collection(
            Kind::Sequence,
            c.text(0)?.chars().take(c.size_limit).map(character).collect(),
        ))
    }),
    function("split", &[String, String], Gives::Strings, |c| {
        let parts = c.text(0)?.split(c.text(1)?).take(c.size_limit).filter_map(string);
        Some(Value::collection(Kind::Sequence, parts.collect()))
    }),
    function("equalsIgnoreCase", &[String, String], Gives::Boolean, |c| {
        truth(c.text(0)?.to_lowercase() == c.text(1)?.to_lowercase())
    }),
    function("toInteger", &[String], Gives::Integer, |c| {
        c.text(0)?.parse().ok().map(Value::Integer)
    }),
    function("toReal", &[String], Gives::Real, |c| {
        c.text(0)?.trim().parse().ok().and_then(Value::real)
    }),
    function("toBoolean", &[String], Gives::Boolean, |c| truth(c.text(0)? == "true")),
];

fn string(text: impl Into<SmolStr>) -> Option<Value> {
    Some(Value::String(text.into()))
}

fn character(c: char) -> Value {
    Value::String(SmolStr::new(c.encode_utf8(&mut [0; 4])))
}

fn concat(call: &mut Call) -> Option<Value> {
    string(SmolStr::from_iter([call.text(0)?, call.text(1)?]))
}

fn substring(call: &Call) -> Option<Value> {
    let (text, first, last) = (call.text(0)?, call.position(1)?, call.position(2)?);
    let mut borders = text.char_indices().map(|(at, _)| at).chain([text.len()]);
    let start = borders.nth(first)?;
    string(&text[start..borders.nth(last.checked_sub(first)?)?])
}
