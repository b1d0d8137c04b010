//! Reads a metamodel's packages and classifiers, with those of the files that it refers to.

use std::sync::Arc;

use mutineer_class_models::declaration::Header;
use mutineer_class_models::{ClassId, Facts, Model, Package, Type};
use mutineer_syntax::{Diagnostic, Diagnostics, Resolver, Source};
use rustc_hash::{FxHashMap, FxHashSet};

use super::annotations::{class_annotations, data_type_annotations};
use super::built_in::{self, ECORE, library};
use crate::classes::Draft;
use crate::xml::{Forest, Node, open_file};

const REFERENCES: [&str; 6] =
    ["eType", "eSuperTypes", "eOpposite", "eClassifier", "eSubpackages", "eTypeParameter"];

pub(super) struct Reader<'f> {
    pub draft: Draft,
    /// The classes and enumerations, by their elements.
    pub types: FxHashMap<usize, Type>,
    /// The classes whose features are to be read, in the order of their ids.
    classes: Vec<Node<'f>>,
    packages: FxHashMap<usize, Arc<Package>>,
    /// The references that were read as another's opposite.
    pub opposites: FxHashSet<usize>,
}

/// `companions` are the further metamodels and `.ocl` files that were named with it. `None` if
/// there are errors; they, and any warnings, go to `diagnostics`.
pub fn read(
    source: &Source,
    companions: &[Source],
    resolver: &dyn Resolver,
    diagnostics: &mut Diagnostics,
) -> Option<Model> {
    let (mut draft, mut forest) = (Draft::new(source), Forest::default());
    diagnostics.keep(forest.add(source, 0))?;
    for other in companions.iter().filter(|other| !other.name().to_lowercase().ends_with(".ocl")) {
        diagnostics.keep(forest.add_once(other, |other| draft.include(other)))?;
    }
    forest.follow(
        &REFERENCES,
        |forest, from, uri| Some(open(forest, resolver, from, uri)),
        |other| draft.include(other),
    );
    draft.complete_ocl(source, companions, resolver);
    let (types, classes, packages, opposites) = Default::default();
    let mut reader = Reader { draft, types, classes, packages, opposites };
    for file in (0..forest.file_count()).filter(|&file| !is_built_in(forest.root(file).source())) {
        forest.roots(file).into_iter().for_each(|root| reader.package(root));
    }
    let mut done = 0;
    while let Some(&class) = reader.classes.get(done) {
        reader.class(ClassId::new(done), class);
        done += 1;
    }
    reader.make_eobject_the_top();
    reader.draft.finish(diagnostics)
}

fn is_built_in(source: &Source) -> bool {
    library(source.name()) == Some(source.name())
}

/// A package's URI stands for whichever file declares it: one that was named, or one nearby.
fn open(
    forest: &Forest,
    resolver: &dyn Resolver,
    from: &Source,
    uri: &str,
) -> Result<Source, Diagnostic> {
    if let Some(library) = library(uri) {
        return Ok(built_in::classes(library));
    }
    open_file(resolver, from, uri).or_else(|error| {
        let declares = |source: &Source| {
            ['"', '\'']
                .iter()
                .any(|quote| source.text().contains(&format!("nsURI={quote}{uri}{quote}")))
        };
        let nearby = resolver
            .beside(from, "ecore")
            .into_iter()
            .filter_map(|path| resolver.open(from, &path).ok());
        (0..forest.file_count())
            .map(|file| forest.root(file).source().clone())
            .chain(nearby)
            .find(declares)
            .ok_or(error)
    })
}

impl<'f> Reader<'f> {
    fn package(&mut self, package: Node<'f>) {
        if package.tag() != "eSubpackages" && package.kind() != "EPackage" {
            return self.draft.refuse(
                package.span(),
                format!("expected an `EPackage`, found `{}`", package.kind()),
                "a file of objects ends in .xmi or .model",
            );
        }
        if let Some(reference) = package.attribute("href") {
            self.draft.diagnostics.keep(package.resolve(reference));
            return;
        }
        for classifier in package.all("eClassifiers") {
            if !matches!(classifier.kind(), "EClass" | "EEnum" | "EDataType") {
                self.draft.refuse(
                    classifier.span(),
                    "this classifier is of no known kind",
                    "its `xsi:type` must be `ecore:EClass`, `ecore:EEnum` or `ecore:EDataType`",
                );
            }
            if !matches!(self.declared(classifier), Some(Type::Class(_))) {
                data_type_annotations(&mut self.draft, classifier);
            }
            let arguments = classifier
                .below("eTypeArguments")
                .flat_map(|own| own.references("eClassifier").map(move |found| (own, found)));
            let exceptions = classifier
                .all("eOperations")
                .flat_map(|own| own.references("eExceptions").map(move |found| (own, found)));
            let own = arguments.chain(exceptions).filter(|(_, (text, _))| text.starts_with('#'));
            self.draft
                .diagnostics
                .extend(own.filter_map(|(holder, reference)| holder.resolve(reference).err()));
        }
        package.all("eSubpackages").for_each(|inner| self.package(inner));
    }

