//! The order in which each translator did the work.

use postedit_core::{Measure, Segment, Value};

use crate::dataset::Row;
use crate::moments;

/// Columns that give the order as numbers or as dates, the most exact first.
#[rustfmt::skip]
const COLUMNS: [&str; 12] = [
    "order", "visitorder", "trial", "sequence", "startedat", "started", "starttime",
    "finishedat", "timestamp", "datetime", "date", "day",
];

/// Sets each row's `place`. The rows must be sorted by worker.
pub(crate) fn add_places(rows: &mut [Row]) {
    for rows in rows.chunk_by_mut(|a, b| a.lang == b.lang) {
        let team = || rows.chunk_by(|a, b| a.worker == b.worker);
        let last = team().map(<[_]>::len).max().unwrap_or(0).max(2) - 1;
        let mut orders = Vec::from_iter(team().flat_map(logged_order));
        if orders.iter().all(Option::is_none) {
            orders = order_from_a_column(rows).unwrap_or(orders);
        }
        let mut orders = orders.into_iter();
        for work in rows.chunk_by_mut(|a, b| a.worker == b.worker) {
            let own = Vec::from_iter(orders.by_ref().take(work.len()));
            let mut sorted = Vec::from_iter(own.iter().flatten().copied());
            sorted.sort_by(f64::total_cmp);
            // Rows of one day share the middle of its places.
            let rank = |own: f64| {
                sorted.partition_point(|&it| it < own) + sorted.partition_point(|&it| it <= own) - 1
            };
            let varies = sorted.first() != sorted.last();
            for (row, order) in work.iter_mut().zip(own) {
                row.place = order
                    .filter(|_| varies)
                    .map(|it| rank(it) as f64 / (2 * last) as f64);
            }
        }
    }
}

fn logged_order<'r>(work: &'r [Row]) -> impl Iterator<Item = Option<f64>> + 'r {
    // One log lists its segments as they were shown. Nothing says which of two logs came first.
    let file = &work[0].segment.origin.file;
    let is_one_log =
        (work.iter()).all(|row| !row.segment.visits.is_empty() && row.segment.origin.file == *file);
    work.iter().map(move |row| {
        row.segment.effort[Measure::VisitOrder]
            .filter(|_| is_one_log || !row.segment.is_order_assumed)
    })
}

/// The rank of a header among those that give the order, if it is one.
pub(super) fn order_column(header: &str) -> Option<usize> {
    moments::position(header, &COLUMNS)
}

/// Whether a column may give the order.
pub(crate) fn gives_order(header: &str) -> bool {
    order_column(header).is_some()
}

fn order_from_a_column(rows: &[Row]) -> Option<Vec<Option<f64>>> {
    // A translation tool's stamps say when a segment was last touched, not when it was done.
    let planned = |row: &Segment| row.provenance.start.is_none();
    let rank =
        |row: &Segment, header: &str, _: &Value| order_column(header).filter(|_| planned(row));
    let segments = Vec::from_iter(rows.iter().map(|row| row.segment));
    let (_, order) = moments::in_columns(&segments, rank).next()?;
    Some(order)
}
