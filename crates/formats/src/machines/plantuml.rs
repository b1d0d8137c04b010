//! PlantUML's state diagrams.

use mutineer_syntax::{Diagnostic, Snippet, Source};

use super::MachineFormat;
use super::draft::Draft;
use super::statechart::{self, Statechart};
use crate::plantuml::{
    block_closer, decoration, note_id, preprocess, skip_block, without_block_comment,
};

pub(super) const FORMAT: MachineFormat = MachineFormat {
    name: "PlantUML",
    extensions: &["puml", "plantuml", "pu", "iuml", "wsd"],
    parse,
    finals_accept: false,
    spelling: statechart::spelling("'"),
};

fn parse(source: &Source, draft: &mut Draft) -> Result<(), Diagnostic> {
    let opens = |line: &Snippet| line.after_keyword("@startuml").is_some();
    let mut lines = source.filled_lines().map(Snippet::trim);
    // PlantUML ignores whatever stands outside `@startuml` and `@enduml`.
    if lines.clone().any(|line| opens(&line)) {
        lines.find(opens);
    }
    let mut chart = Statechart::default();
    while let Some(line) = lines.next().filter(|_| !draft.diagnostics.is_full()) {
        let line = without_block_comment(source, line, &mut lines)?;
        if line.after_keyword("@enduml").is_some() {
            draft.end = line.span().start;
            if let Some(second) = lines.find(opens) {
                draft.refuse(
                    second.span(),
                    "this file holds a second diagram",
                    "move it to a file of its own",
                );
            }
        } else if let Some(comment) =
            ["'", "‘", "’"].iter().find_map(|mark| line.strip_prefix(mark))
        {
            draft.comment(comment);
        } else if let Some(directive) = line.strip_prefix("!") {
            draft.diagnostics.extend(preprocess(source, directive));
        } else if line.after_keyword("stateDiagram").is_some() {
            return Err(source
                .error(line.span(), "this is a Mermaid diagram")
                .hint("end the file's name in .mmd"));
        } else if line.text.ends_with('\\') {
            return Err(source
                .error(line.span(), "this statement goes on in the next line")
                .hint("join the lines; `\\n` breaks a label"));
        } else if Statechart::is_crowded(line, draft) {
            continue;
        } else if let Some(closer) = block_closer(line) {
            chart.notes.extend(note_id(line));
            skip_block(source, line, closer, &mut lines)?;
        } else if decoration(line).is_some() {
            chart.notes.extend(note_id(line));
        } else if !line.is_empty() {
            chart.statement(line, draft);
        }
    }
    chart.finish(draft);
    Ok(())
}
