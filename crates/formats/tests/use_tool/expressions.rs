use mutineer_class_models::Dialect::{self, Standard, Use};

use crate::eval;

#[track_caller]
fn gives(dialects: &[Dialect], rows: &[(&str, &str)]) {
    for &dialect in dialects {
        for (expression, expected) in rows {
            let answer = eval(dialect, expression);
            let value = if expected.contains(" : ") {
                &answer
            } else {
                answer.split(" : ").next().unwrap()
            };
            assert_eq!(value, *expected, "{expression} in {dialect:?}");
        }
    }
}

const BOTH: &[Dialect] = &[Use, Standard];

#[test]
fn a_known_operand_decides_a_connective_from_either_side() {
    gives(
        BOTH,
        &[
            ("null or true", "true"),
            ("true or null", "true"),
            ("null and false", "false"),
            ("false and null", "false"),
            ("null implies true", "true"),
            ("false implies null", "true"),
            ("null or false", "null"),
            ("true and null", "null"),
            ("not null", "null"),
            ("1 div 0 = 1 or true", "true"),
        ],
    );
}

#[test]
fn iterators_take_no_variable_or_several() {
    gives(
        BOTH,
        &[
            ("Set{Tuple{a=1}, Tuple{a=2}}->forAll(a > 0)", "true"),
            ("Set{Tuple{a=1}, Tuple{a=2}}->forAll(a > 1)", "false"),
            ("Set{1, 2}->forAll(a, b | a = b)", "false"),
            ("Set{1, 2}->forAll(a, b | a <> b)", "false"),
            ("Set{1, 2}->forAll(a, b | a + b < 5)", "true"),
            ("Set{1, 2}->exists(a, b | a - b = 1)", "true"),
        ],
    );
}

#[test]
fn a_nested_iterator_sees_the_outer_variable() {
    gives(
        BOTH,
        &[
            (
                "Sequence{1..3}->collect(a | Sequence{1..3}->select(b | b <= a)->sum())",
                "Sequence{1,3,6}",
            ),
            (
                "Sequence{1, 2}->collect(a | Sequence{10}->collect(a | a)->sum() + a)",
                "Sequence{11,12}",
            ),
            (
                "Sequence{1..3}->iterate(i; s : Sequence(Integer) = Sequence{} | s->append(s->size() + i))",
                "Sequence{1,3,5}",
            ),
        ],
    );
}

#[test]
fn implies_binds_weakest() {
    gives(
        BOTH,
        &[
            ("true or true implies false", "false"),
            ("false implies true and false", "true"),
            ("false and false implies false", "true"),
            ("false implies true xor true", "true"),
            ("1 + 2 * 3 - -1", "8"),
        ],
    );
}

#[test]
fn positions_start_at_one() {
    gives(
        BOTH,
        &[
            ("Sequence{7, 8}->insertAt(1, 0)", "Sequence{0,7,8}"),
            ("Sequence{7, 8}->insertAt(2, 0)", "Sequence{7,0,8}"),
            ("Sequence{7, 8}->insertAt(3, 0)", "Sequence{7,8,0}"),
            ("Sequence{7, 8}->insertAt(0, 0)->isUndefined()", "true"),
            ("Sequence{7, 8}->insertAt(4, 0)->isUndefined()", "true"),
            ("OrderedSet{7, 8}->insertAt(2, 0)", "OrderedSet{7,0,8}"),
            ("Sequence{7, 8}->indexOf(8)", "2"),
            ("'héllo'.substring(2, 3)", "'él'"),
        ],
    );
}

#[test]
fn sorted_by_keeps_uniqueness() {
    gives(
        BOTH,
        &[
            ("Set{1, 2}->sortedBy(x | -x)", "OrderedSet{2,1}"),
            ("OrderedSet{1, 2}->sortedBy(x | -x)", "OrderedSet{2,1}"),
            ("Bag{1, 2, 1}->sortedBy(x | -x)", "Sequence{2,1,1}"),
            ("Sequence{1, 2}->sortedBy(x | -x)", "Sequence{2,1}"),
        ],
    );
    gives(
        &[Use],
        &[("let c : Collection(Integer) = Set{1, 2} in c->sortedBy(x | -x)", "Sequence{2,1}")],
    );
}

#[test]
fn the_dialects_differ_in_errors_null_bodies_and_flattening() {
    for (expression, in_use, in_standard) in [
        ("Sequence{1}->at(2)", "null", "invalid"),
        ("null + 1", "null", "invalid"),
        ("Set{1}->forAll(x | null)", "false", "null"),
        ("Sequence{1}->collect(x | Sequence{Sequence{x}})", "Sequence{Sequence{1}}", "Sequence{1}"),
        ("9223372036854775807 + 1", "null", "invalid"),
    ] {
        gives(&[Use], &[(expression, in_use)]);
        gives(&[Standard], &[(expression, in_standard)]);
    }
}

#[test]
fn sets_print_sorted_and_integers_have_64_bits() {
    gives(
        &[Use],
        &[
            ("Set{3, 1, 2, 1}", "Set{1,2,3} : Set(Integer)"),
            ("Bag{'b', 'a', 'b'}", "Bag{'a','b','b'} : Bag(String)"),
            ("2147483647 + 1", "2147483648 : Integer"),
            ("7 / 2", "3.5 : Real"),
        ],
    );
}

#[test]
fn types_are_checked_in_a_branch_that_never_runs() {
    assert!(eval(Use, "if true then 1 else 'a' * 2 endif").starts_with("error"));
}
