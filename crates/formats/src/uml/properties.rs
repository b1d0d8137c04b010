//! Reads attributes, the ends of associations, and their types.

use mutineer_class_models::declaration::{Association, Attribute, End};
use mutineer_class_models::ocl::ast::{TypeName, Variable};
use mutineer_class_models::{ClassId, Multiplicity, Ownership, Type};
use mutineer_syntax::Span;

use super::classifiers::{Reader, header, is_library};
use crate::classes::{Feature, Target, primitive, shaped};
use crate::ecore::{ECORE, data_type, dependency_mark};
use crate::xml::Node;

impl<'f> Reader<'f> {
    /// Invalid after an error.
    pub(super) fn type_at(&mut self, holder: Node<'f>, reference: (&str, Span)) -> Type {
        let basic = |name: &str| {
            primitive(data_type(ECORE, name).unwrap_or(name)).unwrap_or(Type::Opaque(name.into()))
        };
        if is_library(reference.0) {
            return basic(reference.0.rsplit(['#', '/']).next().unwrap_or_default());
        }
        let target = self.draft.diagnostics.keep(holder.resolve(reference));
        target.map_or(Type::Invalid, |target| {
            self.types.get(&target.index).cloned().unwrap_or_else(|| basic(&target.name().text))
        })
    }

    /// A bound that is left out is 1, and one that has no value is 0.
    fn bounds(&mut self, element: Node) -> Multiplicity {
        let [least, most] = ["lowerValue", "upperValue"].map(|name| {
            match element
                .child(name)
                .map(|bound| bound.get("value").or(bound.get("body")).unwrap_or("0").trim())
            {
                None => Some(Some(1)),
                Some("*" | "-1") => Some(None),
                Some(digits) => digits.parse().ok().map(Some),
            }
        });
        match (least, most) {
            (Some(Some(least)), Some(most)) if most.is_none_or(|most| least <= most) => {
                Multiplicity::between(if element.is("isDerived") { 0 } else { least }, most)
            }
            (Some(None), Some(None)) => Multiplicity::between(0, None),
            _ => {
                self.draft.leave(
                    "these have bounds that allow nothing, or are no numbers, and take any number",
                    element.span(),
                    &element.name().text,
                );
                Multiplicity::between(0, None)
            }
        }
    }

    /// An element without a type is opaque.
    pub(super) fn type_of(&mut self, element: Node<'f>) -> Type {
        let item = element
            .references("type")
            .next()
            .map_or(Type::Opaque("".into()), |reference| self.type_at(element, reference));
        shaped(item, &self.bounds(element), element.is("isOrdered"), !element.is_not("isUnique"))
    }

    pub(super) fn property(&mut self, class: ClassId, node: Node<'f>) {
        let name = format!("{}::{}", self.draft.class_name(class), node.name().text);
        let default = node.child("defaultValue");
        let feature = self.ends.get(&node.index).copied().unwrap_or_else(|| {
            let (ty, multiplicity) = (TypeName::Known(self.type_of(node)), Some(self.bounds(node)));
            let text = default.and_then(|value| match value.kind() {
                "LiteralInteger" | "LiteralReal" | "LiteralUnlimitedNatural" | "LiteralBoolean" => {
                    value.get("value").or(Some("0"))
                }
                "InstanceValue" => self
                    .draft
                    .diagnostics
                    .keep(value.resolve(value.references("instance").next()?))?
                    .get("name"),
                _ => value.get("value").filter(|text| !text.is_empty()),
            });
            Feature::Attribute(self.draft.attribute(
                class,
                Attribute { multiplicity, ..Attribute::new(header(node), ty) },
                text,
            ))
        });
        match default.filter(|value| value.kind() == "OpaqueExpression") {
            Some(value) => self.specification(class, if node.is("isDerived") { Target::Derivation(feature) } else { Target::Initial(feature) }, value, &name),
            None if node.is("isDerived") => self.draft.leave("these are derived, and hold only what is stored in them unless a .ocl file defines them", node.span(), &name),
            None => {}
        }
        self.name_unenforced_marks(node, &name);
    }

