//! Parses a `.use` file into declarations. After an error it goes on at the next declaration.

use mutineer_class_models::declaration::{Enumeration, Header, Invariant, Unit};
use mutineer_class_models::ocl::ast::Name;
use mutineer_class_models::ocl::{Parsed, Parser, Token};
use mutineer_class_models::{Dependency, Dialect, Ownership};
use mutineer_syntax::{Diagnostics, Source, Span};

const DECLARATIONS: [&str; 12] = [
    "class",
    "abstract",
    "enum",
    "dataType",
    "association",
    "composition",
    "aggregation",
    "associationclass",
    "associationClass",
    "constraints",
    "context",
    "signal",
];

/// An import as it is written.
pub(super) struct Request {
    pub path: String,
    pub span: Span,
    pub names: Option<Vec<Name>>,
}

pub(super) struct Reader<'a> {
    pub parser: Parser<'a>,
    pub unit: Unit,
    /// Invariants in classes are numbered before those in a `constraints` section.
    pub later_invariants: Vec<Invariant>,
    /// What the last annotations said of a dependency.
    pub dependency: Dependency,
}

pub(super) fn parse(
    source: &Source,
    diagnostics: &mut Diagnostics,
) -> Option<(Unit, Vec<Request>)> {
    let mut reader = diagnostics.keep(Reader::new(source))?;
    let requests = diagnostics.keep(reader.preamble())?;
    let mut is_sound = true;
    while reader.parser.token() != Token::End && !diagnostics.is_full() {
        let start = reader.parser.span();
        if diagnostics.keep(reader.declaration()).is_none() {
            is_sound = false;
            reader.recover(start);
        }
    }
    reader.unit.invariants.append(&mut reader.later_invariants);
    is_sound.then_some((reader.unit, requests))
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a Source) -> Parsed<Self> {
        let parser = Parser::whole(source, Dialect::Use)?;
        Ok(Reader {
            parser,
            unit: Unit::new(Name::default(), source),
            later_invariants: Vec::new(),
            dependency: Dependency::Given,
        })
    }

    fn recover(&mut self, failed: Span) {
        let parser = &mut self.parser;
        let resumes = |parser: &Parser| {
            parser.span() != failed
                && parser.starts_line()
                && DECLARATIONS.contains(&parser.peek(0))
                && parser.is_word(1)
        };
        while parser.token() != Token::End && !resumes(parser) {
            parser.advance();
        }
    }

    /// The imports, and `model Name`.
    fn preamble(&mut self) -> Parsed<Vec<Request>> {
        let mut requests = Vec::new();
        while self.annotations().map(|_| self.parser.eat("import"))? {
            let parser = &mut self.parser;
            let names = match parser.peek(0) {
                "*" => parser.after(|_| Ok(None))?,
                "{" => Some(parser.bracketed(["{", "}"], Parser::qualified_name)?),
                _ => Some(vec![
                    parser
                        .qualified_name()
                        .map_err(|error| error.hint("write `import * from \"file.use\"`"))?,
                ]),
            };
            parser.require("from")?;
            let span = parser.span();
            parser.text(Token::Quoted)?;
            // A backslash here separates folders; it is no escape.
            let path = parser.source.slice(span).trim_matches(['"', '“', '”']).to_string();
            requests.push(Request { path, span, names });
        }
        self.parser
            .require("model")
            .map_err(|error| error.hint("a model starts with `model Name`, after any imports"))?;
        self.unit.name = self.parser.name()?;
        Ok(requests)
    }

    /// Passes over annotations, and says whether one makes what follows private.
    pub fn annotations(&mut self) -> Parsed<bool> {
        let (parser, mut is_private) = (&mut self.parser, false);
        while parser.eat("@") {
            let name = parser.name()?;
            let setting = |parser: &mut Parser| {
                Ok((
                    parser.name()?,
                    parser.require("=").map(|()| parser.span())?,
                    parser.text(Token::Quoted)?,
                ))
            };
            let settings = parser
                .at("(")
                .then(|| parser.bracketed(["(", ")"], setting))
                .transpose()?
                .unwrap_or_default();
            if name.text.eq_ignore_ascii_case("Dependency") {
                let mark = settings.first().and_then(|(.., value)| Dependency::named(value));
                self.dependency = mark.ok_or_else(|| {
                    parser
                        .source
                        .error(name.span, "this dependency has no known kind")
                        .hint("write `@Dependency(kind=\"implicit\")` or `\"unchecked\"`")
                })?;
            }
            if name.text.eq_ignore_ascii_case("Visibility") {
                let kind = settings
                    .iter()
                    .find(|(key, ..)| key.text.eq_ignore_ascii_case("kind"))
                    .map(|(.., value)| value.to_lowercase());
                is_private = match kind.as_deref() {
                    Some("public") => false,
                    Some("private" | "protected" | "package") => true,
                    _ => {
                        return Err(parser
                            .source
                            .error(name.span, "this visibility has no known kind")
                            .hint("write `@Visibility(kind=\"private\")` or `\"public\"`"));
                    }
                };
            }
        }
        Ok(is_private)
    }

    /// The name that comes next, as the header of a declaration.
    pub fn header(&mut self, is_private: bool) -> Parsed<Header> {
        self.parser.name().map(|name| Header { is_private, ..Header::named(name) })
    }

    fn declaration(&mut self) -> Parsed<()> {
        self.dependency = Dependency::Given;
        let is_private = self.annotations()?;
        let start = self.parser.span();
        let is_abstract = self.parser.eat("abstract");
        match (self.parser.peek(0), is_abstract) {
            ("class" | "dataType" | "associationclass" | "associationClass", _) => {
                self.class(start, is_private, is_abstract)
            }
            ("association", false) => self.association(is_private, Ownership::None),
            ("aggregation", false) => self.association(is_private, Ownership::Aggregation),
            ("composition", false) => self.association(is_private, Ownership::Composition),
            ("enum", false) => {
                let name = self.parser.after(Parser::name)?;
                let literals = self.parser.bracketed(["{", "}"], Parser::name)?;
                self.parser.eat(";");
                self.unit.enumerations.push(Enumeration {
                    name,
                    literals,
                    origin: Default::default(),
                });
                Ok(())
            }
            ("constraints", false) => self.parser.require("constraints"),
            ("context", false) => self.context(),
            ("signal", _) => Err(self
                .parser
                .source
                .error(start, "signals are not supported")
                .hint("declare a class in its place")),
            ("def" | "body", _) => Err(self.parser.expected("a declaration")),
            (word, _) => {
                let nearest =
                    mutineer_syntax::names::nearest(word, DECLARATIONS).unwrap_or_default();
                Err(self
                    .parser
                    .expected("a declaration")
                    .hint(format!("it starts with a keyword such as `{nearest}`")))
            }
        }
    }
}
