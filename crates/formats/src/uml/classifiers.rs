//! Reads packages and what they declare.

use std::sync::Arc;

use mutineer_class_models::declaration::{Header, Operation};
use mutineer_class_models::ocl::ast::Variable;
use mutineer_class_models::{ClassId, Facts, Model, Package, Type};
use mutineer_syntax::{Diagnostics, Resolver, Source};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::classes::{Draft, Feature};
use crate::xml::{Forest, Node, open_file};

const REFERENCES: [&str; 4] = ["type", "general", "contract", "memberEnd"];

pub(super) struct Reader<'f> {
    pub draft: Draft,
    /// The classes, data types and enumerations, by their elements.
    pub types: FxHashMap<usize, Type>,
    /// The ends of associations, by their elements.
    pub ends: FxHashMap<usize, Feature>,
    /// The rules that have been read as part of an operation.
    pub used_rules: FxHashSet<usize>,
    classes: Vec<Node<'f>>,
    associations: Vec<Node<'f>>,
}

/// Eclipse's own libraries, of which only the names of types are needed.
pub(super) fn is_library(reference: &str) -> bool {
    reference.starts_with("pathmap:")
        || reference.starts_with("http://www.omg.org/")
        || reference.starts_with("http://schema.omg.org/")
        || reference.starts_with("http://www.eclipse.org/")
}

/// `companions` are the `.ocl` files that were named with it. `None` if there are errors; they,
/// and any warnings, go to `diagnostics`.
pub fn read(
    source: &Source,
    companions: &[Source],
    resolver: &dyn Resolver,
    diagnostics: &mut Diagnostics,
) -> Option<Model> {
    let (mut draft, mut forest) = (Draft::new(source), Forest::default());
    diagnostics.keep(forest.add(source, 0))?;
    forest.follow(
        &REFERENCES,
        |_, from, uri| (!is_library(uri)).then(|| open_file(resolver, from, uri)),
        |other| draft.include(other),
    );
    draft.complete_ocl(source, companions, resolver);
    let (types, ends, used_rules, classes, associations) = Default::default();
    let mut reader = Reader { draft, types, ends, used_rules, classes, associations };
    let roots: Vec<_> = (0..forest.file_count()).flat_map(|file| forest.roots(file)).collect();
    if !roots.iter().any(|root| matches!(root.kind(), "Model" | "Package" | "Profile")) {
        reader.draft.refuse(
            forest.root(0).span(),
            "this file holds no UML model",
            "Eclipse and Papyrus save one as `uml:Model` or `uml:Package`",
        );
    }
    roots.iter().for_each(|&root| reader.declare(root, None));
    reader
        .associations
        .clone()
        .into_iter()
        .for_each(|association| _ = reader.association(association));
    for (index, class) in reader.classes.clone().into_iter().enumerate() {
        reader.class(ClassId::new(index), class);
    }
    roots.iter().flat_map(|root| root.below("ownedRule")).for_each(|rule| reader.invariant(rule));
    reader.draft.finish(diagnostics)
}

pub(super) fn header(node: Node) -> Header {
    let is_private = matches!(node.get("visibility"), Some("private" | "protected" | "package"));
    let mut header = Header { is_private, ..Header::named(node.name()) };
    header.origin.is_imported = node.file() > 0;
    header
}

