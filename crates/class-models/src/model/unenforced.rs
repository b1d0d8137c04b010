//! Bodies that cannot run. Other tools save a model whatever its constraints say, so such a body
//! is named and left out, together with all that rests on it.

use std::sync::Arc;

use mutineer_syntax::{Diagnostic, Diagnostics, Severity};
use rustc_hash::FxHashMap;

use super::{Body, Owner};
use crate::compile::Compiled;
use crate::declaration::Syntax;
use crate::ocl::ast::{Expr, Form};
use crate::{Element, OperationId, Operator, Schema};

/// The error as a warning, unless the reader has given one already.
pub(super) fn notice(schema: &Schema, body: &Body, mut error: Diagnostic) -> Option<Diagnostic> {
    error.message = format!("{} is not enforced: {}", schema.owner_text(body.owner), error.message);
    let is_known = matches!(body.syntax, Syntax::Expression(Expr { form: Form::Unread, .. }));
    (!is_known).then(|| error.with_severity(Severity::Warning))
}

/// The element whose value a body gives.
fn defined(owner: Owner) -> Option<Element> {
    match owner {
        Owner::Attribute(id) => Some(Element::Attribute(id)),
        Owner::End(id, _) => Some(Element::Association(id)),
        Owner::Operation(id) => Some(Element::Operation(id)),
        _ => None,
    }
}

pub(super) fn spread(
    schema: &Schema,
    bodies: &[Arc<Body>],
    code: &mut [Arc<Compiled>],
    diagnostics: &mut Diagnostics,
) {
    let mut readers: FxHashMap<Element, Vec<usize>> = FxHashMap::default();
    for (index, compiled) in code.iter().enumerate() {
        compiled.root().into_iter().flat_map(|root| root.descendants()).for_each(|node| {
            let element = match node.operator {
                Operator::Attribute(id) if schema[id].derivation.is_some() => {
                    Element::Attribute(id)
                }
                Operator::Navigate(role, _) if schema[role.association].derivation().is_some() => {
                    Element::Association(role.association)
                }
                Operator::Call(id) => Element::Operation(id),
                _ => return,
            };
            readers.entry(element).or_default().push(index);
        });
    }
    let operations = (0..schema.operations.len()).map(OperationId::new);
    let bodiless =
        operations.filter(|&id| schema[id].body.is_none() && !is_implemented_below(schema, id));
    let broken = bodies
        .iter()
        .zip(&*code)
        .filter(|(_, code)| !code.is_usable)
        .filter_map(|(body, _)| defined(body.owner));
    let mut missing: Vec<_> = bodiless.map(Element::Operation).chain(broken).collect();
    while let Some(element) = missing.pop() {
        for index in readers.remove(&element).unwrap_or_default() {
            let (body, true) = (&bodies[index], std::mem::take(&mut code[index]).is_usable) else {
                continue;
            };
            let message =
                format!("it needs `{}`, which has no OCL that runs", schema.element_name(element));
            diagnostics.extend(notice(
                schema,
                body,
                body.source.error(body.syntax.span(), message).hint("define that in OCL"),
            ));
            missing.extend(defined(body.owner));
        }
    }
}

/// Whether every object that could get the call has a body for it.
fn is_implemented_below(schema: &Schema, id: OperationId) -> bool {
    let mut concrete =
        schema[schema[id].class].descendants.iter().filter(|&&class| !schema[class].is_abstract);
    schema[id].is_overridden
        && concrete.all(|&class| schema[schema.dispatch(id, class)].body.is_some())
}
