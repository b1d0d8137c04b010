//! Complete OCL: the `.ocl` files that add constraints and definitions to a model.

use mutineer_class_models::declaration::{Attribute, Header, Operation};
use mutineer_class_models::ocl::ast::{Name, TypeName};
use mutineer_class_models::ocl::{Parsed, Parser, Token};
use mutineer_class_models::{ClassId, Dialect, Type, unknown};
use mutineer_syntax::{Source, Span};

use super::clauses::Clause;
use super::{Draft, Feature, Target};

const CLAUSES: [&str; 8] = ["inv", "def", "static", "pre", "post", "body", "derive", "init"];

#[derive(Clone)]
enum Subject {
    Class,
    Feature(Feature),
    Operation(usize),
}

struct Context {
    class: ClassId,
    subject: Subject,
    variables: Vec<Name>,
}

impl Draft {
    /// After an error it goes on at the next clause or context.
    pub(super) fn read_document(&mut self, source: &Source, span: Span) {
        let mut parser = match Parser::new(source, span, Dialect::Standard) {
            Ok(parser) => parser,
            Err(error) => return self.not_enforced("this whole text", error),
        };
        let (mut package, mut context) = (Name::default(), None);
        while parser.token() != Token::End {
            let start = parser.span();
            let read = match (parser.peek(0), &context) {
                ("package", _) => parser
                    .after(Parser::path)
                    .map(|mut path| package = path.pop().unwrap_or_default()),
                ("endpackage", _) => parser.require("endpackage"),
                ("import" | "include" | "library", _) => parser.after(|parser| {
                    while parser.token() != Token::End && !parser.starts_line() {
                        parser.advance();
                    }
                    Ok(())
                }),
                ("context", _) => {
                    context = None;
                    parser
                        .after(|parser| self.context(parser, &package))
                        .map(|found| context = Some(found))
                }
                (word, Some(context)) if CLAUSES.contains(&word) => {
                    self.clause(&mut parser, context)
                }
                _ => Err(parser.expected("`context`, or a clause such as `inv`")),
            };
            let Err(error) = read else { continue };
            self.not_enforced(
                if context.is_some() { "this clause" } else { "what this context holds" },
                error,
            );
            let resumes = |word| {
                ["context", "package", "endpackage"].contains(&word)
                    || (context.is_some() && CLAUSES.contains(&word))
            };
            while parser.token() != Token::End
                && (parser.span() == start || !parser.starts_line() || !resumes(parser.peek(0)))
            {
                parser.advance();
            }
        }
    }

    /// Of several classes with the name, the one in the package.
    fn find_class(&self, name: &str, package: &str) -> Option<ClassId> {
        let named = || {
            self.unit
                .classes
                .iter()
                .enumerate()
                .filter(|(_, class)| class.header.written_name() == name)
        };
        let inside = named().find(|(_, class)| {
            class.header.origin.package.as_ref().is_some_and(|own| own.name == package)
        });
        inside.or_else(|| named().next()).map(|(index, _)| ClassId::new(index))
    }

    fn context(&self, parser: &mut Parser, package: &Name) -> Parsed<Context> {
        let mut variables = Vec::new();
        if matches!(parser.peek(1), ":" | ",") {
            variables = parser.list(Parser::name)?;
            parser.require(":")?;
        }
        let (mut path, source) = (parser.path()?, parser.source);
        let parameters =
            parser.at("(").then(|| parser.bracketed(["(", ")"], Parser::variable)).transpose()?;
        parser.eat(":").then(|| parser.type_name()).transpose()?;
        let is_member =
            path.len() > 1 && (parameters.is_some() || matches!(parser.peek(0), "derive" | "init"));
        let member = path.pop_if(|_| is_member);
        let name = path.pop().unwrap_or_default();
        let class = self.find_class(&name.text, &path.last().unwrap_or(package).text);
        let class = class.ok_or_else(|| {
            unknown(
                source,
                &name,
                "class",
                self.unit.classes.iter().map(|class| class.header.written_name()),
            )
        })?;
        let Some(member) = member else {
            return Ok(Context { class, subject: Subject::Class, variables });
        };
        let declared = &self.unit.classes[class.index()];
        let subject = match &parameters {
            Some(parameters) => {
                let fits = |own: &Operation| {
                    own.header.name.text == member.text && own.parameters.len() == parameters.len()
                };
                declared.operations.iter().position(fits).map(Subject::Operation)
            }
            None => self.feature(class, &member.text).map(Subject::Feature),
        };
        let missing = || {
            source
                .error(
                    member.span,
                    format!("`{}` itself declares no such `{}`", name.text, member.text),
                )
                .hint("name the class that does, and give an operation all its parameters")
        };
        Ok(Context {
            class,
            subject: subject.ok_or_else(missing)?,
            variables: parameters.into_iter().flatten().map(|own| own.name).collect(),
        })
    }

