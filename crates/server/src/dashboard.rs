//! The organiser's pages.

use std::collections::BTreeSet;
use std::sync::Arc;

use askama::Template;
use axum::Form;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{Redirect, Response};
use postedit_core::Lang;
use postedit_projects::Project;
use postedit_studies::{Overview, Replay, SegmentLine, Standing, Study, StudyError};
use serde::Deserialize;

use crate::Server;
use crate::failure::Failure;
use crate::local::Audience;

#[derive(Template)]
#[template(path = "study.html")]
struct StudyPage {
    study: Arc<Study>,
    team: Vec<Overview>,
    standing: Option<Standing>,
    reviews: Vec<String>,
    audience: Audience,
    project: Option<Project>,
}

impl StudyPage {
    fn engines(&self) -> BTreeSet<&str> {
        let conditions = self.study.tracks.iter().flat_map(|it| &it.conditions[1..]);
        conditions.map(String::as_str).collect()
    }

    fn has_no_work(&self) -> bool {
        self.team.iter().all(|it| it.finished == 0)
    }

    fn rate(&self) -> &str {
        self.project.as_ref().map_or("", |it| it.typed("rate"))
    }
}

#[derive(Template)]
#[template(path = "participant.html")]
struct ParticipantPage {
    study: String,
    overview: Overview,
    lines: Vec<SegmentLine>,
}

#[derive(Template)]
#[template(path = "replay.html")]
struct ReplayPage {
    study: String,
    id: String,
    replay: Replay,
}

impl ReplayPage {
    fn frames(&self) -> String {
        serde_json::json!(self.replay.frames).to_string()
    }
}

pub(crate) fn lang_name(tag: &Option<String>) -> String {
    let lang = tag.as_ref().and_then(|it| it.parse::<Lang>().ok());
    lang.map_or("Language not named".into(), |it| it.name())
}

pub(crate) fn last_seen(seconds: &Option<i64>) -> String {
    match *seconds {
        None => "Never".into(),
        Some(..60) => "Now".into(),
        Some(seconds @ ..7200) => format!("{} min ago", seconds / 60),
        Some(seconds @ ..172_800) => format!("{} h ago", seconds / 3600),
        Some(seconds) => format!("{} days ago", seconds / 86_400),
    }
}

pub(crate) fn bad_request(cause: impl ToString) -> Failure {
    Failure {
        status: StatusCode::BAD_REQUEST,
        message: cause.to_string(),
    }
}

pub(crate) async fn study(
    State(server): State<Server>,
    Path(name): Path<String>,
) -> Result<Response, Failure> {
    let study = server.studies.study(&name).await?;
    let (team, standing) =
        tokio::join!(server.studies.glance(&name), server.studies.standing(&name));
    let reviews = server.studies.reviews_of(&name).await?;
    Ok(crate::page(&StudyPage {
        study,
        team: team?,
        standing,
        reviews,
        audience: server.audience(),
        project: server.projects.of_study(&name),
    }))
}

#[derive(Deserialize)]
pub(crate) struct NewParticipant {
    lang: Option<String>,
}

pub(crate) async fn add(
    State(server): State<Server>,
    Path(name): Path<String>,
    Form(form): Form<NewParticipant>,
) -> Result<Redirect, Failure> {
    let lang = form
        .lang
        .filter(|it| !it.is_empty())
        .map(|it| it.parse::<Lang>())
        .transpose();
    server
        .studies
        .add(&name, lang.map_err(bad_request)?.as_ref())
        .await?;
    Ok(Redirect::to("?#team"))
}

pub(crate) async fn participant(
    State(server): State<Server>,
    Path((study, id)): Path<(String, String)>,
) -> Result<Response, Failure> {
    let participant = server.studies.participant(&study, &id).await?;
    let lines = server.studies.segment_lines(&participant).await?;
    let overview = server
        .studies
        .glance(&study)
        .await?
        .into_iter()
        .find(|it| it.id == participant.id());
    let overview = overview.ok_or(StudyError::NoSuchParticipant(id))?;
    Ok(crate::page(&ParticipantPage {
        study,
        overview,
        lines,
    }))
}

#[derive(Deserialize)]
#[serde(tag = "change", rename_all = "kebab-case")]
pub(crate) enum Change {
    NewLink,
    RevokeLink,
    Replace,
}

pub(crate) async fn change(
    State(server): State<Server>,
    Path((study, id)): Path<(String, String)>,
    Form(change): Form<Change>,
) -> Result<Redirect, Failure> {
    let now = match change {
        Change::NewLink => server.studies.change_link(&study, &id, true).await?,
        Change::RevokeLink => server.studies.change_link(&study, &id, false).await?,
        Change::Replace => server.studies.replace(&study, &id).await?,
    };
    Ok(Redirect::to(&now.id))
}

pub(crate) async fn replay(
    State(server): State<Server>,
    Path((study, id, assignment, segment)): Path<(String, String, usize, usize)>,
) -> Result<Response, Failure> {
    let participant = server.studies.participant(&study, &id).await?;
    let replay = server
        .studies
        .replay(&participant, (assignment, segment))
        .await?;
    Ok(crate::page(&ReplayPage {
        study,
        id: participant.id(),
        replay,
    }))
}
