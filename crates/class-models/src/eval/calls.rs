//! Runs the model's own expressions: queries, constructors, derivations and conditions.

use mutineer_syntax::Diagnostic;

use super::{Evaluator, Observer, Outcome};
use crate::compile::code::Code;
use crate::{BodyId, Condition, Node, OperationId, Value};

impl<O: Observer> Evaluator<'_, O> {
    /// The value of a body whose first variables hold `values`.
    pub fn run(&mut self, body: BodyId, values: impl IntoIterator<Item = Value>) -> Outcome {
        let start = self.work.stack.len();
        self.work.stack.extend(values);
        self.run_frame(body, start)
    }

    /// The same, with the values on the stack from `start`. They are gone afterwards.
    fn run_frame(&mut self, body: BodyId, start: usize) -> Outcome {
        let compiled = self.model.code(body);
        let Code::Expression(node) = &compiled.code else {
            self.work.stack.truncate(start);
            return self.undefined();
        };
        self.work.stack.resize(start + compiled.slots as usize, Value::Null);
        let caller = std::mem::replace(&mut self.base, start);
        self.observer.enter(body);
        let value = self.work.enter_call().and_then(|()| self.evaluate(node));
        self.work.leave_call();
        self.observer.leave();
        self.base = caller;
        self.work.stack.truncate(start);
        value.map_err(|failure| failure.or_at(|| self.model.body(body).source.at(node.span)))
    }

    pub(super) fn query(&mut self, node: &Node, declared: OperationId) -> Outcome {
        let start = self.push_all(&node.operands)?;
        self.as_of(node, |evaluator| {
            let values = &evaluator.work.stack[start..];
            let class = match &values[0] {
                _ if values.iter().any(|value| matches!(value, Value::Invalid)) => None,
                Value::Object(object) => {
                    evaluator.exists(*object).then(|| evaluator.state.class_of(*object))
                }
                Value::Record(record) => record.shape.data_type,
                _ => None,
            };
            let id = class.map(|class| evaluator.schema().dispatch(declared, class));
            let Some((id, body)) = id.and_then(|id| Some((id, evaluator.schema()[id].body?)))
            else {
                evaluator.work.stack.truncate(start);
                return evaluator.undefined();
            };
            let operation = &evaluator.schema()[id];
            if operation.preconditions.is_empty() && operation.postconditions.is_empty() {
                return evaluator.run_frame(body, start);
            }
            let values = values.to_vec();
            let result = evaluator.run_frame(body, start)?;
            evaluator.warn_of_conditions(id, values, &result).map(|()| result)
        })
    }

    pub(super) fn construct(&mut self, id: OperationId, operands: &[Node]) -> Outcome {
        let start = self.push_all(operands)?;
        let arguments = self.work.stack.split_off(start);
        let constructor = &self.schema()[id];
        let Some(shape) = self.schema()[constructor.class]
            .shape
            .clone()
            .filter(|_| !arguments.contains(&Value::Invalid))
        else {
            return self.undefined();
        };
        let argument = |name: &smol_str::SmolStr| {
            constructor
                .parameters
                .iter()
                .position(|(own, _)| own.text == *name)
                .map(|index| arguments[index].clone())
        };
        let parts = shape.names.iter().map(|name| argument(name).unwrap_or_default()).collect();
        let value = self.work.within_limits(Value::record(shape, parts))?;
        self.work.allocate(arguments.len() as u64)?;
        self.warn_of_conditions(
            id,
            std::iter::once(value.clone()).chain(arguments).collect(),
            &value,
        )
        .map(|()| value)
    }

    /// Inside an expression there is nothing to roll back, so as in USE a condition that fails
    /// there is a warning and the value stands.
    fn warn_of_conditions(
        &mut self,
        id: OperationId,
        mut values: Vec<Value>,
        result: &Value,
    ) -> Outcome<()> {
        if std::mem::replace(&mut self.work.in_condition, true) {
            return Ok(());
        }
        // A query changes nothing, so its own `@pre` is not that of an operation around it.
        let outer = self.past.take_if(|_| !self.in_past);
        values.push(result.clone());
        let operation = &self.schema()[id];
        for (kind, conditions) in [
            ("precondition", &operation.preconditions),
            ("postcondition", &operation.postconditions),
        ] {
            for Condition { name, span, body } in conditions {
                if self.model.is_enforced(*body)
                    && !self.run(*body, values.iter().cloned())?.is_true()
                {
                    let message = format!(
                        "the {kind} `{name}` of `{}` does not hold",
                        self.schema().operation_name(id)
                    );
                    let shown: Vec<_> = values[1..values.len() - 1]
                        .iter()
                        .map(|value| self.shown(value).brief())
                        .collect();
                    let call = format!(
                        "in the call on {} with ({})",
                        self.shown(&values[0]).brief(),
                        shown.join(", ")
                    );
                    self.work.warn(
                        Diagnostic::warning(message)
                            .at(self.model.body(*body).source.at(*span))
                            .notes([call]),
                    );
                }
            }
        }
        (self.work.in_condition, self.past) = (false, self.past.or(outer));
        Ok(())
    }
}
