//! Understands the cells of a grid, row by row.

use std::sync::Arc;

use postedit_core::{Layout, Origin, Segment, composed};

use super::cells::{Cell, Langs, value};
use super::columns::Columns;
use super::{
    DecimalMark, Dialect, Grid, MAX_COLUMNS, Options, Role, Row, TimeUnit, misnamed, numbers,
    rivals, times, totals, unread,
};
use crate::error::excerpt;
use crate::{Problem, ReadError};

/// A grid whose columns have their roles.
pub(super) struct Table<'a> {
    pub(super) grid: &'a Grid,
    pub(super) names: Vec<&'a str>,
    pub(super) columns: Columns,
    pub(super) options: &'a Options,
    /// Whether the only id is one that differs in every row.
    pub(super) has_row_ids: bool,
}

impl<'a> Table<'a> {
    fn new(grid: &'a Grid, options: &'a Options) -> Result<Self, Problem> {
        let header = &grid.header;
        if header.cells.len() > MAX_COLUMNS {
            return Err(Problem::TooManyColumns(MAX_COLUMNS));
        }
        let names: Vec<_> = (0..header.cells.len())
            .map(|it| grid.text(header, it))
            .collect();
        let mut columns = Columns::find(&names, options)?;
        // Without origins, a column such as `match` means something else.
        let is_own_name = |column: usize| {
            postedit_core::names::is_same_name(names[column], Role::MatchPercent.name())
        };
        if columns.of(Role::Origin).is_none()
            && !options.names(Role::MatchPercent)
            && !columns.of(Role::MatchPercent).is_some_and(is_own_name)
        {
            columns.set_aside(Role::MatchPercent, &names);
        }
        if options.only_texts {
            use Role::*;
            (columns.roles).retain(|it| {
                !matches!(
                    it.0,
                    Seconds | SourceWords | SourceChars | MatchPercent | Effort(_)
                )
            });
        }
        let mut table = Self {
            grid,
            names,
            columns,
            options,
            has_row_ids: false,
        };
        if options.uses_times() {
            misnamed::correct(&mut table);
        }
        if let Some(parts) = times::stopwatch(&table) {
            table.columns.add_up_time(parts);
        } else if let Some(column) = times::unit_column(&table) {
            table.columns.take_units_from(column);
        }
        Ok(table)
    }

    /// A column's cells, without the space around them.
    pub(super) fn cells(&self, column: usize) -> impl Iterator<Item = &'a str> + use<'a> {
        let grid = self.grid;
        (grid.rows.iter()).map(move |row| grid.text(row, column).trim())
    }

    /// Those of them that hold something.
    pub(super) fn filled(&self, column: usize) -> impl Iterator<Item = &'a str> + use<'a> {
        self.cells(column).filter(|it| !numbers::is_missing(it))
    }

    /// Whether a column has this role, and holds something.
    pub(super) fn has(&self, role: Role) -> bool {
        (self.columns.of(role)).is_some_and(|it| self.filled(it).next().is_some())
    }

    /// The unit that the user or the header states.
    pub(super) fn time_unit(&self) -> Option<TimeUnit> {
        let stated = self.options.time_unit;
        (stated.filter(|_| self.columns.time_parts.is_empty())).or(self.columns.time_unit)
    }

    /// The decimal mark that the user states, or else that of a column of times or counts.
    pub(super) fn decimal_mark(
        &self,
        role: Role,
        column: usize,
        unit: Option<TimeUnit>,
    ) -> Option<DecimalMark> {
        let holds_whole_numbers = match role {
            _ if self.options.decimal_mark.is_some() => return self.options.decimal_mark,
            Role::Seconds => unit == Some(TimeUnit::Milliseconds),
            Role::SourceWords | Role::SourceChars | Role::Effort(_) => true,
            _ => return None,
        };
        likeliest_mark(self.grid, column, holds_whole_numbers)
    }

    /// Whether a column of minutes holds real `h:mm:ss`, and not `m:ss` that was stored as `h:mm`.
    pub(super) fn has_full_clocks(&self) -> bool {
        self.time_unit() == Some(TimeUnit::Minutes)
            && self
                .columns
                .of(Role::Seconds)
                .is_some_and(|it| self.has_third_fields(it))
    }

