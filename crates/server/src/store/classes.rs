//! Classes and their members.

use mutineer_game::Role;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Id, Store, Stored};
use crate::problem::Problem;
use crate::secrets;

const CODE_LENGTH: usize = 8;

#[derive(Clone, Serialize, ToSchema)]
pub struct Class {
    pub id: i64,
    pub name: String,
}

#[derive(Clone, Serialize, ToSchema)]
pub struct Student {
    pub id: i64,
    pub name: String,
    /// In the last game of teams.
    pub last_role: Option<Role>,
}

fn class((id, name): (Id, String)) -> Class {
    Class { id, name }
}

impl Store {
    pub async fn add_class(&self, name: &str, teacher: Id) -> Stored<Class> {
        let insert = sqlx::query_as(
            "INSERT INTO classes (name, teacher_id, code) VALUES ($1, $2, $3) RETURNING id, name",
        );
        Ok(class(
            insert
                .bind(name)
                .bind(teacher)
                .bind(secrets::code(CODE_LENGTH))
                .fetch_one(&self.writer)
                .await?,
        ))
    }

    /// Those that a user teaches or attends.
    pub async fn classes_of(&self, user: Id) -> Stored<Vec<Class>> {
        let query = sqlx::query_as(
            "SELECT id, name FROM classes WHERE teacher_id = $1 OR id IN (SELECT class_id FROM members WHERE user_id = $1) ORDER BY id DESC",
        );
        Ok(query.bind(user).fetch_all(&self.readers).await?.into_iter().map(class).collect())
    }

    /// With its join code.
    pub async fn taught(&self, id: Id, teacher: Id) -> Stored<(Class, String)> {
        let query =
            sqlx::query_as("SELECT name, code FROM classes WHERE id = $1 AND teacher_id = $2")
                .bind(id)
                .bind(teacher);
        query
            .fetch_optional(&self.readers)
            .await?
            .map(|(name, code)| (Class { id, name }, code))
            .ok_or_else(|| Problem::missing("class"))
    }

    /// The code may be typed in any case, with spaces or dashes.
    pub async fn class_with_code(&self, code: &str) -> Stored<Class> {
        let query = sqlx::query_as("SELECT id, name FROM classes WHERE code = $1")
            .bind(code.replace(|c: char| !c.is_alphanumeric(), "").to_uppercase());
        query.fetch_optional(&self.readers).await?.map(class).ok_or_else(|| {
            Problem::forbidden("no class has that join code")
                .hint("ask your teacher for today's code")
        })
    }

    pub async fn renew_code(&self, class: Id) -> Stored<()> {
        sqlx::query("UPDATE classes SET code = $1 WHERE id = $2")
            .bind(secrets::code(CODE_LENGTH))
            .bind(class)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    /// False if the user is one already.
    pub async fn add_member(&self, class: Id, user: Id) -> Stored<bool> {
        let insert = sqlx::query(
            "INSERT INTO members (class_id, user_id) VALUES ($1, $2) ON CONFLICT DO NOTHING",
        );
        Ok(insert.bind(class).bind(user).execute(&self.writer).await?.rows_affected() > 0)
    }

    pub async fn remove_member(&self, class: Id, user: Id) -> Stored<()> {
        sqlx::query("DELETE FROM members WHERE class_id = $1 AND user_id = $2")
            .bind(class)
            .bind(user)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    pub async fn students(&self, class: Id) -> Stored<Vec<Student>> {
        let query = sqlx::query_as(
            "SELECT users.id, name, (
                SELECT role FROM players JOIN games ON games.id = game_id
                WHERE user_id = users.id AND games.class_id = $1 AND lesson_id IS NOT NULL AND started IS NOT NULL AND role <> 'both'
                ORDER BY game_id DESC LIMIT 1
            ) FROM members JOIN users ON users.id = user_id WHERE class_id = $1 ORDER BY login",
        );
        let rows: Vec<(Id, String, Option<String>)> =
            query.bind(class).fetch_all(&self.readers).await?;
        Ok(rows
            .into_iter()
            .map(|(id, name, role)| Student {
                id,
                name,
                last_role: role.as_deref().map(super::games::role),
            })
            .collect())
    }

    pub async fn student(&self, class: Id, id: Id) -> Stored<Student> {
        self.students(class)
            .await?
            .into_iter()
            .find(|own| own.id == id)
            .ok_or_else(|| Problem::missing("student"))
    }
}
