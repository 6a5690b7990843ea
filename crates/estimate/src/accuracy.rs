//! How a model did on work that it had not seen.

use postedit_stats::correlation::pearson;
use serde::Serialize;

use crate::Langs;
use crate::features::mean;
use crate::learn::interval::{Interval, Miss};
use crate::reasons::rounded;

/// The held-out errors of one pair of languages.
#[derive(Debug, Clone, Serialize)]
pub struct Accuracy {
    /// The pair.
    #[serde(flatten)]
    pub langs: Langs,
    /// Its different sources.
    pub sources: usize,
    /// Of HTER, if enough sources had one.
    pub hter: Option<HterAccuracy>,
    /// Of time, if enough sources were timed.
    pub seconds: Option<TimeAccuracy>,
}

/// Held-out estimates of HTER beside the real values.
#[derive(Debug, Clone, Serialize)]
pub struct HterAccuracy {
    /// The rows that had an HTER.
    pub rows: usize,
    /// What was held out whole: `sentences`, `documents` or `language pairs`.
    pub held_out: &'static str,
    /// The mean of the real values.
    pub mean: f64,
    /// The correlation. There is none if either side never varies.
    pub pearson: Option<f64>,
    /// The mean absolute error.
    pub error: f64,
    /// The same, of guessing the mean every time.
    pub error_of_mean: f64,
    /// The same, of the built-in model.
    pub error_of_built_in: Option<f64>,
    /// The mean width of the 90% intervals.
    pub interval_width: f64,
}

impl HterAccuracy {
    pub(crate) fn new(
        misses: &[Miss],
        interval: &Interval,
        held_out: &'static str,
        built_in: Option<&[Miss]>,
    ) -> Self {
        let average = |of: &dyn Fn(&Miss) -> f32| mean(misses.iter().map(of));
        let actual = average(&|miss| miss.actual);
        let pair = |miss: &Miss| (miss.actual.into(), miss.predicted.into());
        let correlation = pearson(&Vec::from_iter(misses.iter().map(pair)));
        let width = |it: &Miss| {
            let reach = interval.reach(it.predicted, it.words);
            (it.predicted + reach).min(1.0) - (it.predicted - reach).max(0.0)
        };
        Self {
            rows: misses.len(),
            held_out,
            mean: rounded(actual),
            pearson: correlation.map(|r| rounded(r as f32)),
            error: absolute_error(misses),
            error_of_mean: rounded(average(&|it| (it.actual - actual).abs())),
            error_of_built_in: built_in.map(absolute_error),
            interval_width: rounded(average(&width)),
        }
    }
}

/// Held-out estimates of time beside the real times. Each person's pace is known to both forecasts.
#[derive(Debug, Clone, Serialize)]
pub struct TimeAccuracy {
    /// The rows that were timed.
    pub rows: usize,
    /// What was held out whole: `sentences` or `documents`.
    pub held_out: &'static str,
    /// The people who were timed.
    pub participants: usize,
    /// The mean time of a row.
    pub mean: f64,
    /// The errors of the model.
    pub model: TimeError,
    /// The errors of seconds per word times words.
    pub words_only: TimeError,
}

/// The errors of a forecast, in seconds per segment.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct TimeError {
    /// The mean absolute error.
    pub error: f64,
    /// The root of the mean squared error.
    pub rmse: f64,
}

impl TimeError {
    pub(crate) fn new(misses: &[Miss]) -> Self {
        let squares = misses.iter().map(|it| (it.actual - it.predicted).powi(2));
        Self {
            error: absolute_error(misses),
            rmse: rounded(mean(squares).sqrt()),
        }
    }
}

fn absolute_error(misses: &[Miss]) -> f64 {
    rounded(mean(misses.iter().map(Miss::error)))
}
