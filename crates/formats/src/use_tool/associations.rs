//! Parses associations and their ends.

use mutineer_class_models::declaration::{Association, End, Header};
use mutineer_class_models::ocl::{Parsed, Parser, Token};
use mutineer_class_models::{Multiplicity, Ownership};

use super::model::Reader;

impl Reader<'_> {
    pub(super) fn association(&mut self, is_private: bool, ownership: Ownership) -> Parsed<()> {
        let start = self.parser.advance();
        let header = self.header(is_private)?;
        self.parser.require("between")?;
        let ends = self.ends()?;
        let hint =
            "an end is `Class[multiplicity] role name`, and the association closes with `end`";
        self.parser.require("end").map_err(|error| error.hint(hint))?;
        let header = Header { span: self.parser.since(start), ..header };
        self.unit.associations.push(Association {
            header,
            ownership,
            dependency: self.dependency,
            is_class: false,
            ends,
        });
        Ok(())
    }

    pub(super) fn ends(&mut self) -> Parsed<Vec<End>> {
        let mut ends = Vec::new();
        while self
            .annotations()
            .map(|_| self.parser.is_word(0) && matches!(self.parser.peek(1), "[" | "#"))?
        {
            ends.push(self.end()?);
            self.parser.eat(";");
        }
        Ok(ends)
    }

    fn end(&mut self) -> Parsed<End> {
        let class = self.parser.qualified_name()?;
        let mut end = End {
            multiplicity: Multiplicity(self.parser.bracketed(["[", "]"], range)?),
            class,
            ..End::default()
        };
        if end.multiplicity.0.is_empty() {
            return Err(self
                .parser
                .source
                .error(end.class.span, "this end has no multiplicity")
                .hint("write one such as `[1]`, `[0..1]` or `[*]`"));
        }
        loop {
            let parser = &mut self.parser;
            match parser.peek(0) {
                "role" => end.role = Some(parser.after(Parser::name)?),
                "ordered" => end.is_ordered = parser.eat("ordered"),
                "union" => end.is_union = parser.eat("union"),
                "subsets" => end.subsets.push(parser.after(Parser::name)?),
                "redefines" => end.redefines.push(parser.after(Parser::name)?),
                "qualifier" => {
                    end.qualifiers = parser
                        .after(|parser| parser.bracketed(["(", ")"], Parser::typed_variable))?
                }
                "derive" | "derived" => {
                    parser.advance();
                    let parameters = parser
                        .at("(")
                        .then(|| parser.bracketed(["(", ")"], Parser::variable))
                        .transpose()?;
                    if !parser.eat(":") {
                        parser.require("=")?;
                    }
                    end.derivation = Some((parameters.unwrap_or_default(), parser.expression()?));
                }
                _ => match self.value_after(&["init"])? {
                    Some(initial) => end.initial = Some(initial),
                    None => return Ok(End { span: self.parser.since(end.class.span), ..end }),
                },
            }
        }
    }
}

fn range(parser: &mut Parser) -> Parsed<(u32, Option<u32>)> {
    let start = parser.span();
    let bound = |parser: &mut Parser| match (parser.token(), parser.peek(0).parse()) {
        (Token::Integer, Ok(number)) => parser.after(|_| Ok(Some(number))),
        _ if parser.eat("*") => Ok(None),
        _ => Err(parser
            .expected("a number or `*`")
            .hint("a multiplicity is such as `1`, `0..1`, `*` or `1..*`")),
    };
    let first = bound(parser)?;
    match (first, if parser.eat("..") { bound(parser)? } else { first }) {
        (None, None) => Ok((0, None)),
        (Some(least), most) if most.is_none_or(|most| least <= most) => Ok((least, most)),
        _ => Err(parser
            .source
            .error(parser.since(start), "this range is empty")
            .hint("the lower bound comes first")),
    }
}
