//! The time saved against the holistic score of Leonid Glazychev, Logrus IT (<https://logrusit.com>).
//!
//! His method says that the gain rises with the score, and gives no slope. This fits one to the
//! user's own times: the log of the ratio of times, passage by passage, on the passage's score.

use foldhash::HashMap;
use postedit_core::group_by;
use postedit_review::{Evidence, Forecast, Measure};
use postedit_stats::{Estimate, mean, sum_pairs};
use serde::Serialize;

use super::predictors::judged;
use crate::dataset::{Dataset, Row};
use crate::savings::{CONFIDENCE, saved};
use crate::{ConditionKind, Range};

/// A passage ends with its document, or once it has this many words.
const PASSAGE_WORDS: f64 = 300.0;

/// With fewer passages, a line says nothing.
const FEWEST_PASSAGES: usize = 6;

/// How many steps the drawn line has.
const STEPS: u32 = 12;

/// The time saved at each holistic score.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct GainLine {
    /// Each passage's score, which is the lower of its two, and the share of time saved on it.
    pub passages: Vec<(f64, f64)>,
    /// The share of post-editing time that one more point of the score saves.
    pub saved_per_point: Range,
    /// Scores from the least to the greatest, each with its saving and a 95% prediction interval.
    pub line: Vec<(f64, Range)>,
    /// The same at the score of each engine that was judged, timed or not.
    pub forecasts: Vec<GainForecast>,
    #[serde(skip)]
    regression: Regression,
}

/// What the line expects of a new passage by one engine.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct GainForecast {
    /// Its position among the review's forecasts.
    pub forecast: usize,
    /// Its holistic score.
    pub score: f64,
    /// The saving and its 95% prediction interval, unless the score is outside those that were timed.
    pub time_saved: Option<Range>,
}

/// A least-squares line.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Regression {
    count: f64,
    centre: (f64, f64),
    spread: f64,
    slope: f64,
    variance: f64,
}

impl Regression {
    fn of(points: &[(f64, f64)]) -> Option<Self> {
        let count = points.len() as f64;
        let sum = |term: &dyn Fn(&(f64, f64)) -> f64| points.iter().map(term).sum::<f64>();
        let centre = (sum(&|it| it.0) / count, sum(&|it| it.1) / count);
        let spread = sum(&|it| (it.0 - centre.0).powi(2));
        let slope = sum(&|it| (it.0 - centre.0) * (it.1 - centre.1)) / spread;
        let variance =
            sum(&|it| (it.1 - centre.1 - slope * (it.0 - centre.0)).powi(2)) / (count - 2.0);
        (points.len() >= FEWEST_PASSAGES && spread > 1e-9).then_some(Self {
            count,
            centre,
            spread,
            slope,
            variance,
        })
    }

    /// A log ratio of times, whose variance is a multiple of the residual one, as time saved.
    fn saving(self, estimate: f64, multiple: f64) -> Range {
        let (se, df) = ((self.variance * multiple).sqrt(), self.count - 2.0);
        let ends = Estimate { estimate, se, df }.interval(CONFIDENCE);
        Range::new(estimate, Some(ends)).map_falling(saved)
    }

    fn predict(self, score: f64) -> Range {
        let distance = score - self.centre.0;
        let multiple = 1.0 + 1.0 / self.count + distance * distance / self.spread;
        self.saving(self.centre.1 + self.slope * distance, multiple)
    }
}

impl GainLine {
    pub(super) fn forecast(&mut self, forecasts: &[Forecast]) {
        let timed = self.line[0].0 - 1e-9..=self.line[self.line.len() - 1].0 + 1e-9;
        let at = |(forecast, it): (usize, &Forecast)| GainForecast {
            forecast,
            score: it.score(),
            time_saved: timed
                .contains(&it.score())
                .then(|| self.regression.predict(it.score())),
        };
        self.forecasts = forecasts.iter().enumerate().map(at).collect();
    }
}

fn pace(rows: &[&Row]) -> f64 {
    let (seconds, words) = sum_pairs(rows.iter().map(|row| (row.seconds, row.size)));
    seconds / words
}

