//! A player's new text for a constraint, a derivation or an operation's body.

use mutineer_class_models::declaration::Syntax;
use mutineer_class_models::ocl::ast::{Expr, Statement};
use mutineer_class_models::ocl::{Parser, Token};
use mutineer_class_models::{self as models, BodyId, Owner};
use mutineer_syntax::{Diagnostic, Source};
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::Classes;
use super::edits::Draft;
use crate::arena::{unchanged, unknown};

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

fn expression_shape(node: &Expr, shape: &mut Vec<usize>) {
    shape.push(node.operands.len());
    node.operands.iter().for_each(|own| expression_shape(own, shape));
}

fn statement_shape(node: &Statement, shape: &mut Vec<usize>) {
    let (statements, expressions) = node.parts();
    expressions.into_iter().for_each(|own| expression_shape(own, shape));
    statements.into_iter().for_each(|own| statement_shape(own, shape));
}

impl Classes {
    pub(super) fn body_text(&self, id: BodyId) -> &str {
        self.model.body(id).source.slice(self.model.body(id).syntax.span())
    }

    pub(super) fn is_removable(&self, id: BodyId) -> bool {
        matches!(
            self.model.body(id).owner,
            Owner::Invariant(_) | Owner::Before(_) | Owner::After(_)
        )
    }

    fn tokens(&self, source: &Source) -> Result<Vec<mutineer_syntax::Span>, Diagnostic> {
        let mut parser = Parser::whole(source, self.model.schema().dialect)?;
        Ok(std::iter::from_fn(|| (parser.token() != Token::End).then(|| parser.advance()))
            .collect())
    }

    /// The same for texts that differ only in spaces, comments and needless brackets.
    pub(super) fn text_likeness(&self, name: &str, text: &str) -> String {
        let source = Source::new(name, text);
        let words =
            self.tokens(&source).unwrap_or_default().into_iter().map(|span| source.slice(span));
        let mut shape = Vec::new();
        match self
            .bodies
            .iter()
            .find(|(own, _)| own == name)
            .and_then(|&(_, id)| self.parse(id, &source).ok())
        {
            Some(Syntax::Expression(root)) => expression_shape(&root, &mut shape),
            Some(Syntax::Statement(root)) => statement_shape(&root, &mut shape),
            None => {}
        }
        format!(
            "text {name}\n{} {shape:?}",
            Vec::from_iter(words.filter(|word| !["(", ")"].contains(word))).join(" ")
        )
    }

    /// Whether a token is a number or a string that is not in the model, nor next to one that is.
    fn is_strange(&self, token: &str) -> bool {
        let is_known =
            |text: &str| self.bodies.iter().any(|&(_, id)| self.body_text(id).contains(text));
        let numbers = || {
            self.bodies
                .iter()
                .flat_map(|&(_, id)| {
                    self.body_text(id).split(|c: char| !c.is_ascii_digit() && c != '.')
                })
                .filter_map(|own| own.parse::<f64>().ok())
        };
        match token.parse::<f64>().ok().filter(|_| token.starts_with(|c: char| c.is_ascii_digit()))
        {
            Some(number) => {
                !numbers().chain([0.0]).any(|own| [-1.0, 0.0, 1.0].contains(&(number - own)))
            }
            None => token.starts_with(['\'', '‘', '’']) && token != "''" && !is_known(token),
        }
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
            // It stays under its name and always holds, or a test could kill it by naming it.
            let (text, likeness) = ("true".to_string(), self.text_likeness(name, "true"));
            return match self.is_removable(id) {
                true => draft.add(
                    models::Edit::Text { body, part: body, text },
                    format!("`{name}` is missing"),
                    name.into(),
                    likeness,
                ),
                false => Err(Diagnostic::error(format!("`{name}` cannot be deleted"))
                    .hint("change its text")),
            };
        }
        let syntax = self.parse(id, &sources[1])?;
        // For the error and its place, which building the variant does not give.
        self.model
            .with_body(id, |body| (body.source, body.syntax) = (sources[1].clone(), syntax))?;
        let [was, is] = [(&sources[0], &old), (&sources[1], &new)]
            .map(|(source, spans)| Vec::from_iter(spans.iter().map(|&span| source.slice(span))));
        let mut parts = capture_diff_slices(Algorithm::Myers, &was, &is);
        parts.retain(|part| !matches!(part, DiffOp::Equal { .. }));
        let is_changed = likeness != self.text_likeness(name, self.body_text(id));
        let (first, last) = parts
            .first()
            .zip(parts.last())
            .filter(|_| is_changed)
            .ok_or_else(|| unchanged(name))?;
        draft.changes.has_strange_constant |= is.iter().any(|token| self.is_strange(token));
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

    fn parse(&self, id: BodyId, source: &Source) -> Result<Syntax, Diagnostic> {
        self.model.body(id).syntax.parse_like(source, self.model.schema().dialect)
    }
}
