//! The events of GroTE (Sarti and colleagues), added up for each text box.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use postedit_core::{Measure, Segment, names};

use super::{
    Grid, Options, Role, Row, TimeUnit, amend_layout, column, position, read_rows, timestamp,
};
use crate::error::excerpt;
use crate::inline::filled;
use crate::{Problem, ReadError};

const ROLES: [(Role, &str); 5] = [
    (Role::Participant, "login_code"),
    (Role::Document, "filename"),
    (Role::Segment, "text_id"),
    (Role::Seconds, "time"),
    (Role::Target, "text"),
];

/// The tags of highlights: today's two, and the one of early versions.
const HIGHLIGHTS: [&str; 6] = ["<minor>", "</minor>", "<major>", "</major>", "<h>", "</h>"];

/// What was done in one text box.
struct Work<'a> {
    first_event: &'a Row,
    /// How many times its file had been loaded.
    session: u32,
    entered: Option<f64>,
    seconds: Option<f64>,
    visits: u32,
    /// What it held when it was first entered. Early versions log no text then.
    first_text: Option<&'a str>,
    last_text: &'a str,
}

pub(super) fn segments(
    events: &Grid,
    file: &Arc<str>,
    options: &Options,
) -> Result<Vec<Segment>, ReadError> {
    let work = add_up(events)?;
    // Each box's first event stands for it, with the time spent in place of the time of day.
    let time = position(&events.header, "time");
    let row = |work: &Work| {
        let spent = work
            .seconds
            .map(|seconds| format!("{:.0}", seconds * 1000.0));
        work.first_event.with_cell(time, &spent.unwrap_or_default())
    };
    let boxes = Grid {
        header: events.header.clone(),
        rows: work.iter().map(row).collect(),
        ..*events
    };
    let options = Options {
        time_unit: Some(TimeUnit::Milliseconds),
        ..options.clone()
    };
    let mut segments = read_rows(&boxes, &ROLES, TimeUnit::Milliseconds, file, &options)?;
    // Its times are gaps between times of day, which have no unit.
    amend_layout(&mut segments, |it| it.time_unit = None);
    let logs_first_texts = work
        .iter()
        .any(|it| it.first_text.is_some_and(|it| !it.is_empty()));
    for (segment, work) in segments.iter_mut().zip(&work) {
        segment.mt = work.first_text.and_then(plain);
        segment.target = plain(work.last_text);
        let began_empty = logs_first_texts && work.first_text == Some("");
        (segment.condition).get_or_insert_with(|| if began_empty { "ht" } else { "pe" }.into());
        (segment.document).get_or_insert_with(|| work.session.max(1).to_string().into());
        segment.effort[Measure::Visits] = Some(work.visits.into());
        segment
            .other
            .retain(|(name, _)| !names::is_same_name(name, "event_type"));
    }
    Ok(segments)
}

/// The time from each `enter` to its `exit`, and the first and the last text.
fn add_up(events: &Grid) -> Result<Vec<Work<'_>>, ReadError> {
    let [time, login, filename, text_id, kind, text] = [
        "time",
        "login_code",
        "filename",
        "text_id",
        "event_type",
        "text",
    ]
    .map(|it| column(events, it));
    // Logs that were downloaded twice and joined hold events twice.
    let mut in_order = Vec::new();
    for row in events
        .rows
        .iter()
        .unique_by(|&row| Vec::from_iter(&row.cells))
    {
        let bad_time = || Problem::BadTimestamp(excerpt(time(row))).at(row.line);
        in_order.push((timestamp(time(row)).ok_or_else(bad_time)?, row));
    }
    in_order.sort_by(|a, b| a.0.total_cmp(&b.0));

    let (mut sessions, mut last_worked_in) = (HashMap::new(), HashMap::new());
    let mut boxes = IndexMap::new();
    for (at, row) in in_order {
        let document = (login(row).trim(), filename(row).trim());
        let session = sessions.entry(document).or_insert(0_u32);
        let (kind, text_id) = (&*names::key(kind(row)), text_id(row).trim());
        *session += u32::from(kind == "start");
        if text_id.is_empty() {
            continue;
        }
        last_worked_in.insert(document, *session);
        let work = boxes
            .entry((document, *session, text_id))
            .or_insert_with(|| Work {
                first_event: row,
                session: *session,
                entered: None,
                seconds: None,
                visits: 0,
                first_text: (kind == "enter").then(|| text(row)),
                last_text: "",
            });
        match kind {
            "enter" => {
                work.entered = Some(at);
                work.visits += 1;
                if !text(row).is_empty() {
                    work.last_text = text(row);
                }
            }
            "exit" => {
                if let Some(entered) = work.entered.take() {
                    *work.seconds.get_or_insert(0.0) += at - entered;
                }
            }
            "change" | "removehighlights" => work.last_text = text(row),
            "start" | "end" => {}
            _ => return Err(Problem::UnknownEvent(excerpt(kind)).at(row.line)),
        }
    }
    // Loading a file again loses the edits. With no names of files, each `start` is a new one.
    boxes.retain(|(document, session, _), _| {
        document.1.is_empty() || last_worked_in[document] == *session
    });
    Ok(boxes.into_values().collect())
}

/// A text without its highlights, and without the apostrophe by which Gradio guards a cell.
///
/// The one before a formula sign is gone already.
fn plain(text: &str) -> Option<String> {
    let needs_guard = |text: &&str| {
        let mut later_cells = text.split(',').skip(1);
        text.starts_with('\n')
            || later_cells.any(|cell| cell.starts_with(['=', '+', '-', '@', '\t', '\n']))
    };
    let text = text.strip_prefix('\'').filter(needs_guard).unwrap_or(text);
    let remove = |text: String, tag: &&str| text.replace(tag, "");
    filled(HIGHLIGHTS.iter().fold(text.to_owned(), remove))
}
