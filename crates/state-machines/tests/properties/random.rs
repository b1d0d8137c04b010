//! Random machines and suites, and a plain description of a machine that tests can vary.

use fastrand::Rng;
use mutineer_analysis::OperatorSet;
use mutineer_state_machines::{Builder, Machine, Mutation, Observe, State, Suite, Transition};
use mutineer_syntax::{Diagnostics, Source, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Plain,
    SomeOutputs,
    Mealy,
    Moore,
    Acceptor,
}

pub const SHAPES: [Shape; 5] =
    [Shape::Plain, Shape::SomeOutputs, Shape::Mealy, Shape::Moore, Shape::Acceptor];

#[derive(Clone, Debug)]
pub struct Blueprint {
    pub shape: Shape,
    /// By state and event: the target, and the output where transitions have one.
    pub moves: Vec<Vec<Option<(usize, usize)>>>,
    /// Each state's output in a Moore machine; otherwise, 1 if it is final.
    pub marks: Vec<usize>,
    pub outputs: usize,
}

impl Blueprint {
    pub fn random(
        rng: &mut Rng,
        shape: Shape,
        states: usize,
        events: usize,
        partial: bool,
    ) -> Self {
        let outputs = 2;
        let mut entry =
            || (!partial || rng.u8(..4) > 0).then(|| (rng.usize(..states), rng.usize(..outputs)));
        let moves = (0..states).map(|_| (0..events).map(|_| entry()).collect()).collect();
        let mut marks: Vec<_> = (0..states).map(|_| rng.usize(..2)).collect();
        marks[rng.usize(..states)] = 1;
        Blueprint { shape, moves, marks, outputs }
    }

    pub fn build(&self) -> Machine {
        let mut builder = Builder::new(&Source::new("random", ""));
        if !matches!(self.shape, Shape::Plain | Shape::Acceptor) {
            (0..self.outputs).for_each(|output| _ = builder.output(&format!("o{output}")));
        }
        (0..self.moves[0].len()).for_each(|event| _ = builder.event(&format!("e{event}")));
        for (state, (row, &mark)) in self.moves.iter().zip(&self.marks).enumerate() {
            let output = (self.shape == Shape::Moore).then(|| format!("o{mark}"));
            builder.state(
                State { name: format!("s{state}"), is_final: mark == 1, ..State::default() },
                output.as_deref(),
            );
            for (event, entry) in row.iter().enumerate() {
                let Some((target, output)) = *entry else { continue };
                let has_output =
                    self.shape == Shape::Mealy || (self.shape == Shape::SomeOutputs && event > 0);
                builder.transition(
                    Transition { state, event, target, output: has_output.then_some(output) },
                    Span::default(),
                );
            }
        }
        builder.finish(0, self.shape == Shape::Acceptor, &mut Diagnostics::default()).unwrap()
    }
}

/// Calls `check` with machines of every shape, each under every way of observing it.
pub fn for_random_machines(seeds: u64, check: impl Fn(&Mutation, &mut Rng)) {
    for seed in 0..seeds {
        let mut rng = Rng::with_seed(seed);
        let (states, events, partial) = (rng.usize(1..8), rng.usize(1..4), rng.bool());
        let blueprint =
            Blueprint::random(&mut rng, SHAPES[seed as usize % 5], states, events, partial);
        let machine = blueprint.build();
        for observe in [Observe::States, Observe::Outputs, Observe::Acceptance] {
            println!("seed {seed}, observing {observe:?}: {blueprint:?}");
            check(&Mutation::new(&machine, observe, OperatorSet::ALL).unwrap(), &mut rng);
        }
    }
}

pub fn read_suite(machine: &Machine, text: &str) -> Suite {
    let (mut suite, mut diagnostics) = (Suite::default(), Diagnostics::default());
    suite.read(machine, &Source::new("random.tests", text), &mut diagnostics);
    assert!(!diagnostics.has_errors(), "{diagnostics}\n{text}");
    suite
}

/// Tests that pass on the machine, with every kind of expectation here and there.
pub fn random_tests(machine: &Machine, rng: &mut Rng) -> String {
    let mut text = String::new();
    for _ in 0..rng.usize(..6) {
        let mut state = Some(machine.start());
        let start = machine.state_output(machine.start()).filter(|_| rng.u8(..4) == 0);
        let mut steps =
            Vec::from_iter(start.map(|output| format!("/{}", machine.output_name(output))));
        for left in (0..rng.usize(1..10)).rev() {
            let event = rng.usize(..machine.event_count());
            let taken = state.and_then(|state| machine.transition(state, event));
            state = taken.map(|taken| taken.target);
            let mut step = machine.event_name(event).to_string();
            if let Some(taken) = taken.filter(|_| rng.bool()) {
                let output = taken.output.or(machine.state_output(taken.target));
                step +=
                    &format!("/\"{}\"", output.map_or("", |output| machine.output_name(output)));
            }
            let accepts = state.is_some_and(|state| machine.states()[state].is_final);
            match rng.u8(..if left == 0 && state.is_none() { 2 } else { 8 }) {
                0 => {
                    step +=
                        &format!(" => {}", state.map_or("error", |state| machine.state_name(state)))
                }
                1 => step += if accepts { " => accept" } else { " => reject" },
                _ => {}
            }
            steps.push(step);
        }
        text += &(steps.join(", ") + "\n");
    }
    text
}
