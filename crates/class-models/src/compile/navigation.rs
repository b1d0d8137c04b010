//! Compiles the properties of objects: attributes, roles and protocol states.

use mutineer_syntax::wording::listed;

use super::features::Use;
use super::{Checked, Compiler, Node, Operator, Typed};
use crate::model::unknown;
use crate::ocl::ast::{Expr, Name};
use crate::{ClassId, Element, End, Kind, Role, Type};

impl Compiler<'_> {
    pub(super) fn has_property(&self, class: ClassId, name: &str) -> bool {
        self.schema
            .members(class, name)
            .any(|members| members.attribute.is_some() || !members.roles.is_empty())
    }

    pub(super) fn property(&mut self, source: Typed, class: ClassId, used: &Use) -> Checked<Typed> {
        let name = &used.feature.name;
        self.require_visible(class, name)?;
        let Some(id) = self.schema.attribute(class, &name.text) else {
            return self.navigation(source, class, used);
        };
        self.touch(Element::Attribute(id), &self.schema[id], name)?;
        let is_part = self.schema[class].shape.is_some() && self.schema[id].derivation.is_none();
        let operator =
            if is_part { Operator::Part(name.text.clone()) } else { Operator::Attribute(id) };
        self.typed(used.at, operator, vec![source.node], self.schema[id].ty.clone())
    }

    fn navigation(&mut self, source: Typed, class: ClassId, used: &Use) -> Checked<Typed> {
        let (schema, name) = (self.schema, &used.feature.name);
        let mut roles: Vec<_> =
            schema.members(class, &name.text).flat_map(|members| &members.roles).copied().collect();
        let association = &schema[roles[0].association];
        roles.retain({
            let first = roles[0].association;
            move |role| role.association == first
        });
        self.touch(Element::Association(roles[0].association), association, name)?;

        // Where the object could be at several ends, brackets name the one that it is at.
        let source_name = |role: &Role| role.from.map(|from| &association.ends[from].role.text);
        let mut brackets = &used.brackets[..];
        if let Some([only]) = brackets.first()
            && let Some(chosen) = only
                .as_name()
                .and_then(|end| roles.iter().find(|role| source_name(role) == Some(&end.text)))
        {
            (roles, brackets) = (vec![*chosen], &brackets[1..]);
        }
        let [role] = roles[..] else {
            let choices = listed(
                roles.iter().filter_map(source_name).map(|end| format!("`{}[{end}]`", name.text)),
                4,
            );
            return self.error(
                name.span,
                format!("`{}` can be reached from several ends", name.text),
                format!("say which this object is at: {choices}"),
            );
        };
        let mut operands = vec![source.node];
        match (brackets, role.from) {
            ([], _) => {}
            ([values], Some(from)) => {
                operands.extend(self.qualifiers(&association.ends[from], values, name, true)?)
            }
            _ => {
                return self.error(
                    used.at.span,
                    "these brackets fit no end and no qualifier",
                    "write `role[end]`, `role[key]` or both",
                );
            }
        }
        let kind = self.kind_of(role, operands.len() > 1);
        let target = Type::Class(self.target_class(role, class));
        self.typed(
            used.at,
            Operator::Navigate(role, kind),
            operands,
            kind.map_or(target.clone(), |kind| Type::collection(kind, target)),
        )
    }

    /// `None` if the role leads to one object at most.
    fn kind_of(&self, role: Role, is_keyed: bool) -> Option<Kind> {
        let association = &self.schema[role.association];
        let from = role.from?;
        if association.ends.len() > 2 {
            return Some(Kind::of(role.to.is_some_and(|to| association.ends[to].is_ordered), true));
        }
        let end = &association.ends[1 - from];
        if association.is_qualified()
            && !is_keyed
            && (role.to.is_some() || !association.ends[from].qualifiers.is_empty())
        {
            let repeats =
                end.multiplicity.is_many() || !association.ends[from].qualifiers.is_empty();
            return repeats.then_some(Kind::of(end.is_ordered, false));
        }
        end.multiplicity.is_many().then_some(Kind::of(end.is_ordered, !end.repeats))
    }

    /// The class at the end, or the narrower one that a redefinition gives it for this source.
    fn target_class(&self, role: Role, source: ClassId) -> ClassId {
        let (schema, association) = (self.schema, &self.schema[role.association]);
        let Some(to) = role.to else { return association.class.unwrap_or(source) };
        let redefining = association.contributors.iter().filter(|related| {
            let redefined = &schema[related.association].redefines;
            let is_sibling = redefined.iter().any(|parent| association.redefines.contains(parent));
            !redefined.is_empty() && !is_sibling && !association.is_union()
        });
        let narrower = redefining.filter_map(|related| {
            let ends = &schema[related.association].ends;
            let (own, general) =
                (ends[related.end(role.from?)].class, association.ends[role.from?].class);
            (own != general && schema.inherits(source, own)).then(|| ends[related.end(to)].class)
        });
        narrower.fold(association.ends[to].class, |best, class| {
            if schema.inherits(class, best) { class } else { best }
        })
    }

    pub(super) fn qualifiers(
        &mut self,
        end: &End,
        values: &[Expr],
        at: &Name,
        nested: bool,
    ) -> Checked<Vec<Node>> {
        if values.len() != end.qualifiers.len() {
            let wanted = listed(
                end.qualifiers.iter().map(|(name, _)| format!("`{}`", name.text)),
                usize::MAX,
            );
            let hint = if wanted.is_empty() {
                "it has none".to_string()
            } else {
                format!("it has {wanted}")
            };
            return self.error(
                at.span,
                format!("these are not the qualifiers of the end `{}`", end.role.text),
                hint,
            );
        }
        let checked = values.iter().zip(&end.qualifiers).map(|(value, (_, ty))| {
            let value = if nested { self.expression(value) } else { self.root(value) }?;
            self.require(&value, ty, "for the qualifier").map(|()| value.node)
        });
        checked.collect()
    }

    pub(super) fn in_state(&mut self, source: Typed, class: ClassId, used: &Use) -> Checked<Typed> {
        let Some(name) =
            used.arguments.first().and_then(Expr::as_name).filter(|_| used.arguments.len() == 1)
        else {
            return self.error(
                used.at.span,
                "expected the name of a state",
                "write `oclIsInState(name)`",
            );
        };
        let protocols = self.schema.all_protocols(class).map(|index| &self.schema.protocols[index]);
        let states: Vec<_> = protocols
            .flat_map(|p| {
                p.states
                    .iter()
                    .enumerate()
                    .map(|(index, (state, _))| (p.attribute, index, &state.text))
            })
            .collect();
        match states.iter().find(|(.., state)| **state == name.text) {
            Some(&(attribute, state, _)) => self.typed(
                used.at,
                Operator::InState(attribute, state),
                vec![source.node],
                Type::Boolean,
            ),
            None => Err(unknown(
                self.source,
                name,
                "state",
                states.iter().map(|(.., state)| state.as_str()),
            )),
        }
    }
}
