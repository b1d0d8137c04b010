//! Mermaid's `stateDiagram` and `stateDiagram-v2`.

use mutineer_state_machines::Machine;
use mutineer_syntax::names::canonical;
use mutineer_syntax::notation::quote;
use mutineer_syntax::{Diagnostic, Snippet, Source};

use super::MachineFormat;
use super::arrows::starts_like_an_arrow;
use super::draft::{Draft, EVENTS_MARK};
use super::statechart::{self, Statechart};

pub(super) const FORMAT: MachineFormat = MachineFormat {
    name: "Mermaid",
    extensions: &["mmd", "mermaid"],
    parse,
    finals_accept: false,
    spelling: statechart::spelling("%%"),
};

/// Statements that only change how the diagram looks.
const DECORATIONS: [&str; 10] = [
    "direction",
    "classDef",
    "class",
    "style",
    "click",
    "accTitle",
    "accDescr",
    "title",
    "hide",
    "scale",
];

fn parse(source: &Source, draft: &mut Draft) -> Result<(), Diagnostic> {
    let mut lines = source.filled_lines().map(Snippet::trim);
    let mut chart = None;
    while let Some(whole) = lines.next().filter(|_| !draft.diagnostics.is_full()) {
        draft.end = source.line(source.line_number(whole.span().start)).span().end;
        let mut skip_until = |what: &str, closes: &dyn Fn(&str) -> bool| {
            let end = lines.find(|line| closes(&canonical(line.text).to_lowercase()));
            end.map(|end| end.span().end).ok_or_else(|| {
                source
                    .error(whole.span(), "this is never closed")
                    .hint(format!("end it with `{what}`"))
            })
        };
        let (line, comment) = whole.split_once("%%").map_or((whole, None), |(l, c)| (l, Some(c)));
        let line = line.strip_suffix(";").unwrap_or(line);
        comment.into_iter().for_each(|comment| draft.comment(comment));
        if whole.text.starts_with("%%{") && !whole.text.ends_with("}%%") {
            draft.end = skip_until("}%%", &|line| line.ends_with("}%%"))?;
        } else if line.is_empty() {
            continue;
        } else if let Some(chart) = &mut chart {
            let keyword = |word| {
                line.after_keyword(word)
                    .filter(|rest| !rest.is_empty() && !starts_like_an_arrow(line))
            };
            if Statechart::is_crowded(line, draft) {
                continue;
            } else if let Some(note) = keyword("note").filter(|rest| !rest.text.starts_with(':')) {
                if !note.text.contains([':', '"']) {
                    draft.end = skip_until("end note", &|line| line.ends_with("end note"))?;
                }
            } else if keyword("accDescr")
                .is_some_and(|rest| rest.text.starts_with('{') && !rest.text.ends_with('}'))
            {
                draft.end = skip_until("}", &|line| line.ends_with('}'))?;
            } else if !DECORATIONS.into_iter().any(|word| keyword(word).is_some()) {
                Statechart::statement(chart, line, draft);
            }
        } else if line.text == "---" {
            skip_until("---", &|line| line == "---")?;
        } else {
            check_header(source, line)?;
            chart = Some(Statechart::default());
        }
    }
    chart.map(|chart| chart.finish(draft)).ok_or_else(|| {
        Diagnostic::error(format!("{} holds no diagram", source.name()))
            .hint("a state diagram starts with the line `stateDiagram-v2`")
    })
}

/// A whole machine without outputs.
pub(super) fn write(machine: &Machine) -> String {
    let (spelling, name) = (&FORMAT.spelling, |state| machine.state_name(state));
    let events: Vec<_> =
        (0..machine.event_count()).map(|event| quote(machine.event_name(event))).collect();
    let mut lines = vec![
        format!("%% {EVENTS_MARK} {}", events.join(", ")),
        (spelling.start)(name(machine.start())),
    ];
    for state in machine.states() {
        lines.push((spelling.state)(&state.name) + if state.is_final { " --> [*]" } else { "" });
    }
    lines.extend(machine.transitions().map(|own| {
        (spelling.transition)(
            name(own.state),
            name(own.target),
            machine.event_name(own.event),
            None,
        )
    }));
    format!("stateDiagram-v2\n    {}\n", lines.join("\n    "))
}

fn check_header(source: &Source, line: Snippet) -> Result<(), Diagnostic> {
    let rest = line.after_keyword("stateDiagram-v2").or_else(|| line.after_keyword("stateDiagram"));
    let direction = |rest: &str| ["", "LR", "RL", "TB", "BT", "TD"].contains(&rest);
    if rest.is_some_and(|rest| direction(rest.text)) {
        return Ok(());
    }
    Err(source.error(line.span(), "expected `stateDiagram-v2` on a line of its own").hint(
        "of Mermaid's diagrams, state and class diagrams are read; a title goes in a `%%` comment or between `---` lines",
    ))
}
