//! Lays JSON Lines out as a grid, with a column for every key that occurs.

use indexmap::IndexSet;
use serde_json::{Map, Value};

use super::{Dialect, Grid, MAX_COLUMNS, Row};
use crate::{Format, Problem, ReadError};

/// Whether a text is JSON Lines by its file's name, or with no known name by its start.
pub(crate) fn is_json_lines(text: &str, format: Option<Format>) -> bool {
    format == Some(Format::JsonLines) || format.is_none() && text.trim_start().starts_with('{')
}

pub(super) fn grid(text: &str) -> Result<Grid, ReadError> {
    let mut keys = IndexSet::new();
    let mut rows = Vec::new();
    for (line, json) in (1..).zip(text.lines()) {
        if json.trim().is_empty() {
            continue;
        }
        let object: Map<String, Value> = serde_json::from_str(json).map_err(|error| {
            // The parser sees one line at a time, so its own line number would mislead.
            let cause = error.to_string().replace("at line 1 column", "at column");
            Problem::BadJson(crate::error::excerpt(&cause)).at(line)
        })?;
        let mut cells = Vec::new();
        for (key, value) in object {
            let (column, _) = keys.insert_full(key);
            if column >= MAX_COLUMNS {
                return Err(Problem::TooManyColumns(MAX_COLUMNS).at(line));
            }
            cells.resize(cells.len().max(column + 1), String::new());
            cells[column] = match value {
                Value::Null => String::new(),
                Value::String(text) => text,
                other => other.to_string(),
            };
        }
        rows.push(Row::new(line, cells));
    }
    let header = Row::new(rows.first().ok_or(Problem::Empty)?.line, keys);
    Ok(Grid {
        header,
        rows,
        dialect: Dialect::Typed,
    })
}
