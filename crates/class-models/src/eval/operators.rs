//! Logic, comparisons, literals, type tests and calls of the library.

use std::sync::Arc;

use mutineer_syntax::Diagnostic;

use super::{Evaluator, Observer, Outcome};
use crate::compile::code::{Comparison, Connective, TypeTest};
use crate::library::{Call, Function, Gives, Nulls};
use crate::value::Shape;
use crate::{Dialect, Kind, Node, Operator, Type, Value};

impl<O: Observer> Evaluator<'_, O> {
    /// A side that settles the answer does so whatever the other is. Otherwise invalid wins over null.
    pub(super) fn connect(&mut self, connective: Connective, operands: &[Node]) -> Outcome {
        let settling = match connective {
            Connective::And => Some([false, false, false]),
            Connective::Or => Some([true, true, true]),
            Connective::Implies => Some([false, true, true]),
            Connective::Xor => None,
        };
        let settles = |side: usize, value: &Value| {
            settling
                .filter(|rule| matches!(value, Value::Boolean(b) if *b == rule[side]))
                .map(|rule| rule[2])
        };
        let left = self.evaluate(&operands[0])?;
        if let Some(answer) = settles(0, &left) {
            return Ok(Value::Boolean(answer));
        }
        let right = self.evaluate(&operands[1])?;
        Ok(match (settles(1, &right), left, right) {
            (Some(answer), ..) => Value::Boolean(answer),
            (_, Value::Boolean(a), Value::Boolean(b)) => {
                Value::Boolean(settling.map_or(a != b, |rule| !rule[2]))
            }
            (_, Value::Invalid, _) | (_, _, Value::Invalid) => Value::Invalid,
            _ => Value::Null,
        })
    }

    pub(super) fn compare(&mut self, comparison: Comparison, node: &Node) -> Outcome {
        let (left, right) = (self.evaluate(&node.operands[0])?, self.evaluate(&node.operands[1])?);
        self.observer.compare(node, &left, &right);
        if matches!(left, Value::Invalid) || matches!(right, Value::Invalid) {
            return Ok(Value::Invalid);
        }
        if let Value::Collection(_) | Value::Record(_) | Value::String(_) = left {
            self.work.step(left.extent().size / 16)?;
        }
        let order = left.cmp(&right);
        Ok(Value::Boolean(match comparison {
            Comparison::Equal => order.is_eq(),
            Comparison::Unequal => order.is_ne(),
            _ if left.is_undefined() || right.is_undefined() => return self.undefined(),
            Comparison::Less => order.is_lt(),
            Comparison::AtMost => order.is_le(),
            Comparison::Greater => order.is_gt(),
            Comparison::AtLeast => order.is_ge(),
        }))
    }

    pub(super) fn apply(&mut self, function: &Function, operands: &[Node]) -> Outcome {
        let start = self.push_all(operands)?;
        let (schema, size_limit) = (self.schema(), self.work.limits.size as usize + 1);
        let values = &mut self.work.stack[start..];
        let result = match function.nulls {
            Nulls::AsItemElse(answer)
                if schema.dialect == Dialect::Use && values[0].is_undefined() =>
            {
                Some(answer())
            }
            Nulls::Nowhere if values.iter().any(Value::is_undefined) => None,
            Nulls::AsItem | Nulls::AsItemElse(_)
                if values.iter().any(|value| matches!(value, Value::Invalid)) =>
            {
                None
            }
            _ => (function.run)(&mut Call { values, schema, state: self.state, size_limit }),
        };
        let overflowed = result.is_none()
            && match function.name {
                "div" => values[1] == Value::Integer(-1),
                name => matches!(name, "+" | "-" | "*" | "abs" | "sum" | "floor" | "round"),
            }
            && values.iter().all(|value| !value.is_undefined())
            && values.iter().flat_map(Value::as_items).all(|item| item.as_real().is_some());
        // A function that took its source away added to it in place.
        let in_place = matches!((function.result, &values[0]), (Gives::Including, Value::Null));
        let scanned: u64 = if let Some(Value::Collection(grown)) =
            result.as_ref().filter(|_| in_place)
        {
            // That is free only at the end, and where no search for the item came first.
            let is_free = grown.kind() != Kind::OrderedSet && grown.items().last() == values.last();
            if is_free { 0 } else { grown.items().len() as u64 / 8 }
        } else if function.is_quick(&values[0]) {
            0
        } else {
            values.iter().map(|value| value.extent().size).sum()
        };
        self.work.stack.truncate(start);
        self.work.step(scanned / 16)?;
        if overflowed {
            let message = format!("a result of `{}` does not fit in 64 bits", function.name);
            self.work
                .warn(Diagnostic::warning(message).hint("it is undefined, as after any error"));
        }
        match result {
            Some(value) if in_place => self.work.within_limits(value),
            Some(value @ (Value::Collection(_) | Value::String(_)))
                if !matches!(function.result, Gives::Item) =>
            {
                self.work.admit(value)
            }
            Some(value) => Ok(value),
            None => self.undefined(),
        }
    }

    pub(super) fn collection(&mut self, kind: Kind, operands: &[Node]) -> Outcome {
        let mut items = Vec::with_capacity(operands.len());
        for operand in operands {
            if !matches!(operand.operator, Operator::Range) {
                items.push(self.evaluate(operand)?);
                continue;
            }
            let bounds =
                (self.evaluate(&operand.operands[0])?, self.evaluate(&operand.operands[1])?);
            let (Value::Integer(first), Value::Integer(last)) = bounds else {
                return self.undefined();
            };
            let count = if first <= last { last.abs_diff(first).saturating_add(1) } else { 0 };
            self.work.require_size(count.saturating_add(items.len() as u64))?;
            items.extend((first..=last).map(Value::Integer));
        }
        self.built(kind, items)
    }

    /// A new collection. One that would hold invalid is invalid itself.
    pub(super) fn built(&mut self, kind: Kind, items: Vec<Value>) -> Outcome {
        if self.dialect() == Dialect::Standard
            && items.iter().any(|item| matches!(item, Value::Invalid))
        {
            return Ok(Value::Invalid);
        }
        self.work.admit(Value::collection(kind, items))
    }

    pub(super) fn tuple(&mut self, shape: &Arc<Shape>, operands: &[Node]) -> Outcome {
        let start = self.push_all(operands)?;
        let values = self.work.stack.split_off(start);
        if values.contains(&Value::Invalid) {
            return Ok(Value::Invalid);
        }
        self.work.allocate(values.len() as u64)?;
        self.work.within_limits(Value::record(shape.clone(), values))
    }

    pub(super) fn test_type(&mut self, test: TypeTest, value: Value, target: &Type) -> Outcome {
        let is_kind = |value: &Value| self.schema().conforms(&self.shown(value).ty(), target);
        let is_type = |value: &Value| self.shown(value).ty() == *target;
        let answer = match (test, &value) {
            (_, Value::Invalid) => Value::Invalid,
            (TypeTest::IsKindOf | TypeTest::IsTypeOf, Value::Null)
                if self.dialect() == Dialect::Standard && *target != Type::Void =>
            {
                Value::Invalid
            }
            (TypeTest::IsKindOf, _) => Value::Boolean(is_kind(&value)),
            (TypeTest::IsTypeOf, _) => Value::Boolean(is_type(&value)),
            (TypeTest::AsType, _) if is_kind(&value) => value.clone(),
            (TypeTest::SelectByKind | TypeTest::SelectByType, Value::Collection(all)) => {
                let passes = |item: &&Value| {
                    !item.is_undefined()
                        && if test == TypeTest::SelectByKind {
                            is_kind(item)
                        } else {
                            is_type(item)
                        }
                };
                Value::collection(all.kind(), all.items().iter().filter(passes).cloned().collect())
            }
            _ => self.dialect().undefined(),
        };
        self.work.step(value.extent().size / 4).map(|()| answer)
    }
}
