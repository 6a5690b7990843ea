//! A workbook that is ready to send.

use std::io::{self, Write};

use postedit_xlsx::{self as xlsx, Workbook};

use super::spool::{Cell, Rows};

/// Excel's limits.
const MAX_ROWS: usize = 1_048_575;
const MAX_CHARACTERS: usize = 32_767;

pub(super) fn write(mut rows: Rows, mut out: impl Write) -> io::Result<()> {
    let refusal = |what: String| {
        io::Error::other(format!(
            "{what}, which is more than Excel takes; write csv or jsonl"
        ))
    };
    if rows.count > MAX_ROWS {
        return Err(refusal(format!("there are {} rows", rows.count)));
    }
    let mut workbook = Workbook::default();
    workbook.add_sheet("Segments", |sheet| {
        sheet.header(&rows.columns)?;
        let mut line = 0;
        rows.each(|row| {
            line += 1;
            if row.iter().flatten().any(is_too_long) {
                return Err(refusal(format!(
                    "row {line} has a text of over {MAX_CHARACTERS} characters"
                )));
            }
            sheet.row(row.iter().map(|cell| match *cell {
                Some(Cell::Text(text)) => xlsx::Cell::Text(text),
                Some(Cell::Number(number)) => xlsx::Cell::Number(number),
                None => xlsx::Cell::Empty,
            }))
        })?;
        sheet.hide_empty_columns()?;
        sheet.add_filters()
    })?;
    out.write_all(&workbook.into_bytes()?)?;
    out.flush()
}

fn is_too_long(cell: &Cell) -> bool {
    matches!(cell, Cell::Text(text) if text.encode_utf16().count() > MAX_CHARACTERS)
}
