//! A suite that exposes every faulty implementation with a bounded number of states.
//!
//! First the tests set the n states' access words apart, so the implementation has n different
//! states there. Then each transition is confirmed. With no extra states, it is enough to set its
//! end apart from all of those but one. With K extra states, every word of up to K events must
//! follow both its end and its target, and all points on the way must be apart wherever the
//! machine's states differ: were the two ends different, those would add K + 1 states.

mod evidence;
mod prover;
mod separate;

use mutineer_syntax::Diagnostic;
use mutineer_syntax::wording::{counted, grouped};

use self::prover::Prover;
use super::damage::{Damage, damage};
use super::{Effort, Word, steps};
use crate::observed::Observed;

/// Transitions times the words of K events that follow each.
const MOST_TRAVERSALS: u64 = 4_000_000;
/// Units of work, each about a step through the tests.
const WORK_FOR_EACH_STEP: u64 = 100_000;
const MOST_WORK: u64 = 100_000_000;

/// `observed` must be minimal.
pub(super) fn complete(
    observed: &Observed,
    extra: usize,
    effort: Effort,
) -> Result<Vec<Word>, Diagnostic> {
    check_size(observed, extra)?;
    let mut prover = Prover::new(observed, extra, effort.seed);
    let mut words = prover.build(effort.progress);
    let budget =
        (steps(&words) as u64 * WORK_FOR_EACH_STEP).min(MOST_WORK) * u64::from(effort.level);
    // The first proof counts too, so that one which is slow to make is not made again.
    while !words.is_empty() && prover.work() < budget {
        let Damage { removed, remains } = damage(&observed.table, &words, prover.rng());
        let kept = words.iter().enumerate().filter(|(index, _)| !removed.contains(index));
        let damaged = kept.map(|(_, word)| word.clone()).chain(remains).collect();
        if let Some(repaired) = prover.repair(damaged, steps(&words)) {
            words = repaired;
        }
        (effort.progress)(prover.work().min(budget), budget);
    }
    words.sort();
    // A test that is the start of another adds nothing.
    words.reverse();
    words.dedup_by(|start, longer| longer.starts_with(start));
    Ok(words)
}

fn check_size(observed: &Observed, extra: usize) -> Result<(), Diagnostic> {
    let table = &observed.table;
    // How many words of each length can be run from each state, up to the first refusal.
    let mut words = vec![1u64; table.states];
    let mut total = 0u64;
    for _ in 0..=extra.min(MOST_TRAVERSALS as usize) {
        let onward = |state| (0..table.events).map(|event| words[table.next(state, event)]).sum();
        words =
            (0..table.states).map(|s| if Some(s) == table.end { 1 } else { onward(s) }).collect();
        total += words.iter().sum::<u64>();
        if total > MOST_TRAVERSALS + table.states as u64 {
            let distinct = table.states - usize::from(table.end.is_some());
            return Err(Diagnostic::error(format!(
                "a complete suite for {} more than the {distinct} that can be told apart must try over {} sequences",
                counted(extra, "state"),
                grouped(MOST_TRAVERSALS)
            ))
            .hint(format!(
                "each extra state multiplies the suite by the number of events; ask for fewer, such as with --max-states {distinct}"
            )));
        }
    }
    Ok(())
}
