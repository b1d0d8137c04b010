//! Explores what events can do, breadth first. A state is looked into further only if it has a
//! pair of facts that no state before it had.

use fastrand::Rng;
use mutineer_class_models::{
    AssociationId, AttributeId, ClassId, Dependency, Effect, End, EventStep, Model, ObjectId,
    Schema, Session, Type, object_named,
};
use mutineer_syntax::notation::quote;
use mutineer_syntax::{Snippet, Source};
use rustc_hash::FxHashSet;

use crate::operators::above;

/// An event that a test can fire.
pub(super) struct Kind {
    name: String,
    pub class: ClassId,
    pub creates: bool,
    /// The declared event, if it is one.
    pub event: Option<usize>,
    parameters: String,
    /// The associations through which a new object can be given others, with their ends.
    ends: Vec<(AssociationId, usize, bool)>,
}

#[derive(Clone, PartialEq)]
pub(super) struct Fire {
    pub kind: usize,
    /// Objects by number, each with its position among the kind's ends.
    pub pointers: Vec<(usize, u32)>,
    pub binds: Option<u32>,
}

pub(super) struct Events<'m> {
    pub schema: &'m Schema,
    pub kinds: Vec<Kind>,
}

/// How an event is written, for one who builds a test step by step.
pub struct EventForm {
    pub name: String,
    pub class: ClassId,
    pub creates: bool,
    /// What stands before each pointer that a new object takes, and the pointer's class.
    pub pointers: Vec<(String, ClassId)>,
    /// Each with a value that fits it.
    pub parameters: Vec<(AttributeId, String)>,
}

pub fn event_forms(schema: &Schema) -> Vec<EventForm> {
    let events = Events::of(schema);
    let form = |kind: &Kind| EventForm {
        name: kind.name.clone(),
        class: kind.class,
        creates: kind.creates,
        pointers: kind
            .ends
            .iter()
            .map(|&(id, to, _)| &schema[id].ends[to])
            .map(|end| (events.role(kind, end), end.class))
            .collect(),
        parameters: parameters(schema, kind.class).filter(|_| kind.creates).collect(),
    };
    events.kinds.iter().map(form).collect()
}

fn parameters(schema: &Schema, class: ClassId) -> impl Iterator<Item = (AttributeId, String)> {
    let stored = schema.all_attributes(class).filter(|&id| schema[id].derivation.is_none());
    stored.map(|id| (id, sample(schema, &schema[id].ty)))
}

fn sample(schema: &Schema, ty: &Type) -> String {
    match ty {
        Type::Integer | Type::Natural => "1".into(),
        Type::Real => "1.5".into(),
        Type::Boolean => "true".into(),
        Type::String | Type::Opaque(_) => "'a'".into(),
        Type::Enumeration(id) => {
            schema[*id].literals.first().map_or("null".into(), |first| quote(&first.text).into())
        }
        Type::Collection(kind, _) if *kind != mutineer_class_models::Kind::Collection => {
            format!("{}{{}}", kind.name())
        }
        _ => "null".into(),
    }
}

impl<'m> Events<'m> {
    pub fn of(schema: &'m Schema) -> Self {
        let behaviour = &schema.behaviour;
        let owned = (0..behaviour.events.len())
            .filter_map(|event| Some(&behaviour.methods[behaviour.owned_method(event)?]));
        let mut all: Vec<_> = owned
            .map(|own| {
                (
                    behaviour.events[own.event].name.text.to_string(),
                    own.class,
                    own.effect,
                    Some(own.event),
                )
            })
            .collect();
        for class in schema.class_ids().filter(|&id| {
            !schema[id].is_abstract && !schema[id].is_private && schema[id].shape.is_none()
        }) {
            for (prefix, effect) in [("cr", Effect::Create), ("end", Effect::End)] {
                let is_declared = all.iter().any(|own| (own.1, own.2) == (class, effect));
                all.extend((!is_declared).then(|| {
                    (format!("{prefix}{}", schema[class].name.text), class, effect, None)
                }));
            }
        }
        let kinds = all.into_iter().map(|(name, class, effect, event)| {
            let creates = effect == Effect::Create;
            let values = parameters(schema, class).filter(|_| creates).map(|(_, value)| value);
            let ends = schema
                .association_ids()
                .filter(|&id| creates && schema[id].dependency != Dependency::Implicit)
                .flat_map(|id| {
                    let (own, is_link) = (&schema[id], schema[class].association == Some(id));
                    let is_open = move |to: &usize| {
                        is_link
                            || (own.is_plain()
                                && schema.inherits(class, own.ends[1 - to].class)
                                && own.master() != Some(1 - to))
                    };
                    (0..own.ends.len())
                        .filter(is_open)
                        .map(move |to| (id, to, is_link || own.master() == Some(to)))
                });
            Kind {
                name: quote(&name).into(),
                class,
                creates,
                event,
                parameters: Vec::from_iter(values).join(", "),
                ends: ends.collect(),
            }
        });
        Events { schema, kinds: kinds.collect() }
    }

