//! A test, step by step, on the model and perhaps beside it on a mutant.

use serde::Serialize;
use utoipa::ToSchema;

use crate::{Arena, Mutant, Trial};

/// What is seen after a step. The first frame is the start.
#[derive(Default, Serialize, ToSchema)]
pub struct Frame {
    pub step: String,
    pub seen: String,
    /// Whether that is what the test expects.
    pub holds: bool,
    pub places: Vec<String>,
    pub objects: Vec<String>,
}

/// Each side has a frame for each step, up to the first at which the test fails on either.
#[derive(Serialize, ToSchema)]
pub struct Replay {
    pub test: String,
    pub model: Vec<Frame>,
    pub mutant: Option<Vec<Frame>>,
}

impl Replay {
    pub(crate) fn of(arena: &Arena, trial: &Trial, mutant: Option<&Mutant>) -> Replay {
        let (mut model, mutant) =
            (arena.frames(trial, None), mutant.map(|own| arena.frames(trial, Some(own))));
        model.truncate(mutant.as_ref().map_or(usize::MAX, Vec::len));
        Replay { test: trial.text.clone(), model, mutant }
    }
}