    /// Whether a column has a clock's reading whose third field is not 0.
    pub(super) fn has_third_fields(&self, column: usize) -> bool {
        self.cells(column)
            .any(|cell| numbers::third_field(cell) > Some(0.0))
    }

    /// What is taken for the time, the condition, the person and the texts.
    fn layout(&self, total_rows: usize) -> Result<Layout, Problem> {
        use Role::*;
        let length = match self.has(Source) {
            true => Source,
            false if self.has(SourceWords) => SourceWords,
            false => SourceChars,
        };
        let roles = [
            Seconds,
            Condition,
            Origin,
            Participant,
            Segment,
            length,
            Mt,
            Target,
            Reference,
        ];
        let header = |column: usize| excerpt(&composed(self.names[column].trim()));
        let describe = |role: Role| {
            let own = self.columns.of(role).filter(|_| self.has(role));
            let (more, joint) = match role {
                Segment if misnamed::plain_id(self).is_none() => return None,
                Seconds => (
                    Vec::from_iter(self.columns.time_parts.iter().map(|it| it.0)),
                    " + ",
                ),
                Mt => (
                    Vec::from_iter(self.columns.outputs.iter().map(|it| it.1)),
                    ", ",
                ),
                _ => (Vec::new(), ""),
            };
            let headers = Vec::from_iter(more.into_iter().chain(own).map(header));
            (!headers.is_empty()).then(|| (role.name(), headers.join(joint)))
        };
        let is_absent = |role: &Role| {
            self.options.takes_own_work
                && !self.has(*role)
                && !(*role == Condition && self.has(Origin))
        };
        let absent = [Seconds, Condition, Participant]
            .into_iter()
            .filter(is_absent);
        Ok(Layout {
            is_a_tools_log: super::tool_logs::Tool::of(&self.grid.header).is_some(),
            has_row_ids: self.has_row_ids,
            total_rows,
            absent: absent.map(Role::name).collect(),
            columns: roles.into_iter().filter_map(describe).collect(),
            time_unit: times::unit_taken(self),
            unread: unread::find(self)?,
        })
    }
}

pub(super) fn segments(
    grid: &Grid,
    file: &Arc<str>,
    options: &Options,
) -> Result<Vec<Segment>, ReadError> {
    let at_header = |problem: Problem| problem.at(grid.header.line);
    let table = Table::new(grid, options).map_err(at_header)?;
    let all_rows = grid.rows.len();
    let without_totals = totals::without_totals(&table);
    let table = match &without_totals {
        Some(grid) => Table::new(grid, options).map_err(at_header)?,
        None => table,
    };
    let (grid, columns) = (table.grid, &table.columns);
    // With no other translation in the table, even a column of blanks is the translation.
    let has_only_target = columns.of(Role::Target).is_some()
        && columns.of(Role::Mt).is_none()
        && columns.outputs.is_empty();
    if grid.rows.is_empty() {
        return Err(Problem::Empty.into());
    }
    rivals::check(&table).map_err(at_header)?;
    unread::check_gaps(&table)?;
    let total_rows = all_rows - grid.rows.len();
    let layout = Arc::new(table.layout(total_rows).map_err(at_header)?);
    let time_unit = table.time_unit();
    let mark = |&(role, column): &(Role, usize)| table.decimal_mark(role, column, time_unit);
    let mut reader = RowReader {
        marks: columns.roles.iter().map(mark).collect(),
        time_unit: time_unit.unwrap_or(TimeUnit::Seconds),
        has_full_clocks: table.has_full_clocks(),
        langs: Langs::new(),
        table: &table,
    };
    let mut segments = Vec::with_capacity(grid.rows.len());
    for row in &grid.rows {
        let mut segment = reader.segment(row).map_err(|it| it.at(row.line))?;
        segment.origin = Origin::new(file.clone(), row.line);
        segment.layout = Some(layout.clone());
        if options.only_texts && has_only_target {
            segment.target.get_or_insert_default();
        }
        if let Some(last) = segments.last() {
            share_names(&mut segment, last);
        }
        segments.push(segment);
    }
    times::check(&table, &segments).map_err(at_header)?;
    Ok(segments)
}

