//! Model file formats: one module for each, reading and writing.

mod machines;

pub use machines::{MACHINE_FORMATS, MachineFile, MachineFormat};
