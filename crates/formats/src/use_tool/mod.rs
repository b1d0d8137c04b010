//! The files of USE, the UML-based Specification Environment: models, extra invariants, scripts
//! and test suites.

mod associations;
mod classes;
mod constraints;
mod imports;
mod model;
mod recorded;
mod rewrite;
mod script;
mod shell;
mod testsuite;

pub use constraints::with_invariants;
pub use imports::read_model;
pub use rewrite::Rewriter;
pub use script::{Script, Transcript};
pub use testsuite::{TestCase, TestSuite};
