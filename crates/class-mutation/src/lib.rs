//! Mutation of class models: operators, the judge, and the search for witnesses.
//!
//! A [`Mutation`] lists the valid mutants of a model, a [`PreparedSuite`] judges them, and a
//! [`Search`] finds tests for those that survive.

mod format;
mod higher_order;
mod judge;
mod mutation;
mod operators;
mod picture;
mod search;

pub use format::Format;
pub use judge::{PreparedSuite, Test};
pub use mutation::{Mutation, Unscored, body_name};
pub use operators::{Selection, operators};
pub use picture::Picture;
pub use search::{EventForm, Found, Search, difference, event_forms, witnesses};
