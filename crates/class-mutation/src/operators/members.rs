//! Faults in attributes, operations and parameters.

use mutineer_class_models::{Change, Element, Type};
use smol_str::SmolStr;

use super::{Offers, Place, Rule, Set, rule};
use crate::Format;

pub(super) const RULES: &[Rule] = &[
    rule!("WOP2", Set::FirstOrder, "An operation is private by mistake.", "Makes each public operation private, but no constructor.", "Call it.",
        "stamp(day : Integer" => "@Visibility(kind=\"private\") stamp(day : Integer", hidden),
    rule!("WPA", Set::FirstOrder, "A parameter has the wrong type.", "Gives each parameter the first other type with which the model compiles: a subclass, or a basic type. A wider type would take all that a test can pass, and is not tried.", "Call it with a value of the true type.",
        "stamp(day : Integer" => "stamp(day : String", parameter_types),
    rule!("MPA", Set::FirstOrder, "A parameter is missing.", "Removes each parameter that nothing in the model uses.", "Call the operation.",
        "stamp(day : Integer, by : String)" => "stamp(by : String)", missing_parameters),
    rule!("UPA2", Set::FirstOrder, "An operation has a parameter too many.", "Adds one to each operation that the model itself does not call.", "Call the operation.",
        "by : String)" => "by : String, extra : Integer)", extra_parameters),
    rule!("WAT1", Set::Further, "A stored attribute is derived.", "Derives each attribute of a basic type that no body sets, from a constant.", "Set it.",
        "text : String" => "text : String derived = ''", derived),
    rule!("WAT2", Set::Further, "A derived attribute is stored.", "Removes each attribute's derivation.", "Read it.",
        "value : Real derived = price * 2" => "value : Real", stored),
    rule!("WAT3", Set::Further, "An attribute has the wrong type.", "Gives each attribute that no constraint uses the first other type with which the model compiles, as WPA does.", "Set it to a value of the true type.",
        "text : String" => "text : Integer", |offers| attribute_types(offers, false)),
    rule!("MAT", Set::Further, "An attribute is missing.", "Removes each attribute, with the invariants and conditions that use it.", "Set or read it.",
        "text : String" => "", |offers| offers.attributes().into_iter().for_each(|id| offers.remove(&[Element::Attribute(id)], "attribute"))),
    rule!("WOP3", Set::Further, "An operation has the wrong result type.", "Gives each result the first other type with which the model compiles, as WPA does.", "Give or use its result.",
        "count() : Integer" => "count() : String", result_types),
    rule!("MOP", Set::Further, "An operation is missing.", "Removes each operation, with its conditions and the invariants that call it.", "Call it.",
        "stamp(day : Integer, by : String)" => "", |offers| offers.operations().into_iter().for_each(|id| offers.remove(&[Element::Operation(id)], "operation"))),
];

/// Offers the first type that compiles among those that do not take every value of `ty`.
fn other_types(
    offers: &mut Offers,
    element: Element,
    what: &str,
    ty: &Type,
    change: impl Fn(SmolStr) -> Change,
) {
    let schema = offers.schema;
    let subclasses =
        if let Type::Class(class) = ty { &schema[*class].descendants[..] } else { &[] };
    let subclasses = subclasses
        .iter()
        .filter(|&&class| super::is_own(schema, class))
        .map(|&class| Type::Class(class));
    let others = subclasses.chain([Type::Integer, Type::String, Type::Boolean]).filter(|other| {
        !(schema.conforms(ty, other) || matches!(ty, Type::Opaque(_)) && *other == Type::String)
    });
    let choices = others.map(|other| schema.type_text(&other)).map(|name| {
        (
            format!("{what} is `{name}`, not `{}`", schema.type_text(ty)),
            vec![offers.edit(element, change(name.as_str().into()))],
        )
    });
    offers.first_of(Place::Element(element), choices.collect());
}

fn hidden(offers: &mut Offers) {
    let (schema, is_written) = (offers.schema, offers.format.has_visibility());
    for id in offers.operations().into_iter().filter(|&id| is_written && !schema[id].is_private) {
        offers.change(Element::Operation(id), "it is private", Change::Private(true));
    }
}

fn parameter_types(offers: &mut Offers) {
    for id in offers.operations() {
        for (index, (name, ty)) in offers.schema[id].parameters.iter().enumerate() {
            other_types(offers, Element::Operation(id), &format!("`{}`", name.text), ty, |ty| {
                Change::ParameterType(index, ty)
            });
        }
    }
}

fn missing_parameters(offers: &mut Offers) {
    for id in offers.operations() {
        for (index, (name, _)) in offers.schema[id].parameters.iter().enumerate() {
            offers.change(
                Element::Operation(id),
                format!("`{}` is missing", name.text),
                Change::RemoveParameter(index),
            );
        }
    }
}

fn extra_parameters(offers: &mut Offers) {
    for id in offers.operations() {
        offers.change(
            Element::Operation(id),
            "it has a further parameter",
            Change::AddParameter("extra".into(), "Integer".into()),
        );
    }
}

fn derived(offers: &mut Offers) {
    let (schema, is_written) = (offers.schema, !matches!(offers.format, Format::Diagram(_)));
    for id in
        offers.attributes().into_iter().filter(|&id| is_written && schema[id].derivation.is_none())
    {
        let constant = match schema[id].ty {
            Type::Integer | Type::Real => "0",
            Type::String => "''",
            Type::Boolean => "false",
            _ => continue,
        };
        offers.change(
            Element::Attribute(id),
            format!("it is derived, as `{constant}`"),
            Change::Derive(constant.into()),
        );
    }
}

fn stored(offers: &mut Offers) {
    let schema = offers.schema;
    for id in offers.attributes().into_iter().filter(|&id| schema[id].derivation.is_some()) {
        offers.change(Element::Attribute(id), "it is stored, not derived", Change::Store);
    }
}

/// Of the attributes that some body uses, or of those that none does.
pub(super) fn attribute_types(offers: &mut Offers, are_used: bool) {
    for id in offers.attributes() {
        if offers.model.dependants(Element::Attribute(id)).next().is_some() == are_used {
            other_types(
                offers,
                Element::Attribute(id),
                "its type",
                &offers.schema[id].ty,
                Change::Type,
            );
        }
    }
}

fn result_types(offers: &mut Offers) {
    for id in offers.operations() {
        if let Some(ty) = &offers.schema[id].result {
            other_types(offers, Element::Operation(id), "its result", ty, Change::Type);
        }
    }
}
