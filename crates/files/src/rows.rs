//! The table that goes from step to step, and the files that it is saved as.

use std::path::{Path, PathBuf};

use postedit_core::Segment;
use postedit_formats::{Record, TableFormat};

use crate::{Conversion, FileError, Inputs, Reading, output, segment_rows};

/// Segments, with the files that they came from.
#[derive(Debug, Default)]
pub struct Rows {
    /// The segments, in order.
    pub segments: Vec<Segment>,
    /// What became of each file.
    pub reading: Reading,
}

/// A file to write rows to, known to have a format before any work is done.
#[derive(Debug, Clone)]
pub struct Destination {
    /// The file.
    pub path: PathBuf,
    /// Its format.
    pub format: TableFormat,
}

impl Destination {
    /// Takes the format from the extension, before any `.gz`.
    pub fn new(path: &Path) -> Result<Self, FileError> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let extension = name.trim_end_matches(".gz").rsplit_once('.');
        let format = extension.and_then(|it| TableFormat::named(it.1));
        Ok(Self {
            format: format.ok_or_else(|| FileError::UnknownFormat(path.into()))?,
            path: path.into(),
        })
    }

    /// A path beside the file: its name up to the extension, and then `ending`.
    pub fn beside(&self, ending: &str) -> PathBuf {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let name = name.trim_end_matches(".gz");
        let (stem, _) = name.rsplit_once('.').unwrap_or_default();
        self.path.with_file_name(format!("{stem}{ending}"))
    }

    /// Refuses to be one of the files that were read.
    pub fn spare(&self, reading: &Reading) -> Result<(), FileError> {
        output::spare_inputs(&self.path, reading)
    }

    /// Writes any rows.
    pub fn save(&self, leading: &[&str], records: Vec<Record>) -> Result<(), FileError> {
        Conversion::of_records(leading, records).save(self.format, &self.path)
    }
}

impl Rows {
    /// Rows that come from no file.
    pub fn of(segments: Vec<Segment>) -> Self {
        let reading = Reading::default();
        Self { segments, reading }
    }

    /// Reads any input with all its columns.
    pub fn read(inputs: &Inputs) -> Result<Self, FileError> {
        let (segments, reading) = inputs.read(|table| table.keep_other_columns = true)?;
        Ok(Self { segments, reading })
    }

    /// Writes the rows, with no column that is empty or can be worked out from the others.
    pub fn save(&self, destination: &Destination) -> Result<(), FileError> {
        destination.spare(&self.reading)?;
        self.table().save(destination.format, &destination.path)
    }

    /// The rows as [`save`](Self::save) writes them.
    pub fn table(&self) -> Conversion {
        let records = self.segments.iter().map(segment_rows::plain_record);
        Conversion::of_records(&[], records)
    }
}

/// The column that says what made an engine's output.
pub fn provenance_column(engine: impl std::fmt::Display) -> String {
    format!("made_by:{engine}")
}
