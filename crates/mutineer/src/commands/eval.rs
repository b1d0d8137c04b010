use std::path::PathBuf;

use clap::{Args, ValueEnum};
use mutineer_class_models::ocl::Parser;
use mutineer_class_models::{Dialect, Failure, Model};
use mutineer_syntax::{Diagnostics, Severity, Source};
use serde_json::json;

use crate::exit::{Outcome, Stop};
use crate::inputs::{Files, go_on_unless_errors};
use crate::options::Common;
use crate::output::{print_data, print_json};
use crate::states::build_state;

/// Evaluate an OCL expression, and print its value and type
#[derive(Args)]
pub struct Eval {
    /// Such as "Set{1..3}->sum()"
    #[arg(allow_hyphen_values = true)]
    expression: String,
    /// A class model (.use), whose types and operations the expression may use
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// A script (.soil or .cmd) that builds the objects; several run in turn
    #[arg(long, value_name = "FILE")]
    state: Vec<PathBuf>,
    /// The language, where no model sets it [default: use]
    #[arg(long, conflicts_with = "model", ignore_case = true)]
    dialect: Option<Language>,
    /// Take a warning, such as one about unrelated types, for an error
    #[arg(long)]
    strict: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Language {
    /// As the USE tool: an error gives null
    Use,
    /// OCL 2.4: an error gives invalid
    Ocl,
}

impl Eval {
    pub fn execute(self, common: &Common) -> Result<Outcome, Stop> {
        let files = Files::read(self.model.as_slice())?;
        let model = match (files.class_model(), &self.model, self.dialect) {
            (Some(model), ..) => model.clone(),
            (None, Some(path), _) => {
                return Err(Stop::usage(
                    format!("{} is no class model", path.display()),
                    "OCL needs a .use file",
                ));
            }
            (None, None, Some(Language::Ocl)) => Model::empty(Dialect::Standard),
            (None, None, _) => Model::empty(Dialect::Use),
        };
        let mut session = build_state(Some(&model), &self.state, self.strict)?.session;
        let source = Source::new("<expression>", self.expression);
        let expression =
            Parser::whole(&source, session.model().schema().dialect)?.all(Parser::expression)?;
        let answer = session.query(&source, &expression).map_err(Failure::into_diagnostic)?;
        let mut warnings = Diagnostics::default();
        let severity = if self.strict { Severity::Error } else { Severity::Warning };
        warnings.extend(
            session.take_warnings().into_iter().map(|warning| warning.with_severity(severity)),
        );
        go_on_unless_errors(warnings)?;

        let (shown, schema) = (session.shown(&answer.value), session.model().schema());
        if common.json {
            print_json(
                &json!({ "value": shown.to_string(), "type": schema.type_text(&shown.ty()), "static_type": schema.type_text(&answer.ty) }),
            )?;
        } else {
            print_data(|out| writeln!(out, "{}", shown.with_type()))?;
        }
        Ok(Outcome::Done)
    }
}
