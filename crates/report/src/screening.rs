//! Engines side by side, before anyone has worked with them.

use postedit_core::Lang;
use serde::{Deserialize, Serialize};

use crate::Section;
use crate::table::{Cell, Table};
use crate::wording::percent;

/// What checks, estimates and metrics say.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Screening {
    /// Each engine in each pair of languages.
    pub engines: Vec<ScreenedEngine>,
}

/// One engine in one pair of languages.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ScreenedEngine {
    /// The source language's tag.
    pub source_lang: Option<String>,
    /// The target language's tag.
    pub target_lang: Option<String>,
    /// The engine's name.
    pub engine: String,
    /// The service, its model and the date, if postedit called it.
    pub made_by: Option<String>,
    /// The segments that were screened.
    pub segments: u64,
    /// The share of them in which the checks found something.
    pub flagged: f64,
    /// The built-in model's estimate of HTER.
    pub estimated_hter: Option<f64>,
    /// chrF against the references.
    pub chrf: Option<f64>,
    /// BLEU against them.
    pub bleu: Option<f64>,
    /// TER against them.
    pub ter: Option<f64>,
    /// Whether a paired bootstrap finds its chrF below the best engine's.
    pub is_behind: Option<bool>,
}

impl Screening {
    /// The table, with a sentence on each figure.
    pub fn section(&self) -> Section {
        let score = |score: Option<f64>| score.map(|score| format!("{score:.1}"));
        let table = Table::of(&self.engines)
            .languages(|row| Some(row.target_lang.as_ref()?.parse::<Lang>().ok()?.name()))
            .text("Engine", |row| row.engine.as_str())
            .text("Made by", |row| row.made_by.as_deref())
            .figure("Segments with a slip", |row| percent(row.flagged))
            .figure("Words to change, estimated", |row| {
                row.estimated_hter.map(percent)
            })
            .figure("chrF", |row| {
                let standing = (row.is_behind == Some(true)).then_some("behind the best");
                Some(Cell::stacked(score(row.chrf)?, standing))
            })
            .figure("BLEU", |row| score(row.bleu))
            .figure("TER", |row| score(row.ter));
        let metrics = match self.engines.iter().any(|row| row.chrf.is_some()) {
            true => {
                "chrF and BLEU rise, and TER falls, the closer the output is to the human translation. “Behind the best” is a gap in chrF that chance would give less than once in 20 times."
            }
            false => "With a human translation of the text, chrF, BLEU and TER would be shown too.",
        };
        Section::new("Engines side by side", table.build())
            .says(["These figures can rule a poor engine out. They cannot say what an engine saves: only timed work does."])
            .notes([
                "A slip is something that a rule can see, such as a changed number, a lost tag or untranslated text. The words to change are estimated by a model of other people’s post-edits, so compare engines by them but do not trust their level.",
                metrics,
            ])
    }
}
