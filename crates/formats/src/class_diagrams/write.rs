//! Writes a model as a class diagram, which reads back with the same classes and associations.

use mutineer_class_models::declaration::Header;
use mutineer_class_models::{
    Association, Class, ClassId, Dependency, End, Model, Ownership, Schema, Type,
};

use super::Language;
use crate::classes::{Kept, Written};

struct Diagram<'m> {
    schema: &'m Schema,
    language: Language,
    lines: Vec<String>,
}

pub fn write(language: Language, model: &Model) -> Written {
    let schema = model.schema();
    let mut diagram = Diagram { schema, language, lines: Vec::new() };
    schema.classes.iter().for_each(|class| diagram.class(class));
    for enumeration in &schema.enumerations {
        let literals = enumeration.literals.iter().map(|literal| one_line(&literal.text));
        diagram.block(["enum", "enumeration"], &enumeration.name.text, literals.collect());
    }
    for id in schema.class_ids() {
        let (class, name) = (&schema[id], diagram.id(id));
        let parents =
            class.parents.iter().map(|&parent| format!("{} <|-- {name}", diagram.id(parent)));
        let uses =
            class.origin.uses.iter().map(|(used, label)| {
                format!("{name} ..> {}{}", diagram.id(*used), labelled(label))
            });
        diagram.lines.extend(parents.chain(uses).collect::<Vec<_>>());
    }
    schema.associations.iter().for_each(|association| diagram.association(association));
    let text = match language {
        Language::Mermaid => format!("classDiagram\n    {}\n", diagram.lines.join("\n    ")),
        Language::PlantUml => format!("@startuml\n{}\n@enduml\n", diagram.lines.join("\n")),
    };
    let kept = [
        Kept::AssociationClasses,
        Kept::Operations,
        Kept::Visibility,
        Kept::Inheritance,
        Kept::Composition,
        Kept::Aggregation,
        Kept::Defaults,
        Kept::Bounds,
    ];
    let mut written = Written::new(text, model, &kept);
    let is_altered = |own: &&mutineer_class_models::Attribute| {
        own.default.as_str().is_some_and(|text| one_line(text).trim() != text)
    };
    written.lose(
        "quotes, braces and line ends in the defaults of",
        schema.attributes.iter().filter(is_altered).map(|own| format!("`{}`", own.name.text)),
    );
    written
}

/// A text must not end its line, its block or its diagram.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
        .replace(['"', '`'], "'")
        .replace("%%", "% %")
        .replace('{', "(")
        .replace('}', ")")
}

fn marks(is_ordered: bool, repeats: bool) -> String {
    let marks: Vec<_> =
        is_ordered.then_some("ordered").into_iter().chain(repeats.then_some("nonunique")).collect();
    if marks.is_empty() { String::new() } else { format!(" {{{}}}", marks.join(",")) }
}

fn labelled(label: &str) -> String {
    if label.is_empty() { String::new() } else { format!(" : {}", one_line(label)) }
}

impl Diagram<'_> {
    fn quoted(&self, name: &str) -> String {
        let quote = if self.language == Language::Mermaid { '`' } else { '"' };
        if name.chars().all(|c| c.is_alphanumeric() || c == '_') {
            name.into()
        } else {
            format!("{quote}{}{quote}", one_line(name))
        }
    }

    fn id(&self, class: ClassId) -> String {
        self.quoted(&self.schema[class].name.text)
    }

    /// PlantUML has a keyword for each kind, and Mermaid a stereotype.
    fn block(&mut self, [keyword, stereotype]: [&str; 2], name: &str, mut members: Vec<String>) {
        let is_mermaid = self.language == Language::Mermaid;
        members.splice(
            ..0,
            (is_mermaid && !stereotype.is_empty()).then(|| format!("<<{stereotype}>>")),
        );
        let head = format!("{} {}", if is_mermaid { "class" } else { keyword }, self.quoted(name));
        if members.is_empty() {
            return self.lines.push(head);
        }
        self.lines.push(head + " {");
        self.lines.extend(members.iter().map(|member| format!("    {member}")).chain(["}".into()]));
    }

    fn type_text(&self, ty: &Type) -> String {
        let (open, close) =
            if self.language == Language::Mermaid { ('~', '~') } else { ('<', '>') };
        match ty {
            Type::Collection(kind, item) => {
                format!("{}{open}{}{close}", kind.name(), self.type_text(item))
            }
            _ => self.schema.type_text(ty),
        }
    }

    fn typed(&self, name: &str, ty: &Type) -> String {
        Some(self.type_text(ty))
            .filter(|ty| !ty.is_empty())
            .map_or(name.into(), |ty| format!("{name} : {ty}"))
    }

    fn class(&mut self, class: &Class) {
        let (schema, sign) =
            (self.schema, |header: &Header| if header.is_private { '-' } else { '+' });
        let attributes = class
            .attributes
            .iter()
            .map(|&id| &schema[id])
            .filter(|own| own.derivation.is_none())
            .map(|own| {
                let declared = match &own.multiplicity {
                    Some(bounds) => {
                        format!("{}[{bounds}]", self.typed(&own.name.text, own.ty.innermost()))
                    }
                    None => self.typed(&own.name.text, &own.ty),
                };
                let default =
                    crate::xmi::spelling(schema, &own.default).map(|text| format!(" = {text}"));
                let kind = own.ty.kind().filter(|_| own.multiplicity.is_some());
                one_line(&format!("{}{declared}{}", sign(own), default.unwrap_or_default()))
                    + &kind
                        .map(|kind| marks(kind.is_ordered(), !kind.is_unique()))
                        .unwrap_or_default()
            });
        let operations = class.operations.iter().map(|&id| &schema[id]).map(|own| {
            let parameters: Vec<_> =
                own.parameters.iter().map(|(name, ty)| self.typed(&name.text, ty)).collect();
            let result = own.result.as_ref().map(|ty| {
                format!(
                    " {}{}",
                    if self.language == Language::Mermaid { "" } else { ": " },
                    self.type_text(ty)
                )
            });
            one_line(&format!(
                "{}{}({}){}",
                sign(own),
                own.written_name(),
                parameters.join(", "),
                result.unwrap_or_default()
            ))
        });
        let members = attributes.chain(operations).collect();
        self.block(
            if class.is_abstract { ["abstract class", "abstract"] } else { ["class", ""] },
            &class.name.text,
            members,
        );
    }

    fn association(&mut self, association: &Association) {
        let [first, second] = &association.ends[..] else { return };
        let text = |end: &End| {
            let role = if end.origin.name.as_deref() == Some("") {
                String::new()
            } else {
                format!(" {}", one_line(&end.role.text))
            };
            format!("\"{}{role}{}\"", end.multiplicity, marks(end.is_ordered, end.repeats))
        };
        let head = match association.ownership {
            Ownership::None => "",
            Ownership::Aggregation => "o",
            Ownership::Composition => "*",
        };
        let (left, right, mut label) =
            (self.id(first.class), self.id(second.class), labelled(association.written_name()));
        if association.dependency != Dependency::Given {
            label += &format!(
                "{} {{{}}}",
                if label.is_empty() { " :" } else { "" },
                association.dependency.name()
            );
        }
        self.lines.push(format!("{left} {} {head}-- {} {right}{label}", text(first), text(second)));
        self.lines.extend(
            association.class.map(|class| format!("({left}, {right}) .. {}", self.id(class))),
        );
    }
}
