//! What an evaluation read and how it went, which tells the search what to change next.

use std::hash::BuildHasher;

use mutineer_class_models::{AttributeId, BodyId, Node, ObjectId, Observer, Operator, Role, Value};
use rustc_hash::FxBuildHasher;

const MOST_NOTED: usize = 400;

#[derive(Clone, Default)]
pub(super) struct Trace {
    /// Hashes of all that was seen at some node: a truth, a size, or how near a comparison was to flipping.
    pub features: Vec<u64>,
    /// A hash of every truth, in order.
    pub path: u64,
    pub reads: Vec<(ObjectId, AttributeId)>,
    pub navigations: Vec<(ObjectId, Role)>,
    /// What was compared or computed.
    pub values: Vec<Value>,
    /// How often something was undefined.
    pub nulls: usize,
    /// How many values were computed.
    pub work: usize,
    last_object: Option<ObjectId>,
    bodies: Vec<BodyId>,
}

fn note<T>(list: &mut Vec<T>, item: T) {
    if list.len() == MOST_NOTED {
        list.drain(..MOST_NOTED / 2);
    }
    list.push(item);
}

impl Trace {
    fn see(&mut self, node: &Node, what: i64) -> u64 {
        let feature = FxBuildHasher.hash_one((self.bodies.last(), node.span, what));
        if self.features.len() < 8 * MOST_NOTED && !self.bodies.is_empty() {
            self.features.push(feature);
        }
        feature
    }
}

impl Observer for Trace {
    fn enter(&mut self, body: BodyId) {
        self.bodies.push(body);
    }

    fn leave(&mut self) {
        self.bodies.pop();
    }

    fn value(&mut self, node: &Node, value: &Value) {
        self.work += 1;
        match (&node.operator, self.last_object) {
            (Operator::Constant(_), _) => return note(&mut self.values, value.clone()),
            (Operator::Attribute(id), Some(object)) => note(&mut self.reads, (object, *id)),
            (Operator::Navigate(role, _), Some(object)) => {
                note(&mut self.navigations, (object, *role))
            }
            (
                Operator::Library(_)
                | Operator::Call(_)
                | Operator::Iterate { .. }
                | Operator::Variable(_),
                _,
            ) if !matches!(value, Value::Boolean(_)) => note(&mut self.values, value.clone()),
            _ => {}
        }
        self.nulls +=
            usize::from(value.is_undefined() || value.as_items().iter().any(Value::is_undefined));
        self.last_object = value.as_object().or(self.last_object);
        match value {
            Value::Boolean(truth) => {
                self.path = self.path.rotate_left(7) ^ self.see(node, i64::from(*truth))
            }
            Value::Collection(all) => _ = self.see(node, 2 + all.items().len().min(3) as i64),
            value => _ = self.see(node, 6 + i64::from(value.is_undefined())),
        }
    }

    fn compare(&mut self, node: &Node, left: &Value, right: &Value) {
        if let Some((left, right)) = left.as_real().zip(right.as_real()) {
            let distance =
                ((left - right).abs() + 1.0).log2().ceil().min(4.0).copysign(left - right);
            self.path = self.path.rotate_left(7) ^ i64::from(left == right) as u64;
            self.see(node, 100 + distance as i64);
        }
        [left, right].into_iter().for_each(|value| note(&mut self.values, value.clone()));
    }
}
