//! Puzzles: games of one player, whose opponent's moves are given.

use std::sync::Arc;

use mutineer_syntax::Diagnostics;
use mutineer_syntax::wording::{counted, listed};
use serde::{Deserialize, Serialize};

use crate::repertoire::Known;
use crate::{Arena, Edit, Event, Game, Level, Move, Play, Role, Rules, Time, Trial};

/// Homework stores these, so they stay as they were set.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Puzzle {
    pub title: String,
    pub task: String,
    pub level: Level,
    /// If there are any, the player defends, with a test of at most `most_steps`.
    pub mutants: Vec<Vec<Edit>>,
    pub most_steps: u32,
    /// If there are no mutants, the player attacks this suite.
    pub tests: Vec<String>,
    pub hints: Vec<String>,
}

fn quoted(names: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    listed(names.into_iter().map(|name| format!("`{name}`")), 4)
}

impl Puzzle {
    pub fn role(&self) -> Role {
        if self.mutants.is_empty() { Role::Attacker } else { Role::Defender }
    }

    /// The game with the given moves made, and the solver in seat 1.
    pub fn game(&self, arena: Arc<Arena>, solver: &str, now: Time) -> Result<Game, Diagnostics> {
        let play = Play::Puzzle { task: self.task.clone(), most_steps: self.most_steps };
        let mut game =
            Game::new(arena, Rules { most_edits: 1, ..Rules::new(self.level, play) }, Vec::new());
        for (name, role) in [("Puzzle", self.role().opposite()), (solver, self.role())] {
            game.append(None, Event::Joined { name: name.into(), role, bot: None }, now);
        }
        game.append(None, Event::HintsLaid { hints: self.hints.clone() }, now);
        let attacks = self.mutants.iter().map(|edits| Move::Attack { edits: edits.clone() });
        for given in
            attacks.chain(self.tests.iter().map(|test| Move::Defend { test: test.clone() }))
        {
            game.lay(&given, now)?;
        }
        game.append(None, Event::Started, now);
        Ok(game)
    }

    fn to_defend(known: &[&Known], witness: &Trial, level: Level, slack: u32) -> Puzzle {
        let (most_steps, lines) = (witness.steps + slack, Vec::from_iter(witness.text.lines()));
        let (title, task) = match (known.len(), level) {
            (1, Level::Easy) => (
                format!("Kill it in {}", counted(most_steps, "step")),
                "Write a test that passes on the model and fails on the mutant.",
            ),
            (1, Level::Hard) => (
                "In the dark".into(),
                "You see only where the mutant is. Try the things that could be wrong there.",
            ),
            (count, _) => (
                format!("{} with one test", if count == 2 { "Two" } else { "Three" }),
                "Write one test that kills all the mutants.",
            ),
        };
        let what = known
            .iter()
            .flat_map(|own| &own.mutant.changes.descriptions)
            .cloned()
            .collect::<Vec<_>>()
            .join("; ");
        let hints = [
            Some(format!(
                "Your test must come to {}, and check what happens there.",
                quoted(known.iter().flat_map(|own| &own.mutant.changes.places))
            )),
            (level == Level::Hard).then(|| format!("In the mutant, {what}.")),
            (lines.len() > 1).then(|| format!("Begin with {}.", quoted(&lines[..lines.len() / 2]))),
            lines.last().map(|last| format!("End with `{last}`.")),
        ];
        let mutants = known.iter().map(|own| own.mutant.edits.clone()).collect();
        Puzzle {
            title,
            task: task.into(),
            level,
            mutants,
            most_steps,
            tests: Vec::new(),
            hints: hints.into_iter().flatten().collect(),
        }
    }

    fn to_attack(spared: &Known, tests: Vec<String>, level: Level) -> Puzzle {
        let changes = &spared.mutant.changes;
        Puzzle {
            title: format!(
                "Slip past {}{}",
                counted(tests.len(), "test"),
                if level == Level::Hard { " unseen" } else { "" }
            ),
            task: "Make a mutant of one edit that none of the tests kills.".into(),
            level,
            mutants: Vec::new(),
            most_steps: 0,
            tests,
            hints: vec![
                "Look for something that no test tries, or that no test checks afterwards.".into(),
                format!("There is a gap at {}.", quoted(&changes.places)),
                format!("Try a mutant in which {}.", changes.descriptions.join(" and ")),
            ],
        }
    }

    /// Up to eight, easy ones first. Each is made from its solution.
    pub fn generate(arena: &Arena) -> Vec<Puzzle> {
        let repertoire = arena.repertoire();
        let mut known: Vec<_> = repertoire.known.iter().collect();
        known.sort_by_key(|own| repertoire.shortest(own).steps);
        let at = |percent: usize| known.get(known.len().saturating_sub(1) * percent / 100).copied();
        let defend = |percent, level, slack| {
            at(percent).map(|own| Puzzle::to_defend(&[own], repertoire.shortest(own), level, slack))
        };
        let attack = |percent, most: usize, level| {
            let spared = at(percent)?;
            let suite = repertoire.suite().into_iter().filter(|trial| !trial.kills(&spared.mutant));
            let tests: Vec<_> = suite.take(most).map(|trial| trial.text.clone()).collect();
            (!tests.is_empty()).then(|| Puzzle::to_attack(spared, tests, level))
        };
        let victims = |trial: &Trial| {
            let mut places = Vec::new();
            let killed = known.iter().rev().copied().filter(|own| arena.kills(trial, &own.mutant));
            Vec::from_iter(
                killed
                    .filter(|own| {
                        !places.contains(&&own.mutant.changes.places) && {
                            places.push(&own.mutant.changes.places);
                            true
                        }
                    })
                    .take(3),
            )
        };
        let together = known
            .iter()
            .map(|own| (victims(&own.witness), &own.witness))
            .filter(|(all, _)| all.len() > 1)
            .max_by_key(|(all, _)| all.len());
        let all = [
            defend(15, Level::Easy, 3),
            attack(30, 2, Level::Easy),
            defend(60, Level::Easy, 1),
            defend(100, Level::Easy, 0),
            attack(75, 8, Level::Easy),
            together.map(|(all, witness)| Puzzle::to_defend(&all, witness, Level::Easy, 1)),
            defend(85, Level::Hard, 2),
            attack(95, 60, Level::Hard),
        ];
        let mut puzzles = Vec::<Puzzle>::new();
        for puzzle in all.into_iter().flatten() {
            if puzzles
                .iter()
                .all(|own| (&own.mutants, &own.tests) != (&puzzle.mutants, &puzzle.tests))
            {
                puzzles.push(puzzle);
            }
        }
        puzzles
    }
}
