//! Edits to show, chosen by rank so that nobody picks flattering ones.

use postedit_core::{ConditionId, Lang, ParticipantId, group_by};
use postedit_study::{EditFinder, Piece};
use serde::Serialize;

use crate::dataset::{Dataset, Row};
use crate::effort::{RowEdits, edited_texts};

/// Where the examples stand among the edited segments, from the lightest edit to the heaviest.
const RANKS: [(&str, f64); 3] = [("light", 0.1), ("typical", 0.5), ("heavy", 0.9)];

/// Segments that show an edit well: neither a heading nor a page.
const WORDS: std::ops::RangeInclusive<usize> = 5..=60;

/// One post-edit, word by word.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Example {
    /// The source's language.
    pub source_lang: Option<Lang>,
    /// The translation's.
    pub target_lang: Option<Lang>,
    /// The engine's condition.
    pub condition: ConditionId,
    /// Who edited.
    pub participant: ParticipantId,
    /// `light`, `typical` or `heavy`.
    pub rank: &'static str,
    /// The segment's HTER.
    pub hter: f64,
    /// Its time.
    pub seconds: f64,
    /// Its source.
    pub source: Option<String>,
    /// The MT, with what was removed or moved.
    pub mt: Vec<Piece>,
    /// The post-edit, with what was added or moved.
    pub target: Vec<Piece>,
}

pub(crate) fn choose(data: &Dataset, rows: &[Row], edits: &[RowEdits]) -> Vec<Example> {
    let edited = rows.iter().zip(edits).filter_map(|(row, edits)| {
        let counts = edits.as_ref()?.as_ref().ok()?;
        (counts.edits() > 0 && WORDS.contains(&counts.reference_words))
            .then(|| (row, counts.rate()))
    });
    let mut finder = EditFinder::default();
    let mut examples = Vec::new();
    for mut group in group_by(edited, |(row, _)| (row.lang, row.condition)).into_values() {
        group.sort_by(|a, b| a.1.total_cmp(&b.1));
        let ranks = if group.len() < RANKS.len() {
            &RANKS[1..2]
        } else {
            &RANKS
        };
        examples.extend(ranks.iter().filter_map(|&(rank, share)| {
            let (row, hter) = group[(share * group.len() as f64) as usize];
            let (mt, target) = edited_texts(data, row)?;
            let edits = finder.between(mt, target).ok()?;
            Some(Example {
                source_lang: row.segment.source_lang.clone(),
                target_lang: row.segment.target_lang.clone(),
                condition: data.conditions[row.condition].id.clone(),
                participant: data.participants[row.participant].clone(),
                rank,
                hter,
                seconds: row.seconds,
                source: row.segment.source.clone(),
                mt: edits.mt_pieces(),
                target: edits.post_edit_pieces(),
            })
        }));
    }
    examples
}
