//! What a suite proves about any implementation that passes it.
//!
//! Each state has a node, which stands for wherever its access word leads the implementation. A
//! cell is confirmed once its transition is known to lead to its target's node. Tests are folded
//! along confirmed cells, and the rest of each hangs, in a trie, from its first unconfirmed cell.

use crate::generate::{LONG_TEST, Word};
use crate::observed::Observed;

/// Below the number of states, a state's node; above, a node in a trie.
pub(super) type Node = u32;
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Branch {
    event: u32,
    first_child: Node,
    sibling: Node,
    /// A test that ends here and may be extended.
    ending: u32,
}

pub(super) struct Evidence<'a> {
    observed: &'a Observed,
    pub tests: Vec<Word>,
    /// The node that each cell leads to.
    entries: Vec<Node>,
    branches: Vec<Branch>,
    /// For each unconfirmed cell: tests, and the position at which each uses it.
    waiting: Vec<Vec<(u32, u32)>>,
    /// For each state, the tests that are known to end in it.
    idle: Vec<Vec<usize>>,
    /// For each state, one confirmed event from each state that has one into it.
    arrivals: Vec<Vec<(usize, usize)>>,
    visited: Vec<bool>,
    /// Cells that have gained evidence since this was last emptied.
    pub touched: Vec<usize>,
    /// Whether the states' nodes are known to be all different.
    pub states_apart: bool,
    pub work: u64,
    pairs: Vec<(Node, usize, Node, usize)>,
}

impl<'a> Evidence<'a> {
    pub fn new(observed: &'a Observed) -> Self {
        let (states, cells) = (observed.table.states, observed.table.cells());
        Evidence {
            observed,
            tests: Vec::new(),
            entries: vec![NONE; cells],
            branches: Vec::new(),
            waiting: vec![Vec::new(); cells],
            idle: vec![Vec::new(); states],
            arrivals: vec![Vec::new(); states],
            visited: vec![false; states],
            touched: Vec::new(),
            states_apart: false,
            work: 0,
            pairs: Vec::new(),
        }
    }

    /// Starts again from `tests`, with more if they lack a state's access word.
    pub fn restart(&mut self, tests: Vec<Word>) {
        let Observed { table, access, .. } = self.observed;
        self.entries.fill(NONE);
        self.branches.clear();
        self.waiting.iter_mut().for_each(Vec::clear);
        self.idle.iter_mut().for_each(Vec::clear);
        self.arrivals.iter_mut().for_each(Vec::clear);
        self.visited.fill(false);
        self.states_apart = false;
        for (state, event) in (0..table.states).filter_map(|state| access.parent(state)) {
            self.confirm(table.cell(state, event));
        }
        self.tests = tests;
        (0..self.tests.len()).for_each(|test| self.fold(test, 0, table.start));
        for &state in access.order[1..].iter().rev() {
            if !self.visited[state] {
                self.tests.push(access.word(state));
                self.fold(self.tests.len() - 1, 0, table.start);
            }
        }
        self.touched.clear();
    }

    fn is_state(&self, node: Node) -> bool {
        (node as usize) < self.observed.table.states
    }

    pub fn is_confirmed(&self, cell: usize) -> bool {
        self.is_state(self.entries[cell])
    }

    pub fn visits(&self, cell: usize) -> usize {
        self.waiting[cell].len()
    }

    /// What the tests that hang from a cell do after it.
    pub fn continuations(&self, cell: usize) -> impl Iterator<Item = &[usize]> {
        self.waiting[cell].iter().map(|&(test, at)| &self.tests[test as usize][at as usize + 1..])
    }

    fn branch(&self, node: Node) -> &Branch {
        &self.branches[node as usize - self.observed.table.states]
    }

    fn branch_mut(&mut self, node: Node) -> &mut Branch {
        &mut self.branches[node as usize - self.observed.table.states]
    }

    fn children(&self, node: Node) -> impl Iterator<Item = Node> {
        let some = |node| (node != NONE).then_some(node);
        std::iter::successors(some(self.branch(node).first_child), move |&c| {
            some(self.branch(c).sibling)
        })
    }

    pub fn child(&self, node: Node, event: usize) -> Option<Node> {
        if self.is_state(node) {
            return Some(self.entries[self.observed.table.cell(node as usize, event)])
                .filter(|&n| n != NONE);
        }
        self.children(node).find(|&child| self.branch(child).event as usize == event)
    }

    pub fn node(&self, state: usize, word: &[usize]) -> Option<Node> {
        word.iter().try_fold(state as Node, |node, &event| self.child(node, event))
    }

    /// Whether the tests show that two nodes, at which the machine is in the given states, are
    /// different states of the implementation.
    pub fn apart(&mut self, a: Node, a_state: usize, b: Node, b_state: usize) -> bool {
        let table = &self.observed.table;
        if table.sign(a_state) != table.sign(b_state) {
            return true;
        }
        let mut pairs = std::mem::take(&mut self.pairs);
        pairs.clear();
        pairs.push((a, a_state, b, b_state));
        let (mut found, mut work) = (false, 0);
        while !found && let Some(pair) = pairs.pop() {
            let (a, p, b, q) =
                if self.is_state(pair.0) { (pair.2, pair.3, pair.0, pair.1) } else { pair };
            let mut differs = |child: Node, event: usize| {
                work += 1;
                let Some(other) = self.child(b, event) else { return false };
                let (ours, theirs) = (table.step(p, event), table.step(q, event));
                if ours.target != theirs.target {
                    pairs.push((child, ours.target as usize, other, theirs.target as usize));
                }
                !table.look_alike(ours, theirs)
            };
            found = if !self.is_state(a) {
                self.children(a).any(|child| differs(child, self.branch(child).event as usize))
            } else if self.states_apart {
                p != q
            } else {
                (0..table.events)
                    .any(|event| self.child(a, event).is_some_and(|c| differs(c, event)))
            };
        }
        (self.pairs, self.work) = (pairs, self.work + work);
        found
    }

