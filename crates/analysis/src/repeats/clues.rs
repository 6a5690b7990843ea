//! What a table's other columns say about the further rows of a segment.

use std::sync::Arc;

use itertools::Itertools;
use postedit_core::names::has_word;
use postedit_core::{Segment, Start, Value};

use super::visits::Group;
use crate::AnalysisError;

/// Words in a header over something that tells one visit from the next.
#[rustfmt::skip]
const VISIT: [&str; 8] = ["visit", "pass", "session", "attempt", "round", "start", "started", "timestamp"];

/// The same over the kind of work.
const STAGE: [&str; 5] = ["stage", "step", "phase", "activity", "role"];

/// By chance, visits' times rise this often, and as often again for each fall, in about one table in a thousand.
const RISES_TO_TELL: usize = 10;

/// The cells that tell a visit from another of the same time.
pub(super) fn visit_label(row: &Segment) -> String {
    let cells = row
        .other
        .iter()
        .filter(|(header, _)| has_word(header, &VISIT));
    cells.map(|(_, value)| format!("{value:?}")).collect()
}

/// Refuses rows that would be added up as visits, and are stages of work.
pub(super) fn refuse_stages(segments: &[Segment], groups: &[Group]) -> Result<(), AnalysisError> {
    for pair in groups.iter().flat_map(|group| group.windows(2)) {
        let (earlier, later) = (&segments[pair[0]], &segments[pair[1]]);
        let is_another_stage = |cell: &&(Arc<str>, Value)| {
            let (header, Value::Text(text)) = cell else {
                return false;
            };
            (has_word(header, &STAGE) || Start::named(text) == Some(Start::Revision))
                && !earlier.other.contains(cell)
        };
        if let Some((header, _)) = later.other.iter().find(is_another_stage) {
            let (origin, column) = (later.origin.clone(), header.to_string());
            return Err(AnalysisError::VisitsOrStages { origin, column });
        }
    }
    Ok(())
}

/// Refuses visits whose times may be running totals. Rows with no time show neither.
pub(super) fn refuse_running_totals(
    segments: &[Segment],
    groups: &[Group],
) -> Result<(), AnalysisError> {
    let pairs = || {
        groups.iter().flat_map(|group| {
            let rows = group.iter().map(|&index| &segments[index]);
            rows.filter(|row| row.seconds > Some(0.0))
                .tuple_windows::<(_, _)>()
        })
    };
    let rises = pairs().filter(|(earlier, later)| later.seconds > earlier.seconds);
    let falls = pairs().filter(|(earlier, later)| later.seconds < earlier.seconds);
    if rises.count() >= RISES_TO_TELL * (1 + falls.count())
        && let Some((_, row)) = pairs().next()
        && !(row.other.iter()).any(|(header, _)| has_word(header, &["visit"]))
    {
        let origin = row.origin.clone();
        return Err(AnalysisError::VisitsOrRunningTotals { origin });
    }
    Ok(())
}
