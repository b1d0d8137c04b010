//! XML: its tokens, whole files as trees, references between files, and writing. No entity is
//! resolved, and nothing is fetched.

mod references;
mod tokens;
mod tree;
mod writer;

pub(crate) use self::references::{open_file, references_in};
pub(crate) use self::tokens::{Attribute, Token, Tokens, local, split_prefix};
pub(crate) use self::tree::{Forest, Node};
pub(crate) use self::writer::Writer;
