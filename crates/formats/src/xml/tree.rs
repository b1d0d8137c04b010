//! The files of one model as trees. Spans are those of the draft that the files are joined in.

use mutineer_class_models::ocl::ast::Name;
use mutineer_syntax::names::canonical;
use mutineer_syntax::{Diagnostic, Location, Source, Span};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{Token, Tokens, local};

const MOST_NESTED: usize = 256;

#[derive(Default)]
struct Element {
    tag: SmolStr,
    /// Its `xsi:type` or `xmi:type`, without the prefix.
    kind: SmolStr,
    attributes: Vec<(SmolStr, SmolStr, Span)>,
    text: String,
    span: Span,
    file: usize,
    parent: Option<usize>,
    children: Vec<usize>,
}

pub(super) struct File {
    pub source: Source,
    /// Where its text starts in the draft.
    offset: u32,
    root: usize,
    /// The files that it refers to, by what it calls them.
    pub links: FxHashMap<SmolStr, Result<usize, Diagnostic>>,
}

#[derive(Default)]
pub(crate) struct Forest {
    elements: Vec<Element>,
    pub(super) files: Vec<File>,
    /// By file and `xmi:id`.
    pub(super) ids: FxHashMap<(usize, SmolStr), usize>,
    /// By parent and name, the first such child.
    pub(super) names: FxHashMap<(usize, SmolStr), usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'f> {
    pub(super) forest: &'f Forest,
    pub index: usize,
}

impl Forest {
    pub fn add(&mut self, source: &Source, offset: u32) -> Result<usize, Diagnostic> {
        let (mut tokens, mut current) = (Tokens::new(source, MOST_NESTED)?, None);
        let (file, root, mut elements) =
            (self.files.len(), self.elements.len(), Vec::<Element>::new());
        let (mut ids, mut names) = (Vec::new(), Vec::new());
        while let Some(token) = tokens.next()? {
            match token {
                Token::Open(name, span) => {
                    let (index, span) = (root + elements.len(), span.shifted(offset));
                    let mut element = Element {
                        tag: local(name).into(),
                        span,
                        file,
                        parent: current,
                        ..Element::default()
                    };
                    for attribute in &tokens.attributes {
                        match attribute.name.split_once(':') {
                            Some(("xmlns", _)) => {}
                            Some((_, "type")) => element.kind = local(&attribute.value).into(),
                            Some((_, "id")) => {
                                ids.push(((file, SmolStr::new(&attribute.value)), index))
                            }
                            _ => element.attributes.push((
                                local(attribute.name).into(),
                                SmolStr::new(&attribute.value),
                                attribute.span.shifted(offset),
                            )),
                        }
                        names.extend(
                            current
                                .filter(|_| attribute.name == "name")
                                .map(|parent| ((parent, SmolStr::new(&attribute.value)), index)),
                        );
                    }
                    current
                        .into_iter()
                        .for_each(|parent| elements[parent - root].children.push(index));
                    elements.push(element);
                    current = Some(index);
                }
                Token::Close => current = current.and_then(|index| elements[index - root].parent),
                Token::Text(text) => {
                    current.into_iter().for_each(|index| elements[index - root].text += &text)
                }
            }
        }
        self.elements.extend(elements);
        self.ids.extend(ids);
        self.names.extend(names.into_iter().rev());
        self.files.push(File { source: source.clone(), offset, root, links: FxHashMap::default() });
        Ok(file)
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    pub fn root(&self, file: usize) -> Node<'_> {
        self.node(self.files[file].root)
    }

    /// The elements under an `xmi:XMI` wrapper, or else the root.
    pub fn roots(&self, file: usize) -> Vec<Node<'_>> {
        let root = self.root(file);
        if root.tag() == "XMI" { root.children().collect() } else { vec![root] }
    }

    pub(super) fn node(&self, index: usize) -> Node<'_> {
        Node { forest: self, index }
    }
}

impl<'f> Node<'f> {
    fn element(self) -> &'f Element {
        &self.forest.elements[self.index]
    }

    pub fn tag(self) -> &'f str {
        &self.element().tag
    }

    /// Its declared type, or else its tag.
    pub fn kind(self) -> &'f str {
        if self.element().kind.is_empty() { self.tag() } else { &self.element().kind }
    }

    pub fn span(self) -> Span {
        self.element().span
    }

    pub fn file(self) -> usize {
        self.element().file
    }

    pub fn source(self) -> &'f Source {
        &self.forest.files[self.file()].source
    }

    /// A span of its file, as a place in that file alone.
    pub fn locate(self, span: Span) -> Location {
        let offset = self.forest.files[self.file()].offset;
        self.source().at(Span { start: span.start - offset, end: span.end - offset })
    }

    pub fn text(self) -> &'f str {
        &self.element().text
    }

    pub fn parent(self) -> Option<Node<'f>> {
        self.element().parent.map(|index| self.forest.node(index))
    }

    pub fn children(self) -> impl DoubleEndedIterator<Item = Node<'f>> + Clone {
        self.element().children.iter().map(move |&index| self.forest.node(index))
    }

    pub fn all(self, tag: &str) -> impl Iterator<Item = Node<'f>> + Clone {
        self.children().filter(move |child| child.tag() == tag)
    }

    pub fn child(self, tag: &str) -> Option<Node<'f>> {
        self.all(tag).next()
    }

    /// The element and all below it, in the order of the file.
    pub fn descendants(self) -> impl Iterator<Item = Node<'f>> + Clone {
        let last = std::iter::successors(Some(self), |node| node.children().next_back())
            .last()
            .unwrap_or(self);
        (self.index..=last.index).map(move |index| self.forest.node(index))
    }

    pub fn below(self, tag: &str) -> impl Iterator<Item = Node<'f>> + Clone {
        self.descendants().filter(move |node| node.tag() == tag)
    }

    pub fn attribute(self, name: &str) -> Option<(&'f str, Span)> {
        self.element()
            .attributes
            .iter()
            .find(|(own, ..)| own == name)
            .map(|(_, value, span)| (value.as_str(), *span))
    }

    /// A value that is written as an attribute or as an element.
    pub fn placed(self, name: &str) -> Option<(&'f str, Span)> {
        self.attribute(name).or_else(|| {
            self.child(name)
                .filter(|child| !child.is("nil"))
                .map(|child| (child.text(), child.span()))
        })
    }

    pub fn get(self, name: &str) -> Option<&'f str> {
        self.placed(name).map(|(value, _)| value)
    }

    pub fn is(self, flag: &str) -> bool {
        self.get(flag).is_some_and(|value| value.trim().eq_ignore_ascii_case("true"))
    }

    pub fn is_not(self, flag: &str) -> bool {
        self.get(flag).is_some() && !self.is(flag)
    }

    pub fn name(self) -> Name {
        let (text, span) = self.placed("name").unwrap_or(("", self.span()));
        Name::new(canonical(text), span)
    }
}
