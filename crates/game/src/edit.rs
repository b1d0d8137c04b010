//! What an attacker can change. Edits go by names, so a stored one outlives an upgrade.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Each edit concerns the original model, so their order does not matter. An `owner` is the class
/// whose life cycle is meant, and is empty in a state machine.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Edit {
    AddTransition {
        owner: String,
        state: String,
        event: String,
        target: String,
        output: Option<String>,
    },
    ChangeTransition {
        owner: String,
        state: String,
        event: String,
        new_event: String,
        target: String,
        output: Option<String>,
    },
    RemoveTransition {
        owner: String,
        state: String,
        event: String,
    },
    /// Of a state in a Moore machine.
    ChangeOutput {
        state: String,
        output: String,
    },
    AddDependency {
        master: String,
        dependent: String,
    },
    /// Gives the dependent another master.
    RetargetDependency {
        association: String,
        master: String,
    },
    RemoveDependency {
        association: String,
    },
    ChangeMultiplicity {
        association: String,
        end: u32,
        bounds: String,
    },
    /// The owner is a class, or an operation as `Class::name`.
    ChangeParameter {
        owner: String,
        name: String,
        ty: String,
    },
    /// An empty text removes it.
    ChangeConstraint {
        name: String,
        text: String,
    },
}

impl Edit {
    /// Whose transitions it changes, if it changes any.
    pub(crate) fn machine(&self) -> Option<&str> {
        match self {
            Edit::AddTransition { owner, .. }
            | Edit::ChangeTransition { owner, .. }
            | Edit::RemoveTransition { owner, .. } => Some(owner),
            _ => None,
        }
    }
}
