//! Model file formats: one module for each, reading and writing.

pub mod class_diagrams;
mod classes;
pub mod ecore;
mod machines;
pub mod merode;
mod plantuml;
pub mod uml;
pub mod use_tool;
pub mod xmi;
mod xml;

pub use classes::Written;
pub use machines::{MACHINE_FORMATS, MachineFile, MachineFormat};
