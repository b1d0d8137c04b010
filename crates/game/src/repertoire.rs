//! A sample of a model's mutants, each with a test that kills it. Bots and puzzles draw on it.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Arena, Edit, Mutant, Trial};

const MOST_MUTANTS: usize = 120;

pub struct Known {
    pub mutant: Arc<Mutant>,
    pub witness: Arc<Trial>,
    /// For each of the others, whether its witness kills this mutant.
    killed_by: Vec<bool>,
}

pub struct Repertoire {
    /// By the length of the witness.
    pub known: Vec<Known>,
    by_edits: FxHashMap<Vec<Edit>, usize>,
    by_text: FxHashMap<String, usize>,
}

impl Repertoire {
    fn of(arena: &Arena) -> Repertoire {
        let mut random = fastrand::Rng::with_seed(0);
        let (mut catalogue, mut seen) = (arena.catalogue(&mut random), FxHashSet::default());
        random.shuffle(&mut catalogue);
        let built = catalogue.iter().filter_map(|edits| arena.build(edits).ok());
        let mutants: Vec<_> = built
            .filter(|own| own.size() == 1 && seen.insert(own.likeness.clone()))
            .take(MOST_MUTANTS)
            .collect();
        let witnesses = arena.search(&Vec::from_iter(&mutants));
        let pairs = mutants.into_iter().zip(witnesses).filter_map(|(mutant, text)| {
            Some((mutant, arena.strengthened(arena.trial(&text?).ok()?)))
        });
        let mut pairs: Vec<_> = pairs.collect();
        pairs.sort_by_key(|(_, witness)| witness.steps);
        let trials: Vec<_> = pairs.iter().map(|(_, witness)| witness.clone()).collect();
        let known = pairs.into_iter().map(|(mutant, witness)| Known {
            killed_by: trials.iter().map(|trial| trial.kills(&mutant)).collect(),
            mutant: Arc::new(mutant),
            witness,
        });
        let known: Vec<_> = known.collect();
        Repertoire {
            by_edits: known.iter().map(|own| own.mutant.edits.clone()).zip(0..).collect(),
            by_text: known.iter().map(|own| own.witness.text.clone()).zip(0..).collect(),
            known,
        }
    }

    pub(crate) fn mutant(&self, edits: &[Edit]) -> Option<&Arc<Mutant>> {
        Some(&self.known[*self.by_edits.get(edits)?].mutant)
    }

    pub(crate) fn trial(&self, text: &str) -> Option<&Arc<Trial>> {
        Some(&self.known[*self.by_text.get(text)?].witness)
    }

    /// The shortest of the tests that kills a mutant.
    pub(crate) fn shortest(&self, known: &Known) -> &Arc<Trial> {
        &self.known[known.killed_by.iter().position(|kills| *kills).unwrap_or_default()].witness
    }

    /// A few of the tests, which between them kill every mutant.
    pub fn suite(&self) -> Vec<&Arc<Trial>> {
        let killers: Vec<Vec<u32>> = self
            .known
            .iter()
            .map(|own| {
                own.killed_by
                    .iter()
                    .zip(0..)
                    .filter(|(kills, _)| **kills)
                    .map(|(_, test)| test)
                    .collect()
            })
            .collect();
        let chosen =
            mutineer_analysis::smallest_cover(self.known.len(), killers.iter().map(Vec::as_slice));
        chosen.into_iter().map(|test| &self.known[test as usize].witness).collect()
    }
}

impl Arena {
    /// On a large class model, the first call takes seconds.
    pub fn repertoire(&self) -> &Repertoire {
        self.repertoire.get_or_init(|| Repertoire::of(self))
    }

    /// As `Trial::kills`, but a pair from the repertoire is not run again.
    pub(crate) fn kills(&self, trial: &Trial, mutant: &Mutant) -> bool {
        let noted = self
            .repertoire
            .get()
            .filter(|_| self.board().tested != crate::Tested::AsMachine)
            .and_then(|own| {
                Some(
                    own.known[*own.by_edits.get(&mutant.edits)?].killed_by
                        [*own.by_text.get(&trial.text)?],
                )
            });
        noted.unwrap_or_else(|| trial.kills(mutant))
    }

    fn shortest_known(&self, mutant: &Mutant) -> Option<&Arc<Trial>> {
        let own = self.repertoire.get()?;
        Some(own.shortest(&own.known[*own.by_edits.get(&mutant.edits)?]))
    }

    /// A witness that takes no search.
    pub(crate) fn known_witness(&self, mutant: &Mutant) -> Option<String> {
        mutant.changes.witness.clone().or_else(|| Some(self.shortest_known(mutant)?.text.clone()))
    }

    /// The length of that witness.
    pub(crate) fn known_steps(&self, mutant: &Mutant) -> Option<u32> {
        self.shortest_known(mutant)
            .map(|own| own.steps)
            .or_else(|| Some(self.trial(mutant.changes.witness.as_ref()?).ok()?.steps))
    }
}
