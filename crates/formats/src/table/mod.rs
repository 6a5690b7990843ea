//! The segment table, as CSV, TSV or JSON Lines.

mod columns;
mod delimited;
mod json_lines;
mod numbers;
mod rows;

use std::sync::Arc;

use postedit_core::Segment;

pub use columns::{Role, UnknownRole};
pub use numbers::{DecimalMark, TimeUnit};

use crate::ReadError;

/// The most columns that a table may have. DivEMT's, the widest known, has 64.
const MAX_COLUMNS: usize = 2000;

/// What the user says about a table, and what the command needs of it.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Headers for roles, ahead of the usual names.
    pub columns: Vec<(Role, String)>,
    /// The unit of the times, ahead of what their header says.
    pub time_unit: Option<TimeUnit>,
    /// The decimal mark, for a file whose numbers do not show it.
    pub decimal_mark: Option<DecimalMark>,
    /// Of each of these sets of roles the table must have one.
    pub required: Vec<&'static [Role]>,
    /// Whether to keep the columns that have no role.
    pub keep_other_columns: bool,
}

/// Reads a table with any usual separator, finding its header by the column names.
pub fn read_delimited(
    text: &str,
    file: &Arc<str>,
    options: &Options,
) -> Result<Vec<Segment>, ReadError> {
    rows::segments(&delimited::grid(text, options)?, file, options)
}

/// Reads a table with one JSON object per line.
pub fn read_json_lines(
    text: &str,
    file: &Arc<str>,
    options: &Options,
) -> Result<Vec<Segment>, ReadError> {
    rows::segments(&json_lines::grid(text)?, file, options)
}

/// A table as text, before any cell is understood.
struct Grid {
    header: Row,
    rows: Vec<Row>,
    dialect: Dialect,
}

/// The cells of one line. It may have fewer than the header.
struct Row {
    line: u64,
    cells: csv::StringRecord,
}

/// What the kind of file says about its cells.
#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Json,
    /// Spreadsheets separate by semicolons where the comma is the decimal mark.
    Semicolons,
    OtherSeparator,
}

impl Grid {
    /// A cell's text as it was before it was written to the file.
    fn text<'a>(&self, row: &'a Row, column: usize) -> &'a str {
        let cell = row.cells.get(column).unwrap_or("");
        match self.dialect {
            Dialect::Json => cell,
            _ => crate::spreadsheet_text::unguard(cell),
        }
    }
}

#[cfg(test)]
mod tests;
