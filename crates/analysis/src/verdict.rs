//! What became of a mutant, and the score of many.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Killed,
    Survived,
    /// Proved to behave as its subject does.
    Equivalent,
    /// Does not compile.
    Invalid,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Killed => "killed",
            Verdict::Survived => "survived",
            Verdict::Equivalent => "equivalent",
            Verdict::Invalid => "invalid",
        }
    }
}

/// Why a mutant has its verdict, where that is more than the verdict says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reason {
    NotReached,
    Unreachable,
    SameBehaviour,
    TypeCheck,
    Timeout,
    Crash,
    FailsBuild,
    Warning,
    SameCode,
}

impl Reason {
    pub fn text(self) -> &'static str {
        match self {
            Reason::NotReached => "no test reaches it",
            Reason::Unreachable => "no run can reach it",
            Reason::TypeCheck => "a test no longer type-checks",
            Reason::Timeout => "a test runs into a limit",
            Reason::Crash => "a test crashes",
            Reason::FailsBuild => "a step of the build fails",
            Reason::Warning => "a warning that the build treats as an error",
            Reason::SameCode => "it compiles to the same optimised code",
            Reason::SameBehaviour => "nothing that is observed changes",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub killed: u64,
    pub survived: u64,
    pub equivalent: u64,
    pub invalid: u64,
}

impl Counts {
    pub fn add(&mut self, verdict: Verdict, mutants: u64) {
        *match verdict {
            Verdict::Killed => &mut self.killed,
            Verdict::Survived => &mut self.survived,
            Verdict::Equivalent => &mut self.equivalent,
            Verdict::Invalid => &mut self.invalid,
        } += mutants;
    }

    pub fn total(&self) -> u64 {
        self.killable() + self.equivalent + self.invalid
    }

    pub fn killable(&self) -> u64 {
        self.killed + self.survived
    }

    /// Killed over killable; 1 when there is nothing to kill.
    pub fn score(&self) -> f64 {
        if self.survived == 0 { 1.0 } else { self.killed as f64 / self.killable() as f64 }
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        self.killed += other.killed;
        self.survived += other.survived;
        self.equivalent += other.equivalent;
        self.invalid += other.invalid;
    }
}
