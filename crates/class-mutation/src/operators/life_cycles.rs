//! The faults of state machines, in each life cycle of a MERODE model.
//!
//! Alone, a life cycle can take any event in any state. Among its masters and dependents it often
//! cannot, so a candidate is offered only if its transition may ever be tried.

use mutineer_class_models::{
    AssociationId, Behaviour, ClassId, Dependency, Edit, Effect, LifeCycle, Schema,
};
use mutineer_state_machines::OPERATORS;
use rustc_hash::FxHashSet;

use super::{Offers, Place, Rule, Set};

pub(super) fn rules() -> impl Iterator<Item = Rule> {
    type Offer = fn(&mut Offers);
    let offers: [(&str, Offer); 4] = [
        ("remove-transition", |offers| each_cell(offers, removed)),
        ("retarget", |offers| each_cell(offers, retargeted)),
        ("relabel", |offers| each_cell(offers, relabelled)),
        ("add-transition", |offers| each_cell(offers, added)),
    ];
    offers.into_iter().filter_map(|(name, offer)| {
        Some(Rule {
            operator: OPERATORS.into_iter().find(|own| own.name == name)?,
            set: Set::Events,
            offer,
        })
    })
}

/// A life cycle over events.
#[derive(Clone, Copy)]
struct Life<'m> {
    behaviour: &'m Behaviour,
    cycle: &'m LifeCycle,
}

impl Life<'_> {
    fn methods(self, event: usize) -> impl Iterator<Item = usize> {
        self.behaviour.events[event]
            .methods
            .iter()
            .copied()
            .filter(move |&own| self.behaviour.methods[own].class == self.cycle.class)
    }

    fn events(self) -> impl Iterator<Item = usize> {
        (0..self.behaviour.events.len()).filter(move |&event| self.methods(event).next().is_some())
    }

    fn has(self, event: usize, effect: Effect) -> bool {
        self.methods(event).any(|own| self.behaviour.methods[own].effect == effect)
    }

    fn ends(self, event: usize, target: usize) -> bool {
        self.cycle.states[target].is_final || self.has(event, Effect::End)
    }

    fn targets(self, state: usize, event: usize) -> impl Iterator<Item = usize> {
        self.methods(event).filter_map(move |method| self.cycle.next(state, method))
    }

    /// Creation leaves the start, and nothing else does.
    fn fits(self, state: usize, event: usize) -> bool {
        !self.cycle.states[state].is_final
            && (state == self.cycle.start) == self.has(event, Effect::Create)
    }
}

/// A master with its one dependent at most, and the states that the two can be in together if
/// nothing else holds them back.
struct Pair<'m> {
    id: AssociationId,
    master: Life<'m>,
    dependent: Life<'m>,
    states: FxHashSet<(usize, Option<usize>)>,
}

impl Pair<'_> {
    /// What can become of the dependent when the master takes part in an event.
    fn afterwards(&self, state: Option<usize>, event: usize) -> Vec<Option<usize>> {
        let Life { behaviour, cycle } = self.dependent;
        let is_apart = self
            .master
            .methods(event)
            .any(|own| behaviour.methods[own].via.is_none_or(|via| via.0 != self.id));
        let from = state.unwrap_or(cycle.start);
        let moved =
            self.dependent.targets(from, event).filter(|_| self.dependent.fits(from, event));
        moved
            .map(|target| Some(target).filter(|_| !self.dependent.ends(event, target)))
            .chain(is_apart.then_some(state))
            .collect()
    }

    fn explore(&mut self) {
        let mut waiting = vec![(self.master.cycle.start, None)];
        while let Some((master, dependent)) = waiting.pop() {
            if !self.states.insert((master, dependent)) {
                continue;
            }
            for event in 0..self.master.behaviour.events.len() {
                let stays = self.master.methods(event).next().is_none().then_some(master);
                for target in self
                    .master
                    .targets(master, event)
                    .filter(|&target| !self.master.ends(event, target))
                    .chain(stays)
                {
                    waiting.extend(
                        self.afterwards(dependent, event).into_iter().map(|after| (target, after)),
                    );
                }
            }
        }
    }
}

struct Cell<'m> {
    schema: &'m Schema,
    pairs: &'m [Pair<'m>],
    life: Life<'m>,
    state: usize,
    event: usize,
}

