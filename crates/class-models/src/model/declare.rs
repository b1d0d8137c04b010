//! Turns declarations into a model: first every name, then what the names refer to, then code.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use mutineer_syntax::{Diagnostics, Source, Span};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::schema::{Namespace, unknown};
use super::{Body, Model, Owner, unenforced};
use crate::compile::{Compiled, compile_body};
use crate::declaration::{Import, Syntax, Unit};
use crate::ocl::ast::{Expr, Name, TypeName, Variable};
use crate::{
    Association, AssociationId, BodyId, Class, ClassId, Element, Enumeration, EnumerationId,
    Schema, Type,
};

pub(super) struct Declarer<'a> {
    pub schema: Schema,
    bodies: Vec<Arc<Body>>,
    code: Vec<Arc<Compiled>>,
    pub diagnostics: &'a mut Diagnostics,
    /// The unit that is being declared, and its file.
    pub unit: usize,
    pub source: Source,
    /// Whether a body that does not compile is left out, with a warning.
    pub is_lenient: bool,
    /// How many constraints of each kind the unit has left without a name.
    pub unnamed: FxHashMap<&'static str, usize>,
}

impl<'a> Declarer<'a> {
    /// Adds to `schema`, whose bodies so far are those of `base`.
    pub fn new(schema: Schema, base: &Model, diagnostics: &'a mut Diagnostics) -> Self {
        let (bodies, code, unit) = (base.bodies.to_vec(), base.code.to_vec(), schema.root());
        Declarer {
            schema,
            bodies,
            code,
            diagnostics,
            unit,
            source: Source::new("", ""),
            is_lenient: false,
            unnamed: FxHashMap::default(),
        }
    }

    pub fn declare(&mut self, units: Vec<Unit>) {
        for unit in units {
            (self.unit, self.source) = (self.schema.units.len(), unit.source.clone());
            self.unnamed.clear();
            let (first_class, first_association) =
                (self.schema.classes.len(), self.schema.associations.len());
            self.declare_names(&unit);
            let classes = || (first_class..).map(ClassId::new);
            classes().zip(&unit.classes).for_each(|(id, class)| self.declare_parents(id, class));
            // Without sound names and ancestors, further errors would only be echoes.
            let Some(order) =
                self.order_classes(first_class).filter(|_| !self.diagnostics.has_errors())
            else {
                return;
            };
            let mut declared: Vec<_> = unit.classes.into_iter().map(Some).collect();
            for id in order {
                declared[id.index() - first_class]
                    .take()
                    .into_iter()
                    .for_each(|class| self.declare_members(id, class));
            }
            self.declare_associations(first_association, unit.associations);
            unit.invariants.into_iter().for_each(|invariant| self.declare_invariant(invariant));
            unit.contracts.into_iter().for_each(|contract| self.declare_contract(contract));
            if self.diagnostics.has_errors() {
                return;
            }
            self.declare_behaviour(unit.behaviour);
        }
        self.collect_contributors();
    }

    pub fn finish(mut self) -> Option<Model> {
        for body in &self.bodies[self.code.len()..] {
            if self.schema.units.is_empty()
                || (self.diagnostics.has_errors() && self.code.is_empty())
                || self.diagnostics.is_full()
            {
                return None;
            }
            let compiled = compile_body(&self.schema, body, None);
            let (code, warnings) = match compiled {
                Err(error) if self.is_lenient => (
                    Compiled::default(),
                    Vec::from_iter(unenforced::notice(&self.schema, body, error)),
                ),
                _ => self.diagnostics.keep(compiled).unwrap_or_default(),
            };
            self.diagnostics.extend(warnings);
            self.code.push(Arc::new(code));
        }
        if self.is_lenient && !self.diagnostics.has_errors() {
            unenforced::spread(&self.schema, &self.bodies, &mut self.code, self.diagnostics);
        }
        (!self.diagnostics.has_errors()).then(|| Model {
            schema: Arc::new(self.schema),
            bodies: self.bodies.into(),
            code: self.code.into(),
            declared: Arc::default(),
        })
    }

    pub fn warn(&mut self, span: Span, message: impl Into<String>, hint: impl Into<String>) {
        self.diagnostics.push(self.source.warning(span, message).hint(hint));
    }

    pub fn refuse(&mut self, span: Span, message: impl Into<String>, hint: impl Into<String>) {
        self.diagnostics.push(self.source.error(span, message).hint(hint));
    }

    pub fn refuse_repeat(&mut self, what: &str, name: &Name) {
        self.refuse(
            name.span,
            format!("there is already {what} `{}`", name.text),
            "rename one of the two",
        );
    }

