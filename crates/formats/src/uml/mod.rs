//! The `.uml` files of Eclipse UML2 and Papyrus.

mod classifiers;
mod properties;
mod rules;
mod write;

pub use self::classifiers::read;
pub use self::write::write;
