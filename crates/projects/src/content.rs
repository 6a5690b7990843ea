//! From files or a site to the sample that the engines and the translators get.

use std::fs;
use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use postedit_core::{EngineId, Lang, Segment, Wording, group_in_order, typed};
use postedit_corpus::sample::{Design, Size};
use postedit_files::{Destination, Input, Rows, files_in};
use postedit_study::Preset;
use postedit_test_sets::{AlignOptions, CrawlOptions, Start};
use serde::{Deserialize, Serialize};

use crate::mapping::Mapping;
use crate::sheet::{Sheet, Use, field_of, lang_of};
use crate::{Form, Project, ProjectError, Question, Reach, Screen, design, outputs};

/// The folder of the files as they were brought.
pub(crate) const FILES: &str = "files";
pub(crate) const SAMPLE: &str = "sample.jsonl";

/// Enough for a holistic forecast, and about a day's work.
const USUAL_WORDS: usize = 3000;

/// Segments are drawn in runs as long as a study's documents.
const RUN: usize = 5;

/// The sample in one language.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Drawn {
    /// The target language's tag.
    pub lang: String,
    /// Its documents.
    pub documents: usize,
    /// Its segments.
    pub segments: usize,
    /// Their source words.
    pub words: usize,
    /// Their characters, which services charge by.
    pub characters: usize,
}

impl Project {
    /// The files that were brought.
    pub fn files(&self) -> Vec<PathBuf> {
        let files = files_in(&self.path(FILES)).unwrap_or_default();
        files.into_iter().map(|it| it.1).collect()
    }

    /// One of them, under a name that does not show the server's folders.
    pub(crate) fn upload(&self, file: &Path) -> Input {
        Input::from(file).named(file.strip_prefix(self.path(FILES)).unwrap_or(file))
    }

    fn uploads(&self) -> Vec<Input> {
        self.files().iter().map(|file| self.upload(file)).collect()
    }

    pub(crate) fn rows(&self, file: &str) -> Result<Rows, ProjectError> {
        let rows = Rows::read(&Input::from(self.path(file)).named(file).into())?;
        // The file is the project's own, and is written again.
        Ok(Rows::of(rows.segments))
    }

    pub(crate) fn save_rows(&self, file: &str, rows: &Rows) -> Result<(), ProjectError> {
        Ok(rows.save(&Destination::new(&self.path(file))?)?)
    }
}

pub(crate) fn languages(form: &Form) -> Result<(Option<Lang>, Vec<Lang>), ProjectError> {
    let list = |text: &str| {
        let names = text.split([',', ';']).filter(|it| !it.trim().is_empty());
        names.map(str::parse).collect::<Result<IndexSet<Lang>, _>>()
    };
    let targets = form.read(("to", "Target language"), list)?;
    Ok((
        form.read(("from", "Source language"), str::parse)?,
        targets.into_iter().flatten().collect(),
    ))
}

pub(crate) fn unnamed(label: &'static str) -> ProjectError {
    ProjectError::Field(label, "name it, as in English, de or pt-BR".into())
}

pub(crate) fn read(
    project: &mut Project,
    form: &mut Form,
    reach: &Reach,
    wording: Wording,
) -> Result<(), ProjectError> {
    let files = project.path(FILES);
    let settings = match form.field("preset") {
        Some("blocks") => Preset::Blocks.settings(),
        _ => project.settings()?,
    };
    design::adopt(project, &settings)?;
    if !form.files.is_empty() {
        _ = fs::remove_dir_all(&files);
        form.keep_files(&files)?;
        project.fill("site", "");
    } else if let Some(site) = form.field("site") {
        let rows = crawl(project, site, form, reach)?;
        _ = fs::remove_dir_all(&files);
        project.save_rows(&format!("{FILES}/site.jsonl"), &rows)?;
    }
    let (source, targets) = languages(form)?;
    let pair = source.zip(targets.first().cloned().filter(|_| targets.len() == 1));
    let sheet = Sheet::read(&project.uploads(), form.encoding()?, pair.clone())?;
    let guesses = Vec::from_iter(sheet.guess().into_iter().zip(&sheet.headers));
    for (guess, header) in &guesses {
        project.fill(&field_of(header), guess.id());
    }
    for (side, field) in [(Use::Source, "from"), (Use::Reference, "to")] {
        let langs = guesses
            .iter()
            .filter(|it| it.0 == side)
            .filter_map(|it| lang_of(it.1));
        let langs = Vec::from_iter(langs.map(|it| it.name_or_tag()));
        if !langs.is_empty() {
            project.fill(field, langs.join(", "));
        }
    }
    project
        .notes
        .extend(sheet.notes.iter().map(|note| note.worded(wording)));
    // The next step has to see the same columns.
    project.read_as = pair.map(|it| [it.0.to_string(), it.1.to_string()]);
    if project.question == Question::Engines {
        project.fill("words", USUAL_WORDS);
    }
    project.preview = Some(sheet.preview());
    Ok(())
}

