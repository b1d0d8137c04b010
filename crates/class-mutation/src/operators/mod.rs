//! The operators. Each is a description beside a function that offers candidates; those that do
//! not compile are left out afterwards. The examples are lines of `tests/sample.use`.

mod associations;
mod classes;
mod constraints;
mod dependencies;
mod expressions;
mod life_cycles;
mod members;
mod statements;
mod unscored;

use std::sync::LazyLock;

use mutineer_analysis::{Operator, OperatorSet, Reason};
use mutineer_class_models::{
    AssociationId, AttributeId, BodyId, Change, ClassId, Edit, Element, Model, OperationId, Schema,
    Target,
};
use mutineer_syntax::Diagnostic;

use self::expressions::Walked;
use crate::Format;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Set {
    /// The 18 that are used by default.
    FirstOrder,
    Further,
    /// The default for a model that is tested by events.
    Events,
    /// Not run, with what finds such a fault.
    Unscored(&'static str),
}

#[derive(Clone, Copy)]
pub(crate) struct Rule {
    pub operator: &'static Operator,
    pub set: Set,
    pub offer: fn(&mut Offers),
}

pub(crate) const HIGHER_ORDER: &Operator = &Operator {
    name: "higher-order",
    summary: "Several faults at once.",
    rule: "With `--order N`, a seeded sample of mutants that each join N of the others, at different places.",
    to_kill: "Notice any of its faults that the others do not hide.",
    before: "inv small: n < 10\ninv named: name <> ''",
    after: "inv small: n <= 10\ninv named: name = ''",
};

pub(crate) static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let own = [
        constraints::RULES,
        statements::RULES,
        associations::RULES,
        classes::RULES,
        members::RULES,
        dependencies::RULES,
        unscored::RULES,
    ]
    .concat();
    let joined = Rule { operator: HIGHER_ORDER, set: Set::Further, offer: |_| {} };
    own.into_iter().chain([joined]).chain(life_cycles::rules()).collect()
});

/// All of them; the last few are those of state machines, for life cycles.
pub fn operators() -> &'static [&'static Operator] {
    static ALL: LazyLock<Vec<&Operator>> =
        LazyLock::new(|| RULES.iter().map(|rule| rule.operator).collect());
    &ALL
}

/// The operators to use.
#[derive(Clone, Copy)]
pub struct Selection(Option<OperatorSet>);

impl Selection {
    /// No name means the default ones.
    pub fn named(names: &[String]) -> Result<Self, Diagnostic> {
        Ok(Selection(
            (!names.is_empty()).then(|| OperatorSet::named(operators(), names)).transpose()?,
        ))
    }

    pub(crate) fn contains(self, operator: usize, model: &Model, format: Format) -> bool {
        let (set, by_events) = (RULES[operator].set, format.is_tested_by_events(model));
        match self.0 {
            // A MERODE file has no place for what the others change.
            _ if format == Format::Merode && set != Set::Events => false,
            None => set == if by_events { Set::Events } else { Set::FirstOrder },
            Some(OperatorSet::ALL) => set != Set::Events || by_events,
            Some(chosen) => chosen.contains(operator),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Place {
    Element(Element),
    Body(BodyId),
    /// A state of a class's life cycle.
    State(ClassId, usize),
}

pub(crate) struct Candidate {
    pub place: Place,
    /// Descriptions and edits, of which the first that compiles is taken.
    pub choices: Vec<(String, Vec<Edit>)>,
    /// Why no test can kill it, if that is proved.
    pub equivalence: Option<Reason>,
}

pub(crate) struct Offers<'m> {
    pub model: &'m Model,
    pub schema: &'m Schema,
    pub format: Format,
    pub walked: &'m [Walked<'m>],
    pub candidates: Vec<Candidate>,
}

pub(crate) use self::dependencies::above;
pub(crate) use self::expressions::walk;

impl<'m> Offers<'m> {
    pub fn first_of(&mut self, place: Place, choices: Vec<(String, Vec<Edit>)>) {
        self.candidates.push(Candidate { place, choices, equivalence: None });
    }

