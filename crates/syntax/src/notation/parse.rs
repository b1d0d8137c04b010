//! Cuts a test file into tests, and those into steps with their outcomes.

use super::quoting::{Nesting, split_outside, unquote};
use crate::names::is_double_quote;
use crate::{Diagnostic, Diagnostics, Snippet, Source, Span};

const ARROWS: [&str; 2] = ["=>", "⇒"];

/// Which steps a file may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Events,
    /// A line that starts with `!`, `?` or `check` is one step, in OCL's spelling.
    Actions,
}

pub struct Test<'a> {
    pub name: Option<String>,
    /// The test's first line.
    pub span: Span,
    pub steps: Vec<Step<'a>>,
}

#[derive(Clone, Copy)]
pub struct Step<'a> {
    /// Empty when an outcome comes before any step.
    pub action: Snippet<'a>,
    pub outcome: Option<Snippet<'a>>,
}

/// Every test that could be read; the others are reported to `diagnostics`.
pub fn parse<'a>(source: &'a Source, style: Style, diagnostics: &mut Diagnostics) -> Vec<Test<'a>> {
    let indentation = |line: Snippet| line.text.chars().take_while(|c| c.is_whitespace()).count();
    let lines = source.filled_lines().filter(|line| !line.text.trim_start().starts_with('#'));
    // Text copied from a page is often indented as a whole.
    let margin = lines.clone().map(indentation).min().unwrap_or(0);
    let mut tests: Vec<Test> = Vec::new();
    for line in lines {
        let indented = indentation(line) > margin;
        let text = line.trim();
        let is_action = style == Style::Actions
            && (text.text.starts_with(['!', '?']) || text.after_keyword("check").is_some());
        let add_steps = if is_action { add_action } else { add_steps };
        let read = if is_action { Ok(text) } else { without_comment(source, line) }.and_then(
            |line| match (test_name(line), tests.last_mut()) {
                (Some(name), _) => {
                    tests.push(Test { name: Some(name), span: line.span(), steps: Vec::new() });
                    Ok(())
                }
                (None, Some(test)) if indented && test.name.is_some() => {
                    add_steps(source, line, &mut test.steps)
                }
                (None, Some(_)) if indented => Err(source
                    .error(line.span(), "this line is indented, but no named test is open")
                    .hint("remove the indentation, or start the test with a line `test \"name\"`")),
                (None, _) => {
                    let mut steps = Vec::new();
                    add_steps(source, line, &mut steps)?;
                    tests.push(Test { name: None, span: line.span(), steps });
                    Ok(())
                }
            },
        );
        diagnostics.keep(read);
        if diagnostics.is_full() {
            break;
        }
    }
    diagnostics.extend(tests.iter().filter(|test| test.steps.is_empty()).map(|test| {
        source.error(test.span, "this test has no steps").hint("indent its steps below this line")
    }));
    tests
}

fn without_comment<'a>(source: &Source, line: Snippet<'a>) -> Result<Snippet<'a>, Diagnostic> {
    let mut nesting = Nesting::default();
    let comment = line.text.char_indices().find(|&(_, c)| {
        nesting.pass(c);
        c == '#' && !nesting.quoted && !nesting.in_string
    });
    let line = line.before(comment.map_or(line.text.len(), |(at, _)| at));
    source.require_readable(line.text, line.span())?;
    let unclosed = match nesting {
        Nesting { quoted: true, .. } | Nesting { in_string: true, .. } => "quote",
        Nesting { depth: 1.., .. } => "bracket",
        _ => return Ok(line),
    };
    Err(source
        .error(line.span(), format!("a {unclosed} is opened on this line and not closed"))
        .hint("close it; a name that is not a plain word goes in double quotes"))
}

fn test_name(line: Snippet) -> Option<String> {
    let rest = line.after_keyword("test")?;
    let name = rest.strip_suffix(":").unwrap_or(rest).text;
    (name.starts_with(is_double_quote) && name.ends_with(is_double_quote))
        .then(|| unquote(name).into_owned())
}

/// Here `#` starts a comment only before a space, since `#female` is a literal.
fn add_action<'a>(
    source: &Source,
    line: Snippet<'a>,
    steps: &mut Vec<Step<'a>>,
) -> Result<(), Diagnostic> {
    let (mut quoted, mut escaped, mut arrow, mut end) = (false, false, None, line.text.len());
    for (at, c) in line.text.char_indices() {
        let rest = &line.text[at..];
        match c {
            _ if std::mem::take(&mut escaped) => {}
            '\\' => escaped = quoted,
            '\'' | '‘' | '’' => quoted = !quoted,
            _ if quoted => {}
            '#' if rest[1..].chars().next().is_none_or(char::is_whitespace) => {
                end = at;
                break;
            }
            _ => {
                arrow = arrow.or(ARROWS
                    .iter()
                    .find(|arrow| rest.starts_with(**arrow))
                    .map(|arrow| (at, arrow.len())))
            }
        }
    }
    let line = line.before(end);
    let step = arrow.map_or(Step { action: line, outcome: None }, |(at, length)| Step {
        action: line.before(at),
        outcome: Some(line.after(at + length)),
    });
    if step.outcome.is_some_and(Snippet::is_empty) {
        return Err(missing_outcome(source, line));
    }
    steps.push(step);
    Ok(())
}

fn missing_outcome(source: &Source, step: Snippet) -> Diagnostic {
    source
        .error(step.span(), "expected an outcome after `=>`")
        .hint("say what must be seen after this step, or remove the `=>`")
}

fn add_steps<'a>(
    source: &Source,
    line: Snippet<'a>,
    steps: &mut Vec<Step<'a>>,
) -> Result<(), Diagnostic> {
    let mut rest = line;
    while !rest.is_empty() {
        let (text, after) =
            split_outside(rest, &[",", ";"]).unwrap_or((rest, rest.after(rest.text.len())));
        rest = after;
        let Some((action, outcome)) = split_outside(text, &ARROWS) else {
            steps.extend((!text.is_empty()).then_some(Step { action: text, outcome: None }));
            continue;
        };
        if outcome.is_empty() {
            return Err(missing_outcome(source, text));
        }
        let two_outcomes = || {
            source
                .error(text.span(), "a step has one outcome, and this one has two")
                .hint("put a comma before the next step")
        };
        match steps.last_mut() {
            _ if split_outside(outcome, &ARROWS).is_some() => return Err(two_outcomes()),
            Some(last) if action.is_empty() && last.outcome.is_some() => return Err(two_outcomes()),
            Some(last) if action.is_empty() => last.outcome = Some(outcome),
            _ => steps.push(Step { action, outcome: Some(outcome) }),
        }
    }
    Ok(())
}
