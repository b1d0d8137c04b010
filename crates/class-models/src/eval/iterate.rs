//! The iterators. In USE a body that is null counts as false; in standard OCL it is an error,
//! except where another item settles a `forAll` or an `exists`.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Evaluator, Observer, Outcome};
use crate::compile::IteratorKind;
use crate::compile::code::Slot;
use crate::library::flatten_into;
use crate::{Collection, Dialect, Kind, Node, Value};

impl<O: Observer> Evaluator<'_, O> {
    pub(super) fn iterate(
        &mut self,
        kind: IteratorKind,
        slots: Range<Slot>,
        operands: &[Node],
    ) -> Outcome {
        let Value::Collection(source) = self.evaluate(&operands[0])? else {
            return self.undefined();
        };
        let (body, slot, items) = (&operands[operands.len() - 1], slots.start, source.items());
        match kind {
            IteratorKind::ForAll => self.quantify(false, slots, items, body),
            IteratorKind::Exists => self.quantify(true, slots, items, body),
            IteratorKind::One => {
                let (mut matches, mut failed) = (0, false);
                self.combinations(slots, items, &mut |evaluator| {
                    let holds = evaluator.condition(body)?;
                    (matches, failed) =
                        (matches + usize::from(holds == Some(true)), holds.is_none());
                    Ok(!failed)
                })?;
                Ok(if failed { Value::Invalid } else { Value::Boolean(matches == 1) })
            }
            IteratorKind::Any => {
                for item in items {
                    self.bind(slot, item)?;
                    match self.condition(body)? {
                        Some(true) => return Ok(item.clone()),
                        Some(false) => {}
                        None => break,
                    }
                }
                self.undefined()
            }
            IteratorKind::Select | IteratorKind::Reject => {
                let mut kept = Vec::new();
                for item in items {
                    self.bind(slot, item)?;
                    let Some(holds) = self.condition(body)? else { return self.undefined() };
                    kept.extend((holds == (kind == IteratorKind::Select)).then(|| item.clone()));
                }
                self.built(source.kind(), kept)
            }
            IteratorKind::Collect | IteratorKind::CollectNested => {
                let values = self.map(slot, items, body, kind == IteratorKind::Collect)?;
                self.built(Kind::of(source.kind().is_ordered(), false), values)
            }
            IteratorKind::IsUnique => {
                let keys = self.map(slot, items, body, false)?;
                let distinct = self.built(Kind::Set, keys)?;
                Ok(distinct.as_collection().map_or(Value::Invalid, |keys| {
                    Value::Boolean(keys.items().len() == items.len())
                }))
            }
            IteratorKind::SortedBy => self.sorted_by(slot, &source, body),
            IteratorKind::Closure => self.closure(slot, &source, body),
            IteratorKind::Iterate => {
                let accumulator = slots.end;
                *self.slot(accumulator) = self.evaluate(&operands[1])?;
                self.combinations(slots, items, &mut |evaluator| {
                    *evaluator.slot(accumulator) = evaluator.evaluate(body)?;
                    Ok(true)
                })?;
                Ok(std::mem::take(self.slot(accumulator)))
            }
        }
    }

    #[inline]
    fn bind(&mut self, slot: Slot, item: &Value) -> Outcome<()> {
        *self.slot(slot) = item.clone();
        self.work.step(1)
    }

    /// `None` is an error.
    #[inline]
    fn condition(&mut self, body: &Node) -> Outcome<Option<bool>> {
        Ok(match self.evaluate(body)? {
            Value::Boolean(holds) => Some(holds),
            _ => (self.dialect() == Dialect::Use).then_some(false),
        })
    }

    /// Binds the variables to the items in every way, while `visit` says to go on.
    fn combinations(
        &mut self,
        slots: Range<Slot>,
        items: &[Value],
        visit: &mut impl FnMut(&mut Self) -> Outcome<bool>,
    ) -> Outcome<bool> {
        for item in items {
            self.bind(slots.start, item)?;
            if !(if slots.len() > 1 {
                self.combinations(slots.start + 1..slots.end, items, visit)
            } else {
                visit(self)
            })? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `sought` is the value of the body that settles the answer, and then the answer too.
    fn quantify(
        &mut self,
        sought: bool,
        slots: Range<Slot>,
        items: &[Value],
        body: &Node,
    ) -> Outcome {
        let mut answer = Value::Boolean(!sought);
        self.combinations(slots, items, &mut |evaluator| {
            let value = match evaluator.evaluate(body)? {
                Value::Null if evaluator.dialect() == Dialect::Use => Value::Boolean(false),
                value => value,
            };
            let settles = matches!(value, Value::Boolean(holds) if holds == sought);
            if settles || (value.is_undefined() && !matches!(answer, Value::Invalid)) {
                answer = value;
            }
            Ok(!settles)
        })?;
        Ok(answer)
    }

    fn map(
        &mut self,
        slot: Slot,
        items: &[Value],
        body: &Node,
        flatten: bool,
    ) -> Outcome<Vec<Value>> {
        let mut values = Vec::with_capacity(items.len());
        for item in items {
            self.bind(slot, item)?;
            match self.evaluate(body)? {
                inner @ Value::Collection(_) if flatten => {
                    flatten_into(&mut values, &inner, self.dialect())
                }
                value => values.push(value),
            }
            self.work.require_size(values.len() as u64)?;
        }
        Ok(values)
    }

    fn sorted_by(&mut self, slot: Slot, source: &Collection, body: &Node) -> Outcome {
        let items = self.shown(&Value::Null).in_order(source);
        let keys = self.map(slot, &items, body, false)?;
        if self.dialect() == Dialect::Standard && keys.iter().any(Value::is_undefined) {
            return self.undefined();
        }
        let mut order: Vec<_> = (0..items.len()).collect();
        order.sort_by_key(|&index| &keys[index]);
        self.built(
            Kind::of(true, source.kind().is_unique()),
            order.into_iter().map(|index| items[index].clone()).collect(),
        )
    }

    /// The source's items and all that the body leads to from them, depth first.
    fn closure(&mut self, slot: Slot, source: &Collection, body: &Node) -> Outcome {
        let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
        let mut pending: Vec<_> = source.items().iter().rev().cloned().collect();
        while let Some(item) = pending.pop() {
            if item.is_undefined() || !seen.insert(item.clone()) {
                continue;
            }
            self.bind(slot, &item)?;
            found.push(item);
            let next = self.evaluate(body)?;
            if matches!(next, Value::Invalid) {
                return Ok(next);
            }
            pending.extend(next.as_items().iter().rev().cloned());
            self.work.allocate(next.as_items().len() as u64)?;
            self.work.require_size(found.len() as u64)?;
        }
        self.built(Kind::of(source.kind().is_ordered(), true), found)
    }
}
