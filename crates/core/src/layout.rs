//! How a table was read: which column was taken for what.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::remedy::{Fix, Remedy};
use crate::{Explain, Message};

/// The columns of a table that a result rests on.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Layout {
    /// Each role that a column filled, and that column's header.
    #[serde(serialize_with = "as_map")]
    pub columns: Vec<(&'static str, String)>,
    /// The unit of the times, and who says so.
    pub time_unit: Option<UnitTaken>,
    /// The roles of time, condition and person, where the command can do without them and none has a column.
    pub absent: Vec<&'static str>,
    /// Columns that were not read, each with a role that it might have filled.
    pub unread: Vec<UnreadColumn>,
    /// Whether the table is a known tool's export, which gives a segment's time in all.
    #[serde(skip)]
    pub is_a_tools_log: bool,
    /// Whether its only id differs in every row, so that visits to one segment do not share it.
    #[serde(skip)]
    pub has_row_ids: bool,
    /// How many rows were left out as totals of other rows.
    #[serde(skip)]
    pub total_rows: usize,
}

/// The unit in which times were read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct UnitTaken {
    /// Such as `seconds` or `m:ss`.
    pub name: &'static str,
    /// Who says so.
    pub from: UnitSource,
}

/// Who says what unit a column of times is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum UnitSource {
    /// The user, or the file's format.
    Stated,
    /// The column's header.
    Header,
    /// Each cell, as `1m 23s` does.
    Cells,
    /// Nobody.
    Assumed,
}

/// A column that was not read, though it might have been.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct UnreadColumn {
    /// Its header.
    pub column: String,
    /// The role that it might have filled.
    pub role: &'static str,
}

fn as_map<S: Serializer>(pairs: &[(&str, String)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(role, header)| (role, header)))
}

/// A column's role in plain words.
pub fn role_in_words(role: &str) -> &str {
    match role {
        "seconds" => "time",
        "participant" => "person",
        "source_words" => "words",
        "source_chars" => "characters",
        "mt" => "MT",
        "target" => "final text",
        "source_lang" => "source language",
        "target_lang" => "target language",
        other => other,
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (role, header)) in self.columns.iter().enumerate() {
            let lead = if index == 0 { "took" } else { "," };
            write!(f, "{lead} {} from “{header}”", role_in_words(role))?;
            if let Some(UnitTaken { name, from }) = self.time_unit.filter(|_| *role == "seconds") {
                match from {
                    UnitSource::Stated => write!(f, " (in {name}, as stated)"),
                    UnitSource::Header => write!(f, " (in {name}, as the header says)"),
                    UnitSource::Cells => write!(f, " (in the unit that each cell names)"),
                    UnitSource::Assumed => write!(f, " (assumed to be in {name})"),
                }?;
            }
        }
        if !self.absent.is_empty() {
            let meanings = Vec::from_iter(self.absent.iter().map(|role| role_in_words(role)));
            write!(f, "; found no column for {}", meanings.join(" or "))?;
        }
        if self.total_rows > 0 {
            write!(f, "; left out rows of totals ({})", self.total_rows)?;
        }
        for UnreadColumn { column, .. } in &self.unread {
            write!(f, "; did not read “{column}”")?;
        }
        Ok(())
    }
}

impl Explain for Layout {
    fn explain(&self) -> Message {
        let remedy = |UnreadColumn { column, role }: &UnreadColumn| {
            let (role, header) = (Some(role.to_string()), Some(column.clone()));
            Remedy::from(Fix::NameColumn { role, header }).when("to use it")
        };
        self.unread
            .iter()
            .map(remedy)
            .fold(Message::new(self), Message::with)
    }
}
