//! The references between objects: noted while the files are read, and made afterwards.

use std::hash::BuildHasher;

use hashbrown::hash_table::{Entry, HashTable};
use mutineer_class_models::{AssociationId, LinkId, ObjectId, State};
use mutineer_syntax::{Diagnostic, Diagnostics, Joined, Resolver, Source, Span};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Documents;
use super::mapping::{Mapping, Slot};
use super::tree::{Memory, follow};
use crate::xml::{open_file, references_in};

const MOST_FILES: usize = 1000;

/// What one object's feature refers to. Its text ends where the next one's starts.
#[derive(Clone, Copy)]
struct Noted {
    object: ObjectId,
    association: AssociationId,
    from: u8,
    start: u32,
    line: u32,
}

#[derive(Default)]
pub(super) struct Links {
    noted: Vec<Noted>,
    texts: String,
    /// The names of all files, also of those that are yet to be read.
    names: Vec<String>,
    /// For each file that has been read, the others by what it calls them.
    files: Vec<FxHashMap<SmolStr, Result<usize, Diagnostic>>>,
    /// Those that the present file refers to.
    uris: indexmap::IndexSet<SmolStr>,
    /// By file and value, the objects that have an identifying attribute.
    identified: FxHashMap<(usize, SmolStr), ObjectId>,
    mentioned: Vec<Slot>,
    /// A place in the present file, and its line.
    counted: (usize, u32),
}

impl Links {
    pub fn add(&mut self, source: &Source, object: ObjectId, slot: Slot, text: &str, span: Span) {
        let (association, from) = match slot {
            Slot::Reference(id, from) => (id, from as u8),
            Slot::Containment(id) => (id, 0),
            Slot::Container(id) => (id, 1),
            Slot::Attribute(_) => return,
        };
        let passed =
            source.text().as_bytes().get(self.counted.0..span.start as usize).unwrap_or_default();
        self.counted = (
            self.counted.0 + passed.len(),
            self.counted.1 + memchr::memchr_iter(b'\n', passed).count() as u32,
        );
        self.noted.push(Noted {
            object,
            association,
            from,
            start: self.texts.len() as u32,
            line: self.counted.1 + 1,
        });
        self.texts.push_str(text);
        if text.contains('#') {
            self.uris.extend(
                references_in(text)
                    .filter_map(|reference| Some(reference.split_once('#')?.0))
                    .filter(|uri| !uri.is_empty())
                    .map(SmolStr::new),
            );
        }
    }

    pub fn identify(&mut self, id: &str, object: ObjectId) {
        self.identified.entry((self.files.len(), id.into())).or_insert(object);
    }

    pub fn is_first_mention(&mut self, slot: Slot) -> bool {
        let is_first = !self.mentioned.contains(&slot);
        self.mentioned.extend(is_first.then_some(slot));
        is_first
    }

    /// Ends the present file, and returns the new ones that it refers to.
    pub fn open_files(&mut self, from: &Source, resolver: &dyn Resolver) -> Vec<Source> {
        let (mut new, mut files) = (Vec::new(), FxHashMap::default());
        let uris = std::mem::take(&mut self.uris);
        if self.names.is_empty() {
            // The resolver's name for the first file, by which the others may refer back to it.
            let own =
                std::path::Path::new(from.name()).file_name().unwrap_or_default().to_string_lossy();
            let opened = (!uris.is_empty()).then(|| resolver.open(from, &own).ok()).flatten();
            self.names.push(opened.as_ref().unwrap_or(from).name().into());
        }
        for uri in uris {
            let file = open_file(resolver, from, &uri).and_then(|source| {
                match self.names.iter().position(|name| name == source.name()) {
                    Some(known) => Ok(known),
                    None if self.names.len() == MOST_FILES => Err(Diagnostic::error(format!(
                        "the objects lie in more than {MOST_FILES} files"
                    ))
                    .hint("that is the limit")),
                    None => {
                        self.names.push(source.name().into());
                        new.push(source);
                        Ok(self.names.len() - 1)
                    }
                }
            });
            files.insert(uri, file);
        }
        self.files.push(files);
        self.counted = (0, 0);
        new
    }

