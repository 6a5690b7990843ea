//! Reads the numbers that are written in digits, with every value that each may stand for.

use std::ops::Range;

use postedit_core::script::is_southeast_asian;

use crate::checks::language::Language;
use crate::profile::DecimalMark;
use crate::text::script::digit_value;
use crate::text::{Kind, Text, Token};

/// What follows the hour of a 24-hour clock.
const HOUR_WORDS: [&str; 12] = [
    "h",
    "uhr",
    "heures",
    "horas",
    "uur",
    "ч",
    "часов",
    "时",
    "時",
    "点",
    "點",
    "시",
];

/// English units, and the metric ones that each makes.
#[rustfmt::skip]
const UNITS: [(&[&str], &[f64]); 9] = [
    (&["mile", "miles", "mi", "mph"], &[1.609]),
    (&["foot", "feet", "ft"], &[0.3048, 30.48]),
    (&["inch", "inches"], &[2.54, 25.4]),
    (&["yard", "yards", "yd"], &[0.9144]),
    (&["pound", "pounds", "lb", "lbs"], &[0.4536, 453.6]),
    (&["ounce", "ounces", "oz"], &[28.35]),
    (&["acre", "acres"], &[0.4047]),
    (&["gallon", "gallons", "gal"], &[3.785, 4.546]),
    (&["cup", "cups"], &[240.0]),
];

/// Units that cannot be taken for a word, each with what it measures and its size.
#[rustfmt::skip]
const MEASURES: [(&[&str], char, f64); 14] = [
    (&["µg", "μg", "mcg", "мкг"], 'g', 1e-6),
    (&["mg", "мг"], 'g', 1e-3),
    (&["g"], 'g', 1.0),
    (&["kg", "кг"], 'g', 1e3),
    (&["lb", "lbs"], 'g', 453.6),
    (&["mm", "мм"], 'm', 1e-3),
    (&["cm", "см"], 'm', 1e-2),
    (&["km", "км"], 'm', 1e3),
    (&["inch", "inches"], 'm', 0.0254),
    (&["foot", "feet", "ft"], 'm', 0.3048),
    (&["mile", "miles", "mph"], 'm', 1609.0),
    (&["ml", "mL", "мл"], 'l', 1e-3),
    (&["cl", "cL"], 'l', 1e-2),
    (&["l", "L"], 'l', 1.0),
];

/// The Thai year is this much ahead.
const BUDDHIST_ERA: f64 = 543.0;

#[derive(Default)]
pub(super) struct Number {
    pub span: Range<usize>,
    /// Without its sign.
    pub value: f64,
    /// Without its scale: the 3 of "3 million".
    pub unscaled: f64,
    /// What else it may mean: 7 pm is 19, and the 1990s are the 90s.
    others: Vec<f64>,
    /// Its groups of digits, if they may be numbers of their own.
    pub parts: Vec<f64>,
    pub is_negative: bool,
    /// Whether anything like a minus sign stands before it.
    pub has_dash: bool,
    /// Whether the other side may leave it out, as it may the minutes of "8:00".
    pub is_optional: bool,
    pub is_clock: bool,
    /// Whether it is part of a fraction such as 1/2, which is often a word in translation.
    pub is_in_fraction: bool,
    /// Whether a word follows it, which may be a scale.
    pub has_word: bool,
    is_morning: bool,
    is_afternoon: bool,
    /// As in 07:00, which only a 24-hour clock writes.
    is_padded: bool,
    /// What its unit measures, and the unit's size.
    unit: Option<(char, f64)>,
    /// Its values in metric units, if it has an English one.
    metric: Vec<f64>,
}

impl Number {
    pub fn readings(&self) -> impl Iterator<Item = f64> {
        [self.value].into_iter().chain(self.others.iter().copied())
    }

    /// Whether the other is this measure in metric units, rounded as people round.
    pub fn converts_to(&self, other: &Self) -> bool {
        let value = if other.is_negative {
            -other.value
        } else {
            other.value
        };
        let is_near = |it: &f64| (it - value).abs() <= (0.07 * it.abs()).max(0.05);
        self.metric.iter().any(is_near)
            || (self.unit.zip(other.unit)).is_some_and(|((kind, ours), (other_kind, theirs))| {
                kind == other_kind
                    && kind != '°'
                    && ours != theirs
                    && (self.value * ours / (other.value * theirs) - 1.0).abs() < 1e-9
            })
    }

