//! Gives each attribute, role and operation a name that means one thing for every object.

use mutineer_class_models::declaration::Operation;
use mutineer_class_models::ocl::ast::{Name, TypeName};
use mutineer_class_models::{Origin, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::{SmolStr, format_smolstr};

use super::Draft;

/// The engine refuses more.
const MOST_ANCESTORS: usize = 1001;

/// Who holds a name: a class, and the position of its member. A role has no position.
type Holder = (usize, Option<usize>);

struct Claims<'a> {
    descendants: &'a [Vec<usize>],
    held: FxHashMap<(usize, SmolStr), Holder>,
    /// The last number that was put after a name.
    numbers: FxHashMap<(usize, SmolStr), usize>,
}

impl Claims<'_> {
    /// Those that hold the name for some object of the classes.
    fn holders(&self, classes: &[usize], name: &SmolStr) -> impl Iterator<Item = Holder> {
        let all = classes.iter().flat_map(|&class| &self.descendants[class]);
        all.filter_map(move |&class| self.held.get(&(class, name.clone())).copied())
    }

    fn claim(&mut self, classes: &[usize], name: &SmolStr, holder: Holder) {
        let all = classes.iter().flat_map(|&class| &self.descendants[class]);
        self.held.extend(all.map(|&class| ((class, name.clone()), holder)));
    }

    fn rename(&mut self, classes: &[usize], name: &mut Name, origin: &mut Origin) {
        let key = (classes[0], name.text.clone());
        let mut numbers = self.numbers.get(&key).map_or(2, |last| last + 1)..;
        let is_free = |text: &SmolStr| self.holders(classes, text).next().is_none();
        let number = numbers
            .find(|number| is_free(&format_smolstr!("{}_{number}", name.text)))
            .unwrap_or_default();
        origin.name.get_or_insert(name.text.clone());
        name.text = format_smolstr!("{}_{number}", name.text);
        self.numbers.insert(key, number);
    }
}

fn known(ty: Option<&TypeName>) -> Option<Option<&Type>> {
    ty.map(|ty| if let TypeName::Known(ty) = ty { Some(ty) } else { None })
}

impl Draft {
    /// For each class, itself and all that it inherits from.
    fn ancestors(&self) -> Option<Vec<FxHashSet<usize>>> {
        let of = |class: usize| {
            let (mut found, mut waiting) = (FxHashSet::default(), vec![class]);
            while let Some(class) = waiting.pop().filter(|_| found.len() <= MOST_ANCESTORS) {
                if found.insert(class) {
                    waiting.extend(&self.parents[class]);
                }
            }
            (found.len() <= MOST_ANCESTORS).then_some(found)
        };
        (0..self.parents.len()).map(of).collect()
    }

    pub(super) fn settle_members(&mut self) {
        let Some(ancestors) = self.ancestors() else { return };
        let mut descendants = vec![Vec::new(); ancestors.len()];
        let mut order: Vec<_> = (0..ancestors.len()).collect();
        order.sort_by_key(|&class| ancestors[class].len());
        order.iter().for_each(|&class| {
            ancestors[class].iter().for_each(|&ancestor| descendants[ancestor].push(class))
        });
        let claims = || Claims {
            descendants: &descendants,
            held: FxHashMap::default(),
            numbers: FxHashMap::default(),
        };
        let (mut properties, mut operations) = (claims(), claims());
        for class in order {
            self.settle_attributes(class, &ancestors[class], &mut properties);
            self.settle_operations(class, &ancestors, &mut operations);
        }
        self.settle_roles(&mut properties);
    }

    fn renamed(&mut self, class: usize, name: &Name) {
        if !self.unit.classes[class].header.origin.is_imported {
            let member = format!("{}::{}", self.unit.classes[class].header.name.text, name.text);
            self.leave(
                "a member needs a name of its own, so these got a new one",
                name.span,
                &member,
            );
        }
    }

