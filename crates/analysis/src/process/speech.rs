//! Time against the source's parts of speech.

use postedit_core::{ConditionId, group_by};
use postedit_stats::{Frame, mixed};
use serde::Serialize;

use super::ProcessInputs;
use crate::Range;
use crate::dataset::{Dataset, Row, distinct};
use crate::savings::CONFIDENCE;
use crate::typical_segment::{factor, fit_linear};

/// Five counts cannot be told apart with fewer sentences than this.
const FEWEST_TEXTS: usize = 15;

/// The classes of word that Green, Heer and Manning (2013) tell apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "the variants are their names")]
pub enum PartOfSpeech {
    Noun,
    Verb,
    Adjective,
    Adverb,
    Other,
}

impl PartOfSpeech {
    /// All of them, in order.
    pub const ALL: [Self; 5] = [
        Self::Noun,
        Self::Verb,
        Self::Adjective,
        Self::Adverb,
        Self::Other,
    ];

    /// The class of a Universal Dependencies tag.
    pub fn of_universal(tag: &str) -> Self {
        match tag {
            "NOUN" | "PROPN" => Self::Noun,
            "VERB" | "AUX" => Self::Verb,
            "ADJ" => Self::Adjective,
            "ADV" => Self::Adverb,
            _ => Self::Other,
        }
    }

    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        ["noun", "verb", "adjective", "adverb", "other"][self as usize]
    }
}

/// What one more word of a part of speech adds to a segment's time.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct TimeByPart {
    /// The condition.
    pub condition: ConditionId,
    /// The part of speech.
    pub part: PartOfSpeech,
    /// The seconds, with the other counts held equal.
    pub seconds: Range,
}

pub(super) fn time_by_part(
    data: &Dataset,
    rows: &[Row],
    inputs: &ProcessInputs,
) -> Vec<TimeByPart> {
    let tagged = rows.iter().filter(|row| inputs.parts(row).is_some());
    let mut found = Vec::new();
    for (condition, rows) in group_by(tagged, |row| row.condition) {
        let Some(fit) = fit(&rows, inputs) else {
            continue;
        };
        found.extend(PartOfSpeech::ALL.into_iter().filter_map(|part| {
            let effect = fit.contrast(&[(part.name(), 1.0)])?;
            let (low, high) = effect.interval(CONFIDENCE);
            let seconds = Range::new(effect.estimate, Some((low, high)));
            let condition = data.conditions[condition].id.clone();
            (high - low).is_finite().then_some(TimeByPart {
                condition,
                part,
                seconds,
            })
        }));
    }
    found
}

fn fit(rows: &[&Row], inputs: &ProcessInputs) -> Option<mixed::Fit> {
    let mut frame = Frame::new().with_numeric("seconds", rows.iter().map(|row| row.seconds));
    let mut terms = Vec::new();
    for part in PartOfSpeech::ALL {
        let count = |row: &&Row| {
            inputs
                .parts(row)
                .map(|all| all.iter().filter(|&&it| it == part).count() as f64)
        };
        frame = frame.with_numeric(part.name(), rows.iter().map(count));
        terms.push(part.name().to_owned());
    }
    type Key = fn(&Row) -> usize;
    for (name, key) in [
        ("participant", (|row| row.worker) as Key),
        ("segment", |row| row.text),
    ] {
        if (2..=rows.len() / 2).contains(&distinct(rows.iter().copied(), key).len()) {
            frame = frame.with_factor(
                name,
                factor(&rows.iter().map(|row| key(row)).collect::<Vec<_>>())?,
            );
            terms.push(format!("(1 | {name})"));
        }
    }
    let formula = format!("seconds ~ {}", terms.join(" + "));
    let has_enough_texts = distinct(rows.iter().copied(), |row| row.text).len() >= FEWEST_TEXTS;
    has_enough_texts.then(|| fit_linear(&formula, &frame))?
}
