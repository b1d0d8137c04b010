//! Model file formats: one module for each, reading and writing.

mod machines;
pub mod use_tool;

pub use machines::{MACHINE_FORMATS, MachineFile, MachineFormat};
