//! Faults in invariants, conditions, derivations and the bodies of queries.

use mutineer_class_models::ocl::ast::Form;
use mutineer_class_models::{Edit, Type, Value};
use mutineer_syntax::Span;

use super::expressions::{brief, operator};
use super::members::attribute_types;
use super::{Offers, Place, Rule, Set, rule};

pub(super) const ARITHMETIC: [&str; 4] = ["+", "-", "*", "/"];
pub(super) const RELATIONAL: [&str; 6] = ["=", "<>", "<", "<=", ">", ">="];

pub(super) const RULES: &[Rule] = &[
    rule!("MCO", Set::FirstOrder, "A constraint is missing.", "Removes each invariant, precondition and postcondition.", "Break that constraint, and expect it to be noticed.",
        "inv named: name <> ''" => "", missing),
    rule!("WCO8", Set::FirstOrder, "A comparison is wrong.", "Swaps each of `= <> < <= > >=` for each of the others.", "Try values on the border, and on both sides of it.",
        "inv small: pages < 100" => "inv small: pages <= 100", |offers| offers.swap(false, &RELATIONAL)),
    rule!("WCO1", Set::FirstOrder, "A constraint overlooks an attribute.", "Drops the smallest part around each use of an attribute that leaves the expression well typed.", "Let that attribute alone decide.",
        "price > -5 and pages > 0" => "price > -5", |offers| dropped(offers, true)),
    rule!("WCO3", Set::FirstOrder, "A constraint overlooks an operation.", "Drops the smallest part around each call, iterator or type test that leaves the expression well typed.", "Use a value that the call changes.",
        "price.abs() < 900" => "price < 900", |offers| dropped(offers, false)),
    rule!("WCO4", Set::FirstOrder, "An arithmetic operator is wrong.", "Swaps each of `+ - * /` for each of the others.", "Use operands other than 0, 1 and 2.",
        "derived = price * 2" => "derived = price + 2", |offers| offers.swap(false, &ARITHMETIC)),
    rule!("WCO5", Set::FirstOrder, "A condition is the wrong way round.", "Adds `not` to each Boolean part that is no literal, and is not negated already.", "Let that part decide.",
        "inv small: pages < 100" => "inv small: not (pages < 100)", negated),
    rule!("WCO6", Set::FirstOrder, "`and` and `or` are mixed up.", "Swaps each for the other.", "Make exactly one side true.",
        "price > -5 and pages > 0" => "price > -5 or pages > 0", |offers| offers.swap(false, &["and", "or"])),
    rule!("WCO7", Set::FirstOrder, "A `not` is missing.", "Drops each `not`.", "Let that part decide.",
        "forAll(b | not b.lent)" => "forAll(b | b.lent)", |offers| unary(offers, "not")),
    rule!("WCO9", Set::FirstOrder, "A sign is missing.", "Drops each unary minus.", "Try a value between the two.",
        "price > -5" => "price > 5", |offers| unary(offers, "-")),
    rule!("WCO2", Set::Further, "An attribute that a constraint uses has the wrong type.", "Gives each such attribute the first other basic type with which the model compiles.", "Set it to a value that only its true type takes.",
        "price : Real" => "price : Integer", |offers| attribute_types(offers, true)),
    rule!("swap-quantifier", Set::Further, "`forAll` and `exists` are mixed up.", "Swaps each for the other.", "Use an empty collection, or one with items of both kinds.",
        "books->forAll(" => "books->exists(", |offers| renamed(offers, ["forAll", "exists"])),
    rule!("swap-filter", Set::Further, "`select` and `reject` are mixed up.", "Swaps each for the other.", "Use a collection that has more items of one kind.",
        "books->select(" => "books->reject(", |offers| renamed(offers, ["select", "reject"])),
    rule!("off-by-one", Set::Further, "A constant is off by one.", "Adds 1 to each integer in a constraint or a body, and subtracts 1.", "Try the values on each side of the border.",
        "pages < 100" => "pages < 101", off_by_one),
    rule!("lose-pre", Set::Further, "An `@pre` is missing.", "Drops each `@pre`.", "Call the operation so that it changes that value.",
        "pages = pages@pre + n" => "pages = pages + n", lost_pre),
];

fn missing(offers: &mut Offers) {
    for walked in offers.walked.iter().filter(|walked| walked.is_condition) {
        offers.add(
            Place::Body(walked.body),
            "the constraint is missing",
            vec![Edit::RemoveConstraint(walked.span)],
        );
    }
}

fn dropped(offers: &mut Offers, of_attributes: bool) {
    offers.each_node(false, |offers, walked, index, node| {
        let is_attribute =
            walked.meanings.get(&node.id).is_some_and(|(_, attribute)| attribute.is_some());
        let is_call = matches!(&node.form, Form::Feature(feature) if feature.is_call)
            || matches!(node.form, Form::Iterator(_) | Form::TypeOperation(..));
        if (of_attributes && is_attribute && matches!(node.form, Form::Feature(_)))
            || (!of_attributes && is_call)
        {
            offers.first_of(Place::Body(walked.body), walked.ways_to_drop(index));
        }
    });
}

fn negated(offers: &mut Offers) {
    offers.each_node(false, |offers, walked, index, node| {
        let is_negated =
            walked.nodes[index].1.is_some_and(|parent| operator(walked.nodes[parent].0) == "not");
        if walked.ty(node) == Some(&Type::Boolean)
            && !is_negated
            && operator(node) != "not"
            && !matches!(node.form, Form::Literal(_))
        {
            offers.rewrite(
                walked,
                walked.replace(index, format!("not {}", walked.operand(node, 9)), 9),
            );
        }
    });
}

fn unary(offers: &mut Offers, sign: &str) {
    offers.each_node(false, |offers, walked, index, node| {
        if let ([operand], true) = (&node.operands[..], operator(node) == sign) {
            offers.rewrite(walked, walked.replace_by(index, operand));
        }
    });
}

fn renamed(offers: &mut Offers, pair: [&str; 2]) {
    offers.each_node(false, |offers, walked, _, node| {
        let Form::Iterator(iterator) = &node.form else { return };
        let Some(old) = pair.iter().position(|name| *name == iterator.name.text) else { return };
        let description = format!(
            "`{}` becomes `{}` in `{}`",
            pair[old],
            pair[1 - old],
            brief(walked.text(node))
        );
        offers
            .rewrite(walked, (description, vec![walked.splice(iterator.name.span, pair[1 - old])]));
    });
}

fn off_by_one(offers: &mut Offers) {
    for in_statements in [false, true] {
        offers.each_node(in_statements, |offers, walked, index, node| {
            let Form::Literal(Value::Integer(number)) = node.form else { return };
            for other in [number.checked_add(1), number.checked_sub(1)].into_iter().flatten() {
                offers.rewrite(
                    walked,
                    walked.replace(
                        index,
                        if other < 0 { format!("({other})") } else { other.to_string() },
                        u8::MAX,
                    ),
                );
            }
        });
    }
}

fn lost_pre(offers: &mut Offers) {
    offers.each_node(false, |offers, walked, _, node| {
        let Form::Feature(feature) = &node.form else { return };
        let rest = Span { start: feature.name.span.end, end: node.span.end };
        if feature.at_pre && walked.source.slice(rest).contains("@pre") {
            let text = walked.source.slice(rest).replacen("@pre", "", 1);
            offers.rewrite(
                walked,
                (
                    format!("`{}` loses its `@pre`", brief(walked.text(node))),
                    vec![walked.splice(rest, &text)],
                ),
            );
        }
    });
}
