//! Mutation of source code: build once, run many.
//!
//! A [`Survey`] copies the project and lists its mutants. Judging one plainly means writing its
//! edit, building and testing. A language may add a shortcut, which must give the same verdict.

mod baseline;
mod bench;
mod c;
mod campaign;
mod ctest;
mod diff;
mod file;
mod job;
mod language;
mod mutation;
mod operators;
mod parallel;
mod plain;
mod project;
mod python;
mod round;
mod selection;
mod spelling;
mod suite;
mod survey;
mod tree;

pub use campaign::{Judging, Verdicts};
pub use diff::Changes;
pub use file::CodeFile;
pub use job::{Failure, Listener};
pub use language::is_source;
pub use mutation::Mutation;
pub use operators::OPERATORS;
pub use project::{Commands, Project};
pub use selection::Selection;
pub use survey::{Request, Survey};
