//! The steps and outcomes from which a defender builds a test of a class model.

use mutineer_class_models::ocl::spelt;
use mutineer_class_models::{ClassId, Type, default_role};
use mutineer_class_mutation::event_forms;
use mutineer_syntax::notation::quote;

use super::Classes;
use crate::board::{Form, Part};

fn joined(parts: impl IntoIterator<Item = Part>) -> Vec<Part> {
    parts.into_iter().flat_map(|part| [Part::text(", "), part]).skip(1).collect()
}

impl Classes {
    fn name(&self, class: ClassId) -> String {
        self.model.schema()[class].name.text.to_string()
    }

    fn object(&self, label: &str, class: ClassId, prefix: String, is_optional: bool) -> Part {
        let classes =
            self.model.schema()[class].descendants.iter().map(|&own| self.name(own)).collect();
        Part::Object { label: label.into(), classes, prefix, is_optional }
    }

    fn receiver(&self, class: ClassId) -> Part {
        self.object(&self.name(class), class, String::new(), false)
    }

    fn new_name(&self, class: ClassId) -> Part {
        let stem = default_role(&self.name(class)).replace(|c: char| !c.is_alphanumeric(), "");
        Part::NewName { class: self.name(class), stem }
    }

    fn value(&self, label: &str, ty: &Type) -> Part {
        let schema = self.model.schema();
        let suggestions = match ty {
            Type::Class(class) if schema[*class].shape.is_none() => {
                return self.object(label, *class, String::new(), false);
            }
            Type::Integer | Type::Natural | Type::Real => vec!["1".into(), "0".into()],
            Type::Boolean => vec!["true".into(), "false".into()],
            Type::String => vec!["'a'".into()],
            Type::Enumeration(id) => schema[*id]
                .literals
                .iter()
                .map(|own| format!("{}::{}", spelt(&schema[*id].name.text), spelt(&own.text)))
                .collect(),
            _ => vec!["null".into()],
        };
        Part::Value { label: label.into(), suggestions }
    }

    pub(super) fn event_forms(&self) -> Vec<Form> {
        let schema = self.model.schema();
        let mut events = event_forms(schema);
        events.sort_by_key(|event| (event.class, !event.creates));
        let forms = events.into_iter().map(|event| {
            let mut parts = vec![Part::text(format!("{}[", event.name))];
            if !event.creates {
                parts.extend([self.receiver(event.class), Part::text("]")]);
            } else {
                parts.extend(joined(event.pointers.into_iter().map(|(role, class)| {
                    self.object(&format!("{role}{}", self.name(class)), class, role, true)
                })));
                let values = event.parameters.into_iter().map(|(id, sample)| Part::Value {
                    label: schema[id].name.text.to_string(),
                    suggestions: vec![sample],
                });
                match joined(values) {
                    values if values.is_empty() => parts.push(Part::text("]: ")),
                    values => parts
                        .extend([vec![Part::text("](")], values, vec![Part::text("): ")]].concat()),
                }
                parts.push(self.new_name(event.class));
            }
            Form { label: event.name, group: self.name(event.class), parts }
        });
        forms.collect()
    }

