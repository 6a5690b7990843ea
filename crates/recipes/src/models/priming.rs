//! Priming: are post-edits closer to the MT than translations made without seeing it?

use foldhash::HashMap;
use postedit_analysis::ConditionKind;
use postedit_analysis::dataset::{Dataset, Row};
use postedit_core::group_by;
use postedit_study::EditFinder;
use rayon::prelude::*;
use serde::Serialize;

use super::model::Fitted;
use super::{Estimated, Numbers, mean};

/// How far translations lie from one engine's output, as TER from the MT, capped at 1.
#[derive(Debug, Clone, Serialize)]
pub struct Priming {
    /// The model's id.
    pub model: String,
    /// The language, or none for all.
    pub lang: Option<String>,
    /// The engine's condition.
    pub condition: String,
    /// The mean distance of the translations from scratch.
    pub from_scratch: f64,
    /// That of the post-edits.
    pub post_edited: f64,
    /// The second less the first, by a mixed model.
    pub difference: Estimated,
    /// The sentences that were done both ways, each counted once for a language.
    pub sentences: usize,
    /// Those in which the post-edits are closer on average.
    pub sentences_closer: usize,
}

/// The distance to an engine's output of its post-edits, and of the same texts done from scratch.
pub(super) fn distances(dataset: &Dataset, rows: &[Row], engine: usize) -> Numbers {
    let post_edits = rows.iter().filter(|row| row.condition == engine);
    let outputs: HashMap<_, _> = post_edits
        .filter_map(|row| Some(((row.lang, row.text), row.segment.draft()?)))
        .collect();
    let distance = |finder: &mut EditFinder, row: &Row| {
        let mt = match dataset.kind(row) {
            ConditionKind::FromScratch => *outputs.get(&(row.lang, row.text))?,
            _ => row.segment.draft().filter(|_| row.condition == engine)?,
        };
        let target = row.segment.target.as_deref()?;
        // One translation that was broken off after a word would otherwise outweigh all the rest.
        Some(finder.between(mt, target).ok()?.counts().rate().min(1.0))
    };
    (rows.par_iter().map_init(EditFinder::default, distance)).collect()
}

impl Priming {
    /// `distances` holds each row of the model with its distance.
    pub(super) fn of(fitted: &Fitted, distances: &[(&Row, f64)]) -> Option<Self> {
        let effect = fitted.effects().pop()?;
        let baseline = distances.iter().map(|it| it.0.condition).min()?;
        let means = |rows: &[&(&Row, f64)]| {
            [true, false].map(|side| {
                let rows = rows
                    .iter()
                    .filter(|it| (it.0.condition == baseline) == side);
                mean(rows.map(|it| it.1))
            })
        };
        let sentences = group_by(distances, |it| (it.0.lang, it.0.text)).into_values();
        let gaps = sentences.map(|it| means(&it)).map(|it| it[1] - it[0]);
        let gaps: Vec<_> = gaps.filter(|it| it.is_finite()).collect();
        let [from_scratch, post_edited] = means(&distances.iter().collect::<Vec<_>>());
        Some(Self {
            model: effect.model,
            lang: effect.lang,
            condition: effect.condition,
            from_scratch,
            post_edited,
            difference: effect.value,
            sentences: gaps.len(),
            sentences_closer: gaps.iter().filter(|&&it| it < 0.0).count(),
        })
    }
}
