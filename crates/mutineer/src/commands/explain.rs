use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use clap::Args;
use mutineer_analysis::Operator;
use serde_json::json;

use crate::exit::{Outcome, Stop};
use crate::options::Common;
use crate::output::{print, print_json};

/// Describe the operators, the kinds of fault that are planted
#[derive(Args)]
pub struct Explain {
    /// One operator [default: all]
    operator: Option<String>,
}

impl Explain {
    pub fn execute(self, common: &Common) -> Result<Outcome, Stop> {
        let all =
            [&mutineer_subjects::operators()[..], &mutineer_source_mutation::OPERATORS].concat();
        let chosen = match &self.operator {
            Some(name) => std::slice::from_ref(&all[Operator::find(&all, name)?]),
            None => &all[..],
        };
        if common.json {
            print_json(&json!({ "operators": chosen }))?;
        } else {
            print(|out| chosen.iter().try_for_each(|operator| describe(out, operator)))?;
        }
        Ok(Outcome::Done)
    }
}

fn describe(out: &mut dyn Write, operator: &Operator) -> io::Result<()> {
    let Operator { name, summary, rule, to_kill, before, after } = operator;
    let bold = Style::new().bold();
    writeln!(out, "{bold}{name}{bold:#}: {summary}\n  {rule}")?;
    for (sign, colour, text) in [('-', AnsiColor::Red, before), ('+', AnsiColor::Green, after)] {
        let style = colour.on_default();
        text.lines().try_for_each(|line| writeln!(out, "    {style}{sign} {line}{style:#}"))?;
    }
    writeln!(out, "  To kill it: {to_kill}\n")
}
