//! Puts a segment's rows in the order of time. An export may have the newest first, or no order at all.

use std::cmp::Ordering;

use itertools::Itertools;
use postedit_core::names::{has_word, words};
use postedit_core::{Segment, Value, group_in_order, natural_order};

use super::clues;
use super::visits::Group;
use crate::{AnalysisError, dates, moments};

/// Headers over the number of a visit.
#[rustfmt::skip]
const NUMBERS: [&str; 6] = ["visit", "visitnumber", "visitno", "pass", "attempt", "round"];

/// Words in a header over the date or the time of day of the work.
#[rustfmt::skip]
const STAMPS: [&str; 12] = [
    "date", "datetime", "timestamp", "at", "modified", "updated", "started", "when", "day", "datum", "fecha", "data",
];

/// Words in a header over the date of something else.
#[rustfmt::skip]
const OTHER_EVENTS: [&str; 8] = ["tm", "tu", "match", "memory", "deadline", "due", "delivery", "invoice"];

/// Further headers over a time of day. Under any other, `1:30` may be a duration.
#[rustfmt::skip]
const CLOCKS: [&str; 10] = [
    "time", "timeofday", "clock", "start", "starttime", "end", "endtime", "uhrzeit", "heure", "hora",
];

/// From here on a number is Unix time, and no duration.
const LEAST_UNIX_TIME: f64 = 1e9;

/// A file is in order unless one in this many steps goes back. Fewer are slips of its clocks, or placeholders.
const STEPS_FOR_A_FALL: usize = 4;

/// What a column tells, in the order in which columns decide.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Number,
    /// A date and a time, under a header that says so.
    Stamp,
    /// The same under any other header.
    UnnamedStamp,
    Day,
    TimeOfDay,
}

fn kind(header: &str, cell: &Value) -> Option<Kind> {
    let is_date = |text: &str| {
        // `Oct 16` may be a day as well as a month.
        let digits = dates::day_of(text).matches(char::is_numeric).count();
        digits > 2 && (dates::read(text, true).or(dates::read(text, false))).is_some()
    };
    let is_named = || has_word(header, &STAMPS);
    let kind = match cell {
        Value::Number(_) if moments::position(header, &NUMBERS).is_some() => Kind::Number,
        Value::Number(number) => {
            let is_unix_time = *number >= LEAST_UNIX_TIME && has_word(header, &["time", "saved"]);
            ((is_unix_time || is_named()) && is_date(&cell.to_text())).then_some(Kind::Stamp)?
        }
        Value::Text(text) => match dates::split_clock(text.trim()) {
            ("", _) => (is_named() || moments::position(header, &CLOCKS).is_some())
                .then_some(Kind::TimeOfDay)?,
            // Under another header, `10.2.14` may be a version.
            (_, "") => (is_named() && is_date(text)).then_some(Kind::Day)?,
            _ if !is_date(text) => return None,
            _ if is_named() => Kind::Stamp,
            _ => Kind::UnnamedStamp,
        },
    };
    (!has_word(header, &OTHER_EVENTS)).then_some(kind)
}

/// Whether a cell is written as a date, and has a date's header or a time of day, but cannot be read.
fn is_an_unread_date(header: &str, cell: &Value) -> bool {
    let Value::Text(text) = cell else {
        return false;
    };
    let (day, clock) = dates::split_clock(text.trim());
    let has_a_clock = clock.starts_with(char::is_numeric);
    let numbers = day.split(|sign: char| !sign.is_ascii_digit());
    let digits = Vec::from_iter(numbers.map(str::len).filter(|&digits| digits > 0));
    let is_written_as_one = match digits[..] {
        [1 | 2] => has_a_clock || words(day).any(|word| dates::month_named(&word).is_some()),
        // `7,5` is an amount.
        [1 | 2, 1 | 2] => !day.contains(','),
        [1 | 2, 4] | [1 | 2 | 4, 1 | 2, 1 | 2 | 4] => true,
        _ => false,
    };
    is_written_as_one
        && (has_a_clock || has_word(header, &STAMPS))
        && !has_word(header, &OTHER_EVENTS)
        && !has_word(header, &["by"])
        && kind(header, cell).is_none()
}

/// Sorts the groups of each file that is out of order, and gives a note on each.
pub(super) fn sort(
    segments: &[Segment],
    groups: &mut [Group],
) -> Result<Vec<String>, AnalysisError> {
    let files = group_in_order(groups, |group| &segments[group[0]].origin.file);
    let mut notes = Vec::new();
    for mut groups in files {
        let times = Times::of(segments, &groups);
        if times.columns.is_empty() {
            refuse_unread_dates(segments, &groups)?;
        }
        let is_newest_first = times.are_newest_first(segments, &groups);
        let [falls, rises] = count(times.steps(&groups));
        if !is_newest_first && (falls == 0 || STEPS_FOR_A_FALL * falls < falls + rises) {
            continue;
        }
        let mut dated = Vec::new();
        for group in &mut groups {
            if is_newest_first {
                group.reverse();
            }
            if times.are_known(group) {
                group.sort_by(|one, other| times.compare(one, other));
                dated.push(group.clone());
            }
        }
        // The groups that could not be sorted would hide them.
        clues::refuse_running_totals(segments, &dated)?;
        let headers = times
            .columns
            .iter()
            .map(|(header, _)| format!("“{header}”"));
        notes.push(format!(
            "a segment's rows were put in order by {}",
            Vec::from_iter(headers).join(", ")
        ));
    }
    Ok(notes.into_iter().unique().collect())
}

