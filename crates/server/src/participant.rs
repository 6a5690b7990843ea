//! The pages that a participant's link leads to.

use std::collections::HashMap;
use std::time::Instant;

use askama::Template;
use axum::Form;
use axum::extract::{FromRequestParts, Path, Query, State};
use axum::http::header;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};
use postedit_studies::{Answers, Participant, Stage, StudyError};
use postedit_study::SCALE_TOP;
use serde::Deserialize;

use crate::Server;
use crate::failure::{Failure, Refusal};
use crate::prose::Prose;

/// The participant whose secret is in the address. No handler reaches anyone else.
pub(crate) struct Visitor {
    pub(crate) participant: Participant,
    path: String,
}

impl Visitor {
    async fn find(parts: &mut Parts, server: &Server) -> Result<Self, Failure> {
        let path = Path::<HashMap<String, String>>::from_request_parts(parts, server).await;
        let token = path
            .ok()
            .and_then(|it| it.0.get("token").cloned())
            .ok_or(StudyError::UnknownLink)?;
        let participant = server.studies.with_token(&token).await?;
        server.rates.count(&token, Instant::now())?;
        Ok(Self {
            participant,
            path: format!("/s/{token}"),
        })
    }
}

impl FromRequestParts<Server> for Visitor {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, server: &Server) -> Result<Self, Response> {
        let wants_json = parts
            .headers
            .get(header::ACCEPT)
            .is_some_and(|it| it == "application/json");
        Self::find(parts, server)
            .await
            .map_err(|failure| match wants_json {
                true => Refusal(failure).into_response(),
                false => failure.into_response(),
            })
    }
}

#[derive(Template)]
#[template(path = "stage.html")]
struct StagePage<'a> {
    participant: &'a Participant,
    path: &'a str,
    stage: Stage,
}

#[derive(Template)]
#[template(path = "editor.html")]
struct EditorPage<'a> {
    participant: &'a Participant,
    path: &'a str,
}

#[derive(Template)]
#[template(path = "withdraw.html")]
struct WithdrawPage<'a> {
    participant: &'a Participant,
    path: &'a str,
    is_done: bool,
}

#[derive(Deserialize)]
pub(crate) struct PageQuery {
    /// Present when someone at the last questions goes back to their translations.
    review: Option<String>,
}

pub(crate) async fn page(
    State(server): State<Server>,
    visitor: Visitor,
    Query(query): Query<PageQuery>,
) -> Result<Response, Failure> {
    let Visitor { participant, path } = &visitor;
    let stage = server.studies.stage(participant).await?;
    Ok(
        match stage == Stage::Work || query.review.is_some() && participant.may_edit(stage) {
            true => crate::page(&EditorPage { participant, path }),
            false => crate::page(&StagePage {
                participant,
                path,
                stage,
            }),
        },
    )
}

#[derive(Deserialize)]
pub(crate) struct Completed {
    stage: Stage,
}

pub(crate) async fn complete(
    State(server): State<Server>,
    visitor: Visitor,
    Query(Completed { stage }): Query<Completed>,
    Form(answers): Form<Answers>,
) -> Result<Redirect, Failure> {
    server
        .studies
        .complete(&visitor.participant, stage, answers)
        .await?;
    Ok(Redirect::to(&visitor.path))
}

pub(crate) async fn own_data(
    State(server): State<Server>,
    visitor: Visitor,
) -> Result<Response, Failure> {
    let json = server.studies.own_data(&visitor.participant).await?;
    let headers = [
        (header::CONTENT_TYPE, "application/json"),
        (
            header::CONTENT_DISPOSITION,
            "attachment; filename=\"my-data.json\"",
        ),
    ];
    Ok((headers, json).into_response())
}

pub(crate) async fn ask_to_withdraw(Visitor { participant, path }: Visitor) -> Response {
    crate::page(&WithdrawPage {
        participant: &participant,
        path: &path,
        is_done: false,
    })
}

pub(crate) async fn withdraw(
    State(server): State<Server>,
    Visitor { participant, path }: Visitor,
) -> Result<Response, Failure> {
    // In a task of its own, so that closing the page cannot stop the erasure halfway.
    let leaving = participant.clone();
    let erasure = tokio::spawn(async move { server.studies.withdraw(&leaving).await });
    erasure.await.map_err(|_| StudyError::NotNow)??;
    Ok(crate::page(&WithdrawPage {
        participant: &participant,
        path: &path,
        is_done: true,
    }))
}