/// Keeps one copy of a name that runs on over many rows.
fn share_names(row: &mut Segment, last: &Segment) {
    fn share<T: PartialEq + Clone>(own: &mut T, other: &T) {
        if own == other {
            own.clone_from(other);
        }
    }
    share(&mut row.document, &last.document);
    share(&mut row.participant, &last.participant);
    share(&mut row.condition, &last.condition);
}

/// The decimal mark of a column: the one that its numbers show, or else the likeliest.
pub(super) fn likeliest_mark(
    grid: &Grid,
    column: usize,
    holds_whole_numbers: bool,
) -> Option<DecimalMark> {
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
        (None, true, false) if holds_whole_numbers && grid.dialect != Dialect::Typed => {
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

struct RowReader<'a> {
    table: &'a Table<'a>,
    /// One for each of the table's roles.
    marks: Vec<Option<DecimalMark>>,
    time_unit: TimeUnit,
    has_full_clocks: bool,
    langs: Langs<'a>,
}

impl<'a> RowReader<'a> {
    /// The unit that a row names, or else the table's.
    fn unit(&self, row: &Row) -> Result<TimeUnit, Problem> {
        let Some(column) = self.table.columns.row_units else {
            return Ok(self.time_unit);
        };
        match self.table.grid.text(row, column).trim() {
            cell if numbers::is_missing(cell) => Ok(self.time_unit),
            cell => times::unit_in(cell).ok_or_else(|| Problem::UnknownTimeUnit {
                column: excerpt(self.table.names[column]),
                value: excerpt(cell),
            }),
        }
    }

    fn segment(&mut self, row: &'a Row) -> Result<Segment, Problem> {
        let Table {
            grid,
            names,
            columns,
            ..
        } = self.table;
        let filled =
            |column: usize| Some(grid.text(row, column)).filter(|it| !it.trim().is_empty());
        let mut segment = Segment::default();
        let unit = self.unit(row)?;
        for (position, &(role, column)) in columns.roles.iter().enumerate() {
            if let Some(text) = filled(column) {
                let (header, mark) = (names[column], self.marks[position]);
                let cell = Cell {
                    text,
                    header,
                    mark,
                    unit: match self.has_full_clocks && numbers::third_field(text).is_some() {
                        true => TimeUnit::Seconds,
                        false => unit,
                    },
                };
                cell.fill(&mut segment, role, &mut self.langs)?;
            }
        }
        for &(column, unit) in &columns.time_parts {
            if let Ok(seconds) = numbers::seconds(grid.text(row, column).trim(), unit, None) {
                *segment.seconds.get_or_insert(0.0) += seconds;
            }
        }
        if let (None, Some(start)) = (&segment.condition, segment.provenance.start) {
            segment.start_from(start);
        }
        // In own work, `origin` decides what a row without a condition counts as.
        if self.table.options.takes_own_work
            && segment.condition.is_none()
            && segment.provenance.start.is_none()
            && let Some(column) = columns.of(Role::Origin)
            && let Some(text) = filled(column).filter(|it| !numbers::is_missing(it.trim()))
        {
            let (column, value) = (excerpt(names[column]), excerpt(text));
            return Err(Problem::UnknownOrigin { column, value });
        }
        for &(first, twin) in &columns.twins {
            if filled(first) != filled(twin) {
                return Err(Problem::TwinColumns(excerpt(names[first])));
            }
        }
        segment.outputs.reserve_exact(columns.outputs.len());
        for (engine, column) in &columns.outputs {
            let output = filled(*column).map(|text| (engine.clone(), text.to_owned()));
            segment.outputs.extend(output);
        }
        for (name, column) in &columns.other {
            let cell = filled(*column).map(|text| (name.clone(), value(text)));
            segment.other.extend(cell);
        }
        if let (None, Some(id)) = (columns.of(Role::Document), columns.unit_id) {
            segment.document = segment.condition.as_ref().and_then(|condition| {
                let (document, _) = filled(id)?.rsplit_once(&format!("-{condition}-"))?;
                Some(document.into())
            });
        }
        Ok(segment)
    }
}
