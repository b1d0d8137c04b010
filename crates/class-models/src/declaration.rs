//! A class model as a file declares it, before any name is resolved.

use mutineer_syntax::{Source, Span};

use crate::ocl::ast::{Expr, Name, Statement, TypeName, Variable};
use crate::{Behaviour, Dependency, Multiplicity, Origin, Ownership, Value};

/// The declarations of one file.
#[derive(Clone)]
pub struct Unit {
    pub name: Name,
    pub source: Source,
    pub imports: Vec<Import>,
    pub enumerations: Vec<Enumeration>,
    pub classes: Vec<Class>,
    pub associations: Vec<Association>,
    pub invariants: Vec<Invariant>,
    pub contracts: Vec<Contract>,
    /// It names elements by their ids, which in a model of one unit are their positions.
    pub behaviour: Behaviour,
}

impl Unit {
    pub fn new(name: Name, source: &Source) -> Self {
        Unit {
            name,
            source: source.clone(),
            imports: Vec::new(),
            enumerations: Vec::new(),
            classes: Vec::new(),
            associations: Vec::new(),
            invariants: Vec::new(),
            contracts: Vec::new(),
            behaviour: Behaviour::default(),
        }
    }
}

#[derive(Clone)]
pub struct Import {
    /// An earlier unit.
    pub unit: usize,
    /// `None` imports everything.
    pub names: Option<Vec<Name>>,
}

#[derive(Clone)]
pub struct Enumeration {
    pub name: Name,
    pub literals: Vec<Name>,
    pub origin: Origin,
}

/// What every named element has.
#[derive(Clone, Debug, Default)]
pub struct Header {
    pub name: Name,
    /// The whole declaration.
    pub span: Span,
    pub is_private: bool,
    pub origin: Origin,
}

impl Header {
    pub fn named(name: Name) -> Header {
        Header { span: name.span, name, ..Header::default() }
    }

    /// Its name as its file has it.
    pub fn written_name(&self) -> &str {
        self.origin.name.as_ref().unwrap_or(&self.name.text)
    }
}

#[derive(Clone, Default)]
pub struct Class {
    pub header: Header,
    pub is_abstract: bool,
    pub is_data_type: bool,
    pub parents: Vec<Name>,
    pub attributes: Vec<Attribute>,
    pub operations: Vec<Operation>,
    pub protocols: Vec<Protocol>,
}

#[derive(Clone)]
pub struct Attribute {
    pub header: Header,
    pub ty: TypeName,
    pub initial: Option<Expr>,
    pub derivation: Option<Expr>,
    /// What a new object has, unless there is an initial expression.
    pub default: Value,
    /// How many values it must hold; `None` for any number.
    pub multiplicity: Option<Multiplicity>,
}

impl Attribute {
    pub fn new(header: Header, ty: TypeName) -> Self {
        Attribute {
            header,
            ty,
            initial: None,
            derivation: None,
            default: Value::Null,
            multiplicity: None,
        }
    }
}

#[derive(Clone, Default)]
pub struct Operation {
    pub header: Header,
    pub parameters: Vec<Variable>,
    /// The parameters that a data type's constructor hands to its parent's.
    pub inherited: Vec<Name>,
    pub result: Option<TypeName>,
    pub body: Option<Syntax>,
}

#[derive(Clone, Debug)]
pub enum Syntax {
    Expression(Expr),
    Statement(Box<Statement>),
}

impl Syntax {
    /// A whole source as an expression, or as statements if this is one.
    pub fn parse_like(
        &self,
        source: &Source,
        dialect: crate::Dialect,
    ) -> crate::ocl::Parsed<Syntax> {
        use crate::ocl::Parser;
        let mut parser = Parser::whole(source, dialect)?;
        Ok(match self {
            Syntax::Expression(_) => Syntax::Expression(parser.all(Parser::expression)?),
            Syntax::Statement(_) => Syntax::Statement(parser.all(Parser::block)?.into()),
        })
    }

    pub fn span(&self) -> Span {
        match self {
            Syntax::Expression(expression) => expression.span,
            Syntax::Statement(statement) => statement.span,
        }
    }
}

#[derive(Clone, Default)]
pub struct Association {
    pub header: Header,
    pub ownership: Ownership,
    pub dependency: Dependency,
    /// Whether the class of the same name is this association.
    pub is_class: bool,
    /// None, for an association class that keeps its parent's.
    pub ends: Vec<End>,
}

#[derive(Clone, Default)]
pub struct End {
    pub span: Span,
    pub class: Name,
    pub role: Option<Name>,
    pub multiplicity: Multiplicity,
    pub is_ordered: bool,
    /// Whether one object may be there several times.
    pub repeats: bool,
    /// Whether there is no way to it from the other ends.
    pub is_hidden: bool,
    pub origin: Origin,
    pub is_union: bool,
    pub qualifiers: Vec<Variable>,
    pub subsets: Vec<Name>,
    pub redefines: Vec<Name>,
    /// With a parameter for each other end, or none to call the only other one `self`.
    pub derivation: Option<(Vec<Variable>, Expr)>,
    pub initial: Option<Expr>,
}

#[derive(Clone)]
pub struct Invariant {
    pub span: Span,
    pub class: Name,
    /// The names of the objects; none means `self`.
    pub variables: Vec<Name>,
    pub name: Option<Name>,
    /// Whether one object that satisfies it is enough.
    pub is_existential: bool,
    pub body: Expr,
}

/// A pre- or postcondition.
#[derive(Clone)]
pub struct Contract {
    pub span: Span,
    pub class: Name,
    pub operation: Name,
    /// The signature, where it is written again. It may give the parameters other names.
    pub signature: Option<(Vec<Variable>, Option<TypeName>)>,
    pub is_post: bool,
    pub name: Option<Name>,
    pub body: Expr,
}

/// A protocol state machine: in which order a class's operations may be called.
#[derive(Clone)]
pub struct Protocol {
    pub name: Name,
    pub states: Vec<ProtocolState>,
    pub transitions: Vec<ProtocolTransition>,
}

#[derive(Clone)]
pub struct ProtocolState {
    pub name: Name,
    pub is_initial: bool,
    pub invariant: Option<Expr>,
}

#[derive(Clone)]
pub struct ProtocolTransition {
    pub source: Name,
    pub target: Name,
    /// `None` for the transition that creation takes.
    pub trigger: Option<Name>,
    pub guard: Option<Expr>,
    pub postcondition: Option<Expr>,
}
