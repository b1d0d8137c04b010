//! The types that library functions take and give.

use std::sync::Arc;

use super::Function;
use super::collections::{intersection_kind, union_kind};
use crate::{Dialect, Kind, Schema, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Accepts {
    Anything,
    /// Anything but a collection.
    Single,
    Boolean,
    Integer,
    Number,
    String,
    Collection,
    /// A sequence or an ordered set.
    Ordered,
    /// A set or an ordered set.
    Unique,
    Integers,
    Numbers,
    /// A collection of numbers or of strings.
    Comparables,
    /// What may stand among the source's items.
    Item,
    /// A collection of such.
    Items,
}

#[derive(Clone, Copy)]
pub(crate) enum Gives {
    Boolean,
    Integer,
    Real,
    String,
    Strings,
    /// Integer if all its operands are, and else Real.
    Widest,
    Item,
    Source,
    Singleton(Kind),
    /// The source's items, as this kind.
    As(Kind),
    /// The source's kind, with items that the last argument is among.
    Including,
    Union,
    Intersection,
    Flattened,
    Product,
}

impl Function {
    pub(crate) fn takes_source(&self, schema: &Schema, ty: &Type) -> bool {
        self.parameters[0].admits(schema, ty, ty)
    }

    /// The type of a call on operands of these types, if it is a valid one.
    pub(crate) fn check(&self, schema: &Schema, types: &[&Type]) -> Option<Type> {
        let fits = |(accepts, ty): (&Accepts, &&Type)| accepts.admits(schema, ty, types[0]);
        if self.parameters.len() != types.len() || !self.parameters.iter().zip(types).all(fits) {
            return None;
        }
        let (source, last) = (types[0], types[types.len() - 1]);
        let (kind, item) =
            (source.kind().unwrap_or(Kind::Collection), source.element().unwrap_or(source));
        let (other_kind, other_item) =
            (last.kind().unwrap_or(kind), last.element().unwrap_or(last));
        Some(match self.result {
            Gives::Boolean => Type::Boolean,
            Gives::Integer => Type::Integer,
            Gives::Real => Type::Real,
            Gives::String => Type::String,
            Gives::Strings => Type::collection(Kind::Sequence, Type::String),
            Gives::Widest if types.contains(&&Type::Real) => Type::Real,
            Gives::Widest => Type::Integer,
            Gives::Item => item.clone(),
            Gives::Source => source.clone(),
            Gives::Singleton(kind) | Gives::As(kind) => Type::collection(kind, item.clone()),
            Gives::Including => Type::collection(kind, schema.common(item, last)?),
            Gives::Union => {
                Type::collection(union_kind(kind, other_kind)?, schema.common(item, other_item)?)
            }
            Gives::Intersection => Type::collection(
                intersection_kind(kind, other_kind)?,
                schema.common(item, other_item)?,
            ),
            Gives::Flattened if schema.dialect == Dialect::Standard => {
                Type::collection(kind, item.innermost().clone())
            }
            Gives::Flattened => Type::collection(kind, item.element().unwrap_or(item).clone()),
            Gives::Product => {
                let parts = [("first".into(), item.clone()), ("second".into(), other_item.clone())];
                Type::collection(Kind::Set, Type::Tuple(Arc::new(parts)))
            }
        })
    }

    /// The types of the source's items and of what joins them, if they have only OclAny in common.
    pub(crate) fn unrelated<'t>(
        &self,
        schema: &Schema,
        types: &[&'t Type],
    ) -> Option<(&'t Type, &'t Type)> {
        let (item, last) = (types[0].element()?, types[types.len() - 1]);
        let other = match self.parameters.last()? {
            Accepts::Item => last,
            Accepts::Items => last.element()?,
            _ => return None,
        };
        let is_any = |ty: &Type| *ty.innermost() == Type::Any;
        (!is_any(item) && is_any(&schema.common(item, other)?) && !schema.overlaps(item, other)
            || is_any(other)
                && !is_any(item)
                && !item.is_bottom()
                && matches!(self.result, Gives::Union))
        .then_some((item, other))
    }
}

impl Accepts {
    fn admits(self, schema: &Schema, ty: &Type, source: &Type) -> bool {
        let items_are =
            |wanted: Type| ty.element().is_some_and(|item| schema.conforms(item, &wanted));
        let joins = |other: &Type| {
            source.element().is_some_and(|item| schema.common(item, other).is_some())
        };
        match self {
            Accepts::Anything => true,
            Accepts::Single => ty.kind().is_none(),
            Accepts::Boolean => schema.conforms(ty, &Type::Boolean),
            Accepts::Integer => schema.conforms(ty, &Type::Integer),
            Accepts::Number => schema.conforms(ty, &Type::Real),
            Accepts::String => schema.conforms(ty, &Type::String),
            Accepts::Collection => ty.kind().is_some(),
            Accepts::Ordered => ty.kind().is_some_and(Kind::is_ordered),
            Accepts::Unique => ty.kind().is_some_and(Kind::is_unique),
            Accepts::Integers => items_are(Type::Integer),
            Accepts::Numbers => items_are(Type::Real),
            Accepts::Comparables => items_are(Type::Real) || items_are(Type::String),
            Accepts::Item => joins(ty),
            Accepts::Items => ty.is_bottom() || ty.element().is_some_and(joins),
        }
    }
}
