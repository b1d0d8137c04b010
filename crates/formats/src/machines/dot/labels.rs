//! DOT's labels, as the learning tools write them: plain, record and HTML.

use html_escape::{decode_html_entities, encode_text};
use mutineer_syntax::names::canonical;

use super::parser::Value;
use crate::machines::label::Label;

/// The lines of a label, without escapes or tags.
fn lines(value: &Value) -> Vec<String> {
    let mut text = String::with_capacity(value.text.len());
    if value.is_html {
        let mut pieces = value.text.split('<');
        let unwrapped = |piece: &str| decode_html_entities(piece).replace(['\n', '\r'], " ");
        text += &unwrapped(pieces.next().unwrap_or_default());
        for (tag, after) in pieces.filter_map(|piece| piece.split_once('>')) {
            let tag = tag.to_ascii_lowercase();
            text.extend((tag.starts_with("br") || tag.starts_with("/tr")).then_some('\n'));
            text += &unwrapped(after);
        }
    } else {
        let mut chars = value.text.chars();
        while let Some(c) = chars.next() {
            text.push(match (c == '\\').then(|| chars.next()).flatten() {
                Some('n' | 'l' | 'r') => '\n',
                escaped => escaped.unwrap_or(c),
            });
        }
    }
    text.lines().map(canonical).filter(|line| !line.is_empty()).map(String::from).collect()
}

/// The transitions that one edge stands for.
pub(super) fn edge_labels(value: &Value) -> Vec<Label> {
    let lines = lines(value);
    let labels: Vec<_> = lines.iter().map(|line| Label::parse(line)).collect();
    let each_has_output = labels.iter().all(|label| label.output.is_some());
    let inputs = |list: &str, output: Option<&str>| {
        list.split('|').map(|input| Label::new(input, output)).collect()
    };
    let labels: Vec<Label> = match &lines[..] {
        [] => vec![Label::default()],
        [line] if value.is_html && line.contains('|') => {
            inputs(&labels[0].event, labels[0].output.as_deref())
        }
        [_] => labels,
        // LearnLib lists the inputs on one line, and the output that they share on the next.
        [list, output @ ..] if value.is_html && !each_has_output => {
            inputs(list, Some(&output.join(" ")))
        }
        _ if each_has_output => labels,
        _ if labels.iter().all(|label| label.output.is_none()) => {
            vec![Label { parts: lines.clone(), ..Label::parse(&lines.join(" ")) }]
        }
        _ => vec![Label::parse(&lines.join(" "))],
    };
    // An ε-transition has no event.
    let silent = |label: &Label| ["ε", "ϵ", "&epsilon;"].contains(&label.event.as_str());
    labels.into_iter().map(|label| if silent(&label) { Label::default() } else { label }).collect()
}

/// A node's label on one line, without a record's outer braces.
pub(super) fn node_label(id: &str, value: &Value) -> String {
    let named = Value { text: value.text.replace("\\N", id).into(), ..value.clone() };
    let text = lines(&named).join(" ");
    let fields = text.strip_prefix('{').and_then(|text| text.strip_suffix('}'));
    canonical(fields.filter(|fields| fields.contains('|')).unwrap_or(&text)).into_owned()
}

pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

pub(super) fn spell_id(id: &str) -> String {
    let word = id.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let plain =
        word && (id.parse::<u64>().is_ok() || id.starts_with(|c: char| !c.is_ascii_digit()));
    let keywords = ["node", "edge", "graph", "digraph", "subgraph", "strict"];
    if plain && !keywords.contains(&id.to_ascii_lowercase().as_str()) {
        return id.to_string();
    }
    format!("\"{}\"", id.replace('"', "\\\""))
}

pub(super) fn spell_edge_label(event: &str, output: Option<&str>) -> String {
    let plain = output.map_or(event.to_string(), |output| format!("{event}/{output}"));
    if Label::parse(&plain).event == event {
        return quoted(&plain);
    }
    format!("<{}>", encode_text(&Label::spell(event, output)))
}