    /// A pointer gets its role where another end could take its object too.
    fn role(&self, kind: &Kind, end: &End) -> String {
        let schema = self.schema;
        let is_alike = |&&(id, to, _): &&(AssociationId, usize, bool)| {
            schema[schema[id].ends[to].class]
                .descendants
                .iter()
                .any(|&class| schema.inherits(class, end.class))
        };
        let is_tie =
            kind.ends.iter().filter(is_alike).count() > 1 || schema.inherits(kind.class, end.class);
        if is_tie { format!("{}: ", quote(&end.role.text)) } else { String::new() }
    }

    pub fn text(&self, fire: &Fire, name: &dyn Fn(u32) -> String) -> String {
        let (schema, kind) = (self.schema, &self.kinds[fire.kind]);
        let pointers = fire.pointers.iter().map(|&(at, object)| {
            let role = kind.ends.get(at).map(|&(id, to, _)| self.role(kind, &schema[id].ends[to]));
            role.unwrap_or_default() + &name(object)
        });
        let parameters = if kind.parameters.is_empty() {
            String::new()
        } else {
            format!("({})", kind.parameters)
        };
        format!(
            "{}[{}]{parameters}{}",
            kind.name,
            Vec::from_iter(pointers).join(", "),
            fire.binds.map(|object| format!(": {}", name(object))).unwrap_or_default()
        )
    }

    pub fn step(&self, fire: &Fire) -> Option<(Source, EventStep)> {
        let source = Source::new("<witness>", self.text(fire, &|object| format!("o{object}")));
        let step = EventStep::read(self.schema, &source, Snippet::new(source.text(), 0)).ok()?;
        Some((source, step))
    }

    pub fn fire(&self, fire: &Fire, session: &mut Session) -> bool {
        self.step(fire).is_some_and(|(source, step)| session.fire(&source, &step).is_ok())
    }

    /// Each event on each live object, and each creation with a few choices of pointers.
    pub fn attempts(&self, node: &Node, random: &mut Rng) -> Vec<Fire> {
        let (schema, state, mut attempts) = (self.schema, node.session.state(), Vec::new());
        let live = |class| {
            Vec::from_iter(
                node.objects
                    .iter()
                    .zip(0..)
                    .filter(|(object, _)| {
                        state.is_alive(**object) && schema.inherits(state.class_of(**object), class)
                    })
                    .map(|(_, number)| number),
            )
        };
        for (index, kind) in self.kinds.iter().enumerate() {
            if !kind.creates {
                attempts.extend(live(kind.class).into_iter().map(|object| Fire {
                    kind: index,
                    pointers: vec![(0, object)],
                    binds: None,
                }));
                continue;
            }
            let choices: Vec<_> =
                kind.ends.iter().map(|&(id, to, _)| live(schema[id].ends[to].class)).collect();
            for round in 0..if kind.ends.is_empty() { 1 } else { 4 } {
                let pointers = kind.ends.iter().zip(&choices).enumerate().flat_map(
                    |(at, (&(.., is_master), all))| {
                        let chosen = match (is_master, round) {
                            (true, 0) | (false, 2) => all.first().copied().into_iter().collect(),
                            (true, 1) => all.last().copied().into_iter().collect(),
                            (true, _) => random.choice(all).copied().into_iter().collect(),
                            (false, 0) => Vec::new(),
                            (false, _) => {
                                all.iter().copied().filter(|_| random.bool()).collect::<Vec<u32>>()
                            }
                        };
                        chosen.into_iter().map(move |object| (at, object))
                    },
                );
                let fire = Fire {
                    kind: index,
                    pointers: pointers.collect(),
                    binds: Some(node.objects.len() as u32),
                };
                attempts.extend((!attempts.contains(&fire)).then_some(fire));
            }
        }
        attempts
    }
}

