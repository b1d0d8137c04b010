//! Places in a source text.

use std::ops::Range;

/// A range of bytes in one source.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    serde::Deserialize,
)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn shifted(self, offset: u32) -> Span {
        Span { start: self.start + offset, end: self.end + offset }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Span { start: range.start as u32, end: range.end as u32 }
    }
}

/// A piece of a source that remembers its place however it is cut. Every cut trims white space.
#[derive(Clone, Copy, Debug)]
pub struct Snippet<'a> {
    pub text: &'a str,
    start: usize,
}

impl<'a> Snippet<'a> {
    pub fn new(text: &'a str, start: usize) -> Self {
        Snippet { text, start }
    }

    pub fn span(self) -> Span {
        (self.start..self.start + self.text.len()).into()
    }

    pub fn is_empty(self) -> bool {
        self.text.is_empty()
    }

    pub fn trim(self) -> Self {
        let rest = self.text.trim_start();
        Snippet { text: rest.trim_end(), start: self.start + self.text.len() - rest.len() }
    }

    pub fn before(self, offset: usize) -> Self {
        Snippet { text: &self.text[..offset], start: self.start }.trim()
    }

    pub fn after(self, offset: usize) -> Self {
        Snippet { text: &self.text[offset..], start: self.start + offset }.trim()
    }

    pub fn split_once(self, separator: &str) -> Option<(Self, Self)> {
        let at = self.text.find(separator)?;
        Some((self.before(at), self.after(at + separator.len())))
    }

    /// The longest start whose characters all pass `test`, and the rest.
    pub fn split_while(self, test: impl Fn(char) -> bool) -> (Self, Self) {
        let at = self.text.find(|c| !test(c)).unwrap_or(self.text.len());
        (self.before(at), self.after(at))
    }

    pub fn strip_prefix(self, prefix: &str) -> Option<Self> {
        self.text.starts_with(prefix).then(|| self.after(prefix.len()))
    }

    pub fn strip_suffix(self, suffix: &str) -> Option<Self> {
        self.text.strip_suffix(suffix).map(|rest| self.before(rest.len()))
    }

    /// What follows `keyword`, if the text starts with it as whole words in any letter case.
    pub fn after_keyword(self, keyword: &str) -> Option<Self> {
        keyword.split(' ').try_fold(self, |snippet, word| {
            let (head, rest) = snippet.text.split_at_checked(word.len())?;
            let whole = !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_');
            (whole && head.eq_ignore_ascii_case(word)).then(|| snippet.after(word.len()))
        })
    }
}