    pub fn confirm(&mut self, cell: usize) {
        let (state, event) = self.observed.table.state_and_event(cell);
        let target = self.observed.table.next(state, event);
        self.entries[cell] = target as Node;
        if target != state && self.arrivals[target].iter().all(|&(from, _)| from != state) {
            self.arrivals[target].push((state, event));
        }
        for index in 0..self.waiting[cell].len() {
            let (test, at) = self.waiting[cell][index];
            self.fold(test as usize, at as usize + 1, target);
        }
        self.waiting[cell].clear();
    }

    /// Follows a test from a position at which it is known to be in `state`.
    fn fold(&mut self, test: usize, from: usize, mut state: usize) {
        let table = &self.observed.table;
        for at in from..self.tests[test].len() {
            let cell = table.cell(state, self.tests[test][at]);
            self.work += 1;
            if !self.is_confirmed(cell) {
                self.waiting[cell].push((test as u32, at as u32));
                self.touched.push(cell);
                return self.grow(state as Node, test, at);
            }
            state = self.entries[cell] as usize;
            self.visited[state] = true;
        }
        if self.tests[test].len() < LONG_TEST {
            self.idle[state].push(test);
        }
    }

    /// Hangs the rest of a test from a node.
    fn grow(&mut self, mut node: Node, test: usize, from: usize) {
        for at in from..self.tests[test].len() {
            let event = self.tests[test][at];
            self.work += 1;
            node = self.child(node, event).unwrap_or_else(|| {
                let new = (self.observed.table.states + self.branches.len()) as Node;
                let slot = if self.is_state(node) {
                    &mut self.entries[self.observed.table.cell(node as usize, event)]
                } else {
                    &mut self.branch_mut(node).first_child
                };
                let sibling = std::mem::replace(slot, new);
                self.branches.push(Branch {
                    event: event as u32,
                    first_child: NONE,
                    sibling,
                    ending: NONE,
                });
                new
            });
        }
        self.branch_mut(node).ending = test as u32;
    }

    /// How much of `word` confirmed cells take from `state`, the state there, and the last test
    /// that ends along the rest, with its node and the events that it has taken.
    fn locate(&self, state: usize, word: &[usize]) -> (usize, usize, Option<(Node, usize)>) {
        let (mut node, mut known, mut ending) = (state as Node, (0, state), None);
        for (&event, taken) in word.iter().zip(1..) {
            let Some(child) = self.child(node, event) else { break };
            node = child;
            if self.is_state(node) {
                known = (taken, node as usize);
            } else if self.branch(node).ending != NONE {
                ending = Some((node, taken));
            }
        }
        (known.0, known.1, ending)
    }

    /// How many steps it takes to have `word` follow `state`, if a test gets to a state in `approach` steps.
    pub fn cost(&self, state: usize, word: &[usize], approach: usize) -> usize {
        if self.node(state, word).is_some() {
            return 0;
        }
        match self.locate(state, word) {
            (_, _, Some((_, taken))) => word.len() - taken,
            (known, _, None) => approach + word.len() - known,
        }
    }

    /// Makes `word` follow `state` in some test, with as few new steps as it can.
    pub fn require(&mut self, state: usize, word: &[usize]) {
        if self.node(state, word).is_some() {
            return;
        }
        let (known, state, ending) = self.locate(state, word);
        if let Some((node, taken)) = ending {
            let test = std::mem::replace(&mut self.branch_mut(node).ending, NONE) as usize;
            let from = self.tests[test].len();
            self.tests[test].extend(&word[taken..]);
            self.touched.push(self.observed.table.cell(state, word[known]));
            return self.grow(node, test, from);
        }
        let (idle_in, way) = self.approach(state);
        let test = idle_in.and_then(|state| self.idle[state].pop()).unwrap_or_else(|| {
            self.tests.push(Word::new());
            self.tests.len() - 1
        });
        let from = self.tests[test].len() + way.len();
        self.tests[test].extend(way.iter().chain(&word[known..]));
        self.fold(test, from, state);
    }

    /// The shortest way to `state` along confirmed cells: from a state in which a test is idle,
    /// or else from the start.
    pub fn approach(&mut self, state: usize) -> (Option<usize>, Word) {
        let limit = self.observed.access.depth(state).unwrap_or(0);
        // A state, its distance, and the entry and event that lead on from it.
        let mut queue = vec![(state, 0, 0, 0)];
        let mut seen = vec![false; self.idle.len()];
        let mut at = 0;
        while let Some(&(here, distance, ..)) = queue.get(at) {
            if !self.idle[here].is_empty() {
                let onward = std::iter::successors(Some(at), |&entry| Some(queue[entry].2));
                return (Some(here), onward.take(distance as usize).map(|e| queue[e].3).collect());
            }
            for &(before, event) in self.arrivals[here].iter().filter(|_| distance + 1 < limit) {
                self.work += 1;
                if !std::mem::replace(&mut seen[before], true) {
                    queue.push((before, distance + 1, at, event));
                }
            }
            at += 1;
        }
        (None, self.observed.access.word(state))
    }
}
