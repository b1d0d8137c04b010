//! Types, and how they conform to one another.

use std::sync::Arc;

use mutineer_syntax::{Diagnostic, Source};
use smol_str::SmolStr;

use super::schema::unknown;
use crate::ocl::ast::TypeName;
use crate::{AssociationId, ClassId, Dialect, Element, EnumerationId, Kind, Schema, with_stack};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Void,
    Invalid,
    Any,
    Boolean,
    Natural,
    Integer,
    Real,
    String,
    /// A type that is named and not defined. Its values are texts, which can only be compared.
    Opaque(Arc<str>),
    Enumeration(EnumerationId),
    /// A class or a data type.
    Class(ClassId),
    /// The links of an association.
    Link(AssociationId),
    Collection(Kind, Arc<Type>),
    Tuple(Arc<[(SmolStr, Type)]>),
}

const BASIC: [(&str, Type); 8] = [
    ("Integer", Type::Integer),
    ("String", Type::String),
    ("Boolean", Type::Boolean),
    ("Real", Type::Real),
    ("UnlimitedNatural", Type::Natural),
    ("OclAny", Type::Any),
    ("OclVoid", Type::Void),
    ("OclInvalid", Type::Invalid),
];

impl Type {
    pub fn collection(kind: Kind, element: Type) -> Type {
        Type::Collection(kind, Arc::new(element))
    }

    pub fn element(&self) -> Option<&Type> {
        if let Type::Collection(_, element) = self { Some(element) } else { None }
    }

    pub fn kind(&self) -> Option<Kind> {
        if let Type::Collection(kind, _) = self { Some(*kind) } else { None }
    }

    /// What a value of type `given` must conform to, to be stored as this type. USE has no literal
    /// of a finite `UnlimitedNatural`, so an integer stands for one.
    pub(crate) fn taking(&self, given: &Type) -> &Type {
        if (self, given) == (&Type::Natural, &Type::Integer) { &Type::Integer } else { self }
    }

    pub(crate) fn is_bottom(&self) -> bool {
        matches!(self, Type::Void | Type::Invalid)
    }

    /// The type inside any number of collections.
    pub fn innermost(&self) -> &Type {
        std::iter::successors(Some(self), |ty| ty.element()).last().unwrap_or(self)
    }

    pub(crate) fn part(&self, name: &str) -> Option<&Type> {
        let Type::Tuple(parts) = self else { return None };
        parts.iter().find(|(own, _)| own == name).map(|(_, ty)| ty)
    }

    /// How many types it is written with, counted no further than `most`.
    pub(crate) fn size(&self, most: usize) -> usize {
        match self {
            Type::Collection(_, element) if most > 1 => 1 + element.size(most - 1),
            Type::Tuple(parts) => parts
                .iter()
                .fold(1, |sum, (_, ty)| if sum < most { sum + ty.size(most - sum) } else { sum }),
            _ => 1,
        }
    }
}

impl Schema {
    pub fn conforms(&self, ty: &Type, to: &Type) -> bool {
        match (ty, to) {
            (Type::Invalid, _) => true,
            (Type::Void, _) => *to != Type::Invalid,
            // In USE a collection is no OclAny.
            (Type::Collection(..), Type::Any) => self.dialect == Dialect::Standard,
            (_, Type::Any)
            | (Type::Natural, Type::Integer | Type::Real)
            | (Type::Integer, Type::Real) => true,
            (Type::String, Type::Opaque(_)) => true,
            (Type::Class(class), Type::Class(ancestor)) => self.inherits(*class, *ancestor),
            (Type::Link(own), Type::Link(other)) => {
                own == other || self[*other].contributors.iter().any(|c| c.association == *own)
            }
            (Type::Collection(kind, element), Type::Collection(wanted, other)) => {
                (kind == wanted || *wanted == Kind::Collection) && self.conforms(element, other)
            }
            (Type::Tuple(parts), Type::Tuple(others)) => {
                parts.len() == others.len()
                    && parts.iter().all(|(name, ty)| {
                        to.part(name).is_some_and(|other| self.conforms(ty, other))
                    })
            }
            _ => ty == to,
        }
    }

