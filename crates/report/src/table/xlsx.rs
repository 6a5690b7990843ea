//! A table on a sheet of a workbook.

use std::io;

use postedit_xlsx::{self as xlsx, Sheet};

use super::{Cell, Content, Rounding, Table};

/// Excel's limit for a cell is 32,767 UTF-16 units, and no unit takes less than a byte.
const CELL_BYTES: usize = 32_000;

/// By `tone as usize`.
const TINTS: [u32; 3] = [0xE6_F4_EC, 0xFB_F3_D9, 0xFB_DE_DB];

impl Table {
    /// Adds the table to a sheet. Numbers stay exact, and text that Excel would refuse is cut.
    pub fn write_xlsx(&self, sheet: &mut Sheet) -> io::Result<()> {
        let headings = Vec::from_iter(self.columns.iter().map(|column| column.heading.lines()));
        sheet.header(&Vec::from_iter(headings.iter().map(|it| fit_to_cell(it))))?;
        for (group, rows) in self.groups() {
            if !group.is_empty() {
                sheet.title(fit_to_cell(group))?;
            }
            (rows.iter()).try_for_each(|row| sheet.row(row.cells.iter().map(cell)))?;
        }
        Ok(())
    }
}

/// As much of a text as a cell takes.
pub(crate) fn fit_to_cell(text: &str) -> &str {
    &text[..text.floor_char_boundary(CELL_BYTES)]
}

fn cell(cell: &Cell) -> xlsx::Cell<'_> {
    let mut runs = match &cell.content {
        Content::Text(text) => vec![(text.as_str(), false)],
        Content::Marked(runs) => Vec::from_iter(runs.iter().map(|run| (run.0.as_str(), run.1))),
        &Content::Number(number, rounding) if number.is_finite() => {
            let format = match rounding {
                Rounding::Places(0) => "0".into(),
                Rounding::Places(places) => format!("0.{}", "0".repeat(places)),
                Rounding::Change => "+0%;-0%;0%".into(),
                Rounding::PValue => "0.000".into(),
            };
            return xlsx::Cell::Formatted(number, format);
        }
        Content::Number(..) | Content::Missing => return xlsx::Cell::Empty,
    };
    if !cell.detail.is_empty() {
        runs.extend([("\n", false), (&cell.detail, false)]);
    }
    let mut room = CELL_BYTES;
    for (text, _) in &mut runs {
        let end = text.floor_char_boundary(room);
        room = room.saturating_sub(text.len());
        *text = &text[..end];
    }
    xlsx::Cell::Runs(runs, cell.tone.map(|tone| TINTS[tone as usize]))
}
