//! Usual headers over something else: an `id` that numbers the rows, or a `source` that is no text.

use itertools::Itertools;
use postedit_core::names::is_same_name;
use postedit_core::words;

use super::rows::Table;
use super::{Role, numbers};

/// A label such as `web` or `user manual` has no more words than this.
const WORDS_OF_A_LABEL: usize = 3;

/// Nobody opens the average segment this often. A text that recurs more is several segments.
const MOST_VISITS: usize = 6;

/// Takes the role from each column whose cells show that it has another meaning.
pub(super) fn correct(table: &mut Table) {
    if source_is_a_label(table) {
        table.columns.set_aside(Role::Source, &table.names);
    }
    let differs_in_every_row =
        |column| table.filled(column).unique().count() == table.grid.rows.len();
    table.has_row_ids = plain_id(table).is_some_and(differs_in_every_row);
    // People who did the same text have different ids for it, so only the text can match their rows.
    if table.has_row_ids
        && let Some(source) = table.columns.of(Role::Source)
        && let Some(person) = table.columns.of(Role::Participant)
    {
        let texts = table.cells(source).unique().count();
        let texts_of_people = table
            .cells(source)
            .zip(table.cells(person))
            .unique()
            .count();
        table.has_row_ids = table.grid.rows.len() <= MOST_VISITS * texts_of_people;
        if table.has_row_ids && 2 * texts_of_people >= 3 * texts {
            table.columns.roles.retain(|it| it.0 != Role::Segment);
        }
    }
}

/// The column that is taken for the segment only because it is called `id`.
pub(super) fn plain_id(table: &Table) -> Option<usize> {
    let column = table.columns.of(Role::Segment)?;
    (is_same_name(table.names[column], "id") && !table.options.names(Role::Segment))
        .then_some(column)
}

/// Whether `source` has a word or two in most rows, where the stated length is over twice that.
fn source_is_a_label(table: &Table) -> bool {
    let columns = &table.columns;
    let Some((source, length)) = columns.of(Role::Source).zip(columns.of(Role::SourceWords)) else {
        return false;
    };
    let is_label = |&(text, stated): &(&str, &str)| {
        let counted = words::count(text);
        (1..=WORDS_OF_A_LABEL).contains(&counted)
            && numbers::number(stated, None).is_ok_and(|it| it > 2.0 * counted as f64)
    };
    let rows = table.cells(source).zip(table.cells(length));
    !table.options.names(Role::Source)
        && columns.rivals(Role::Source).next().is_none()
        && (table.has(Role::Segment) || table.has(Role::Document))
        && 2 * rows.filter(is_label).count() > table.grid.rows.len()
}
