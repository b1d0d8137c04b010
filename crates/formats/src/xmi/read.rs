//! Reads objects, their values and what they contain, in one pass. Other references wait until
//! every object exists.

use mutineer_class_models::ocl::ast::Name;
use mutineer_class_models::{
    AttributeId, ClassId, Kind, ObjectId, Schema, State, Type, Value, unknown,
};
use mutineer_syntax::wording::listed;
use mutineer_syntax::{Diagnostic, Diagnostics, Resolver, Source, Span};
use smol_str::SmolStr;

use super::links::Links;
use super::mapping::{Feature, Mapping, Slot};
use super::tree::MOST_NESTED;
use super::{Document, Documents};
use crate::xml::{Attribute, Token, Tokens, local, open_file, split_prefix};

/// `None` if there are errors; they, and any warnings, go to `diagnostics`. It takes the source,
/// so that a large text is gone before the references are made.
pub fn read(
    schema: &Schema,
    source: Source,
    resolver: &dyn Resolver,
    diagnostics: &mut Diagnostics,
) -> Option<(State, Documents)> {
    let mapping = Mapping::new(schema);
    let mut loaded = Loaded {
        mapping: &mapping,
        state: State::default(),
        documents: Documents::default(),
        links: Links::default(),
        diagnostics: Diagnostics::default(),
    };
    let mut waiting = std::collections::VecDeque::from([source]);
    while let Some(source) = waiting.pop_front() {
        let first = loaded.state.handle_count();
        loaded.documents.files.push(Document {
            name: source.name().into(),
            objects: first..first,
            roots: Vec::new(),
        });
        let read = Reader {
            source: &source,
            loaded: &mut loaded,
            open: Vec::new(),
            namespaces: Vec::new(),
            locations: Vec::new(),
            lists: Vec::new(),
        }
        .read();
        loaded.diagnostics.keep(read);
        loaded.documents.files.last_mut()?.objects.end = loaded.state.handle_count();
        waiting.extend(loaded.links.open_files(&source, resolver));
    }
    let Loaded { mut state, documents, links, diagnostics: mut found, .. } = loaded;
    if !found.has_errors() {
        links.make(&mapping, &mut state, &documents, &mut found);
    }
    let is_sound = !found.has_errors();
    diagnostics.extend(found);
    is_sound.then_some((state, documents))
}

/// The metamodels that a file names in its `xsi:schemaLocation`.
pub fn metamodels(source: &Source, resolver: &dyn Resolver) -> Result<Vec<Source>, Diagnostic> {
    let mut tokens = Tokens::new(source, MOST_NESTED)?;
    tokens.next()?;
    let Some(Attribute { value, span, .. }) =
        tokens.attributes.iter().find(|own| local(own.name) == "schemaLocation")
    else {
        return Err(Diagnostic::error(format!(
            "{} does not say where its metamodel is",
            source.name()
        ))
        .hint("name the .ecore file too"));
    };
    let paths = value
        .split_whitespace()
        .skip(1)
        .step_by(2)
        .filter_map(|location| location.split('#').next());
    paths
        .map(|path| {
            open_file(resolver, source, path)
                .map_err(|error| error.at(source.at(*span)).hint("name the .ecore file too"))
        })
        .collect()
}

struct Loaded<'m> {
    mapping: &'m Mapping<'m>,
    state: State,
    documents: Documents,
    links: Links,
    diagnostics: Diagnostics,
}

/// A value with its text.
type Spelt = (Value, SmolStr);

enum Open {
    /// The `xmi:XMI` around several roots.
    Wrapper,
    Object(ObjectId),
    /// An attribute that is written as an element, with its text so far; `None` for `xsi:nil`.
    Value(ObjectId, AttributeId, Option<String>, Span),
    /// A reference that is written as an element, with its text so far.
    Reference(ObjectId, Slot, String, Span),
    Skipped,
}

struct Reader<'r, 'm> {
    source: &'r Source,
    loaded: &'r mut Loaded<'m>,
    open: Vec<Open>,
    /// Each with the depth of the element that declares it.
    namespaces: Vec<(usize, &'r str, SmolStr)>,
    /// The `xsi:schemaLocation`: each namespace, and then its file.
    locations: Vec<SmolStr>,
    /// The values so far of many-valued attributes, for the objects that are open.
    lists: Vec<(ObjectId, AttributeId, Vec<Spelt>)>,
}

/// The value of an attribute that has a prefix, such as `xsi:type`.
fn special<'a>(attributes: &'a [Attribute], name: &str) -> Option<&'a Attribute<'a>> {
    attributes.iter().find(|own| {
        own.name
            .strip_suffix(name)
            .is_some_and(|prefix| prefix.ends_with(':') && prefix != "xmlns:")
    })
}

