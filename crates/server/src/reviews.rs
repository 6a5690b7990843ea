//! The organiser's pages of reviews.

use askama::Template;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::header;
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Form, Json};
use postedit_files::judgements::{self, SheetOptions};
use postedit_files::{Conversion, Input};
use postedit_formats::TableFormat;
use postedit_projects::Project;
use postedit_report::Section;
use postedit_review::Protocol;
use postedit_studies::{RaterOverview, Review, ReviewOptions, StudyError, Team};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Server;
use crate::dashboard::{bad_request, lang_name, last_seen};
use crate::failure::{Failure, Refusal, not_found};
use crate::local::Audience;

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
    State(server): State<Server>,
    Path(study): Path<String>,
    Form(form): Form<NewReview>,
) -> Result<Redirect, Failure> {
    let mut options = ReviewOptions::new(form.protocol);
    if form.peers.is_some() {
        options.team = Team::Peers;
    }
    let new = server.studies.plan_review(&study, None, options).await?;
    server.studies.create_review(&new).await?;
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
    State(server): State<Server>,
    Path((name, rater)): Path<(String, String)>,
    Form(change): Form<Change>,
) -> Result<Redirect, Failure> {
    match change {
        Change::NewLink => server.studies.relink_rater(&name, &rater, true).await?,
        Change::Replace => server.studies.replace_rater(&name, &rater).await?,
    };
    Ok(to_review(&name))
}

fn download(rows: &Conversion, format: TableFormat) -> Result<Response, Failure> {
    let mut bytes = Vec::new();
    rows.write(format, &mut bytes).map_err(bad_request)?;
    Ok(([(header::CONTENT_DISPOSITION, "attachment")], bytes).into_response())
}

pub(crate) async fn export(
    State(server): State<Server>,
    Path((name, file)): Path<(String, String)>,
) -> Result<Response, Failure> {
    match file.as_str() {
        "judgements.csv" => download(
            &server.studies.export_review(&name).await?,
            TableFormat::Csv,
        ),
        "judgements.xlsx" => download(
            &server.studies.export_review(&name).await?,
            TableFormat::Xlsx,
        ),
        "ranks.csv" => {
            let ranks =
                judgements::ranks_per_sentence(&server.studies.review_results(&name).await?);
            download(
                &ranks.map_err(|_| StudyError::NoJudgementsYet(name))?,
                TableFormat::Csv,
            )
        }
        _ => Err(not_found().await),
    }
}

pub(crate) async fn sheet(
    State(server): State<Server>,
    Path((name, rater)): Path<(String, String)>,
) -> Result<Response, Failure> {
    let rater = server.studies.rater(&name, &rater).await?;
    download(
        &server.studies.rater_sheet(&rater).await?,
        TableFormat::Xlsx,
    )
}

pub(crate) async fn import(
    State(server): State<Server>,
    Path((name, rater)): Path<(String, String)>,
    bytes: Bytes,
) -> Result<Json<Value>, Refusal> {
    let (rater, options) = (
        server.studies.rater(&name, &rater).await?,
        SheetOptions::default(),
    );
    let added = server
        .studies
        .import_sheet(&rater, &Input::bytes("The sheet", &bytes[..]), &options)
        .await?;
    Ok(Json(json!({ "added": added })))
}
