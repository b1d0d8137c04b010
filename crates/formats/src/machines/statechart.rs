//! The statements that Mermaid's and PlantUML's state diagrams share: states and arrows.

use mutineer_syntax::names::is_double_quote;
use mutineer_syntax::{Snippet, Span};

use super::arrows::{Link, TERMINAL, endpoint, link, one_line, spell_id, stereotype};
use super::draft::Draft;
use super::label::{Label, name};
use super::rewrite::Spelling;

pub(super) const INITIAL: &str = "initial";
pub(super) const FINAL: &str = "final";

pub(super) const fn spelling(comment: &'static str) -> Spelling {
    Spelling {
        transition: |from, to, event, output| {
            format!("{} --> {} : {}", spell_id(from), spell_id(to), Label::spell(event, output))
        },
        state: spell_id,
        start: |id| format!("{TERMINAL} --> {}", spell_id(id)),
        moore: None,
        comment,
        has_terminals: true,
    }
}

#[derive(Default)]
pub(super) struct Statechart {
    /// How many composite states are open. Their contents are skipped, as they are refused.
    nesting: usize,
    /// The open composite state, until it is known to hold something.
    composite: Option<Span>,
    /// The ids that `<<start>>` made stand for `[*]`.
    starts: Vec<String>,
    /// The ids of floating notes, which lines may link to.
    pub notes: Vec<String>,
    /// For `initial` and for `final`, how the file brings it in.
    terminals: [TerminalUse; 2],
}

#[derive(Default)]
struct TerminalUse {
    by_label: bool,
    by_mark: bool,
    by_name: Option<Span>,
}

impl Statechart {
    /// Refuses a state of the user's own that would silently become one with `[*]`.
    pub fn finish(&self, draft: &mut Draft) {
        let marks = [format!("{TERMINAL} --> {INITIAL}"), format!("{FINAL} --> {TERMINAL}")];
        for ((name, mark), used) in [INITIAL, FINAL].iter().zip(marks).zip(&self.terminals) {
            if let Some(span) = used.by_name.filter(|_| used.by_label && !used.by_mark) {
                let message =
                    format!("`{name}` is also the name that a labelled `{TERMINAL}` gets");
                draft.refuse(
                    span,
                    message,
                    format!("rename this state or, if the two are one, add the line `{mark}`"),
                );
            }
        }
        if let Some(span) = self.composite {
            refuse_nesting(span, draft);
        }
    }

    /// Refuses a line that holds a transition after a `;`, where it would be lost.
    pub fn is_crowded(line: Snippet, draft: &mut Draft) -> bool {
        let crowded =
            line.text.split(';').skip(1).any(|rest| link(Snippet::new(rest, 0).trim()).is_some());
        if crowded {
            draft.refuse(
                line.span(),
                "this line holds two statements",
                "put each on a line of its own",
            );
        }
        crowded
    }

    fn state(&mut self, id: Snippet, draft: &mut Draft) -> usize {
        let id = (name(id.text), id.span());
        if let Some(which) = [INITIAL, FINAL].iter().position(|name| *name == id.0) {
            self.terminals[which].by_name.get_or_insert(id.1);
        }
        draft.state(&id.0, id.1)
    }

    pub fn statement(&mut self, line: Snippet, draft: &mut Draft) {
        let is_note = |word: &str| self.notes.iter().any(|note| note == word);
        if self.nesting > 0 || line.text == "{" {
            let opened = if self.nesting == 0 { Some(line.span()) } else { self.composite.take() };
            opened
                .filter(|_| line.text != "}")
                .into_iter()
                .for_each(|span| refuse_nesting(span, draft));
            self.nesting += usize::from(line.text.ends_with('{'));
            self.nesting -= usize::from(line.text.starts_with('}'));
        } else if !line.text.contains(':')
            && line.text.split(|c: char| c.is_whitespace() || ".-<>".contains(c)).any(is_note)
        {
            // A line to or from a note is no transition.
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

    fn arrow(&mut self, link: Link, span: Span, draft: &mut Draft) {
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
        let label = Label::parse(&one_line(text));
        let is_terminal =
            |end: Snippet| end.text == TERMINAL || self.starts.iter().any(|id| id == end.text);
        let (starts, ends) = (is_terminal(link.from), is_terminal(link.to));
        if label == Label::default() && starts != ends {
            let (marked, pseudo) = if starts { (link.to, INITIAL) } else { (link.from, FINAL) };
            self.terminals[usize::from(ends)].by_mark |= marked.text == pseudo;
            let marked = self.state(marked, draft);
            return if starts {
                draft.set_start(marked, span)
            } else {
                draft.states[marked].state.is_final = true
            };
        }
        self.terminals[0].by_label |= starts;
        self.terminals[1].by_label |= ends;
        let from = if starts {
            draft.state(INITIAL, link.from.span())
        } else {
            self.state(link.from, draft)
        };
        let to = if ends { draft.state(FINAL, link.to.span()) } else { self.state(link.to, draft) };
        if starts {
            draft.set_start(from, span);
        }
        draft.states[to].state.is_final |= ends;
        draft.arrow(from, to, label, span);
    }

    /// What follows `state`: `id`, `"text" as id` or `id as "text"`, and then its decoration.
    fn declaration(&mut self, text: Snippet, span: Span, draft: &mut Draft) {
        let Some((first, rest)) = endpoint(text) else {
            return refuse_unknown(span, draft);
        };
        let second = rest.after_keyword("as").and_then(endpoint);
        let (id, alias, rest) = match second {
            Some((second, rest)) if second.text.starts_with(is_double_quote) => {
                (first, Some(second), rest)
            }
            Some((second, rest)) => (second, Some(first), rest),
            None => (first, None, rest),
        };
        let stereotype = stereotype(text.text).to_ascii_lowercase();
        if stereotype == "start" {
            return self.starts.push(id.text.to_string());
        }
        if stereotype == "end" {
            let state = self.state(id, draft);
            draft.states[state].state.is_final = true;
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
            let state = self.state(id, draft);
            draft.states[state].state.alias = Some(alias);
        }
        self.described(id, rest, span, draft);
    }

    fn described(&mut self, id: Snippet, rest: Snippet, span: Span, draft: &mut Draft) {
        if rest.text.starts_with('{') && rest.text.replace(' ', "") != "{}" {
            self.nesting = usize::from(!rest.text.ends_with('}'));
            self.composite = Some(span).filter(|_| self.nesting > 0);
            if self.nesting == 0 {
                refuse_nesting(span, draft);
            }
        }
        if !rest.is_empty() && !rest.text.starts_with([':', '{']) {
            return refuse_unknown(span, draft);
        }
        self.state(id, draft);
        let action = rest.strip_prefix(":").map(|text| Label::parse(text.text));
        let is_activity =
            |event: &str| ["entry", "exit", "do"].iter().any(|a| event.eq_ignore_ascii_case(a));
        if let Some(Label { event, output: Some(_), .. }) =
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
    let hint = "a transition is `A --> B : event`, and a state's name has no spaces or dashes: `state \"long name\" as A`";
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
