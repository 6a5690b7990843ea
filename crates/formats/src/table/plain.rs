//! Any table as its header and its cells, for tables whose rows are not segments.

use std::io::BufRead;
use std::sync::OnceLock;

use itertools::Itertools;

use super::numbers::NotRead;
use super::rows::likeliest_mark;
use super::{
    Columnar, DecimalMark, Grid, Headers, Options, Role, Row, delimited, json_lines,
    judgement_logs, numbers, workbook,
};
use crate::decode::{as_text, unpack};
use crate::{Encoding, Format, MAX_FILE_BYTES, Problem, ReadError};

/// A table whose cells are still text.
pub struct PlainTable {
    /// The lines above the header.
    title: Vec<Row>,
    grid: Grid,
    /// Each column's decimal mark, once a number of it is asked for.
    marks: Vec<OnceLock<Option<DecimalMark>>>,
    notes: Vec<String>,
}

impl PlainTable {
    /// Reads CSV, TSV, JSON Lines, Parquet, Arrow or a workbook, gzipped or not.
    ///
    /// The header is the line with the most of `headers`. Of a workbook, the visible sheet with the
    /// most of them is read, unless `sheet` names another.
    pub fn read(
        input: impl BufRead,
        name: &str,
        headers: &[&str],
        encoding: Option<&'static Encoding>,
        sheet: Option<&str>,
    ) -> Result<Self, ReadError> {
        let mut all = Self::read_all(input, name, headers, encoding, sheet)?.into_iter();
        let (read, mut table) = all.next().ok_or(Problem::Empty)?;
        let unread = all.map(|(name, _)| format!("{name:?}")).join(", ");
        if !unread.is_empty() {
            let note = format!("sheet {read:?} was read, and not {unread}");
            table.notes.push(note);
        }
        Ok(table)
    }

