//! The elements of a model, with their names resolved.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use mutineer_syntax::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::declaration::Header;
use crate::ocl::ast::Name;
use crate::value::Shape;
use crate::{Origin, Type, Value};

macro_rules! ids {
    ($($id:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(u32);

        impl $id {
            pub fn new(index: usize) -> Self {
                $id(index as u32)
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids!(EnumerationId, ClassId, AttributeId, OperationId, AssociationId, InvariantId, BodyId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Element {
    Enumeration(EnumerationId),
    Class(ClassId),
    Attribute(AttributeId),
    Operation(OperationId),
    Association(AssociationId),
}

macro_rules! with_header {
    ($($element:ident),*) => {$(
        impl Deref for $element {
            type Target = Header;

            fn deref(&self) -> &Header {
                &self.header
            }
        }
    )*};
}

with_header!(Class, Attribute, Operation, Association);

#[derive(Clone, Debug)]
pub struct Enumeration {
    pub name: Name,
    pub unit: usize,
    pub literals: Vec<Name>,
    pub origin: Origin,
}

/// A class, an association class or a data type.
#[derive(Clone, Debug, Default)]
pub struct Class {
    pub header: Header,
    pub unit: usize,
    pub is_abstract: bool,
    /// The parts of its values, if it is a data type.
    pub shape: Option<Arc<Shape>>,
    pub association: Option<AssociationId>,
    pub parents: Vec<ClassId>,
    /// The class and all that it inherits from, each before its own parents.
    pub ancestors: Vec<ClassId>,
    /// The class and all that inherit from it.
    pub descendants: Vec<ClassId>,
    /// Its own, without the inherited ones.
    pub attributes: Vec<AttributeId>,
    pub operations: Vec<OperationId>,
    pub protocols: Vec<usize>,
    pub(crate) members: FxHashMap<SmolStr, Members>,
    pub(crate) invariant_names: FxHashSet<SmolStr>,
    /// The ends that a new object links to at once: association, and the end with the expression.
    pub(crate) initial_ends: Vec<(AssociationId, usize)>,
}

/// What one class itself declares under one name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Members {
    pub attribute: Option<AttributeId>,
    pub operation: Option<OperationId>,
    pub roles: Vec<Role>,
}

/// A way along an association. A missing end stands for the association class itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Role {
    pub association: AssociationId,
    pub from: Option<usize>,
    pub to: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub header: Header,
    pub class: ClassId,
    pub ty: Type,
    /// The attribute under which its values are stored: itself, unless some class inherits
    /// another of the same name too, with which it is then one.
    pub cell: AttributeId,
    pub initial: Option<BodyId>,
    pub derivation: Option<BodyId>,
    pub default: Value,
    pub multiplicity: Option<Multiplicity>,
}

impl Attribute {
    pub(crate) fn plain(header: Header, class: ClassId, ty: Type, cell: AttributeId) -> Self {
        Attribute {
            header,
            class,
            ty,
            cell,
            initial: None,
            derivation: None,
            default: Value::Null,
            multiplicity: None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Operation {
    pub header: Header,
    pub class: ClassId,
    pub parameters: Vec<(Name, Type)>,
    pub result: Option<Type>,
    pub body: Option<BodyId>,
    /// Whether its body is a statement.
    pub changes_state: bool,
    pub is_constructor: bool,
    pub is_overridden: bool,
    pub preconditions: Vec<Condition>,
    pub postconditions: Vec<Condition>,
}

#[derive(Clone, Debug)]
pub struct Condition {
    pub name: SmolStr,
    pub span: Span,
    pub body: BodyId,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Ownership {
    #[default]
    None,
    /// The first end is the whole, and its parts may be shared.
    Aggregation,
    Composition,
}

/// How an event that creates an object links it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Dependency {
    /// To the object that a pointer names.
    #[default]
    Given,
    /// Without a pointer, to the oldest master that has room.
    Implicit,
    /// Not at all, though a pointer is accepted.
    Unchecked,
}

impl Dependency {
    /// The word that marks it in a file.
    pub fn name(self) -> &'static str {
        ["given", "implicit", "unchecked"][self as usize]
    }

    pub fn named(word: &str) -> Option<Dependency> {
        [Dependency::Given, Dependency::Implicit, Dependency::Unchecked]
            .into_iter()
            .find(|mark| mark.name().eq_ignore_ascii_case(word.trim()))
    }
}

#[derive(Clone, Debug)]
pub struct Association {
    pub header: Header,
    pub unit: usize,
    pub ownership: Ownership,
    pub dependency: Dependency,
    pub class: Option<ClassId>,
    pub ends: Vec<End>,
    /// The associations whose links count as this one's: itself unless it is a union, and those
    /// that specialise it, redefine it, or make up its union.
    pub(crate) contributors: Vec<Related>,
    /// Those that it subsets or redefines directly.
    pub(crate) subsets: Vec<Related>,
    pub(crate) redefines: Vec<Related>,
}

/// Another association, whose two ends may stand the other way round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Related {
    pub association: AssociationId,
    pub flipped: bool,
}

impl Related {
    pub fn end(self, end: usize) -> usize {
        if self.flipped { 1 - end } else { end }
    }
}

impl Association {
    pub fn is_union(&self) -> bool {
        self.ends.iter().any(|end| end.is_union)
    }

    /// The end whose objects are computed, and its expression.
    pub fn derivation(&self) -> Option<(usize, BodyId)> {
        self.ends.iter().enumerate().find_map(|(index, end)| Some((index, end.derivation?)))
    }

    /// Whether its links are stored, and are pairs that carry nothing else.
    pub fn is_plain(&self) -> bool {
        self.ends.len() == 2
            && self.class.is_none()
            && !self.is_qualified()
            && !self.is_union()
            && self.derivation().is_none()
    }

    /// The end of multiplicity exactly 1, on which the other depends; of two such, the first.
    pub fn master(&self) -> Option<usize> {
        self.ends.iter().position(|end| end.multiplicity.is_one()).filter(|_| self.is_plain())
    }

    /// Whether it subsets or redefines another, or is a union.
    pub fn is_refinement(&self) -> bool {
        self.is_union() || !self.subsets.is_empty() || !self.redefines.is_empty()
    }

    pub fn is_qualified(&self) -> bool {
        self.ends.iter().any(|end| !end.qualifiers.is_empty())
    }
}

#[derive(Clone, Debug)]
pub struct End {
    pub span: Span,
    pub class: ClassId,
    pub role: Name,
    pub multiplicity: Multiplicity,
    pub is_ordered: bool,
    pub repeats: bool,
    pub is_hidden: bool,
    pub origin: Origin,
    pub is_union: bool,
    /// The keys that select among the objects at the other end.
    pub qualifiers: Vec<(Name, Type)>,
    pub derivation: Option<BodyId>,
    pub initial: Option<BodyId>,
}

/// Ranges of allowed counts; `None` is `*`.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Multiplicity(pub Vec<(u32, Option<u32>)>);

impl Multiplicity {
    pub fn between(least: u32, most: Option<u32>) -> Self {
        Multiplicity(vec![(least, most)])
    }

    pub fn least(&self) -> u32 {
        self.0.iter().map(|&(least, _)| least).min().unwrap_or(0)
    }

    pub fn most(&self) -> Option<u32> {
        self.0.iter().try_fold(0, |highest, &(_, most)| Some(most?.max(highest)))
    }

    pub fn is_one(&self) -> bool {
        (self.least(), self.most()) == (1, Some(1))
    }

    pub fn allows(&self, count: usize) -> bool {
        self.0.iter().any(|&(least, most)| {
            count >= least as usize && most.is_none_or(|most| count <= most as usize)
        })
    }

    pub fn allows_any(&self) -> bool {
        self.0.contains(&(0, None))
    }

    pub fn is_many(&self) -> bool {
        self.0.iter().any(|&(_, most)| most.is_none_or(|most| most > 1))
    }
}

impl fmt::Display for Multiplicity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ranges = self.0.iter().map(|range| match *range {
            (0, None) => "*".to_string(),
            (least, None) => format!("{least}..*"),
            (least, Some(most)) if least == most => least.to_string(),
            (least, Some(most)) => format!("{least}..{most}"),
        });
        f.write_str(&ranges.collect::<Vec<_>>().join(","))
    }
}

#[derive(Clone, Debug)]
pub struct Invariant {
    pub name: SmolStr,
    pub span: Span,
    pub unit: usize,
    pub class: ClassId,
    pub is_existential: bool,
    pub body: BodyId,
}

#[derive(Clone, Debug)]
pub struct Protocol {
    pub name: Name,
    /// The hidden attribute that holds an object's state, so that the journal covers it.
    pub(crate) attribute: AttributeId,
    /// Each with its invariant.
    pub states: Vec<(Name, Option<BodyId>)>,
    pub first_state: usize,
    pub transitions: Vec<ProtocolTransition>,
}

#[derive(Clone, Debug)]
pub struct ProtocolTransition {
    pub source: usize,
    pub target: usize,
    pub trigger: SmolStr,
    pub guard: Option<BodyId>,
    pub postcondition: Option<BodyId>,
}
