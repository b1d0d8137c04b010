//! Says why a condition is not true: the part that fails, and the values in it.

use rustc_hash::FxHashMap;

use crate::compile::IteratorKind;
use crate::compile::code::{Code, Connective};
use crate::eval::{Evaluator, Workspace};
use crate::store::Past;
use crate::{BodyId, Limits, Mark, Model, Node, Observer, Operator, Shown, State, Value};

/// The last value of each node of the outermost body. An iterator stops at the item that settles
/// it, so those are the values for that item.
#[derive(Default)]
struct LastValues {
    depth: u32,
    values: FxHashMap<*const Node, Value>,
}

impl Observer for LastValues {
    fn enter(&mut self, _: BodyId) {
        self.depth += 1;
    }

    fn leave(&mut self) {
        self.depth -= 1;
    }

    fn value(&mut self, node: &Node, value: &Value) {
        if self.depth == 1 {
            self.values.insert(node, value.clone());
        }
    }
}

impl LastValues {
    fn of(&self, node: &Node) -> Option<&Value> {
        self.values.get(&std::ptr::from_ref(node))
    }

    /// The smallest part that is to blame for `node` not being true.
    fn culprit<'n>(&self, node: &'n Node) -> &'n Node {
        let is_true = |node| self.of(node).is_some_and(Value::is_true);
        let next = |node: &&'n Node| match (&node.operator, &node.operands[..]) {
            (Operator::Logic(Connective::And), [left, right]) => {
                Some(if is_true(left) { right } else { left })
            }
            (Operator::Logic(Connective::Implies), [left, right]) => {
                Some(if is_true(left) { right } else { left })
            }
            (Operator::If, [condition, then, otherwise]) => Some(match self.of(condition)? {
                Value::Boolean(holds) => [otherwise, then][usize::from(*holds)],
                _ => condition,
            }),
            (Operator::Iterate { kind: IteratorKind::ForAll, .. }, [source, body]) => {
                self.of(source)?.as_collection().map(|_| body)
            }
            (Operator::Let(_) | Operator::Once, [.., body]) => Some(body),
            _ => None,
        };
        std::iter::successors(Some(node), next).last().unwrap_or(node)
    }
}

/// Notes for a diagnostic. The body is evaluated again, this time under an observer.
pub(crate) fn explain(
    model: &Model,
    state: &State,
    limits: Limits,
    body: BodyId,
    values: &[Value],
    past: Option<(Mark, &Past)>,
) -> Vec<String> {
    const MOST_PARTS: usize = 6;
    let (mut last, mut work) = (LastValues::default(), Workspace::default());
    (work.limits, work.in_condition) = (limits, true);
    let evaluated = Evaluator::new(model, state, &mut work, &mut last, 0)
        .with_past(past)
        .run(body, values.iter().cloned());
    let (Ok(_), Code::Expression(root)) = (evaluated, &model.code(body).code) else {
        return Vec::new();
    };
    let describe = |node: &Node| {
        let written = model
            .body(body)
            .source
            .text()
            .get(node.span.range())
            .filter(|text| !text.is_empty())?;
        let mut text = written.split_whitespace().collect::<Vec<_>>().join(" ");
        if let Some((cut, _)) = text.char_indices().nth(100) {
            text.replace_range(cut.., "…");
        }
        Some(format!(
            "`{text}` is {}",
            Shown { value: last.of(node)?, schema: model.schema(), state }.brief()
        ))
    };
    // Breadth first, so that the operands come before their own parts.
    let mut parts = std::collections::VecDeque::from([last.culprit(root)]);
    let mut notes: Vec<String> = Vec::new();
    while let Some(node) = parts.pop_front().filter(|_| notes.len() <= MOST_PARTS) {
        let is_self = matches!(node.operator, Operator::Variable(0));
        if !is_self && !matches!(node.operator, Operator::Constant(_) | Operator::Collection(_))
            || notes.is_empty()
        {
            notes.extend(describe(node).filter(|note| !notes.contains(note)));
        }
        // An iterator's body has a value for each item, and no one of them is the reason.
        let shown = if matches!(node.operator, Operator::Iterate { .. }) { 1 } else { usize::MAX };
        let skipped = |part: &&Node| {
            matches!(node.operator, Operator::Logic(_) | Operator::If) && last.of(part).is_none()
        };
        parts.extend(node.operands.iter().take(shown).filter(|part| !skipped(part)));
    }
    notes
}
