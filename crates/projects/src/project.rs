//! What a project remembers, in `project.json`, and the files that it offers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use postedit_files::output;
use postedit_formats::TableFormat;
use postedit_report::{Screening, Section};
use serde::{Deserialize, Serialize};

use crate::{Answer, Form, Preview, ProjectError, Step, content, design, offer, outputs};

const RECORD: &str = "project.json";
const FORMAT: u32 = 1;

/// What someone wants to know.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Question {
    /// Which engine, at what rate?
    Engines,
    /// Is this offer fair?
    Offer,
    /// Whatever a study of their own design can show.
    Experiment,
}

/// A page of a project.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Screen {
    /// The columns, the languages and the sample.
    Text,
    /// The engines, side by side.
    Engines,
    /// The study's design, cost and power.
    Study,
    /// The study's own page.
    Links,
    /// The answer to an offer.
    Answer,
}

/// One question and how far it has got.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Project {
    format: u32,
    /// Its name in addresses, which is that of its folder.
    #[serde(skip)]
    pub id: String,
    #[serde(skip)]
    folder: PathBuf,
    /// What it is to answer.
    pub question: Question,
    /// The name of its first file, or its site.
    pub title: String,
    pub(crate) created_ms: i64,
    /// The page that the last step led to.
    pub screen: Screen,
    pub(crate) typed: BTreeMap<String, String>,
    /// Why the last step failed.
    pub trouble: Option<String>,
    /// What else the last step had to say.
    pub notes: Vec<String>,
    /// The columns of its files.
    pub preview: Option<Preview>,
    /// The two languages that were picked from files of many.
    pub(crate) read_as: Option<[String; 2]>,
    /// The engines that were added to those of its files.
    pub(crate) added: BTreeSet<String>,
    /// The study file as it was before its questionnaires were turned off.
    pub(crate) with_questions: Option<String>,
    /// The size of its sample in each language.
    pub sample: Vec<content::Drawn>,
    /// Its engines, side by side.
    pub screening: Screening,
    /// The holistic reviews of their outputs.
    pub forecasts: Vec<String>,
    /// What its study would cost and detect.
    pub outline: Option<Section>,
    /// The studies that it made, the newest last.
    pub studies: Vec<String>,
    /// Its answer to an offer.
    pub answer: Option<Answer>,
}

impl Screen {
    /// Its part of an address.
    pub fn id(self) -> &'static str {
        ["text", "engines", "study", "links", "answer"][self as usize]
    }
}

impl Project {
    pub(crate) fn new(
        id: String,
        folder: PathBuf,
        question: Question,
        title: String,
        created_ms: i64,
    ) -> Self {
        Self {
            format: FORMAT,
            id,
            folder,
            question,
            title,
            created_ms,
            screen: Screen::Text,
            typed: BTreeMap::new(),
            trouble: None,
            notes: Vec::new(),
            preview: None,
            read_as: None,
            added: BTreeSet::new(),
            with_questions: None,
            sample: Vec::new(),
            screening: Screening::default(),
            forecasts: Vec::new(),
            outline: None,
            studies: Vec::new(),
            answer: None,
        }
    }

    pub(crate) fn load(projects: &Path, id: &str) -> Result<Self, ProjectError> {
        let folder = projects.join(id);
        let bytes = fs::read(folder.join(RECORD)).map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => ProjectError::NoSuchProject,
            _ => ProjectError::disk(&folder, cause),
        })?;
        match serde_json::from_slice::<Self>(&bytes) {
            Ok(project) if project.format == FORMAT => Ok(Self {
                id: id.into(),
                folder,
                ..project
            }),
            _ => Err(ProjectError::Unreadable),
        }
    }

    pub(crate) fn save(&self) -> Result<(), ProjectError> {
        Ok(output::replace(&self.path(RECORD), |out| {
            Ok(serde_json::to_writer_pretty(out, self)?)
        })?)
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Keeps a form's fields, but for keys, so that its page can show them again.
    pub(crate) fn remember(&mut self, step: Step, form: &Form) {
        let kept = form.fields().filter(|it| !it.0.starts_with("key"));
        (self.typed).extend(kept.map(|(name, value)| (name.into(), value.into())));
        self.screen = match step {
            Step::Read | Step::Sample => Screen::Text,
            Step::Import | Step::Call | Step::Remove | Step::Forecast => Screen::Engines,
            Step::Plan | Step::Preset | Step::Start => Screen::Study,
            Step::Answer => Screen::Answer,
        };
    }

    /// What a field last held.
    pub fn typed(&self, field: &str) -> &str {
        self.typed.get(field).map_or("", String::as_str)
    }

    pub(crate) fn fill(&mut self, field: &str, value: impl ToString) {
        self.typed.insert(field.into(), value.to_string());
    }

    /// The bytes of a file that its pages link to, if it has that file yet.
    pub fn download(&self, name: &str) -> Option<Vec<u8>> {
        let table = |file: &str| {
            let mut bytes = Vec::new();
            let rows = self.rows(file).ok()?;
            rows.table().write(TableFormat::Xlsx, &mut bytes).ok()?;
            Some(bytes)
        };
        if let Some(study) = self
            .studies
            .iter()
            .find(|it| name == format!("content-{it}.xlsx"))
        {
            return table(&design::content_of(study));
        }
        let place = match name {
            "sample.xlsx" => return table(content::SAMPLE),
            "study.toml" => self.path(design::FILE),
            "screening.json" => return serde_json::to_vec_pretty(&self.screening).ok(),
            "check.html" | "check.xlsx" => self.path(outputs::CHECKS).join(name),
            "report.html" | "shareable.html" => self.path(offer::REPORT).join(name),
            _ => {
                let lang = name.strip_prefix("source-")?.strip_suffix(".txt")?;
                return outputs::source_lines(self, lang).map(String::into_bytes);
            }
        };
        fs::read(place).ok()
    }
}
