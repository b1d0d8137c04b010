//! Objects as a tree of containers, and the paths that lead through it.

use std::collections::BTreeMap;

use mutineer_class_models::{AssociationId, ObjectId, State, Value};
use rustc_hash::FxHashMap;

use super::mapping::{Mapping, Slot};

pub(super) const MOST_NESTED: usize = 10_000;

pub(super) fn container(
    mapping: &Mapping,
    state: &State,
    object: ObjectId,
) -> Option<(AssociationId, ObjectId)> {
    mapping.containments.iter().find_map(|&id| Some((id, state.across(object, id, 1).next()?)))
}

/// `root` gives a root's position and the number of roots.
pub(super) fn path(
    mapping: &Mapping,
    state: &State,
    mut object: ObjectId,
    root: impl Fn(ObjectId) -> Option<(usize, usize)>,
) -> Option<String> {
    let mut segments = Vec::new();
    while let Some((id, parent)) = container(mapping, state, object)
        .filter(|_| root(object).is_none() && segments.len() <= MOST_NESTED)
    {
        let feature = mapping
            .features(state.class_of(parent))
            .all
            .iter()
            .find(|own| own.slot == Slot::Containment(id))?;
        let position = state.across(parent, id, 0).position(|own| own == object)?;
        segments.push(if feature.is_many {
            format!("@{}.{position}", feature.name)
        } else {
            format!("@{}", feature.name)
        });
        object = parent;
    }
    let (position, roots) = root(object)?;
    segments.push(if roots > 1 { format!("/{position}") } else { "/".into() });
    segments.reverse();
    Some(segments.join("/"))
}

type Index = BTreeMap<Vec<Value>, ObjectId>;

/// What one path has taught about the next.
#[derive(Clone, Default)]
pub(super) struct Memory<'t> {
    /// The list in which the last path ended, since the next one most likely ends there too.
    last: Option<List<'t>>,
    /// By list and the names of its keys.
    keyed: FxHashMap<(ObjectId, AssociationId, usize, String), Index>,
}

#[derive(Clone, Copy)]
struct List<'t> {
    /// Up to the position.
    path: &'t str,
    object: ObjectId,
    association: AssociationId,
    from: usize,
}

impl List<'_> {
    fn at(&self, state: &State, position: usize) -> Option<ObjectId> {
        Some(
            state
                .link(*state.links_at(self.object, self.association, self.from).get(position)?)
                .objects()[1 - self.from],
        )
    }
}

/// The object at a path such as `//@books.0` or `/1/@books[isbn='7']`.
pub(super) fn follow<'t>(
    mapping: &Mapping,
    state: &State,
    roots: &[ObjectId],
    path: &'t str,
    memory: &mut Memory<'t>,
) -> Option<ObjectId> {
    if let Some(list) = memory.last
        && let Some(position) = path.strip_prefix(list.path).and_then(|digits| digits.parse().ok())
    {
        return list.at(state, position);
    }
    let mut segments = path.strip_prefix('/')?.split('/');
    let first = segments
        .next()
        .filter(|first| !first.is_empty())
        .map_or(Some(0), |first| first.parse().ok())?;
    segments.try_fold(*roots.get(first)?, |object, segment| {
        let segment = segment.strip_prefix('@')?;
        let (name, rest) = segment.split_at(segment.find(['.', '[']).unwrap_or(segment.len()));
        let (id, from) = match mapping.features(state.class_of(object)).named(name)?.slot {
            Slot::Containment(id) => (id, 0),
            Slot::Reference(id, from) => (id, from),
            _ => return None,
        };
        match rest.strip_prefix('[').and_then(|keys| keys.strip_suffix(']')) {
            Some(keys) => by_keys(
                mapping,
                state,
                List { path: "", object, association: id, from },
                keys,
                memory,
            ),
            None => {
                let position =
                    rest.strip_prefix('.').map_or(Some(0), |digits| digits.parse().ok())?;
                let end = rest.as_ptr().addr() - path.as_ptr().addr() + 1;
                let list = List {
                    path: path.get(..end).unwrap_or_default(),
                    object,
                    association: id,
                    from,
                };
                memory.last = Some(list).filter(|_| !rest.is_empty());
                list.at(state, position)
            }
        }
    })
}

/// The object in a list whose attributes have the values in `name='value',…`.
fn by_keys(
    mapping: &Mapping,
    state: &State,
    list: List,
    keys: &str,
    memory: &mut Memory,
) -> Option<ObjectId> {
    let (names, texts): (Vec<_>, Vec<_>) =
        keys.split(',').filter_map(|key| key.split_once('=')).unzip();
    let objects = || state.across(list.object, list.association, list.from);
    let attribute =
        |object, name: &str| match mapping.features(state.class_of(object)).named(name)?.slot {
            Slot::Attribute(id) => Some(&mapping.schema[id]),
            _ => None,
        };
    let index = memory
        .keyed
        .entry((list.object, list.association, list.from, names.join(",")))
        .or_insert_with(|| {
            let values = |object| {
                names
                    .iter()
                    .map(|name| Some(state.get(object, attribute(object, name)?.cell).clone()))
                    .collect::<Option<Vec<_>>>()
            };
            objects().rev().filter_map(|object| Some((values(object)?, object))).collect()
        });
    let sample = *index.values().next()?;
    let wanted = names.iter().zip(texts).map(|(name, text)| match text {
        "null" => Some(Value::Null),
        _ => mapping.value(
            attribute(sample, name)?,
            &percent_encoding::percent_decode_str(text.trim_matches(['\'', '"']))
                .decode_utf8_lossy(),
        ),
    });
    index.get(&wanted.collect::<Option<Vec<_>>>()?).copied()
}
