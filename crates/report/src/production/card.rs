//! The rate card, and the two steps of the work.

use std::io;

use postedit_analysis::{CardLine, Findings, Origin};
use postedit_xlsx::Workbook;

use crate::Section;
use crate::table::{Cell, Rounding, Table};
use crate::wording::{Labels, decimals, percent, rate, share_cell, whole};

const MEANING: &str = "“Costs” is the time that a word of each kind took, as a share of the time that the same people take from scratch. \
    Paid that share of the full rate, they earn the same an hour whatever they are given.";
const TO_PAY: &str = "“To pay” is the full rate unless the data supports less. For MT it follows the advised discount, which is cautious \
    and needs MT withheld at random.";
const NOT_RANDOMISED: &str = "Where a line is not randomised, nobody chose by chance which text falls on it, so its share also reflects \
    how easy that text is. It holds for more text of the same kind. Pay MT either by its one line or by its bands, and not by both.";

fn label(line: &CardLine, findings: &Findings) -> String {
    let engine = match &line.condition {
        Some(condition) if !Labels(findings).is_plain_mt(condition) => condition.as_str(),
        _ => "MT",
    };
    match (
        line.origin,
        line.band.map(|band| band.replace('-', "–")).as_deref(),
    ) {
        (Origin::Typed, _) => "From scratch".into(),
        (Origin::Propagated, _) => "Repetitions".into(),
        (Origin::Mt, None) => format!("{engine}, all of it"),
        (Origin::Mt, Some("100")) => format!("{engine} left unchanged"),
        (Origin::Mt, Some(band)) => format!("{engine} kept to {band}%"),
        (Origin::Tm, None) => "Matches of no stated percentage".into(),
        (Origin::Tm, Some("101")) => "Matches in context".into(),
        (Origin::Tm, Some(band)) => format!("{band}% matches"),
    }
}

fn yes_or_no(line: &CardLine) -> &'static str {
    if line.randomised { "yes" } else { "no" }
}

/// A study's card is in its files, and on its page only if a grid is held against it.
fn shown(findings: &Findings) -> &[CardLine] {
    let is_wanted = findings.own_work.is_some() || findings.production.grid.is_some();
    if is_wanted {
        &findings.production.rate_card
    } else {
        &[]
    }
}

pub(super) fn section(findings: &Findings) -> Option<Section> {
    let table = Table::of(shown(findings))
        .grouped_by(|line| Labels(findings).lang(&line.langs))
        .text("", |line| label(line, findings))
        .figure("Words", |line| whole(line.source_words))
        .figure("Seconds a word", |line| {
            (!findings.hides_speeds).then(|| decimals(line.seconds_per_word, 1))
        })
        .figure("Costs", |line| match line.origin {
            Origin::Typed => percent(1.0).into(),
            _ => share_cell(line.share_of_rate, percent),
        })
        .figure("To pay", |line| {
            Cell::stacked(
                percent(line.pay),
                findings.terms.rate.map(|full| rate(full * line.pay)),
            )
        })
        .text("Randomised", yes_or_no);
    Some(
        Section::new("Rate card", table.build()?)
            .says([MEANING, TO_PAY])
            .notes([NOT_RANDOMISED]),
    )
}

pub(super) fn steps(findings: &Findings) -> Option<Section> {
    let lines = findings
        .production
        .rate_card
        .iter()
        .filter(|line| !line.is_part_of_another());
    let table = Table::of(lines.filter_map(|line| Some((line, line.revision?))))
        .grouped_by(|(line, _)| Labels(findings).lang(&line.langs))
        .text("", |(line, _)| label(line, findings))
        .figure("Words revised", |(_, revision)| {
            whole(revision.source_words)
        })
        .figure("Translating", |(_, revision)| {
            decimals(revision.translation_seconds_per_word, 1)
        })
        .figure("Revising", |(_, revision)| {
            decimals(revision.seconds_per_word, 1)
        })
        .figure("Both", |(_, revision)| {
            decimals(
                revision.translation_seconds_per_word + revision.seconds_per_word,
                1,
            )
        })
        .figure("Both, against from scratch", |(line, revision)| {
            revision
                .total_share
                .filter(|_| line.origin != Origin::Typed)
                .map(|share| share_cell(share, percent))
        });
    let meaning = "These are seconds a word, on the segments whose revision was timed. Time that a translator saves and a reviser \
        loses is no saving, so any extra revision after MT is taken off the discount.";
    Some(Section::new("Translating and revising", table.build()?).says([meaning]))
}

/// The card as an Excel workbook, with its shares in percent.
pub fn rate_card_workbook(findings: &Findings) -> io::Result<Vec<u8>> {
    let in_percent = |share: Option<f64>, places| {
        Cell::number(share.map(|share| 100.0 * share), Rounding::Places(places))
    };
    let table = Table::of(&findings.production.rate_card)
        .text("Language", |line| line.langs.name())
        .text("Kind of word", |line| label(line, findings))
        .figure("Words", |line| {
            Cell::number(line.source_words, Rounding::Places(0))
        })
        .figure("Seconds a word", |line| {
            Cell::number(line.seconds_per_word, Rounding::Places(2))
        })
        .figure("Costs (%)", |line| {
            in_percent(Some(line.share_of_rate.estimate), 1)
        })
        .figure("At least (%)", |line| in_percent(line.share_of_rate.low, 1))
        .figure("At most (%)", |line| in_percent(line.share_of_rate.high, 1))
        .figure("To pay (%)", |line| {
            Cell::number((100.0 * line.pay).round(), Rounding::Places(0))
        })
        .figure("Rate a word", |line| {
            Cell::number(
                findings.terms.rate.map(|full| full * line.pay),
                Rounding::Places(4),
            )
        })
        .text("Randomised", yes_or_no)
        .figure("Revision, seconds a word", |line| {
            Cell::number(
                line.revision.map(|revision| revision.seconds_per_word),
                Rounding::Places(2),
            )
        })
        .figure("Both steps (%)", |line| {
            in_percent(
                line.revision
                    .and_then(|revision| Some(revision.total_share?.estimate)),
                1,
            )
        });
    let mut workbook = Workbook::default();
    workbook.add_sheet("Rate card", |sheet| {
        table.build().unwrap_or_default().write_xlsx(sheet)?;
        sheet.add_filters()
    })?;
    workbook.add_sheet("Read me", |sheet| {
        let caveats = findings
            .caveats
            .iter()
            .map(|caveat| caveat.message.as_str());
        let notes = [
            MEANING,
            "The ends are those of a 95% confidence interval.",
            TO_PAY,
            NOT_RANDOMISED,
        ]
        .into_iter()
        .chain(caveats);
        let source = format!(
            "Data hash: {}. Method: {}",
            findings.data_hash, findings.signature
        );
        Table::of(notes.chain([&*source]))
            .text("How to read the card", |note| note)
            .build_in_full()
            .write_xlsx(sheet)
    })?;
    workbook.into_bytes()
}
