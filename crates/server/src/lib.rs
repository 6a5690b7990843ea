//! The pages of participants, raters and organisers. Each handler parses a request, calls one use case
//! and presents its result.

mod api;
mod assets;
mod dashboard;
mod delivery;
mod designs;
mod editor;
mod failure;
mod idempotency;
mod limits;
mod local;
mod login;
mod manual;
mod operations;
mod participant;
mod projects;
mod prose;
mod rater;
mod restore;
mod results;
mod reviews;
mod sent;
mod team;
#[cfg(test)]
mod tests;
mod visitor;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{DefaultBodyLimit, FromRef};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::serve::{Listener, ListenerExt};
use axum::{Router, middleware};
pub use local::Local;
use postedit_projects::Projects;
use postedit_studies::Studies;
use tokio::net::TcpListener;
use tower_http::csrf::CsrfLayer;
use tower_http::timeout::RequestBodyDeadlineLayer;

/// Pages may use this server's own scripts and styles, and nothing else.
const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
                              connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// How long a request's body may take to arrive.
const BODY_DEADLINE: Duration = Duration::from_secs(60);

/// The same for the organiser's files.
const UPLOAD_DEADLINE: Duration = Duration::from_secs(1800);

/// How long requests that are under way get to end when the server stops. Docker waits ten seconds.
const STOP_PATIENCE: Duration = Duration::from_secs(8);

#[derive(Clone)]
struct Server {
    studies: Studies,
    projects: Projects,
    local: Option<Arc<Local>>,
    rates: Arc<limits::Rates>,
}

impl FromRef<Server> for Studies {
    fn from_ref(server: &Server) -> Self {
        server.studies.clone()
    }
}

/// Serves every study in the store until `stop` completes.
pub async fn serve(
    listener: TcpListener,
    studies: Studies,
    projects: Projects,
    local: Option<Local>,
    stop: impl Future<Output = ()> + Send + 'static,
) -> io::Result<()> {
    if let Err(error) = projects.upgrade().await {
        tracing::error!(%error, "the projects could not be brought up to date");
    }
    let server = Server {
        studies,
        projects,
        local: local.map(Arc::new),
        rates: Arc::default(),
    };
    tracing::info!(address = %listener.local_addr()?, version = env!("CARGO_PKG_VERSION"), "started");
    let (stopping, is_stopping) = tokio::sync::oneshot::channel();
    // A bare router would be copied whole for each connection.
    let service = routes(server).into_make_service();
    let served = axum::serve(without_delay(listener), service).with_graceful_shutdown(async {
        stop.await;
        _ = stopping.send(());
    });
    let patience = async {
        _ = is_stopping.await;
        tokio::time::sleep(STOP_PATIENCE).await;
    };
    tokio::select! {
        served = served => served?,
        // An editor sends again whatever got no reply.
        () = patience => tracing::warn!("some requests did not end in time"),
    }
    tracing::info!("stopped");
    Ok(())
}

/// Replies are small, and the editor waits for them. If this fails they are only slower.
fn without_delay(listener: TcpListener) -> impl Listener<Addr = std::net::SocketAddr> {
    listener.tap_io(|connection| _ = connection.set_nodelay(true))
}