    pub fn make(
        self,
        mapping: &Mapping,
        state: &mut State,
        documents: &Documents,
        diagnostics: &mut Diagnostics,
    ) {
        let hasher = rustc_hash::FxBuildHasher;
        let hash = |&index: &u32| hasher.hash_one(documents.ids[index as usize].1.as_str());
        let mut ids = HashTable::with_capacity(documents.ids.len());
        for ((object, id), index) in documents.ids.iter().zip(0u32..) {
            let file = documents.file_of(*object);
            let is_same = |other: &u32| {
                documents.ids[*other as usize].1 == *id
                    && documents.file_of(documents.ids[*other as usize].0) == file
            };
            match ids.entry(hash(&index), is_same, hash) {
                Entry::Vacant(entry) => _ = entry.insert(index),
                Entry::Occupied(_) => {
                    let message = format!(
                        "two objects in {} have the id `{id}`",
                        documents.files[file.unwrap_or_default()].name
                    );
                    diagnostics.push(
                        Diagnostic::warning(message).hint("a reference to it means the first"),
                    );
                }
            }
        }
        let by_id = |file: usize, id: &str| {
            let entry = |index: &u32| &documents.ids[*index as usize];
            let found = ids.find(hasher.hash_one(id), |index| {
                entry(index).1 == id
                    && documents.files[file].objects.contains(&entry(index).0.index())
            });
            found
                .map(|index| entry(index).0)
                .or_else(|| self.identified.get(&(file, id.into())).copied())
        };
        let mut memories = vec![Memory::default(); documents.files.len()];
        let (schema, mut targets, mut index) = (mapping.schema, Vec::new(), 0);
        let key = |noted: &Noted| (noted.object, noted.association, noted.from);
        for group in self.noted.chunk_by(|a, b| key(a) == key(b)) {
            let (Noted { object, association, from, .. }, file) =
                (group[0], documents.file_of(group[0].object).unwrap_or_default());
            let wanted = schema[association].ends[1 - from as usize].class;
            targets.clear();
            for noted in group {
                index += 1;
                let text = &self.texts[noted.start as usize
                    ..self.noted.get(index).map_or(self.texts.len(), |next| next.start as usize)];
                for reference in references_in(text) {
                    let found = self.split(file, reference).and_then(|(file, fragment)| {
                        let found = follow(mapping, state, &documents.files[file].roots, fragment, &mut memories[file]).or_else(|| by_id(file, fragment));
                        let found = found.or_else(|| by_id(file, &percent_encoding::percent_decode_str(fragment).decode_utf8_lossy()));
                        let target = found.ok_or_else(|| Diagnostic::error(format!("`{reference}` refers to no object")).hint("it may have been moved or removed; positions in a path count from 0"))?;
                            let class = state.class_of(target);
                            let mismatch = || {
                                Diagnostic::error(format!(
                                    "`{reference}` is of the class `{}`",
                                    schema[class].name.text
                                ))
                                .hint(format!(
                                    "this feature refers to objects of `{}`",
                                    schema[wanted].name.text
                                ))
                            };
                            schema.inherits(class, wanted).then_some(target).ok_or_else(mismatch)
                        },
                    );
                    targets.extend(diagnostics.keep(found.map_err(|error| {
                        let mut excerpt = Joined::new("", "");
                        let span = excerpt.add(
                            &documents.files[file].name,
                            noted.line as usize,
                            reference,
                        );
                        error.at(excerpt.finish().at(span))
                    })));
                }
            }
            if diagnostics.is_full() {
                return;
            }
            link(mapping, state, object, (association, from as usize), &targets);
            state.forget_history();
        }
    }

    /// The file that a reference leads into, and the id or path there.
    fn split<'t>(&self, file: usize, reference: &'t str) -> Result<(usize, &'t str), Diagnostic> {
        match reference.bytes().position(|byte| byte == b'#') {
            None => Ok((file, reference)),
            Some(0) => Ok((file, &reference[1..])),
            Some(at) => Ok((self.files[file][&reference[..at]].clone()?, &reference[at + 1..])),
        }
    }
}

/// Links that the opposite feature has made already are only put in this feature's order.
fn link(
    mapping: &Mapping,
    state: &mut State,
    object: ObjectId,
    (id, from): (AssociationId, usize),
    targets: &[ObjectId],
) {
    let (existing, end) = (state.links_at(object, id, from), &mapping.schema[id].ends[1 - from]);
    if end.repeats
        || (existing.is_empty() && (targets.len() == 1 || targets.is_sorted_by(|a, b| a < b)))
    {
        return targets.iter().for_each(|&target| _ = state.join(id, from, [object, target]));
    }
    if state.across(object, id, from).eq(targets.iter().copied()) {
        return;
    }
    let mut links: indexmap::IndexMap<ObjectId, (LinkId, bool), rustc_hash::FxBuildHasher> =
        state.across(object, id, from).zip(existing.iter().map(|&link| (link, false))).collect();
    let mut order = Vec::new();
    for &target in targets {
        let (link, is_placed) =
            links.entry(target).or_insert_with(|| (state.join(id, from, [object, target]), false));
        order.extend((!std::mem::replace(is_placed, true)).then_some(*link));
    }
    let mut unlisted = links
        .values()
        .filter(|(_, is_placed)| !is_placed)
        .map(|(link, _)| *link)
        .collect::<Vec<_>>();
    // What an earlier element of this feature listed comes first.
    unlisted.extend(order);
    state.reorder(object, id, from, &unlisted);
}
