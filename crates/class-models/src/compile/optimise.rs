//! Two rewritings that change how much work an expression takes, and never its value.

use smallvec::SmallVec;

use super::code::Slot;
use super::{Node, Operator};
use crate::with_stack;

/// Marks the parts that use `allInstances()` and no outer variable, to be evaluated once.
pub(super) fn share_constant_work(root: &mut Node) {
    if survey(root, &mut Vec::new()).is_worth_sharing() {
        share(root);
    }
}

#[derive(Default)]
struct Survey {
    free: SmallVec<[Slot; 4]>,
    scans_all: bool,
}

impl Survey {
    fn is_worth_sharing(&self) -> bool {
        self.scans_all && self.free.is_empty()
    }
}

fn share(node: &mut Node) {
    // A range has no value of its own, and a variable is as quick to read.
    if matches!(node.operator, Operator::Range | Operator::Variable(_)) {
        return;
    }
    let inner = Node { operands: std::mem::take(&mut node.operands), ..node.clone() };
    *node = Node {
        id: 0,
        span: inner.span,
        operator: Operator::Once,
        operands: vec![inner],
        at_pre: false,
    };
}

/// `fixed` holds the variables that a `let` gave a value worth sharing.
fn survey(node: &mut Node, fixed: &mut Vec<Slot>) -> Survey {
    let (mut own, mut shareable) = (Survey::default(), SmallVec::<[usize; 4]>::new());
    for (index, operand) in node.operands.iter_mut().enumerate() {
        let part = with_stack(|| survey(operand, fixed));
        if let (Operator::Let(slot), 0, true) = (&node.operator, index, part.is_worth_sharing()) {
            fixed.push(*slot);
        }
        shareable.extend(part.is_worth_sharing().then_some(index));
        own.scans_all |= part.scans_all;
        own.free.extend(part.free);
    }
    own.free.sort_unstable();
    own.free.dedup();
    match node.operator {
        Operator::Variable(slot) if fixed.contains(&slot) => own.scans_all = true,
        Operator::Variable(slot) | Operator::LastRead(slot) => own.free.push(slot),
        Operator::Let(slot) => own.free.retain(|free| *free != slot),
        Operator::Iterate { first, variables, .. } => {
            let bound = first..first + variables + u32::from(node.operands.len() > 2);
            own.free.retain(|free| !bound.contains(free));
        }
        Operator::AllInstances(_) | Operator::AllLinks(_) => own.scans_all = true,
        _ => {}
    }
    // A loop repeats its body even when the loop as a whole is evaluated once, so only a lone
    // operand is sure to be covered by sharing its parent.
    if node.operands.len() > 1 {
        shareable.into_iter().for_each(|index| share(&mut node.operands[index]));
    }
    own
}

/// Lets `node`, whose value replaces a variable, take the old value where it reads it last. So
/// `acc->including(x)` can add in place.
pub(super) fn mark_last_read(node: &mut Node, slot: Slot) {
    match (&node.operator, &mut node.operands[..]) {
        (Operator::Variable(own), _) if *own == slot => node.operator = Operator::LastRead(slot),
        (Operator::If | Operator::Let(_), [_, rest @ ..]) => {
            rest.iter_mut().for_each(|part| with_stack(|| mark_last_read(part, slot)))
        }
        (Operator::Library(_), [source, rest @ ..])
            if !rest.iter().any(|other| reads(other, slot)) =>
        {
            with_stack(|| mark_last_read(source, slot))
        }
        _ => {}
    }
}

fn reads(node: &Node, slot: Slot) -> bool {
    matches!(node.operator, Operator::Variable(own) if own == slot)
        || node.operands.iter().any(|operand| with_stack(|| reads(operand, slot)))
}
