//! Sets engines side by side by all that needs no translator, and says which are clearly behind.

mod figures;
pub mod judge;
mod learnt;
mod line_up;
mod signals;

use std::path::Path;

use postedit_core::remedy::Command;
use postedit_core::{EngineId, Explain, Message};
use postedit_files::judgements::{JudgementError, SheetOptions};
use postedit_files::{Destination, FileError, Input, Reading, Rows, provenance_column};
use postedit_report::{LearntScore, ScreenedEngine, Screening};
use postedit_review::{Evidence, Profile};

pub use line_up::LineUp;

use crate::check::{self, CheckError, Checked, ProfileOptions, Split, Text};
use crate::comet::{CometError, CometOptions, Published};
use crate::score::ScoreError;
use figures::{BLEU, CHRF, Figures, TER};
use judge::Labels;
use learnt::Learnt;
use signals::Signal;

/// What to screen.
#[derive(Debug, Default)]
pub struct Request {
    /// Sources and outputs, and any references.
    pub rows: Rows,
    /// The checks' profile and glossaries.
    pub rules: ProfileOptions,
    /// What the rows are split by, besides their languages.
    pub by: Option<Split>,
    /// How to run COMET, if it is wanted.
    pub comet: Option<CometOptions>,
    /// Tables of people's judgements of the same outputs, to hold a judge against.
    pub judgements: Vec<Input>,
    /// A table to write, with the errors that a judge finds.
    pub errors_out: Option<Destination>,
}

/// A screening whose files have all been read, so that nothing is paid for in vain.
pub struct Prepared {
    /// The engines that are compared, and their texts.
    pub line_ups: Vec<LineUp>,
    /// What became of each file.
    pub reading: Reading,
    screening: Screening,
    people: Evidence,
    errors_out: Option<Destination>,
}

