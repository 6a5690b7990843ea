//! Scores systems against references, from plain text files or from a segment table.

mod board;
mod error;
mod files;
mod json;
mod options;
mod sheet;
mod table;

use std::path::PathBuf;

pub use board::{Board, Cell, Standing};
pub use error::ScoreError;
pub use options::{Against, Extra, ScoreOptions};

use crate::{InputOptions, Reading};

/// Scored systems. As JSON it is the output of `postedit score --json`.
#[derive(Default)]
pub struct Scores {
    /// One for each pair of languages.
    pub boards: Vec<Board>,
    /// What a reader should know about how the input was taken.
    pub notes: Vec<String>,
    /// What became of each file.
    pub reading: Reading,
}

/// Scores files with a segment on each line, or without `references`, the engines of segment tables.
pub fn score(
    paths: &[PathBuf],
    references: &[PathBuf],
    input: &InputOptions,
    options: &ScoreOptions,
) -> Result<Scores, ScoreError> {
    match references {
        [] => table::score(paths, input, options),
        _ => files::score(paths, references, input, options),
    }
}
