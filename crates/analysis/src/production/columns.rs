//! The group and the period of each row, from the columns that the user names.

use std::borrow::Cow;

use postedit_core::names::{has_word, is_same_name};
use postedit_core::{Segment, Value, group_in_order};

use super::{By, periods};
use crate::dataset::Row;
use crate::names::{Names, ranks};
use crate::{AnalysisError, Options};

/// More would be ids, and no report could show them.
const MOST_GROUPS: usize = 5000;

type Field = fn(&Segment) -> Option<&str>;

/// The columns that have a field of their own, each with its usual headers.
const FIELDS: [(&[&str], Field); 6] = [
    (&["participant", "translator", "linguist"], |row| {
        Some(row.participant.as_ref()?.as_str())
    }),
    (&["document", "job"], |row| {
        Some(row.document.as_ref()?.as_str())
    }),
    (&["engine", "mt_engine", "system"], |row| {
        Some(row.engine.as_ref()?.as_str())
    }),
    (&["source_lang", "source_language"], |row| {
        Some(row.source_lang.as_ref()?.as_str())
    }),
    (&["target_lang", "target_language", "language"], |row| {
        Some(row.target_lang.as_ref()?.as_str())
    }),
    (&["file"], |row| row.origin.file.rsplit(['/', '\\']).next()),
];

/// A row's cell in a named column.
pub(crate) fn cell<'s>(row: &'s Segment, column: &str) -> Option<Cow<'s, str>> {
    let named = row
        .other
        .iter()
        .find(|(header, _)| is_same_name(header, column));
    if let Some((_, value)) = named.or_else(|| {
        row.other
            .iter()
            .find(|(header, _)| stands_for_date(header, column))
    }) {
        return Some(match value {
            Value::Text(text) => text.trim().into(),
            Value::Number(_) => value.to_text().into(),
        });
    }
    let (_, field) = FIELDS
        .iter()
        .find(|(names, _)| names.iter().any(|name| is_same_name(name, column)))?;
    field(row).map(Into::into)
}

/// Whether a header such as `Delivery date` will do where `date` is asked for, and a file has none.
fn stands_for_date(header: &str, column: &str) -> bool {
    const WORDS: [&str; 8] = [
        "date",
        "month",
        "day",
        "delivered",
        "datum",
        "monat",
        "mois",
        "fecha",
    ];
    column.eq_ignore_ascii_case(Segment::DATE) && has_word(header, &WORDS)
}

/// Whether the user has named this column.
pub(crate) fn names_column(options: &Options, header: &str) -> bool {
    options
        .by
        .iter()
        .chain(&options.over_time)
        .any(|column| is_same_name(column, header) || stands_for_date(header, column))
}

/// One group in one period. The numbers index the lists of [`Keys`].
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key {
    pub(super) by: Vec<Option<usize>>,
    pub(super) period: Option<usize>,
}

pub(super) struct Keys {
    /// Each row's place in `all`.
    pub(super) of_row: Vec<usize>,
    pub(super) all: Vec<Key>,
    /// Each column's name and values.
    columns: Vec<(String, Vec<String>)>,
    /// From the earliest.
    pub(super) periods: Vec<String>,
}

impl Keys {
    pub(super) fn of(rows: &[Row], options: &Options) -> Result<Self, AnalysisError> {
        let jobs = group_in_order(0..rows.len(), |&index| {
            (rows[index].lang, rows[index].document)
        });
        let mut keys = vec![
            Key {
                by: Vec::new(),
                period: None
            };
            rows.len()
        ];
        let mut columns = Vec::new();
        for column in &options.by {
            let cells = cells(rows, column, false)?;
            let names = Names::new(cells.iter().flatten().map(AsRef::as_ref));
            let mut numbers =
                Vec::from_iter(cells.iter().map(|cell| Some(names.number(cell.as_ref()?))));
            fill_from_job(&mut numbers, &jobs);
            keys.iter_mut()
                .zip(numbers)
                .for_each(|(key, number)| key.by.push(number));
            columns.push((
                column.clone(),
                names.spellings.iter().map(|&name| name.into()).collect(),
            ));
        }
        let mut periods = Vec::new();
        if let Some(column) = &options.over_time {
            let mut numbers;
            (numbers, periods) = periods::of(&cells(rows, column, true)?, rows, column)?;
            fill_from_job(&mut numbers, &jobs);
            keys.iter_mut()
                .zip(numbers)
                .for_each(|(key, number)| key.period = number);
        }
        let (of_row, all) = ranks(&keys);
        if all.len() > MOST_GROUPS {
            let (found, limit) = (all.len(), MOST_GROUPS);
            return Err(AnalysisError::TooManyGroups { found, limit });
        }
        Ok(Self {
            of_row,
            all,
            columns,
            periods,
        })
    }

    pub(super) fn by(&self, values: &[Option<usize>]) -> By {
        let pairs = self.columns.iter().zip(values);
        By(pairs
            .map(|((column, names), value)| {
                (column.clone(), value.map(|value| names[value].clone()))
            })
            .collect())
    }
}

fn cells<'s>(
    rows: &[Row<'s>],
    column: &str,
    is_time: bool,
) -> Result<Vec<Option<Cow<'s, str>>>, AnalysisError> {
    let cells = Vec::from_iter(rows.iter().map(|row| cell(row.segment, column)));
    if cells.iter().any(Option::is_some) {
        return Ok(cells);
    }
    let others = rows
        .iter()
        .flat_map(|row| &row.segment.other)
        .map(|(header, _)| &**header);
    let is_filled = |(_, field): &&(_, Field)| rows.iter().any(|row| field(row.segment).is_some());
    let fields = FIELDS.iter().filter(is_filled).map(|(names, _)| names[0]);
    let found = Names::new(others.chain(fields)).spellings.join(", ");
    Err(AnalysisError::NoSuchColumn {
        wanted: column.into(),
        found,
        is_time,
    })
}

/// Gives an empty cell the value of its job, if the job has just one. Work from scratch names no engine, for example.
fn fill_from_job(values: &mut [Option<usize>], jobs: &[Vec<usize>]) {
    for job in jobs {
        let mut filled = job.iter().filter_map(|&row| values[row]);
        let only = filled
            .next()
            .filter(|&first| filled.all(|other| other == first));
        job.iter()
            .for_each(|&row| values[row] = values[row].or(only));
    }
}
