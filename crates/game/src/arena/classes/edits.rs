//! Turns a player's edits into a variant of a class model, within the paper's rules.

use mutineer_class_models::{
    self as models, AssociationId, Change, ClassId, Dependency, Model, Target,
};
use mutineer_syntax::Diagnostic;

use super::Classes;
use crate::Edit;
use crate::arena::{Changes, unknown};

/// The variant while it is put together.
pub(super) struct Draft<'a> {
    pub edits: Vec<models::Edit>,
    pub changes: &'a mut Changes,
    /// Whether the last edit is proved to change nothing.
    pub is_idle: bool,
}

impl Draft<'_> {
    /// `likeness` starts with the element, before a line break.
    pub fn add(
        &mut self,
        edit: models::Edit,
        description: String,
        place: String,
        likeness: String,
    ) -> Result<(), Diagnostic> {
        let element = |likeness: &str| likeness.split('\n').next().unwrap_or_default().to_string();
        if self.changes.likeness.iter().any(|known| element(known) == element(&likeness)) {
            return Err(Diagnostic::error(format!("`{place}` is changed twice in one way"))
                .hint("undo one of the two edits"));
        }
        self.changes.note(description, Some(place.clone()));
        self.changes.sites.push(place);
        self.changes.likeness.push(likeness);
        self.edits.push(edit);
        Ok(())
    }
}

fn not_offered(what: String, choices: &[String]) -> Diagnostic {
    let hint = if choices.is_empty() {
        "it must stay as it is".into()
    } else {
        format!("choose from {}", choices.join(", "))
    };
    Diagnostic::error(format!("{what} is not allowed in a game")).hint(hint)
}

impl Classes {
    pub fn variant(
        &self,
        edits: &[Edit],
        changes: &mut Changes,
    ) -> Result<(Model, Vec<models::Edit>), Diagnostic> {
        let mut draft = Draft { edits: Vec::new(), changes, is_idle: false };
        edits.iter().try_for_each(|edit| self.translate(edit, &mut draft))?;
        self.life_cycles(edits, &mut draft)?;
        let variant = self.model.edited(&draft.edits).ok_or_else(|| {
            Diagnostic::error("with these edits the model no longer type-checks")
                .hint("a constraint or an operation relies on what you changed")
        })?;
        if variant.schema().dependency_cycle().is_some()
            && self.by_events
            && self.model.schema().dependency_cycle().is_none()
        {
            return Err(Diagnostic::error("the dependencies would form a cycle").hint(
                "an object needs its masters first, so none of these could ever be created",
            ));
        }
        let is_proved =
            || draft.is_idle || self.operated().equivalent.contains(&draft.changes.likeness[0]);
        draft.changes.is_equivalent = edits.len() == 1 && is_proved();
        Ok((variant, draft.edits))
    }

    fn class(&self, name: &str) -> Result<ClassId, Diagnostic> {
        self.model
            .schema()
            .find_class(self.model.schema().root(), name)
            .ok_or_else(|| unknown("class", name))
    }

    fn association_id(&self, name: &str) -> Result<AssociationId, Diagnostic> {
        self.model
            .schema()
            .find_association(self.model.schema().root(), name)
            .ok_or_else(|| unknown("association", name))
    }

    fn translate(&self, edit: &Edit, draft: &mut Draft) -> Result<(), Diagnostic> {
        let schema = self.model.schema();
        match edit {
            Edit::AddDependency { master, dependent } => {
                self.add_dependency(master, dependent, draft)
            }
            Edit::RemoveDependency { association } => self.remove_dependency(association, draft),
            Edit::RetargetDependency { association, master } => {
                let own = &schema[self.association_id(association)?];
                let dependent = own
                    .master()
                    .map(|end| &schema[own.ends[1 - end].class])
                    .ok_or_else(|| unknown("dependency", association))?;
                self.remove_dependency(association, draft)?;
                draft.is_idle = false;
                self.add_dependency(master, &dependent.name.text, draft)
            }
            Edit::ChangeMultiplicity { association, end, bounds } => {
                let (id, index) = (self.association_id(association)?, *end as usize);
                let old = schema[id]
                    .ends
                    .get(index)
                    .ok_or_else(|| unknown("such end of", association))?;
                let choices = self.bounds(id, index);
                let new =
                    choices.iter().find(|own| own.to_string() == *bounds).ok_or_else(|| {
                        not_offered(
                            format!("`{bounds}` at `{}`", old.role.text),
                            &Vec::from_iter(choices.iter().map(ToString::to_string)),
                        )
                    })?;
                let (place, role) = (self.association_place(id), &old.role.text);
                draft.add(
                    models::Edit::Change(
                        Target::Association(association.into()),
                        Change::Multiplicity(index, new.clone()),
                    ),
                    format!("in `{place}`, `{role}` is `{new}`, not `{}`", old.multiplicity),
                    place,
                    format!("bounds {association} {end}\n{new}"),
                )
            }
            Edit::ChangeParameter { owner, name, ty } => {
                self.change_parameter(owner, name, ty, draft)
            }
            Edit::ChangeConstraint { name, text } => self.change_constraint(name, text, draft),
            _ if self.lives.iter().any(|(table, _)| edit.machine() == Some(&table.owner)) => Ok(()),
            _ => Err(unknown("life cycle", edit.machine().unwrap_or_default())),
        }
    }

