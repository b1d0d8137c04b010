//! Reads attributes, references and operations.

use mutineer_class_models::declaration::{Association, Attribute, End, Header, Operation};
use mutineer_class_models::ocl::ast::{Name, TypeName, Variable};
use mutineer_class_models::{ClassId, Facts, Multiplicity, Ownership, Type, Value};

use super::annotations::{association_name, feature_annotations, operation_annotations};
use super::built_in::{basic_type, data_type, library};
use super::dependency_mark;
use super::read::Reader;
use crate::classes::{Feature, literal, shaped};
use crate::xml::Node;

/// Type parameters may be one another's bounds.
const MOST_BOUNDS: usize = 16;

impl<'f> Reader<'f> {
    fn bounds(&mut self, element: Node) -> Multiplicity {
        let [least, most] = [("lowerBound", 0), ("upperBound", 1)].map(|(name, default)| {
            element.get(name).map_or(Some(default), |text| text.trim().parse::<i32>().ok())
        });
        match (least, most) {
            (Some(least @ 0..), Some(..0)) => Multiplicity::between(least as u32, None),
            (Some(least @ 0..), Some(most)) if least <= most => {
                Multiplicity::between(least as u32, Some(most as u32))
            }
            _ => {
                self.draft.refuse(
                    element.span(),
                    format!("the bounds of `{}` allow nothing", element.name().text),
                    "they are whole numbers, the lower first, and -1 is any number",
                );
                Multiplicity::between(0, None)
            }
        }
    }

    /// The type of one item, if the element has one. What the file calls it goes to `facts`.
    fn item_type(&mut self, element: Node<'f>, facts: &mut Facts) -> Option<Type> {
        let (mut holder, mut feature) = element
            .child("eGenericType")
            .filter(|_| element.references("eType").next().is_none())
            .map_or((element, "eType"), |generic| (generic, "eClassifier"));
        for _ in 0..MOST_BOUNDS {
            let Some(parameter) = holder.references("eTypeParameter").next() else { break };
            let parameter = self.draft.diagnostics.keep(holder.resolve(parameter))?;
            let Some(bound) = parameter.child("eBounds") else {
                return Some(Type::Opaque(parameter.name().text.as_str().into()));
            };
            (holder, feature) = (bound, "eClassifier");
        }
        let reference = holder.references(feature).next()?;
        let built_in =
            reference.0.split_once("#//").and_then(|(uri, name)| Some((library(uri)?, name)));
        let (name, java) = match built_in
            .and_then(|(uri, name)| Some((uri, name, data_type(uri, name)?)))
        {
            Some((uri, name, java)) => {
                facts.type_uri = Some(uri);
                (name.into(), java)
            }
            None => {
                let Some(target) = self.draft.diagnostics.keep(holder.resolve(reference)) else {
                    return Some(Type::Invalid);
                };
                if target.kind() != "EDataType" {
                    return self.declared(target).or_else(|| {
                        self.draft.refuse(
                            reference.1,
                            format!("`{}` is no type", reference.0),
                            "refer to a class, an enumeration or a data type",
                        );
                        Some(Type::Invalid)
                    });
                }
                let java = target.get("instanceClassName").or(target.get("instanceTypeName"));
                (
                    target.name().text,
                    java.and_then(|java| java.split('<').next()).unwrap_or_default(),
                )
            }
        };
        let ty = if facts.type_uri.is_some() && java.is_empty() {
            Type::Opaque(name.as_str().into())
        } else {
            basic_type(&name, java)
        };
        (facts.type_name, facts.type_class) = (Some(name), java.into());
        Some(ty)
    }

    fn whole_type(&mut self, element: Node<'f>, facts: &mut Facts) -> Option<Type> {
        let (item, bounds) = (self.item_type(element, facts)?, self.bounds(element));
        Some(shaped(item, &bounds, !element.is_not("ordered"), !element.is_not("unique")))
    }

    pub(super) fn feature(&mut self, class: ClassId, node: Node<'f>) {
        match node.kind() {
            "EAttribute" => self.attribute(class, node),
            "EReference" if self.opposites.contains(&node.index) => {}
            "EReference" => drop(self.reference(class, node)),
            _ => self.draft.refuse(
                node.span(),
                "this feature is of no known kind",
                "its `xsi:type` must be `ecore:EAttribute` or `ecore:EReference`",
            ),
        }
    }

    /// What Java code computes cannot be required of a file.
    fn stored_bounds(&mut self, node: Node) -> Multiplicity {
        let bounds = self.bounds(node);
        if node.is("derived") || node.is("transient") && !self.is_container(node) {
            Multiplicity::between(0, bounds.most())
        } else {
            bounds
        }
    }

    fn is_container(&self, node: Node) -> bool {
        node.references("eOpposite")
            .any(|opposite| node.resolve(opposite).is_ok_and(|opposite| opposite.is("containment")))
    }

    fn untyped(&mut self, node: Node) {
        self.draft.refuse(
            node.span(),
            format!("`{}` has no type that fits its kind", node.name().text),
            "give an attribute a data type or an enumeration, and a reference a class",
        );
    }

