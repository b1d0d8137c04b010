//! Writes any class model as one `.ecore` file, with the packages of all the files that it was in.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use mutineer_class_models::{
    AssociationId, AttributeId, BodyId, ClassId, Dependency, EnumerationId, Model, Multiplicity,
    OperationId, Origin, Ownership, Package, Schema, Type, Value,
};
use smol_str::SmolStr;

use super::annotations::OURS;
use super::built_in::{ECORE, data_type, library};
use crate::classes::{Kept, Written, body_text};
use crate::xml::Writer;

const OCL: &str = "http://www.eclipse.org/emf/2002/Ecore/OCL/Pivot";

/// EMF makes tags and paths of names, so they must be words.
pub(crate) fn xml_name(name: &str) -> String {
    let lead =
        if name.starts_with(char::is_alphabetic) || name.starts_with('_') { "" } else { "_" };
    lead.to_string() + &name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_")
}

/// The package of an element from Ecore, or else the one that stands for the whole model.
pub(crate) fn home_package(schema: &Schema, origin: &Origin) -> Arc<Package> {
    origin.package.clone().filter(|own| !own.fragment.is_empty()).unwrap_or_else(|| {
        let name = SmolStr::from(xml_name(schema.name()));
        Arc::new(Package {
            uri: format!("urn:model:{name}").into(),
            prefix: name.clone(),
            name,
            ..Package::default()
        })
    })
}

enum Feature {
    Attribute(AttributeId),
    Reference(AssociationId, usize),
}

struct Metamodel<'m> {
    model: &'m Model,
    schema: &'m Schema,
    packages: Vec<Arc<Package>>,
    /// For each class, the ends that are its references.
    references: Vec<Vec<(AssociationId, usize)>>,
    /// The data types that the present package needs, with their Java classes.
    data_types: IndexMap<String, SmolStr>,
    /// The present package's path.
    here: String,
    out: Writer,
}

pub fn write(model: &Model) -> Written {
    let schema = model.schema();
    let origins = schema
        .classes
        .iter()
        .map(|own| &own.origin)
        .chain(schema.enumerations.iter().map(|own| &own.origin));
    let mut packages: Vec<Arc<Package>> = Vec::new();
    for origin in origins {
        let chain: Vec<_> =
            std::iter::successors(Some(home_package(schema, origin)), |own| own.parent.clone())
                .collect();
        chain.into_iter().rev().for_each(|own| {
            packages.extend(
                (library(&own.uri).is_none_or(|_| !origin.is_imported) && !packages.contains(&own))
                    .then_some(own),
            )
        });
    }
    packages.extend(packages.is_empty().then(|| home_package(schema, &Origin::default())));
    let mut references = vec![Vec::new(); schema.classes.len()];
    for id in schema.association_ids() {
        let [first, second] = &schema[id].ends[..] else { continue };
        references[first.class.index()].extend((!second.is_hidden).then_some((id, 1)));
        references[second.class.index()].extend((!first.is_hidden).then_some((id, 0)));
    }
    let roots: Vec<_> = packages.iter().filter(|own| own.parent.is_none()).cloned().collect();
    let mut file = Metamodel {
        model,
        schema,
        packages,
        references,
        data_types: IndexMap::new(),
        here: String::new(),
        out: Writer::new(),
    };
    file.out
        .open(if roots.len() > 1 { "xmi:XMI" } else { "ecore:EPackage" })
        .set("xmi:version", "2.0");
    file.out
        .set("xmlns:xmi", "http://www.omg.org/XMI")
        .set("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance")
        .set("xmlns:ecore", ECORE);
    for root in &roots {
        if roots.len() > 1 {
            file.out.open("ecore:EPackage");
        }
        file.package(root);
    }
    let kept = [
        Kept::Ocl,
        Kept::Operations,
        Kept::Inheritance,
        Kept::Composition,
        Kept::Defaults,
        Kept::Bounds,
    ];
    let mut written = Written::new(file.out.finish(), model, &kept);
    let gapped = schema
        .associations
        .iter()
        .filter(|own| own.ends.iter().any(|end| end.multiplicity.0.len() > 1));
    written.lose("the gaps in multiplicities", gapped.map(|own| format!("`{}`", own.name.text)));
    written
}

/// EMF must be told what a type in another file is.
fn with_kind(class: String) -> String {
    if class.starts_with('#') { class } else { format!("ecore:EClass {class}") }
}