/// A state that a sequence of accepted events leads to.
pub(super) struct Node {
    pub steps: Vec<Fire>,
    pub session: Session,
    /// By number.
    pub objects: Vec<ObjectId>,
}

/// The states that have been seen, as facts and pairs of facts.
#[derive(Default)]
pub(super) struct Novelty(FxHashSet<(Fact, Fact)>);

/// That there are so many objects of a class in a state, or so many links at one such object,
/// the last of them to an object in some state; or objects of so many of a class's masters.
type Fact = (ClassId, usize, Option<(AssociationId, usize, usize)>, usize);

impl Node {
    pub fn after(&self, fire: &Fire, session: Session) -> Node {
        let new =
            fire.binds.and_then(|object| object_named(session.state(), &format!("o{object}")));
        Node {
            steps: [&self.steps[..], std::slice::from_ref(fire)].concat(),
            objects: self.objects.iter().copied().chain(new).collect(),
            session,
        }
    }

    /// Objects and links are counted up to the model's bounds, and at least to `counted`.
    pub fn facts(&self, model: &Model, counted: u32) -> Vec<Fact> {
        let (schema, state, mut facts) = (model.schema(), self.session.state(), Vec::<Fact>::new());
        let life = |object| {
            schema
                .behaviour
                .life_cycle(state.class_of(object))
                .and_then(|life| life.state_of(state, object))
                .unwrap_or(0)
        };
        for object in state.objects() {
            let (class, own) = (state.class_of(object), life(object));
            facts.push((
                class,
                own,
                None,
                facts.iter().filter(|fact| (fact.0, fact.1, fact.2) == (class, own, None)).count(),
            ));
            for (id, from) in schema
                .association_ids()
                .filter(|&id| schema[id].is_plain())
                .flat_map(|id| [(id, 0), (id, 1)])
            {
                let mut others: Vec<_> = state.across(object, id, from).map(life).collect();
                others.sort_unstable();
                facts.extend(others.chunk_by(|a, b| a == b).flat_map(|alike| {
                    (0..alike.len()).map(|count| (class, own, Some((id, from, alike[0])), count))
                }));
            }
        }
        // Beyond its bound and one more, a further object shows nothing.
        let bound = |end: &mutineer_class_models::End| {
            end.multiplicity.most().unwrap_or(end.multiplicity.least()).max(counted).clamp(1, 12)
                as usize
        };
        facts.retain(|&(class, _, link, count)| match link {
            Some((id, from, _)) => count <= bound(&schema[id].ends[1 - from]),
            None => {
                count
                    <= schema
                        .associations
                        .iter()
                        .flat_map(|own| &own.ends)
                        .filter(|end| schema.inherits(class, end.class))
                        .map(bound)
                        .max()
                        .unwrap_or(1)
            }
        });
        // A class with many masters needs them all at once, which no pair of facts would reward.
        facts.extend(schema.class_ids().map(|class| {
            let has_object =
                |own: &&ClassId| state.objects().any(|object| state.class_of(object) == **own);
            (class, usize::MAX, None, above(schema, class).iter().filter(has_object).count())
        }));
        facts.sort_unstable();
        facts.dedup();
        facts
    }
}

impl Novelty {
    /// 2 for a new fact, 1 for a new pair, and else 0.
    pub fn of(&mut self, facts: &[Fact]) -> usize {
        let mut novelty = 0;
        for (index, &one) in facts.iter().enumerate() {
            for &other in &facts[index..] {
                if self.0.insert((one, other)) {
                    novelty = novelty.max(1 + usize::from(one == other));
                }
            }
        }
        novelty
    }
}