    fn attribute(&mut self, class: ClassId, node: Node<'f>) {
        let mut facts = Facts {
            is_id: node.is("iD"),
            is_transient: node.is("transient"),
            is_unsettable: node.is("unsettable"),
            ..Facts::default()
        };
        let Some(ty) = self
            .whole_type(node, &mut facts)
            .filter(|ty| !matches!(ty.innermost(), Type::Class(_)))
        else {
            return self.untyped(node);
        };
        let default = match &ty {
            Type::Enumeration(id)
                if !self.draft.unit.enumerations[id.index()].literals.is_empty() =>
            {
                Some(Value::Literal(*id, 0))
            }
            Type::Integer | Type::Real | Type::Boolean
                if !facts.type_class.is_empty() && !facts.type_class.contains('.') =>
            {
                literal(&ty, "0")
            }
            _ => None,
        };
        let attribute = Attribute {
            default: default.unwrap_or_default(),
            multiplicity: Some(self.stored_bounds(node)),
            ..Attribute::new(
                Header { origin: facts.into(), ..Header::named(node.name()) },
                TypeName::Known(ty),
            )
        };
        let index = self.draft.attribute(class, attribute, node.get("defaultValueLiteral"));
        feature_annotations(&mut self.draft, class, Feature::Attribute(index), node);
    }

    fn end(&mut self, node: Node<'f>) -> Option<(ClassId, End)> {
        let target = match self.item_type(node, &mut Facts::default()) {
            Some(Type::Class(target)) => target,
            Some(Type::Invalid) => return None,
            Some(Type::Opaque(_)) if node.child("eGenericType").is_some() => {
                self.draft.leave(
                    "these refer to a type parameter without a bound, and are left out",
                    node.span(),
                    &node.name().text,
                );
                return None;
            }
            _ => {
                self.untyped(node);
                return None;
            }
        };
        let mut end =
            End { multiplicity: self.stored_bounds(node), ..self.draft.end(target, node.name()) };
        end.is_ordered = !node.is_not("ordered") && end.multiplicity.is_many();
        end.repeats = node.is_not("unique")
            && !node.is("containment")
            && node.references("eOpposite").next().is_none()
            && end.multiplicity.is_many();
        end.origin.is_transient = node.is("transient");
        if node.references("eKeys").next().is_some() {
            self.draft.leave(
                "keys are not checked for being unique in",
                node.span(),
                &node.name().text,
            );
        }
        Some((target, end))
    }

    /// A reference and its opposite are the two ends of an association.
    fn reference(&mut self, class: ClassId, node: Node<'f>) -> Option<()> {
        let (target, forward) = self.end(node)?;
        let opposite = node
            .references("eOpposite")
            .next()
            .map(|opposite| self.draft.diagnostics.keep(node.resolve(opposite)));
        let opposite = if let Some(found) = opposite { Some(found?) } else { None }
            .filter(|&opposite| self.is_mutual(class, target, node, opposite));
        let backward = match opposite {
            Some(opposite) => {
                self.opposites.insert(opposite.index);
                End {
                    class: Name::new(self.draft.class_name(class).clone(), opposite.span()),
                    ..self.end(opposite)?.1
                }
            }
            None => {
                let multiplicity = Multiplicity::between(0, node.is("containment").then_some(1));
                End {
                    multiplicity,
                    is_hidden: true,
                    ..self.draft.end(class, Name::new("", node.span()))
                }
            }
        };
        let is_flipped = opposite.is_some_and(|opposite| {
            opposite.is("containment") || association_name(opposite).is_some()
        });
        let (named, owner) =
            opposite.filter(|_| is_flipped).map_or((node, class), |opposite| (opposite, target));
        let mut header = Header::named(Name::new(
            association_name(named).map_or_else(
                || format!("{}_{}", self.draft.class_name(owner), named.name().text),
                String::from,
            ),
            named.name().span,
        ));
        (header.origin.name, header.origin.is_imported) = (Some("".into()), named.file() > 0);
        let ownership =
            if named.is("containment") { Ownership::Composition } else { Ownership::None };
        let ends = if is_flipped { vec![forward, backward] } else { vec![backward, forward] };
        let dependency =
            dependency_mark(node).or(opposite.and_then(dependency_mark)).unwrap_or_default();
        let index = self.draft.association(Association {
            header,
            ownership,
            dependency,
            is_class: false,
            ends,
        });
        feature_annotations(
            &mut self.draft,
            class,
            Feature::End(index, usize::from(!is_flipped)),
            node,
        );
        opposite.into_iter().for_each(|opposite| {
            feature_annotations(
                &mut self.draft,
                target,
                Feature::End(index, usize::from(is_flipped)),
                opposite,
            )
        });
        Some(())
    }

    /// Whether the two name each other, and each lies in the class that the other leads to.
    fn is_mutual(
        &mut self,
        class: ClassId,
        target: ClassId,
        node: Node<'f>,
        opposite: Node<'f>,
    ) -> bool {
        let back =
            opposite.references("eOpposite").next().and_then(|back| opposite.resolve(back).ok());
        let owner = opposite.parent().and_then(|owner| self.types.get(&owner.index)).cloned();
        let is_mutual = opposite.index != node.index
            && back.is_some_and(|back| back.index == node.index)
            && owner == Some(Type::Class(target))
            && self.item_type(opposite, &mut Facts::default()) == Some(Type::Class(class));
        if !is_mutual {
            let name = format!("{}::{}", self.draft.class_name(class), node.name().text);
            self.draft.leave("these are not the exact opposite of their opposite, so they are not kept in step with it", node.span(), &name);
        }
        is_mutual
    }

    pub(super) fn operation(&mut self, class: ClassId, node: Node<'f>) {
        let mut typed =
            |element| self.whole_type(element, &mut Facts::default()).map(TypeName::Known);
        let parameters = node
            .all("eParameters")
            .map(|parameter| Variable { name: parameter.name(), ty: typed(parameter) })
            .collect();
        let operation = Operation {
            header: Header::named(node.name()),
            parameters,
            result: typed(node),
            ..Operation::default()
        };
        operation_annotations(&mut self.draft, class, operation, node);
    }
}
