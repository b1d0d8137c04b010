//! Runs statements, which change the state. The caller rolls back if one fails.

mod calls;
mod objects;
mod protocols;

use mutineer_syntax::Source;

pub(crate) use self::calls::Phase;
pub(crate) use self::objects::Tie;
use crate::compile::code::{Action, Effect, Produce};
use crate::eval::{Evaluator, Outcome, Workspace};
use crate::{Failure, Model, Node, ObjectId, Observer, Shown, State, Value, with_stack};

pub(crate) struct Executor<'a, O> {
    pub model: &'a Model,
    pub state: &'a mut State,
    pub work: &'a mut Workspace,
    pub observer: &'a mut O,
    /// Where the present frame starts on the stack, and the file that its code is in.
    pub base: usize,
    pub source: &'a Source,
}

impl<O: Observer> Executor<'_, O> {
    pub fn evaluator(&mut self) -> Evaluator<'_, O> {
        Evaluator::new(self.model, self.state, self.work, self.observer, self.base)
    }

    fn evaluate(&mut self, node: &Node) -> Outcome {
        self.evaluator().evaluate(node)
    }

    fn shown<'v>(&'v self, value: &'v Value) -> Shown<'v> {
        Shown { value, schema: self.model.schema(), state: self.state }
    }

    fn assign(&mut self, slot: u32, value: Value) {
        self.work.stack[self.base + slot as usize] = value;
    }

    /// The object that a value is, which must exist.
    fn object(&self, value: &Value, what: &str) -> Outcome<ObjectId> {
        value.as_object().filter(|&object| self.state.is_alive(object)).ok_or_else(|| {
            let found = if value.as_object().is_some() {
                "has been destroyed".into()
            } else {
                format!("is {}", self.shown(value).brief())
            };
            Failure::refusal(format!("{what} {found}"), "it must be an object that exists")
        })
    }

    pub fn run(&mut self, action: &Action) -> Outcome<()> {
        self.work.nesting += 1;
        let done =
            self.work.require_nesting().and_then(|()| with_stack(|| self.perform(&action.effect)));
        self.work.nesting -= 1;
        done.map_err(|failure| failure.or_at(|| self.source.at(action.span)))
    }

    fn perform(&mut self, effect: &Effect) -> Outcome<()> {
        match effect {
            Effect::Block(slots, actions) => {
                slots.iter().for_each(|&slot| self.assign(slot, Value::Null));
                actions.iter().try_for_each(|action| self.run(action))?;
            }
            Effect::Assign(slot, value) => {
                self.produce(value).map(|value| self.assign(*slot, value))?
            }
            Effect::Set(object, attribute, value) => {
                let (object, value) = (self.evaluate(object)?, self.produce(value)?);
                let object = self.object(&object, "the object whose attribute is set")?;
                self.work.change()?;
                self.state.set(object, self.model.schema()[*attribute].cell, value);
            }
            Effect::Run(produce) => drop(self.produce(produce)?),
            Effect::Write(node, ending) => {
                let value = self.evaluate(node)?;
                let text =
                    value.as_str().map_or_else(|| self.shown(&value).to_string(), String::from);
                self.work.allocate(text.len() as u64 + 1)?;
                self.work.written.extend([&text, *ending]);
            }
            Effect::Destroy(all) => {
                let values = all
                    .iter()
                    .map(|objects| self.evaluate(objects))
                    .collect::<Outcome<Vec<_>>>()?;
                self.destroy(&values)?;
            }
            Effect::Insert(association, joiners) => self.insert(*association, joiners)?,
            Effect::Delete(association, joiners) => self.delete(*association, joiners)?,
            Effect::If(condition, then, otherwise) => {
                let branch = if self.evaluate(condition)?.is_true() {
                    Some(then)
                } else {
                    otherwise.as_ref()
                };
                branch.into_iter().try_for_each(|branch| self.run(branch))?;
            }
            Effect::For(slot, range, body) => {
                for item in self.evaluate(range)?.as_items() {
                    self.work.step(1)?;
                    self.assign(*slot, item.clone());
                    self.run(body)?;
                }
            }
            Effect::While(condition, body) => {
                while self.evaluate(condition)?.is_true() {
                    self.work.step(1)?;
                    self.run(body)?;
                }
            }
        }
        Ok(())
    }

    fn produce(&mut self, produce: &Produce) -> Outcome {
        match produce {
            Produce::Value(node) => self.evaluate(node),
            Produce::Call(operation, operands) => self.call(*operation, operands),
            Produce::New(class, name, joiners) => {
                with_stack(|| self.create(*class, name.as_ref(), joiners)).map(Value::Object)
            }
        }
    }
}
