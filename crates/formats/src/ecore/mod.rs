//! Ecore, the metamodels of the Eclipse Modeling Framework.

mod annotations;
mod built_in;
mod features;
mod read;
mod write;

pub(crate) use self::annotations::{class_annotations, dependency_mark};
pub(crate) use self::built_in::{ECORE, data_type};
pub use self::read::read;
pub use self::write::write;
pub(crate) use self::write::{home_package, xml_name};
