//! CSV, TSV and JSON Lines.

use std::io::{self, Write};

use super::spool::{Cell, Rows};
use crate::spreadsheet_text::guard;

pub(super) fn write_delimited(mut rows: Rows, separator: u8, out: impl Write) -> io::Result<()> {
    // `csv` would hide the kind of an I/O error, by which callers know a closed pipe.
    let io_error = |error: csv::Error| match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => io::Error::other(error),
    };
    let mut writer = csv::WriterBuilder::new()
        .delimiter(separator)
        .from_writer(out);
    let header = rows.columns.iter().map(|name| guard(name).into_owned());
    writer.write_record(header).map_err(io_error)?;
    let mut digits = Vec::new();
    rows.each(|row| {
        for cell in row {
            match cell {
                Some(Cell::Text(text)) => writer.write_field(&*guard(text)),
                Some(Cell::Number(number)) => {
                    digits.clear();
                    write_number(*number, &mut digits)?;
                    writer.write_field(&digits)
                }
                None => writer.write_field(""),
            }
            .map_err(io_error)?;
        }
        writer.write_record(None::<&str>).map_err(io_error)
    })?;
    writer.flush()
}

pub(super) fn write_json_lines(mut rows: Rows, mut out: impl Write) -> io::Result<()> {
    let key = |(index, name): (usize, &&str)| {
        let opening = if index == 0 { '{' } else { ',' };
        format!("{opening}{}:", serde_json::Value::from(*name))
    };
    let keys: Vec<_> = rows.columns.iter().enumerate().map(key).collect();
    let mut line = Vec::new();
    rows.each(|row| {
        line.clear();
        for (key, cell) in keys.iter().zip(row) {
            line.extend_from_slice(key.as_bytes());
            match cell {
                Some(Cell::Text(text)) => serde_json::to_writer(&mut line, text)?,
                Some(Cell::Number(number)) => write_number(*number, &mut line)?,
                None => line.extend_from_slice(b"null"),
            }
        }
        line.extend_from_slice(b"}\n");
        out.write_all(&line)
    })?;
    out.flush()
}

/// Writes a count without a decimal point, and any number without an exponent.
fn write_number(number: f64, out: &mut Vec<u8>) -> io::Result<()> {
    match number as u32 {
        // Most numbers are counts, and an integer is written several times as fast.
        count if f64::from(count) == number => Ok(serde_json::to_writer(out, &count)?),
        _ => write!(out, "{number}"),
    }
}
