//! A player's new text for a constraint, a derivation or an operation's body.

use mutineer_class_models::declaration::Syntax;
use mutineer_class_models::ocl::{Parser, Token};
use mutineer_class_models::{self as models, BodyId};
use mutineer_syntax::{Diagnostic, Source};
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::Classes;
use super::edits::Draft;
use crate::arena::unknown;

const MOST_NEW_BYTES: usize = 500;
/// One edit is worth this many new tokens, or this many separate changes: `not (…)` has two.
const TOKENS_IN_AN_EDIT: usize = 4;
const CHANGES_IN_AN_EDIT: usize = 2;

/// A few tokens around a change, so that a long constraint still fits a line.
fn excerpt(
    source: &Source,
    tokens: &[mutineer_syntax::Span],
    changed: std::ops::Range<usize>,
) -> String {
    let (first, last) = (changed.start.saturating_sub(3), (changed.end + 3).min(tokens.len()));
    let text = source
        .slice(tokens[first].to(tokens[last - 1]))
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    format!(
        "{}{text}{}",
        if first > 0 { "…" } else { "" },
        if last < tokens.len() { "…" } else { "" }
    )
}

impl Classes {
    pub(super) fn body_text(&self, id: BodyId) -> &str {
        self.model.body(id).source.slice(self.model.body(id).syntax.span())
    }

    fn tokens(&self, source: &Source) -> Result<Vec<mutineer_syntax::Span>, Diagnostic> {
        let mut parser = Parser::whole(source, self.model.schema().dialect)?;
        Ok(std::iter::from_fn(|| (parser.token() != Token::End).then(|| parser.advance()))
            .collect())
    }

    /// The same for texts that differ only in spaces and comments.
    pub(super) fn text_likeness(&self, name: &str, text: &str) -> String {
        let source = Source::new(name, text);
        let tokens = self.tokens(&source).unwrap_or_default();
        format!(
            "text {name}\n{}",
            Vec::from_iter(tokens.into_iter().map(|span| source.slice(span))).join(" ")
        )
    }

    pub(super) fn change_constraint(
        &self,
        name: &str,
        text: &str,
        draft: &mut Draft,
    ) -> Result<(), Diagnostic> {
        let &(_, id) = self
            .bodies
            .iter()
            .find(|(own, _)| own == name)
            .ok_or_else(|| unknown("constraint", name))?;
        let (body, sources) = (
            self.model.body(id).syntax.span(),
            [self.body_text(id), text].map(|text| Source::new(name, text)),
        );
        if text.len() > body.range().len() + MOST_NEW_BYTES {
            return Err(Diagnostic::error(format!(
                "this adds more than {MOST_NEW_BYTES} characters"
            ))
            .hint("a mutant is a small mistake"));
        }
        let (old, new, likeness) =
            (self.tokens(&sources[0])?, self.tokens(&sources[1])?, self.text_likeness(name, text));
        if new.is_empty() {
            return draft.add(
                models::Edit::RemoveConstraint(body),
                format!("`{name}` is missing"),
                name.into(),
                likeness,
            );
        }
        self.type_check(id, &sources[1])?;
        let [was, is] = [(&sources[0], &old), (&sources[1], &new)]
            .map(|(source, spans)| Vec::from_iter(spans.iter().map(|&span| source.slice(span))));
        let mut parts = capture_diff_slices(Algorithm::Myers, &was, &is);
        parts.retain(|part| !matches!(part, DiffOp::Equal { .. }));
        let Some((first, last)) = parts.first().zip(parts.last()) else { return Ok(()) };
        let added: usize = parts.iter().map(|part| part.new_range().len()).sum();
        draft.changes.further_edits +=
            added.div_ceil(TOKENS_IN_AN_EDIT).max(parts.len().div_ceil(CHANGES_IN_AN_EDIT)) as u32
                - 1;
        let description = format!(
            "in `{name}`, `{}` becomes `{}`",
            excerpt(&sources[0], &old, first.old_range().start..last.old_range().end),
            excerpt(&sources[1], &new, first.new_range().start..last.new_range().end)
        );
        draft.add(
            models::Edit::Text { body, part: body, text: text.into() },
            description,
            name.into(),
            likeness,
        )
    }

    /// For the error and its place, which building the variant does not give.
    fn type_check(&self, id: BodyId, source: &Source) -> Result<(), Diagnostic> {
        let mut parser = Parser::whole(source, self.model.schema().dialect)?;
        let syntax = match self.model.body(id).syntax {
            Syntax::Expression(_) => Syntax::Expression(parser.all(Parser::expression)?),
            Syntax::Statement(_) => Syntax::Statement(parser.all(Parser::block)?.into()),
        };
        self.model
            .with_body(id, |body| (body.source, body.syntax) = (source.clone(), syntax))
            .map(drop)
    }
}
