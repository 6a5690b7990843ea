//! The pages of a design of one's own: making its study, its examples, and its power.

use askama::Template;
use axum::extract::{Multipart, Path, Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use postedit_commands::{EXAMPLE_DESIGNS, ExampleDesign, study_file};
use postedit_core::typed::whole_number;
use postedit_files::Input;
use postedit_report::Section;
use postedit_studies::{NewStudy, Status, Studies, calculate};

use crate::failure::{Failure, bad_input, bad_request, not_found};
use crate::sent::{self, Fields, Sent};
use crate::{address, results};

#[derive(Template)]
#[template(path = "design.html")]
struct DesignPage<'a> {
    sent: &'a Sent,
}

#[derive(Template)]
#[template(path = "power.html")]
struct PowerPage<'a> {
    study: String,
    section: Option<Section>,
    sent: &'a Sent,
}

fn show(sent: &Sent) -> Response {
    sent.page(&DesignPage { sent })
}

pub(crate) async fn page() -> Response {
    show(&Sent::default())
}

pub(crate) async fn send(State(studies): State<Studies>, parts: Multipart) -> Response {
    let mut fields = Fields::new();
    match sent::files(parts, &mut fields).await {
        Ok(files) => create(&studies, fields, files).await,
        Err(failure) => show(&Sent::refused(fields, failure)),
    }
}

/// Makes the study of the example that the form names, or else of its files, and leads to its page.
pub(crate) async fn create(studies: &Studies, fields: Fields, files: Vec<Input>) -> Response {
    let field = |name| postedit_offer::Fields::text(&fields, name);
    let made = async {
        let example = field("design").and_then(ExampleDesign::named);
        let files = example.map_or(files, ExampleDesign::files);
        let participants = field("participants").map(team_size).transpose()?;
        let name = match field("study") {
            Some(name) => Vec::from_iter(name.split_whitespace()).join("-"),
            None => {
                free_name(
                    studies,
                    example.map_or("experiment", |example| example.name),
                )
                .await?
            }
        };
        let new = calculate(move || NewStudy::from_files(name, files, participants)).await;
        let new = new.map_err(bad_input)?;
        studies.create(&new).await?;
        Ok(address("studies", &new.study().name))
    };
    match made.await {
        Ok(address) => Redirect::to(&address).into_response(),
        Err(failure) => show(&Sent::refused(fields, failure)),
    }
}

/// Whether it is a study file that says too little to skip a project's pages.
pub(crate) fn only_adjusts_a_preset(file: &Input) -> bool {
    study_file::is_one(file)
        && study_file::read(file).is_ok_and(|settings| settings.fits_a_preset())
}

fn team_size(text: &str) -> Result<usize, Failure> {
    whole_number(1, 10_000)(text).map_err(|cause| bad_request(format!("Participants: {cause}.")))
}

async fn free_name(studies: &Studies, stem: &str) -> Result<String, Failure> {
    let taken = studies.names().await?;
    let numbered = (2..taken.len() + 2).map(|number| format!("{stem}-{number}"));
    let mut names = [stem.to_owned()].into_iter().chain(numbered);
    Ok(names.find(|name| !taken.contains(name)).unwrap_or_default())
}

pub(crate) async fn example(Path(file): Path<String>) -> Result<Response, Failure> {
    match file.strip_suffix(".zip").and_then(ExampleDesign::named) {
        Some(example) => Ok(results::download(example.zip().map_err(bad_input)?)),
        None => Err(not_found().await),
    }
}

pub(crate) async fn power(
    State(studies): State<Studies>,
    Path(name): Path<String>,
    Query(mut fields): Query<Fields>,
) -> Result<Response, Failure> {
    let (study, team) = (
        studies.study(&name).await?,
        studies.participants(&name).await?,
    );
    let active = team
        .iter()
        .filter(|each| each.status() == Status::Active)
        .count();
    let size = team_size(
        fields
            .entry("participants".into())
            .or_insert(active.to_string()),
    );
    let plan = calculate(move || study.power(size?).map_err(bad_input)).await;
    let (section, sent) = match plan {
        Ok(plan) => (
            Some(Section::of_design_plan(&plan)),
            Sent::default().over(fields),
        ),
        Err(failure) => (None, Sent::refused(fields, failure)),
    };
    let (study, sent) = (name, &sent);
    Ok(sent.page(&PowerPage {
        study,
        section,
        sent,
    }))
}