    fn add_dependency(
        &self,
        master: &str,
        dependent: &str,
        draft: &mut Draft,
    ) -> Result<(), Diagnostic> {
        let (schema, pair) = (self.model.schema(), (self.class(master)?, self.class(dependent)?));
        if !self.by_events {
            return Err(not_offered("a new association in a model with constraints".into(), &[]));
        }
        if schema.dependencies().any(|(_, master, dependent)| (master, dependent) == pair) {
            return Err(Diagnostic::error(format!("`{dependent}` already depends on `{master}`"))
                .hint("change that dependency's multiplicity"));
        }
        draft.add(
            models::Edit::AddDependency { master: master.into(), dependent: dependent.into() },
            format!("`{dependent}` depends on `{master}`"),
            dependent.into(),
            format!("depends {dependent} {master}"),
        )
    }

    fn remove_dependency(&self, name: &str, draft: &mut Draft) -> Result<(), Diagnostic> {
        let id = self.association_id(name)?;
        let place = self.association_place(id);
        if !self.association(id).is_removable {
            return Err(not_offered(format!("removing `{place}`"), &[]));
        }
        draft.is_idle =
            self.model.schema()[id].ends.iter().all(|end| end.multiplicity.allows_any());
        let edit = models::Edit::Change(
            Target::Association(name.into()),
            Change::Dependency(Dependency::Unchecked),
        );
        draft.add(edit, format!("`{place}` is missing"), place, format!("removes {name}"))
    }

    /// Any test that gives a parameter a value sees every other type, so they all count as one mutant.
    fn change_parameter(
        &self,
        owner: &str,
        name: &str,
        ty: &str,
        draft: &mut Draft,
    ) -> Result<(), Diagnostic> {
        let (class, operation) = owner.split_once("::").unwrap_or((owner, ""));
        let all: Vec<_> = self
            .parameters(self.class(class)?)
            .into_iter()
            .filter(|own| own.owner == owner)
            .collect();
        let index = all
            .iter()
            .position(|own| own.name == name)
            .ok_or_else(|| unknown("parameter", name))?;
        if !all[index].choices.iter().any(|own| own == ty) {
            return Err(not_offered(format!("the type `{ty}` for `{name}`"), &all[index].choices));
        }
        let edit = match self.by_events {
            true => models::Edit::Change(
                Target::Attribute(class.into(), name.into()),
                Change::Type(ty.into()),
            ),
            false => models::Edit::Change(
                Target::Operation(class.into(), operation.into()),
                Change::ParameterType(index, ty.into()),
            ),
        };
        draft.add(
            edit,
            format!("`{name}` of `{owner}` is `{ty}`, not `{}`", all[index].ty),
            class.into(),
            format!("type {owner} {name}"),
        )
    }

    fn life_cycles(&self, edits: &[Edit], draft: &mut Draft) -> Result<(), Diagnostic> {
        let behaviour = &self.model.schema().behaviour;
        for ((table, events), life) in self.lives.iter().zip(&behaviour.life_cycles) {
            let cells = table.changed(edits, draft.changes)?;
            let first = draft.edits.len();
            for (&(state, event), effect) in &cells {
                let target = effect.map(|(target, _)| target);
                if target == Some(life.start) {
                    return Err(Diagnostic::error(format!(
                        "nothing can lead back to `{}`",
                        table.states[life.start]
                    ))
                    .hint("that is the state before an object exists"));
                }
                let methods = behaviour.events[events[event]]
                    .methods
                    .iter()
                    .copied()
                    .filter(|&own| behaviour.methods[own].class == life.class);
                draft.edits.push(models::Edit::Transition {
                    class: table.owner.as_str().into(),
                    state,
                    methods: methods.collect(),
                    target,
                });
                let place = table.cell_place((state, event));
                draft.changes.likeness.push(format!("cell {place}"));
                draft.changes.sites.push(place);
            }
            if !cells.is_empty() {
                draft.is_idle =
                    draft.edits[first..].iter().all(|edit| !self.operated().may_fire(edit));
            }
        }
        Ok(())
    }
}