    fn name_unenforced_marks(&mut self, node: Node, name: &str) {
        for (flag, word) in [("isStatic", "static"), ("isReadOnly", "read-only"), ("isID", "id")]
            .into_iter()
            .filter(|(flag, _)| node.is(flag) && node.file() == 0)
        {
            if flag != "isReadOnly" || !node.is("isDerived") {
                self.draft.leave(
                    format!("the mark `{word}` is not enforced on"),
                    node.span(),
                    name,
                );
            }
        }
        if ["redefinedProperty", "subsettedProperty"]
            .iter()
            .any(|feature| node.references(feature).next().is_some())
        {
            self.draft.leave("`subsets` and `redefines` are not enforced on", node.span(), name);
        }
    }

    /// In UML the diamond is a mark on the part's end, and qualifiers are those of the end that they select.
    pub(super) fn association(&mut self, node: Node<'f>) -> Option<()> {
        let members: Vec<_> = node
            .references("memberEnd")
            .map(|end| self.draft.diagnostics.keep(node.resolve(end)))
            .collect();
        let mut members: Vec<_> = members.into_iter().collect::<Option<_>>()?;
        members
            .extend(node.all("ownedEnd").filter(|_| node.references("memberEnd").next().is_none()));
        let owning = |end: &Node| match end.get("aggregation") {
            Some("composite") => Ownership::Composition,
            Some("shared") => Ownership::Aggregation,
            _ => Ownership::None,
        };
        if members.len() == 2 && owning(&members[0]) != Ownership::None {
            members.swap(0, 1);
        }
        let ends: Option<Vec<_>> = members.iter().map(|&member| self.end(member)).collect();
        let Some(mut ends) = ends.filter(|ends| ends.len() > 1) else {
            let name =
                if node.name().text.is_empty() { "(unnamed)".into() } else { node.name().text };
            self.draft.leave(
                "these associations do not join classes of the model, and are left out",
                node.span(),
                &name,
            );
            return None;
        };
        let ownership = if let [_, part] = &members[..] { owning(part) } else { Ownership::None };
        for (index, member) in members.iter().enumerate().filter(|_| members.len() == 2) {
            ends[1 - index].qualifiers = member
                .all("qualifier")
                .map(|key| Variable {
                    name: key.name(),
                    ty: Some(TypeName::Known(self.type_of(key))),
                })
                .collect();
        }
        let class_named = |end: &End| {
            self.draft
                .unit
                .classes
                .iter()
                .position(|own| own.header.name.text == end.class.text)
                .map(ClassId::new)
        };
        let contexts: Vec<_> = ends
            .iter()
            .zip(members.iter().rev())
            .map(|(end, other)| other.child("defaultValue").and_then(|_| class_named(end)))
            .collect();
        let mut header = header(node);
        let class = self
            .types
            .get(&node.index)
            .and_then(|ty| if let Type::Class(class) = ty { Some(*class) } else { None });
        class.into_iter().for_each(|class| header.name.text = self.draft.class_name(class).clone());
        let index = self.draft.association(Association {
            header,
            ownership,
            dependency: dependency_mark(node).unwrap_or_default(),
            is_class: class.is_some(),
            ends,
        });
        for (end, member) in members.into_iter().enumerate() {
            self.ends.insert(member.index, Feature::End(index, end));
            // An end that the association owns is defined for the class at the other end.
            let other = contexts
                .get(1 - end.min(1))
                .copied()
                .flatten()
                .filter(|_| member.tag() == "ownedEnd" && contexts.len() == 2);
            if let Some(class) = other {
                self.property(class, member);
            } else if member.tag() == "ownedEnd" {
                self.name_unenforced_marks(member, &member.name().text);
            }
        }
        Some(())
    }

    fn end(&mut self, node: Node<'f>) -> Option<End> {
        let Type::Class(class) = self.type_at(node, node.references("type").next()?) else {
            return None;
        };
        let multiplicity = self.bounds(node);
        Some(End {
            is_ordered: node.is("isOrdered"),
            repeats: node.is_not("isUnique") && multiplicity.is_many(),
            multiplicity,
            ..self.draft.end(class, node.name())
        })
    }
}
