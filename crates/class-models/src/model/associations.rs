//! Declares associations: their ends, the roles that those give classes, and how they relate.

use super::Owner;
use super::declare::Declarer;
use super::schema::unknown;
use crate::declaration::{self, Syntax};
use crate::ocl::ast::Name;
use crate::{AssociationId, ClassId, End, Ownership, Related, Role};

fn default_role(class: &Name) -> Name {
    Name { text: super::default_role(&class.text), span: class.span }
}

impl Declarer<'_> {
    pub(super) fn declare_associations(
        &mut self,
        first: usize,
        declared: Vec<declaration::Association>,
    ) {
        let all = || (first..).map(AssociationId::new).zip(&declared);
        all().for_each(|(id, association)| self.declare_ends(id, association));
        all()
            .filter(|(_, association)| association.ends.is_empty())
            .for_each(|(id, _)| self.inherit_ends(id));
        if self.diagnostics.has_errors() {
            return;
        }
        all().for_each(|(id, association)| self.add_roles(id, !association.ends.is_empty()));
        all().for_each(|(id, association)| self.relate(id, association));
        all()
            .filter(|(_, association)| !association.ends.is_empty())
            .for_each(|(id, _)| self.check_roles(id));
    }

    fn declare_ends(&mut self, id: AssociationId, association: &declaration::Association) {
        let name = &association.header.name;
        for (index, end) in association.ends.iter().enumerate() {
            let Some(class) = self.class(&end.class) else { continue };
            if self.schema[class].shape.is_some() {
                self.refuse(
                    end.class.span,
                    "a data type cannot be at the end of an association",
                    "use an attribute of that type",
                );
            }
            let derivation = end.derivation.clone().map(|(parameters, body)| {
                let names = parameters.into_iter().map(|parameter| parameter.name).collect();
                self.body(Owner::End(id, index), names, Syntax::Expression(body))
            });
            let resolved = End {
                span: end.span,
                class,
                role: end.role.clone().unwrap_or_else(|| default_role(&end.class)),
                multiplicity: end.multiplicity.clone(),
                is_ordered: end.is_ordered,
                repeats: end.repeats,
                is_hidden: end.is_hidden,
                origin: end.origin.clone(),
                is_union: end.is_union,
                qualifiers: self.parameters(&end.qualifiers),
                derivation,
                initial: self.expression(Owner::End(id, index), end.initial.clone()),
            };
            self.schema[id].ends.push(resolved);
        }
        let ends = &association.ends;
        let needs_two = association.ownership != Ownership::None
            || ends.iter().any(|end| !end.qualifiers.is_empty() || end.initial.is_some());
        if ends.len() == 1 || (ends.len() > 2 && needs_two) {
            let hint = "it needs two ends at least, and exactly two for a whole and its parts, qualifiers or `init`";
            self.refuse(name.span, format!("`{}` has the wrong number of ends", name.text), hint);
        }
        if let [first, second] = &self.schema[id].ends[..]
            && !(first.is_hidden || second.is_hidden)
            && (first.class, &first.role.text) == (second.class, &second.role.text)
        {
            let message =
                format!("both ends of `{}` have the role `{}`", name.text, first.role.text);
            self.warn(second.span, message, "neither can be navigated to; name them with `role`");
        }
        if let Some(second) = ends.iter().filter(|end| end.derivation.is_some()).nth(1) {
            self.refuse(
                second.span,
                "only one end of an association can be derived",
                "the others follow from it",
            );
        }
    }

    fn parent_associations(&self, id: AssociationId) -> impl Iterator<Item = AssociationId> {
        let ancestors =
            self.schema[id].class.into_iter().flat_map(|class| &self.schema[class].ancestors[1..]);
        ancestors.filter_map(|&ancestor| self.schema[ancestor].association)
    }

    fn inherit_ends(&mut self, id: AssociationId) {
        let parent =
            self.parent_associations(id).find(|&parent| !self.schema[parent].ends.is_empty());
        match parent {
            Some(parent) => self.schema[id].ends = self.schema[parent].ends.clone(),
            None => self.refuse(
                self.schema[id].name.span,
                "this association has no ends",
                "list them after `between`",
            ),
        }
    }

    fn add_roles(&mut self, association: AssociationId, has_own_ends: bool) {
        let declared = self.schema[association].clone();
        let mut add = |class: ClassId, name: &Name, from, to| {
            self.schema[class].members.entry(name.text.clone()).or_default().roles.push(Role {
                association,
                from,
                to,
            });
        };
        for (from, source) in declared.ends.iter().enumerate() {
            for (to, target) in declared
                .ends
                .iter()
                .enumerate()
                .filter(|&(to, end)| to != from && has_own_ends && !end.is_hidden)
            {
                add(source.class, &target.role, Some(from), Some(to));
            }
            if let Some(class) = declared.class {
                add(source.class, &default_role(&declared.name), Some(from), None);
                add(class, &source.role, None, Some(from));
            }
        }
        for (index, _) in declared
            .ends
            .iter()
            .enumerate()
            .filter(|(_, end)| end.initial.is_some() && has_own_ends)
        {
            self.schema[declared.ends[1 - index].class].initial_ends.push((association, index));
        }
        let mismatch = self.parent_associations(association).find(|&parent| {
            let theirs = &self.schema[parent].ends;
            theirs.len() != declared.ends.len()
                || !declared
                    .ends
                    .iter()
                    .zip(theirs)
                    .all(|(a, b)| self.schema.inherits(a.class, b.class))
        });
        if let Some(parent) = mismatch {
            let message =
                format!("these ends do not fit those of `{}`", self.schema[parent].name.text);
            self.refuse(
                declared.name.span,
                message,
                "keep their number and order, with the same classes or subclasses",
            );
        }
    }

    /// Resolves `subsets` and `redefines`: each names a role that the class at another end has.
    fn relate(&mut self, id: AssociationId, association: &declaration::Association) {
        for (index, end) in association.ends.iter().enumerate() {
            for (name, redefines) in end
                .subsets
                .iter()
                .map(|n| (n, false))
                .chain(end.redefines.iter().map(|n| (n, true)))
            {
                let (schema, ends) = (&self.schema, &self.schema[id].ends);
                let from = ends[usize::from(index == 0)].class;
                let fits = |role: &&Role| {
                    let theirs = &schema[role.association].ends;
                    role.association != id
                        && theirs.len() == ends.len()
                        && role.from.is_some()
                        && role.to.is_some_and(|to| {
                            (ends.len() == 2 || to == index)
                                && schema.inherits(ends[index].class, theirs[to].class)
                        })
                };
                let Some(role) =
                    schema.members(from, &name.text).flat_map(|members| &members.roles).find(fits)
                else {
                    let what = format!("fitting role of `{}` named", schema[from].name.text);
                    self.diagnostics.push(unknown(
                        &self.source,
                        name,
                        &what,
                        schema.member_names(from).filter(|n| *n != name.text),
                    ));
                    continue;
                };
                let related =
                    Related { association: role.association, flipped: role.to != Some(index) };
                let list = if redefines {
                    &mut self.schema[id].redefines
                } else {
                    &mut self.schema[id].subsets
                };
                list.extend((!list.contains(&related)).then_some(related));
            }
        }
    }

    /// No object may have one role name from two associations, unless one refines the other.
    fn check_roles(&mut self, id: AssociationId) {
        let (schema, association) = (&self.schema, &self.schema[id]);
        let refines = |own: AssociationId| {
            !schema[own].redefines.is_empty()
                || !schema[own].subsets.is_empty()
                || self.parent_associations(own).next().is_some()
        };
        let pairs = association.ends.iter().enumerate().flat_map(|(from, source)| {
            association
                .ends
                .iter()
                .enumerate()
                .filter(move |(to, end)| *to != from && !end.is_hidden)
                .map(move |(to, target)| (source.class, to, &target.role))
        });
        let clash = pairs.into_iter().find_map(|(class, to, name)| {
            let roles = schema[class]
                .descendants
                .iter()
                .flat_map(|&class| schema.members(class, &name.text))
                .flat_map(|members| &members.roles);
            let mut rivals = roles.filter(|role| role.from.is_some() && role.to.is_some());
            let rival = rivals.find(|role| match role.association {
                own if own == id => role.to != Some(to) && association.ends.len() > 2,
                other => other < id && !refines(id) && !refines(other),
            })?;
            Some((
                name.clone(),
                schema[class].name.text.clone(),
                schema[rival.association].name.text.clone(),
            ))
        });
        if let Some((name, class, other)) = clash {
            let message = format!(
                "from `{class}`, the role `{}` is also that of an end of `{other}`",
                name.text
            );
            self.refuse(name.span, message, "give one of the two ends another name with `role`");
        }
    }

    /// Of two associations that redefine one, that between subclasses redefines the other too.
    fn narrower_redefinitions(&self, children: &[Vec<Related>]) -> Vec<(AssociationId, Related)> {
        let (schema, mut found) = (&self.schema, Vec::new());
        for siblings in children {
            let redefining =
                siblings.iter().filter(|child| !schema[child.association].redefines.is_empty());
            for wider in redefining.clone() {
                for other in redefining.clone() {
                    let other = Related { flipped: other.flipped != wider.flipped, ..*other };
                    let mut classes =
                        schema[wider.association].ends.iter().enumerate().map(|(index, end)| {
                            (schema[other.association].ends[other.end(index)].class, end.class)
                        });
                    if classes.clone().all(|(theirs, own)| schema.inherits(theirs, own))
                        && classes.any(|(theirs, own)| theirs != own)
                    {
                        found.push((wider.association, other));
                    }
                }
            }
        }
        found
    }

    pub(super) fn collect_contributors(&mut self) {
        let count = self.schema.associations.len();
        let mut children = vec![Vec::new(); count];
        for id in (0..count).map(AssociationId::new) {
            let unions = self.schema[id]
                .subsets
                .iter()
                .filter(|parent| self.schema[parent.association].is_union());
            let inherited = self
                .parent_associations(id)
                .map(|association| Related { association, flipped: false });
            for parent in unions.chain(&self.schema[id].redefines).copied().chain(inherited) {
                children[parent.association.index()].push(Related { association: id, ..parent });
            }
        }
        for (wider, narrower) in self.narrower_redefinitions(&children) {
            children[wider.index()].push(narrower);
        }
        for id in (0..count).map(AssociationId::new) {
            let (mut found, mut done) = (vec![Related { association: id, flipped: false }], 0);
            while let Some(&parent) = found.get(done) {
                done += 1;
                for child in &children[parent.association.index()] {
                    let child = Related { flipped: child.flipped != parent.flipped, ..*child };
                    found.extend((!found.contains(&child)).then_some(child));
                }
            }
            found.retain(|related| !self.schema[related.association].is_union());
            self.schema[id].contributors = found;
        }
    }
}
