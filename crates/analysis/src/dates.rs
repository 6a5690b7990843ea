//! Dates as tools export them and people type them.

use jiff::civil::Date;
use jiff::{Span, ToSpan};

/// How each month's name begins in English, German, French, Spanish, Italian, Portuguese and Dutch.
#[rustfmt::skip]
const MONTHS: [&[&str]; 12] = [
    &["jan", "jän", "ene", "gen"], &["feb", "fév", "fev"], &["mar", "mär", "mrz", "maa", "mrt"],
    &["apr", "avr", "abr"], &["may", "mai", "mag", "mei"], &["jun", "juin", "giu"], &["jul", "juil", "lug"],
    &["aug", "aoû", "ago"], &["sep", "set"], &["oct", "okt", "ott", "out"], &["nov"], &["dec", "déc", "dez", "dic"],
];
/// What else may stand in a date: ISO's separator, ordinals, weekdays, and the words of other languages.
#[rustfmt::skip]
const FILLERS: [&str; 23] = [
    "t", "st", "nd", "rd", "th", "at", "à", "um", "de", "mon", "tue", "wed", "thu", "fri", "sat", "sun", "年", "月", "日", "년", "월", "일", "г",
];
const EPOCH: Date = Date::constant(1970, 1, 1);
/// The day from which spreadsheets count, for any date after February 1900.
const SPREADSHEET_EPOCH: Date = Date::constant(1899, 12, 30);
const SECONDS_IN_A_DAY: i64 = 86_400;

/// A text up to any time of day, and the rest.
pub(crate) fn split_clock(text: &str) -> (&str, &str) {
    let before_hours = |colon| {
        text[..colon]
            .trim_end_matches(|sign: char| sign.is_ascii_digit())
            .len()
    };
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    // As TMX writes it: `20270315T235900Z`.
    let basic = || {
        text.find(['T', 't'])
            .filter(|&end| end == 8 && is_number(&text[..end]))
    };
    // As Finns and Danes do: `15.3.2027 23.59`.
    let dotted = || {
        let (day, clock) = text.trim_end().rsplit_once(' ')?;
        let is_clock = clock.contains('.')
            && clock
                .split('.')
                .all(|part| part.len() <= 2 && is_number(part));
        (is_clock && day.contains(char::is_numeric)).then_some(day.len())
    };
    // As the French do: `23h59` or `23 h 59`.
    let french = || {
        let (before, minutes) = text.trim_end().rsplit_once('h')?;
        let before = before.trim_end();
        (is_number(minutes.trim_start()) && before.ends_with(char::is_numeric))
            .then_some(before.len())
    };
    let start = text
        .find(':')
        .or_else(french)
        .map(before_hours)
        .or_else(basic)
        .or_else(dotted);
    text.split_at(start.unwrap_or(text.len()))
}

/// The month, from 1, that a lower-case word names.
pub(crate) fn month_named(word: &str) -> Option<i8> {
    let names = |starts: &&[&str]| starts.iter().any(|start| word.starts_with(start));
    Some(MONTHS.iter().position(names)? as i8 + 1)
}

/// The day that a cell names. A month alone stands for its first day.
pub(crate) fn read(cell: &str, day_first: bool) -> Option<Date> {
    let text = split_clock(cell).0.to_lowercase();
    if let Ok(number) = text.trim().parse::<f64>() {
        return of_number(number as i64);
    }
    let mut words = postedit_core::names::words(&text)
        .filter(|word| !FILLERS.iter().any(|filler| is_filler(word, filler)));
    let named = match (words.next(), words.next()) {
        (None, _) => None,
        (Some(word), None) => Some(month_named(&word)?),
        _ => return None,
    };
    let digits = Vec::from_iter(
        text.split(|sign: char| !sign.is_ascii_digit())
            .filter(|run| !run.is_empty()),
    );
    let is_year = |run: &str| run.len() == 4;
    let (year, month, day) = match (named, &digits[..]) {
        (Some(month), &[year]) if !text.starts_with(year) || is_year(year) => (year, month, "1"),
        (Some(month), &[year, day]) if is_year(year) => (year, month, day),
        (Some(month), &[day, year]) => (year, month, day),
        (None, &[year, month]) | (None, &[month, year]) if is_year(year) => {
            (year, month.parse().ok()?, "1")
        }
        (None, &[year, month, day]) if is_year(year) => (year, month.parse().ok()?, day),
        (None, &[day, month, year]) if day_first => (year, month.parse().ok()?, day),
        (None, &[month, day, year]) => (year, month.parse().ok()?, day),
        _ => return None,
    };
    let century = match year.len() {
        2 => 2000,
        4 => 0,
        _ => return None,
    };
    Date::new(
        century + year.parse::<i16>().ok()?,
        month,
        day.parse().ok()?,
    )
    .ok()
}

fn is_filler(word: &str, filler: &str) -> bool {
    word == filler || filler.len() == 3 && word.starts_with(filler) && word.ends_with("day")
}

/// A spreadsheet's serial number, `20270115`, `202701`, or Unix time in seconds or milliseconds.
fn of_number(number: i64) -> Option<Date> {
    let after = |start: Date, days: Span| start.checked_add(days).ok();
    let part = |divisor: i64| (number / divisor % 100) as i8;
    match number {
        30_000..70_000 => after(SPREADSHEET_EPOCH, number.days()),
        199_001..210_000 => Date::new((number / 100) as i16, part(1), 1).ok(),
        19_900_101..21_000_000 => Date::new((number / 10_000) as i16, part(100), part(1)).ok(),
        1_000_000_000..4_000_000_000 => after(EPOCH, (number / SECONDS_IN_A_DAY).days()),
        1_000_000_000_000..4_000_000_000_000 => of_number(number / 1000),
        _ => None,
    }
}

/// What all the cells of one day have in common, if they are dates. It needs no order of day and month.
pub(crate) fn day_of(cell: &str) -> &str {
    split_clock(cell).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_read_however_it_is_spelled() {
        #[rustfmt::skip]
        let spellings = [
            "2027-03-15", "2027-03-15T23:59:00Z", "2027/3/15 9:00", "15.03.2027", "15/03/27", "15-Mar-27", "March 15th, 2027",
            "Monday, 15 March 2027", "15. März 2027", "15 de marzo de 2027", "2027年3月15日", "20270315", "46461", "46461.75",
            "1805112000", "1805112000123", "20270315T235900Z", "15.3.2027 23.59.00", "Mon 15.03.27", "15/03/2027 23h59",
            "15/03/2027 à 23 h 59", "March 15, 2027 at 11:59 PM",
        ];
        for cell in spellings {
            assert_eq!(
                read(cell, true),
                Some(Date::constant(2027, 3, 15)),
                "{cell}"
            );
        }
        for cell in ["2027-03", "03/2027", "Mar-27", "March 2027", "202703"] {
            assert_eq!(read(cell, true), Some(Date::constant(2027, 3, 1)), "{cell}");
        }
        assert_eq!(
            read("3/15/2027 2:05 PM", false),
            Some(Date::constant(2027, 3, 15))
        );
    }

    #[test]
    fn other_labels_are_no_dates() {
        for cell in [
            "3",
            "2027",
            "Q1 2027",
            "2027-W05",
            "v1.2.3",
            "1.2.3",
            "week 12",
            "15 March",
            "31/02/2027",
            "",
        ] {
            assert_eq!(read(cell, true), None, "{cell}");
        }
    }
}
