//! Rules that tell a break from slow work. Ours gives the result; the others test it.

use std::collections::BTreeMap;

use postedit_core::group_by;
use postedit_stats::median;
use serde::Serialize;
use strum::{IntoStaticStr, VariantArray};

use crate::dataset::{Row, distinct};

/// A break overruns the usual time by this much. That catches half an hour, yet spares hard segments.
const BREAK_SECONDS: f64 = 25.0 * 60.0;

/// A break also takes this many times the usual time, which spares long paragraphs.
const BREAK_FACTOR: f64 = 3.0;

/// And it lies this many standard deviations out among its own condition's times, so that the
/// rule takes no more of the work from a condition whose times scatter more.
const BREAK_SDS: f64 = 3.0;

/// Up to here it may still have been work, so the intervals also cover the result with it.
const SURE_BREAK_SDS: f64 = 4.0;

/// The median absolute deviation times this estimates a normal standard deviation.
const SD_PER_MAD: f64 = 1.4826;

/// With fewer rows than this, a participant's own pace may itself be a break.
const ROWS_FOR_OWN_PACE: usize = 5;

const DIVEMT_SECONDS: f64 = 45.0 * 60.0;
const MATECAT_SECONDS_PER_WORD: std::ops::RangeInclusive<f64> = 0.25..=30.0;
const TRIM_SDS: f64 = 2.5;

/// A rule for which timed rows count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, IntoStaticStr, VariantArray)]
#[serde(into = "&str")]
#[strum(serialize_all = "kebab-case")]
#[expect(missing_docs, reason = "`explanation` describes each")]
pub enum Rule {
    #[strum(serialize = "default")]
    Standard,
    #[strum(serialize = "none")]
    KeepBreaks,
    #[strum(serialize = "45-minutes")]
    FortyFiveMinutes,
    Divemt,
    #[strum(serialize = "2.5-sd")]
    StandardDeviations,
    Matecat,
    #[strum(serialize = "damaged-logs-kept")]
    KeepDamaged,
}

impl Rule {
    /// The rule's stable name.
    pub fn id(self) -> &'static str {
        self.into()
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
        match self {
            Self::Standard => {
                "Over 25 minutes more than the translator’s usual time for that length, over 3 times it, and far outside that condition’s other times"
            }
            Self::KeepBreaks => {
                "Nothing: every break counts as work, and so does every time that is zero or too short to believe"
            }
            Self::FortyFiveMinutes => "Over 45 minutes",
            Self::Divemt => "Everyone’s time for a segment that took anyone over 45 minutes",
            Self::StandardDeviations => {
                "Over 2.5 standard deviations from the translator’s pace in that condition"
            }
            Self::Matecat => "Under 0.25 or over 30 seconds a word",
            Self::KeepDamaged => "As this report, but keeping damaged logs",
        }
    }

    /// Whether it can be applied to these rows. Most need the single segments.
    pub(crate) fn suits(self, rows: &[Row]) -> bool {
        matches!(self, Self::Standard | Self::KeepBreaks)
            || rows.iter().all(|row| row.segment.summed.is_none())
    }

    /// The rows that the rule keeps, and those that it leaves out.
    pub fn partition<'a>(self, rows: &[Row<'a>]) -> (Vec<Row<'a>>, Vec<Row<'a>>) {
        let copied = |part: Vec<&Row<'a>>| part.into_iter().copied().collect();
        let (kept, left_out) = self.partition_borrowed(rows);
        (copied(kept), copied(left_out))
    }

    pub(crate) fn partition_borrowed<'r, 'a>(
        self,
        rows: &'r [Row<'a>],
    ) -> (Vec<&'r Row<'a>>, Vec<&'r Row<'a>>) {
        let split = |keep: &dyn Fn(&Row) -> bool| rows.iter().partition(|row| keep(row));
        match self {
            Self::Standard | Self::KeepDamaged => {
                let outlying = outlying_long_rows(rows);
                split(&|row| outlying(row) <= BREAK_SDS)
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

fn pace(row: &Row) -> f64 {
    row.seconds / row.size
}

/// The breaks that are not far enough out to be sure of.
pub(crate) fn doubtful_breaks<'a>(rows: &[Row<'a>]) -> Vec<Row<'a>> {
    let outlying = outlying_long_rows(rows);
    let is_doubtful = |row: &&Row| {
        let sds = outlying(row);
        sds > BREAK_SDS && sds <= SURE_BREAK_SDS
    };
    rows.iter().filter(is_doubtful).copied().collect()
}

