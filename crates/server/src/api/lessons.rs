//! A lesson: the games that a teacher creates for a whole class at once, and steers.

use std::sync::Arc;

use axum::Json;
use axum::extract::Path;
use mutineer_game::{
    Arena, Budget, Entry, Event, Level, Phase, Play, Role, Rules, Setting, Strength,
};
use serde::Deserialize;
use utoipa::ToSchema;

use super::classes::Taught;
use super::games::Viewer;
use super::input::within;
use super::teams::{Seated, draw_everyone, draw_teams};
use super::{Done, done};
use crate::now;
use crate::pools::JOBS;
use crate::problem::{Answer, Problem};
use crate::store::{Lesson, NewGame, Origin};
use crate::table::Table;

const WEEK: u32 = 7 * 24 * 3600;

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    Teams,
    Everyone,
}

/// What is left out of the rounds is tuned to the model.
#[derive(Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Pace {
    Rounds {
        rounds: Option<u32>,
        mutants: Option<u32>,
        steps: Option<u32>,
        turn_seconds: Option<u32>,
    },
    Free {
        seconds: Option<u32>,
        grace_seconds: u32,
        moves: Option<u32>,
    },
}

#[derive(Deserialize, ToSchema)]
pub struct NewLesson {
    #[schema(example = 1)]
    model: i64,
    mode: Mode,
    /// Of a team or, with everyone against everyone, of a game.
    size: u32,
    level: Level,
    most_edits: Option<u32>,
    claim_seconds: Option<u32>,
    pace: Pace,
    /// The students who get no seat.
    #[serde(default)]
    absent: Vec<i64>,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub enum Control {
    Start,
    /// In free play, this closes attacks.
    EndTurn,
    End,
}

#[derive(Deserialize, ToSchema)]
pub struct Latecomer {
    student: i64,
    role: Role,
}

pub(super) async fn fair(arena: &Arc<Arena>, setting: Setting) -> Result<Budget, Problem> {
    if let Some(budget) = arena.known_budget(setting) {
        return Ok(budget);
    }
    let arena = arena.clone();
    let budget = JOBS
        .run(move || (!arena.repertoire().known.is_empty()).then(|| arena.fair(setting)))
        .await?;
    budget.ok_or_else(|| {
        Problem::invalid("no mutant of this model was found that a test can kill")
            .hint("it needs transitions, dependencies or constraints")
    })
}

fn optional(
    what: &str,
    number: Option<u32>,
    least: u32,
    most: u32,
) -> Result<Option<u32>, Problem> {
    number.map(|own| within(what, own, least..=most)).transpose()
}

impl NewLesson {
    async fn rules(&self, arena: &Arc<Arena>) -> Result<Rules, Problem> {
        let play = match self.pace {
            Pace::Free { seconds, grace_seconds, moves } => Play::Free {
                seconds: optional("the game's seconds", seconds, 10, WEEK)?,
                grace_seconds: within(
                    "the seconds of grace",
                    grace_seconds,
                    0..=seconds.map_or(WEEK, |all| all - 1),
                )?,
                moves: optional("the limit on moves", moves, 1, 100_000)?,
            },
            Pace::Rounds { rounds, mutants, steps, turn_seconds } => {
                let (rounds, steps) = (
                    optional("the rounds", rounds, 1, 20)?,
                    optional("the steps", steps, 1, 100_000)?,
                );
                // Where each player has a budget, three mutants each would soon use the model up.
                let mutants = optional("the mutants in a round", mutants, 1, 20)?
                    .or((self.mode == Mode::Everyone).then_some(1));
                let turn_seconds = optional("a turn's seconds", turn_seconds, 5, WEEK)?;
                let setting =
                    Setting { level: self.level, strength: Strength::Medium, shape: None };
                let (rounds, mutants) = match rounds.zip(mutants) {
                    Some(shape) => shape,
                    None => fair(arena, setting).await.map(|usual| {
                        (rounds.unwrap_or(usual.rounds), mutants.unwrap_or(usual.mutants))
                    })?,
                };
                let steps = match steps {
                    Some(steps) => steps,
                    None => {
                        fair(arena, Setting { shape: Some((rounds, mutants)), ..setting })
                            .await?
                            .steps
                    }
                };
                Budget { rounds, mutants, steps }.play(turn_seconds)
            }
        };
        Ok(Rules {
            level: self.level,
            most_edits: optional("the limit on edits", self.most_edits, 1, 10)?
                .unwrap_or(Rules::EDITS),
            claim_seconds: optional("a claim's seconds", self.claim_seconds, 5, WEEK)?
                .unwrap_or(Rules::CLAIM_SECONDS),
            play,
        })
    }
}

fn new_game(title: String, rules: &Rules, players: Seated) -> NewGame {
    let users = players
        .iter()
        .enumerate()
        .map(|(seat, (student, role))| (student.id, seat, *role))
        .collect();
    let log = players.into_iter().map(|(student, role)| Entry {
        at: now(),
        seat: None,
        event: Event::Joined { name: student.name, role, bot: None },
    });
    NewGame { title, rules: rules.clone(), log: log.collect(), users }
}

/// Create games for the whole class. They wait to be started
#[utoipa::path(post, path = "/api/classes/{class}/lessons", params(("class" = i64, Path, example = 1)), request_body = NewLesson, responses((status = OK, body = Lesson)))]
pub async fn add_lesson(taught: Taught, Json(new): Json<NewLesson>) -> Answer<Lesson> {
    let (app, model, class) = (&taught.app, taught.model(new.model).await?, taught.class.id);
    let mut students = app.store.students(class).await?;
    students.retain(|student| !new.absent.contains(&student.id));
    if students.len() < 2 {
        return Err(Problem::invalid("a game needs two students").hint("share the join code first"));
    }
    let drawn = match new.mode {
        Mode::Teams => draw_teams(students, within("a team's size", new.size, 1..=1_000)? as usize),
        Mode::Everyone => {
            draw_everyone(students, within("a game's size", new.size, 2..=2_000)? as usize)
        }
    };
    app.limits.jobs.take(&taught.teacher.id)?;
    let rules = new.rules(&app.arenas.get(&app.store, model.id).await?).await?;
    let games: Vec<_> = drawn
        .into_iter()
        .zip(1..)
        .map(|(players, number)| {
            new_game(format!("{}, table {number}", model.name), &rules, players)
        })
        .collect();
    app.store
        .add_lesson(
            Origin { model: model.id, class: Some(class), ..Origin::default() },
            &model.name,
            &games,
        )
        .await
        .map(Json)
}

/// What does not fit a game's phase leaves it alone, so that one call can serve a whole lesson.
async fn control(table: Table, control: Control) -> Result<(), Problem> {
    let event = move |phase| match (control, phase) {
        (Control::Start, Phase::Waiting) => Some(Event::Started),
        (Control::EndTurn, Phase::Attack | Phase::Defence | Phase::Open) => Some(Event::TurnEnded),
        (Control::End, phase) if phase != Phase::Ended => Some(Event::Ended),
        _ => None,
    };
    table.append(move |game| event(game.tally.phase).map(|event| (None, event))).await
}

/// Start, advance or end all the games of a lesson
#[utoipa::path(post, path = "/api/classes/{class}/lessons/{lesson}/control", params(("class" = i64, Path, example = 1), ("lesson" = i64, Path, example = 1)), request_body = Control, responses((status = OK, body = Done)))]
pub async fn control_lesson(
    taught: Taught,
    Path((_, lesson)): Path<(i64, i64)>,
    Json(asked): Json<Control>,
) -> Answer<Done> {
    for game in taught.lesson(lesson).await?.games {
        control(Table { app: taught.app.clone(), game }, asked).await?;
    }
    done()
}

/// The class of a lesson's game, for its teacher.
async fn class_of(viewer: &Viewer) -> Result<i64, Problem> {
    let origin = viewer.table.app.store.game(viewer.table.game).await?.origin;
    origin
        .class
        .filter(|_| viewer.teaches && origin.lesson.is_some())
        .ok_or_else(|| Problem::forbidden("only the teacher of a lesson can do that"))
}

/// Start, advance or end one game of a lesson
#[utoipa::path(post, path = "/api/games/{game}/control", params(("game" = i64, Path, example = 1)), request_body = Control, responses((status = OK, body = Done)))]
pub async fn control_game(viewer: Viewer, Json(asked): Json<Control>) -> Answer<Done> {
    class_of(&viewer).await?;
    control(viewer.table, asked).await?;
    done()
}

/// Seat a student who came late
#[utoipa::path(post, path = "/api/games/{game}/players", params(("game" = i64, Path, example = 1)), request_body = Latecomer, responses((status = OK, body = Done)))]
pub async fn add_player(viewer: Viewer, Json(late): Json<Latecomer>) -> Answer<Done> {
    let student = viewer.table.app.store.student(class_of(&viewer).await?, late.student).await?;
    viewer.table.join(student.id, student.name, late.role).await?;
    done()
}
