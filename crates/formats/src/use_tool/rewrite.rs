//! Writes a mutant as a small edit of its `.use` file, so that comments and layout stay.

use mutineer_class_models::declaration::{Association, Class, Unit};
use mutineer_class_models::ocl::{Parser, Token};
use mutineer_class_models::{Change, Dependency, Dialect, Edit, Model, Ownership, Target};
use mutineer_syntax::{Source, Span, TextEdit, apply_edits};

pub struct Rewriter<'m> {
    model: &'m Model,
    unit: &'m Unit,
    source: &'m Source,
    tokens: Vec<Span>,
}

fn replace(span: Span, text: impl Into<String>) -> TextEdit {
    TextEdit { span, replacement: text.into() }
}

fn insert(at: u32, text: impl Into<String>) -> TextEdit {
    replace(Span { start: at, end: at }, text)
}

impl<'m> Rewriter<'m> {
    pub fn new(model: &'m Model) -> Option<Self> {
        let unit = model.unit()?;
        let mut parser = Parser::whole(&unit.source, Dialect::Use).ok()?;
        let tokens =
            std::iter::from_fn(|| (parser.token() != Token::End).then(|| parser.advance()))
                .collect();
        Some(Rewriter { model, unit, source: &unit.source, tokens })
    }

    /// `None` if two of the edits are at one place in the text.
    pub fn text(&self, edits: &[Edit]) -> Option<String> {
        let removed: Vec<_> = edits
            .iter()
            .filter_map(
                |edit| if let Edit::RemoveConstraint(body) = edit { Some(*body) } else { None },
            )
            .collect();
        let mut changes = self.remove_constraints(&removed);
        for edit in edits {
            changes.extend(self.changes(edit)?);
        }
        // What lies inside a declaration that is removed goes with it.
        let gone: Vec<_> =
            changes.iter().filter(|own| own.replacement.is_empty()).map(|own| own.span).collect();
        changes.retain(|own| {
            !gone.iter().any(|span| {
                *span != own.span
                    && span.start <= own.span.start
                    && own.span.end <= span.end
                    && own.span.start < span.end
                    && span.start < own.span.end
            })
        });
        changes.sort_by_key(|own| own.span);
        // An association class is removed as a class and as an association.
        changes.dedup_by(|a, b| (a.span, &a.replacement) == (b.span, &b.replacement));
        changes
            .windows(2)
            .all(|pair| pair[0].span.end <= pair[1].span.start)
            .then(|| apply_edits(self.source.text(), changes))
    }

    /// Points the imports elsewhere. They come before all else that `text` may have changed.
    pub fn move_imports(&self, text: &str, moved: &dyn Fn(&str) -> String) -> String {
        let paths =
            (1..self.at(self.unit.name.span.start)).filter(|&index| self.word(index - 1) == "from");
        let changes = paths.map(|index| {
            replace(
                self.tokens[index],
                format!("\"{}\"", moved(self.word(index).trim_matches(['"', '\'']))),
            )
        });
        apply_edits(text, changes.collect::<Vec<_>>())
    }

    /// The position of the token that starts at or after an offset.
    fn at(&self, offset: u32) -> usize {
        self.tokens.partition_point(|token| token.start < offset)
    }

