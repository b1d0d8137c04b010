//! The live scores of a lesson. They tell nothing that is hidden on Hard, so they can be projected.

use std::time::Duration;

use axum::body::Bytes;
use axum::extract::Path;
use axum::http::HeaderMap;
use axum::response::Response;
use futures_util::stream;
use mutineer_game::{Play, Role, Status};
use serde::Serialize;
use utoipa::ToSchema;

use super::classes::Taught;
use super::games::event_stream;
use crate::problem::Problem;
use crate::store::Lesson;
use crate::table::Table;
use crate::{App, now};

const PAUSE: Duration = Duration::from_millis(700);

#[derive(Serialize, ToSchema)]
pub struct Scoreboard {
    title: String,
    now: i64,
    games: Vec<Standing>,
}

#[derive(Serialize, ToSchema)]
pub struct Standing {
    id: i64,
    play: Play,
    status: Status,
    players: Vec<Scorer>,
}

#[derive(Serialize, ToSchema)]
pub struct Scorer {
    name: String,
    role: Role,
    points: i32,
}

async fn read(app: &App, lesson: &Lesson) -> Result<Scoreboard, Problem> {
    let mut games = Vec::new();
    for &id in &lesson.games {
        let standing = move |game: &mutineer_game::Game| Standing {
            id,
            play: game.tally.rules.play.clone(),
            status: game.tally.status(),
            players: game
                .tally
                .players
                .iter()
                .map(|own| Scorer { name: own.name.clone(), role: own.role, points: own.points })
                .collect(),
        };
        games.push(Table { app: app.clone(), game: id }.read(standing).await?);
    }
    Ok(Scoreboard { title: lesson.title.clone(), now: now(), games })
}

/// Server-sent events, each a whole Scoreboard
#[utoipa::path(get, path = "/api/classes/{class}/lessons/{lesson}/scoreboard", params(("class" = i64, Path, example = 1), ("lesson" = i64, Path, example = 1)), responses((status = OK, content_type = "text/event-stream", body = String)))]
pub async fn scoreboard(
    taught: Taught,
    Path((_, lesson)): Path<(i64, i64)>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let watch = (taught.lesson(lesson).await?, taught.app, headers);
    Ok(event_stream(stream::unfold((watch, Duration::ZERO), |(watch, pause)| async move {
        tokio::time::sleep(pause).await;
        let (lesson, app, headers) = &watch;
        app.user(headers).await.ok()??;
        let board = serde_json::to_string(&read(app, lesson).await.ok()?).ok()?;
        Some((Bytes::from(format!("data: {board}\n\n")), (watch, PAUSE)))
    })))
}
