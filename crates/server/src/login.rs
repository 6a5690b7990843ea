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
    State(studies): State<Studies>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    let login = login(request.headers()).to_owned();
    Ok(match studies.is_logged_in(&login).await? {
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
    State(studies): State<Studies>,
    headers: HeaderMap,
    Form(form): Form<LoginForm>,
) -> Result<Response, Failure> {
    if let Some(login) = studies.log_in(&form.key).await? {
        return Ok(logged_in(&headers, &login));
    }
    let page = crate::page(&LoginPage {
        was_wrong: true,
        is_local: false,
    });
    Ok((StatusCode::FORBIDDEN, page).into_response())
}

pub(crate) async fn log_out(
    State(studies): State<Studies>,
    headers: HeaderMap,
) -> Result<Response, Failure> {
    studies.log_out(login(&headers)).await?;
    Ok(with_cookie(&headers, "", 0))
}

pub(crate) fn logged_in(request: &HeaderMap, login: &str) -> Response {
    with_cookie(request, login, Studies::LOGIN_SECONDS)
}

/// The secret in the cookie, or an empty one.
fn login(headers: &HeaderMap) -> &str {
    let lines = headers.get_all(header::COOKIE).iter();
    let mut cookies = lines.flat_map(|line| line.to_str().unwrap_or_default().split(';'));
    let login = cookies.find_map(|cookie| cookie.trim().strip_prefix(COOKIE));
    login.unwrap_or_default()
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
