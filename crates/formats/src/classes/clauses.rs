//! The OCL of a draft: each text with what it defines or constrains.

use mutineer_class_models::declaration::{Contract, Invariant, Syntax};
use mutineer_class_models::ocl::Parser;
use mutineer_class_models::ocl::ast::{Expr, Form, Name, Variable};
use mutineer_class_models::{ClassId, Dialect, Origin};
use mutineer_syntax::{Diagnostic, Location, Resolver, Severity, Source, Span};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::{SmolStr, format_smolstr};

use super::Draft;

#[derive(Clone, Copy)]
pub(crate) enum Feature {
    /// By its position in its class.
    Attribute(usize),
    /// An association and its end.
    End(usize, usize),
}

#[derive(Clone)]
pub(crate) enum Target {
    Invariant(Name),
    Derivation(Feature),
    Initial(Feature),
    /// Of the operation at a position in its class.
    Body(usize),
    Pre(usize, Name),
    Post(usize, Name),
}

pub(super) struct Clause {
    pub class: ClassId,
    pub target: Target,
    /// Its own names for the object or the parameters.
    pub variables: Vec<Name>,
    pub body: Expr,
    /// Whether the body only stands for the text at its span, which is yet to be parsed.
    pub is_text: bool,
}

impl Draft {
    /// OCL that stands, unescaped, at a place in a file.
    pub fn ocl(&mut self, class: ClassId, target: Target, text: &str, at: &Location) {
        let span = self.text.add(at.file(), at.line(), text);
        if text
            .split_whitespace()
            .next()
            .is_some_and(|first| ["context", "package"].contains(&first) && text.contains(':'))
        {
            return self.documents.push(span);
        }
        self.clauses.push(Clause {
            class,
            target,
            variables: Vec::new(),
            body: Expr::unread(span),
            is_text: true,
        });
    }

    /// A definition or a condition that cannot run, and that the caller has named.
    pub fn foreign(&mut self, class: ClassId, target: Target, span: Span) {
        self.clauses.push(Clause {
            class,
            target,
            variables: Vec::new(),
            body: Expr::unread(span),
            is_text: false,
        });
    }

    /// Takes the given `.ocl` files, and those beside the model that have its name or import it.
    pub fn complete_ocl(&mut self, model: &Source, given: &[Source], resolver: &dyn Resolver) {
        let path = std::path::Path::new(model.name());
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let imports = |line: &str| {
            line.trim_start().starts_with("import")
                && line.split(['\'', '/', '#']).any(|part| part == file)
        };
        let mut files: Vec<_> = given
            .iter()
            .filter(|source| source.name().to_lowercase().ends_with(".ocl"))
            .cloned()
            .collect();
        for name in resolver.beside(model, "ocl") {
            let is_namesake = std::path::Path::new(&name)
                .file_stem()
                .zip(path.file_stem())
                .is_some_and(|(own, other)| own.eq_ignore_ascii_case(other));
            match resolver.open(model, &name) {
                Ok(source) if files.iter().any(|known| known.text() == source.text()) => {}
                Ok(source) if is_namesake || source.text().lines().any(imports) => {
                    files.push(source)
                }
                Err(error) if is_namesake => self.diagnostics.push(error),
                _ => {}
            }
        }
        self.documents
            .extend(files.iter().map(|source| self.text.add(source.name(), 1, source.text())));
    }

    pub(super) fn not_enforced(&mut self, what: &str, mut error: Diagnostic) {
        error.message = format!("{what} is not enforced: {}", error.message);
        self.diagnostics.push(error.with_severity(Severity::Warning));
    }

    /// For each package, its types that got another name.
    fn scopes(&self) -> FxHashMap<SmolStr, Vec<(SmolStr, SmolStr)>> {
        let classes =
            self.unit.classes.iter().map(|class| (&class.header.name, &class.header.origin));
        let mut scopes: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (name, origin) in
            classes.chain(self.unit.enumerations.iter().map(|own| (&own.name, &own.origin)))
        {
            scopes
                .entry(package_key(origin))
                .or_default()
                .extend(origin.name.clone().map(|written| (written, name.text.clone())));
        }
        scopes
    }

