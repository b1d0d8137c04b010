//! Parses invariants and pre- and postconditions, in a model or in an `.invs` file.

use mutineer_class_models::Model;
use mutineer_class_models::declaration::{Contract, Invariant};
use mutineer_class_models::ocl::ast::{Expr, Name, TypeName, Variable};
use mutineer_class_models::ocl::{Parsed, Parser, Token};
use mutineer_syntax::{Diagnostics, Source};

use super::model::Reader;

type Signature = (Vec<Variable>, Option<TypeName>);

/// The model with the invariants of an `.invs` file too.
pub fn with_invariants(
    model: &Model,
    source: &Source,
    diagnostics: &mut Diagnostics,
) -> Option<Model> {
    model.with_invariants(source, diagnostics.keep(read_invariants(source))?, diagnostics)
}

pub(super) fn read_invariants(source: &Source) -> Parsed<Vec<Invariant>> {
    let mut reader = Reader::new(source)?;
    reader.parser.eat("constraints");
    while reader.annotations().map(|_| reader.parser.token() != Token::End)? {
        reader.context()?;
    }
    match reader.unit.contracts.first() {
        Some(contract) => Err(source
            .error(contract.span, "only invariants can be loaded")
            .hint("move this condition into the model")),
        None => Ok(reader.later_invariants),
    }
}

impl Reader<'_> {
    /// `context [variables :] Class` and invariants, or `context Class::operation(…)` and conditions.
    pub(super) fn context(&mut self) -> Parsed<()> {
        let parser = &mut self.parser;
        parser.require("context")?;
        let mut variables = Vec::new();
        if matches!(parser.peek(1), ":" | ",") {
            variables = parser.list(Parser::name)?;
            parser.require(":")?;
        }
        let class = parser.qualified_name()?;
        if !(variables.is_empty() && parser.eat("::")) {
            let invariants = self.invariants(&class, &variables)?;
            self.later_invariants.extend(invariants);
            return Ok(());
        }
        let operation = parser.name()?;
        let parameters = parser.bracketed(["(", ")"], Parser::typed_variable)?;
        let result = parser.eat(":").then(|| parser.type_name()).transpose()?;
        self.contracts(&class, &operation, Some((parameters, result)))
    }

    /// Whether one of `keywords` comes next, after annotations, which are then taken. Those
    /// before anything else are left, as they may make it private.
    fn at_constraint(&mut self, keywords: [&str; 2]) -> Parsed<bool> {
        let mut ahead = 0;
        while self.parser.peek(ahead) == "@" {
            ahead += 2;
            if self.parser.peek(ahead) == "(" {
                ahead += 1
                    + (ahead..).take_while(|&at| !matches!(self.parser.peek(at), ")" | "")).count();
            }
        }
        let found = keywords.contains(&self.parser.peek(ahead));
        if found {
            self.annotations()?;
        }
        Ok(found)
    }

    /// From the keyword on: any name, a colon, and the expression.
    fn named_body(&mut self) -> Parsed<(Option<Name>, Expr)> {
        let parser = &mut self.parser;
        parser.advance();
        let name = (!parser.at(":")).then(|| parser.name()).transpose()?;
        parser.require(":").map_err(|error| {
            error.hint("write the keyword, a name if you like, a `:`, and the condition")
        })?;
        Ok((name, parser.expression()?))
    }

    pub(super) fn invariants(
        &mut self,
        class: &Name,
        variables: &[Name],
    ) -> Parsed<Vec<Invariant>> {
        let mut invariants = Vec::new();
        while self.at_constraint(["inv", "existential"])? {
            let (start, is_existential) = (self.parser.span(), self.parser.eat("existential"));
            if !self.parser.at("inv") {
                return Err(self.parser.expected("`inv`"));
            }
            let (name, body) = self.named_body()?;
            invariants.push(Invariant {
                span: self.parser.since(start),
                class: class.clone(),
                variables: variables.to_vec(),
                name,
                is_existential,
                body,
            });
        }
        Ok(invariants)
    }

    pub(super) fn contracts(
        &mut self,
        class: &Name,
        operation: &Name,
        signature: Option<Signature>,
    ) -> Parsed<()> {
        while self.at_constraint(["pre", "post"])? {
            let (start, is_post) = (self.parser.span(), self.parser.at("post"));
            let (name, body) = self.named_body()?;
            let (class, operation, signature) =
                (class.clone(), operation.clone(), signature.clone());
            self.unit.contracts.push(Contract {
                span: self.parser.since(start),
                class,
                operation,
                signature,
                is_post,
                name,
                body,
            });
        }
        Ok(())
    }
}
