//! Parses DOT into nodes and edges, keeping the attributes that carry meaning.

use std::borrow::Cow;

use indexmap::IndexMap;
use logos::{Lexer, Logos};
use mutineer_state_machines::MAX_CELLS;
use mutineer_syntax::wording::grouped;
use mutineer_syntax::{Diagnostic, Snippet, Source, Span};
use rustc_hash::FxBuildHasher;

use super::lexer::Token;

const MAX_NESTING: usize = 64;

/// An id or a value, without its quotes; only `\"` is unescaped.
#[derive(Clone, Debug, Default)]
pub(super) struct Value<'a> {
    pub text: Cow<'a, str>,
    pub is_html: bool,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Attributes<'a> {
    pub label: Option<Value<'a>>,
    pub outer_label: Option<Value<'a>>,
    /// Whether the label is the element's own, and not a default.
    pub own_label: bool,
    pub shape: String,
    pub invisible: bool,
    /// Which ends of an edge have an arrowhead.
    pub direction: String,
    pub double_border: bool,
}

pub(super) struct Edge<'a> {
    pub from: usize,
    pub to: usize,
    pub attributes: Attributes<'a>,
    /// The whole statement.
    pub span: Span,
}

#[derive(Default)]
pub(super) struct Graph<'a> {
    /// By id, each with its first mention.
    pub nodes: IndexMap<Cow<'a, str>, (Attributes<'a>, Span), FxBuildHasher>,
    pub edges: Vec<Edge<'a>>,
    pub comments: Vec<Snippet<'a>>,
    /// Whether edges are anywhere hidden or turned by default.
    pub edge_defaults: bool,
    /// The closing brace.
    pub end: u32,
}

/// The attributes that new nodes and edges start with.
#[derive(Clone, Default)]
struct Defaults<'a> {
    node: Attributes<'a>,
    edge: Attributes<'a>,
    nesting: usize,
}

struct Parser<'a> {
    source: &'a Source,
    lexer: Lexer<'a, Token>,
    /// `None` at the end of the file.
    token: Option<Token>,
    last: Span,
    graph: Graph<'a>,
}

type Parsed<T> = Result<T, Diagnostic>;

pub(super) fn parse(source: &Source) -> Parsed<Graph<'_>> {
    let lexer = Token::lexer(source.text());
    let mut parser =
        Parser { source, lexer, token: None, last: Span::default(), graph: Graph::default() };
    parser.advance()?;
    parser.eat("strict")?;
    if !parser.eat("digraph")? {
        return Err(parser
            .expected("`digraph`")
            .hint("a state machine is a directed graph: `digraph { … }`"));
    }
    if !parser.at("{") {
        parser.value()?;
    }
    parser.block(Defaults::default())?;
    parser.graph.end = parser.last.start;
    parser.eat(";")?;
    if parser.token.is_some() {
        return Err(parser.expected("the end of the file").hint("keep one graph in a file"));
    }
    Ok(parser.graph)
}

impl<'a> Parser<'a> {
    fn span(&self) -> Span {
        self.lexer.span().into()
    }

    fn advance(&mut self) -> Parsed<()> {
        self.last = self.span();
        loop {
            self.token = self.lexer.next().transpose().map_err(|()| self.unreadable())?;
            if self.token != Some(Token::Comment) {
                return Ok(());
            }
            let comment = Snippet::new(self.lexer.slice(), self.lexer.span().start);
            self.graph.comments.extend(comment.strip_prefix("//"));
        }
    }

    fn unreadable(&self) -> Diagnostic {
        let (message, hint) = match self.lexer.slice().chars().next().unwrap_or_default() {
            '"' | '“' | '”' => ("this quote is never closed".into(), "end the text with `\"`"),
            '<' => ("this HTML label is never closed".into(), "end it with `>`"),
            _ if self.lexer.slice() == "/*" => {
                ("this comment is never closed".into(), "end it with `*/`")
            }
            other => (
                format!("unexpected {other:?}"),
                "put a name or a label that is not a plain word in double quotes",
            ),
        };
        self.source.error(self.span(), message).hint(hint)
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let (span, found) = match self.token {
            Some(_) => (
                self.span(),
                format!("`{}`", self.lexer.slice().chars().take(40).collect::<String>()),
            ),
            None => (self.last, "the end of the file".to_string()),
        };
        let hint =
            "a transition is `a -> b [label=\"event/output\"];`, between `digraph {` and `}`";
        self.source.error(span, format!("expected {what}, found {found}")).hint(hint)
    }

    fn at(&self, text: &str) -> bool {
        self.lexer.slice().eq_ignore_ascii_case(text)
    }

    fn eat(&mut self, text: &str) -> Parsed<bool> {
        let found = self.at(text);
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    fn require(&mut self, text: &str) -> Parsed<()> {
        self.eat(text)?.then_some(()).ok_or_else(|| self.expected(&format!("`{text}`")))
    }

    fn value(&mut self) -> Parsed<Value<'a>> {
        let mut value = self.single_value()?;
        while self.eat("+")? {
            let more = self.single_value()?;
            value.text.to_mut().push_str(&more.text);
            value.span = value.span.to(more.span);
        }
        Ok(value)
    }

