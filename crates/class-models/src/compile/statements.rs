//! Compiles SOIL statements.

use mutineer_syntax::Span;

use super::code::{Action, Effect, Joiner, Produce, Slot};
use super::features::Use;
use super::{Checked, Compiler, Node, optimise};
use crate::model::unknown;
use crate::ocl::ast::{
    Access, Expr, Form, Name, Participant, Producer, Statement, StatementForm, Variable,
};
use crate::{AssociationId, Element, OperationId, Type, Value, with_stack};

impl Action {
    /// Whether any of its parts assigns a variable.
    pub(super) fn assigns(&self, slot: Slot) -> bool {
        with_stack(|| match &self.effect {
            Effect::Assign(own, _) => *own == slot,
            Effect::Block(_, actions) => actions.iter().any(|action| action.assigns(slot)),
            Effect::If(_, then, otherwise) => {
                then.assigns(slot) || otherwise.iter().any(|action| action.assigns(slot))
            }
            Effect::For(.., body) | Effect::While(_, body) => body.assigns(slot),
            _ => false,
        })
    }
}

impl Compiler<'_> {
    pub fn statement(&mut self, statement: &Statement) -> Checked<Action> {
        let effect = with_stack(|| match &statement.form {
            StatementForm::Block(variables, statements) => {
                self.scoped(|compiler| compiler.block(variables, statements))
            }
            StatementForm::Assign(variable, producer) => self.assignment(variable, producer),
            StatementForm::Set(object, name, producer) => {
                self.attribute_assignment(object, name, producer)
            }
            StatementForm::Run(producer) => self.run(producer, statement.span),
            StatementForm::Destroy(all) => all
                .iter()
                .map(|objects| self.doomed(objects))
                .collect::<Checked<_>>()
                .map(Effect::Destroy),
            StatementForm::Insert(name, objects) => {
                self.link(name, objects).map(|(id, joiners)| Effect::Insert(id, joiners))
            }
            StatementForm::Delete(name, objects) => {
                self.link(name, objects).map(|(id, joiners)| Effect::Delete(id, joiners))
            }
            StatementForm::If(condition, then, otherwise) => Ok(Effect::If(
                self.condition(condition)?,
                self.branch(then)?,
                otherwise.as_ref().map(|other| self.branch(other)).transpose()?,
            )),
            StatementForm::While(condition, body) => self.repeated(|compiler| {
                Ok(Effect::While(compiler.condition(condition)?, compiler.branch(body)?))
            }),
            StatementForm::For(variable, range, body) => {
                let range = self.root(range)?;
                let Some(item) = range.ty.element() else {
                    return self.error(
                        range.node.span,
                        format!("`for` needs a collection, found {}", self.text(&range.ty)),
                        "such as `Sequence{1..10}`",
                    );
                };
                self.scoped(|compiler| {
                    let slot = compiler.bind(&variable.text, item.clone(), false);
                    Ok(Effect::For(
                        slot,
                        range.node,
                        compiler.repeated(|compiler| compiler.branch(body))?,
                    ))
                })
            }
        })?;
        Ok(Action { span: statement.span, effect })
    }

    fn block(&mut self, variables: &[Variable], statements: &[Statement]) -> Checked<Effect> {
        let mut slots = Vec::new();
        for Variable { name, ty } in variables {
            let ty = ty.as_ref().map_or(Ok(Type::Any), |ty| self.resolve(ty))?;
            slots.push(self.bind_assignable(&name.text, ty));
        }
        Ok(Effect::Block(
            slots,
            statements.iter().map(|statement| self.statement(statement)).collect::<Checked<_>>()?,
        ))
    }

    fn condition(&mut self, condition: &Expr) -> Checked<Node> {
        let condition = self.root(condition)?;
        self.require(&condition, &Type::Boolean, "as the condition").map(|()| condition.node)
    }

    fn branch(&mut self, statement: &Statement) -> Checked<Box<Action>> {
        self.branching += 1;
        let action = self.statement(statement);
        self.branching -= 1;
        action.map(Box::new)
    }

    /// A loop's next pass sees the types that this pass gives a script's variables.
    fn repeated<T>(&mut self, compile: impl Fn(&mut Self) -> Checked<T>) -> Checked<T> {
        loop {
            let before: Vec<_> = self.captures.iter().map(|capture| capture.ty.clone()).collect();
            let compiled = compile(self)?;
            if self.captures.iter().map(|capture| &capture.ty).eq(&before) {
                return Ok(compiled);
            }
        }
    }

    fn doomed(&mut self, objects: &Expr) -> Checked<Node> {
        let objects = self.root(objects)?;
        match objects.ty.element().unwrap_or(&objects.ty) {
            Type::Class(class) if self.schema[*class].shape.is_none() => {
                self.touch(
                    Element::Class(*class),
                    &self.schema[*class],
                    &Name { span: objects.node.span, ..Name::default() },
                )?;
                Ok(objects.node)
            }
            Type::Void | Type::Any => Ok(objects.node),
            other => self.error(
                objects.node.span,
                format!("{} cannot be destroyed", self.text(other)),
                "name an object, or a collection of objects",
            ),
        }
    }

    fn assignment(&mut self, variable: &Variable, producer: &Producer) -> Checked<Effect> {
        let (mut value, mut ty, span) = self.value(producer)?;
        let name = &variable.name;
        if let Some(declared) = variable.ty.as_ref().map(|ty| self.resolve(ty)).transpose()? {
            self.require_type(span, &ty, &declared, "for the variable")?;
            ty = declared;
        }
        let (schema, is_sure) = (self.schema, self.branching == 0);
        let slot = match self.locals.iter().rfind(|local| local.name == name.text) {
            Some(local) if local.is_assignable => self
                .require_type(span, &ty, &local.ty, &format!("for `{}`", name.text))
                .map(|()| local.slot)?,
            Some(_) => {
                return self.error(
                    name.span,
                    format!("`{}` cannot be assigned to", name.text),
                    "use a variable of another name",
                );
            }
            None => match self.capture(&name.text, true) {
                Some(capture) => {
                    capture.ty = if is_sure {
                        ty
                    } else {
                        schema.common(&capture.ty, &ty).unwrap_or(Type::Any)
                    };
                    capture.slot
                }
                None => {
                    let hint = format!(
                        "write `declare {0} : Type;` first or, for an attribute, `self.{0} := …`",
                        name.text
                    );
                    return self.error(
                        name.span,
                        format!("the variable `{}` is not declared", name.text),
                        hint,
                    );
                }
            },
        };
        if let Produce::Value(node) = &mut value {
            optimise::mark_last_read(node, slot);
        }
        Ok(Effect::Assign(slot, value))
    }

    fn attribute_assignment(
        &mut self,
        object: &Expr,
        name: &Name,
        producer: &Producer,
    ) -> Checked<Effect> {
        let object = self.root(object)?;
        let class = match object.ty {
            Type::Class(class) if self.schema[class].shape.is_none() => class,
            ref other => {
                return self.error(
                    object.node.span,
                    format!("{} has no attribute that can be set", self.text(other)),
                    "only one object's attribute can",
                );
            }
        };
        let Some(id) = self.schema.attribute(class, &name.text) else {
            let error = unknown(
                self.source,
                name,
                "attribute",
                self.schema.all_attributes(class).map(|id| self.schema[id].name.text.as_str()),
            );
            return Err(if self.has_property(class, &name.text) {
                error.hint("it is a role: write `insert (a, b) into Association`")
            } else {
                error
            });
        };
        self.require_visible(class, name)?;
        self.touch(Element::Attribute(id), &self.schema[id], name)?;
        if self.schema[id].derivation.is_some() {
            return self.error(
                name.span,
                format!("`{}` is derived, so it cannot be set", name.text),
                "set what it is derived from",
            );
        }
        let (value, ty, span) = self.value(producer)?;
        self.require_type(span, &ty, self.schema[id].ty.taking(&ty), "for the attribute")?;
        Ok(Effect::Set(object.node, id, value))
    }

    fn run(&mut self, producer: &Producer, span: Span) -> Checked<Effect> {
        let Producer::Expression(expression) = producer else {
            return self.value(producer).map(|(new, ..)| Effect::Run(new));
        };
        if let (Form::Feature(feature), [text]) = (&expression.form, &expression.operands[..])
            && feature.access == Access::Implicit
            && matches!(&*feature.name.text, "Write" | "WriteLine")
        {
            let ending = if feature.name.text == "Write" { "" } else { "\n" };
            return Ok(Effect::Write(self.root(text)?.node, ending));
        }
        if let Some((operation, operands)) = self.call(expression)? {
            return self
                .require_body(operation, span)
                .map(|()| Effect::Run(Produce::Call(operation, operands)));
        }
        self.root(expression)?;
        self.error(
            span,
            "this is an expression, not a statement",
            "assign with `:=`, or ask for a value with `?`",
        )
    }

    fn require_body(&self, id: OperationId, span: Span) -> Checked<()> {
        if self.schema[id].body.is_some() || self.schema[id].is_overridden {
            return Ok(());
        }
        self.error(
            span,
            format!("`{}` has no body to run", self.schema.operation_name(id)),
            "give it one, or play its part between `!openter` and `!opexit`",
        )
    }

    /// The operation and its operands, if the whole expression calls one on an object.
    pub fn call(&mut self, expression: &Expr) -> Checked<Option<(OperationId, Vec<Node>)>> {
        let Form::Feature(feature) = &expression.form else { return Ok(None) };
        let find = |compiler: &Self, ty: &Type| match ty {
            Type::Class(class) if compiler.schema[*class].shape.is_none() => {
                compiler.schema.operation(*class, &feature.name.text)
            }
            _ => None,
        };
        let receiver = match feature.access {
            _ if !feature.is_call || matches!(&*feature.name.text, "allInstances" | "byUseId") => {
                None
            }
            Access::Dot => {
                let known = self.warnings.len();
                let receiver = self.root(&expression.operands[0])?;
                self.warnings.truncate(if find(self, &receiver.ty).is_some() {
                    usize::MAX
                } else {
                    known
                });
                Some(receiver)
            }
            Access::Implicit => self
                .implicit_source(expression, |compiler, ty| find(compiler, ty).is_some())
                .transpose()?,
            Access::Arrow => None,
        };
        let Some((operation, receiver)) =
            receiver.and_then(|receiver| Some((find(self, &receiver.ty)?, receiver)))
        else {
            return Ok(None);
        };
        let mut operands =
            self.call_operands(receiver, operation, &Use::of(expression, feature))?;
        operands[1..].iter_mut().for_each(optimise::share_constant_work);
        Ok(Some((operation, operands)))
    }

    fn value(&mut self, producer: &Producer) -> Checked<(Produce, Type, Span)> {
        match producer {
            Producer::New { class, name, between } => {
                let made = with_stack(|| self.creation(class, name.as_ref(), between.as_deref()))?;
                if let (Some(Form::Literal(Value::String(name))), Type::Class(class)) =
                    (name.as_ref().map(|name| &name.form), &made.1)
                    && self.state.is_some()
                {
                    self.created.push((name.clone(), *class));
                }
                Ok(made)
            }
            Producer::Expression(expression) => match self.call(expression)? {
                Some((id, operands)) => match self.schema[id].result.clone() {
                    Some(ty) => self
                        .require_body(id, expression.span)
                        .map(|()| (Produce::Call(id, operands), ty, expression.span)),
                    None => self.error(
                        expression.span,
                        format!("`{}` has no result", self.schema.operation_name(id)),
                        "call it as a statement of its own",
                    ),
                },
                None => self
                    .root(expression)
                    .map(|value| (Produce::Value(value.node), value.ty, expression.span)),
            },
        }
    }

    fn creation(
        &mut self,
        name: &Name,
        object_name: Option<&Expr>,
        between: Option<&[Participant]>,
    ) -> Checked<(Produce, Type, Span)> {
        let id = self.schema.class_named(self.unit, self.source, name)?;
        let class = &self.schema[id];
        self.touch(Element::Class(id), class, name)?;
        let refuse = |what: &str, hint: &str| {
            self.error(name.span, format!("`{}` is {what}", name.text), hint)
        };
        let joiners = match (class.association, between) {
            _ if class.is_abstract => return refuse("abstract", "create an object of a subclass"),
            _ if class.shape.is_some() => {
                return refuse("a data type", "call its constructor, without `new`");
            }
            (Some(association), Some(participants)) => {
                self.joiners(association, name, participants)?
            }
            (Some(_), None) => {
                return refuse("an association class", "name what it links: `… between (a, b)`");
            }
            (None, Some(_)) => return refuse("no association class", "leave out `between`"),
            (None, None) => Vec::new(),
        };
        let object_name = object_name.map(|text| {
            self.root(text).and_then(|text| {
                self.require(&text, &Type::String, "as the object's name").map(|()| text.node)
            })
        });
        Ok((Produce::New(id, object_name.transpose()?, joiners), Type::Class(id), name.span))
    }

    fn link(
        &mut self,
        name: &Name,
        participants: &[Participant],
    ) -> Checked<(AssociationId, Vec<Joiner>)> {
        let known =
            self.schema.associations.iter().map(|association| association.name.text.as_str());
        let id = self
            .schema
            .find_association(self.unit, &name.text)
            .ok_or_else(|| unknown(self.source, name, "association", known))?;
        Ok((id, self.joiners(id, name, participants)?))
    }

    fn joiners(
        &mut self,
        id: AssociationId,
        name: &Name,
        participants: &[Participant],
    ) -> Checked<Vec<Joiner>> {
        let association = &self.schema[id];
        self.touch(Element::Association(id), association, name)?;
        if association.is_union() || association.derivation().is_some() {
            return self.error(
                name.span,
                format!("the links of `{}` are derived", name.text),
                "change what they are derived from",
            );
        }
        let schema = self.schema;
        let order = || {
            let classes: Vec<_> =
                association.ends.iter().map(|end| schema[end.class].name.text.as_str()).collect();
            format!("`{}` links ({}), in that order", name.text, classes.join(", "))
        };
        if participants.len() != association.ends.len() {
            return self.error(name.span, "this is the wrong number of objects", order());
        }
        let joiners = participants.iter().zip(&association.ends).map(|(participant, end)| {
            let (object, ty, span) = self.value(&participant.object)?;
            self.require_type(span, &ty, &Type::Class(end.class), "at this end")
                .map_err(|error| error.hint(order()))?;
            Ok(Joiner {
                object,
                qualifiers: self.qualifiers(end, &participant.qualifiers, name, false)?,
            })
        });
        joiners.collect()
    }
}
