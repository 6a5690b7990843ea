//! The guided path: a question, the files that were brought to it, and the steps to its answer.
//!
//! A project is a folder. Servers that share the folder share the projects and their progress.

mod content;
mod design;
mod error;
mod form;
mod jobs;
mod mapping;
mod offer;
mod outputs;
mod project;
mod reach;
mod sheet;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use postedit_commands::analyze::FrontEnd;
use postedit_core::Explain;
use postedit_studies::{Studies, check_name, now_ms};
use serde::Deserialize;

pub use error::ProjectError;
pub use form::Form;
pub use jobs::Progress;
pub use offer::{Answer, terms};
pub use project::{Project, Question, Screen};
pub use reach::Reach;
pub use sheet::{Column, Preview, Use};

/// The projects in one folder. Clones share it.
#[derive(Clone)]
pub struct Projects {
    folder: PathBuf,
    studies: Studies,
    front_end: FrontEnd,
    /// What their pages may call.
    pub reach: Arc<Reach>,
}

/// What a button does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    /// Reads the files, or crawls the site.
    Read,
    /// Takes the columns as they were named, and draws the sample.
    Sample,
    /// Adds engines' outputs from files.
    Import,
    /// Adds an engine's output by calling it.
    Call,
    /// Takes an engine's output out of the sample.
    Remove,
    /// Makes the holistic review of the outputs.
    Forecast,
    /// Works out what the study would cost and detect.
    Plan,
    /// Starts the design again from a preset or a study file.
    Preset,
    /// Makes the study.
    Start,
    /// Answers an offer.
    Answer,
}

impl Projects {
    /// The folder is made with the first project.
    pub fn new(folder: PathBuf, studies: Studies, reach: Reach, front_end: FrontEnd) -> Self {
        let reach = Arc::new(reach);
        Self {
            folder,
            studies,
            front_end,
            reach,
        }
    }

    /// An empty form, whose files wait beside the projects.
    pub fn form(&self) -> Result<Form, ProjectError> {
        Form::new(&self.folder).map_err(|it| ProjectError::disk(&self.folder, it))
    }

    /// All projects, the newest first.
    pub fn all(&self) -> Vec<Project> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut all: Vec<_> = entries
            .filter_map(|it| self.get(it.file_name().to_str()?).ok())
            .collect();
        all.sort_by_key(|it| std::cmp::Reverse(it.created_ms));
        all
    }

    /// The project that made a study.
    pub fn of_study(&self, study: &str) -> Option<Project> {
        let mut all = self.all().into_iter();
        all.find(|it| it.studies.iter().any(|it| it == study))
    }

    /// The project of this name.
    pub fn get(&self, id: &str) -> Result<Project, ProjectError> {
        check_name(id).map_err(|_| ProjectError::NoSuchProject)?;
        Project::load(&self.folder, id)
    }

    /// Makes a project of the first page's form, and takes its first step. Gives its name.
    pub async fn begin(&self, question: Question, mut form: Form) -> Result<String, ProjectError> {
        if form.field("example").is_some() {
            form.attach_example()?;
        }
        let site = form.field("site").map(str::to_owned);
        let title = form.file_names().next().or(site);
        let title = title.ok_or(ProjectError::NothingGiven)?;
        let (id, folder) = self.claim(&title)?;
        Project::new(id.clone(), folder, question, title, now_ms()).save()?;
        let step = match question {
            Question::Offer => Step::Answer,
            Question::Engines | Question::Experiment => Step::Read,
        };
        self.take(&id, step, form).await?;
        Ok(id)
    }

    /// Makes a folder that is named after a title.
    fn claim(&self, title: &str) -> Result<(String, PathBuf), ProjectError> {
        let title = title.rsplit("://").next().unwrap_or_default();
        let stem = title.split(['.', '/']).next().unwrap_or_default();
        let words = stem.split(|it: char| !it.is_alphanumeric());
        let stem = Vec::from_iter(words.filter(|it| !it.is_empty())).join("-");
        let stem: String = stem.to_lowercase().chars().take(40).collect();
        let stem = check_name(&stem).map_or("project", |()| &stem);
        let mut id = stem.to_owned();
        for number in 2.. {
            match fs::create_dir(self.folder.join(&id)) {
                Ok(()) => break,
                Err(it) if it.kind() == io::ErrorKind::AlreadyExists => {}
                Err(cause) => return Err(ProjectError::disk(&self.folder, cause)),
            }
            id = format!("{stem}-{number}");
        }
        Ok((id.clone(), self.folder.join(id)))
    }

    /// Starts a step, and waits a moment for its end. What comes of it is kept in the project.
    pub async fn take(&self, id: &str, step: Step, mut form: Form) -> Result<(), ProjectError> {
        let turn = jobs::Turn::take(self.get(id)?.folder())?;
        let mut project = self.get(id)?;
        project.remember(step, &form);
        // This stands unless the step comes to an end, whatever stops it.
        project.trouble = Some(ProjectError::Stopped.to_string());
        project.save()?;

        let (projects, runtime) = (self.clone(), tokio::runtime::Handle::current());
        let work = move || {
            (project.trouble, project.notes) = (None, Vec::new());
            let done = runtime.block_on(projects.carry_out(&mut project, step, &mut form));
            if let Err(error) = done.and_then(|()| project.save())
                && let Ok(mut project) = projects.get(&project.id)
            {
                project.trouble = Some(error.explain().worded(projects.front_end.wording));
                // On a full disk the page still says that the step was stopped.
                _ = project.save();
            }
        };
        turn.run(work).await;
        Ok(())
    }

    async fn carry_out(
        &self,
        project: &mut Project,
        step: Step,
        form: &mut Form,
    ) -> Result<(), ProjectError> {
        match step {
            Step::Read => content::read(project, form, &self.reach, self.front_end.wording),
            Step::Sample => content::sample(project, form),
            Step::Import => outputs::import(project, form),
            Step::Call => outputs::call(project, form, &self.reach),
            Step::Remove => outputs::remove(project, form),
            Step::Forecast => outputs::forecast(project, form, &self.studies).await,
            Step::Plan => design::plan(project, form),
            Step::Preset => design::restart(project, form),
            Step::Start => design::start(project, form, &self.studies).await,
            Step::Answer => offer::answer(project, form, self.front_end),
        }
    }

    /// Deletes a project with its files. Its study stays in the store.
    pub fn delete(&self, id: &str) -> Result<(), ProjectError> {
        let project = self.get(id)?;
        let _turn = jobs::Turn::take(project.folder())?;
        let folder: &Path = project.folder();
        fs::remove_dir_all(folder).map_err(|it| ProjectError::disk(folder, it))
    }
}
