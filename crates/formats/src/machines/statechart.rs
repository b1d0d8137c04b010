//! The statements that Mermaid's and PlantUML's state diagrams share: states and arrows.

use mutineer_syntax::names::is_double_quote;
use mutineer_syntax::{Snippet, Span};

use super::draft::Draft;
use super::label::{Label, name};
use super::rewrite::Spelling;

pub(super) const TERMINAL: &str = "[*]";
pub(super) const INITIAL: &str = "initial";
pub(super) const FINAL: &str = "final";

pub(super) const fn spelling(comment: &'static str) -> Spelling {
    Spelling {
        transition: |from, to, event, output| {
            format!("{from} --> {to} : {}", Label::spell(event, output))
        },
        state: |id| format!("state \"{id}\" as {id}"),
        moore: None,
        comment,
        has_terminals: true,
    }
}

#[derive(Default)]
pub(super) struct Statechart {
    /// How many composite states are open. Their contents are skipped, as they are refused.
    nesting: usize,
    /// The ids that `<<start>>` and `<<end>>` made stand for `[*]`.
    terminals: Vec<String>,
}

struct Link<'a> {
    from: Snippet<'a>,
    to: Snippet<'a>,
    label: Option<Snippet<'a>>,
    hidden: bool,
}

impl Statechart {
    /// Whether the line starts with a state and an arrow, even if the state is spelt like a keyword.
    pub fn is_arrow(line: Snippet) -> bool {
        link(line).is_some()
    }

    pub fn statement(&mut self, line: Snippet, draft: &mut Draft) {
        if self.nesting > 0 || line.text == "{" {
            if self.nesting == 0 {
                refuse_nesting(line.span(), draft);
            }
            self.nesting += usize::from(line.text.ends_with('{'));
            self.nesting -= usize::from(line.text.starts_with('}'));
        } else if let Some(link) = link(line) {
            self.arrow(link, line.span(), draft);
        } else if let Some(rest) =
            line.after_keyword("state").filter(|r| !r.is_empty() && !r.text.starts_with(':'))
        {
            self.declaration(rest, line.span(), draft);
        } else if line.text.len() > 1 && line.text.chars().all(|c| c == '-' || c == '|') {
            let hint = "give each combination of the regions' states a state of its own, or test each region as its own machine";
            draft.refuse(line.span(), "parallel states are not supported", hint);
        } else {
            match endpoint(line) {
                Some((id, rest)) if id.text != TERMINAL => {
                    self.described(id, rest, line.span(), draft)
                }
                _ => refuse_unknown(line.span(), draft),
            }
        }
    }

    fn arrow(&self, link: Link, span: Span, draft: &mut Draft) {
        if link.hidden {
            return;
        }
        if [link.from, link.to]
            .iter()
            .any(|end| end.text.ends_with("[H]") || end.text.ends_with("[H*]"))
        {
            let hint =
                "draw a transition to each state that it may resume, each with its own event";
            return draft.refuse(span, "history states are not supported", hint);
        }
        let text = link.label.map_or("", |label| label.text);
        if text.contains("-->") && text.contains(';') {
            return draft.refuse(
                span,
                "this line holds two transitions",
                "put each on a line of its own",
            );
        }
        let label = Label::parse(&one_line(text));
        let is_terminal =
            |end: Snippet| end.text == TERMINAL || self.terminals.iter().any(|id| id == end.text);
        let (starts, ends) = (is_terminal(link.from), is_terminal(link.to));
        let mut state = |end: Snippet, pseudo: &str| {
            draft.state(if is_terminal(end) { pseudo } else { end.text }, end.span())
        };
        if label == Label::default() && starts != ends {
            let marked = state(if starts { link.to } else { link.from }, "");
            return if starts {
                draft.set_start(marked, span)
            } else {
                draft.states[marked].state.is_final = true
            };
        }
        let (from, to) = (state(link.from, INITIAL), state(link.to, FINAL));
        if starts {
            draft.set_start(from, span);
        }
        draft.states[to].state.is_final |= ends;
        draft.arrow(from, to, label, span);
    }

