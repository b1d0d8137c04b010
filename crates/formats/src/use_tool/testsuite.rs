//! USE's `.testsuite` files: a set-up, and test cases with assertions and variations.

use mutineer_class_models::ocl::ast::{Command, Expr, Form, Name};
use mutineer_class_models::ocl::{Parsed, Parser, Token};
use mutineer_class_models::{
    Contract, Dialect, Failure, InvariantId, Limits, Model, Session, Type,
};
use mutineer_syntax::{Diagnostic, Diagnostics, Location, Source, Span};

pub struct TestSuite {
    source: Source,
    /// The file that `for model` names, and where it does so.
    pub model: (String, Span),
    setup: Vec<(Span, Step)>,
    pub cases: Vec<TestCase>,
}

pub struct TestCase {
    pub name: String,
    pub location: Location,
    steps: Vec<(Span, Step)>,
}

enum Step {
    Command(Command),
    Assert { claim: Claim, is_valid: bool, message: Option<String> },
    BeginVariation,
    EndVariation,
}

enum Claim {
    Expression(Expr),
    /// Those of a class, or all.
    Invariants(Option<Name>),
    Invariant(Name),
    Pre(Expr, Option<Name>),
    Post(Option<Name>),
}

impl TestSuite {
    pub fn read(source: &Source) -> Parsed<TestSuite> {
        let parser = &mut Parser::whole(source, Dialect::Use)?;
        parser.require("testsuite")?;
        parser.name()?;
        ["for", "model"].into_iter().try_for_each(|word| parser.require(word))?;
        let start = parser.advance();
        while parser.token() != Token::End
            && !parser.starts_line()
            && !matches!(parser.peek(0), "setup" | "testcase")
        {
            parser.advance();
        }
        let model = (
            source.slice(parser.since(start)).trim_matches(['"', '\'']).to_string(),
            parser.since(start),
        );
        let setup = if parser.eat("setup") { steps(parser)? } else { Vec::new() };
        let mut cases = Vec::new();
        while parser.token() != Token::End {
            parser.require("testcase")?;
            let name = parser.name()?;
            cases.push(TestCase {
                name: name.text.to_string(),
                location: source.at(name.span),
                steps: steps(parser)?,
            });
        }
        Ok(TestSuite { source: source.clone(), model, setup, cases })
    }

    /// Runs the set-up and a case. A step that does not compile makes it invalid; any other
    /// failure is the test's.
    pub fn run(
        &self,
        case: &TestCase,
        model: &Model,
        limits: Limits,
        warnings: &mut Diagnostics,
    ) -> Result<(), Failure> {
        let (mut session, mut variations) = (Session::new(model.clone()), Vec::new());
        session.is_outside = true;
        session.set_limits(limits);
        let outcome =
            self.setup.iter().chain(&case.steps).try_for_each(|(span, step)| match step {
                Step::Command(command) => session.execute(&self.source, command),
                Step::BeginVariation => {
                    variations.push(session.state().mark());
                    Ok(())
                }
                Step::EndVariation => {
                    variations.pop().into_iter().for_each(|mark| session.roll_back(mark));
                    Ok(())
                }
                Step::Assert { claim, is_valid, message } => {
                    let objections = self.objections(claim, *span, &mut session)?;
                    if objections.is_empty() == *is_valid {
                        return Ok(());
                    }
                    let (expected, seen) =
                        if *is_valid { ("valid", "invalid") } else { ("invalid", "valid") };
                    let failure = self
                        .source
                        .error(*span, format!("expected `{expected}`, but saw `{seen}`"));
                    let reasons = objections.into_iter().flat_map(|objection| {
                        [vec![objection.message.clone()], objection.notes.clone()].concat()
                    });
                    Err(Failure::Refused(failure.notes(message.iter().cloned().chain(reasons))))
                }
            });
        warnings.extend(session.take_warnings());
        outcome.map_err(|mut failure| {
            if let Failure::Refused(diagnostic) = &mut failure {
                diagnostic.message =
                    format!("test \"{}\" fails: {}", case.name, diagnostic.message);
            }
            failure
        })
    }

