//! Graphviz DOT, as automata-learning tools write Mealy machines, Moore machines and acceptors.

mod labels;
mod lexer;
mod parser;

use mutineer_syntax::names::canonical;
use mutineer_syntax::{Diagnostic, Source};
use rustc_hash::FxHashMap;

use self::labels::{edge_labels, node_label, quoted, spell_edge_label, spell_id};
use self::parser::{Graph, Value};
use super::MachineFormat;
use super::draft::{Draft, DraftState};
use super::rewrite::{MooreSpelling, Spelling};

pub(super) const FORMAT: MachineFormat = MachineFormat {
    name: "Graphviz DOT",
    extensions: &["dot", "gv"],
    parse,
    finals_accept: true,
    spelling: Spelling {
        transition: |from, to, event, output| {
            format!(
                "{} -> {} [label={}];",
                spell_id(from),
                spell_id(to),
                spell_edge_label(event, output)
            )
        },
        state: |id| format!("{};", spell_id(id)),
        start: |id| format!("__start0 -> {};", spell_id(id)),
        moore: Some(MooreSpelling {
            label: |name, output| quoted(&format!("{name}|{output}")),
            statement: |id, label| format!("{} [label={label}];", spell_id(id)),
        }),
        comment: "//",
        has_terminals: false,
    },
};

fn parse(source: &Source, draft: &mut Draft) -> Result<(), Diagnostic> {
    let mut graph = parser::parse(source)?;
    graph.comments.iter().for_each(|&comment| draft.comment(comment));
    (draft.end, draft.edge_defaults) = (graph.end, graph.edge_defaults);
    graph.edges.retain(|edge| !edge.attributes.invisible);
    for edge in &mut graph.edges {
        edge.attributes.label = edge.attributes.label.take().or(edge.attributes.outer_label.take());
        match edge.attributes.direction.as_str() {
            "back" => std::mem::swap(&mut edge.from, &mut edge.to),
            "both" => draft.refuse(
                edge.span,
                "this arrow points both ways",
                "draw a transition for each way",
            ),
            _ => {}
        }
    }
    let states = add_states(&graph, draft);
    let no_label = Value::default();
    let mut transitions_have_outputs = false;
    for edge in &graph.edges {
        match (states[edge.from], states[edge.to]) {
            _ if draft.diagnostics.is_full() => break,
            (None, Some(start)) => {
                if edge.attributes.label.as_ref().is_some_and(|label| !label.text.trim().is_empty())
                {
                    let hint = "if it is an event, add a state before this one and start there";
                    draft.warn(edge.span, "the label of the start arrow is passed over", hint);
                }
                draft.set_start(start, edge.span);
            }
            (Some(from), Some(to)) => {
                for label in edge_labels(edge.attributes.label.as_ref().unwrap_or(&no_label)) {
                    transitions_have_outputs |= label.output.is_some();
                    draft.arrow(from, to, label, edge.span);
                }
            }
            (_, None) => draft.refuse(
                edge.span,
                "this arrow leads into the start marker",
                "point it at the start state itself",
            ),
        }
    }
    read_state_labels(draft, transitions_have_outputs);
    Ok(())
}

/// Each node's state. The marker that points at the start has none, and nor has a loose caption.
fn add_states(graph: &Graph, draft: &mut Draft) -> Vec<Option<usize>> {
    let (mut takes_part, mut points) =
        (vec![false; graph.nodes.len()], vec![false; graph.nodes.len()]);
    for edge in &graph.edges {
        (takes_part[edge.to], points[edge.from]) = (true, true);
        takes_part[edge.from] |=
            edge.attributes.label.as_ref().is_some_and(|label| !label.text.trim().is_empty());
    }
    let states = graph.nodes.iter().enumerate().map(|(node, (id, (attributes, span)))| {
        let unseen = attributes.invisible
            || id.is_empty()
            || ["none", "point", "plaintext", "plain"].contains(&attributes.shape.as_str());
        let caption = attributes
            .label
            .as_ref()
            .is_some_and(|label| label.text.is_empty() || label.text.contains(' '));
        let no_state =
            points[node] || caption || attributes.invisible || attributes.shape == "point";
        if id.starts_with("__start") || (unseen && no_state && !takes_part[node]) {
            return None;
        }
        let index = draft.state(id, *span);
        let node = &mut draft.states[index];
        node.state.is_final = attributes.shape.starts_with("double") || attributes.double_border;
        node.state.alias = attributes.label.as_ref().map(|label| node_label(id, label));
        node.label_span =
            attributes.label.as_ref().filter(|_| attributes.own_label).map(|label| label.span);
        Some(index)
    });
    states.collect()
}

/// Takes a Moore machine's outputs from the labels `name|output` or `name / output`. What is left
/// of a label is another name for its state, and the better one where the id is only a number.
fn read_state_labels(draft: &mut Draft, transitions_have_outputs: bool) {
    let split = |label: &str| {
        let (name, output) = label.split_once('|').or_else(|| label.split_once('/'))?;
        Some((canonical(name).into_owned(), canonical(output).into_owned()))
    };
    let with_output = |node: &&DraftState| node.state.alias.as_deref().and_then(split).is_some();
    let first = draft.states.values().find(with_output).map(|node| node.state.span);
    let most = 2 * draft.states.values().filter(with_output).count() >= draft.states.len();
    let moore = most && !transitions_have_outputs;
    if let Some(span) = first.filter(|_| !moore) {
        let cause = if most { "transitions have outputs" } else { "most states have none" };
        let hint = "give every state an output and no transition one; an event that holds a `/` goes in quotes";
        draft.warn(
            span,
            format!("this label is not read as a name and an output, as {cause}"),
            hint,
        );
    }
    let mut uses: FxHashMap<String, usize> =
        draft.states.keys().map(|id| (id.clone(), 1)).collect();
    for (id, node) in &mut draft.states {
        if let Some((name, output)) = node.state.alias.as_deref().filter(|_| moore).and_then(split)
        {
            (node.state.alias, node.output) =
                (Some(name), Some(output).filter(|output| !output.is_empty()));
        }
        node.state.alias.take_if(|alias| alias.is_empty() || alias == id);
        node.state.alias.iter().for_each(|alias| *uses.entry(alias.clone()).or_default() += 1);
    }
    for (id, node) in &mut draft.states {
        if let Some(label) =
            node.state.alias.as_mut().filter(|label| id.parse::<u64>().is_ok() && uses[*label] == 1)
        {
            std::mem::swap(label, &mut node.state.name);
        }
    }
}
