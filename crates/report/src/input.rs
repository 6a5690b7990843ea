//! How the input was taken: its columns, and the rows that were added up.

use postedit_analysis::Findings;

use crate::table::Table;
use crate::wording::{count, duration, list, name};

/// The most summed segments that are on the page.
const SUMMED_ROWS: usize = 20;

/// The most files that are named for one way of reading.
const FILES_NAMED: usize = 5;

/// A sentence for each way in which tables were read.
pub fn tables_read(findings: &Findings) -> impl Iterator<Item = String> {
    findings.input.tables.iter().map(|table| {
        let names = table.files.iter().take(FILES_NAMED).cloned();
        let more = table.files.len().saturating_sub(FILES_NAMED);
        let files = list(names.chain((more > 0).then(|| format!("{more} more"))));
        format!("From {files}, postedit {}.", table.layout)
    })
}

/// Those, and one on the visits.
pub(crate) fn sentences(findings: &Findings) -> Vec<String> {
    let mut sentences = Vec::from_iter(tables_read(findings));
    let summed = &findings.input.summed_visits;
    if !summed.is_empty() {
        sentences.push(format!(
            "Rows of one person, segment and condition were taken for visits, and their times added \
             up: {} make {}.{}",
            count(summed.iter().map(|it| it.visits).sum(), "row"),
            count(summed.len(), "segment"),
            match summed.len() > SUMMED_ROWS && !findings.is_shareable {
                true => " The first are below, and all are in summed.csv.",
                false => "",
            }
        ));
    }
    sentences
}

pub(crate) fn summed(findings: &Findings) -> Option<Table> {
    let summed = findings.input.summed_visits.iter();
    Table::of(summed.filter(|_| !findings.is_shareable).take(SUMMED_ROWS))
        .text("Translator", |row| name(&row.participant))
        .text("Document", |row| name(&row.document))
        .text("Segment", |row| name(&row.segment))
        .figure("Visits", |row| row.visits)
        .figure("Time", |row| duration(row.seconds))
        .build()
}
