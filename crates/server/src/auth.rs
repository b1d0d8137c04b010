//! Who is asking. Every guarded route passes through `require_user`.

use axum::extract::{FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use cookie::time::Duration;
use cookie::{Cookie, SameSite};

use crate::problem::Problem;
use crate::store::{Kind, SESSION_DAYS, User};
use crate::{App, Shared};

pub const COOKIE: &str = "mutineer";
/// Shows that a browser has logged in under some name before, and gives no right.
pub const ACQUAINTANCE: &str = "mutineer-known";

pub fn cookie(headers: &HeaderMap, name: &str) -> Option<String> {
    let cookies = headers
        .get_all(header::COOKIE)
        .into_iter()
        .filter_map(|value| value.to_str().ok())
        .flat_map(Cookie::split_parse);
    cookies.flatten().find(|cookie| cookie.name() == name).map(|cookie| cookie.value().into())
}

impl Shared {
    /// A request that a proxy has passed on does not come from this machine.
    pub fn allows_guests(&self, headers: &HeaderMap) -> bool {
        let is_forwarded = ["forwarded", "x-forwarded-for", "x-real-ip"]
            .iter()
            .any(|name| headers.contains_key(*name));
        self.guests.unwrap_or(self.is_local && !is_forwarded)
    }

    pub async fn user(&self, headers: &HeaderMap) -> Result<Option<User>, Problem> {
        let Some(token) = cookie(headers, COOKIE) else { return Ok(None) };
        Ok(self
            .store
            .session(&token)
            .await?
            .filter(|user| user.kind != Kind::Guest || self.allows_guests(headers)))
    }

    /// An empty token removes it.
    pub fn cookie(&self, name: &str, token: &str) -> (header::HeaderName, String) {
        let days = if token.is_empty() { 0 } else { SESSION_DAYS };
        let cookie = Cookie::build((name, token))
            .path("/")
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(self.uses_tls)
            .max_age(Duration::days(days));
        (header::SET_COOKIE, cookie.to_string())
    }
}

fn stranger() -> Problem {
    Problem::new(StatusCode::UNAUTHORIZED, "you are not logged in").hint("log in on the first page")
}

pub async fn require_user(
    State(app): State<App>,
    mut request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let user = app.user(request.headers()).await?.ok_or_else(stranger)?;
    app.limits.requests.take(&user.id)?;
    request.extensions_mut().insert(user);
    Ok(next.run(request).await)
}

impl<S: Sync> FromRequestParts<S> for User {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<User, Problem> {
        parts.extensions.get().cloned().ok_or_else(stranger)
    }
}

pub struct Teacher(pub User);

impl<S: Sync> FromRequestParts<S> for Teacher {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Teacher, Problem> {
        let user = User::from_request_parts(parts, state).await?;
        if user.kind == Kind::Teacher {
            Ok(Teacher(user))
        } else {
            Err(Problem::forbidden("only a teacher can do that"))
        }
    }
}

/// The id in a route, by its name.
pub async fn path_id(parts: &mut Parts, name: &str) -> Result<crate::store::Id, Problem> {
    let path = axum::extract::RawPathParams::from_request_parts(parts, &()).await.ok();
    path.and_then(|path| path.iter().find(|(own, _)| *own == name)?.1.parse().ok())
        .ok_or_else(|| Problem::missing(name))
}
