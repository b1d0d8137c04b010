//! All elements of a model, and finding them by name.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use mutineer_syntax::names::nearest;
use mutineer_syntax::wording::counted;
use mutineer_syntax::{Diagnostic, Source};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Owner;
use super::elements::*;
use crate::ocl::ast::Name;
use crate::{Behaviour, Dialect};

/// The names that one file sees.
#[derive(Clone, Debug)]
pub struct Namespace {
    pub name: SmolStr,
    pub source: Source,
    /// Classes and enumerations.
    pub(crate) types: FxHashMap<SmolStr, Element>,
    pub(crate) associations: FxHashMap<SmolStr, AssociationId>,
}

#[derive(Clone, Debug, Default)]
pub struct Schema {
    pub dialect: Dialect,
    /// The imported files, and last the model's own.
    pub units: Vec<Namespace>,
    pub enumerations: Vec<Enumeration>,
    pub classes: Vec<Class>,
    pub attributes: Vec<Attribute>,
    pub operations: Vec<Operation>,
    pub associations: Vec<Association>,
    pub invariants: Vec<Invariant>,
    pub protocols: Vec<Protocol>,
    pub behaviour: Arc<Behaviour>,
}

macro_rules! index {
    ($($id:ident => $list:ident: $element:ident),*) => {$(
        impl Index<$id> for Schema {
            type Output = $element;

            fn index(&self, id: $id) -> &$element {
                &self.$list[id.index()]
            }
        }

        impl IndexMut<$id> for Schema {
            fn index_mut(&mut self, id: $id) -> &mut $element {
                &mut self.$list[id.index()]
            }
        }
    )*};
}

index!(
    EnumerationId => enumerations: Enumeration,
    ClassId => classes: Class,
    AttributeId => attributes: Attribute,
    OperationId => operations: Operation,
    AssociationId => associations: Association,
    InvariantId => invariants: Invariant
);

impl Schema {
    pub(super) fn new(dialect: Dialect) -> Self {
        Schema { dialect, ..Schema::default() }
    }

    /// The unit of the model's own file.
    pub fn root(&self) -> usize {
        self.units.len().saturating_sub(1)
    }

    pub fn name(&self) -> &str {
        self.units.last().map_or("", |unit| &unit.name)
    }

