//! How well each score of the MT tracks measured time, after Scarton, Forcada, Esplà-Gomis and
//! Specia (2019): Spearman's correlation with seconds per MT word, for each translator.

use postedit_core::{Lang, ParticipantId, group_by};
use postedit_metrics::Basis;
use postedit_stats::correlation::{Observation, RankCorrelation, spearman_within_groups};
use rayon::prelude::*;
use serde::Serialize;

use crate::dataset::{Dataset, Row, distinct};
use crate::effort::RowEdits;
use crate::row_scores::{self, ScoreColumn};
use crate::{Options, quality};

/// With fewer pairs, or from fewer texts, a correlation is noise.
const FEWEST_PAIRS: usize = 12;
const FEWEST_TEXTS: usize = 6;

/// With this many documents, they and not their segments are what the interval resamples.
const ENOUGH_DOCUMENTS: usize = 10;

/// Below this, a score accounts for under a quarter of the variation in ranks.
const GOOD_CORRELATION: f64 = 0.5;

/// One score against time.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct MetricTracking {
    /// The score's name.
    pub metric: String,
    /// What it compares the MT with.
    pub basis: Basis,
    /// Whether it came with the data, and was not worked out from the texts.
    pub given: bool,
    /// If not, a score that tracks time has a negative correlation.
    pub lower_is_better: bool,
    /// How well it tracks time per segment.
    pub verdict: Tracks,
    /// Over segments.
    pub per_segment: Correlation,
    /// Over documents, each with its segments' mean score, weighted by their words.
    pub per_document: Option<Correlation>,
    /// Each translator's own correlation over segments.
    pub participants: Vec<ParticipantCorrelation>,
}

/// Where a correlation's whole interval lies, turned so that a worse score means more time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tracks {
    /// At or above 0.5.
    Well,
    /// Below 0.5.
    Poorly,
    /// On both sides.
    Undecided,
}

/// Spearman's correlation within translators, and its 95% interval for new text.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[expect(missing_docs, reason = "the fields are their names")]
pub struct Correlation {
    pub estimate: f64,
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub pairs: usize,
}

/// One translator's correlation in one language.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[expect(missing_docs, reason = "the fields are their names")]
pub struct ParticipantCorrelation {
    pub participant: ParticipantId,
    pub target_lang: Option<Lang>,
    pub estimate: f64,
}

impl MetricTracking {
    /// A correlation with its sign turned, if need be, so that positive means that a worse score
    /// went with more time.
    pub fn turned(&self, correlation: f64) -> f64 {
        if self.lower_is_better {
            correlation
        } else {
            -correlation
        }
    }

    /// The ends of a correlation's interval, turned likewise and in order.
    pub fn turned_ends(&self, correlation: &Correlation) -> Option<(f64, f64)> {
        let (one, other) = (
            self.turned(correlation.low?),
            self.turned(correlation.high?),
        );
        Some((one.min(other), one.max(other)))
    }
}

/// A post-edited row with one score.
struct Scored<'a> {
    row: &'a Row<'a>,
    words: f64,
    score: f64,
}

/// Every score that enough rows have, by basis and then from the best to the worst.
pub(crate) fn track(
    data: &Dataset,
    rows: &[Row],
    edits: &[RowEdits],
    options: &Options,
) -> Vec<MetricTracking> {
    let (words, mut columns) = row_scores::collect(data, rows, edits);
    columns.extend(quality::columns(rows, options));
    let track_one = |column: &ScoreColumn| {
        let cells = rows.iter().zip(&words).zip(&column.scores);
        let scored = cells.filter_map(|((row, &words), &score)| {
            Some(Scored {
                row,
                words: words?,
                score: score?,
            })
        });
        tracking(data, column, &scored.collect::<Vec<_>>())
    };
    let mut found: Vec<_> = columns.par_iter().filter_map(track_one).collect();
    let merit = |it: &MetricTracking| it.turned(it.per_segment.estimate);
    found.sort_by(|a, b| a.basis.cmp(&b.basis).then(merit(b).total_cmp(&merit(a))));
    found
}

fn tracking(data: &Dataset, column: &ScoreColumn, scored: &[Scored]) -> Option<MetricTracking> {
    let has_documents =
        distinct(scored.iter().map(|it| it.row), |row| row.document).len() >= ENOUGH_DOCUMENTS;
    let segment = |it: &Scored| Observation {
        values: [it.score, it.row.seconds / it.words],
        group: it.row.worker,
        cluster: if has_documents {
            it.row.document
        } else {
            it.row.text
        },
    };
    let segments = correlate(scored.iter().map(segment).collect())?;
    let documents = group_by(scored, |it| {
        (it.row.worker, it.row.document, it.row.condition)
    });
    let document = |(&(group, cluster, _), rows): (_, &Vec<&Scored>)| {
        let per_word = |amount: fn(&&Scored) -> f64| {
            rows.iter().map(amount).sum::<f64>() / rows.iter().map(|it| it.words).sum::<f64>()
        };
        Observation {
            values: [
                per_word(|it| it.score * it.words),
                per_word(|it| it.row.seconds),
            ],
            group,
            cluster,
        }
    };
    let workers: foldhash::HashMap<_, _> =
        scored.iter().map(|it| (it.row.worker, it.row)).collect();
    let participant = |&(worker, estimate): &(usize, f64)| ParticipantCorrelation {
        participant: data.participants[workers[&worker].participant].clone(),
        target_lang: workers[&worker].segment.target_lang.clone(),
        estimate,
    };
    let mut tracking = MetricTracking {
        metric: column.metric.name.clone(),
        basis: column.metric.basis,
        given: column.is_given,
        lower_is_better: column.metric.lower_is_better,
        verdict: Tracks::Undecided,
        per_segment: summary(&segments),
        per_document: correlate(documents.iter().map(document).collect())
            .as_ref()
            .map(summary),
        participants: segments.groups.iter().map(participant).collect(),
    };
    tracking.verdict = match tracking.turned_ends(&tracking.per_segment) {
        Some((GOOD_CORRELATION.., _)) => Tracks::Well,
        Some((_, ..GOOD_CORRELATION)) => Tracks::Poorly,
        _ => Tracks::Undecided,
    };
    Some(tracking)
}

fn correlate(observations: Vec<Observation>) -> Option<RankCorrelation> {
    spearman_within_groups(observations)
        .filter(|it| it.observations >= FEWEST_PAIRS && it.clusters >= FEWEST_TEXTS)
}

fn summary(correlation: &RankCorrelation) -> Correlation {
    let (low, high) = correlation.interval.unzip();
    Correlation {
        estimate: correlation.pooled,
        low,
        high,
        pairs: correlation.observations,
    }
}
