//! What evaluations share: their budget, their stack, and results that hold until the state changes.

use std::sync::Arc;

use mutineer_syntax::wording::grouped;
use mutineer_syntax::{Diagnostic, Location};
use rustc_hash::FxHashMap;

use super::navigate::DerivedLinks;
use crate::{AssociationId, Role, Value};

/// How much one command, query, or invariant on one object may take.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Passes of loops and iterators, and calls.
    pub steps: u64,
    /// Values put into collections. A change to the state counts as several.
    pub allocation: u64,
    /// The size of one value, with all that is nested in it. Sixteen bytes of text count as one.
    pub size: u64,
    /// Calls within calls.
    pub depth: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Limits { steps: 200_000_000, allocation: 200_000_000, size: 10_000_000, depth: 10_000 }
    }
}

const MAX_VALUE_DEPTH: u32 = 100;
const NESTING_FOR_EACH_CALL: u32 = 20;
/// A change stays in the journal, so it weighs more than a value that is soon dropped.
const COST_OF_A_CHANGE: u64 = 20;
const MOST_WARNINGS: usize = 20;

/// Why a command, a query or a check did not complete. Nothing of it stays in the state.
#[derive(Clone, Debug)]
pub enum Failure {
    /// It does not compile.
    Invalid(Diagnostic),
    /// The model does not allow it in this state.
    Refused(Diagnostic),
    /// It ran into one of the [`Limits`].
    Limit(Diagnostic),
}

impl Failure {
    pub fn diagnostic(&mut self) -> &mut Diagnostic {
        let (Failure::Invalid(diagnostic)
        | Failure::Refused(diagnostic)
        | Failure::Limit(diagnostic)) = self;
        diagnostic
    }

    pub fn into_diagnostic(self) -> Diagnostic {
        let (Failure::Invalid(diagnostic)
        | Failure::Refused(diagnostic)
        | Failure::Limit(diagnostic)) = self;
        diagnostic
    }

    pub(crate) fn refusal(message: impl Into<String>, hint: impl Into<String>) -> Failure {
        Failure::Refused(Diagnostic::error(message).hint(hint))
    }

    /// Gives it a place, unless it has one.
    pub(crate) fn or_at(mut self, location: impl FnOnce() -> Location) -> Failure {
        self.diagnostic().location.get_or_insert_with(location);
        self
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Failure {
        Failure::Invalid(diagnostic)
    }
}

pub(crate) type Outcome<T = Value> = Result<T, Failure>;

#[derive(Default)]
pub(crate) struct Workspace {
    pub limits: Limits,
    /// Whether nobody will read why a condition fails.
    pub is_quiet: bool,
    steps: u64,
    allocated: u64,
    depth: u32,
    /// How many nodes and statements are under way, in all calls.
    pub nesting: u32,
    /// The frames of all calls, and operands on their way.
    pub stack: Vec<Value>,
    /// By a node's address, and whether it was evaluated in the past.
    pub shared: FxHashMap<(usize, bool), Value>,
    pub derived: FxHashMap<(AssociationId, bool), Arc<DerivedLinks>>,
    pub deriving: Vec<(AssociationId, bool)>,
    /// The version of the state for which those hold.
    pub version: u64,
    /// While a query's conditions are checked, those of other queries are not.
    pub in_condition: bool,
    /// A role that should have led to one object and led to several, with their number.
    pub overfull: Option<(Role, usize)>,
    pub warnings: Vec<Diagnostic>,
    pub written: String,
}

#[cold]
fn exceeded(what: String, hint: &str) -> Failure {
    Failure::Limit(Diagnostic::error(format!("stopped at the limit of {what}")).hint(hint))
}

impl Workspace {
    /// Gives the next evaluation a whole budget.
    pub fn renew(&mut self) {
        (self.steps, self.allocated, self.depth, self.in_condition) = (0, 0, 0, false);
        self.overfull = None;
        self.stack.clear();
        self.deriving.clear();
    }

    pub fn forget(&mut self) {
        if !(self.shared.is_empty() && self.derived.is_empty()) {
            (self.shared, self.derived) = Default::default();
        }
    }

    pub fn warn(&mut self, warning: Diagnostic) {
        if self.warnings.len() < MOST_WARNINGS
            && self.warnings.iter().all(|known| known.message != warning.message)
        {
            self.warnings.push(warning);
        }
    }

    #[inline]
    pub fn step(&mut self, steps: u64) -> Outcome<()> {
        self.steps += steps;
        if self.steps > self.limits.steps {
            return Err(exceeded(
                format!("{} steps", grouped(self.limits.steps)),
                "a loop may never end",
            ));
        }
        Ok(())
    }

    #[inline]
    pub fn allocate(&mut self, values: u64) -> Outcome<()> {
        self.allocated = self.allocated.saturating_add(values);
        if self.allocated > self.limits.allocation {
            let what = format!(
                "{} values, or {} changes",
                grouped(self.limits.allocation),
                grouped(self.limits.allocation / COST_OF_A_CHANGE)
            );
            return Err(exceeded(
                what,
                "a loop may never end, or may copy a large collection each time round",
            ));
        }
        Ok(())
    }

    pub fn change(&mut self) -> Outcome<()> {
        self.allocate(COST_OF_A_CHANGE)
    }

    #[inline]
    pub fn require_size(&self, size: u64) -> Outcome<()> {
        if size > self.limits.size {
            return Err(exceeded(
                format!("{} items in one value", grouped(self.limits.size)),
                "a collection or a string grows too large",
            ));
        }
        Ok(())
    }

    /// A value that was just built, if it is within the limits.
    #[inline]
    pub fn admit(&mut self, value: Value) -> Outcome {
        self.allocate(
            value
                .as_collection()
                .map_or_else(|| value.extent().size, |built| built.items().len() as u64),
        )?;
        self.within_limits(value)
    }

    #[inline]
    pub fn within_limits(&self, value: Value) -> Outcome {
        let extent = value.extent();
        if extent.depth > MAX_VALUE_DEPTH {
            return Err(exceeded(
                format!("{MAX_VALUE_DEPTH} values within one another"),
                "a value is wrapped again and again",
            ));
        }
        self.require_size(extent.size).map(|()| value)
    }

    pub fn enter_call(&mut self) -> Outcome<()> {
        self.depth += 1;
        if self.depth > self.limits.depth {
            return Err(exceeded(
                format!("{} nested calls", grouped(self.limits.depth)),
                "a recursion may never end",
            ));
        }
        self.step(1)
    }

    /// Bounds the stack, which deep expressions in deep calls would otherwise fill.
    pub fn require_nesting(&self) -> Outcome<()> {
        let most = (self.limits.depth * NESTING_FOR_EACH_CALL).max(2 * crate::ocl::MAX_NESTING);
        if self.nesting > most {
            return Err(exceeded(
                format!("{} nested expressions", grouped(most)),
                "a recursion may never end",
            ));
        }
        Ok(())
    }

    pub fn leave_call(&mut self) {
        self.depth -= 1;
    }
}
