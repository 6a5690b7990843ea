//! What a column of times is written in, and whether the result can be believed.

use std::collections::HashSet;

use itertools::Itertools;
use postedit_core::words::CHARS_PER_WORD;
use postedit_core::{Segment, UnitSource, UnitTaken, names, typed};

use super::columns::header_unit;
use super::rows::Table;
use super::{Role, TimeUnit, numbers};
use crate::Problem;
use crate::error::excerpt;

/// The seconds a word that a file's middle row may take before its time unit is doubted.
///
/// Real studies lie between 2 and 10. In minutes they would read as under 0.2, and in
/// milliseconds as over 2,000.
const HUMAN_PACE: std::ops::Range<f64> = 0.25..200.0;

/// The seconds a word that a unit must give for it to be suggested.
const USUAL_PACE: std::ops::Range<f64> = 0.5..60.0;

/// With this many different fractions and none of 0.60 or more, they are sixtieths. Decimal
/// fractions that are spread evenly do that one time in sixty.
const FRACTIONS_TO_TELL: usize = 8;

/// The steps, in seconds, to which people round: from half a minute to a tenth of an hour.
const ROUNDING_STEPS: std::ops::RangeInclusive<u64> = 30..=360;

/// Rounding up adds half a step to each time, which moves a saving by several points where the
/// middle row takes no more than this many steps.
const FEW_STEPS: u64 = 4;

/// The times that it takes to tell that they were rounded.
const ROWS_TO_TELL: usize = 10;

/// A column's times in seconds, and the step to which they were rounded.
pub(super) struct Times {
    seconds: Vec<Option<f64>>,
    step: f64,
}

impl Times {
    /// `None` unless every filled cell is a time.
    pub(super) fn read(table: &Table, column: usize, unit: TimeUnit) -> Option<Self> {
        let mark = table.decimal_mark(Role::Seconds, column, Some(unit));
        let (mut decimals, mut scale) = (0, unit.to_seconds(1.0));
        let mut read = |cell: &str| {
            if numbers::is_missing(cell) {
                return Some(None);
            }
            let fraction = cell.rsplit_once(['.', ',']).map_or("", |it| it.1);
            decimals = decimals.max(fraction.bytes().take_while(u8::is_ascii_digit).count());
            if numbers::number(cell, mark).is_err() {
                scale = 1.0;
            }
            numbers::seconds(cell, unit, mark).ok().map(Some)
        };
        let seconds = table.cells(column).map(&mut read).collect::<Option<_>>()?;
        let step = scale / 10_f64.powi(decimals.min(20) as i32);
        Some(Self { seconds, step })
    }

    /// Whether `other` has nothing but these times, rounded up, down or to the nearest.
    pub(super) fn include(&self, other: &Self) -> bool {
        let (mut least, mut most) = (0.0_f64, 0.0_f64);
        for pair in self.seconds.iter().zip(&other.seconds) {
            match pair {
                (Some(own), Some(theirs)) => {
                    (least, most) = (least.min(theirs - own), most.max(theirs - own));
                }
                (None, Some(_)) => return false,
                (_, None) => {}
            }
        }
        most - least <= self.step.max(other.step) + 1e-6
    }
}

