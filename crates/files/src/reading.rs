//! What became of each input.

use std::path::PathBuf;

use postedit_analysis::TableRead;
use postedit_core::Message;

use crate::{Input, InputError};

/// What became of each file.
#[derive(Debug, Default)]
pub struct Reading {
    /// The files that were read.
    pub files: Vec<Input>,
    /// Files in a folder that are no input, each with the reason.
    pub skipped: Vec<(PathBuf, &'static str)>,
    /// Files that should have been read and could not be.
    pub failures: Vec<InputError>,
    /// Which columns were taken.
    pub columns: Vec<Message>,
    /// What was left out of a file that was read, and which files were paired.
    pub notes: Vec<Message>,
    /// Each different way in which a table was read.
    pub tables: Vec<TableRead>,
}

impl Reading {
    /// Inputs that were read with nothing to say about them.
    pub fn of(inputs: impl IntoIterator<Item = Input>) -> Self {
        Self {
            files: inputs.into_iter().collect(),
            ..Self::default()
        }
    }

    /// Adds what became of more files.
    pub fn append(&mut self, mut more: Self) {
        self.files.append(&mut more.files);
        self.skipped.append(&mut more.skipped);
        self.failures.append(&mut more.failures);
        self.columns.append(&mut more.columns);
        self.notes.append(&mut more.notes);
        self.tables.append(&mut more.tables);
    }
}
