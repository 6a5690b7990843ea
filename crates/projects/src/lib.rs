//! The guided path: a question, the files that were brought to it, and the steps to its answer.
//!
//! A project is a folder. Servers that share the folder share the projects and their progress.

mod comet;
mod content;
mod design;
mod error;
mod format_1;
mod guess;
mod headers;
mod import;
mod jobs;
mod languages;
mod mapping;
mod names;
mod offer;
mod outputs;
mod project;
mod reach;
mod sheet;
mod splits;
mod step;
mod study_file;
mod upgrade;
mod uploads;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, io};

use postedit_commands::{analyze::FrontEnd, screening};
use postedit_core::Explain;
use postedit_engines::without_login;
use postedit_studies::{Studies, calculate, check_name, now_ms};

use crate::jobs::StepLock;

pub use comet::CometOffer;
pub use error::ProjectError;
pub use jobs::Progress;
pub use project::{Draft, Project, Question, Screen};
pub use reach::Reach;
pub use sheet::{Column, Preview, Use};
pub use splits::SplitRecord;
pub use step::{Call, Design, HeaderRows, Import, Sampling, Source, Step, StudyPlan};
pub use uploads::Uploads;

/// The projects in one folder. Clones share it.
#[derive(Clone)]
pub struct Projects {
    folder: PathBuf,
    studies: Studies,
    front_end: FrontEnd,
    /// What their pages may call.
    pub reach: Arc<Reach>,
    /// The COMET model that the operator has named, or its folder.
    pub comet_model: Option<String>,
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
            comet_model: std::env::var(comet::MODEL_VARIABLE)
                .ok()
                .filter(|name| !name.is_empty()),
        }
    }

    /// A place beside the projects, for files to wait in.
    pub fn uploads(&self) -> Result<Uploads, ProjectError> {
        Ok(Uploads::new(&self.folder)?)
    }

    /// All projects, the newest first, and the names of those that cannot be read, each with why.
    pub fn list(&self) -> (Vec<Project>, Vec<(String, ProjectError)>) {
        let (mut projects, mut unreadable) = (Vec::new(), Vec::new());
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        for id in entries.flat_map(|entry| entry.file_name().into_string()) {
            match self.get(&id) {
                Ok(project) => projects.push(project),
                Err(ProjectError::NoSuchProject) => {}
                Err(error) => unreadable.push((id, error)),
            }
        }
        projects.sort_by_key(|project| std::cmp::Reverse(project.created_ms));
        unreadable.sort_by(|(left, _), (right, _)| left.cmp(right));
        (projects, unreadable)
    }

    /// All projects that can be read.
    pub fn all(&self) -> Vec<Project> {
        self.list().0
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

    /// Saves a project in the present format, and makes again the results that it lacks.
    pub async fn update(&self, id: &str) -> Result<(), ProjectError> {
        let mut project = self.get(id)?;
        if project.is_outdated() {
            let _lock = StepLock::take(project.folder())?;
            project = self.get(id)?;
            project = calculate(move || {
                // An earlier format's report on the checks names flags.
                if !project.screening.engines.is_empty() {
                    let shared = outputs::shared(&project.rows(content::SAMPLE)?, &mut Vec::new())?;
                    screening::check(&shared, &project.path(outputs::CHECKS))?;
                }
                if project.outlooks.is_none() && design::compare_teams(&mut project).is_err() {
                    project.outlooks = Some(Vec::new());
                }
                project.save().map(|()| project)
            })
            .await?;
        }
        let is_answered = project.screen == Screen::Answer && project.trouble.is_none();
        if is_answered && project.answer().is_none() {
            let step = Step::Answer(project.offer, None);
            self.take(id, step, self.uploads()?, project.draft).await?;
        }
        Ok(())
    }

    /// Makes a project that is named after its first file, or else by `name`, which may be a site.
    /// One that tracks jobs outlasts its first file, and so goes by `name`.
    pub fn create(
        &self,
        question: Question,
        uploads: &Uploads,
        name: Option<&str>,
    ) -> Result<Project, ProjectError> {
        let title = uploads.files.first().map(postedit_files::file_name);
        let title = title
            .filter(|_| question != Question::Jobs)
            .or(name.map(without_login));
        let title = title.ok_or(ProjectError::NothingGiven)?;
        let (id, folder) = self.claim(&title)?;
        let mut project = Project::new(id, folder, question, title, now_ms());
        project.save().map(|()| project)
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
                Err(cause) => return Err(cause.into()),
            }
            id = format!("{stem}-{number}");
        }
        postedit_files::output::private_folder(&self.folder.join(&id), |_| true)?;
        Ok((id.clone(), self.folder.join(id)))
    }

    /// Starts a step, and waits a moment for its end. What comes of it is kept in the project.
    pub async fn take(
        &self,
        id: &str,
        mut step: Step,
        mut uploads: Uploads,
        draft: Draft,
    ) -> Result<(), ProjectError> {
        let lock = StepLock::take(self.get(id)?.folder())?;
        let mut project = self.get(id)?;
        project.draft.extend(draft);
        keep_inputs(&mut project, &mut step, &mut uploads)?;
        // This stands unless the step comes to an end, whatever stops it.
        project.trouble = Some(ProjectError::Stopped.explain());
        project.save()?;

        let (projects, runtime) = (self.clone(), tokio::runtime::Handle::current());
        let work = move || {
            (project.trouble, project.notes) = (None, Vec::new());
            let done = runtime.block_on(projects.carry_out(&mut project, step, &uploads.files));
            project.draft.clear();
            if let Err(error) = done.and_then(|()| project.save())
                && let Ok(mut project) = projects.get(&project.id)
            {
                project.trouble = Some(error.explain());
                // On a full disk the page still says that the step was stopped.
                _ = project.save();
            }
        };
        lock.run(work).await;
        Ok(())
    }

    async fn carry_out(
        &self,
        project: &mut Project,
        step: Step,
        files: &[PathBuf],
    ) -> Result<(), ProjectError> {
        match step {
            Step::Read(mut source, preset) => {
                source.site = source.site.as_deref().map(without_login);
                // Unless they can be read, the project keeps the way to read its old files.
                project.source = source;
                let settings =
                    preset.map_or_else(|| project.settings(), |preset| Ok(preset.settings()))?;
                project.save_settings(&settings)?;
                content::read(project, &self.reach)
            }
            Step::Sample(..) => content::sample(project),
            Step::Import(request) => import::import(project, &request, files),
            Step::Call(call) => outputs::call(project, &call, &self.reach),
            Step::Remove(engine) => outputs::remove(project, engine.as_str()),
            Step::Rename(names) => names::rename(project, names),
            Step::Comet => comet::screen(project, self),
            Step::Forecast(content) => outputs::forecast(project, content, &self.studies).await,
            Step::Plan(_, design) => {
                design::adopt(project, design)?;
                design::suggest(project)
            }
            Step::Preset(_, design, preset) => study_file::bring_in(project, design, preset, files),
            Step::Start(_, design) => {
                design::adopt(project, design)?;
                design::start(project, &self.studies).await
            }
            Step::Answer(_, unwanted) => offer::answer(project, unwanted, self.front_end),
            Step::Split(_) => splits::split(project),
            Step::Forget(number) => splits::forget(project, number),
            Step::Hours { .. } => offer::answer_from_hours(project, self.front_end),
            Step::Refused(_, why) => Err(ProjectError::Refused(why)),
        }
    }

    /// Keeps which engines are to stay out of its study.
    pub fn leave_out(&self, id: &str, engines: BTreeSet<String>) -> Result<(), ProjectError> {
        let _lock = StepLock::take(self.get(id)?.folder())?;
        let mut project = self.get(id)?;
        // The figures were for other engines.
        (project.plan.left_out, project.outlooks) = (engines, Some(Vec::new()));
        project.save()
    }

    /// Deletes a project with its files, whether or not it can be read. Its study stays in the store.
    pub fn delete(&self, id: &str) -> Result<(), ProjectError> {
        match self.get(id) {
            Ok(_) | Err(ProjectError::Damaged | ProjectError::Newer) => {}
            Err(error) => return Err(error),
        }
        let folder = self.folder.join(id);
        let lock = StepLock::take(&folder)?;
        let removed = fs::remove_dir_all(&folder);
        // On Windows the lock's file may keep its folder in being until it is closed.
        drop(lock);
        Ok(removed.or_else(|_| fs::remove_dir_all(&folder))?)
    }
}

