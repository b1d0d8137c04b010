//! Expressions and statements as they are written.

use mutineer_syntax::Span;
use smol_str::SmolStr;

use crate::{Kind, Value};

#[derive(Clone, Debug, Default)]
pub struct Name {
    pub text: SmolStr,
    pub span: Span,
}

impl Name {
    pub fn new(text: impl Into<SmolStr>, span: Span) -> Name {
        Name { text: text.into(), span }
    }

    /// A path, which is not empty, as one name.
    pub fn joined(path: &[Name]) -> Name {
        let texts: Vec<_> = path.iter().map(|name| name.text.as_str()).collect();
        Name::new(texts.join("::"), path[0].span.to(path[path.len() - 1].span))
    }
}

#[derive(Clone, Debug)]
pub enum TypeName {
    Named(Name),
    Collection(Kind, Box<TypeName>),
    Tuple(Vec<Variable>),
    /// One that a reader has resolved itself.
    Known(crate::Type),
}

impl TypeName {
    /// The name inside any collections.
    pub(crate) fn innermost(&self) -> Name {
        match self {
            TypeName::Named(name) => name.clone(),
            TypeName::Collection(_, element) => element.innermost(),
            _ => Name::default(),
        }
    }
}

/// A name being declared, with its type if that is written.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Name,
    pub ty: Option<TypeName>,
}

#[derive(Clone, Debug)]
pub struct Expr {
    /// Unique among the expressions of one parse. The compiled node keeps it.
    pub id: u32,
    pub span: Span,
    pub form: Form,
    pub operands: Vec<Expr>,
    pub(crate) height: u32,
}

/// The comments list each form's operands.
#[derive(Clone, Debug)]
pub enum Form {
    Literal(Value),
    /// A text that is not OCL, or could not be parsed.
    Unread,
    /// The source before a `?.` or `?->`.
    Safe,
    /// `oclUndefined(T)`.
    Undefined(TypeName),
    /// `oclEmpty(T)`.
    Empty(TypeName),
    /// `Enumeration::literal` or `#literal`.
    EnumLiteral(Option<Name>, Name),
    /// `@name`.
    ObjectNamed(Name),
    /// The items.
    Collection(Kind),
    /// The first and last number; only as an item of a collection.
    Range,
    /// The parts.
    Tuple(Vec<Variable>),
    /// The value and the body.
    Let(Box<Variable>),
    /// The condition and the two branches.
    If,
    /// One operand or two.
    Operator(Name),
    /// Any source, then the qualifiers, then the arguments.
    Feature(Box<Feature>),
    /// Any source, then any accumulator's first value, then the body.
    Iterator(Box<Iterator>),
    /// Any source.
    TypeOperation(Access, Name, TypeName),
}

/// How a feature is reached from its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// No source is written.
    Implicit,
    Dot,
    Arrow,
}

/// A variable, an attribute, a role or a call: the syntax alone cannot tell.
#[derive(Clone, Debug)]
pub struct Feature {
    pub access: Access,
    pub name: Name,
    /// How many operands each pair of square brackets holds.
    pub brackets: Vec<usize>,
    pub at_pre: bool,
    pub is_call: bool,
}

#[derive(Clone, Debug)]
pub struct Iterator {
    pub access: Access,
    pub name: Name,
    pub variables: Vec<Variable>,
    pub accumulator: Option<Variable>,
}

impl Expr {
    pub fn unread(span: Span) -> Expr {
        Expr { id: 0, span, form: Form::Unread, operands: Vec::new(), height: 1 }
    }

    /// The name, if the whole expression is one bare name.
    pub fn as_name(&self) -> Option<&Name> {
        match &self.form {
            Form::Feature(feature) if self.operands.is_empty() && !feature.is_call => {
                Some(&feature.name)
            }
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub span: Span,
    pub form: StatementForm,
}

impl Statement {
    /// The statements and the expressions that it holds directly.
    pub fn parts(&self) -> (Vec<&Statement>, Vec<&Expr>) {
        fn of_participants<'a>(all: impl IntoIterator<Item = &'a Participant>) -> Vec<&'a Expr> {
            all.into_iter()
                .flat_map(|own| of_producer(&own.object).into_iter().chain(&own.qualifiers))
                .collect()
        }
        fn of_producer(producer: &Producer) -> Vec<&Expr> {
            match producer {
                Producer::Expression(expression) => vec![expression],
                Producer::New { between, .. } => of_participants(between.iter().flatten()),
            }
        }
        match &self.form {
            StatementForm::Block(_, statements) => (statements.iter().collect(), Vec::new()),
            StatementForm::Assign(_, producer) | StatementForm::Run(producer) => {
                (Vec::new(), of_producer(producer))
            }
            StatementForm::Set(object, _, producer) => {
                (Vec::new(), [vec![object], of_producer(producer)].concat())
            }
            StatementForm::Destroy(all) => (Vec::new(), all.iter().collect()),
            StatementForm::Insert(_, all) | StatementForm::Delete(_, all) => {
                (Vec::new(), of_participants(all))
            }
            StatementForm::If(condition, then, otherwise) => {
                (std::iter::once(&**then).chain(otherwise.as_deref()).collect(), vec![condition])
            }
            StatementForm::For(_, head, body) | StatementForm::While(head, body) => {
                (vec![body], vec![head])
            }
        }
    }
}

#[derive(Clone, Debug)]
pub enum StatementForm {
    Block(Vec<Variable>, Vec<Statement>),
    /// The variable has a type only in `let`.
    Assign(Variable, Producer),
    /// The object, and the attribute.
    Set(Expr, Name, Producer),
    /// Creates an object, or calls an operation.
    Run(Producer),
    Destroy(Vec<Expr>),
    Insert(Name, Vec<Participant>),
    Delete(Name, Vec<Participant>),
    If(Expr, Box<Statement>, Option<Box<Statement>>),
    For(Name, Expr, Box<Statement>),
    While(Expr, Box<Statement>),
}

/// Where a value comes from in a statement, which may change the state on the way.
#[derive(Clone, Debug)]
pub enum Producer {
    Expression(Expr),
    New { class: Name, name: Option<Expr>, between: Option<Vec<Participant>> },
}

#[derive(Clone, Debug)]
pub struct Participant {
    pub object: Producer,
    pub qualifiers: Vec<Expr>,
}

impl Command {
    /// Whether it calls an operation, or holds statements that might.
    pub fn may_call(&self) -> bool {
        let Command::Statement(statement) = self else { return true };
        let (statements, expressions) = statement.parts();
        !statements.is_empty()
            || expressions
                .iter()
                .any(|own| matches!(&own.form, Form::Feature(feature) if feature.is_call))
    }

    /// Whether it is one statement, whose expressions are only names and literals.
    pub fn is_flat(&self) -> bool {
        let Command::Statement(statement) = self else { return false };
        !self.may_call() && statement.parts().1.iter().all(|own| own.operands.is_empty())
    }
}

/// What follows a `!`.
#[derive(Clone, Debug)]
pub enum Command {
    Statement(Statement),
    /// `openter`: the call, as `object.operation(arguments)`.
    Enter(Expr),
    /// `opexit`, with any result.
    Exit(Span, Option<Expr>),
}
