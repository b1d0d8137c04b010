//! The files as the user's compiler reads them in one translation unit.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use mutineer_syntax::Span;

use super::macros::{Macros, Role};
use super::tokens::{directives, parentheses, tokens};
use super::translation::{Translation, is_compiled};
use crate::CodeFile;
use crate::baseline::FIRST_RUN;
use crate::bench::Bench;
use crate::job::Job;

const REGION: &str = "mutineer_region_";
const DIALECT: &str =
    "#ifdef __cplusplus\nmutineer_is_cpp\n#endif\n#ifdef __clang__\nmutineer_is_clang\n#endif\n";

pub(super) struct Reading {
    pub translation: Translation,
    /// The regions that are compiled, each as its file and its number there.
    active: BTreeSet<(usize, usize)>,
    /// By file.
    region_ends: Arc<Vec<Vec<usize>>>,
    pub is_cpp: bool,
    pub is_clang: bool,
    pub macros: Macros,
}

/// Preprocesses each translation unit with a mark in every region, and keeps those that show any.
pub(super) fn readings(
    job: &Job,
    files: &[CodeFile],
    translations: &[Translation],
) -> io::Result<Vec<Reading>> {
    let region_ends = Arc::new(Vec::from_iter(files.iter().map(|file| region_ends(file.text()))));
    let bench = || {
        let bench = Bench::new(job, &job.master)?;
        files
            .iter()
            .enumerate()
            .try_for_each(|(number, file)| bench.write(file, &marked(number, file)))?;
        Ok(bench)
    };
    let read = |bench: &mut Bench, translation: &Translation| {
        let command = translation.command(job, &["-E", "-P", "-dD", "-w"]);
        // What the build compiled only to try out the compiler is gone by now.
        if bench.sandbox.run(&command, &FIRST_RUN).is_err() {
            return Ok(None);
        }
        let output = bench.sandbox.output()?;
        Ok(Reading::of(translation, &region_ends, &String::from_utf8_lossy(&output)))
    };
    let all = job.in_parallel("Preprocessing", translations, bench, read)?;
    Ok(all.into_iter().flatten().collect())
}

fn region_ends(text: &str) -> Vec<usize> {
    let conditionals = directives(text).into_iter().filter(|directive| directive.is_conditional);
    conditionals.map(|directive| directive.range.end).collect()
}

fn marked(number: usize, file: &CodeFile) -> String {
    let text = file.text().trim_start_matches('\u{feff}');

    let (mut marked, mut copied) = (DIALECT.to_string(), 0);
    for (region, end) in [0].into_iter().chain(region_ends(text)).enumerate() {
        marked += &format!("{}\n{REGION}{number}_{region}\n", &text[copied..end]);
        copied = end;
    }
    marked + &text[copied..]
}

/// One reading for each way in which the files are compiled. Templates can be checked only where
/// they are used, so each use of a C++ header counts.
pub(super) fn distinct<'a>(readings: &'a [Reading], files: &[CodeFile]) -> Vec<&'a Reading> {
    let mut seen = BTreeSet::new();
    let is_new = |reading: &&'a Reading| {
        let has_header = reading.files().any(|file| !is_compiled(&files[file].path));
        let source = (reading.is_cpp && has_header).then_some(&reading.translation.source);
        seen.insert((&reading.translation.words, &reading.active, reading.is_cpp, source))
    };
    readings.iter().filter(is_new).collect()
}

impl Reading {
    fn of(
        translation: &Translation,
        region_ends: &Arc<Vec<Vec<usize>>>,
        preprocessed: &str,
    ) -> Option<Reading> {
        let region = |(at, _): (usize, &str)| {
            let mut numbers =
                preprocessed[at + REGION.len()..].split(|c: char| !c.is_ascii_digit());
            Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
        };
        let active: BTreeSet<_> = preprocessed.match_indices(REGION).filter_map(region).collect();
        (!active.is_empty()).then(|| Reading {
            translation: translation.clone(),
            active,
            region_ends: region_ends.clone(),
            is_cpp: preprocessed.contains("mutineer_is_cpp"),
            is_clang: preprocessed.contains("mutineer_is_clang"),
            macros: Macros::read(preprocessed),
        })
    }

    pub fn files(&self) -> impl Iterator<Item = usize> {
        self.active.iter().filter(|(_, region)| *region == 0).map(|(file, _)| *file)
    }

    /// Whether the code at a place is compiled here.
    pub fn compiles(&self, number: usize, place: Span) -> bool {
        let ends = &self.region_ends[number];
        self.active.contains(&(number, ends.partition_point(|&end| end <= place.start as usize)))
    }

    /// Options that make the compiler report every error, and nothing else.
    pub fn reporting_options(&self) -> Vec<&'static str> {
        match self.is_clang {
            true => vec![
                "-ferror-limit=0",
                "-Wno-fatal-errors",
                "-fno-caret-diagnostics",
                "-Qunused-arguments",
            ],
            false => vec!["-fmax-errors=0", "-Wno-fatal-errors", "-fno-diagnostics-show-caret"],
        }
    }

    /// The file for a parser: every byte is in its place, but directives, inactive regions and
    /// the macros that no grammar expects are blank.
    pub fn view(&self, number: usize, text: &str) -> String {
        let mut view = text.as_bytes().to_vec();
        let (mut region, mut start) = (0, 0);
        for directive in directives(text) {
            let is_active = self.active.contains(&(number, region));
            blank(
                &mut view
                    [if is_active { directive.range.start } else { start }..directive.range.end],
            );
            (region, start) = (region + usize::from(directive.is_conditional), directive.range.end);
        }
        let code = String::from_utf8_lossy(&view).into_owned();
        for name in tokens(&code) {
            let Some(role) = self.macros.role(&code[name.clone()]) else { continue };
            let is_name_next = |close: usize| {
                code[close + 1..].trim_start().starts_with(|c: char| c.is_alphabetic() || c == '_')
            };
            match (role, parentheses(&code, name.end)) {
                (Role::Decoration { has_arguments: false }, _) => blank(&mut view[name]),
                (Role::Decoration { .. }, Some((_, close))) => blank(&mut view[name.start..=close]),
                (Role::Wrapper, Some((open, close))) if is_name_next(close) => {
                    blank(&mut view[name.start..=open]);
                    view[close] = b' ';
                }
                (Role::Loop, Some((_, close))) if close - name.start >= LOOP.len() => {
                    blank(&mut view[name.start..close]);
                    view[name.start..][..LOOP.len()].copy_from_slice(LOOP);
                }
                _ => {}
            }
        }
        String::from_utf8_lossy(&view).into_owned()
    }
}

/// The start of a loop's head that has nothing to mutate.
const LOOP: &[u8] = b"for(;;";

fn blank(bytes: &mut [u8]) {
    bytes.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
}
