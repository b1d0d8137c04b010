//! The models that are ready for play, and the bounded pools in which slow work is done.

use std::sync::{Arc, Mutex, PoisonError};

use mutineer_game::Arena;
use rustc_hash::FxHashMap;
use tokio::sync::{OnceCell, Semaphore};

use crate::problem::Problem;
use crate::store::{Id, Store};

/// Beyond this many, those that no game uses are dropped.
const MOST_KEPT: usize = 32;

/// For work that someone waits for, such as reading an upload.
pub static JOBS: Semaphore = Semaphore::const_new(2);
/// For witnesses. One at a time leaves a core for play even on a small machine.
pub static SEARCHES: Semaphore = Semaphore::const_new(1);

/// Runs on a thread of its own once the pool has room. A caller who gives up frees no room.
pub async fn in_turn<T: Send + 'static>(
    pool: &'static Semaphore,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Problem> {
    let permit = pool.acquire().await.map_err(Problem::internal)?;
    tokio::task::spawn_blocking(move || (work(), permit).0).await.map_err(Problem::internal)
}

pub struct Arenas(Mutex<FxHashMap<Id, Arc<OnceCell<Arc<Arena>>>>>);

impl Arenas {
    pub fn new() -> Arenas {
        Arenas(Mutex::default())
    }

    pub async fn get(&self, store: &Store, model: Id) -> Result<Arc<Arena>, Problem> {
        let cell = {
            let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            if all.len() > MOST_KEPT {
                all.retain(|&id, cell| {
                    id == model || cell.get().is_none_or(|arena| Arc::strong_count(arena) > 1)
                });
            }
            all.entry(model).or_default().clone()
        };
        // It was read within the limits when it was uploaded, so it need not wait behind uploads.
        let load = || async {
            let files = store.model_files(model).await?;
            Ok::<_, Problem>(Arc::new(tokio::task::block_in_place(|| Arena::new(&files))?))
        };
        cell.get_or_try_init(load).await.cloned()
    }
}
