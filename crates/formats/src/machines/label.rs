//! What the text on an arrow means: `event` or `event / output`.

use mutineer_syntax::Snippet;
use mutineer_syntax::names::{canonical, is_double_quote};
use mutineer_syntax::notation::{is_balanced, split_outside};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Label {
    /// Empty if the arrow has no label.
    pub event: String,
    /// Empty after a `/` that nothing follows.
    pub output: Option<String>,
    /// The events that this one stands for if it is a list, which is not certain.
    pub parts: Vec<String>,
}

impl Label {
    pub fn new(event: &str, output: Option<&str>) -> Label {
        let event = name(event);
        let commas = if event.contains(',') { comma_list(&event) } else { Vec::new() };
        let parts = if commas.len() > 1 {
            commas
        } else if event.contains(" | ") {
            event.split(" | ").collect()
        } else {
            Vec::new()
        };
        Label {
            parts: parts.into_iter().map(String::from).collect(),
            event,
            output: output.map(name),
        }
    }

    /// Splits at the first `/` outside quotes and brackets.
    pub fn parse(text: &str) -> Label {
        let text = Snippet::new(without_quotes(text.trim()), 0);
        let parts = split_outside(text, &["/"])
            .or_else(|| text.split_once("/").filter(|_| !is_balanced(text.text)));
        match parts {
            Some((event, output)) => Label::new(event.text, Some(output.text)),
            None => Label::new(text.text, None),
        }
    }

    /// The text that `parse` reads as this label.
    pub fn spell(event: &str, output: Option<&str>) -> String {
        let plain = output.map_or(event.to_string(), |output| format!("{event} / {output}"));
        if Label::parse(&plain).event == event {
            return plain;
        }
        format!("\"{event}\" / {}", output.unwrap_or_default())
    }
}

/// The items of a list with commas; those inside quotes and brackets do not count.
pub(super) fn comma_list(text: &str) -> Vec<&str> {
    let (mut items, mut rest) = (Vec::new(), Snippet::new(text, 0).trim());
    while let Some((item, after)) = split_outside(rest, &[","]) {
        items.push(item.text);
        rest = after;
    }
    items.push(rest.text);
    items
}

pub(super) fn name(text: &str) -> String {
    canonical(without_quotes(text.trim())).into_owned()
}

fn without_quotes(text: &str) -> &str {
    let inner = text.strip_prefix(is_double_quote).and_then(|t| t.strip_suffix(is_double_quote));
    inner.filter(|inner| !inner.contains(is_double_quote)).unwrap_or(text)
}