    pub(super) fn action_forms(&self) -> Vec<Form> {
        let (schema, mut forms) = (self.model.schema(), Vec::new());
        let ends = |id: mutineer_class_models::AssociationId| {
            joined(
                schema[id]
                    .ends
                    .iter()
                    .map(|end| self.object(&end.role.text, end.class, String::new(), false)),
            )
        };
        for class in
            schema.class_ids().filter(|&id| schema[id].shape.is_none() && !schema[id].is_private)
        {
            let mut add = |label: String, parts: Vec<Vec<Part>>| {
                forms.push(Form { label, group: self.name(class), parts: parts.concat() })
            };
            let member = |mark: &str, name: &str, rest: &str| {
                vec![
                    Part::text(mark),
                    self.receiver(class),
                    Part::text(format!(".{}{rest}", spelt(name))),
                ]
            };
            if !schema[class].is_abstract {
                let new = vec![
                    Part::text(format!("!new {}('", spelt(&self.name(class)))),
                    self.new_name(class),
                    Part::text("')"),
                ];
                let between = schema[class].association.map(|id| {
                    [vec![Part::text(" between (")], ends(id), vec![Part::text(")")]].concat()
                });
                add(format!("new {}", self.name(class)), vec![new, between.unwrap_or_default()]);
            }
            for own in
                schema[class].attributes.iter().map(|&id| &schema[id]).filter(|own| !own.is_private)
            {
                let name = &own.name.text;
                if own.derivation.is_none() {
                    add(
                        format!("set {name}"),
                        vec![member("!", name, " := "), vec![self.value(name, &own.ty)]],
                    );
                }
                add(format!("? {name}"), vec![member("?", name, "")]);
            }
            for own in
                schema[class].operations.iter().map(|&id| &schema[id]).filter(|own| !own.is_private)
            {
                let (name, values) = (
                    &own.name.text,
                    joined(own.parameters.iter().map(|(name, ty)| self.value(&name.text, ty))),
                );
                let enter = vec![
                    Part::text("!openter "),
                    self.receiver(class),
                    Part::text(format!(" {}(", spelt(name))),
                ];
                let call = match (own.changes_state, own.body) {
                    (true, _) => member("!", name, "("),
                    (false, Some(_)) => member("?", name, "("),
                    (false, None) => enter.clone(),
                };
                add(format!("{name}()"), vec![call, values.clone(), vec![Part::text(")")]]);
                if own.body.is_some() && !own.postconditions.is_empty() {
                    add(format!("enter {name}()"), vec![enter, values, vec![Part::text(")")]]);
                }
            }
        }
        for id in schema.association_ids().filter(|&id| {
            schema[id].class.is_none()
                && schema[id].derivation().is_none()
                && !schema[id].is_union()
        }) {
            for (verb, joint) in [("insert", "into"), ("delete", "from")] {
                let parts = [
                    vec![Part::text(format!("!{verb} ("))],
                    ends(id),
                    vec![Part::text(format!(") {joint} {}", spelt(&schema[id].name.text)))],
                ];
                forms.push(Form {
                    label: format!("{verb} {}", schema[id].name.text),
                    group: "Links".into(),
                    parts: parts.concat(),
                });
            }
        }
        if schema.operations.iter().any(|own| own.body.is_none() || !own.postconditions.is_empty())
        {
            forms.push(Form::plain("Checks", "leave the operation", "!opexit".into()));
        }
        forms.push(Form::plain("Checks", "check all", "check".into()));
        let names = self.checked_names();
        forms.push(Form {
            label: "check one".into(),
            group: "Checks".into(),
            parts: vec![
                Part::text("check "),
                Part::Value { label: "constraint".into(), suggestions: names },
            ],
        });
        forms
    }

    fn checked_names(&self) -> Vec<String> {
        let schema = self.model.schema();
        let ends = schema.associations.iter().flat_map(|own| {
            own.ends.iter().map(|end| format!("{}::{}", own.name.text, end.role.text))
        });
        schema.invariant_ids().map(|id| schema.invariant_name(id)).chain(ends).collect()
    }

    pub(super) fn outcome_forms(&self) -> Vec<Form> {
        let plain = |group, word: &str| Form::plain(group, word, format!(" => {word}"));
        let mut forms =
            vec![plain("The steps end in", "success"), plain("The steps end in", "failure")];
        for ((table, _), life) in self.lives.iter().zip(&self.model.schema().behaviour.life_cycles)
        {
            let states = table
                .states
                .iter()
                .enumerate()
                .filter(|(state, _)| *state != life.start)
                .map(|(_, name)| quote(name).into());
            let state = Part::Value { label: "state".into(), suggestions: states.collect() };
            let parts =
                vec![Part::text(" => "), self.receiver(life.class), Part::text(" is "), state];
            forms.push(Form {
                label: format!("{} is …", table.owner),
                group: "An object's state".into(),
                parts,
            });
        }
        if !self.by_events {
            let with = |group: &str, label: &str, text: &str, value: &str, suggestions| Form {
                label: label.into(),
                group: group.into(),
                parts: vec![Part::text(text), Part::Value { label: value.into(), suggestions }],
            };
            forms.extend([
                plain("A check finds", "valid"),
                with(
                    "A check finds",
                    "violates …",
                    " => violates ",
                    "constraints",
                    self.checked_names(),
                ),
                with(
                    "A query gives",
                    "a value …",
                    " => ",
                    "value",
                    vec!["true".into(), "false".into(), "0".into(), "null".into()],
                ),
            ]);
        }
        forms
    }
}
