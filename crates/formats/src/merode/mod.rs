//! The `.mxp` files in which MERLIN saves MERODE models.

mod behaviour;
mod life_cycle;
mod read;
mod write;

use std::io::{Cursor, Read};

use mutineer_syntax::Diagnostic;

pub use self::life_cycle::life_cycle;
pub use self::read::read;
pub use self::write::write;

/// The kinds of dependency, with the bounds that each gives the dependent's end.
const KINDS: [(&str, u32, Option<u32>); 4] = [
    ("OPTIONAL_1", 0, Some(1)),
    ("OPTIONAL_N", 0, None),
    ("MANDATORY_1", 1, Some(1)),
    ("MANDATORY_N", 1, None),
];

/// The model in an archive, which MERLIN saves together with pictures. Other bytes stay as they are.
pub fn unzipped(name: &str, bytes: Vec<u8>, most_bytes: usize) -> Result<Vec<u8>, Diagnostic> {
    if !bytes.starts_with(b"PK") {
        return Ok(bytes);
    }
    let damaged = |error: &dyn std::fmt::Display| {
        Diagnostic::error(format!("cannot unzip {name}: {error}")).hint("export the model again")
    };
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(&error))?;
    let models = archive
        .file_names()
        .filter(|inner| inner.to_lowercase().ends_with(".mxp") && !inner.starts_with("__MACOSX"));
    let [inner] = &models.map(String::from).collect::<Vec<_>>()[..] else {
        return Err(damaged(&"it does not hold exactly one .mxp file"));
    };
    let (entry, mut model) = (archive.by_name(inner).map_err(|error| damaged(&error))?, Vec::new());
    let limit = most_bytes as u64;
    if entry.size() > limit
        || entry.take(limit + 1).read_to_end(&mut model).map_err(|error| damaged(&error))?
            > most_bytes
    {
        return Err(Diagnostic::error(format!("{name} is too large when it is unzipped"))
            .hint(format!("the limit for a file is {} MiB", most_bytes >> 20)));
    }
    Ok(model)
}
