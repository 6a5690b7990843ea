//! Writes any input as the segment table.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use flate2::write::GzEncoder;
use postedit_core::{ConditionId, Origin, Segment};
use postedit_formats::{Record, TableFormat, write_table};

use crate::{AppError, InputOptions, Reading, inputs, output, segment_rows};

/// Segments that are ready to be written.
pub struct Conversion {
    leading: &'static [&'static str],
    records: Vec<Record>,
    /// What became of each file.
    pub reading: Reading,
    /// Segments that have no HTER because they are too long to align.
    pub too_long: Vec<Origin>,
}

/// Reads the inputs and derives their effort fields. Rows in the `scratch` condition get no HTER.
pub fn convert(
    paths: &[PathBuf],
    options: &InputOptions,
    scratch: Option<&ConditionId>,
) -> Result<Conversion, AppError> {
    let mut options = options.clone();
    options.table.keep_other_columns = true;
    let (segments, reading) = inputs::read(paths, &options)?;
    Ok(Conversion::of(&segments, reading, scratch))
}

pub(crate) fn is_post_edit(segment: &Segment, scratch: Option<&ConditionId>) -> bool {
    !segment
        .condition
        .as_ref()
        .is_some_and(|it| it.is_from_scratch(scratch))
}

impl Conversion {
    pub(crate) fn of(
        segments: &[Segment],
        reading: Reading,
        scratch: Option<&ConditionId>,
    ) -> Self {
        let (records, too_long) = segment_rows::records(segments, |it| is_post_edit(it, scratch));
        Self {
            leading: &segment_rows::LEADING,
            records,
            reading,
            too_long,
        }
    }

    pub(crate) fn of_records(leading: &'static [&'static str], records: Vec<Record>) -> Self {
        Self {
            leading,
            records,
            reading: Reading::default(),
            too_long: Vec::new(),
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.records.len()
    }

    /// Writes the rows to a stream.
    pub fn write(&self, format: TableFormat, out: impl Write) -> io::Result<()> {
        write_table(self.leading, &self.records, format, out)
    }

    /// Writes the rows to a file, gzipped if its name ends in `.gz`.
    pub fn save(&self, format: TableFormat, path: &Path) -> Result<(), AppError> {
        output::spare_inputs(path, &self.reading)?;
        output::replace(path, |out| {
            if path.extension().is_some_and(|it| it == "gz") {
                let mut packer = GzEncoder::new(out, flate2::Compression::default());
                self.write(format, io::BufWriter::new(&mut packer))?;
                packer.try_finish()
            } else {
                self.write(format, out)
            }
        })
    }
}
