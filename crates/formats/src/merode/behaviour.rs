//! Reads events, methods, life cycles and multiple-propagation constraints.

use mutineer_class_models::ocl::ast::Name;
use mutineer_class_models::{
    AssociationId, ClassId, Effect, Event, LifeCycle, LifeState, LifeTransition, Method,
    PathConstraint,
};
use rustc_hash::FxHashMap;

use super::read::{Ids, Reader, look_up};
use crate::xml::Node;

fn ids<'f>(nodes: impl Iterator<Item = Node<'f>>) -> Ids<'f> {
    nodes.map(|node| node.get("id").unwrap_or_default()).zip(0..).collect()
}

impl<'f> Reader<'f> {
    pub(super) fn behaviour(&mut self) {
        let (events, methods) =
            (ids(self.root.below("metaevent")), ids(self.root.below("metamethod")));
        self.draft.unit.behaviour.events = self
            .root
            .below("metaevent")
            .map(|event| Event { name: event.name(), methods: Vec::new() })
            .collect();
        let read: Vec<_> = self
            .root
            .below("metamethod")
            .map(|method| self.method(method, &events, &methods))
            .collect();
        let Some(read) = read.into_iter().collect::<Option<Vec<_>>>() else { return };
        for (index, method) in read.iter().enumerate() {
            let event = &mut self.draft.unit.behaviour.events[method.event];
            let is_second_owner = method.via.is_none()
                && event.methods.first().is_some_and(|&first| read[first].via.is_none());
            event.methods.insert(if method.via.is_none() { 0 } else { event.methods.len() }, index);
            if is_second_owner {
                let message = format!("`{}` has two owners", event.name.text);
                self.draft.refuse(
                    method.name.span,
                    message,
                    "one object type owns an event, and its masters acquire it",
                );
            }
        }
        self.draft.unit.behaviour.methods = read;
        for (index, event) in self.root.below("metaevent").enumerate() {
            if self.draft.unit.behaviour.owned_method(index).is_none() {
                self.draft.leave(
                    "these events have no owner, and cannot be fired",
                    event.span(),
                    &event.name().text,
                );
            }
        }
        for (class, object) in self.root.below("metaobject").enumerate() {
            let life = self.life_cycle(ClassId::new(class), object, &methods);
            self.draft.unit.behaviour.life_cycles.extend(life);
            for (constraint, number) in object.below("metamultiplepropagationconstraint").zip(1..) {
                let constraint = self.path_constraint(ClassId::new(class), constraint, number);
                self.draft.unit.behaviour.path_constraints.extend(constraint);
            }
        }
    }

    fn method(&mut self, node: Node, events: &Ids, methods: &Ids) -> Option<Method> {
        let (class, event) = (
            look_up(&mut self.draft, &self.classes, node, "ownerobjectid")?,
            look_up(&mut self.draft, events, node, "ownereventid")?,
        );
        let effect = [("CREATE", Effect::Create), ("MODIFY", Effect::Modify), ("END", Effect::End)]
            .into_iter()
            .find(|(word, _)| node.get("type") == Some(word));
        let (Some((_, effect)), Some(provenance @ ("OWNED" | "ACQUIRED"))) =
            (effect, node.get("provenance"))
        else {
            self.draft.refuse(
                node.span(),
                format!("the method `{}` is of a kind that is not run", node.name().text),
                "a method is OWNED or ACQUIRED, and of the type CREATE, MODIFY or END",
            );
            return None;
        };
        let mut via = None;
        if provenance == "ACQUIRED" {
            via = Some((
                AssociationId::new(look_up(
                    &mut self.draft,
                    &self.dependencies,
                    node,
                    "viadependency",
                )?),
                look_up(&mut self.draft, methods, node, "viamethod")?,
            ));
        }
        Some(Method { name: node.name(), class: ClassId::new(class), event, effect, via })
    }