/// The columns of a stopwatch's hours, minutes and seconds, from the largest, if the column of
/// times is one of them.
pub(super) fn stopwatch(table: &Table) -> Option<Vec<(usize, TimeUnit)>> {
    let chosen = table.columns.of(Role::Seconds)?;
    let mut candidates = table.columns.rivals(Role::Seconds).collect::<Vec<_>>();
    candidates.insert(0, chosen);
    let is_a_unit = |column: &usize| unit_in(table.names[*column].trim()).is_some();
    let is_near = |column: &usize| (1..=2).contains(&chosen.saturating_sub(*column));
    let unassigned = table.columns.unassigned.iter().copied();
    candidates.extend(unassigned.filter(is_near).filter(is_a_unit));
    let part = |unit| {
        let has_it = |column: &&usize| header_unit(table.names[**column]) == Some(unit);
        Some((*candidates.iter().find(has_it)?, unit))
    };
    let parts = [TimeUnit::Hours, TimeUnit::Minutes, TimeUnit::Seconds].map(part);
    let is_run = parts[1].is_some() && (parts[0].is_some() || parts[2].is_some());
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    if !is_run || parts.iter().all(|(column, _)| *column != chosen) {
        return None;
    }
    let mut all = Vec::new();
    for (index, &(column, unit)) in parts.iter().enumerate() {
        let times = Times::read(table, column, unit)?;
        let fits = |seconds: &f64| {
            let amount = seconds / unit.to_seconds(1.0);
            (index == 0 || amount <= 60.0) && (index + 1 == parts.len() || amount.fract() == 0.0)
        };
        if !times.seconds.iter().flatten().all(fits) {
            return None;
        }
        all.push(times);
    }
    let (smallest, larger) = all.split_last()?;
    (!larger.iter().all(|it| smallest.include(it))).then_some(parts)
}

/// The unit that a cell such as `Min.` names.
pub(super) fn unit_in(cell: &str) -> Option<TimeUnit> {
    TimeUnit::named(&cell.trim_end_matches('.').to_lowercase())
}

/// The column that names the unit of each row's time.
pub(super) fn unit_column(table: &Table) -> Option<usize> {
    let times = table.columns.of(Role::Seconds)?;
    table.columns.unassigned.iter().copied().find(|&column| {
        let units = || table.filled(column).filter(|it| unit_in(it).is_some());
        // Under another header, `m` or `hr` may be a sex or a language.
        let is_meant = table.names[column].to_lowercase().contains("unit")
            || column == times + 1 && units().any(|it| it.len() > 2);
        is_meant && 2 * units().count() > table.filled(column).count()
    })
}

/// The unit in which the times are read.
pub(super) fn unit_taken(table: &Table) -> Option<UnitTaken> {
    let first = table.filled(table.columns.of(Role::Seconds)?).next()?;
    let unit = table.time_unit().unwrap_or(TimeUnit::Seconds);
    let is_spelled_out = table.columns.row_units.is_some()
        || numbers::number(first, None).is_err() && first.contains(char::is_alphabetic);
    let parts = table.columns.time_parts.len();
    let from = match (table.options.time_unit, table.columns.time_unit) {
        _ if is_spelled_out => UnitSource::Cells,
        (Some(_), _) if parts == 0 => UnitSource::Stated,
        (_, Some(_)) => UnitSource::Header,
        _ => UnitSource::Assumed,
    };
    let name = match (first.matches(':').count(), unit) {
        _ if is_spelled_out => "as written",
        (_, TimeUnit::Minutes) if parts == 1 => "hours and minutes",
        _ if parts == 1 => "minutes and seconds",
        _ if parts == 2 => "hours, minutes and seconds",
        (0, _) => unit.name(),
        (1, TimeUnit::Hours) => "h:mm",
        (1, _) => "m:ss",
        (_, TimeUnit::Minutes) if !table.has_full_clocks() => "m:ss",
        _ => "h:mm:ss",
    };
    Some(UnitTaken { name, from })
}

