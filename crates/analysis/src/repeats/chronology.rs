//! Puts a segment's rows in the order of time. An export may have the newest first, or no order at all.

use std::cmp::Ordering;

use itertools::Itertools;
use postedit_core::names::has_word;
use postedit_core::{Segment, Value, natural_order};

use super::visits::Group;
use crate::{dates, moments};

/// Headers over the number of a visit.
const NUMBERS: [&str; 6] = [
    "visit",
    "visitnumber",
    "visitno",
    "pass",
    "attempt",
    "round",
];

/// Words in a header over a date or a time of day.
const STAMPS: [&str; 6] = ["date", "datetime", "timestamp", "at", "modified", "updated"];

/// Further headers over a time of day. Under any other, `1:30` may be a duration.
#[rustfmt::skip]
const CLOCKS: [&str; 10] = [
    "time", "timeofday", "clock", "start", "starttime", "end", "endtime", "uhrzeit", "heure", "hora",
];

/// From here on a number is Unix time, and no duration.
const LEAST_UNIX_TIME: f64 = 1e9;

/// What a column tells, in the order in which columns decide.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Number,
    Date,
    TimeOfDay,
}

/// Text is known for a date under any header, and a number only under one that says so.
fn kind(header: &str, cell: &Value) -> Option<Kind> {
    let is_date = |text: &str| {
        [true, false]
            .iter()
            .any(|&day_first| dates::read(text, day_first).is_some())
    };
    match cell {
        Value::Number(_) if moments::position(header, &NUMBERS).is_some() => Some(Kind::Number),
        Value::Number(number) => {
            let is_named = has_word(header, &STAMPS)
                || *number >= LEAST_UNIX_TIME && has_word(header, &["time", "saved"]);
            (is_named && is_date(&cell.to_text())).then_some(Kind::Date)
        }
        Value::Text(text) if dates::day_of(text).trim().is_empty() => {
            let is_named =
                has_word(header, &STAMPS) || moments::position(header, &CLOCKS).is_some();
            is_named.then_some(Kind::TimeOfDay)
        }
        Value::Text(text) => is_date(text).then_some(Kind::Date),
    }
}

/// Sorts each group as far as its columns tell, and gives a note if that moved a row.
pub(super) fn sort(segments: &[Segment], groups: &mut [Group]) -> Option<String> {
    let indices = Vec::from_iter(groups.iter().flatten().copied().sorted_unstable());
    let rows = Vec::from_iter(indices.iter().map(|&index| &segments[index]));
    let mut columns = Vec::from_iter(moments::in_columns(&rows, |_, header, cell| {
        Some((kind(header, cell)?, header))
    }));
    // A time of day does not order visits on different days.
    if columns.iter().all(|((kind, _), _)| *kind != Kind::Date) {
        columns.retain(|((kind, _), _)| *kind != Kind::TimeOfDay);
    }
    columns.first()?;
    let moments = |row: &usize| {
        let place = indices.partition_point(|index| index < row);
        columns.iter().map(move |(_, moments)| moments[place])
    };
    let compare = |one: &usize, other: &usize| {
        moments(one)
            .partial_cmp(moments(other))
            .unwrap_or(Ordering::Equal)
    };

    // Rows of one day run the way that those of different days do. A list of jobs may have the newest
    // first too, but its segments then still run forwards.
    let step = |(one, other)| compare(one, other);
    let within = groups.iter().flat_map(|group| group.iter().tuple_windows());
    let ids = rows
        .iter()
        .filter_map(|row| Some(row.segment.as_ref()?.as_str()));
    let is_newest_first = mostly_fall(within.map(step))
        || mostly_fall(indices.iter().tuple_windows().map(step))
            && mostly_fall(
                ids.tuple_windows()
                    .map(|(one, other)| natural_order(one, other)),
            );

    let mut has_moved = false;
    for group in groups {
        if is_newest_first {
            group.reverse();
        }
        // A row without a date says nothing of its place.
        let has_dates = |row: &usize| Vec::from_iter(moments(row).map(|moment| moment.is_some()));
        if group.iter().map(has_dates).all_equal() {
            group.sort_by(compare);
        }
        has_moved |= !group.is_sorted();
    }
    let headers = columns.iter().map(|((_, header), _)| format!("“{header}”"));
    has_moved.then(|| {
        format!(
            "a segment's rows were put in order by {}",
            Vec::from_iter(headers).join(", ")
        )
    })
}

/// Whether the steps from one row to the next go back, more often than a few slips would.
fn mostly_fall(steps: impl Iterator<Item = Ordering>) -> bool {
    let counts = steps.counts();
    let count = |step| counts.get(&step).copied().unwrap_or(0);
    count(Ordering::Greater) > 2 * (1 + count(Ordering::Less))
}
