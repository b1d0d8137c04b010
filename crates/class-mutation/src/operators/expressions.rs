//! The expressions of the bodies that are mutated, and edits of their text.

use mutineer_class_models::declaration::Syntax;
use mutineer_class_models::ocl::ast::{Access, Expr, Form, Statement};
use mutineer_class_models::ocl::precedence;
use mutineer_class_models::{BodyId, Dialect, Edit, Meanings, Model, OperationId, Schema, Type};
use mutineer_syntax::{Source, Span};

use super::{Offers, Place, is_own};

pub(crate) struct Walked<'m> {
    pub body: BodyId,
    pub span: Span,
    /// Whether it is an invariant, a precondition or a postcondition.
    pub is_condition: bool,
    /// Whether it can only ever give a warning, as a data type's contracts do.
    pub is_only_warning: bool,
    pub source: &'m Source,
    dialect: Dialect,
    pub meanings: Meanings,
    /// Each with the position of its parent.
    pub nodes: Vec<(&'m Expr, Option<usize>)>,
    /// Each with the one around it; none in a constraint.
    pub statements: Vec<(&'m Statement, Option<&'m Statement>)>,
}

/// Invariants, conditions, derivations and the bodies of operations, where they are in the
/// model's own file and run.
pub(crate) fn walk(model: &Model) -> Vec<Walked<'_>> {
    let schema = model.schema();
    let mut bodies: Vec<_> = schema
        .invariants
        .iter()
        .filter(|own| own.unit == schema.root())
        .map(|own| (own.body, own.class, true))
        .collect();
    for operation in (0..schema.operations.len()).map(|index| &schema[OperationId::new(index)]) {
        let conditions = operation.preconditions.iter().chain(&operation.postconditions);
        bodies.extend(
            conditions
                .map(|own| (own.body, operation.class, true))
                .chain(operation.body.map(|body| (body, operation.class, false))),
        );
    }
    bodies.extend(
        schema.attributes.iter().filter_map(|own| Some((own.derivation?, own.class, false))),
    );
    bodies.extend(
        schema
            .associations
            .iter()
            .filter_map(|own| Some((own.derivation()?.1, own.ends[0].class, false))),
    );
    bodies.sort();
    let is_in_file =
        |body| schema.source().is_some_and(|own| own.name() == model.body(body).source.name());
    let walked = bodies
        .into_iter()
        .filter(|&(body, class, _)| {
            is_own(schema, class) && model.is_enforced(body) && is_in_file(body)
        })
        .map(|(id, class, is_condition)| {
            let (body, mut nodes, mut statements) = (model.body(id), Vec::new(), Vec::new());
            match &body.syntax {
                Syntax::Expression(root) => nodes.push((root, None)),
                Syntax::Statement(root) => statements.push((&**root, None)),
            }
            for index in 0.. {
                let Some(&(statement, _)) = statements.get(index) else { break };
                let (inner, expressions) = statement.parts();
                statements.extend(inner.into_iter().map(|own| (own, Some(statement))));
                nodes.extend(expressions.into_iter().map(|own| (own, None)));
            }
            for index in 0.. {
                let Some(&(node, _)) = nodes.get(index) else { break };
                nodes.extend(node.operands.iter().map(|operand| (operand, Some(index))));
            }
            let is_only_warning = is_condition
                && schema[class].shape.is_some()
                && !matches!(body.owner, mutineer_class_models::Owner::Invariant(_));
            Walked {
                body: id,
                span: body.syntax.span(),
                is_condition,
                is_only_warning,
                source: &body.source,
                dialect: schema.dialect,
                meanings: model.meanings(id),
                nodes,
                statements,
            }
        });
    walked.collect()
}

pub(super) fn operator(node: &Expr) -> &str {
    if let Form::Operator(name) = &node.form { &name.text } else { "" }
}

/// On one line, and cut in the middle if it is long.
pub(super) fn brief(text: &str) -> String {
    let code = text.lines().map(|line| {
        line.split_once("--")
            .filter(|(code, _)| code.matches('\'').count() % 2 == 0)
            .map_or(line, |(code, _)| code)
    });
    let chars: Vec<_> =
        code.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ").chars().collect();
    if chars.len() <= 60 {
        String::from_iter(chars)
    } else {
        format!(
            "{}…{}",
            String::from_iter(&chars[..28]),
            String::from_iter(&chars[chars.len() - 28..])
        )
    }
}

