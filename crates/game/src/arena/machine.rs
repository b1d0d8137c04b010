//! A state machine in play. Tests may name states, so equivalence is decided with states observed.

use std::collections::BTreeSet;

use mutineer_diagram::Node;
use mutineer_state_machines::{self as machines, Kind, Machine, Observe, Suite, difference};
use mutineer_syntax::notation::quote;
use mutineer_syntax::{Diagnostic, Diagnostics, Source};

use super::transitions::{Cell, Effect, Table};
use super::{Changes, Reading, Runnable, affordable, too_large, unchanged, unknown};
use crate::board::Form;
use crate::replay::Frame;
use crate::{Board, Edit, Tested};

const MOST_STATES: usize = 60;
const MOST_EVENTS: usize = 60;
const MOST_TRANSITIONS: usize = 300;

pub(super) struct Machines {
    pub machine: Machine,
    table: Table,
}

impl Machines {
    pub fn new(machine: Machine) -> Result<Self, Diagnostic> {
        too_large(machine.states().len(), MOST_STATES, "state")?;
        too_large(machine.event_count(), MOST_EVENTS, "event")?;
        too_large(machine.transitions().count(), MOST_TRANSITIONS, "transition")?;
        let table = Table {
            owner: String::new(),
            states: machine.states().iter().map(|state| state.name.clone()).collect(),
            events: (0..machine.event_count()).map(|id| machine.event_name(id).into()).collect(),
            outputs: (0..machine.output_count()).map(|id| machine.output_name(id).into()).collect(),
            cells: machine
                .transitions()
                .map(|own| ((own.state, own.event), (own.target, own.output)))
                .collect(),
        };
        Ok(Machines { machine, table })
    }

    pub fn board(&self) -> Board {
        let (machine, table) = (&self.machine, &self.table);
        let output = |state| machine.state_output(state).map(|id| table.outputs[id].clone());
        let nodes = machine.states().iter().enumerate().map(|(index, state)| Node {
            name: state.name.clone(),
            detail: output(index).map(|name| format!("/ {name}")),
            double_border: state.is_final,
            place: state.place,
            ..Node::default()
        });
        let mut sheet = table.sheet(nodes.collect(), machine.start());
        sheet.shapes.iter_mut().enumerate().for_each(|(state, shape)| shape.output = output(state));
        let outputs = table
            .outputs
            .iter()
            .map(|name| Form::plain("Outputs", name, format!("/{}", quote(name))));
        let states = table
            .states
            .iter()
            .map(|name| Form::plain("Ends in", name, format!(" => {}", quote(name))));
        Board {
            about: machine.about(),
            tested: Tested::AsMachine,
            sheets: vec![sheet],
            constraints: Vec::new(),
            steps: table
                .events
                .iter()
                .map(|name| Form::plain("Events", name, quote(name).into()))
                .collect(),
            outcomes: outputs
                .chain(states)
                .chain([Form::plain("Is refused", "error", " => error".into())])
                .collect(),
        }
    }

    pub fn variant(&self, edits: &[Edit], changes: &mut Changes) -> Result<Machine, Diagnostic> {
        let (machine, table, mut own) = (&self.machine, &self.table, Vec::new());
        for edit in edits.iter().filter(|edit| edit.machine() != Some("")) {
            let (Edit::ChangeOutput { state: name, output }, Kind::Moore) = (edit, machine.kind())
            else {
                return Err(unknown("element for", "this edit"));
            };
            if machine.state_output(table.state(name)?) == Some(table.output(output)?) {
                return Err(unchanged(name));
            }
            own.push(machines::Edit::ChangeStateOutput {
                state: table.state(name)?,
                to: table.output(output)?,
            });
            changes.note(format!("`{name}` outputs `{output}`"), Some(name.clone()));
        }
        for ((state, event), effect) in table.changed(edits, changes)? {
            own.extend(
                machine.transition(state, event).map(|_| machines::Edit::Remove { state, event }),
            );
            own.extend(effect.map(|(target, output)| machines::Edit::Add {
                state,
                event,
                target,
                output,
            }));
        }
        let variant = machine.edited(&own)?;
        for (cell, by_output_alone) in self.partings(&variant) {
            changes.likeness.push(format!("{cell:?}{by_output_alone}"));
            changes.sites.push(table.cell_place(cell));
        }
        changes.witness =
            difference(machine, &variant, Observe::States).map(|found| found.tests[0].clone());
        changes.is_equivalent = changes.witness.is_none();
        Ok(variant)
    }

    /// The cells at which a variant can first be seen to differ, and whether only by an output.
    fn partings(&self, variant: &Machine) -> BTreeSet<(Cell, bool)> {
        let seen = |machine: &Machine, (state, event): Cell| {
            machine
                .transition(state, event)
                .map(|own| (own.target, own.output.or(machine.state_output(own.target))))
        };
        let (mut found, mut reached, mut next) = (BTreeSet::new(), vec![self.machine.start()], 0);
        while let Some(&state) = reached.get(next) {
            next += 1;
            for cell in (0..self.table.events.len()).map(|event| (state, event)) {
                match [&self.machine, variant].map(|machine| seen(machine, cell)) {
                    [ours, theirs] if ours != theirs => {
                        _ = found.insert((cell, ours.map(|own| own.0) == theirs.map(|own| own.0)))
                    }
                    [Some((target, _)), _] if !reached.contains(&target) => reached.push(target),
                    _ => {}
                }
            }
        }
        found
    }

