//! The only writer of Excel workbooks. Text is stored as text, so no cell is ever a formula.
//!
//! It takes borrowed cells, a row at a time, so that it serves a million rows of data as well as a
//! report's table.

use std::io;

use rust_xlsxwriter::{
    Color, DocProperties, ExcelDateTime, Format, FormatAlign, FormatUnderline, Worksheet, XlsxError,
};

/// The width in characters at which a column's text wraps.
const MAX_WIDTH: usize = 55;

/// What a cell holds.
pub enum Cell<'a> {
    /// Nothing.
    Empty,
    /// Text, which may be the user's.
    Text(&'a str),
    /// Runs of text that are marked in red or not, on an optional RGB background.
    Runs(Vec<(&'a str, bool)>, Option<u32>),
    /// A number, shown with up to three decimals.
    Number(f64),
    /// A number and its format in Excel's notation, such as `0.00`.
    Formatted(f64, String),
}

/// A workbook in memory.
#[derive(Default)]
pub struct Workbook(rust_xlsxwriter::Workbook);

/// A sheet, which is filled from the top.
pub struct Sheet<'a> {
    sheet: &'a mut Worksheet,
    next_row: u32,
    /// Each column's width in characters, and whether it has any value.
    columns: Vec<(usize, bool)>,
    integer: Format,
    fraction: Format,
    text: Format,
}

fn failed(error: XlsxError) -> io::Error {
    io::Error::other(error)
}

impl Workbook {
    /// Adds a sheet, which `fill` fills. Its columns then take the width of their cells.
    pub fn add_sheet(
        &mut self,
        name: &str,
        fill: impl FnOnce(&mut Sheet) -> io::Result<()>,
    ) -> io::Result<()> {
        let top = Format::new().set_align(FormatAlign::Top);
        let mut sheet = Sheet {
            sheet: self.0.add_worksheet().set_name(name).map_err(failed)?,
            next_row: 0,
            columns: Vec::new(),
            fraction: top.clone().set_num_format("0.0##"),
            // The text format keeps a cell from turning into a formula when someone edits it.
            text: top.clone().set_text_wrap().set_num_format("@"),
            integer: top,
        };
        fill(&mut sheet)?;
        for (column, (width, _)) in (0..).zip(sheet.columns) {
            let width = (width + 1).min(MAX_WIDTH) as f64;
            (sheet.sheet.set_column_width(column, width)).map_err(failed)?;
        }
        Ok(())
    }

    /// The file. The same cells give the same bytes, because its date is fixed.
    pub fn into_bytes(mut self) -> io::Result<Vec<u8>> {
        let date = ExcelDateTime::from_ymd(2000, 1, 1).map_err(failed)?;
        let properties = DocProperties::new().set_creation_datetime(&date);
        (self.0.set_properties(&properties).save_to_buffer()).map_err(failed)
    }
}

impl Sheet<'_> {
    /// Adds a bold line of prose.
    pub fn title(&mut self, text: &str) -> io::Result<()> {
        self.strings(&[text], &Format::new().set_bold())
    }

    /// Adds a line of prose, which does not wrap and widens no column.
    pub fn line(&mut self, texts: &[&str]) -> io::Result<()> {
        self.strings(texts, &Format::new())
    }

    /// Starts the sheet's table.
    pub fn header(&mut self, names: &[&str]) -> io::Result<()> {
        // A header leaves room for its filter button.
        self.columns = Vec::from_iter(names.iter().map(|name| (name.chars().count() + 3, false)));
        let grey = Color::RGB(0xE3_E8_EF);
        self.strings(names, &Format::new().set_bold().set_background_color(grey))
    }

    fn strings(&mut self, texts: &[&str], format: &Format) -> io::Result<()> {
        for (column, text) in (0..).zip(texts) {
            (self.sheet)
                .write_string_with_format(self.next_row, column, *text, format)
                .map_err(failed)?;
        }
        self.next_row += 1;
        Ok(())
    }

    /// Adds a row to the table.
    pub fn row<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) -> io::Result<()> {
        let (sheet, row) = (&mut *self.sheet, self.next_row);
        for ((column, cell), (width, is_used)) in (0..).zip(cells).zip(&mut self.columns) {
            match cell {
                Cell::Empty => continue,
                Cell::Text(text) => {
                    *width = text.chars().count().max(*width);
                    sheet.write_string_with_format(row, column, text, &self.text)
                }
                Cell::Runs(runs, tint) => {
                    let text = String::from_iter(runs.iter().map(|(text, _)| *text));
                    *width = text.chars().count().max(*width);
                    let format = (tint.into_iter().map(Color::RGB))
                        .fold(self.text.clone(), Format::set_background_color);
                    // Excel takes no empty run.
                    let runs = Vec::from_iter(runs.iter().filter(|(text, _)| !text.is_empty()));
                    if runs.iter().any(|(_, is_marked)| *is_marked) {
                        let fonts = [Format::new(), marked_font()];
                        let runs = runs.iter().map(|run| (&fonts[usize::from(run.1)], run.0));
                        let runs = Vec::from_iter(runs);
                        sheet.write_rich_string_with_format(row, column, &runs, &format)
                    } else {
                        sheet.write_string_with_format(row, column, text, &format)
                    }
                }
                Cell::Number(number) if number.fract() == 0.0 => {
                    sheet.write_number_with_format(row, column, number, &self.integer)
                }
                Cell::Number(number) => {
                    sheet.write_number_with_format(row, column, number, &self.fraction)
                }
                Cell::Formatted(number, format) => {
                    let format = self.integer.clone().set_num_format(format);
                    sheet.write_number_with_format(row, column, number, &format)
                }
            }
            .map_err(failed)?;
            *is_used = true;
        }
        self.next_row += 1;
        Ok(())
    }

    /// Freezes the header and gives it filter buttons, where the table is all of the sheet.
    pub fn add_filters(&mut self) -> io::Result<()> {
        let last_row = self.next_row.saturating_sub(1);
        let last_column = self.columns.len().saturating_sub(1) as u16;
        self.sheet.set_freeze_panes(1, 0).map_err(failed)?;
        (self.sheet.autofilter(0, 0, last_row, last_column)).map_err(failed)?;
        Ok(())
    }

    /// Hides the columns in which no row has a value.
    pub fn hide_empty_columns(&mut self) -> io::Result<()> {
        for (column, _) in (0..).zip(&self.columns).filter(|(_, (_, used))| !used) {
            self.sheet.set_column_hidden(column).map_err(failed)?;
        }
        Ok(())
    }
}

fn marked_font() -> Format {
    Format::new()
        .set_bold()
        .set_underline(FormatUnderline::Single)
        .set_font_color(Color::RGB(0xA3_26_1C))
}
