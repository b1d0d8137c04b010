use crate::{Files, plays, read, rendered};

#[test]
fn what_two_parents_bring_under_one_name_is_one_feature() {
    plays(
        "model M
        class P attributes x : Integer operations f() : Integer = 1 end
        class Q attributes x : Integer operations f() : Integer = 2 end
        class R < P, Q end",
        "!new R('r'); r.x := 5
        ?r.oclAsType(Q).x => 5
        ?Set{r.f(), r.oclAsType(Q).f()} => Set{1}",
    );
}

#[test]
fn a_subclass_cannot_bind_its_parent_or_turn_its_query_into_statements() {
    for (rest, words) in [
        ("class B < A end constraints context B::q() : Integer pre: false", "only inherits `A::q`"),
        (
            "class B < A operations q() : Integer begin result := 2 end end",
            "cannot override the query",
        ),
    ] {
        let (model, errors) =
            read(&format!("model M class A operations q() : Integer = 1 end {rest}"), &Files(&[]));
        assert!(model.is_none() && rendered(&errors).contains(words), "{errors}");
    }
}

#[test]
fn a_type_test_needs_no_written_source() {
    plays(
        "model M class A operations f() : Boolean = oclIsKindOf(A) end",
        "!new A('a')\n?a.f() => true",
    );
}
