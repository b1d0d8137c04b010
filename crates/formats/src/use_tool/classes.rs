//! Parses classes, data types and association classes, with their protocol state machines.

use mutineer_class_models::Ownership;
use mutineer_class_models::declaration::{
    Association, Attribute, Class, Header, Operation, Protocol, ProtocolState, ProtocolTransition,
    Syntax,
};
use mutineer_class_models::ocl::ast::{Expr, Name};
use mutineer_class_models::ocl::{Parsed, Parser};
use mutineer_syntax::Span;

use super::model::Reader;

impl Reader<'_> {
    pub(super) fn class(&mut self, start: Span, is_private: bool, is_abstract: bool) -> Parsed<()> {
        let keyword = self.parser.peek(0);
        self.parser.advance();
        let mut class = Class {
            header: self.header(is_private)?,
            is_abstract,
            is_data_type: keyword == "dataType",
            ..Class::default()
        };
        if self.parser.eat("<") {
            class.parents = self.parser.list(Parser::qualified_name)?;
        }
        let is_association = keyword.starts_with("association");
        let ends =
            if is_association && self.parser.eat("between") { self.ends()? } else { Vec::new() };
        let (name, mut ownership) = (class.header.name.clone(), Ownership::None);
        loop {
            match self.parser.peek(0) {
                "attributes" => class.attributes.extend(self.section(":", Self::attribute)?),
                "operations" => class.operations.extend(
                    self.section("(", |reader, is_private| reader.operation(&name, is_private))?,
                ),
                "constraints" => {
                    self.parser.advance();
                    let invariants = self.invariants(&name, &[])?;
                    self.unit.invariants.extend(invariants);
                }
                "statemachines" => self.parser.require("statemachines")?,
                "psm" => class.protocols.push(self.protocol()?),
                "aggregation" if is_association => {
                    ownership = self.parser.after(|_| Ok(Ownership::Aggregation))?
                }
                "composition" if is_association => {
                    ownership = self.parser.after(|_| Ok(Ownership::Composition))?
                }
                "end" => break,
                _ => {
                    let hint = "after `attributes` comes `name : Type`, and after `operations` comes `name(…)`; a class closes with `end`";
                    return Err(self
                        .parser
                        .expected(&format!("a member of `{}`, or `end`", name.text))
                        .hint(hint));
                }
            }
        }
        class.header.span = start.to(self.parser.advance());
        if is_association {
            self.unit.associations.push(Association {
                dependency: Default::default(),
                header: class.header.clone(),
                ownership,
                is_class: true,
                ends,
            });
        }
        self.unit.classes.push(class);
        Ok(())
    }

    /// A keyword, and then members: each starts with a name that `second` follows.
    fn section<T>(
        &mut self,
        second: &str,
        mut member: impl FnMut(&mut Self, bool) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.parser.advance();
        let mut members = Vec::new();
        loop {
            let is_private = self.annotations()?;
            if !(self.parser.is_word(0) && self.parser.peek(1) == second) {
                return Ok(members);
            }
            members.push(member(self, is_private)?);
            self.parser.eat(";");
        }
    }

    /// The expression after one of `keywords` and `:` or `=`, if they come next.
    pub(super) fn value_after(&mut self, keywords: &[&str]) -> Parsed<Option<Expr>> {
        let parser = &mut self.parser;
        // `init : Integer` at the start of a line may be an attribute of that name.
        let is_attribute = || {
            parser.peek(1) == ":"
                && parser.starts_line()
                && ["Integer", "Real", "String", "Boolean"].contains(&parser.peek(2))
        };
        if !(keywords.contains(&parser.peek(0)) && matches!(parser.peek(1), ":" | "="))
            || is_attribute()
        {
            return Ok(None);
        }
        parser.advance();
        parser.after(Parser::expression).map(Some)
    }

    fn attribute(&mut self, is_private: bool) -> Parsed<Attribute> {
        let header = self.header(is_private)?;
        let ty = self.parser.after(Parser::type_name)?;
        let (initial, derivation) =
            (self.value_after(&["init"])?, self.value_after(&["derive", "derived"])?);
        let header = Header { span: self.parser.since(header.span), ..header };
        Ok(Attribute { initial, derivation, ..Attribute::new(header, ty) })
    }

    fn operation(&mut self, class: &Name, is_private: bool) -> Parsed<Operation> {
        let mut header = self.header(is_private)?;
        let parser = &mut self.parser;
        let parameters = parser.bracketed(["(", ")"], Parser::typed_variable)?;
        let inherited = parser
            .at("(")
            .then(|| parser.bracketed(["(", ")"], Parser::name))
            .transpose()?
            .unwrap_or_default();
        let result = parser.eat(":").then(|| parser.type_name()).transpose()?;
        let body = match parser.peek(0) {
            "=" => Some(Syntax::Expression(parser.after(Parser::expression)?)),
            "begin" => Some(Syntax::Statement(parser.block()?.into())),
            _ => None,
        };
        header.span = parser.since(header.span);
        self.contracts(class, &header.name, None)?;
        Ok(Operation { header, parameters, inherited, result, body })
    }

    fn protocol(&mut self) -> Parsed<Protocol> {
        let parser = &mut self.parser;
        let mut protocol = Protocol {
            name: parser.after(Parser::name)?,
            states: Vec::new(),
            transitions: Vec::new(),
        };
        parser.require("states")?;
        while !parser.eat("transitions") {
            let name = parser.name()?;
            let kind = parser.eat(":").then(|| parser.name()).transpose()?;
            if let Some(kind) =
                kind.as_ref().filter(|kind| !matches!(&*kind.text, "initial" | "final"))
            {
                return Err(parser
                    .source
                    .error(kind.span, "this is no kind of state")
                    .hint("write `initial` or `final`, or nothing"));
            }
            let is_initial = kind.is_some_and(|kind| kind.text == "initial");
            protocol.states.push(ProtocolState { name, is_initial, invariant: condition(parser)? });
        }
        while !parser.eat("end") {
            protocol.transitions.push(transition(parser)?);
        }
        Ok(protocol)
    }
}

fn condition(parser: &mut Parser) -> Parsed<Option<Expr>> {
    if !parser.eat("[") {
        return Ok(None);
    }
    let condition = parser.expression()?;
    parser.require("]").map(|()| Some(condition))
}

/// `source -> target { [guard] operation(…) [postcondition] }`.
fn transition(parser: &mut Parser) -> Parsed<ProtocolTransition> {
    let source = parser.name()?;
    parser.require("->")?;
    let mut transition = ProtocolTransition {
        source,
        target: parser.name()?,
        trigger: None,
        guard: None,
        postcondition: None,
    };
    if parser.eat("{") {
        transition.guard = condition(parser)?;
        let trigger = parser.name()?;
        let is_call = parser.at("(");
        if is_call {
            parser.bracketed(["(", ")"], Parser::variable)?;
        }
        transition.trigger = Some(trigger).filter(|trigger| is_call || trigger.text != "create");
        transition.postcondition = condition(parser)?;
        parser.require("}")?;
    }
    Ok(transition)
}