/// Keeps what a step was given, so that it is there even if the step fails.
fn keep_inputs(project: &mut Project, step: &mut Step, uploads: &mut Uploads) -> io::Result<()> {
    match step {
        // Files take the place of a site.
        Step::Read(source, _) if !uploads.files.is_empty() => source.site = None,
        Step::Sample(source, sampling) => {
            (project.source, project.sampling) = (source.clone(), sampling.clone());
        }
        Step::Plan(plan, _) | Step::Start(plan, _) | Step::Preset(plan, ..) => {
            project.plan = plan.clone()
        }
        Step::Answer(offer, _) => project.offer = offer.clone(),
        Step::Split(choices) => project.splitting = choices.clone(),
        Step::Hours {
            terms,
            shares_earnings,
            hours,
        } => {
            project.offer.terms = terms.clone();
            project.offer.shares_earnings = *shares_earnings;
            splits::keep_hours(project, hours);
        }
        _ => {}
    }
    project.screen = match step.screen() {
        Screen::Study if project.has_no_chosen_engine() => Screen::Engines,
        screen => screen,
    };
    match project.screen {
        Screen::Text | Screen::Split if !uploads.files.is_empty() => {
            let waiting = project.path(content::WAITING);
            _ = fs::remove_dir_all(&waiting);
            uploads.keep_in(&waiting).map(drop)
        }
        Screen::Answer => offer::add_files(project, uploads),
        _ => Ok(()),
    }
}
