//! Protocol state machines, which say when an object's operations may be called.

use mutineer_syntax::Diagnostic;
use mutineer_syntax::wording::listed;

use super::{Executor, Phase};
use crate::eval::Outcome;
use crate::{BodyId, Failure, Mark, ObjectId, Observer, OperationId, Protocol, Value};

impl<O: Observer> Executor<'_, O> {
    /// The notes on why an optional condition fails; none if it holds.
    fn objections(
        &mut self,
        body: Option<BodyId>,
        values: &[Value],
        phase: Phase,
    ) -> Outcome<Option<Vec<String>>> {
        Ok(body.map(|body| self.judge(body, values, phase)).transpose()?.and_then(Result::err))
    }

    fn protocol_state(&self, object: ObjectId, protocol: &Protocol) -> usize {
        self.state.get(object, protocol.attribute).as_integer().unwrap_or_default() as usize
    }

    fn protocol_refusal(
        &self,
        object: ObjectId,
        protocol: &Protocol,
        what: &str,
        notes: Vec<String>,
    ) -> Failure {
        let state = &protocol.states[self.protocol_state(object, protocol)].0.text;
        let message = format!(
            "{}, in state `{state}` of the protocol `{}`, {what}",
            self.state.name_of(object),
            protocol.name.text
        );
        Failure::Refused(Diagnostic::error(message).notes(notes))
    }

    pub(super) fn start_protocols(&mut self, object: ObjectId) -> Outcome<()> {
        let schema = self.model.schema();
        for protocol in
            schema.all_protocols(self.state.class_of(object)).map(|index| &schema.protocols[index])
        {
            self.state.set(object, protocol.attribute, Value::Integer(protocol.first_state as i64));
            if let Some(notes) = self.objections(
                protocol.states[protocol.first_state].1,
                &[Value::Object(object)],
                Phase::Before,
            )? {
                return Err(self.protocol_refusal(
                    object,
                    protocol,
                    "would break that state's invariant",
                    notes,
                ));
            }
        }
        Ok(())
    }

    /// A protocol has a say only on the operations that it names somewhere.
    pub(super) fn enabled_transitions(
        &mut self,
        operation: OperationId,
        values: &[Value],
    ) -> Outcome<Vec<(usize, Vec<usize>)>> {
        let (schema, mut all) = (self.model.schema(), Vec::new());
        let (name, Some(object)) = (&schema[operation].name.text, values[0].as_object()) else {
            return Ok(all);
        };
        for index in schema.all_protocols(self.state.class_of(object)) {
            let protocol = &schema.protocols[index];
            let (state, mut enabled, mut notes) =
                (self.protocol_state(object, protocol), Vec::new(), Vec::new());
            let named = || {
                protocol
                    .transitions
                    .iter()
                    .enumerate()
                    .filter(|(_, transition)| transition.trigger == *name)
            };
            for (number, transition) in named().filter(|(_, transition)| transition.source == state)
            {
                match self.objections(transition.guard, values, Phase::Before)? {
                    Some(more) => notes.extend(more),
                    None => enabled.push(number),
                }
            }
            if enabled.is_empty() && named().next().is_some() {
                return Err(self.protocol_refusal(
                    object,
                    protocol,
                    &format!("does not allow `{name}`"),
                    notes,
                ));
            }
            all.extend((!enabled.is_empty()).then_some((index, enabled)));
        }
        Ok(all)
    }

    pub(super) fn take_transition(
        &mut self,
        object: ObjectId,
        protocol: usize,
        enabled: &[usize],
        values: &[Value],
        entered: Mark,
    ) -> Outcome<()> {
        let protocol = &self.model.schema().protocols[protocol];
        let (mut targets, mut notes) = (Vec::new(), Vec::new());
        for transition in enabled.iter().map(|&number| &protocol.transitions[number]) {
            let after = self.objections(transition.postcondition, values, Phase::After(entered))?;
            match after.or(self.objections(
                protocol.states[transition.target].1,
                &values[..1],
                Phase::Before,
            )?) {
                Some(more) => notes.extend(more),
                None => targets
                    .extend((!targets.contains(&transition.target)).then_some(transition.target)),
            }
        }
        let what = match targets[..] {
            [target] => {
                self.state.set(object, protocol.attribute, Value::Integer(target as i64));
                return Ok(());
            }
            [] => "has no transition whose postcondition and target's invariant hold".to_string(),
            _ => format!(
                "could go on to {}",
                listed(
                    targets.iter().map(|&state| format!("`{}`", protocol.states[state].0.text)),
                    4
                )
            ),
        };
        Err(self.protocol_refusal(object, protocol, &what, notes))
    }
}