impl Cell<'_> {
    /// False only if no run can take a transition from here on `event` to `target`.
    fn may_take(&self, event: usize, target: usize) -> bool {
        let Cell { life, state, .. } = *self;
        let (class, ends) = (life.cycle.class, life.ends(event, target));
        let allows = |pair: &Pair| {
            let mut states = pair.states.iter();
            if pair.master.cycle.class == class {
                return states.any(|&(own, other)| {
                    own == state
                        && pair
                            .afterwards(other, event)
                            .iter()
                            .any(|after| !ends || after.is_none())
                });
            }
            let goes_along = |master| {
                pair.master.methods(event).next().is_none()
                    || pair
                        .master
                        .targets(master, event)
                        .any(|to| ends || !pair.master.ends(event, to))
            };
            pair.dependent.cycle.class != class
                || states.any(|&(master, own)| {
                    own.unwrap_or(life.cycle.start) == state && goes_along(master)
                })
        };
        // A master can end only together with the dependent that the event comes from.
        let may_end = |method: usize| {
            life.behaviour.methods[method].via.is_none_or(|(_, from)| {
                let below = life
                    .behaviour
                    .life_cycle(life.behaviour.methods[from].class)
                    .map(|cycle| Life { cycle, ..life });
                below.is_none_or(|below| {
                    (0..below.cycle.states.len())
                        .any(|state| below.targets(state, event).any(|to| below.ends(event, to)))
                })
            })
        };
        life.fits(state, event)
            && (!ends || life.methods(event).any(may_end))
            && self.pairs.iter().all(allows)
    }

    fn target(&self) -> Option<usize> {
        self.life.targets(self.state, self.event).next()
    }

    fn edit(&self, event: usize, target: Option<usize>) -> Edit {
        Edit::Transition {
            class: self.schema[self.life.cycle.class].name.text.clone(),
            state: self.state,
            methods: self.life.methods(event).collect(),
            target,
        }
    }

    fn event_name(&self, event: usize) -> &str {
        &self.life.behaviour.events[event].name.text
    }

    fn targets(&self) -> impl Iterator<Item = (usize, &str)> {
        let states =
            self.life.cycle.states.iter().map(|state| state.name.text.as_str()).enumerate();
        states.filter(|(state, _)| *state != self.life.cycle.start)
    }
}

/// Whether a run may try the changed transition, the description, and the edits.
type Fault = (bool, String, Vec<Edit>);

fn each_cell(offers: &mut Offers, faults: fn(&Cell) -> Vec<Fault>) {
    let (schema, behaviour) = (offers.schema, &*offers.schema.behaviour);
    let life = |class: ClassId| behaviour.life_cycle(class).map(|cycle| Life { behaviour, cycle });
    let single = schema.dependencies().filter(|&(id, ..)| {
        schema[id].dependency == Dependency::Given && !schema[id].ends[1].multiplicity.is_many()
    });
    let mut pairs: Vec<_> = single
        .filter_map(|(id, master, dependent)| {
            Some(Pair {
                id,
                master: life(master)?,
                dependent: life(dependent)?,
                states: FxHashSet::default(),
            })
        })
        .collect();
    pairs.iter_mut().for_each(Pair::explore);
    for life in behaviour.life_cycles.iter().map(|cycle| Life { behaviour, cycle }) {
        for (state, event) in (0..life.cycle.states.len())
            .flat_map(|state| life.events().map(move |event| (state, event)))
            .filter(|&(state, event)| life.fits(state, event))
        {
            for (may_be_tried, description, edits) in
                faults(&Cell { schema, pairs: &pairs, life, state, event })
            {
                offers.first_of(
                    Place::State(life.cycle.class, state),
                    Vec::from_iter(may_be_tried.then_some((description, edits))),
                );
            }
        }
    }
}

fn removed(cell: &Cell) -> Vec<Fault> {
    Vec::from_iter(cell.target().map(|old| {
        (
            cell.may_take(cell.event, old),
            format!("it refuses {}", cell.event_name(cell.event)),
            vec![cell.edit(cell.event, None)],
        )
    }))
}

fn retargeted(cell: &Cell) -> Vec<Fault> {
    let Some(old) = cell.target() else { return Vec::new() };
    let fault = |(new, name)| {
        (
            cell.may_take(cell.event, old) || cell.may_take(cell.event, new),
            format!("{} goes to {name}", cell.event_name(cell.event)),
            vec![cell.edit(cell.event, Some(new))],
        )
    };
    cell.targets().filter(|(new, _)| *new != old).map(fault).collect()
}

fn relabelled(cell: &Cell) -> Vec<Fault> {
    let Some(target) = cell.target() else { return Vec::new() };
    let free = cell.life.events().filter(|&other| {
        cell.life.fits(cell.state, other) && cell.life.targets(cell.state, other).next().is_none()
    });
    let fault = |other| {
        let description =
            format!("{} stands in for {}", cell.event_name(other), cell.event_name(cell.event));
        (
            cell.may_take(cell.event, target) || cell.may_take(other, target),
            description,
            vec![cell.edit(cell.event, None), cell.edit(other, Some(target))],
        )
    };
    free.map(fault).collect()
}

fn added(cell: &Cell) -> Vec<Fault> {
    let fault = |(new, name)| {
        (
            cell.may_take(cell.event, new),
            format!("it accepts {}, and goes to {name}", cell.event_name(cell.event)),
            vec![cell.edit(cell.event, Some(new))],
        )
    };
    cell.targets().filter(|_| cell.target().is_none()).map(fault).collect()
}
