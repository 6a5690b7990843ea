//! A file that was named twice, or that lies in two folders, gives the same rows again.

use std::path::Path;
use std::sync::Arc;

use postedit_core::{Measure, Segment, group_by};

use super::{Repeats, extract};
use crate::Reason;

/// Takes out each file that has an earlier one's name and rows, whether they are timed or not.
pub(super) fn take_out(segments: &mut Vec<Segment>, repeats: &mut Repeats) {
    // Each reading of a file has a string of its own for the name.
    let readings = segments.chunk_by(|a, b| Arc::ptr_eq(&a.origin.file, &b.origin.file));
    let placed = readings.scan(0, |end, rows| {
        *end += rows.len();
        Some((*end - rows.len(), rows))
    });
    let alike = group_by(placed, |&(_, rows)| {
        let first = &rows[0];
        let name = Path::new(&*first.origin.file).file_name();
        let place = (first.origin.line, &first.document, &first.segment);
        (
            name,
            rows.len(),
            place,
            &first.participant,
            first.seconds.map(f64::to_bits),
        )
    });
    let mut marks = vec![None; segments.len()];
    for readings in alike.values() {
        for (index, &(start, rows)) in readings.iter().enumerate() {
            let is_same = |&(_, earlier): &(usize, &[Segment])| {
                (rows.iter().zip(earlier)).all(|(row, other)| is_same_row(row, other))
            };
            if readings[..index].iter().any(is_same) {
                marks[start..][..rows.len()].fill(Some(Reason::Duplicate));
            }
        }
    }
    repeats.dropped.extend(extract(segments, &marks));
}

fn is_same_row(row: &Segment, other: &Segment) -> bool {
    let mut moved = row.clone();
    moved.origin.file = other.origin.file.clone();
    if row.is_order_assumed {
        moved.effort[Measure::VisitOrder] = other.effort[Measure::VisitOrder];
    }
    moved == *other
}
