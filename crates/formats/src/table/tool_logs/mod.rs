//! Other tools' logs that are tables, each known by its header.
//!
//! A tool's headers keep their names, and get their roles as if the user had named them.

mod grote;
mod matecat;
mod qualitivity;
mod tpr_db;

use std::sync::Arc;

use postedit_core::names::{self, is_same_name};
use postedit_core::{Layout, Segment};

pub(super) use qualitivity::read_workbook as read_qualitivity_workbook;

use super::{Grid, Options, Role, Row, TimeUnit, numbers, rows};
use crate::ReadError;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tool {
    MatecatEditLog,
    MatecatReport,
    TprDb,
    Grote,
    Qualitivity,
}

/// The headers by which each is known.
#[rustfmt::skip]
const SIGNATURES: [(Tool, &[&str]); 6] = [
    (Tool::MatecatReport, &["sid", "target", "time_to_edit"]),
    (Tool::MatecatEditLog, &["Suggestion Source", "Time-to-edit", "Segment"]),
    (Tool::TprDb, &["STseg", "Task", "Dur", "TokS"]),
    (Tool::Grote, &["time", "login_code", "text_id", "event_type"]),
    (Tool::Qualitivity, &["Updated (Text)", "Active Milliseconds"]),
    (Tool::Qualitivity, &["Updated (Text)", "Original Origin Type"]),
];

/// Whether the first bytes of a text file name the columns of some tool's log.
pub fn is_tool_log(head: &[u8]) -> bool {
    let head = names::key(&encoding_rs::UTF_8.decode(head).0);
    let is_named = |name: &&str| head.contains(&names::key(name));
    SIGNATURES
        .iter()
        .any(|(_, names)| names.iter().all(is_named))
}

impl Tool {
    pub(super) fn of(header: &Row) -> Option<Self> {
        let has = |name: &&str| position(header, name).is_some();
        let mut all = SIGNATURES.into_iter();
        all.find_map(|(tool, names)| names.iter().all(has).then_some(tool))
    }

    pub(super) fn segments(
        self,
        grid: Grid,
        file: &Arc<str>,
        options: &Options,
    ) -> Result<Vec<Segment>, ReadError> {
        match self {
            Self::MatecatEditLog => matecat::edit_log(&grid, file, options),
            Self::MatecatReport => matecat::quality_report(&grid, file, options),
            Self::TprDb => tpr_db::segments(&grid, file, options),
            Self::Grote => grote::segments(&grid, file, options),
            Self::Qualitivity => qualitivity::segments(&grid, file, options),
        }
    }
}

/// A segment for each row. The user's choice of columns goes before the tool's `roles`.
fn read_rows(
    grid: &Grid,
    roles: &[(Role, &str)],
    unit: TimeUnit,
    file: &Arc<str>,
    options: &Options,
) -> Result<Vec<Segment>, ReadError> {
    let mut options = Options {
        required: Vec::new(),
        // A tool has its own words for origins.
        takes_own_work: false,
        ..options.clone()
    };
    for &(role, name) in roles {
        let is_taken = |(taken, by): &(Role, String)| *taken == role || is_same_name(by, name);
        if let Some(column) = position(&grid.header, name)
            && !options.columns.iter().any(is_taken)
        {
            let header = grid.header.cells[column].trim();
            options.columns.push((role, header.into()));
        }
    }
    let own_time = roles.iter().find(|(role, _)| *role == Role::Seconds);
    if let (Some((_, own)), Some(chosen)) = (own_time, options.chosen(Role::Seconds))
        && is_same_name(chosen, own)
    {
        options.time_unit.get_or_insert(unit);
    }
    rows::segments(grid, file, &options)
}

/// Corrects the record of how the time was read, where a tool's is not just one of its columns.
fn amend_layout(segments: &mut [Segment], amend: impl Fn(&mut Layout)) {
    let mut layout = segments.first().and_then(|it| it.layout.clone());
    layout.iter_mut().for_each(|it| amend(Arc::make_mut(it)));
    segments
        .iter_mut()
        .for_each(|it| it.layout.clone_from(&layout));
}

fn position(header: &Row, name: &str) -> Option<usize> {
    header
        .cells
        .iter()
        .position(|cell| is_same_name(cell, name))
}

/// Gives a row's cell under a header, which is empty if there is no such column.
fn column<'a>(grid: &'a Grid, name: &str) -> impl Fn(&'a Row) -> &'a str + use<'a> {
    let position = position(&grid.header, name);
    move |row| position.map_or("", |it| grid.text(row, it))
}

/// The seconds from some fixed day to a time such as `2024-05-17 09:30:12.345`.
pub(crate) fn timestamp(text: &str) -> Option<f64> {
    let (date, time) = text.trim().split_once([' ', 'T'])?;
    let mut parts = date
        .split('-')
        .map(|it| it.parse::<u16>().ok().map(i64::from));
    let (year, month, day) = (parts.next()??, parts.next()??, parts.next()??);
    // With March as the first month, the leap day is the last of the year.
    let (year, month) = if month > 2 {
        (year, month - 3)
    } else {
        (year - 1, month + 9)
    };
    let days =
        365 * (year - 2000) + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day;
    Some(days as f64 * 86_400.0 + numbers::clock(time, TimeUnit::Seconds)?)
}

#[cfg(test)]
mod tests;
