//! Builds an object state from a file of objects, from scripts, or from both.

use std::path::PathBuf;

use mutineer_class_models::{Model, Session};
use mutineer_formats::use_tool::Script;
use mutineer_formats::xmi::{self, Documents};
use mutineer_subjects::{FileKind, TestFormat, metamodel};
use mutineer_syntax::{Diagnostic, Diagnostics, Source};

use crate::exit::Stop;
use crate::files::{Disk, kind_of, read_source};
use crate::inputs::go_on_unless_errors;

pub struct Built {
    /// It has run all the scripts, one after the other.
    pub script: Script<'static>,
    pub documents: Documents,
    /// False if the objects could not be read.
    pub has_state: bool,
}

impl Built {
    pub fn of(model: Option<&Model>, paths: &[PathBuf]) -> Built {
        let mut built = Built {
            script: Script::new(model, &Disk),
            documents: Documents::default(),
            has_state: true,
        };
        for (index, path) in paths.iter().enumerate() {
            let refusal = |problem: &str, hint: &str| {
                Err(Diagnostic::error(format!("{} {problem}", path.display())).hint(hint))
            };
            let kind = kind_of(path);
            let source = match kind {
                Ok(FileKind::Tests(TestFormat::Objects)) if index > 0 => refusal(
                    "would replace the objects so far",
                    "give one XMI file, before any script; `mutineer test` checks several",
                ),
                Ok(FileKind::Tests(format)) if format.builds_state() => read_source(path),
                _ => refusal(
                    "is no script, and holds no objects",
                    "a state comes from a .soil, .cmd, .in, .xmi or .model file",
                ),
            };
            match (built.script.transcript.problems.keep(source), kind) {
                (Some(source), Ok(FileKind::Tests(TestFormat::Objects))) => {
                    built.has_state = built.load(model, source).is_some()
                }
                (Some(source), _) if built.has_state => built.script.run(&source),
                _ => built.has_state = false,
            }
        }
        built.script.finish();
        built
    }

    fn load(&mut self, model: Option<&Model>, source: Source) -> Option<()> {
        let mut found = Diagnostics::default();
        let model = model.cloned().or_else(|| metamodel(&source, &Disk, &mut found));
        let loaded = model
            .and_then(|model| Some((xmi::read(model.schema(), source, &Disk, &mut found)?, model)));
        let done = loaded.map(|((state, documents), model)| {
            (self.script, self.documents) = (Script::new(Some(&model), &Disk), documents);
            self.script.session = Session::with_state(model, state);
        });
        self.script.transcript.problems.extend(found);
        done
    }

    /// For a command that needs only the state: what was refused on the way is a warning, unless `is_strict`.
    pub fn sound(model: Option<&Model>, paths: &[PathBuf], is_strict: bool) -> Result<Built, Stop> {
        let mut built = Built::of(model, paths);
        go_on_unless_errors(std::mem::take(&mut built.script.transcript.problems))?;
        let findings = std::mem::take(&mut built.script.transcript.findings);
        go_on_unless_errors(if is_strict { findings } else { findings.into_warnings() })
            .map(|()| built)
    }
}
