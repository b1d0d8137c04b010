//! Games for one: against a bot, and puzzles.

use axum::Json;
use axum::extract::{Path, State};
use mutineer_game::{Event, Game, Level, Puzzle, Role, Rules, Setting, Strength, course};
use serde::Deserialize;
use utoipa::ToSchema;

use super::Created;
use crate::problem::{Answer, Problem};
use crate::store::{NewGame, Origin, User};
use crate::{App, now};

#[derive(Deserialize, ToSchema)]
pub struct Challenge {
    /// A built-in model, or one that you have played on in a class.
    #[schema(example = 1)]
    model: i64,
    role: Role,
    strength: Strength,
    level: Level,
}

/// Start a game against a bot
#[utoipa::path(post, path = "/api/games", request_body = Challenge, responses((status = OK, body = Created)))]
pub async fn play_bot(
    State(app): State<App>,
    user: User,
    Json(asked): Json<Challenge>,
) -> Answer<Created> {
    let Challenge { model, role, strength, level } = asked;
    let (name, class) =
        app.store.playable(model, user.id).await?.ok_or_else(|| Problem::missing("model"))?;
    if role == Role::Both {
        return Err(Problem::invalid("against a bot you attack or defend"));
    }
    app.limits.jobs.take(&user.id)?;
    let arena = app.arenas.get(&app.store, model).await?;
    let budget = super::lessons::fair(&arena, Setting { level, strength, shape: None }).await?;
    let (mut game, bot) = (
        Game::new(arena, Rules::new(level, budget.play(None)), Vec::new()),
        format!("{strength:?} bot"),
    );
    let title = format!("{name}, against a {}", bot.to_lowercase());
    for event in [
        Event::Joined { name: user.name, role, bot: None },
        Event::Joined { name: bot, role: role.opposite(), bot: Some(strength) },
        Event::Started,
    ] {
        game.append(None, event, now());
    }
    let new =
        NewGame { title, rules: game.tally.rules, log: game.log, users: vec![(user.id, 0, role)] };
    Ok(Json(Created {
        id: app.store.add_game(Origin { model, class, ..Origin::default() }, &new).await?,
    }))
}

/// The user's unsolved try at a puzzle, or else a new one.
pub(super) async fn open(
    app: &App,
    user: &User,
    origin: Origin,
    puzzle: &Puzzle,
) -> Answer<Created> {
    let tries = app.store.tries(origin.homework, Some(user.id)).await?;
    if let Some(&(_, _, id, _)) =
        tries.iter().find(|own| Some(own.1) == origin.puzzle && own.3.is_none())
    {
        return Ok(Json(Created { id }));
    }
    app.limits.jobs.take(&user.id)?;
    let arena = app.arenas.get(&app.store, origin.model).await?;
    let game = tokio::task::block_in_place(|| puzzle.game(arena, &user.name, now()))?;
    let new = NewGame {
        title: puzzle.title.clone(),
        rules: game.tally.rules,
        log: game.log,
        users: vec![(user.id, 1, puzzle.role())],
    };
    Ok(Json(Created { id: app.store.add_game(origin, &new).await? }))
}

/// Open a puzzle of the built-in course, counted from 1
#[utoipa::path(post, path = "/api/course/{number}", params(("number" = u32, Path, example = 1)), responses((status = OK, body = Created)))]
pub async fn open_course_puzzle(
    State(app): State<App>,
    user: User,
    Path(number): Path<u32>,
) -> Answer<Created> {
    let (example, puzzle) = course()
        .into_iter()
        .nth((number as usize).wrapping_sub(1))
        .ok_or_else(|| Problem::missing("puzzle"))?;
    open(
        &app,
        &user,
        Origin {
            model: app.examples[example],
            puzzle: Some(i64::from(number) - 1),
            ..Origin::default()
        },
        &puzzle,
    )
    .await
}