    /// The narrowest type that both conform to.
    pub fn common(&self, a: &Type, b: &Type) -> Option<Type> {
        if self.conforms(b, a) {
            return Some(a.clone());
        }
        if self.conforms(a, b) {
            return Some(b.clone());
        }
        match (a, b) {
            (Type::Collection(ours, a), Type::Collection(theirs, b)) => Some(Type::collection(
                if ours == theirs { *ours } else { Kind::Collection },
                self.common(a, b)?,
            )),
            (Type::Collection(..), _) | (_, Type::Collection(..))
                if self.dialect == Dialect::Use =>
            {
                None
            }
            (Type::Class(a), Type::Class(b)) => {
                Some(self.common_class(*a, *b).map_or(Type::Any, Type::Class))
            }
            (Type::Tuple(parts), Type::Tuple(others)) if parts.len() == others.len() => {
                let parts = parts
                    .iter()
                    .map(|(name, ty)| Some((name.clone(), self.common(ty, b.part(name)?)?)));
                Some(parts.collect::<Option<_>>().map_or(Type::Any, Type::Tuple))
            }
            _ => Some(Type::Any),
        }
    }

    /// The narrowest shared ancestor that no other shared one stands beside.
    fn common_class(&self, a: ClassId, b: ClassId) -> Option<ClassId> {
        let shared =
            || self[a].ancestors.iter().copied().filter(|&ancestor| self.inherits(b, ancestor));
        shared().find(|&one| {
            shared().all(|other| self.inherits(one, other) || self.inherits(other, one))
        })
    }

    /// Whether some defined value could have both types.
    pub(crate) fn overlaps(&self, a: &Type, b: &Type) -> bool {
        match (a, b) {
            (Type::Class(a), Type::Class(b)) => {
                self[*a].descendants.iter().any(|&class| self.inherits(class, *b))
            }
            (Type::Collection(ours, a), Type::Collection(theirs, b)) => {
                (ours == theirs || [ours, theirs].contains(&&Kind::Collection))
                    && self.overlaps(a, b)
            }
            _ => self.conforms(a, b) || self.conforms(b, a),
        }
    }

    pub fn type_text(&self, ty: &Type) -> String {
        match ty {
            Type::Opaque(name) => name.to_string(),
            Type::Enumeration(id) => self[*id].name.text.to_string(),
            Type::Class(id) => self[*id].name.text.to_string(),
            Type::Link(id) => self[*id].name.text.to_string(),
            Type::Collection(kind, element) => {
                format!("{}({})", kind.name(), self.type_text(element))
            }
            Type::Tuple(parts) => {
                let parts: Vec<_> = parts
                    .iter()
                    .map(|(name, ty)| format!("{name}:{}", self.type_text(ty)))
                    .collect();
                format!("Tuple({})", parts.join(","))
            }
            basic => {
                BASIC.iter().find(|(_, ty)| ty == basic).map_or("", |(name, _)| name).to_string()
            }
        }
    }

    /// The type of the attributes that are declared with the file's own word for one, such as `EDate`.
    fn opaque(&self, name: &str) -> Option<Type> {
        let name = name.rsplit("::").next()?;
        let declared =
            self.attributes.iter().find(|own| own.origin.type_name.as_deref() == Some(name));
        declared.map(|attribute| attribute.ty.innermost().clone())
    }

    pub(crate) fn resolve_type(
        &self,
        unit: usize,
        source: &Source,
        name: &TypeName,
    ) -> Result<Type, Diagnostic> {
        let resolve = |name| with_stack(|| self.resolve_type(unit, source, name));
        match name {
            TypeName::Collection(kind, element) => Ok(Type::collection(*kind, resolve(element)?)),
            TypeName::Tuple(parts) => {
                let parts = parts.iter().flat_map(|part| {
                    part.ty.iter().map(|ty| Ok((part.name.text.clone(), resolve(ty)?)))
                });
                parts.collect::<Result<_, _>>().map(Type::Tuple)
            }
            TypeName::Known(ty) => Ok(ty.clone()),
            TypeName::Named(name) => match self.find_type(unit, &name.text) {
                Some(Element::Class(class)) => Ok(Type::Class(class)),
                Some(Element::Enumeration(enumeration)) => Ok(Type::Enumeration(enumeration)),
                _ => {
                    let basic =
                        BASIC.into_iter().find(|(known, _)| *known == name.text).map(|(_, ty)| ty);
                    basic
                        .or_else(|| self.find_association(unit, &name.text).map(Type::Link))
                        .or_else(|| self.opaque(&name.text))
                        .ok_or_else(|| {
                            let declared = self
                                .units
                                .get(unit)
                                .into_iter()
                                .flat_map(|names| names.types.keys());
                            unknown(
                                source,
                                name,
                                "type",
                                BASIC
                                    .map(|(known, _)| known)
                                    .into_iter()
                                    .chain(declared.map(SmolStr::as_str)),
                            )
                        })
                }
            },
        }
    }
}
