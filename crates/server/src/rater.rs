//! The pages that a rater's link leads to.

use std::time::Instant;

use askama::Template;
use axum::Json;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use postedit_report::Section;
use postedit_review::Answer;
use postedit_studies::{Rater, Step, StudyError};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Server;
use crate::failure::{Failure, Refusal};
use crate::prose::Prose;

#[derive(Template)]
#[template(path = "task.html")]
struct TaskPage<'a> {
    rater: &'a Rater,
    path: String,
    step: Step,
}

#[derive(Template)]
#[template(path = "rater.html")]
struct EndPage<'a> {
    rater: &'a Rater,
    path: String,
    end: End,
}

#[derive(PartialEq)]
enum End {
    Finished,
    Stopped,
    Withdrawing,
    Withdrawn,
}

impl TaskPage<'_> {
    fn answer(&self) -> String {
        json!(self.step.answer_for_browser()).to_string()
    }

    fn is_a_sample(&self) -> bool {
        self.step.question.texts[0].place.sample.is_some()
    }
}

/// The rater whose secret is in the address. No handler reaches anyone else.
async fn visitor(server: &Server, token: &str) -> Result<(Rater, String), Failure> {
    let rater = server.studies.rater_with_token(token).await?;
    server.rates.count(token, Instant::now())?;
    Ok((rater, format!("/r/{token}")))
}

#[derive(Deserialize)]
pub(crate) struct PageQuery {
    /// An answered task to go back to.
    task: Option<usize>,
}

pub(crate) async fn page(
    State(server): State<Server>,
    Path(token): Path<String>,
    Query(query): Query<PageQuery>,
) -> Result<Response, Failure> {
    let (rater, path) = visitor(&server, &token).await?;
    let (rater, end) = (
        &rater,
        if rater.is_stopped() {
            End::Stopped
        } else {
            End::Finished
        },
    );
    Ok(match server.studies.step(rater, query.task).await? {
        Some(step) => crate::page(&TaskPage { rater, path, step }),
        None => crate::page(&EndPage { rater, path, end }),
    })
}

pub(crate) async fn answer(
    State(server): State<Server>,
    Path((token, task)): Path<(String, usize)>,
    Json(answer): Json<Answer>,
) -> Result<Json<Value>, Refusal> {
    let (rater, _) = visitor(&server, &token).await?;
    server.studies.answer(&rater, task, answer).await?;
    Ok(Json(json!({ "saved": task })))
}

pub(crate) async fn ask_to_withdraw(
    State(server): State<Server>,
    Path(token): Path<String>,
) -> Result<Response, Failure> {
    let (rater, path) = visitor(&server, &token).await?;
    Ok(crate::page(&EndPage {
        rater: &rater,
        path,
        end: End::Withdrawing,
    }))
}

pub(crate) async fn withdraw(
    State(server): State<Server>,
    Path(token): Path<String>,
) -> Result<Response, Failure> {
    let (rater, path) = visitor(&server, &token).await?;
    // In a task of its own, so that closing the page cannot stop the erasure halfway.
    let leaving = rater.clone();
    let erasure = tokio::spawn(async move { server.studies.withdraw_rater(&leaving).await });
    erasure.await.map_err(|_| StudyError::NotNow)??;
    Ok(crate::page(&EndPage {
        rater: &rater,
        path,
        end: End::Withdrawn,
    }))
}