    pub fn refuse_repeats<'n>(&mut self, what: &str, names: impl IntoIterator<Item = &'n Name>) {
        let mut names: Vec<_> = names.into_iter().collect();
        names.sort_by_key(|name| &name.text);
        names
            .windows(2)
            .filter(|pair| pair[0].text == pair[1].text)
            .for_each(|pair| self.refuse_repeat(what, pair[1]));
    }

    pub fn body(&mut self, owner: Owner, variables: Vec<Name>, syntax: Syntax) -> BodyId {
        self.bodies.push(Arc::new(Body {
            owner,
            unit: self.unit,
            source: self.source.clone(),
            variables,
            syntax,
        }));
        BodyId::new(self.bodies.len() - 1)
    }

    pub fn expression(&mut self, owner: Owner, expression: Option<Expr>) -> Option<BodyId> {
        expression.map(|expression| self.body(owner, Vec::new(), Syntax::Expression(expression)))
    }

    pub fn ty(&mut self, name: &TypeName) -> Type {
        self.diagnostics
            .keep(self.schema.resolve_type(self.unit, &self.source, name))
            .unwrap_or(Type::Invalid)
    }

    pub fn parameters(&mut self, variables: &[Variable]) -> Vec<(Name, Type)> {
        self.refuse_repeats("a parameter", variables.iter().map(|variable| &variable.name));
        variables
            .iter()
            .map(|v| (v.name.clone(), v.ty.as_ref().map_or(Type::Any, |ty| self.ty(ty))))
            .collect()
    }

    pub fn class(&mut self, name: &Name) -> Option<ClassId> {
        self.diagnostics.keep(self.schema.class_named(self.unit, &self.source, name))
    }

    fn declare_names(&mut self, unit: &Unit) {
        let (types, associations) = Default::default();
        self.schema.units.push(Namespace {
            name: unit.name.text.clone(),
            source: unit.source.clone(),
            types,
            associations,
        });
        unit.imports.iter().for_each(|import| self.import(import));
        for enumeration in &unit.enumerations {
            let (name, literals) = (enumeration.name.clone(), enumeration.literals.clone());
            self.refuse_repeats("a literal", &literals);
            self.name_type(
                &name,
                Element::Enumeration(EnumerationId::new(self.schema.enumerations.len())),
            );
            self.schema.enumerations.push(Enumeration {
                name,
                unit: self.unit,
                literals,
                origin: enumeration.origin.clone(),
            });
        }
        for class in &unit.classes {
            self.name_type(
                &class.header.name,
                Element::Class(ClassId::new(self.schema.classes.len())),
            );
            let shape = class.is_data_type.then(|| crate::value::Shape::new(None, Vec::new()));
            let (header, is_abstract) = (class.header.clone(), class.is_abstract);
            self.schema.classes.push(Class {
                header,
                unit: self.unit,
                is_abstract,
                shape,
                ..Class::default()
            });
        }
        self.refuse_repeats(
            "an association",
            unit.associations.iter().map(|association| &association.header.name),
        );
        for association in &unit.associations {
            let (id, name) =
                (AssociationId::new(self.schema.associations.len()), &association.header.name);
            let class = self.schema.find_class(self.unit, &name.text);
            match class {
                Some(class) if association.is_class => self.schema[class].association = Some(id),
                Some(_) => self.refuse_repeat("a class", name),
                None => {}
            }
            self.schema.units[self.unit].associations.insert(name.text.clone(), id);
            self.schema.associations.push(Association {
                header: association.header.clone(),
                unit: self.unit,
                ownership: association.ownership,
                dependency: association.dependency,
                class,
                ends: Vec::new(),
                contributors: Vec::new(),
                subsets: Vec::new(),
                redefines: Vec::new(),
            });
        }
    }

    fn name_type(&mut self, name: &Name, element: Element) {
        match self.schema.units[self.unit].types.entry(name.text.clone()) {
            Entry::Occupied(known) if *known.get() != element => self.refuse_repeat("a type", name),
            entry => drop(entry.or_insert(element)),
        }
    }

    /// A name that is imported with its model's, as `Model#Name`, stays in need of it.
    fn import(&mut self, import: &Import) {
        let from = self.schema.units[import.unit].clone();
        let offered = || from.types.keys().chain(from.associations.keys());
        let everything = || {
            let mut names: Vec<_> =
                offered().map(|text| Name { text: text.clone(), span: Span::default() }).collect();
            names.sort_by(|a, b| a.text.cmp(&b.text));
            names
        };
        for name in import.names.clone().unwrap_or_else(everything) {
            let (model, short) = name
                .text
                .split_once('#')
                .map_or((None, &*name.text), |(model, short)| (Some(model), short));
            let (ty, association) = (from.types.get(short), from.associations.get(short));
            if model.is_some_and(|model| model != from.name) {
                self.refuse(
                    name.span,
                    format!("the imported model is named `{}`", from.name),
                    format!("write `{}#{short}`", from.name),
                );
            } else if ty.is_none() && association.is_none() {
                let what = format!("element of {}", from.source.name());
                self.diagnostics.push(unknown(
                    &self.source,
                    &name,
                    &what,
                    offered().map(SmolStr::as_str),
                ));
            } else {
                ty.into_iter().for_each(|&element| self.name_type(&name, element));
                self.schema.units[self.unit]
                    .associations
                    .extend(association.map(|&id| (name.text.clone(), id)));
            }
        }
    }
}
