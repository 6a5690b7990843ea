//! Faults of a whole table that would give a confident and wrong result.

use postedit_core::Measure;

use crate::dataset::{Dataset, Row, groups, median};
use crate::{AnalysisError, Exclusion, Reason};

/// People and conditions differ by a few times. Minutes differ from seconds by sixty.
const PACE_FACTOR: f64 = 30.0;

/// The rows that it takes to know someone's pace in a condition.
const ROWS_FOR_A_PACE: usize = 5;

pub(crate) fn check(data: &Dataset, excluded: &[Exclusion]) -> Result<(), AnalysisError> {
    let is_unnamed =
        |it: &&Exclusion| matches!(it.reason, Reason::NoParticipant | Reason::NoCondition);
    let unnamed: Vec<_> = excluded.iter().filter(is_unnamed).collect();
    if unnamed.len() > data.rows.len() {
        return Err(AnalysisError::MostlyUnnamed {
            origin: unnamed[0].origin.clone(),
            rows: unnamed.len(),
            reason: unnamed[0].reason.explanation(),
        });
    }
    check_units(data)
}

/// Times that were logged, and not typed or pasted together, are all in one unit.
fn check_units(data: &Dataset) -> Result<(), AnalysisError> {
    let is_typed = |row: &&Row| row.seconds > 0.0 && row.segment.effort[Measure::Visits].is_none();
    let cells = groups(data.rows.iter().filter(is_typed), |row| {
        (row.worker, row.condition)
    });
    let paces: Vec<_> = (cells.values().filter(|rows| rows.len() >= ROWS_FOR_A_PACE))
        .filter_map(|rows| {
            Some((
                median(rows.iter().map(|it| it.seconds / it.size).collect())?,
                rows[0],
            ))
        })
        .collect();
    let by_pace = |a: &&(f64, &Row), b: &&(f64, &Row)| a.0.total_cmp(&b.0);
    let describe = |&(pace, row): &(f64, &Row)| {
        let (who, how) = (
            &data.participants[row.participant],
            &data.conditions[row.condition].id,
        );
        format!(
            "{who} in {how} takes {pace:.2} seconds a word ({})",
            row.segment.origin
        )
    };
    match paces
        .iter()
        .min_by(by_pace)
        .zip(paces.iter().max_by(by_pace))
    {
        Some((fastest, slowest)) if slowest.0 > PACE_FACTOR * fastest.0 => {
            Err(AnalysisError::MixedUnits {
                fastest: describe(fastest),
                slowest: describe(slowest),
            })
        }
        _ => Ok(()),
    }
}
