//! What a subject that is source code adds to its report.

use std::collections::BTreeMap;

use mutineer_analysis::{Counts, Mutant};
use mutineer_syntax::{Source, Span, TextEdit};
use serde::Serialize;

use crate::Report;

pub trait Textual: Sync {
    fn listings(&self) -> Vec<Listed<'_>>;

    /// The position of a mutant's file among the listings, and its edit there.
    fn edit(&self, mutant: Mutant) -> (usize, &TextEdit);

    /// The name and extent of the function around a site; no name outside functions.
    fn function(&self, site: usize) -> (&str, Span);
}

pub struct Listed<'a> {
    pub source: &'a Source,
    pub language: &'static str,
}

#[derive(Serialize)]
pub(crate) struct FunctionRow<'a> {
    pub name: &'a str,
    pub file: &'a str,
    pub line: usize,
    #[serde(flatten)]
    pub counts: Counts,
    pub score: f64,
}

/// The functions that have mutants, in the order of their files.
pub(crate) fn function_rows<'a>(report: &Report, text: &'a dyn Textual) -> Vec<FunctionRow<'a>> {
    let mut functions: BTreeMap<_, Counts> = BTreeMap::new();
    for site in &report.summary().sites {
        let (name, span) = text.function(site.site);
        let operators = 0..report.subject().operators().len();
        let mut used =
            operators.filter(|&operator| report.subject().mutant_count(site.site, operator) > 0);
        let Some(operator) = used.next() else { continue };
        let (file, _) = text.edit(Mutant { site: site.site, operator, index: 0 });
        *functions.entry((file, span.start, name)).or_default() += site.counts;
    }
    let listings = text.listings();
    let row = |((file, start, name), counts): ((usize, u32, &'a str), Counts)| {
        let source = listings[file].source;
        FunctionRow {
            name,
            file: source.name(),
            line: source.line_number(start),
            counts,
            score: counts.score(),
        }
    };
    functions.into_iter().map(row).collect()
}

/// A line and a column, both from 1. Columns count UTF-16 units, as JavaScript and SARIF do.
pub(crate) fn position(source: &Source, offset: u32) -> (usize, usize) {
    let line = source.line_number(offset);
    let before = source.slice(Span { start: source.line(line).span().start, end: offset });
    (line, before.encode_utf16().count() + 1)
}
