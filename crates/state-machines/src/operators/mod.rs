//! The operators, one in each file with its description.

mod add_transition;
mod change_output;
mod relabel;
mod remove_transition;
mod retarget;

use mutineer_analysis::Operator;

use crate::{Edit, Machine, Transition};

/// From the grossest fault to the finest, which is the order in which survivors are shown.
pub(crate) const RULES: [&Rule; 5] = [
    &remove_transition::RULE,
    &change_output::RULE,
    &retarget::RULE,
    &relabel::RULE,
    &add_transition::RULE,
];

pub const OPERATORS: [&Operator; RULES.len()] = {
    let mut operators = [&RULES[0].operator; RULES.len()];
    let mut index = 1;
    while index < RULES.len() {
        operators[index] = &RULES[index].operator;
        index += 1;
    }
    operators
};

/// An operator numbers its mutants at a site from 0, and makes one only when asked.
pub(crate) struct Rule {
    pub operator: Operator,
    pub count: fn(&SiteView) -> usize,
    pub edit: fn(&SiteView, usize) -> Edit,
}

/// A transition or a state, with what the operators need to know there.
pub(crate) struct SiteView<'a> {
    pub machine: &'a Machine,
    pub state: usize,
    /// `None` when the site is the state itself.
    pub transition: Option<Transition>,
    /// The events that the state does not accept.
    pub refused: &'a [usize],
    /// The output that an added transition gets.
    pub default_output: Option<usize>,
}

impl SiteView<'_> {
    /// `count` at a transition, and none at a state.
    fn at_transition(&self, count: usize) -> usize {
        if self.transition.is_some() { count } else { 0 }
    }

    fn event(&self) -> usize {
        self.transition.map_or(0, |transition| transition.event)
    }
}

/// The `index`th number that is not `own`.
fn other_than(own: Option<usize>, index: usize) -> usize {
    index + usize::from(own.is_some_and(|own| index >= own))
}
