//! Writes a mutant as an edit of its machine's file, so that comments and layout stay.

use mutineer_state_machines::{Machine, Transition};
use mutineer_syntax::notation::quote;
use mutineer_syntax::{Span, TextEdit, apply_edits};
use rustc_hash::FxHashSet;

use super::MachineFormat;
use super::arrows::TERMINAL;
use super::draft::EVENTS_MARK;
use super::statechart::{FINAL, INITIAL};

/// How a format writes each statement. States are given by their ids.
pub(super) struct Spelling {
    /// Source, target, event and output.
    pub transition: fn(&str, &str, &str, Option<&str>) -> String,
    pub state: fn(&str) -> String,
    pub start: fn(&str) -> String,
    pub moore: Option<MooreSpelling>,
    pub comment: &'static str,
    /// Whether `[*]` stands for the states `initial` and `final`. Otherwise a state takes on the
    /// defaults that hold where it is first mentioned.
    pub has_terminals: bool,
}

#[derive(Clone, Copy)]
pub(super) struct MooreSpelling {
    /// A state's label, from its name and output.
    pub label: fn(&str, &str) -> String,
    /// A statement that gives the state with an id a label.
    pub statement: fn(&str, &str) -> String,
}

/// Where one transition is written. Several may share a span.
pub(super) struct Statement {
    pub span: Span,
    pub state: usize,
    pub event: usize,
}

pub(super) struct Outline {
    pub statements: Vec<Statement>,
    /// For each state, its id in the file and where its label is.
    pub ids: Vec<(String, Option<Span>)>,
    /// The events in lists such as `a, b`, which are lists only while each event is known.
    pub listed: FxHashSet<String>,
    /// The statement that marks the start.
    pub start: Span,
    pub edge_defaults: bool,
    pub end: u32,
}

pub(super) struct Rewriter<'a> {
    pub machine: &'a Machine,
    pub format: &'a MachineFormat,
    pub outline: &'a Outline,
}

