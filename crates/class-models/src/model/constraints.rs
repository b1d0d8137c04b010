//! Declares invariants, pre- and postconditions, and protocol state machines.

use mutineer_syntax::Source;
use smol_str::{SmolStr, format_smolstr};

use super::Owner;
use super::declare::Declarer;
use super::schema::unknown;
use crate::declaration::{self, Header, Syntax};
use crate::ocl::ast::Name;
use crate::{
    Attribute, AttributeId, Behaviour, BodyId, ClassId, Condition, Invariant, OperationId,
    Protocol, ProtocolTransition, Type,
};

impl Declarer<'_> {
    /// Invariants that are loaded into a finished model.
    pub(super) fn declare_extra(
        &mut self,
        source: &Source,
        invariants: Vec<declaration::Invariant>,
    ) {
        self.source = source.clone();
        let numbers = self
            .schema
            .invariants
            .iter()
            .filter_map(|known| known.name.strip_prefix("inv")?.parse().ok());
        self.unnamed.insert("inv", numbers.max().unwrap_or(0));
        invariants.into_iter().for_each(|invariant| self.declare_invariant(invariant));
    }

    /// Constraints without a name are numbered through the file: `inv1`, `inv2`.
    fn constraint_name(&mut self, kind: &'static str, name: Option<&Name>) -> SmolStr {
        name.map(|name| name.text.clone()).unwrap_or_else(|| {
            let count = self.unnamed.entry(kind).or_default();
            *count += 1;
            format_smolstr!("{kind}{count}")
        })
    }

    pub(super) fn declare_invariant(&mut self, declared: declaration::Invariant) {
        let Some(class) = self.class(&declared.class) else { return };
        let name = self.constraint_name("inv", declared.name.as_ref());
        if !self.schema[class].invariant_names.insert(name.clone()) {
            let span = declared.name.as_ref().map_or(declared.span, |name| name.span);
            self.refuse_repeat("an invariant", &Name { text: name.clone(), span });
        }
        self.refuse_repeats("a variable", &declared.variables);
        let body = self.body(
            Owner::Invariant(class),
            declared.variables,
            Syntax::Expression(declared.body),
        );
        let (span, unit, is_existential) = (declared.span, self.unit, declared.is_existential);
        self.schema.invariants.push(Invariant { name, span, unit, class, is_existential, body });
    }

    fn operation(&mut self, class: ClassId, name: &Name) -> Option<OperationId> {
        let found = self.schema.operation(class, &name.text).ok_or_else(|| {
            let what = format!("operation of `{}` named", self.schema[class].name.text);
            unknown(&self.source, name, &what, self.schema.member_names(class))
        });
        self.diagnostics.keep(found)
    }

    pub(super) fn declare_contract(&mut self, declared: declaration::Contract) {
        let Some(id) = self
            .class(&declared.class)
            .and_then(|class| self.operation(class, &declared.operation))
        else {
            return;
        };
        if Some(self.schema[id].class) != self.schema.find_class(self.unit, &declared.class.text) {
            let message = format!(
                "`{}` only inherits `{}`",
                declared.class.text,
                self.schema.operation_name(id)
            );
            return self.refuse(
                declared.operation.span,
                message,
                "name the class that declares it, or override it here",
            );
        }
        let mut names = Vec::new();
        if let Some((parameters, result)) = &declared.signature {
            let (parameters, result) =
                (self.parameters(parameters), result.as_ref().map(|ty| self.ty(ty)));
            let operation = &self.schema[id];
            let same = parameters
                .iter()
                .map(|(_, ty)| ty)
                .eq(operation.parameters.iter().map(|(_, ty)| ty));
            if !same || (result.is_some() && result != operation.result) {
                let message =
                    format!("this is not the signature of `{}`", self.schema.operation_name(id));
                let (span, hint) =
                    (declared.operation.span, "repeat the types that the class declares");
                if parameters.len() != operation.parameters.len() {
                    return self.refuse(span, message, hint);
                }
                // The conditions are checked against the class's types, so they stay sound.
                self.warn(span, message, hint);
            }
            names.extend(parameters.into_iter().map(|(name, _)| name));
        }
        let (kind, owner) =
            if declared.is_post { ("post", Owner::After(id)) } else { ("pre", Owner::Before(id)) };
        let name = self.constraint_name(kind, declared.name.as_ref());
        let condition = Condition {
            name,
            span: declared.span,
            body: self.body(owner, names, Syntax::Expression(declared.body)),
        };
        let operation = &mut self.schema[id];
        let list = if declared.is_post {
            &mut operation.postconditions
        } else {
            &mut operation.preconditions
        };
        let repeated = list.iter().any(|known| known.name == condition.name);
        list.push(condition);
        declared
            .name
            .iter()
            .filter(|_| repeated)
            .for_each(|name| self.refuse_repeat("a condition", name));
    }

    pub(super) fn declare_protocol(&mut self, class: ClassId, declared: declaration::Protocol) {
        self.refuse_repeats("a state", declared.states.iter().map(|state| &state.name));
        let (mut transitions, mut first_states) = (Vec::new(), Vec::new());
        for transition in declared.transitions {
            let [Some(source), Some(target)] =
                [&transition.source, &transition.target].map(|name| {
                    let names = declared.states.iter().map(|state| state.name.text.as_str());
                    let found = names.clone().position(|known| known == name.text);
                    self.diagnostics
                        .keep(found.ok_or_else(|| unknown(&self.source, name, "state", names)))
                })
            else {
                continue;
            };
            match (declared.states[source].is_initial, &transition.trigger) {
                (true, None) if transition.guard.is_none() && transition.postcondition.is_none() => first_states.push(target),
                (false, Some(trigger)) => {
                    let Some(operation) = self.operation(class, trigger) else { continue };
                    let guard = self.expression(Owner::Before(operation), transition.guard);
                    let postcondition = self.expression(Owner::After(operation), transition.postcondition);
                    transitions.push(ProtocolTransition { source, target, trigger: trigger.text.clone(), guard, postcondition });
                }
                _ => self.refuse(transition.source.span, "this transition has the wrong trigger", "the initial state is left by `{ create }` alone, and any other by an operation"),
            }
        }
        let [first_state] = first_states[..] else {
            let hint = "mark one state `: initial`, and give it one transition: `start -> first { create }`";
            return self.refuse(declared.name.span, "this protocol has no single start", hint);
        };
        let states = declared
            .states
            .into_iter()
            .map(|state| (state.name, self.expression(Owner::Invariant(class), state.invariant)))
            .collect();
        self.add_protocol(class, declared.name, states, first_state, transitions);
    }

    /// An object's place in its life cycle is kept as that in a protocol without transitions.
    pub(super) fn declare_behaviour(&mut self, mut behaviour: Behaviour) {
        for life in &mut behaviour.life_cycles {
            let states = life.states.iter().map(|state| (state.name.clone(), None)).collect();
            let created =
                life.transitions.iter().find(|transition| transition.source == life.start);
            let first_state = created.map_or(life.start, |transition| transition.target);
            let name = self.schema[life.class].name.clone();
            life.cell = Some(self.add_protocol(life.class, name, states, first_state, Vec::new()));
        }
        self.schema.behaviour = behaviour.into();
    }

    fn add_protocol(
        &mut self,
        class: ClassId,
        name: Name,
        states: Vec<(Name, Option<BodyId>)>,
        first_state: usize,
        transitions: Vec<ProtocolTransition>,
    ) -> AttributeId {
        let attribute = AttributeId::new(self.schema.attributes.len());
        let header = Header { is_private: true, ..Header::named(name.clone()) };
        self.schema.attributes.push(Attribute::plain(header, class, Type::Integer, attribute));
        let index = self.schema.protocols.len();
        self.schema[class].protocols.push(index);
        self.schema.protocols.push(Protocol { name, attribute, states, first_state, transitions });
        attribute
    }
}
