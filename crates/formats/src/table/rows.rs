//! Understands the cells of a grid, row by row.

use std::collections::HashMap;
use std::sync::Arc;

use postedit_core::{Lang, Origin, Segment, Value};

use super::columns::Columns;
use super::numbers::{self, NotRead};
use super::{DecimalMark, Dialect, Grid, MAX_COLUMNS, Options, Role, Row, TimeUnit};
use crate::error::excerpt;
use crate::{Problem, ReadError};

/// The seconds a word that a file's middle row may take before its time unit is doubted.
///
/// Real studies lie between 2 and 10. In minutes they would read as under 0.2, and in
/// milliseconds as over 2,000.
const HUMAN_PACE: std::ops::Range<f64> = 0.25..200.0;

pub(super) fn segments(
    grid: &Grid,
    file: &Arc<str>,
    options: &Options,
) -> Result<Vec<Segment>, ReadError> {
    let header = &grid.header;
    if header.cells.len() > MAX_COLUMNS {
        return Err(Problem::TooManyColumns(MAX_COLUMNS).at(header.line));
    }
    let names: Vec<_> = (0..header.cells.len())
        .map(|it| grid.text(header, it))
        .collect();
    let columns = Columns::find(&names, options).map_err(|it| it.at(header.line))?;
    if grid.rows.is_empty() {
        return Err(Problem::Empty.into());
    }
    let time_unit = options.time_unit.or(columns.time_unit);
    let mut reader = RowReader {
        marks: (columns.roles.iter())
            .map(|&(role, column)| {
                options
                    .decimal_mark
                    .or_else(|| decimal_mark(grid, role, column, time_unit))
            })
            .collect(),
        time_unit: time_unit.unwrap_or(TimeUnit::Seconds),
        langs: HashMap::new(),
        names: &names,
        columns: &columns,
        grid,
    };
    let mut segments = Vec::with_capacity(grid.rows.len());
    for row in &grid.rows {
        let mut segment = reader.segment(row).map_err(|it| it.at(row.line))?;
        segment.origin = Origin {
            file: file.clone(),
            line: row.line,
        };
        segments.push(segment);
    }
    if let Some(column) = columns.of(Role::Seconds)
        && time_unit != Some(TimeUnit::Seconds)
        && let Some(pace) = middle_pace(&segments).filter(|it| !HUMAN_PACE.contains(it))
    {
        let column = names[column].to_owned();
        return Err(Problem::DoubtfulTimeUnit { column, pace }.at(header.line));
    }
    Ok(segments)
}

/// The decimal mark of a column: the one that its numbers show, or else the likeliest.
fn decimal_mark(
    grid: &Grid,
    role: Role,
    column: usize,
    unit: Option<TimeUnit>,
) -> Option<DecimalMark> {
    let holds_whole_numbers = match role {
        Role::Seconds => unit == Some(TimeUnit::Milliseconds),
        Role::SourceWords | Role::SourceChars | Role::Effort(_) => true,
        _ => return None,
    };
    let cells = || grid.rows.iter().map(|row| grid.text(row, column).trim());
    let has = |sign: char| cells().any(|cell| cell.contains(sign));
    let mut shown = cells().filter_map(DecimalMark::shown_by);
    let first = shown.next();
    let is_european = grid.dialect == Dialect::Semicolons;
    match (first, has('.'), has(',')) {
        (Some(DecimalMark::Point), _, false) => first,
        (Some(mark), ..) => shown.all(|it| it == mark).then_some(mark),
        // From here on, every sign stands before three digits.
        (None, true, true) => None,
        (None, true, false) if holds_whole_numbers && grid.dialect != Dialect::Json => {
            Some(DecimalMark::Comma)
        }
        (None, false, true) if holds_whole_numbers => Some(DecimalMark::Point),
        (None, false, true) => is_european.then_some(DecimalMark::Comma),
        // Times to the millisecond are common, so semicolons alone do not prove a point to group.
        (None, true, false) if is_european => {
            let always_a_point = cells().all(|it| numbers::is_missing(it) || it.contains('.'));
            always_a_point.then_some(DecimalMark::Point)
        }
        (None, _, false) => Some(DecimalMark::Point),
    }
}

/// The median of seconds per word.
fn middle_pace(segments: &[Segment]) -> Option<f64> {
    let sample = segments.iter().step_by(segments.len() / 1000 + 1);
    let paces = sample.filter_map(|it| Some(it.seconds? / it.source_words()?));
    let mut paces: Vec<_> = paces
        .filter(|pace| pace.is_finite() && *pace > 0.0)
        .collect();
    paces.sort_by(f64::total_cmp);
    paces.get(paces.len() / 2).copied()
}

struct RowReader<'a> {
    grid: &'a Grid,
    names: &'a [&'a str],
    columns: &'a Columns,
    /// One for each of `columns.roles`.
    marks: Vec<Option<DecimalMark>>,
    time_unit: TimeUnit,
    langs: HashMap<&'a str, Lang>,
}

