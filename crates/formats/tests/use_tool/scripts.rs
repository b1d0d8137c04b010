use fastrand::Rng;
use mutineer_syntax::Source;

use crate::{Files, LENDING, LIBRARY, ask, model, plays, rendered, run};

#[test]
fn loops_variables_reset_and_undo() {
    plays(
        LIBRARY,
        "!for i in Sequence{1..3} do s := new Shelf; s.capacity := i end
        ?Shelf.allInstances().capacity->sum() => 6
        !n := 0; while n < 4 do n := n + 1 end
        ?n => 4
        !destroy Shelf.allInstances()
        undo
        ?Shelf.allInstances()->size() => 3
        reset
        info state => 0 objects, 0 links
        undo => refused: nothing to undo
        gen start make.assl go() => refused: `gen start` is not run",
    );
}

#[test]
fn a_script_opens_files_spans_lines_and_ends_at_exit() {
    let files = Files(&[("library.use", LIBRARY), ("lending.soil", LENDING)]);
    let text =
        "open library.use\nread lending.soil\n\\\n!ada.fines :=\n  3\n.\nexit\n!ada.fines := 4";
    let mut script = run(&model("model Empty"), text, &files);
    assert_eq!(ask(&mut script.session, "ada.fines"), "3 : Integer");
}

#[test]
fn extra_invariants_are_loaded_negated_and_switched_off() {
    let files = Files(&[("more.invs", "context Member inv rich: fines > 100")]);
    let mut script = run(&model(LIBRARY), LENDING, &files);
    for (command, expected) in [
        ("constraints -load more.invs", &["Member::rich"][..]),
        ("constraints -flags Member::rich +n", &[]),
        ("constraints -flags Member::rich -n", &["Member::rich"]),
        ("constraints -flags Member::rich +d", &[]),
        ("constraints -flags Member::rich -d", &["Member::rich"]),
        ("constraints -unload", &[]),
    ] {
        script.run(&Source::new("next.soil", command));
        assert_eq!(crate::violated(&mut script.session), expected, "{command}");
    }
}

#[test]
fn recorded_answers_are_compared() {
    let transcript =
        run(&model(LIBRARY), "?1+1\n*-> 2 : Integer\n?1+2\n*-> 2 : Integer", &Files(&[]))
            .transcript;
    assert_eq!((transcript.recorded, transcript.agreed), (2, 1));
    assert!(rendered(&transcript.findings).contains("but saw `3 : Integer`"));
}

#[test]
fn a_violation_names_the_objects_and_the_failing_values() {
    let text = format!("{LENDING}!emma.loan.days := 40\ncheck");
    let shown = rendered(&run(&model(LIBRARY), &text, &Files(&[])).transcript.findings);
    for words in ["Loan::atMostFourWeeks", "Loan1", "days <= 28", "40"] {
        assert!(shown.contains(words), "{shown}");
    }
}

#[test]
fn undo_and_refusal_restore_every_earlier_state() {
    const ALL: &str = "Tuple{m = Member.allInstances()->collectNested(m | Tuple{m = m, f = m.fines, b = m.borrowed}),
        s = Shelf.allInstances()->collectNested(s | Tuple{s = s, b = s.books}), l = Loan.allInstances().days}";
    let (model, files, mut rng) = (model(LIBRARY), Files(&[]), Rng::with_seed(0));
    let mut deepest = 0;
    for _ in 0..40 {
        let mut script = run(&model, "", &files);
        let mut states = vec![ask(&mut script.session, ALL)];
        assert!(states[0].starts_with("Tuple"), "{}", states[0]);
        for _ in 0..120 {
            let (i, j) = (rng.u8(..2), rng.u8(..3));
            let command = match rng.u8(..11) {
                0 => format!("!new Member('m{i}')"),
                1 => format!("!new Book('b{j}')"),
                2 => format!("!new Shelf('s{i}')"),
                3 | 4 => format!("!insert (s{i}, b{j}) into Holds"),
                5 => format!("!delete (s{i}, b{j}) from Holds"),
                6 => format!("!m{i}.fines := {j}; m{i}.borrow(b{j}, {i})"),
                7 => format!("!m{i}.giveBack(b{j})"),
                8 => format!("!destroy {}{i}", ["m", "b", "s"][j as usize]),
                9 => format!("!destroy b{j}; new Shelf('s{i}')"),
                _ => "undo".to_string(),
            };
            script.run(&Source::new("step.soil", &command));
            let is_refused = std::mem::take(&mut script.transcript).findings.has_errors();
            let state = ask(&mut script.session, ALL);
            match (is_refused, &*command) {
                (true, _) => {}
                (false, "undo") => _ = states.pop(),
                (false, _) => states.push(state.clone()),
            }
            assert_eq!(Some(&state), states.last(), "{command}");
        }
        deepest = deepest.max(states.len());
        while states.pop().is_some() && script.session.undo() {
            assert_eq!(Some(&ask(&mut script.session, ALL)), states.last());
        }
    }
    assert!(deepest > 20);
}

#[test]
fn shared_work_is_redone_after_each_change() {
    plays(LIBRARY, "!t := 0; for i in Sequence{1..3} do new Shelf; t := t + Sequence{1, 2}->collect(x | Shelf.allInstances()->size())->sum() end
        ?t => 12");
}

#[test]
fn shared_work_gives_what_the_same_objects_in_a_variable_give() {
    let model = crate::model("model M class A attributes n : Integer end");
    let script = "!for i in Set{1..3} do a := new A; a.n := i end\n!v := A.allInstances()";
    let session = &mut crate::built(&model, script);
    for query in [
        "Set{0, 1..ALL->size()}",
        "v->collect(a | let all = ALL in all->select(n < a.n)->size() + all->size())",
        "v->collect(a | let k = ALL->size() in let j = k + a.n in j * k)",
        "v->iterate(a; s : Bag(A) = Bag{} | let all = ALL->asBag() in s->union(all->including(a)))",
    ] {
        let [shared, plain] =
            ["A.allInstances()", "v"].map(|all| crate::ask(session, &query.replace("ALL", all)));
        assert!(shared == plain && !plain.starts_with("error"), "{query}: {shared}, {plain}");
    }
}

#[test]
fn long_collections_come_back_on_undo_and_at_pre() {
    crate::plays(
        "model M class A attributes log : Sequence(Integer) operations
        add() begin self.log := self.log->insertAt(9, 0); self.log := self.log->append(7) end
        post: log@pre = Sequence{1..50} and log->size() = 52 end",
        "!new A('a'); a.log := Sequence{1..50}
        !a.add()
        undo
        ?a.log = Sequence{1..50} => true",
    );
}

#[test]
fn types_hold_on_every_pass_of_a_loop_and_invariants_on_every_stored_value() {
    crate::plays(
        "model M dataType Money operations Money(a : Real) constraints inv positive: a > 0 end
        class A attributes n : Integer m : Set(Money) end",
        "!new A('a')
        !x := 1; for i in Set{1, 2} do a.n := x; x := 'text' end => refused: expected `Integer`
        ?'a1b22'.split('[0-9]') => Sequence{'a','b'}
        !a.m := Set{Money(1), Money(-1)}
        check => refused: for a.m",
    );
}
