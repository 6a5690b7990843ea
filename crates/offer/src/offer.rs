//! An offer, and the analysis that it asks for.

use postedit_analysis::{AnalysisError, Options, Terms};
use postedit_commands::analyze::{Analysis, AnalyzeError, FrontEnd, Request, analyze};
use postedit_core::{Message, typed};
use postedit_files::{FileError, Input, InputOptions, Inputs};
use serde::{Deserialize, Serialize};

use crate::{Charset, Fields, TypedGrid};

/// An offer, and what a translator knows of their own files.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Offer {
    /// The discount and the rate.
    pub terms: Terms,
    /// Their words an hour without MT.
    pub baseline: Option<f64>,
    /// The files' encoding, unless it is Unicode.
    pub encoding: Option<Charset>,
    /// Whether all the work is theirs, whatever each tool calls them.
    pub is_own_work: bool,
    /// Whether the MT came through a translation memory.
    pub memory_is_mt: bool,
    /// Whether MT was withheld at random.
    pub is_randomised: bool,
    /// Whether the page to share shows the pay for an hour.
    pub shares_earnings: bool,
    /// A grid of discounts to check.
    pub grid: TypedGrid,
    /// The columns to give figures for.
    pub by: Vec<String>,
    /// The column of dates, or else `date` if the files have it.
    pub over_time: Option<String>,
    /// Whether more files are to come, so that the ranges must allow for looking again.
    pub is_unfinished: bool,
}

impl Offer {
    /// As a form has it.
    pub fn read(fields: &impl Fields) -> Result<Self, Message> {
        let columns = fields.text("by").unwrap_or_default().split([',', ';']);
        let columns = columns.map(str::trim).filter(|name| !name.is_empty());
        Ok(Self {
            terms: fields.terms()?,
            baseline: fields.read("baseline", "Your speed", typed::speed)?,
            encoding: fields.encoding("encoding")?,
            is_own_work: fields.is_ticked("mine"),
            memory_is_mt: fields.is_ticked("memory"),
            is_randomised: fields.is_ticked("random"),
            shares_earnings: fields.is_ticked("earnings"),
            grid: TypedGrid::read(fields)?,
            by: columns.map(Into::into).collect(),
            over_time: fields.text("over_time").map(Into::into),
            is_unfinished: false,
        })
    }

    /// The analysis of some finished jobs, and of the splits that they may have come from.
    pub fn request(&self, jobs: Input, splits: Vec<Input>) -> Request {
        Request {
            inputs: Inputs {
                items: vec![jobs],
                options: InputOptions {
                    encoding: self.encoding.map(|charset| charset.0),
                    participant: self.is_own_work.then(|| "me".into()),
                    memory_is_mt: self.memory_is_mt,
                    ..InputOptions::default()
                },
            },
            options: Options {
                terms: self.terms.clone(),
                baseline: self.baseline,
                is_everyday_work: true,
                is_randomised: self.is_randomised,
                is_unfinished: self.is_unfinished,
                by: self.by.clone(),
                over_time: self.over_time.clone(),
                ..Options::default()
            },
            splits,
            grid: self.grid.table(),
            shares_earnings: self.shares_earnings,
            ..Request::default()
        }
    }
}

/// Analyses jobs that came back. If none is from the request's splits, it goes on without those.
pub fn analyze_returned(
    mut request: Request,
    front_end: FrontEnd,
) -> Result<Analysis, AnalyzeError> {
    match analyze(request.clone(), front_end) {
        Err(
            AnalyzeError::Analysis(AnalysisError::NothingAssigned)
            | AnalyzeError::File(FileError::NothingPaired),
        ) => {
            request.splits.clear();
            request.inputs.options.pretranslated.clear();
            let mut analysis = analyze(request, front_end)?;
            let note = "None of these files is from a job that was split.";
            analysis.reading.notes.insert(0, note.into());
            Ok(analysis)
        }
        other => other,
    }
}
