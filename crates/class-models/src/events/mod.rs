//! Events, which create, change and end objects. Any class model has `crY` and `endY`; a MERODE
//! model also declares its own, with the methods and life cycles through which they act.

mod arguments;
mod creation;
mod default;
mod lint;
mod propagation;
mod step;

use mutineer_syntax::Span;

pub use self::lint::lint_dependencies;
pub(crate) use self::propagation::life_states;
pub use self::propagation::{life_state, object_named};
pub use self::step::EventStep;
use crate::ocl::ast::Name;
use crate::{AssociationId, AttributeId, ClassId, ObjectId, Schema, State};

#[derive(Clone, Debug, Default)]
pub struct Behaviour {
    pub events: Vec<Event>,
    pub methods: Vec<Method>,
    pub life_cycles: Vec<LifeCycle>,
    pub path_constraints: Vec<PathConstraint>,
}

#[derive(Clone, Debug)]
pub struct Event {
    pub name: Name,
    /// Its methods, the owned one first.
    pub methods: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Create,
    Modify,
    End,
}

/// A class's part in an event.
#[derive(Clone, Debug)]
pub struct Method {
    pub name: Name,
    pub class: ClassId,
    pub event: usize,
    pub effect: Effect,
    /// For an acquired method, the dependency and the dependent's method that it comes through.
    pub via: Option<(AssociationId, usize)>,
}

#[derive(Clone, Debug)]
pub struct LifeCycle {
    pub class: ClassId,
    pub states: Vec<LifeState>,
    /// The state before creation.
    pub start: usize,
    pub transitions: Vec<LifeTransition>,
    /// Where an object's state is stored, once the model is compiled.
    pub cell: Option<AttributeId>,
}

#[derive(Clone, Debug)]
pub struct LifeState {
    pub name: Name,
    pub is_final: bool,
    pub place: Option<[f64; 2]>,
}

#[derive(Clone, Copy, Debug)]
pub struct LifeTransition {
    pub source: usize,
    pub method: usize,
    pub target: usize,
    pub span: Span,
}

/// A multiple-propagation constraint: several ways up from an object lead to one master, or to
/// different ones.
#[derive(Clone, Debug)]
pub struct PathConstraint {
    pub name: Name,
    pub class: ClassId,
    pub must_meet: bool,
    /// Dependencies, from the object upwards.
    pub paths: Vec<Vec<AssociationId>>,
}

/// The objects, and their masters at any remove.
pub fn with_masters(
    schema: &Schema,
    state: &State,
    objects: impl IntoIterator<Item = ObjectId>,
) -> Vec<ObjectId> {
    let (mut found, mut next): (indexmap::IndexSet<_, rustc_hash::FxBuildHasher>, _) =
        (objects.into_iter().collect(), 0);
    while let Some(&object) = found.get_index(next) {
        next += 1;
        for id in schema.association_ids() {
            found.extend(
                schema[id].master().into_iter().flat_map(|end| state.across(object, id, 1 - end)),
            );
        }
    }
    found.into_iter().collect()
}

impl Behaviour {
    pub fn life_cycle(&self, class: ClassId) -> Option<&LifeCycle> {
        self.life_cycles.iter().find(|life| life.class == class)
    }

    pub fn owned_method(&self, event: usize) -> Option<usize> {
        self.events[event]
            .methods
            .first()
            .copied()
            .filter(|&method| self.methods[method].via.is_none())
    }
}

impl LifeCycle {
    pub fn state_of(&self, state: &State, object: ObjectId) -> Option<usize> {
        Some(state.get(object, self.cell?).as_integer()? as usize)
    }

    pub fn next(&self, state: usize, method: usize) -> Option<usize> {
        self.transitions
            .iter()
            .find(|own| (own.source, own.method) == (state, method))
            .map(|own| own.target)
    }
}

impl PathConstraint {
    /// How an object breaks it. A path that lacks a link has no say.
    pub(crate) fn breach(
        &self,
        schema: &Schema,
        state: &State,
        object: ObjectId,
    ) -> Option<String> {
        let up =
            |object, &id: &AssociationId| state.across(object, id, 1 - schema[id].master()?).next();
        let mut tops: Vec<_> =
            self.paths.iter().filter_map(|path| path.iter().try_fold(object, up)).collect();
        tops.sort_unstable();
        let pair = tops.windows(2).find(|pair| (pair[0] == pair[1]) != self.must_meet)?;
        let [name, one, other] = [object, pair[0], pair[1]].map(|object| state.name_of(object));
        Some(match self.must_meet {
            true => format!(
                "the paths up from {name} must lead to one object, and lead to {one} and {other}"
            ),
            false => format!(
                "the paths up from {name} must lead to different objects, and both lead to {one}"
            ),
        })
    }
}