/// The line, if enough passages have a holistic score and were done both ways.
pub(crate) fn fit(data: &Dataset, rows: &[Row], evidence: &Evidence) -> Option<GainLine> {
    let scales = [
        judged(evidence, Measure::HolisticAdequacy)?,
        judged(evidence, Measure::Intelligibility)?,
    ];
    // A person's slowness is their time over what the whole team takes in the same conditions.
    let usual = group_by(rows, |it| (it.lang, it.condition));
    let usual = HashMap::from_iter(usual.into_iter().map(|(key, all)| (key, pace(&all))));
    let slowness = |(worker, all): (usize, Vec<&Row>)| {
        let expected = |row: &Row| row.size * usual[&(row.lang, row.condition)];
        let (seconds, expected) = sum_pairs(all.iter().map(|row| (row.seconds, expected(row))));
        (worker, seconds / expected)
    };
    let slowness = HashMap::from_iter(group_by(rows, |row| row.worker).into_iter().map(slowness));
    let time = |all: &[&Row]| mean(all.iter().map(|row| row.seconds / slowness[&row.worker]));
    let of_kind = |kind| rows.iter().filter(move |it| data.kind(it) == kind);
    let scratch = group_by(of_kind(ConditionKind::FromScratch), |it| (it.lang, it.text));

    let mut points = Vec::new();
    for edited in group_by(of_kind(ConditionKind::PostEdit), |it| {
        (it.lang, it.condition, it.document)
    })
    .into_values()
    {
        // Words, each scale times words, and the times with and without MT.
        let mut passages = vec![[0.0; 5]];
        for (text, all) in group_by(edited, |it| (it.lang, it.text)) {
            let scores = scales.each_ref().map(|score| score(all[0].segment));
            let ([Some(adequacy), Some(intelligibility)], Some(without)) =
                (scores, scratch.get(&text))
            else {
                continue;
            };
            let (words, last) = (all[0].size, passages.len() - 1);
            let more = [
                words,
                adequacy * words,
                intelligibility * words,
                time(&all),
                time(without),
            ];
            passages[last]
                .iter_mut()
                .zip(more)
                .for_each(|(sum, it)| *sum += it);
            if passages[last][0] >= PASSAGE_WORDS {
                passages.push([0.0; 5]);
            }
        }
        let filled = passages.into_iter().filter(|it| it[0] > 0.0);
        points.extend(
            filled.map(|[words, a, b, with, without]| (a.min(b) / words, (with / without).ln())),
        );
    }
    let regression = Regression::of(&points)?;
    let scores = || points.iter().map(|it| it.0);
    let (least, most) = (scores().reduce(f64::min)?, scores().reduce(f64::max)?);
    let steps = (0..=STEPS).map(|it| least + (most - least) * f64::from(it) / f64::from(STEPS));
    Some(GainLine {
        passages: points.iter().map(|it| (it.0, saved(it.1))).collect(),
        saved_per_point: regression.saving(regression.slope, 1.0 / regression.spread),
        line: steps.map(|it| (it, regression.predict(it))).collect(),
        forecasts: Vec::new(),
        regression,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Anscombe’s first set (1973) has a mean of 7.5009 at x = 9, and a residual SD of 1.2366. The
    /// margin there is t(9) = 2.2622 times that, times √(12/11).
    #[test]
    fn the_prediction_interval_is_that_of_least_squares() {
        let x = [10.0, 8.0, 13.0, 9.0, 11.0, 14.0, 6.0, 4.0, 12.0, 7.0, 5.0];
        let y = [
            8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68,
        ];
        let found = Regression::of(&Vec::from_iter(x.into_iter().zip(y)))
            .unwrap()
            .predict(9.0);
        let log_ratio = |saved: f64| (1.0 - saved).ln();
        assert!((log_ratio(found.estimate) - 7.5009).abs() < 1e-4);
        assert!((log_ratio(found.low.unwrap()) - 7.5009 - 2.9218).abs() < 1e-3);
    }
}
