//! Reads object types and dependencies, and names what MERLIN stores but nothing here enforces.

use mutineer_class_models::declaration::{Association, Attribute, End, Header};
use mutineer_class_models::ocl::ast::{Name, TypeName};
use mutineer_class_models::{ClassId, Dependency, Model, Multiplicity, Type};
use mutineer_syntax::{Diagnostics, Source};
use rustc_hash::FxHashMap;

use super::KINDS;
use crate::classes::{Draft, primitive};
use crate::xml::{Forest, Node};

/// Elements by their ids, as positions in the model.
pub(super) type Ids<'f> = FxHashMap<&'f str, usize>;

pub(super) struct Reader<'f> {
    pub draft: Draft,
    pub root: Node<'f>,
    pub classes: Ids<'f>,
    pub dependencies: Ids<'f>,
    /// The centres of boxes in the main view, by their tags and ids.
    places: FxHashMap<(&'f str, &'f str), [f64; 2]>,
}

/// `None` if there are errors. They, and any warnings, go to `diagnostics`.
pub fn read(source: &Source, diagnostics: &mut Diagnostics) -> Option<Model> {
    let mut forest = Forest::default();
    diagnostics.keep(forest.add(source, 0))?;
    let root = forest.root(0);
    let missing = || {
        source
            .error(root.span(), "this file holds no MERODE model")
            .hint("MERLIN saves one as `mxp:mermaidmodel`")
    };
    let metamodel = diagnostics.keep(root.child("metamodel").ok_or_else(missing))?;
    let view = root.below("view").find(|view| view.is("isdefault")).or(root.below("view").next());
    let places = view
        .into_iter()
        .flat_map(Node::descendants)
        .filter_map(|shape| Some(((shape.tag(), shape.get("refid")?), centre(shape)?)))
        .collect();
    let mut reader = Reader {
        draft: Draft::new(source),
        root: metamodel,
        classes: Ids::default(),
        dependencies: Ids::default(),
        places,
    };
    metamodel.below("metaobject").for_each(|object| reader.object_type(object));
    metamodel.below("metadependency").for_each(|dependency| _ = reader.dependency(dependency));
    reader.refuse_inheritance();
    reader.behaviour();
    reader.name_unenforced();
    reader.draft.finish(diagnostics)
}

fn centre(shape: Node) -> Option<[f64; 2]> {
    let pair = |name| {
        let (x, y) = shape.get(name)?.split_once('!')?;
        let number = |text: &str| {
            text.replace(',', ".").parse().ok().filter(|number: &f64| number.abs() < 1e6)
        };
        Some([number(x)?, number(y)?])
    };
    let ([x, y], [width, height]) = (pair("location")?, pair("size")?);
    Some([x + width / 2.0, y + height / 2.0])
}

/// What an attribute of `node` names by its id.
pub(super) fn look_up(draft: &mut Draft, ids: &Ids, node: Node, attribute: &str) -> Option<usize> {
    let (id, span) = node.attribute(attribute).unwrap_or(("", node.span()));
    let found = ids.get(id).copied();
    if found.is_none() {
        draft.refuse(
            span,
            format!("`{attribute}` refers to nothing here"),
            "open the model in MERLIN, and export it again",
        );
    }
    found
}

impl<'f> Reader<'f> {
    pub fn place(&self, tag: &'static str, node: Node<'f>) -> Option<[f64; 2]> {
        self.places.get(&(tag, node.get("id")?)).copied()
    }

    fn object_type(&mut self, node: Node<'f>) {
        let mut header = Header::named(node.name());
        header.origin.place = self.place("guiobject", node);
        let class = self.draft.class(header);
        self.draft.unit.classes[class.index()].is_abstract = node.is("abstract");
        self.classes.insert(node.get("id").unwrap_or_default(), class.index());
        for attribute in node.below("metaattribute") {
            let (written, mut header) =
                (attribute.get("type").unwrap_or_default(), Header::named(attribute.name()));
            header.origin.type_name = Some(written.into());
            let ty = primitive(written).unwrap_or(Type::Opaque(written.into()));
            self.draft.attribute(class, Attribute::new(header, TypeName::Known(ty)), None);
        }
    }