    /// As [`Self::read`], but with all visible sheets and their names, the likeliest first.
    pub fn read_all(
        input: impl BufRead,
        name: &str,
        headers: &[&str],
        encoding: Option<&'static Encoding>,
        sheet: Option<&str>,
    ) -> Result<Vec<(String, Self)>, ReadError> {
        let alone = |grid| vec![(String::new(), Self::new(Vec::new(), grid))];
        // Only the names matter to the search for the header.
        let columns = headers.iter().map(|&it| (Role::Source, it.to_owned()));
        let options = Options {
            columns: columns.collect(),
            sheet: sheet.map(str::to_owned),
            ..Options::default()
        };
        let bytes = unpack(input, MAX_FILE_BYTES)?;
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0") {
            let grids = workbook::grids(&bytes, &options)?.into_iter();
            let named = |(name, title, grid)| (name, Self::new(title, grid));
            return Ok(grids.map(named).collect());
        }
        if super::is_columnar(&bytes) {
            return Columnar::in_memory(bytes)?.grid().map(alone);
        }
        let text = as_text(&bytes, encoding)?;
        if json_lines::is_json_lines(&text, Format::of_name(name)) {
            return json_lines::grid(&text).map(alone);
        }
        if let Some(grid) = judgement_logs::headerless(&text)? {
            return Ok(alone(grid));
        }
        let (title, grid) = delimited::titled_grid(&text, &options)?;
        Ok(vec![(String::new(), Self::new(title, grid))])
    }

    fn new(title: Vec<Row>, mut grid: Grid) -> Self {
        let notes = judgement_logs::keep_appraise_scores(&mut grid);
        let marks = vec![OnceLock::new(); grid.header.cells.len()];
        Self {
            title,
            grid,
            marks,
            notes,
        }
    }

    /// What the file holds and the table does not.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The names of the columns.
    pub fn header(&self) -> impl Iterator<Item = &str> {
        self.grid.header.cells.iter()
    }

    /// Every line that is not blank, with its number, and the place of the header among them.
    pub fn lines(&self) -> (Vec<(u64, Vec<&str>)>, usize) {
        let rows = (self.title.iter().chain([&self.grid.header])).chain(&self.grid.rows);
        let lines = rows.map(|row| {
            let cells = (0..row.cells.len()).map(|column| self.grid.text(row, column));
            (row.line, cells.collect())
        });
        (lines.collect(), self.title.len())
    }

    /// The columns with this header, or else with one that differs only in case and punctuation.
    pub fn columns_named(&self, name: &str) -> Vec<usize> {
        Headers::new(self.header(), |_| None).named(name, false)
    }

    /// The number of rows under the header.
    pub fn rows(&self) -> usize {
        self.grid.rows.len()
    }

    /// The line of the file that a row is on, from 1.
    pub fn line(&self, row: usize) -> u64 {
        self.grid.rows[row].line
    }

    /// A cell, which is empty where the row is short.
    pub fn text(&self, row: usize, column: usize) -> &str {
        self.grid.text(&self.grid.rows[row], column)
    }

    /// A cell's number, or `None` if it says that there is none. Anything else is given back.
    pub fn number(&self, row: usize, column: usize) -> Result<Option<f64>, &str> {
        let cell = self.text(row, column).trim();
        read_number(cell, self.mark(column)).map_err(|_| cell)
    }

    /// Each cell of a column as [`Self::number`] gives it, under `mark` if the user named one.
    /// It fails on a number that can be read in two ways.
    pub fn numbers(
        &self,
        column: usize,
        mark: Option<DecimalMark>,
    ) -> Result<Vec<Result<Option<f64>, &str>>, ReadError> {
        let mark = mark.or_else(|| self.mark(column));
        let read = |row| {
            let cell = self.text(row, column).trim();
            match read_number(cell, mark) {
                Err(NotRead::Ambiguous) => {
                    let (column, value) =
                        (self.grid.header.cells[column].to_owned(), cell.to_owned());
                    Err(Problem::AmbiguousNumber { column, value }.at(self.line(row)))
                }
                number => Ok(number.map_err(|_| cell)),
            }
        };
        (0..self.rows()).map(read).collect()
    }

    fn mark(&self, column: usize) -> Option<DecimalMark> {
        *self
            .marks
            .get(column)?
            .get_or_init(|| likeliest_mark(&self.grid, column, false))
    }
}

fn read_number(cell: &str, mark: Option<DecimalMark>) -> Result<Option<f64>, NotRead> {
    match numbers::is_missing(cell) {
        true => Ok(None),
        false => numbers::number(cell, mark).map(Some),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_has_one_decimal_mark() {
        let file = "a\tb\n1,250\t1,250\n0,5\t2,500\n";
        let table = PlainTable::read(file.as_bytes(), "a.tsv", &["a"], None, None).unwrap();
        assert_eq!(table.number(0, 0), Ok(Some(1.25)));
        let refusal = postedit_core::Explain::explain(&table.numbers(1, None).unwrap_err());
        let said = refusal.worded(postedit_core::Wording(|fix| Some(format!("{fix:?}"))));
        assert!(
            said.contains("decimal mark or a thousands separator"),
            "{said}"
        );
        assert!(said.contains(r#"Decimal, Set("comma")"#), "{said}");
        assert_eq!(
            table.numbers(1, Some(DecimalMark::Point)).unwrap()[0],
            Ok(Some(1250.0))
        );
    }

    #[test]
    fn the_header_is_found_by_the_callers_names() {
        let file = "Round two\n\nLeft;Right;Wins\nx;'=y;4,5\nx;z;n/a\nx;z;many\n";
        let table = PlainTable::read(file.as_bytes(), "a.csv", &["left", "wins"], None, None);
        let table = table.unwrap();
        assert_eq!(Vec::from_iter(table.header()), ["Left", "Right", "Wins"]);
        assert_eq!((table.line(0), table.text(0, 1)), (4, "=y"));
        assert_eq!(
            [0, 1, 2].map(|row| table.number(row, 2)),
            [Ok(Some(4.5)), Ok(None), Err("many")]
        );
    }
}