impl Walked<'_> {
    pub fn text(&self, node: &Expr) -> &str {
        self.source.slice(node.span)
    }

    pub fn ty(&self, node: &Expr) -> Option<&Type> {
        self.meanings.get(&node.id).map(|(ty, _)| ty)
    }

    /// A node's span holds its brackets, and then starts before its first part.
    fn is_bracketed(&self, node: &Expr) -> bool {
        let starts_with_operand = matches!(
            node.form,
            Form::Operator(_) | Form::Feature(_) | Form::Iterator(_) | Form::TypeOperation(..)
        );
        self.text(node).starts_with('(')
            && !(starts_with_operand
                && node.operands.first().is_some_and(|first| first.span.start == node.span.start))
    }

    /// How tightly the text of a node holds together.
    fn strength(&self, node: &Expr) -> u8 {
        match (&node.form, node.operands.len()) {
            _ if self.is_bracketed(node) => u8::MAX,
            (Form::Operator(name), 2) => precedence(self.dialect, &name.text).unwrap_or(0),
            (Form::Operator(_), _) => 9,
            (Form::Let(_), _) => 0,
            _ => u8::MAX,
        }
    }

    /// What a text must have, to stand in the place of a node without brackets.
    fn needed(&self, index: usize) -> u8 {
        let (node, Some(parent)) = self.nodes[index] else { return 0 };
        let parent = self.nodes[parent].0;
        let is_first = std::ptr::eq(node, &parent.operands[0]);
        match (&parent.form, parent.operands.len()) {
            (Form::Operator(name), 2) => {
                precedence(self.dialect, &name.text).unwrap_or(0) + u8::from(!is_first)
            }
            (Form::Operator(_), _) => 9,
            (Form::Feature(_) | Form::Iterator(_) | Form::TypeOperation(..) | Form::Safe, _)
                if is_first && source_of(parent).is_some() =>
            {
                u8::MAX
            }
            _ => 0,
        }
    }

    pub fn operand(&self, node: &Expr, needed: u8) -> String {
        if self.strength(node) < needed {
            format!("({})", self.text(node))
        } else {
            self.text(node).into()
        }
    }

    /// Puts a text of some strength in the place of a node.
    pub fn replace(&self, index: usize, text: String, strength: u8) -> (String, Vec<Edit>) {
        let node = self.nodes[index].0;
        let text = if strength < self.needed(index) { format!("({text})") } else { text };
        (
            format!("`{}` becomes `{}`", brief(self.text(node)), brief(&text)),
            vec![self.splice(node.span, &text)],
        )
    }

    pub fn replace_by(&self, index: usize, other: &Expr) -> (String, Vec<Edit>) {
        self.replace(index, self.text(other).into(), self.strength(other))
    }

    /// An edit of only the words that differ.
    pub fn splice(&self, span: Span, text: &str) -> Edit {
        let words = |text| Vec::from_iter(str::split_inclusive(text, char::is_whitespace));
        let (old, new) = (words(self.source.slice(span)), words(text));
        let first = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let last = old[first..]
            .iter()
            .rev()
            .zip(new[first..].iter().rev())
            .take_while(|(a, b)| a == b)
            .count();
        let length = |words: &[&str]| words.iter().map(|word| word.len() as u32).sum::<u32>();
        let part = Span {
            start: span.start + length(&old[..first]),
            end: span.end - length(&old[old.len() - last..]),
        };
        Edit::Text { body: self.span, part, text: new[first..new.len() - last].concat() }
    }

    /// Gives a binary node another operator, and keeps its operands as they are grouped.
    pub fn with_operator(&self, index: usize, new: &str) -> (String, Vec<Edit>) {
        let node = self.nodes[index].0;
        let (Form::Operator(name), [left, right]) = (&node.form, &node.operands[..]) else {
            return Default::default();
        };
        let (strength, gap) = (precedence(self.dialect, new).unwrap_or(0), |start, end| {
            Some(self.source.slice(Span { start, end }))
                .filter(|own| !own.is_empty())
                .unwrap_or(" ")
        });
        let text = format!(
            "{}{}{new}{}{}",
            self.operand(left, strength),
            gap(left.span.end, name.span.start),
            gap(name.span.end, right.span.start),
            self.operand(right, strength + 1)
        );
        let is_kept_in_brackets = self.is_bracketed(node);
        let (_, edits) = self.replace(
            index,
            if is_kept_in_brackets { format!("({text})") } else { text },
            if is_kept_in_brackets { u8::MAX } else { strength },
        );
        (format!("`{}` becomes `{new}` in `{}`", name.text, brief(self.text(node))), edits)
    }

    /// The ways to do without a node, the smallest first: its source stands in for it, or what
    /// lies beside it stands in for an expression around it.
    pub fn ways_to_drop(&self, index: usize) -> Vec<(String, Vec<Edit>)> {
        let mut ways = Vec::from_iter(
            source_of(self.nodes[index].0).map(|source| self.replace_by(index, source)),
        );
        let mut child = index;
        while let (dropped, Some(parent)) = self.nodes[child] {
            let beside =
                self.nodes[parent].0.operands.iter().filter(|other| !std::ptr::eq(*other, dropped));
            ways.extend(beside.map(|other| self.replace_by(parent, other)));
            child = parent;
        }
        ways
    }
}

