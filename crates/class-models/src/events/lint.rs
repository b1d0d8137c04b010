//! What keeps events from working: cycles of dependencies, and breaches of the propagation rule.

use mutineer_syntax::wording::listed;
use mutineer_syntax::{Diagnostic, Source};
use rustc_hash::FxHashSet;

use super::Effect;
use crate::{AssociationId, ClassId, Dependency, Schema};

impl Schema {
    /// Each dependency that binds, with its master and its dependent.
    pub fn dependencies(&self) -> impl Iterator<Item = (AssociationId, ClassId, ClassId)> {
        self.association_ids()
            .filter(|&id| self[id].dependency != Dependency::Unchecked)
            .filter_map(|id| {
                let (ends, master) = (&self[id].ends, self[id].master()?);
                Some((id, ends[master].class, ends[1 - master].class))
            })
    }

    /// Dependencies that lead round in a circle, if any do.
    pub fn dependency_cycle(&self) -> Option<Vec<AssociationId>> {
        let (mut masters, mut dependents) =
            (vec![Vec::new(); self.classes.len()], vec![Vec::new(); self.classes.len()]);
        for (id, master, dependent) in self.dependencies() {
            masters[dependent.index()].push((id, master.index()));
            dependents[master.index()].push(dependent.index());
        }
        let mut waiting: Vec<_> = masters.iter().map(Vec::len).collect();
        let mut free: Vec<_> = (0..waiting.len()).filter(|&class| waiting[class] == 0).collect();
        while let Some(class) = free.pop() {
            for &dependent in &dependents[class] {
                waiting[dependent] -= 1;
                free.extend((waiting[dependent] == 0).then_some(dependent));
            }
        }
        let (mut class, mut path, mut left_at) =
            (waiting.iter().position(|&count| count > 0)?, Vec::new(), vec![None; waiting.len()]);
        while left_at[class].is_none() {
            let &(id, master) = masters[class].iter().find(|(_, master)| waiting[*master] > 0)?;
            (left_at[class], class) = (Some(path.len()), master);
            path.push(id);
        }
        Some(path.split_off(left_at[class]?))
    }
}

/// For a model that is meant to be tested by events.
pub fn lint_dependencies(schema: &Schema, source: &Source) -> Vec<Diagnostic> {
    let (behaviour, mut found) = (&schema.behaviour, Vec::new());
    if let Some(cycle) = schema.dependency_cycle() {
        let classes = cycle
            .iter()
            .filter_map(|&id| Some(&schema[schema[id].ends[schema[id].master()?].class].name.text));
        let message = format!(
            "the dependencies of {} form a cycle",
            listed(classes.map(|name| format!("`{name}`")), 8)
        );
        found.push(
            source.warning(schema[cycle[0]].span, message).hint(
                "an object needs its masters first, so no event can create the first of these",
            ),
        );
    }
    if behaviour.methods.is_empty() {
        return found;
    }
    let acquired: FxHashSet<_> = behaviour
        .methods
        .iter()
        .filter_map(|method| Some((method.class, method.event, method.via?.0)))
        .collect();
    let event_name = |event: usize| format!("`{}`", behaviour.events[event].name.text);
    for (id, master, dependent) in
        schema.dependencies().filter(|(id, ..)| schema[*id].dependency == Dependency::Given)
    {
        let mut lacking: Vec<_> = behaviour
            .methods
            .iter()
            .filter(|method| {
                method.class == dependent && !acquired.contains(&(master, method.event, id))
            })
            .map(|method| method.event)
            .collect();
        lacking.sort_unstable();
        lacking.dedup();
        if !lacking.is_empty() {
            let message = format!(
                "the propagation rule is broken: `{}` does not acquire {} from `{}`",
                schema[master].name.text,
                listed(lacking.into_iter().map(event_name), 4),
                schema[dependent].name.text
            );
            found.push(source.warning(schema[id].span, message).hint(
                "a master needs a method for each event of its dependent, or it takes no part",
            ));
        }
    }
    for method in &behaviour.methods {
        let Some((id, from)) = method.via else { continue };
        let (ends, from) = (&schema[id].ends, &behaviour.methods[from]);
        if (ends[0].class, ends[1].class, from.event) != (method.class, from.class, method.event)
            || method.effect == Effect::Create
        {
            let message = format!(
                "the propagation rule is broken: `{}` cannot acquire {} in this way",
                schema[method.class].name.text,
                event_name(method.event)
            );
            found.push(source.warning(method.name.span, message).hint("a master acquires a method of its direct dependent, for the same event, and is not created by it"));
        }
    }
    found
}
