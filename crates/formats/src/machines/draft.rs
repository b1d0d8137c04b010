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
    /// The id as the file spells it.
    pub written: String,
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
    /// Whether the file sets defaults that would change what an added arrow means.
    pub edge_defaults: bool,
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
            edge_defaults: false,
            diagnostics: Diagnostics::default(),
        }
    }

    /// The number of the state with this id, which is new if it was not mentioned before.
    pub fn state(&mut self, id: &str, span: Span) -> usize {
        let (written, id) = (id, canonical(id));
        self.states.get_index_of(&*id).unwrap_or_else(|| {
            let state = State { name: id.to_string(), span, ..State::default() };
            self.states
                .insert_full(
                    id.into_owned(),
                    DraftState { state, written: written.to_string(), ..DraftState::default() },
                )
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
        self.require_readable_names();
        // An empty output counts as one only in a machine whose every transition has an output.
        if self.arrows.iter().any(|arrow| arrow.label.output.is_none()) {
            self.arrows
                .iter_mut()
                .for_each(|arrow| _ = arrow.label.output.take_if(|text| text.is_empty()));
        }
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
        let ids =
            self.states.values().map(|draft| (draft.written.clone(), draft.label_span)).collect();
        Some((
            machine,
            Outline {
                statements,
                ids,
                listed,
                start: self.start?.1,
                edge_defaults: self.edge_defaults,
                end: self.end,
            },
        ))
    }

    fn require_readable_names(&mut self) {
        let states = self
            .states
            .values()
            .flat_map(|s| [(Some(&s.state.name), s.state.span), (s.output.as_ref(), s.state.span)]);
        let labels = self
            .arrows
            .iter()
            .flat_map(|a| [(Some(&a.label.event), a.span), (a.label.output.as_ref(), a.span)]);
        let mut names = states.chain(labels).filter_map(|(name, span)| Some((name?, span)));
        self.diagnostics
            .keep(names.try_for_each(|(name, span)| self.source.require_readable(name, span)));
    }

    fn missing_start(&self) -> Diagnostic {
        let (id, span) =
            self.states.first().map_or(("A", Span::default()), |(id, s)| (id, s.state.span));
        let example = (self.format.spelling.start)(id);
        self.source
            .error(span, "the machine has no start state")
            .hint(format!("mark one: `{example}`"))
    }

    /// `a, b` stands for two arrows if both are events elsewhere in the file. Returns such events.
    fn split_event_lists(&mut self) -> FxHashSet<String> {
        let mut listed = FxHashSet::default();
        if self.arrows.iter().all(|arrow| arrow.label.parts.is_empty()) {
            return listed;
        }
        let events =
            self.arrows.iter().map(|arrow| &arrow.label.event).chain(&self.declared_events);
        let known: FxHashSet<String> = events.cloned().collect();
        for arrow in std::mem::take(&mut self.arrows) {
            let events = &arrow.label.parts;
            if events.len() > 1 && events.iter().all(|event| known.contains(event)) {
                listed.extend(events.iter().cloned());
                self.arrows.extend(events.iter().map(|event| Arrow {
                    label: Label::new(event, arrow.label.output.as_deref()),
                    ..arrow
                }));
                continue;
            }
            if events.len() > 1 {
                let (event, comment) = (&arrow.label.event, self.format.spelling.comment);
                let hint = format!(
                    "if it lists several, add the line `{comment} {EVENTS_MARK} {}`",
                    events.join(", ")
                );
                self.warn(arrow.span, format!("`{event}` is read as the name of one event"), hint);
            }
            self.arrows.push(arrow);
        }
        listed
    }

    fn warn_of_guards(&mut self) {
        let guarded = |arrow: &&Arrow| {
            arrow.label.event.ends_with(']')
                && (arrow.label.event.contains(" [")
                    || arrow.label.event.contains(['<', '>', '='])
                    || arrow.label.event.starts_with('['))
        };
        if let Some(Arrow { label, span, .. }) = self.arrows.iter().find(guarded) {
            let message =
                format!("guards are not evaluated: `{}` is the name of one event", label.event);
            self.warn(*span, message, "tests name such an event in full, in double quotes");
        }
    }
}