/// Refuses rows whose dates differ and cannot be read, since they may be in any order.
fn refuse_unread_dates(segments: &[Segment], groups: &[&mut Group]) -> Result<(), AnalysisError> {
    let unread = |&index: &usize| {
        let row = &segments[index];
        let mut cells = row.other.iter();
        let (header, cell) = cells.find(|(header, cell)| is_an_unread_date(header, cell))?;
        Some((row, header, cell.to_text()))
    };
    let within = (groups.iter()).flat_map(|group| group.iter().filter_map(unread).tuple_windows());
    // Between segments, `Mar-27` and `Apr-27` are the months of two jobs.
    let between = (groups.iter().filter_map(|group| unread(&group[0])))
        .filter(|(_, _, text)| dates::read(text, true).is_none())
        .tuple_windows();
    match within.chain(between).find(|(one, next)| one.2 != next.2) {
        Some(((row, header, text), _)) => Err(AnalysisError::UnreadDates {
            origin: row.origin.clone(),
            column: header.to_string(),
            value: text.to_string(),
        }),
        None => Ok(()),
    }
}

/// When some rows were saved.
struct Times<'a> {
    /// The rows' indices, in order.
    rows: Vec<usize>,
    /// Each column that tells, with a moment for each of those rows.
    columns: Vec<(&'a str, Vec<Option<f64>>)>,
}

impl<'a> Times<'a> {
    fn of(segments: &'a [Segment], groups: &[&mut Group]) -> Self {
        let rows = Vec::from_iter(
            groups
                .iter()
                .flat_map(|group| group.iter().copied())
                .sorted_unstable(),
        );
        let own = Vec::from_iter(rows.iter().map(|&index| &segments[index]));
        let found =
            moments::in_columns(&own, |_, header, cell| Some((kind(header, cell)?, header)));
        let mut found = Vec::from_iter(found);
        // A time of day does not order visits on different days.
        if !found
            .iter()
            .any(|((kind, _), _)| (Kind::Stamp..=Kind::Day).contains(kind))
        {
            found.retain(|((kind, _), _)| *kind != Kind::TimeOfDay);
        }
        let columns = found
            .into_iter()
            .map(|((_, header), moments)| (header, moments))
            .collect();
        Self { rows, columns }
    }

    fn moments(&self, row: usize) -> impl Iterator<Item = Option<f64>> {
        let place = self.rows.partition_point(|&index| index < row);
        self.columns.iter().map(move |(_, moments)| moments[place])
    }

    /// Whether some column has a moment for all of these rows, and each other one for all or none.
    fn are_known(&self, rows: &[usize]) -> bool {
        let filled =
            |&row: &usize| Vec::from_iter(self.moments(row).map(|moment| moment.is_some()));
        (rows.iter().map(filled).all_equal_value()).is_ok_and(|filled| filled.contains(&true))
    }

    fn compare(&self, &one: &usize, &other: &usize) -> Ordering {
        let order = self.moments(one).partial_cmp(self.moments(other));
        order.unwrap_or(Ordering::Equal)
    }

    /// How each row compares with the next of its segment.
    fn steps(&self, groups: &[&mut Group]) -> impl Iterator<Item = Ordering> {
        let known = groups.iter().filter(|group| self.are_known(group));
        let pairs = known.flat_map(|group| group.iter().tuple_windows());
        pairs.map(|(one, other)| self.compare(one, other))
    }

    /// If so, rows of one day are too. A list of jobs may have the newest first, but its segments then still run forwards.
    fn are_newest_first(&self, segments: &[Segment], groups: &[&mut Group]) -> bool {
        let mostly_fall = |[falls, rises]: [usize; 2]| falls > 2 * (1 + rises);
        let rows = self.rows.iter().tuple_windows();
        let ids =
            (self.rows.iter()).filter_map(|&row| Some(segments[row].segment.as_ref()?.as_str()));
        mostly_fall(count(self.steps(groups)))
            || mostly_fall(count(rows.map(|(one, other)| self.compare(one, other))))
                && mostly_fall(count(
                    ids.tuple_windows()
                        .map(|(one, other)| natural_order(one, other)),
                ))
    }
}

/// The steps that go back, and those that go forwards.
fn count(steps: impl Iterator<Item = Ordering>) -> [usize; 2] {
    let counts = steps.counts();
    [Ordering::Greater, Ordering::Less].map(|step| counts.get(&step).copied().unwrap_or(0))
}
