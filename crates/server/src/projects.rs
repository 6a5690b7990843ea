//! The guided path: the first page's questions, and the pages of a project.

mod fields;
mod form;
mod job_forms;

use std::path::PathBuf;

use askama::Template;
use axum::Json;
use axum::extract::{Multipart, Path, State};
use axum::response::{IntoResponse, Redirect, Response};
use postedit_commands::EXAMPLE_DESIGNS;
use postedit_core::Message;
use postedit_core::remedy::{Change, Fix, Setting};
use postedit_offer::{ENCODINGS, Fields as _, TypedGrid};
use postedit_projects::{
    CometOffer, Draft, Progress, Project, ProjectError, Question, Reach, Screen,
};
use postedit_report::Section;
use postedit_report::wording::{percent, whole};
use postedit_studies::ReviewSummary;
use postedit_wording::PAGES;

use crate::dashboard::lang_name;
use crate::failure::{Failure, bad_request, not_found};
use crate::{Server, designs, results};
use fields::{USES, field_for, hours_field};
use form::{Button, Form};

pub(crate) use fields::price;

const PRESETS: [(&str, &str); 2] = [
    ("rotation", "Rotation (DivEMT)"),
    ("blocks", "Blocks (Green, Heer and Manning)"),
];

#[derive(Template)]
#[template(path = "home.html")]
struct HomePage {
    projects: Vec<Project>,
    unreadable: Vec<(String, ProjectError)>,
    studies: Vec<String>,
    reviews: Vec<ReviewSummary>,
    may_crawl: bool,
}

#[derive(Template)]
#[template(path = "project/page.html")]
struct ProjectPage<'a> {
    project: Project,
    fields: Draft,
    screen: Screen,
    progress: Option<Progress>,
    forecasts: Vec<Section>,
    reach: &'a Reach,
    comet: Option<CometOffer>,
}

impl ProjectPage<'_> {
    fn here(&self) -> String {
        address(&self.project.id)
    }

    /// What a field is to hold.
    fn value(&self, field: &str) -> &str {
        self.fields.get(field).map_or("", String::as_str)
    }

    /// The project's pages, each with whether it has been reached.
    fn steps(&self) -> Vec<(Screen, &'static str, bool)> {
        let project = &self.project;
        let has_engines = !project.screening.engines.is_empty();
        match project.question {
            Question::Offer => Vec::new(),
            Question::Jobs => {
                let has_hours = project
                    .splits
                    .iter()
                    .any(|split| !split.whole_files.is_empty());
                let hours = has_hours.then_some((Screen::Hours, "Type the hours", true));
                let card = (Screen::Answer, "Rate card and months", true);
                [(Screen::Split, "Split a job", true)]
                    .into_iter()
                    .chain(hours)
                    .chain([card])
                    .collect()
            }
            Question::Engines | Question::Experiment => vec![
                (Screen::Text, "Text", true),
                (Screen::Engines, "Engines", !project.sample.is_empty()),
                (Screen::Study, "Study", has_engines),
                (Screen::Links, "Links", !project.studies.is_empty()),
            ],
        }
    }

    /// Whether any of the grid's fields is filled in.
    fn has_grid(&self) -> bool {
        let mut lines = TypedGrid::LINES.into_iter();
        lines.any(|(line, _)| !self.value(&TypedGrid::field(line)).is_empty())
    }

    /// Its part of the manual.
    fn manual(&self) -> &'static str {
        match (self.screen, self.project.question) {
            (Screen::Text, _) => "manager.md#2-say-what-each-column-is",
            (Screen::Engines, _) => "manager.md#3-add-and-screen-the-engines",
            (Screen::Study | Screen::Links, Question::Experiment) => {
                "researcher.md#3-adjust-the-design-and-check-its-power"
            }
            (Screen::Study | Screen::Links, _) => {
                "manager.md#4-see-what-the-study-will-cost-and-detect"
            }
            (Screen::Answer, Question::Offer) => "freelancer.md#3-get-the-answer",
            (Screen::Answer, _) => "real-jobs.md#4-read-the-rate-card",
            (Screen::Split, _) => "real-jobs.md#1-split-a-job",
            (Screen::Hours, _) => "split.md#without-recorded-times",
        }
    }

    /// Whether the last step was taken on this page, so that what it said belongs here.
    fn is_current(&self) -> bool {
        self.screen == self.project.screen
    }

    /// The languages of the sample, as the options of a list.
    fn langs(&self) -> Vec<(&str, String)> {
        let tags = self.project.sample.iter().map(|size| &size.lang);
        tags.map(|tag| (&**tag, lang_name(&Some(tag.clone()))))
            .collect()
    }

    fn langs_or_all(&self) -> Vec<(&str, String)> {
        [vec![("", "All languages".into())], self.langs()].concat()
    }

    /// Whether new names for the engines were refused.
    fn is_renaming(&self) -> bool {
        (self.project.draft.keys()).any(|field| field.starts_with("name:"))
    }

    /// Whether the tick that overrules the check of languages is of use, or was ticked.
    fn offers_trust(&self, field: &str) -> bool {
        let mut remedies = self.project.trouble.iter().flat_map(Message::remedies);
        self.value(field) == "yes"
            || self.is_current()
                && remedies.any(|remedy| remedy.fix == Fix::Adjust(Setting::Langs, Change::Check))
    }

    fn hosts(&self) -> Option<&[String]> {
        match self.reach {
            Reach::Own => None,
            Reach::Hosts(hosts) => Some(hosts),
        }
    }
}

