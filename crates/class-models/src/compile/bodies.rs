//! Compiles a body of the model, with the variables and the type that its owner gives it.

use mutineer_syntax::Diagnostic;

use super::code::{Code, Compiled};
use super::{Checked, Compiler, Meanings};
use crate::declaration::Syntax;
use crate::ocl::ast::Name;
use crate::{
    AssociationId, Body, ClassId, Dialect, Element, Kind, OperationId, Owner, Schema, Type,
};

/// The code, and any warnings.
pub(crate) fn compile_body(
    schema: &Schema,
    body: &Body,
    meanings: Option<&mut Meanings>,
) -> Checked<(Compiled, Vec<Diagnostic>)> {
    let mut compiler = Compiler::new(schema, body.unit, &body.source, None);
    compiler.meanings = meanings.is_some().then(Meanings::default);
    let (wanted, what) = match body.owner {
        Owner::Invariant(class) => {
            compiler.bind_objects(body, &vec![class; body.variables.len().max(1)]);
            (Type::Boolean, "for an invariant")
        }
        Owner::Attribute(attribute) => {
            compiler.uses.push(Element::Attribute(attribute));
            compiler.bind_objects(body, &[schema[attribute].class]);
            (schema[attribute].ty.clone(), "for the attribute")
        }
        Owner::End(association, end) => {
            (compiler.bind_other_ends(body, association, end)?, "for this end")
        }
        Owner::Operation(operation) => {
            compiler.bind_call(body, operation);
            (schema[operation].result.clone().unwrap_or(Type::Void), "as the result")
        }
        Owner::Before(operation) | Owner::After(operation) => {
            compiler.has_past = body.owner == Owner::After(operation);
            compiler.bind_call(body, operation);
            (Type::Boolean, "for a condition")
        }
    };
    let code = match &body.syntax {
        Syntax::Statement(statement) => Code::Action(compiler.statement(statement)?),
        Syntax::Expression(expression) => {
            let mut typed = compiler.root(expression)?;
            // Eclipse's tools convert a collection to the kind that is declared.
            if let (Dialect::Standard, Some(found), Some(kind)) =
                (schema.dialect, typed.ty.kind(), wanted.kind())
                && ![found, Kind::Collection].contains(&kind)
            {
                let name =
                    Name { text: format!("as{}", kind.name()).into(), span: expression.span };
                typed = compiler.library_call(expression, &name, vec![typed])?;
                typed.node.id = 0;
            }
            // An end takes one object as well as any collection of them.
            let single = wanted
                .element()
                .filter(|_| matches!(body.owner, Owner::End(..)) && typed.ty.kind().is_none());
            let wanted = single.unwrap_or(&wanted).taking(&typed.ty);
            compiler.require(&typed, wanted, what)?;
            Code::Expression(typed.node)
        }
    };
    if let (Owner::Operation(id), Code::Action(action)) = (body.owner, &code)
        && schema[id].result.is_some()
        && !action.assigns(schema[id].parameters.len() as u32 + 1)
    {
        let message = format!("`{}` never sets its `result`", schema[id].name.text);
        compiler.warn(
            schema[id].name.span,
            message,
            "assign `result := …`, or remove the result type",
        );
    }
    meanings.into_iter().for_each(|wanted| *wanted = compiler.meanings.take().unwrap_or_default());
    Ok((compiler.finish(code), compiler.warnings))
}

impl Compiler<'_> {
    /// The objects under the body's own names for them, or else the one object as `self`.
    fn bind_objects(&mut self, body: &Body, classes: &[ClassId]) {
        for (index, &class) in classes.iter().enumerate() {
            self.uses.push(Element::Class(class));
            let name = body.variables.get(index).map_or("self", |name| &name.text);
            self.bind(name, Type::Class(class), index == 0 && classes.len() == 1);
        }
        if let ([_], [object]) = (&body.variables[..], &self.locals[..]) {
            self.locals.insert(0, super::Local { name: "self".into(), ..object.clone() });
        }
    }

    fn bind_other_ends(
        &mut self,
        body: &Body,
        association: AssociationId,
        end: usize,
    ) -> Checked<Type> {
        let ends = &self.schema[association].ends;
        let others: Vec<_> =
            (0..ends.len()).filter(|&other| other != end).map(|other| ends[other].class).collect();
        if body.variables.len().max(1) != others.len() {
            let hint = "write `derived(a : A, b : B) = …`, in the order of the ends";
            return self.error(
                ends[end].span,
                "this derivation needs a parameter for each other end",
                hint,
            );
        }
        self.uses.push(Element::Association(association));
        self.bind_objects(body, &others);
        Ok(Type::collection(Kind::Collection, Type::Class(ends[end].class)))
    }

    fn bind_call(&mut self, body: &Body, id: OperationId) {
        let operation = &self.schema[id];
        self.uses.push(Element::Operation(id));
        self.bind("self", Type::Class(operation.class), true);
        for (index, (name, ty)) in operation.parameters.iter().enumerate() {
            self.bind_assignable(&body.variables.get(index).unwrap_or(name).text, ty.clone());
        }
        let visible = self.has_past || matches!(body.syntax, Syntax::Statement(_));
        let result = operation.result.clone().filter(|_| visible);
        self.bind_assignable(
            if result.is_some() { "result" } else { "" },
            result.unwrap_or(Type::Void),
        );
    }
}
