//! What mutation and search build on: variants of a model, and the observer.

use mutineer_class_models::declaration::Syntax;
use mutineer_class_models::ocl::Parser;
use mutineer_class_models::{
    AssociationId, Dialect, Element, Model, Multiplicity, Node, Observer, Operator, Session, Value,
};
use mutineer_syntax::Source;

use crate::{LENDING, LIBRARY, ask, built, model, violated};

fn association(model: &Model, name: &str) -> AssociationId {
    AssociationId::new(
        model.schema().associations.iter().position(|own| own.name.text == name).unwrap(),
    )
}

#[test]
fn one_state_serves_a_model_and_its_variants_on_another_thread() {
    let (original, source) = (model(LIBRARY), Source::new("changed", "days <= 7"));
    let syntax = Parser::whole(&source, Dialect::Use).unwrap().all(Parser::expression).unwrap();
    let invariant = original.schema().invariants.iter().find(|own| own.name == "atMostFourWeeks");
    let stricter = original.with_body(invariant.unwrap().body, |body| {
        (body.source, body.syntax) = (source, Syntax::Expression(syntax))
    });
    let holds = association(&original, "Holds");
    let fuller = original.with_element(Element::Association(holds), |schema| {
        schema[holds].ends[1].multiplicity = Multiplicity(vec![(3, None)]);
    });
    let mut session = built(&original, LENDING);
    let variants = [
        (stricter.unwrap(), vec!["Loan::atMostFourWeeks"]),
        (fuller.unwrap(), vec!["Holds::books"]),
        (original, vec![]),
    ];
    let work = move || {
        for (variant, expected) in variants {
            session.replace_model(variant);
            assert_eq!(violated(&mut session), expected);
        }
    };
    std::thread::spawn(work).join().unwrap();
}

#[test]
fn only_the_bodies_that_use_an_element_depend_on_it() {
    let model = model(LIBRARY);
    let expected =
        model.schema().invariants.iter().find(|own| own.name == "notOverfull").unwrap().body;
    assert_eq!(
        Vec::from_iter(model.dependants(Element::Association(association(&model, "Holds")))),
        [expected]
    );
}

#[derive(Default)]
struct Watcher {
    comparisons: Vec<(Value, Value)>,
    extents: usize,
}

impl Observer for Watcher {
    fn value(&mut self, node: &Node, _: &Value) {
        self.extents += usize::from(matches!(node.operator, Operator::AllInstances(_)));
    }

    fn compare(&mut self, _: &Node, left: &Value, right: &Value) {
        self.comparisons.push((left.clone(), right.clone()));
    }
}

#[test]
fn an_observer_sees_comparisons_and_all_instances_are_listed_once() {
    let mut session = Session::observed(model(LIBRARY), Watcher::default());
    ask(&mut session, "1 + 2 < 5");
    assert_eq!(session.observer.comparisons, [(Value::Integer(3), Value::Integer(5))]);

    let source = Source::new(
        "books",
        "for i in Sequence{1..50} do b := new Book; b.isbn := i.toString() end",
    );
    let command = Parser::whole(&source, Dialect::Use).unwrap().all(Parser::command).unwrap();
    session.execute(&source, &command).unwrap();
    assert_eq!(violated(&mut session), ["Holds::shelf"]);
    assert_eq!(session.observer.extents, 1);
}
