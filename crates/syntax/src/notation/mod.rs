//! The `.tests` notation, as far as it is the same for every kind of model: tests, steps,
//! outcomes and quoted names. What a step means is for the model to say.

mod parse;
mod quoting;
mod write;

pub use parse::{Step, Style, Test, parse};
pub use quoting::{is_balanced, quote, split_bracket, split_outside, split_parameter, unquote};
pub use write::write_test;
