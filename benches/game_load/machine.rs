//! A random state machine near a game's size limit, and random moves on it.

use fastrand::Rng;
use serde_json::{Value, json};

const STATES: usize = 40;
const EVENTS: usize = 12;

pub struct Machine([[Option<usize>; EVENTS]; STATES]);

impl Machine {
    pub fn random() -> Machine {
        let mut random = Rng::with_seed(1);
        Machine(std::array::from_fn(|state| {
            std::array::from_fn(|event| {
                if event == 0 {
                    Some((state + 1) % STATES)
                } else {
                    random.bool().then(|| random.usize(..STATES))
                }
            })
        }))
    }

    pub fn text(&self) -> String {
        let cells = (0..STATES).flat_map(|state| (0..EVENTS).map(move |event| (state, event)));
        let lines = cells.filter_map(|(state, event)| {
            Some(format!("s{state} --> s{} : e{event}\n", self.0[state][event]?))
        });
        "stateDiagram-v2\n[*] --> s0\n".to_string() + &lines.collect::<String>()
    }

    /// Two edits, since a thousand players would soon have made every mutant of one.
    pub fn attack(&self, random: &mut Rng) -> Value {
        let edits = [0, 1].map(|_| {
            let (state, event) = (random.usize(..STATES), random.usize(..EVENTS));
            let (name, target) = (format!("e{event}"), (self.0[state][event].unwrap_or(0) + random.usize(1..STATES)) % STATES);
            let mut edit = json!({ "kind": "add-transition", "owner": "", "state": format!("s{state}"), "event": name, "target": format!("s{target}") });
            if self.0[state][event].is_some() {
                (edit["kind"], edit["new_event"]) = ("change-transition".into(), name.into());
            }
            edit
        });
        json!({ "kind": "attack", "edits": edits })
    }

    pub fn test(&self, random: &mut Rng) -> Value {
        let (mut state, mut steps, length) = (0, Vec::new(), random.usize(4..12));
        while steps.len() < length {
            let event = random.usize(..EVENTS);
            if let Some(target) = self.0[state][event] {
                state = target;
                steps.push(format!("e{event}"));
            }
        }
        let last = random.usize(..EVENTS);
        let outcome = self.0[state][last].map_or("error".into(), |target| format!("s{target}"));
        json!({ "kind": "defend", "test": format!("{}, e{last} => {outcome}", steps.join(", ")) })
    }
}
