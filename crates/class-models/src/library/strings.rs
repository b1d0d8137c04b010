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
    function("split", &[String, String], Gives::Strings, |c| split(c)),
    function("equalsIgnoreCase", &[String, String], Gives::Boolean, |c| {
        truth(c.text(0)?.to_lowercase() == c.text(1)?.to_lowercase())
    }),
    function("toInteger", &[String], Gives::Integer, |c| {
        c.text(0)?.parse().ok().map(Value::Integer)
    }),
    function("toReal", &[String], Gives::Real, |c| {
        c.text(0)?.trim().parse().ok().and_then(Value::real)
    }),
    function("toBoolean", &[String], Gives::Boolean, |c| {
        let (text, is_use) = (c.text(0)?, c.schema.dialect == Dialect::Use);
        truth(if is_use { text.eq_ignore_ascii_case("true") } else { text == "true" })
    }),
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

/// As in Java, which USE calls: at a regular expression, and without empty parts at the end.
fn split(call: &Call) -> Option<Value> {
    let (text, separator) = (call.text(0)?, regex::Regex::new(call.text(1)?).ok()?);
    let mut parts: Vec<_> = separator.split(text).take(call.size_limit).collect();
    while !text.is_empty() && parts.pop_if(|part| part.is_empty()).is_some() {}
    let skipped = usize::from(separator.find(text).is_some_and(|first| first.end() == 0));
    Some(Value::collection(
        Kind::Sequence,
        parts.into_iter().skip(skipped).filter_map(string).collect(),
    ))
}

fn substring(call: &Call) -> Option<Value> {
    let (text, first, last) = (call.text(0)?, call.position(1)?, call.position(2)?);
    let mut borders = text.char_indices().map(|(at, _)| at).chain([text.len()]);
    let start = borders.nth(first)?;
    string(&text[start..borders.nth(last.checked_sub(first)?)?])
}
