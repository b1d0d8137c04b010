//! A stream of tags and texts, each with its place.

use std::borrow::Cow;

use mutineer_syntax::wording::grouped;
use mutineer_syntax::{Diagnostic, Source, Span};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

/// Keeps the search for a repeated attribute linear.
const MOST_COMPARED: usize = 64;

pub(crate) enum Token<'s> {
    /// Its attributes are in [`Tokens::attributes`].
    Open(&'s str, Span),
    Close,
    Text(Cow<'s, str>),
}

pub(crate) struct Attribute<'s> {
    pub name: &'s str,
    pub value: Cow<'s, str>,
    pub span: Span,
}

pub(crate) struct Tokens<'s> {
    source: &'s Source,
    reader: Reader<&'s [u8]>,
    pub attributes: Vec<Attribute<'s>>,
    /// The names of the elements that are open.
    open: Vec<Span>,
    most_nested: usize,
    closes_next: bool,
    has_root: bool,
}

/// A name without its prefix.
pub(crate) fn local(name: &str) -> &str {
    split_prefix(name).map_or(name, |(_, local)| local)
}

/// Names are short, so a plain loop beats the library's search.
#[inline]
pub(crate) fn split_prefix(name: &str) -> Option<(&str, &str)> {
    name.bytes().position(|byte| byte == b':').map(|at| (&name[..at], &name[at + 1..]))
}

impl<'s> Tokens<'s> {
    pub fn new(source: &'s Source, most_nested: usize) -> Result<Self, Diagnostic> {
        if let Some(at) = source.damage() {
            let error = source
                .error((at..at).into(), "this text is not in the encoding that the file declares");
            return Err(error.hint("save the file as UTF-8, and say so in its first line"));
        }
        let reader = Reader::from_str(source.text());
        Ok(Tokens {
            source,
            reader,
            attributes: Vec::new(),
            open: Vec::new(),
            most_nested,
            closes_next: false,
            has_root: false,
        })
    }

    /// The reader hands out parts of the text itself.
    fn locate(&self, part: &[u8]) -> Span {
        let start = part.as_ptr().addr() - self.source.text().as_ptr().addr();
        (start..start + part.len()).into()
    }

    /// Where the last token ends.
    pub fn position(&self) -> Span {
        let at = self.source.text()[..self.reader.buffer_position() as usize].trim_end().len();
        (at..at).into()
    }

    fn malformed(&self, at: usize, reason: impl std::fmt::Display) -> Diagnostic {
        let at = self.source.text().floor_char_boundary(at);
        self.source
            .error((at..at).into(), format!("this is not well-formed XML: {reason}"))
            .hint("save the file again with the tool that made it")
    }

    fn unescaped(&self, text: Cow<'s, str>, span: Span) -> Result<Cow<'s, str>, Diagnostic> {
        let plain = quick_xml::escape::unescape(&text).map_err(|error| {
            self.source
                .error(span, format!("this cannot be read: {error}"))
                .hint("entities are not resolved; write the text itself, with `&amp;` for `&`")
        })?;
        Ok(plain.into_owned().into())
    }

    pub fn next(&mut self) -> Result<Option<Token<'s>>, Diagnostic> {
        loop {
            let event = match std::mem::take(&mut self.closes_next) {
                true => None,
                false => Some(self.reader.read_event().map_err(|error| {
                    self.malformed(self.reader.error_position() as usize, error)
                })?),
            };
            return Ok(Some(match event {
                Some(Event::Start(tag)) => self.open(&tag)?,
                Some(Event::Empty(tag)) => {
                    self.closes_next = true;
                    self.open(&tag)?
                }
                None | Some(Event::End(_)) => {
                    self.open.pop();
                    Token::Close
                }
                Some(Event::Text(text)) if !self.open.is_empty() => self.text(&text),
                Some(Event::CData(text)) => self.text(&text),
                Some(Event::GeneralRef(name)) => {
                    let span = self.locate(&name);
                    Token::Text(
                        self.unescaped(format!("&{};", self.source.slice(span)).into(), span)?,
                    )
                }
                Some(Event::Eof) => {
                    return match self.open.last() {
                        Some(&span) => Err(self
                            .source
                            .error(span, "this element is never closed")
                            .hint("the file may have been cut off")),
                        None if self.has_root => Ok(None),
                        None => Err(self.malformed(0, "it has no element")),
                    };
                }
                Some(_) => continue,
            }));
        }
    }

    fn text(&self, part: &[u8]) -> Token<'s> {
        let text = self.source.slice(self.locate(part));
        Token::Text(if text.contains('\r') {
            text.replace("\r\n", "\n").replace('\r', "\n").into()
        } else {
            text.into()
        })
    }

    fn open(&mut self, tag: &BytesStart) -> Result<Token<'s>, Diagnostic> {
        let (source, span) = (self.source, self.locate(tag.name().0));
        if self.open.is_empty() && std::mem::replace(&mut self.has_root, true) {
            return Err(self.malformed(span.start as usize, "it has a second root"));
        }
        if self.open.len() == self.most_nested {
            return Err(source
                .error(
                    span,
                    format!("elements are nested more than {} deep", grouped(self.most_nested)),
                )
                .hint("that is the limit"));
        }
        self.open.push(span);
        self.attributes.clear();
        // The library's own check for repeats allocates for each element.
        for attribute in tag.attributes().with_checks(false) {
            let attribute =
                attribute.map_err(|error| self.malformed(span.start as usize, error))?;
            let (name, span) =
                (source.slice(self.locate(attribute.key.0)), self.locate(&attribute.value));
            if self.attributes.iter().take(MOST_COMPARED).any(|earlier| earlier.name == name) {
                return Err(self.malformed(span.start as usize, format!("`{name}` is given twice")));
            }
            let mut value = Cow::Borrowed(source.slice(span));
            if value.bytes().fold(false, |found, byte| found | (byte < b' ') | (byte == b'&')) {
                value = self.unescaped(
                    value.replace("\r\n", " ").replace(['\r', '\n', '\t'], " ").into(),
                    span,
                )?;
            }
            self.attributes.push(Attribute { name, value, span });
        }
        Ok(Token::Open(source.slice(span), span))
    }
}
