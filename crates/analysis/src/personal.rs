//! Each participant's own saving.

use std::collections::BTreeMap;

use postedit_stats::multiplicative::Contrast;

use crate::Adjustment;
use crate::dataset::distinct;
use crate::total_time::Models;

/// A text's difficulty is known well enough once this many people did it. With fewer it is
/// largely the participant's own time, and would pull everyone's saving towards the mean.
const PEOPLE_PER_TEXT: usize = 4;

/// The share of time saved by each worker in each condition.
pub(crate) type PersonalSavings = BTreeMap<(usize, usize), f64>;

/// Compares each worker's time per unit of text: its difficulty if known, or else its length.
pub(crate) fn personal_savings(
    models: &Models,
    contrast: Contrast,
    adjustment: Adjustment,
) -> PersonalSavings {
    let rows = models.rows();
    let difficulty_is_known = adjustment.for_text()
        && rows.len() >= PEOPLE_PER_TEXT * distinct(rows, |row| row.text).len();
    let mut totals: BTreeMap<_, (f64, f64)> = BTreeMap::new();
    for (index, row) in rows.iter().enumerate() {
        let (seconds, work) = totals.entry((row.worker, row.condition)).or_default();
        *seconds += row.seconds;
        *work += match difficulty_is_known {
            true => models.fit(adjustment).stratum_weight(index),
            false => row.size,
        };
    }
    let pace = |key| totals.get(&key).map(|(seconds, work)| seconds / work);
    let saving = |&(worker, condition): &(usize, usize)| {
        let ratio = pace((worker, condition))? / pace((worker, contrast.against))?;
        (condition == contrast.treatment).then_some(((worker, condition), 1.0 - ratio))
    };
    totals.keys().filter_map(saving).collect()
}