impl Metamodel<'_> {
    fn path(&self, package: &Package) -> String {
        let mut roots = self.packages.iter().filter(|own| own.parent.is_none());
        match (&package.parent, roots.clone().count(), roots.position(|own| **own == *package)) {
            (Some(parent), ..) => format!("{}/{}", self.path(parent), xml_name(&package.name)),
            (None, _, None) => format!("{}#/", package.uri),
            (None, 1, _) => "#/".into(),
            (None, _, Some(position)) => format!("#/{position}"),
        }
    }

    /// A name that was taken in another package is free in its own.
    fn own_name(&self, name: &str, origin: &Origin) -> String {
        let written = origin.name.as_deref().unwrap_or(name);
        let is_rival = |class: &mutineer_class_models::Class| {
            class.name.text == written
                && home_package(self.schema, &class.origin) == home_package(self.schema, origin)
        };
        xml_name(
            if written == name || written.is_empty() || self.schema.classes.iter().any(is_rival) {
                name
            } else {
                written
            },
        )
    }

    fn reference_to(&self, name: &str, origin: &Origin) -> String {
        format!("{}/{}", self.path(&home_package(self.schema, origin)), self.own_name(name, origin))
    }

    fn class_reference(&self, class: ClassId) -> String {
        self.reference_to(&self.schema[class].name.text, &self.schema[class].origin)
    }

    fn package(&mut self, package: &Arc<Package>) {
        let schema = self.schema;
        self.here = self.path(package);
        self.out
            .set("name", xml_name(&package.name))
            .set_if(!package.uri.is_empty(), "nsURI", &package.uri)
            .set_if(!package.prefix.is_empty(), "nsPrefix", &package.prefix);
        if self.model.body_ids().next().is_some() {
            self.annotation(
                ECORE,
                ["invocation", "setting", "validation"]
                    .map(|kind| (format!("{kind}Delegates"), OCL.to_string())),
            );
        }
        schema
            .class_ids()
            .filter(|&id| home_package(schema, &schema[id].origin) == *package)
            .for_each(|id| self.class(id));
        let enumerations = (0..schema.enumerations.len()).map(EnumerationId::new);
        for enumeration in enumerations
            .map(|id| &schema[id])
            .filter(|own| home_package(schema, &own.origin) == *package)
        {
            let name = self.own_name(&enumeration.name.text, &enumeration.origin);
            self.out.open("eClassifiers").set("xsi:type", "ecore:EEnum").set("name", name);
            for (index, literal) in enumeration.literals.iter().enumerate() {
                let (spelling, number) = enumeration
                    .origin
                    .literals
                    .get(index)
                    .cloned()
                    .unwrap_or((literal.text.clone(), index as i64));
                self.out
                    .open("eLiterals")
                    .set("name", &literal.text)
                    .set_if(number != 0, "value", number)
                    .set_if(spelling != literal.text, "literal", spelling)
                    .close();
            }
            self.out.close();
        }
        for (name, java) in std::mem::take(&mut self.data_types) {
            self.out
                .open("eClassifiers")
                .set("xsi:type", "ecore:EDataType")
                .set("name", name)
                .set_if(!java.is_empty(), "instanceClassName", java)
                .close();
        }
        for inner in self.packages.clone().iter().filter(|own| own.parent.as_ref() == Some(package))
        {
            self.out.open("eSubpackages");
            self.package(inner);
        }
        self.out.close();
    }

    fn annotation(&mut self, source: &str, details: impl IntoIterator<Item = (String, String)>) {
        let mut details = details.into_iter().peekable();
        if details.peek().is_some() {
            self.out.open("eAnnotations").set("source", source);
            details.for_each(|(key, value)| {
                _ = self.out.open("details").set("key", key).set("value", value).close()
            });
            self.out.close();
        }
    }

    fn ocl(&mut self, bodies: impl IntoIterator<Item = (String, Option<BodyId>)>) {
        let model = self.model;
        self.annotation(
            OCL,
            bodies
                .into_iter()
                .filter_map(|(key, body)| Some((key, body_text(model, body?)?.to_string()))),
        );
    }

    fn class(&mut self, id: ClassId) {
        let (schema, class) = (self.schema, &self.schema[id]);
        let parents = class
            .parents
            .iter()
            .map(|&parent| self.class_reference(parent))
            .filter(|parent| *parent != format!("{ECORE}#//EObject"));
        let (parents, name) =
            (parents.collect::<Vec<_>>().join(" "), self.own_name(&class.name.text, &class.origin));
        self.out
            .open("eClassifiers")
            .set("xsi:type", "ecore:EClass")
            .set("name", name)
            .set_if(class.is_abstract, "abstract", true)
            .set_if(!parents.is_empty(), "eSuperTypes", &parents);
        let invariants = schema.invariants.iter().filter(|own| own.class == id).filter_map(|own| {
            let (text, variables) =
                (body_text(self.model, own.body)?, &self.model.body(own.body).variables);
            let names: Vec<_> = variables.iter().map(|name| name.text.as_str()).collect();
            let all = format!("{}.allInstances()", class.name.text);
            Some((
                xml_name(&own.name),
                match (&names[..], own.is_existential) {
                    ([], false) => text.to_string(),
                    ([only], false) => format!("let {only} = self in {text}"),
                    (_, false) => format!("{all}->forAll({} | {text})", names.join(", ")),
                    ([], true) => format!("{all}->exists(self | {text})"),
                    (_, true) => format!("{all}->exists({} | {text})", names.join(", ")),
                },
            ))
        });
        let invariants: Vec<_> = invariants.collect();
        let names: IndexSet<_> = invariants.iter().map(|(name, _)| name.as_str()).collect();
        self.annotation(
            ECORE,
            (!names.is_empty())
                .then(|| ("constraints".to_string(), Vec::from_iter(names).join(" "))),
        );
        self.annotation(OCL, invariants);
        class.operations.iter().for_each(|&operation| self.operation(operation));
        let attributes =
            class.attributes.iter().map(|&own| (schema[own].span, Feature::Attribute(own)));
        let mut features: Vec<_> = attributes
            .chain(
                self.references[id.index()]
                    .iter()
                    .map(|&(own, end)| (schema[own].ends[end].span, Feature::Reference(own, end))),
            )
            .collect();
        features.sort_by_key(|(span, _)| *span);
        for (_, feature) in features {
            match feature {
                Feature::Attribute(attribute) => self.attribute(attribute),
                Feature::Reference(association, end) => self.reference(association, end),
            }
        }
        self.out.close();
    }

    fn bounds(&mut self, bounds: &Multiplicity, is_ordered: bool, is_unique: bool) {
        let (least, most) = (bounds.least(), bounds.most().map_or(-1, i64::from));
        self.out
            .set_if(!is_ordered && most != 1, "ordered", false)
            .set_if(!is_unique && most != 1, "unique", false)
            .set_if(least > 0, "lowerBound", least)
            .set_if(most != 1, "upperBound", most);
    }

    /// Java's primitive types cannot be null, so they serve only where there is a default.
    fn typed(
        &mut self,
        ty: &Type,
        bounds: Option<&Multiplicity>,
        origin: &Origin,
        has_default: bool,
    ) {
        let usual = Multiplicity::between(0, ty.kind().is_none().then_some(1));
        self.bounds(
            bounds.unwrap_or(&usual),
            ty.kind().is_some_and(|kind| kind.is_ordered()),
            ty.kind().is_some_and(|kind| kind.is_unique()),
        );
        let built_in = |name: &str, boxed: &str| {
            format!("ecore:EDataType {ECORE}#//{}", if has_default { name } else { boxed })
        };
        let mut declared = |name: &str, java: &str| {
            let is_taken = self.schema.find_class(self.schema.root(), name).is_some();
            let name = xml_name(&format!(
                "{}{}",
                if name.is_empty() { "Untyped" } else { name },
                if is_taken { "Value" } else { "" }
            ));
            self.data_types.insert(name.clone(), java.into());
            format!("{}/{name}", self.here)
        };
        let reference = match (ty.innermost(), &origin.type_name, origin.type_uri) {
            (Type::Class(class), ..) => with_kind(self.class_reference(*class)),
            (Type::Enumeration(id), ..) => {
                self.reference_to(&self.schema[*id].name.text, &self.schema[*id].origin)
            }
            (_, Some(name), Some(uri)) => format!("ecore:EDataType {uri}#//{name}"),
            (_, Some(name), None) if !origin.type_class.is_empty() => {
                declared(name, &origin.type_class)
            }
            (Type::Boolean, ..) => built_in("EBoolean", "EBooleanObject"),
            (Type::Integer | Type::Natural, ..) => built_in("ELong", "ELongObject"),
            (Type::Real, ..) => built_in("EDouble", "EDoubleObject"),
            (Type::String, ..) => built_in("EString", "EString"),
            (Type::Opaque(name), ..) if data_type(ECORE, name).is_some() => built_in(name, name),
            (Type::Opaque(name), ..) => declared(name, "java.lang.String"),
            _ => built_in("EJavaObject", "EJavaObject"),
        };
        self.out.set("eType", reference);
    }

    fn value(&mut self, derivation: Option<BodyId>, initial: Option<BodyId>, is_transient: bool) {
        let is_derived = derivation.is_some();
        self.out
            .set_if(is_derived, "volatile", true)
            .set_if(is_derived || is_transient, "transient", true)
            .set_if(is_derived, "derived", true);
        self.ocl([("derivation".to_string(), derivation), ("initial".to_string(), initial)]);
    }

    fn attribute(&mut self, id: AttributeId) {
        let attribute = &self.schema[id];
        let kind = if matches!(attribute.ty.innermost(), Type::Class(_)) {
            "ecore:EReference"
        } else {
            "ecore:EAttribute"
        };
        self.out
            .open("eStructuralFeatures")
            .set("xsi:type", kind)
            .set("name", xml_name(&attribute.name.text));
        let default = crate::xmi::spelling(self.schema, &attribute.default);
        self.typed(
            &attribute.ty,
            attribute.multiplicity.as_ref(),
            &attribute.origin,
            default.is_some(),
        );
        let is_primitive = !attribute.origin.type_class.contains('.');
        let is_usual = matches!(attribute.default, Value::Literal(_, 0))
            || (is_primitive
                && [Value::Integer(0), Value::Boolean(false)].contains(&attribute.default));
        default
            .filter(|_| !is_usual)
            .into_iter()
            .for_each(|text| _ = self.out.set("defaultValueLiteral", text));
        self.out.set_if(attribute.origin.is_id, "iD", true).set_if(
            attribute.origin.is_unsettable,
            "unsettable",
            true,
        );
        self.value(attribute.derivation, attribute.initial, attribute.origin.is_transient);
        self.out.close();
    }

    fn reference(&mut self, id: AssociationId, to: usize) {
        let association = &self.schema[id];
        let (end, other) = (&association.ends[to], &association.ends[1 - to]);
        self.out
            .open("eStructuralFeatures")
            .set("xsi:type", "ecore:EReference")
            .set("name", xml_name(&end.role.text));
        self.bounds(&end.multiplicity, end.is_ordered, !end.repeats);
        let target = self.class_reference(end.class);
        self.out.set("eType", with_kind(target.clone())).set_if(
            association.ownership == Ownership::Composition && to == 1,
            "containment",
            true,
        );
        self.out.set_if(
            !other.is_hidden,
            "eOpposite",
            format!("{target}/{}", xml_name(&other.role.text)),
        );
        self.value(
            end.derivation,
            end.initial,
            end.origin.is_transient || other.derivation.is_some(),
        );
        let mark = (association.dependency != Dependency::Given)
            .then(|| ("dependency", association.dependency.name()));
        let is_usual = association.name.text
            == format!("{}_{}", self.schema[other.class].name.text, end.role.text);
        let is_read_first = other.is_hidden || association.ownership == Ownership::Composition;
        let name = (to == 1 && !(is_usual && is_read_first))
            .then_some(("association", association.name.text.as_str()));
        self.annotation(
            OURS,
            name.into_iter().chain(mark).map(|(key, value)| (key.to_string(), value.to_string())),
        );
        self.out.close();
    }

    fn operation(&mut self, id: OperationId) {
        let operation = &self.schema[id];
        self.out.open("eOperations").set("name", xml_name(operation.written_name()));
        operation.result.iter().for_each(|ty| self.typed(ty, None, &Origin::default(), true));
        let conditions = [("pre", &operation.preconditions), ("post", &operation.postconditions)];
        let conditions = conditions.into_iter().flat_map(|(kind, all)| {
            all.iter().map(move |own| (format!("{kind}_{}", own.name), Some(own.body)))
        });
        self.ocl(std::iter::once(("body".to_string(), operation.body)).chain(conditions));
        for (name, ty) in &operation.parameters {
            self.out.open("eParameters").set("name", xml_name(&name.text));
            self.typed(ty, None, &Origin::default(), true);
            self.out.close();
        }
        self.out.close();
    }
}
