//! Where each operator applies in Python, and which lines must run for a mutant to matter.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use mutineer_syntax::Span;
use tree_sitter::Node;

use crate::CodeFile;
use crate::mutation::{Candidate, Scope};
use crate::operators::{COMPARISONS, Kind, assignment_swaps, neighbours, swaps};
use crate::tree::{MOST_DEPTH, descendants, parse, parts, spaced_edit, span, without_parentheses};

const ARITHMETIC: [&str; 7] = ["+", "-", "*", "/", "//", "%", "**"];
const NUMBERS: [&str; 2] = ["integer", "float"];
const NOT_NUMBERS: [&str; 10] = [
    "string",
    "concatenated_string",
    "list",
    "tuple",
    "set",
    "dictionary",
    "list_comprehension",
    "none",
    "true",
    "false",
];
const LEFT_ALONE: [&str; 7] = [
    "type",
    "type_parameter",
    "type_alias_statement",
    "case_pattern",
    "assert_statement",
    "format_specifier",
    "future_import_statement",
];

#[derive(Clone)]
pub(super) struct Reach {
    /// If none of these runs, the mutant does nothing.
    pub lines: RangeInclusive<usize>,
    /// The outermost function around it, if swapping that function's code can plant it.
    pub function: Option<Arc<Function>>,
}

pub(super) struct Function {
    /// With its decorators.
    pub span: Span,
    /// The classes and other blocks around it, each as its line and a heading that can stand there.
    pub around: Vec<(usize, String)>,
}

#[derive(Clone)]
struct Place<'a> {
    scope: Arc<Scope>,
    /// The classes and functions around it, each followed by a dot.
    prefix: Arc<str>,
    reach: Reach,
    around: Arc<Vec<(usize, String)>>,
    variables: Arc<HashSet<&'a str>>,
    depth: usize,
}

struct Walk<'a> {
    number: usize,
    file: &'a CodeFile,
    /// The names that some function declares `nonlocal`; they must stay bound.
    nonlocals: HashSet<&'a str>,
    found: Vec<(Candidate, Reach)>,
    unparsed: Vec<Span>,
}

/// The mutants, and the regions that could not be parsed.
pub(super) fn find(number: usize, file: &CodeFile) -> (Vec<(Candidate, Reach)>, Vec<Span>) {
    let tree = parse(tree_sitter_python::LANGUAGE, file.text());
    let statements =
        descendants(tree.root_node()).filter(|node| node.kind() == "nonlocal_statement");
    let nonlocals = statements.flat_map(parts).map(|name| file.source.slice(span(name))).collect();
    let mut walk = Walk { number, file, nonlocals, found: Vec::new(), unparsed: Vec::new() };
    let place = Place {
        scope: Arc::new(Scope { name: String::new(), span: (0..file.text().len()).into() }),
        prefix: "".into(),
        reach: Reach { lines: 0..=usize::MAX, function: None },
        around: Arc::default(),
        variables: Arc::default(),
        depth: 0,
    };
    walk.visit(tree.root_node(), &place);
    (walk.found, walk.unparsed)
}

