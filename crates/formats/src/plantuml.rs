//! What all of PlantUML's diagrams share: comments, directives and decorations.

use mutineer_syntax::{Diagnostic, Snippet, Source};

use crate::machines::arrows::starts_like_an_arrow;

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

/// The id in `note "text" as N1` or `note as N1`.
pub(crate) fn note_id(line: Snippet) -> Option<String> {
    let rest = line.after_keyword("note")?.text.rsplit('"').next()?;
    rest.split_whitespace().skip_while(|word| *word != "as").nth(1).map(String::from)
}

/// The code before a `/' comment '/` or, if there is none, the code after it.
pub(crate) fn without_block_comment<'a>(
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

/// What is to be said of a line that starts with `!`.
pub(crate) fn preprocess(source: &Source, directive: Snippet) -> Option<Diagnostic> {
    let name = directive.split_while(|c| c.is_ascii_alphabetic()).0.text.to_lowercase();
    if name.starts_with("include") || name == "import" {
        let hint = "that is fine for styles; copy any part of the diagram into this file";
        return Some(source.warning(directive.span(), "included files are not read").hint(hint));
    }
    let is_harmless =
        HARMLESS_DIRECTIVES.contains(&name.as_str()) || directive.text.starts_with('$');
    let error =
        || source.error(directive.span(), format!("`!{name}` needs PlantUML's preprocessor"));
    (!is_harmless).then(|| error().hint("expand the file first, with `plantuml -preproc`"))
}

/// The keyword of a statement that only decorates, and what follows it.
pub(crate) fn decoration(line: Snippet) -> Option<(&'static str, Snippet)> {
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
pub(crate) fn block_closer(line: Snippet) -> Option<String> {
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

pub(crate) fn skip_block<'a>(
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
