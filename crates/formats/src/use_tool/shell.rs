//! The commands of USE's shell that are not OCL: files, checks, flags, information and undo.

use mutineer_class_models::ocl::ast::Name;
use mutineer_class_models::{Failure, InvariantId, Mark, Session, Step};
use mutineer_syntax::names::nearest;
use mutineer_syntax::wording::{counted, grouped, listed};
use mutineer_syntax::{Diagnostic, Diagnostics, Snippet, Source};

use super::constraints::read_invariants;
use super::read_model;
use super::script::{Response, Script};

const COMMANDS: [&str; 9] =
    ["check", "constraints", "exit", "info", "open", "quit", "read", "reset", "undo"];
const NOT_RUN: [&str; 14] = [
    "gen",
    "genvcg",
    "genmm",
    "genmonitor",
    "redo",
    "reopen",
    "step",
    "delay",
    "net",
    "help",
    "plugins",
    "coverage",
    "statemachines",
    "reload",
];
const MAX_SCRIPT_DEPTH: usize = 64;
const MAX_FILES_OPENED: usize = 100_000;

fn words(mut text: Snippet) -> Vec<Snippet> {
    let next = || {
        let word;
        (word, text) = text.split_while(|c| !c.is_whitespace());
        (!word.is_empty()).then_some(word)
    };
    std::iter::from_fn(next).collect()
}