    fn dependency(&mut self, node: Node<'f>) -> Option<()> {
        let Some(&(_, least, most)) =
            KINDS.iter().find(|(kind, ..)| node.get("type") == Some(kind))
        else {
            self.draft.refuse(
                node.span(),
                "this dependency is of no known type",
                "the types are OPTIONAL_1, OPTIONAL_N, MANDATORY_1 and MANDATORY_N",
            );
            return None;
        };
        let ends = [
            ("master", Multiplicity::between(1, Some(1))),
            ("dependent", Multiplicity::between(least, most)),
        ]
        .map(|(side, multiplicity)| {
            let class = ClassId::new(look_up(&mut self.draft, &self.classes, node, side)?);
            let (role, span) = node.attribute(&format!("{side}role")).unwrap_or(("", node.span()));
            Some(End { multiplicity, ..self.draft.end(class, Name::new(role.trim(), span)) })
        });
        let (ends, dependency) = (
            ends.into_iter().collect::<Option<Vec<_>>>()?,
            node.get("mark").and_then(Dependency::named).unwrap_or_default(),
        );
        let mut header = Header::named(node.name());
        // MERLIN names a dependency after its ends, and does not show that.
        header.origin.name =
            header.name.text.starts_with(&format!("{}_", ends[0].class.text)).then(|| "".into());
        let index = self.draft.association(Association {
            header,
            dependency,
            ends,
            ..Association::default()
        });
        self.dependencies.insert(node.get("id")?, index);
        Some(())
    }

    fn class_name(&self, node: Node, attribute: &str) -> &str {
        node.get(attribute)
            .and_then(|id| self.classes.get(id))
            .map_or("?", |&class| self.draft.class_name(ClassId::new(class)))
    }

    fn refuse_inheritance(&mut self) {
        for link in self.root.below("metainheritance") {
            let message = format!(
                "`{}` inherits from `{}`, and inheritance in a MERODE model is not run",
                self.class_name(link, "subtypeid"),
                self.class_name(link, "supertypeid")
            );
            self.draft.refuse(
                link.span(),
                message,
                "make the subtype a dependent of the supertype, or give it its own dependencies",
            );
        }
    }

    fn name_unenforced(&mut self) {
        let events: FxHashMap<_, _> = self
            .root
            .below("metaevent")
            .map(|event| (event.get("id"), event.name().text))
            .collect();
        for node in self.root.descendants() {
            let (owner, is_filled) = (
                node.parent().unwrap_or(node),
                !node.text().trim().is_empty() || node.children().next().is_some(),
            );
            let named =
                || format!("{}::{}", self.class_name(owner, "ownerobjectid"), owner.name().text);
            let (fate, name) = match (node.tag(), owner.tag()) {
                ("metaprecondition", _) if is_filled => {
                    ("preconditions in prose are not enforced", named())
                }
                ("metapostcondition", _) if is_filled => {
                    ("postconditions in prose are not enforced", named())
                }
                ("metaimplementation", _) if is_filled => ("implementations are not run", named()),
                ("validation" | "implementation", _) if is_filled => (
                    "the validations and implementations of attributes are not run",
                    owner.name().text.into(),
                ),
                ("metaconstraints", _) if is_filled => {
                    ("constraints in prose are not enforced", owner.name().text.into())
                }
                ("metaattributes", "metaevent" | "metamethod") if is_filled => (
                    "the attributes of events and methods are not asked for",
                    owner.name().text.into(),
                ),
                ("metaspecialisedevent", _) => {
                    ("specialised events cannot be fired", node.name().text.into())
                }
                ("iar", _) => {
                    ("access rules are not enforced", node.get("rule").unwrap_or_default().into())
                }
                ("permission", _) => {
                    let event = events.get(&node.get("ownereventid")).map_or("?", |name| name);
                    (
                        "permissions are not enforced",
                        format!("{} for {}", event, self.class_name(node, "ownerobjectid")),
                    )
                }
                _ => continue,
            };
            self.draft.leave(fate, node.span(), &name);
        }
    }
}
