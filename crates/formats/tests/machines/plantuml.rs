use crate::{reads_as, reports};

#[test]
fn every_kind_of_arrow_is_a_transition_unless_it_is_hidden() {
    let text = "@startuml
        [*] -> A
        A -down-> B : a
        A -[#red,dashed]-> B : b
        A -l[#blue]-> B : c
        A ---> B : d
        B <-- A : e
        B <-up- A : f
        A -[bold]right-> down : g
        A -[hidden]-> Z
        B-->[*]
        @enduml";
    let expected = [
        ">A B! down",
        "A -a-> B",
        "A -b-> B",
        "A -c-> B",
        "A -d-> B",
        "A -e-> B",
        "A -f-> B",
        "A -g-> down",
    ];
    reads_as("puml", text, &expected);
}

pub const DECORATED: &str = r#"Text outside the diagram.
@startuml door
!theme plain
' X --> Y : no
/' a comment
X --> Y : no '/
title
  X --> Y : no
end title
center footer page 1
hide empty description
left to right direction
skinparam state {
  BackgroundColor<<hot>> red
}
<style>
  state { FontSize 9 }
</style>
state "Wide\nopen" as open <<hot>> #pink
state closed as "Shut" : nobody gets in
state begin <<start>>
begin --> closed
closed --> open : push\nhard / creak /' trailing '/
note on link
  X --> Y : no
end note
note "floating" as N1
N1 .. open
N1 --> closed
state open {
}
note right of open : one line
legend right
  X --> Y : no
endlegend
open --> closed : pull
@enduml
"#;

#[test]
fn notes_styles_titles_and_aliases_change_nothing() {
    reads_as(
        "puml",
        DECORATED,
        &[">closed open", "closed -push hard ⇒ creak-> open", "open -pull-> closed"],
    );
    reports("puml", DECORATED, &[]);
}

#[test]
fn nothing_that_could_hold_a_transition_is_dropped_in_silence() {
    let text = "@startuml\n[*] --> A\n!include more.puml\n!if %true()\nA --> B[H] : back\n||\n@enduml\n@startuml\n@enduml";
    let expected = [
        (4, "preprocessor"),
        (5, "history"),
        (6, "parallel"),
        (8, "second diagram"),
        (3, "not read"),
    ];
    reports("puml", text, &expected);
    reports(
        "puml",
        "[*] --> A\nA --> B : get/'ok'\nB --> A : x /' c '/",
        &[(2, "opens a comment")],
    );
    reports("puml", "[*] --> A\nA --> B : go \\\nmore", &[(2, "next line")]);
}

#[test]
fn end_states_keep_their_names() {
    let text = "state ok <<end>>\nstate bad <<end>>\n[*] --> A\nA --> ok : x\nA --> bad : y";
    reads_as("puml", text, &[">A bad! ok!", "A -x-> ok", "A -y-> bad"]);
}
