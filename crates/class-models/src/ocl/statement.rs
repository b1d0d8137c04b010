//! Parses SOIL statements, and the older commands that mean the same.

use mutineer_syntax::Span;

use super::ast::{
    Access, Command, Expr, Form, Name, Participant, Producer, Statement, StatementForm, Variable,
};
use super::{Parsed, Parser, Token};
use crate::Value;

impl Parser<'_> {
    /// What follows a `!`.
    pub fn command(&mut self) -> Parsed<Command> {
        let start = self.span();
        // A variable may be named like an old command.
        let keyword = if matches!(self.peek(1), ":=" | ".") { "" } else { self.peek(0) };
        let form = match keyword {
            "openter" => return self.after(Self::call).map(Command::Enter),
            "opexit" => {
                self.advance();
                let result =
                    (self.token() != Token::End && !self.starts_line()).then(|| self.expression());
                return Ok(Command::Exit(start, result.transpose()?));
            }
            "create" | "assign" => self.creations()?,
            "let" => {
                let (variable, value) = self.after(Self::initialised)?;
                StatementForm::Assign(variable, Producer::Expression(value))
            }
            "set" | "execute" => return self.after(Self::statements).map(Command::Statement),
            _ => return self.statements().map(Command::Statement),
        };
        self.eat(";");
        Ok(Command::Statement(Statement { span: self.since(start), form }))
    }

    /// `object operation(arguments)`, with or without a `.` between.
    pub fn call(&mut self) -> Parsed<Expr> {
        let object = self.expression()?;
        let is_call = matches!(&object.form, Form::Feature(feature) if feature.is_call);
        if is_call && (!self.at_name() || self.starts_line()) {
            return Ok(object);
        }
        self.feature(object.span, Access::Dot, vec![object])
    }

    /// `create a, b : Class [between (…)]`, or `assign a, b := create Class`.
    fn creations(&mut self) -> Parsed<StatementForm> {
        let assigns = self.at("assign");
        let names = self.after(|parser| parser.list(Self::name))?;
        (if assigns { &[":=", "create"][..] } else { &[":"] })
            .iter()
            .try_for_each(|text| self.require(text))?;
        let class = self.qualified_name()?;
        let between = self.eat("between").then(|| self.participants()).transpose()?;
        let statements = names.into_iter().map(|name| {
            let (span, class, between) = (name.span, class.clone(), between.clone());
            if assigns {
                let new = Producer::New { class, name: None, between };
                return Ok(Statement {
                    span,
                    form: StatementForm::Assign(Variable { name, ty: None }, new),
                });
            }
            let text = Expr {
                span,
                ..self.node(span, Form::Literal(Value::String(name.text.clone())), Vec::new())?
            };
            // In USE, a link object gets a variable too, which outlives it.
            let (is_link, new) =
                (between.is_some(), Producer::New { class, name: Some(text), between });
            let form = if is_link {
                StatementForm::Assign(Variable { name, ty: None }, new)
            } else {
                StatementForm::Run(new)
            };
            Ok(Statement { span, form })
        });
        Ok(StatementForm::Block(Vec::new(), statements.collect::<Parsed<_>>()?))
    }

    /// `begin`, any declarations, statements, and `end`.
    pub fn block(&mut self) -> Parsed<Statement> {
        let start = self.span();
        self.require("begin")?;
        let body = self.statements()?;
        self.close(start)?;
        Ok(Statement { span: self.since(start), ..body })
    }

    fn close(&mut self, opener: Span) -> Parsed<()> {
        self.require("end").map_err(|error| {
            let (word, line) = (self.source.slice(opener), self.source.line_number(opener.start));
            error.hint(format!(
                "statements have `;` between them, and the `{word}` on line {line} ends with `end`"
            ))
        })
    }

    fn statements(&mut self) -> Parsed<Statement> {
        let start = self.span();
        let (mut variables, mut statements) = (Vec::new(), Vec::new());
        loop {
            if self.at("declare") && self.is_word(1) {
                variables.extend(self.after(Self::declarations)?);
            } else if self.token() != Token::End
                && !matches!(self.peek(0), ";" | "end" | "else" | "!")
            {
                let first = self.span();
                let form = self.nested(Self::statement)?;
                statements.push(Statement { span: self.since(first), form });
            }
            if !self.eat(";") {
                break;
            }
        }
        if variables.is_empty() && statements.len() == 1 {
            return Ok(statements.remove(0));
        }
        Ok(Statement { span: self.since(start), form: StatementForm::Block(variables, statements) })
    }

    /// In `a, b : Integer`, the type is that of both.
    fn declarations(&mut self) -> Parsed<Vec<Variable>> {
        let mut variables = self.list(Self::variable)?;
        let mut ty = None;
        for variable in variables.iter_mut().rev() {
            ty = variable.ty.take().or(ty);
            variable.ty = Some(ty.clone().ok_or_else(|| self.expected("`:` and a type"))?);
        }
        Ok(variables)
    }

    fn statement(&mut self) -> Parsed<StatementForm> {
        let start = self.span();
        if self.at_name() && self.peek(1) == ":=" {
            let name = self.name()?;
            return Ok(StatementForm::Assign(
                Variable { name, ty: None },
                self.after(Self::producer)?,
            ));
        }
        let form = match self.peek(0) {
            "begin" => {
                return self.block().map(|block| StatementForm::Block(Vec::new(), vec![block]));
            }
            "destroy" => {
                return self
                    .after(|parser| parser.list(Self::expression))
                    .map(StatementForm::Destroy);
            }
            "insert" => {
                return self
                    .link("into")
                    .map(|(name, objects)| StatementForm::Insert(name, objects));
            }
            "delete" => {
                return self
                    .link("from")
                    .map(|(name, objects)| StatementForm::Delete(name, objects));
            }
            "if" => {
                let (condition, then) = self.guarded("then")?;
                StatementForm::If(
                    condition,
                    then,
                    self.eat("else").then(|| self.statements()).transpose()?.map(Box::new),
                )
            }
            "while" => {
                self.guarded("do").map(|(condition, body)| StatementForm::While(condition, body))?
            }
            "for" => {
                let variable = self.after(Self::name)?;
                if !self.at("in") {
                    return Err(self.expected("`in`"));
                }
                self.guarded("do").map(|(range, body)| StatementForm::For(variable, range, body))?
            }
            _ => return self.assignment_or_call(),
        };
        self.close(start).map(|()| form)
    }

    /// A keyword, an expression, `second`, and statements.
    fn guarded(&mut self, second: &str) -> Parsed<(Expr, Box<Statement>)> {
        let expression = self.after(Self::expression)?;
        self.require(second)?;
        Ok((expression, Box::new(self.statements()?)))
    }

    fn assignment_or_call(&mut self) -> Parsed<StatementForm> {
        let mut target = match self.producer()? {
            Producer::Expression(target) if self.eat(":=") => target,
            producer => return Ok(StatementForm::Run(producer)),
        };
        match (target.form, target.operands.pop()) {
            (Form::Feature(feature), Some(object))
                if feature.access == Access::Dot
                    && target.operands.is_empty()
                    && !feature.is_call =>
            {
                Ok(StatementForm::Set(object, feature.name, self.producer()?))
            }
            _ => Err(self
                .source
                .error(target.span, "this cannot be assigned to")
                .hint("assign to a variable, or to an attribute: `object.name := value`")),
        }
    }

    fn producer(&mut self) -> Parsed<Producer> {
        if !(self.at("new") && self.is_word(1)) {
            return self.expression().map(Producer::Expression);
        }
        let class = self.after(Self::qualified_name)?;
        let mut name = None;
        if self.eat("(") && !self.eat(")") {
            name = Some(self.expression()?);
            self.require(")")?;
        }
        let between = self.eat("between").then(|| self.nested(Self::participants)).transpose()?;
        Ok(Producer::New { class, name, between })
    }

    fn link(&mut self, preposition: &str) -> Parsed<(Name, Vec<Participant>)> {
        let participants = self.after(Self::participants)?;
        self.require(preposition)?;
        Ok((self.qualified_name()?, participants))
    }

    fn participants(&mut self) -> Parsed<Vec<Participant>> {
        self.bracketed(["(", ")"], |parser| {
            let object = parser.producer()?;
            if parser.at(",") && parser.peek(1) == "{" {
                parser.advance();
            }
            let qualifiers = parser.at("{").then(|| parser.bracketed(["{", "}"], Self::expression));
            Ok(Participant { object, qualifiers: qualifiers.transpose()?.unwrap_or_default() })
        })
    }
}
