//! All that a user's first page lists.

use axum::Json;
use axum::extract::State;
use serde::Serialize;
use utoipa::ToSchema;

use super::homework::{HomeworkLink, links};
use crate::App;
use crate::problem::Answer;
use crate::store::{Class, GameLink, User};

#[derive(Serialize, ToSchema)]
pub struct Home {
    classes: Vec<Class>,
    games: Vec<GameLink>,
    homework: Vec<HomeworkLink>,
    /// The numbers of the course's puzzles that are solved.
    solved: Vec<i64>,
}

/// Your classes, games, homework and puzzles
#[utoipa::path(get, path = "/api/home", responses((status = OK, body = Home)))]
pub async fn home(State(app): State<App>, user: User) -> Answer<Home> {
    let (store, tries) = (&app.store, app.store.tries(None, Some(user.id)).await?);
    Ok(Json(Home {
        classes: store.classes_of(user.id).await?,
        games: store.games_of(user.id).await?,
        homework: links(&app, &user, None).await?,
        solved: tries
            .into_iter()
            .filter_map(|(_, puzzle, _, solved)| solved.map(|_| puzzle + 1))
            .collect(),
    }))
}