    pub fn add(&mut self, place: Place, description: impl Into<String>, edits: Vec<Edit>) {
        self.first_of(place, vec![(description.into(), edits)]);
    }

    pub fn change(&mut self, element: Element, description: impl Into<String>, change: Change) {
        self.add(Place::Element(element), description, vec![self.edit(element, change)]);
    }

    /// Of the last candidate.
    pub fn prove(&mut self, is_proved: bool, reason: Reason) {
        self.candidates
            .last_mut()
            .filter(|_| is_proved)
            .into_iter()
            .for_each(|last| last.equivalence = Some(reason));
    }

    pub fn edit(&self, element: Element, change: Change) -> Edit {
        let (schema, name) = (self.schema, |class: ClassId| self.schema[class].name.text.clone());
        let target = match element {
            Element::Class(id) => Target::Class(name(id)),
            Element::Attribute(id) => {
                Target::Attribute(name(schema[id].class), schema[id].name.text.clone())
            }
            Element::Operation(id) => {
                Target::Operation(name(schema[id].class), schema[id].name.text.clone())
            }
            Element::Association(id) => Target::Association(schema[id].name.text.clone()),
            Element::Enumeration(id) => Target::Class(schema[id].name.text.clone()),
        };
        Edit::Change(target, change)
    }

    /// Removes elements with the invariants and conditions that use them. Anything else that
    /// does keeps the candidate from compiling.
    pub fn remove(&mut self, elements: &[Element], what: &str) {
        let uses = |walked: &&Walked| {
            walked.is_condition
                && self.model.uses(walked.body).iter().any(|used| elements.contains(used))
        };
        let mut edits: Vec<_> = self
            .walked
            .iter()
            .filter(uses)
            .map(|walked| Edit::RemoveConstraint(walked.span))
            .collect();
        let with = if edits.is_empty() {
            String::new()
        } else {
            format!(", with {}", mutineer_syntax::wording::counted(edits.len(), "constraint"))
        };
        let is_declared_apart = |element: &&Element| {
            *element == &elements[0]
                || matches!(element, Element::Association(_) | Element::Class(_))
        };
        edits.extend(
            elements
                .iter()
                .filter(is_declared_apart)
                .map(|&element| self.edit(element, Change::Remove)),
        );
        self.add(Place::Element(elements[0]), format!("the {what} is missing{with}"), edits);
    }

    /// Only what the model's own file declares is mutated.
    pub fn classes(&self) -> Vec<ClassId> {
        self.schema.class_ids().filter(|&id| is_own(self.schema, id)).collect()
    }

    pub fn associations(&self) -> Vec<AssociationId> {
        let schema = self.schema;
        schema
            .association_ids()
            .filter(|&id| schema[id].unit == schema.root() && !schema[id].origin.is_imported)
            .collect()
    }

    /// Without those of data types, which their constructors declare.
    pub fn attributes(&self) -> Vec<AttributeId> {
        self.classes()
            .into_iter()
            .filter(|&class| self.schema[class].shape.is_none())
            .flat_map(|class| self.schema[class].attributes.clone())
            .collect()
    }

    pub fn operations(&self) -> Vec<OperationId> {
        self.classes()
            .into_iter()
            .flat_map(|class| self.schema[class].operations.clone())
            .filter(|&id| !self.schema[id].is_constructor)
            .collect()
    }
}

fn is_own(schema: &Schema, class: ClassId) -> bool {
    schema[class].unit == schema.root() && !schema[class].origin.is_imported
}

/// A rule from its name, set, summary, rule, way to kill, example and function.
macro_rules! rule {
    ($name:literal, $set:expr, $summary:literal, $rule:literal, $to_kill:expr, $before:literal => $after:literal, $offer:expr) => {
        crate::operators::Rule {
            operator: &mutineer_analysis::Operator {
                name: $name,
                summary: $summary,
                rule: $rule,
                to_kill: $to_kill,
                before: $before,
                after: $after,
            },
            set: $set,
            offer: $offer,
        }
    };
}
use rule;
