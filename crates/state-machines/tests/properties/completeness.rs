//! The guarantee of a complete suite, proved by exhaustion on small machines.

use fastrand::Rng;
use mutineer_analysis::OperatorSet;
use mutineer_state_machines::{
    Effort, Machine, Mutation, Observe, PreparedSuite, Suite, Test, complete_suite, covering_suite,
    difference, lint,
};

use crate::generation::spelt;
use crate::random::{Blueprint, Shape, read_suite};
use crate::rivals::faulty_rival_passes;

const EVENTS: usize = 2;

/// Every machine of a shape with this many states, two events and two outputs. Those with fewer
/// states are among them, as machines with states out of reach.
fn every_machine(shape: Shape, states: usize, partial: bool) -> Vec<Machine> {
    let outputs = if shape == Shape::Mealy { 2 } else { 1 };
    let mut entries: Vec<_> =
        (0..states * outputs).map(|at| Some((at % states, at / states))).collect();
    entries.extend(partial.then_some(None));
    let markings = if matches!(shape, Shape::Moore | Shape::Acceptor) { 1 << states } else { 1 };
    let machines = (0..entries.len().pow((states * EVENTS) as u32) * markings).map(|mut number| {
        let mut digit = |base: usize| {
            let digit = number % base;
            number /= base;
            digit
        };
        let moves = (0..states)
            .map(|_| (0..EVENTS).map(|_| entries[digit(entries.len())]).collect())
            .collect();
        Blueprint { shape, moves, marks: (0..states).map(|_| digit(2)).collect(), outputs: 2 }
            .build()
    });
    machines.collect()
}

fn complete(machine: &Machine, observe: Observe, max_states: usize, seed: u64) -> Vec<Test> {
    let mutation = Mutation::new(machine, observe, OperatorSet::NONE).unwrap();
    let effort = Effort { seed, level: u32::from(seed.is_multiple_of(3)), ..Effort::default() };
    complete_suite(&mutation, max_states, effort).unwrap()
}

fn assert_exposes_every_rival(
    shape: Shape,
    observe: Observe,
    partial: bool,
    sizes: &[usize],
    max_states: usize,
) {
    let rivals = every_machine(shape, max_states, partial || shape == Shape::Acceptor);
    for seed in 0..36 {
        let states = sizes[seed as usize / 3 % sizes.len()];
        let blueprint =
            Blueprint::random(&mut Rng::with_seed(seed), shape, states, EVENTS, partial);
        let machine = blueprint.build();
        let suite =
            read_suite(&machine, &spelt(&machine, &complete(&machine, observe, max_states, seed)));
        let mut passing = rivals
            .iter()
            .filter(|rival| suite.tests().iter().all(|test| test.passes(rival)))
            .peekable();
        assert!(passing.peek().is_some(), "the machine itself is among the rivals: {blueprint:?}");
        for rival in passing {
            assert_eq!(difference(&machine, rival, observe), None, "seed {seed}: {blueprint:?}");
        }
    }
}

#[test]
fn no_faulty_mealy_machine_passes() {
    assert_exposes_every_rival(Shape::Mealy, Observe::Outputs, false, &[1, 2, 3], 3);
}

#[test]
fn no_faulty_mealy_machine_that_refuses_events_passes() {
    assert_exposes_every_rival(Shape::Mealy, Observe::Outputs, true, &[1, 2, 3], 3);
}

#[test]
fn no_faulty_moore_machine_passes() {
    assert_exposes_every_rival(Shape::Moore, Observe::Outputs, true, &[1, 2, 3], 3);
}

#[test]
fn no_faulty_acceptor_passes() {
    assert_exposes_every_rival(Shape::Acceptor, Observe::Acceptance, false, &[1, 2, 3], 3);
    assert_exposes_every_rival(Shape::Acceptor, Observe::Acceptance, true, &[1, 2, 3], 3);
}

#[test]
fn no_faulty_machine_without_outputs_passes() {
    assert_exposes_every_rival(Shape::Plain, Observe::States, true, &[3], 3);
    assert_exposes_every_rival(Shape::Plain, Observe::Outputs, true, &[1, 2, 3], 3);
}

fn words(tests: &[Test]) -> Vec<Vec<usize>> {
    tests.iter().map(|test| test.events().collect()).collect()
}

fn minimal_mealy_machines(states: usize, events: usize) -> impl Iterator<Item = (Blueprint, u64)> {
    let random = move |seed| {
        Blueprint::random(&mut Rng::with_seed(seed), Shape::Mealy, states, events, false)
    };
    let with_finals =
        |blueprint: Blueprint| Blueprint { marks: vec![1; blueprint.marks.len()], ..blueprint };
    (0..)
        .map(move |seed| (with_finals(random(seed)), seed))
        .filter(|(blueprint, _)| lint(&blueprint.build(), Observe::Outputs).is_empty())
}

#[test]
fn no_faulty_machine_passes_at_larger_sizes_and_with_extra_states() {
    for (states, events, extra, machines) in [
        (4, 2, 0, 30),
        (6, 3, 0, 20),
        (9, 2, 0, 10),
        (3, 2, 1, 30),
        (4, 2, 1, 15),
        (2, 2, 2, 15),
        (3, 2, 2, 4),
    ] {
        for (blueprint, seed) in minimal_mealy_machines(states, events).take(machines) {
            let tests = complete(&blueprint.build(), Observe::Outputs, states + extra, seed);
            assert!(
                !faulty_rival_passes(&blueprint, &words(&tests), states + extra),
                "seed {seed}: {blueprint:?}"
            );
        }
    }
}

#[test]
fn the_search_does_find_rivals_for_weaker_suites() {
    let (mut past_covering, mut past_one_state_fewer) = (0, 0);
    for (blueprint, seed) in minimal_mealy_machines(4, 2).take(10) {
        let (machine, none) = (blueprint.build(), Suite::default());
        let mutation = Mutation::new(&machine, Observe::Outputs, OperatorSet::ALL).unwrap();
        let covering =
            covering_suite(&PreparedSuite::new(&mutation, &none).unwrap(), Effort::default());
        past_covering += usize::from(faulty_rival_passes(&blueprint, &words(&covering), 4));
        let tests = complete(&machine, Observe::Outputs, 4, seed);
        past_one_state_fewer += usize::from(faulty_rival_passes(&blueprint, &words(&tests), 5));
    }
    assert!(
        past_covering >= 5 && past_one_state_fewer == 10,
        "{past_covering}, {past_one_state_fewer}"
    );
}
