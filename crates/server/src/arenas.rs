//! The models that are ready for play.

use std::sync::{Arc, Mutex, PoisonError};

use mutineer_game::Arena;
use rustc_hash::FxHashMap;
use tokio::sync::OnceCell;

use crate::problem::Problem;
use crate::store::{Id, Store};

/// Beyond this many, those that no game uses are dropped.
const MOST_KEPT: usize = 32;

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
