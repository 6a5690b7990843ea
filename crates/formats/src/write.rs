//! Writing tables.

use std::io::{self, Write};
use std::sync::Arc;

use indexmap::IndexSet;
use postedit_core::Value;

use crate::spreadsheet_text::guard;

/// The formats that tables are written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TableFormat {
    /// Comma-separated, quoted as in RFC 4180.
    Csv,
    /// Tab-separated, quoted in the same way.
    Tsv,
    /// One JSON object per line.
    JsonLines,
}

impl TableFormat {
    /// The format that an extension such as `csv` stands for.
    pub fn named(extension: &str) -> Option<Self> {
        match extension.to_lowercase().as_str() {
            "csv" => Some(Self::Csv),
            "tsv" => Some(Self::Tsv),
            "jsonl" => Some(Self::JsonLines),
            _ => None,
        }
    }
}

/// One row to write: named cells, of which some may be missing.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Record(Vec<(ColumnName, Option<Value>)>);

#[derive(Debug, Clone, PartialEq)]
enum ColumnName {
    Fixed(&'static str),
    Made(Arc<str>),
}

impl ColumnName {
    fn as_str(&self) -> &str {
        match self {
            Self::Fixed(name) => name,
            Self::Made(name) => name,
        }
    }
}

impl Record {
    /// Adds a cell of text.
    pub fn text(&mut self, column: &'static str, text: Option<impl AsRef<str>>) -> &mut Self {
        let value = text.map(|text| Value::Text(text.as_ref().to_owned()));
        self.0.push((ColumnName::Fixed(column), value));
        self
    }

    /// Adds a number. One that is not finite, such as a rate over no time, counts as missing.
    pub fn number(&mut self, column: &'static str, number: Option<f64>) -> &mut Self {
        let value = number.filter(|it| it.is_finite()).map(Value::Number);
        self.0.push((ColumnName::Fixed(column), value));
        self
    }

    /// Adds a cell under any name, unless that column has a value already.
    pub fn fill(&mut self, column: Arc<str>, value: Option<Value>) {
        match self
            .0
            .iter_mut()
            .find(|(name, _)| name.as_str() == &*column)
        {
            Some((_, cell)) => *cell = cell.take().or(value),
            None => self.0.push((ColumnName::Made(column), value)),
        }
    }

    fn cells(&self) -> impl Iterator<Item = (&str, Option<&Value>)> {
        self.0.iter().map(|(name, it)| (name.as_str(), it.as_ref()))
    }
}

/// Writes the records under one header.
///
/// The `leading` columns come first. Any other is left out if no row has a value in it.
pub fn write_table(
    leading: &[&str],
    records: &[Record],
    format: TableFormat,
    out: impl Write,
) -> io::Result<()> {
    let mut columns: IndexSet<_> = leading.iter().copied().collect();
    let mut has_value = vec![true; columns.len()];
    for (name, value) in records.iter().flat_map(Record::cells) {
        let (index, _) = columns.insert_full(name);
        has_value.resize(columns.len(), false);
        has_value[index] |= value.is_some();
    }
    let mut has_value = has_value.into_iter();
    columns.retain(|_| has_value.next() == Some(true));

    let rows = records.iter().map(|record| {
        let mut row = vec![None; columns.len()];
        for (name, value) in record.cells() {
            if let Some(index) = columns.get_index_of(name) {
                row[index] = value;
            }
        }
        row
    });
    match format {
        TableFormat::Csv => write_delimited(&columns, rows, b',', out),
        TableFormat::Tsv => write_delimited(&columns, rows, b'\t', out),
        TableFormat::JsonLines => write_json_lines(&columns, rows, out),
    }
}

fn write_delimited<'a>(
    columns: &IndexSet<&str>,
    rows: impl Iterator<Item = Vec<Option<&'a Value>>>,
    separator: u8,
    out: impl Write,
) -> io::Result<()> {
    // `csv` would hide the kind of an I/O error, by which callers know a closed pipe.
    let io_error = |error: csv::Error| match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => io::Error::other(error),
    };
    let mut writer = csv::WriterBuilder::new()
        .delimiter(separator)
        .from_writer(out);
    writer
        .write_record(columns.iter().map(|name| guard(name).into_owned()))
        .map_err(io_error)?;
    for row in rows {
        for value in row {
            match value {
                Some(Value::Text(text)) => writer.write_field(&*guard(text)),
                Some(Value::Number(number)) => writer.write_field(number.to_string()),
                None => writer.write_field(""),
            }
            .map_err(io_error)?;
        }
        writer.write_record(None::<&str>).map_err(io_error)?;
    }
    writer.flush()
}

fn write_json_lines<'a>(
    columns: &IndexSet<&str>,
    rows: impl Iterator<Item = Vec<Option<&'a Value>>>,
    mut out: impl Write,
) -> io::Result<()> {
    for row in rows {
        for (index, (name, value)) in columns.iter().zip(row).enumerate() {
            out.write_all(if index == 0 { b"{" } else { b"," })?;
            serde_json::to_writer(&mut out, name)?;
            out.write_all(b":")?;
            match value {
                Some(Value::Text(text)) => serde_json::to_writer(&mut out, text)?,
                // Unlike serde_json, `Display` writes a count without a decimal point.
                Some(Value::Number(number)) => write!(out, "{number}")?,
                None => out.write_all(b"null")?,
            }
        }
        out.write_all(b"}\n")?;
    }
    out.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(format: TableFormat) -> String {
        let mut records = [Record::default(), Record::default()];
        records[0]
            .text("source", Some("=SUM(A1), \"so\""))
            .text("mt", None::<&str>)
            .number("seconds", Some(12.0));
        records[1].number("seconds", Some(f64::INFINITY));
        records[1].fill("score".into(), Some(Value::Number(-0.5)));
        let mut bytes = Vec::new();
        write_table(&["source"], &records, format, &mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    #[test]
    fn csv_guards_text_but_not_numbers() {
        assert_eq!(
            written(TableFormat::Csv),
            "source,seconds,score\n\"'=SUM(A1), \"\"so\"\"\",12,\n,,-0.5\n"
        );
    }

    #[test]
    fn json_lines_have_the_same_keys_in_every_row() {
        assert_eq!(
            written(TableFormat::JsonLines),
            "{\"source\":\"=SUM(A1), \\\"so\\\"\",\"seconds\":12,\"score\":null}\n\
             {\"source\":null,\"seconds\":null,\"score\":-0.5}\n"
        );
    }
}
