//! The lines between classes: associations, inheritance, and mere use.

use mutineer_class_models::declaration::{Association, End, Header};
use mutineer_class_models::ocl::ast::Name;
use mutineer_class_models::{ClassId, Dependency, Multiplicity, Ownership, Type};
use mutineer_syntax::names::canonical;
use mutineer_syntax::{Snippet, Span};
use regex::Regex;

use super::Language;
use super::diagram::Diagram;

pub(super) struct Grammar {
    relation: Regex,
    association_class: Regex,
}

/// A line as it is written, with its left side first.
pub(super) struct Line<'s> {
    ids: [Snippet<'s>; 2],
    /// The class that hangs on the line between the two.
    class: Option<Snippet<'s>>,
    relation: Relation<'s>,
}

#[derive(Default)]
pub(super) struct Relation<'s> {
    classes: [usize; 2],
    class: Option<usize>,
    texts: [Option<Snippet<'s>>; 2],
    roles: [Option<Snippet<'s>>; 2],
    heads: [&'s str; 2],
    is_dashed: bool,
    is_hidden: bool,
    is_qualified: bool,
    label: &'s str,
    span: Span,
}

impl Grammar {
    pub fn new(language: Language) -> Self {
        let word = r#"[^\x00-\x23\x25-\x2F:-@\[-^`{-\x7F\xA0“”]+"#;
        let joint = if language == Language::Mermaid { r"\.|-" } else { r"\.|::" };
        let id =
            format!(r#"("[^"]+"|`[^`]+`|{word}(?:(?:{joint}){word})*)(?:~[^ ]*~|<[^|.-][^>]*>)?"#);
        let (text, gap) = (format!(r#"(?:["“”]([^"“”]*)["“”](?:/"?({word})"?)?)?"#), r"[ \t\xA0]*");
        let line = r"([-.=]+(?:\[[^\]]*\])?(?:(?:up|down|left|right|do|le|ri|[udlr])?(?:\[[^\]]*\])?[-.=]+)?)";
        let (left, right) = (r"(<\||\(\)|[*o<#x}+^])?", r"(\|>|\(\)|[*>#{+^]|[ox](?-u:\b))?");
        let key = r"(\[[^\]]*\])?";
        let relation = format!(
            r"^{id}{gap}{key}{gap}{text}{gap}{left}{line}{right}{gap}{text}{gap}{key}{gap}{id}{gap}(?:#[^ :]+{gap})?(?::(.*))?$"
        );
        let pair = format!(r"\({gap}{id}{gap},{gap}{id}{gap}\)");
        let association_class =
            format!(r"^(?:{pair}{gap}[-.]+{gap}{id}|{id}{gap}[-.]+{gap}{pair})$");
        let [relation, association_class] = [relation, association_class]
            .map(|pattern| Regex::new(&pattern).expect("the pattern is fixed"));
        Grammar { relation, association_class }
    }

    pub fn is_relation(&self, line: Snippet) -> bool {
        self.relation.is_match(line.text)
    }

    pub fn relation<'s>(&self, line: Snippet<'s>) -> Option<Line<'s>> {
        let part = |found: Option<regex::Match>| {
            found.map(|found| {
                Snippet::new(&line.text[found.range()], line.span().start as usize + found.start())
                    .trim()
            })
        };
        let id = |found| {
            part(found).map(|id: Snippet<'s>| {
                if id.text.starts_with(['"', '`']) {
                    id.before(id.text.len() - 1).after(1)
                } else {
                    id.split_once("::").map_or(id, |(class, _)| class)
                }
            })
        };
        if let Some(found) = self.association_class.captures(line.text) {
            let [first, second, class] = if found.get(1).is_some() { [1, 2, 3] } else { [5, 6, 4] }
                .map(|group| id(found.get(group)));
            return Some(Line {
                ids: [first?, second?],
                class,
                relation: Relation { span: line.span(), ..Relation::default() },
            });
        }
        let found = self.relation.captures(line.text)?;
        let text = |group| part(found.get(group)).map_or("", |part| part.text);
        let relation = Relation {
            texts: [3, 8].map(|group| part(found.get(group))),
            roles: [4, 9].map(|group| part(found.get(group))),
            heads: [5, 7].map(text),
            is_dashed: text(6).starts_with('.') || text(6).ends_with('.'),
            is_hidden: text(6).contains("hidden"),
            is_qualified: found.get(2).or(found.get(10)).is_some(),
            label: text(12).trim_matches(['<', '>', ' ', '"']),
            span: line.span(),
            ..Relation::default()
        };
        Some(Line { ids: [id(found.get(1))?, id(found.get(11))?], class: None, relation })
    }
}

/// `1`, `0..1`, `1..*`, `n`, `many`, or several with commas between.
pub(super) fn multiplicity(text: &str) -> Option<Multiplicity> {
    let bound = |text: &str| match &*text.trim().to_lowercase() {
        "*" | "n" | "m" | "many" => Some(None),
        "zero" => Some(Some(0)),
        "one" => Some(Some(1)),
        digits => digits.parse().ok().map(Some),
    };
    let ranges = text.split(',').map(|range| {
        let (least, most) = range
            .split_once("...")
            .or(range.split_once(".."))
            .or(range.split_once(['…', '-']))
            .unwrap_or((range, range));
        match (bound(least)?, bound(most)?) {
            (None, None) => Some((0, None)),
            (Some(least), most) => most.is_none_or(|most| least <= most).then_some((least, most)),
            _ => None,
        }
    });
    ranges.collect::<Option<_>>().map(Multiplicity)
}

impl<'s> Diagram<'s> {
    pub(super) fn relation(&mut self, Line { ids, class, relation }: Line<'s>) {
        if !relation.is_hidden
            && !ids.iter().any(|id| self.notes.iter().any(|note| note == id.text))
        {
            let (classes, class) =
                (ids.map(|id| self.mention(id)), class.map(|id| self.mention(id)));
            self.relations.push(Relation { classes, class, ..relation });
        }
    }

    fn class_at(&self, index: usize) -> Option<ClassId> {
        if let Type::Class(class) = self.types[index] { Some(class) } else { None }
    }

    pub(super) fn declare_relations(&mut self) {
        let (hung, mut lines): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.relations).into_iter().partition(|own| own.class.is_some());
        for own in hung {
            let joins = |line: &&mut Relation| {
                line.class.is_none()
                    && line.is_association()
                    && [line.classes, [line.classes[1], line.classes[0]]].contains(&own.classes)
            };
            match lines.iter_mut().find(joins) {
                Some(line) => line.class = own.class,
                None => lines.push(own),
            }
        }
        for line in lines {
            let names = line.classes.map(|index| self.boxes[index].name.text.clone());
            let name = format!("{} – {}", names[0], names[1]);
            match (line.parent(), line.classes.map(|index| self.class_at(index))) {
                (Some(parent), _) => {
                    self.parents.push((line.classes[1 - parent], line.classes[parent], line.span))
                }
                (None, [Some(left), Some(right)]) if line.is_association() => {
                    self.association(&line, [left, right], &name)
                }
                (None, [Some(left), Some(right)]) => {
                    let (user, used) =
                        if line.heads[0] == "<" { (right, left) } else { (left, right) };
                    self.draft.unit.classes[user.index()]
                        .header
                        .origin
                        .uses
                        .push((used, line.label.into()));
                    self.draft.leave(
                        "dashed and nesting lines are drawn, and link no objects",
                        line.span,
                        &name,
                    );
                }
                _ => self.draft.leave("lines to an enumeration have no effect", line.span, &name),
            }
        }
        for (child, parent, span) in std::mem::take(&mut self.parents) {
            match self.class_at(child).zip(self.class_at(parent)) {
                Some((child, parent)) => self.draft.parents[child.index()].push(parent.index()),
                None => self.draft.leave(
                    "lines to an enumeration have no effect",
                    span,
                    &self.boxes[child].name.text,
                ),
            }
        }
    }

    /// An end without a multiplicity takes any number, or one at most if it is a composite.
    fn end(&mut self, line: &Relation, side: usize, class: ClassId) -> End {
        let span = line.texts[side].map_or(line.span, Snippet::span);
        let text = canonical(line.texts[side].map_or("", |text| text.text))
            .replace("\\n", " ")
            .replace(" ..", "..")
            .replace(".. ", "..")
            .replace(", ", ",")
            .replace(" or more", "..*")
            .replace(" to ", "..")
            .replace(" or ", ",");
        let (mut bounds, mut words, mut marks) =
            (None, Vec::from_iter(line.roles[side].map(|role| role.text)), Vec::new());
        for word in text.split_whitespace().map(|word| word.trim_matches(['[', ']'])) {
            match multiplicity(word) {
                Some(found) if bounds.is_none() => bounds = Some(found),
                _ if word.starts_with('{') => {
                    marks.extend(word.trim_matches(['{', '}']).split(','))
                }
                _ if word.starts_with(|c: char| c.is_ascii_digit() || c == '*') => {
                    self.draft.refuse(
                        span,
                        format!("`{word}` is no multiplicity"),
                        "write one such as `1`, `0..1`, `*` or `1..*`",
                    )
                }
                _ => words.push(word.trim_start_matches(['+', '-', '#', '~'])),
            }
        }
        if bounds.is_some()
            && (words.len() > 1
                || words.iter().any(|word| ["max", "min", "over", "under"].contains(word)))
        {
            self.draft.refuse(
                span,
                format!("`{text}` is more than a multiplicity and a role"),
                "write them as in `0..3 items`",
            );
        }
        for mark in marks.iter().filter(|mark| !["ordered", "unique", "nonunique"].contains(mark)) {
            self.draft.leave(format!("the mark `{mark}` is not enforced on"), span, &text);
        }
        let (is_ordered, repeats) = (marks.contains(&"ordered"), marks.contains(&"nonunique"));
        let role = match words[..] {
            [] => "",
            [only] if only.chars().all(|c| c.is_alphanumeric() || c == '_') => only,
            _ => {
                self.draft.leave(
                    "these texts at an end are no role, and have no effect",
                    span,
                    &words.join(" "),
                );
                ""
            }
        };
        let multiplicity =
            bounds.unwrap_or(Multiplicity::between(0, (line.heads[side] == "*").then_some(1)));
        End { multiplicity, is_ordered, repeats, ..self.draft.end(class, Name::new(role, span)) }
    }

    fn association(&mut self, line: &Relation, classes: [ClassId; 2], name: &str) {
        let whole = line.heads.iter().position(|head| ["*", "o"].contains(head));
        let ownership = whole.map_or(Ownership::None, |side| {
            if line.heads[side] == "*" { Ownership::Composition } else { Ownership::Aggregation }
        });
        let first = whole.unwrap_or(0);
        let ends = [first, 1 - first].map(|side| self.end(line, side, classes[side])).to_vec();
        let marked = line
            .label
            .strip_suffix('}')
            .and_then(|rest| rest.rsplit_once('{'))
            .and_then(|(label, mark)| Some((label.trim(), Dependency::named(mark)?)));
        let (label, dependency) = marked.unwrap_or((line.label, Dependency::Given));
        if label.ends_with('}') {
            self.draft.leave(
                "of marks in a label, only `implicit` and `unchecked` are enforced, and not",
                line.span,
                label,
            );
        }
        let class = line.class.and_then(|index| self.class_at(index));
        let header = Header::named(Name::new(
            class.map_or(&*canonical(label), |class| self.draft.class_name(class)),
            line.span,
        ));
        self.draft.association(Association {
            header,
            ownership,
            dependency,
            is_class: class.is_some(),
            ends,
        });
        if line.is_qualified {
            self.draft.leave("qualifiers are not enforced on", line.span, name);
        }
    }
}

impl Relation<'_> {
    /// The side with the triangle.
    fn parent(&self) -> Option<usize> {
        self.heads.iter().position(|head| ["<|", "|>", "^", "()"].contains(head))
    }

    fn is_association(&self) -> bool {
        self.parent().is_none()
            && !self.heads.contains(&"+")
            && (!self.is_dashed || self.heads.iter().any(|head| ["*", "o"].contains(head)))
    }
}
