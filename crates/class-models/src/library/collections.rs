//! Operations on collections, apart from the iterators.

use std::sync::Arc;

use super::Accepts::{
    Collection as Any, Comparables, Integer, Integers, Item, Items, Numbers, Ordered, Unique,
};
use super::{Call, Function, Gives, Nulls, count, function, truth};
use crate::value::Shape;
use crate::{Collection, Dialect, Kind, Value};

const ELSE_FALSE: Nulls = Nulls::AsItemElse(|| Value::Boolean(false));

pub(super) static FUNCTIONS: &[Function] = &[
    function("size", &[Any], Gives::Integer, |c| count(c.collection(0)?.items().len())),
    function("isEmpty", &[Any], Gives::Boolean, |c| truth(c.collection(0)?.items().is_empty())),
    function("notEmpty", &[Any], Gives::Boolean, |c| truth(!c.collection(0)?.items().is_empty())),
    function("includes", &[Any, Item], Gives::Boolean, |c| {
        truth(c.collection(0)?.contains(&c.values[1]))
    })
    .taking(ELSE_FALSE),
    function("excludes", &[Any, Item], Gives::Boolean, |c| {
        truth(!c.collection(0)?.contains(&c.values[1]))
    })
    .taking(ELSE_FALSE),
    function("count", &[Any, Item], Gives::Integer, |c| {
        count(c.collection(0)?.count(&c.values[1]))
    })
    .taking(Nulls::AsItemElse(|| Value::Integer(0))),
    function("includesAll", &[Any, Items], Gives::Boolean, |c| {
        with_lookup(c, 0, |own| c.values[1].as_items().iter().all(|item| own.contains(item)))
            .and_then(truth)
    }),
    function("excludesAll", &[Any, Items], Gives::Boolean, |c| {
        with_lookup(c, 0, |own| !c.values[1].as_items().iter().any(|item| own.contains(item)))
            .and_then(truth)
    }),
    function("sum", &[Integers], Gives::Integer, |c| {
        items(c)?
            .iter()
            .try_fold(0i64, |sum, item| sum.checked_add(item.as_integer()?))
            .map(Value::Integer)
    }),
    function("sum", &[Numbers], Gives::Real, |c| {
        items(c)?
            .iter()
            .try_fold(0.0, |sum, item| Some(sum + item.as_real()?))
            .and_then(Value::real)
    }),
    function("max", &[Comparables], Gives::Item, |c| defined_items(c)?.iter().max().cloned()),
    function("min", &[Comparables], Gives::Item, |c| defined_items(c)?.iter().min().cloned()),
    function("single", &[Any], Gives::Item, |c| {
        items(c).filter(|items| items.len() == 1)?.first().cloned()
    }),
    function("including", &[Any, Item], Gives::Including, including).taking(Nulls::AsItem),
    function("excluding", &[Any, Item], Gives::Source, |c| {
        filtered(c, |item| *item != c.values[1])
    })
    .taking(Nulls::AsItem),
    function("union", &[Any, Items], Gives::Union, |c| {
        let (ours, theirs) = (c.collection(0)?, c.collection(1)?);
        Some(Value::collection(
            union_kind(ours.kind(), theirs.kind())?,
            [ours.items(), theirs.items()].concat(),
        ))
    }),
    function("intersection", &[Any, Items], Gives::Intersection, intersection),
    function("-", &[Unique, Items], Gives::Source, |c| {
        with_lookup(c, 1, |theirs| filtered(c, |item| !theirs.contains(item)))?
    }),
    function("symmetricDifference", &[Unique, Items], Gives::Union, |c| {
        let (ours, theirs) = (sorted(c.collection(0)?), sorted(c.collection(1)?));
        let all = ours.items().iter().chain(theirs.items());
        Some(Value::collection(
            Kind::Set,
            all.filter(|item| ours.contains(item) != theirs.contains(item)).cloned().collect(),
        ))
    }),
    function("product", &[Any, Any], Gives::Product, |c| {
        let (shape, theirs) =
            (Shape::new(None, vec!["first".into(), "second".into()]), c.collection(1)?.items());
        let pairs = items(c)?
            .iter()
            .flat_map(|first| theirs.iter().map(move |second| vec![first.clone(), second.clone()]));
        Some(Value::collection(
            Kind::Set,
            pairs
                .take(c.size_limit / 3 + 1)
                .map(|pair| Value::record(shape.clone(), pair))
                .collect(),
        ))
    }),
    function("flatten", &[Any], Gives::Flattened, |c| {
        let mut flat = Vec::new();
        items(c)?.iter().for_each(|item| flatten_into(&mut flat, item, c.schema.dialect));
        Some(Value::collection(c.collection(0)?.kind(), flat))
    }),
    function("asSet", &[Any], Gives::As(Kind::Set), |c| converted(c, Kind::Set)),
    function("asBag", &[Any], Gives::As(Kind::Bag), |c| converted(c, Kind::Bag)),
    function("asSequence", &[Any], Gives::As(Kind::Sequence), |c| converted(c, Kind::Sequence)),
    function("asOrderedSet", &[Any], Gives::As(Kind::OrderedSet), |c| {
        converted(c, Kind::OrderedSet)
    }),
    function("first", &[Ordered], Gives::Item, |c| items(c)?.first().cloned()),
    function("last", &[Ordered], Gives::Item, |c| items(c)?.last().cloned()),
    function("at", &[Ordered, Integer], Gives::Item, |c| items(c)?.get(c.position(1)?).cloned()),
    function("indexOf", &[Ordered, Item], Gives::Integer, |c| {
        count(items(c)?.iter().position(|item| *item == c.values[1])? + 1)
    })
    .taking(Nulls::AsItem),
    function("append", &[Ordered, Item], Gives::Including, |c| {
        // In OCL 2.4 the item is last afterwards, even in an ordered set that held it.
        if c.schema.dialect == crate::Dialect::Standard && c.collection(0)?.kind().is_unique() {
            c.values[0] = filtered(c, |item| *item != c.values[1])?;
        }
        including(c)
    })
    .taking(Nulls::AsItem),
    function("prepend", &[Ordered, Item], Gives::Including, |c| inserted(c, 0, 1))
        .taking(Nulls::AsItem),
    function("insertAt", &[Ordered, Integer, Item], Gives::Including, |c| {
        inserted(c, c.position(1)?, 2)
    })
    .taking(Nulls::AsItem),
    function("subSequence", &[Ordered, Integer, Integer], Gives::Source, slice),
    function("subOrderedSet", &[Ordered, Integer, Integer], Gives::Source, slice),
    function("reverse", &[Ordered], Gives::Source, |c| {
        like_source(c, items(c)?.iter().rev().cloned().collect())
    }),
];

