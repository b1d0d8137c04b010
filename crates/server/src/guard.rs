//! What holds for every request and every response.

use std::net::IpAddr;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, header};
use axum::middleware::{Next, from_fn_with_state, map_response};
use axum::response::{IntoResponse, Response};
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::csrf::CsrfLayer;

use crate::problem::Problem;
use crate::{App, Failure};

/// Uploads have a limit of their own.
const MOST_BODY_BYTES: usize = 128 << 10;
const HEADERS: [(header::HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; object-src 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

pub fn around(routes: Router<App>, app: &App, url: &str) -> Result<Router, Failure> {
    let csrf = CsrfLayer::new().add_trusted_origin(url).map_err(|_| {
        format!("`{url}` is not an address such as https://example.org, without a path")
    })?;
    Ok(routes
        .layer(DefaultBodyLimit::max(MOST_BODY_BYTES))
        .layer(CatchPanicLayer::new())
        .layer(csrf)
        .layer(from_fn_with_state(app.clone(), require_own_host))
        .layer(map_response(finish))
        .with_state(app.clone()))
}

/// Another site can point its own name at the loopback address, and would then pass for this one.
async fn require_own_host(
    State(app): State<App>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let host = request
        .headers()
        .get(header::HOST)
        .and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let is_own =
        |host: &str| host == "localhost" || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
    if app.is_local && host.is_some_and(|host| !is_own(host.host())) {
        return Err(Problem::forbidden("this server answers only as localhost")
            .hint("behind a proxy, start it with --url"));
    }
    Ok(next.run(request).await)
}

/// The framework's own refusals are plain text, and get the form of all others.
async fn finish(mut response: Response) -> Response {
    let (status, is_json) = (
        response.status(),
        response.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind == "application/json"),
    );
    if status.as_u16() >= 400 && !is_json {
        let (mut parts, body) = response.into_parts();
        let body = axum::body::to_bytes(body, MOST_BODY_BYTES).await.unwrap_or_default();
        let message = if body.is_empty() {
            status.to_string()
        } else {
            String::from_utf8_lossy(&body).into()
        };
        response = Problem::new(status, message).into_response();
        response
            .headers_mut()
            .extend(parts.headers.remove(header::ALLOW).map(|methods| (header::ALLOW, methods)));
    }
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
