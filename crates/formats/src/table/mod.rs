//! The segment table, as CSV, TSV, JSON Lines, Parquet, Arrow or a spreadsheet.

mod cells;
#[cfg_attr(target_family = "wasm", path = "no_columnar.rs")]
mod columnar;
mod columns;
mod delimited;
mod glossary;
mod guess;
mod json_array;
mod json_lines;
mod judgement_logs;
mod languages;
mod merged;
mod misnamed;
mod numbers;
mod pieces;
mod plain;
mod rivals;
mod rows;
mod times;
mod titles;
mod tool_logs;
mod totals;
mod unread;
mod workbook;

use std::sync::Arc;

use postedit_core::Segment;

pub(crate) use cells::{set_field, set_role};
pub(crate) use columnar::Columnar;
pub use columns::{Role, UnknownRole};
pub(crate) use guess::{ColumnRole, Headers, Unclear};
pub(crate) use json_array::{is_json_array, json_array_as_lines};
pub(crate) use json_lines::is_json_lines;
pub use languages::named_language;
pub use numbers::{DecimalMark, TimeUnit};
pub(crate) use pieces::Pieces;
pub use plain::PlainTable;
pub use titles::is_label;
pub use tool_logs::is_tool_log;
pub(crate) use tool_logs::timestamp;
pub(crate) use workbook::read_workbook;

use crate::ReadError;

/// The most columns that a table may have. DivEMT's, the widest known, has 64.
const MAX_COLUMNS: usize = 2000;

/// How many lines are searched for the header.
const HEADER_LINES: usize = 50;

/// What the user says about a table, and what the command needs of it.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Headers for roles, ahead of the usual names. An empty one says that no column has the role.
    pub columns: Vec<(Role, String)>,
    /// The unit of the times, ahead of what their header says.
    pub time_unit: Option<TimeUnit>,
    /// The decimal mark, for a file whose numbers do not show it.
    pub decimal_mark: Option<DecimalMark>,
    /// Of each of these sets of roles the table must have one.
    pub required: Vec<&'static [Role]>,
    /// Whether a translator's own record will do in place of those: one that says where each
    /// translation came from, or that has the MT and its post-edit but no conditions.
    pub takes_own_work: bool,
    /// The sheet to read of a workbook, in place of all that hold segments.
    pub sheet: Option<String>,
    /// Whether to keep the columns that have no role.
    pub keep_other_columns: bool,
    /// Whether times and counts are of no use, so that a long table can be read a piece at a time.
    pub only_texts: bool,
    /// Whether a long table is to be read a piece at a time, and refused if it has text or its pieces are read in different ways.
    pub only_figures: bool,
    /// Whether times, people and conditions are written out again, and so must not be in doubt.
    pub rewrites_work: bool,
}

impl Options {
    /// Whether the command's result rests on the times.
    fn uses_times(&self) -> bool {
        self.required.iter().any(|it| it.contains(&Role::Seconds))
    }

    /// The header that the user named for a role.
    fn chosen(&self, role: Role) -> Option<&str> {
        let (_, header) = self.columns.iter().find(|(own, _)| *own == role)?;
        Some(header)
    }

    /// Whether the user has said which column has this role.
    fn names(&self, role: Role) -> bool {
        self.chosen(role).is_some()
    }
}

/// Reads a table with any usual separator, finding its header by the column names.
pub fn read_delimited(
    whole: impl AsRef<str>,
    file: &Arc<str>,
    options: &Options,
) -> Result<Vec<Segment>, ReadError> {
    let text = whole.as_ref();
    if delimited::known_headers(text, options) < 2
        && let Some(rows) = delimited::glossary_rows(text, options)
    {
        return Ok(glossary::segments(&rows, file));
    }
    let grid = delimited::grid(text, options)?;
    // Or the table would be in memory three times.
    drop(whole);
    segments(grid, file, options)
}

/// Reads a table with one JSON object per line.
pub(crate) fn read_json_lines(
    text: &str,
    file: &Arc<str>,
    options: &Options,
) -> Result<Vec<Segment>, ReadError> {
    let grid = json_lines::grid(text)?;
    match glossary::names_languages(&grid.header, options) {
        true => Ok(glossary::of_grid(grid, file)),
        false => segments(grid, file, options),
    }
}

/// Whether plain text is a table after all: tabs between terms, or a header of ours.
pub(crate) fn is_table(text: &str, options: &Options) -> bool {
    let is_filled = |line: &&str| !line.trim().is_empty();
    text.lines()
        .filter(is_filled)
        .all(|it| it.trim().contains('\t'))
        || delimited::known_headers(text, options) >= 2
}

fn segments(grid: Grid, file: &Arc<str>, options: &Options) -> Result<Vec<Segment>, ReadError> {
    match tool_logs::Tool::of(&grid.header) {
        Some(tool) => tool.segments(grid, file, options),
        None => rows::segments(&grid, file, options),
    }
}

/// A table as text, before any cell is understood.
struct Grid {
    header: Row,
    rows: Vec<Row>,
    dialect: Dialect,
}

/// The cells of one line. It may have fewer than the header.
#[derive(Clone)]
struct Row {
    line: u64,
    cells: csv::StringRecord,
}

/// What the kind of file says about its cells.
#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    /// JSON or a workbook, whose numbers are numbers and whose text is text.
    Typed,
    /// Spreadsheets separate by semicolons where the comma is the decimal mark.
    Semicolons,
    OtherSeparator,
}

impl Row {
    fn new(line: u64, cells: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let cells = cells.into_iter().collect();
        Self { line, cells }
    }

    /// The same row with another text in one column.
    fn with_cell(&self, column: Option<usize>, text: &str) -> Self {
        let cell = |(index, own)| if Some(index) == column { text } else { own };
        Self::new(self.line, self.cells.iter().enumerate().map(cell))
    }
}

impl Grid {
    /// A cell's text as it was before it was written to the file.
    fn text<'a>(&self, row: &'a Row, column: usize) -> &'a str {
        let cell = row.cells.get(column).unwrap_or("");
        match self.dialect {
            Dialect::Typed => cell,
            _ => crate::spreadsheet_text::unguard(cell),
        }
    }
}

#[cfg(test)]
mod tests;

/// Whether a file that starts so is Parquet or Arrow.
pub(crate) fn is_columnar(head: &[u8]) -> bool {
    head.starts_with(b"PAR1\x15") || head.starts_with(b"ARROW1\0")
}