/// Refuses times that were written in another way than they were read.
pub(super) fn check(table: &Table, segments: &[Segment]) -> Result<(), Problem> {
    let Some((index, taken)) = table.columns.of(Role::Seconds).zip(unit_taken(table)) else {
        return Ok(());
    };
    let (column, unit) = (excerpt(table.names[index].trim()), table.time_unit());
    let is_long = matches!(unit, Some(TimeUnit::Minutes | TimeUnit::Hours));
    if is_long
        && taken.from == UnitSource::Header
        && table.options.decimal_mark.is_none()
        && !names::has_word(table.names[index], &["decimal"])
        && let Some(value) = sixtieths(table.filled(index), unit == Some(TimeUnit::Hours))
    {
        let unit = match unit {
            Some(TimeUnit::Hours) => "h.mm",
            _ => "m.ss",
        };
        return Err(Problem::Sixtieths {
            column,
            value,
            unit,
        });
    }
    if table.options.uses_times()
        && taken.from != UnitSource::Stated
        && let Some(minutes) = unread_minutes(table, index, segments)
    {
        let minutes = excerpt(table.names[minutes].trim());
        return Err(Problem::UnreadMinutes { column, minutes });
    }
    let paces = paces(segments, |row| segments[row].seconds);
    let quantile = |tenths: usize| paces.get(paces.len() * tenths / 10).copied();
    let is_doubtful = |pace: &f64| match taken.from {
        UnitSource::Stated | UnitSource::Cells => false,
        UnitSource::Assumed => !HUMAN_PACE.contains(pace),
        // Converting changes nothing in such a column.
        _ if unit == Some(TimeUnit::Seconds) && !table.options.uses_times() => false,
        // Most of a job may be confirmed at a glance, but not nine tenths of it.
        UnitSource::Header => *pace >= HUMAN_PACE.end || quantile(9) < Some(HUMAN_PACE.start),
    };
    if let Some(pace) = quantile(5).filter(is_doubtful) {
        let units = likely_units(table, index, segments);
        return Err(Problem::DoubtfulTimeUnit {
            column,
            pace,
            units,
        });
    }
    let matters = |_: &u64| table.options.uses_times() && !are_whole_documents(segments);
    match coarse_step(segments, is_long).filter(matters) {
        Some(step) => Err(Problem::CoarseTimes { column, step }),
        None => Ok(()),
    }
}

/// The units in which a column gives a usual pace, or else all of them.
fn likely_units(table: &Table, column: usize, segments: &[Segment]) -> Vec<&'static str> {
    let has_sixtieths = sixtieths(table.filled(column), false).is_some();
    // Such cells stay `h:mm:ss` in any unit.
    let has_full_clocks = table.has_third_fields(column);
    let is_likely = |name: &&str| {
        let times = TimeUnit::named(name).and_then(|unit| Times::read(table, column, unit));
        let paces = paces(segments, |row| times.as_ref()?.seconds[row]);
        !has_full_clocks
            && (has_sixtieths || !name.contains('.'))
            && (paces.get(paces.len() / 2)).is_some_and(|it| USUAL_PACE.contains(it))
    };
    let all = ["ms", "s", "m.ss", "min", "h.mm", "h"];
    let likely = Vec::from_iter(all.into_iter().filter(is_likely));
    if likely.is_empty() {
        vec!["ms", "s", "min", "h"]
    } else {
        likely
    }
}

/// A column of small whole numbers, beside seconds that stop just short of 60, which makes the pace
/// steadier if it is added as minutes.
fn unread_minutes(table: &Table, seconds: usize, segments: &[Segment]) -> Option<usize> {
    let times = || segments.iter().filter_map(|it| it.seconds);
    if times().count() < 2 * ROWS_TO_TELL || !(50.0..60.0).contains(&times().fold(0.0, f64::max)) {
        return None;
    }
    let variance = |minutes: &[u8]| {
        let paces = paces(segments, |row| {
            let minutes = minutes.get(row).copied().unwrap_or(0);
            Some(segments[row].seconds? + 60.0 * f64::from(minutes))
        });
        let count = paces.len() as f64;
        let mean = paces.iter().map(|it| it.ln()).sum::<f64>() / count;
        paces.iter().map(|it| (it.ln() - mean).powi(2)).sum::<f64>() / count
    };
    // Adding much to every time steadies them a little, whatever is added.
    let is_steadier = |minutes: Vec<u8>| {
        let share = if minutes.contains(&0) { 0.9 } else { 0.5 };
        variance(&minutes) < share * variance(&[])
    };
    let is_minutes = |column: &usize| {
        let whole = |cell: &str| match cell {
            "" => Some(0),
            _ => cell.parse::<u8>().ok().filter(|&it| it < 60),
        };
        let minutes: Option<Vec<_>> = table.cells(*column).map(whole).collect();
        // Adding the same to each of a person's times would steady them too.
        !super::rivals::describes_people(table, *column) && minutes.is_some_and(is_steadier)
    };
    let unassigned = table.columns.unassigned.iter().copied();
    unassigned
        .filter(|it| it.abs_diff(seconds) == 1)
        .find(is_minutes)
}

