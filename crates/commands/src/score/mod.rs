//! Scores systems against references, from plain text files or from a segment table.

mod board;
mod comet_column;
mod comet_output;
mod error;
mod files;
mod json;
mod options;
mod overlap;
mod shares;
mod sheet;
mod table;
mod units;

use postedit_core::{Message, Wording};
use postedit_files::{Input, Inputs, Reading};
use postedit_metrics::Metric;

pub use board::{Board, Cell, Standing};
pub use error::ScoreError;
pub use options::{Against, Extra, ScoreOptions};
pub use shares::{Share, corpus_scores, score_share};
pub(crate) use table::totals;

/// Scored systems.
#[derive(Default)]
pub struct Scores {
    /// One for each pair of languages.
    pub boards: Vec<Board>,
    /// What a reader should know about how the input was taken.
    pub notes: Vec<Message>,
    /// What became of each file.
    pub reading: Reading,
    /// The words for the notes' remedies in its JSON.
    pub wording: Wording,
}

impl Scores {
    /// Whether a score from elsewhere that the user calls `name` is among them.
    fn has_external(&self, name: &str) -> bool {
        let mut metrics = self.boards.iter().flat_map(Board::metrics);
        metrics.any(|it| matches!(it, Metric::External(it) if options::is_called(it, name)))
    }
}

/// What to score.
pub struct Request {
    /// Each system's output with a segment on each line, or without `source` and `references`, segment tables.
    pub inputs: Inputs,
    /// The sources, with a segment on each line. Only COMET reads them.
    pub source: Option<Input>,
    /// The references, with a segment on each line.
    pub references: Vec<Input>,
    /// The metrics and tests.
    pub options: ScoreOptions,
}

/// Scores systems, or the engines of segment tables.
pub fn score(request: &Request) -> Result<Scores, ScoreError> {
    let options = &request.options;
    let scores = match request.references.is_empty() && request.source.is_none() {
        true => table::score(&request.inputs, options),
        false => files::score(request),
    }?;
    match options
        .lower_is_better
        .iter()
        .find(|it| !scores.has_external(it))
    {
        Some(name) => Err(ScoreError::NoSuchDirection(name.clone())),
        None => Ok(scores),
    }
}
