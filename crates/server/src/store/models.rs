//! Models. None is ever changed, since games refer to them.

use mutineer_game::{Example, ModelFiles};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Id, Store, Stored};

#[derive(Clone, Serialize, ToSchema)]
pub struct Model {
    pub id: i64,
    pub name: String,
    pub about: String,
}

impl Store {
    pub async fn add_model(
        &self,
        class: Option<Id>,
        name: &str,
        about: &str,
        files: &ModelFiles,
    ) -> Stored<Model> {
        let insert = sqlx::query_scalar(
            "INSERT INTO models (class_id, name, about, files) VALUES ($1, $2, $3, $4) RETURNING id",
        );
        let id = insert
            .bind(class)
            .bind(name)
            .bind(about)
            .bind(serde_json::to_string(files)?)
            .fetch_one(&self.writer)
            .await?;
        Ok(Model { id, name: name.into(), about: about.into() })
    }

    /// An example that a later version changes is stored beside the old one.
    pub async fn example(&self, example: &Example) -> Stored<Id> {
        let query =
            sqlx::query_scalar("SELECT id FROM models WHERE class_id IS NULL AND files = $1")
                .bind(serde_json::to_string(&example.files())?);
        match query.fetch_optional(&self.readers).await? {
            Some(id) => Ok(id),
            None => {
                Ok(self.add_model(None, example.name, example.about, &example.files()).await?.id)
            }
        }
    }

    pub async fn model_files(&self, id: Id) -> Stored<ModelFiles> {
        let files: String = sqlx::query_scalar("SELECT files FROM models WHERE id = $1")
            .bind(id)
            .fetch_one(&self.readers)
            .await?;
        Ok(serde_json::from_str(&files)?)
    }

    pub async fn models(&self, class: Id) -> Stored<Vec<Model>> {
        let rows = sqlx::query_as(
            "SELECT id, name, about FROM models WHERE class_id = $1 ORDER BY id DESC",
        )
        .bind(class)
        .fetch_all(&self.readers)
        .await?;
        Ok(rows.into_iter().map(|(id, name, about)| Model { id, name, about }).collect())
    }

    /// Its name and class, if it is built in, or the user teaches it or has been shown it in a game.
    pub async fn playable(&self, id: Id, user: Id) -> Stored<Option<(String, Option<Id>)>> {
        let query = sqlx::query_as(
            "SELECT name, class_id FROM models WHERE id = $1 AND (
                class_id IS NULL
                OR class_id IN (SELECT id FROM classes WHERE teacher_id = $2)
                OR (class_id IN (SELECT class_id FROM members WHERE user_id = $2)
                    AND id IN (SELECT model_id FROM games JOIN players ON game_id = games.id WHERE user_id = $2))
            )",
        );
        Ok(query.bind(id).bind(user).fetch_optional(&self.readers).await?)
    }
}
