//! The compiled model. It is immutable and shared; a variant of it recompiles only what changed.

mod associations;
mod classes;
mod constraints;
mod declare;
mod edit;
mod elements;
mod schema;
mod types;
mod unenforced;

use std::sync::Arc;

use mutineer_syntax::{Diagnostic, Diagnostics, Source};

use self::declare::Declarer;
pub use self::edit::{Change, Edit, Target};
pub use self::elements::*;
pub use self::schema::{Namespace, Schema, default_role, unknown};
pub use self::types::Type;
use crate::Dialect;
use crate::compile::{Compiled, compile_body};
pub use crate::compile::{Meanings, Node, Operator};
use crate::declaration::{self, Syntax, Unit};
use crate::ocl::ast::Name;

/// An expression or a statement of the model.
#[derive(Clone, Debug)]
pub struct Body {
    pub owner: Owner,
    /// The unit whose names it sees.
    pub unit: usize,
    pub source: Source,
    /// Names for the owner's objects or parameters, where the body gives its own.
    pub variables: Vec<Name>,
    pub syntax: Syntax,
}

/// What a body is for, which fixes its variables and its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// An invariant of a class, or of one of its protocol's states.
    Invariant(ClassId),
    /// The derived or initial value of an attribute.
    Attribute(AttributeId),
    /// The derived or initial objects at an end.
    End(AssociationId, usize),
    Operation(OperationId),
    /// A precondition, or a protocol's guard.
    Before(OperationId),
    /// A postcondition, of an operation or of a protocol's transition.
    After(OperationId),
}

#[derive(Clone)]
pub struct Model {
    schema: Arc<Schema>,
    bodies: Arc<Vec<Arc<Body>>>,
    code: Arc<Vec<Arc<Compiled>>>,
    declared: Arc<Declared>,
}

/// What a model was compiled from, for the variants that change its structure.
#[derive(Clone, Default)]
struct Declared {
    units: Vec<Unit>,
    extras: Vec<(Source, Vec<declaration::Invariant>)>,
}

impl Model {
    /// The last unit is the model's own file, and the others are what it imports. `None` if there
    /// are errors; they, and any warnings, go to `diagnostics`.
    pub fn compile(
        dialect: Dialect,
        units: Vec<Unit>,
        diagnostics: &mut Diagnostics,
    ) -> Option<Model> {
        let empty = Model::empty(dialect);
        let mut declarer = Declarer::new(Schema::new(dialect), &empty, diagnostics);
        declarer.is_lenient = dialect == Dialect::Standard;
        declarer.declare(units.clone());
        Some(Model {
            declared: Arc::new(Declared { units, extras: Vec::new() }),
            ..declarer.finish()?
        })
    }

    /// A model without classes.
    pub fn empty(dialect: Dialect) -> Model {
        Model {
            schema: Arc::new(Schema::new(dialect)),
            bodies: Arc::default(),
            code: Arc::default(),
            declared: Arc::default(),
        }
    }

    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    pub fn body(&self, body: BodyId) -> &Body {
        &self.bodies[body.index()]
    }

    pub fn body_ids(&self) -> impl Iterator<Item = BodyId> + use<> {
        (0..self.bodies.len()).map(BodyId::new)
    }

    /// Whether a body compiled, with all that it needs.
    pub fn is_enforced(&self, body: BodyId) -> bool {
        self.code(body).is_usable
    }

    pub fn unenforced_invariants(&self) -> impl Iterator<Item = InvariantId> {
        self.schema.invariant_ids().filter(|&id| !self.is_enforced(self.schema[id].body))
    }

    pub(crate) fn code(&self, body: BodyId) -> &Compiled {
        &self.code[body.index()]
    }

    /// The model with further invariants, which are written in `source`.
    pub fn with_invariants(
        &self,
        source: &Source,
        invariants: Vec<declaration::Invariant>,
        diagnostics: &mut Diagnostics,
    ) -> Option<Model> {
        let mut declarer = Declarer::new((*self.schema).clone(), self, diagnostics);
        declarer.declare_extra(source, invariants.clone());
        let mut declared = (*self.declared).clone();
        declared.extras.push((source.clone(), invariants));
        Some(Model { declared: Arc::new(declared), ..declarer.finish()? })
    }

    /// The model with one body changed. Calls go by id, so nothing else is compiled again.
    pub fn with_body(
        &self,
        id: BodyId,
        change: impl FnOnce(&mut Body),
    ) -> Result<Model, Diagnostic> {
        let (mut model, mut body) = (self.clone(), self.body(id).clone());
        change(&mut body);
        Arc::make_mut(&mut model.code)[id.index()] =
            Arc::new(compile_body(&self.schema, &body, None)?.0);
        Arc::make_mut(&mut model.bodies)[id.index()] = Arc::new(body);
        Ok(model)
    }

    /// The model with one element changed. Only the bodies that use it are compiled again.
    pub fn with_element(
        &self,
        element: Element,
        change: impl FnOnce(&mut Schema),
    ) -> Result<Model, Diagnostic> {
        let mut model = self.clone();
        change(Arc::make_mut(&mut model.schema));
        for id in self.dependants(element) {
            Arc::make_mut(&mut model.code)[id.index()] =
                Arc::new(compile_body(&model.schema, self.body(id), None)?.0);
        }
        Ok(model)
    }

    /// What the type checker found for each expression in a body, by the expression's id.
    pub fn meanings(&self, id: BodyId) -> Meanings {
        let mut meanings = Meanings::default();
        _ = compile_body(&self.schema, self.body(id), Some(&mut meanings));
        meanings
    }

    /// The elements that a body names.
    pub fn uses(&self, id: BodyId) -> &[Element] {
        &self.code(id).uses
    }

    /// The declarations of the model's own file.
    pub fn unit(&self) -> Option<&Unit> {
        self.declared.units.last()
    }

    /// The bodies whose meaning rests on an element's declaration.
    pub fn dependants(&self, element: Element) -> impl Iterator<Item = BodyId> {
        (0..self.code.len())
            .filter(move |&index| self.code[index].uses.contains(&element))
            .map(BodyId::new)
    }
}
