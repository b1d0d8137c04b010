//! A call of a compiler, and the translation units in it, which we can compile again our own way.

use std::path::Path;

use mutineer_sandbox::Command;

use crate::job::Job;

const SOURCES: [&str; 7] = ["c", "cc", "cp", "cpp", "cxx", "c++", "C"];

/// Options whose value is the next word.
const KEPT_WITH_VALUE: [&str; 19] = [
    "-D",
    "-U",
    "-I",
    "-B",
    "-x",
    "-include",
    "-imacros",
    "-isystem",
    "-iquote",
    "-idirafter",
    "-iprefix",
    "-isysroot",
    "--sysroot",
    "-target",
    "--param",
    "-Xclang",
    "-Xpreprocessor",
    "-mllvm",
    "-include-pch",
];
const DROPPED_WITH_VALUE: [&str; 10] =
    ["-o", "-MF", "-MT", "-MQ", "-L", "-l", "-T", "-u", "-z", "-Xlinker"];
/// These choose or name an output, or are for the linker.
const DROPPED: [&str; 8] =
    ["-c", "-S", "-E", "-shared", "-static", "-rdynamic", "-pie", "-fsyntax-only"];
const DROPPED_PREFIXES: [&str; 9] =
    ["-o", "-M", "-L", "-l", "-Wl,", "-Wp,-M", "-fuse-ld", "-save-temps", "-fdiagnostics-"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Call {
    pub folder: String,
    /// The compiler and its arguments.
    pub words: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Translation {
    pub folder: String,
    /// The compiler and the options that bear on the code.
    pub words: Vec<String>,
    pub source: String,
}

impl Call {
    pub fn translations(&self) -> Vec<Translation> {
        let (mut words, mut sources) =
            (self.words.iter().take(1).cloned().collect::<Vec<_>>(), Vec::new());
        let mut arguments = self.words.iter().skip(1);
        while let Some(argument) = arguments.next() {
            match argument.as_str() {
                option if KEPT_WITH_VALUE.contains(&option) => {
                    words.extend([argument].into_iter().chain(arguments.next()).cloned());
                }
                option if DROPPED_WITH_VALUE.contains(&option) => _ = arguments.next(),
                option if DROPPED.contains(&option) => {}
                option if DROPPED_PREFIXES.iter().any(|prefix| option.starts_with(prefix)) => {}
                option if option.starts_with(['-', '@']) && option != "-" => {
                    words.push(option.into())
                }
                file if is_compiled(file) => sources.push(file.to_string()),
                _ => {}
            }
        }
        let translation =
            |source| Translation { folder: self.folder.clone(), words: words.clone(), source };
        sources.into_iter().map(translation).collect()
    }

    /// The file that `-o` names, from the call's folder.
    pub fn output(&self) -> Option<&str> {
        let position = self.words.iter().rposition(|word| word.starts_with("-o"))?;
        match &self.words[position][2..] {
            "" => self.words.get(position + 1).map(String::as_str),
            joined => Some(joined),
        }
    }
}

/// Whether a file is given to a compiler, as opposed to a header.
pub(super) fn is_compiled(path: &str) -> bool {
    Path::new(path).extension().is_some_and(|own| SOURCES.iter().any(|known| own == *known))
}

impl Translation {
    pub fn command(&self, job: &Job, options: &[&str]) -> Command {
        let more = options.iter().copied().chain([self.source.as_str()]).map(String::from);
        let words = self.words.iter().cloned().chain(more).collect();
        let mut command = Command { folder: self.folder.clone(), ..job.command(words) };
        command.environment.push(("LC_ALL".into(), "C".into()));
        command
    }

    pub fn has_fatal_warnings(&self) -> bool {
        self.words.iter().any(|word| word.starts_with("-Werror") || word == "-pedantic-errors")
    }
}
