//! The statements that both languages share: classes, their members, and the blocks around them.

use mutineer_class_models::declaration::Header;
use mutineer_class_models::ocl::ast::Name;
use mutineer_class_models::{Model, Origin, Type};
use mutineer_syntax::names::{canonical, is_double_quote};
use mutineer_syntax::{Diagnostics, Snippet, Source, Span};
use rustc_hash::FxHashMap;

use super::Language;
use super::members::split_outside;
use super::relations::{Grammar, Relation};
use crate::classes::Draft;

/// The words that declare a class in PlantUML, the longest first. Mermaid has only `class`.
pub(super) const KEYWORDS: [&str; 13] = [
    "abstract class",
    "abstract",
    "class",
    "interface",
    "enum",
    "entity",
    "struct",
    "annotation",
    "exception",
    "protocol",
    "metaclass",
    "record",
    "dataclass",
];
const BLOCKS: [&str; 8] =
    ["package", "namespace", "together", "rectangle", "frame", "folder", "node", "cloud"];

#[derive(Default)]
pub(super) struct Shape<'s> {
    pub name: Name,
    /// The packages around its declaration.
    package: String,
    is_abstract: bool,
    is_enumeration: bool,
    pub members: Vec<Snippet<'s>>,
}

enum Block {
    Class(usize),
    Package(String),
}

pub(super) struct Diagram<'s> {
    pub draft: Draft,
    language: Language,
    grammar: Grammar,
    pub boxes: Vec<Shape<'s>>,
    /// By the id that the file uses, with any packages that it writes.
    ids: FxHashMap<String, usize>,
    /// By the name without packages, the last box that has it.
    short_names: FxHashMap<String, usize>,
    /// For each box, once they are all known.
    pub types: Vec<Type>,
    pub relations: Vec<Relation<'s>>,
    /// Children and their parents.
    pub parents: Vec<(usize, usize, Span)>,
    pub notes: Vec<String>,
    open: Vec<(Block, Span)>,
}

/// Without the links that PlantUML allows nearly everywhere.
pub(super) fn without_link(line: Snippet) -> Snippet {
    line.split_once("[[").map_or(line, |(before, _)| before)
}

/// The id with which a text starts, and the rest.
fn split_id(text: Snippet) -> (Snippet, Snippet) {
    let is_quote = |c| is_double_quote(c) || c == '`';
    if let Some(first) = text.text.chars().next().filter(|&c| is_quote(c)) {
        let (id, rest) = text.after(first.len_utf8()).split_while(|c| !is_quote(c));
        return (id, rest.after(rest.text.chars().next().map_or(0, char::len_utf8)));
    }
    text.split_while(|c| c.is_alphanumeric() || "_.$-".contains(c))
}

impl<'s> Diagram<'s> {
    pub fn new(language: Language, source: &Source) -> Self {
        let (boxes, ids, short_names, types, relations, parents, notes, open) = Default::default();
        Diagram {
            draft: Draft::new(source),
            language,
            grammar: Grammar::new(language),
            boxes,
            ids,
            short_names,
            types,
            relations,
            parents,
            notes,
            open,
        }
    }

    pub fn is_in_class(&self) -> bool {
        matches!(self.open.last(), Some((Block::Class(_), _)))
    }

    /// Or a member of a class whose name is also a keyword.
    pub fn is_relation(&self, line: Snippet) -> bool {
        let (id, rest) = split_id(line);
        self.grammar.is_relation(without_link(line))
            || (rest.text.starts_with(':') && self.find(id.text).is_some())
    }

    /// A note may hold a constraint.
    pub fn note(&mut self, line: Snippet) {
        self.draft.leave("what notes say is not enforced", line.span(), line.text);
    }

    fn package(&self) -> String {
        self.open
            .iter()
            .filter_map(
                |(block, _)| if let Block::Package(name) = block { Some(name) } else { None },
            )
            .filter(|name| !name.is_empty())
            .map(|name| format!("{name}."))
            .collect()
    }

    pub fn find(&self, id: &str) -> Option<usize> {
        let id = canonical(id);
        let exact = self.ids.get(&(self.package() + &id)).or_else(|| self.ids.get(&*id));
        let is_meant = |index: &&usize| {
            format!(".{}{}", self.boxes[**index].package, self.boxes[**index].name.text)
                .ends_with(&format!(".{id}"))
        };
        exact.or_else(|| self.short_names.get(id.rsplit('.').next()?).filter(is_meant)).copied()
    }

