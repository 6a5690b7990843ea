//! Each participant's own saving.

use std::collections::BTreeMap;

use postedit_core::group_by;
use postedit_stats::mean;

use crate::Spread;
use crate::dataset::{Row, distinct};
use crate::estimation::{Models, TimeRatio};

/// A text's difficulty is known well enough once this many people did it. With fewer it is
/// largely the participant's own time, and would pull everyone's saving towards the mean.
const PEOPLE_PER_TEXT: usize = 4;

/// The share of time saved by each worker in each condition.
pub(crate) type PersonalSavings = BTreeMap<(usize, usize), f64>;

/// Compares each worker's time per unit of text: its difficulty if known, or else its length.
pub(crate) fn personal_savings(models: &Models, ratio: &TimeRatio) -> PersonalSavings {
    let (rows, contrast) = (models.rows(), ratio.contrast);
    let difficulty_is_known = ratio.controls.adjustment.for_text()
        && rows.len() >= PEOPLE_PER_TEXT * distinct(rows, |row| row.text).len();
    let mut totals: BTreeMap<_, (f64, f64)> = BTreeMap::new();
    for (index, row) in rows.iter().enumerate() {
        let (seconds, work) = totals.entry((row.worker, row.condition)).or_default();
        *seconds += row.seconds;
        *work += match difficulty_is_known {
            true => models.fit(ratio.controls).stratum_weight(index) / row.weight,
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

/// How people's savings in one condition differ. Whoever worked in several languages counts once,
/// with the mean of their savings.
pub(crate) fn spread(rows: &[Row], savings: &PersonalSavings, condition: usize) -> Option<Spread> {
    let workers = distinct(rows, |row| (row.participant, row.worker)).into_iter();
    let own =
        workers.filter_map(|(person, worker)| Some((person, *savings.get(&(worker, condition))?)));
    let mean = |all: &Vec<(_, f64)>| mean(all.iter().map(|(_, saving)| *saving));
    let means = Vec::from_iter(group_by(own, |it| it.0).values().map(mean));
    Some(Spread {
        least: means.iter().copied().reduce(f64::min)?,
        most: means.iter().copied().reduce(f64::max)?,
        faster: means.iter().filter(|&&it| it > 0.0).count(),
        participants: means.len(),
    })
}
