//! A survivor is equivalent if, optimised, it gives the same object code in every way that the
//! build compiles its file.

use std::collections::HashMap;
use std::{fs, io};

use mutineer_syntax::{Span, TextEdit, apply_edits};

use super::Survey;
use super::reading::{Reading, distinct};
use super::tokens::tokens;
use super::translation::is_compiled;
use crate::CodeFile;
use crate::baseline::FIRST_RUN;
use crate::bench::Bench;
use crate::job::Job;
use crate::language::Study;

pub(super) fn equivalent(
    survey: &Survey,
    study: Study,
    survivors: &[usize],
) -> io::Result<Vec<usize>> {
    let Study { job, mutation, .. } = study;
    let of_sources = distinct(&survey.readings, &mutation.files);
    let prover = || Ok(Prover { job, bench: Bench::new(job, &job.master)?, known: HashMap::new() });
    let prove = |prover: &mut Prover, &mutant: &usize| {
        let (candidate, fit) = &survey.found[mutant];
        let (number, file) = (candidate.file, &mutation.files[candidate.file]);
        // Each user of a header gets the code of those functions only that it calls.
        let mut has_code = is_compiled(&file.path);
        let readings = if has_code { of_sources.clone() } else { survey.readings.iter().collect() };
        for reading in
            readings.into_iter().filter(|reading| reading.compiles(number, candidate.site))
        {
            let original = prover.known(reading, file, None)?;
            if original.is_none()
                || prover.object(reading, file, &file.edited([&candidate.edit]))? != original
            {
                return Ok(None);
            }
            if !has_code && fit.body.is_some() {
                let trapping = prover.known(reading, file, fit.body)?;
                has_code = trapping.is_some() && trapping != original;
            }
        }
        Ok(has_code.then_some(mutant))
    };
    let proved = job.in_parallel("Proving survivors equivalent", survivors, prover, prove)?;
    Ok(proved.into_iter().flatten().collect())
}

/// `None` if the text does not compile.
type Object = Option<Vec<u8>>;

struct Prover<'a> {
    job: &'a Job<'a>,
    bench: Bench,
    known: HashMap<(*const Reading, String, Option<u32>), Object>,
}

impl Prover<'_> {
    /// The object of the file as it is, or with a trap at the start of a function's `body`.
    fn known(
        &mut self,
        reading: &Reading,
        file: &CodeFile,
        body: Option<u32>,
    ) -> io::Result<Object> {
        let key = (std::ptr::from_ref(reading), file.path.clone(), body);
        if !self.known.contains_key(&key) {
            let trap = |at| TextEdit {
                span: Span { start: at, end: at },
                replacement: "__builtin_trap();".into(),
            };
            let object = self.object(reading, file, &file.edited(&body.map(trap)))?;
            self.known.insert(key.clone(), object);
        }
        Ok(self.known[&key].clone())
    }

    /// A header's functions must be alike for all arguments, not only for those that they get here.
    fn object(&mut self, reading: &Reading, file: &CodeFile, text: &str) -> io::Result<Object> {
        let statics = tokens(text)
            .filter(|token| !is_compiled(&file.path) && &text[token.clone()] == "static");
        let kept = statics.map(|token| TextEdit {
            span: token.into(),
            replacement: "static __attribute__((used))".into(),
        });
        self.bench.write(file, &apply_edits(text, kept.collect()))?;
        let path = format!("{}/proof.o", self.bench.sandbox.notes().display());
        let options = ["-O2", "-g0", "-w", "-fno-lto", "-fno-sanitize=all", "-c", "-o", &path];
        let keep = (!is_compiled(&file.path)).then_some("-fno-inline");
        let command =
            reading.translation.command(self.job, &[&options[..], keep.as_slice()].concat());
        let finished = self.bench.sandbox.run(&command, &FIRST_RUN)?;
        self.bench.restore()?;
        finished.succeeded().then(|| fs::read(&path)).transpose()
    }
}