fn crawl(
    project: &mut Project,
    site: &str,
    form: &Form,
    reach: &Reach,
) -> Result<Rows, ProjectError> {
    let url = postedit_test_sets::web_address(site).ok_or_else(|| {
        ProjectError::Field("Address", "write it as in https://example.com".into())
    })?;
    reach.allow(&url)?;
    let (source, targets) = languages(form)?;
    let source = source.ok_or_else(|| unnamed("Source language"))?;
    if targets.iter().all(|it| *it == source) {
        return Err(unnamed("Target language"));
    }
    let mut options = CrawlOptions::new(project.path("crawl"));
    if postedit_net::is_this_machine(&url) {
        options.delay = std::time::Duration::ZERO;
    }
    let mut segments = Vec::new();
    for target in targets.into_iter().filter(|it| *it != source) {
        let aligning = AlignOptions {
            langs: [source.clone(), target],
            encoder: None,
            least_confidence: AlignOptions::USUAL_CONFIDENCE,
        };
        let starts = [Start::Web(url.clone())];
        let harvest = postedit_test_sets::harvest(&starts, &options, &aligning, &outputs::tell)?;
        let stops = harvest.sites.iter().filter_map(|it| it.stopped.as_ref());
        let stops = Vec::from_iter(stops.map(|it| format!("The crawl stopped early: {it}.")));
        if let Some(why) = harvest.why_empty {
            return Err(ProjectError::NoPairs(
                stops
                    .iter()
                    .fold(why, |all, stop| all.then(format!(" {stop}"))),
            ));
        }
        project.notes.extend(stops);
        segments.extend(harvest.rows.segments);
    }
    Ok(Rows::of(segments))
}

pub(crate) fn sample(project: &mut Project, form: &Form) -> Result<(), ProjectError> {
    let words = form.read(("words", "Words"), typed::whole_number(1, u32::MAX))?;
    let pair = (project.read_as.as_ref())
        .and_then(|[from, into]| from.parse().ok().zip(into.parse().ok()));
    let sheet = Sheet::read(&project.uploads(), form.encoding()?, pair)?;
    let segments = Mapping::new(sheet, form)?.segments(&mut project.notes)?;
    let mut drawn = Vec::new();
    for mut rows in group_in_order(segments, |it| it.target_lang.clone()) {
        let left_out = keep_complete(&mut rows)?;
        if left_out > 0 {
            let lang = rows[0]
                .target_lang
                .as_ref()
                .map(Lang::name)
                .unwrap_or_default();
            let note = format!(
                "{lang}: segments that lack some engine's output were left out ({left_out})."
            );
            project.notes.push(note);
        }
        let design = Design {
            size: words.map_or(Size::Rows(usize::MAX), Size::Words),
            run: RUN,
            seed: 1,
        };
        drawn.extend(
            postedit_test_sets::sample(Rows::of(rows), &[], None, &design)?
                .1
                .segments,
        );
    }
    project.forecasts.clear();
    outputs::carry_over(project, &mut drawn)?;
    outputs::adopt(project, Rows::of(drawn))?;
    project.screen = Screen::Engines;
    match project.question == Question::Experiment && !project.screening.engines.is_empty() {
        true => design::suggest(project),
        false => Ok(()),
    }
}

/// Drops the rows of one language that lack an engine's output, and counts them.
pub(crate) fn keep_complete(rows: &mut Vec<Segment>) -> Result<usize, ProjectError> {
    let mut counts = IndexMap::<EngineId, usize>::new();
    for (engine, _) in rows.iter().flat_map(|it| &it.outputs) {
        *counts.entry(engine.clone()).or_default() += 1;
    }
    let before = rows.len();
    rows.retain(|it| it.outputs.len() == counts.len());
    match counts.into_iter().min_by_key(|it| it.1) {
        Some((rarest, _)) if rows.is_empty() => {
            Err(ProjectError::NothingInCommon(rarest.to_string()))
        }
        _ => Ok(before - rows.len()),
    }
}

impl Drawn {
    pub(crate) fn of(rows: &[Segment]) -> Vec<Self> {
        let drawn = |rows: Vec<&Segment>| Self {
            lang: rows[0]
                .target_lang
                .as_ref()
                .map(Lang::to_string)
                .unwrap_or_default(),
            documents: IndexSet::<_>::from_iter(rows.iter().map(|it| &it.document)).len(),
            segments: rows.len(),
            words: rows.iter().filter_map(|it| it.source_words()).sum::<f64>() as usize,
            characters: rows.iter().filter_map(|it| it.source_chars()).sum::<f64>() as usize,
        };
        group_in_order(rows, |it| &it.target_lang)
            .into_iter()
            .map(drawn)
            .collect()
    }
}
