//! Gathers what a file says, and makes a model of it. Other tools allow more than the engine does,
//! such as one name for two classes, so this is where names are settled and leftovers are named.

use indexmap::IndexMap;
use mutineer_class_models::declaration::{Association, Class, End, Enumeration, Header, Unit};
use mutineer_class_models::ocl::ast::Name;
use mutineer_class_models::{ClassId, Dialect, EnumerationId, Model, Origin, default_role};
use mutineer_syntax::wording::listed;
use mutineer_syntax::{Diagnostic, Diagnostics, Joined, Source, Span};
use rustc_hash::FxHashMap;
use smol_str::{SmolStr, format_smolstr};

use super::clauses::Clause;

pub(crate) struct Draft {
    pub unit: Unit,
    pub(super) text: Joined,
    /// For each class, by position.
    pub parents: Vec<Vec<usize>>,
    pub(super) clauses: Vec<Clause>,
    /// Texts in Complete OCL.
    pub(super) documents: Vec<Span>,
    /// The names of types and associations, each with the last number that was put after it.
    taken: FxHashMap<SmolStr, usize>,
    /// Those that have their place already.
    pub diagnostics: Diagnostics,
    placed: Vec<(Span, Diagnostic)>,
    /// By what they are and what becomes of them: where the first is, and their names.
    leftovers: IndexMap<String, (Span, Vec<String>)>,
}

impl Draft {
    pub fn new(source: &Source) -> Self {
        let stem =
            std::path::Path::new(source.name()).file_stem().unwrap_or_default().to_string_lossy();
        let (parents, clauses, documents, taken, diagnostics, placed, leftovers) =
            Default::default();
        let (unit, text) = (
            Unit::new(Name::new(stem, Span::default()), source),
            Joined::new(source.name(), source.text()),
        );
        Draft { unit, text, parents, clauses, documents, taken, diagnostics, placed, leftovers }
    }

    /// Joins another file, and returns what its spans are shifted by.
    pub fn include(&mut self, source: &Source) -> u32 {
        self.text.add(source.name(), 1, source.text()).start
    }

    pub fn refuse(&mut self, span: Span, message: impl Into<String>, hint: impl Into<String>) {
        self.placed.push((span, Diagnostic::error(message).hint(hint)));
    }

    pub fn warn(&mut self, span: Span, message: impl Into<String>, hint: impl Into<String>) {
        self.placed.push((span, Diagnostic::warning(message).hint(hint)));
    }

    /// Names something that has no effect. Those with one `fate` share a warning.
    pub fn leave(&mut self, fate: impl Into<String>, span: Span, name: &str) {
        let names = &mut self.leftovers.entry(fate.into()).or_insert((span, Vec::new())).1;
        names.push(format!("`{}`", name.split_whitespace().take(12).collect::<Vec<_>>().join(" ")));
    }

    fn free_name(&mut self, wanted: &str) -> SmolStr {
        let (mut name, mut number) =
            (SmolStr::new(wanted), self.taken.get(wanted).copied().unwrap_or(1));
        while self.taken.contains_key(&name) {
            number += 1;
            name = format_smolstr!("{wanted}_{number}");
        }
        self.taken.extend([(name.clone(), 1), (wanted.into(), number)]);
        name
    }

    fn name_type(&mut self, name: &mut Name, origin: &mut Origin) {
        let free = self.free_name(if name.text.is_empty() { "Unnamed" } else { &name.text });
        if free != name.text {
            if !origin.is_imported {
                self.leave(
                    "a type needs a name of its own, so these got a new one",
                    name.span,
                    &free,
                );
            }
            origin.name = Some(std::mem::replace(&mut name.text, free));
        }
    }

    pub fn class(&mut self, mut header: Header) -> ClassId {
        self.name_type(&mut header.name, &mut header.origin);
        self.unit.classes.push(Class { header, ..Class::default() });
        self.parents.push(Vec::new());
        ClassId::new(self.parents.len() - 1)
    }

    pub fn enumeration(
        &mut self,
        mut name: Name,
        mut literals: Vec<Name>,
        mut origin: Origin,
    ) -> EnumerationId {
        self.name_type(&mut name, &mut origin);
        let mut seen = rustc_hash::FxHashSet::default();
        for (literal, number) in literals.iter_mut().zip(1..) {
            if !seen.insert(literal.text.clone()) {
                literal.text = format_smolstr!("{}_{number}", literal.text);
                self.leave(
                    "a literal needs a name of its own, so these got a new one",
                    literal.span,
                    &literal.text,
                );
            }
        }
        self.unit.enumerations.push(Enumeration { name, literals, origin });
        EnumerationId::new(self.unit.enumerations.len() - 1)
    }

    pub fn class_name(&self, class: ClassId) -> &SmolStr {
        &self.unit.classes[class.index()].header.name.text
    }

    /// An end with the role that is written or, for an empty one, that of its class.
    pub fn end(&self, class: ClassId, role: Name) -> End {
        let (mut origin, span) = (Origin::default(), role.span);
        let role = if role.text.is_empty() {
            origin.name = Some(role.text);
            Name::new(default_role(self.class_name(class)), span)
        } else {
            role
        };
        End {
            span,
            class: Name::new(self.class_name(class).clone(), span),
            role: Some(role),
            origin,
            ..End::default()
        }
    }

    /// An association whose name is no word, or none, is named after its classes.
    pub fn association(&mut self, mut association: Association) -> usize {
        let Association { header, ends, is_class, .. } = &mut association;
        if !*is_class {
            let is_word = !header.name.text.is_empty()
                && header.name.text.chars().all(|c| c.is_alphanumeric() || c == '_');
            let classes: Vec<_> = ends.iter().map(|end| end.class.text.as_str()).collect();
            let free = self.free_name(&if is_word {
                header.name.text.to_string()
            } else {
                classes.join("_")
            });
            if free != header.name.text {
                header.origin.name.get_or_insert(std::mem::replace(&mut header.name.text, free));
            }
        }
        self.unit.associations.push(association);
        self.unit.associations.len() - 1
    }

    pub fn finish(mut self, diagnostics: &mut Diagnostics) -> Option<Model> {
        let source = std::mem::replace(&mut self.text, Joined::new("", "")).finish();
        self.unit.source = source.clone();
        for (class, parents) in self.parents.iter().enumerate() {
            let span = self.unit.classes[class].header.name.span;
            self.unit.classes[class].parents = parents
                .iter()
                .map(|&parent| Name::new(self.unit.classes[parent].header.name.text.clone(), span))
                .collect();
        }
        self.attach_clauses(&source);
        let mut found = self.diagnostics;
        found.extend(
            self.placed.into_iter().map(|(span, diagnostic)| diagnostic.at(source.at(span))),
        );
        found.extend(self.leftovers.into_iter().map(|(fate, (span, names))| {
            source.warning(span, format!("{fate}: {}", listed(names, 12)))
        }));
        let model = (!found.has_errors())
            .then(|| Model::compile(Dialect::Standard, vec![self.unit], &mut found));
        diagnostics.extend(found);
        model?
    }
}
