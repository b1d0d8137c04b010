use crate::{reads_as, reports};

#[test]
fn bare_terminals_mark_the_start_and_final_states() {
    reads_as("mmd", "stateDiagram\n[*] --> A\nA-->B:go\nB --> [*]", &[">A B!", "A -go-> B"]);
}

#[test]
fn labelled_terminals_are_transitions_of_initial_and_final() {
    let text = "stateDiagram-v2\n[*] --> A : make\n[*] --> [*] : skip\nA --> [*] : end";
    reads_as(
        "mmd",
        text,
        &[">initial A final!", "A -end-> final", "initial -make-> A", "initial -skip-> final"],
    );
}

pub const DECORATED: &str = r#"---
title: A --> B : no
---
%%{init: {
  "theme": "dark"
}}%%
stateDiagram-v2
    direction LR
    accTitle: Door
    accDescr {
        X --> Y : no
    }
    classDef hot fill:#f00,color:white
    state "Wide open" as open
    closed : nobody gets in
    [*] --> closed:::hot
    closed:::hot --> open : push / creak %% a comment
    open --> closed : pull<br>hard;
    note right of open
        Z --> W : no
    end note
    note left of closed : one line
    class open hot
    style closed fill:#00f
    spare
"#;

#[test]
fn notes_styles_titles_and_aliases_change_nothing() {
    reads_as(
        "mmd",
        DECORATED,
        &[">closed open spare", "closed -push ⇒ creak-> open", "open -pull hard-> closed"],
    );
    reports("mmd", DECORATED, &[]);
}

#[test]
fn a_state_may_be_spelt_like_a_keyword() {
    let text =
        "stateDiagram\n[*] --> note\nnote --> class : a\nclass --> state : b\nstate --> title : c";
    reads_as(
        "mmd",
        text,
        &[">note class state title", "class -b-> state", "note -a-> class", "state -c-> title"],
    );
}

#[test]
fn only_a_slash_outside_brackets_and_quotes_starts_the_output() {
    let text = "stateDiagram\n[*] --> A\nA --> A : f(a/b) / x/y\nA --> A : \"r/w\" / z\nA --> A : \"in / out\"\nA --> A : 5\" disk / ok";
    reads_as(
        "mmd",
        text,
        &[">A", "A -5\" disk ⇒ ok-> A", "A -f(a/b) ⇒ x/y-> A", "A -in ⇒ out-> A", "A -r/w ⇒ z-> A"],
    );
}

#[test]
fn commas_list_events_that_are_known_and_are_otherwise_part_of_a_name() {
    let text =
        "stateDiagram\n%% @events b\n[*] --> A\nA --> B : a\nB --> A : a, b\nB --> B : yes, please";
    reads_as("mmd", text, &[">A B", "A -a-> B", "B -a-> A", "B -b-> A", "B -yes, please-> B"]);
    reports("mmd", text, &[(6, "the name of one event")]);
}

#[test]
fn everything_without_a_deterministic_meaning_is_refused_in_one_reading() {
    let text = "stateDiagram-v2
        [*] --> A
        A --> B : go
        A --> C : go
        B --> C
        state D {
            [*] --> E
            --
            state F {
                G --> H
            }
        }
        --
        state pick <<choice>>
        state split <<fork>>
        [*] --> B
        two words --> A : x
        A --> B : p; B --> A : q";
    let expected = [
        (4, "two transitions on `go`"),
        (5, "has no event"),
        (6, "nested states"),
        (13, "parallel states"),
        (14, "`choice` state"),
        (15, "`fork` state"),
        (16, "starts in both `A` and `B`"),
        (17, "expected a transition"),
        (18, "two statements"),
    ];
    reports("mmd", text, &expected);
}

#[test]
fn what_is_read_otherwise_than_it_may_be_meant_gets_a_warning() {
    let text = "stateDiagram\n[*] --> A\nA --> A : go [ready]\nA --> A : go [ready]\nA : tick / count\nA : entry / greet";
    reports(
        "mmd",
        text,
        &[(3, "guards are not evaluated"), (4, "repeats the one on line 3"), (5, "description")],
    );
}

#[test]
fn a_transition_is_never_lost_in_a_decoration_or_a_description() {
    let text = "stateDiagram\n[*] --> A\nTitle --> main-menu : go\nA : busy; A --> A : x\ndirection LR; A --> A : y";
    reports(
        "mmd",
        text,
        &[(3, "expected a transition"), (4, "two statements"), (5, "two statements")],
    );
}

#[test]
fn a_state_named_like_a_terminal_is_one_with_it_only_when_the_file_says_so() {
    let text =
        "stateDiagram\n[*] --> initial : on\ninitial --> final : submit\ninitial --> [*] : cancel";
    reports("mmd", text, &[(2, "`initial` is also"), (3, "`final` is also")]);
    reports("mmd", &format!("{text}\n[*] --> initial\nfinal --> [*]"), &[]);
    reports("mmd", "stateDiagram\n[*] --> initial\ninitial --> final : go", &[]);
}

#[test]
fn styling_tags_are_no_part_of_a_label() {
    reads_as(
        "mmd",
        "stateDiagram\n[*] --> A\nA --> A : <b>go</b> / <color:red>x<y</color>",
        &[">A", "A -go ⇒ x<y-> A"],
    );
}

#[test]
fn a_missing_header_start_or_end_is_named() {
    reports("mmd", "classDiagram\nA --> B", &[(1, "expected `stateDiagram-v2`")]);
    reports("mmd", "stateDiagram\nA --> B : go", &[(2, "no start state")]);
    reports("mmd", "stateDiagram\n[*] --> A\nnote left of A\nA --> B : go", &[(3, "never closed")]);
}