    /// A class exists from where it is first mentioned.
    pub fn mention(&mut self, id: Snippet) -> usize {
        self.find(id.text).unwrap_or_else(|| self.add(id, String::new()))
    }

    fn add(&mut self, id: Snippet, package: String) -> usize {
        let (full, index) = (package + &canonical(id.text), self.boxes.len());
        let (package, name) =
            full.split_at(full.trim_end_matches('.').rfind('.').map_or(0, |at| at + 1));
        self.boxes.push(Shape {
            name: Name::new(name, id.span()),
            package: package.into(),
            ..Shape::default()
        });
        self.short_names.insert(name.into(), index);
        self.ids.insert(full, index);
        index
    }

    /// In PlantUML, a class that another package has declared is another class.
    fn declared(&mut self, id: Snippet) -> usize {
        let package =
            if self.language == Language::PlantUml { self.package() } else { String::new() };
        let is_same = |&index: &usize| {
            package.is_empty()
                || self.boxes[index].package.is_empty()
                || self.boxes[index].package.starts_with(&package)
        };
        let index =
            self.find(id.text).filter(is_same).unwrap_or_else(|| self.add(id, package.clone()));
        if self.boxes[index].package.is_empty() {
            self.boxes[index].package = package;
        }
        index
    }

    pub fn statement(&mut self, line: Snippet<'s>) {
        let bare = without_link(line);
        if let Some(&(Block::Class(class), _)) = self.open.last() {
            let closes = bare.text.ends_with('}')
                && bare.text.matches('}').count() > bare.text.matches('{').count();
            self.member(class, if closes { bare.before(bare.text.len() - 1) } else { bare });
            return drop(self.open.pop_if(|_| closes));
        }
        if line.text == "}" {
            if self.open.pop().is_none() {
                self.draft.refuse(line.span(), "this closes nothing", "remove it");
            }
        } else if let Some(relation) = self.grammar.relation(bare) {
            self.relation(relation);
        } else if let Some((keyword, rest)) = KEYWORDS
            .iter()
            .find_map(|word| {
                Some((*word, line.split_while(|c| "+-#~".contains(c)).1.after_keyword(word)?))
            })
            .filter(|(_, rest)| !rest.text.starts_with(':'))
        {
            self.class(keyword, rest);
        } else if let Some(rest) = BLOCKS
            .iter()
            .find_map(|word| line.after_keyword(word))
            .filter(|rest| !rest.text.starts_with(':'))
        {
            self.open.extend(
                line.text
                    .ends_with('{')
                    .then(|| (Block::Package(split_id(rest).0.text.to_string()), line.span())),
            );
        } else if let Some((stereotype, rest)) =
            line.strip_prefix("<<").and_then(|rest| rest.split_once(">>"))
        {
            let class = self.mention(split_id(rest).0);
            self.stereotype(class, stereotype.text);
        } else {
            match split_id(bare) {
                (id, rest) if !id.is_empty() && (rest.is_empty() || rest.text.starts_with(':')) => {
                    let class = self.mention(id);
                    rest.strip_prefix(":").filter(|rest| !rest.text.starts_with("::")).into_iter().for_each(|member| self.member(class, member));
                }
                _ => self.draft.refuse(line.span(), "this is no statement of a class diagram", "declare a class as `class Name`, and relate two as `A \"1\" -- \"*\" B : label`"),
            }
        }
    }

    fn stereotype(&mut self, class: usize, text: &str) {
        match &*text.rsplit(')').next().unwrap_or(text).trim().to_lowercase() {
            "abstract" | "abstract class" | "interface" | "protocol" => {
                self.boxes[class].is_abstract = true
            }
            "enum" | "enumeration" => self.boxes[class].is_enumeration = true,
            _ => {}
        }
    }

    fn member(&mut self, class: usize, line: Snippet<'s>) {
        let is_rule = ["--", "==", "..", "__"].iter().any(|rule| {
            line.text.starts_with(rule) && line.text.ends_with(rule) && !line.text.contains('(')
        });
        match line.strip_prefix("<<").and_then(|rest| rest.strip_suffix(">>")) {
            Some(stereotype) => self.stereotype(class, stereotype.text),
            None => {
                self.boxes[class].members.extend((!line.is_empty() && !is_rule).then_some(line))
            }
        }
    }

