//! Compiles iterators, and the operations that take a type.

use super::code::TypeTest;
use super::{Checked, Compiler, IteratorKind, Operator, Typed, optimise};
use crate::library::AS_SET;
use crate::ocl::ast::{Access, Expr, Iterator, Name, TypeName};
use crate::{Dialect, Kind, Type};

impl Compiler<'_> {
    pub(super) fn iterator(&mut self, at: &Expr, iterator: &Iterator) -> Checked<Typed> {
        let name = &iterator.name;
        let mut source = match iterator.access {
            Access::Implicit => {
                self.implicit_source(at, |_, ty| ty.kind().is_some()).unwrap_or_else(|| {
                    self.error(
                        name.span,
                        format!("`{}` has no collection to go through", name.text),
                        format!("write `collection->{}(…)`", name.text),
                    )
                })?
            }
            _ => self.expression(&at.operands[0])?,
        };
        if source.ty.kind().is_none()
            && (self.schema.dialect == Dialect::Standard || source.ty == Type::Void)
        {
            source = self.typed(
                at,
                Operator::Library(AS_SET),
                vec![source.node],
                Type::collection(Kind::Set, source.ty),
            )?;
        }
        let (Some(kind), Type::Collection(source_kind, item)) =
            (IteratorKind::named(&name.text), source.ty.clone())
        else {
            let message = format!(
                "`{}` needs a collection, and this is one {}",
                name.text,
                self.text(&source.ty)
            );
            return self.error(
                source.node.span,
                message,
                "make one of it with `->asSet()` or `Set{…}`",
            );
        };
        let takes_several = matches!(
            kind,
            IteratorKind::ForAll | IteratorKind::Exists | IteratorKind::One | IteratorKind::Iterate
        );
        if let Some(second) = iterator.variables.get(if takes_several { MAX_VARIABLES } else { 1 })
        {
            return self.error(
                second.name.span,
                format!("`{}` has too many variables", name.text),
                "nest two iterators",
            );
        }
        // Whatever kind it turns out to be, some collection is sorted into a sequence.
        if kind == IteratorKind::SortedBy && source_kind == Kind::Collection {
            source = self.library_call(
                at,
                &Name { text: "asSequence".into(), span: name.span },
                vec![source],
            )?;
        }
        let mut operands = vec![source.node];
        let accumulator = iterator.accumulator.as_ref().map(|variable| {
            let first = self.expression(&at.operands[at.operands.len() - 2])?;
            let ty = self.declared_type(variable, &first)?;
            operands.push(first.node);
            Ok((&variable.name.text, ty))
        });
        let accumulator = accumulator.transpose()?;
        self.scoped(|compiler| {
            let first = compiler.bind_iterators(iterator, &item)?;
            let variables = compiler.slots - first;
            accumulator.iter().for_each(|(name, ty)| _ = compiler.bind(name, ty.clone(), false));
            let mut body = compiler.expression(&at.operands[at.operands.len() - 1])?;
            let ty = match accumulator {
                Some((_, ty)) => {
                    optimise::mark_last_read(&mut body.node, first + variables);
                    compiler.require(&body, &ty, "as the accumulator's next value").map(|()| ty)?
                }
                None => compiler.iterator_type(kind, source_kind, &item, &body)?,
            };
            operands.push(body.node);
            compiler.typed(at, Operator::Iterate { kind, first, variables }, operands, ty)
        })
    }

    fn bind_iterators(&mut self, iterator: &Iterator, item: &Type) -> Checked<u32> {
        let first = self.slots;
        if iterator.variables.is_empty() {
            self.bind("", item.clone(), true);
        }
        for (index, variable) in iterator.variables.iter().enumerate() {
            let name = &variable.name;
            if iterator.variables[..index].iter().any(|earlier| earlier.name.text == name.text) {
                return self.error(
                    name.span,
                    format!("there is already a variable `{}`", name.text),
                    "rename one of the two",
                );
            }
            let ty = variable.ty.as_ref().map_or(Ok(item.clone()), |ty| self.resolve(ty))?;
            self.require_type(name.span, item, &ty, "as the items")?;
            self.bind(&name.text, ty, false);
        }
        Ok(first)
    }

    fn iterator_type(
        &self,
        kind: IteratorKind,
        source: Kind,
        item: &Type,
        body: &Typed,
    ) -> Checked<Type> {
        let condition = |ty: Type| self.require(body, &Type::Boolean, "as the body").map(|()| ty);
        let listed =
            if source == Kind::Collection { source } else { Kind::of(source.is_ordered(), false) };
        match kind {
            IteratorKind::ForAll | IteratorKind::Exists | IteratorKind::One => {
                condition(Type::Boolean)
            }
            IteratorKind::Any => condition(item.clone()),
            IteratorKind::Select | IteratorKind::Reject => {
                condition(Type::collection(source, item.clone()))
            }
            IteratorKind::Collect if self.schema.dialect == Dialect::Standard => {
                Ok(Type::collection(listed, body.ty.innermost().clone()))
            }
            IteratorKind::Collect => {
                Ok(Type::collection(listed, body.ty.element().unwrap_or(&body.ty).clone()))
            }
            IteratorKind::CollectNested | IteratorKind::Iterate => {
                Ok(Type::collection(listed, body.ty.clone()))
            }
            IteratorKind::IsUnique => Ok(Type::Boolean),
            IteratorKind::SortedBy
                if [Type::Real, Type::String]
                    .iter()
                    .any(|key| self.schema.conforms(&body.ty, key)) =>
            {
                Ok(Type::collection(Kind::of(true, source.is_unique()), item.clone()))
            }
            IteratorKind::SortedBy => self.error(
                body.node.span,
                format!("{} has no order", self.text(&body.ty)),
                "sort by a number or a string",
            ),
            IteratorKind::Closure => {
                let next = body.ty.element().unwrap_or(&body.ty);
                if !self.schema.overlaps(next, item) {
                    self.require_type(body.node.span, next, item, "as the next items")?;
                }
                Ok(Type::collection(
                    Kind::of(source.is_ordered(), true),
                    self.schema.common(item, next).unwrap_or(Type::Any),
                ))
            }
        }
    }

    /// `source.feature` on a collection, which is short for `source->collect(feature)`.
    pub(super) fn collect_each(
        &mut self,
        at: &Expr,
        source: Typed,
        member: &mut dyn FnMut(&mut Self, Typed) -> Checked<Typed>,
    ) -> Checked<Typed> {
        let Type::Collection(kind, item) = source.ty else { return member(self, source) };
        self.scoped(|compiler| {
            let first = compiler.bind("", (*item).clone(), false);
            let variable = compiler.unwritten_variable(at, first, (*item).clone())?;
            let mut body = member(compiler, variable)?;
            body.node.id = 0;
            let ty = compiler.iterator_type(IteratorKind::Collect, kind, &item, &body)?;
            compiler.typed(
                at,
                Operator::Iterate { kind: IteratorKind::Collect, first, variables: 1 },
                vec![source.node, body.node],
                ty,
            )
        })
    }

    pub(super) fn type_operation(
        &mut self,
        at: &Expr,
        access: Access,
        name: &Name,
        target: &TypeName,
    ) -> Checked<Typed> {
        let target = self.resolve(target)?;
        let source = match at.operands.first() {
            Some(source) => self.expression(source)?,
            None => self.implicit_source(at, |_, _| true).unwrap_or_else(|| {
                self.error(
                    name.span,
                    format!("`{}` has nothing to test", name.text),
                    format!("write `value.{}(…)`", name.text),
                )
            })?,
        };
        let test = match &*name.text {
            "oclAsType" => TypeTest::AsType,
            "oclIsKindOf" => TypeTest::IsKindOf,
            "oclIsTypeOf" => TypeTest::IsTypeOf,
            "selectByKind" => TypeTest::SelectByKind,
            _ => TypeTest::SelectByType,
        };
        let selects = matches!(test, TypeTest::SelectByKind | TypeTest::SelectByType);
        if selects && source.ty == Type::Void && self.schema.dialect == Dialect::Use {
            return Ok(source);
        }
        // In USE, `->` before a type test on one object is taken for a `.`.
        let on_one = !selects && source.ty.kind().is_none() && self.schema.dialect == Dialect::Use;
        let access =
            if on_one && matches!(source.ty, Type::Class(_)) { Access::Dot } else { access };
        self.apply(at, source, access, name, &mut |compiler, source| {
            let ty = match (test, source.ty.kind()) {
                (TypeTest::AsType, _) if compiler.can_cast(&source.ty, &target) => target.clone(),
                (TypeTest::AsType, _) => {
                    let message = format!(
                        "{} can never be {}",
                        compiler.text(&source.ty),
                        compiler.text(&target)
                    );
                    return compiler.error(
                        name.span,
                        message,
                        "cast to a subtype or a supertype; on a collection itself, write `->`",
                    );
                }
                (TypeTest::IsKindOf | TypeTest::IsTypeOf, _) => Type::Boolean,
                (_, Some(kind)) => Type::collection(kind, target.clone()),
                (_, None) => {
                    return compiler.error(
                        name.span,
                        format!("`{}` needs a collection", name.text),
                        "write `collection->` before it",
                    );
                }
            };
            compiler.typed(at, Operator::TypeTest(test, target.clone()), vec![source.node], ty)
        })
    }

    fn can_cast(&self, from: &Type, to: &Type) -> bool {
        let related = self.schema.conforms(from, to) || self.schema.conforms(to, from);
        related || (from.kind().is_none() && self.schema.overlaps(from, to))
    }
}

/// Each further variable multiplies the work, so real models have two or three.
const MAX_VARIABLES: usize = 32;
