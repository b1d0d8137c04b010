//! The OCL in annotations, as Eclipse OCL and the tools before it write it.

use mutineer_class_models::declaration::Operation;
use mutineer_class_models::ocl::ast::{Name, TypeName};
use mutineer_class_models::{ClassId, Dependency, Type};
use mutineer_syntax::Location;

use super::ECORE;
use crate::classes::{Draft, Feature, Target};
use crate::xml::Node;

/// The source of the annotation that holds a dependency's mark.
pub(super) const OURS: &str = "mutineer";

struct Detail<'f> {
    key: Name,
    value: &'f str,
    at: Location,
}

fn details<'f>(
    element: Node<'f>,
    is_wanted: impl Fn(&str) -> bool,
) -> impl Iterator<Item = Detail<'f>> {
    let annotations = element
        .all("eAnnotations")
        .filter(move |annotation| annotation.get("source").is_some_and(&is_wanted));
    annotations.flat_map(|annotation| annotation.all("details")).filter_map(|detail| {
        let ((key, key_span), (value, span)) = (detail.placed("key")?, detail.placed("value")?);
        Some(Detail { key: Name::new(key, key_span), value, at: detail.locate(span) })
    })
}

/// Without the messages, and the annotations that only steer Eclipse's editor.
fn ocl(element: Node<'_>) -> impl Iterator<Item = Detail<'_>> {
    let is_ocl = |source: &str| {
        source.split('/').any(|part| part.eq_ignore_ascii_case("OCL"))
            && !source.ends_with("/Collection")
            && !source.ends_with("/Import")
    };
    details(element, is_ocl).filter(|detail| !detail.key.text.ends_with("$message"))
}

pub(crate) fn dependency_mark(element: Node) -> Option<Dependency> {
    details(element, |source| source == OURS)
        .filter(|detail| detail.key.text == "dependency")
        .find_map(|detail| Dependency::named(detail.value))
}

/// The association's name, on the reference that is its second end, where our writer put it.
pub(super) fn association_name(reference: Node<'_>) -> Option<&str> {
    details(reference, |source| source == OURS)
        .find(|detail| detail.key.text == "association")
        .map(|detail| detail.value)
}

pub(super) fn data_type_annotations(draft: &mut Draft, node: Node) {
    let is_rule = |key: &str| {
        ["constraints", "pattern", "enumeration", "length"].contains(&key)
            || key.starts_with("min")
            || key.starts_with("max")
    };
    if ocl(node).next().is_some() || details(node, |_| true).any(|detail| is_rule(&detail.key.text))
    {
        draft.leave(
            "the constraints of data types are not enforced",
            node.span(),
            &node.name().text,
        );
    }
}

pub(crate) fn class_annotations(draft: &mut Draft, class: ClassId, node: Node) {
    ocl(node)
        .for_each(|Detail { key, value, at }| draft.ocl(class, Target::Invariant(key), value, &at));
    for listed in details(node, |source| source.ends_with(ECORE))
        .filter(|detail| detail.key.text == "constraints")
    {
        for name in listed
            .value
            .split_whitespace()
            .filter(|name| ocl(node).all(|detail| detail.key.text != *name))
        {
            draft.leave(
                "these constraints have no OCL, and are not enforced",
                listed.key.span,
                &format!("{}::{name}", draft.class_name(class)),
            );
            draft.foreign(
                class,
                Target::Invariant(Name::new(name, listed.key.span)),
                listed.key.span,
            );
        }
    }
}

pub(super) fn feature_annotations(draft: &mut Draft, class: ClassId, feature: Feature, node: Node) {
    let (name, mut is_defined) =
        (format!("{}::{}", draft.class_name(class), node.name().text), false);
    for Detail { key, value, at } in ocl(node) {
        match &*key.text {
            "initial" | "init" if !node.is("derived") => {
                draft.ocl(class, Target::Initial(feature), value, &at)
            }
            "derivation" | "derive" | "initial" | "init" => {
                is_defined = true;
                draft.ocl(class, Target::Derivation(feature), value, &at);
            }
            _ => draft.leave("OCL of an unknown kind is not enforced in", key.span, &name),
        }
    }
    if node.is("derived") && !is_defined {
        draft.leave(
            "these are derived without OCL, so they hold only what is stored in them",
            node.span(),
            &name,
        );
    } else if node.is_not("changeable") && !is_defined {
        draft.leave(
            "these can be changed, though they are marked as unchangeable",
            node.span(),
            &name,
        );
    }
}

/// An operation that takes a chain of diagnostics and a context is how EMF declares an invariant.
pub(super) fn operation_annotations(
    draft: &mut Draft,
    class: ClassId,
    operation: Operation,
    node: Node,
) {
    let first = operation.parameters.first().and_then(|parameter| parameter.ty.as_ref());
    let is_invariant = operation.parameters.len() == 2
        && matches!(first, Some(TypeName::Known(Type::Opaque(name))) if &**name == "EDiagnosticChain");
    let (name, index) = (
        format!("{}::{}", draft.class_name(class), node.name().text),
        draft.unit.classes[class.index()].operations.len(),
    );
    if is_invariant {
        let Some(Detail { value, at, .. }) = ocl(node).next() else {
            draft.leave("these constraints have no OCL, and are not enforced", node.span(), &name);
            return draft.foreign(class, Target::Invariant(node.name()), node.span());
        };
        return draft.ocl(class, Target::Invariant(node.name()), value, &at);
    }
    draft.unit.classes[class.index()].operations.push(operation);
    for Detail { key, value, at } in ocl(node) {
        let (kind, own) = key.text.split_once('_').unwrap_or((&key.text, ""));
        match kind {
            "body" => draft.ocl(class, Target::Body(index), value, &at),
            "pre" | "precondition" => {
                draft.ocl(class, Target::Pre(index, Name::new(own, key.span)), value, &at)
            }
            "post" | "postcondition" => {
                draft.ocl(class, Target::Post(index, Name::new(own, key.span)), value, &at)
            }
            _ => draft.leave("OCL of an unknown kind is not enforced in", key.span, &name),
        }
    }
    if details(node, |source| source.contains("GenModel")).any(|detail| detail.key.text == "body") {
        draft.leave("bodies in Java are not run", node.span(), &name);
    }
}
