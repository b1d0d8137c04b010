//! Declares classes and data types: inheritance, attributes and operations.

use super::Owner;
use super::declare::Declarer;
use crate::declaration::{self, Header, Syntax};
use crate::value::Shape;
use crate::{Attribute, AttributeId, ClassId, Dialect, Operation, OperationId, Type};

const MAX_ANCESTORS: usize = 1000;

impl Declarer<'_> {
    pub(super) fn declare_parents(&mut self, id: ClassId, class: &declaration::Class) {
        for name in &class.parents {
            let Some(parent) = self.class(name) else { continue };
            if self.schema[parent].shape.is_some() != class.is_data_type {
                let message = format!(
                    "of `{}` and `{}`, only one is a data type",
                    class.header.name.text, name.text
                );
                self.refuse(
                    name.span,
                    message,
                    "a class inherits from classes, and a data type from data types",
                );
            } else if self.schema[parent].association.is_some()
                && self.schema[id].association.is_none()
            {
                let message = format!("only an association class can inherit from `{}`", name.text);
                self.refuse(name.span, message, "declare this one with `associationclass` too");
            } else if !self.schema[id].parents.contains(&parent) {
                self.schema[id].parents.push(parent);
            }
        }
    }

    /// Works out the ancestors of the classes from `first` on, and returns those parents first.
    pub(super) fn order_classes(&mut self, first: usize) -> Option<Vec<ClassId>> {
        let ids = (first..self.schema.classes.len()).map(ClassId::new);
        let is_new = |parent: &&ClassId| parent.index() >= first;
        let mut waiting: Vec<_> =
            ids.clone().map(|id| self.schema[id].parents.iter().filter(is_new).count()).collect();
        let mut children = vec![Vec::new(); waiting.len()];
        ids.clone().for_each(|id| {
            self.schema[id]
                .parents
                .iter()
                .filter(is_new)
                .for_each(|p| children[p.index() - first].push(id))
        });
        let mut order: Vec<_> = ids.clone().filter(|id| waiting[id.index() - first] == 0).collect();
        let mut done = 0;
        while let Some(&id) = order.get(done) {
            done += 1;
            self.inherit(id)?;
            for &child in &children[id.index() - first] {
                waiting[child.index() - first] -= 1;
                order.extend((waiting[child.index() - first] == 0).then_some(child));
            }
        }
        let Some(stuck) = ids.into_iter().find(|id| waiting[id.index() - first] > 0) else {
            return Some(order);
        };
        let name = self.schema[stuck].name.clone();
        self.refuse(
            name.span,
            format!("the ancestors of `{}` form a cycle", name.text),
            "no class may inherit from itself",
        );
        None
    }

    fn inherit(&mut self, id: ClassId) -> Option<()> {
        let schema = &self.schema;
        let mut ancestors: Vec<_> = schema[id]
            .parents
            .iter()
            .flat_map(|&parent| &schema[parent].ancestors)
            .copied()
            .collect();
        // A class has more ancestors than any class that it inherits from.
        ancestors.sort_by_key(|&ancestor| {
            (std::cmp::Reverse(schema[ancestor].ancestors.len()), ancestor)
        });
        ancestors.dedup();
        if ancestors.len() > MAX_ANCESTORS {
            let message = format!("this class has more than {MAX_ANCESTORS} ancestors");
            self.refuse(schema[id].name.span, message, "that is the limit");
            return None;
        }
        ancestors.insert(0, id);
        ancestors.iter().for_each(|&ancestor| self.schema[ancestor].descendants.push(id));
        self.schema[id].ancestors = ancestors;
        Some(())
    }

    pub(super) fn declare_members(&mut self, id: ClassId, class: declaration::Class) {
        self.check_inherited(id);
        self.merge_inherited(id, &class.operations);
        for attribute in class.attributes {
            let cell = AttributeId::new(self.schema.attributes.len());
            let owner = Owner::Attribute(cell);
            let (initial, derivation) = (
                self.expression(owner, attribute.initial),
                self.expression(owner, attribute.derivation),
            );
            let ty = self.ty(&attribute.ty);
            self.add_attribute(Attribute {
                header: attribute.header,
                class: id,
                ty,
                cell,
                initial,
                derivation,
                default: attribute.default,
                multiplicity: attribute.multiplicity,
            });
        }
        class.operations.into_iter().for_each(|operation| self.add_operation(id, operation));
        class.protocols.into_iter().for_each(|protocol| self.declare_protocol(id, protocol));
        if class.is_data_type {
            let stored = self
                .schema
                .all_attributes(id)
                .map(|id| &self.schema[id])
                .filter(|a| a.derivation.is_none());
            let mut names: Vec<_> = stored.map(|attribute| attribute.name.text.clone()).collect();
            names.sort();
            self.schema[id].shape = Some(Shape::new(Some(id), names));
        }
    }

    /// Two parents may both bring a name only if they mean the same by it.
    fn check_inherited(&mut self, id: ClassId) {
        let schema = &self.schema;
        let ancestors = schema[id]
            .ancestors
            .iter()
            .filter(|_| schema[id].parents.len() > 1)
            .map(|&ancestor| &schema[ancestor]);
        let attributes =
            ancestors.clone().flat_map(|ancestor| &ancestor.attributes).map(|&id| &schema[id]);
        let mut clashes = attributes.filter(|own| {
            schema.attribute(id, &own.name.text).is_some_and(|first| schema[first].ty != own.ty)
        });
        let mut operations =
            ancestors.flat_map(|ancestor| &ancestor.operations).map(|&id| &schema[id]);
        let clash = clashes.next().map(|attribute| &attribute.name).or_else(|| {
            let differs = |own: &&Operation| {
                schema
                    .operation(id, &own.name.text)
                    .is_some_and(|first| !self.can_override(&schema[first], own))
            };
            operations.find(differs).map(|operation| &operation.name)
        });
        if let Some(name) = clash {
            let message = format!(
                "`{}` inherits `{}` twice, with different types",
                schema[id].name.text, name.text
            );
            self.refuse(
                schema[id].name.span,
                message,
                "rename one of the two, or give them the same types",
            );
        }
    }

    /// Makes one feature of those that several parents bring under one name.
    fn merge_inherited(&mut self, id: ClassId, own: &[declaration::Operation]) {
        if self.schema[id].parents.len() < 2 {
            return;
        }
        for ancestor in self.schema[id].ancestors.clone() {
            for attribute in self.schema[ancestor].attributes.clone() {
                let first = self
                    .schema
                    .attribute(id, &self.schema[attribute].name.text)
                    .unwrap_or(attribute);
                let (old, new) = (self.schema[attribute].cell, self.schema[first].cell);
                if old != new {
                    self.schema
                        .attributes
                        .iter_mut()
                        .filter(|other| other.cell == old)
                        .for_each(|other| other.cell = new);
                }
            }
            for operation in self.schema[ancestor].operations.clone() {
                let name = self.schema[operation].name.text.clone();
                let first = self.schema.operation(id, &name).unwrap_or(operation);
                if self.schema.inherits(self.schema[first].class, ancestor) {
                    continue;
                }
                self.schema[operation].is_overridden = true;
                if self.schema[operation].body.is_some()
                    && own.iter().all(|own| own.header.name.text != name)
                {
                    let message =
                        format!("`{}` inherits two bodies for `{name}`", self.schema[id].name.text);
                    let hint = format!(
                        "it runs `{}`; override it to choose",
                        self.schema.operation_name(first)
                    );
                    self.warn(self.schema[id].name.span, message, hint);
                }
            }
        }
    }

    fn can_override(&self, new: &Operation, old: &Operation) -> bool {
        let conforms = |ty, to| self.schema.conforms(ty, to);
        new.parameters.len() == old.parameters.len()
            && old.parameters.iter().zip(&new.parameters).all(|(old, new)| conforms(&old.1, &new.1))
            && match (&new.result, &old.result) {
                (Some(new), Some(old)) => conforms(new, old),
                (new, old) => new == old,
            }
    }

    fn add_attribute(&mut self, attribute: Attribute) {
        let (id, class) = (AttributeId::new(self.schema.attributes.len()), attribute.class);
        if self.schema.attribute(class, &attribute.name.text).is_some() {
            self.refuse_repeat("an attribute", &attribute.name);
        }
        self.schema[class].attributes.push(id);
        self.schema[class].members.entry(attribute.name.text.clone()).or_default().attribute =
            Some(id);
        self.schema.attributes.push(attribute);
    }

    fn add_operation(&mut self, class: ClassId, declared: declaration::Operation) {
        let (id, name) =
            (OperationId::new(self.schema.operations.len()), declared.header.name.clone());
        // Other tools give classes constructors too, which are operations like any other here.
        let is_constructor = name.text == self.schema[class].name.text
            && (self.schema.dialect == Dialect::Use || self.schema[class].shape.is_some());
        let mut operation = Operation {
            parameters: self.parameters(&declared.parameters),
            result: declared.result.as_ref().map(|ty| self.ty(ty)),
            changes_state: matches!(declared.body, Some(Syntax::Statement(_))),
            body: declared.body.map(|body| self.body(Owner::Operation(id), Vec::new(), body)),
            header: declared.header,
            class,
            is_constructor,
            is_overridden: false,
            preconditions: Vec::new(),
            postconditions: Vec::new(),
        };
        if is_constructor {
            self.declare_constructor(&operation, &declared.inherited);
            operation.result = Some(Type::Class(class));
        } else if let Some(extra) = declared.inherited.first() {
            self.warn(
                extra.span,
                "only a constructor hands parameters to its parent",
                "remove the second list",
            );
        } else if operation.result.is_none() && operation.body.is_some() && !operation.changes_state
        {
            self.refuse(
                name.span,
                format!("the query `{}` has no result type", name.text),
                "write `: Type` before the `=`",
            );
        }
        let earlier: Vec<_> = self
            .schema
            .members(class, &name.text)
            .filter_map(|members| members.operation)
            .collect();
        for old in earlier {
            if self.schema[old].class == class {
                self.refuse_repeat("an operation", &name);
            } else if operation.changes_state
                && self.schema[old].body.is_some()
                && !self.schema[old].changes_state
            {
                let message = format!(
                    "statements cannot override the query `{}`",
                    self.schema.operation_name(old)
                );
                self.refuse(
                    name.span,
                    message,
                    "expressions call it, so write this body as `= expression` too",
                );
            } else if !self.can_override(&operation, &self.schema[old]) {
                let message = format!(
                    "this does not fit `{}`, which it overrides",
                    self.schema.operation_name(old)
                );
                self.refuse(
                    name.span,
                    message,
                    "keep the parameters' types or widen them, and keep the result's or narrow it",
                );
            }
            self.schema[old].is_overridden = true;
        }
        self.schema[class].operations.push(id);
        self.schema[class].members.entry(name.text).or_default().operation = Some(id);
        self.schema.operations.push(operation);
    }

    /// A constructor's parameters are its data type's attributes.
    fn declare_constructor(
        &mut self,
        constructor: &Operation,
        inherited: &[crate::ocl::ast::Name],
    ) {
        let (class, name) = (constructor.class, &constructor.name);
        if self.schema[class].shape.is_none() {
            return self.refuse(
                name.span,
                "only a data type has a constructor",
                "give the operation another name than its class",
            );
        }
        if constructor.body.is_some() || constructor.result.is_some() {
            return self.refuse(
                name.span,
                "a constructor has no body and no result type",
                "keep only its parameters",
            );
        }
        let has_parameter =
            |text: &str| constructor.parameters.iter().any(|(own, _)| own.text == text);
        let of_parents = self
            .schema
            .all_attributes(class)
            .map(|id| &self.schema[id])
            .filter(|a| a.class != class && a.derivation.is_none());
        let needed: Vec<_> = of_parents.map(|attribute| attribute.name.text.clone()).collect();
        if let Some(missing) = needed.iter().find(|text| !has_parameter(text)) {
            let message = format!("this constructor lacks `{missing}`, which its parent needs");
            return self.refuse(
                name.span,
                message,
                format!("make it a parameter, and hand it on: `(…)({missing})`"),
            );
        }
        if let Some(stray) = inherited.iter().find(|name| !needed.contains(&name.text)) {
            self.refuse(
                stray.span,
                format!("no parent has `{}`", stray.text),
                "the second list names the inherited attributes",
            );
        }
        for (name, ty) in &constructor.parameters {
            let declared = self
                .schema
                .attribute(class, &name.text)
                .is_some_and(|id| self.schema.conforms(ty, &self.schema[id].ty));
            if !declared {
                let cell = AttributeId::new(self.schema.attributes.len());
                self.add_attribute(Attribute::plain(
                    Header::named(name.clone()),
                    class,
                    ty.clone(),
                    cell,
                ));
            }
        }
    }
}
