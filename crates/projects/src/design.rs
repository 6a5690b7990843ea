//! From a project's sample and a form to a study: what it would cost and detect, and then the study.

use std::fs;

use postedit_analysis::plan::{Pay, Request};
use postedit_core::{Segment, group_in_order, typed, words};
use postedit_files::{Input, Rows, output};
use postedit_report::{Section, TeamOutlook};
use postedit_studies::{NewStudy, Studies, StudyRequest};
use postedit_study::{Hints, Preset, Settings};
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::content::{SAMPLE, keep_complete};
use crate::{Form, Project, ProjectError, Screen};

/// The study file.
pub(crate) const FILE: &str = "study.toml";

/// The content of a study that was made.
pub(crate) fn content_of(study: &str) -> String {
    format!("content-{study}.jsonl")
}

/// With fewer, little can be said about translators in general.
const LEAST_USUAL_TEAM: usize = 6;

/// The fields that hold a setting as it is written, each with its section of the study file.
const CHOICES: [(&str, &str); 6] = [
    ("design", "order"),
    ("design", "hints"),
    ("editor", "logging"),
    ("texts", "title"),
    ("texts", "consent"),
    ("texts", "guidelines"),
];
const NUMBERS: [(&str, &str, &str); 3] = [
    ("design", "segments_per_document", "Segments in a document"),
    ("design", "warmup_documents", "Documents to warm up"),
    ("editor", "idle_seconds", "Idle limit"),
];
const SWITCHES: [(&str, &str); 4] = [
    ("design", "repeat_warmup"),
    ("editor", "context"),
    ("editor", "revisit"),
    ("editor", "spellcheck"),
];

impl Project {
    /// Its engines, each once.
    pub fn engines(&self) -> Vec<&str> {
        let names = self.screening.engines.iter().map(|it| it.engine.as_str());
        indexmap::IndexSet::<_>::from_iter(names)
            .into_iter()
            .collect()
    }

    /// Whether an engine is to be in the study.
    pub fn is_chosen(&self, engine: &str) -> bool {
        self.typed(&format!("with:{engine}")) != "no"
    }

    pub(crate) fn settings(&self) -> Result<Settings, ProjectError> {
        parse(&fs::read_to_string(self.path(FILE)).unwrap_or_default())
    }
}

fn parse(file: &str) -> Result<Settings, ProjectError> {
    Settings::parse(file, Preset::Rotation)
        .map_err(|it| ProjectError::Field("Study file", it.to_string()))
}

fn chosen<T: DeserializeOwned>(value: serde_json::Value) -> Result<T, ProjectError> {
    serde_json::from_value(value).map_err(|it| ProjectError::Field("Design", it.to_string()))
}

/// Makes these the project's settings, in its study file and in its form.
pub(crate) fn adopt(project: &mut Project, settings: &Settings) -> Result<(), ProjectError> {
    let values = json!(settings);
    for (section, field) in CHOICES {
        project.fill(field, values[section][field].as_str().unwrap_or_default());
    }
    for (section, field, _) in NUMBERS {
        project.fill(field, &values[section][field]);
    }
    let ticked = |it: bool| if it { "yes" } else { "no" };
    for (section, field) in SWITCHES {
        project.fill(field, ticked(values[section][field] == true));
    }
    project.fill(
        "questions",
        ticked(settings.before.len() + settings.after.len() > 0),
    );
    project.fill("preset", values["preset"].as_str().unwrap_or_default());
    Ok(output::replace(&project.path(FILE), |out| {
        out.write_all(settings.file().as_bytes())
    })?)
}

/// The project's settings, with whatever the form changes in them.
fn adjusted(project: &mut Project, form: &Form) -> Result<Settings, ProjectError> {
    let mut values = json!(project.settings()?);
    for (section, field) in CHOICES {
        form.field(field)
            .inspect(|it| values[section][field] = json!(it));
    }
    for (section, field, label) in NUMBERS {
        let number = form.read((field, label), typed::whole_number(0, 100_000))?;
        number.inspect(|it| values[section][field] = json!(it));
    }
    for (section, field) in SWITCHES {
        form.field(field)
            .inspect(|_| values[section][field] = json!(form.is_ticked(field)));
    }
    let mut settings: Settings = chosen(values)?;
    let has_questions = settings.before.len() + settings.after.len() > 0;
    match form.field("questions") {
        Some("no") if has_questions => {
            project.with_questions = Some(settings.file());
            (settings.before, settings.after) = Default::default();
        }
        Some("yes") if !has_questions => {
            let earlier = project
                .with_questions
                .take()
                .map(|it| parse(&it))
                .transpose()?;
            let earlier = earlier.unwrap_or(settings.preset.settings());
            (settings.before, settings.after) = (earlier.before, earlier.after);
        }
        _ => {}
    }
    Ok(settings)
}

pub(crate) fn restart(project: &mut Project, form: &Form) -> Result<(), ProjectError> {
    let settings = match form.files.first() {
        Some(file) => parse(
            &Input::from(&**file)
                .named(postedit_files::file_name(file))
                .text(None)?,
        )?,
        None => chosen::<Preset>(json!(form.field("preset")))?.settings(),
    };
    project.with_questions = None;
    adopt(project, &settings)?;
    suggest(project)
}

