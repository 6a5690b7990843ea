//! The organiser's page of a study, and what its forms do.

use std::collections::BTreeSet;
use std::sync::Arc;

use askama::Template;
use axum::Form;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Redirect, Response};
use postedit_core::Lang;
use postedit_projects::Project;
use postedit_studies::{Overview, ReviewOptions, Standing, Status, Study, Team};
use postedit_study::Track;
use serde_json::json;

use crate::failure::{Failure, bad_request};
use crate::local::Audience;
use crate::results::{self, Terms};
use crate::sent::{Fields, Sent};
use crate::{Server, address};

const PROTOCOLS: [(&str, &str); 4] = [
    ("esa", "mark errors and give a score (ESA)"),
    ("ranking", "choose the better of two"),
    ("mqm", "mark and classify errors (MQM)"),
    ("scales", "rate adequacy and fluency"),
];

#[derive(Template)]
#[template(path = "study.html")]
struct StudyPage<'a> {
    study: Arc<Study>,
    team: Vec<Overview>,
    standing: Option<Standing>,
    reviews: Vec<String>,
    audience: Audience,
    project: Option<Project>,
    has_unfinished_erasure: bool,
    sent: &'a Sent,
}

impl StudyPage<'_> {
    fn engines(&self) -> BTreeSet<&str> {
        let conditions = self.study.tracks.iter().flat_map(|it| &it.conditions[1..]);
        conditions.map(String::as_str).collect()
    }

    /// Whether the design can give a price, so that the report takes terms.
    fn is_priced(&self) -> bool {
        self.study.designs[0].why_no_price().is_none()
    }

    fn has_no_work(&self) -> bool {
        self.team.iter().all(|it| it.finished == 0)
    }

    /// How many seats are dealt to the languages in turn, and the language of each one beyond those.
    fn seats(&self) -> (usize, Vec<&str>) {
        let seats = |track: &Track| {
            let holders = self.team.iter().filter(|each| each.is_replaceable);
            holders
                .filter(|each| each.target_lang == track.lang)
                .count()
        };
        let mut left = Vec::from_iter(self.study.tracks.iter().map(seats));
        let (mut in_turn, langs) = (0, left.len());
        while left[in_turn % langs] > 0 {
            left[in_turn % langs] -= 1;
            in_turn += 1;
        }
        let added = self
            .study
            .tracks
            .iter()
            .zip(left)
            .flat_map(|(track, count)| {
                std::iter::repeat_n(track.lang.as_deref().unwrap_or_default(), count)
            });
        (in_turn, added.collect())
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
    show(&server, &name, Sent::default()).await
}

async fn show(server: &Server, name: &str, sent: Sent) -> Result<Response, Failure> {
    let (studies, project) = (&server.studies, server.projects.of_study(name));
    let (team, standing) = tokio::join!(studies.cached_overview(name), studies.standing(name));
    let rate = crate::projects::price(project.as_ref().and_then(|project| project.plan.rate));
    let sent = sent.over(studies.terms(name).await?);
    let sent = &sent.over([("rate".into(), rate)].into());
    Ok(sent.page(&StudyPage {
        study: studies.study(name).await?,
        team: team?,
        standing,
        reviews: [
            studies.reviews_of(name).await?,
            studies.forecasts(name).await?,
        ]
        .concat(),
        audience: server.audience(),
        has_unfinished_erasure: studies.has_unfinished_erasure().await?,
        project,
        sent,
    }))
}

/// What a form of a study's page led to, or else that page with the form as it was sent.
pub(crate) async fn answer(
    server: &Server,
    name: &str,
    fields: &Fields,
    outcome: impl Future<Output = Result<impl IntoResponse, Failure>>,
) -> Result<Response, Failure> {
    match outcome.await.map(IntoResponse::into_response) {
        Ok(response) => Ok(response),
        Err(failure) => show(server, name, Sent::refused(fields.clone(), failure)).await,
    }
}

pub(crate) async fn add(
    State(server): State<Server>,
    Path(name): Path<String>,
    Form(fields): Form<Fields>,
) -> Result<Response, Failure> {
    let add = async {
        let lang = parse_lang(fields.get("lang").filter(|tag| !tag.is_empty()).cloned())?;
        let group = fields.get("group").map(String::as_str);
        server
            .studies
            .add_participant(&name, lang.as_ref(), group)
            .await?;
        Ok(Redirect::to(&(address("studies", &name) + "#team")))
    };
    answer(&server, &name, &fields, add).await
}

/// Turns a study into its blind review.
pub(crate) async fn make_review(
    State(server): State<Server>,
    Path(name): Path<String>,
    Form(fields): Form<Fields>,
) -> Result<Response, Failure> {
    let make = async {
        let protocol = serde_json::from_value(json!(fields.get("protocol")));
        let protocol = protocol.map_err(|_| bad_request("Choose what the raters will do."))?;
        let mut options = ReviewOptions::new(protocol);
        if fields.contains_key("peers") {
            options.team = Team::Peers;
        }
        let new = server.studies.plan_review(&name, None, options).await?;
        server.studies.create_review(&new).await?;
        Ok(Redirect::to(&address("reviews", &new.review.name)))
    };
    answer(&server, &name, &fields, make).await
}

/// The terms as the fields of their form. If they can be read, the page offers them from now on.
async fn remember(server: &Server, name: &str, terms: &Terms) -> Fields {
    let fields = Fields::from_iter(terms.0.clone());
    if !fields.is_empty() && results::options(terms).is_ok() {
        // A full disk is no reason to withhold the report.
        _ = server.studies.keep_terms(name, &fields).await;
    }
    fields
}

pub(crate) async fn report(
    State(server): State<Server>,
    Path(name): Path<String>,
    mut terms: Terms,
) -> Result<Response, Failure> {
    // The form sends its fields even if they are empty, and a plain link sends none.
    if terms.is_empty() {
        terms.extend(server.studies.terms(&name).await?);
    }
    let fields = remember(&server, &name, &terms).await;
    let report = async { results::report(&server, &name, &terms).await };
    answer(&server, &name, &fields, report).await
}

pub(crate) async fn export(
    State(server): State<Server>,
    Path((name, file)): Path<(String, String)>,
    terms: Terms,
) -> Result<Response, Failure> {
    let fields = remember(&server, &name, &terms).await;
    let export = results::export(State(server.clone()), Path((name.clone(), file)), terms);
    answer(&server, &name, &fields, export).await
}