    fn single_value(&mut self) -> Parsed<Value<'a>> {
        let mut inner = self.lexer.slice().chars();
        inner.next();
        inner.next_back();
        let text = match self.token {
            Some(Token::Word) => self.lexer.slice().into(),
            Some(Token::Quoted) if inner.as_str().contains('\\') => inner
                .as_str()
                .replace("\\\"", "\"")
                .replace("\\\r\n", "")
                .replace("\\\n", "")
                .into(),
            Some(Token::Quoted | Token::Html) => inner.as_str().into(),
            _ => return Err(self.expected("a name")),
        };
        let value = Value { text, is_html: self.token == Some(Token::Html), span: self.span() };
        self.advance()?;
        Ok(value)
    }

    /// Statements in braces. Returns the nodes that they mention.
    fn block(&mut self, mut defaults: Defaults<'a>) -> Parsed<Vec<usize>> {
        defaults.nesting += 1;
        if defaults.nesting > MAX_NESTING {
            let message = format!("subgraphs are nested more than {MAX_NESTING} deep");
            return Err(self.source.error(self.span(), message).hint("remove some of the braces"));
        }
        self.require("{")?;
        let mut mentioned = Vec::new();
        while !self.eat("}")? {
            if self.token.is_none() {
                return Err(self.expected("`}`"));
            } else if self.eat("node")? {
                self.attributes(&mut defaults.node)?;
            } else if self.eat("edge")? {
                self.attributes(&mut defaults.edge)?;
                self.graph.edge_defaults |=
                    defaults.edge.invisible || !defaults.edge.direction.is_empty();
            } else if self.eat("graph")? {
                self.attributes(&mut Attributes::default())?;
            } else if !self.eat(";")? {
                self.statement(&defaults, &mut mentioned)?;
            }
        }
        mentioned.sort_unstable();
        mentioned.dedup();
        Ok(mentioned)
    }

    fn statement(&mut self, defaults: &Defaults<'a>, mentioned: &mut Vec<usize>) -> Parsed<()> {
        let start = self.span();
        let mut ends = vec![self.endpoint(defaults)?];
        while self.eat("->")? {
            ends.push(self.endpoint(defaults)?);
        }
        if self.token == Some(Token::Line) {
            return Err(self.expected("`->`").hint("a transition has a direction"));
        }
        mentioned.extend(ends.iter().flatten());
        if let [nodes] = &ends[..] {
            let settings = self.settings()?;
            for &node in nodes {
                let attributes = &mut self.graph.nodes[node].0;
                settings.iter().for_each(|(key, value)| attributes.set(key, value.clone()));
                attributes.own_label |=
                    nodes.len() == 1 && settings.iter().any(|(key, _)| key == "label");
            }
            return Ok(());
        }
        let mut attributes = defaults.edge.clone();
        self.attributes(&mut attributes)?;
        self.eat(";")?;
        let span = start.to(self.last);
        for pair in ends.windows(2) {
            if self.graph.edges.len() + pair[0].len() * pair[1].len() > MAX_CELLS {
                let message = format!("there are more than {} transitions", grouped(MAX_CELLS));
                return Err(self
                    .source
                    .error(span, message)
                    .hint("that is the limit for a machine"));
            }
            let pairs = pair[0].iter().flat_map(|&from| pair[1].iter().map(move |&to| (from, to)));
            self.graph.edges.extend(pairs.map(|(from, to)| Edge {
                from,
                to,
                attributes: attributes.clone(),
                span,
            }));
        }
        Ok(())
    }

    /// A subgraph, or nodes with commas between. A graph's own `name = value` gives none.
    fn endpoint(&mut self, defaults: &Defaults<'a>) -> Parsed<Vec<usize>> {
        if self.eat("subgraph")? && !self.at("{") {
            self.value()?;
        }
        if self.at("{") {
            return self.block(defaults.clone());
        }
        let mut nodes = Vec::new();
        while nodes.is_empty() || self.eat(",")? {
            let id = self.value()?;
            if self.eat("=")? {
                return self.value().map(|_| nodes);
            }
            while self.eat(":")? {
                self.value()?;
            }
            let entry = self.graph.nodes.entry(id.text);
            nodes.push(entry.index());
            entry.or_insert_with(|| (defaults.node.clone(), id.span));
        }
        Ok(nodes)
    }

    fn settings(&mut self) -> Parsed<Vec<(Cow<'a, str>, Value<'a>)>> {
        let mut settings = Vec::new();
        while self.eat("[")? {
            while !self.eat("]")? {
                let key = self.value().map_err(|_| self.expected("an attribute or `]`"))?;
                self.require("=")?;
                settings.push((key.text, self.value()?));
                while self.eat(",")? || self.eat(";")? {}
            }
        }
        Ok(settings)
    }

    fn attributes(&mut self, attributes: &mut Attributes<'a>) -> Parsed<()> {
        self.settings()?.into_iter().for_each(|(key, value)| attributes.set(&key, value));
        Ok(())
    }
}

impl<'a> Attributes<'a> {
    fn set(&mut self, key: &str, value: Value<'a>) {
        match &*key.to_ascii_lowercase() {
            "label" => self.label = Some(value),
            "xlabel" => self.outer_label = Some(value),
            "dir" => self.direction = value.text.to_ascii_lowercase(),
            "shape" => self.shape = value.text.to_ascii_lowercase(),
            "style" => self.invisible = value.text.contains("invis"),
            "peripheries" => self.double_border = value.text == "2",
            _ => {}
        }
    }
}
