//! Numbers and times as people write them.

/// The unit of a column of times.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TimeUnit {
    /// Thousandths of a second.
    Milliseconds,
    /// Seconds.
    Seconds,
    /// Minutes.
    Minutes,
    /// Hours.
    Hours,
    /// Minutes, with seconds after the decimal mark: `1.06` is 66 seconds.
    MinutesAndSeconds,
    /// Hours, with minutes after the decimal mark.
    HoursAndMinutes,
    /// The natural logarithm of seconds, as in tables prepared for a model.
    LogSeconds,
}

impl TimeUnit {
    /// A name that [`named`](Self::named) knows it by. Nobody can name a logarithm.
    pub fn abbreviation(self) -> &'static str {
        ["ms", "s", "min", "h", "m.ss", "h.mm", "log"][self as usize]
    }

    /// The unit that a lower-case word or abbreviation stands for.
    pub fn named(word: &str) -> Option<Self> {
        match word {
            "ms" | "msec" | "millis" | "milliseconds" => Some(Self::Milliseconds),
            "s" | "sec" | "secs" | "second" | "seconds" | "sek" | "sekunden" | "secondes"
            | "segundos" | "secondi" | "seconden" | "ss" | "sekundy" | "сек" | "секунды" | "秒"
            | "초" => Some(Self::Seconds),
            "m" | "min" | "mins" | "minute" | "minutes" | "minuten" | "minutos" | "minuti"
            | "mm" | "minuty" | "мин" | "минуты" | "分" | "分钟" | "분" => {
                Some(Self::Minutes)
            }
            "h" | "hh" | "hr" | "hrs" | "hour" | "hours" | "stunden" | "heures" | "horas" => {
                Some(Self::Hours)
            }
            "m.ss" | "mm.ss" | "mss" => Some(Self::MinutesAndSeconds),
            "h.mm" | "hh.mm" | "hmm" => Some(Self::HoursAndMinutes),
            _ => None,
        }
    }

    /// The seconds in a time that is written as in a table's column of this unit.
    pub fn read(self, text: &str) -> Option<f64> {
        seconds(text, self, None).ok()
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Milliseconds => "milliseconds",
            Self::Seconds => "seconds",
            Self::Minutes => "minutes",
            Self::Hours => "hours",
            Self::MinutesAndSeconds => "m.ss",
            Self::HoursAndMinutes => "h.mm",
            Self::LogSeconds => "log seconds",
        }
    }

    pub(super) fn to_seconds(self, amount: f64) -> f64 {
        let sixtieths = || 60.0 * amount.trunc() + (amount.fract() * 1e5).round() / 1e3;
        match self {
            Self::Milliseconds => amount / 1000.0,
            Self::Seconds => amount,
            Self::Minutes => amount * 60.0,
            Self::Hours => amount * 3600.0,
            Self::MinutesAndSeconds => sixtieths(),
            Self::HoursAndMinutes => 60.0 * sixtieths(),
            Self::LogSeconds => amount.exp(),
        }
    }
}

/// The sign between a number's whole and its fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

impl DecimalMark {
    /// The mark that this number proves, if it can be read in one way only.
    pub(super) fn shown_by(number: &str) -> Option<Self> {
        let last = number.rfind(['.', ','])?;
        let (mark, other) = match &number[last..=last] {
            "." => (Self::Point, Self::Comma),
            _ => (Self::Comma, Self::Point),
        };
        match (mark.read(number), other.read(number)) {
            (Some(_), None) => Some(mark),
            (None, Some(_)) => Some(other),
            _ => None,
        }
    }

    /// The value of `number` if this is its decimal mark, and any other sign groups thousands.
    fn read(self, number: &str) -> Option<f64> {
        let (mark, grouping) = match self {
            Self::Point => ('.', ','),
            Self::Comma => (',', '.'),
        };
        let (whole, fraction) = number.split_once(mark).unwrap_or((number, "0"));
        let mut groups = whole.split([grouping, ' ', '\u{A0}', '\u{202F}', '\'', '’']);
        let mut digits = groups.next()?.to_owned();
        let may_group = (1..=3).contains(&digits.trim_start_matches('-').len())
            && !digits.trim_start_matches('-').starts_with('0');
        for group in groups {
            (may_group && group.len() == 3).then(|| digits.push_str(group))?;
        }
        format!("{digits}.{fraction}").parse().ok()
    }
}

/// Why a cell gave no number.
#[derive(Debug, PartialEq)]
pub(super) enum NotRead {
    Text,
    Ambiguous,
}

/// Whether a cell says that its number is missing.
pub(super) fn is_missing(cell: &str) -> bool {
    [
        "", "-", "---", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none",
    ]
    .iter()
    .any(|word| cell.eq_ignore_ascii_case(word))
}

/// Reads a number. `mark` settles those such as `1,234` that can be read in two ways.
pub(super) fn number(cell: &str, mark: Option<DecimalMark>) -> Result<f64, NotRead> {
    if let Some(size) = cell.strip_prefix('−')
        && !size.starts_with(['−', '-'])
    {
        return number(size, mark).map(|it| -it);
    }
    let is_plain =
        || mark == Some(DecimalMark::Point) || !cell.contains('.') || cell.contains(['e', 'E']);
    let value = match cell.parse::<f64>() {
        Ok(value) if is_plain() => value,
        _ => match (
            DecimalMark::Point.read(cell),
            DecimalMark::Comma.read(cell),
            mark,
        ) {
            (Some(point), Some(comma), None) if point != comma => return Err(NotRead::Ambiguous),
            (_, Some(value), Some(DecimalMark::Comma)) => value,
            (point, comma, _) if cell.contains(|it: char| it.is_ascii_digit()) => {
                point.or(comma).ok_or(NotRead::Text)?
            }
            _ => return Err(NotRead::Text),
        },
    };
    Some(value).filter(|it| it.is_finite()).ok_or(NotRead::Text)
}

