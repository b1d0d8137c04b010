//! What the readers and writers of other tools' class models share.

mod clauses;
mod complete_ocl;
mod draft;
mod members;
mod types;
mod written;

pub(crate) use self::clauses::{Feature, Target};
pub(crate) use self::draft::Draft;
pub(crate) use self::types::{literal, primitive, shaped};
pub use self::written::Written;
pub(crate) use self::written::{Kept, body_text};
