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
use crate::states::Built;

/// Evaluate an OCL expression, and print its value and type
#[derive(Args)]
pub struct Eval {
    /// Such as "Set{1..3}->sum()"
    #[arg(allow_hyphen_values = true)]
    expression: String,
    /// A class model, whose types and operations the expression may use; again for a further
    /// .ecore, .ocl or .invs file
    #[arg(long, value_name = "FILE")]
    model: Vec<PathBuf>,
    /// The objects: an XMI file, or a script (.soil or .cmd); further scripts run in turn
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
        let files = Files::read(&self.model)?;
        let model = match (files.class_model(), self.model.first(), self.dialect) {
            (Some(model), ..) => Some(model.clone()),
            (None, Some(path), _) => {
                return Err(Stop::usage(
                    format!("{} is no class model", path.display()),
                    "OCL needs classes, and this holds a state machine",
                ));
            }
            (None, None, Some(Language::Ocl)) => Some(Model::empty(Dialect::Standard)),
            (None, None, _) => None,
        };
        let mut session = Built::sound(model.as_ref(), &self.state, self.strict)?.script.session;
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