/// Reads a time in seconds: a number of `unit`s, a clock reading, or `1m 23s`.
pub(super) fn seconds(
    cell: &str,
    unit: TimeUnit,
    mark: Option<DecimalMark>,
) -> Result<f64, NotRead> {
    let seconds = match number(cell, mark) {
        Ok(amount) => Some(unit.to_seconds(amount)),
        Err(NotRead::Ambiguous) => return Err(NotRead::Ambiguous),
        Err(NotRead::Text) if cell.contains(':') => clock(cell, unit),
        Err(NotRead::Text) => Some(with_units(&cell.to_lowercase(), mark)?),
    };
    seconds.filter(|it| it.is_finite()).ok_or(NotRead::Text)
}

/// `h:mm:ss.f` or `m:ss.f`. A unit of hours or minutes is that of the first field, which reads
/// `3:44` as hours, or `2:14:00` as what a spreadsheet makes of a typed `2:14`.
pub(super) fn clock(cell: &str, unit: TimeUnit) -> Option<f64> {
    let fields: Vec<f64> = cell.split(':').map(clock_field).collect::<Option<_>>()?;
    let first = match (unit, &fields[..]) {
        (_, [_, _, _, _, ..]) => return None,
        (TimeUnit::Hours, _) => 3600.0,
        (TimeUnit::Minutes, _) | (_, [_, _]) => 60.0,
        _ => 3600.0,
    };
    let is_a_clock = fields[0] >= 0.0 && fields[1..].iter().all(|it| (0.0..=60.0).contains(it));
    let lengths = [first, first / 60.0, first / 3600.0];
    let seconds = fields
        .iter()
        .zip(lengths)
        .map(|(field, length)| field * length);
    is_a_clock.then(|| seconds.sum())
}

fn clock_field(field: &str) -> Option<f64> {
    field.replace(',', ".").parse().ok()
}

/// The last field of `h:mm:ss`. It is 0 in all that a spreadsheet makes of a typed `m:ss`.
pub(super) fn third_field(cell: &str) -> Option<f64> {
    clock_field(cell.split(':').nth(2)?.trim())
}

fn with_units(mut rest: &str, mark: Option<DecimalMark>) -> Result<f64, NotRead> {
    let mut total = 0.0;
    while !rest.is_empty() {
        let (amount, after) = rest.split_at(rest.find(char::is_alphabetic).ok_or(NotRead::Text)?);
        let end = after.find(|it: char| !it.is_alphabetic());
        let (unit, after) = after.split_at(end.unwrap_or(after.len()));
        let unit = TimeUnit::named(unit).ok_or(NotRead::Text)?;
        total += unit.to_seconds(number(amount.trim(), mark)?);
        rest = after;
        // `2h35` and `1m23`. With one digit, `1h5` may be one and a half.
        if matches!(unit, TimeUnit::Hours | TimeUnit::Minutes)
            && rest.trim().len() == 2
            && let Ok(sixtieths @ ..60) = rest.trim().parse::<u8>()
        {
            return Ok(total + unit.to_seconds(sixtieths.into()) / 60.0);
        }
    }
    Ok(total)
}

#[cfg(test)]
mod tests {
    use super::DecimalMark::{Comma, Point};
    use super::*;

    #[test]
    fn a_number_with_one_reading_needs_no_mark() {
        assert_eq!(number("1.2345e3", None), Ok(1234.5));
        for cell in [
            "1234.5", "1234,5", "1,234.5", "1.234,5", "1 234,5", "1'234.5", "1.2345e3",
        ] {
            assert_eq!(number(cell, None), Ok(1234.5), "{cell}");
        }
        assert_eq!(number("0,125", None), Ok(0.125));
        assert_eq!(number("−0.5", None), Ok(-0.5));
    }

    #[test]
    fn a_number_with_two_readings_follows_the_mark() {
        assert_eq!(number("1,234", None), Err(NotRead::Ambiguous));
        assert_eq!(number("1,234", Some(Point)), Ok(1234.0));
        assert_eq!(number("1,234", Some(Comma)), Ok(1.234));
        assert_eq!(number("1.234", Some(Comma)), Ok(1234.0));
    }

    #[test]
    fn times_have_many_spellings() {
        for cell in [
            "83.5",
            "0:01:23.5",
            "1:23,5",
            "1m 23.5s",
            "83500 ms",
            "83.5 Sec",
        ] {
            assert_eq!(
                seconds(cell, TimeUnit::Seconds, Some(Point)),
                Ok(83.5),
                "{cell}"
            );
        }
        assert_eq!(seconds("1.5", TimeUnit::Minutes, None), Ok(90.0));
        assert_eq!(seconds("2h35", TimeUnit::Hours, None), Ok(9300.0));
        assert_eq!(seconds("1m23", TimeUnit::Seconds, None), Ok(83.0));
        assert_eq!(seconds("3:30", TimeUnit::Hours, None), Ok(12_600.0));
        assert_eq!(seconds("2:14:00", TimeUnit::Minutes, None), Ok(134.0));
        assert_eq!(seconds("0:49:00", TimeUnit::Minutes, None), Ok(49.0));
    }

    #[test]
    fn text_is_no_time() {
        for cell in [
            "fast",
            "inf",
            "1e999",
            ".",
            ",",
            "12 apples",
            "1:75",
            "1h75",
            "1h5",
            "1:2:3:4",
            "1,2,3",
            "s",
        ] {
            assert_eq!(
                seconds(cell, TimeUnit::Seconds, None),
                Err(NotRead::Text),
                "{cell}"
            );
        }
    }
}
