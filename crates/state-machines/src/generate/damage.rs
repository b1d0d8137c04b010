//! Random changes to a few tests, from which a repair may find a shorter suite.

use fastrand::Rng;

use super::Word;
use crate::observed::Table;

pub(super) struct Damage {
    /// The positions of the tests that go.
    pub removed: Vec<usize>,
    /// What is left of them.
    pub remains: Vec<Word>,
}

/// `tests` must not be empty.
pub(super) fn damage(table: &Table, tests: &[Word], rng: &mut Rng) -> Damage {
    let first = rng.usize(..tests.len());
    let (word, path) = (&tests[first], table.path(&tests[first]));
    let cut = rng.usize(..=word.len());
    let (head, tail) = word.split_at(cut);
    let alone = |remains: Word| Damage { removed: vec![first], remains: vec![remains] };
    let mut damage = match rng.u8(..10) {
        0 => alone(head.to_vec()),
        1 => alone(word[..word.len().saturating_sub(1)].to_vec()),
        // Leave out a loop.
        2 | 3 => match same_state(&path, path[cut], rng).filter(|&at| at != cut) {
            Some(at) => alone([&word[..at.min(cut)], &word[at.max(cut)..]].concat()),
            None => alone(Word::new()),
        },
        kind => match partner(table, tests, first, path[cut], rng) {
            None => alone(head.to_vec()),
            Some((second, at)) => {
                let (other_head, other_tail) = tests[second].split_at(at);
                let remains = match kind {
                    4 | 5 => vec![[head, other_tail].concat(), [other_head, tail].concat()],
                    6 | 7 => vec![[head, other_tail].concat(), other_head.to_vec()],
                    8 => vec![[head, other_tail].concat()],
                    _ => vec![head.to_vec(), other_head.to_vec()],
                };
                Damage { removed: vec![first, second], remains }
            }
        },
    };
    damage.remains.retain(|word| !word.is_empty());
    damage
}

/// Another test that passes through `state`, and a position at which it does.
fn partner(
    table: &Table,
    tests: &[Word],
    own: usize,
    state: usize,
    rng: &mut Rng,
) -> Option<(usize, usize)> {
    const TRIES: usize = 12;
    (0..TRIES).find_map(|_| {
        let other = Some(rng.usize(..tests.len())).filter(|&other| other != own)?;
        Some((other, same_state(&table.path(&tests[other]), state, rng)?))
    })
}

fn same_state(path: &[usize], state: usize, rng: &mut Rng) -> Option<usize> {
    rng.choice((0..path.len()).filter(|&at| path[at] == state).collect::<Vec<_>>())
}