pub(crate) fn plan(project: &mut Project, form: &Form) -> Result<(), ProjectError> {
    let settings = adjusted(project, form)?;
    adopt(project, &settings)?;
    suggest(project)
}

/// Works out what teams of several sizes would cost and detect.
pub(crate) fn suggest(project: &mut Project) -> Result<(), ProjectError> {
    // If no study can be made, the page of its settings is where to mend that.
    (project.screen, project.outline) = (Screen::Study, None);
    if project.typed("study").is_empty() {
        project.fill("study", project.id.clone());
    }
    cut_if_too_few(project)?;
    project.save()?;
    let (new, team, _) = lay_out(project, "outline")?;
    if team == 1 {
        project
            .notes
            .push("With one translator, the result holds for that person only.".into());
    }
    let rate = super::form::read(Some(project.typed("rate")), "Rate", typed::rate)?;
    let tracks = &new.study().tracks;
    let mut wanted = Vec::new();
    for (index, track) in tracks.iter().enumerate() {
        let step = track.conditions.len() * LEAST_USUAL_TEAM.div_ceil(2 * track.conditions.len());
        let sizes = std::collections::BTreeSet::from([step, 2 * step, 3 * step, 4 * step, team]);
        wanted.extend(sizes.into_iter().map(|it| (index, it)));
    }
    postedit_work::stage("Simulating studies", Some(wanted.len() as u64));
    let outlook = |&(index, participants): &(usize, usize)| {
        let track = &tracks[index];
        let texts = track.documents.iter().flat_map(|it| &it.texts);
        let words = texts.map(|it| words::count(&it.source)).sum::<usize>() as f64;
        let request = Request {
            engines: track.conditions.len() - 1,
            pay: rate.map(Pay::PerWord),
            ..Request::default()
        };
        let detects = new.detectable_saving(index, participants);
        postedit_work::advance(1);
        TeamOutlook {
            lang: track.lang.as_ref().and_then(|it| it.parse().ok()),
            mix: request.mix_of_words(participants, words),
            is_chosen: participants == team,
            detects,
        }
    };
    let outlooks: Vec<_> = wanted.par_iter().map(outlook).collect();
    project.outline = Some(Section::of_teams(&outlooks));
    project.fill("team", team);
    Ok(())
}

/// Each condition needs documents of its own, even where the design cuts none.
fn cut_if_too_few(project: &mut Project) -> Result<(), ProjectError> {
    let mut settings = project.settings()?;
    let conditions = 1 + project
        .engines()
        .iter()
        .filter(|it| project.is_chosen(it))
        .count();
    let scant = project.sample.iter().filter(|it| it.documents < conditions);
    if let (0, Some(segments)) = (
        settings.design.segments_per_document,
        scant.map(|it| it.segments).min(),
    ) {
        let size = (segments / (2 * conditions)).max(1);
        settings.design.segments_per_document = size;
        project.notes.push(format!("The text has fewer documents than the study has conditions, so it is cut into documents of up to {size} segments."));
        adopt(project, &settings)?;
    }
    Ok(())
}

/// The study of the chosen engines, the size of each language's team, and the content.
fn lay_out(project: &Project, name: &str) -> Result<(NewStudy, usize, Rows), ProjectError> {
    let mut rows = project.rows(SAMPLE)?.segments;
    rows.iter_mut()
        .for_each(|it| it.outputs.retain(|it| project.is_chosen(it.0.as_str())));
    let mut langs = group_in_order(rows, |it| it.target_lang.clone());
    langs.retain(|rows| rows.iter().any(|it| !it.outputs.is_empty()));
    langs
        .iter_mut()
        .try_for_each(|it| keep_complete(it).map(drop))?;
    let settings = project.settings()?;
    let engines = langs
        .iter()
        .map(|it: &Vec<Segment>| it[0].outputs.len())
        .max();
    let engines = engines.ok_or(ProjectError::NoEngines)?;
    let conditions = 1 + engines
        * if settings.design.hints == Hints::Compare {
            2
        } else {
            1
        };
    let team = super::form::read(
        Some(project.typed("team")),
        "Translators",
        typed::whole_number(1, 1000),
    )?;
    let team = team.unwrap_or(LEAST_USUAL_TEAM.next_multiple_of(conditions));

    let participants = team * langs.len();
    let rows = Rows::of(langs.concat());
    let content = Input::segments("the sample", rows.segments.clone()).into();
    let request = StudyRequest {
        name: name.into(),
        content,
        settings,
        participants,
        warmup: None,
        seed: 1,
    };
    Ok((NewStudy::plan(request)?, team, rows))
}

pub(crate) async fn start(
    project: &mut Project,
    form: &Form,
    studies: &Studies,
) -> Result<(), ProjectError> {
    let settings = adjusted(project, form)?;
    adopt(project, &settings)?;
    form.read(("rate", "Rate"), typed::rate)?;
    let name = Vec::from_iter(
        form.field("study")
            .unwrap_or(&project.id)
            .split_whitespace(),
    )
    .join("-");
    let (mut new, _, content) = lay_out(project, &name)?;
    new.add_hints(&Default::default())?;
    studies.create(&new).await?;
    project.save_rows(&content_of(&name), &content)?;
    project.studies.push(name);
    project.screen = Screen::Links;
    Ok(())
}