impl<'r, 'm> Reader<'r, 'm> {
    fn read(mut self) -> Result<(), Diagnostic> {
        let mut tokens = Tokens::new(self.source, MOST_NESTED)?;
        while let Some(token) = tokens.next()?.filter(|_| !self.loaded.diagnostics.is_full()) {
            match (token, self.open.last_mut()) {
                (Token::Open(name, span), _) => {
                    let element = self.element(name, span, &tokens.attributes);
                    self.open.push(self.loaded.diagnostics.keep(element).unwrap_or(Open::Skipped));
                }
                (Token::Close, _) => self.close(),
                (
                    Token::Text(text),
                    Some(Open::Value(_, _, Some(so_far), _) | Open::Reference(_, _, so_far, _)),
                ) => *so_far += &text,
                (Token::Text(text), Some(Open::Object(_))) if !text.trim().is_empty() => {
                    let at = tokens.position();
                    self.loaded.diagnostics.push(
                        self.source.error(at, "this text belongs to no feature").hint(
                            "put a value in an attribute, or in an element of its feature's name",
                        ),
                    );
                }
                (Token::Text(_), _) => {}
            }
        }
        Ok(())
    }

    fn close(&mut self) {
        match self.open.pop() {
            Some(Open::Value(object, attribute, text, span)) => {
                let done = self.value(object, attribute, text.as_deref(), span);
                self.loaded.diagnostics.keep(done);
            }
            Some(Open::Reference(_, _, text, span)) if text.trim().is_empty() => {
                let error = self.source.error(
                    span,
                    "this feature does not contain its objects, and this element refers to none",
                );
                self.loaded.diagnostics.push(
                    error.hint(
                        "put the object where it is contained, and refer to it here by `href`",
                    ),
                );
            }
            Some(Open::Reference(object, slot, text, span)) => {
                self.loaded.links.add(self.source, object, slot, text.trim(), span)
            }
            Some(Open::Object(object)) => {
                while let Some((_, attribute, items)) =
                    self.lists.pop_if(|(own, ..)| *own == object)
                {
                    self.store_list(object, attribute, items);
                }
            }
            _ => {}
        }
        while self.namespaces.pop_if(|(depth, ..)| *depth >= self.open.len()).is_some() {}
    }

