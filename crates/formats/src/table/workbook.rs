//! Spreadsheets: Excel's xlsx and xls, and OpenDocument's ods.

use std::io::Cursor;

use calamine::{Data, Reader, SheetVisible};

use super::{Dialect, Grid, HEADER_LINES, Options, Row, columns, glossary};
use crate::archive::broken;
use crate::read::Output;
use crate::{Problem, ReadError};

struct Sheet {
    name: String,
    rows: Vec<Row>,
    /// The index of the likeliest header, and how many of its names are known.
    header: (usize, usize),
}

/// Reads every visible sheet that holds segments, or the one that the user named.
pub(crate) fn read_workbook(bytes: &[u8], out: &mut Output) -> Result<(), ReadError> {
    let options = out.options.table;
    let sheets = sheets(bytes, options)?;
    let most_known = sheets
        .iter()
        .map(|it| it.header.1)
        .max()
        .ok_or(Problem::Empty)?;
    let is_alone = sheets.len() == 1;
    let (mut has_read, mut first_error) = (false, None);
    for Sheet {
        name,
        mut rows,
        header,
    } in sheets
    {
        let is_narrow = rows.iter().all(|it| it.cells.len() <= 2);
        let read = if is_narrow && most_known < 2 && glossary::is_glossary(&rows, options) {
            Ok(glossary::segments(&rows, &out.file))
        } else if 2 * header.1 > most_known || most_known == 0 {
            let mut rows = rows.drain(header.0..);
            let header = rows.next().ok_or(Problem::Empty)?;
            let rows = rows.filter(|it| it.cells != header.cells).collect();
            // Exclusions are known by their file and line, which two sheets must not share.
            let file = if is_alone {
                out.file.clone()
            } else {
                format!("{} ({name})", out.file).into()
            };
            super::segments(
                Grid {
                    header,
                    rows,
                    dialect: Dialect::Typed,
                },
                &file,
                options,
            )
        } else {
            out.note(format!(
                "sheet {name:?} is not a segment table, and was passed over"
            ));
            continue;
        };
        match read {
            Ok(segments) => {
                has_read = true;
                out.add_rows(segments)?;
            }
            Err(cause) if is_alone => return Err(cause),
            Err(cause)
                if matches!(&cause.problem, Problem::MissingColumns { wanted, .. } if wanted.len() > 1 || most_known == 0)
                    || cause.problem == Problem::Empty =>
            {
                out.note(format!(
                    "sheet {name:?} is not a segment table, and was passed over"
                ));
                first_error.get_or_insert(cause);
            }
            Err(cause) => {
                return Err(Problem::InSheet {
                    sheet: name,
                    cause: cause.into(),
                }
                .into());
            }
        }
    }
    first_error.filter(|_| !has_read).map_or(Ok(()), Err)
}

fn sheets(bytes: &[u8], options: &Options) -> Result<Vec<Sheet>, Problem> {
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(broken)?;
    let is_chosen = |sheet: &&calamine::Sheet| match &options.sheet {
        Some(wanted) => sheet.name.to_lowercase() == wanted.to_lowercase(),
        None => {
            sheet.visible == SheetVisible::Visible && sheet.typ == calamine::SheetType::WorkSheet
        }
    };
    let chosen = workbook.sheets_metadata().iter().filter(is_chosen);
    let names: Vec<_> = chosen.map(|it| it.name.clone()).collect();
    if let (Some(wanted), []) = (&options.sheet, &names[..]) {
        let (wanted, found) = (wanted.clone(), workbook.sheet_names().join(", "));
        return Err(Problem::NoSuchSheet { wanted, found });
    }
    let mut sheets = Vec::new();
    for name in names {
        let range = workbook.worksheet_range(&name).map_err(broken)?;
        let first_line = range.start().map_or(1, |(row, _)| u64::from(row) + 1);
        let row = |(line, cells): (u64, &[Data])| {
            let is_blank = |it: &Data| {
                matches!(it, Data::Empty) || matches!(it, Data::String(it) if it.trim().is_empty())
            };
            (!cells.iter().all(is_blank)).then(|| Row {
                line,
                cells: cells.iter().map(text).collect(),
            })
        };
        let rows: Vec<_> = (first_line..).zip(range.rows()).filter_map(row).collect();
        let known = rows
            .iter()
            .take(HEADER_LINES)
            .map(|it| columns::count_headers(&it.cells, options));
        if let Some(header) = known
            .enumerate()
            .min_by_key(|&(_, known)| std::cmp::Reverse(known))
        {
            sheets.push(Sheet { name, rows, header });
        }
    }
    Ok(sheets)
}

/// A cell as it would be typed.
fn text(cell: &Data) -> String {
    match cell {
        // A time of day with no date is how most people enter a duration.
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 2.0 => {
            clock(time.as_f64() * 86_400.0)
        }
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
        Data::DurationIso(duration) => duration.trim_start_matches("PT").to_lowercase(),
        other => other.to_string(),
    }
}

fn clock(seconds: f64) -> String {
    let milliseconds = (seconds * 1000.0).round() as u64;
    let (minutes, rest) = (milliseconds / 60_000, milliseconds % 60_000);
    format!(
        "{}:{:02}:{:02}.{:03}",
        minutes / 60,
        minutes % 60,
        rest / 1000,
        rest % 1000
    )
}

#[cfg(test)]
mod tests {
    use rust_xlsxwriter::{Format, Workbook};

    use crate::testing::{read, zip};

    #[test]
    fn excel_keeps_a_duration_as_a_share_of_a_day() {
        let mut workbook = Workbook::new();
        workbook
            .add_worksheet()
            .write(0, 0, "Notes for the team")
            .unwrap();
        for shown_as in ["[h]:mm:ss.0", "mm:ss"] {
            let sheet = workbook.add_worksheet();
            sheet
                .write(0, 1, "Pilot")
                .unwrap()
                .write_row(2, 1, [" Segment", "TIME"])
                .unwrap();
            let format = Format::new().set_num_format(shown_as);
            sheet
                .write(4, 1, 7)
                .unwrap()
                .write_with_format(4, 2, 83.4 / 86_400.0, &format)
                .unwrap();
        }
        let rows = read("a.xlsx", workbook.save_to_buffer().unwrap());
        let found: Vec<_> = rows
            .into_iter()
            .map(|it| (it.segment, it.seconds, it.origin.line))
            .collect();
        assert_eq!(found, vec![(Some("7".into()), Some(83.4), 5); 2]);
    }

    #[test]
    fn open_document_keeps_it_as_a_period() {
        let content = r#"<office:document-content><office:body><office:spreadsheet><table:table table:name="A">
<table:table-row><table:table-cell office:value-type="string"><text:p>time</text:p></table:table-cell></table:table-row>
<table:table-row><table:table-cell office:value-type="time" office:time-value="PT00H01M23.4S"/></table:table-row>
</table:table></office:spreadsheet></office:body></office:document-content>"#;
        let manifest = ("META-INF/manifest.xml", "<manifest:manifest/>");
        let file = zip(&[
            ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
            manifest,
            ("content.xml", content),
        ]);
        assert_eq!(read("a.ods", file)[0].seconds, Some(83.4));
    }
}
