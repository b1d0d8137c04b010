//! The basic types, and their values, as other tools and languages spell them.

use mutineer_class_models::declaration::Attribute;
use mutineer_class_models::ocl::ast::TypeName;
use mutineer_class_models::{Kind, Multiplicity, Type, Value};

use super::Draft;

pub(crate) fn primitive(name: &str) -> Option<Type> {
    Some(match &*name.rsplit('.').next()?.to_lowercase() {
        "string" | "str" | "text" | "varchar" => Type::String,
        "int" | "integer" | "long" | "short" | "byte" | "biginteger" | "uint" | "int32"
        | "int64" | "i32" | "i64" | "u32" | "u64" => Type::Integer,
        "real" | "float" | "double" | "decimal" | "bigdecimal" | "number" | "float32"
        | "float64" | "f32" | "f64" => Type::Real,
        "bool" | "boolean" => Type::Boolean,
        "unlimitednatural" => Type::Natural,
        _ => return None,
    })
}

/// A value of a basic or opaque type from its text.
pub(crate) fn literal(ty: &Type, text: &str) -> Option<Value> {
    match (ty, text.trim()) {
        (Type::String | Type::Opaque(_), _) => Some(Value::String(text.into())),
        (Type::Natural, "*" | "-1") => Some(Value::Unlimited),
        (Type::Integer | Type::Natural, digits) => digits.parse().ok().map(Value::Integer),
        (Type::Real, digits) => {
            digits.parse().ok().map(|number| Value::real(number).unwrap_or(Value::Invalid))
        }
        (Type::Boolean, word) if word.eq_ignore_ascii_case("true") || word == "1" => {
            Some(Value::Boolean(true))
        }
        (Type::Boolean, word) if word.eq_ignore_ascii_case("false") || word == "0" => {
            Some(Value::Boolean(false))
        }
        _ => None,
    }
}

/// The type of an element with these bounds.
pub(crate) fn shaped(ty: Type, bounds: &Multiplicity, is_ordered: bool, is_unique: bool) -> Type {
    if bounds.is_many() { Type::collection(Kind::of(is_ordered, is_unique), ty) } else { ty }
}

impl Draft {
    /// Adds an attribute with a known type to a class, and returns its position there.
    pub fn attribute(
        &mut self,
        class: mutineer_class_models::ClassId,
        mut attribute: Attribute,
        default: Option<&str>,
    ) -> usize {
        if let TypeName::Known(ty) = &attribute.ty {
            let value = default.map(|text| match ty {
                Type::Enumeration(id) => {
                    let enumeration = &self.unit.enumerations[id.index()];
                    let spelt = enumeration.origin.literals.iter().position(|(own, _)| own == text);
                    let named = || {
                        enumeration
                            .literals
                            .iter()
                            .position(|own| text.rsplit([':', '.']).next() == Some(&own.text))
                    };
                    spelt.or_else(named).map(|index| Value::Literal(*id, index as u32))
                }
                _ => literal(ty, text),
            });
            match (value, ty.kind()) {
                (Some(Some(value)), _) => attribute.default = value,
                (_, Some(kind)) => attribute.default = Value::collection(kind, Vec::new()),
                _ => {}
            }
            if default.is_some_and(|text| !["", "null"].contains(&text))
                && attribute.default.as_items().is_empty()
            {
                let name = format!("{}::{}", self.class_name(class), attribute.header.name.text);
                self.leave(
                    "these have a default that is no plain value of their type, and is not used",
                    attribute.header.span,
                    &name,
                );
            }
        }
        attribute
            .multiplicity
            .take_if(|bounds| bounds.least() == 0 && bounds.most().is_none_or(|most| most == 1));
        let attributes = &mut self.unit.classes[class.index()].attributes;
        attributes.push(attribute);
        attributes.len() - 1
    }
}
