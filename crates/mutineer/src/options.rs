//! The options that several commands share.

use clap::{Args, ValueEnum};
use mutineer_analysis::OperatorSet;
use mutineer_state_machines::{Machine, Mutation, OPERATORS, Observe};
use mutineer_syntax::Diagnostic;
use mutineer_syntax::wording::listed;

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// Print the result as one JSON document
    #[arg(long, global = true)]
    pub json: bool,
    /// The seed of random choices; equal input and seed give equal output
    #[arg(long, global = true, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// How many threads to use [default: one for each core]
    #[arg(long, short, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Seen {
    /// The state reached, any output, and refusals
    #[value(alias = "state")]
    States,
    /// Outputs and refusals
    #[value(alias = "output")]
    Outputs,
    /// Only whether a word is accepted
    Acceptance,
}

#[derive(Args)]
pub struct Observation {
    /// What a tester can see [default: outputs for a Mealy or Moore machine, acceptance for an
    /// acceptor, and else states]
    #[arg(long, value_name = "WHAT", ignore_case = true)]
    observe: Option<Seen>,
}

impl Observation {
    pub fn of(&self, machine: &Machine) -> Result<Observe, Diagnostic> {
        Observe::choose(machine, self.asked())
    }

    pub fn asked(&self) -> Option<Observe> {
        self.observe.map(|seen| match seen {
            Seen::States => Observe::States,
            Seen::Outputs => Observe::Outputs,
            Seen::Acceptance => Observe::Acceptance,
        })
    }
}

#[derive(Args)]
pub struct Mutating {
    /// Use only these operators, with commas between; `mutineer explain` lists them
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    operators: Vec<String>,
    #[command(flatten)]
    observation: Observation,
}

impl Mutating {
    /// The chosen operators as words to put before "mutant"; none if all are used.
    pub fn chosen(&self) -> String {
        match OperatorSet::named(&OPERATORS, &self.operators) {
            Ok(OperatorSet::ALL) => String::new(),
            _ => format!("{} ", listed(&self.operators, usize::MAX)),
        }
    }

    pub fn of<'m>(&self, machine: &'m Machine) -> Result<Mutation<'m>, Diagnostic> {
        let operators = OperatorSet::named(&OPERATORS, &self.operators)?;
        Mutation::new(machine, self.observation.of(machine)?, operators)
    }
}