/// Whether a time is long enough to be a break, beside the usual time for its length.
pub(crate) fn is_long(seconds: f64, usual: f64) -> bool {
    seconds > (usual + BREAK_SECONDS).max(usual * BREAK_FACTOR)
}

/// What the rule for breaks knows of a row.
#[derive(Clone, Copy)]
pub(crate) struct Timed {
    pub(crate) worker: usize,
    /// Its language and condition.
    pub(crate) cell: (usize, usize),
    pub(crate) seconds: f64,
    pub(crate) size: f64,
}

/// Rows that were added up come with what [`outlying`] made of the single ones.
fn outlying_long_rows(rows: &[Row]) -> impl Fn(&Row) -> f64 + use<> {
    let timed = |row: &Row| Timed {
        worker: row.worker,
        cell: (row.lang, row.condition),
        seconds: row.seconds,
        size: row.size,
    };
    let outlying = outlying(rows.len(), &|index| timed(&rows[index]));
    move |row| {
        row.segment
            .summed
            .map_or_else(|| outlying(timed(row)), |summed| summed.outlying.into())
    }
}

/// For a row that is long enough to be a break, how many standard deviations it lies above the other
/// times of its language and condition. For any other row, zero.
pub(crate) fn outlying(
    count: usize,
    row: &dyn Fn(usize) -> Timed,
) -> impl Fn(Timed) -> f64 + use<> {
    let paces = usual_paces(count, row);
    let measure = move |row: Timed| {
        let usual = paces[&row.worker] * row.size;
        (is_long(row.seconds, usual), (row.seconds / usual).ln())
    };
    let scatter = |(cell, rows): (_, Vec<usize>)| {
        let may_be_long = |&&index: &&usize| is_long(row(index).seconds, 0.0);
        rows.iter()
            .filter(may_be_long)
            .find(|&&index| measure(row(index)).0 && rows.len() >= ROWS_FOR_OWN_PACE)?;
        let excesses = Vec::from_iter(rows.iter().map(|&index| measure(row(index)).1));
        let middle = median(excesses.clone())?;
        let deviation = median(
            excesses
                .iter()
                .map(|excess| (excess - middle).abs())
                .collect(),
        )?;
        Some((cell, (middle, SD_PER_MAD * deviation)))
    };
    let cells = group_by(0..count, |&index| row(index).cell);
    let scatters = foldhash::HashMap::from_iter(cells.into_iter().filter_map(scatter));
    move |row| match (measure(row), scatters.get(&row.cell)) {
        ((false, _), _) => 0.0,
        ((true, excess), Some((middle, sd))) => (excess - middle) / sd.max(f64::EPSILON),
        ((true, _), None) => f64::INFINITY,
    }
}

/// Each worker's median seconds a word over all conditions, so that the rule favours none.
fn usual_paces(count: usize, row: &dyn Fn(usize) -> Timed) -> foldhash::HashMap<usize, f64> {
    let pace = |index: usize| row(index).seconds / row(index).size;
    let everyones = median((0..count).map(pace).collect()).unwrap_or(0.0);
    let usual = |(worker, rows): (usize, Vec<usize>)| {
        let own = median(rows.iter().copied().map(pace).collect());
        (
            worker,
            own.filter(|_| rows.len() >= ROWS_FOR_OWN_PACE)
                .unwrap_or(everyones),
        )
    };
    group_by(0..count, |&index| row(index).worker)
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
    let cells = group_by(rows, |row| (row.worker, row.condition));
    cells.into_iter().map(spread).collect()
}
