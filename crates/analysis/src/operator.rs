//! Operators as users meet them: described, and chosen by name.

use mutineer_syntax::Diagnostic;
use mutineer_syntax::names::nearest;
use serde::Serialize;

/// One kind of small fault.
#[derive(Debug, Serialize)]
pub struct Operator {
    pub name: &'static str,
    /// The mistake that it imitates, in a line.
    pub summary: &'static str,
    /// Which mutants it makes.
    pub rule: &'static str,
    /// What a test must do to kill them.
    pub to_kill: &'static str,
    /// A piece of a subject, and the same piece in a mutant.
    pub before: &'static str,
    pub after: &'static str,
}

impl Operator {
    /// The position of the operator called `name`, in any letter case.
    pub fn find(operators: &[&Operator], name: &str) -> Result<usize, Diagnostic> {
        let names = operators.iter().map(|operator| operator.name);
        names.clone().position(|known| known.eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            Diagnostic::error(format!("there is no operator `{name}`")).hint(format!(
                "did you mean `{}`? `mutineer explain` lists them all",
                nearest(name, names).unwrap_or_default()
            ))
        })
    }
}

/// Some of a subject's operators, by their positions in its list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OperatorSet(u128);

impl OperatorSet {
    pub const ALL: OperatorSet = OperatorSet(u128::MAX);
    pub const NONE: OperatorSet = OperatorSet(0);

    /// The operators with these names. No name, or `all`, chooses every one.
    pub fn named(operators: &[&Operator], names: &[String]) -> Result<Self, Diagnostic> {
        if names.is_empty() || names.iter().any(|name| name.eq_ignore_ascii_case("all")) {
            return Ok(Self::ALL);
        }
        names.iter().try_fold(Self::NONE, |set, name| {
            Ok(OperatorSet(set.0 | 1 << Operator::find(operators, name)?))
        })
    }

    pub fn contains(self, operator: usize) -> bool {
        self.0 >> operator & 1 == 1
    }
}
