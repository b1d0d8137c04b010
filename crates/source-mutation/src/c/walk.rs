//! Walks a file's declarations and statements, and decides which unit each expression lies in.

use std::collections::HashSet;
use std::sync::Arc;

use mutineer_syntax::Span;
use tree_sitter::Node;

use super::macros::Expansion;
use super::reading::Reading;
use super::tokens::directives;
use super::unit::{AFTER_LABEL, BEFORE_LOOP_BODY, Counter, DECLARE_PASSES, Form, Found, Unit};
use crate::mutation::Scope;
use crate::tree::{MOST_DEPTH, descendants, parse, parts, span};

/// Nothing in these is run, or a change in them would only upset the compiler.
const LEFT_ALONE: [&str; 17] = [
    "alignas_qualifier",
    "alignof_expression",
    "attribute_declaration",
    "attribute_specifier",
    "concept_definition",
    "decltype",
    "gnu_asm_expression",
    "noexcept",
    "offsetof_expression",
    "requires_clause",
    "sizeof_expression",
    "static_assert_declaration",
    "subscript_designator",
    "template_argument_list",
    "template_parameter_list",
    "user_defined_literal",
    "explicit_function_specifier",
];

#[derive(Default)]
pub(super) struct Findings {
    pub found: Vec<Found>,
    pub counters: Vec<Counter>,
    pub unparsed: Vec<Span>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Returns {
    Pointer,
    Truth,
    Other,
}

#[derive(Clone)]
pub(super) struct Place {
    pub scope: Arc<Scope>,
    /// The classes around it, each followed by `::`.
    classes: Arc<str>,
    pub returns: Returns,
    pub body: Option<u32>,
    pub unit: Option<Unit>,
    /// Whether `unit` stays as it is all the way down.
    pub is_settled: bool,
    /// Whether the compiler may have to evaluate the code, which rules out any switch in it.
    is_constant: bool,
    /// Whether braces around a statement here leave alone what governs it.
    pub is_in_block: bool,
    depth: usize,
}

pub(super) struct Walk<'a> {
    pub file: usize,
    /// The file itself, and as the parser has it.
    pub text: &'a str,
    pub view: &'a str,
    pub reading: &'a Reading,
    /// How the file writes a null pointer.
    pub null: &'static str,
    directives: Vec<usize>,
    /// The current function's parameters and variables, without its constants.
    pub variables: HashSet<&'a str>,
    pub findings: &'a mut Findings,
}

pub(super) fn walk(
    file: usize,
    text: &str,
    view: &str,
    reading: &Reading,
    findings: &mut Findings,
) {
    let tree = parse(
        if reading.is_cpp { tree_sitter_cpp::LANGUAGE } else { tree_sitter_c::LANGUAGE },
        view,
    );
    let directives = directives(text).iter().map(|directive| directive.range.start).collect();
    let place = Place {
        scope: Arc::new(Scope { name: String::new(), span: (0..text.len()).into() }),
        classes: "".into(),
        returns: Returns::Other,
        body: None,
        unit: None,
        is_settled: true,
        is_constant: false,
        is_in_block: true,
        depth: 0,
    };
    let variables = HashSet::new();
    let null = ["nullptr", "NULL"].into_iter().find(|name| view.contains(name)).unwrap_or("0");
    Walk { file, text, view, reading, null, directives, variables, findings }
        .visit(tree.root_node(), &place);
}

impl Place {
    /// For what the compiler must know, such as an array's size.
    fn alone(&self) -> Place {
        if self.is_settled {
            self.clone()
        } else {
            Place { unit: None, is_settled: true, ..self.clone() }
        }
    }
}

