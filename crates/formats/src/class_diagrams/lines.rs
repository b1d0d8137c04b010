//! Goes through a file's lines, and passes over those that only comment or decorate.

use mutineer_class_models::Model;
use mutineer_syntax::{Diagnostic, Diagnostics, Snippet, Source};

use super::Language;
use super::diagram::{Diagram, KEYWORDS};
use crate::plantuml::{
    block_closer, decoration, note_id, preprocess, skip_block, without_block_comment,
};

const MERMAID_DECORATIONS: [&str; 10] = [
    "direction",
    "classDef",
    "cssClass",
    "style",
    "click",
    "link",
    "callback",
    "accTitle",
    "accDescr",
    "title",
];

/// Both languages draw state machines too. PlantUML tells the two apart only by what they hold.
pub fn is_class_diagram(language: Language, source: &Source) -> bool {
    let mut lines = source.filled_lines().map(Snippet::trim);
    if language == Language::Mermaid {
        return lines.any(|line| {
            ["classDiagram", "classDiagram-v2", "classDiagram;"].iter().any(|own| {
                line.text
                    .split_whitespace()
                    .next()
                    .is_some_and(|word| word.eq_ignore_ascii_case(own))
            })
        });
    }
    let mut lines = lines.filter(|line| !line.text.starts_with('\''));
    let declares = |line: Snippet| {
        KEYWORDS.iter().any(|word| {
            line.after_keyword(word)
                .is_some_and(|rest| rest.text.starts_with(|c: char| c.is_alphabetic() || c == '"'))
        })
    };
    let relates = |line: Snippet| {
        ["<|-", "-|>", "<|.", ".|>", "*-", "-*", " o-", "-o ", " \"1", " \"0..", " \"*\""]
            .iter()
            .any(|mark| line.text.split(" :").next().is_some_and(|head| head.contains(mark)))
    };
    let has_states =
        lines.clone().any(|line| line.text.starts_with("[*]") || line.text.contains("<<start>>"));
    !has_states && lines.any(|line| declares(line) || relates(line))
}

/// `None` if there are errors. They, and any warnings, go to `diagnostics`.
pub fn read(language: Language, source: &Source, diagnostics: &mut Diagnostics) -> Option<Model> {
    let mut diagram = Diagram::new(language, source);
    let read = if language == Language::Mermaid {
        mermaid(source, &mut diagram)
    } else {
        plantuml(source, &mut diagram)
    };
    diagram.draft.diagnostics.keep(read);
    diagram.finish(diagnostics)
}

fn mermaid<'s>(source: &'s Source, diagram: &mut Diagram<'s>) -> Result<(), Diagnostic> {
    let mut lines = source
        .filled_lines()
        .map(Snippet::trim)
        .skip_while(|line| line.after_keyword("classDiagram").is_none())
        .skip(1);
    while let Some(whole) = lines.next() {
        let line = whole.split_once("%%").map_or(whole, |(line, _)| line);
        let line = line.strip_suffix(";").unwrap_or(line);
        let keyword = |word| {
            line.after_keyword(word).filter(|rest| {
                !diagram.is_in_class()
                    && !diagram.is_relation(line)
                    && (!rest.text.starts_with(':') || word.starts_with("acc"))
            })
        };
        let closer = match keyword("accDescr") {
            _ if whole.text.starts_with("%%{") => Some("}%%"),
            Some(rest) if rest.text.starts_with('{') => Some("}"),
            _ => keyword("note").filter(|rest| rest.text.matches('"').count() == 1).map(|_| "\""),
        };
        if keyword("note").is_some() {
            diagram.note(line);
        } else if !line.is_empty()
            && !MERMAID_DECORATIONS.into_iter().any(|word| keyword(word).is_some())
        {
            diagram.statement(line);
        }
        if let Some(closer) = closer.filter(|closer| !whole.text.ends_with(closer)) {
            let unclosed = || {
                source
                    .error(whole.span(), "this is never closed")
                    .hint(format!("end it with `{closer}`"))
            };
            lines.find(|line| line.text.ends_with(closer)).ok_or_else(unclosed)?;
        }
    }
    Ok(())
}

fn plantuml<'s>(source: &'s Source, diagram: &mut Diagram<'s>) -> Result<(), Diagnostic> {
    let opens = |line: &Snippet| line.after_keyword("@startuml").is_some();
    let mut lines = source.filled_lines().map(Snippet::trim);
    if lines.clone().any(|line| opens(&line)) {
        lines.find(opens);
    }
    while let Some(line) = lines.next() {
        let line = without_block_comment(source, line, &mut lines)?;
        let is_decoration =
            !diagram.is_in_class() && !diagram.is_relation(line) && decoration(line).is_some();
        if is_decoration && line.after_keyword("note").is_some() {
            diagram.notes.extend(note_id(line));
            diagram.note(line);
        }
        if line.after_keyword("@enduml").is_some() {
            let second = lines
                .find(opens)
                .map(|second| source.error(second.span(), "this file holds a second diagram"));
            return second.map_or(Ok(()), |error| Err(error.hint("move it to a file of its own")));
        } else if let Some(directive) = line.strip_prefix("!") {
            diagram.draft.diagnostics.extend(preprocess(source, directive));
        } else if let Some(closer) =
            block_closer(line).filter(|_| is_decoration || line.text.starts_with("<style>"))
        {
            skip_block(source, line, closer, &mut lines)?;
        } else if !line.is_empty() && !is_decoration && !line.text.starts_with(['\'', '‘', '’'])
        {
            diagram.statement(line);
        }
    }
    Ok(())
}