/// Whether each row is all that someone did of a document, which is timed as well as it can be.
fn are_whole_documents(segments: &[Segment]) -> bool {
    let mut seen = HashSet::new();
    segments.iter().all(|row| {
        row.segment.is_none()
            && row.document.is_some()
            && seen.insert((&row.participant, &row.target_lang, &row.document))
    })
}

/// A number such as `1.06`, if the column's fractions all stop short of 60 hundredths.
/// A few jobs' hours cannot tell, and the two readings differ by up to 24 minutes, so there one such number is enough.
fn sixtieths<'a>(cells: impl Iterator<Item = &'a str>, are_hours: bool) -> Option<String> {
    let (mut fractions, mut example, mut reading) = (HashSet::new(), None, None);
    for cell in cells {
        let amount = numbers::number(cell, None).ok()?;
        let hundredths = amount.fract() * 100.0;
        if (hundredths - hundredths.round()).abs() > 1e-6 || hundredths > 59.5 {
            return None;
        }
        fractions.insert(hundredths.round() as u32);
        example = example.or((amount > 1.0 && hundredths > 0.5).then_some(cell));
        reading = reading.or((are_hours && typed::may_be_a_clock(cell)).then_some(cell));
    }
    fractions.remove(&0);
    (example.filter(|_| fractions.len() >= FRACTIONS_TO_TELL))
        .or(reading)
        .map(excerpt)
}

/// The seconds a word of up to a thousand rows, from the fastest.
fn paces(segments: &[Segment], seconds: impl Fn(usize) -> Option<f64>) -> Vec<f64> {
    let sample = (0..segments.len()).step_by(segments.len() / 1000 + 1);
    let paces = sample.filter_map(|row| Some(seconds(row)? / words(&segments[row])?));
    let paces = paces.filter(|pace| pace.is_finite() && *pace > 0.0);
    paces.sorted_by(f64::total_cmp).collect()
}

fn words(segment: &Segment) -> Option<f64> {
    (segment.source_words()).or_else(|| Some(segment.stated_chars? / CHARS_PER_WORD))
}

/// The seconds to which all times were rounded, if that is much of the middle row's time.
fn coarse_step(segments: &[Segment], is_in_a_long_unit: bool) -> Option<u64> {
    let whole = |seconds: f64| ((seconds - seconds.round()).abs() < 1e-3).then(|| seconds.round());
    let times = segments.iter().filter_map(|it| it.seconds);
    let times = times.map(|it| Some(whole(it)? as u64));
    let mut times: Vec<_> = times.collect::<Option<_>>()?;
    times.sort_unstable();
    let step = times.iter().copied().fold(0, num_integer::gcd);
    if times.len() < ROWS_TO_TELL
        || !ROUNDING_STEPS.contains(&step)
        || times[times.len() / 2] > FEW_STEPS * step
    {
        return None;
    }
    // Texts of one length may well take one round time. Texts of many lengths do not.
    let lengths = segments.iter().filter_map(words).map(f64::to_bits);
    times.dedup();
    let was_rounded =
        is_in_a_long_unit || step == 60 && times.len() > 2 && lengths.unique().count() > 4;
    was_rounded.then_some(step)
}
