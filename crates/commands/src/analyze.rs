//! From timed work to findings, and from findings to a folder with the report.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use postedit_analysis::plan::PlanError;
use postedit_analysis::{AnalysisError, Caveat, Findings, Options, Reason};
use postedit_core::remedy::{Change, Setting};
use postedit_core::{EngineId, Explain, Message, Segment, Value, Wording};
use postedit_files::judgements::{JudgementError, SheetOptions, read_profile};
use postedit_files::listed_folder::Staged;
use postedit_files::{
    FileError, Input, Inputs, Reading, TaggedText, file_name, output, report_folder, tagged_text,
};
use postedit_formats::Encoding;
use postedit_recipes::{self as recipes, AnalysedStudy, Recipe, RecipeError, RecipePage};
use postedit_report::{Context, Screening};

use crate::answers::{self, AnswersError};
use crate::grid::{self, GridError};
use crate::study_file::{self, StudyFileError};
use crate::timed_work::{self, TimedWork};
use crate::{rate_card_files, report_tables};

/// What to analyse, and what the report is to say besides.
#[derive(Debug, Clone, Default)]
pub struct Request {
    /// The timed work, unless it is a study's.
    pub inputs: Inputs,
    /// A study in the store.
    pub study: Option<String>,
    /// Reviews in the store, beside the study's own.
    pub reviews: Vec<String>,
    /// The terms, and what is known of the design.
    pub options: Options,
    /// The records of the splits that the work came back from, or folders of them.
    pub splits: Vec<Input>,
    /// The study file of the timed work, for the design that it declares.
    pub design: Option<Input>,
    /// A table of someone's discounts.
    pub grid: Option<Input>,
    /// Tables of human judgements.
    pub judgements: Vec<Input>,
    /// Tables of the participants' answers to questionnaires.
    pub answers: Vec<Input>,
    /// The profile that the judgements are scored by.
    pub profile: Option<Input>,
    /// The sources' parts of speech.
    pub conllu: Option<Input>,
    /// The engines' screening, after the name of the file that has it.
    pub screening: Option<(String, Screening)>,
    /// What the study or its content is called.
    pub title: Option<String>,
    /// The version or date of some engines.
    pub engine_notes: Vec<(EngineId, String)>,
    /// Whether the page to share shows the pay for an hour.
    pub shares_earnings: bool,
    /// A published analysis to follow too.
    pub recipe: Option<recipes::Request>,
}

/// What a report needs from whoever asks for it.
#[derive(Debug, Clone, Copy)]
pub struct FrontEnd {
    /// The words for remedies.
    pub wording: Wording,
    /// The command that makes a request again.
    pub command_line: fn(&Request) -> String,
}

/// For findings that nobody reads as a report.
impl Default for FrontEnd {
    fn default() -> Self {
        Self {
            wording: Wording::default(),
            command_line: |_| String::new(),
        }
    }
}

/// An analysed study.
pub struct Analysis {
    /// What was found.
    pub findings: Findings,
    /// What the report says besides.
    pub context: Context,
    /// The published analysis, if one was followed.
    pub recipe: Option<Recipe>,
    /// What became of each file.
    pub reading: Reading,
    pub(crate) options: Options,
    pub(crate) segments: Vec<Segment>,
    /// The rows that repeat others, and were never analysed.
    pub(crate) dropped: Vec<(Segment, Reason)>,
    other_numbers: recipes::OtherNumbers,
}