    /// Whether the same digits would say something else: 5 mg and 5 g, or 7 pm and 07:00.
    pub fn clashes_with(&self, other: &Self) -> bool {
        let units = self.unit.zip(other.unit);
        units.is_some_and(|(ours, theirs)| ours.0 == theirs.0 && ours.1 != theirs.1)
            || self.is_afternoon && other.is_padded
            || other.is_afternoon && self.is_padded
    }

    pub fn may_be(&self, other: &Self) -> bool {
        let is_evening = |it: &Self| it.is_clock && (13.0..24.0).contains(&it.value);
        !(self.is_morning && is_evening(other) || other.is_morning && is_evening(self))
            && self
                .readings()
                .any(|one| other.readings().any(|other| super::equal(one, other)))
    }
}

pub(super) fn read(text: &Text, language: &Language) -> Vec<Number> {
    let mut numbers: Vec<Number> = Vec::new();
    // The end of the last number, and the scale that it had.
    let (mut next, mut last_scale) = (0, 1.0);
    while let Some(start) =
        (next..text.tokens.len()).find(|&it| text.tokens[it].kind == Kind::Digits)
    {
        let (groups, separators) = groups(text, start);
        let after_digits = groups[groups.len() - 1] + 1;
        let Some(mut number) = value(text, &groups, &separators, language) else {
            numbers.extend(groups.iter().map(|&it| plain(text, it)));
            (next, last_scale) = (after_digits, 1.0);
            continue;
        };
        let (scale, end) = language.number_words.scale_at(text, after_digits);
        number.unscaled = number.value;
        number.value *= scale;
        number.span = text.span(start..end);
        if scale > 1.0 {
            number.parts.clear();
            // "5 m" may be metres, and "4K" a screen.
            if text.at(end - 1).len() == 1 {
                number.others.push(number.unscaled);
            }
        }
        add_sign(text, start, &mut number);
        add_readings(text, start..end, numbers.last(), &mut number);
        match numbers.last_mut() {
            // 1億2000万, and the 3千500万 whose last scale is for all of it.
            Some(last)
                if start == next
                    && last_scale > number.unscaled
                    && !text.tokens[start - 1].first.is_ascii() =>
            {
                if scale > last_scale {
                    last.value *= scale;
                }
                last.value += number.value;
                last.span.end = number.span.end;
            }
            last => {
                // "2 to 3 million"
                if let Some(last) =
                    last.filter(|_| scale > 1.0 && last_scale == 1.0 && start <= next + 2)
                {
                    last.others.push(last.value * scale);
                }
                numbers.push(number);
            }
        }
        (next, last_scale) = (end, scale);
    }
    numbers
}

fn whole(text: &Text, index: usize) -> f64 {
    let digits = text.at(index).chars();
    digits.fold(0.0, |value, it| 10.0 * value + f64::from(digit_value(it)))
}

fn width(text: &Text, index: usize) -> usize {
    text.at(index).chars().count()
}

fn plain(text: &Text, index: usize) -> Number {
    let value = whole(text, index);
    let is_year = (1900.0..2100.0).contains(&value);
    Number {
        span: text.tokens[index].span(),
        value,
        unscaled: value,
        others: Vec::from_iter(is_year.then_some(value % 100.0)),
        ..Number::default()
    }
}

/// The tokens of the groups of digits that hang together, and what stands between them.
fn groups(text: &Text, start: usize) -> (Vec<usize>, Vec<char>) {
    let (mut groups, mut separators) = (vec![start], Vec::new());
    let is_digits = |it: &&Token| it.kind == Kind::Digits;
    loop {
        let last = groups[groups.len() - 1];
        let mark = text.glued_after(last).filter(|it| it.is_one_of(".,'’٫٬．"));
        let (next, separator) = match (mark, text.tokens.get(last + 1).filter(is_digits)) {
            (Some(mark), _) if text.glued_after(last + 1).filter(is_digits).is_some() => {
                (last + 2, mark.first)
            }
            (_, Some(next))
                if text.raw[text.tokens[last].end..next.start].chars().count() == 1
                    && (width(text, start) <= 3 && width(text, last + 1) == 3)
                    && separators.iter().all(|&it| it == ' ') =>
            {
                (last + 1, ' ')
            }
            _ => return (groups, separators),
        };
        groups.push(next);
        separators.push(separator);
    }
}

