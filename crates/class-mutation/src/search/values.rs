//! Draws values: from what an evaluation has just seen, from the model's constants, and from the
//! neighbours of both.

use mutineer_class_models::ocl::spelt;
use mutineer_class_models::{Kind, Type, Value};

use super::moves::Mover;

const DEEPEST: usize = 3;

impl Mover<'_> {
    /// One of a list, more likely near its end, where the evaluation was settled.
    pub fn recent<'l, T>(&mut self, list: &'l [T]) -> Option<&'l T> {
        let first = if self.random.bool() { list.len().saturating_sub(4) } else { 0 };
        (!list.is_empty()).then(|| &list[self.random.usize(first..list.len())])
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    fn known(&mut self, is_fitting: impl Fn(&Value) -> bool) -> Option<Value> {
        let pool = if self.one_in(3) { self.constants } else { &self.parent.trace.values[..] };
        let fitting: Vec<_> = pool.iter().filter(|value| is_fitting(value)).collect();
        self.recent(&fitting).map(|value| (*value).clone()).filter(|_| !self.one_in(4))
    }

    pub fn integer(&mut self) -> i64 {
        let known = self
            .known(|value| value.as_real().is_some_and(|number| number.abs() < 1e9))
            .and_then(|value| value.as_real());
        match known {
            Some(number) => number as i64 + [0, 0, 0, 1, -1][self.random.usize(..5)],
            None => [0, 1, 2, 3, 4, 5, 7, 10, 100, -1, -3][self.random.usize(..11)],
        }
    }

    fn text(&mut self) -> String {
        let is_plain = |text: &str| {
            text.len() < 60
                && !text.contains(['\'', '\\', '‘', '’'])
                && !text.contains(char::is_control)
        };
        match self.known(|value| value.as_str().is_some_and(is_plain)) {
            Some(Value::String(text)) if !self.one_in(5) => text.to_string(),
            _ if self.one_in(3) => "abcdefghijklmnopqrstuvwxyz"
                .chars()
                .cycle()
                .take(self.integer().clamp(0, 60) as usize)
                .collect(),
            _ => ["Ada", "Bob", "Cy", "", "a", "z"][self.random.usize(..6)].into(),
        }
    }

    /// A value as it can be written, if it is of the type.
    fn written(&self, value: &Value, ty: &Type) -> Option<String> {
        // An object that the look itself made is not in the parent's state.
        let handles = self.parent.session.state().handle_count();
        let is_plain = |item: &Value| {
            !matches!(item, Value::Record(_) | Value::Link(..) | Value::Collection(_))
                && item.as_object().is_none_or(|object| object.index() < handles)
                && item.as_str().is_none_or(|text| !text.contains(['\'', '\\']))
        };
        let items = if let Value::Collection(all) = value {
            all.items()
        } else {
            std::slice::from_ref(value)
        };
        (!value.is_undefined() && items.len() < 8 && items.iter().all(is_plain)).then_some(())?;
        let shown = self.parent.session.shown(value);
        self.model.schema().conforms(&shown.ty(), ty).then(|| shown.to_string())
    }

    pub fn value(&mut self, ty: &Type, depth: usize) -> String {
        let schema = self.model.schema();
        if depth > DEEPEST || self.one_in(40) {
            return "null".into();
        }
        if matches!(ty, Type::Class(_) | Type::Collection(..) | Type::Enumeration(_))
            && self.one_in(2)
        {
            let seen: Vec<_> = self
                .parent
                .trace
                .values
                .iter()
                .rev()
                .take(40)
                .rev()
                .filter_map(|value| self.written(value, ty))
                .collect();
            if let Some(text) = self.recent(&seen) {
                return text.clone();
            }
        }
        match ty {
            Type::Boolean => self.random.bool().to_string(),
            Type::Integer | Type::Any => self.integer().to_string(),
            Type::Natural => self.integer().abs().to_string(),
            Type::Real => {
                let exact = self
                    .known(|value| matches!(value, Value::Real(_)))
                    .and_then(|value| value.as_real())
                    .filter(|_| self.random.bool());
                format!(
                    "{:?}",
                    exact.unwrap_or_else(|| self.integer() as f64)
                        + [0.0, 0.0, 0.0, 0.5, -0.5][self.random.usize(..5)]
                )
            }
            Type::String | Type::Opaque(_) => format!("'{}'", self.text()),
            Type::Enumeration(id) => {
                self.random.choice(&schema[*id].literals).map_or("null".into(), |literal| {
                    format!("{}::{}", spelt(&schema[*id].name.text), spelt(&literal.text))
                })
            }
            Type::Class(class) if schema[*class].shape.is_some() => {
                let concrete =
                    schema[*class].descendants.iter().filter(|&&own| !schema[own].is_abstract);
                let constructors: Vec<_> = concrete
                    .flat_map(|&own| &schema[own].operations)
                    .map(|&id| &schema[id])
                    .filter(|own| own.is_constructor)
                    .collect();
                let Some(constructor) = self.random.choice(constructors) else {
                    return "null".into();
                };
                let arguments: Vec<_> = constructor
                    .parameters
                    .iter()
                    .map(|(_, ty)| self.value(ty, depth + 1))
                    .collect();
                format!("{}({})", spelt(&constructor.name.text), arguments.join(", "))
            }
            Type::Class(class) => self.object(*class, 3, depth),
            Type::Collection(kind, item) => {
                let items: Vec<_> = match self.integer() {
                    size @ 4..=200 if **item == Type::Integer && self.one_in(3) => {
                        vec![format!("1..{size}")]
                    }
                    _ => (0..self.random.usize(..4)).map(|_| self.value(item, depth + 1)).collect(),
                };
                format!(
                    "{}{{{}}}",
                    if *kind == Kind::Collection { "Set" } else { kind.name() },
                    items.join(", ")
                )
            }
            Type::Tuple(parts) => {
                let parts: Vec<_> = parts
                    .iter()
                    .map(|(name, ty)| format!("{} = {}", spelt(name), self.value(ty, depth + 1)))
                    .collect();
                format!("Tuple{{{}}}", parts.join(", "))
            }
            Type::Void | Type::Invalid | Type::Link(_) => "null".into(),
        }
    }
}
