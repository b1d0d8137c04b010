//! The parameters of an event that creates an object: one for each stored attribute, in order.

use mutineer_syntax::names::is_double_quote;
use mutineer_syntax::notation::unquote;
use mutineer_syntax::wording::counted;
use mutineer_syntax::{Diagnostic, Snippet, Source, Span};
use smol_str::SmolStr;

use super::EventStep;
use crate::compile::Compiler;
use crate::ocl::Parser;
use crate::ocl::ast::Expr;
use crate::{AttributeId, ClassId, Node, Schema, Type, Value};

pub(crate) struct Argument {
    span: Span,
    form: Form,
}

enum Form {
    Literal(Value),
    /// A string, an enumeration's literal or an object's name, as the attribute's type has it.
    Word(SmolStr),
    /// A collection, or a data type's value.
    Built(Expr),
}

/// An argument that fits its attribute.
pub(super) enum Given {
    Value(Value),
    Object(ClassId, crate::ocl::ast::Name),
    Code(Node, u32),
}

impl Argument {
    pub fn read(schema: &Schema, source: &Source, text: Snippet) -> Result<Argument, Diagnostic> {
        let (span, written) = (text.span(), text.text);
        let parser = || Parser::new(source, span, schema.dialect);
        let is_number =
            written.trim_start_matches(['-', '+']).starts_with(|c: char| c.is_ascii_digit());
        let form = match written {
            "" => {
                return Err(source
                    .error(span, "a parameter is missing here")
                    .hint("write `null` for no value"));
            }
            "null" => Form::Literal(Value::Null),
            "true" | "false" => Form::Literal(Value::Boolean(written == "true")),
            _ if let Ok(number) = written.parse() => Form::Literal(Value::Integer(number)),
            _ if let Some(number) =
                written.parse().ok().and_then(Value::real).filter(|_| is_number) =>
            {
                Form::Literal(number)
            }
            _ if written.starts_with(is_double_quote) => {
                Form::Literal(Value::String(unquote(written).into()))
            }
            _ if let Some(inside) = written.strip_prefix(['\'', '‘', '’']) => {
                let text = match inside.contains('\\') {
                    true => parser()?.all(|parser| parser.text(crate::ocl::Token::String))?,
                    false => inside
                        .strip_suffix(['\'', '‘', '’'])
                        .ok_or_else(|| {
                            source
                                .error(span, "this string goes on after its quote")
                                .hint("write `\\'` for a quote inside it")
                        })?
                        .to_string(),
                };
                Form::Literal(Value::String(text.into()))
            }
            _ if written.ends_with(['}', ')']) => Form::Built(parser()?.all(Parser::expression)?),
            _ => Form::Word(unquote(written).into()),
        };
        Ok(Argument { span, form })
    }

    fn given(
        &self,
        schema: &Schema,
        source: &Source,
        ty: &Type,
    ) -> Result<Option<Given>, Diagnostic> {
        let value = match (&self.form, ty) {
            (Form::Built(expression), _) => {
                let mut compiler = Compiler::new(schema, schema.root(), source, None);
                let typed = compiler.root(expression)?;
                return Ok(schema
                    .conforms(&typed.ty, ty)
                    .then_some(Given::Code(typed.node, compiler.slots)));
            }
            (Form::Literal(Value::Null), _) => Value::Null,
            (Form::Word(word) | Form::Literal(Value::String(word)), Type::Enumeration(id)) => {
                let qualified = word
                    .strip_prefix(&*schema[*id].name.text)
                    .and_then(|rest| rest.strip_prefix("::"));
                let index = schema[*id]
                    .literals
                    .iter()
                    .position(|literal| literal.text == qualified.unwrap_or(word));
                return Ok(index.map(|index| Given::Value(Value::Literal(*id, index as u32))));
            }
            (Form::Word(word), Type::Class(class)) if schema[*class].shape.is_none() => {
                return Ok(Some(Given::Object(
                    *class,
                    crate::ocl::ast::Name::new(word.clone(), self.span),
                )));
            }
            (
                Form::Word(text) | Form::Literal(Value::String(text)),
                Type::String | Type::Opaque(_) | Type::Any,
            ) => Value::String(text.clone()),
            (Form::Literal(_), Type::Opaque(_)) => Value::String(source.slice(self.span).into()),
            (Form::Literal(Value::Integer(number)), Type::Real) => Value::Real(*number as f64),
            (Form::Literal(value @ Value::Integer(_)), Type::Integer)
            | (Form::Literal(value @ Value::Integer(0..)), Type::Natural)
            | (Form::Literal(value @ Value::Real(_)), Type::Real)
            | (Form::Literal(value @ Value::Boolean(_)), Type::Boolean)
            | (Form::Literal(value), Type::Any) => value.clone(),
            _ => return Ok(None),
        };
        Ok(Some(Given::Value(value)))
    }
}

pub(super) fn values(
    schema: &Schema,
    source: &Source,
    step: &EventStep,
    class: ClassId,
) -> Result<Vec<(AttributeId, Given)>, Diagnostic> {
    let attributes: Vec<_> =
        schema.all_attributes(class).filter(|&id| schema[id].derivation.is_none()).collect();
    let declared = |&id: &AttributeId| {
        format!("{} : {}", schema[id].name.text, schema.type_text(&schema[id].ty))
    };
    if attributes.len() != step.arguments.len() {
        let message = format!(
            "a new `{}` takes {}, and gets {}",
            schema[class].name.text,
            counted(attributes.len(), "parameter"),
            step.arguments.len()
        );
        let list = attributes.iter().map(declared).collect::<Vec<_>>().join(", ");
        return Err(source
            .error(step.span, message)
            .hint(format!("pointers go in `[]`, and its attributes in `({list})`")));
    }
    let given = attributes.iter().zip(&step.arguments).map(|(id, argument)| {
        let hint = || match &schema[*id].ty {
            Type::String => "put a string that looks like something else in quotes".to_string(),
            Type::Enumeration(own) => format!(
                "it has {}",
                mutineer_syntax::wording::listed(
                    schema[*own].literals.iter().map(|name| format!("`{}`", name.text)),
                    8
                )
            ),
            _ => "give a value of that type, or `null`".to_string(),
        };
        let mismatch = || {
            source
                .error(argument.span, format!("this does not fit `{}`", declared(id)))
                .hint(hint())
        };
        Ok((*id, argument.given(schema, source, &schema[*id].ty)?.ok_or_else(mismatch)?))
    });
    given.collect()
}