    fn element(
        &mut self,
        name: &str,
        span: Span,
        attributes: &[Attribute<'r>],
    ) -> Result<Open, Diagnostic> {
        for attribute in attributes {
            let prefix = attribute
                .name
                .strip_prefix("xmlns")
                .and_then(|rest| rest.strip_prefix(':').or(rest.is_empty().then_some("")));
            self.namespaces.extend(
                prefix.map(|prefix| (self.open.len(), prefix, SmolStr::new(&attribute.value))),
            );
        }
        if let Some(locations) =
            self.open.is_empty().then(|| special(attributes, "schemaLocation")).flatten()
        {
            self.locations = locations.value.split_whitespace().map(SmolStr::new).collect();
        }
        let parent = match self.open.last() {
            None if local(name) == "XMI" => return Ok(Open::Wrapper),
            _ if name.starts_with("xmi:") => {
                self.loaded.diagnostics.push(
                    self.source
                        .warning(span, format!("`{name}` is passed over"))
                        .hint("it holds no object of the model"),
                );
                return Ok(Open::Skipped);
            }
            None | Some(Open::Wrapper) => {
                let (name, span) =
                    special(attributes, "type").map_or((name, span), |own| (&own.value, own.span));
                let object = self.object(self.class(name, span)?, span, attributes)?;
                self.loaded
                    .documents
                    .files
                    .last_mut()
                    .into_iter()
                    .for_each(|file| file.roots.push(object));
                return Ok(Open::Object(object));
            }
            Some(Open::Object(parent)) => *parent,
            Some(Open::Skipped) => return Ok(Open::Skipped),
            Some(_) => {
                return Err(self
                    .source
                    .error(span, "a value cannot hold an element")
                    .hint("this feature does not contain its objects; refer to them by `href`"));
            }
        };
        let Some(feature) = self.feature(parent, local(name), span)? else {
            return Ok(Open::Skipped);
        };
        let is_nil = special(attributes, "nil").is_some_and(|own| own.value == "true");
        let link = attributes
            .iter()
            .find(|own| own.name == "href")
            .or_else(|| special(attributes, "idref"));
        match (feature.slot, link) {
            (Slot::Attribute(id), _) => {
                Ok(Open::Value(parent, id, (!is_nil).then(String::new), span))
            }
            _ if is_nil => Ok(Open::Skipped),
            (Slot::Containment(id), link)
                if link.is_none() || self.has_own_href(id, attributes) =>
            {
                let schema = self.loaded.mapping.schema;
                let wanted = schema[id].ends[1].class;
                let class = special(attributes, "type")
                    .map_or(Ok(wanted), |own| self.class(&own.value, own.span))?;
                if !schema.inherits(class, wanted) {
                    let message = format!(
                        "`{}` holds objects of `{}`, and this is of `{}`",
                        feature.name, schema[wanted].name.text, schema[class].name.text
                    );
                    return Err(self
                        .source
                        .error(span, message)
                        .hint("change its `xsi:type`, or move it"));
                }
                let object = self.object(class, span, attributes)?;
                self.loaded.state.join(id, 0, [parent, object]);
                Ok(Open::Object(object))
            }
            (slot, link) => Ok(Open::Reference(
                parent,
                slot,
                link.map(|own| own.value.to_string()).unwrap_or_default(),
                link.map_or(span, |own| own.span),
            )),
        }
    }

    /// A class may have an attribute that is itself named `href`.
    fn has_own_href(
        &self,
        containment: mutineer_class_models::AssociationId,
        attributes: &[Attribute],
    ) -> bool {
        let declared =
            special(attributes, "type").and_then(|own| self.class(&own.value, own.span).ok());
        let mapping = self.loaded.mapping;
        mapping
            .features(declared.unwrap_or(mapping.schema[containment].ends[1].class))
            .named("href")
            .is_some()
    }

    fn class(&self, name: &str, span: Span) -> Result<ClassId, Diagnostic> {
        let ((prefix, name), mapping) =
            (name.split_once(':').unwrap_or(("", name)), self.loaded.mapping);
        let uri = self
            .namespaces
            .iter()
            .rfind(|(_, own, _)| *own == prefix)
            .map_or(prefix, |(.., uri)| uri);
        let located = || {
            self.locations
                .chunks_exact(2)
                .find(|pair| pair[0] == uri)
                .and_then(|pair| mapping.class_named(&pair[1], name))
        };
        mapping.class_named(uri, name).or_else(located).ok_or_else(|| {
            match mapping.classes.iter().find(|(_, own)| own == name) {
                Some((package, _)) => {
                    let package = &mapping.packages[*package];
                    let hint = format!(
                        "the model's `{name}` is in `{}`; is this the right metamodel?",
                        if package.uri.is_empty() { &package.name } else { &package.uri }
                    );
                    self.source
                        .error(span, format!("there is no class `{name}` in the package `{uri}`"))
                        .hint(hint)
                }
                None => unknown(
                    self.source,
                    &Name::new(name, span),
                    "class",
                    mapping.classes.iter().map(|(_, name)| name.as_str()),
                ),
            }
        })
    }

    /// `None` for one whose value the model derives.
    fn feature(
        &mut self,
        object: ObjectId,
        name: &str,
        span: Span,
    ) -> Result<Option<&'m Feature>, Diagnostic> {
        let (mapping, class) = (self.loaded.mapping, self.loaded.state.class_of(object));
        let features = mapping.features(class);
        let feature = features.named(name).ok_or_else(|| {
            let what = format!("feature of `{}` named", mapping.schema[class].name.text);
            unknown(
                self.source,
                &Name::new(name, span),
                &what,
                features.all.iter().map(|own| own.name.as_str()),
            )
        })?;
        if feature.is_derived && self.loaded.links.is_first_mention(feature.slot) {
            self.loaded.diagnostics.push(
                self.source
                    .warning(
                        span,
                        format!("`{name}` is derived, so the values stored for it are not used"),
                    )
                    .hint("the model's OCL gives its value"),
            );
        }
        Ok((!feature.is_derived).then_some(feature))
    }

