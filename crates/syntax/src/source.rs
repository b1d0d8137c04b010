//! A file's text, with its name and its lines.

use std::fmt;
use std::sync::Arc;

use crate::{Diagnostic, Snippet, Span};

/// The largest text file that is read.
pub const MAX_FILE_BYTES: usize = 256 << 20;

const SAVE_AS_UTF_8: &str = "save the file with the encoding UTF-8";

/// A named text. Cloning it is cheap.
#[derive(Clone)]
pub struct Source(Arc<Contents>);

struct Contents {
    name: String,
    text: String,
    line_starts: Vec<u32>,
}

/// Opens the files that a source refers to.
pub trait Resolver {
    /// `path` is as `from` writes it. One file always gets the same name.
    fn open(&self, from: &Source, path: &str) -> Result<Source, Diagnostic>;
}

/// A span together with the source that it is in.
#[derive(Clone, Debug)]
pub struct Location {
    pub source: Source,
    pub span: Span,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let text: String = text.into();
        let bytes = text.as_bytes();
        let ends_line = |at: &usize| {
            bytes[*at] == b'\n' || (bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'))
        };
        let mut line_starts = vec![0];
        line_starts.extend((0..bytes.len()).filter(ends_line).map(|at| at as u32 + 1));
        Source(Arc::new(Contents { name: name.into(), text, line_starts }))
    }

    /// Reads UTF-8, or UTF-16 that has a byte order mark. Other bytes become U+FFFD, which does no
    /// harm in a comment; readers pass names and strings to [`Source::require_readable`].
    pub fn decode(name: &str, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let text = encoding_rs::UTF_8.decode(bytes).0;
        if text.contains('\0') {
            return Err(Diagnostic::error(format!("{name} is not UTF-8 text")).hint(SAVE_AS_UTF_8));
        }
        Ok(Source::new(name, text))
    }

    pub fn require_readable(&self, text: &str, span: Span) -> Result<(), Diagnostic> {
        if text.contains(char::REPLACEMENT_CHARACTER) {
            return Err(self.error(span, "this text is not UTF-8").hint(SAVE_AS_UTF_8));
        }
        Ok(())
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn text(&self) -> &str {
        &self.0.text
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.0.text[span.range()]
    }

    /// The line that holds a byte, counted from 1.
    pub fn line_number(&self, offset: u32) -> usize {
        self.0.line_starts.partition_point(|&start| start <= offset)
    }

    /// A line, counted from 1, with its indentation and without its line end.
    pub fn line(&self, number: usize) -> Snippet<'_> {
        let Contents { text, line_starts, .. } = &*self.0;
        let start = line_starts[number - 1] as usize;
        let end = line_starts.get(number).map_or(text.len(), |&next| next as usize);
        Snippet::new(text[start..end].trim_end_matches(['\r', '\n']), start)
    }

    /// Every line that holds something, apart from the fences of a Markdown code block.
    pub fn filled_lines(&self) -> impl Iterator<Item = Snippet<'_>> + Clone {
        (1..=self.0.line_starts.len()).map(|number| self.line(number)).filter(|line| {
            let text = line.text.trim_start();
            !text.is_empty() && !text.starts_with("```")
        })
    }

    /// The line end that the file uses.
    pub fn newline(&self) -> &'static str {
        if self.text()[self.line(1).text.len()..].starts_with("\r\n") { "\r\n" } else { "\n" }
    }

    pub fn at(&self, span: Span) -> Location {
        Location { source: self.clone(), span }
    }

    pub fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.at(span))
    }

    pub fn warning(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::warning(message).at(self.at(span))
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Location {
    pub fn file(&self) -> &str {
        self.source.name()
    }

    pub fn line(&self) -> usize {
        self.source.line_number(self.span.start)
    }

    /// Counted in characters, from 1.
    pub fn column(&self) -> usize {
        let start = self.source.line(self.line()).span().start;
        self.source.slice(Span { start, end: self.span.start }).chars().count() + 1
    }

    pub fn text(&self) -> &str {
        self.source.slice(self.span)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file(), self.line())
    }
}
