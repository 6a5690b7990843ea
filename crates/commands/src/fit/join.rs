//! A second table, whose columns are added to the rows that its lines are about.

use std::collections::{HashMap, HashSet};

use postedit_files::Input;
use postedit_formats::table::{PlainTable, Role};
use postedit_report::wording::list;

use super::{DataOptions, Error};

/// The columns that are one key under any of their usual names.
const KEYS: [Role; 5] = [
    Role::Participant,
    Role::Document,
    Role::Segment,
    Role::TargetLang,
    Role::Condition,
];

pub(super) struct Joined<'a> {
    pub input: &'a Input,
    pub table: PlainTable,
    /// Its line about each row of the first table.
    pub lines: Vec<Option<usize>>,
    /// What it was joined by, and what it lacks.
    pub note: String,
}

impl<'a> Joined<'a> {
    /// Joins by all the columns that both tables have.
    pub fn read(input: &'a Input, rows: &PlainTable, options: &DataOptions) -> Result<Self, Error> {
        let (file, headers) = (input.to_string(), Vec::from_iter(rows.header()));
        let table = PlainTable::read(input.open()?, &file, &headers, options.encoding, None);
        let table = table.map_err(|cause| input.unreadable(cause))?;
        let role = |name: &str| name.parse().ok().filter(|role| KEYS.contains(role));
        let shared = |(own, name): (usize, &str)| {
            let by_role = || {
                headers
                    .iter()
                    .position(|it| Some(role(it)) == role(name).map(Some))
            };
            let theirs = rows.columns_named(name).first().copied().or_else(by_role)?;
            Some((own, theirs)).filter(|_| !name.trim().is_empty())
        };
        let keys = Vec::from_iter(table.header().enumerate().filter_map(shared));
        if keys.is_empty() {
            let found = Vec::from_iter(table.header()).join(", ");
            return Err(Error::NoSharedColumn { file, found });
        }
        let names = list(keys.iter().map(|key| headers[key.1].to_owned()));

        // As in a segment table, names that differ in letter case or spaces are one name.
        let mut by_key = HashMap::new();
        for line in 0..table.rows() {
            let key = Vec::from_iter(
                keys.iter()
                    .map(|key| postedit_core::folded_name(table.text(line, key.0))),
            );
            if key.iter().any(|cell| !cell.is_empty())
                && let Some(first) = by_key.insert(key, line)
            {
                let lines = [first, line].map(|line| table.line(line));
                return Err(Error::RepeatedKey {
                    file,
                    lines,
                    keys: names,
                });
            }
        }
        let line = |row| {
            let key = Vec::from_iter(
                keys.iter()
                    .map(|key| postedit_core::folded_name(rows.text(row, key.1))),
            );
            by_key.get(&key).copied()
        };
        let lines = Vec::from_iter((0..rows.rows()).map(line));
        let used = HashSet::<_>::from_iter(lines.iter().flatten());
        let unused = by_key.values().filter(|line| !used.contains(line)).min();
        let unused = unused.map(|&line| {
            let count = by_key.len() - used.len();
            format!(
                "; {count} of its lines are about no row, first line {}",
                table.line(line)
            )
        });
        let note = match lines.iter().filter(|line| line.is_none()).count() {
            all if all == lines.len() => return Err(Error::NoMatch { file, keys: names }),
            0 => format!("{file} was joined by {names}"),
            some => format!("{file} was joined by {names}, and has no line for {some} of the rows"),
        };
        Ok(Self {
            input,
            table,
            lines,
            note: note + &unused.unwrap_or_default(),
        })
    }
}
