//! Compares two machines by their names, and finds a shortest sequence on which they differ.

use mutineer_syntax::notation::quote;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::machine::{Move, REFUSED, SILENT};
use crate::suite::Checks;
use crate::{Kind, Machine, Observe, Test};

/// The same events as a test for each machine, which says what that machine does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    pub events: Vec<String>,
    pub tests: [String; 2],
    /// For each machine, whether it lacks one of the events altogether.
    pub lacks_event: [bool; 2],
}

/// `None` if the machines behave alike. An event that only one has is refused by the other.
pub fn difference(a: &Machine, b: &Machine, observe: Observe) -> Option<Difference> {
    let word = Comparison::new(a, b, observe).shortest_word(a, b)?;
    let name = |pair: &EventPair| match *pair {
        [Some(event), _] => a.event_name(event),
        [None, event] => event.map_or("", |event| b.event_name(event)),
    };
    let events: Vec<String> = word.iter().map(|pair| name(pair).to_string()).collect();
    let test = |side: usize, machine: &Machine| {
        let Some(known) = word.iter().map(|pair| pair[side]).collect::<Option<Vec<_>>>() else {
            let steps: Vec<_> = events.iter().map(|event| quote(event)).collect();
            let outcome = if observe == Observe::Acceptance { "reject" } else { "error" };
            return format!("{} => {outcome}", steps.join(", "));
        };
        Test::record(machine, observe, &known, false, Checks::LastStep).spell(machine).join(", ")
    };
    let lacks_event = [0, 1].map(|side| word.iter().any(|pair| pair[side].is_none()));
    Some(Difference { tests: [test(0, a), test(1, b)], events, lacks_event })
}

/// An event's number in each machine that has it.
type EventPair = [Option<usize>; 2];

/// How the second machine's names correspond to the first's.
pub(crate) struct Comparison {
    observe: Observe,
    events: Vec<EventPair>,
    states: Vec<Option<u32>>,
    outputs: Vec<Option<u32>>,
}

impl Comparison {
    pub fn new(a: &Machine, b: &Machine, observe: Observe) -> Self {
        let (ours, theirs) = (&a.frame.events, &b.frame.events);
        let events =
            ours.union(theirs).map(|name| [ours.get_index_of(name), theirs.get_index_of(name)]);
        let states: FxHashMap<&str, u32> =
            a.states().iter().map(|s| s.name.as_str()).zip(0..).collect();
        let output = |name| a.frame.outputs.get_index_of(name).map(|output| output as u32);
        Comparison {
            observe,
            events: events.collect(),
            states: b
                .states()
                .iter()
                .map(|state| states.get(state.name.as_str()).copied())
                .collect(),
            outputs: b.frame.outputs.iter().map(output).collect(),
        }
    }

    /// A breadth-first search over pairs of states.
    pub fn shortest_word(&self, a: &Machine, b: &Machine) -> Option<Vec<EventPair>> {
        let both_moore = a.kind() == Kind::Moore && b.kind() == Kind::Moore;
        let entry = |machine: &Machine| match machine.entry() {
            entry if both_moore => entry,
            entry => Move { output: SILENT, ..entry },
        };
        if !self.look_alike(a, entry(a), b, entry(b)) {
            return Some(Vec::new());
        }
        let step = |machine: &Machine, state: u32, event: Option<usize>| {
            event.map_or(machine.refusal(), |event| machine.step(state as usize, event))
        };
        let start = (entry(a).target, entry(b).target);
        // Each pair, with the pair and event that led to it.
        let mut queue = vec![(start, 0, 0)];
        let mut seen = FxHashSet::from_iter([start]);
        let mut at = 0;
        while let Some(&((ours, theirs), ..)) = queue.get(at) {
            for (event, pair) in self.events.iter().enumerate() {
                let (ours, theirs) = (step(a, ours, pair[0]), step(b, theirs, pair[1]));
                if !self.look_alike(a, ours, b, theirs) {
                    let mut word = vec![*pair];
                    while at != 0 {
                        word.push(self.events[queue[at].2]);
                        at = queue[at].1;
                    }
                    word.reverse();
                    return Some(word);
                }
                if seen.insert((ours.target, theirs.target)) {
                    queue.push(((ours.target, theirs.target), at, event));
                }
            }
            at += 1;
        }
        None
    }

    fn look_alike(&self, a: &Machine, ours: Move, b: &Machine, theirs: Move) -> bool {
        let same_output = || match theirs.output {
            SILENT | REFUSED => ours.output == theirs.output,
            output => self.outputs[output as usize] == Some(ours.output),
        };
        match self.observe {
            Observe::Acceptance => {
                a.is_final(ours.target as usize) == b.is_final(theirs.target as usize)
            }
            Observe::Outputs => same_output(),
            Observe::States => {
                same_output()
                    && (ours.output == REFUSED
                        || self.states[theirs.target as usize] == Some(ours.target))
            }
        }
    }
}
