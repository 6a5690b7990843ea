//! The report's tables of figures. Each is `None` where the data has nothing to show in it.

use postedit_analysis::{Comparison, EffortSummary, Exclusion, Findings, Range, Rule};

use crate::charts::PARTICIPANT_ROWS;
use crate::table::{Table, TableBuilder};
use crate::wording::{Labels, duration, name, percent, share_cell, signed_percent, whole};
use crate::{answer, portions};

/// With more than this, the rest of the exclusions are left to the table beside the report.
pub(crate) const EXCLUSION_ROWS: usize = 500;

/// Starts a table of the comparisons that pass `filter`, by language and engine.
pub(crate) fn of_comparisons(
    findings: &Findings,
    filter: impl Fn(&Comparison) -> bool,
) -> TableBuilder<&Comparison> {
    let labels = Labels(findings);
    let all = findings.comparisons.iter();
    Table::of(all.filter(|row| filter(row) && labels.scope(&row.langs).is_some()))
        .grouped_by(|row| labels.scope(&row.langs).unwrap_or_default())
        .text("", |row| labels.condition(&row.condition))
}

pub(crate) fn savings(findings: &Findings) -> Option<Table> {
    let share = |range: Range| share_cell(range, percent);
    let change = |range: Range| share_cell(range, signed_percent);
    let has_team = !findings.scope.is_one_person();
    let pay = if has_team {
        "Pay an hour, any translator"
    } else {
        "Pay an hour"
    };
    of_comparisons(findings, Comparison::has_range)
        .figure("Total time saved", |row| share(row.time_saved))
        .figure("Saved on the typical segment", |row| {
            row.typical_segment_saved.map(share)
        })
        .figure("Change in words an hour", |row| change(row.throughput_gain))
        .figure("Break-even discount", |row| {
            (findings.terms.overhead).map(|_| share(row.break_even_discount))
        })
        .figure("Discount that shares the gain", |row| {
            row.shared_discount.map(share)
        })
        .figure(pay, |row| row.earnings_change.map(change))
        .figure("Pay an hour, this team", |row| {
            (row.earnings_change_for_these_participants
                .filter(|_| has_team))
            .map(change)
        })
        .build()
}

pub(crate) fn to_decide(findings: &Findings) -> Option<Table> {
    of_comparisons(findings, |row| row.has_range() && row.to_decide.is_some())
        .text("To find", |row| {
            let saving = row.to_decide?.saving;
            let kind = if saving < 0.0 { "loss" } else { "saving" };
            Some(format!("a {kind} of {}", percent(saving.abs())))
        })
        .text("It would probably take", |row| {
            row.to_decide.map(answer::to_decide)
        })
        .build()
}

pub(crate) fn sensitivity(findings: &Findings) -> Option<Table> {
    let tenths = |share: f64| format!("{:.1}%", share * 100.0).replace('-', "−");
    let rules = findings.comparisons.first()?.sensitivity.iter();
    of_comparisons(findings, Comparison::has_range)
        .each(rules.enumerate(), |table, (index, under)| {
            table.figure(under.rule.title(), |row| {
                row.sensitivity[index].estimate.map(tenths)
            })
        })
        .build()
}

/// The rules that have a column in that table.
pub(crate) fn rules_shown(findings: &Findings) -> impl Iterator<Item = Rule> {
    let rows = findings.comparisons.iter().filter(|row| row.has_range());
    let cells = rows.flat_map(|row| &row.sensitivity);
    let shown = Vec::from_iter(cells.filter_map(|cell| cell.estimate.and(Some(cell.rule))));
    let all = findings
        .comparisons
        .first()
        .into_iter()
        .flat_map(|row| &row.sensitivity);
    all.map(|cell| cell.rule)
        .filter(move |rule| shown.contains(rule))
}

fn with_effort<'a, T: Clone>(
    table: TableBuilder<T>,
    effort: impl Fn(T) -> &'a EffortSummary,
) -> Option<Table> {
    let hundredths = |number: f64| format!("{number:.2}");
    table
        .figure("Segments", |row| effort(row).segments)
        .figure("Time", |row| duration(effort(row).seconds))
        .figure("Words an hour", |row| effort(row).words_per_hour.map(whole))
        .figure("Characters an hour", |row| {
            let effort = effort(row);
            (effort.chars_per_hour.map(whole)).filter(|_| effort.words_per_hour.is_none())
        })
        .figure("Keys a character", |row| {
            effort(row).keys_per_char.map(hundredths)
        })
        .figure("HTER", |row| effort(row).hter.map(percent))
        .figure("Left unedited", |row| {
            effort(row).unedited_share.map(percent)
        })
        .figure("Pauses a word", |row| {
            effort(row).pauses_per_word.map(hundredths)
        })
        .figure("Time in pauses", |row| effort(row).pause_share.map(percent))
        .build()
}

pub(crate) fn effort_by_language(findings: &Findings) -> Option<Table> {
    let labels = Labels(findings);
    let table = Table::of(&findings.languages)
        .grouped_by(|row| labels.lang(&row.langs))
        .text("", |row| labels.condition(&row.condition));
    with_effort(table, |row| &row.effort)
}

pub(crate) fn effort_by_participant(findings: &Findings) -> Option<Table> {
    let labels = Labels(findings);
    let people = (findings.participants).chunk_by(|a, b| a.participant == b.participant);
    let rows = people.flat_map(|work| work.iter().enumerate());
    let table = Table::of(rows.take(PARTICIPANT_ROWS * findings.conditions.len()))
        .grouped_by(|(_, row)| labels.lang(&row.langs))
        .text("Translator", |(index, row)| match index {
            0 => row.participant.as_str(),
            _ => "",
        })
        .text("Condition", |(_, row)| labels.condition(&row.condition));
    with_effort(table, |(_, row)| &row.effort)
}

/// The exclusions that are worth a line each. What was never worked on is only counted.
pub(crate) fn listed_exclusions(findings: &Findings) -> impl Iterator<Item = &Exclusion> {
    let is_listed = |it: &&Exclusion| {
        findings.own_work.is_none() || it.seconds.is_some() && !it.reason.is_other_work()
    };
    findings.excluded.iter().filter(is_listed)
}

/// The kinds of segment, unless the first page has nothing else to show.
pub(crate) fn portions(findings: &Findings) -> Option<Table> {
    let own = findings.own_work.as_ref()?;
    portions::portions(own).filter(|_| own.edit_distance.is_some() || opens_with_pay(findings))
}

/// The bands of edit distance, unless they are on the first page.
pub(crate) fn bands(findings: &Findings) -> Option<Table> {
    let own = findings.own_work.as_ref()?;
    portions::bands(own).filter(|_| opens_with_pay(findings))
}

/// Whether everyday work has the figures for a first page about pay.
pub(crate) fn opens_with_pay(findings: &Findings) -> bool {
    let has_speed = (findings.own_work.as_ref()).is_some_and(|own| own.words_per_hour.is_some());
    has_speed && !(findings.hides_speeds && findings.comparisons.is_empty())
}

pub(crate) fn excluded(findings: &Findings) -> Option<Table> {
    Table::of(listed_exclusions(findings).take(EXCLUSION_ROWS))
        .grouped_by(|row| format!("Reason: {}", row.reason.explanation()))
        .text("Translator", |row| name(&row.participant))
        .text("Document", |row| name(&row.document))
        .text("Segment", |row| name(&row.segment))
        .text("Condition", |row| name(&row.condition))
        .figure("Words", |row| row.source_words.map(whole))
        .figure("Time", |row| row.seconds.map(duration))
        .build()
}
