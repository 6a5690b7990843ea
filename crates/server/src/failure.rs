//! What a person or the editor is told when a request fails.

use askama::Template;
use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use postedit_core::Explain;
use postedit_files::FileError;
use postedit_projects::ProjectError;
use postedit_studies::StudyError;
use postedit_wording::PAGES;

use crate::api::Problem;

/// A failure, shown as a page.
#[derive(Debug, Template)]
#[template(path = "failure.html")]
pub(crate) struct Failure {
    pub(crate) status: StatusCode,
    pub(crate) message: String,
}

/// A failure, sent to the editor or to a program as JSON.
pub(crate) struct Refusal(pub(crate) Failure);

impl Failure {
    pub(crate) fn new(status: StatusCode, message: impl ToString) -> Self {
        let message = message.to_string();
        Self { status, message }
    }
}

impl From<StudyError> for Failure {
    fn from(error: StudyError) -> Self {
        use StudyError::*;
        let status = match &error {
            NoSuchStudy { .. }
            | NoSuchParticipant(_)
            | NoSuchReview { .. }
            | NoSuchRater(_)
            | UnknownLink => StatusCode::NOT_FOUND,
            Answer(_) | Judgements(_) => StatusCode::UNPROCESSABLE_ENTITY,
            NotNow => StatusCode::FORBIDDEN,
            UnknownSession => StatusCode::GONE,
            LogFull => StatusCode::INSUFFICIENT_STORAGE,
            Store(_) | Damaged(_) | NoRandomness(_) | File(FileError::Write { .. }) => {
                // The cause is for whoever runs the server, and may name its files.
                tracing::error!(%error, "failed");
                let message = "The server could not do this. Try again, and tell the organiser if it goes on.";
                return Self::new(StatusCode::SERVICE_UNAVAILABLE, message);
            }
            _ => StatusCode::CONFLICT,
        };
        Self::new(status, error.explain().worded(PAGES.wording))
    }
}

impl From<ProjectError> for Failure {
    fn from(error: ProjectError) -> Self {
        let status = match error {
            ProjectError::NoSuchProject => StatusCode::NOT_FOUND,
            ProjectError::Busy | ProjectError::Damaged | ProjectError::Newer => {
                StatusCode::CONFLICT
            }
            ProjectError::Disk(..) | ProjectError::File(_) => StatusCode::INSUFFICIENT_STORAGE,
            _ => StatusCode::BAD_REQUEST,
        };
        let message = error.explain().worded(PAGES.wording);
        Self { status, message }
    }
}

impl<E: Into<Failure>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, crate::page(&self)).into_response()
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Failure { status, message } = self.0;
        (status, Json(Problem { message })).into_response()
    }
}

pub(crate) fn bad_request(cause: impl ToString) -> Failure {
    Failure::new(StatusCode::BAD_REQUEST, cause)
}

/// The same for an error that has remedies.
pub(crate) fn bad_input(cause: impl Explain) -> Failure {
    bad_request(cause.explain().worded(PAGES.wording))
}

pub(crate) async fn not_found() -> Failure {
    let message = "There is no page at this address. Check that the whole link was copied.";
    Failure::new(StatusCode::NOT_FOUND, message)
}