impl<'a> RowReader<'a> {
    fn segment(&mut self, row: &'a Row) -> Result<Segment, Problem> {
        let grid = self.grid;
        let filled =
            |column: usize| Some(grid.text(row, column)).filter(|it| !it.trim().is_empty());
        let mut segment = Segment::default();
        for (position, &(role, column)) in self.columns.roles.iter().enumerate() {
            if let Some(text) = filled(column) {
                let (header, mark) = (self.names[column], self.marks[position]);
                self.fill(&mut segment, role, Cell { text, header, mark })?;
            }
        }
        for &(first, twin) in &self.columns.twins {
            if filled(first) != filled(twin) {
                return Err(Problem::TwinColumns(excerpt(self.names[first])));
            }
        }
        for (engine, column) in &self.columns.outputs {
            segment
                .outputs
                .extend(filled(*column).map(|it| (engine.clone(), it.to_owned())));
        }
        for (name, column) in &self.columns.other {
            segment
                .other
                .extend(filled(*column).map(|it| (name.clone(), value(it))));
        }
        if let (None, Some(id)) = (self.columns.of(Role::Document), self.columns.unit_id) {
            segment.document = segment.condition.as_ref().and_then(|condition| {
                let (document, _) = filled(id)?.rsplit_once(&format!("-{condition}-"))?;
                Some(document.into())
            });
        }
        Ok(segment)
    }

    fn fill(&mut self, segment: &mut Segment, role: Role, cell: Cell<'a>) -> Result<(), Problem> {
        let name = cell.text.trim();
        match role {
            Role::Document => segment.document = Some(id(name).into()),
            Role::Segment => segment.segment = Some(id(name).into()),
            Role::SourceLang => segment.source_lang = Some(self.lang(cell)?),
            Role::TargetLang => segment.target_lang = Some(self.lang(cell)?),
            Role::Participant => segment.participant = Some(id(name).into()),
            Role::Condition => segment.condition = Some(name.into()),
            Role::Engine => segment.engine = Some(name.into()),
            Role::Source => segment.source = Some(cell.text.into()),
            Role::Mt => segment.mt = Some(cell.text.into()),
            Role::Target => segment.target = Some(cell.text.into()),
            Role::Reference => segment.reference = Some(cell.text.into()),
            _ if numbers::is_missing(name) => {}
            Role::Seconds => segment.seconds = Some(cell.seconds(self.time_unit)?),
            Role::SourceWords => segment.stated_words = Some(cell.count()?),
            Role::SourceChars => segment.stated_chars = Some(cell.count()?),
            Role::Effort(measure) => segment.effort[measure] = Some(cell.count()?),
            Role::OverlappingLog => segment.overlapping_log = Some(cell.flag()?),
            Role::Unfinished => segment.unfinished = Some(cell.flag()?),
        }
        Ok(())
    }

    fn lang(&mut self, cell: Cell<'a>) -> Result<Lang, Problem> {
        if let Some(lang) = self.langs.get(cell.text) {
            return Ok(lang.clone());
        }
        let lang: Lang = excerpt(cell.text).parse().map_err(|cause| Problem::Lang {
            column: excerpt(cell.header),
            cause,
        })?;
        self.langs.insert(cell.text, lang.clone());
        Ok(lang)
    }
}

#[derive(Clone, Copy)]
struct Cell<'a> {
    text: &'a str,
    header: &'a str,
    mark: Option<DecimalMark>,
}

impl Cell<'_> {
    fn seconds(self, unit: TimeUnit) -> Result<f64, Problem> {
        numbers::seconds(self.text.trim(), unit, self.mark).map_err(|cause| {
            self.problem(cause, |column, value| Problem::NotATime { column, value })
        })
    }

    fn count(self) -> Result<f64, Problem> {
        numbers::number(self.text.trim(), self.mark)
            .and_then(|it| (0.0..1e15).contains(&it).then_some(it).ok_or(NotRead::Text))
            .map_err(|cause| {
                self.problem(cause, |column, value| Problem::NotACount { column, value })
            })
    }

    fn flag(self) -> Result<bool, Problem> {
        match self.text.trim().to_lowercase().as_str() {
            "1" | "1.0" | "true" | "yes" => Ok(true),
            "0" | "0.0" | "false" | "no" => Ok(false),
            _ => Err(
                self.problem(NotRead::Text, |column, value| Problem::NotAFlag {
                    column,
                    value,
                }),
            ),
        }
    }

    fn problem(self, cause: NotRead, text_found: fn(String, String) -> Problem) -> Problem {
        let (column, value) = (excerpt(self.header), excerpt(self.text));
        match cause {
            NotRead::Text => text_found(column, value),
            NotRead::Ambiguous => Problem::AmbiguousNumber { column, value },
        }
    }
}

/// A numbered id as it was before a data frame with gaps turned `7` into `7.0`.
fn id(name: &str) -> &str {
    let whole = name.strip_suffix(".0");
    whole.filter(|it| it.parse::<u64>().is_ok()).unwrap_or(name)
}

/// A cell of a column without a role: a number only if writing it gives the same text again.
fn value(cell: &str) -> Value {
    match cell.parse::<f64>() {
        Ok(number) if number.is_finite() && number.to_string() == cell => Value::Number(number),
        _ => Value::Text(cell.to_owned()),
    }
}