pub(crate) fn address(id: &str) -> String {
    crate::address("projects", id)
}

fn worded(message: &Message) -> String {
    message.worded(PAGES.wording)
}

/// A moment as a program reads it, and as a person does.
fn moment(ms: &i64) -> (String, String) {
    let time = jiff::Timestamp::from_millisecond(*ms).unwrap_or_default();
    (
        time.to_string(),
        time.strftime("%-d %B %Y, %H:%M UTC").to_string(),
    )
}

/// A file's name as messages have it. One that came after a namesake lies in a numbered folder.
fn file_label(file: &std::path::Path) -> String {
    let name = postedit_files::file_name(file);
    match file.parent().map(postedit_files::file_name) {
        Some(folder) if folder.parse::<usize>().is_ok() => {
            format!("{folder}/{name} (dropped in later)")
        }
        _ => name,
    }
}

fn file_names(files: &[PathBuf]) -> String {
    const NAMED: usize = 8;
    let names = files.iter().filter_map(|it| it.file_name()?.to_str());
    let names = Vec::from_iter(names.take(NAMED)).join(", ");
    match files.len().saturating_sub(NAMED) {
        0 => names,
        more => format!("{names} and {more} more"),
    }
}

pub(crate) async fn home(State(server): State<Server>) -> Result<Response, Failure> {
    let (projects, unreadable) = server.projects.list();
    Ok(crate::page(&HomePage {
        projects,
        unreadable,
        studies: server.studies.names().await?,
        reviews: server.studies.reviews().await?,
        may_crawl: !server.projects.reach.is_closed(),
    }))
}

pub(crate) async fn begin(
    State(server): State<Server>,
    Path(question): Path<Question>,
    parts: Multipart,
) -> Result<Response, Failure> {
    let mut form = Form::receive(server.projects.uploads()?, parts).await?;
    // A study file says all that a project's pages would ask.
    if let (Question::Experiment, Some(files)) = (question, form.uploads.with_a_study_file()) {
        if files.iter().any(designs::only_adjusts_a_preset) {
            return Err(bad_request(
                "This study file has no conditions of its own. Drop in the materials alone, choose the preset, and bring the file in on the page of the design.",
            ));
        }
        return Ok(designs::create(&server.studies, Default::default(), files).await);
    }
    if form.text("example").is_some() {
        form.uploads.attach_example()?;
    }
    let (name, button) = match question {
        Question::Offer => (Some("An offer"), Button::Answer),
        Question::Jobs => (
            form.text("project").or(Some("Real jobs")),
            form.text("finished")
                .map_or(Button::Split, |_| Button::Answer),
        ),
        Question::Engines | Question::Experiment => (form.text("site"), Button::Read),
    };
    let project = (server.projects).create(question, &form.uploads, name)?;
    Ok(submit(&server, &project, button, form)
        .await?
        .into_response())
}