    fn object(
        &mut self,
        class: ClassId,
        span: Span,
        attributes: &[Attribute],
    ) -> Result<ObjectId, Diagnostic> {
        let (mapping, state) = (self.loaded.mapping, &mut self.loaded.state);
        let schema = mapping.schema;
        if schema[class].is_abstract
            || schema[class].association.is_some()
            || schema[class].shape.is_some()
        {
            let message = format!("no `{}` can stand here", schema[class].name.text);
            return Err(self
                .source
                .error(span, message)
                .hint("it is abstract, or no plain class; name a subclass in `xsi:type`"));
        }
        state.forget_history();
        let object = state.create_numbered(class, &schema[class].name.text);
        mapping
            .features(class)
            .defaults
            .iter()
            .for_each(|&id| state.load(object, schema[id].cell, schema[id].default.clone()));
        for Attribute { name, value, span } in attributes {
            let done = match split_prefix(name) {
                Some(("xmlns", _)) => Ok(()),
                Some((_, "id")) => {
                    self.loaded.documents.ids.push((object, SmolStr::new(value)));
                    Ok(())
                }
                Some((
                    _,
                    "type" | "version" | "schemaLocation" | "noNamespaceSchemaLocation" | "uuid",
                )) => Ok(()),
                None if *name == "xmlns" => Ok(()),
                _ => self.attribute(object, local(name), value, *span),
            };
            self.loaded.diagnostics.keep(done);
        }
        Ok(object)
    }

    fn attribute(
        &mut self,
        object: ObjectId,
        name: &str,
        text: &str,
        span: Span,
    ) -> Result<(), Diagnostic> {
        match self.feature(object, name, span)? {
            Some(&Feature { slot: Slot::Attribute(id), is_many: true, .. }) => text
                .split_whitespace()
                .try_for_each(|item| self.value(object, id, Some(item), span))?,
            Some(&Feature { slot: Slot::Attribute(id), .. }) => {
                self.value(object, id, Some(text), span)?
            }
            Some(feature) => self.loaded.links.add(self.source, object, feature.slot, text, span),
            None => {}
        }
        Ok(())
    }

    fn value(
        &mut self,
        object: ObjectId,
        id: AttributeId,
        text: Option<&str>,
        span: Span,
    ) -> Result<(), Diagnostic> {
        let (mapping, attribute) = (self.loaded.mapping, &self.loaded.mapping.schema[id]);
        let value = text
            .map_or(Some(Value::Null), |text| mapping.value(attribute, text))
            .ok_or_else(|| {
                let ty = attribute.origin.type_name.as_ref().map_or_else(
                    || mapping.schema.type_text(attribute.ty.innermost()),
                    SmolStr::to_string,
                );
                let message = format!(
                    "`{}` is no value of `{ty}`",
                    text.unwrap_or_default().chars().take(40).collect::<String>()
                );
                self.source.error(span, message).hint(match attribute.ty.innermost() {
                    Type::Enumeration(own) => format!(
                        "it has {}",
                        listed(
                            mapping.schema[*own].literals.iter().map(|literal| &literal.text),
                            12
                        )
                    ),
                    Type::Boolean => "write `true` or `false`".into(),
                    _ => {
                        "a number has a point, no separators, and no more bits than its type".into()
                    }
                })
            })?;
        let text = text.unwrap_or_default();
        if attribute.ty.kind().is_some() {
            let mut own = self.lists.iter_mut().rev().take_while(|(own, ..)| *own == object);
            match own.find(|(_, own, _)| *own == id) {
                Some((.., items)) => items.push((value, text.into())),
                None => self.lists.push((object, id, vec![(value, text.into())])),
            }
            return Ok(());
        }
        if value != Value::Null
            && (is_lossy(attribute, &value)
                || (attribute.origin.is_unsettable && value == attribute.default))
        {
            self.loaded.documents.spellings.insert((object, id), vec![text.into()]);
        }
        if attribute.origin.is_id {
            self.loaded.links.identify(text, object);
        }
        self.loaded.state.load(object, attribute.cell, value);
        Ok(())
    }

    /// Values that repeat where they should not are all kept, for `check` to find.
    fn store_list(&mut self, object: ObjectId, id: AttributeId, items: Vec<Spelt>) {
        let attribute = &self.loaded.mapping.schema[id];
        let (kind, (values, texts)): (_, (Vec<_>, Vec<_>)) =
            (attribute.ty.kind().unwrap_or(Kind::Sequence), items.into_iter().unzip());
        let mut value = Value::collection(kind, values.clone());
        if value.as_items().len() < values.len() && !values.contains(&Value::Invalid) {
            value = Value::collection(Kind::of(kind.is_ordered(), false), values.clone());
        }
        if !values.contains(&Value::Null)
            && (value.as_items() != values || values.iter().any(|value| is_lossy(attribute, value)))
        {
            self.loaded.documents.spellings.insert((object, id), texts);
        }
        self.loaded.state.load(object, attribute.cell, value);
    }
}

fn is_lossy(attribute: &mutineer_class_models::Attribute, value: &Value) -> bool {
    matches!(value, Value::Invalid)
        || matches!(value, Value::Real(number) if *number == 0.0 && number.is_sign_negative())
        || (matches!(value, Value::Real(_)) && attribute.origin.type_class.ends_with("BigDecimal"))
}
