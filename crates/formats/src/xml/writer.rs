//! Writes indented XML, in which every value stays text.

use std::fmt::{Display, Write};

/// A file that is nested deeper must not grow with the square of that.
const MOST_INDENTED: usize = 40;

pub(crate) struct Writer {
    text: String,
    open: Vec<String>,
    /// Whether the last start tag still takes attributes.
    is_in_tag: bool,
}

struct Escaping<'a>(&'a mut String);

impl Write for Escaping<'_> {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        for c in text.chars() {
            match c {
                '&' => self.0.push_str("&amp;"),
                '<' => self.0.push_str("&lt;"),
                '>' => self.0.push_str("&gt;"),
                '"' => self.0.push_str("&quot;"),
                ..' ' | char::REPLACEMENT_CHARACTER => write!(self.0, "&#x{:X};", c as u32)?,
                _ => self.0.push(c),
            }
        }
        Ok(())
    }
}

impl Writer {
    pub fn new() -> Self {
        Writer {
            text: r#"<?xml version="1.0" encoding="UTF-8"?>"#.into(),
            open: Vec::new(),
            is_in_tag: false,
        }
    }

    fn start_line(&mut self) {
        self.text.extend(std::mem::take(&mut self.is_in_tag).then_some('>'));
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n("  ", self.open.len().min(MOST_INDENTED)));
    }

    pub fn open(&mut self, tag: &str) -> &mut Self {
        self.start_line();
        self.text.extend(["<", tag]);
        self.open.push(tag.into());
        self.is_in_tag = true;
        self
    }

    pub fn set(&mut self, name: &str, value: impl Display) -> &mut Self {
        self.text.extend([" ", name, "=\""]);
        _ = write!(Escaping(&mut self.text), "{value}");
        self.text.push('"');
        self
    }

    pub fn set_if(&mut self, condition: bool, name: &str, value: impl Display) -> &mut Self {
        if condition { self.set(name, value) } else { self }
    }

    pub fn close(&mut self) -> &mut Self {
        let tag = self.open.pop().unwrap_or_default();
        if std::mem::take(&mut self.is_in_tag) {
            self.text.push_str("/>");
        } else {
            self.start_line();
            self.text.extend(["</", &tag, ">"]);
        }
        self
    }

    /// An element that holds only text.
    pub fn leaf(&mut self, tag: &str, text: impl Display) -> &mut Self {
        self.start_line();
        self.text.extend(["<", tag, ">"]);
        _ = write!(Escaping(&mut self.text), "{text}");
        self.text.extend(["</", tag, ">"]);
        self
    }

    pub fn finish(mut self) -> String {
        while !self.open.is_empty() {
            self.close();
        }
        self.text + "\n"
    }
}
