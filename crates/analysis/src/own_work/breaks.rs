//! What leaving out the breaks does to the speeds of everyday work.

use serde::Serialize;

use crate::{ConditionKind, Exclusion, Findings, Options, Reason};

/// The segments that were left out as breaks, and the speeds if they were work.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Breaks {
    /// How many there are.
    pub segments: usize,
    /// Their time.
    pub seconds: f64,
    /// The speed without MT with them, if any was from scratch.
    pub words_per_hour_from_scratch: Option<f64>,
    /// The speed with MT with them, if any was post-edited.
    pub words_per_hour: Option<f64>,
}

impl Breaks {
    pub(super) fn of(findings: &Findings, options: &Options) -> Option<Self> {
        let is_break = |row: &&Exclusion| row.reason == Reason::Break;
        let all = Vec::from_iter(findings.excluded.iter().filter(is_break));
        let kind_of = |row: &Exclusion| match &row.condition {
            Some(id) if id.is_from_scratch(options.scratch.as_ref()) => ConditionKind::FromScratch,
            _ => ConditionKind::PostEdit,
        };
        let speed = |kind: ConditionKind| {
            let breaks = all.iter().filter(|row| kind_of(row) == kind);
            let breaks = breaks.map(|row| (row.source_words, row.seconds));
            breaks.clone().next()?;
            let work = findings
                .conditions
                .iter()
                .filter(|it| it.condition.kind == kind);
            let parts =
                breaks.chain(work.map(|it| (it.effort.source_words, Some(it.effort.seconds))));
            let (words, seconds) = (parts.filter_map(|(words, seconds)| words.zip(seconds)))
                .reduce(|sum, it| (sum.0 + it.0, sum.1 + it.1))?;
            Some(3600.0 * words / seconds)
        };
        (!all.is_empty()).then(|| Self {
            segments: all.len(),
            seconds: all.iter().filter_map(|it| it.seconds).sum(),
            words_per_hour_from_scratch: speed(ConditionKind::FromScratch),
            words_per_hour: speed(ConditionKind::PostEdit),
        })
    }
}
