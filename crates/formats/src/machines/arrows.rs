//! The pieces of a line in a Mermaid or PlantUML state diagram: ids, decorations and arrows.

use mutineer_syntax::Snippet;
use mutineer_syntax::names::is_double_quote;

pub(super) const TERMINAL: &str = "[*]";

pub(super) struct Link<'a> {
    pub from: Snippet<'a>,
    pub to: Snippet<'a>,
    pub label: Option<Snippet<'a>>,
    pub hidden: bool,
}

pub(super) fn stereotype(text: &str) -> &str {
    let between = |open, close| Some(text.rsplit_once(open)?.1.split_once(close)?.0.trim());
    between("<<", ">>").or_else(|| between("[[", "]]")).unwrap_or_default()
}

/// Tags that only style a label.
const MARKUP: [&str; 14] = [
    "b", "i", "u", "s", "w", "em", "strong", "code", "small", "span", "font", "color", "size",
    "back",
];

/// A label without its line breaks and styling tags, in either notation.
pub(super) fn one_line(text: &str) -> String {
    let text = text.replace("\\n", " ");
    let mut pieces = text.split('<');
    let mut plain = pieces.next().unwrap_or_default().to_string();
    for piece in pieces {
        let tag = piece
            .trim_start_matches('/')
            .split([' ', ':', '/', '>'])
            .next()
            .unwrap_or_default()
            .to_lowercase();
        match piece.split_once('>') {
            Some((_, rest)) if tag == "br" => plain.extend([" ", rest]),
            Some((_, rest)) if MARKUP.contains(&tag.as_str()) => plain += rest,
            _ => plain.extend(["<", piece]),
        }
    }
    plain
}

fn in_id(c: char) -> bool {
    c.is_alphanumeric()
        || "_.$".contains(c)
        || !(c.is_ascii() || c.is_whitespace() || is_double_quote(c) || "—–→".contains(c))
}

pub(super) fn spell_id(id: &str) -> String {
    if id == TERMINAL || id.chars().all(in_id) { id.to_string() } else { format!("\"{id}\"") }
}

/// Whether a line goes on after its first word as an arrow would, well formed or not.
pub(crate) fn starts_like_an_arrow(line: Snippet) -> bool {
    endpoint(line).is_some_and(|(_, rest)| {
        let shaft = rest.split_while(|c| !c.is_whitespace()).0.text;
        shaft.starts_with("<-") || (shaft.starts_with(['-', '—', '–']) && shaft.contains('>'))
    })
}

fn quoted(text: Snippet) -> Option<(Snippet, Snippet)> {
    let mut quotes = text.text.match_indices(is_double_quote);
    let (end, mark) = quotes.next().filter(|&(at, _)| at == 0).and(quotes.next())?;
    Some((text.before(end + mark.len()), text.after(end + mark.len())))
}

/// A state's id or `[*]`, and what follows it and its decoration.
pub(super) fn endpoint(text: Snippet) -> Option<(Snippet, Snippet)> {
    if let Some((id, rest)) = quoted(text) {
        return Some((id, undecorated(rest)));
    }
    let mut length = text.split_while(in_id).0.text.len();
    let marks = if length == 0 { &[TERMINAL, "[H]", "[H*]"][..] } else { &["[H]", "[H*]"] };
    length += marks
        .iter()
        .find(|mark| text.text[length..].starts_with(**mark))
        .map_or(0, |mark| mark.len());
    (length > 0).then(|| (text.before(length), undecorated(text.after(length))))
}

/// Skips style classes, stereotypes, links and colours.
fn undecorated(mut text: Snippet) -> Snippet {
    loop {
        let closed = |open, close| Some(text.strip_prefix(open)?.split_once(close)?.1);
        let class =
            || Some(text.strip_prefix(":::")?.split_while(|c| c.is_alphanumeric() || c == '_').1);
        let colour = || {
            text.text
                .starts_with('#')
                .then(|| text.split_while(|c| !c.is_whitespace() && c != '{').1)
        };
        match closed("<<", ">>").or_else(|| closed("[[", "]]")).or_else(class).or_else(colour) {
            Some(rest) => text = rest,
            None => return text,
        }
    }
}

/// `A --> B : label`, with any of the arrows that PlantUML draws, such as `-left[#red]->`.
pub(super) fn link(line: Snippet) -> Option<Link> {
    let (left, rest) = endpoint(line)?;
    let shaft = |c: char| "-—–".contains(c);
    let (head, rest) = rest.split_while(|c| c == '<');
    let (dashes, mut rest) = rest.split_while(shaft);
    let mut hidden = false;
    let attached = |rest: Snippet| {
        !line.text[..(rest.span().start - line.span().start) as usize]
            .ends_with(char::is_whitespace)
    };
    while attached(rest) && !dashes.is_empty() {
        if let Some((style, after)) = rest
            .strip_prefix("[")
            .and_then(|rest| rest.split_once("]"))
            .filter(|(style, _)| style.text != "*")
        {
            hidden |= style.text.contains("hidden");
            rest = after;
        } else if let (word, after) = rest.split_while(|c| c.is_ascii_alphabetic())
            && after.text.starts_with(['-', '['])
            && ["up", "down", "left", "right"]
                .iter()
                .any(|way| way.starts_with(&word.text.to_lowercase()))
            && (!word.is_empty() || after.text.starts_with('-'))
        {
            rest = after.split_while(shaft).1;
        } else {
            break;
        }
    }
    let rest = if head.is_empty() { rest.strip_prefix(">")? } else { rest };
    let (right, rest) = endpoint(rest).filter(|_| !dashes.is_empty())?;
    let label = rest.strip_prefix(":");
    let (from, to) = if head.is_empty() { (left, right) } else { (right, left) };
    (label.is_some() || rest.is_empty()).then_some(Link { from, to, label, hidden })
}
