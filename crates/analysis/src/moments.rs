//! Columns that say when something was done, as numbers that can be sorted.

use std::collections::BTreeMap;

use jiff::civil::Date;
use postedit_core::{Segment, Value};

/// The place of a header among some names, by its letters alone.
pub(crate) fn position(header: &str, names: &[&str]) -> Option<usize> {
    let letters = || {
        let letters = header.chars().filter(char::is_ascii_alphabetic);
        letters.map(|letter| letter.to_ascii_lowercase())
    };
    names.iter().position(|name| name.chars().eq(letters()))
}

/// Each row's moment by each column that most rows have. `rank` picks the cells, and gives their column's key.
///
/// Where dates may begin with the day or with the month, the reading that fits most cells is taken,
/// and of two that fit, the one that spans less time.
pub(crate) fn in_columns<'a, Key: Ord, Rank: Fn(&Segment, &'a str, &Value) -> Option<Key>>(
    rows: &[&'a Segment],
    rank: Rank,
) -> impl Iterator<Item = (Key, Vec<Option<f64>>)> + use<'a, Key, Rank> {
    let mut columns = BTreeMap::<_, Vec<_>>::new();
    for (index, row) in rows.iter().enumerate() {
        for (header, value) in &row.other {
            if let Some(rank) = rank(row, header, value) {
                columns
                    .entry(rank)
                    .or_insert_with(|| vec![None; rows.len()])[index] = Some(value);
            }
        }
    }
    columns.into_iter().filter_map(|(key, cells)| {
        let read = |day_first| Vec::from_iter(cells.iter().map(|&it| moment(it?, day_first)));
        let misfit = |moments: &Vec<Option<f64>>| {
            let known = || moments.iter().flatten().copied();
            let span = known().fold(f64::MIN, f64::max) - known().fold(f64::MAX, f64::min);
            (moments.len() - known().count(), span as u64)
        };
        let best = [read(true), read(false)].into_iter().min_by_key(misfit);
        Some((key, best.filter(|it| 2 * misfit(it).0 < cells.len())?))
    })
}

/// A number, or for a date and a time the seconds since the year 0.
fn moment(cell: &Value, day_first: bool) -> Option<f64> {
    let text = match cell {
        Value::Number(number) => return Some(*number),
        Value::Text(text) => text.trim().to_lowercase(),
    };
    if let Ok(number) = text.parse::<f64>() {
        return number.is_finite().then_some(number);
    }
    let (day, clock) = crate::dates::split_clock(&text);
    let days = match day.contains(|sign: char| sign.is_ascii_digit()) || clock.is_empty() {
        true => (crate::dates::read(day, day_first)? - Date::ZERO).get_days(),
        false => 0,
    };
    let (clock, offset) = clock.split_at(clock.find(['+', '-']).unwrap_or(clock.len()));
    let [hours, minutes, seconds] = pairs_of_digits(clock);
    let hours = match hours {
        _ if clock.contains("pm") => hours % 12.0 + 12.0,
        _ if clock.contains("am") => hours % 12.0,
        _ => hours,
    };
    let [ahead_hours, ahead_minutes, _] = pairs_of_digits(offset);
    let sign = if offset.starts_with('-') { -1.0 } else { 1.0 };
    let hours = 24.0 * f64::from(days) + hours - sign * ahead_hours;
    Some(3600.0 * hours + 60.0 * (minutes - sign * ahead_minutes) + seconds)
}

/// The hours, minutes and seconds of `4:46`, `04.46.00` or `044600`.
fn pairs_of_digits(clock: &str) -> [f64; 3] {
    let runs = clock.as_bytes().split(|sign| !sign.is_ascii_digit());
    let mut numbers = (runs.flat_map(|run| run.chunks(2)))
        .filter_map(|pair| str::from_utf8(pair).ok()?.parse().ok());
    std::array::from_fn(|_| numbers.next().unwrap_or(0.0))
}