    /// What follows `state`: `id`, `"text" as id` or `id as "text"`, and then its decoration.
    fn declaration(&mut self, text: Snippet, span: Span, draft: &mut Draft) {
        let Some((first, rest)) = quoted(text).or_else(|| endpoint(text)) else {
            return refuse_unknown(span, draft);
        };
        let second =
            rest.after_keyword("as").and_then(|rest| quoted(rest).or_else(|| endpoint(rest)));
        let (id, alias, rest) = match second {
            Some((second, rest)) if second.text.starts_with(is_double_quote) => {
                (first, Some(second), rest)
            }
            Some((second, rest)) => (second, Some(first), rest),
            None => (first, None, rest),
        };
        let stereotype = stereotype(text.text).to_ascii_lowercase();
        if stereotype == "start" || stereotype == "end" {
            return self.terminals.push(id.text.to_string());
        }
        if let Some(hint) = pseudostate_hint(&stereotype) {
            return draft.refuse(
                span,
                format!("a `{stereotype}` state has no deterministic meaning here"),
                hint,
            );
        }
        if let Some(alias) =
            alias.map(|alias| name(&one_line(alias.text))).filter(|alias| *alias != id.text)
        {
            let state = draft.state(&name(id.text), id.span());
            draft.states[state].state.alias = Some(alias);
        }
        self.described(id, undecorated(rest), span, draft);
    }

    fn described(&mut self, id: Snippet, rest: Snippet, span: Span, draft: &mut Draft) {
        if rest.text.starts_with('{') && rest.text.replace(' ', "") != "{}" {
            self.nesting = usize::from(!rest.text.ends_with('}'));
            return refuse_nesting(span, draft);
        }
        if !rest.is_empty() && !rest.text.starts_with([':', '{']) {
            return refuse_unknown(span, draft);
        }
        draft.state(&name(id.text), id.span());
        let action = rest.strip_prefix(":").map(|text| Label::parse(text.text));
        let is_activity =
            |event: &str| ["entry", "exit", "do"].iter().any(|a| event.eq_ignore_ascii_case(a));
        if let Some(Label { event, output: Some(_) }) =
            action.filter(|action| !is_activity(&action.event))
        {
            let hint = format!("if it is one, write `{0} --> {0} : {event} / …`", id.text);
            draft.warn(
                span,
                "this is read as a description of the state, not as a transition",
                hint,
            );
        }
    }
}

fn refuse_nesting(span: Span, draft: &mut Draft) {
    let hint =
        "flatten it: move the inner states out, and draw each of its transitions from each of them";
    draft.refuse(span, "nested states are not supported", hint);
}

fn refuse_unknown(span: Span, draft: &mut Draft) {
    let hint = "a transition is `A --> B : event`, and a state's name has no spaces: `state \"long name\" as A`";
    draft.refuse(span, "expected a transition or a state on this line", hint);
}

fn pseudostate_hint(stereotype: &str) -> Option<&'static str> {
    Some(match stereotype {
        "choice" => {
            "draw a transition to each branch from the state before it, each with its own event"
        }
        "fork" | "join" => "give each combination of the parallel states a state of its own",
        "history" | "history*" => {
            "draw a transition to each state that it may resume, each with its own event"
        }
        "entrypoint" | "exitpoint" => {
            "flatten the nested state, and draw the transition to its real target"
        }
        _ => return None,
    })
}

fn stereotype(text: &str) -> &str {
    let between = |open, close| Some(text.rsplit_once(open)?.1.split_once(close)?.0.trim());
    between("<<", ">>").or_else(|| between("[[", "]]")).unwrap_or_default()
}

/// A label's line breaks, in either notation, as spaces.
fn one_line(text: &str) -> String {
    ["\\n", "<br>", "<br/>", "<br />"]
        .iter()
        .fold(text.to_string(), |text, mark| text.replace(mark, " "))
}

fn quoted(text: Snippet) -> Option<(Snippet, Snippet)> {
    let mut quotes = text.text.match_indices(is_double_quote);
    let (end, mark) = quotes.next().filter(|&(at, _)| at == 0).and(quotes.next())?;
    Some((text.before(end + mark.len()), text.after(end + mark.len())))
}

/// A state's id or `[*]`, and what follows it and its decoration.
fn endpoint(text: Snippet) -> Option<(Snippet, Snippet)> {
    let in_id = |c: char| {
        c.is_alphanumeric()
            || "_.$".contains(c)
            || !(c.is_ascii() || c.is_whitespace() || "—–→".contains(c))
    };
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
fn link(line: Snippet) -> Option<Link> {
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
