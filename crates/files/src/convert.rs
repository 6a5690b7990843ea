//! Writes any input as the segment table.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::Path;

use flate2::write::GzEncoder;
use postedit_core::{ConditionId, Origin, Segment, Start};
use postedit_formats::{Record, Sink, Spool, TableFormat};
use tempfile::SpooledTempFile;

use crate::segment_rows::BATCH;
use crate::segments::Receiver;
use crate::{FileError, Inputs, Reading, output, segment_rows};

/// Rows beyond this many bytes wait in a temporary file.
const BYTES_IN_MEMORY: usize = 8_000_000;

/// Segments that are ready to be written.
pub struct Conversion {
    spool: RefCell<Spool<SpooledTempFile>>,
    /// What became of each file.
    pub reading: Reading,
    /// Segments that have no HTER because they are too long to align.
    pub too_long: Vec<Origin>,
}

/// Reads the inputs and derives their effort fields. Rows that are from scratch get no HTER.
pub fn convert(inputs: &Inputs) -> Result<Conversion, FileError> {
    let store = SpooledTempFile::new(BYTES_IN_MEMORY);
    let mut converter = Converter {
        scratch: inputs.options.scratch.as_ref(),
        batch: Vec::new(),
        spool: Spool::new(&segment_rows::LEADING, store),
        too_long: Vec::new(),
        failure: None,
    };
    let reading = inputs.stream(
        |table| (table.keep_other_columns, table.rewrites_work) = (true, true),
        &mut converter,
    )?;
    if let Some(cause) = converter.failure {
        return Err(FileError::Spool(cause));
    }
    Ok(Conversion {
        spool: converter.spool.into(),
        reading,
        too_long: converter.too_long,
    })
}

/// Turns segments into rows as they come.
struct Converter<'a> {
    scratch: Option<&'a ConditionId>,
    batch: Vec<Segment>,
    spool: Spool<SpooledTempFile>,
    too_long: Vec<Origin>,
    failure: Option<io::Error>,
}

impl Converter<'_> {
    fn flush(&mut self) {
        let (batch, scratch) = (std::mem::take(&mut self.batch), self.scratch);
        for (record, too_long) in segment_rows::records(&batch, |it| is_post_edit(it, scratch)) {
            self.too_long.extend(too_long);
            self.attempt(|spool| spool.push(&record));
        }
    }

    fn attempt(&mut self, step: impl FnOnce(&mut Spool<SpooledTempFile>) -> io::Result<()>) {
        if self.failure.is_none() {
            self.failure = step(&mut self.spool).err();
        }
    }
}

impl Sink for Converter<'_> {
    fn add(&mut self, segment: Segment) {
        // With nothing to align, other threads would cost more than they save.
        if self.batch.is_empty() && segment.draft().is_none() {
            return self.attempt(|spool| spool.push(&segment_rows::unedited_record(&segment)));
        }
        self.batch.push(segment);
        if self.batch.len() == BATCH {
            self.flush();
        }
    }
}

impl Receiver for Converter<'_> {
    fn end_file(&mut self, is_sound: bool) {
        if is_sound {
            self.flush();
            self.spool.keep();
        } else {
            self.batch.clear();
            self.attempt(Spool::discard);
        }
    }
}

/// Whether its target was made from its MT.
pub fn is_post_edit(segment: &Segment, scratch: Option<&ConditionId>) -> bool {
    let is_from_scratch = |condition: &ConditionId| condition.is_from_scratch(scratch);
    matches!(segment.provenance.start, None | Some(Start::Mt))
        && !segment.condition.as_ref().is_some_and(is_from_scratch)
}

impl Conversion {
    /// Segments with their effort fields.
    pub fn of(segments: &[Segment], reading: Reading, scratch: Option<&ConditionId>) -> Self {
        let mut too_long = Vec::new();
        let rows = segment_rows::records(segments, |it| is_post_edit(it, scratch));
        let records = rows.map(|(record, origin)| {
            too_long.extend(origin);
            record
        });
        let table = Self::of_records(&segment_rows::LEADING, records);
        Self {
            reading,
            too_long,
            ..table
        }
    }

    /// Any rows, with the `leading` columns first.
    pub fn of_records(leading: &[&str], records: impl IntoIterator<Item = Record>) -> Self {
        let mut spool = Spool::new(leading, SpooledTempFile::new(usize::MAX));
        for record in records {
            spool.push(&record).expect("the spool is in memory");
        }
        Self {
            spool: spool.into(),
            reading: Reading::default(),
            too_long: Vec::new(),
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.spool.borrow().rows()
    }

    /// Writes the rows to a stream.
    pub fn write(&self, format: TableFormat, out: impl Write) -> io::Result<()> {
        self.spool.borrow_mut().write(format, out)
    }

    /// Writes the rows to a file, gzipped if its name ends in `.gz`.
    pub fn save(&self, format: TableFormat, path: &Path) -> Result<(), FileError> {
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
