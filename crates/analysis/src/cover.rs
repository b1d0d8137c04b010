//! Set cover: few choices that between them hit every set.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Picks from `0..choices` so that each set holds a pick, and no pick can be left out.
///
/// The search is greedy, so a smaller cover may exist. Ties go to the earlier choice.
pub fn smallest_cover<'a>(choices: usize, sets: impl Iterator<Item = &'a [u32]>) -> Vec<u32> {
    let mut sets_of = vec![Vec::new(); choices];
    let mut hits = Vec::new();
    let mut forced = vec![false; choices];
    for set in sets {
        set.iter().for_each(|&choice| sets_of[choice as usize].push(hits.len()));
        hits.push(0u32);
        if let [only] = set {
            forced[*only as usize] = true;
        }
    }
    let mut queue: BinaryHeap<_> = (0..choices)
        .map(|choice| (forced[choice], sets_of[choice].len(), Reverse(choice)))
        .collect();
    let mut picked = Vec::new();
    while let Some((forced, promised, Reverse(choice))) = queue.pop() {
        match sets_of[choice].iter().filter(|&&set| hits[set] == 0).count() {
            0 => {}
            gain if gain < promised && !forced => queue.push((false, gain, Reverse(choice))),
            _ => {
                sets_of[choice].iter().for_each(|&set| hits[set] += 1);
                picked.push(choice as u32);
            }
        }
    }
    picked.retain(|&choice| {
        let sets = &sets_of[choice as usize];
        let needed = sets.iter().any(|&set| hits[set] == 1);
        if !needed {
            sets.iter().for_each(|&set| hits[set] -= 1);
        }
        needed
    });
    picked.sort_unstable();
    picked
}
