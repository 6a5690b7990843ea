//! Scores tables of human judgements, orders systems by them, and measures the raters' agreement.

use postedit_files::judgements::{JudgementError, SheetOptions, ranks_per_sentence, read_profile};
use postedit_files::{Destination, Input, Reading};
use postedit_review::{Agreement, Level, Profile, Results};

/// The tables, and how to take them.
pub struct Request {
    /// Tables, or folders of them.
    pub inputs: Vec<Input>,
    /// How to read them.
    pub sheet: SheetOptions,
    /// Thresholds, error types, weights and margins, in place of the usual ones.
    pub profile: Option<Input>,
}

impl Request {
    fn profile(&self) -> Result<Profile, JudgementError> {
        self.profile
            .as_ref()
            .map_or(Ok(Profile::default()), read_profile)
    }

    fn assess(&self) -> Result<(Results, Reading), JudgementError> {
        self.sheet.assess(&self.inputs, &self.profile()?)
    }

    /// The scores of errors, scales and holistic forecasts.
    pub fn scores(&self) -> Result<(Results, Reading), JudgementError> {
        let (results, reading) = self.assess()?;
        match results.systems.is_empty() && results.forecasts.is_empty() {
            true => Err(JudgementError::OnlyComparisons),
            false => Ok((results, reading)),
        }
    }

    /// The order of the systems. Each translation's rank within its sentence is written to `out`.
    pub fn rank(&self, out: Option<&Destination>) -> Result<(Results, Reading), JudgementError> {
        let (results, reading) = self.assess()?;
        if results.ranking.is_none() {
            return Err(JudgementError::NoComparisons);
        }
        if let Some(out) = out {
            out.spare(&reading)?;
            ranks_per_sentence(&results)?.save(out.format, &out.path)?;
        }
        Ok((results, reading))
    }

    /// How far the raters agree. `level` is what a column of plain values holds.
    pub fn agreement(
        &self,
        level: Option<Level>,
    ) -> Result<(Vec<Agreement>, Reading), JudgementError> {
        self.sheet.agreement(&self.inputs, &self.profile()?, level)
    }
}
