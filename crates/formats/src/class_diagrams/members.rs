//! Attributes and operations, which diagrams write in the style of any language: `name : Type`,
//! `Type name`, or just words.

use mutineer_class_models::declaration::{Attribute, Header, Operation};
use mutineer_class_models::ocl::ast::{Name, TypeName, Variable};
use mutineer_class_models::{ClassId, Kind, Type};
use mutineer_syntax::names::canonical;
use mutineer_syntax::{Snippet, Span};

use super::diagram::Diagram;
use super::relations::multiplicity;
use crate::classes::{primitive, shaped};

const MODIFIERS: [&str; 6] =
    ["{static}", "{abstract}", "{classifier}", "{field}", "{method}", "<<abstract>>"];
const KEYWORDS: [&str; 10] = [
    "public",
    "private",
    "protected",
    "static",
    "final",
    "abstract",
    "readonly",
    "const",
    "virtual",
    "unsigned",
];
const UNDERSTOOD: [&str; 8] =
    ["public", "private", "protected", "abstract", "virtual", "ordered", "unique", "nonunique"];
const MOST_NESTED_TYPES: usize = 16;

/// Splits at each character that passes `test` outside any brackets.
pub(super) fn split_outside(text: &str, test: impl Fn(char) -> bool) -> Vec<&str> {
    let (mut depth, mut in_tildes) = (0, false);
    let parts = text.split(|c| {
        depth += i32::from("([{<".contains(c)) - i32::from(depth > 0 && ")]}>".contains(c));
        in_tildes ^= c == '~';
        depth == 0 && !in_tildes && test(c)
    });
    parts.map(str::trim).filter(|part| !part.is_empty()).collect()
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_$?*".contains(c))
}

