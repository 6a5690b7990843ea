//! Rows that tell of the same work: several visits to one segment, and copies.
//!
//! They are settled before an analysis, which then has one row for each piece of work.

mod chronology;
mod clues;
mod copies;
mod read_twice;
mod spellings;
mod visits;

use std::sync::Arc;

use postedit_core::{ConditionId, DocumentId, Layout, ParticipantId, Segment, SegmentId};
use serde::Serialize;

use crate::{AnalysisError, Exclusion, Findings, Reason};

/// No sentence has this many words, so a row that states such a length is of a whole document.
pub(crate) const WORDS_OF_A_DOCUMENT: f64 = 100.0;

/// How the input was taken.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct InputRecord {
    /// Each different way in which a table was read.
    pub tables: Vec<TableRead>,
    /// The segments that had a row for each visit.
    pub summed_visits: Vec<SummedVisits>,
}

/// The columns that were taken from some tables.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct TableRead {
    /// Their names. Not in the JSON, which is the same whatever the files are called.
    #[serde(skip)]
    pub files: Vec<String>,
    /// Which column was taken for what.
    #[serde(flatten)]
    pub layout: Arc<Layout>,
}

/// A segment whose rows were added up.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[expect(missing_docs, reason = "each field is the summed row's own")]
pub struct SummedVisits {
    pub participant: Option<ParticipantId>,
    pub document: Option<DocumentId>,
    pub segment: Option<SegmentId>,
    pub condition: Option<ConditionId>,
    pub visits: usize,
    pub seconds: f64,
}

/// What became of the rows that repeat others.
#[derive(Debug, Default)]
pub struct Repeats {
    /// The segments whose visits were added up.
    pub summed: Vec<SummedVisits>,
    /// The rows that were taken out, each with the reason.
    pub dropped: Vec<(Segment, Reason)>,
    /// What was done, in sentences.
    pub notes: Vec<String>,
}

impl Repeats {
    /// Adds up the visits to each segment, and takes out copies.
    pub fn settle(segments: &mut Vec<Segment>) -> Result<Self, AnalysisError> {
        let mut repeats = Self::default();
        read_twice::take_out(segments, &mut repeats);
        repeats.unify_languages(segments);
        visits::add_up(segments, &mut repeats)?;
        copies::take_out(segments, &mut repeats);
        Ok(repeats)
    }

    pub(crate) fn unify_languages(&mut self, segments: &mut [Segment]) {
        if segments
            .windows(2)
            .any(|pair| pair[0].origin.file != pair[1].origin.file)
        {
            spellings::unify_languages(segments, &mut self.notes);
        }
    }

    /// Completes the findings of the settled rows.
    pub fn record(&self, findings: &mut Findings) {
        let later_visits: usize = self.summed.iter().map(|it| it.visits - 1).sum();
        findings.rows.read += later_visits
            + self
                .dropped
                .iter()
                .map(|(row, _)| row.rows())
                .sum::<usize>();
        let dropped = self.dropped.iter();
        (findings.excluded).extend(dropped.map(|(row, reason)| Exclusion::of(row, *reason)));
        findings.excluded.sort_by(Exclusion::order);
        findings.input.summed_visits.clone_from(&self.summed);
    }
}

/// A time to the millisecond, since a change of unit alters the last bits.
fn milliseconds(segment: &Segment) -> Option<i64> {
    segment.seconds.map(|it| (it * 1000.0).round() as i64)
}

/// Takes the marked rows out, and keeps the order of the others.
fn extract<T: Copy>(segments: &mut Vec<Segment>, marks: &[Option<T>]) -> Vec<(Segment, T)> {
    let mut each = marks.iter();
    let taken = segments.extract_if(.., |_| each.next().is_some_and(Option::is_some));
    taken.zip(marks.iter().flatten().copied()).collect()
}

#[cfg(test)]
mod tests;