    /// The namespace in which to look a name up, and the name without its model's.
    fn namespace<'n>(&self, unit: usize, name: &'n str) -> Option<(&Namespace, &'n str)> {
        match name.split_once('#') {
            Some((model, name)) => Some((self.units.iter().find(|unit| unit.name == model)?, name)),
            None => Some((self.units.get(unit)?, name)),
        }
    }

    pub(crate) fn find_type(&self, unit: usize, name: &str) -> Option<Element> {
        if let Some((path, short)) = name.rsplit_once("::") {
            let is_meant = |written: &str, origin: &crate::Origin| {
                written == short
                    && origin
                        .package
                        .as_ref()
                        .is_some_and(|own| path.rsplit("::").next() == Some(&own.name))
            };
            let class =
                self.classes.iter().position(|class| is_meant(class.written_name(), &class.origin));
            let enumeration = self.enumerations.iter().position(|own| {
                is_meant(own.origin.name.as_ref().unwrap_or(&own.name.text), &own.origin)
            });
            let found = class
                .map(|index| Element::Class(ClassId::new(index)))
                .or(enumeration.map(|index| Element::Enumeration(EnumerationId::new(index))));
            return found.or_else(|| self.find_type(unit, short));
        }
        self.namespace(unit, name).and_then(|(names, name)| names.types.get(name)).copied()
    }

    pub fn find_class(&self, unit: usize, name: &str) -> Option<ClassId> {
        if let Some(Element::Class(class)) = self.find_type(unit, name) {
            Some(class)
        } else {
            None
        }
    }

    pub fn find_association(&self, unit: usize, name: &str) -> Option<AssociationId> {
        self.namespace(unit, name).and_then(|(names, name)| names.associations.get(name)).copied()
    }

    pub fn class_named(
        &self,
        unit: usize,
        source: &Source,
        name: &Name,
    ) -> Result<ClassId, Diagnostic> {
        let known = self.classes.iter().map(|class| class.name.text.as_str());
        self.find_class(unit, &name.text).ok_or_else(|| unknown(source, name, "class", known))
    }

    pub fn find_invariant(&self, name: &str) -> Option<InvariantId> {
        let (class, name) = name.split_once("::")?;
        self.invariant_ids()
            .find(|&id| self[id].name == name && self[self[id].class].name.text == class)
    }

    pub fn invariant_of(&self, body: crate::BodyId) -> Option<InvariantId> {
        self.invariant_ids().find(|&id| self[id].body == body)
    }

    /// An invariant by `Class::name`.
    pub fn invariant_named(&self, source: &Source, name: &Name) -> Result<InvariantId, Diagnostic> {
        let names: Vec<_> = self.invariant_ids().map(|id| self.invariant_name(id)).collect();
        let found = names.iter().position(|known| *known == name.text).map(InvariantId::new);
        found.ok_or_else(|| unknown(source, name, "invariant", names.iter().map(String::as_str)))
    }

    pub fn invariant_ids(&self) -> impl Iterator<Item = InvariantId> + use<> {
        (0..self.invariants.len()).map(InvariantId::new)
    }

    pub fn invariant_name(&self, id: InvariantId) -> String {
        format!("{}::{}", self[self[id].class].name.text, self[id].name)
    }

    pub fn operation_name(&self, id: OperationId) -> String {
        format!("{}::{}", self[self[id].class].name.text, self[id].name.text)
    }

    pub fn element_name(&self, element: Element) -> String {
        match element {
            Element::Enumeration(id) => self[id].name.text.to_string(),
            Element::Class(id) => self[id].name.text.to_string(),
            Element::Association(id) => self[id].name.text.to_string(),
            Element::Attribute(id) => {
                format!("{}::{}", self[self[id].class].name.text, self[id].name.text)
            }
            Element::Operation(id) => self.operation_name(id),
        }
    }

    /// What a body is, in words.
    pub fn owner_text(&self, owner: Owner) -> String {
        match owner {
            Owner::Invariant(class) => format!("an invariant of `{}`", self[class].name.text),
            Owner::Attribute(id) => {
                format!("the value of `{}`", self.element_name(Element::Attribute(id)))
            }
            Owner::End(id, end) => {
                format!("the value of `{}::{}`", self[id].name.text, self[id].ends[end].role.text)
            }
            Owner::Operation(id) => format!("the body of `{}`", self.operation_name(id)),
            Owner::Before(id) => format!("a precondition of `{}`", self.operation_name(id)),
            Owner::After(id) => format!("a postcondition of `{}`", self.operation_name(id)),
        }
    }

    pub fn class_ids(&self) -> impl Iterator<Item = ClassId> + use<> {
        (0..self.classes.len()).map(ClassId::new)
    }

    pub fn association_ids(&self) -> impl Iterator<Item = AssociationId> + use<> {
        (0..self.associations.len()).map(AssociationId::new)
    }

    /// The model's own file, with any texts that belong to it.
    pub fn source(&self) -> Option<&Source> {
        self.units.last().map(|unit| &unit.source)
    }

    pub fn inherits(&self, class: ClassId, ancestor: ClassId) -> bool {
        class == ancestor || self[class].ancestors.contains(&ancestor)
    }

    /// What a class has under a name, its own first.
    pub(crate) fn members(&self, class: ClassId, name: &str) -> impl Iterator<Item = &Members> {
        let declared = move |name: SmolStr| {
            self[class]
                .ancestors
                .iter()
                .filter_map(move |&ancestor| self[ancestor].members.get(&name))
        };
        // OCL 2.4 names an end without a role after its class, with the first letter in either case.
        let is_class =
            || self.dialect == Dialect::Standard && self.find_class(self.root(), name).is_some();
        let as_role = is_class() && declared(name.into()).next().is_none();
        declared(if as_role { default_role(name) } else { name.into() })
    }

    pub(crate) fn member_names(&self, class: ClassId) -> impl Iterator<Item = &str> {
        self[class]
            .ancestors
            .iter()
            .flat_map(|&ancestor| self[ancestor].members.keys())
            .map(SmolStr::as_str)
    }

    pub fn attribute(&self, class: ClassId, name: &str) -> Option<AttributeId> {
        self.members(class, name).find_map(|members| members.attribute)
    }

    pub fn operation(&self, class: ClassId, name: &str) -> Option<OperationId> {
        self.members(class, name).find_map(|members| members.operation)
    }

    /// The operation that a call runs on an object of `class`.
    pub fn dispatch(&self, operation: OperationId, class: ClassId) -> OperationId {
        let overriding = self[operation]
            .is_overridden
            .then(|| self.operation(class, &self[operation].name.text));
        overriding.flatten().unwrap_or(operation)
    }

    /// A class's attributes, the inherited ones first.
    pub fn all_attributes(&self, class: ClassId) -> impl Iterator<Item = AttributeId> {
        self[class]
            .ancestors
            .iter()
            .rev()
            .flat_map(|&ancestor| self[ancestor].attributes.iter().copied())
            .filter(move |&id| {
                self[id].cell == id || !self.inherits(class, self[self[id].cell].class)
            })
    }

    pub(crate) fn all_protocols(&self, class: ClassId) -> impl Iterator<Item = usize> {
        self[class].ancestors.iter().flat_map(|&ancestor| self[ancestor].protocols.iter().copied())
    }

    /// The kind and size, in a line.
    pub fn about(&self) -> String {
        let [classes, associations, invariants] = self.counts();
        format!(
            "class model, {}, {}, {}",
            counted(classes, "class"),
            counted(associations, "association"),
            counted(invariants, "invariant")
        )
    }

    /// The figures of the model's own file: classes, associations and invariants.
    pub fn counts(&self) -> [usize; 3] {
        let root = self.root();
        [
            self.classes
                .iter()
                .filter(|class| {
                    class.unit == root && class.shape.is_none() && !class.origin.is_imported
                })
                .count(),
            self.associations
                .iter()
                .filter(|association| association.unit == root && !association.origin.is_imported)
                .count(),
            self.invariants
                .iter()
                .filter(|invariant| {
                    invariant.unit == root && !self[invariant.class].origin.is_imported
                })
                .count(),
        ]
    }
}

