//! The class diagrams of Mermaid and PlantUML.

mod diagram;
mod lines;
mod members;
mod relations;
mod write;

pub use self::lines::{is_class_diagram, read};
pub use self::write::write;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Mermaid,
    PlantUml,
}
