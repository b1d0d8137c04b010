//! The first build of the project, which shows how the compiler is called.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use mutineer_sandbox::Mirror;
use walkdir::WalkDir;

use super::compilers::take_calls;
use super::translation::Call;
use crate::baseline::{FIRST_RUN, build_master, failed};
use crate::bench::Bench;
use crate::job::{Failure, Job};
use crate::{CodeFile, language, suite};

/// Returns the calls that succeeded, and whether the test command made some. That command runs
/// too unless it is just programs, since it may compile.
pub(super) fn build(job: &mut Job, files: &[CodeFile]) -> Result<(Vec<Call>, bool), Failure> {
    touch_users(Path::new(&job.folder(&job.master)), files)?;
    build_master(job)?;
    let mut calls = take_calls(&job.master, &job.master)?;
    let (bench, built) = (Bench::new(job, &job.master)?, calls.len());
    if let (Some(line), None) = (&job.commands.test, suite::split(job, &bench.sandbox)?) {
        let finished =
            job.during("Testing", |_| bench.sandbox.run(&job.shell(line), &FIRST_RUN))?;
        calls.extend(take_calls(&bench.sandbox, &job.master)?);
        // The baseline looks into other failures, which may be flakiness.
        let is_unbuilt =
            calls.is_empty() || calls[built..].iter().any(|(_, has_passed)| !has_passed);
        if !finished.succeeded() && is_unbuilt {
            return Err(failed(
                job,
                &bench.sandbox,
                job.given.test.as_ref().unwrap_or(line),
                finished,
            ));
        }
        job.first_test_usage = finished.succeeded().then_some(finished.usage);
        if calls.len() > built {
            Mirror::copy(&bench.sandbox, &job.master)?;
        }
    }
    let tests_compile = calls.len() > built;
    let passed = calls.into_iter().filter_map(|(call, has_passed)| has_passed.then_some(call));
    Ok((Vec::from_iter(BTreeSet::from_iter(passed)), tests_compile))
}

/// Makes the files new, with all code that names them, directly or through other files. The
/// project may have been built already, by a Makefile that does not list what includes what.
fn touch_users(folder: &Path, files: &[CodeFile]) -> io::Result<()> {
    let code = WalkDir::new(folder).into_iter().flatten();
    let code = code.filter(|file| {
        file.file_type().is_file() && ["c", "cpp"].contains(&language::name_of(file.path()))
    });
    let includes = |path: &Path| {
        let text = String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
        let lines = text
            .lines()
            .filter(|line| line.trim_start().starts_with('#') && line.contains("include"));
        BTreeSet::from_iter(
            lines.flat_map(|line| line.split(['"', '<', '>', '/', '\\'])).map(PathBuf::from),
        )
    };
    let mut others = Vec::from_iter(code.map(|file| (includes(file.path()), file.into_path())));
    let mut waiting = Vec::from_iter(files.iter().map(|file| folder.join(&file.path)));
    while let Some(path) = waiting.pop() {
        fs::File::open(&path)?.set_modified(SystemTime::now())?;
        let name = Path::new(path.file_name().unwrap_or_default());
        waiting.extend(
            others.extract_if(.., |(includes, _)| includes.contains(name)).map(|(_, user)| user),
        );
    }
    Ok(())
}
