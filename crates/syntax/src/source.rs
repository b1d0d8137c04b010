//! A file's text, with its name and its lines.

use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, OnceLock};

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
    /// Large files are seldom asked for a line.
    line_starts: OnceLock<Vec<u32>>,
    annexes: Vec<Annex>,
    /// Whether some bytes were not in the encoding.
    is_damaged: bool,
}

/// A text from elsewhere that follows a source's own.
struct Annex {
    start: u32,
    file: String,
    first_line: usize,
}

/// Joins a file with texts that belong to it, such as the files that it refers to or the OCL in
/// its XML attributes. One span can then lie in any of them, and still names its true file and line.
pub struct Joined(Contents);

impl Joined {
    pub fn new(name: &str, text: impl Into<String>) -> Self {
        Joined(Contents {
            name: name.into(),
            text: text.into(),
            line_starts: OnceLock::new(),
            annexes: Vec::new(),
            is_damaged: false,
        })
    }

    pub fn add(&mut self, file: &str, first_line: usize, text: &str) -> Span {
        // A space keeps a carriage return at the end of one text from pairing with this line end.
        self.0.text.push_str(" \n");
        let start = self.0.text.len();
        self.0.annexes.push(Annex { start: start as u32, file: file.into(), first_line });
        self.0.text.push_str(text);
        (start..start + text.len()).into()
    }

    pub fn finish(self) -> Source {
        Source(Arc::new(self.0))
    }
}

/// Opens the files that a source refers to.
pub trait Resolver {
    /// `path` is as `from` writes it. One file always gets the same name.
    fn open(&self, from: &Source, path: &str) -> Result<Source, Diagnostic>;

    /// The paths, as `from` would write them, of the other files with an extension in its folder.
    fn beside(&self, _from: &Source, _extension: &str) -> Vec<String> {
        Vec::new()
    }
}

/// For a source that stands alone, such as an upload.
pub struct NoFiles;

impl Resolver for NoFiles {
    fn open(&self, _: &Source, path: &str) -> Result<Source, Diagnostic> {
        Err(Diagnostic::error(format!("no further file can be opened here, such as `{path}`"))
            .hint("put what the model needs into its own file"))
    }
}

/// A span together with the source that it is in.
#[derive(Clone, Debug)]
pub struct Location {
    pub source: Source,
    pub span: Span,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Joined::new(&name.into(), text).finish()
    }

    fn line_starts(&self) -> &[u32] {
        self.0.line_starts.get_or_init(|| {
            let bytes = self.text().as_bytes();
            let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
                .filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'));
            std::iter::once(0).chain(ends.map(|at| at as u32 + 1)).collect()
        })
    }

    /// Reads UTF-8, UTF-16 that has a byte order mark, or what an XML declaration names. Other
    /// bytes become U+FFFD, which does no harm in a comment; readers pass names and strings to
    /// [`Source::require_readable`].
    pub fn decode(name: &str, bytes: Vec<u8>) -> Result<Self, Diagnostic> {
        let encoding = declared_encoding(&bytes).unwrap_or(encoding_rs::UTF_8).output_encoding();
        let (text, _, is_damaged) = encoding.decode(&bytes);
        let text = match text {
            Cow::Borrowed(text) if text.len() == bytes.len() => {
                String::from_utf8(bytes).unwrap_or_default()
            }
            text => text.into_owned(),
        };
        if text.contains('\0') {
            return Err(Diagnostic::error(format!("{name} is not UTF-8 text")).hint(SAVE_AS_UTF_8));
        }
        Ok(Source(Arc::new(Contents { is_damaged, ..Joined::new(name, text).0 })))
    }

    /// Where the first bytes were that could not be decoded.
    pub fn damage(&self) -> Option<usize> {
        self.0.is_damaged.then(|| self.text().find(char::REPLACEMENT_CHARACTER))?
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
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// A line, counted from 1, with its indentation and without its line end.
    pub fn line(&self, number: usize) -> Snippet<'_> {
        let (text, line_starts) = (self.text(), self.line_starts());
        let start = line_starts[number - 1] as usize;
        let end = line_starts.get(number).map_or(text.len(), |&next| next as usize);
        Snippet::new(text[start..end].trim_end_matches(['\r', '\n']), start)
    }

    /// Every line that holds something, apart from the fences of a Markdown code block.
    pub fn filled_lines(&self) -> impl Iterator<Item = Snippet<'_>> + Clone {
        (1..=self.line_starts().len()).map(|number| self.line(number)).filter(|line| {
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

fn declared_encoding(bytes: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    let declaration = bytes.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    let mut parts = declaration.split(|byte| b"\"'".contains(byte));
    parts.find(|part| part.trim_ascii_start().starts_with(b"encoding"))?;
    encoding_rs::Encoding::for_label(parts.next()?)
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Location {
    fn annex(&self) -> Option<&Annex> {
        let annexes = &self.source.0.annexes;
        annexes[..annexes.partition_point(|annex| annex.start <= self.span.start)].last()
    }

    pub fn file(&self) -> &str {
        self.annex().map_or(self.source.name(), |annex| &annex.file)
    }

    /// The whole line on which it starts.
    pub(crate) fn snippet(&self) -> Snippet<'_> {
        self.source.line(self.source.line_number(self.span.start))
    }

    pub fn line(&self) -> usize {
        let line = self.source.line_number(self.span.start);
        self.annex()
            .map_or(line, |annex| line - self.source.line_number(annex.start) + annex.first_line)
    }

    /// Counted in characters, from 1.
    pub fn column(&self) -> usize {
        let start = self.snippet().span().start;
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