    fn feature(&self, class: ClassId, name: &str) -> Option<Feature> {
        let attribute = self.unit.classes[class.index()]
            .attributes
            .iter()
            .position(|own| own.header.name.text == name);
        attribute.map(Feature::Attribute).or_else(|| {
            let mut binary =
                self.unit.associations.iter().enumerate().filter(|(_, own)| own.ends.len() == 2);
            binary.find_map(|(index, own)| {
                let fits = |&end: &usize| {
                    own.ends[end].role.as_ref().is_some_and(|role| role.text == name)
                        && own.ends[1 - end].class.text == *self.class_name(class)
                };
                (0..2).find(fits).map(|end| Feature::End(index, end))
            })
        })
    }

    fn clause(&mut self, parser: &mut Parser, context: &Context) -> Parsed<()> {
        parser.eat("static");
        let (keyword, start) = (parser.peek(0), parser.advance());
        let name =
            if parser.at(":") || parser.at("(") { Name::default() } else { parser.name()? };
        // Eclipse's message for a violation.
        parser.at("(").then(|| parser.bracketed(["(", ")"], Parser::expression)).transpose()?;
        parser.require(":")?;
        let Context { class, subject, variables } = context;
        let target = match (keyword, subject.clone()) {
            ("inv", Subject::Class) => Target::Invariant(name),
            ("def", Subject::Class) => return self.definition(parser, *class),
            ("derive", Subject::Feature(feature)) => Target::Derivation(feature),
            ("init", Subject::Feature(feature)) => Target::Initial(feature),
            ("body", Subject::Operation(index)) => Target::Body(index),
            ("pre", Subject::Operation(index)) => Target::Pre(index, name),
            ("post", Subject::Operation(index)) => Target::Post(index, name),
            _ => {
                return Err(parser
                    .source
                    .error(start, format!("`{keyword}` does not fit this context"))
                    .hint("start a context of the right kind"));
            }
        };
        self.clauses.push(Clause {
            class: *class,
            target,
            variables: variables.clone(),
            body: whole_expression(parser)?,
            is_text: false,
        });
        Ok(())
    }

    fn definition(&mut self, parser: &mut Parser, class: ClassId) -> Parsed<()> {
        let header = Header::named(parser.name()?);
        let parameters = parser
            .at("(")
            .then(|| parser.bracketed(["(", ")"], Parser::typed_variable))
            .transpose()?;
        parser.require(":")?;
        let ty = parser.type_name()?;
        parser.require("=")?;
        let (body, ty) = (whole_expression(parser)?, self.or_opaque(ty));
        let parameters = parameters.map(|mut all| {
            all.iter_mut().for_each(|own| own.ty = own.ty.take().map(|ty| self.or_opaque(ty)));
            all
        });
        let declared = &mut self.unit.classes[class.index()];
        let target = match parameters {
            Some(parameters) => {
                declared.operations.push(Operation {
                    header,
                    parameters,
                    result: Some(ty),
                    ..Operation::default()
                });
                Target::Body(declared.operations.len() - 1)
            }
            None => {
                declared.attributes.push(Attribute::new(header, ty));
                Target::Derivation(Feature::Attribute(declared.attributes.len() - 1))
            }
        };
        self.clauses.push(Clause { class, target, variables: Vec::new(), body, is_text: false });
        Ok(())
    }

    /// An unknown type must cost its definition, and not the whole model.
    fn or_opaque(&self, ty: TypeName) -> TypeName {
        let TypeName::Named(name) = &ty else {
            return if let TypeName::Collection(kind, element) = ty {
                TypeName::Collection(kind, self.or_opaque(*element).into())
            } else {
                ty
            };
        };
        let short = name.text.rsplit("::").next().unwrap_or_default();
        let is_declared = self.find_class(short, "").is_some()
            || self.unit.enumerations.iter().any(|own| own.name.text == short);
        if is_declared || short.starts_with("Ocl") {
            ty
        } else {
            TypeName::Known(super::primitive(short).unwrap_or(Type::Opaque(short.into())))
        }
    }
}

/// An expression that is cut short by a mistake must not pass for the whole constraint.
fn whole_expression(parser: &mut Parser) -> Parsed<mutineer_class_models::ocl::ast::Expr> {
    let body = parser.expression()?;
    let next = parser.peek(0);
    let is_whole =
        CLAUSES.contains(&next) || ["", "context", "package", "endpackage"].contains(&next);
    if is_whole { Ok(body) } else { Err(parser.expected("an operator, or the next clause")) }
}
