//! The threads on which slow work is done, so that none of it holds up a move or work of another kind.

use std::sync::{Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::Semaphore;

use crate::problem::Problem;

/// Each hash takes 46 MiB while it lasts.
pub static HASHING: Pool = Pool::of(2);
/// What someone waits for: reading an upload, tuning budgets, making puzzles, an export.
pub static JOBS: Pool = Pool::of(2);
pub static EXERCISES: Pool = Pool::of(1);
pub static SEARCHES: Pool = Pool::of(1);

pub struct Pool {
    room: Semaphore,
    /// Each has one thread, so the engines' parallel loops stay on it.
    idle: Mutex<Vec<ThreadPool>>,
}

impl Pool {
    const fn of(threads: usize) -> Pool {
        Pool { room: Semaphore::const_new(threads), idle: Mutex::new(Vec::new()) }
    }

    /// In the order of asking. A caller who gives up frees no room.
    pub async fn run<T: Send + 'static>(
        &'static self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Problem> {
        let permit = self.room.acquire().await.map_err(Problem::internal)?;
        let idle = move || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let worker = idle().pop();
        let worker = worker
            .map_or_else(
                || ThreadPoolBuilder::new().num_threads(1).stack_size(crate::STACK_BYTES).build(),
                Ok,
            )
            .map_err(Problem::internal)?;
        let finish = move || {
            let outcome = worker.install(work);
            idle().push(worker);
            drop(permit);
            outcome
        };
        tokio::task::spawn_blocking(finish).await.map_err(Problem::internal)
    }
}
