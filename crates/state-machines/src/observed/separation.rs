//! For every two states, the length of a shortest word that tells them apart.
//!
//! Partition refinement splits blocks in rounds, and round r splits the states that a word of
//! length r tells apart. Blocks stay contiguous in one order, so the answer for two states is the
//! earliest split between their positions: the whole table in n log n space.

use std::cmp::Ordering;

use super::Table;

const NEVER: u16 = u16::MAX;

pub(crate) struct Separation {
    positions: Vec<u32>,
    classes: Vec<u32>,
    /// `earliest[j][i]` is the earliest of the 2^j splits that follow position `i`.
    earliest: Vec<Vec<u16>>,
}

impl Separation {
    pub fn new(table: &Table) -> Self {
        let mut partition = Partition::new(table.states);
        partition.split(0, |_, a, b| table.sign(a).cmp(&table.sign(b)));
        for round in 1.. {
            let split = partition.split(round, |blocks, a, b| {
                let shown = |state, event| {
                    let entry = table.step(state, event);
                    (entry.output, blocks[entry.target as usize])
                };
                let mut orders =
                    (0..table.events).map(|event| shown(a, event).cmp(&shown(b, event)));
                orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
            });
            if !split {
                break;
            }
        }
        let mut positions = vec![0; table.states];
        partition.order.iter().zip(0..).for_each(|(&state, position)| positions[state] = position);
        let mut earliest = vec![partition.splits];
        for width in (0..).map(|power| 1 << power).take_while(|width| 2 * width <= table.states) {
            let last = &earliest[earliest.len() - 1];
            earliest.push(last.iter().zip(&last[width..]).map(|(a, b)| *a.min(b)).collect());
        }
        Separation { positions, classes: partition.blocks, earliest }
    }

    /// The same number, below the number of states, for states that cannot be told apart.
    pub fn class(&self, state: usize) -> usize {
        self.classes[state] as usize
    }

    /// `None` if nothing tells the two apart, and 0 if they look different already.
    pub fn distance(&self, a: usize, b: usize) -> Option<u32> {
        let (a, b) = (self.positions[a] as usize, self.positions[b] as usize);
        let (low, high) = (a.min(b), a.max(b));
        let power = (high - low).checked_ilog2()? as usize;
        let row = &self.earliest[power];
        let round = row[low].min(row[high - (1 << power)]);
        (round != NEVER).then_some(u32::from(round))
    }
}

struct Partition {
    order: Vec<usize>,
    /// For each state, the position at which its block starts.
    blocks: Vec<u32>,
    /// The round that split each position from the next.
    splits: Vec<u16>,
}

impl Partition {
    fn new(states: usize) -> Self {
        Partition {
            order: (0..states).collect(),
            blocks: vec![0; states],
            splits: vec![NEVER; states],
        }
    }

    /// Splits each block wherever `compare` differs, and says whether any block was split.
    fn split(&mut self, round: u16, compare: impl Fn(&[u32], usize, usize) -> Ordering) -> bool {
        let old = self.blocks.clone();
        let mut position = 0;
        for block in self.order.chunk_by_mut(|&a, &b| old[a] == old[b]) {
            block.sort_by(|&a, &b| compare(&old, a, b));
            for (index, part) in block.chunk_by(|&a, &b| compare(&old, a, b).is_eq()).enumerate() {
                if index > 0 {
                    self.splits[position - 1] = round;
                    part.iter().for_each(|&state| self.blocks[state] = position as u32);
                }
                position += part.len();
            }
        }
        self.blocks != old
    }
}