impl<'f> Reader<'f> {
    fn declare(&mut self, node: Node<'f>, package: Option<&Arc<Package>>) {
        let (mut header, mut inner) = (header(node), package.cloned());
        header.origin.package = package.cloned();
        let has_parts =
            node.child("ownedAttribute").is_some() || node.child("ownedOperation").is_some();
        if (has_parts
            || node.child("generalization").is_some()
            || node.child("ownedBehavior").is_some())
            && matches!(node.kind(), "Component" | "Enumeration")
        {
            self.draft.leave(
                "features, parents and behaviours have no effect in",
                node.span(),
                &node.name().text,
            );
        }
        match node.kind() {
            "Model" | "Package" | "Profile" | "Component" => {
                inner = Some(Arc::new(Package {
                    name: node.name().text,
                    parent: package.cloned(),
                    file: format!("{}#{}", node.source().name(), node.index).into(),
                    ..Package::default()
                }))
            }
            "DataType" | "PrimitiveType" if !has_parts => {}
            "Class" | "Interface" | "AssociationClass" | "DataType" | "PrimitiveType"
            | "Stereotype" => {
                self.types.insert(node.index, Type::Class(self.draft.class(header)));
                self.classes.push(node);
                self.associations.extend((node.kind() == "AssociationClass").then_some(node));
            }
            "Enumeration" => {
                let facts = Facts {
                    package: package.cloned(),
                    is_imported: node.file() > 0,
                    ..Facts::default()
                };
                let id = self.draft.enumeration(
                    node.name(),
                    node.all("ownedLiteral").map(Node::name).collect(),
                    facts.into(),
                );
                self.types.insert(node.index, Type::Enumeration(id));
            }
            "Association" => self.associations.push(node),
            kind if node.file() == 0 => {
                let is_stereotype = node.tag() == kind;
                let fate = if is_stereotype {
                    "stereotypes have no effect".to_string()
                } else {
                    format!("elements of the kind `{kind}` have no effect")
                };
                let name = node.name().text;
                return self.draft.leave(
                    fate,
                    node.span(),
                    if name.is_empty() { kind } else { &name },
                );
            }
            _ => return,
        }
        node.children()
            .filter(|child| {
                matches!(
                    child.tag(),
                    "packagedElement" | "nestedClassifier" | "ownedType" | "nestedPackage"
                )
            })
            .for_each(|child| self.declare(child, inner.as_ref()));
    }

    fn class(&mut self, id: ClassId, class: Node<'f>) {
        self.draft.unit.classes[id.index()].is_abstract =
            class.is("isAbstract") || class.kind() == "Interface";
        let links = class.all("generalization").flat_map(|own| own.references("general"));
        for reference in links
            .chain(class.all("interfaceRealization").flat_map(|own| own.references("contract")))
        {
            match self.type_at(class, reference) {
                Type::Class(parent) => self.draft.parents[id.index()].push(parent.index()),
                Type::Invalid => {}
                _ => self.draft.leave(
                    "these inherit from a type that is no class here, which has no effect",
                    reference.1,
                    &class.name().text,
                ),
            }
        }
        class.all("ownedAttribute").for_each(|property| self.property(id, property));
        class.all("ownedOperation").for_each(|operation| self.operation(id, operation));
        crate::ecore::class_annotations(&mut self.draft, id, class);
        for child in class.children().filter(|_| class.file() == 0) {
            match (child.tag(), child.kind()) {
                ("ownedBehavior", "OpaqueBehavior") => {}
                ("ownedBehavior", kind) => self.draft.leave(
                    format!("elements of the kind `{kind}` have no effect"),
                    child.span(),
                    &child.name().text,
                ),
                ("ownedReception", _) => self.draft.leave(
                    "receptions of signals have no effect",
                    child.span(),
                    &child.name().text,
                ),
                ("ownedTemplateSignature", _) => self.draft.leave(
                    "template parameters are opaque in",
                    child.span(),
                    &class.name().text,
                ),
                _ => {}
            }
        }
        class
            .all("ownedBehavior")
            .filter(|own| own.kind() == "OpaqueBehavior")
            .for_each(|behaviour| self.behaviour(id, behaviour));
        self.make_value_type(id, class);
    }

    /// A data type that stands alone has values, which its constructor makes. Any other has objects.
    fn make_value_type(&mut self, id: ClassId, class: Node<'f>) {
        let name = self.draft.class_name(id).clone();
        let is_related = |own: &Node<'f>| {
            own.below("generalization").any(|link| {
                link.references("general").any(|general| {
                    link.resolve(general).is_ok_and(|general| general.index == class.index)
                })
            })
        };
        if !matches!(class.kind(), "DataType" | "PrimitiveType")
            || class.child("generalization").is_some()
            || self.classes.iter().any(is_related)
        {
            return;
        }
        let declared = &mut self.draft.unit.classes[id.index()];
        let is_end = self
            .draft
            .unit
            .associations
            .iter()
            .flat_map(|own| &own.ends)
            .any(|end| end.class.text == name);
        if !is_end && declared.operations.iter().all(|own| own.header.name.text != name) {
            declared.attributes.iter_mut().for_each(|own| own.multiplicity = None);
            let parameters = declared
                .attributes
                .iter()
                .map(|own| Variable { name: own.header.name.clone(), ty: Some(own.ty.clone()) })
                .collect();
            declared.operations.push(Operation {
                header: Header::named(declared.header.name.clone()),
                parameters,
                ..Operation::default()
            });
            declared.is_data_type = true;
        }
    }
}