    pub(super) fn attach_clauses(&mut self, source: &Source) {
        std::mem::take(&mut self.documents)
            .into_iter()
            .for_each(|span| self.read_document(source, span));
        let (scopes, mut clauses) = (self.scopes(), std::mem::take(&mut self.clauses));
        for clause in clauses.iter_mut().filter(|clause| clause.is_text) {
            let parsed =
                Parser::new(source, clause.body.span, Dialect::Standard).and_then(|mut parser| {
                    parser.scope = &scopes
                        [&package_key(&self.unit.classes[clause.class.index()].header.origin)];
                    parser.all(Parser::expression)
                });
            match parsed {
                Ok(body) => clause.body = body,
                Err(error) => self.not_enforced(
                    &format!("this OCL of `{}`", self.class_name(clause.class)),
                    error,
                ),
            }
        }
        let constraints: Vec<_> =
            clauses.into_iter().filter_map(|clause| self.define(clause)).collect();
        self.settle_members();
        let mut names = FxHashSet::default();
        for Clause { class, target, variables, body, .. } in constraints {
            let (class, declared) = (
                Name::new(self.class_name(class).clone(), body.span),
                &self.unit.classes[class.index()],
            );
            let mut unique = |owner: Option<(usize, bool)>, name: Name| {
                let numbered = (2..).map(|number| format_smolstr!("{}_{number}", name.text));
                let mut texts = std::iter::once(name.text.clone())
                    .chain(numbered)
                    .filter(|_| !name.text.is_empty());
                (!name.text.is_empty())
                    .then(|| {
                        texts.find(|text| names.insert((class.text.clone(), owner, text.clone())))
                    })?
                    .map(|text| Name::new(text, name.span))
            };
            let is_post = matches!(target, Target::Post(..));
            match target {
                Target::Invariant(name) => {
                    let name = unique(None, name);
                    self.unit.invariants.push(Invariant {
                        span: body.span,
                        name,
                        class,
                        variables,
                        is_existential: false,
                        body,
                    });
                }
                Target::Pre(index, name) | Target::Post(index, name) => {
                    let (operation, name) =
                        (&declared.operations[index], unique(Some((index, is_post)), name));
                    let parameters = variables
                        .into_iter()
                        .zip(&operation.parameters)
                        .map(|(name, declared)| Variable { name, ty: declared.ty.clone() });
                    let signature = Some((parameters.collect::<Vec<_>>(), None))
                        .filter(|(own, _)| !own.is_empty());
                    let operation = operation.header.name.clone();
                    self.unit.contracts.push(Contract {
                        span: body.span,
                        name,
                        class,
                        operation,
                        signature,
                        is_post,
                        body,
                    });
                }
                _ => {}
            }
        }
    }

    /// Gives a feature its value or an operation its body, and hands any other clause back.
    fn define(&mut self, clause: Clause) -> Option<Clause> {
        let (class, associations) =
            (&mut self.unit.classes[clause.class.index()], &mut self.unit.associations);
        match clause.target {
            Target::Derivation(Feature::Attribute(index)) => {
                class.attributes[index].derivation = Some(clause.body)
            }
            Target::Initial(Feature::Attribute(index)) => {
                class.attributes[index].initial = Some(clause.body)
            }
            Target::Derivation(Feature::End(association, end))
                if associations[association].ends.iter().all(|end| end.derivation.is_none()) =>
            {
                associations[association].ends[end].derivation = Some((Vec::new(), clause.body));
            }
            Target::Initial(Feature::End(association, end))
                if associations[association].ends.len() == 2 =>
            {
                associations[association].ends[end].initial = Some(clause.body)
            }
            Target::Derivation(_) | Target::Initial(_) => self.warn(
                clause.body.span,
                "this value of an end is not used",
                "the end follows from the others",
            ),
            Target::Body(index) if class.operations[index].result.is_none() => self.warn(
                clause.body.span,
                "this body is not run, as its operation has no result",
                "give it a result type",
            ),
            Target::Body(index) => {
                let operation = &mut class.operations[index];
                operation
                    .parameters
                    .iter_mut()
                    .zip(clause.variables)
                    .for_each(|(parameter, name)| parameter.name = name);
                operation.body = Some(Syntax::Expression(without_result(clause.body)));
            }
            _ => return Some(clause),
        }
        None
    }
}

fn package_key(origin: &Origin) -> SmolStr {
    origin
        .package
        .as_ref()
        .map(|package| format_smolstr!("{}#{}", package.file, package.fragment))
        .unwrap_or_default()
}

/// UML writes a body as the condition `result = value`.
fn without_result(mut body: Expr) -> Expr {
    let is_equation = matches!(&body.form, Form::Operator(name) if name.text == "=");
    if is_equation && body.operands[0].as_name().is_some_and(|name| name.text == "result") {
        body.operands.remove(1)
    } else {
        body
    }
}