fn routes(server: Server) -> Router {
    let require_login = middleware::from_fn_with_state(server.clone(), login::require);
    let once = middleware::from_fn_with_state(server.clone(), idempotency::once);
    let uploads = Router::new()
        .route("/begin/{question}", post(projects::begin))
        .route("/projects/{id}/steps/{step}", post(projects::take))
        .route("/design", get(designs::page).post(designs::send))
        .route("/restore", get(restore::page).post(restore::restore))
        .route_layer(once.clone())
        .route("/studies/{study}/deliver", post(delivery::deliver))
        .layer(DefaultBodyLimit::max(limits::MAX_UPLOAD_BYTES))
        .layer(RequestBodyDeadlineLayer::new(UPLOAD_DEADLINE))
        .route_layer(require_login.clone());
    let organiser = Router::new()
        .route("/", get(projects::home))
        .route("/example", get(results::example))
        .route("/design/examples/{file}", get(designs::example))
        .route("/studies/{study}/power", get(designs::power))
        .route("/projects/{id}", get(projects::current))
        .route("/projects/{id}/{screen}", get(projects::screen))
        .route("/projects/{id}/progress", get(projects::progress))
        .route("/projects/{id}/files/{file}", get(projects::file))
        .route("/projects/{id}/cancel", post(projects::cancel))
        .route("/projects/{id}/delete", post(projects::delete))
        .route("/studies/{study}/share", post(local::share))
        .route("/reviews/{review}/share", post(local::share))
        .route(
            "/studies/{study}",
            get(dashboard::study).post(dashboard::add),
        )
        .route("/studies/{study}/report", get(dashboard::report))
        .route("/studies/{study}/export/{file}", get(dashboard::export))
        .route(
            "/studies/{study}/participants/{id}",
            get(team::page).post(team::change),
        )
        .route(
            "/studies/{study}/participants/{id}/{assignment}/{segment}",
            get(team::replay),
        )
        .route("/studies/{study}/reviews", post(dashboard::make_review))
        .route("/reviews/{review}", get(reviews::page))
        .route("/reviews/{review}/export/{file}", get(reviews::export))
        .route("/reviews/{review}/raters/{id}", post(reviews::change))
        .route(
            "/reviews/{review}/raters/{id}/sheet.xlsx",
            get(reviews::sheet)
                .post(reviews::import)
                .layer(DefaultBodyLimit::max(limits::MAX_SHEET_BYTES)),
        )
        .route("/reviews/{review}/remove", post(reviews::remove))
        .route("/key", get(login::offer_key).post(login::change_key))
        .route_layer(once)
        .route_layer(require_login)
        .route("/login", get(login::page).post(login::log_in))
        .route("/enter/{ticket}", get(local::enter))
        .route("/logout", post(login::log_out))
        .route("/health", get(operations::health))
        .merge(api::routes(&server))
        .layer(RequestBodyDeadlineLayer::new(BODY_DEADLINE));
    guarded(guest_routes().merge(organiser).merge(uploads), server)
}

/// All that participants and raters need.
fn guest_routes() -> Router<Server> {
    Router::new()
        .route(
            "/s/{token}",
            get(participant::page).post(participant::complete),
        )
        .route("/s/{token}/data", get(participant::own_data))
        .route(
            "/s/{token}/withdraw",
            get(participant::ask_to_withdraw).post(participant::withdraw),
        )
        .route("/s/{token}/session", post(editor::start_session))
        .route("/s/{token}/documents/{index}", get(editor::document))
        .route(
            "/s/{token}/documents/{index}/concordance",
            get(editor::search),
        )
        .route("/s/{token}/events", post(editor::upload))
        .route("/s/withdrawn/{id}", get(editor::has_withdrawn))
        .route("/r/{token}", get(rater::page))
        .route("/r/{token}/answers/{task}", post(rater::answer))
        .route(
            "/r/{token}/withdraw",
            get(rater::ask_to_withdraw).post(rater::withdraw),
        )
        .route("/assets/{file}", get(assets::file))
        .route("/manual", get(manual::contents))
        .route("/manual/{*file}", get(manual::file))
        .layer(RequestBodyDeadlineLayer::new(BODY_DEADLINE))
}

fn guarded(routes: Router<Server>, server: Server) -> Router {
    routes
        .fallback(failure::not_found)
        .layer(DefaultBodyLimit::max(limits::MAX_BODY_BYTES))
        .layer(CsrfLayer::new())
        .layer(middleware::from_fn(failure::show))
        .layer(middleware::map_response(protect))
        .layer(middleware::from_fn(operations::log))
        .with_state(server)
}

async fn protect(mut response: Response) -> Response {
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
        // A participant's address is their secret, so no other site may learn it.
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response
            .headers_mut()
            .entry(name)
            .or_insert(HeaderValue::from_static(value));
    }
    response
}

/// The address of a study, a review or a project.
fn address(kind: &str, name: &str) -> String {
    let Ok(name) = askama::filters::urlencode_strict(name);
    format!("/{kind}/{name}")
}

/// A template as a page.
fn page(template: &impl askama::Template) -> Response {
    match (template.render(), postedit_studies::secret()) {
        (Ok(html), Ok(key)) => Html(idempotency::with_key(&html, &key)).into_response(),
        _ => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}
