//! The organiser's pages of reviews.

use askama::Template;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::response::{Redirect, Response};
use axum::{Form, Json};
use postedit_files::Input;
use postedit_files::judgements::{self, SheetOptions};
use postedit_formats::TableFormat::{Csv, Xlsx};
use postedit_projects::Project;
use postedit_report::Section;
use postedit_review::Protocol;
use postedit_studies::{RaterOverview, Review, ReviewOptions, Studies, StudyError, Team};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Server;
use crate::dashboard::{lang_name, last_seen};
use crate::failure::{Failure, Refusal, not_found};
use crate::local::Audience;
use crate::results::{download, table};

#[derive(Template)]
#[template(path = "review.html")]
struct ReviewPage {
    review: Review,
    team: Vec<RaterOverview>,
    sections: Vec<Section>,
    audience: Audience,
    /// The project whose engines it forecasts.
    project: Option<Project>,
}

pub(crate) async fn page(
    State(server): State<Server>,
    Path(name): Path<String>,
) -> Result<Response, Failure> {
    Ok(crate::page(&ReviewPage {
        audience: server.audience(),
        project: (server.projects.all().into_iter()).find(|it| it.forecasts.contains(&name)),
        review: server.studies.review(&name).await?,
        team: server.studies.review_overview(&name).await?,
        sections: Section::of_review(&server.studies.review_results(&name).await?),
    }))
}

#[derive(Deserialize)]
pub(crate) struct NewReview {
    protocol: Protocol,
    /// Present if the translators judge each other.
    peers: Option<String>,
}

/// Turns a study into its blind review.
pub(crate) async fn of_study(
    State(studies): State<Studies>,
    Path(study): Path<String>,
    Form(form): Form<NewReview>,
) -> Result<Redirect, Failure> {
    let mut options = ReviewOptions::new(form.protocol);
    if form.peers.is_some() {
        options.team = Team::Peers;
    }
    let new = studies.plan_review(&study, None, options).await?;
    studies.create_review(&new).await?;
    Ok(to_review(&new.review.name))
}

fn to_review(name: &str) -> Redirect {
    Redirect::to(&crate::address("reviews", name))
}

#[derive(Deserialize)]
#[serde(tag = "change", rename_all = "kebab-case")]
pub(crate) enum Change {
    NewLink,
    Replace,
}

pub(crate) async fn change(
    State(studies): State<Studies>,
    Path((name, rater)): Path<(String, String)>,
    Form(change): Form<Change>,
) -> Result<Redirect, Failure> {
    match change {
        Change::NewLink => studies.relink_rater(&name, &rater, true).await?,
        Change::Replace => studies.replace_rater(&name, &rater).await?,
    };
    Ok(to_review(&name))
}

pub(crate) async fn export(
    State(studies): State<Studies>,
    Path((name, file)): Path<(String, String)>,
) -> Result<Response, Failure> {
    Ok(download(match file.as_str() {
        "judgements.csv" => table(studies.export_review(&name).await?, Csv)?,
        "judgements.xlsx" => table(studies.export_review(&name).await?, Xlsx)?,
        "ranks.csv" => {
            let ranks = judgements::ranks_per_sentence(&studies.review_results(&name).await?);
            table(ranks.map_err(|_| StudyError::NoJudgementsYet(name))?, Csv)?
        }
        _ => return Err(not_found().await),
    }))
}

pub(crate) async fn sheet(
    State(studies): State<Studies>,
    Path((name, rater)): Path<(String, String)>,
) -> Result<Response, Failure> {
    let rater = studies.rater(&name, &rater).await?;
    Ok(download(table(studies.rater_sheet(&rater).await?, Xlsx)?))
}

pub(crate) async fn import(
    State(studies): State<Studies>,
    Path((name, rater)): Path<(String, String)>,
    bytes: Bytes,
) -> Result<Json<Value>, Refusal> {
    let rater = studies.rater(&name, &rater).await?;
    let (sheet, options) = (Input::bytes("The sheet", &*bytes), SheetOptions::default());
    let added = studies.import_sheet(&rater, &sheet, &options).await?;
    Ok(Json(json!({ "added": added })))
}
