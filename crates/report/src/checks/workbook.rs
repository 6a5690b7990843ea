//! The report of checks as a workbook.

use std::io;

use postedit_checks::{Check, Finding, Group, Row, Side, Triage};
use postedit_xlsx::{Sheet, Workbook};

use super::marks::pieces;
use super::{ABOUT_SCORES, CheckReport, pair};
use crate::table::{Cell, Content, Rounding, Table, Tone, fit_to_cell};
use crate::wording::name;

/// How many segments the workbook lists. The tables beside it have them all.
pub const WORKBOOK_SEGMENTS: usize = 50_000;

impl CheckReport {
    /// A sheet of scores with the profile, and one of `rows` with their findings in red.
    pub fn workbook(&self, rows: &[Row]) -> io::Result<Vec<u8>> {
        let mut workbook = Workbook::default();
        workbook.add_sheet("Summary", |sheet| self.summary(sheet, rows.len()))?;
        workbook.add_sheet("Segments", |sheet| {
            segments(rows).write_xlsx(sheet)?;
            sheet.add_filters()
        })?;
        workbook.into_bytes()
    }

    fn summary(&self, sheet: &mut Sheet, listed: usize) -> io::Result<()> {
        sheet.title(fit_to_cell(&self.headline()))?;
        sheet.line(&[ABOUT_SCORES])?;
        sheet.line(&[])?;
        let score = |score: f64| Cell::number(score, Rounding::Places(4));
        Table::of(&self.tally.versions)
            .text("languages", |version| pair(&version.langs))
            .text("version", |version| self.name(version))
            .figure("segments", |version| count(version.segments))
            .figure("words", |version| count(version.words))
            .figure("score", |version| score(version.score()))
            .each(Group::ALL, |table, group| {
                table.figure(group.id(), |version| score(version.group_score(group)))
            })
            .each(Triage::ALL, |table, triage| {
                table.figure(triage.id(), |version| {
                    count(version.triage[triage as usize])
                })
            })
            .each(Check::ALL, |table, check| {
                table.figure(check.id(), |version| {
                    count(version.findings[check as usize])
                })
            })
            .build_in_full()
            .write_xlsx(sheet)?;
        sheet.line(&[])?;

        let mut facts = |name, texts: &[String]| {
            (texts.iter()).try_for_each(|text| sheet.line(&[name, fit_to_cell(text)]))
        };
        facts("Profile", &[self.profile_line()])?;
        facts("Change", &self.profile_changes)?;
        match self.gate.as_deref() {
            Some([]) => facts("Gate", &["passed".into()])?,
            failures => facts("Gate", failures.unwrap_or_default())?,
        }
        facts("Keep in mind", &self.notes)?;
        let left = self.tally.rows - listed as u64;
        let note = format!("The last {left} rows are only in the CSV files beside this workbook.");
        facts("Keep in mind", (left > 0).then_some(note).as_slice())
    }
}

fn count(count: u64) -> Cell {
    Cell::number(count as f64, Rounding::Places(0))
}

fn segments(rows: &[Row]) -> Table {
    let marked = |text, side, findings: &[Finding]| {
        let runs = pieces(text, side, findings).into_iter();
        Content::Marked(
            runs.map(|(run, is_marked)| (run.into(), is_marked))
                .collect(),
        )
    };
    let tone = |triage: Triage| [Tone::Good, Tone::Doubtful, Tone::Bad][triage as usize];
    let lines = |findings: &[Finding], line: fn(&Finding) -> &str| {
        (!findings.is_empty()).then(|| Vec::from_iter(findings.iter().map(line)).join("\n"))
    };
    Table::of((rows.iter()).flat_map(|row| row.translations.iter().map(move |text| (row, text))))
        .figure("row", |(row, _)| count(row.number))
        .text("document", |(row, _)| name(&row.document))
        .text("segment", |(row, _)| name(&row.segment))
        .text("version", |(row, target)| match &row.part {
            Some(part) => format!("{part}: {}", target.name),
            None => target.name.to_string(),
        })
        .text("source", |(row, target)| {
            marked(&row.source, Side::Source, &target.findings)
        })
        .text("translation", |(_, target)| {
            let text = marked(&target.text, Side::Target, &target.findings);
            Cell::toned(text, tone(target.triage))
        })
        .figure("score", |(_, target)| {
            Cell::number(target.score, Rounding::Places(3))
        })
        .text("triage", |(_, target)| {
            Cell::toned(target.triage.id(), tone(target.triage))
        })
        .text("checks", |(_, target)| {
            lines(&target.findings, |finding| finding.check.id())
        })
        .text("findings", |(_, target)| {
            lines(&target.findings, |finding| &finding.message)
        })
        .build_in_full()
}
