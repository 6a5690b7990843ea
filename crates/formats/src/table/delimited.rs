//! Cuts CSV and TSV into cells, whatever the separator and whatever stands above the header.

use std::borrow::Cow;

use super::{Dialect, Grid, HEADER_LINES, Options, Row, columns, glossary};
use crate::decode::Lines;
use crate::{Problem, ReadError};

const SEPARATORS: [u8; 4] = *b",\t;|";

pub(super) fn grid(text: &str, options: &Options) -> Result<Grid, ReadError> {
    let (_, start, separator) = find_header(text, options).ok_or(Problem::Empty)?;
    grid_at(text, (start, separator), None, &mut Style::default())
}

/// The lines above the header, and the table.
pub(super) fn titled_grid(text: &str, options: &Options) -> Result<(Vec<Row>, Grid), ReadError> {
    let (_, start, separator) = find_header(text, options).ok_or(Problem::Empty)?;
    let title = rows(&text[..start], (0, separator), true)?;
    Ok((
        title,
        grid_at(text, (start, separator), None, &mut Style::default())?,
    ))
}

/// The lines from an offset on that are not blank.
fn rows(text: &str, (start, separator): (usize, u8), quoting: bool) -> Result<Vec<Row>, ReadError> {
    let (mut lines, table, mut rows) = (Lines::new(text), &text[start..], Vec::new());
    for record in reader(table, separator, quoting).into_records() {
        let cells = record.map_err(|error| Problem::Unreadable(error.to_string()))?;
        // A record's position is where the one before it ended, ahead of any empty lines.
        let after_last = cells.position().map_or(0, |it| it.byte() as usize);
        let rest = table[after_last..].trim_start_matches(['\r', '\n']);
        let line = lines.at(text.len() - rest.len());
        if !is_blank(cells.iter()) {
            rows.push(Row { line, cells });
        }
    }
    Ok(rows)
}

/// How a table's cells are set off. A later piece of a file goes by what the earlier ones showed.
#[derive(Default)]
pub(super) struct Style {
    /// Whether a quotation mark is just text.
    pub(super) is_unquoted: bool,
    /// Whether a space follows each separator.
    pub(super) is_spaced: bool,
}

/// The table from an offset on. A later piece of a file comes with the header of the first.
pub(super) fn grid_at(
    text: &str,
    (start, separator): (usize, u8),
    header: Option<&Row>,
    style: &mut Style,
) -> Result<Grid, ReadError> {
    if header.is_none() {
        style.is_spaced = is_spaced(&text[start..], separator);
    }
    let text = &match style.is_spaced {
        true => Cow::Owned([&text[..start], &unspaced(&text[start..], separator)].concat()),
        false => Cow::Borrowed(text),
    };
    let table = &text[start..];
    style.is_unquoted |= match first_open_quote(table.as_bytes(), separator) {
        None => false,
        // Many programs write tabs with no quoting at all, so there a mark is just text.
        Some(_) if separator == b'\t' => true,
        Some(offset) => return Err(Problem::OpenQuote.at(Lines::new(text).at(start + offset))),
    };
    let mut rows = rows(text, (start, separator), !style.is_unquoted)?.into_iter();
    let header = header.cloned().or_else(|| rows.next());
    let header = header.ok_or(Problem::Empty)?;
    // Tables that were pasted together repeat their header.
    let rows: Vec<_> = rows.filter(|row| row.cells != header.cells).collect();
    check_lengths(&header, &rows, text.ends_with(['\n', '\r']))?;
    let dialect = match separator {
        b';' => Dialect::Semicolons,
        _ => Dialect::OtherSeparator,
    };
    Ok(Grid {
        header,
        rows,
        dialect,
    })
}

/// Whether the header is written as `a, b, c`, and the row below it likewise.
fn is_spaced(table: &str, separator: u8) -> bool {
    let separator = char::from(separator);
    let mut lines = table.split(['\r', '\n']).filter(|it| !it.trim().is_empty());
    let header = lines.next().unwrap_or_default();
    let mut later_cells = header.split(separator).skip(1);
    header.contains(separator)
        && later_cells.all(|it| it.is_empty() || it.starts_with(' '))
        && lines
            .next()
            .is_some_and(|it| it.contains(&format!("{separator} ")))
}

