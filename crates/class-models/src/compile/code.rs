//! Compiled expressions and statements: trees in which every name is resolved.

use std::sync::Arc;

use mutineer_syntax::Span;
use smol_str::SmolStr;

use crate::library::Function;
use crate::value::Shape;
use crate::{AssociationId, AttributeId, ClassId, Element, Kind, OperationId, Role, Type, Value};

/// A variable's place in its frame.
pub type Slot = u32;

#[derive(Clone, Debug)]
pub struct Node {
    /// Those of the expression that it was compiled from.
    pub id: u32,
    pub span: Span,
    pub operator: Operator,
    pub operands: Vec<Node>,
    /// Whether the node itself, but not its operands, reads the state before the operation.
    pub at_pre: bool,
}

impl Node {
    /// The node and all below it.
    pub fn descendants(&self) -> impl Iterator<Item = &Node> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            waiting.pop().inspect(|node| waiting.extend(node.operands.iter().rev()))
        })
    }
}

#[derive(Clone, Debug)]
pub enum Operator {
    Constant(Value),
    Variable(Slot),
    /// The last read of a variable before it is replaced, which may take the value away.
    LastRead(Slot),
    ObjectNamed,
    Collection(Kind),
    Range,
    Record(Arc<Shape>),
    Part(SmolStr),
    Let(Slot),
    If,
    Logic(Connective),
    Compare(Comparison),
    Library(&'static Function),
    Attribute(AttributeId),
    /// The source and any qualifiers; without a kind it gives one object.
    Navigate(Role, Option<Kind>),
    /// An end of a link.
    LinkEnd(usize),
    Call(OperationId),
    Construct(OperationId),
    AllInstances(ClassId),
    AllLinks(AssociationId),
    TypeTest(TypeTest, Type),
    IsNew,
    /// Along every composition, from the end with this number.
    Composed(usize),
    /// A protocol's attribute and one of its states.
    InState(AttributeId, usize),
    /// The source, any accumulator's first value, and the body. The variables have the slots from
    /// the first one on, and an accumulator has the one after them.
    Iterate {
        kind: IteratorKind,
        first: Slot,
        variables: u32,
    },
    /// Its operand depends on no variable, so one evaluation serves until the state changes.
    Once,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connective {
    And,
    Or,
    Xor,
    Implies,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeTest {
    AsType,
    IsKindOf,
    IsTypeOf,
    SelectByKind,
    SelectByType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IteratorKind {
    ForAll,
    Exists,
    One,
    Any,
    Select,
    Reject,
    Collect,
    CollectNested,
    IsUnique,
    SortedBy,
    Closure,
    Iterate,
}

impl IteratorKind {
    pub(crate) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "forAll" => Self::ForAll,
            "exists" => Self::Exists,
            "one" => Self::One,
            "any" => Self::Any,
            "select" => Self::Select,
            "reject" => Self::Reject,
            "collect" => Self::Collect,
            "collectNested" => Self::CollectNested,
            "isUnique" => Self::IsUnique,
            "sortedBy" => Self::SortedBy,
            "closure" => Self::Closure,
            "iterate" => Self::Iterate,
            _ => return None,
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Action {
    pub span: Span,
    pub effect: Effect,
}

#[derive(Clone, Debug)]
pub(crate) enum Effect {
    /// Variables that start as null, and actions.
    Block(Vec<Slot>, Vec<Action>),
    Assign(Slot, Produce),
    Set(Node, AttributeId, Produce),
    Run(Produce),
    /// With what follows the text.
    Write(Node, &'static str),
    Destroy(Vec<Node>),
    Insert(AssociationId, Vec<Joiner>),
    Delete(AssociationId, Vec<Joiner>),
    If(Node, Box<Action>, Option<Box<Action>>),
    For(Slot, Node, Box<Action>),
    While(Node, Box<Action>),
}

#[derive(Clone, Debug)]
pub(crate) enum Produce {
    Value(Node),
    /// The receiver and the arguments.
    Call(OperationId, Vec<Node>),
    /// Any name, and the participants if it is a link too.
    New(ClassId, Option<Node>, Vec<Joiner>),
}

/// An object at one end of a link.
#[derive(Clone, Debug)]
pub(crate) struct Joiner {
    pub object: Produce,
    pub qualifiers: Vec<Node>,
}

#[derive(Clone, Debug)]
pub(crate) enum Code {
    Expression(Node),
    Action(Action),
}

#[derive(Clone, Debug)]
pub(crate) struct Compiled {
    pub code: Code,
    /// The size of its frame, which starts with `self`, the parameters and any `result`.
    pub slots: u32,
    pub reads_past: bool,
    pub uses: Vec<Element>,
    pub is_usable: bool,
    pub warnings: usize,
}

impl Compiled {
    pub fn root(&self) -> Option<&Node> {
        if let Code::Expression(node) = &self.code { Some(node) } else { None }
    }
}

impl Default for Compiled {
    fn default() -> Self {
        let nothing =
            Action { span: Span::default(), effect: Effect::Block(Vec::new(), Vec::new()) };
        Compiled {
            code: Code::Action(nothing),
            slots: 0,
            reads_past: false,
            uses: Vec::new(),
            is_usable: false,
            warnings: 0,
        }
    }
}
