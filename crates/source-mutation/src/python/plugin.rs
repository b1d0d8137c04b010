//! Our side of the plugin that makes pytest a fork server.

use std::path::Path;
use std::{fs, io};

use mutineer_sandbox::{Command, End, Limits, Sandbox, Server};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::baseline::FIRST_RUN;
use crate::job::{Job, tools};
use crate::{CodeFile, suite};

const MODULES: [(&str, &str); 4] = [
    ("mutineer_direct.py", include_str!("mutineer_direct.py")),
    ("mutineer_pytest.py", include_str!("mutineer_pytest.py")),
    ("mutineer_swap.py", include_str!("mutineer_swap.py")),
    ("mutineer_trace.py", include_str!("mutineer_trace.py")),
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Warmth {
    /// It forks before the mutated files are imported.
    Cold,
    /// It forks after the tests are collected.
    Warm,
}

#[derive(Serialize)]
#[serde(tag = "task", rename_all = "lowercase")]
pub(super) enum Task<'a> {
    Trace { backwards: bool, writes_bytecode: bool },
    Test(Testing<'a>),
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct Testing<'a> {
    pub scope: Scope,
    pub tests: &'a [u32],
    pub all_killers: bool,
    /// Whether plain test functions may be called without pytest's protocol.
    pub may_call: bool,
    pub swap: Option<&'a Swap>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Scope {
    /// The given tests, in the given order.
    Tests,
    /// The given tests, and then the other cases of their functions. No others are collected.
    Functions,
    /// All tests, in their own order.
    Suite,
}

#[derive(Serialize)]
pub(super) struct Swap {
    pub path: String,
    pub first_line: usize,
    pub last_line: usize,
    pub text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Answer {
    /// This server cannot do what was asked.
    Declined,
    /// A function that was called directly did something that only pytest can judge.
    Unusual,
    /// A test, by its number if the baseline had it.
    Failed(Option<u32>),
    Trace(Trace),
}

#[derive(Default, Deserialize)]
pub(super) struct Trace {
    /// The first is all that comes before the tests.
    pub runs: Vec<Run>,
    /// The modules from outside the project that were imported.
    pub standard_modules: Vec<String>,
    pub other_modules: Vec<String>,
    /// The regular expressions that were compiled, with their flags.
    pub patterns: Vec<(String, u32)>,
    /// The test functions that cannot be called directly after all.
    pub unusual: Vec<String>,
    pub failed: Vec<String>,
    /// Whether a hook has a say when the session ends.
    pub has_last_word: bool,
}

#[derive(Deserialize)]
pub(super) struct Run {
    pub name: String,
    /// Each as its file and its number.
    pub lines: Vec<(usize, usize)>,
    /// Whether it may have run code that was not seen, as in another process.
    pub is_opaque: bool,
    pub cpu: f64,
    pub wall: f64,
}

/// The test command with the plugin, if it is pytest and nothing else.
pub(super) fn command(job: &Job) -> Option<Command> {
    let [mut command] =
        <[_; 1]>::try_from(suite::simple_commands(job, job.commands.test.as_ref()?)?).ok()?;
    let is_pytest = |word: &String| {
        ["pytest", "py.test", "pytest-3"].iter().any(|name| Path::new(word).ends_with(name))
    };
    let is_module = |position: usize| position > 0 && command.words[position - 1] == "-m";
    let position = command
        .words
        .iter()
        .position(is_pytest)
        .filter(|&position| position == 0 || is_module(position))?;
    command.words.splice(position + 1..position + 1, ["-p".into(), "mutineer_pytest".into()]);
    // The command may set its own.
    let paths = command.environment.iter().rfind(|(name, _)| name == "PYTHONPATH")?;
    let tools = tools(&job.master);
    let paths =
        if paths.1.starts_with(&tools) { paths.1.clone() } else { format!("{tools}:{}", paths.1) };
    command.environment.push(("PYTHONPATH".into(), paths));
    Some(command)
}

/// Puts the plugin in the master, with what a `trace` has shown.
pub(super) fn install(job: &Job, files: &[CodeFile], trace: &Trace) -> io::Result<()> {
    let (tools, root) = (tools(&job.master), job.folder(&job.master));
    let plan = json!({
        "root": root,
        "notes": job.master.notes(),
        "files": Vec::from_iter(files.iter().map(|file| format!("{root}/{}", file.path))),
        "tests": Vec::from_iter(trace.runs.iter().skip(1).map(|run| &run.name)),
        "standard_modules": trace.standard_modules,
        "other_modules": trace.other_modules,
        "patterns": trace.patterns,
        "unusual": trace.unusual,
    });
    fs::write(format!("{tools}/plan.json"), plan.to_string())?;
    let missing = MODULES.iter().filter(|(name, _)| !Path::new(&tools).join(name).exists());
    missing.into_iter().try_for_each(|(name, text)| fs::write(format!("{tools}/{name}"), text))
}

pub(super) fn start(
    sandbox: &Sandbox,
    command: &Command,
    warmth: Warmth,
) -> io::Result<Option<Server>> {
    let mut command = command.clone();
    let warmth = if warmth == Warmth::Warm { "warm" } else { "cold" };
    command.environment.push(("MUTINEER_SERVER".into(), warmth.into()));
    Server::start(sandbox, &command, &mutineer_sandbox::Limits { file_size: 1 << 30, ..FIRST_RUN })
}

/// `None` if the server has ended.
pub(super) fn ask(
    server: &mut Server,
    sandbox: &Sandbox,
    task: &Task,
    limits: &Limits,
) -> io::Result<Option<(End, Vec<Answer>)>> {
    let (request, answer) = (sandbox.notes().join("request"), sandbox.notes().join("answer"));
    // Some file systems flush a file that is cut and written again.
    _ = fs::remove_file(&request);
    fs::write(request, serde_json::to_vec(task)?)?;
    let earlier = fs::metadata(&answer).map_or(0, |file| file.len());
    let Some(finished) = server.run(sandbox, limits)? else { return Ok(None) };
    let Ok(mut file) = fs::File::open(answer) else { return Ok(None) };
    io::Seek::seek(&mut file, io::SeekFrom::Start(earlier))?;
    let answers = serde_json::Deserializer::from_reader(io::BufReader::new(file)).into_iter();
    Ok(Some((finished.end, answers.map_while(Result::ok).collect())))
}
