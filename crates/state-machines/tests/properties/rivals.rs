//! Searches all Mealy machines of a bounded size for a faulty one that passes a suite.
//!
//! It merges the nodes of the suite's prefix tree in every way that keeps the outputs, so it
//! reaches sizes at which the machines could not be listed one by one.

use crate::random::Blueprint;

/// For each node and event: the next node, and the output.
type Tree = Vec<Vec<Option<(usize, usize)>>>;

/// `model` must accept every event in every state.
pub fn faulty_rival_passes(model: &Blueprint, words: &[Vec<usize>], max_states: usize) -> bool {
    let events = model.moves[0].len();
    let mut tree: Tree = vec![vec![None; events]];
    for word in words {
        let (mut node, mut state) = (0, 0);
        for &event in word {
            let (next, output) = model.moves[state][event].unwrap();
            if tree[node][event].is_none() {
                tree[node][event] = Some((tree.len(), output));
                tree.push(vec![None; events]);
            }
            (node, state) = (tree[node][event].unwrap().0, next);
        }
    }
    search(model, &tree, &[0], max_states)
}

/// `states` are the nodes that have become states of the rival.
fn search(model: &Blueprint, tree: &Tree, states: &[usize], max_states: usize) -> bool {
    let cells =
        states.iter().flat_map(|&state| (0..tree[0].len()).map(move |event| (state, event)));
    let open = cells.filter_map(|(state, event)| Some((state, event, tree[state][event]?)));
    let choices = open.filter(|(_, _, (node, _))| !states.contains(node)).map(
        |(state, event, (node, output))| {
            let merged = states.iter().filter_map(|&target| {
                let mut tree = tree.clone();
                tree[state][event] = Some((target, output));
                fold(&mut tree, target, node).then(|| (tree, states.to_vec()))
            });
            let promoted =
                (states.len() < max_states).then(|| (tree.clone(), [states, &[node]].concat()));
            merged.chain(promoted).collect::<Vec<_>>()
        },
    );
    match choices.min_by_key(Vec::len) {
        Some(options) => {
            options.iter().any(|(tree, states)| search(model, tree, states, max_states))
        }
        None => can_differ(model, tree),
    }
}

fn fold(tree: &mut Tree, into: usize, node: usize) -> bool {
    (0..tree[0].len()).all(|event| match (tree[into][event], tree[node][event]) {
        (Some((ours, a)), Some((theirs, b))) => a == b && fold(tree, ours, theirs),
        (ours, theirs) => {
            tree[into][event] = ours.or(theirs);
            true
        }
    })
}

/// Whether the rival gives another output somewhere, or has a transition that no test fixed.
fn can_differ(model: &Blueprint, rival: &Tree) -> bool {
    let mut pairs = vec![(0, 0)];
    let mut done = 0;
    while let Some(&(ours, theirs)) = pairs.get(done) {
        done += 1;
        for (ours, theirs) in model.moves[ours].iter().flatten().zip(&rival[theirs]) {
            let Some(theirs) = theirs.filter(|theirs| theirs.1 == ours.1) else { return true };
            if !pairs.contains(&(ours.0, theirs.0)) {
                pairs.push((ours.0, theirs.0));
            }
        }
    }
    false
}
