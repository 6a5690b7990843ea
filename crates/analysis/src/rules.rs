//! Rules that tell a break from slow work. Ours gives the result; the others test it.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use crate::dataset::{Row, distinct, groups, median};

/// A break overruns the usual time by this much. That catches half an hour, yet spares the hard
/// segments that a tighter rule would take mostly from the more erratic condition.
const BREAK_SECONDS: f64 = 25.0 * 60.0;

/// A break also takes this many times the usual time, which spares long paragraphs.
const BREAK_FACTOR: f64 = 3.0;

/// With fewer rows than this, a participant's own pace may itself be a break.
const ROWS_FOR_OWN_PACE: usize = 5;

const DIVEMT_SECONDS: f64 = 45.0 * 60.0;
const MATECAT_SECONDS_PER_WORD: std::ops::RangeInclusive<f64> = 0.25..=30.0;
const TRIM_SDS: f64 = 2.5;

/// A rule for which timed rows count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "`explanation` describes each")]
pub enum Rule {
    Standard,
    KeepBreaks,
    FortyFiveMinutes,
    Divemt,
    StandardDeviations,
    Matecat,
    KeepDamaged,
}

impl Rule {
    pub(crate) const ALL: [Self; 7] = [
        Self::Standard,
        Self::KeepBreaks,
        Self::FortyFiveMinutes,
        Self::Divemt,
        Self::StandardDeviations,
        Self::Matecat,
        Self::KeepDamaged,
    ];

    /// The rule's stable name.
    pub fn id(self) -> &'static str {
        self.words().0
    }

    /// The rule's name in a heading.
    pub fn title(self) -> &'static str {
        match self {
            Self::Standard => "This report",
            Self::KeepBreaks => "No rule",
            Self::FortyFiveMinutes => "45 minutes",
            Self::Divemt => "DivEMT",
            Self::StandardDeviations => "2.5 SD",
            Self::Matecat => "MateCat",
            Self::KeepDamaged => "With damaged logs",
        }
    }

    /// What the rule leaves out, in plain words.
    pub fn explanation(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Standard => (
                "default",
                "Over 25 minutes more than the translator’s usual time for that length, and over 3 times it",
            ),
            Self::KeepBreaks => (
                "none",
                "Nothing: every break counts as work, and so does every time too short to believe",
            ),
            Self::FortyFiveMinutes => ("45-minutes", "Over 45 minutes"),
            Self::Divemt => (
                "divemt",
                "Everyone’s time for a segment that took anyone over 45 minutes",
            ),
            Self::StandardDeviations => (
                "2.5-sd",
                "Over 2.5 standard deviations from the translator’s pace in that condition",
            ),
            Self::Matecat => ("matecat", "Under 0.25 or over 30 seconds a word"),
            Self::KeepDamaged => (
                "damaged-logs-kept",
                "As this report, but keeping damaged logs",
            ),
        }
    }

    /// The rows that the rule keeps, and those that it leaves out.
    pub(crate) fn partition<'a>(self, rows: &[Row<'a>]) -> (Vec<Row<'a>>, Vec<Row<'a>>) {
        let split = |keep: &dyn Fn(&Row) -> bool| rows.iter().partition(|row| keep(row));
        match self {
            Self::Standard | Self::KeepDamaged => {
                let paces = usual_paces(rows);
                split(&|row| {
                    let usual = paces[&row.worker] * row.size;
                    row.seconds <= (usual + BREAK_SECONDS).max(usual * BREAK_FACTOR)
                })
            }
            Self::KeepBreaks => split(&|_| true),
            Self::FortyFiveMinutes => split(&|row| row.seconds <= DIVEMT_SECONDS),
            Self::Divemt => {
                let long = rows.iter().filter(|row| row.seconds > DIVEMT_SECONDS);
                let texts = distinct(long, |row| row.text);
                split(&|row| !texts.contains(&row.text))
            }
            Self::StandardDeviations => {
                let spreads = log_pace_spreads(rows);
                split(&|row| {
                    let (mean, sd) = spreads[&(row.worker, row.condition)];
                    (pace(row).ln() - mean).abs() <= TRIM_SDS * sd + 1e-9
                })
            }
            Self::Matecat => split(&|row| MATECAT_SECONDS_PER_WORD.contains(&pace(row))),
        }
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id())
    }
}

fn pace(row: &Row) -> f64 {
    row.seconds / row.size
}

/// Each worker's median seconds a word over all conditions, so that the rule favours none.
fn usual_paces(rows: &[Row]) -> BTreeMap<usize, f64> {
    let everyones = median(rows.iter().map(pace).collect()).unwrap_or(0.0);
    let usual = |(worker, rows): (usize, Vec<&Row>)| {
        let own = median(rows.iter().map(|row| pace(row)).collect());
        let own = own.filter(|_| rows.len() >= ROWS_FOR_OWN_PACE);
        (worker, own.unwrap_or(everyones))
    };
    groups(rows, |row| row.worker)
        .into_iter()
        .map(usual)
        .collect()
}

/// The mean and standard deviation of log seconds a word, for each worker in each condition.
fn log_pace_spreads(rows: &[Row]) -> BTreeMap<(usize, usize), (f64, f64)> {
    let spread = |(key, rows): (_, Vec<&Row>)| {
        let logs: Vec<_> = rows.iter().map(|row| pace(row).ln()).collect();
        let count = logs.len() as f64;
        let mean = logs.iter().sum::<f64>() / count;
        let squares: f64 = logs.iter().map(|log| (log - mean).powi(2)).sum();
        (key, (mean, (squares / (count - 1.0).max(1.0)).sqrt()))
    };
    let cells = groups(rows, |row| (row.worker, row.condition));
    cells.into_iter().map(spread).collect()
}