    /// What follows the keyword: `Name<T> as Id <<stereotype>> extends Parent {`.
    fn class(&mut self, keyword: &str, text: Snippet<'s>) {
        let links_end = text.text.rfind("]]").map_or(0, |at| at + 2);
        let brace = text.text[links_end..].find('{').map(|at| links_end + at);
        let (first, mut rest) =
            split_id(without_link(text.before(brace.unwrap_or(text.text.len()))));
        let mut id = first;
        if let Some((_, alias)) = rest
            .after_keyword("as")
            .map(|alias| (rest, alias))
            .or_else(|| rest.split_once(" as "))
            .filter(|(_, alias)| !alias.text.starts_with(is_double_quote))
        {
            (id, rest) = split_id(alias);
        }
        if id.is_empty() {
            return self.draft.refuse(
                text.span(),
                "this class has no name",
                "write it after the keyword",
            );
        }
        if rest.text.starts_with("::") && !rest.text.starts_with(":::")
            || rest.text.contains(';') && !rest.text.contains('#')
        {
            return self.draft.refuse(
                text.span(),
                "this declares more than one name",
                "declare one class on a line, with `.` after any package",
            );
        }
        let class = self.declared(id);
        // A plain name that has an alias is what the diagram shows.
        if first.text.chars().all(|c| c.is_alphanumeric() || c == '_') && !first.is_empty() {
            self.boxes[class].name.text = canonical(first.text).into();
            self.short_names.insert(first.text.into(), class);
        }
        self.stereotype(class, keyword);
        rest.text
            .split("<<")
            .skip(1)
            .filter_map(|part| part.split_once(">>"))
            .for_each(|(stereotype, _)| self.stereotype(class, stereotype));
        self.inheritance(class, rest);
        if let Some(at) = brace {
            self.open.push((Block::Class(class), text.span()));
            self.statement(text.after(at + 1));
        }
    }

    fn inheritance(&mut self, class: usize, mut rest: Snippet<'s>) {
        let (mut depth, mut inherits) = (0, false);
        while let Some(first) = rest.text.chars().next() {
            let (word, after) = split_id(rest);
            depth += i32::from(first == '<') - i32::from(first == '>');
            match word.text {
                _ if word.is_empty() || depth > 0 => {}
                "extends" | "implements" => inherits = true,
                _ if inherits => {
                    let parent = self.mention(word);
                    self.parents.push((class, parent, word.span()));
                }
                _ => {}
            }
            inherits &= first != '#';
            rest = if after.text.len() == rest.text.len() {
                rest.after(first.len_utf8())
            } else {
                after
            };
        }
    }

    pub fn finish(mut self, diagnostics: &mut Diagnostics) -> Option<Model> {
        if let Some((block, span)) = self.open.last() {
            // An open class has swallowed the lines after it, but an open package does no harm.
            let say = if matches!(block, Block::Class(_)) { Draft::refuse } else { Draft::warn };
            say(&mut self.draft, *span, "this is never closed", "end it with `}`");
        }
        for own in &mut self.boxes {
            self.types.push(if own.is_enumeration {
                let mut literals = Vec::new();
                for line in std::mem::take(&mut own.members) {
                    for text in split_outside(line.text.trim_end_matches(';'), |c| c == ',') {
                        let name = text.split(['(', '=', ':']).next().unwrap_or_default().trim().trim_start_matches('+');
                        if text.contains("()") || name.contains([' ', '-', '#']) || (text.contains(':') && name.starts_with(char::is_lowercase)) {
                            self.draft.leave("these members of an enumeration are no literals, and have no effect", line.span(), text);
                        } else {
                            literals.push(Name::new(name, line.span()));
                        }
                    }
                }
                Type::Enumeration(self.draft.enumeration(
                    own.name.clone(),
                    literals,
                    Origin::default(),
                ))
            } else {
                let class = self.draft.class(Header::named(own.name.clone()));
                self.draft.unit.classes[class.index()].is_abstract = own.is_abstract;
                Type::Class(class)
            });
        }
        self.declare_members();
        self.declare_relations();
        self.draft.finish(diagnostics)
    }
}
