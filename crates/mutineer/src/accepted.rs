//! `.accepted` files: a line for each survivor that a user has accepted, with its id and the reason.

use std::path::Path;

use mutineer_syntax::{Diagnostics, Location, Snippet};

use crate::files::read_source;

pub struct Accepted {
    pub id: String,
    pub reason: String,
    pub location: Location,
}

pub fn read(path: &Path, diagnostics: &mut Diagnostics) -> Vec<Accepted> {
    let Some(source) = diagnostics.keep(read_source(path)) else { return Vec::new() };
    let lines = source
        .filled_lines()
        .map(Snippet::trim)
        .filter(|line| !line.text.starts_with('#'))
        .filter_map(|line| {
            let (id, reason) = line.split_while(|c| c.is_alphanumeric() || c == '-');
            let reason = reason.text.trim_start_matches([':', ',', ';', ' ', '\t']);
            let lacking = || {
                source
                    .error(line.span(), "expected a mutant's id, and the reason why it may survive")
                    .hint("`run --json` and `mutants` give the ids")
            };
            diagnostics.keep(
                (!id.is_empty() && !reason.is_empty())
                    .then(|| Accepted {
                        id: id.text.into(),
                        reason: reason.into(),
                        location: source.at(id.span()),
                    })
                    .ok_or_else(lacking),
            )
        });
    lines.collect()
}
