//! Speeds by language and condition: DivEMT's Table 4, and the pooled figures of Toral's study.

use std::collections::BTreeMap;

use postedit_analysis::dataset::Row;
use postedit_core::{Measure, group_by};
use postedit_stats::median;
use serde::Serialize;

use super::{Study, scopes};

/// The speed in one condition. None of these is adjusted for who did what.
#[derive(Debug, Clone, Serialize)]
pub struct Speed {
    /// The language, or none for all.
    pub lang: Option<String>,
    /// The condition.
    pub condition: String,
    /// The documents done in it, each counted once for a language.
    pub documents: usize,
    /// The median of source words a minute, over each translator's work on each document.
    pub median_words_per_minute: Option<f64>,
    /// The median over documents of this speed over the baseline's on the same document, less one.
    pub median_speed_up: Option<f64>,
    /// The median over rows of source words a minute.
    pub median_segment_words_per_minute: Option<f64>,
    /// All words over all time.
    pub words_per_hour: f64,
    /// All keys over all source characters, where every row has both.
    pub keys_per_character: Option<f64>,
}

pub(super) fn by_language(study: Study, rows: &[Row]) -> Vec<Speed> {
    let baseline = rows.iter().map(|row| row.condition).min();
    let mut speeds = Vec::new();
    for lang in scopes(rows) {
        let rows = (rows.iter()).filter(|row| lang.is_none_or(|it| it == row.lang));
        let conditions = group_by(rows, |row| row.condition);
        let from_scratch = baseline.and_then(|it| conditions.get(&it));
        let from_scratch = from_scratch.map(|it| by_document(it)).unwrap_or_default();
        for (condition, rows) in conditions {
            let documents = by_document(&rows);
            let sittings = group_by(rows.iter().copied(), |row| (row.worker, row.document));
            let paired = (documents.iter().filter(|_| Some(condition) != baseline))
                .filter_map(|(key, speed)| Some(speed / from_scratch.get(key)? - 1.0));
            let total = |of: fn(&Row) -> Option<f64>| -> Option<f64> {
                rows.iter().map(|row| of(row)).sum()
            };
            let keys = total(|row| row.segment.effort[Measure::AllKeys]);
            let characters = total(|row| row.segment.source_chars());
            speeds.push(Speed {
                lang: lang.map(|it| study.lang(it)),
                condition: study.condition(condition),
                documents: documents.len(),
                median_speed_up: median(paired.collect()),
                median_words_per_minute: median(
                    sittings.values().map(|it| words_per_minute(it)).collect(),
                ),
                median_segment_words_per_minute: median(
                    rows.iter().map(|row| words_per_minute(&[row])).collect(),
                ),
                words_per_hour: 60.0 * words_per_minute(&rows),
                keys_per_character: keys.zip(characters).map(|(keys, all)| keys / all),
            });
        }
    }
    speeds
}

/// The speed on each document in each language. Where several people did it, their work is pooled.
fn by_document(rows: &[&Row]) -> BTreeMap<(usize, usize), f64> {
    let documents = group_by(rows.iter().copied(), |row| (row.lang, row.document));
    (documents.into_iter())
        .map(|(key, rows)| (key, words_per_minute(&rows)))
        .collect()
}

pub(super) fn words_per_minute(rows: &[&Row]) -> f64 {
    let seconds: f64 = rows.iter().map(|row| row.seconds).sum();
    60.0 * rows.iter().map(|row| row.size).sum::<f64>() / seconds
}
