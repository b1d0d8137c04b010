//! Calls of operations, with their pre- and postconditions.

use mutineer_syntax::Diagnostic;

use super::Executor;
use crate::check::explain;
use crate::compile::code::Code;
use crate::eval::{Evaluator, Outcome};
use crate::store::{OpenCall, Past};
use crate::{BodyId, Condition, Failure, Mark, Node, Observer, OperationId, Value};

#[derive(Clone, Copy)]
pub(crate) enum Phase {
    Before,
    /// After an operation that began at the mark.
    After(Mark),
}

impl<O: Observer> Executor<'_, O> {
    pub(super) fn call(&mut self, operation: OperationId, operands: &[Node]) -> Outcome {
        let call = self.begin(operation, operands)?;
        let Some(body) =
            self.model.schema()[call.operation].body.filter(|&body| self.model.is_enforced(body))
        else {
            let message = format!(
                "`{}` has no body to run",
                self.model.schema().operation_name(call.operation)
            );
            return Err(Failure::refusal(message, "give it one"));
        };
        let compiled = self.model.code(body);
        let result = match &compiled.code {
            Code::Expression(_) => self.evaluator().run(body, call.values.iter().cloned())?,
            Code::Action(action) => {
                let start = self.work.stack.len();
                self.work.stack.extend_from_slice(&call.values);
                self.work.stack.resize(start + compiled.slots as usize, Value::Null);
                let caller = (
                    std::mem::replace(&mut self.base, start),
                    std::mem::replace(&mut self.source, &self.model.body(body).source),
                );
                self.observer.enter(body);
                let done = self.work.enter_call().and_then(|()| self.run(action));
                self.work.leave_call();
                self.observer.leave();
                (self.base, self.source) = caller;
                done?;
                self.work.stack.drain(start..).nth(call.values.len()).unwrap_or_default()
            }
        };
        self.end(call, result.clone()).map(|()| result)
    }

    /// The operation that runs for these operands, and their values.
    pub fn resolve(
        &mut self,
        declared: OperationId,
        operands: &[Node],
    ) -> Outcome<(OperationId, Vec<Value>)> {
        let start = self.evaluator().push_all(operands)?;
        let values = self.work.stack.split_off(start);
        let receiver = self.object(&values[0], "the object whose operation is called")?;
        Ok((self.model.schema().dispatch(declared, self.state.class_of(receiver)), values))
    }

    /// Checks all that must hold before an operation's body.
    pub fn begin(&mut self, declared: OperationId, operands: &[Node]) -> Outcome<OpenCall> {
        let (operation, values) = self.resolve(declared, operands)?;
        self.require(
            operation,
            &self.model.schema()[operation].preconditions,
            &values,
            Phase::Before,
        )?;
        let transitions = self.enabled_transitions(operation, &values)?;
        Ok(OpenCall { operation, values, entered: self.state.mark(), transitions })
    }

    /// Checks all that must hold after it, and moves the object on in its protocols.
    pub fn end(&mut self, call: OpenCall, result: Value) -> Outcome<()> {
        let OpenCall { operation, mut values, entered, transitions } = call;
        values.push(result);
        self.require(
            operation,
            &self.model.schema()[operation].postconditions,
            &values,
            Phase::After(entered),
        )?;
        let Some(object) = values[0].as_object().filter(|&object| self.state.is_alive(object))
        else {
            return Ok(());
        };
        transitions.into_iter().try_for_each(|(protocol, enabled)| {
            self.take_transition(object, protocol, &enabled, &values, entered)
        })
    }

    /// Whether a condition is true, and if it is not, the values that show why.
    pub(super) fn judge(
        &mut self,
        body: BodyId,
        values: &[Value],
        phase: Phase,
    ) -> Outcome<Result<(), Vec<String>>> {
        if !self.model.is_enforced(body) {
            return Ok(Ok(()));
        }
        let past = match phase {
            Phase::After(mark) if self.model.code(body).reads_past => {
                Some((mark, Past::at(self.state, mark)))
            }
            _ => None,
        };
        let past = past.as_ref().map(|(mark, past)| (*mark, past));
        let mut evaluator =
            Evaluator::new(self.model, self.state, self.work, self.observer, self.base)
                .with_past(past);
        if evaluator.run(body, values.iter().cloned())?.is_true() {
            return Ok(Ok(()));
        }
        if self.work.is_quiet {
            return Ok(Err(Vec::new()));
        }
        Ok(Err(explain(self.model, self.state, self.work.limits, body, values, past)))
    }

    pub fn require<'c>(
        &mut self,
        operation: OperationId,
        conditions: impl IntoIterator<Item = &'c Condition>,
        values: &[Value],
        phase: Phase,
    ) -> Outcome<()> {
        for Condition { name, span, body } in conditions {
            if let Err(notes) = self.judge(*body, values, phase)? {
                let kind =
                    if matches!(phase, Phase::Before) { "precondition" } else { "postcondition" };
                let (operation, receiver) =
                    (self.model.schema().operation_name(operation), self.shown(&values[0]).brief());
                let refusal = Diagnostic::error(format!(
                    "the {kind} `{name}` of `{operation}` does not hold for {receiver}"
                ));
                return Err(Failure::Refused(
                    refusal.at(self.model.body(*body).source.at(*span)).notes(notes),
                ));
            }
        }
        Ok(())
    }
}