impl<'a> Walk<'a> {
    fn code(&self, node: Node) -> &'a str {
        self.file.source.slice(span(node))
    }

    fn offer(&mut self, kind: Kind, site: Node, old: Span, new: &str, place: &Place) {
        let (edit, scope) = (spaced_edit(self.file.text(), old, new), place.scope.clone());
        self.found.push((
            Candidate { file: self.number, scope, site: span(site), kind, edit },
            place.reach.clone(),
        ));
    }

    fn visit(&mut self, node: Node, outer: &Place<'a>) {
        let mut place = Place { depth: outer.depth + 1, ..outer.clone() };
        let block = parts(node).into_iter().find(|part| part.kind() == "block");
        let is_statement = node.kind().ends_with("_statement") || node.kind() == "decorator";
        if node.is_error()
            || place.depth > MOST_DEPTH
            || (is_statement && block.is_none() && node.has_error())
        {
            return self.unparsed.push(span(node));
        }
        if is_statement || block.is_some() {
            let colon = node.children(&mut node.walk()).filter(|part| part.kind() == ":").last();
            let head = span(node).to(span(colon.filter(|_| block.is_some()).unwrap_or(node)));
            place.reach.lines = self.file.lines(head);
        }
        let (field, place) = (|name| node.child_by_field_name(name), &place);
        match node.kind() {
            kind if LEFT_ALONE.contains(&kind) => {}
            "decorated_definition" => {
                let decorators = parts(node).into_iter().filter(|part| part.kind() == "decorator");
                decorators.for_each(|decorator| self.visit(decorator, place));
                match field("definition") {
                    Some(inner) if inner.kind() == "function_definition" => {
                        self.function(inner, node, place)
                    }
                    inner => inner.into_iter().for_each(|inner| self.visit(inner, place)),
                }
            }
            "function_definition" => self.function(node, node, place),
            "if_statement" if field("condition").is_some_and(|test| self.is_never_tested(test)) => {
            }
            _ if block.is_some() => self.compound(node, place),
            "return_statement" if node.named_child_count() > 0 => self.returned(node, place),
            "expression_statement"
            | "return_statement"
            | "raise_statement"
            | "delete_statement"
            | "break_statement"
            | "continue_statement" => self.simple_statement(node, place),
            _ => self.expression(node, place),
        }
    }

    fn visit_parts(&mut self, node: Node, place: &Place<'a>) {
        parts(node).into_iter().for_each(|part| self.operand(node, part, place));
    }

    fn is_never_tested(&self, condition: Node) -> bool {
        let code = self.code(condition);
        code.ends_with("TYPE_CHECKING") || code.starts_with("__name__") && code.contains("__main__")
    }

    fn compound(&mut self, node: Node, outer: &Place<'a>) {
        let line = self.file.line(span(node).start);
        let text = self.file.source.line(line).text;
        let indent = &text[..text.len() - text.trim_start_matches([' ', '\t']).len()];
        let class = node.child_by_field_name("name").filter(|_| node.kind() == "class_definition");
        let heading = class.map_or("if 1:".into(), |name| format!("class {}:", self.code(name)));
        let mut inner = outer.clone();
        Arc::make_mut(&mut inner.around).push((line, format!("{indent}{heading}")));
        if let Some(name) = class {
            inner.prefix = format!("{}{}.", outer.prefix, self.code(name)).into();
        }
        for part in parts(node) {
            match part.kind() {
                "block" => self.visit(part, &inner),
                _ if Some(part) == node.child_by_field_name("condition") => {
                    self.condition(part, outer)
                }
                _ => self.visit(part, outer),
            }
        }
    }

    fn function(&mut self, node: Node, decorated: Node, outer: &Place<'a>) {
        let field = |name| node.child_by_field_name(name);
        let (Some(name), Some(parameters), Some(body)) =
            (field("name"), field("parameters"), field("body"))
        else {
            return self.unparsed.push(span(node));
        };
        let name = format!("{}{}", outer.prefix, self.code(name));
        let mut place = Place { prefix: format!("{name}.").into(), ..outer.clone() };
        place.scope = Arc::new(Scope { name, span: span(decorated) });
        // Default values are worked out where the function is defined.
        place.reach.lines = self.file.lines(span(decorated).to(span(parameters)));
        self.visit(parameters, &place);

        let targets =
            descendants(body).filter(|part| ["assignment", "for_statement"].contains(&part.kind()));
        let bound = targets.filter_map(|statement| statement.child_by_field_name("left"));
        let names = bound
            .chain([parameters])
            .flat_map(descendants)
            .filter(|part| part.kind() == "identifier");
        Arc::make_mut(&mut place.variables).extend(names.map(|name| self.code(name)));
        if outer.scope.name.is_empty() {
            let around = outer.around.to_vec();
            place.reach.function = Some(Arc::new(Function { span: span(decorated), around }));
        }
        // A compiler such as Numba reads the function, and none of its lines is ever seen to run.
        let decorators = &self.file.text()[decorated.start_byte()..node.start_byte()];
        let (first, is_compiled) =
            (self.found.len(), ["jit", "vectorize"].iter().any(|word| decorators.contains(word)));
        self.visit(body, &place);
        for (_, reach) in self.found[first..].iter_mut().filter(|_| is_compiled) {
            *reach = Reach { lines: place.reach.lines.clone(), function: None };
        }
    }

    fn simple_statement(&mut self, node: Node, place: &Place<'a>) {
        let inner = parts(node).first().copied();
        let target = inner
            .and_then(|inner| inner.child_by_field_name("left"))
            .filter(|_| node.kind() == "expression_statement");
        let is_nonlocal = target.is_some_and(|target| {
            descendants(target).any(|name| self.nonlocals.contains(self.code(name)))
        });
        let may_go = match inner.map(|inner| (inner.kind(), inner)) {
            Some(("string" | "concatenated_string" | "ellipsis", _))
                if node.kind() == "expression_statement" =>
            {
                return;
            }
            // Outside functions this is a declaration, and its loss only breaks the import.
            Some(("assignment", inner)) => {
                let is_declaration = place.scope.name.is_empty()
                    && target.is_some_and(|name| name.kind() == "identifier");
                inner.child_by_field_name("right").is_some() && !is_declaration && !is_nonlocal
            }
            _ => true,
        };
        if may_go {
            let mut place = place.clone();
            // The last `yield` makes a function a generator, whether or not it runs.
            if descendants(node).any(|part| part.kind() == "yield") {
                place.reach = Reach { lines: self.file.lines(place.scope.span), function: None };
            }
            self.replace_lines(Kind::Sdl, node, node, "pass", &place);
        }
        self.visit_parts(node, place);
    }

    /// The lines after it keep their numbers.
    fn replace_lines(&mut self, kind: Kind, statement: Node, old: Node, new: &str, place: &Place) {
        let rest = self.file.text()[old.end_byte()..].trim_start_matches([' ', '\t']);
        let ends = self.code(old).replace(|c| !['\r', '\n'].contains(&c), "");
        let ends = if rest.starts_with([';', '#', '\\']) { "" } else { &ends };
        self.offer(kind, statement, span(old), &format!("{new}{ends}"), place);
    }

    fn returned(&mut self, statement: Node, place: &Place<'a>) {
        let Some(&value) = parts(statement).first() else { return };
        let has_yield = descendants(value).any(|part| part.kind() == "yield");
        if value.kind() != "none" && !has_yield {
            self.replace_lines(Kind::Ret, statement, value, "None", place);
        }
        self.operand(statement, value, place);
    }

    fn condition(&mut self, node: Node, place: &Place<'a>) {
        match without_parentheses(node).kind() {
            "true" | "integer" => return,
            // Other operators already negate these.
            "comparison_operator" | "not_operator" => {}
            "boolean_operator" | "conditional_expression" | "named_expression" | "lambda"
                if node.kind() != "parenthesized_expression" =>
            {
                self.offer(
                    Kind::Uoi,
                    node,
                    span(node),
                    &format!("not ({})", self.code(node)),
                    place,
                );
            }
            _ => {
                self.offer(Kind::Uoi, node, span(node), &format!("not {}", self.code(node)), place)
            }
        }
        self.visit(node, place);
    }

    fn expression(&mut self, node: Node, place: &Place<'a>) {
        let field = |name| node.child_by_field_name(name);
        match (node.kind(), &parts(node)[..], field("operator")) {
            ("binary_operator" | "boolean_operator", &[left, right], Some(token)) => {
                if let Some((kind, others)) = swaps(self.code(token), &ARITHMETIC)
                    .filter(|(kind, _)| *kind == Kind::Lcr || !self.is_no_number(node))
                {
                    others
                        .into_iter()
                        .for_each(|other| self.offer(kind, node, span(token), other, place));
                    if kind == Kind::Aor {
                        [left, right].into_iter().for_each(|side| self.variable(node, side, place));
                    }
                }
            }
            ("augmented_assignment", &[_, right], Some(token)) => {
                let mut others = assignment_swaps(self.code(token), &ARITHMETIC);
                others.retain(|other| other == "=" || !self.is_no_number(right));
                others
                    .iter()
                    .for_each(|other| self.offer(Kind::Asg, node, span(token), other, place));
            }
            ("comparison_operator", sides, _) => self.comparison(node, sides, place),
            ("not_operator", &[argument], _) => {
                let is_joined =
                    !self.file.text()[node.start_byte()..argument.start_byte()].contains('\n');
                let word = Span {
                    end: if is_joined { span(argument).start } else { span(node).start + 3 },
                    ..span(node)
                };
                self.offer(Kind::Uoi, node, word, "", place);
            }
            ("conditional_expression", &[then, condition, otherwise], _) => {
                self.condition(condition, place);
                return [then, otherwise]
                    .into_iter()
                    .for_each(|arm| self.operand(node, arm, place));
            }
            ("if_clause", &[condition], _) => return self.condition(condition, place),
            ("integer" | "float" | "true" | "false", ..) => return self.operand(node, node, place),
            // Before Python 3.12, what a field may hold depends on the quotes around it.
            ("interpolation", ..) if self.code(node).contains(['=', '!', ':', '\n']) => {
                return field("expression")
                    .filter(|_| !self.code(node).contains('='))
                    .into_iter()
                    .for_each(|inner| self.in_field(inner, place));
            }
            ("interpolation", &[inner], _) => return self.in_field(inner, place),
            _ => {}
        }
        self.visit_parts(node, place);
    }

    /// In a formatted string, `!` starts a conversion.
    fn in_field(&mut self, node: Node, place: &Place<'a>) {
        let first = self.found.len();
        self.visit(node, place);
        let inner = self.found.split_off(first);
        self.found.extend(inner.into_iter().filter(|(candidate, _)| candidate.kind != Kind::Ror));
    }

    fn comparison(&mut self, node: Node, sides: &[Node], place: &Place) {
        let tokens: Vec<_> = node.children_by_field_name("operators", &mut node.walk()).collect();
        let mut numbers = Vec::new();
        for (&token, pair) in tokens.iter().zip(sides.windows(2)) {
            let is_number = |side: &Node| {
                NUMBERS.contains(&side.kind()) || self.code(*side).starts_with("len(")
            };
            let is_ordered = !["==", "!="].contains(&token.kind()) || pair.iter().any(is_number);
            let others: &[&str] = match token.kind() {
                "is" => &["is not"],
                "is not" => &["is"],
                "in" => &["not in"],
                "not in" => &["in"],
                _ if is_ordered => &COMPARISONS,
                _ => &["==", "!="],
            };
            for other in others.iter().filter(|other| **other != token.kind()) {
                self.offer(Kind::Ror, node, span(token), other, place);
            }
            if others.len() > 2 && !pair.iter().any(|&side| self.is_no_number(side)) {
                numbers.extend_from_slice(pair);
            }
        }
        numbers.dedup();
        numbers.into_iter().for_each(|side| self.variable(node, side, place));
    }

    /// As far as a literal in a sum or a product tells.
    fn is_no_number(&self, node: Node) -> bool {
        let mut waiting = vec![node];
        while let Some(node) = waiting.pop().map(without_parentheses) {
            match node.kind() {
                "binary_operator" => waiting.extend(parts(node)),
                kind if NOT_NUMBERS.contains(&kind) => return true,
                _ => {}
            }
        }
        false
    }

    fn variable(&mut self, site: Node, node: Node, place: &Place) {
        let name = self.code(node);
        if node.kind() == "identifier" && place.variables.contains(name) && name != "self" {
            self.offer(Kind::Uoi, site, span(node), &format!("-{name}"), place);
            self.offer(Kind::Abs, site, span(node), &format!("abs({name})"), place);
        }
    }

    /// A literal is shown in the expression around it, if that is short enough to read.
    fn operand(&mut self, around: Node, node: Node, place: &Place<'a>) {
        let others = match node.kind() {
            "integer" | "float" => neighbours(self.code(node)),
            "true" => vec!["False".into()],
            "false" => vec!["True".into()],
            _ => return self.visit(node, place),
        };
        let site = if around.byte_range().len() > 200 || self.code(around).contains('\n') {
            node
        } else {
            around
        };
        others.iter().for_each(|other| self.offer(Kind::Con, site, span(node), other, place));
    }
}
