//! Integers and reals. An overflow is an error, as a division by zero is.

use super::Accepts::{Integer, Number};
use super::{Call, Function, Gives, function};
use crate::Value;

pub(super) static FUNCTIONS: &[Function] = &[
    function("+", &[Number, Number], Gives::Widest, |c| {
        arithmetic(c, i64::checked_add, |a, b| a + b)
    }),
    function("-", &[Number, Number], Gives::Widest, |c| {
        arithmetic(c, i64::checked_sub, |a, b| a - b)
    }),
    function("*", &[Number, Number], Gives::Widest, |c| {
        arithmetic(c, i64::checked_mul, |a, b| a * b)
    }),
    function("/", &[Number, Number], Gives::Real, |c| Value::real(c.real(0)? / c.real(1)?)),
    function("-", &[Number], Gives::Widest, |c| signed(c, i64::checked_neg, |a| -a)),
    function("+", &[Number], Gives::Widest, |c| signed(c, Some, |a| a)),
    function("abs", &[Number], Gives::Widest, |c| signed(c, i64::checked_abs, f64::abs)),
    function("div", &[Integer, Integer], Gives::Integer, |c| {
        c.integer(0)?.checked_div(c.integer(1)?).map(Value::Integer)
    }),
    function("mod", &[Integer, Integer], Gives::Integer, |c| {
        Some(Value::Integer(c.integer(0)?.wrapping_rem(c.integer(1).filter(|&by| by != 0)?)))
    }),
    function("max", &[Number, Number], Gives::Widest, |c| {
        arithmetic(c, |a, b| Some(a.max(b)), f64::max)
    }),
    function("min", &[Number, Number], Gives::Widest, |c| {
        arithmetic(c, |a, b| Some(a.min(b)), f64::min)
    }),
    function("floor", &[Number], Gives::Integer, |c| whole(c, f64::floor)),
    // Of two nearest integers, the larger.
    function("round", &[Number], Gives::Integer, |c| {
        whole(c, |a| if a - a.floor() < 0.5 { a.floor() } else { a.ceil() })
    }),
    function("toInteger", &[Integer], Gives::Integer, |c| c.integer(0).map(Value::Integer)),
    function("pow", &[Number, Number], Gives::Real, |c| Value::real(c.real(0)?.powf(c.real(1)?))),
    function("sqrt", &[Number], Gives::Real, |c| Value::real(c.real(0)?.sqrt())),
];

#[inline]
fn arithmetic(
    call: &Call,
    integers: impl Fn(i64, i64) -> Option<i64>,
    reals: impl Fn(f64, f64) -> f64,
) -> Option<Value> {
    match (call.integer(0), call.integer(1)) {
        (Some(a), Some(b)) => integers(a, b).map(Value::Integer),
        _ => Value::real(reals(call.real(0)?, call.real(1)?)),
    }
}

fn signed(
    call: &Call,
    integer: impl Fn(i64) -> Option<i64>,
    real: impl Fn(f64) -> f64,
) -> Option<Value> {
    match call.integer(0) {
        Some(number) => integer(number).map(Value::Integer),
        None => Value::real(real(call.real(0)?)),
    }
}

fn whole(call: &Call, round: impl Fn(f64) -> f64) -> Option<Value> {
    call.integer(0).or_else(|| i64::try_from(round(call.real(0)?) as i128).ok()).map(Value::Integer)
}