/// The table without the space after each separator, and without any before an opening quotation mark.
fn unspaced(table: &str, separator: u8) -> String {
    let separator = char::from(separator);
    let (mut plain, mut rest) = (String::with_capacity(table.len()), table);
    while !rest.is_empty() {
        let mut end = 0;
        // A mark that is written twice closes the cell and opens it again.
        while rest[end..].starts_with('"') {
            end = rest[end + 1..]
                .find('"')
                .map_or(rest.len(), |it| end + it + 2);
        }
        let edge = rest[end..].find([separator, '\r', '\n']);
        let cell;
        (cell, rest) = rest.split_at(edge.map_or(rest.len(), |it| end + it + 1));
        plain.push_str(cell);
        if cell.ends_with(separator) {
            rest = match rest.trim_start_matches(' ') {
                quoted if quoted.starts_with('"') => quoted,
                _ => rest.strip_prefix(' ').unwrap_or(rest),
            };
        }
    }
    plain
}

/// How many known column names the likeliest header has.
pub(super) fn known_headers(text: &str, options: &Options) -> usize {
    find_header(text, options).map_or(0, |(known, ..)| known)
}

/// The rows, under the first separator that makes a glossary of them.
pub(super) fn glossary_rows(text: &str, options: &Options) -> Option<Vec<Row>> {
    b"\t;,".iter().find_map(|&separator| {
        let quoting = first_open_quote(text.as_bytes(), separator).is_none();
        let records = reader(text, separator, quoting).into_records().flatten();
        let row = |cells: csv::StringRecord| Row {
            line: cells.position().map_or(1, |it| it.line()),
            cells,
        };
        let rows: Vec<_> = records.filter(|it| !is_blank(it.iter())).map(row).collect();
        glossary::is_glossary(&rows, options).then_some(rows)
    })
}

/// The cells of the first line under each separator.
pub(super) fn first_records(text: &str) -> impl Iterator<Item = (u8, csv::StringRecord)> {
    let first = |separator| {
        let record = reader(text, separator, true).into_records().next()?;
        Some((separator, record.ok()?))
    };
    SEPARATORS.into_iter().filter_map(first)
}

fn reader(text: &str, separator: u8, quoting: bool) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .quoting(quoting)
        .from_reader(text.as_bytes())
}

fn is_blank<'a>(mut cells: impl Iterator<Item = &'a str>) -> bool {
    cells.all(|cell| cell.trim().is_empty())
}

/// The most known column names in a line, with its offset and the separator that gives them.
///
/// Where none is known it is the first line of a regular table, or else the first of all.
pub(super) fn find_header(text: &str, options: &Options) -> Option<(usize, usize, u8)> {
    let (mut best, count_headers) = (None, columns::header_counter(options));
    for separator in SEPARATORS {
        let records = reader(text, separator, true).into_records().flatten();
        let filled = records.filter(|cells| !is_blank(cells.iter()));
        let lines = Vec::from_iter(filled.take(HEADER_LINES));
        let regular = super::titles::under_title(&Vec::from_iter(&lines));
        for (index, cells) in lines.iter().enumerate() {
            let known = count_headers(cells);
            let merit = (
                known,
                known == 0 && regular == Some(index),
                std::cmp::Reverse(index),
                cells.len(),
            );
            if best.as_ref().is_none_or(|(most, _)| merit > *most) {
                best = Some((merit, (cells.position()?.byte() as usize, separator)));
            }
        }
    }
    best.map(|((known, ..), (start, separator))| (known, start, separator))
}

/// Where a cell first opens with a quotation mark and fails to end with one.
///
/// The `csv` crate would read on to the next mark, and so silently swallow rows.
pub(super) fn first_open_quote(table: &[u8], separator: u8) -> Option<usize> {
    let is_edge = |byte: &u8| [separator, b'\n', b'\r'].contains(byte);
    let mut quotes = memchr::memchr_iter(b'"', table);
    while let Some(open) = quotes.next() {
        if !table[..open].last().is_none_or(is_edge) {
            continue;
        }
        loop {
            let Some(close) = quotes.next() else {
                return Some(open);
            };
            let mut after = table[close + 1..].iter();
            match table.get(close + 1) {
                Some(b'"') => _ = quotes.next(),
                _ if after.find(|&&byte| byte != b' ').is_none_or(is_edge) => break,
                _ => return Some(open),
            }
        }
    }
    None
}

/// A short row is a row whose last cells are empty, unless the file breaks off in it.
fn check_lengths(header: &Row, rows: &[Row], ends_in_line_break: bool) -> Result<(), ReadError> {
    let expected = header.cells.len();
    let is_long = |row: &&Row| !is_blank(row.cells.iter().skip(expected));
    if let Some(row) = rows.iter().find(is_long) {
        let found = row.cells.len();
        return Err(Problem::TooManyCells { found, expected }.at(row.line));
    }
    let is_short = |row: &Row| row.cells.len() < expected;
    match rows.split_last() {
        Some((last, before))
            if !ends_in_line_break && is_short(last) && !before.iter().any(is_short) =>
        {
            let found = last.cells.len();
            Err(Problem::CutRow { found, expected }.at(last.line))
        }
        _ => Ok(()),
    }
}
