//! A sandbox that holds a copy of the project, and the threads that each work at one.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;
use std::{fs, io, thread};

use mutineer_analysis::Progress;
use mutineer_sandbox::{Mirror, Sandbox};

use crate::CodeFile;
use crate::job::Job;

/// Benches that are not in use. Bringing one up to date is quicker than a new copy.
pub(crate) type Spare = Arc<Mutex<Vec<Workplace>>>;

pub(crate) struct Workplace {
    pub sandbox: Sandbox,
    /// The project's folder.
    pub folder: PathBuf,
    mirror: Mirror,
}

pub(crate) struct Bench {
    copy: Option<Workplace>,
    spare: Spare,
}

impl Bench {
    pub fn new(job: &Job, original: &Sandbox) -> io::Result<Bench> {
        let used = job.spare_benches.lock().expect("no holder panics").pop();
        let copy = match used {
            Some(mut copy) => {
                copy.mirror.follow(original, &copy.sandbox)?;
                copy
            }
            None => {
                let sandbox = job.sandbox()?;
                let mirror = Mirror::new(original, &sandbox)?;
                Workplace { folder: job.folder(&sandbox).into(), sandbox, mirror }
            }
        };
        Ok(Bench { copy: Some(copy), spare: job.spare_benches.clone() })
    }

    pub fn write(&self, file: &CodeFile, text: &str) -> io::Result<()> {
        write(&self.folder, file, text)
    }

    /// Undoes all changes, and says whether servers that run here must start again.
    pub fn restore(&mut self) -> io::Result<bool> {
        let copy = self.copy.as_mut().expect("it goes only with the bench");
        copy.mirror.restore(&copy.sandbox)
    }
}

impl Deref for Bench {
    type Target = Workplace;

    fn deref(&self) -> &Workplace {
        self.copy.as_ref().expect("it goes only with the bench")
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        self.spare.lock().expect("no holder panics").extend(self.copy.take());
    }
}

/// The file comes out newer than all else, although the kernel's own stamps are coarse.
pub(crate) fn write(folder: &Path, file: &CodeFile, text: &str) -> io::Result<()> {
    let path = folder.join(&file.path);
    let permissions = fs::metadata(&path)?.permissions();
    fs::remove_file(&path)?;
    let mut written = fs::File::create_new(&path)?;
    io::Write::write_all(&mut written, &file.encoded(text))?;
    written.set_permissions(permissions)?;
    written.set_modified(SystemTime::now())
}

/// Does the `tasks` on as many threads as there are jobs, each with a `worker` of its own.
pub(crate) fn in_parallel<Task: Sync, Worker, Done: Send>(
    tasks: &[Task],
    progress: Progress,
    worker: impl Fn() -> io::Result<Worker> + Sync,
    work: impl Fn(&mut Worker, &Task) -> io::Result<Done> + Sync,
) -> io::Result<Vec<Done>> {
    let (next, finished, has_failed) =
        (AtomicUsize::new(0), AtomicU64::new(0), AtomicBool::new(false));
    let take_tasks = || {
        let (mut worker, mut done) = (worker()?, Vec::new());
        while !has_failed.load(Relaxed) {
            let position = next.fetch_add(1, Relaxed);
            let Some(task) = tasks.get(position) else { break };
            done.push((position, work(&mut worker, task)?));
            progress(finished.fetch_add(1, Relaxed) + 1, tasks.len() as u64);
        }
        Ok(done)
    };
    let parts = thread::scope(|scope| {
        let start =
            |_| scope.spawn(|| take_tasks().inspect_err(|_| has_failed.store(true, Relaxed)));
        let threads: Vec<_> =
            (0..rayon::current_num_threads().min(tasks.len())).map(start).collect();
        let joined = threads.into_iter().map(|thread| thread.join().expect("no worker panics"));
        joined.collect::<io::Result<Vec<_>>>()
    })?;
    let mut done: Vec<_> = parts.into_iter().flatten().collect();
    done.sort_by_key(|(position, _)| *position);
    Ok(done.into_iter().map(|(_, done)| done).collect())
}
