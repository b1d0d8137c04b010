//! Reads one step of the event notation: `event[pointers](parameters): name`.

use mutineer_syntax::notation::{split_bracket, split_outside, split_parameter, unquote};
use mutineer_syntax::{Diagnostic, Snippet, Source, Span};

use super::Effect;
use super::arguments::{Argument, values};
use crate::ocl::ast::Name;
use crate::{ClassId, ObjectId, Schema, State, object_named, unknown, with_masters};

pub struct EventStep {
    pub span: Span,
    event: Name,
    /// In the model that it was read for, and its class's name there.
    trigger: (Trigger, smol_str::SmolStr),
    pub(crate) pointers: Vec<Pointer>,
    pub(crate) arguments: Vec<Argument>,
    pub binds: Option<Name>,
}

#[derive(Clone, Copy)]
pub(crate) struct Trigger {
    pub class: ClassId,
    pub effect: Effect,
    /// The owned method, if the model declares the event.
    pub method: Option<usize>,
}

pub(crate) struct Pointer {
    pub role: Option<Name>,
    pub name: Name,
}

const FORM: &str =
    "a step is `event[pointers](parameters): name`, a `!` statement, a `?` query or `check`";

fn name(text: Snippet) -> Name {
    Name::new(unquote(text.text), text.span())
}

fn object_name(source: &Source, text: Snippet) -> Result<Name, Diagnostic> {
    let name = name(text);
    if name.text.is_empty()
        || (name.text == text.text && !name.text.chars().all(|c| c.is_alphanumeric() || c == '_'))
    {
        return Err(source
            .error(text.span(), "expected the name of an object")
            .hint("a name has letters, digits and `_`; put a comma before the next step"));
    }
    Ok(name)
}

/// The items between the brackets with which `rest` starts, if it does; `rest` moves past them.
fn bracketed<'a>(
    source: &Source,
    rest: &mut Snippet<'a>,
    [open, close]: [&str; 2],
) -> Result<Vec<Snippet<'a>>, Diagnostic> {
    let mut items = Vec::new();
    if !rest.text.starts_with(open) {
        return Ok(items);
    }
    let mut inside;
    (inside, *rest) = split_bracket(*rest, close).ok_or_else(|| {
        source.error(rest.span(), format!("this `{open}` is not closed by `{close}`")).hint(FORM)
    })?;
    while let Some((item, more)) = split_parameter(inside) {
        items.push(item);
        inside = more;
    }
    items.extend((!inside.is_empty() || !items.is_empty()).then_some(inside));
    Ok(items)
}

impl EventStep {
    pub fn read(schema: &Schema, source: &Source, text: Snippet) -> Result<EventStep, Diagnostic> {
        let head = split_outside(text, &["[", "(", ":"]).map_or(text, |(head, _)| head);
        let (trigger, mut rest) =
            (Trigger::named(schema, source, &name(head))?, text.after(head.text.len()));
        let pointers = bracketed(source, &mut rest, ["[", "]"])?.into_iter().map(|pointer| {
            let (role, object) = split_outside(pointer, &[":"])
                .map_or((None, pointer), |(role, object)| (Some(name(role)), object));
            object_name(source, object).map(|name| Pointer { role, name })
        });
        let pointers = pointers.collect::<Result<_, _>>()?;
        let arguments = bracketed(source, &mut rest, ["(", ")"])?
            .into_iter()
            .map(|text| Argument::read(schema, source, text))
            .collect::<Result<_, _>>()?;
        let binds = match rest.strip_prefix(":") {
            Some(text) => Some(object_name(source, text)?),
            None if rest.is_empty() => None,
            None => {
                return Err(source
                    .error(rest.span(), "expected `: name`, `=>` or a comma")
                    .hint(FORM));
            }
        };
        let known = (trigger, schema[trigger.class].name.text.clone());
        let step = EventStep {
            span: text.span(),
            event: name(head),
            trigger: known,
            pointers,
            arguments,
            binds,
        };
        if step.resolved(schema, source)?.effect == Effect::Create {
            values(schema, source, &step, trigger.class)?;
        }
        Ok(step)
    }

    /// The declared event that it fires, if it is one.
    pub fn event(&self, schema: &Schema) -> Option<usize> {
        self.trigger.0.method.map(|method| schema.behaviour.methods[method].event)
    }