    /// Why a claim is not valid; nothing if it is.
    fn objections(
        &self,
        claim: &Claim,
        span: Span,
        session: &mut Session,
    ) -> Result<Vec<Diagnostic>, Failure> {
        let (source, model) = (&self.source, session.model().clone());
        let schema = model.schema();
        let invariants: Vec<InvariantId> = match claim {
            Claim::Invariants(None) => schema.invariant_ids().collect(),
            Claim::Invariants(Some(name)) => {
                let class = schema.class_named(schema.root(), source, name)?;
                schema
                    .invariant_ids()
                    .filter(|&id| schema.inherits(class, schema[id].class))
                    .collect()
            }
            Claim::Invariant(name) => vec![schema.invariant_named(source, name)?],
            Claim::Expression(expression) => {
                let answer = session.query(source, expression)?;
                if !schema.conforms(&answer.ty, &Type::Boolean) {
                    return Err(source
                        .error(expression.span, "an assertion needs a Boolean")
                        .hint("compare it with the value that you expect")
                        .into());
                }
                return Ok(Vec::from_iter((!answer.value.is_true()).then(|| {
                    Diagnostic::error(format!("it is {}", session.shown(&answer.value)))
                })));
            }
            Claim::Pre(call, name) => {
                return refusals(session.test_contract(source, Contract::Pre(call, name.as_ref())));
            }
            Claim::Post(name) => {
                return refusals(
                    session.test_contract(source, Contract::Post(span, name.as_ref())),
                );
            }
        };
        Ok(session
            .check_invariants(&invariants)?
            .invariants
            .into_iter()
            .map(|violation| violation.diagnostic)
            .collect())
    }
}

fn refusals(outcome: Result<(), Failure>) -> Result<Vec<Diagnostic>, Failure> {
    match outcome {
        Err(Failure::Refused(refusal)) => Ok(vec![refusal]),
        other => other.map(|()| Vec::new()),
    }
}

/// Steps up to `end`.
fn steps(parser: &mut Parser) -> Parsed<Vec<(Span, Step)>> {
    let (mut steps, mut open) = (Vec::new(), 0);
    while !(open == 0 && parser.eat("end")) {
        let start = parser.span();
        let step = match parser.peek(0) {
            "!" => Step::Command(parser.after(Parser::command)?),
            "assert" => parser.after(assertion)?,
            "beginVariation" => parser.after(|_| Ok(Step::BeginVariation))?,
            "endVariation" if open > 0 => parser.after(|_| Ok(Step::EndVariation))?,
            _ => {
                return Err(parser
                    .expected(if open > 0 { "a step or `endVariation`" } else { "a step or `end`" })
                    .hint("a step starts with `!`, `assert` or `beginVariation`"));
            }
        };
        open += i32::from(matches!(step, Step::BeginVariation))
            - i32::from(matches!(step, Step::EndVariation));
        steps.push((parser.since(start), step));
    }
    Ok(steps)
}

fn assertion(parser: &mut Parser) -> Parsed<Step> {
    let is_valid = !parser.eat("invalid") && parser.require("valid").map(|()| true)?;
    let name_on_this_line = |parser: &mut Parser| {
        (parser.is_word(0) && !parser.starts_line() && !parser.at("end"))
            .then(|| parser.name())
            .transpose()
    };
    let claim = match parser.peek(0) {
        "invs" => Claim::Invariants(parser.after(name_on_this_line)?),
        "post" => Claim::Post(parser.after(name_on_this_line)?),
        "pre" => Claim::Pre(
            parser.after(Parser::call)?,
            parser.eat("::").then(|| parser.name()).transpose()?,
        ),
        _ => match (parser.eat("inv"), parser.expression()?) {
            (_, Expr { form: Form::EnumLiteral(Some(class), name), span, .. }) => {
                Claim::Invariant(Name {
                    text: format!("{}::{}", class.text, name.text).into(),
                    span,
                })
            }
            (true, other) => {
                return Err(parser
                    .source
                    .error(other.span, "expected an invariant's name")
                    .hint("write `Class::name`"));
            }
            (false, expression) => Claim::Expression(expression),
        },
    };
    Ok(Step::Assert {
        claim,
        is_valid,
        message: parser.eat(",").then(|| parser.text(Token::String)).transpose()?,
    })
}