impl Diagram<'_> {
    /// A type that is not declared is opaque.
    fn type_named(&self, text: &str, depth: usize) -> Type {
        let text = text.trim().trim_matches(['?', '*', '&', '$']).trim();
        let inside = |open: char, close: char| {
            text.strip_suffix(close)?.split_once(open).filter(|_| depth < MOST_NESTED_TYPES)
        };
        let item = |text| self.type_named(text, depth + 1);
        if let Some((element, bounds)) = text
            .strip_suffix(']')
            .and_then(|rest| rest.rsplit_once('['))
            .filter(|(element, _)| !element.is_empty() && depth < MOST_NESTED_TYPES)
        {
            match multiplicity(bounds) {
                Some(bounds) => return shaped(item(element), &bounds, false, true),
                None if bounds.is_empty() => {
                    return Type::collection(Kind::Sequence, item(element));
                }
                None => {}
            }
        }
        if let Some((container, element)) = [('<', '>'), ('~', '~'), ('(', ')'), ('[', ']')]
            .into_iter()
            .find_map(|(open, close)| inside(open, close))
        {
            let kind = match &*container.trim().to_lowercase() {
                "list" | "arraylist" | "array" | "vec" | "vector" | "sequence" | "collection"
                | "ienumerable" => Some(Kind::Sequence),
                "set" | "hashset" => Some(Kind::Set),
                _ => Kind::named(container),
            };
            if let Some(kind) = kind {
                return Type::collection(kind, item(element));
            }
        }
        self.find(text)
            .map(|index| self.types[index].clone())
            .or_else(|| primitive(text))
            .unwrap_or(Type::Opaque(text.into()))
    }

    /// The name and the type, either of which may be empty.
    fn name_and_type<'t>(&self, text: &'t str) -> (&'t str, &'t str) {
        if let Some((name, ty)) = text.split_once(':').filter(|(_, ty)| !ty.starts_with(':')) {
            return (name.trim(), ty.trim());
        }
        let is_type = |word: &str| !is_word(word) || primitive(word).is_some();
        match split_outside(text, char::is_whitespace)[..] {
            [first, _] if first.ends_with(',') => (text, ""),
            [name, ty]
                if is_word(name)
                    && !is_type(name)
                    && name.starts_with(char::is_lowercase)
                    && ty.starts_with(char::is_uppercase) =>
            {
                (name, ty)
            }
            [name, ty]
                if is_word(name)
                    && !is_type(name)
                    && (is_type(ty) || (self.find(ty).is_some() && self.find(name).is_none())) =>
            {
                (name, ty)
            }
            [ty, name] if is_word(name) => (name, ty),
            _ => (text, ""),
        }
    }

    pub(super) fn declare_members(&mut self) {
        for index in 0..self.boxes.len() {
            let Type::Class(class) = self.types[index] else { continue };
            std::mem::take(&mut self.boxes[index].members)
                .into_iter()
                .for_each(|line| self.declare_member(class, line));
        }
    }

    fn declare_member(&mut self, class: ClassId, line: Snippet) {
        let text = MODIFIERS
            .iter()
            .fold(canonical(line.text).into_owned(), |text, modifier| text.replace(modifier, ""));
        let text = text.trim().trim_end_matches(';');
        let (is_private, text) = (
            text.starts_with(['-', '#', '~']),
            text.trim_start_matches(['+', '-', '#', '~']).trim(),
        );
        let (is_static, text) =
            (line.text.contains("{static}") || text.ends_with('$'), text.trim_end_matches('$'));
        let (text, marks) = text
            .strip_suffix('}')
            .and_then(|rest| rest.rsplit_once('{'))
            .filter(|(_, marks)| !marks.is_empty())
            .unwrap_or((text, ""));
        let (mut text, mut marks) = (
            text.trim(),
            marks.split(',').map(str::trim).filter(|mark| !mark.is_empty()).collect::<Vec<_>>(),
        );
        while let Some((word, rest)) = text
            .split_once(' ')
            .filter(|(word, rest)| KEYWORDS.contains(word) && !rest.starts_with(':'))
        {
            marks.push(word);
            text = rest;
        }
        let is_private =
            is_private || marks.iter().any(|mark| ["private", "protected"].contains(mark));
        let header = |name: &str| Header {
            is_private,
            ..Header::named(Name::new(
                name.replace(['{', '}'], "").trim_matches(['?', '*', '/', ' ']),
                line.span(),
            ))
        };
        let call = text.split_once('(').filter(|(head, _)| {
            !head.is_empty() && !head.ends_with(' ')
                || line.text.contains("{method}")
                || is_word(head.trim())
        });
        let name = match call
            .filter(|(head, _)| !head.contains([':', '=']) && !line.text.contains("{field}"))
        {
            Some((head, rest)) => {
                let (name, operation) = self.operation(head, rest, line.span());
                self.draft.unit.classes[class.index()]
                    .operations
                    .push(Operation { header: header(name), ..operation });
                name
            }
            None => {
                let (declaration, default) = text
                    .split_once('=')
                    .filter(|(before, _)| !before.contains('(') || before.contains(')'))
                    .map_or((text, None), |(before, value)| (before.trim(), Some(value.trim())));
                let (name, ty) = self.name_and_type(declaration);
                let bounds =
                    ty.strip_suffix(']').and_then(|rest| multiplicity(rest.rsplit_once('[')?.1));
                let mut ty = self.type_named(ty, 0);
                if let Type::Collection(kind, _) = &mut ty {
                    *kind = Kind::of(
                        kind.is_ordered() || marks.contains(&"ordered"),
                        (kind.is_unique() || marks.contains(&"unique"))
                            && !marks.contains(&"nonunique"),
                    );
                }
                if name.contains(' ') {
                    self.draft.leave(
                        "each of these is read as the name of one attribute",
                        line.span(),
                        name,
                    );
                }
                let attribute = Attribute {
                    multiplicity: bounds,
                    ..Attribute::new(header(name), TypeName::Known(ty))
                };
                self.draft.attribute(
                    class,
                    attribute,
                    default.map(|text| text.trim_matches(['"', '\''])),
                );
                name
            }
        };
        let name = format!("{}::{}", self.draft.class_name(class), name.trim_start_matches('/'));
        for mark in marks.iter().filter(|mark| !UNDERSTOOD.contains(mark)) {
            self.draft.leave(format!("the mark `{mark}` is not enforced on"), line.span(), &name);
        }
        if is_static {
            self.draft.leave("the mark `static` is not enforced on", line.span(), &name);
        } else if text.starts_with('/') {
            self.draft.leave(
                "these are derived without OCL, so they hold only what is stored in them",
                line.span(),
                &name,
            );
        }
    }

    /// `head` stands before the opening bracket, and `rest` after it.
    fn operation<'t>(&self, head: &'t str, rest: &str, span: Span) -> (&'t str, Operation) {
        let mut depth = 1;
        let closes = |c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth == 0
        };
        let (list, tail) = rest.split_once(closes).unwrap_or((rest, ""));
        let words = split_outside(head, char::is_whitespace);
        let (name, before) =
            words.split_last().map_or(("", None), |(name, before)| (*name, before.last()));
        let after = tail.split('=').next().unwrap_or_default().trim_matches(['*', '$', ':', ' ']);
        let result = Some(after)
            .filter(|after| !after.is_empty())
            .or(before.copied())
            .filter(|ty| !["void", "None"].contains(ty));
        let parameters = split_outside(list, |c| c == ',').into_iter().map(|text| {
            let (name, ty) = match self.name_and_type(text.split('=').next().unwrap_or(text).trim())
            {
                (only, "")
                    if only.starts_with(char::is_uppercase)
                        || !is_word(only)
                        || primitive(only).is_some() =>
                {
                    ("", only)
                }
                both => both,
            };
            Variable {
                name: Name::new(name, span),
                ty: Some(TypeName::Known(self.type_named(ty, 0))),
            }
        });
        (
            name,
            Operation {
                parameters: parameters.collect(),
                result: result.map(|ty| TypeName::Known(self.type_named(ty, 0))),
                ..Operation::default()
            },
        )
    }
}
