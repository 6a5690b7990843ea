//! Aligned sentences as rows, and the page on which they are reviewed.

use std::path::Path;

use postedit_core::{Lang, Segment, Value};
use postedit_files::{FileError, output};

/// A pair of sentences as a row. `place` is its document and its number there.
pub(crate) fn aligned(
    place: (&str, usize),
    texts: [String; 2],
    langs: &[Lang; 2],
    confidence: f32,
) -> Segment {
    let [source, reference] = texts.map(Some);
    Segment {
        document: Some(place.0.into()),
        segment: Some(place.1.to_string().into()),
        source_lang: Some(langs[0].clone()),
        target_lang: Some(langs[1].clone()),
        source,
        reference,
        other: vec![("confidence".into(), Value::Number(rounded(confidence)))],
        ..Segment::default()
    }
}

pub(crate) fn rounded(confidence: f32) -> f64 {
    (f64::from(confidence) * 1000.0).round() / 1000.0
}

/// Writes the page on which a person fixes or drops alignments.
pub(crate) fn save_review(segments: &[Segment], least: f32, path: &Path) -> Result<(), FileError> {
    output::replace(path, |out| {
        postedit_report::write_alignment_review(segments, rounded(least), out)
    })
}
