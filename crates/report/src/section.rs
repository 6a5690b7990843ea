//! Words and a table, for the terminal, the application and the report alike.

use askama::Template;

use crate::chart::Chart;
use crate::table::Table;
use crate::terminal::{harmless, paragraph};

/// The width at which a terminal wraps the heading of a section's column.
const HEADING_WIDTH: usize = 15;

/// One part of a page. It displays as HTML.
#[derive(Debug, Clone, Default, Template)]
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::Cell;

    #[test]
    fn a_section_is_shown_as_escaped_html() {
        let cell = |_| Cell::stacked("−19%", Some("−20% to −18%"));
        let table = Table::of(&[()]).figure("Change", cell).build();
        let section = Section::new("Pay", table).says(["It <b>falls</b>."]);
        let html = section.to_string();
        assert!(html.contains("<td>−19%<small>−20% to −18%</small></td>"));
        assert!(!html.contains("<b>"));
    }
}
