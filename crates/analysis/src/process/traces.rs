//! What happens when, on a time axis that runs from opening a segment to finishing it.

use std::time::Duration;

use postedit_core::{Action, ConditionId, Key, Measure, group_by};
use postedit_stats::median;
use postedit_study::{editing_time, inputs};
use serde::Serialize;
use strum::VariantArray;

use crate::dataset::{Dataset, Row};

/// The equal parts into which each segment's time is cut.
const STEPS: usize = 20;

/// The events of one condition's logged segments.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Trace {
    /// The condition.
    pub condition: ConditionId,
    /// How many segments have a log.
    pub segments: usize,
    /// The median time before the first change, or all the time where nothing was changed.
    pub initial_pause_seconds: Option<f64>,
    /// The share of time in pauses of at least 300 ms, and of at least a second.
    pub pause_shares: [f64; 2],
    /// Each kind of event that the logs have.
    pub activities: Vec<ActivityTrace>,
}

/// One kind of event over time.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ActivityTrace {
    /// The kind.
    pub activity: Activity,
    /// Its mean count in a segment.
    pub per_segment: f64,
    /// That count, in each twentieth of the segment's time.
    pub over_time: [f64; STEPS],
}

/// The kinds of event that are counted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, VariantArray)]
#[serde(rename_all = "kebab-case")]
pub enum Activity {
    /// A character's key, a paste, or text without a key.
    Typing,
    /// Backspace, Delete, cut and undo.
    Erasing,
    /// Cursor keys, clicks and copying.
    Moving,
    /// The pointer reaching a source word.
    Pointing,
    /// Leaving the window.
    Leaving,
}

impl Activity {
    fn of(action: &Action) -> Option<Self> {
        Some(match action {
            Action::Key(Key::Erase | Key::Cut | Key::Undo) => Self::Erasing,
            Action::Key(Key::Navigation | Key::Copy) | Action::Click => Self::Moving,
            Action::Key(_) => Self::Typing,
            Action::Edit(edit) if edit.keyless => Self::Typing,
            Action::Hover(Some(_)) => Self::Pointing,
            Action::Focus(false) => Self::Leaving,
            _ => return None,
        })
    }
}

pub(super) fn by_condition(data: &Dataset, rows: &[Row]) -> Vec<Trace> {
    let conditions = group_by(rows, |row| row.condition);
    let counts = Vec::from_iter(conditions.values().map(|rows| counts(rows)));
    let is_logged = |&&activity: &&Activity| {
        counts
            .iter()
            .any(|all| all[activity as usize] != [0.0; STEPS])
    };
    let logged = Vec::from_iter(Activity::VARIANTS.iter().filter(is_logged));
    let trace = |((condition, rows), counts): ((usize, Vec<&Row>), &Counts)| {
        let seconds: f64 = rows.iter().map(|row| row.seconds).sum();
        let paused = |measure| {
            let paused =
                |row: &&Row| (row.segment.effort[measure].unwrap_or(0.0) / 1000.0).min(row.seconds);
            rows.iter().map(paused).sum::<f64>() / seconds
        };
        Trace {
            condition: data.conditions[condition].id.clone(),
            segments: rows.len(),
            initial_pause_seconds: median(rows.iter().map(|row| initial_pause(row)).collect()),
            pause_shares: [Measure::ShortPauseMs, Measure::LongPauseMs].map(paused),
            activities: logged
                .iter()
                .map(|&&it| activity_trace(it, counts[it as usize], rows.len()))
                .collect(),
        }
    };
    conditions.into_iter().zip(&counts).map(trace).collect()
}

/// Each visit, with the working time that came before it.
fn visits<'a>(row: &Row<'a>) -> impl Iterator<Item = (Duration, &'a postedit_core::Visit)> {
    row.segment
        .visits
        .iter()
        .scan(Duration::ZERO, |total, visit| {
            let before = *total;
            *total += editing_time(visit).unwrap_or_default();
            Some((before, visit))
        })
}

fn initial_pause(row: &Row) -> f64 {
    let first = visits(row).find_map(|(before, visit)| Some(before + inputs(visit).next()?));
    first.map_or(row.seconds, |it| it.as_secs_f64().min(row.seconds))
}

/// The events of each activity in each step.
type Counts = [[f64; STEPS]; Activity::VARIANTS.len()];

fn counts(rows: &[&Row]) -> Counts {
    let mut counts = Counts::default();
    for row in rows {
        for (before, visit) in visits(row) {
            for event in &visit.events {
                if let Some(activity) = Activity::of(&event.action) {
                    let share = (before + event.at).as_secs_f64() / row.seconds;
                    counts[activity as usize][((share * STEPS as f64) as usize).min(STEPS - 1)] +=
                        1.0;
                }
            }
        }
    }
    counts
}

fn activity_trace(activity: Activity, counts: [f64; STEPS], segments: usize) -> ActivityTrace {
    let segments = segments as f64;
    ActivityTrace {
        activity,
        per_segment: counts.iter().sum::<f64>() / segments,
        over_time: counts.map(|it| it / segments),
    }
}