    /// One fault for each refused event, and a few for each transition.
    pub fn catalogue(&self, random: &mut fastrand::Rng) -> Vec<Vec<Edit>> {
        let (table, mut all) = (&self.table, Vec::new());
        let (states, outputs) = (table.states.len(), table.outputs.len());
        let mut add = |cell, effect: Effect| all.push(vec![table.edit(cell, effect)]);
        for cell in
            (0..states).flat_map(|state| (0..table.events.len()).map(move |event| (state, event)))
        {
            let other = |random: &mut fastrand::Rng, own, count: usize| {
                (own + random.usize(1..count.max(2))) % count
            };
            match table.cells.get(&cell) {
                Some(&(target, output)) => {
                    add(
                        cell,
                        (random.u8(..4) > 0).then(|| (other(random, target, states), output)),
                    );
                    output.into_iter().for_each(|own| {
                        add(cell, Some((target, Some(other(random, own, outputs)))))
                    });
                }
                None => {
                    let target = other(random, self.machine.start(), states);
                    add(
                        cell,
                        Some((
                            target,
                            (self.machine.kind() == Kind::Mealy).then(|| random.usize(..outputs)),
                        )),
                    );
                }
            }
        }
        all
    }

    pub fn read(&self, source: &Source, most: u32) -> Result<Reading, Diagnostics> {
        let (mut suite, mut diagnostics) = (Suite::default(), Diagnostics::default());
        suite.read(&self.machine, source, &mut diagnostics);
        diagnostics.or_value(())?;
        let test = super::only(suite.tests().to_vec())?;
        let (mut state, mut covers) = (Some(self.machine.start()), Vec::new());
        for event in test.events() {
            covers.extend(state.map(|state| self.table.cell_place((state, event))));
            state = state.and_then(|state| Some(self.machine.transition(state, event)?.target));
        }
        let failure = suite.failure(0, &self.machine).map(|own| {
            let refusal = own.hint.as_ref().filter(|hint| hint.contains(" is refused: "));
            own.message.clone()
                + &refusal
                    .map(|hint| format!(" ({hint}, and a refusal ends the run)"))
                    .unwrap_or_default()
        });
        let steps = affordable(test.events().len(), most)?;
        let spelt = test.spell(&self.machine);
        Ok(Reading { spelt, steps, covers, failure, runnable: Runnable::Events(test) })
    }

    /// Up to the step at which the test fails, if it does.
    pub fn frames(&self, test: &machines::Test, machine: &Machine) -> Vec<Frame> {
        let (table, texts, fails_after) =
            (&self.table, test.spell(&self.machine), test.fails_after(machine));
        let frame = |taken: usize, step: &str, seen: String, places| Frame {
            step: step.into(),
            seen,
            holds: fails_after != Some(taken),
            places,
            objects: Vec::new(),
        };
        let (mut state, skipped) = (Some(machine.start()), texts.len() - test.events().len());
        let start = table.state_place(machine.start());
        let mut frames =
            vec![frame(0, if skipped > 0 { &texts[0] } else { "" }, start.clone(), vec![start])];
        for (index, event) in test.events().enumerate().take(fails_after.unwrap_or(usize::MAX)) {
            let taken = state.and_then(|state| machine.transition(state, event));
            let (seen, places) = match taken {
                Some(own) => {
                    let output = own
                        .output
                        .or(machine.state_output(own.target))
                        .map(|id| format!(" / {}", table.outputs[id]));
                    let target = table.state_place(own.target);
                    (
                        target.clone() + &output.unwrap_or_default(),
                        vec![target, table.cell_place((own.state, event))],
                    )
                }
                None => {
                    ("error".into(), Vec::from_iter(state.map(|state| table.state_place(state))))
                }
            };
            frames.push(frame(index + 1, &texts[skipped + index], seen, places));
            state = taken.map(|own| own.target);
        }
        frames
    }

    /// The same events, with all that can be seen after each of them expected.
    pub fn fully_checked(&self, test: &machines::Test) -> String {
        let (machine, mut state) = (&self.machine, Some(self.machine.start()));
        let steps = test.events().map(|event| {
            let (taken, name) = (
                state.and_then(|state| machine.transition(state, event)),
                quote(machine.event_name(event)),
            );
            state = taken.map(|own| own.target);
            taken.map_or(format!("{name} => error"), |own| {
                let output = own
                    .output
                    .or(machine.state_output(own.target))
                    .map(|id| format!("/{}", quote(machine.output_name(id))));
                format!(
                    "{name}{} => {}",
                    output.unwrap_or_default(),
                    quote(machine.state_name(own.target))
                )
            })
        });
        Vec::from_iter(steps).join("\n")
    }
}
