//! Segment tables (`.sg`) of the CRITT TPR-DB (Carl, Schaeffer and Bangalore 2016).

use std::sync::Arc;

use postedit_core::Segment;

use super::{Grid, Options, Role, TimeUnit, amend_layout, column, position, read_rows};
use crate::ReadError;
use crate::session::apply_task;

const ROLES: [(Role, &str); 9] = [
    (Role::SourceLang, "SL"),
    (Role::TargetLang, "TL"),
    (Role::Participant, "Part"),
    (Role::Document, "Text"),
    (Role::Segment, "STseg"),
    (Role::Condition, "Task"),
    (Role::Seconds, "Dur"),
    (Role::SourceWords, "TokS"),
    (Role::SourceChars, "LenS"),
];

pub(super) fn segments(
    grid: &Grid,
    file: &Arc<str>,
    options: &Options,
) -> Result<Vec<Segment>, ReadError> {
    // Whichever duration the user picks, it is in milliseconds.
    let mut options = options.clone();
    options.time_unit.get_or_insert(TimeUnit::Milliseconds);
    let read = |options: &Options| read_rows(grid, &ROLES, TimeUnit::Milliseconds, file, options);
    let mut segments = read(&options)?;

    // Version 2 counts the pause before a segment's first key in `Dur`. Version 3, which alone has
    // `PostGap`, does not, and that pause is where the MT is read.
    let has = |name| position(&grid.header, name).is_some();
    if has("PostGap") && has("PreGap") && !options.names(Role::Seconds) {
        let mut gaps = options.clone();
        gaps.columns.push((Role::Seconds, "PreGap".into()));
        for (segment, gap) in segments.iter_mut().zip(read(&gaps)?) {
            let total = segment.seconds.map(|it| it + gap.seconds.unwrap_or(0.0));
            segment.seconds = total.map(|it| (it * 1000.0).round() / 1000.0);
        }
        amend_layout(&mut segments, |layout| {
            let time = layout.columns.iter_mut().filter(|it| it.0 == "seconds");
            time.for_each(|it| it.1 += " + PreGap");
        });
    }

    let has_tasks = options
        .chosen(Role::Condition)
        .is_none_or(|it| it.eq_ignore_ascii_case("Task"));
    let study = column(grid, "Study");
    for (segment, row) in segments.iter_mut().zip(&grid.rows) {
        // Every study numbers its people and its texts from 1.
        let within = |name: &str| match study(row).trim() {
            "" => name.to_owned(),
            study => format!("{study}/{name}"),
        };
        segment.participant = segment
            .participant
            .take()
            .map(|it| within(it.as_str()).into());
        segment.document = segment.document.take().map(|it| within(it.as_str()).into());
        if let Some(task) = segment.condition.clone().filter(|_| has_tasks) {
            apply_task(&task.as_str().to_uppercase(), segment);
        }
    }
    Ok(segments)
}
