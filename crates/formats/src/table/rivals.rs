//! Two columns that could fill one role. If they say different things, only the user can choose.

use std::collections::HashMap;

use itertools::Itertools;
use postedit_core::names::is_same_name;
use postedit_core::{ConditionId, Lang, Measure, Start, folded_name, is_same_text};

use super::columns::{header_unit, two_columns};
use super::rows::Table;
use super::times::Times;
use super::{Role, TimeUnit, numbers};
use crate::Problem;

/// Refuses a table in which a column that is not read contradicts one that is.
pub(super) fn check(table: &Table) -> Result<(), Problem> {
    for &(role, chosen) in &table.columns.roles {
        if table.options.names(role) || !matters(table, role) {
            continue;
        }
        let mut rivals = table.columns.rivals(role);
        if let Some(rival) = rivals.find(|&it| contradicts(table, role, chosen, it)) {
            let columns = [chosen.min(rival), chosen.max(rival)];
            return Err(two_columns(role, columns, &table.names));
        }
    }
    Ok(())
}

/// Whether the command's result depends on this role.
fn matters(table: &Table, role: Role) -> bool {
    use Role::*;
    let options = table.options;
    match role {
        Source | Mt | Target | Reference | SourceLang | TargetLang => true,
        Seconds | Participant | Condition => options.rewrites_work || options.uses_times(),
        Document | Segment | Engine => options.uses_times(),
        SourceWords | SourceChars => options.uses_times() && !table.has(Source),
        _ => false,
    }
}

fn contradicts(table: &Table, role: Role, chosen: usize, rival: usize) -> bool {
    let pairs = || {
        let pairs = table.cells(chosen).zip(table.cells(rival));
        pairs.filter(|(_, theirs)| !numbers::is_missing(theirs))
    };
    let number = |cell| numbers::number(cell, None).ok();
    if pairs().all(|(own, theirs)| is_same_text(own, theirs)) {
        return false;
    }
    match role {
        // `convert` repeats the seconds under DivEMT's name, and people correct only the first.
        Role::Seconds if [chosen, rival].map(|it| table.names[it]) == ["seconds", "edit_time"] => {
            !table.names.contains(&"words_per_minute") && has_other_times(table, rival)
        }
        Role::Seconds => has_other_times(table, rival),
        Role::SourceWords | Role::SourceChars => {
            pairs().any(|(own, theirs)| number(theirs).is_some_and(|it| number(own) != Some(it)))
        }
        Role::SourceLang | Role::TargetLang => pairs().any(|(own, theirs)| {
            let own = Lang::recognise(own);
            Lang::recognise(theirs).is_some_and(|it| own.is_none_or(|own| !own.agrees_with(&it)))
        }),
        Role::Condition => {
            let is_scratch = |cell: &str| ConditionId::from(cell).is_from_scratch(None);
            let is_known = |cell: &str| is_scratch(cell) || Start::named(cell).is_some();
            let has_baseline = table.filled(chosen).any(is_scratch);
            if table.filled(rival).any(is_scratch) {
                pairs().any(|(own, theirs)| is_scratch(own) != is_scratch(theirs))
                    || !decides(pairs())
            } else {
                (!has_baseline || table.filled(rival).any(is_known)) && !decides(pairs())
            }
        }
        // A name beside a number for the same thing, or one name for the whole table, changes nothing.
        Role::Participant | Role::Document | Role::Engine => {
            let is_constant = decides(pairs().map(|(_, theirs)| ("", theirs)));
            !(is_constant
                || decides(pairs()) && decides(pairs().map(|(own, theirs)| (theirs, own))))
        }
        Role::Segment => {
            let document = table.columns.of(Role::Document);
            let place = |column| {
                table.grid.rows.iter().map(move |row| {
                    let document = document.map_or("", |it| table.grid.text(row, it));
                    [document, table.grid.text(row, column)].join("\0")
                })
            };
            let numbers_the_rows =
                decides(table.cells(rival).zip((0..).map(|it: u64| it.to_string())));
            // The text itself then tells segments apart, whichever id stands beside it.
            !(numbers_the_rows
                || table.has(Role::Source) && decides(place(chosen).zip(table.cells(rival)))
                || decides(place(chosen).zip(place(rival)))
                    && decides(place(rival).zip(place(chosen))))
        }
        // PET's tables number their sources under `src`.
        _ => pairs().any(|(_, theirs)| number(theirs).is_none()),
    }
}

/// Whether a column holds times that are neither those that are read nor those of the last events,
/// which DivEMT's tables repeat in three units.
pub(super) fn has_other_times(table: &Table, column: usize) -> bool {
    use TimeUnit::*;
    if is_time_of_day(table, column) || describes_people(table, column) {
        return false;
    }
    let any_unit = [Seconds, Milliseconds, Minutes, Hours];
    let units = header_unit(table.names[column]).map_or(any_unit.to_vec(), |it| vec![it]);
    let readings = units
        .iter()
        .filter_map(|&it| Times::read(table, column, it));
    let readings: Vec<_> = readings.collect();
    let known = [
        (Role::Seconds, table.time_unit().unwrap_or(Seconds)),
        (Role::Effort(Measure::LastEventMs), Milliseconds),
    ];
    let mut known = (known.iter())
        .filter_map(|&(role, unit)| Times::read(table, table.columns.of(role)?, unit));
    !readings.is_empty() && !known.any(|own| readings.iter().any(|it| own.include(it)))
}

/// Whether a column holds a clock's readings, which follow a date or else go up from row to row.
fn is_time_of_day(table: &Table, column: usize) -> bool {
    const ROWS_TO_TELL: usize = 10;
    let reading = |cell: &str| {
        let cell = cell.replace(" h ", ":").replace('h', ":");
        let seconds = numbers::clock(&cell, TimeUnit::Hours)?;
        (cell.contains(':') && seconds < 24.0 * 3600.0).then_some(seconds)
    };
    let readings: Option<Vec<_>> = table.filled(column).map(reading).collect();
    let Some(readings) = readings else {
        return false;
    };
    // Durations in that form are mostly under `6:00`, and work is mostly done after it.
    let by_day = readings.iter().filter(|&&it| it >= 6.0 * 3600.0).count();
    let follows_a_date = column > 0 && is_same_name(table.names[column - 1], "date");
    let falls = readings.windows(2).filter(|it| it[1] < it[0]).count();
    follows_a_date && 2 * by_day > readings.len()
        || readings.len() >= ROWS_TO_TELL && 5 * falls < readings.len()
}

/// Whether a column has one value in all of each person's many rows, as their weekly hours do.
pub(super) fn describes_people(table: &Table, column: usize) -> bool {
    const ROWS_OF_A_PERSON: usize = 3;
    let person = table.columns.of(Role::Participant);
    let people =
        || (table.grid.rows.iter()).map(|row| person.map_or("", |it| table.grid.text(row, it)));
    decides(people().zip(table.cells(column)))
        && ROWS_OF_A_PERSON * people().unique().count() <= table.grid.rows.len()
}

/// Whether each name on the left always stands beside the same name on the right.
fn decides(mut pairs: impl Iterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> bool {
    let mut seen = HashMap::new();
    pairs.all(|(left, right)| {
        let right = folded_name(right.as_ref());
        *seen
            .entry(folded_name(left.as_ref()))
            .or_insert(right.clone())
            == right
    })
}
