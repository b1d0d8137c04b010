use mutineer_class_models::{Dialect, Limits};
use mutineer_syntax::Source;

use crate::{Files, ask, built, eval, model, rendered, run};

const LOOPS: &str = "model M class A attributes again : Integer derived = again + 1
    operations down(n : Integer) : Integer = if n = 0 then 0 else down(n - 1) + 1 endif
      spin() begin self.spin() end
    end";

#[test]
fn recursion_ends_in_an_error_even_on_a_small_stack() {
    let work = || {
        let mut session = built(&model(LOOPS), "!new A('a')");
        assert_eq!(ask(&mut session, "a.down(9000)"), "9000 : Integer");
        for query in ["a.down(-1)", "a.again"] {
            assert!(ask(&mut session, query).contains("limit of 10,000"), "{query}");
        }
        let script = run(&model(LOOPS), "!new A('a')\n!a.spin()", &Files(&[]));
        assert!(rendered(&script.transcript.problems).contains("limit of 10,000"));
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn an_endless_loop_is_stopped_and_rolled_back() {
    let mut script = run(&model(LOOPS), "", &Files(&[]));
    script.session.set_limits(Limits { steps: 1000, ..Limits::default() });
    script.run(&Source::new("loop.soil", "!while true do new A end"));
    assert!(rendered(&script.transcript.problems).contains("limit of 1,000 steps"));
    assert_eq!(script.session.state().object_count(), 0);
}

#[test]
fn huge_values_are_refused() {
    for query in [
        "Sequence{1..9000000000000000000}",
        "Set{1..5000}->product(Set{1..5000})",
        "Sequence{1..200}->iterate(i; s : OclAny = 1 | Sequence{s})",
        "Sequence{1..90}->iterate(i; s : OclAny = 1 | Sequence{s, s})",
    ] {
        assert!(eval(Dialect::Standard, query).contains("limit"), "{query}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    for (before, after) in [("(", ")"), ("not ", ""), ("Set{", "}"), ("1+", ""), ("", ".abs()")] {
        let query = format!("{}1{}", before.repeat(20_000), after.repeat(20_000));
        assert!(eval(Dialect::Use, &query).contains("1,000"), "{before}{after}");
    }
}
