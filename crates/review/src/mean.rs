//! A mean score over texts, with its interval.

use postedit_stats::{Estimate, sum_pairs};
use serde::Serialize;

use crate::{Judgement, Measure, Translation};

/// A mean, and its 95% interval for these raters on new text.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Mean {
    /// The mean.
    pub estimate: f64,
    /// The lower end, unless there is only one text.
    pub low: Option<f64>,
    /// The upper end.
    pub high: Option<f64>,
}

/// What one translation adds to a ratio: an amount, and the size that it is an amount of.
type Part = (f64, f64);

impl Mean {
    /// The mean of a measure over translations, each with its raters' mean. Samples count by their
    /// words.
    pub(crate) fn of(judgements: &[&Judgement], measure: Measure) -> Option<Self> {
        Self::ratio(judgements, |it| {
            let is_sample = it.text.place.sample.is_some();
            let size = it.text.words.filter(|_| is_sample).unwrap_or(1.0);
            Some((it.value(measure)? * size, size))
        })
    }

    /// Error points for each source word, if the words of every text are known.
    pub(crate) fn points_per_word(judgements: &[&Judgement]) -> Option<Self> {
        let are_known = judgements.iter().all(|it| it.text.words.is_some());
        are_known.then(|| Self::ratio(judgements, |it| it.points().zip(it.text.words)))?
    }

    /// A ratio of totals. The translations of one source are not independent, so sources are what
    /// its error is taken over.
    fn ratio(judgements: &[&Judgement], part: impl Fn(&Judgement) -> Option<Part>) -> Option<Self> {
        let parts = judgements
            .iter()
            .filter_map(|it| Some((&it.text, part(it)?)));
        let mut parts: Vec<_> = parts.collect();
        parts.sort_by_key(|(text, _)| (&text.place, &text.author));
        let of_author = |raters: &[(&Translation, Part)]| {
            let (amount, size) = sum_pairs(raters.iter().map(|(_, part)| *part));
            (amount / raters.len() as f64, size / raters.len() as f64)
        };
        let of_source = |parts: &[(&Translation, Part)]| {
            let authors = parts.chunk_by(|a, b| a.0.author == b.0.author);
            sum_pairs(authors.map(of_author))
        };
        let sources = parts.chunk_by(|a, b| a.0.place == b.0.place);
        let sources: Vec<_> = sources.map(of_source).collect();
        let (_, size) = sum_pairs(sources.iter().copied());
        let ratio = (size > 0.0).then(|| Estimate::ratio(&sources))?;
        let (low, high) = (sources.len() > 1).then(|| ratio.interval(0.95)).unzip();
        Some(Self {
            estimate: ratio.estimate,
            low,
            high,
        })
    }

    /// The same on another scale, which may run the other way.
    pub(crate) fn map(self, scale: impl Fn(f64) -> f64) -> Self {
        let ends = self.low.map(&scale).zip(self.high.map(&scale));
        let (low, high) = ends.map(|(a, b)| (a.min(b), a.max(b))).unzip();
        Self {
            estimate: scale(self.estimate),
            low,
            high,
        }
    }

    /// With an interval that stays on the scale.
    pub(crate) fn within(self, range: std::ops::RangeInclusive<f64>) -> Self {
        self.map(|it| it.clamp(*range.start(), *range.end()))
    }
}
