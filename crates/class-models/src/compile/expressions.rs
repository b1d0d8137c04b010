//! Compiles literals, `let`, `if` and operators.

use std::sync::Arc;

use super::code::{Comparison, Connective};
use super::{Checked, Compiler, Node, Operator, Typed};
use crate::model::unknown;
use crate::ocl::ast::{Expr, Form, Name, Variable};
use crate::value::Shape;
use crate::{Element, EnumerationId, Kind, Shown, State, Type, Value, with_stack};

pub(super) fn nodes(operands: Vec<Typed>) -> Vec<Node> {
    operands.into_iter().map(|operand| operand.node).collect()
}

impl Compiler<'_> {
    pub(super) fn expression(&mut self, at: &Expr) -> Checked<Typed> {
        let typed = self.form(at)?;
        if let Some(meanings) = &mut self.meanings {
            // On a collection, the attribute is read in the body of an implicit `collect`.
            let nodes = [Some(&typed.node), typed.node.operands.last().filter(|last| last.id == 0)];
            let attribute = nodes.into_iter().flatten().find_map(|node| {
                if let Operator::Attribute(id) = node.operator { Some(id) } else { None }
            });
            meanings.insert(at.id, (typed.ty.clone(), attribute));
        }
        Ok(typed)
    }

    fn form(&mut self, at: &Expr) -> Checked<Typed> {
        with_stack(|| match &at.form {
            Form::Literal(value) => self.constant(at, value.clone()),
            Form::Unread => self.error(at.span, "this is not OCL", "write it in OCL"),
            Form::Safe => {
                let source = self.expression(&at.operands[0])?;
                if source.ty.kind().is_none() {
                    return Ok(source);
                }
                let operands = vec![source, self.constant(at, Value::Null)?];
                self.library_call(at, &Name { text: "excluding".into(), span: at.span }, operands)
            }
            Form::Undefined(ty) => self
                .resolve(ty)
                .and_then(|ty| self.typed(at, Operator::Constant(Value::Null), Vec::new(), ty)),
            Form::Empty(ty) => match self.resolve(ty)? {
                ty @ Type::Collection(kind, _) if kind != Kind::Collection => {
                    self.typed(at, Operator::Collection(kind), Vec::new(), ty)
                }
                other => self.error(
                    at.span,
                    format!("there is no empty {}", self.text(&other)),
                    "name a Set, a Bag, a Sequence or an OrderedSet",
                ),
            },
            Form::EnumLiteral(enumeration, literal) => {
                self.enum_literal(at, enumeration.as_ref(), literal)
            }
            Form::ObjectNamed(name) => self.object_named(at, name).unwrap_or_else(|| {
                Err(unknown(
                    self.source,
                    name,
                    "object",
                    self.object_names().iter().map(|name| &**name),
                ))
            }),
            Form::Collection(kind) => self.collection(at, *kind),
            Form::Range => {
                let bounds = self.expressions(&at.operands)?;
                bounds
                    .iter()
                    .try_for_each(|bound| self.require(bound, &Type::Integer, "in a range"))?;
                self.typed(at, Operator::Range, nodes(bounds), Type::Integer)
            }
            Form::Tuple(parts) => self.tuple(at, parts),
            Form::Let(variable) => self.binding(at, variable),
            Form::If => self.conditional(at),
            Form::Operator(name) => self.operator(at, name),
            Form::Feature(feature) => self.feature(at, feature),
            Form::Iterator(iterator) => self.iterator(at, iterator),
            Form::TypeOperation(access, name, ty) => self.type_operation(at, *access, name, ty),
        })
    }

    pub(super) fn expressions(&mut self, all: &[Expr]) -> Checked<Vec<Typed>> {
        all.iter().map(|expression| self.expression(expression)).collect()
    }

    fn constant(&self, at: &Expr, value: Value) -> Checked<Typed> {
        let ty = match self.state {
            Some(state) => Shown { value: &value, schema: self.schema, state }.ty(),
            None => Shown { value: &value, schema: self.schema, state: &State::default() }.ty(),
        };
        self.typed(at, Operator::Constant(value), Vec::new(), ty)
    }

    pub(super) fn object_named(&mut self, at: &Expr, name: &Name) -> Option<Checked<Typed>> {
        match self.created.iter().rfind(|(created, _)| *created == name.text) {
            Some(&(_, class)) => Some(
                self.constant(at, Value::String(name.text.clone()))
                    .and_then(|text| self.by_name(at, text, Type::Class(class))),
            ),
            None => Some(self.constant(at, Value::Object(self.state?.named(&name.text)?))),
        }
    }

    /// The object that has a name when the expression is evaluated, if it is of the type.
    pub(super) fn by_name(&mut self, at: &Expr, name: Typed, ty: Type) -> Checked<Typed> {
        let found = self.typed(at, Operator::ObjectNamed, vec![name.node], Type::Any)?;
        self.typed(
            at,
            Operator::TypeTest(super::code::TypeTest::AsType, ty.clone()),
            vec![found.node],
            ty,
        )
    }

    /// A few objects' names, for a hint.
    pub(super) fn object_names(&self) -> Vec<smol_str::SmolStr> {
        self.state
            .into_iter()
            .flat_map(|state| state.objects().take(200).map(|object| state.name_of(object)))
            .collect()
    }

    fn enum_literal(
        &mut self,
        at: &Expr,
        enumeration: Option<&Name>,
        literal: &Name,
    ) -> Checked<Typed> {
        let schema = self.schema;
        let mut candidates: Vec<_> =
            (0..schema.enumerations.len()).map(EnumerationId::new).collect();
        candidates.sort_by_key(|&id| schema[id].unit != self.unit);
        if let Some(name) = enumeration {
            let Some(Element::Enumeration(id)) = schema.find_type(self.unit, &name.text) else {
                return Err(unknown(
                    self.source,
                    name,
                    "enumeration",
                    schema.enumerations.iter().map(|known| known.name.text.as_str()),
                ));
            };
            candidates = vec![id];
        }
        let literals = candidates.iter().flat_map(|&id| {
            schema[id].literals.iter().zip(0..).map(move |(name, index)| (id, index, name))
        });
        let Some((id, index, _)) = literals.clone().find(|(.., name)| name.text == literal.text)
        else {
            return Err(unknown(
                self.source,
                literal,
                "literal",
                literals.map(|(.., name)| name.text.as_str()),
            ));
        };
        self.uses.push(Element::Enumeration(id));
        self.constant(at, Value::Literal(id, index))
    }

    fn common(&self, so_far: &Type, next: &Typed) -> Checked<Type> {
        self.schema.common(so_far, &next.ty).map_or_else(
            || {
                let message = format!(
                    "{} and {} have no type in common",
                    self.text(so_far),
                    self.text(&next.ty)
                );
                self.error(
                    next.node.span,
                    message,
                    "a collection cannot stand beside a single value",
                )
            },
            Ok,
        )
    }

    fn collection(&mut self, at: &Expr, kind: Kind) -> Checked<Typed> {
        let items = self.expressions(&at.operands)?;
        let element =
            items.iter().try_fold(Type::Void, |so_far, item| self.common(&so_far, item))?;
        self.typed(at, Operator::Collection(kind), nodes(items), Type::collection(kind, element))
    }

    /// The type of a variable that starts with `value`.
    pub(super) fn declared_type(&mut self, variable: &Variable, value: &Typed) -> Checked<Type> {
        let Some(name) = &variable.ty else { return Ok(value.ty.clone()) };
        let ty = self.resolve(name)?;
        self.require(value, &ty, &format!("for `{}`", variable.name.text)).map(|()| ty)
    }

    fn tuple(&mut self, at: &Expr, parts: &[Variable]) -> Checked<Typed> {
        let values = self.expressions(&at.operands)?;
        let mut types = Vec::new();
        for (part, value) in parts.iter().zip(&values).take(super::MAX_TYPE_SIZE) {
            if types.iter().any(|(known, _)| *known == part.name.text) {
                return self.error(
                    part.name.span,
                    format!("there is already a part `{}`", part.name.text),
                    "rename one of the two",
                );
            }
            types.push((part.name.text.clone(), self.declared_type(part, value)?));
        }
        let shape = Shape::new(None, types.iter().map(|(name, _)| name.clone()).collect());
        self.typed(at, Operator::Record(shape), nodes(values), Type::Tuple(Arc::from(types)))
    }

    fn binding(&mut self, at: &Expr, variable: &Variable) -> Checked<Typed> {
        let value = self.expression(&at.operands[0])?;
        let ty = self.declared_type(variable, &value)?;
        self.scoped(|compiler| {
            let slot = compiler.bind(&variable.name.text, ty, false);
            let body = compiler.expression(&at.operands[1])?;
            compiler.typed(at, Operator::Let(slot), vec![value.node, body.node], body.ty)
        })
    }

    fn conditional(&mut self, at: &Expr) -> Checked<Typed> {
        let parts = self.expressions(&at.operands)?;
        self.require(&parts[0], &Type::Boolean, "after `if`")?;
        let ty = self.common(&parts[1].ty, &parts[2])?;
        self.typed(at, Operator::If, nodes(parts), ty)
    }

    fn operator(&mut self, at: &Expr, name: &Name) -> Checked<Typed> {
        let operands = self.expressions(&at.operands)?;
        let operator = match name.text.as_str() {
            "and" => Operator::Logic(Connective::And),
            "or" => Operator::Logic(Connective::Or),
            "xor" => Operator::Logic(Connective::Xor),
            "implies" => Operator::Logic(Connective::Implies),
            "=" => Operator::Compare(Comparison::Equal),
            "<>" => Operator::Compare(Comparison::Unequal),
            "<" => Operator::Compare(Comparison::Less),
            "<=" => Operator::Compare(Comparison::AtMost),
            ">" => Operator::Compare(Comparison::Greater),
            ">=" => Operator::Compare(Comparison::AtLeast),
            _ => return self.library_call(at, name, operands),
        };
        let (left, right) = (&operands[0].ty, &operands[1].ty);
        let both = |ty: Type| self.schema.conforms(left, &ty) && self.schema.conforms(right, &ty);
        let types = || format!("{} and {}", self.text(left), self.text(right));
        match operator {
            Operator::Logic(_) => operands.iter().try_for_each(|side| {
                self.require(side, &Type::Boolean, &format!("beside `{}`", name.text))
            })?,
            Operator::Compare(Comparison::Equal | Comparison::Unequal)
                if self.schema.common(left, right).is_none() =>
            {
                return self.error(
                    name.span,
                    format!("cannot compare {}", types()),
                    "a collection is never equal to a single value",
                );
            }
            Operator::Compare(Comparison::Equal | Comparison::Unequal)
                if self.schema.overlaps(left, right) => {}
            Operator::Compare(Comparison::Equal | Comparison::Unequal) => {
                self.warn(
                    name.span,
                    format!("{} are never equal", types()),
                    "convert one side, or compare something else",
                );
            }
            _ if both(Type::Real) || both(Type::String) => {}
            _ => {
                return self.error(
                    name.span,
                    format!("`{}` cannot order {}", name.text, types()),
                    "it orders two numbers or two strings",
                );
            }
        }
        self.typed(at, operator, nodes(operands), Type::Boolean)
    }
}