    /// An attribute that only repeats an inherited one is that one.
    fn settle_attributes(
        &mut self,
        class: usize,
        ancestors: &FxHashSet<usize>,
        claims: &mut Claims,
    ) {
        for mut attribute in std::mem::take(&mut self.unit.classes[class].attributes) {
            let is_alike = |(owner, index): Holder| {
                owner != class
                    && index.is_some_and(|index| {
                        known(Some(&self.unit.classes[owner].attributes[index].ty))
                            == known(Some(&attribute.ty))
                    })
            };
            let holders: Vec<_> = claims.holders(&[class], &attribute.header.name.text).collect();
            let is_inherited = holders.iter().any(|(owner, _)| ancestors.contains(owner));
            if !holders.into_iter().all(is_alike)
                || (is_inherited && (attribute.derivation.is_some() || attribute.initial.is_some()))
            {
                claims.rename(&[class], &mut attribute.header.name, &mut attribute.header.origin);
                self.renamed(class, &attribute.header.name);
            } else if is_inherited {
                let name = format!(
                    "{}::{}",
                    self.unit.classes[class].header.name.text, attribute.header.name.text
                );
                self.leave(
                    "these repeat an inherited attribute, whose declaration counts",
                    attribute.header.span,
                    &name,
                );
                continue;
            }
            claims.claim(
                &[class],
                &attribute.header.name.text,
                (class, Some(self.unit.classes[class].attributes.len())),
            );
            self.unit.classes[class].attributes.push(attribute);
        }
    }

    fn settle_operations(
        &mut self,
        class: usize,
        ancestors: &[FxHashSet<usize>],
        claims: &mut Claims,
    ) {
        for index in 0..self.unit.classes[class].operations.len() {
            let own = &self.unit.classes[class].operations[index];
            fn parameters(operation: &Operation) -> impl Iterator<Item = Option<Option<&Type>>> {
                operation.parameters.iter().map(|parameter| known(parameter.ty.as_ref()))
            }
            let overrides = |(owner, index): Holder| {
                let old = &self.unit.classes[owner].operations[index.unwrap_or_default()];
                let narrows = match (known(own.result.as_ref()), known(old.result.as_ref())) {
                    (Some(Some(Type::Class(new))), Some(Some(Type::Class(old))))
                        if ancestors[class].contains(&owner) =>
                    {
                        ancestors[new.index()].contains(&old.index())
                    }
                    (new, old) => new == old,
                };
                owner != class && narrows && parameters(own).eq(parameters(old))
            };
            let is_free = claims.holders(&[class], &own.header.name.text).all(overrides);
            let Operation { header, parameters, .. } =
                &mut self.unit.classes[class].operations[index];
            let mut seen = FxHashSet::default();
            for (parameter, number) in parameters.iter_mut().zip(1..) {
                if parameter.name.text.is_empty() || !seen.insert(parameter.name.text.clone()) {
                    parameter.name.text = format_smolstr!("parameter{number}");
                }
            }
            if !is_free {
                claims.rename(&[class], &mut header.name, &mut header.origin);
            }
            let name = header.name.clone();
            claims.claim(&[class], &name.text, (class, Some(index)));
            if !is_free {
                self.renamed(class, &name);
            }
        }
    }

    /// The roles that are written come first, so that a made-up one gives way.
    fn settle_roles(&mut self, claims: &mut Claims) {
        let positions: FxHashMap<_, _> =
            self.unit.classes.iter().map(|class| class.header.name.text.clone()).zip(0..).collect();
        for made_up in [false, true] {
            for association in 0..self.unit.associations.len() {
                for to in 0..self.unit.associations[association].ends.len() {
                    let ends = &mut self.unit.associations[association].ends;
                    let classes: Vec<_> = (0..ends.len())
                        .filter(|&from| from != to)
                        .map(|from| positions[&ends[from].class.text])
                        .collect();
                    let end = &mut ends[to];
                    let Some(role) = end.role.as_mut().filter(|_| {
                        !end.is_hidden
                            && (end.origin.name.as_deref() == Some("")) == made_up
                            && !classes.is_empty()
                    }) else {
                        continue;
                    };
                    let is_taken = claims.holders(&classes, &role.text).next().is_some();
                    if is_taken {
                        claims.rename(&classes, role, &mut end.origin);
                    }
                    claims.claim(&classes, &role.text, (classes[0], None));
                    if is_taken && !made_up {
                        let name = role.clone();
                        self.renamed(classes[0], &name);
                    }
                }
            }
        }
    }
}
