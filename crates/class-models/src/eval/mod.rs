//! The evaluator: it walks compiled nodes on a state that it cannot change.

mod calls;
mod iterate;
mod navigate;
mod operators;
mod workspace;

pub(crate) use self::navigate::combinations;
pub use self::workspace::{Failure, Limits};
pub(crate) use self::workspace::{Outcome, Workspace};
use crate::compile::code::Slot;
use crate::store::Past;
use crate::{
    BodyId, Dialect, Mark, Model, Node, ObjectId, Operator, Schema, Shown, State, Value, with_stack,
};

/// Watches an evaluation. The unit type watches nothing, and compiles to nothing.
pub trait Observer {
    /// The nodes from now until the matching `leave` are those of `body`.
    fn enter(&mut self, _body: BodyId) {}

    fn leave(&mut self) {}

    /// A node got its value. A part that is shared between objects is seen the first time only.
    fn value(&mut self, _node: &Node, _value: &Value) {}

    /// A command, a query or an event is about to use these.
    fn uses(&mut self, _elements: &[crate::Element]) {}
    /// A comparison is about to be made.
    fn compare(&mut self, _node: &Node, _left: &Value, _right: &Value) {}
}

impl Observer for () {}

pub(crate) struct Evaluator<'a, O> {
    pub model: &'a Model,
    pub state: &'a State,
    pub work: &'a mut Workspace,
    observer: &'a mut O,
    /// Where the present frame starts on the stack.
    base: usize,
    /// The state when the operation began, in a postcondition.
    past: Option<(Mark, &'a Past<'a>)>,
    in_past: bool,
}

impl<'a, O: Observer> Evaluator<'a, O> {
    pub fn new(
        model: &'a Model,
        state: &'a State,
        work: &'a mut Workspace,
        observer: &'a mut O,
        base: usize,
    ) -> Self {
        if std::mem::replace(&mut work.version, state.version()) != state.version() {
            work.forget();
        }
        Evaluator { model, state, work, observer, base, past: None, in_past: false }
    }

    pub fn with_past(self, past: Option<(Mark, &'a Past<'a>)>) -> Self {
        if past.is_some() {
            self.work.forget();
        }
        Evaluator { past, ..self }
    }

