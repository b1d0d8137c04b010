use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::Cli;
use crate::exit::{Outcome, Stop};
use crate::output::print_data;

/// Print the script that completes commands and options in a shell
#[derive(Args)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn execute(self) -> Result<Outcome, Stop> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "mutineer", &mut script);
        print_data(|out| out.write_all(&script))?;
        Ok(Outcome::Done)
    }
}
