//! Just enough of the preprocessor's view of a file: its directives, names and parentheses.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

const COMMENT: &str = r"//(?:\\\r?\n|[^\n])*|/\*(?s:.*?)\*/";
const STRING: &str = r#""(?:\\(?s:.)|[^"\\\n])*""#;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let directive = format!(r"^(?:\xEF\xBB\xBF)?[ \t]*#(?:\\\r?\n|{COMMENT}|{STRING}|[^\n])*");
    let raw = r#"(?:u8|[uUL])?R"(?:\((?s:.*?)\)|\w+\((?s:.*?)\)\w+)""#;
    let rest = r"'(?:\\.|[^'\\\n])*'|[0-9][\w']*|\w+|[()]";
    Regex::new(&format!("(?m-u){directive}|{COMMENT}|{raw}|{STRING}|{rest}"))
        .expect("the pattern is valid")
});

pub(super) fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    TOKEN.find_iter(text.as_bytes()).map(|token| token.range())
}

pub(super) struct Directive {
    pub range: Range<usize>,
    /// Whether it starts, continues or ends an `#if`. Such directives part a file into regions.
    pub is_conditional: bool,
}

pub(super) fn directives(text: &str) -> Vec<Directive> {
    let directive = |range: Range<usize>| {
        let line = text[range.clone()].trim_start_matches(['\u{feff}', ' ', '\t']);
        let name = line.strip_prefix('#')?.trim_start();
        let is_conditional = ["if", "el", "endif"].iter().any(|start| name.starts_with(start));
        Some(Directive { range, is_conditional })
    };
    tokens(text).filter_map(directive).collect()
}

/// Where the parentheses open and close that follow right after `from`.
pub(super) fn parentheses(text: &str, from: usize) -> Option<(usize, usize)> {
    let rest = text[from..].trim_start();
    let (open, mut depth) = (rest.starts_with('(').then_some(text.len() - rest.len())?, 0);
    let closes = |token: &Range<usize>| {
        depth += i32::from(&rest[token.clone()] == "(") - i32::from(&rest[token.clone()] == ")");
        depth == 0
    };
    tokens(rest).find(closes).map(|close| (open, open + close.start))
}