    fn package_of(&mut self, node: Node) -> Option<Arc<Package>> {
        let package = node.parent().filter(|parent| parent.tag() != "XMI")?;
        if !self.packages.contains_key(&package.index) {
            let (parent, name) = (self.package_of(package), package.name().text);
            let fragment = match (&parent, package.parent()) {
                (Some(parent), _) => format!("{}/{name}", parent.fragment),
                (None, Some(all)) => {
                    format!("/{}", all.children().position(|root| root.index == package.index)?)
                }
                (None, None) => "/".into(),
            };
            let [uri, prefix] =
                ["nsURI", "nsPrefix"].map(|name| package.get(name).unwrap_or_default().into());
            self.packages.insert(
                package.index,
                Arc::new(Package {
                    name,
                    uri,
                    prefix,
                    parent,
                    file: package.source().name().into(),
                    fragment: fragment.into(),
                }),
            );
        }
        self.packages.get(&package.index).cloned()
    }

    /// A class or an enumeration. A built-in class joins the model only once it is used.
    pub fn declared(&mut self, node: Node<'f>) -> Option<Type> {
        if let Some(known) = self.types.get(&node.index) {
            return Some(known.clone());
        }
        let mut facts = Facts {
            package: self.package_of(node),
            is_imported: node.file() > 0,
            ..Facts::default()
        };
        let ty = match node.kind() {
            "EClass" => {
                self.classes.push(node);
                Type::Class(
                    self.draft.class(Header { origin: facts.into(), ..Header::named(node.name()) }),
                )
            }
            "EEnum" => {
                let spelling = |literal: Node| {
                    let number =
                        literal.get("value").and_then(|text| text.parse().ok()).unwrap_or(0);
                    (
                        literal.get("literal").or(literal.get("name")).unwrap_or_default().into(),
                        number,
                    )
                };
                facts.literals = node.all("eLiterals").map(spelling).collect();
                Type::Enumeration(self.draft.enumeration(
                    node.name(),
                    node.all("eLiterals").map(Node::name).collect(),
                    facts.into(),
                ))
            }
            _ => return None,
        };
        self.types.insert(node.index, ty.clone());
        Some(ty)
    }

    fn class(&mut self, id: ClassId, class: Node<'f>) {
        self.draft.unit.classes[id.index()].is_abstract =
            class.is("abstract") || class.is("interface");
        let generic =
            class.all("eGenericSuperTypes").flat_map(|parent| parent.references("eClassifier"));
        for reference in class.references("eSuperTypes").chain(generic) {
            let parent = self.draft.diagnostics.keep(class.resolve(reference));
            match parent.map(|parent| self.declared(parent)) {
                Some(Some(Type::Class(parent))) => {
                    self.draft.parents[id.index()].push(parent.index())
                }
                Some(_) => self.draft.refuse(
                    reference.1,
                    format!("`{}` is no class", reference.0),
                    "a class inherits from classes",
                ),
                None => {}
            }
        }
        if class.child("eTypeParameters").is_some() && class.file() == 0 {
            self.draft.leave(
                "type parameters count as their bounds in",
                class.span(),
                &class.name().text,
            );
        }
        class.all("eStructuralFeatures").for_each(|feature| self.feature(id, feature));
        class.all("eOperations").for_each(|operation| self.operation(id, operation));
        class_annotations(&mut self.draft, id, class);
    }

    fn make_eobject_the_top(&mut self) {
        let is_top =
            |class: &Node| class.source().name() == ECORE && class.get("name") == Some("EObject");
        if let Some(top) = self.classes.iter().position(is_top) {
            let roots = self
                .draft
                .parents
                .iter_mut()
                .enumerate()
                .filter(|(class, parents)| *class != top && parents.is_empty());
            roots.for_each(|(_, parents)| parents.push(top));
        }
    }
}
