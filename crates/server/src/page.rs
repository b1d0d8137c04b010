//! The browser app, which is built from `web/` and embedded.

use axum::Router;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use tower_http::compression::CompressionLayer;

use crate::{App, secrets};

const FILES: [(&str, &str, &str); 5] = [
    ("/", "text/html; charset=utf-8", include_str!("../app/index.html")),
    ("/app.js", "text/javascript; charset=utf-8", include_str!("../app/app.js")),
    ("/app.css", "text/css; charset=utf-8", include_str!("../app/app.css")),
    ("/licences.txt", "text/plain; charset=utf-8", include_str!("../app/licences.txt")),
    ("/icon.svg", "image/svg+xml", include_str!("../app/icon.svg")),
];

pub fn router() -> Router<App> {
    let routes = FILES.into_iter().fold(Router::new(), |router, (path, kind, text)| {
        let tag = format!("W/\"{}\"", secrets::digest(text));
        let answer = move |asked: HeaderMap| async move {
            let is_cached = asked.get(header::IF_NONE_MATCH).is_some_and(|known| *known == tag);
            let headers = [
                (header::CONTENT_TYPE, kind),
                (header::ETAG, &tag),
                (header::CACHE_CONTROL, "no-cache"),
            ];
            if is_cached {
                (StatusCode::NOT_MODIFIED, headers).into_response()
            } else {
                (headers, text).into_response()
            }
        };
        router.route(path, get(answer))
    });
    routes.layer(CompressionLayer::new())
}