impl<'a> Walk<'a> {
    pub fn code(&self, node: Node) -> &'a str {
        &self.view[node.byte_range()]
    }

    pub fn visit(&mut self, node: Node, place: &Place) {
        if place.depth > MOST_DEPTH {
            return self.findings.unparsed.push(span(node));
        }
        let place = &Place { depth: place.depth + 1, ..place.clone() };
        let field = |name| node.child_by_field_name(name);
        match node.kind() {
            "ERROR" => self.recover(node, place),
            kind if LEFT_ALONE.contains(&kind) => {}
            "function_definition" | "lambda_expression" => self.function(node, place),
            "class_specifier" | "struct_specifier" | "union_specifier" | "enum_specifier" => {
                let name =
                    field("name").map(|name| format!("{}{}::", place.classes, self.code(name)));
                let classes = name.map_or(place.classes.clone(), Arc::from);
                self.visit_field(node, "body", &Place { classes, ..place.alone() });
            }
            "declaration" | "field_declaration" => self.declaration(node, place),
            "parameter_declaration" | "optional_parameter_declaration" => {
                self.variables.extend(declared_name(node).map(|name| self.code(name)));
                if let Some(value) = field("default_value").filter(|_| !declares_pointer(node)) {
                    self.visit(value, &place.alone());
                }
            }
            "enumerator" | "bitfield_clause" | "array_declarator" | "abstract_array_declarator" => {
                let computed =
                    parts(node).into_iter().filter(|part| part.kind() != "number_literal");
                computed.for_each(|part| self.visit(part, &place.alone()));
            }
            "compound_statement" => {
                self.visit_parts(node, &Place { is_in_block: true, ..place.clone() })
            }
            "case_statement" => {
                for part in parts(node) {
                    let is_label = Some(part) == field("value");
                    self.visit(part, &if is_label { place.alone() } else { place.clone() });
                }
            }
            "labeled_statement" => {
                let colon = node.child(1).filter(|_| place.is_in_block);
                colon.into_iter().for_each(|colon| self.count(colon, AFTER_LABEL, place));
                self.visit_parts(node, place);
            }
            "if_statement" | "switch_statement" | "while_statement" | "do_statement"
            | "for_statement" | "for_range_loop" => self.control(node, place),
            "expression_statement"
            | "return_statement"
            | "break_statement"
            | "continue_statement"
            | "goto_statement"
            | "throw_statement"
            | "co_return_statement"
            | "co_yield_statement" => {
                self.simple_statement(node, place);
            }
            "field_initializer" => {
                let values = parts(node).last().map(|&values| parts(values)).unwrap_or_default();
                let member = node.child(0).filter(|_| values.len() == 1);
                values.into_iter().for_each(|value| self.initialiser(value, member, place));
            }
            _ => self.expression(node, place),
        }
    }

    pub fn visit_parts(&mut self, node: Node, place: &Place) {
        parts(node).into_iter().for_each(|part| self.visit(part, place));
    }

    pub fn visit_field(&mut self, node: Node, field: &str, place: &Place) {
        node.child_by_field_name(field).into_iter().for_each(|part| self.visit(part, place));
    }

    /// Whole functions can be trusted even among code that the parser could not place.
    fn recover(&mut self, error: Node, place: &Place) {
        let whole = [
            "function_definition",
            "template_declaration",
            "namespace_definition",
            "class_specifier",
        ];
        let children: Vec<_> = error.children(&mut error.walk()).collect();
        let is_whole = |node: &Node| whole.contains(&node.kind()) && !node.has_error();
        for run in children.chunk_by(|one, other| !is_whole(one) && !is_whole(other)) {
            match run {
                [only] if is_whole(only) => self.visit(*only, place),
                _ if run.iter().all(|node| node.kind() == "comment") => {}
                _ => self.findings.unparsed.push(span(run[0]).to(span(run[run.len() - 1]))),
            }
        }
    }

    /// The place inside a new unit. One with a directive in it cannot be copied.
    fn enter(&self, node: Node, form: Form, place: &Place) -> Place {
        if place.is_settled {
            return place.clone();
        }
        let next = self.directives.partition_point(|&start| start < node.start_byte());
        let is_whole = self.directives.get(next).is_none_or(|&start| start >= node.end_byte());
        let unit = is_whole.then_some(Unit { span: span(node), form });
        Place { unit, is_settled: true, ..place.clone() }
    }

    fn count(&mut self, after: Node, code: &'static str, place: &Place) {
        if !place.is_constant && !place.scope.name.is_empty() {
            let (file, at, function) = (self.file, span(after).end, place.scope.span);
            self.findings.counters.push(Counter { file, at, code, function });
        }
    }

    fn function(&mut self, node: Node, outer: &Place) {
        let is_lambda = node.kind() == "lambda_expression";
        let name = declared_name(node).filter(|_| !is_lambda);
        let name = name.map_or("[]".into(), |name| {
            self.code(name).split('(').next().unwrap_or_default().replace(char::is_whitespace, "")
        });
        let scope = match is_lambda && !outer.scope.name.is_empty() {
            true => outer.scope.clone(),
            false => Arc::new(Scope { name: format!("{}{name}", outer.classes), span: span(node) }),
        };
        let is_constant =
            outer.is_constant || self.has_specifier(node, &["constexpr", "consteval"]);
        let returns = match node.child_by_field_name("type").map(|name| self.code(name)) {
            _ if declares_pointer(node) => Returns::Pointer,
            Some("bool" | "_Bool") => Returns::Truth,
            _ => Returns::Other,
        };
        let block =
            node.child_by_field_name("body").filter(|body| body.kind() == "compound_statement");
        let brace = block.and_then(|block| block.child(0));
        let place = &Place {
            scope,
            returns,
            body: brace.map(|brace| span(brace).end),
            unit: None,
            is_settled: is_constant,
            is_constant,
            ..outer.clone()
        };
        let known = if is_lambda { self.variables.clone() } else { HashSet::new() };
        let (known, counters) =
            (std::mem::replace(&mut self.variables, known), self.findings.counters.len());
        // Captures are evaluated where the lambda stands.
        for part in parts(node) {
            self.visit(part, if part.kind() == "lambda_capture_specifier" { outer } else { place });
        }
        self.variables = known;
        match brace {
            Some(brace) if self.findings.counters.len() > counters => {
                self.count(brace, DECLARE_PASSES, place)
            }
            _ => self.findings.counters.truncate(counters),
        }
    }

    fn has_specifier(&self, node: Node, words: &[&str]) -> bool {
        node.children(&mut node.walk()).any(|part| words.contains(&self.code(part)))
    }

    /// Whether an expression is surely no constant.
    fn varies(&self, expression: Node) -> bool {
        descendants(expression).any(|part| match part.kind() {
            "identifier" => self.variables.contains(self.code(part)),
            kind => {
                ["call_expression", "field_expression", "this", "new_expression"].contains(&kind)
            }
        })
    }

    fn declaration(&mut self, node: Node, place: &Place) {
        if node.has_error() && !is_sound(node) {
            // Only a declaration that holds code has anything to lose.
            let holds_code = self.code(node).contains(['=', '{']);
            return self.findings.unparsed.extend(holds_code.then(|| span(node)));
        }
        self.visit_field(node, "type", place);
        parts(node)
            .into_iter()
            .filter(|part| part.kind() == "bitfield_clause")
            .for_each(|width| self.visit(width, place));
        let is_static = self.has_specifier(
            node,
            &["static", "constexpr", "constinit", "thread_local", "_Thread_local"],
        );
        for declarator in node.children_by_field_name("declarator", &mut node.walk()) {
            let own = declarator.child_by_field_name("value");
            let value = own
                .or(node.child_by_field_name("value"))
                .or(node.child_by_field_name("default_value"));
            // C++ lets such a constant give the size of an array, or a template's argument.
            let is_constant = self.reading.is_cpp
                && self.has_specifier(node, &["const"])
                && value
                    .is_some_and(|value| value.kind() != "initializer_list" && !self.varies(value));
            let name = declared_name(declarator);
            let is_function =
                descendants(declarator).any(|part| part.kind() == "function_declarator");
            let known = is_function.then(|| self.variables.clone());
            self.visit(
                own.and(declarator.child_by_field_name("declarator")).unwrap_or(declarator),
                &place.alone(),
            );
            self.variables = known.unwrap_or(std::mem::take(&mut self.variables));
            let is_null = |value: &Node| {
                self.code(*value) == "0" && (is_function || declares_pointer(declarator))
            };
            if let Some(value) = value.filter(|value| !is_null(value)) {
                self.initialiser(
                    value,
                    name,
                    &if is_static || is_constant { place.alone() } else { place.clone() },
                );
            }
            if !is_constant && !place.scope.name.is_empty() {
                self.variables.extend(name.map(|name| self.code(name)));
            }
        }
    }

    fn initialiser(&mut self, value: Node, of: Option<Node>, place: &Place) {
        let place = &Place { depth: place.depth + 1, ..place.clone() };
        match (value.kind(), &parts(value)[..]) {
            _ if place.depth > MOST_DEPTH => self.findings.unparsed.push(span(value)),
            // This is how C clears anything.
            ("initializer_list", &[only]) if self.code(only) == "0" => {}
            // Whether a constant may be narrowed in braces depends on its value, which a switch hides.
            ("initializer_list", values) if self.reading.is_cpp && !place.is_settled => {
                for &value in values {
                    let first = self.findings.found.len();
                    self.initialiser(value, None, place);
                    let (is_constant, is_literal) =
                        (!self.varies(value), value.kind() == "number_literal");
                    for (candidate, fit) in
                        self.findings.found[first..].iter_mut().filter(|_| is_constant)
                    {
                        let fits_any_type =
                            candidate.edit.replacement.parse().is_ok_and(|number: i8| number >= 0);
                        fit.unit = fit.unit.filter(|_| is_literal && fits_any_type);
                    }
                }
            }
            ("initializer_list" | "argument_list", values) => {
                values.iter().for_each(|&value| self.initialiser(value, None, place));
            }
            ("initializer_pair", &[.., value]) => self.initialiser(value, None, place),
            _ => self.operand(value, of, &self.enter(value, Form::Value, place)),
        }
    }

    fn control(&mut self, node: Node, place: &Place) {
        let field = |name| node.child_by_field_name(name);
        let is_branch = matches!(node.kind(), "if_statement" | "switch_statement");
        for part in parts(node) {
            if Some(part) == field("condition") {
                let is_constant = self.has_specifier(node, &["constexpr"]);
                let form =
                    if node.kind() == "switch_statement" { Form::Value } else { Form::Condition };
                self.head(part, form, &if is_constant { place.alone() } else { place.clone() });
            } else if [field("initializer"), field("update")].contains(&Some(part)) {
                self.head(part, Form::Effect, place);
            } else if Some(part) == field("right") {
                self.initialiser(part, None, place);
            } else if Some(part) == field("declarator") {
                self.variables.extend(declared_name(part).map(|name| self.code(name)));
            } else {
                if !is_branch && Some(part) == field("body") {
                    let mut earlier =
                        std::iter::successors(part.prev_sibling(), Node::prev_sibling);
                    let head = earlier.find(|node| node.kind() != "comment");
                    head.into_iter().for_each(|head| self.count(head, BEFORE_LOOP_BODY, place));
                }
                self.visit(part, &Place { is_in_block: false, ..place.clone() });
            }
        }
    }

    /// What stands in the parentheses of a branch or a loop.
    fn head(&mut self, node: Node, form: Form, place: &Place) {
        match (node.kind(), &parts(node)[..]) {
            _ if !is_sound(node) => self.findings.unparsed.push(span(node)),
            ("declaration", _) => self.visit(node, place),
            ("init_statement" | "expression_statement", inner) => {
                inner.iter().for_each(|&part| self.head(part, Form::Effect, place));
            }
            ("condition_clause", inner) => {
                inner.iter().for_each(|&part| self.bare_head(part, form, place));
            }
            ("parenthesized_expression", &[inner]) => self.bare_head(inner, form, place),
            _ => self.bare_head(node, form, place),
        }
    }

    fn bare_head(&mut self, node: Node, form: Form, place: &Place) {
        match (node.kind(), form) {
            ("declaration" | "init_statement", _) => self.head(node, form, place),
            ("number_literal" | "true" | "false", _) => {}
            (_, Form::Condition) => self.condition(node, &self.enter(node, form, place)),
            _ => self.visit(node, &self.enter(node, form, place)),
        }
    }

    fn simple_statement(&mut self, node: Node, place: &Place) {
        if !is_sound(node) {
            return self.findings.unparsed.push(span(node));
        }
        let expansion = self.reading.macros.expansion(self.code(node));
        let has_literal =
            descendants(node).any(|part| part.kind() == "compound_literal_expression");
        let inner = match (node.kind(), &parts(node)[..], expansion) {
            (.., Expansion::Declaration) => place.alone(),
            (.., Expansion::Statements) if !place.is_in_block => place.alone(),
            // In C it lives as long as its block, so that must stay the same block.
            ("expression_statement", &[whole], _) if has_literal && !self.reading.is_cpp => {
                self.enter(whole, Form::Effect, place)
            }
            _ => self.enter(node, Form::Statement, place),
        };
        // The last statement of `({ ... })` gives its value, and cannot go.
        let may_go =
            expansion != Expansion::Declaration && (!place.is_settled || place.is_constant);
        self.statement(node, may_go, &inner);
    }
}

