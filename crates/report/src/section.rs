//! Words and a table, for the terminal, the application and the report alike.

use askama::Template;
use serde::{Deserialize, Serialize};

use crate::chart::Chart;
use crate::table::{Cell, Table};
use crate::terminal::{harmless, paragraph};

/// The width at which a terminal wraps the heading of a section's column.
const HEADING_WIDTH: usize = 15;

/// One part of a page. It displays as HTML.
#[derive(Debug, Clone, Default, Serialize, Deserialize, Template)]
#[serde(from = "SavedSection", into = "SavedSection")]
#[template(path = "section.html")]
pub struct Section {
    /// Its heading.
    pub title: String,
    /// What it shows, in sentences.
    pub paragraphs: Vec<String>,
    /// What it shows as a picture, which a terminal leaves out.
    pub chart: Option<Chart>,
    /// What it shows in figures.
    pub table: Option<Table>,
    /// How to read the table.
    pub notes: Vec<String>,
    /// Whether it is shown with [`Self::HOLISTIC_CREDIT`].
    pub is_holistic: bool,
}

impl Section {
    /// Who made the holistic method, and their address.
    pub const HOLISTIC_CREDIT: (&str, &str) = (
        "The holistic method is that of Leonid Glazychev, Logrus IT",
        "https://logrusit.com",
    );

    pub(crate) fn new(title: impl Into<String>, table: impl Into<Option<Table>>) -> Self {
        Self {
            title: title.into(),
            table: table.into(),
            ..Self::default()
        }
    }

    /// Adds paragraphs above the table.
    pub(crate) fn says(mut self, texts: impl IntoIterator<Item: Into<String>>) -> Self {
        self.paragraphs.extend(texts.into_iter().map(Into::into));
        self
    }

    /// Adds notes under the table.
    pub(crate) fn notes(mut self, texts: impl IntoIterator<Item: Into<String>>) -> Self {
        self.notes.extend(texts.into_iter().map(Into::into));
        self
    }

    /// The section for a terminal.
    pub fn text(&self) -> String {
        let rule = "=".repeat(self.title.chars().count());
        let mut blocks = vec![self.title.clone(), rule];
        blocks.extend(self.paragraphs.iter().map(paragraph));
        if let Some(mut table) = self.table.clone() {
            for column in &mut table.columns {
                column.heading = textwrap::fill(&column.heading.lines(), HEADING_WIDTH).into();
            }
            blocks.push(format!("\n{}\n", table.text()));
        }
        blocks.extend(self.notes.iter().map(paragraph));
        let (credit, address) = Self::HOLISTIC_CREDIT;
        blocks.extend(self.is_holistic.then(|| format!("{credit} ({address}).")));
        harmless(&blocks.join("\n"))
    }
}

/// A section as projects of format 1 hold it. A cell's detail follows it on a second line.
#[derive(Serialize, Deserialize)]
struct SavedSection {
    title: String,
    paragraphs: Vec<String>,
    columns: Vec<String>,
    text_columns: usize,
    rows: Vec<Vec<String>>,
    notes: Vec<String>,
    is_holistic: bool,
}

impl From<SavedSection> for Section {
    fn from(saved: SavedSection) -> Self {
        let cell = |lines: &String| match lines.split_once('\n') {
            Some((value, detail)) => Cell::stacked(value, Some(detail)),
            None => lines.as_str().into(),
        };
        let columns = saved.columns.iter().enumerate();
        let table = Table::of(&saved.rows).each(columns, |table, (index, heading)| {
            let value = |row: &Vec<String>| row.get(index).map(cell);
            match index < saved.text_columns {
                true => table.text(cell(heading), value),
                false => table.figure(cell(heading), value),
            }
        });
        Self {
            is_holistic: saved.is_holistic,
            ..(Self::new(saved.title, table.build()).says(saved.paragraphs)).notes(saved.notes)
        }
    }
}

impl From<Section> for SavedSection {
    fn from(section: Section) -> Self {
        let table = section.table.unwrap_or_default();
        let (columns, rows) = (table.columns.iter(), table.cells());
        Self {
            title: section.title,
            paragraphs: section.paragraphs,
            text_columns: columns.clone().take_while(|it| it.is_text).count(),
            columns: columns.map(|column| column.heading.lines()).collect(),
            rows: Vec::from_iter(rows.map(|cells| cells.iter().map(Cell::lines).collect())),
            notes: section.notes,
            is_holistic: section.is_holistic,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_section_is_shown_and_saved_again_as_it_was() {
        let saved = serde_json::json!({
            "title": "Pay", "paragraphs": ["It <b>falls</b>."], "columns": ["", "Change\nan hour"],
            "text_columns": 1, "rows": [["With MT", "−19%\n−20% to −18%"]], "notes": [],
            "is_holistic": false,
        });
        let section: Section = serde_json::from_value(saved.clone()).unwrap();
        let html = section.to_string();
        assert!(html.contains("<td>−19%<small>−20% to −18%</small></td>"));
        assert!(!html.contains("<b>"));
        assert_eq!(serde_json::json!(section), saved);
    }
}
