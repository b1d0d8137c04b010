//! The syntax of OCL and of SOIL, its action language. File formats that embed them build on
//! [`Parser`].

pub mod ast;
mod expression;
mod lexer;
mod parser;
mod statement;

pub use expression::precedence;
pub use lexer::Token;
pub use parser::{MAX_NESTING, Parsed, Parser, spelt};