/// Whether a node's extent can be trusted. A macro's arguments need not be expressions.
fn is_sound(node: Node) -> bool {
    let mut waiting = vec![node];
    while let Some(node) = waiting.pop() {
        if node.is_error() || node.is_missing() {
            return false;
        }
        let is_closed =
            || node.children(&mut node.walk()).last().is_some_and(|last| !last.is_missing());
        if node.has_error()
            && !(["argument_list", "compound_statement"].contains(&node.kind()) && is_closed())
        {
            waiting.extend(node.children(&mut node.walk()));
        }
    }
    true
}

/// A declaration, and each declarator within it down to the name.
fn declarators(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(node), |node| match node.kind() {
        "parenthesized_declarator" | "reference_declarator" => parts(*node).pop(),
        "operator_cast" => None,
        _ => node.child_by_field_name("declarator"),
    })
}

fn declared_name(node: Node<'_>) -> Option<Node<'_>> {
    let is_name = |kind: &str| {
        ["identifier", "_name", "operator_cast", "template_function"]
            .iter()
            .any(|end| kind.ends_with(end))
    };
    declarators(node).last().filter(|name| is_name(name.kind()))
}

fn declares_pointer(node: Node) -> bool {
    declarators(node).any(|declarator| declarator.kind().ends_with("pointer_declarator"))
}
