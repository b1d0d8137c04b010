use mutineer_analysis::{OperatorSet, mutants};
use mutineer_state_machines::{Edit, Machine, Mutation, Observe};

use crate::{dot, mermaid, outline, plantuml, read};

const TERMINALS: &str = "stateDiagram-v2\r\n  [*] --> A : make\r\n  A --> B : \"r/w\" / x\r\n  A --> B : \"r/w\" / x\r\n  A --> A : make, end\r\n  B --> [*] : end";

pub const FIXTURES: [(&str, &str); 13] = [
    ("mmd", mermaid::DECORATED),
    ("mmd", TERMINALS),
    ("mmd", "stateDiagram\n[*] --> note\nnote --> class : a"),
    ("puml", plantuml::DECORATED),
    ("dot", dot::MEALY),
    ("dot", dot::MOORE),
    ("dot", dot::ACCEPTOR),
    ("dot", "digraph { __start0 -> a -> b [label=x]; edge [style=invis] }"),
    ("dot", "digraph { \"b–c\" [shape=doublecircle]; __start0 -> a; a -> \"b–c\" [label=x] }"),
    ("dot", "digraph { node [shape=plaintext]; __start0 -> a; a -> b [label=x] }"),
    ("dot", r#"digraph { __start0 -> a; a -> b [label="x/"]; b -> a [label="y/z"] }"#),
    ("puml", "@startuml\nstate \"Not used\"\n[*] --> A\nA --> A : x\n@enduml"),
    ("dot", r#"digraph{__start0->"node" "node"->b[label=<a/b | c<br/>say "x\y">]}"#),
];

fn events(machine: &Machine) -> Vec<&str> {
    let mut events: Vec<_> =
        (0..machine.event_count()).map(|event| machine.event_name(event)).collect();
    events.sort_unstable();
    events
}

#[test]
fn every_mutant_reads_back_as_itself_with_all_states_and_events() {
    for (extension, text) in FIXTURES {
        let file = read(extension, text).0.unwrap();
        let mutation = Mutation::new(&file.machine, Observe::States, OperatorSet::ALL).unwrap();
        assert!(mutation.total() > 0);
        for mutant in mutants(&mutation).map(|mutant| mutation.build(mutant)) {
            let written = file.mutant_text(&mutant);
            let (back, diagnostics) = read(extension, &written);
            let back = back.unwrap_or_else(|| panic!("{diagnostics}\n{written}")).machine;
            assert_eq!(outline(&back), outline(&mutant), "\n{written}");
            assert_eq!(events(&back), events(&mutant), "\n{written}");
        }
    }
}

#[test]
fn a_mutant_changes_only_its_own_statement() {
    let file = read("puml", plantuml::DECORATED).0.unwrap();
    let mutant = file.machine.edited(&[Edit::Retarget { state: 0, event: 1, to: 0 }]).unwrap();
    let expected = plantuml::DECORATED.replace("open --> closed : pull", "open --> open : pull");
    assert_eq!(file.mutant_text(&mutant), expected);
}
