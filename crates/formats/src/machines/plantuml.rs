//! PlantUML's state diagrams.

use mutineer_syntax::{Diagnostic, Snippet, Source};

use super::MachineFormat;
use super::arrows::starts_like_an_arrow;
use super::draft::Draft;
use super::statechart::{self, Statechart};

pub(super) const FORMAT: MachineFormat = MachineFormat {
    name: "PlantUML",
    extensions: &["puml", "plantuml", "pu", "iuml", "wsd"],
    parse,
    finals_accept: false,
    spelling: statechart::spelling("'"),
};

/// Statements that only change how the diagram looks.
const DECORATIONS: [&str; 17] = [
    "title",
    "header",
    "footer",
    "caption",
    "legend",
    "note",
    "skinparam",
    "skin",
    "hide",
    "show",
    "scale",
    "mainframe",
    "left to right direction",
    "top to bottom direction",
    "allowmixing",
    "url",
    "set",
];

/// Directives whose effect on the diagram is known without running them.
const HARMLESS_DIRECTIVES: [&str; 4] = ["theme", "pragma", "define", "undef"];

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
            preprocess(directive, draft);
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

/// The id in `note "text" as N1` or `note as N1`.
fn note_id(line: Snippet) -> Option<String> {
    let rest = line.after_keyword("note")?.text.rsplit('"').next()?;
    rest.split_whitespace().skip_while(|word| *word != "as").nth(1).map(String::from)
}

/// The code before a `/' comment '/` or, if there is none, the code after it.
fn without_block_comment<'a>(
    source: &Source,
    line: Snippet<'a>,
    lines: &mut impl Iterator<Item = Snippet<'a>>,
) -> Result<Snippet<'a>, Diagnostic> {
    let Some((before, inside)) = line.split_once("/'").filter(|_| !line.text.starts_with('\''))
    else {
        return Ok(line);
    };
    let error = |message, hint| source.error(line.span(), message).hint(hint);
    if !before.is_empty() && !inside.text.contains("'/") {
        let hint = "start a comment of several lines on a line of its own; in a label, put a space after the `/`";
        return Err(error("`/'` opens a comment in the middle of this statement", hint));
    }
    match std::iter::once(inside).chain(lines).find_map(|line| line.split_once("'/")) {
        None => Err(error("this comment is never closed", "end it with `'/`")),
        Some((_, after)) if before.is_empty() => Ok(after),
        Some((_, after)) if after.is_empty() => Ok(before),
        Some(_) => {
            Err(error("a comment cuts this statement in two", "move it to the end of the line"))
        }
    }
}

fn preprocess(directive: Snippet, draft: &mut Draft) {
    let name = directive.split_while(|c| c.is_ascii_alphabetic()).0.text.to_lowercase();
    if name.starts_with("include") || name == "import" {
        let hint = "that is fine for styles; copy any states and transitions into this file";
        draft.warn(directive.span(), "included files are not read", hint);
    } else if !HARMLESS_DIRECTIVES.contains(&name.as_str()) && !directive.text.starts_with('$') {
        let hint = "expand the file first, with `plantuml -preproc`";
        draft.refuse(directive.span(), format!("`!{name}` needs PlantUML's preprocessor"), hint);
    }
}

/// The keyword of a statement that only decorates, and what follows it.
fn decoration(line: Snippet) -> Option<(&'static str, Snippet)> {
    if starts_like_an_arrow(line) {
        return None;
    }
    let placed = ["left", "right", "center"].iter().find_map(|side| line.after_keyword(side));
    let mut keywords = [Some(line), placed].into_iter().flatten().flat_map(|text| {
        DECORATIONS.iter().filter_map(move |word| Some((*word, text.after_keyword(word)?)))
    });
    keywords.next()
}

/// What ends the decoration that this line opens, if it goes on for several lines.
fn block_closer(line: Snippet) -> Option<String> {
    if line.text.starts_with("<style>") {
        return Some("</style>".to_string());
    }
    let (keyword, rest) = decoration(line)?;
    let opens = match keyword {
        "skinparam" => return rest.text.ends_with('{').then(|| "}".to_string()),
        "note" => !rest.text.contains([':', '"']),
        "legend" => rest
            .text
            .split_whitespace()
            .all(|w| ["left", "right", "top", "bottom", "center"].contains(&w)),
        "title" | "header" | "footer" => rest.is_empty(),
        _ => false,
    };
    opens.then(|| format!("end {keyword}"))
}

fn skip_block<'a>(
    source: &Source,
    opener: Snippet<'a>,
    closer: String,
    lines: &mut impl Iterator<Item = Snippet<'a>>,
) -> Result<(), Diagnostic> {
    let wanted = closer.replace(' ', "");
    let mut depth = 0;
    for line in std::iter::once(opener).chain(lines) {
        let text = line.text.to_lowercase().replace(char::is_whitespace, "");
        depth += i32::from(text.ends_with('{')) - i32::from(text == "}");
        if text.ends_with(&wanted) && (wanted != "}" || depth == 0) {
            return Ok(());
        }
    }
    Err(source.error(opener.span(), "this is never closed").hint(format!("end it with `{closer}`")))
}