impl Script<'_> {
    pub(super) fn shell_command(
        &mut self,
        source: &Source,
        line: Snippet,
    ) -> Result<Response, Diagnostic> {
        let line = line.split_once(" --").map_or(line, |(command, _)| command);
        let (command, rest) = line.split_while(|c| c.is_alphanumeric());
        let (option, arguments) = rest.split_while(|c| !c.is_whitespace());
        let error =
            |message: String, hint: &str| Err(source.error(line.span(), message).hint(hint));
        match (command.text, option.text.trim_start_matches('-')) {
            ("open" | "read" | "readq", "q") => self.open_file(source, arguments)?,
            ("open" | "read" | "readq", _) => self.open_file(source, rest)?,
            ("check", _) => return self.check(source, rest),
            ("constraints" | "gen", "load") => self.load(source, arguments)?,
            ("constraints" | "gen", "unload") => self.unload(source, arguments)?,
            ("constraints" | "gen", "flags") => self.set_flags(source, arguments)?,
            ("constraints" | "gen", "loaded") => {
                return Ok(Response::Answer(listed(
                    self.loaded.iter().map(|(_, name, _)| name),
                    usize::MAX,
                )));
            }
            ("info", _) if let Some(text) = self.information(option.text, arguments.text) => {
                return Ok(Response::Answer(text));
            }
            ("info", _) => {
                return error(
                    format!("there is no information on `{}`", rest.text),
                    "ask for `vars`, `opstack`, `state`, `model` or `class NAME`",
                );
            }
            ("reset", "") => self.reset(source, line),
            ("undo", "") if self.session.undo() => self.record(source, line, |_| Step::Undo),
            ("undo", "") => {
                return Ok(Response::Refused(
                    source.error(line.span(), "there is nothing to undo"),
                ));
            }
            ("exit" | "quit" | "q", "") => self.has_ended = true,
            // It leaves the prompt at which USE waits after a failed condition.
            ("c", "") => {}
            ("gen", _) => {
                return error(
                    format!("`gen {}` is not run", option.text),
                    "it belongs to USE's ASSL generator; run it there, and save the state as a script",
                );
            }
            (word, _) if NOT_RUN.contains(&word) => {
                return error(
                    format!("USE's command `{word}` is not run"),
                    "remove it, or make it a comment with `--`",
                );
            }
            ("end" | "else" | "for" | "if" | "while", _) => {
                return error(
                    format!("`{}` is no command", command.text),
                    "a statement of several lines starts with a line `\\` and ends with a line `.`",
                );
            }
            (word, _) => {
                let hint = format!(
                    "a statement starts with `!` and a query with `?`; or did you mean `{}`?",
                    nearest(word, COMMANDS).unwrap_or_default()
                );
                return error(
                    format!("`{}` is no command", line.text.chars().take(40).collect::<String>()),
                    &hint,
                );
            }
        }
        Ok(Response::Done)
    }

    fn reset(&mut self, source: &Source, line: Snippet) {
        self.session.roll_back(Mark::default());
        self.record(source, line, |_| Step::Reset);
    }

    fn resolve(&mut self, source: &Source, path: Snippet) -> Result<Source, Diagnostic> {
        self.files_opened += 1;
        if self.files_opened > MAX_FILES_OPENED {
            self.has_ended = true;
            return Err(source
                .error(
                    path.span(),
                    format!("more than {} files are opened", grouped(MAX_FILES_OPENED)),
                )
                .hint("that is the limit"));
        }
        self.resolver
            .open(source, path.text.trim_matches(['"', '\'']))
            .map_err(|error| error.at(source.at(path.span())))
    }

    fn open_file(&mut self, source: &Source, path: Snippet) -> Result<(), Diagnostic> {
        let file = self.resolve(source, path)?;
        let name = file.name().to_lowercase();
        if name.ends_with(".invs") {
            return self.load(source, path);
        }
        if name.ends_with(".testsuite") {
            return Err(source
                .error(path.span(), "a script cannot open a test suite")
                .hint("run it with `mutineer test`"));
        }
        if name.ends_with(".use") && self.steps.is_some() {
            self.reset(source, path);
            return Ok(());
        }
        if name.ends_with(".use") {
            let model = read_model(&file, self.resolver, &mut self.transcript.problems);
            self.has_ended = model.is_none();
            let model = model.ok_or_else(|| {
                source.error(path.span(), "this model has errors, so the script ends here")
            })?;
            let is_outside =
                std::mem::replace(&mut self.session, Session::new(model.clone())).is_outside;
            (self.session.is_outside, self.base, self.loaded) = (is_outside, model, Vec::new());
            return Ok(());
        }
        if self.open.len() > MAX_SCRIPT_DEPTH
            || self.open.iter().any(|open| open.name() == file.name())
        {
            let hint = format!(
                "a script must not open itself, and scripts nest {MAX_SCRIPT_DEPTH} deep at most"
            );
            return Err(source
                .error(path.span(), format!("{} cannot be opened from here", file.name()))
                .hint(hint));
        }
        self.run(&file);
        Ok(())
    }

    /// The invariants named among `words`, which may hold options too.
    fn named_invariants(
        &self,
        source: &Source,
        words: &[Snippet],
    ) -> Result<Vec<InvariantId>, Diagnostic> {
        let schema = self.session.model().schema();
        let names = words.iter().filter(|word| !word.text.starts_with(['-', '+']));
        names
            .map(|word| {
                schema.invariant_named(source, &Name { text: word.text.into(), span: word.span() })
            })
            .collect()
    }

    fn check(&mut self, source: &Source, arguments: Snippet) -> Result<Response, Diagnostic> {
        let named = self.named_invariants(source, &words(arguments))?;
        self.record_check(source, arguments, &named)?;
        let mut findings = self.session.check().map_err(Failure::into_diagnostic)?;
        if !named.is_empty() {
            findings.invariants =
                self.session.check_invariants(&named).map_err(Failure::into_diagnostic)?.invariants;
        }
        Ok(Response::Checked(findings))
    }

    /// `+d` switches invariants off, `+n` negates them, and `-d` and `-n` take that back.
    fn set_flags(&mut self, source: &Source, arguments: Snippet) -> Result<(), Diagnostic> {
        let words = words(arguments);
        let mut named = self.named_invariants(source, &words)?;
        if named.is_empty() {
            named.extend(self.session.model().schema().invariant_ids());
        }
        for flag in words.iter().filter(|word| word.text.starts_with(['-', '+'])) {
            let flagged = match &flag.text[1..] {
                "d" => &mut self.session.disabled,
                "n" => &mut self.session.negated,
                _ => {
                    return Err(source
                        .error(flag.span(), "this is no flag")
                        .hint("the flags are `+d`, `-d`, `+n` and `-n`"));
                }
            };
            named.iter().for_each(|id| {
                _ = if flag.text.starts_with('+') {
                    flagged.insert(*id)
                } else {
                    flagged.remove(id)
                }
            });
        }
        Ok(())
    }

    fn load(&mut self, source: &Source, path: Snippet) -> Result<(), Diagnostic> {
        let file = self.resolve(source, path)?;
        let before = self.loaded.clone();
        for invariant in read_invariants(&file)? {
            let name = invariant
                .name
                .as_ref()
                .map(|name| format!("{}::{}", invariant.class.text, name.text))
                .unwrap_or_default();
            // Loading an invariant again replaces it.
            self.loaded.retain(|(_, known, _)| name.is_empty() || *known != name);
            self.loaded.push((file.clone(), name, invariant));
        }
        self.rebuild().inspect_err(|_| self.loaded = before)
    }

    fn unload(&mut self, source: &Source, arguments: Snippet) -> Result<(), Diagnostic> {
        let words = words(arguments);
        if let Some(stray) =
            words.iter().find(|word| self.loaded.iter().all(|(_, name, _)| name != word.text))
        {
            return Err(source
                .error(stray.span(), "no such invariant was loaded")
                .hint("switch one of the model's off with `constraints -flags NAME +d`"));
        }
        self.loaded
            .retain(|(_, name, _)| !words.is_empty() && words.iter().all(|word| word.text != name));
        self.rebuild()
    }

    /// Gives the session the base model with the loaded invariants, and keeps each one's flags.
    fn rebuild(&mut self) -> Result<(), Diagnostic> {
        let (mut model, mut diagnostics) = (self.base.clone(), Diagnostics::default());
        for (file, name, invariant) in &mut self.loaded {
            let Some(extended) =
                model.with_invariants(file, vec![invariant.clone()], &mut diagnostics)
            else {
                break;
            };
            model = extended;
            *name = model
                .schema()
                .invariant_ids()
                .last()
                .map(|id| model.schema().invariant_name(id))
                .unwrap_or_default();
        }
        if let Some(&error) = diagnostics.sorted().first().filter(|_| diagnostics.has_errors()) {
            return Err(error.clone());
        }
        let old = self.session.model().clone();
        for flagged in [&mut self.session.disabled, &mut self.session.negated] {
            let names: Vec<_> = flagged.iter().map(|&id| old.schema().invariant_name(id)).collect();
            *flagged = model
                .schema()
                .invariant_ids()
                .filter(|&id| names.contains(&model.schema().invariant_name(id)))
                .collect();
        }
        self.session.replace_model(model);
        Ok(())
    }

    fn information(&self, topic: &str, name: &str) -> Option<String> {
        let (session, schema) = (&self.session, self.session.model().schema());
        let list = |items: Vec<String>| {
            if items.is_empty() { "none".to_string() } else { items.join("\n   ") }
        };
        Some(match topic {
            "vars" => list(
                session
                    .variables()
                    .into_iter()
                    .map(|(name, value)| format!("{name} = {}", session.shown(value).with_type()))
                    .collect(),
            ),
            "opstack" => list(
                session
                    .open_operations()
                    .map(|(id, on)| {
                        format!("{} on {}", schema.operation_name(id), session.shown(on))
                    })
                    .collect(),
            ),
            "state" => format!(
                "{}, {}",
                counted(session.state().object_count(), "object"),
                counted(session.state().links().count(), "link")
            ),
            "model" => schema.about(),
            "class" => {
                let class = &schema[schema.find_class(schema.root(), name)?];
                schema.units[class.unit].source.slice(class.span).to_string()
            }
            _ => return None,
        })
    }
}
