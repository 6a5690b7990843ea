//! The organiser's login. The key has 128 random bits, so guessing needs no limit of its own.

use askama::Template;
use axum::Form;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use postedit_studies::Studies;
use serde::Deserialize;

use crate::Server;
use crate::failure::Failure;

const COOKIE: &str = "postedit_login=";

#[derive(Template)]
#[template(path = "login.html")]
struct LoginPage {
    was_wrong: bool,
    is_local: bool,
}

#[derive(Deserialize)]
pub(crate) struct LoginForm {
    key: String,
}

/// Lets only a logged-in organiser through.
pub(crate) async fn require(
    State(server): State<Server>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    let login = login(request.headers()).unwrap_or_default().to_owned();
    Ok(match server.studies.is_logged_in(&login).await? {
        true => next.run(request).await,
        false => Redirect::to("/login").into_response(),
    })
}

pub(crate) async fn page(State(server): State<Server>) -> Response {
    crate::page(&LoginPage {
        was_wrong: false,
        is_local: server.local.is_some(),
    })
}

pub(crate) async fn log_in(
    State(server): State<Server>,
    headers: HeaderMap,
    Form(form): Form<LoginForm>,
) -> Result<Response, Failure> {
    Ok(match server.studies.log_in(&form.key).await? {
        Some(login) => logged_in(&headers, &login),
        None => (
            StatusCode::FORBIDDEN,
            crate::page(&LoginPage {
                was_wrong: true,
                is_local: false,
            }),
        )
            .into_response(),
    })
}

pub(crate) async fn log_out(
    State(server): State<Server>,
    headers: HeaderMap,
) -> Result<Response, Failure> {
    server
        .studies
        .log_out(login(&headers).unwrap_or_default())
        .await?;
    Ok(with_cookie(&headers, "", 0))
}

pub(crate) fn logged_in(request: &HeaderMap, login: &str) -> Response {
    with_cookie(request, login, Studies::LOGIN_SECONDS)
}

fn login(headers: &HeaderMap) -> Option<&str> {
    let cookies = headers
        .get_all(header::COOKIE)
        .iter()
        .filter_map(|it| it.to_str().ok());
    cookies
        .flat_map(|it| it.split(';'))
        .find_map(|it| it.trim().strip_prefix(COOKIE))
}

/// Behind a proxy the server sees plain HTTP, but the browser says which scheme it used.
fn with_cookie(request: &HeaderMap, login: &str, seconds: i64) -> Response {
    let is_https = request
        .get(header::ORIGIN)
        .is_some_and(|it| it.as_bytes().starts_with(b"https:"));
    let secure = if is_https { "; Secure" } else { "" };
    let cookie =
        format!("{COOKIE}{login}; Max-Age={seconds}; Path=/; HttpOnly; SameSite=Strict{secure}");
    ([(header::SET_COOKIE, cookie)], Redirect::to("/")).into_response()
}