    pub fn schema(&self) -> &'a Schema {
        self.model.schema()
    }

    fn dialect(&self) -> Dialect {
        self.schema().dialect
    }

    fn undefined(&self) -> Outcome {
        Ok(self.dialect().undefined())
    }

    pub fn shown<'v>(&self, value: &'v Value) -> Shown<'v>
    where
        'a: 'v,
    {
        Shown { value, schema: self.schema(), state: self.state }
    }

    fn slot(&mut self, slot: Slot) -> &mut Value {
        &mut self.work.stack[self.base + slot as usize]
    }

    fn viewed_past(&self) -> Option<&'a Past<'a>> {
        self.past.filter(|_| self.in_past).map(|(_, past)| past)
    }

    fn exists(&self, object: ObjectId) -> bool {
        self.viewed_past()
            .map_or_else(|| self.state.is_alive(object), |past| past.was_alive(object))
    }

    /// Runs `read` on the state that the node asks for.
    #[inline]
    fn as_of(&mut self, node: &Node, read: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let was = self.in_past;
        self.in_past |= node.at_pre;
        let value = read(self);
        self.in_past = was;
        value
    }

    #[inline]
    pub fn evaluate(&mut self, node: &Node) -> Outcome {
        let value = match &node.operator {
            Operator::Constant(value) => value.clone(),
            Operator::Variable(slot) => self.slot(*slot).clone(),
            _ => self.descend(node)?,
        };
        self.observer.value(node, &value);
        Ok(value)
    }

    /// Looks at the stack only now and then, since that costs as much as a simple node.
    fn descend(&mut self, node: &Node) -> Outcome {
        self.work.nesting += 1;
        let value = if self.work.nesting.is_multiple_of(16) {
            self.work.require_nesting().and_then(|()| with_stack(|| self.operate(node)))
        } else {
            self.operate(node)
        };
        self.work.nesting -= 1;
        value
    }

    fn operate(&mut self, node: &Node) -> Outcome {
        let operands = &node.operands[..];
        match &node.operator {
            Operator::Constant(value) => Ok(value.clone()),
            Operator::Variable(slot) => Ok(self.slot(*slot).clone()),
            Operator::LastRead(slot) => Ok(std::mem::take(self.slot(*slot))),
            Operator::Let(slot) => {
                *self.slot(*slot) = self.evaluate(&operands[0])?;
                self.evaluate(&operands[1])
            }
            Operator::If => match self.evaluate(&operands[0])? {
                Value::Boolean(holds) => self.evaluate(&operands[if holds { 1 } else { 2 }]),
                _ => self.undefined(),
            },
            Operator::Logic(connective) => self.connect(*connective, operands),
            Operator::Compare(comparison) => self.compare(*comparison, node),
            Operator::Library(function) => self.apply(function, operands),
            Operator::Collection(kind) => self.collection(*kind, operands),
            Operator::Record(shape) => self.tuple(shape, operands),
            Operator::Attribute(attribute) => {
                let source = self.evaluate(&operands[0])?;
                self.as_of(node, |evaluator| evaluator.attribute(source, *attribute))
            }
            Operator::Navigate(role, kind) => self.navigation(node, *role, *kind),
            Operator::Composed(from) => {
                let source = self.evaluate(&operands[0])?;
                self.as_of(node, |evaluator| evaluator.composed(&source, *from))
            }
            Operator::Call(operation) => self.query(node, *operation),
            Operator::Construct(constructor) => self.construct(*constructor, operands),
            Operator::AllInstances(class) => {
                self.as_of(node, |evaluator| evaluator.all_instances(*class))
            }
            Operator::AllLinks(association) => {
                self.as_of(node, |evaluator| evaluator.all_links(*association))
            }
            Operator::TypeTest(test, ty) => {
                self.evaluate(&operands[0]).and_then(|value| self.test_type(*test, value, ty))
            }
            Operator::Iterate { kind, first, variables } => {
                self.iterate(*kind, *first..first + variables, operands)
            }
            Operator::Once => self.once(&operands[0]),
            Operator::Part(_)
            | Operator::LinkEnd(_)
            | Operator::ObjectNamed
            | Operator::IsNew
            | Operator::InState(..)
            | Operator::Range => {
                let source = self.evaluate(&operands[0])?;
                self.as_of(node, |evaluator| {
                    evaluator
                        .inspect(&node.operator, &source)
                        .map_or_else(|| evaluator.undefined(), Ok)
                })
            }
        }
    }

    /// The operators that only look something up in their one operand.
    fn inspect(&self, operator: &Operator, source: &Value) -> Option<Value> {
        match (operator, source) {
            (Operator::Part(name), Value::Record(record)) => record.part(name).cloned(),
            (Operator::LinkEnd(end), Value::Link(_, objects)) => {
                objects.get(*end).copied().map(Value::Object)
            }
            (Operator::ObjectNamed, Value::String(name)) => {
                self.state.named(name).map(Value::Object)
            }
            (Operator::IsNew, Value::Object(object)) => {
                Some(Value::Boolean(self.past?.0.precedes(*object)))
            }
            (Operator::InState(attribute, state), Value::Object(object)) => Some(Value::Boolean(
                self.stored(*object, *attribute).as_integer() == Some(*state as i64),
            )),
            _ => None,
        }
    }

    fn once(&mut self, node: &Node) -> Outcome {
        let key = (std::ptr::from_ref(node).addr(), self.in_past);
        if let Some(value) = self.work.shared.get(&key) {
            return Ok(value.clone());
        }
        let value = self.evaluate(node)?;
        self.work.shared.insert(key, value.clone());
        Ok(value)
    }

    /// Leaves the values on the stack, and returns where they start.
    pub fn push_all(&mut self, nodes: &[Node]) -> Outcome<usize> {
        let start = self.work.stack.len();
        for node in nodes {
            let value = self.evaluate(node)?;
            self.work.stack.push(value);
        }
        Ok(start)
    }
}