    pub fn class(&self) -> ClassId {
        self.trigger.0.class
    }

    pub fn creates(&self) -> bool {
        self.trigger.0.effect == Effect::Create
    }

    /// The objects that it points to, with all their masters.
    pub fn participants(&self, schema: &Schema, state: &State) -> Vec<ObjectId> {
        with_masters(
            schema,
            state,
            self.pointers.iter().filter_map(|own| object_named(state, &own.name.text)),
        )
    }

    /// What it fires, also in a variant of its model.
    pub(crate) fn resolved(&self, schema: &Schema, source: &Source) -> Result<Trigger, Diagnostic> {
        let is_same = schema
            .classes
            .get(self.trigger.0.class.index())
            .is_some_and(|class| class.name.text == self.trigger.1);
        let trigger =
            if is_same { self.trigger.0 } else { Trigger::named(schema, source, &self.event)? };
        let (class, event) = (&schema[trigger.class], &self.event.text);
        let refuse =
            |message: String, hint: String| Err(source.error(self.span, message).hint(hint));
        match trigger.effect {
            _ if class.is_private => refuse(
                format!("`{}` is private", class.name.text),
                "a test acts from outside: use what is public".into(),
            ),
            Effect::Create if class.is_abstract => refuse(
                format!("`{}` is abstract", class.name.text),
                "create an object of a subclass".into(),
            ),
            Effect::Create => Ok(trigger),
            _ if self.pointers.len() == 1 && self.arguments.is_empty() && self.binds.is_none() => {
                Ok(trigger)
            }
            _ => refuse(
                format!(
                    "`{event}` takes one pointer, to its `{}`, and nothing else",
                    class.name.text
                ),
                format!("write `{event}[name]`"),
            ),
        }
    }
}

impl Trigger {
    /// By an event's name, by its owned method's, or as `crY` or `endY`.
    fn named(schema: &Schema, source: &Source, name: &Name) -> Result<Trigger, Diagnostic> {
        let behaviour = &schema.behaviour;
        let owned =
            || (0..behaviour.events.len()).filter_map(|event| behaviour.owned_method(event));
        let of = |id: usize| Trigger {
            class: behaviour.methods[id].class,
            effect: behaviour.methods[id].effect,
            method: Some(id),
        };
        let event_name =
            |id: usize| behaviour.events[behaviour.methods[id].event].name.text.as_str();
        let one_of = |found: Vec<usize>| match found[..] {
            [] => Ok(None),
            [only] => Ok(Some(of(only))),
            _ => {
                let events = mutineer_syntax::wording::listed(
                    found.iter().map(|&id| format!("`{}`", event_name(id))),
                    6,
                );
                Err(source
                    .error(name.span, format!("`{}` could be several events", name.text))
                    .hint(format!("name one of {events}")))
            }
        };
        let by_event = one_of(owned().filter(|&id| event_name(id) == name.text).collect())?;
        let by_method =
            || one_of(owned().filter(|&id| behaviour.methods[id].name.text == name.text).collect());
        if let Some(trigger) = by_event.map_or_else(by_method, |found| Ok(Some(found)))? {
            return Ok(trigger);
        }
        const PREFIXES: [(&str, Effect); 2] = [("cr", Effect::Create), ("end", Effect::End)];
        for (prefix, effect) in PREFIXES {
            let class = name
                .text
                .strip_prefix(prefix)
                .and_then(|class| schema.find_class(schema.root(), class));
            if let Some(class) = class.filter(|&class| schema[class].shape.is_none()) {
                let declared = one_of(
                    owned()
                        .filter(|&id| (of(id).class, of(id).effect) == (class, effect))
                        .collect(),
                )?;
                return Ok(declared.unwrap_or(Trigger { class, effect, method: None }));
            }
        }
        let mut known: Vec<_> = owned().map(|id| event_name(id).to_string()).collect();
        known.extend(
            schema.classes.iter().flat_map(|class| {
                PREFIXES.map(|(prefix, _)| format!("{prefix}{}", class.name.text))
            }),
        );
        let error = unknown(source, name, "event", known.iter().map(String::as_str));
        Err(if error.hint.as_ref().is_some_and(|hint| hint.ends_with('?')) {
            error
        } else {
            error.hint(FORM)
        })
    }
}
