//! Users, their sessions, and invitations to teach.

use mutineer_game::Time;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Id, Store, Stored};
use crate::problem::Problem;
use crate::{now, secrets};

pub const SESSION_DAYS: i64 = 30;
const INVITATION_DAYS: i64 = 7;
const DAY: Time = 86_400_000;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Guest,
    Student,
    Teacher,
}

#[derive(Clone, Serialize, ToSchema)]
pub struct User {
    pub id: i64,
    pub name: String,
    pub kind: Kind,
}

/// What lets someone make an account.
pub enum Entrance<'a> {
    Invitation(&'a str),
    Class(Id),
}

fn user((id, name, kind): (Id, String, String)) -> User {
    let kind = match &*kind {
        "teacher" => Kind::Teacher,
        "student" => Kind::Student,
        _ => Kind::Guest,
    };
    User { id, name, kind }
}

fn spent_invitation() -> Problem {
    Problem::forbidden("this link has been used, or is too old")
        .hint("ask a teacher for another; while there is none, the server prints one at each start")
}

impl User {
    /// Names that differ only in letter case or in spacing are one account.
    pub fn login(name: &str) -> String {
        mutineer_syntax::names::canonical(name)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .to_lowercase()
    }
}

impl Store {
    pub async fn add_guest(&self) -> Stored<User> {
        let query = sqlx::query_as(
            "INSERT INTO users (name, kind) VALUES ('Guest', 'guest') RETURNING id, name, kind",
        );
        Ok(user(query.fetch_one(&self.writer).await?))
    }

    pub async fn add_user(&self, name: &str, hash: &str, entrance: Entrance<'_>) -> Stored<User> {
        let (mut change, kind) = (
            self.writer.begin().await?,
            if let Entrance::Class(_) = entrance { "student" } else { "teacher" },
        );
        let insert = sqlx::query_as(
            "INSERT INTO users (name, login, password, kind) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING RETURNING id, name, kind",
        );
        let row = insert
            .bind(name)
            .bind(User::login(name))
            .bind(hash)
            .bind(kind)
            .fetch_optional(&mut *change)
            .await?;
        let taken = || {
            Problem::new(axum::http::StatusCode::CONFLICT, "that name is taken")
                .hint("add your last name, or log in if it is yours")
        };
        let user = user(row.ok_or_else(taken)?);
        let admit = match entrance {
            Entrance::Invitation(token) => {
                sqlx::query("DELETE FROM invitations WHERE token = $1").bind(secrets::digest(token))
            }
            Entrance::Class(class) => {
                sqlx::query("INSERT INTO members (class_id, user_id) VALUES ($1, $2)")
                    .bind(class)
                    .bind(user.id)
            }
        };
        if admit.execute(&mut *change).await?.rows_affected() == 0 {
            return Err(spent_invitation());
        }
        change.commit().await?;
        Ok(user)
    }

    /// With the password's hash.
    pub async fn login(&self, name: &str) -> Stored<Option<(User, String)>> {
        let query = sqlx::query_as("SELECT id, name, kind, password FROM users WHERE login = $1")
            .bind(User::login(name));
        Ok(query
            .fetch_optional(&self.readers)
            .await?
            .map(|(id, name, kind, hash)| (user((id, name, kind)), hash)))
    }

    /// Ends all the user's sessions.
    pub async fn set_password(&self, user: Id, hash: &str) -> Stored<()> {
        let mut change = self.writer.begin().await?;
        sqlx::query("UPDATE users SET password = $1 WHERE id = $2")
            .bind(hash)
            .bind(user)
            .execute(&mut *change)
            .await?;
        sqlx::query("DELETE FROM sessions WHERE user_id = $1")
            .bind(user)
            .execute(&mut *change)
            .await?;
        Ok(change.commit().await?)
    }

    pub async fn begin_session(&self, user: Id) -> Stored<String> {
        let (token, mut change) = (secrets::token(), self.writer.begin().await?);
        sqlx::query("DELETE FROM sessions WHERE user_id = $1 AND expires < $2")
            .bind(user)
            .bind(now())
            .execute(&mut *change)
            .await?;
        let insert =
            sqlx::query("INSERT INTO sessions (token, user_id, expires) VALUES ($1, $2, $3)");
        insert
            .bind(secrets::digest(&token))
            .bind(user)
            .bind(now() + SESSION_DAYS * DAY)
            .execute(&mut *change)
            .await?;
        change.commit().await?;
        Ok(token)
    }

    pub async fn session(&self, token: &str) -> Stored<Option<User>> {
        let query = sqlx::query_as(
            "SELECT id, name, kind FROM sessions JOIN users ON id = user_id WHERE token = $1 AND expires > $2",
        );
        Ok(query
            .bind(secrets::digest(token))
            .bind(now())
            .fetch_optional(&self.readers)
            .await?
            .map(user))
    }

    pub async fn end_session(&self, token: &str) -> Stored<()> {
        sqlx::query("DELETE FROM sessions WHERE token = $1")
            .bind(secrets::digest(token))
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    pub async fn invite(&self) -> Stored<String> {
        let (token, insert) = (
            secrets::token(),
            sqlx::query("INSERT INTO invitations (token, expires) VALUES ($1, $2)"),
        );
        insert
            .bind(secrets::digest(&token))
            .bind(now() + INVITATION_DAYS * DAY)
            .execute(&self.writer)
            .await?;
        Ok(token)
    }

    pub async fn require_invitation(&self, token: &str) -> Stored<()> {
        let query = sqlx::query("SELECT 1 FROM invitations WHERE token = $1 AND expires > $2")
            .bind(secrets::digest(token))
            .bind(now());
        query.fetch_optional(&self.readers).await?.map(drop).ok_or_else(spent_invitation)
    }

    pub async fn has_teacher(&self) -> Stored<bool> {
        Ok(sqlx::query("SELECT 1 FROM users WHERE kind = 'teacher' LIMIT 1")
            .fetch_optional(&self.readers)
            .await?
            .is_some())
    }

    /// While there is no teacher: an invitation, in place of any that an earlier start printed.
    pub async fn first_invitation(&self) -> Stored<Option<String>> {
        if self.has_teacher().await? {
            return Ok(None);
        }
        sqlx::query("DELETE FROM invitations").execute(&self.writer).await?;
        self.invite().await.map(Some)
    }
}
