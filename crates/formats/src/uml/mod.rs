//! The `.uml` files of Eclipse UML2 and Papyrus.

mod classifiers;
mod properties;
mod rules;

pub use self::classifiers::read;
