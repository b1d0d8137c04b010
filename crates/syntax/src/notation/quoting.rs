//! Names in double quotes, and separators that do not count inside quotes or brackets.

use std::borrow::Cow;

use crate::Snippet;
use crate::names::{canonical, is_double_quote};

/// Words with a meaning of their own; a name that is spelt like one is quoted.
const RESERVED: [&str; 8] =
    ["error", "accept", "reject", "success", "failure", "valid", "violates", "test"];

/// A name as a test file spells it.
pub fn quote(name: &str) -> Cow<'_, str> {
    let plain = !name.is_empty()
        && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        && !RESERVED.iter().any(|word| word.eq_ignore_ascii_case(name));
    if plain {
        return Cow::Borrowed(name);
    }
    Cow::Owned(format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"")))
}

/// The canonical name that a bare or quoted text stands for.
pub fn unquote(text: &str) -> Cow<'_, str> {
    let quoted = text.strip_prefix(is_double_quote).and_then(|t| t.strip_suffix(is_double_quote));
    let Some(inner) = quoted else { return canonical(text) };
    if !inner.contains('\\') {
        return canonical(inner);
    }
    let mut name = String::new();
    let mut chars = inner.chars().peekable();
    while let Some(c) = chars.next() {
        let escaped = chars.next_if(|&next| c == '\\' && (next == '\\' || is_double_quote(next)));
        name.push(escaped.unwrap_or(c));
    }
    Cow::Owned(canonical(&name).into_owned())
}

/// Follows quotes and brackets through a text, one character at a time.
#[derive(Default)]
pub(super) struct Nesting {
    pub quoted: bool,
    pub depth: usize,
    /// Inside a string in single quotes, which opens only where a parameter starts.
    pub in_string: bool,
    starts_parameter: bool,
    escaped: bool,
}

impl Nesting {
    pub fn pass(&mut self, c: char) {
        let starts_parameter = self.starts_parameter;
        self.starts_parameter = matches!(c, '(' | '{')
            || (c == ',' && self.depth > 0)
            || (starts_parameter && c.is_whitespace());
        match c {
            _ if self.escaped => self.escaped = false,
            '\\' => self.escaped = self.quoted || self.in_string,
            '\'' | '‘' | '’' if !self.quoted => {
                self.in_string = !self.in_string && starts_parameter
            }
            _ if self.in_string => {}
            _ if is_double_quote(c) => self.quoted = !self.quoted,
            _ if self.quoted => {}
            '(' | '[' | '{' => self.depth += 1,
            ')' | ']' | '}' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
    }
}

/// Splits at the first of `separators` that is outside quotes and brackets.
pub fn split_outside<'a>(
    snippet: Snippet<'a>,
    separators: &[&str],
) -> Option<(Snippet<'a>, Snippet<'a>)> {
    split_from(Nesting::default(), snippet, separators)
}

/// Splits the parameters that stand between two brackets at the first comma.
pub fn split_parameter(snippet: Snippet) -> Option<(Snippet, Snippet)> {
    split_from(Nesting { starts_parameter: true, ..Nesting::default() }, snippet, &[","])
}

fn split_from<'a>(
    mut nesting: Nesting,
    snippet: Snippet<'a>,
    separators: &[&str],
) -> Option<(Snippet<'a>, Snippet<'a>)> {
    for (at, c) in snippet.text.char_indices() {
        if !nesting.quoted && !nesting.in_string && nesting.depth == 0 && !c.is_ascii_alphanumeric()
        {
            let rest = &snippet.text[at..];
            if let Some(separator) = separators.iter().find(|s| rest.starts_with(**s)) {
                return Some((snippet.before(at), snippet.after(at + separator.len())));
            }
        }
        nesting.pass(c);
    }
    None
}

/// What the bracket at the start holds, and what follows `close`.
pub fn split_bracket<'a>(snippet: Snippet<'a>, close: &str) -> Option<(Snippet<'a>, Snippet<'a>)> {
    let mut nesting = Nesting::default();
    let (at, _) = snippet.text.char_indices().find(|&(_, c)| {
        nesting.pass(c);
        nesting.depth == 0
    })?;
    Some((snippet.before(at).after(1), snippet.after(at).strip_prefix(close)?))
}

/// Whether every quote and bracket that opens also closes.
pub fn is_balanced(text: &str) -> bool {
    let mut nesting = Nesting::default();
    text.chars().for_each(|c| nesting.pass(c));
    !nesting.quoted && nesting.depth == 0
}
