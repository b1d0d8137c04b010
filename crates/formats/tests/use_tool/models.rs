use crate::{Files, LIBRARY, ask, built, model, plays, read, rendered, run};

#[test]
fn a_mistake_in_a_model_is_shown_at_its_place() {
    for (text, message, place) in [
        ("class A < B end\nclass B < A end", "form a cycle", "2:7"),
        ("class A attributes n : Intger end", "Integer", "2:24"),
        ("class A end\nclass A end", "already", "3:7"),
        (
            "class A attributes n : Integer end\nconstraints context A inv: n",
            "expected `Boolean`",
            "3:28",
        ),
        (
            "class A attributes name : String end\nconstraints context A inv: nme = ''",
            "`name`",
            "3:28",
        ),
        ("class A operations f() = 1 end", "no result type", "2:20"),
    ] {
        let (model, diagnostics) = read(&format!("model M\n{text}"), &Files(&[]));
        let shown = rendered(&diagnostics);
        assert!(
            model.is_none()
                && shown.contains(message)
                && shown.contains(&format!("model.use:{place}")),
            "{shown}"
        );
    }
}

#[test]
fn calls_go_to_the_nearest_override() {
    let text = "model M
        abstract class Animal operations sound() : String = '?'  twice() : String = sound() + sound() end
        class Pet attributes name : String end
        class Dog < Animal, Pet operations sound() : String = 'wuff' end";
    plays(
        text,
        "!new Animal => refused: abstract
        !new Dog('d'); d.name := 'Rex'
        ?Animal.allInstances().twice() => Bag{'wuffwuff'}
        ?Pet.allInstances().name => Bag{'Rex'}
        ?Pet.byUseId(d.useToId()) => d",
    );
}

#[test]
fn data_types_are_equal_by_value_and_can_be_imported() {
    let files = Files(&[(
        "geo.use",
        "model Geo dataType Point operations Point(x : Integer, y : Integer)  sum() : Integer = x + y end",
    )]);
    let (model, _) =
        read("import Point from \"geo.use\"\nmodel M class A attributes at : Point end", &files);
    let mut session = built(&model.unwrap(), "!new A('a'); a.at := Point(1, 2)");
    assert_eq!(ask(&mut session, "a.at = Point(1, 2) and a.at.sum() = 3"), "true : Boolean");
}

#[test]
fn files_cannot_import_each_other() {
    let files = Files(&[
        ("a.use", "import * from \"b.use\" model A"),
        ("b.use", "import * from \"a.use\" model B"),
    ]);
    assert!(read("import * from \"a.use\" model M", &files).0.is_none());
}

#[test]
fn what_is_private_is_closed_to_tests_only() {
    let mut session = run(&model(LIBRARY), "!new Book('b'); b.price := 2.5", &Files(&[])).session;
    assert_eq!(ask(&mut session, "b.price"), "2.5 : Real");
    session.is_outside = true;
    for query in ["b.price", "Book.allInstances()->exists(price > 1)"] {
        assert!(ask(&mut session, query).contains("private"), "{query}");
    }
}
