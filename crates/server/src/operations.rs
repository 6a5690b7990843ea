//! What the server's operator sees: its health, and its log.

use std::time::Instant;

use axum::Json;
use axum::extract::{MatchedPath, Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use postedit_studies::Studies;
use serde_json::json;

/// Whether this server can store work.
pub(crate) async fn health(State(studies): State<Studies>) -> impl IntoResponse {
    let (code, status) = match studies.is_up().await {
        true => (StatusCode::OK, "ok"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "no-database"),
    };
    (code, Json(json!({ "status": status })))
}

/// Logs a request by its route and never by its address, which may be someone's secret.
pub(crate) async fn log(route: Option<MatchedPath>, request: Request, next: Next) -> Response {
    let (method, start) = (request.method().clone(), Instant::now());
    let response = next.run(request).await;
    let route = route.as_ref().map(MatchedPath::as_str);
    let status = response.status().as_u16();
    let ms = start.elapsed().as_micros() as f64 / 1000.0;
    match status {
        ..400 => tracing::debug!(%method, route, status, ms, "request"),
        _ => tracing::info!(%method, route, status, ms, "request"),
    }
    response
}
