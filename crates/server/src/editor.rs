//! The editor's three requests.

use axum::Json;
use axum::extract::{Path, State};
use postedit_studies::{Batch, DocumentView, Outline, Saved};
use serde::Deserialize;

use crate::Server;
use crate::failure::Refusal;
use crate::participant::Visitor;

#[derive(Deserialize)]
pub(crate) struct SessionRequest {
    session: String,
    take_over: bool,
}

pub(crate) async fn start_session(
    State(server): State<Server>,
    visitor: Visitor,
    Json(SessionRequest { session, take_over }): Json<SessionRequest>,
) -> Result<Json<Outline>, Refusal> {
    Ok(Json(
        server
            .studies
            .start_session(&visitor.participant, &session, take_over)
            .await?,
    ))
}

pub(crate) async fn document(
    State(server): State<Server>,
    visitor: Visitor,
    Path((_, index)): Path<(String, usize)>,
) -> Result<Json<DocumentView>, Refusal> {
    Ok(Json(
        server.studies.document(&visitor.participant, index).await?,
    ))
}

pub(crate) async fn upload(
    State(server): State<Server>,
    visitor: Visitor,
    Json(batch): Json<Batch>,
) -> Result<Json<Saved>, Refusal> {
    Ok(Json(
        server.studies.upload(&visitor.participant, batch).await?,
    ))
}
