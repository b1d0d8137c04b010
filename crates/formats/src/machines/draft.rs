//! What a file says about its states and arrows, gathered before it becomes a machine.

use indexmap::IndexMap;
use mutineer_state_machines::{Builder, Machine, State, Transition};
use mutineer_syntax::names::canonical;
use mutineer_syntax::notation::unquote;
use mutineer_syntax::{Diagnostic, Diagnostics, Snippet, Source, Span};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::MachineFormat;
use super::label::{Label, comma_list};
use super::rewrite::{Outline, Statement};

/// In a comment, declares events that no transition has.
pub(super) const EVENTS_MARK: &str = "@events";

#[derive(Default)]
pub(super) struct DraftState {
    pub state: State,
    pub output: Option<String>,
    /// Where the label that holds the output is written.
    pub label_span: Option<Span>,
}

struct Arrow {
    from: usize,
    to: usize,
    label: Label,
    span: Span,
}

pub(super) struct Draft {
    source: Source,
    format: &'static MachineFormat,
    /// By the id that the file uses.
    pub states: IndexMap<String, DraftState, FxBuildHasher>,
    arrows: Vec<Arrow>,
    start: Option<(usize, Span)>,
    declared_events: Vec<String>,
    /// Where statements can be added.
    pub end: u32,
    pub diagnostics: Diagnostics,
}

impl Draft {
    pub fn new(source: &Source, format: &'static MachineFormat) -> Self {
        Draft {
            source: source.clone(),
            format,
            states: IndexMap::default(),
            arrows: Vec::new(),
            start: None,
            declared_events: Vec::new(),
            end: source.text().len() as u32,
            diagnostics: Diagnostics::default(),
        }
    }

    /// The number of the state with this id, which is new if it was not mentioned before.
    pub fn state(&mut self, id: &str, span: Span) -> usize {
        let id = canonical(id);
        self.states.get_index_of(&*id).unwrap_or_else(|| {
            let state = State { name: id.to_string(), span, ..State::default() };
            self.states
                .insert_full(id.into_owned(), DraftState { state, ..DraftState::default() })
                .0
        })
    }

    pub fn refuse(&mut self, span: Span, message: impl Into<String>, hint: impl Into<String>) {
        self.diagnostics.push(self.source.error(span, message).hint(hint));
    }

    pub fn warn(&mut self, span: Span, message: impl Into<String>, hint: impl Into<String>) {
        self.diagnostics.push(self.source.warning(span, message).hint(hint));
    }

    pub fn set_start(&mut self, state: usize, span: Span) {
        let (first, first_span) = *self.start.get_or_insert((state, span));
        if first != state {
            let [first, second] = [first, state].map(|state| &self.states[state].state.name);
            let message = format!("the machine starts in both `{first}` and `{second}`");
            let line = self.source.line_number(first_span.start);
            self.refuse(span, message, format!("the other start is on line {line}; keep only one"));
        }
    }

    /// `span` is the whole statement, which other arrows may share.
    pub fn arrow(&mut self, from: usize, to: usize, label: Label, span: Span) {
        if !label.event.is_empty() {
            return self.arrows.push(Arrow { from, to, label, span });
        }
        let [from, to] =
            [from, to].map(|state| self.states.get_index(state).map_or("", |(id, _)| id));
        let message = format!("the transition from `{from}` to `{to}` has no event");
        let example = (self.format.spelling.transition)(from, to, "event", None);
        self.refuse(span, message, format!("name the event that triggers it: `{example}`"));
    }

    /// Looks at the text of a comment for declared events.
    pub fn comment(&mut self, text: Snippet) {
        let names = text.trim().after_keyword(EVENTS_MARK).map(|list| comma_list(list.text));
        let names = names.into_iter().flatten().map(|name| unquote(name).into_owned());
        self.declared_events.extend(names.filter(|name| !name.is_empty()));
    }

    pub fn finish(&mut self) -> Option<(Machine, Outline)> {
        let listed = self.split_event_lists();
        self.warn_of_guards();
        let mut builder = Builder::new(&self.source);
        for draft in self.states.values() {
            builder.state(draft.state.clone(), draft.output.as_deref());
        }
        let mut statements = Vec::with_capacity(self.arrows.len());
        for Arrow { from, to, label, span } in &self.arrows {
            let event = builder.event(&label.event);
            let output = label.output.as_deref().map(|output| builder.output(output));
            builder.transition(Transition { state: *from, event, target: *to, output }, *span);
            statements.push(Statement { span: *span, state: *from, event });
        }
        self.declared_events.iter().for_each(|event| _ = builder.event(event));
        if self.start.is_none() && !self.diagnostics.has_errors() {
            self.diagnostics.push(self.missing_start());
        }
        let start = self.start.map_or(0, |(state, _)| state);
        let machine = builder.finish(start, self.format.finals_accept, &mut self.diagnostics)?;
        let ids = self.states.iter().map(|(id, draft)| (id.clone(), draft.label_span)).collect();
        Some((machine, Outline { statements, ids, listed, end: self.end }))
    }

    fn missing_start(&self) -> Diagnostic {
        let (id, span) =
            self.states.first().map_or(("A", Span::default()), |(id, s)| (id, s.state.span));
        let example = self.format.start_example.replace("STATE", id);
        self.source
            .error(span, "the machine has no start state")
            .hint(format!("mark one: `{example}`"))
    }

    /// `a, b` stands for two arrows if both are events elsewhere in the file. Returns such events.
    fn split_event_lists(&mut self) -> FxHashSet<String> {
        let mut listed = FxHashSet::default();
        if !self.arrows.iter().any(|arrow| arrow.label.event.contains(',')) {
            return listed;
        }
        let events =
            self.arrows.iter().map(|arrow| &arrow.label.event).chain(&self.declared_events);
        let known: FxHashSet<String> = events.cloned().collect();
        for arrow in std::mem::take(&mut self.arrows) {
            let events = comma_list(&arrow.label.event);
            if events.len() > 1 && events.iter().all(|event| known.contains(*event)) {
                listed.extend(events.iter().map(|event| event.to_string()));
                self.arrows.extend(events.iter().map(|event| Arrow {
                    label: Label { event: event.to_string(), output: arrow.label.output.clone() },
                    ..arrow
                }));
                continue;
            }
            if events.len() > 1 {
                let (event, comment) = (&arrow.label.event, self.format.spelling.comment);
                let hint =
                    format!("if it lists several, add the line `{comment} {EVENTS_MARK} {event}`");
                self.warn(arrow.span, format!("`{event}` is read as the name of one event"), hint);
            }
            self.arrows.push(arrow);
        }
        listed
    }

    fn warn_of_guards(&mut self) {
        let guarded =
            |arrow: &&Arrow| arrow.label.event.ends_with(']') && arrow.label.event.contains(" [");
        if let Some(Arrow { label, span, .. }) = self.arrows.iter().find(guarded) {
            let message =
                format!("guards are not evaluated: `{}` is the name of one event", label.event);
            self.warn(*span, message, "tests name such an event in full, in double quotes");
        }
    }
}