/// The one number that the groups make, or `None` for a date, a version or a list.
fn value(
    text: &Text,
    groups: &[usize],
    separators: &[char],
    language: &Language,
) -> Option<Number> {
    let first = groups[0];
    let parts: Vec<_> = groups.iter().map(|&it| whole(text, it)).collect();
    let Some((&last, earlier)) = separators.split_last() else {
        let has_point = text.has_before(first, ".") && text.glued_before(first - 1).is_none();
        let places = if has_point { width(text, first) } else { 0 };
        let number = Number {
            value: parts[0] / 10_f64.powi(places as i32),
            ..Number::default()
        };
        return Some(number);
    };
    let places = width(text, groups[groups.len() - 1]);
    // India groups by two before the last three.
    let are_grouped = |count: usize| {
        let widths: Vec<_> = groups[..count].iter().map(|&it| width(text, it)).collect();
        count == 1
            || widths[0] <= 3
                && parts[0] > 0.0
                && widths[count - 1] == 3
                && widths[1..].iter().all(|it| (2..=3).contains(it))
                && separators[..count - 1]
                    .iter()
                    .all(|&it| it == separators[0])
    };
    let digits = groups.iter().zip(&parts).fold(0.0, |all, (&it, part)| {
        all * 10_f64.powi(width(text, it) as i32) + part
    });
    let as_integer = (last != '٫' && are_grouped(groups.len())).then_some(digits);
    let as_decimal =
        (".,٫．".contains(last) && !earlier.contains(&last) && are_grouped(groups.len() - 1))
            .then(|| digits / 10_f64.powi(places as i32));
    let mark = if last == ',' {
        DecimalMark::Comma
    } else {
        DecimalMark::Point
    };
    let (value, other) = match (as_integer, as_decimal, language.decimal_mark) {
        (Some(_), Some(decimal), Some(ours)) if ours == mark => (decimal, None),
        (Some(integer), Some(_), Some(DecimalMark::Point | DecimalMark::Comma)) => (integer, None),
        (Some(integer), decimal, _) => (integer, decimal),
        (None, decimal, _) => (decimal?, None),
    };
    Some(Number {
        value,
        others: Vec::from_iter(other),
        parts,
        ..Number::default()
    })
}

fn add_sign(text: &Text, start: usize, number: &mut Number) {
    let start = start - usize::from(text.has_before(start, "$€£¥"));
    let Some(dash) = text.before(start).filter(|it| it.is_one_of("-−–‑—－")) else {
        return;
    };
    number.has_dash = true;
    // In "10-20", "10 % -20 %" and "COVID-19" it is no sign.
    let is_range = text
        .before(start - 1)
        .is_some_and(|it| it.kind == Kind::Digits || it.is_one_of("%°年月日"));
    let is_free = text.glued_before(start - 1).is_none_or(|it| {
        it.is_one_of("(（[:=：，、~～")
            || it.kind == Kind::Tag
            || it.kind == Kind::Unspaced
                && text
                    .before(start - 2)
                    .is_none_or(|it| it.kind != Kind::Digits)
    });
    number.is_negative =
        text.glued_before(start).is_some() && is_free && !is_range && dash.first != '—';
    if number.is_negative {
        number.span.start = dash.start;
    }
}