pub(crate) async fn take(
    State(server): State<Server>,
    Path((id, button)): Path<(String, Button)>,
    parts: Multipart,
) -> Result<Redirect, Failure> {
    let form = Form::receive(server.projects.uploads()?, parts).await?;
    submit(&server, &server.projects.get(&id)?, button, form).await
}

async fn submit(
    server: &Server,
    project: &Project,
    button: Button,
    form: Form,
) -> Result<Redirect, Failure> {
    // The ticks beside the engines come with every form of their page.
    let left_out = form.left_out(project);
    if left_out != project.plan.left_out {
        server.projects.leave_out(&project.id, left_out)?;
    }
    let (draft, step) = (form.draft(project), form.step(button, project));
    (server.projects.take(&project.id, step, form.uploads, draft)).await?;
    Ok(Redirect::to(&address(&project.id)))
}

/// The page that a project has got to.
pub(crate) async fn current(
    State(server): State<Server>,
    Path(id): Path<String>,
) -> Result<Response, Failure> {
    show(&server, &id, None).await
}

pub(crate) async fn screen(
    State(server): State<Server>,
    Path((id, screen)): Path<(String, Screen)>,
) -> Result<Response, Failure> {
    show(&server, &id, Some(screen)).await
}

async fn show(server: &Server, id: &str, screen: Option<Screen>) -> Result<Response, Failure> {
    // A project that is busy or cannot be written is shown as it is.
    _ = server.projects.update(id).await;
    // In this order, a step that ends meanwhile is not taken for one that was stopped.
    let progress = server.projects.get(id)?.progress();
    let project = server.projects.get(id)?;
    let screen = screen.unwrap_or(project.screen);
    if screen == Screen::Links && progress.is_none() {
        let study = project
            .studies
            .last()
            .map(|it| crate::address("studies", it));
        return Ok(Redirect::to(&study.unwrap_or(address(id))).into_response());
    }
    let mut forecasts = Vec::new();
    if let Some(review) = project
        .forecasts
        .last()
        .filter(|_| screen == Screen::Engines)
    {
        forecasts = Section::of_review(&server.studies.review_results(review).await?);
        forecasts.retain(|it| it.is_holistic);
    }
    Ok(crate::page(&ProjectPage {
        reach: &server.projects.reach,
        comet: server.projects.comet_offer(&project),
        fields: fields::of(&project)
            .into_iter()
            .chain(project.draft.clone())
            .collect(),
        project,
        screen,
        progress,
        forecasts,
    }))
}

pub(crate) async fn progress(
    State(server): State<Server>,
    Path(id): Path<String>,
) -> Result<Json<Option<Progress>>, Failure> {
    Ok(Json(server.projects.get(&id)?.progress()))
}

pub(crate) async fn cancel(
    State(server): State<Server>,
    Path(id): Path<String>,
) -> Result<Redirect, Failure> {
    server.projects.get(&id)?.cancel()?;
    Ok(Redirect::to(&address(&id)))
}

pub(crate) async fn delete(
    State(server): State<Server>,
    Path(id): Path<String>,
) -> Result<Redirect, Failure> {
    server.projects.delete(&id)?;
    Ok(Redirect::to("/"))
}

pub(crate) async fn file(
    State(server): State<Server>,
    Path((id, name)): Path<(String, String)>,
) -> Result<Response, Failure> {
    let (project, is_page) = (server.projects.get(&id)?, name.ends_with(".html"));
    match postedit_studies::calculate(move || project.download(&name)).await {
        Some(html) if is_page => Ok(results::as_report(html)),
        Some(bytes) => Ok(results::download(bytes)),
        None => Err(not_found().await),
    }
}
