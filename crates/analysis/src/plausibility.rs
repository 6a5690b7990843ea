//! Faults of a whole table that would give a confident and wrong result.

use postedit_core::{Measure, UnitSource, group_by};
use postedit_stats::median;

use crate::dataset::{Dataset, Row};
use crate::{AnalysisError, ConditionKind, Exclusion, Reason};

/// A person differs from the middle one, or from themselves in another condition, by a few times.
/// Minutes differ from seconds by sixty.
const PACE_FACTOR: f64 = 25.0;

/// The seconds a word at which someone may still be glancing over MT, or translating slowly.
/// In a table whose header states the unit, only a pace outside these is doubted.
const GLANCING: f64 = 0.12;
const TRANSLATING: std::ops::Range<f64> = 0.5..200.0;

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

/// Times that were typed or pasted together may be in several units, unless the user says otherwise.
fn check_units(data: &Dataset) -> Result<(), AnalysisError> {
    let is_typed = |row: &&Row| row.seconds > 0.0 && row.segment.effort[Measure::Visits].is_none();
    let cells = group_by(data.rows.iter().filter(is_typed), |row| {
        (row.worker, row.condition)
    });
    let pace = |rows: &Vec<&Row>| median(rows.iter().map(|it| it.seconds / it.size).collect());
    let mut paces: Vec<_> = (cells.values().filter(|rows| rows.len() >= ROWS_FOR_A_PACE))
        .filter_map(|rows| Some((pace(rows)?, rows[0])))
        .collect();
    paces.sort_by(|a, b| a.0.total_cmp(&b.0));

    // The fastest and the slowest of a large team may well be that far apart, so each is held
    // only against the middle one, and against the same person.
    let against_the_middle = paces.iter().map(|it| [it, &paces[paces.len() / 2]]);
    let own = group_by(&paces, |it| it.1.worker).into_values();
    let against_themselves = own.map(|own| [own[0], own[own.len() - 1]]);
    let mut pairs = against_the_middle
        .chain(against_themselves)
        .map(|[a, b]| if a.0 < b.0 { [a, b] } else { [b, a] });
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
    let is_doubtful = |&(pace, row): &(f64, &Row)| {
        let unit = row.segment.layout.as_ref().and_then(|it| it.time_unit);
        let fastest = match data.kind(row) {
            ConditionKind::FromScratch => TRANSLATING.start,
            _ => GLANCING,
        };
        match unit.map(|it| it.from) {
            Some(UnitSource::Assumed) => true,
            Some(UnitSource::Header) => !(fastest..TRANSLATING.end).contains(&pace),
            Some(UnitSource::Stated | UnitSource::Cells) | None => false,
        }
    };
    match pairs
        .find(|[fast, slow]| {
            slow.0 > PACE_FACTOR * fast.0 && (is_doubtful(fast) || is_doubtful(slow))
        })
        .map(|it| it.map(describe))
    {
        Some([fastest, slowest]) => Err(AnalysisError::MixedUnits { fastest, slowest }),
        None => Ok(()),
    }
}