/// Times of day, measures, decades, shortened years and squared units.
fn add_readings(text: &Text, tokens: Range<usize>, previous: Option<&Number>, number: &mut Number) {
    let is = |index, expected: &str| text.at(index).eq_ignore_ascii_case(expected);
    let (start, end) = (tokens.start, tokens.end);
    let has_minutes = is(end, ":")
        && text
            .glued_after(end)
            .is_some_and(|it| it.kind == Kind::Digits);
    let after_time = if has_minutes { end + 2 } else { end };
    let says =
        |letter, both| is(after_time, both) || is(after_time, letter) && is(after_time + 2, "m");
    let hour = number.parts.first().copied().unwrap_or(number.value);
    let value = number.value;
    if hour <= 24.0 {
        number.is_morning = says("a", "am");
        number.is_clock = has_minutes || HOUR_WORDS.iter().any(|it| is(end, it));
        number.is_afternoon = says("p", "pm");
        number.is_padded =
            number.is_clock && text.at(start).len() == 2 && text.at(start).starts_with('0');
        if number.is_afternoon || number.is_morning && hour == 12.0 {
            number.others.push((value + 12.0) % 24.0);
        } else if number.is_clock && hour > 12.0 {
            number.others.push(value - 12.0);
        }
    }
    let unit = text.at(end + usize::from(is(end, "-")));
    if let Some((_, factors)) = UNITS.iter().find(|it| it.0.contains(&unit)) {
        number.metric.extend(factors.iter().map(|it| it * value));
    } else if unit == "°" && text.at(end + 1) == "F" {
        let degrees = if number.is_negative { -value } else { value };
        number.metric.push(((degrees - 32.0) / 1.8).round());
    }
    number.has_word = text.tokens.get(end).is_some_and(|it| it.is_letters());
    // French elides its article, as in "15 l'an dernier".
    let is_elided = || text.has_after(end, "'’");
    number.unit = match (unit, text.at(end + 1)) {
        ("°", "C") => Some(('°', 1.0)),
        ("°", "F") => Some(('°', 1.8)),
        _ => MEASURES
            .iter()
            .find(|it| it.0.contains(&unit) && !is_elided())
            .map(|it| (it.1, it.2)),
    };
    let percent = unit
        .chars()
        .next()
        .and_then(|sign| super::words::in_percent(value, sign));
    number.others.extend(percent);
    if (2400.0..2700.0).contains(&value) && text.raw.contains(is_southeast_asian) {
        number.others.push(value - BUDDHIST_ERA);
    }
    let is_fraction_at = |at: usize| {
        ["1", "2", "3"].contains(&text.at(at))
            && is(at + 1, "/")
            && ["2", "3", "4"].contains(&text.at(at + 2))
            && !is(at + 3, "/")
            && !(at > 0 && is(at - 1, "/"))
    };
    number.is_in_fraction = is_fraction_at(start) || start >= 2 && is_fraction_at(start - 2);
    let before = if start > 0 { text.at(start - 1) } else { "" };
    let is_century = is(end, "世") && (end..end + 8).any(|it| is(it, "代"));
    let is_power = (value == 2.0 || value == 3.0)
        && text.glued_before(start).is_some()
        && ["m", "km", "cm", "mm", "м", "км"].contains(&before);
    number.is_optional =
        is_century || is_power || text.at(start) == "00" || is_in_idiom(text, start);
    let ends_decade = |it: &Token| matches!(it.first, 's' | 'e' | '年') || it.is_one_of("'’-.");
    if (1000.0..2100.0).contains(&value)
        && value % 10.0 == 0.0
        && text.glued_after(start).is_some_and(ends_decade)
    {
        let century = (value / 100.0).floor() + 1.0;
        number.others.extend([value % 100.0, century]);
    }
    if let Some(year) = previous.filter(|it| (1000.0..2100.0).contains(&it.value))
        && value < 100.0
        && (number.has_dash || before == "/")
    {
        number.others.push(year.value - year.value % 100.0 + value);
    }
}

/// Whether the digits at `index` are part of an English word or idiom, as in "3rd-party" and "24/7".
fn is_in_idiom(text: &Text, index: usize) -> bool {
    const IDIOMS: [&str; 12] = [
        "24/7", "24/7/365", "24x7", "1-on-1", "1-to-1", "2fa", "b2b", "b2c", "p2p", "i18n", "l10n",
        "a11y",
    ];
    const NOUNS: [&str; 6] = ["party", "parties", "hand", "aid", "person", "class"];
    let is = |index, words: &[&str]| {
        words
            .iter()
            .any(|it| it.eq_ignore_ascii_case(text.at(index)))
    };
    let is_ordinal = is(index, &["1", "2", "3"])
        && text.glued_after(index).is_some()
        && is(index + 1, &["st", "nd", "rd"]);
    let token = &text.tokens[index];
    let is_part = |it: char| it.is_ascii_alphanumeric() || it == '/';
    let stands_at = |idiom: &str, at: usize| {
        let end = at + idiom.len();
        text.raw
            .get(at..end)
            .is_some_and(|written| written.eq_ignore_ascii_case(idiom))
            && !text.raw[..at].ends_with(is_part)
            && !text.raw[end..].starts_with(is_part)
    };
    let is_part_of = |idiom: &&str| {
        idiom
            .match_indices(text.at(index))
            .filter_map(|(offset, _)| token.start.checked_sub(offset))
            .any(|at| stands_at(idiom, at))
    };
    let is_glued = text.glued_before(index).is_some() || text.glued_after(index).is_some();
    is_ordinal && (text.has_after(index + 1, "-‐‑") || is(index + 2, &NOUNS))
        || is_glued && IDIOMS.iter().any(is_part_of)
}
