//! The organiser's pages.

use std::collections::BTreeSet;
use std::sync::Arc;

use askama::Template;
use axum::Form;
use axum::extract::{Path, State};
use axum::response::{Redirect, Response};
use postedit_core::{Lang, Measure};
use postedit_projects::Project;
use postedit_studies::{Overview, Replay, Standing, Status, Studies, Study, StudyError};
use postedit_study::WorkRow;
use serde::Deserialize;

use crate::Server;
use crate::failure::{Failure, bad_request};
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

    fn rate(&self) -> String {
        crate::projects::price(self.project.as_ref().and_then(|project| project.plan.rate))
    }
}

#[derive(Template)]
#[template(path = "participant.html")]
struct ParticipantPage {
    study: String,
    overview: Overview,
    rows: Vec<WorkRow>,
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

pub(crate) fn parse_lang(tag: Option<String>) -> Result<Option<Lang>, Failure> {
    tag.map(|tag| tag.parse().map_err(bad_request)).transpose()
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

pub(crate) async fn study(
    State(server): State<Server>,
    Path(name): Path<String>,
) -> Result<Response, Failure> {
    let studies = &server.studies;
    let (team, standing) = tokio::join!(studies.cached_overview(&name), studies.standing(&name));
    Ok(crate::page(&StudyPage {
        study: studies.study(&name).await?,
        team: team?,
        standing,
        reviews: studies.reviews_of(&name).await?,
        audience: server.audience(),
        project: server.projects.of_study(&name),
    }))
}

#[derive(Deserialize)]
pub(crate) struct NewParticipant {
    lang: Option<String>,
}

pub(crate) async fn add(
    State(studies): State<Studies>,
    Path(name): Path<String>,
    Form(form): Form<NewParticipant>,
) -> Result<Redirect, Failure> {
    let lang = parse_lang(form.lang.filter(|tag| !tag.is_empty()))?;
    studies.add_participant(&name, lang.as_ref()).await?;
    Ok(Redirect::to("?#team"))
}

pub(crate) async fn participant(
    State(studies): State<Studies>,
    Path((study, id)): Path<(String, String)>,
) -> Result<Response, Failure> {
    let participant = studies.participant(&study, &id).await?;
    let rows = studies.work_rows(&participant).await?;
    let mut team = studies.cached_overview(&study).await?.into_iter();
    let overview = team.find(|overview| overview.id == participant.id());
    let overview = overview.ok_or(StudyError::NoSuchParticipant(id))?;
    Ok(crate::page(&ParticipantPage {
        study,
        overview,
        rows,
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
    State(studies): State<Studies>,
    Path((study, id)): Path<(String, String)>,
    Form(change): Form<Change>,
) -> Result<Redirect, Failure> {
    let invitation = match change {
        Change::NewLink => studies.relink_participant(&study, &id, true).await?,
        Change::RevokeLink => studies.relink_participant(&study, &id, false).await?,
        Change::Replace => studies.replace_participant(&study, &id).await?,
    };
    Ok(Redirect::to(&invitation.id))
}

pub(crate) async fn replay(
    State(studies): State<Studies>,
    Path((study, id, assignment, segment)): Path<(String, String, usize, usize)>,
) -> Result<Response, Failure> {
    let participant = studies.participant(&study, &id).await?;
    let replay = studies.replay(&participant, (assignment, segment)).await?;
    let id = participant.id();
    Ok(crate::page(&ReplayPage { study, id, replay }))
}