/// Why timed work could not be analysed, or a study planned from it.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum AnalyzeError {
    #[error("\"{0}\" is no engine or condition in the data")]
    NoSuchEngine(EngineId, Setting),
    #[error(
        "{0}: this is not the record of a split ({1}); pass the postedit-split.json that was written with the files"
    )]
    NotASplit(String, String),
    #[error(transparent)]
    StudyFile(#[from] StudyFileError),
    #[error(transparent)]
    Grid(#[from] GridError),
    #[error(transparent)]
    Answers(#[from] AnswersError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Judgements(#[from] JudgementError),
    #[error(transparent)]
    Analysis(#[from] AnalysisError),
    #[error(transparent)]
    Recipe(#[from] RecipeError),
    #[error(transparent)]
    Plan(#[from] PlanError),
}

impl Explain for AnalyzeError {
    fn explain(&self) -> Message {
        match self {
            Self::NoSuchEngine(_, setting) => Message::new(self).with(setting.fix(Change::Check)),
            Self::Grid(GridError::Input(cause)) | Self::Answers(AnswersError::Input(cause)) => {
                cause.explain()
            }
            Self::NotASplit(..) | Self::Grid(_) | Self::Answers(_) => Message::new(self),
            Self::StudyFile(cause) => cause.explain(),
            Self::File(cause) => cause.explain(),
            Self::Judgements(cause) => cause.explain(),
            Self::Analysis(cause) => cause.explain(),
            Self::Recipe(cause) => cause.explain(),
            Self::Plan(cause) => cause.explain(),
        }
    }
}

/// Analyses a request that needs nothing from the store.
pub fn analyze(request: Request, front_end: FrontEnd) -> Result<Analysis, AnalyzeError> {
    Prepared::new(request, front_end)?.run(None)
}

/// A request whose side files have been read, and to which a store may add what it knows.
pub struct Prepared {
    /// The request, with its judgements among its options.
    pub request: Request,
    context: Context,
    wording: Wording,
    tagged: Option<TaggedText>,
    judged: Reading,
}

impl Prepared {
    /// Reads everything but the timed work.
    pub fn new(mut request: Request, front_end: FrontEnd) -> Result<Self, AnalyzeError> {
        let profile = request.profile.as_ref().map(read_profile).transpose()?;
        let (evidence, judged) = SheetOptions::default()
            .read(&request.judgements, &profile.clone().unwrap_or_default())?;
        let context = Context {
            title: request.title.clone().or(request.study.clone()),
            engine_notes: request.engine_notes.clone(),
            screening: request.screening.clone().unwrap_or_default().1,
            command: (front_end.command_line)(&request),
            shares_earnings: request.shares_earnings,
        };
        let options = &mut request.options;
        (options.reviewed.evidence, options.reviewed.profile) = (evidence, profile);
        options.scratch.clone_from(&request.inputs.options.scratch);
        options.grid = request
            .grid
            .as_ref()
            .map(|grid| grid::read(grid, request.inputs.options.encoding))
            .transpose()?;
        if let Some(file) = &request.design {
            options.design = Some(study_file::read_design(file)?.0);
        }
        let tagged = request.conllu.as_ref().map(TaggedText::read).transpose();
        Ok(Self {
            tagged: tagged.map_err(FileError::from)?,
            wording: front_end.wording,
            request,
            context,
            judged,
        })
    }

    /// Analyses a study's rows, or with none the request's inputs.
    pub fn run(self, study: Option<Vec<Segment>>) -> Result<Analysis, AnalyzeError> {
        let Request {
            inputs,
            mut options,
            recipe,
            splits,
            ..
        } = self.request;
        let (mut segments, repeats, mut reading, summed) = match study {
            Some(segments) => (segments, None, Reading::default(), None),
            None => {
                let splits = timed_work::read_splits(&splits)?;
                let needs_rows = recipe.is_some()
                    || !splits.is_empty()
                    || options.design.is_some()
                    || !self.request.answers.is_empty()
                    || !options.reviewed.evidence.judgements.is_empty()
                    || self.tagged.is_some();
                let summed = (!needs_rows)
                    .then(|| TimedWork::read_summed(&inputs, &options))
                    .flatten();
                let work = summed.map_or_else(|| TimedWork::read(&inputs, &splits), Ok)?;
                options.hold_out = work.hold_out;
                (work.segments, Some(work.repeats), work.reading, work.summed)
            }
        };
        for table in &self.request.answers {
            let (people, encoding) = (&mut options.process.people, inputs.options.encoding);
            reading.append(answers::add(people, table, &segments, encoding)?);
        }
        options.reviewed.evidence.recognise_post_edits(&segments);
        postedit_work::stage("Analysing", None);
        options.process.parts_of_speech = tagged_text::tag(&segments, self.tagged.as_ref());
        let mut findings = match postedit_analysis::analyze(&segments, &options) {
            // What is wrong with the rest may well come from the file that is missing.
            Err(_) if !reading.failures.is_empty() => {
                return Err(FileError::NothingRead(reading.failures).into());
            }
            other => other?,
        };
        findings
            .caveats
            .splice(0..0, caveats_about_input(&segments, &reading));
        findings.input.tables.clone_from(&reading.tables);
        if let Some(summed) = summed {
            summed.record(&mut findings);
        }
        reading.append(self.judged);
        reading.files.extend(self.request.grid);
        let (mut dropped, mut other_numbers) = Default::default();
        if let Some(repeats) = repeats {
            repeats.record(&mut findings);
            (dropped, other_numbers) = (repeats.dropped, recipes::other_numbers(&segments));
            postedit_analysis::keep_only_scores(&mut segments, options.design.as_ref());
        }
        let noted = self
            .context
            .engine_notes
            .iter()
            .map(|(engine, _)| (engine, Setting::EngineNote));
        let priced = options
            .engine_prices
            .iter()
            .map(|(engine, _)| (engine, Setting::EnginePrice));
        for (engine, setting) in noted.chain(priced) {
            if !findings
                .conditions
                .iter()
                .any(|it| it.condition.goes_by(engine))
            {
                return Err(AnalyzeError::NoSuchEngine(engine.clone(), setting));
            }
        }
        let (context, encoding) = (self.context, inputs.options.encoding);
        let mut analysis = Analysis {
            findings,
            context,
            recipe: None,
            reading,
            options,
            segments,
            dropped,
            other_numbers,
        };
        if let Some(recipe) = recipe {
            analysis.follow(&recipe, encoding, self.tagged.as_ref())?;
        }
        for caveat in &mut analysis.findings.caveats {
            caveat.message = caveat.cause.worded(self.wording);
        }
        Ok(analysis)
    }
}

fn caveats_about_input(segments: &[Segment], reading: &Reading) -> Vec<Caveat> {
    let unread = Vec::from_iter(reading.failures.iter().map(|it| file_name(it.file())));
    Caveat::those_that_hold([
        (
            Caveat::SIMULATED,
            segments.iter().any(is_simulated),
            "Simulated data: these figures say nothing about real translators or engines.".into(),
        ),
        (
            Caveat::UNREAD_FILES,
            !unread.is_empty(),
            format!(
                "Incomplete: these results lack what could not be read ({}).",
                unread.join(", ")
            ),
        ),
    ])
}

/// Whether the row says so itself, in a column `simulated`.
fn is_simulated(segment: &Segment) -> bool {
    let mut cells = segment.other.iter();
    cells.any(|(header, cell)| {
        header.eq_ignore_ascii_case("simulated")
            && match cell {
                Value::Number(number) => *number != 0.0,
                Value::Text(text) => says_yes(text),
            }
    })
}

pub(crate) fn says_yes(cell: &str) -> bool {
    ["yes", "y", "true", "1"].contains(&&*cell.trim().to_lowercase())
}

impl Analysis {
    /// Follows a recipe on the same rows. `encoding` is that of the joined tables.
    pub fn follow(
        &mut self,
        request: &recipes::Request,
        encoding: Option<&'static Encoding>,
        tagged: Option<&TaggedText>,
    ) -> Result<(), RecipeError> {
        let study = AnalysedStudy {
            segments: &self.segments,
            other_numbers: &self.other_numbers,
            tagged,
            options: &self.options,
            screening: &self.context.screening,
            findings: &mut self.findings,
            reading: &mut self.reading,
            encoding,
        };
        self.recipe = Some(recipes::follow(request, study)?);
        Ok(())
    }

    /// Writes the report, its shareable version, its tables and figures and any recipe into a folder, and gives
    /// the paths of the report and of the recipe's page. It overwrites only an earlier report.
    pub fn save(&self, folder: &Path) -> Result<(PathBuf, Option<PathBuf>), FileError> {
        for path in report_folder::FILES.map(|name| folder.join(name)) {
            output::spare_inputs(&path, &self.reading)?;
            if path.exists() && !report_folder::is_part_of_one(&path) {
                return Err(FileError::WouldOverwrite(path));
            }
        }
        let mut files = output::Batch::default();
        report_tables::write(self, folder, &mut files)?;
        if let Some(experiment) = &self.findings.experiment {
            for name in report_folder::DESIGN_FILES {
                let path = folder.join(report_folder::DESIGN).join(name);
                if path.exists() && !report_folder::is_part_of_one(&path) {
                    return Err(FileError::WouldOverwrite(path));
                }
            }
            crate::design_files::write(experiment, folder, &mut files, |_| ())?;
        }
        let report = folder.join(report_folder::REPORT);
        files.add(&report, |out| self.write_html(out))?;
        let shareable = folder.join(report_folder::SHAREABLE);
        files.add(&shareable, |out| self.write_shareable(out))?;
        let stale = rate_card_files::write(&self.findings, folder, &mut files)?;
        let (findings, context, reading) = (&self.findings, &self.context, &self.reading);
        let exhibits = recipes::stage_report_exhibits(findings, context, folder, reading)?;
        let page = |recipe| RecipePage::new(recipe, findings, context).stage(folder, reading);
        let recipe = self.recipe.as_ref().map(page).transpose()?;
        files.finish()?;
        exhibits.finish()?;
        let recipe = recipe.map(Staged::finish).transpose()?;
        // An earlier card's prices must not pass for this one's.
        stale.into_iter().try_for_each(|path| {
            std::fs::remove_file(&path).map_err(|cause| FileError::Write { path, cause })
        })?;
        Ok((report, recipe))
    }

    /// Writes the report.
    pub fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        postedit_report::write_html(&self.findings, &self.context, out)
    }

    /// Writes the page to share, which has no text and no names.
    pub fn write_shareable(&self, out: &mut dyn Write) -> io::Result<()> {
        let findings = self.findings.shareable(self.context.shares_earnings);
        postedit_report::write_html(&findings, &Context::shareable(), out)
    }

    /// The findings, with the recipe as one more field.
    pub fn to_json(&self) -> impl serde::Serialize {
        #[derive(serde::Serialize)]
        struct Document<'a> {
            #[serde(flatten)]
            findings: &'a Findings,
            #[serde(skip_serializing_if = "Option::is_none")]
            recipe: &'a Option<Recipe>,
        }
        Document {
            findings: &self.findings,
            recipe: &self.recipe,
        }
    }
}
