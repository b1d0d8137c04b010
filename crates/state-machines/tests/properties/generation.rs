use fastrand::Rng;
use mutineer_analysis::{OperatorSet, Options, analyse};
use mutineer_state_machines::{
    Effort, Machine, Mutation, Observe, PlainTwin, PreparedSuite, Suite, Test, complete_suite,
    covering_suite,
};

use crate::random::{Blueprint, Shape, for_random_machines, random_tests, read_suite};

/// The tests as a file holds them.
pub fn spelt(machine: &Machine, tests: &[Test]) -> String {
    tests.iter().map(|test| test.spell(machine).join(", ") + "\n").collect()
}

fn survivors(mutation: &Mutation, text: &str) -> u64 {
    let suite = read_suite(mutation.machine(), text);
    assert!(suite.tests().iter().all(|test| test.passes(mutation.machine())), "{text}");
    analyse(&PlainTwin::new(mutation, &suite), Options::default()).summary.counts().survived
}

/// The search for a shorter suite takes a while, so only some cases run it.
fn some_effort(rng: &mut Rng) -> Effort<'static> {
    Effort { seed: rng.u64(..), level: u32::from(rng.u8(..6) == 0), ..Effort::default() }
}

#[test]
fn generated_tests_kill_what_the_given_ones_miss() {
    for_random_machines(300, |mutation, rng| {
        let machine = mutation.machine();
        let given = random_tests(machine, rng);
        let suite = read_suite(machine, &given);
        let tests =
            covering_suite(&PreparedSuite::new(mutation, &suite).unwrap(), some_effort(rng));
        assert_eq!(tests.is_empty(), survivors(mutation, &given) == 0);
        assert_eq!(survivors(mutation, &(given + &spelt(machine, &tests))), 0);
    });
}

#[test]
fn a_complete_suite_kills_every_mutant_too() {
    for_random_machines(150, |mutation, rng| {
        let machine = mutation.machine();
        let effort = Effort { level: 0, ..some_effort(rng) };
        let tests = complete_suite(mutation, machine.states().len(), effort).unwrap();
        assert_eq!(survivors(mutation, &spelt(machine, &tests)), 0);
    });
}

#[test]
fn effort_shortens_a_suite_and_leaves_nothing_alive() {
    let machine = Blueprint::random(&mut Rng::with_seed(1), Shape::Mealy, 14, 4, false).build();
    let mutation = Mutation::new(&machine, Observe::Outputs, OperatorSet::ALL).unwrap();
    let steps = |level| {
        let none = Suite::default();
        let given = PreparedSuite::new(&mutation, &none).unwrap();
        let tests = covering_suite(&given, Effort { level, ..Effort::default() });
        assert_eq!(survivors(&mutation, &spelt(&machine, &tests)), 0);
        tests.iter().map(|test| test.events().len()).sum::<usize>()
    };
    assert!(steps(1) < steps(0));
}
