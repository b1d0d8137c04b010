use mutineer_state_machines::Kind;

use crate::{read, reads_as, reports};

pub const MEALY: &str = r#"strict digraph "a name" { /* a comment */
    rankdir=LR; __start0 [label="" shape="none"];
    0 [label="idle"] 1 [label="busy"]
    0 -> 1 [label="SYN(V,V,0)/ACK|RST", color=red]
    1:e -> 1 [label=<a | b<br />x / y>];
    1 -> 0 [label=<<table><tr><td>c &amp; d</td><td>/</td><td>z</td></tr></table>>];
    0 -> 0 [label="a/x\nb/" + "z"]; // another
    0 -> 1 [style=invis];
    __start0 -> 0 [label=<ignored<br />too>];
}"#;

pub const MOORE: &str = r#"digraph {
    __start0 -> A; A [shape=record, label="{ A | off }"]
    B [shape=doublecircle, label="B|on"]
    A -> B -> A [label=flip]
    A -> A [label=wait]
}"#;

pub const ACCEPTOR: &str = r#"digraph {
    start [shape=point]
    start -> even
    node [shape=doublecircle]
    even -> odd [label=1]
    node [shape=circle]
    subgraph cluster { odd -> "dead end" [label=1] }
    {even odd} -> even [label=0]
}"#;

fn kind(text: &str) -> Kind {
    read("dot", text).0.unwrap().machine.kind()
}

#[test]
fn a_mealy_machine_is_read_from_plain_and_html_labels() {
    let expected = [
        ">idle busy",
        "busy -a ⇒ x / y-> busy",
        "busy -b ⇒ x / y-> busy",
        "busy -c & d ⇒ z-> idle",
        "idle -SYN(V,V,0) ⇒ ACK|RST-> busy",
        "idle -a ⇒ x-> idle",
        "idle -b ⇒ z-> idle",
    ];
    reads_as("dot", MEALY, &expected);
    assert_eq!(kind(MEALY), Kind::Mealy);
}

#[test]
fn a_moore_machine_has_its_outputs_in_the_states() {
    let expected = [">A|off B!|on", "A -flip-> B", "A -wait-> A", "B -flip-> A"];
    reads_as("dot", MOORE, &expected);
    reads_as("dot", &MOORE.replace("{ A | off }", "A / off").replace("B|on", "B / on"), &expected);
    assert_eq!(kind(MOORE), Kind::Moore);
}

#[test]
fn an_acceptor_takes_its_final_states_from_the_defaults_at_their_first_mention() {
    let expected = [
        ">even dead end odd!",
        "even -0-> even",
        "even -1-> odd",
        "odd -0-> even",
        "odd -1-> dead end",
    ];
    reads_as("dot", ACCEPTOR, &expected);
    assert_eq!(kind(ACCEPTOR), Kind::Acceptor);
}

#[test]
fn an_empty_output_is_an_output() {
    assert_eq!(
        kind(r#"digraph { __start0 -> s; s -> s [label="a/"]; s -> s [label="b/x"] }"#),
        Kind::Mealy
    );
}

#[test]
fn edges_are_read_as_they_are_drawn() {
    let text = r#"digraph { __start0 -> a; a -> b [label=0]; b -> b [xlabel=1]; a -> c [label="0\n1", dir=back] }"#;
    reads_as("dot", text, &[">a b c", "a -0-> b", "b -1-> b", "c -0-> a", "c -1-> a"]);
}

#[test]
fn a_label_that_is_passed_over_gets_a_warning() {
    reports("dot", MEALY, &[(9, "start arrow")]);
    reports("dot", &MOORE.replace("wait", "\"GET /x\""), &[(2, "transitions have outputs")]);
}

#[test]
fn what_has_no_deterministic_meaning_is_refused() {
    let text = "digraph {\n__start0 -> a\na -> b\na -> b [label=\"ε\"]\na -> a [label=\"x/1\"]\na -> a [label=\"x/2\"]\n__start1 -> b\n}";
    reports(
        "dot",
        text,
        &[(3, "no event"), (4, "no event"), (6, "two transitions"), (7, "starts in both")],
    );
    reports("dot", &MOORE.replace("B|on", "B"), &[(3, "`B` has no output")]);
    reports("dot", "digraph {\na -> b [label=x]\n}", &[(2, "no start state")]);
}

#[test]
fn a_syntax_error_says_what_was_expected() {
    reports("dot", "graph { a -- b }", &[(1, "expected `digraph`")]);
    reports("dot", "digraph {\na -> b [label=\"x]\n}", &[(2, "never closed")]);
    reports("dot", "digraph {\na -> b [label=x/y]\n}", &[(2, "unexpected '/'")]);
    reports("dot", "digraph {\na -> b [label=x]", &[(2, "expected `}`")]);
    reports("dot", &format!("digraph {}", "{".repeat(100_000)), &[(1, "nested more than 64")]);
}
