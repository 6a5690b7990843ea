//! A workbook that is ready to send. Text is stored as text, so no cell is ever a formula.

use std::io::{self, Write};

use rust_xlsxwriter::{Color, Format, FormatAlign, Workbook, XlsxError};

use super::spool::{Cell, Rows};

/// Excel's limits.
const MAX_ROWS: usize = 1_048_575;
const MAX_CHARACTERS: usize = 32_767;

/// The width in characters at which a column's text wraps.
const WIDEST: usize = 55;

pub(super) fn write(mut rows: Rows, mut out: impl Write) -> io::Result<()> {
    let refusal = |what: String| {
        io::Error::other(format!(
            "{what}, which is more than Excel takes; write csv or jsonl"
        ))
    };
    if rows.count > MAX_ROWS {
        return Err(refusal(format!("there are {} rows", rows.count)));
    }
    let failed = |error: XlsxError| io::Error::other(error);
    let top = Format::new().set_align(FormatAlign::Top);
    // The text format keeps a cell from turning into a formula when someone edits it.
    let text_format = top.clone().set_text_wrap().set_num_format("@");
    let fraction = top.clone().set_num_format("0.0##");
    let header = Format::new()
        .set_bold()
        .set_background_color(Color::RGB(0xE3_E8_EF));

    let mut workbook = Workbook::new();
    // Without a fixed date, the same rows would not give the same bytes.
    let date = rust_xlsxwriter::ExcelDateTime::from_ymd(2000, 1, 1).map_err(failed)?;
    workbook.set_properties(&rust_xlsxwriter::DocProperties::new().set_creation_datetime(&date));
    let sheet = workbook
        .add_worksheet()
        .set_name("Segments")
        .map_err(failed)?;
    let mut widths = Vec::new();
    for (column, name) in (0..).zip(&rows.columns) {
        sheet
            .write_string_with_format(0, column, *name, &header)
            .map_err(failed)?;
        // A header leaves room for its filter button.
        widths.push((name.chars().count() + 3, false));
    }
    let mut line = 0;
    rows.each(|row| {
        line += 1;
        for ((column, cell), (width, is_used)) in (0..).zip(row).zip(&mut widths) {
            *is_used |= cell.is_some();
            match *cell {
                Some(Cell::Text(text)) if text.encode_utf16().count() > MAX_CHARACTERS => {
                    return Err(refusal(format!(
                        "row {line} has a text of over {MAX_CHARACTERS} characters"
                    )));
                }
                Some(Cell::Text(text)) => {
                    *width = text.chars().count().max(*width);
                    sheet.write_string_with_format(line, column, text, &text_format)
                }
                Some(Cell::Number(number)) => {
                    let format = if number.fract() == 0.0 {
                        &top
                    } else {
                        &fraction
                    };
                    sheet.write_number_with_format(line, column, number, format)
                }
                None => continue,
            }
            .map_err(failed)?;
        }
        Ok(())
    })?;
    for (column, &(width, is_used)) in (0..).zip(&widths) {
        sheet
            .set_column_width(column, (width + 1).min(WIDEST) as f64)
            .map_err(failed)?;
        if !is_used {
            sheet.set_column_hidden(column).map_err(failed)?;
        }
    }
    let last_column = widths.len().saturating_sub(1) as u16;
    sheet.set_freeze_panes(1, 0).map_err(failed)?;
    sheet.autofilter(0, 0, line, last_column).map_err(failed)?;
    out.write_all(&workbook.save_to_buffer().map_err(failed)?)?;
    out.flush()
}
