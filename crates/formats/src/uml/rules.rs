//! Reads operations, constraints and bodies.

use mutineer_class_models::declaration::Operation;
use mutineer_class_models::ocl::ast::{TypeName, Variable};
use mutineer_class_models::{ClassId, Type};

use super::classifiers::{Reader, header};
use crate::classes::Target;
use crate::xml::Node;

impl<'f> Reader<'f> {
    /// Takes the text in OCL, or in no stated language. One in another is named.
    pub(super) fn specification(&mut self, class: ClassId, target: Target, node: Node, name: &str) {
        let texts = |tag| {
            node.attribute(tag).into_iter().chain(node.all(tag).map(|own| (own.text(), own.span())))
        };
        let languages: Vec<_> = texts("language").map(|(language, _)| language.trim()).collect();
        let position = if languages.is_empty() {
            Some(0)
        } else {
            languages.iter().position(|language| language.to_uppercase().starts_with("OCL"))
        };
        match position.and_then(|position| texts("body").nth(position)) {
            Some((text, span)) => self.draft.ocl(class, target, text, &node.locate(span)),
            None => {
                let language = languages
                    .first()
                    .map_or("no language".to_string(), |language| format!("`{language}`"));
                self.draft.leave(
                    format!("what is written in {language} is not run"),
                    node.span(),
                    name,
                );
                self.draft.foreign(class, target, node.span());
            }
        }
    }

    fn rule(&mut self, class: ClassId, target: Target, rule: Node) {
        self.used_rules.insert(rule.index);
        let name = format!("{}::{}", self.draft.class_name(class), rule.name().text);
        self.specification(class, target, rule.child("specification").unwrap_or(rule), &name);
    }

    pub(super) fn operation(&mut self, class: ClassId, node: Node<'f>) {
        let (results, parameters): (Vec<_>, Vec<_>) =
            node.all("ownedParameter").partition(|own| own.get("direction") == Some("return"));
        let result = results
            .first()
            .filter(|result| result.references("type").next().is_some())
            .map(|&result| TypeName::Known(self.type_of(result)));
        let parameters = parameters
            .into_iter()
            .map(|own| Variable { name: own.name(), ty: Some(TypeName::Known(self.type_of(own))) })
            .collect();
        let operations = &mut self.draft.unit.classes[class.index()].operations;
        operations.push(Operation {
            header: header(node),
            parameters,
            result,
            ..Operation::default()
        });
        let index = operations.len() - 1;
        for feature in ["precondition", "postcondition", "bodyCondition"] {
            for reference in node.references(feature) {
                let Some(rule) = self.draft.diagnostics.keep(node.resolve(reference)) else {
                    continue;
                };
                let target = match feature {
                    "precondition" => Target::Pre(index, rule.name()),
                    "postcondition" => Target::Post(index, rule.name()),
                    _ => Target::Body(index),
                };
                self.rule(class, target, rule);
            }
        }
        if node.is("isStatic") && node.file() == 0 {
            self.draft.leave(
                "the mark `static` is not enforced on",
                node.span(),
                &format!("{}::{}", self.draft.class_name(class), node.name().text),
            );
        }
    }

    /// The method of an operation of the same class.
    pub(super) fn behaviour(&mut self, class: ClassId, node: Node<'f>) {
        let operation = node
            .references("specification")
            .next()
            .and_then(|reference| node.resolve(reference).ok());
        let index = node.parent().and_then(|owner| {
            owner
                .all("ownedOperation")
                .position(|own| operation.is_some_and(|operation| operation.index == own.index))
        });
        let name =
            format!("{}::{}", self.draft.class_name(class), operation.unwrap_or(node).name().text);
        match index.filter(|&index| {
            self.draft.unit.classes[class.index()].operations[index].result.is_some()
        }) {
            Some(index) => self.specification(class, Target::Body(index), node, &name),
            None => self.draft.leave(
                format!(
                    "what is written in `{}` is not run",
                    node.get("language").unwrap_or("no language")
                ),
                node.span(),
                &name,
            ),
        }
    }

    /// A rule binds the class that owns it or, in a package, the one that it constrains.
    pub(super) fn invariant(&mut self, rule: Node<'f>) {
        let class_of = |node: Node| {
            if let Some(Type::Class(class)) = self.types.get(&node.index) {
                Some(*class)
            } else {
                None
            }
        };
        let mut classes = Vec::from_iter(rule.parent().and_then(class_of));
        if rule
            .parent()
            .is_some_and(|owner| matches!(owner.kind(), "Model" | "Package" | "Profile"))
        {
            classes.extend(
                rule.references("constrainedElement")
                    .filter_map(|reference| class_of(rule.resolve(reference).ok()?)),
            );
        }
        if classes.is_empty() && !self.used_rules.contains(&rule.index) {
            self.draft.leave(
                "these constraints belong to no class, and are not enforced",
                rule.span(),
                &rule.name().text,
            );
        }
        classes
            .into_iter()
            .for_each(|class| self.rule(class, Target::Invariant(rule.name()), rule));
    }
}