/// What stands before the `.` or `->`.
fn source_of(node: &Expr) -> Option<&Expr> {
    let access = match &node.form {
        Form::Feature(feature) => feature.access,
        Form::Iterator(iterator) => iterator.access,
        Form::TypeOperation(access, ..) => *access,
        Form::Safe => Access::Dot,
        _ => return None,
    };
    node.operands.first().filter(|_| access != Access::Implicit)
}

impl<'m> Offers<'m> {
    /// Visits each expression of the constraints or, with `in_statements`, of the SOIL bodies.
    pub(super) fn each_node(
        &mut self,
        in_statements: bool,
        mut visit: impl FnMut(&mut Self, &Walked, usize, &Expr),
    ) {
        for walked in
            self.walked.iter().filter(|walked| walked.statements.is_empty() != in_statements)
        {
            walked
                .nodes
                .iter()
                .enumerate()
                .for_each(|(index, (node, _))| visit(self, walked, index, node));
        }
    }

    pub(super) fn rewrite(&mut self, walked: &Walked, choice: (String, Vec<Edit>)) {
        self.first_of(Place::Body(walked.body), vec![choice]);
    }

    /// Each binary operator among `group` becomes each of the others.
    pub(super) fn swap(&mut self, in_statements: bool, group: &[&str]) {
        self.each_node(in_statements, |offers, walked, index, node| {
            if node.operands.len() != 2 || !group.contains(&operator(node)) {
                return;
            }
            for new in group.iter().filter(|new| **new != operator(node)) {
                offers.rewrite(walked, walked.with_operator(index, new));
                offers.prove(
                    agree_on_sizes(offers.schema, walked, node, new),
                    mutineer_analysis::Reason::SameBehaviour,
                );
            }
        });
    }
}

/// No collection has a negative size, so `size() > 0` is `size() <> 0`.
fn agree_on_sizes(schema: &Schema, walked: &Walked, node: &Expr, new: &str) -> bool {
    let [left, right] = &node.operands[..] else { return false };
    let is_size = matches!(&left.form, Form::Feature(feature) if feature.name.text == "size" && feature.access == Access::Arrow)
        && walked.ty(&left.operands[0]).is_some_and(|ty| ty.kind().is_some())
        && is_always_defined(schema, walked, &left.operands[0]);
    let mut pair = [operator(node), new];
    pair.sort_unstable();
    is_size
        && walked.dialect == Dialect::Use
        && walked.text(right) == "0"
        && matches!(pair, ["<>", ">"] | ["<=", "="])
}

/// All objects of a class, or those that `self` is linked to. The size of a null is null.
fn is_always_defined(schema: &Schema, walked: &Walked, node: &Expr) -> bool {
    let (Form::Feature(feature), [source]) = (&node.form, &node.operands[..]) else { return false };
    let name = &feature.name.text;
    let is_computed = schema.attributes.iter().any(|own| own.name.text == *name)
        || schema.operations.iter().any(|own| own.name.text == *name)
        || schema.associations.iter().any(|own| {
            own.derivation().is_some() && own.ends.iter().any(|end| end.role.text == *name)
        });
    !feature.at_pre && !is_computed && (name == "allInstances" || walked.text(source) == "self")
}