    fn word(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |&span| self.source.slice(span))
    }

    fn find(&self, within: Span, words: &[&str]) -> Option<usize> {
        (self.at(within.start)..self.at(within.end))
            .find(|&index| words.contains(&self.word(index)))
    }

    /// The annotations before a declaration, the nearest first.
    fn annotations(&self, declaration: Span) -> impl Iterator<Item = Span> {
        let mut next = self.at(declaration.start);
        std::iter::from_fn(move || {
            let last = next.checked_sub(1)?;
            let after_name = if self.word(last) == ")" {
                (0..last).rfind(|&index| self.word(index) == "(")?
            } else {
                next
            };
            next = after_name
                .checked_sub(2)
                .filter(|&first| self.word(first) == "@" && self.word(first + 1) != "pre")?;
            Some(self.tokens[next].to(self.tokens[last]))
        })
    }

    /// With its annotations and any `;`, and with its lines if nothing else is on them.
    fn remove(&self, declaration: Span) -> TextEdit {
        let (mut span, next) = (
            self.annotations(declaration).last().unwrap_or(declaration).to(declaration),
            self.at(declaration.end),
        );
        if self.word(next) == ";" {
            span = span.to(self.tokens[next]);
        }
        let (before, after) =
            (&self.source.text()[..span.start as usize], &self.source.text()[span.end as usize..]);
        let (indented, rest) =
            (before.trim_end_matches([' ', '\t']), after.trim_start_matches([' ', '\t', '\r']));
        if indented.ends_with('\n') && rest.starts_with('\n') {
            span = (indented.len()..self.source.text().len() - rest.len() + 1).into();
        }
        replace(span, "")
    }

    fn annotate(&self, declaration: Span, name: &str, kind: Option<&str>) -> Vec<TextEdit> {
        let old = self
            .annotations(declaration)
            .filter(|span| self.word(self.at(span.start) + 1).eq_ignore_ascii_case(name));
        old.map(|span| replace(span, ""))
            .chain(kind.map(|kind| insert(declaration.start, format!("@{name}(kind=\"{kind}\") "))))
            .collect()
    }

    /// A `context` goes with its last constraint, and numbered invariants keep their numbers.
    fn remove_constraints(&self, bodies: &[Span]) -> Vec<TextEdit> {
        let invariants = self.unit.invariants.iter().map(|own| (own.span, own.body.span));
        let mut all: Vec<_> = invariants
            .chain(self.unit.contracts.iter().map(|own| (own.span, own.body.span)))
            .collect();
        all.sort();
        let start = |span: Span| self.at(self.annotations(span).last().unwrap_or(span).start);
        let mut changes = Vec::new();
        for group in
            all.chunk_by(|a, b| self.at(a.0.end) == start(b.0)).filter(|_| !bodies.is_empty())
        {
            let gone: Vec<_> = group
                .iter()
                .filter(|(_, body)| bodies.contains(body))
                .map(|(span, _)| *span)
                .collect();
            let is_in_class = self
                .unit
                .classes
                .iter()
                .any(|class| class.header.span.range().contains(&(group[0].0.start as usize)));
            let context = (gone.len() == group.len() && !is_in_class)
                .then(|| (0..start(group[0].0)).rfind(|&index| self.word(index) == "context"))
                .flatten();
            match context {
                Some(context) => {
                    changes.push(self.remove(self.tokens[context].to(gone[gone.len() - 1])))
                }
                None => changes.extend(gone.into_iter().map(|span| self.remove(span))),
            }
        }
        let schema = self.model.schema();
        let numbered = self
            .unit
            .invariants
            .iter()
            .zip(schema.invariants.iter().filter(|own| own.unit == schema.root()))
            .filter(|(declared, _)| declared.name.is_none());
        for (declared, own) in numbered
            .skip_while(|(declared, _)| !bodies.contains(&declared.body.span))
            .filter(|(declared, _)| !bodies.contains(&declared.body.span))
        {
            changes.extend(
                self.find(declared.span, &["inv"])
                    .map(|keyword| insert(self.tokens[keyword].end, format!(" {}", own.name))),
            );
        }
        changes
    }

    fn changes(&self, edit: &Edit) -> Option<Vec<TextEdit>> {
        let class = |name: &str| self.unit.classes.iter().find(|own| own.header.name.text == name);
        let (target, change) = match edit {
            Edit::Text { part, text, .. } => return Some(vec![replace(*part, text)]),
            Edit::RemoveConstraint(_) => return Some(Vec::new()),
            Edit::Transition { .. } => return None,
            Edit::AddDependency { master, dependent } => {
                let text = format!(
                    "@Dependency(kind=\"implicit\") association {master}_implicit_{dependent} between {master}[1] role implicit{master} {dependent}[*] role implicit{dependent} end"
                );
                return Some(vec![insert(
                    self.unit.classes.last()?.header.span.end,
                    format!("{0}{0}{text}", self.source.newline()),
                )]);
            }
            Edit::Change(target, change) => (target, change),
        };
        let association =
            |name: &str| self.unit.associations.iter().find(|own| own.header.name.text == name);
        let header = match target {
            Target::Class(name) => &class(name)?.header,
            Target::Attribute(owner, name) => {
                &class(owner)?.attributes.iter().find(|own| own.header.name.text == *name)?.header
            }
            Target::Operation(owner, name) => {
                &class(owner)?.operations.iter().find(|own| own.header.name.text == *name)?.header
            }
            Target::Association(name) => &association(name)?.header,
        };
        match (target, change) {
            (_, Change::Remove) => Some(vec![self.remove(header.span)]),
            (_, Change::Private(is_private)) => {
                Some(self.annotate(header.span, "Visibility", is_private.then_some("private")))
            }
            (Target::Class(name), Change::Parents(parents)) => {
                Some(vec![parents_of(class(name)?, parents)])
            }
            (Target::Attribute(..), Change::Type(ty)) => {
                Some(vec![replace(self.type_at(self.at(header.name.span.end) + 1), ty.as_str())])
            }
            (Target::Attribute(..), Change::Derive(text)) => {
                Some(vec![insert(header.span.end, format!(" derived = {text}"))])
            }
            (Target::Attribute(..), Change::Store) => {
                Some(vec![self.underive(
                    Span { start: header.name.span.end, ..header.span },
                    header.span.end,
                )?])
            }
            (Target::Operation(owner, name), _) => {
                let repeated = self.unit.contracts.iter().filter(|own| {
                    own.signature.is_some()
                        && (&own.class.text, &own.operation.text) == (owner, name)
                });
                let mut names: Vec<_> =
                    repeated.map(|own| own.operation.span).chain([header.name.span]).collect();
                names.dedup();
                Some(names.into_iter().filter_map(|name| self.signature(name, change)).collect())
            }
            (Target::Association(name), _) => self.association(association(name)?, change),
            _ => None,
        }
    }

    fn underive(&self, within: Span, end: u32) -> Option<TextEdit> {
        Some(replace(
            Span { start: self.tokens[self.find(within, &["derive", "derived"])? - 1].end, end },
            "",
        ))
    }

    /// The last of the tokens from a bracket to the one that closes it.
    fn closer(&self, open: usize) -> usize {
        let mut depth = 0;
        let closes = |&index: &usize| {
            depth += i32::from(self.word(index) == "(") - i32::from(self.word(index) == ")");
            depth == 0
        };
        (open..self.tokens.len()).find(closes).unwrap_or(open)
    }

    fn type_at(&self, first: usize) -> Span {
        self.tokens[first].to(self.tokens[match self.word(first + 1) {
            "(" => self.closer(first + 1),
            "#" => first + 2,
            _ => first,
        }])
    }

    fn signature(&self, name: Span, change: &Change) -> Option<TextEdit> {
        let (open, mut parameters) = (self.at(name.end), Vec::new());
        let (close, mut next) = (self.closer(open), open + 1);
        while next < close {
            let ty = self.type_at(next + 2);
            parameters.push((self.tokens[next].to(ty), ty));
            next = self.at(ty.end) + 1;
        }
        Some(match change {
            Change::Type(ty) => replace(
                (self.word(close + 1) == ":").then(|| self.type_at(close + 2))?,
                ty.as_str(),
            ),
            Change::AddParameter(name, ty) => insert(
                self.tokens[close].start,
                format!("{}{name} : {ty}", if parameters.is_empty() { "" } else { ", " }),
            ),
            Change::ParameterType(index, ty) => replace(parameters.get(*index)?.1, ty.as_str()),
            Change::RemoveParameter(0) => replace(
                Span {
                    start: parameters.first()?.0.start,
                    end: parameters.get(1).map_or(parameters[0].0.end, |next| next.0.start),
                },
                "",
            ),
            Change::RemoveParameter(index) => replace(
                Span {
                    start: parameters.get(index - 1)?.0.end,
                    end: parameters.get(*index)?.0.end,
                },
                "",
            ),
            _ => return None,
        })
    }

    fn association(&self, association: &Association, change: &Change) -> Option<Vec<TextEdit>> {
        let (ends, span) = (&association.ends, association.header.span);
        Some(match change {
            Change::SwapEnds => vec![
                replace(ends[0].span, self.source.slice(ends[1].span)),
                replace(ends[1].span, self.source.slice(ends[0].span)),
            ],
            Change::Ownership(ownership) => vec![replace(
                self.tokens[self.at(span.start)],
                if *ownership == Ownership::Composition { "composition" } else { "association" },
            )],
            Change::Multiplicity(end, bounds) => {
                let [open, close] =
                    ["[", "]"].map(|bracket| self.find(ends[*end].span, &[bracket]));
                vec![replace(
                    Span { start: self.tokens[open?].end, end: self.tokens[close?].start },
                    bounds.to_string(),
                )]
            }
            Change::Store => {
                let (end, (_, body)) =
                    ends.iter().find_map(|end| Some((end, end.derivation.as_ref()?)))?;
                vec![self.underive(end.span, body.span.end)?]
            }
            Change::Dependency(mark) => {
                self.annotate(span, "Dependency", (*mark != Dependency::Given).then(|| mark.name()))
            }
            _ => return None,
        })
    }
}

fn parents_of(class: &Class, parents: &[smol_str::SmolStr]) -> TextEdit {
    let start = class.header.name.span.end;
    let span = Span { start, end: class.parents.last().map_or(start, |last| last.span.end) };
    replace(
        span,
        if parents.is_empty() { String::new() } else { format!(" < {}", parents.join(", ")) },
    )
}
