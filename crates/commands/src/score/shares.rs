//! Scores of a corpus that is shared out among many processes.

use postedit_core::Segment;
use postedit_metrics::{Metric, Scorer, Sum};
use serde_json::{Map, Value, json};

use super::json::with_details;
use super::sheet::Sheet;
use super::{ScoreError, ScoreOptions};

/// The scores of some of a corpus's segments.
#[derive(Debug)]
pub struct Share {
    /// For each metric, the score of each segment that has both an MT and a reference.
    pub scores: Vec<Vec<Option<f64>>>,
    /// The statistics, to be added to those of the other shares.
    pub sums: Vec<Sum>,
}

impl ScoreOptions {
    /// The metrics for the language, or without one for the script of `reference`.
    pub fn metrics(&self, reference: &str) -> Vec<Metric> {
        self.metrics_for(self.lang.as_ref(), [reference].into_iter(), &mut Vec::new())
    }
}

/// Scores each segment's MT against its reference.
pub fn score_share(metrics: &[Metric], segments: &[Segment]) -> Result<Share, ScoreError> {
    let texts = |at: usize| {
        segments[at]
            .mt
            .as_deref()
            .zip(segments[at].reference.as_deref())
    };
    let mut sheet = Sheet::new(metrics.into(), vec![String::new()], true);
    sheet.add(
        segments.len(),
        |scorer: &mut Scorer, at, (_, metric), out| {
            let Some((mt, reference)) = texts(at) else {
                return Ok(());
            };
            let measured = scorer.measure(metric, &[mt], &[reference], out);
            measured.map_err(|refusal| ScoreError::TooLong {
                origin: segments[at].origin.clone(),
                metric: metric.label().into(),
                cause: refusal.cause,
            })
        },
    )?;
    let scores = |(index, metric): (usize, &Metric)| {
        let score = |at| {
            texts(at).and_then(|_| metric.segment_score(sheet.statistics(sheet.row(at), index, 0)))
        };
        (0..segments.len()).map(score).collect()
    };
    Ok(Share {
        scores: metrics.iter().enumerate().map(scores).collect(),
        sums: sheet.sums,
    })
}

/// Each metric's score of a corpus, from the sums over all its shares.
pub fn corpus_scores(metrics: &[Metric], sums: &[Sum]) -> Map<String, Value> {
    let mut totals = sums
        .iter()
        .map(|it| it.value())
        .chain(std::iter::repeat(0.0));
    let score = |metric: &Metric| {
        let own = Vec::from_iter(totals.by_ref().take(metric.width()));
        let fields =
            json!({ "score": metric.score(&own), "signature": metric.signature(1, false, None) });
        (
            metric.name().into(),
            with_details(fields, metric.details(&own)),
        )
    };
    metrics.iter().map(score).collect()
}
