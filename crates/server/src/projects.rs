//! The guided path: the first page's three questions, and the pages of a project.

use askama::Template;
use axum::Json;
use axum::extract::multipart::{Multipart, MultipartError};
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use postedit_projects::{Form, Progress, Project, Question, Reach, Screen, Step, Use};
use postedit_report::Section;
use postedit_studies::ReviewSummary;
use tokio::io::AsyncWriteExt;

use crate::dashboard::lang_name;
use crate::failure::{Failure, bad_request, not_found};
use crate::{Server, limits, results};

/// The encodings that a page offers, each with where it is met.
const ENCODINGS: [(&str, &str); 9] = [
    ("", "Unicode, as most files are"),
    ("windows-1252", "Western European (windows-1252)"),
    ("windows-1250", "Central European (windows-1250)"),
    ("windows-1251", "Cyrillic (windows-1251)"),
    ("windows-1256", "Arabic (windows-1256)"),
    ("gb18030", "Simplified Chinese (GB 18030)"),
    ("big5", "Traditional Chinese (Big5)"),
    ("shift_jis", "Japanese (Shift JIS)"),
    ("euc-kr", "Korean (EUC-KR)"),
];

#[derive(Template)]
#[template(path = "home.html")]
struct HomePage {
    projects: Vec<Project>,
    studies: Vec<String>,
    reviews: Vec<ReviewSummary>,
    may_crawl: bool,
}

#[derive(Template)]
#[template(path = "project/page.html")]
struct ProjectPage<'a> {
    project: Project,
    screen: Screen,
    progress: Option<Progress>,
    forecasts: Vec<Section>,
    reach: &'a Reach,
}

impl ProjectPage<'_> {
    fn here(&self) -> String {
        address(&self.project.id)
    }

    /// The steps to the links, each with whether it has been reached.
    fn steps(&self) -> [(Screen, &'static str, bool); 4] {
        let project = &self.project;
        let has_engines = !project.screening.engines.is_empty();
        [
            (Screen::Text, "Text", true),
            (Screen::Engines, "Engines", !project.sample.is_empty()),
            (Screen::Study, "Study", has_engines),
            (Screen::Links, "Links", !project.studies.is_empty()),
        ]
    }

    /// Whether the last step was taken on this page, so that what it said belongs here.
    fn is_current(&self) -> bool {
        self.screen == self.project.screen
    }

    fn hosts(&self) -> Option<&[String]> {
        match self.reach {
            Reach::Own => None,
            Reach::Hosts(hosts) => Some(hosts),
        }
    }
}

pub(crate) fn address(id: &str) -> String {
    crate::address("projects", id)
}

fn file_names(project: &Project) -> String {
    const NAMED: usize = 8;
    let files = project.files();
    let names = files.iter().filter_map(|it| it.file_name()?.to_str());
    let names = Vec::from_iter(names.take(NAMED)).join(", ");
    match files.len().saturating_sub(NAMED) {
        0 => names,
        more => format!("{names} and {more} more"),
    }
}

pub(crate) async fn home(State(server): State<Server>) -> Result<Response, Failure> {
    Ok(crate::page(&HomePage {
        projects: server.projects.all(),
        studies: server.studies.names().await?,
        reviews: server.studies.reviews().await?,
        may_crawl: !server.projects.reach.is_closed(),
    }))
}