pub(super) fn union_kind(a: Kind, b: Kind) -> Option<Kind> {
    match (a, b) {
        _ if a == b => Some(a),
        (Kind::Sequence, _) | (_, Kind::Sequence) => None,
        (Kind::Collection, _) | (_, Kind::Collection) => Some(Kind::Collection),
        _ => Some(Kind::of(false, a.is_unique() && b.is_unique())),
    }
}

pub(super) fn intersection_kind(a: Kind, b: Kind) -> Option<Kind> {
    (a != Kind::Sequence && b != Kind::Sequence)
        .then(|| Kind::of(false, a.is_unique() || b.is_unique()))
}

/// Adds a value to a list: the items of a collection, one level deep in USE and else at any depth.
pub(crate) fn flatten_into(flat: &mut Vec<Value>, value: &Value, dialect: Dialect) {
    match (value.as_collection(), dialect) {
        (None, _) => flat.push(value.clone()),
        (Some(inner), Dialect::Use) => flat.extend_from_slice(inner.items()),
        (Some(inner), Dialect::Standard) => {
            inner.items().iter().for_each(|item| flatten_into(flat, item, dialect))
        }
    }
}

fn items<'c>(call: &'c Call) -> Option<&'c [Value]> {
    call.collection(0).map(Collection::items)
}

fn defined_items<'c>(call: &'c Call) -> Option<&'c [Value]> {
    items(call).filter(|items| !items.iter().any(Value::is_undefined))
}

fn like_source(call: &Call, items: Vec<Value>) -> Option<Value> {
    Some(Value::collection(call.collection(0)?.kind(), items))
}

fn filtered(call: &Call, keep: impl Fn(&Value) -> bool) -> Option<Value> {
    like_source(call, items(call)?.iter().filter(|item| keep(item)).cloned().collect())
}

fn sorted(collection: &Collection) -> Collection {
    Collection::new(Kind::Bag, collection.items().to_vec())
}

/// Runs `look` on a form of an operand in which items are found quickly.
fn with_lookup<T>(call: &Call, index: usize, look: impl FnOnce(&Collection) -> T) -> Option<T> {
    let collection = call.collection(index)?;
    Some(if collection.kind().is_ordered() { look(&sorted(collection)) } else { look(collection) })
}

/// Adds in place when nothing else holds the collection, so that a loop need not copy it.
fn including(call: &mut Call) -> Option<Value> {
    let Value::Collection(mut collection) = std::mem::take(&mut call.values[0]) else {
        return None;
    };
    if Arc::get_mut(&mut collection).is_none() {
        // Left in its place, the original is charged for as work.
        call.values[0] = Value::Collection(collection.clone());
    }
    Arc::make_mut(&mut collection).include(call.values[1].clone());
    Some(Value::Collection(collection))
}

fn inserted(call: &Call, position: usize, argument: usize) -> Option<Value> {
    let (before, after) = items(call)?.split_at_checked(position)?;
    like_source(call, [before, &call.values[argument..=argument], after].concat())
}

fn slice(call: &mut Call) -> Option<Value> {
    let (first, last) = (call.position(1)?, call.position(2)?);
    like_source(call, items(call)?.get(first..=last).filter(|_| first <= last)?.to_vec())
}

fn converted(call: &Call, kind: Kind) -> Option<Value> {
    match call.collection(0)? {
        same if same.kind() == kind => Some(call.values[0].clone()),
        other if kind.is_ordered() => {
            Some(Value::collection(kind, call.shown(0).in_order(other).into_owned()))
        }
        other => Some(Value::collection(kind, other.items().to_vec())),
    }
}

fn intersection(call: &mut Call) -> Option<Value> {
    let kind = intersection_kind(call.collection(0)?.kind(), call.collection(1)?.kind())?;
    let shared = |ours: &Collection, theirs: &Collection| {
        let runs = ours.items().chunk_by(|a, b| a == b);
        runs.flat_map(|run| &run[..run.len().min(theirs.count(&run[0]))]).cloned().collect()
    };
    Some(Value::collection(
        kind,
        with_lookup(call, 0, |ours| with_lookup(call, 1, |theirs| shared(ours, theirs)))??,
    ))
}
