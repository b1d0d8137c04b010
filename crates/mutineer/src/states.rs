//! Builds an object state by running scripts.

use std::path::PathBuf;

use mutineer_class_models::Model;
use mutineer_formats::use_tool::Script;
use mutineer_subjects::{FileKind, TestFormat};
use mutineer_syntax::Diagnostic;

use crate::exit::Stop;
use crate::files::{Disk, read_source};
use crate::inputs::go_on_unless_errors;

/// The script has run them all, one after the other.
pub fn run_scripts(model: Option<&Model>, paths: &[PathBuf]) -> Script<'static> {
    let mut script = Script::new(model, &Disk);
    for path in paths {
        let source = match FileKind::of(path) {
            Ok(FileKind::Tests(TestFormat::Script | TestFormat::Recording)) => read_source(path),
            _ => Err(Diagnostic::error(format!("{} is no script", path.display()))
                .hint("a state is built by a .soil, .cmd or .in file")),
        };
        if let Some(source) = script.transcript.problems.keep(source) {
            script.run(&source);
        }
    }
    script.finish();
    script
}

/// The same, for a command that needs only the state: what was refused on the way is a warning, unless `is_strict`.
pub fn build_state(
    model: Option<&Model>,
    paths: &[PathBuf],
    is_strict: bool,
) -> Result<Script<'static>, Stop> {
    let mut script = run_scripts(model, paths);
    go_on_unless_errors(std::mem::take(&mut script.transcript.problems))?;
    let findings = std::mem::take(&mut script.transcript.findings);
    go_on_unless_errors(if is_strict { findings } else { findings.into_warnings() })?;
    Ok(script)
}