impl Rewriter<'_> {
    pub fn mutant_text(&self, mutant: &Machine) -> String {
        let machine = self.machine;
        let is_new = |new: &Transition| machine.transition(new.state, new.event).is_none();
        let mut added: Vec<_> = mutant.transitions().filter(is_new).collect();
        let changed = |s: &Statement| {
            machine.transition(s.state, s.event) != mutant.transition(s.state, s.event)
        };
        let mut edits = Vec::new();
        for group in self.outline.statements.chunk_by(|a, b| a.span == b.span) {
            if !group.iter().any(changed) {
                continue;
            }
            let span = group[0].span;
            let mut here: Vec<_> =
                group.iter().filter_map(|s| mutant.transition(s.state, s.event)).collect();
            here.append(&mut added);
            let mentioned_later =
                |t: &mut Transition| machine.states()[t.target].span.start > span.end;
            added.extend(
                here.extract_if(.., |t| !self.format.spelling.has_terminals && mentioned_later(t)),
            );
            let mut lines = self.lost_states(span, &here, mutant);
            if span == self.outline.start && !self.format.spelling.has_terminals {
                lines.push((self.format.spelling.start)(self.id(machine.start())));
            }
            lines.extend(here.iter().map(|&transition| self.spell(transition)));
            edits.push(self.replace(span, &lines));
        }
        let mut appended: Vec<_> = added.iter().map(|&transition| self.spell(transition)).collect();
        self.change_state_outputs(mutant, &mut edits, &mut appended);
        appended.extend(self.lost_terminals(mutant));
        appended.extend(self.lost_events(mutant));
        edits.extend((!appended.is_empty()).then(|| self.append(&appended)));
        apply_edits(machine.source().text(), edits)
    }

    fn id(&self, state: usize) -> &str {
        &self.outline.ids[state].0
    }

    fn is_initial(&self, state: usize) -> bool {
        self.format.spelling.has_terminals
            && state == self.machine.start()
            && self.id(state) == INITIAL
    }

    fn is_final(&self, state: usize) -> bool {
        self.format.spelling.has_terminals
            && self.machine.states()[state].is_final
            && self.id(state) == FINAL
    }

    fn spell(&self, Transition { state, event, target, output }: Transition) -> String {
        let from = if self.is_initial(state) { TERMINAL } else { self.id(state) };
        let to = if self.is_final(target) { TERMINAL } else { self.id(target) };
        let output = output.map(|output| self.machine.output_name(output));
        let text =
            (self.format.spelling.transition)(from, to, self.machine.event_name(event), output);
        if self.outline.edge_defaults {
            format!("{{ edge [style=solid, dir=forward] {text} }}")
        } else {
            text
        }
    }

    /// Declarations of the states that only the statement at `span` brought in.
    fn lost_states(&self, span: Span, kept: &[Transition], mutant: &Machine) -> Vec<String> {
        let first_here = |state: &usize| {
            span.range().contains(&(self.machine.states()[*state].span.start as usize))
        };
        let mentioned = |state: usize| {
            let touches = |t: &Transition| t.state == state || t.target == state;
            kept.iter().any(touches)
                || (self.format.spelling.has_terminals && mutant.transitions().any(|t| touches(&t)))
        };
        let lost = (0..self.outline.ids.len()).filter(first_here);
        lost.filter(|&state| !mentioned(state) && !self.is_initial(state) && !self.is_final(state))
            .map(|state| (self.format.spelling.state)(self.id(state)))
            .collect()
    }

    /// The marks of `initial` and `final`, where no transition carries them any more or where one
    /// now calls them by name.
    fn lost_terminals(&self, mutant: &Machine) -> impl Iterator<Item = String> {
        let gone = |machine: &Machine, other: &Machine, uses: &dyn Fn(Transition) -> bool| {
            machine.transitions().any(uses) && !other.transitions().any(uses)
        };
        let needs_mark = |carries: &dyn Fn(Transition) -> bool,
                          names: &dyn Fn(Transition) -> bool| {
            gone(self.machine, mutant, carries)
                || gone(mutant, self.machine, carries)
                || gone(mutant, self.machine, names)
        };
        let initial = needs_mark(&|t| self.is_initial(t.state), &|t| self.is_initial(t.target))
            .then(|| (self.format.spelling.start)(INITIAL));
        let last = needs_mark(&|t| self.is_final(t.target), &|t| self.is_final(t.state))
            .then(|| format!("{FINAL} --> {TERMINAL}"));
        initial.into_iter().chain(last)
    }

    fn lost_events(&self, mutant: &Machine) -> Option<String> {
        let mut lost = vec![false; mutant.event_count()];
        self.machine.transitions().for_each(|transition| lost[transition.event] = true);
        mutant.transitions().for_each(|transition| lost[transition.event] = false);
        for old in
            self.machine.transitions().filter(|t| mutant.transition(t.state, t.event).is_none())
        {
            lost[old.event] |= self.outline.listed.contains(mutant.event_name(old.event));
        }
        let names: Vec<_> =
            (0..lost.len()).filter(|&e| lost[e]).map(|e| quote(mutant.event_name(e))).collect();
        (!names.is_empty())
            .then(|| format!("{} {EVENTS_MARK} {}", self.format.spelling.comment, names.join(", ")))
    }

    fn change_state_outputs(
        &self,
        mutant: &Machine,
        edits: &mut Vec<TextEdit>,
        appended: &mut Vec<String>,
    ) {
        let Some(MooreSpelling { label, statement }) = self.format.spelling.moore else { return };
        for (state, (id, label_span)) in self.outline.ids.iter().enumerate() {
            let changed = mutant
                .state_output(state)
                .filter(|&new| Some(new) != self.machine.state_output(state));
            let Some(output) = changed else { continue };
            let names = &mutant.states()[state];
            let shown = names.alias.as_ref().filter(|alias| *alias != id).unwrap_or(&names.name);
            let replacement = label(shown, mutant.output_name(output));
            match *label_span {
                Some(span) => edits.push(TextEdit { span, replacement }),
                None => appended.push(statement(id, &replacement)),
            }
        }
    }

    /// The white space before the line that holds `offset`.
    fn indentation(&self, offset: u32) -> &str {
        let source = self.machine.source();
        let line = source.line(source.line_number(offset)).text;
        &line[..line.len() - line.trim_start().len()]
    }

    fn replace(&self, mut span: Span, lines: &[String]) -> TextEdit {
        let source = self.machine.source();
        let number = source.line_number(span.start);
        // An empty line would show where a transition was.
        if lines.is_empty() && number > 1 && source.line(number).trim().span() == span {
            span = Span {
                start: source.line(number - 1).span().end,
                end: source.line(number).span().end,
            };
        }
        let separator =
            format!("{}{}", self.machine.source().newline(), self.indentation(span.start));
        TextEdit { span, replacement: lines.join(&separator) }
    }

    fn append(&self, lines: &[String]) -> TextEdit {
        let (source, end) = (self.machine.source(), self.outline.end);
        let indentation =
            self.outline.statements.last().map_or("", |s| self.indentation(s.span.start));
        let before = source.text()[..end as usize].trim_end_matches([' ', '\t']);
        let lead = if before.ends_with(['\n', '\r']) { "" } else { source.newline() };
        let lines = lines.iter().flat_map(|line| [indentation, line, source.newline()]);
        let at = before.len() as u32;
        TextEdit {
            span: Span { start: at, end: at },
            replacement: std::iter::once(lead).chain(lines).collect(),
        }
    }
}
