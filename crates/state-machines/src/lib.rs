//! Deterministic state machines: running tests, operators, equivalence and test generation.

mod builder;
mod diff;
mod edit;
mod generate;
mod judge;
mod lint;
mod machine;
mod mutation;
mod observed;
mod operators;
mod picture;
mod suite;
mod twin;

pub use builder::{Builder, MAX_CELLS, MAX_EVENTS, MAX_STATES};
pub use diff::{Difference, difference};
pub use edit::Edit;
pub use generate::{Effort, complete_suite, covering_suite};
pub use judge::PreparedSuite;
pub use lint::lint;
pub use machine::{Kind, Machine, State, Transition};
pub use mutation::{MAX_MUTANTS, Mutation};
pub use observed::Observe;
pub use operators::OPERATORS;
pub use suite::{Suite, Test};
pub use twin::PlainTwin;
