//! A total table of moves in which everything that a tester cannot see is blanked out.

use crate::machine::{Move, REFUSED};
use crate::{Kind, Machine, Observe};

/// A step shows its move's output and the sign of the state that it reaches.
pub(crate) struct Table {
    pub states: usize,
    pub events: usize,
    pub start: usize,
    /// The state that a refused event leads to, if a refusal is seen. A test ends there.
    pub end: Option<usize>,
    moves: Vec<Move>,
    signs: Vec<u32>,
}

impl Table {
    /// The machine's states, and its sink as one more.
    pub fn new(machine: &Machine, observe: Observe) -> Self {
        let sink = machine.sink();
        let sign = |state: usize| match observe {
            Observe::Acceptance => u32::from(machine.is_final(state)),
            _ if state == sink => REFUSED,
            Observe::States => state as u32,
            Observe::Outputs => machine.state_output(state).unwrap_or(0) as u32,
        };
        let shows_outputs = observe != Observe::Acceptance && machine.kind() != Kind::Moore;
        let shown =
            |entry: &Move| Move { output: if shows_outputs { entry.output } else { 0 }, ..*entry };
        Table {
            states: sink + 1,
            events: machine.event_count(),
            start: machine.start(),
            end: (observe != Observe::Acceptance).then_some(sink),
            moves: machine.moves.iter().map(shown).collect(),
            signs: (0..=sink).map(sign).collect(),
        }
    }

    /// The table of `members` alone, where `number` gives the member that stands for a state.
    pub(super) fn renumbered(
        &self,
        members: &[usize],
        number: impl Fn(usize) -> Option<usize>,
    ) -> Table {
        let moves =
            (0..self.events).flat_map(|event| members.iter().map(move |&s| self.step(s, event)));
        let renumber = |entry: Move| Move {
            target: number(entry.target as usize).unwrap_or(0) as u32,
            ..entry
        };
        Table {
            states: members.len(),
            events: self.events,
            start: 0,
            end: self.end.and_then(&number),
            moves: moves.map(renumber).collect(),
            signs: members.iter().map(|&state| self.signs[state]).collect(),
        }
    }

    pub fn cells(&self) -> usize {
        self.moves.len()
    }

    pub fn cell(&self, state: usize, event: usize) -> usize {
        event * self.states + state
    }

    pub fn state_and_event(&self, cell: usize) -> (usize, usize) {
        (cell % self.states, cell / self.states)
    }

    pub fn step(&self, state: usize, event: usize) -> Move {
        self.moves[self.cell(state, event)]
    }

    pub fn next(&self, state: usize, event: usize) -> usize {
        self.step(state, event).target as usize
    }

    /// The state before each step of a word, and the one after the last.
    pub fn path(&self, word: &[usize]) -> Vec<usize> {
        let mut path = vec![self.start];
        word.iter().for_each(|&event| path.push(self.next(path[path.len() - 1], event)));
        path
    }

    pub fn sign(&self, state: usize) -> u32 {
        self.signs[state]
    }

    pub fn look_alike(&self, a: Move, b: Move) -> bool {
        a.output == b.output && self.signs[a.target as usize] == self.signs[b.target as usize]
    }

    /// For each state, the distinct states from which one step leads to it.
    pub fn predecessors(&self) -> Vec<Vec<u32>> {
        let mut predecessors = vec![Vec::new(); self.states];
        for state in 0..self.states {
            for event in 0..self.events {
                let list = &mut predecessors[self.next(state, event)];
                if list.last() != Some(&(state as u32)) {
                    list.push(state as u32);
                }
            }
        }
        predecessors
    }
}

/// A shortest way from the start to each state that can be reached.
pub(crate) struct Access {
    /// The states that can be reached, the nearest first.
    pub order: Vec<usize>,
    depths: Vec<Option<u32>>,
    /// The state and event from which each state is entered.
    parents: Vec<Option<(usize, usize)>>,
}

impl Access {
    pub fn new(table: &Table) -> Self {
        let (mut depths, mut parents) = (vec![None; table.states], vec![None; table.states]);
        depths[table.start] = Some(0);
        let (mut order, mut done) = (vec![table.start], 0);
        while let Some(&state) = order.get(done) {
            done += 1;
            for event in 0..table.events {
                let next = table.next(state, event);
                if depths[next].is_none() {
                    depths[next] = depths[state].map(|depth| depth + 1);
                    parents[next] = Some((state, event));
                    order.push(next);
                }
            }
        }
        Access { order, depths, parents }
    }

    pub fn depth(&self, state: usize) -> Option<u32> {
        self.depths[state]
    }

    pub fn parent(&self, state: usize) -> Option<(usize, usize)> {
        self.parents[state]
    }

    pub fn word(&self, state: usize) -> Vec<usize> {
        let way = std::iter::successors(self.parents[state], |&(state, _)| self.parents[state]);
        let mut word: Vec<_> = way.map(|(_, event)| event).collect();
        word.reverse();
        word
    }
}