    /// The one for which code is generated.
    fn chosen(&mut self, object: Node<'f>) -> Option<Node<'f>> {
        let all: Vec<_> = object.below("metafsm").collect();
        let marked: Vec<_> =
            all.iter().copied().filter(|own| own.is("codegeneration") || all.len() == 1).collect();
        let [chosen] = marked[..] else {
            if !all.is_empty() {
                self.draft.refuse(
                    object.span(),
                    format!("it is not clear which life cycle of `{}` counts", object.name().text),
                    "mark exactly one for code generation",
                );
            }
            return None;
        };
        for other in
            all.iter().filter(|own| own.index != chosen.index && own.get("type") != Some("DEFAULT"))
        {
            self.draft.leave(
                "life cycles that are not marked for code generation have no effect",
                other.span(),
                &format!("{}::{}", object.name().text, other.name().text),
            );
        }
        Some(chosen)
    }

    fn life_cycle(&mut self, class: ClassId, object: Node<'f>, methods: &Ids) -> Option<LifeCycle> {
        let machine = self.chosen(object)?;
        let state = |node: Node<'f>| LifeState {
            name: node.name(),
            is_final: node.get("type") == Some("FINAL_STATE"),
            place: self.place("guistate", node),
        };
        let (states, state_ids) =
            (machine.below("metastate").map(state).collect(), ids(machine.below("metastate")));
        let starts: Vec<_> = machine
            .below("metastate")
            .enumerate()
            .filter(|(_, own)| own.get("type") == Some("INITIAL_STATE"))
            .collect();
        let [(start, _)] = starts[..] else {
            self.draft.refuse(
                machine.span(),
                format!("the life cycle of `{}` has no single initial state", object.name().text),
                "give it exactly one",
            );
            return None;
        };
        let (mut life, mut targets) = (
            LifeCycle { class, states, start, transitions: Vec::new(), cell: None },
            FxHashMap::default(),
        );
        for transition in machine.below("metatransition") {
            let [source, target] = ["sourcestateid", "targetstateid"]
                .map(|end| look_up(&mut self.draft, &state_ids, transition, end));
            let (source, target) = source.zip(target)?;
            for label in transition.below("metatransitionmethod") {
                let method = look_up(&mut self.draft, methods, label, "methodid")?;
                let (declared, state) =
                    (&self.draft.unit.behaviour.methods[method], &life.states[source].name.text);
                match targets.insert((source, method), target) {
                    _ if declared.class != class => self.draft.refuse(
                        label.span(),
                        format!(
                            "`{}` is no method of `{}`",
                            declared.name.text,
                            object.name().text
                        ),
                        "a life cycle names its own type's methods",
                    ),
                    Some(other) if other != target => self.draft.refuse(
                        label.span(),
                        format!("state `{state}` has two transitions on `{}`", declared.name.text),
                        "remove one of the two",
                    ),
                    Some(_) => {}
                    None => life.transitions.push(LifeTransition {
                        source,
                        method,
                        target,
                        span: label.span(),
                    }),
                }
            }
        }
        let behaviour = &self.draft.unit.behaviour;
        let is_allowed = |event: usize| {
            life.transitions.iter().any(|own| behaviour.methods[own.method].event == event)
        };
        let unused: Vec<_> = behaviour
            .methods
            .iter()
            .filter(|own| own.class == class && !is_allowed(own.event))
            .map(|own| own.name.clone())
            .collect();
        for name in unused {
            self.draft.leave(
                "these methods are on no transition, so their events are refused",
                name.span,
                &format!("{}::{}", object.name().text, name.text),
            );
        }
        Some(life)
    }

    /// The file lists a path's dependencies from the master down.
    fn path_constraint(
        &mut self,
        class: ClassId,
        node: Node,
        number: usize,
    ) -> Option<PathConstraint> {
        let name =
            Name::new(format!("{}::paths{number}", self.draft.class_name(class)), node.span());
        let mut paths = Vec::new();
        for path in node.all("metapath") {
            let mut ids = path
                .all("metadependencyinpath")
                .map(|step| look_up(&mut self.draft, &self.dependencies, step, "id"))
                .collect::<Option<Vec<_>>>()?;
            let (associations, own) = (&self.draft.unit.associations, self.draft.class_name(class));
            let climbs = |ids: &[usize]| {
                ids.iter()
                    .try_fold(own, |below, &id| {
                        (associations[id].ends[1].class.text == *below)
                            .then_some(&associations[id].ends[0].class.text)
                    })
                    .is_some()
            };
            if !climbs(&ids) {
                ids.reverse();
            }
            paths.push(climbs(&ids).then(|| ids.into_iter().map(AssociationId::new).collect()));
        }
        let must_meet = node
            .get("type")
            .and_then(|kind| ["NOT_EQUAL_TO", "EQUAL_TO"].iter().position(|own| *own == kind));
        let Some((paths, must_meet)) = paths.into_iter().collect::<Option<Vec<_>>>().zip(must_meet)
        else {
            self.draft.leave("these constraints are of no known type, or their paths are broken, and they are not enforced", name.span, &name.text);
            return None;
        };
        Some(PathConstraint { name, class, must_meet: must_meet == 1, paths })
    }
}
