//! Checks a state against its model, and says who breaks what, and why.

mod attributes;
mod explain;
mod invariants;
mod structure;
mod wholes;

use mutineer_syntax::{Diagnostic, Location};

pub(crate) use self::explain::explain;
use crate::ObjectId;

/// How many offenders a violation describes.
const EXAMPLES: usize = 3;

#[derive(Clone, Debug)]
pub struct Violation {
    /// `Class::invariant`, or `Association::role`.
    pub name: String,
    pub diagnostic: Diagnostic,
    /// Those that the notes name.
    pub objects: Vec<ObjectId>,
}

#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// Of multiplicities, compositions and subsets.
    pub structure: Vec<Violation>,
    pub invariants: Vec<Violation>,
}

impl Findings {
    pub fn all(&self) -> impl Iterator<Item = &Violation> {
        self.structure.iter().chain(&self.invariants)
    }

    /// As a test writes it: `valid`, or `violates` and the names.
    pub fn verdict(&self) -> String {
        if self.is_valid() {
            return "valid".to_string();
        }
        format!(
            "violates {}",
            Vec::from_iter(self.all().map(|violation| violation.name.as_str())).join(", ")
        )
    }

    pub fn is_valid(&self) -> bool {
        self.all().next().is_none()
    }
}

/// The offenders against one constraint: all are counted, and the first few are described.
#[derive(Default)]
struct Offenders {
    count: u64,
    notes: Vec<String>,
    objects: Vec<ObjectId>,
}

impl Offenders {
    fn add(&mut self, objects: &[ObjectId], describe: impl FnOnce() -> String) {
        self.count += 1;
        if self.count <= EXAMPLES as u64 {
            self.notes.push(describe());
            self.objects.extend(objects);
        }
    }

    fn into_violation(mut self, name: String, what: &str, location: Location) -> Option<Violation> {
        let more = self.count.saturating_sub(EXAMPLES as u64);
        self.notes.extend(
            (more > 0).then(|| format!("… and {} more", mutineer_syntax::wording::grouped(more))),
        );
        let diagnostic = Diagnostic::error(format!("the {what} `{name}` is violated"))
            .at(location)
            .notes(self.notes);
        (self.count > 0).then_some(Violation { name, diagnostic, objects: self.objects })
    }
}
