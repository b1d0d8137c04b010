//! Compiles what follows a `.` or a `->`, and bare names.

use super::expressions::nodes;
use super::{Checked, Compiler, Operator, Typed};
use crate::library::{self, AS_BAG, AS_SET};
use crate::model::unknown;
use crate::ocl::ast::{Access, Expr, Feature, Form, Name, TypeName};
use crate::{ClassId, Dialect, Element, Kind, OperationId, Type, Value};

/// A feature with its operands sorted out.
pub(super) struct Use<'e> {
    pub at: &'e Expr,
    pub feature: &'e Feature,
    pub brackets: Vec<&'e [Expr]>,
    pub arguments: &'e [Expr],
}

impl<'e> Use<'e> {
    pub fn of(at: &'e Expr, feature: &'e Feature) -> Self {
        let mut rest = &at.operands[usize::from(feature.access != Access::Implicit)..];
        let brackets =
            feature.brackets.iter().filter_map(|&count| rest.split_off(..count)).collect();
        Use { at, feature, brackets, arguments: rest }
    }
}

impl Compiler<'_> {
    pub(super) fn feature(&mut self, at: &Expr, feature: &Feature) -> Checked<Typed> {
        let used = Use::of(at, feature);
        if feature.at_pre {
            self.require_past(&feature.name, "`@pre`")?;
        }
        if feature.access == Access::Implicit {
            return self.bare_name(&used);
        }
        if let Some(name) = at.operands[0]
            .as_name()
            .filter(|_| matches!(&*feature.name.text, "allInstances" | "byUseId"))
        {
            return self.of_type(&used, name);
        }
        let source = self.expression(&at.operands[0])?;
        self.apply(at, source, feature.access, &feature.name, &mut |compiler, source| {
            compiler.member(source, &used)
        })
    }

    fn require_past(&mut self, name: &Name, what: &str) -> Checked<()> {
        self.reads_past = true;
        if self.has_past {
            Ok(())
        } else {
            self.error(
                name.span,
                format!("{what} is only for postconditions"),
                "there is no earlier state here",
            )
        }
    }

    fn bare_name(&mut self, used: &Use) -> Checked<Typed> {
        let Use { at, feature: Feature { name, is_call, at_pre, .. }, .. } = used;
        if !is_call && used.brackets.is_empty() {
            if let Some((slot, ty)) = self.variable(&name.text) {
                if *at_pre {
                    self.warn(
                        at.span,
                        "a variable has no earlier value, so this `@pre` does nothing",
                        "put `@pre` on an attribute, a role or a call",
                    );
                }
                return self.typed(at, Operator::Variable(slot), Vec::new(), ty);
            }
            if let Some(object) = self.object_named(at, name) {
                return object;
            }
        }
        if let Some(class) = self
            .schema
            .find_class(self.unit, &name.text)
            .filter(|&class| *is_call && self.schema[class].shape.is_some())
        {
            return self.construct(used, class);
        }
        match self.implicit_source(at, |compiler, ty| compiler.has_member(ty, &name.text, *is_call))
        {
            Some(source) => self.member(source?, used),
            None => {
                let implicit = self
                    .locals
                    .iter()
                    .filter(|local| local.is_implicit)
                    .flat_map(|local| self.member_names(&local.ty));
                let variables = self
                    .locals
                    .iter()
                    .map(|local| local.name.as_str())
                    .filter(|name| !name.is_empty());
                let what = if *is_call {
                    "operation"
                } else if self.state.is_some() {
                    "object or variable"
                } else {
                    "variable, attribute or role"
                };
                let error = unknown(
                    self.source,
                    name,
                    what,
                    variables.chain(implicit).chain(self.object_names().iter().map(|name| &**name)),
                );
                Err(match self.meant_by(&name.text) {
                    Some(hint) => error.hint(hint),
                    None => error,
                })
            }
        }
    }

    /// A hint for a name that means something, but not as a variable.
    fn meant_by(&self, name: &str) -> Option<String> {
        let mut enumerations = self.schema.enumerations.iter();
        Some(
            match enumerations.find(|own| own.literals.iter().any(|literal| literal.text == name)) {
                Some(enumeration) => format!("write `{}::{name}`", enumeration.name.text),
                None if name == "result" => {
                    "only a postcondition or a body has it, if the operation has a result type"
                        .into()
                }
                None => self
                    .schema
                    .find_class(self.unit, name)
                    .map(|_| format!("it is a class: write `{name}.allInstances()`"))?,
            },
        )
    }

    /// The innermost unnamed iterator, or else `self`, whose type passes `test`.
    pub(super) fn implicit_source(
        &self,
        at: &Expr,
        test: impl Fn(&Self, &Type) -> bool,
    ) -> Option<Checked<Typed>> {
        let local = self.locals.iter().rfind(|local| local.is_implicit && test(self, &local.ty))?;
        Some(self.unwritten_variable(at, local.slot, local.ty.clone()))
    }

    pub(super) fn unwritten_variable(&self, at: &Expr, slot: u32, ty: Type) -> Checked<Typed> {
        let mut variable = self.typed(at, Operator::Variable(slot), Vec::new(), ty)?;
        (variable.node.id, variable.node.span.end) = (0, at.span.start);
        Ok(variable)
    }

    fn has_member(&self, ty: &Type, name: &str, is_call: bool) -> bool {
        let declared = match ty {
            Type::Class(class) => {
                self.schema.members(*class, name).any(|m| m.operation.is_some() || !is_call)
                    || name.starts_with("ocl")
            }
            Type::Link(association) => {
                self.schema[*association].ends.iter().any(|end| end.role.text == name)
            }
            _ => ty.part(name).is_some(),
        };
        declared
            || library::functions()
                .any(|function| function.name == name && function.takes_source(self.schema, ty))
    }

    fn member_names<'s>(&'s self, ty: &'s Type) -> Vec<&'s str> {
        let mut names: Vec<_> = library::functions()
            .filter(|f| f.takes_source(self.schema, ty) && f.name.len() > 1)
            .map(|f| f.name)
            .collect();
        match ty {
            Type::Class(class) => names.extend(self.schema.member_names(*class)),
            Type::Tuple(parts) => names.extend(parts.iter().map(|(name, _)| name.as_str())),
            Type::Collection(..) => names.extend([
                "forAll", "exists", "select", "reject", "collect", "isUnique", "sortedBy",
            ]),
            _ => {}
        }
        names
    }

    /// Applies a feature as its `.` or `->` demands: to each item of a collection, to a single
    /// value as a collection, or to the source as it is.
    pub(super) fn apply(
        &mut self,
        at: &Expr,
        source: Typed,
        access: Access,
        name: &Name,
        member: &mut dyn FnMut(&mut Self, Typed) -> Checked<Typed>,
    ) -> Checked<Typed> {
        let wrapper = match (access, &source.ty) {
            (Access::Dot, Type::Collection(..)) => return self.collect_each(at, source, member),
            (Access::Dot, _)
                if matches!(at.operands.first(), Some(Expr { form: Form::Safe, .. })) =>
            {
                return self.unless_null(at, source, member);
            }
            (Access::Dot | Access::Implicit, _) | (_, Type::Collection(..)) => {
                return member(self, source);
            }
            _ if self.schema.dialect == Dialect::Standard => AS_SET,
            (_, Type::Void) => &AS_BAG,
            (_, Type::Class(_)) if matches!(source.node.operator, Operator::Navigate(..)) => AS_SET,
            (_, Type::Class(_) | Type::Tuple(_)) => {
                let message = format!(
                    "`->` needs a collection or a role, and this is one {}",
                    self.text(&source.ty)
                );
                return self.error(name.span, message, "write `.`, or make a collection: `Set{…}`");
            }
            _ => {
                self.warn(
                    name.span,
                    format!("`{}` is applied to a single value", name.text),
                    "write `.` in place of `->`",
                );
                return member(self, source);
            }
        };
        let ty = wrapper.check(self.schema, &[&source.ty]).unwrap_or(Type::Invalid);
        let mut wrapped =
            self.typed(&at.operands[0], Operator::Library(wrapper), vec![source.node], ty)?;
        wrapped.node.id = 0;
        member(self, wrapped)
    }

    /// `source?.feature`, which for null is null, or an empty collection.
    fn unless_null(
        &mut self,
        at: &Expr,
        source: Typed,
        member: &mut dyn FnMut(&mut Self, Typed) -> Checked<Typed>,
    ) -> Checked<Typed> {
        self.scoped(|compiler| {
            let slot = compiler.bind("", source.ty.clone(), false);
            let variable = compiler.unwritten_variable(at, slot, source.ty.clone())?;
            let node =
                |operator, operands| super::Node { operator, operands, ..variable.node.clone() };
            let is_null = node(
                Operator::Compare(super::code::Comparison::Equal),
                vec![variable.node.clone(), node(Operator::Constant(Value::Null), Vec::new())],
            );
            let found = member(compiler, Typed { node: variable.node.clone(), ty: source.ty })?;
            let nothing =
                found.ty.kind().map_or(Value::Null, |kind| Value::collection(kind, Vec::new()));
            let choice = node(
                Operator::If,
                vec![is_null, node(Operator::Constant(nothing), Vec::new()), found.node],
            );
            Ok(Typed { node: node(Operator::Let(slot), vec![source.node, choice]), ty: found.ty })
        })
    }

    fn member(&mut self, source: Typed, used: &Use) -> Checked<Typed> {
        let Use { at, feature: Feature { name, is_call, at_pre, .. }, .. } = *used;
        let mut typed = match source.ty.clone() {
            Type::Class(class) if !is_call && self.has_property(class, &name.text) => {
                self.property(source, class, used)?
            }
            Type::Class(class)
                if let Some(operation) = self.schema.operation(class, &name.text) =>
            {
                let operands = self.call_operands(source, operation, used)?;
                let ty = self.query_result(operation, name)?;
                self.typed(at, Operator::Call(operation), operands, ty)?
            }
            Type::Class(_) | Type::Any
                if name.text == "oclContainer" && self.schema.dialect != crate::Dialect::Use =>
            {
                self.typed(at, Operator::Composed(1), vec![source.node], Type::Any)?
            }
            Type::Class(_) | Type::Any
                if name.text == "oclContents" && self.schema.dialect != crate::Dialect::Use =>
            {
                self.typed(
                    at,
                    Operator::Composed(0),
                    vec![source.node],
                    Type::collection(Kind::Set, Type::Any),
                )?
            }
            Type::Class(_) if name.text == "oclIsNew" => {
                self.require_past(name, "`oclIsNew`")?;
                self.typed(at, Operator::IsNew, vec![source.node], Type::Boolean)?
            }
            Type::Class(class) if matches!(&*name.text, "oclIsInState" | "oclInState") => {
                self.in_state(source, class, used)?
            }
            Type::Link(association)
                if let Some(end) = self.schema[association]
                    .ends
                    .iter()
                    .position(|end| end.role.text == name.text) =>
            {
                self.typed(
                    at,
                    Operator::LinkEnd(end),
                    vec![source.node],
                    Type::Class(self.schema[association].ends[end].class),
                )?
            }
            ref ty if let Some(part) = ty.part(&name.text).filter(|_| !is_call) => {
                self.typed(at, Operator::Part(name.text.clone()), vec![source.node], part.clone())?
            }
            _ => {
                let mut operands = vec![source];
                operands.extend(self.expressions(used.arguments)?);
                self.library_call(at, name, operands)?
            }
        };
        if !used.brackets.is_empty() && !matches!(typed.node.operator, Operator::Navigate(..)) {
            return self.error(
                at.span,
                "only a role takes `[…]`",
                "for an item of a sequence, write `->at(i)`",
            );
        }
        typed.node.at_pre = *at_pre;
        Ok(typed)
    }

    pub(super) fn library_call(
        &mut self,
        at: &Expr,
        name: &Name,
        operands: Vec<Typed>,
    ) -> Checked<Typed> {
        let types: smallvec::SmallVec<[_; 3]> =
            operands.iter().map(|operand| &operand.ty).collect();
        let named = library::functions().filter(|function| function.name == name.text);
        let Some((function, ty)) = named
            .clone()
            .find_map(|function| Some((function, function.check(self.schema, &types)?)))
        else {
            let source = self.text(types[0]);
            if !named.clone().any(|function| function.takes_source(self.schema, types[0]))
                && name.text.starts_with(char::is_alphabetic)
            {
                let error = unknown(
                    self.source,
                    name,
                    &format!("feature of {source} named"),
                    self.member_names(types[0]),
                );
                return Err(match named.clone().next().map(|function| function.parameters[0]) {
                    Some(library::Accepts::Ordered) if types[0].kind().is_some() => {
                        error.hint("it needs an order: `->asSequence()` gives one")
                    }
                    Some(library::Accepts::Collection) => {
                        error.hint("it needs a collection, with `->` after it")
                    }
                    _ => error,
                });
            }
            let types: Vec<_> = types.iter().map(|ty| self.text(ty)).collect();
            let hint = if name.text == "+" {
                "it adds two numbers or joins two strings; `.toString()` makes a string"
            } else {
                "check the number and the types of its operands"
            };
            return self.error(
                name.span,
                format!("`{}` does not apply to {}", name.text, types.join(" and ")),
                hint,
            );
        };
        if let Some((item, other)) = function.unrelated(self.schema, &types) {
            let message = format!(
                "`{}` mixes {} with {}, which is unrelated",
                name.text,
                self.text(item),
                self.text(other)
            );
            self.warn(
                name.span,
                message,
                "if that is meant, declare the collection's items as OclAny",
            );
        }
        drop(types);
        self.typed(at, Operator::Library(function), nodes(operands), ty)
    }

    /// The receiver and the checked arguments.
    pub(super) fn call_operands(
        &mut self,
        receiver: Typed,
        operation: OperationId,
        used: &Use,
    ) -> Checked<Vec<super::Node>> {
        Ok(std::iter::once(receiver.node).chain(self.arguments(operation, used)?).collect())
    }

    fn arguments(&mut self, id: OperationId, used: &Use) -> Checked<Vec<super::Node>> {
        let (operation, name) = (&self.schema[id], &used.feature.name);
        self.require_visible(operation.class, name)?;
        self.touch(Element::Operation(id), operation, name)?;
        if used.arguments.len() != operation.parameters.len() {
            let parameters: Vec<_> = operation
                .parameters
                .iter()
                .map(|(name, ty)| format!("{} : {}", name.text, self.schema.type_text(ty)))
                .collect();
            let message = format!("`{}` gets the wrong number of arguments", name.text);
            return self.error(
                used.at.span,
                message,
                format!("it is `{}({})`", name.text, parameters.join(", ")),
            );
        }
        let arguments = self.expressions(used.arguments)?;
        for (argument, (parameter, ty)) in arguments.iter().zip(&operation.parameters) {
            if !self.schema.conforms(&argument.ty, ty) {
                self.require(argument, ty, &format!("for `{}`", parameter.text))?;
            }
        }
        Ok(nodes(arguments))
    }

    fn query_result(&self, id: OperationId, name: &Name) -> Checked<Type> {
        match &self.schema[id].result {
            Some(ty) if !self.schema[id].changes_state => Ok(ty.clone()),
            _ => self.error(
                name.span,
                format!("`{}` is no query, so an expression cannot call it", name.text),
                "call it as a statement of its own, or as all that follows `:=`",
            ),
        }
    }

    fn construct(&mut self, used: &Use, class: ClassId) -> Checked<Typed> {
        let (declared, name) = (&self.schema[class], &used.feature.name);
        let constructor =
            declared.operations.iter().copied().find(|&id| self.schema[id].is_constructor);
        let Some(constructor) = constructor.filter(|_| !declared.is_abstract) else {
            return self.error(
                name.span,
                format!("no `{}` can be made", name.text),
                "a data type needs a constructor, and must not be abstract",
            );
        };
        self.touch(Element::Class(class), declared, name)?;
        let arguments = self.arguments(constructor, used)?;
        self.typed(used.at, Operator::Construct(constructor), arguments, Type::Class(class))
    }

    /// `Type.allInstances()` and `Class.byUseId(name)`.
    fn of_type(&mut self, used: &Use, name: &Name) -> Checked<Typed> {
        let Use { at, feature, .. } = used;
        let ty = self.resolve(&TypeName::Named(name.clone()))?;
        let operator = match (&*feature.name.text, &ty, used.arguments) {
            ("byUseId", Type::Class(_), [argument]) => {
                let text = self.expression(argument)?;
                self.require(&text, &Type::String, "as the object's name")?;
                return self.by_name(at, text, ty);
            }
            ("allInstances", Type::Class(class), []) if self.schema[*class].shape.is_none() => {
                Operator::AllInstances(*class)
            }
            ("allInstances", Type::Link(association), []) => {
                self.touch(Element::Association(*association), &self.schema[*association], name)?;
                Operator::AllLinks(*association)
            }
            ("allInstances", Type::Enumeration(id), []) => {
                let literals = (0..self.schema[*id].literals.len() as u32)
                    .map(|index| crate::Value::Literal(*id, index));
                Operator::Constant(crate::Value::collection(Kind::Set, literals.collect()))
            }
            _ => {
                return self.error(
                    at.span,
                    format!("{} has no such `{}`", self.text(&ty), feature.name.text),
                    "write `Class.allInstances()` or `Class.byUseId('name')`",
                );
            }
        };
        let mut typed = self.typed(at, operator, Vec::new(), Type::collection(Kind::Set, ty))?;
        typed.node.at_pre = feature.at_pre;
        Ok(typed)
    }
}
