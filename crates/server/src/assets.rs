//! Scripts and styles, served as they are written.

use axum::extract::Path;
use axum::http::header;
use axum::response::{IntoResponse, Response};

macro_rules! files {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../assets/", $name)))),*] };
}

const FILES: &[(&str, &str)] = &files![
    "style.css",
    "editor.css",
    "forms.css",
    "manual.css",
    "review.css",
    "icon.svg",
    "aids.js",
    "api.js",
    "backup.js",
    "dashboard.js",
    "diff.js",
    "dom.js",
    "double-click.js",
    "editor.js",
    "forget.js",
    "forms.js",
    "hints.js",
    "idle.js",
    "main.js",
    "outbox.js",
    "progress.js",
    "recorder.js",
    "replay.js",
    "review.js",
    "spans.js",
    "stage.js",
    "tags.js",
    "textbox.js",
    "view.js"
];

pub(crate) async fn file(Path(name): Path<String>) -> Response {
    let mut files = FILES
        .iter()
        .chain(&[("chart.css", postedit_report::CHART_STYLESHEET)]);
    let Some((_, content)) = files.find(|(known, _)| *known == name) else {
        return crate::failure::not_found().await.into_response();
    };
    let kind = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    ([(header::CONTENT_TYPE, kind)], *content).into_response()
}