/// Why engines could not be screened.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum ScreenError {
    #[error("no row has a source and a machine translation; name their columns source and mt:NAME")]
    NoOutputs,
    #[error("{0}: this is not the JSON of a screening ({1})")]
    NotAScreening(String, serde_json::Error),
    #[error(transparent)]
    Input(#[from] postedit_files::InputError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Check(#[from] CheckError),
    #[error(transparent)]
    Judgements(#[from] JudgementError),
    #[error(transparent)]
    Score(#[from] ScoreError),
    #[error(transparent)]
    Comet(#[from] CometError),
}

impl Explain for ScreenError {
    fn explain(&self) -> Message {
        let text = Message::new(self);
        match self {
            Self::Input(cause) => cause.explain(),
            Self::File(cause) => cause.explain(),
            Self::Check(cause) => cause.explain(),
            Self::Judgements(cause) => cause.explain(),
            Self::Score(cause) => cause.explain(),
            Self::Comet(cause) => cause.explain(),
            Self::NotAScreening(..) => text.with(Command::Screen.run("to save that again")),
            Self::NoOutputs => text,
        }
    }
}

/// The COMET model that screens unless another is named. Both may be used commercially.
pub fn usual_comet(has_references: bool) -> Published {
    match has_references {
        true => Published::COMET_22,
        false => Published::REFERENCELESS,
    }
}

/// Screens the engines of some rows, without a judge.
pub fn screen(request: Request) -> Result<Screening, ScreenError> {
    Ok(Prepared::new(request)?.screening)
}

impl Prepared {
    /// Works out all but what a judge says.
    pub fn new(request: Request) -> Result<Self, ScreenError> {
        let Rows {
            segments,
            mut reading,
        } = request.rows;
        let mut screening = Screening::default();
        let line_ups = LineUp::all(segments, request.by.as_ref(), &mut screening.notes)?;
        let mut measured = Vec::new();
        for line_up in &line_ups {
            let figures = Figures::of(line_up, &request.rules, &mut screening.notes)?;
            measured.push((figures, Learnt::imported(line_up, &mut screening.notes)?));
        }
        screening.notes.dedup();
        if !request.rules.are_default() {
            let note = "Findings are by the rules that were given. Which engine is behind is decided by the default ones, on which the gaps were calibrated.";
            screening.notes.push(note.into());
        }
        let mut people = Evidence::default();
        if !request.judgements.is_empty() {
            let (evidence, read) =
                SheetOptions::default().read(&request.judgements, &Profile::default())?;
            reading.files.extend(read.files);
            reading.failures.extend(read.failures);
            reading
                .notes
                .extend(read.columns.into_iter().chain(read.notes));
            people = evidence;
        }
        let errors_out = request.errors_out;
        errors_out.iter().try_for_each(|out| out.spare(&reading))?;
        // COMET takes minutes, so it comes after all that may be refused.
        if let Some(options) = &request.comet {
            let scores = Learnt::comet(&line_ups, options, &mut screening.notes)?;
            (measured.iter_mut().zip(scores)).for_each(|((_, all), comet)| all.insert(0, comet));
        }
        for (line_up, (figures, learnt)) in line_ups.iter().zip(&measured) {
            screening.engines.extend(engines(line_up, figures, learnt));
        }
        Ok(Self {
            line_ups,
            reading,
            screening,
            people,
            errors_out,
        })
    }

    /// Adds what a judge said, if one was asked.
    pub fn finish(self, labels: Option<&Labels>) -> Result<(Screening, Reading), ScreenError> {
        let mut screening = self.screening;
        if let Some(labels) = labels {
            let judged = self
                .line_ups
                .iter()
                .flat_map(|line_up| labels.engines(line_up));
            for (engine, judged) in screening.engines.iter_mut().zip(judged) {
                engine.model_labelled = Some(judged);
            }
            screening.judge = Some(labels.summary(&self.line_ups, &self.people));
            if let Some(out) = &self.errors_out {
                out.save(&["labelled_by"], labels.records(&self.line_ups))?;
            }
        }
        Ok((screening, self.reading))
    }
}

fn engines(line_up: &LineUp, figures: &Figures, learnt: &[Learnt]) -> Vec<ScreenedEngine> {
    let (rule, behind) = Signal::all(line_up, figures, learnt)
        .iter()
        .find_map(Signal::behind)
        .unzip();
    let [source_lang, target_lang] = line_up
        .langs
        .each_ref()
        .map(|lang| lang.as_ref().map(ToString::to_string));
    let terms = Some(figures.terms).filter(|&terms| terms > 0);
    let score = |learnt: &Learnt, engine: usize| {
        Some(LearntScore {
            name: learnt.name.clone(),
            score: learnt.means[engine]?,
            lower_is_better: learnt.lower_is_better,
            segments: learnt.segments,
            signature: learnt.signature.clone(),
            is_calibrated: learnt.gap.is_some(),
        })
    };
    let engine = |(index, name): (usize, &EngineId)| ScreenedEngine {
        source_lang: source_lang.clone(),
        target_lang: target_lang.clone(),
        by: line_up.part.clone(),
        engine: name.to_string(),
        made_by: made_by(line_up, name),
        segments: line_up.rows.len() as u64,
        flagged: figures.flagged[index],
        estimated_hter: None,
        chrf: figures.score(CHRF, index),
        bleu: figures.score(BLEU, index),
        ter: figures.score(TER, index),
        scores: learnt.iter().filter_map(|it| score(it, index)).collect(),
        consensus: figures.consensus[index],
        terms,
        terms_followed: terms.map(|terms| 1.0 - figures.terms_missed[index] as f64 / terms as f64),
        is_behind: behind.as_ref().map(|behind| behind[index]),
        behind_rule: rule.clone(),
        model_labelled: None,
    };
    line_up.engines.iter().enumerate().map(engine).collect()
}

/// Writes the report on the checks of the engines' outputs into a folder.
pub fn check(rows: &Rows, folder: &Path) -> Result<Checked, ScreenError> {
    Ok(check::check(check::Request {
        inputs: Input::segments("sample", rows.segments.clone()).into(),
        texts: vec![Text::Mt],
        out: Some(folder.into()),
        ..Default::default()
    })?)
}

/// Reads what [`screen`] found, from its JSON, and gives it after the input's name.
pub fn read(input: &Input) -> Result<(String, Screening), ScreenError> {
    serde_json::from_str(&input.text(None)?)
        .map(|screening| (input.to_string(), screening))
        .map_err(|cause| ScreenError::NotAScreening(input.to_string(), cause))
}

/// The service, model and date of an engine's output, without the hash of its settings.
fn made_by(line_up: &LineUp, engine: &EngineId) -> Option<String> {
    let column = provenance_column(engine);
    let cell = line_up.rows.iter().find_map(|row| row.cell(&[&column]))?;
    cell.split(", settings").next().map(Into::into)
}
