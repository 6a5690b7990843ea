//! Writing tables.

#[cfg(not(target_family = "wasm"))]
mod columnar;
mod exchange;
mod spool;
mod text;
mod xlsx;

use std::borrow::Borrow;
use std::io::{self, Write};
use std::sync::Arc;

use postedit_core::Value;

pub use spool::Spool;

/// The formats that tables are written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TableFormat {
    /// Comma-separated, quoted as in RFC 4180.
    Csv,
    /// Tab-separated, quoted in the same way.
    Tsv,
    /// One JSON object per line.
    JsonLines,
    /// An Excel workbook.
    Xlsx,
    /// Parquet, compressed with Snappy.
    Parquet,
    /// An Arrow IPC file, also known as Feather.
    Arrow,
    /// A translation memory in TMX 1.4b.
    Tmx,
    /// XLIFF 1.2.
    Xliff,
}

impl TableFormat {
    /// Whether it is no text.
    pub fn is_binary(self) -> bool {
        matches!(self, Self::Xlsx | Self::Parquet | Self::Arrow)
    }

    /// The format that an extension such as `csv` stands for.
    pub fn named(extension: &str) -> Option<Self> {
        match extension.to_lowercase().as_str() {
            "csv" => Some(Self::Csv),
            "tsv" => Some(Self::Tsv),
            "jsonl" => Some(Self::JsonLines),
            "xlsx" => Some(Self::Xlsx),
            "parquet" => Some(Self::Parquet),
            "arrow" | "feather" => Some(Self::Arrow),
            "tmx" => Some(Self::Tmx),
            "xliff" | "xlf" => Some(Self::Xliff),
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
    /// An empty row with room for this many cells.
    pub fn with_capacity(cells: usize) -> Self {
        Self(Vec::with_capacity(cells))
    }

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

    /// Each cell, after its column.
    pub fn cells_mut(&mut self) -> impl Iterator<Item = (&str, &mut Option<Value>)> {
        self.0.iter_mut().map(|(name, cell)| (name.as_str(), cell))
    }

    /// Adds a cell under any name, unless that column has a value already.
    pub fn fill(&mut self, column: Arc<str>, value: Option<Value>) {
        match self
            .0
            .iter_mut()
            .find(|(name, _)| name.as_str() == &*column)
        {
            Some((_, Some(_))) => {}
            Some(cell) => *cell = (ColumnName::Made(column), value),
            None => self.0.push((ColumnName::Made(column), value)),
        }
    }
}

/// Writes the records under one header.
///
/// The `leading` columns come first. Any other is left out if no row has a value in it.
pub fn write_table(
    leading: &[&str],
    records: impl IntoIterator<Item: Borrow<Record>>,
    format: TableFormat,
    out: impl Write,
) -> io::Result<()> {
    let mut spool = Spool::new(leading, io::Cursor::new(Vec::new()));
    records
        .into_iter()
        .try_for_each(|record| spool.push(record.borrow()))?;
    spool.write(format, out)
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
