//! Bytes to segments and back. This crate opens no file and computes no measure.

pub mod action_log;
pub mod conllu;
mod decode;
mod error;
mod lines;
pub mod pet;
mod spreadsheet_text;
pub mod table;
mod write;
mod xml;

pub use decode::{Encoding, MAX_FILE_BYTES, decode};
pub use error::{Problem, ReadError};
pub use lines::LineReader;
pub use write::{Record, TableFormat, write_table};

/// What a file holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// A table with a separator between its cells.
    Delimited,
    /// A table with one JSON object per line.
    JsonLines,
    /// A PET log: a job and the work done on it.
    PetLog,
    /// A PET job that nobody has worked on.
    PetJob,
}

impl Format {
    /// The format that a file's extension stands for, with any `.gz` left aside.
    pub fn of_name(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        match name.trim_end_matches(".gz").rsplit_once('.')?.1 {
            "csv" | "tsv" | "tab" => Some(Self::Delimited),
            "jsonl" | "ndjson" => Some(Self::JsonLines),
            "per" => Some(Self::PetLog),
            "pej" => Some(Self::PetJob),
            _ => None,
        }
    }

    /// The format of a file whose name does not tell, going by its first character.
    pub fn of_text(text: &str) -> Self {
        match text.trim_start().chars().next() {
            Some('<') => Self::PetLog,
            Some('{') => Self::JsonLines,
            _ => Self::Delimited,
        }
    }
}
