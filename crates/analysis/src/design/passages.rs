//! The samples of text that an interval generalises from.

use postedit_core::group_by;

use crate::dataset::{Row, distinct};

/// With fewer documents than this, runs of segments stand in for them as samples of text.
const FEW_DOCUMENTS: usize = 4;
const PASSAGES: usize = 24;

/// So do they where one document has this share of the rows: leaving it out would leave nothing.
const DOMINANT_SHARE: f64 = 0.9;

/// The sample of text that each row belongs to: its document, or a run of its segments.
pub(crate) fn passages(rows: &[Row]) -> Vec<usize> {
    if !has_few_documents(rows) {
        return rows.iter().map(|row| row.document * PASSAGES).collect();
    }
    let texts = Vec::from_iter(distinct(rows, |row| (row.document, row.text)));
    let passage = |row: &Row| {
        let place = texts.partition_point(|&it| it < (row.document, row.text));
        row.document * PASSAGES + place * PASSAGES / texts.len()
    };
    rows.iter().map(passage).collect()
}

/// Whether the documents are too few to be samples of text.
pub(crate) fn has_few_documents(rows: &[Row]) -> bool {
    let documents = group_by(rows, |row| row.document);
    let dominates = |it: &Vec<_>| it.len() as f64 > DOMINANT_SHARE * rows.len() as f64;
    documents.len() < FEW_DOCUMENTS || documents.values().any(dominates)
}
