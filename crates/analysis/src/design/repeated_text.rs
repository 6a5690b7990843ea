//! Texts that one person did in two conditions. The second time is faster, with or without MT.

use std::collections::BTreeSet;

use postedit_core::group_by;

use crate::dataset::{Row, distinct};

/// This share of a condition's rows may be texts that their translator also did in another.
const MOST_REPEATED: f64 = 0.05;

/// The conditions that have more.
pub(crate) fn conditions_with_repeated_text(rows: &[Row]) -> BTreeSet<usize> {
    // Where only a document is named, its rows are numbered anew in each condition, and their
    // lengths tell different texts apart.
    let by_id = done_again(rows, |row| Some((row.text, row.size.to_bits())));
    let by_source = done_again(rows, |row| {
        let source = row.segment.source.as_deref()?.to_lowercase();
        Some(source.replace(|it: char| !it.is_alphanumeric(), ""))
    });

    // Single sentences recur in any text. Under other ids, only most of a document is a repeat.
    let mut is_repeated = by_id;
    let sittings = group_by(0..rows.len(), |&it| {
        (rows[it].worker, rows[it].document, rows[it].condition)
    });
    for sitting in sittings.into_values() {
        if 2 * sitting.iter().filter(|&&it| by_source[it]).count() > sitting.len() {
            sitting
                .iter()
                .for_each(|&it| is_repeated[it] |= by_source[it]);
        }
    }
    let mut conditions = group_by(0..rows.len(), |&it| rows[it].condition);
    conditions.retain(|_, all| {
        all.iter().filter(|&&it| is_repeated[it]).count() as f64 > MOST_REPEATED * all.len() as f64
    });
    conditions.into_keys().collect()
}

/// Whether each row's translator met its text once in each of several conditions.
/// What they met more often is a stock sentence.
fn done_again<K: Ord>(rows: &[Row], text: impl Fn(&Row) -> Option<K>) -> Vec<bool> {
    let task = |(index, row): (usize, &Row)| Some(((row.worker, text(row)?), index));
    let mut tasks = Vec::from_iter(rows.iter().enumerate().filter_map(task));
    tasks.sort_unstable();
    let mut marks = vec![false; rows.len()];
    for same in tasks.chunk_by(|a, b| a.0 == b.0).filter(|it| it.len() > 1) {
        let conditions = distinct(same.iter().map(|it| &rows[it.1]), |row| row.condition);
        same.iter()
            .for_each(|it| marks[it.1] = conditions.len() == same.len());
    }
    marks
}