/// `Person` as `person`.
pub fn default_role(class: &str) -> SmolStr {
    let mut chars = class.rsplit('#').next().unwrap_or_default().chars();
    chars.next().into_iter().flat_map(char::to_lowercase).chain(chars).collect()
}

/// The error for a name that names nothing, with the nearest one that does.
pub fn unknown<'a>(
    source: &Source,
    name: &Name,
    what: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Diagnostic {
    let mut known: Vec<_> = known.into_iter().collect();
    known.sort_unstable();
    known.dedup();
    let usual = match &*name.text.to_lowercase() {
        "int" | "long" => "Integer",
        "double" | "float" => "Real",
        "bool" => "Boolean",
        "foreach" => "forAll",
        _ => "",
    };
    let is_near = |other: &&str| mutineer_syntax::names::is_near(&name.text, other);
    let hint = match known
        .iter()
        .copied()
        .find(|other| *other == usual && !usual.is_empty())
        .or_else(|| nearest(&name.text, known.iter().copied()).filter(is_near))
    {
        Some(other) if other == name.text => {
            "it exists, but not under this name here; is it imported?".to_string()
        }
        Some(other) => format!("did you mean `{other}`?"),
        None if known.is_empty() || known.len() > 6 => "it is not declared".to_string(),
        None => format!(
            "there is {}",
            mutineer_syntax::wording::listed(known.iter().map(|name| format!("`{name}`")), 6)
        ),
    };
    source.error(name.span, format!("there is no {what} `{}`", name.text)).hint(hint)
}
