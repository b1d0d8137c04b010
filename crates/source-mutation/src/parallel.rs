//! Shares tasks among threads that each have a worker of their own.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::{io, thread};

use crate::job::Job;

impl Job<'_> {
    /// Returns the results in the order of the tasks.
    pub fn in_parallel<Task: Sync, Worker, Done: Send>(
        &self,
        stage: &'static str,
        tasks: &[Task],
        worker: impl Fn() -> io::Result<Worker> + Sync,
        work: impl Fn(&mut Worker, &Task) -> io::Result<Done> + Sync,
    ) -> io::Result<Vec<Done>> {
        let (next, finished, has_failed) =
            (AtomicUsize::new(0), AtomicU64::new(0), AtomicBool::new(false));
        let parts = self.during(stage, |progress| {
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
            thread::scope(|scope| {
                let start = |_| {
                    scope.spawn(|| take_tasks().inspect_err(|_| has_failed.store(true, Relaxed)))
                };
                let threads: Vec<_> =
                    (0..self.threads.load(Relaxed).min(tasks.len())).map(start).collect();
                let joined =
                    threads.into_iter().map(|thread| thread.join().expect("no worker panics"));
                joined.collect::<io::Result<Vec<_>>>()
            })
        })?;
        let mut done: Vec<_> = parts.into_iter().flatten().collect();
        done.sort_by_key(|(position, _)| *position);
        Ok(done.into_iter().map(|(_, done)| done).collect())
    }

    /// From now on, one thing runs at a time. Says whether that is a change.
    pub fn stop_parallel_work(&self) -> bool {
        self.threads.swap(1, Relaxed) > 1
    }
}