/// Reads a form, and writes its files to the disk as they arrive.
async fn receive(server: &Server, mut parts: Multipart) -> Result<Form, Failure> {
    let too_large = |what: &str, bytes: usize| Failure {
        status: StatusCode::PAYLOAD_TOO_LARGE,
        message: format!(
            "{what} over the limit of {} MB. Go back, and send less.",
            bytes >> 20
        ),
    };
    let refused = |error: MultipartError| match error.status() {
        StatusCode::PAYLOAD_TOO_LARGE => too_large("The files are", limits::MAX_UPLOAD_BYTES),
        _ => bad_request("The files did not arrive whole. Go back, and send them again."),
    };
    let unsaved = |cause: std::io::Error| Failure {
        status: StatusCode::INSUFFICIENT_STORAGE,
        message: format!(
            "The files could not be saved ({cause}). Check that the disk has room, and try again."
        ),
    };
    let (mut form, mut typed) = (server.projects.form()?, 0);
    while let Some(mut part) = parts.next_field().await.map_err(refused)? {
        if let Some(name) = part.file_name().filter(|it| !it.is_empty()) {
            let mut file = tokio::fs::File::from_std(form.attach(name)?);
            while let Some(bytes) = part.chunk().await.map_err(refused)? {
                file.write_all(&bytes).await.map_err(unsaved)?;
            }
            file.flush().await.map_err(unsaved)?;
            continue;
        }
        let (name, mut value) = (part.name().unwrap_or_default().to_owned(), Vec::new());
        typed += name.len();
        while let Some(bytes) = part
            .chunk()
            .await
            .map_err(refused)?
            .filter(|_| typed <= limits::MAX_BODY_BYTES)
        {
            typed += bytes.len();
            value.extend(bytes);
        }
        if typed > limits::MAX_BODY_BYTES {
            return Err(too_large("What was typed is", limits::MAX_BODY_BYTES));
        }
        form.set(&name, &String::from_utf8_lossy(&value));
    }
    Ok(form)
}

pub(crate) async fn begin(
    State(server): State<Server>,
    Path(question): Path<Question>,
    parts: Multipart,
) -> Result<Redirect, Failure> {
    let form = receive(&server, parts).await?;
    Ok(Redirect::to(&address(
        &server.projects.begin(question, form).await?,
    )))
}

pub(crate) async fn take(
    State(server): State<Server>,
    Path((id, step)): Path<(String, Step)>,
    parts: Multipart,
) -> Result<Redirect, Failure> {
    let form = receive(&server, parts).await?;
    server.projects.take(&id, step, form).await?;
    Ok(Redirect::to(&address(&id)))
}

/// The page that a project has got to.
pub(crate) async fn current(
    State(server): State<Server>,
    Path(id): Path<String>,
) -> Result<Response, Failure> {
    show(&server, &id, None).await
}

pub(crate) async fn screen(
    State(server): State<Server>,
    Path((id, screen)): Path<(String, Screen)>,
) -> Result<Response, Failure> {
    show(&server, &id, Some(screen)).await
}

async fn show(server: &Server, id: &str, screen: Option<Screen>) -> Result<Response, Failure> {
    // In this order, a step that ends meanwhile is not taken for one that was stopped.
    let progress = server.projects.get(id)?.progress();
    let project = server.projects.get(id)?;
    let screen = screen.unwrap_or(project.screen);
    if screen == Screen::Links && progress.is_none() {
        let study = project
            .studies
            .last()
            .map(|it| crate::address("studies", it));
        return Ok(Redirect::to(&study.unwrap_or(address(id))).into_response());
    }
    let mut forecasts = Vec::new();
    if let Some(review) = project
        .forecasts
        .last()
        .filter(|_| screen == Screen::Engines)
    {
        forecasts = Section::of_review(&server.studies.review_results(review).await?);
        forecasts.retain(|it| it.is_holistic);
    }
    Ok(crate::page(&ProjectPage {
        reach: &server.projects.reach,
        project,
        screen,
        progress,
        forecasts,
    }))
}

pub(crate) async fn progress(
    State(server): State<Server>,
    Path(id): Path<String>,
) -> Result<Json<Option<Progress>>, Failure> {
    Ok(Json(server.projects.get(&id)?.progress()))
}

pub(crate) async fn cancel(
    State(server): State<Server>,
    Path(id): Path<String>,
) -> Result<Redirect, Failure> {
    server.projects.get(&id)?.cancel()?;
    Ok(Redirect::to(&address(&id)))
}

pub(crate) async fn delete(
    State(server): State<Server>,
    Path(id): Path<String>,
) -> Result<Redirect, Failure> {
    server.projects.delete(&id)?;
    Ok(Redirect::to("/"))
}

pub(crate) async fn file(
    State(server): State<Server>,
    Path((id, name)): Path<(String, String)>,
) -> Result<Response, Failure> {
    let (project, is_page) = (server.projects.get(&id)?, name.ends_with(".html"));
    match postedit_studies::calculate(move || project.download(&name)).await {
        Some(html) if is_page => Ok(results::as_report(html)),
        Some(bytes) => Ok(([(header::CONTENT_DISPOSITION, "attachment")], bytes).into_response()),
        None => Err(not_found().await),
    }
}
