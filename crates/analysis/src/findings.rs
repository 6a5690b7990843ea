//! Everything that an analysis finds.

use std::collections::BTreeSet;

use postedit_core::{Lang, Segment};
use serde::Serialize;

use crate::dataset::{Row, distinct};
use crate::{
    Advice, Caveat, Comparison, ConditionEffort, Design, DocumentPace, Duel, Example, Exclusion,
    LanguageEffort, OwnWork, ParticipantEffort, Terms,
};

/// The method's choices, so that two reports can be told to have used the same.
pub(crate) const SIGNATURE: &str = concat!(
    "total:poisson|interval:pooled-and-own|level:95|typical:lmm-reml|break:+25min,x3,3sd|",
    "hter:tercom,post-edit-as-reference|pause:1000ms|version:",
    env!("CARGO_PKG_VERSION")
);

/// The result of an analysis.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Findings {
    /// Whether the same texts were done with and without MT.
    pub design: Design,
    /// How many rows were read and used.
    pub rows: RowCounts,
    /// Who and what was studied.
    pub scope: Scope,
    /// The offer and the user's assumptions.
    pub terms: Terms,
    /// The decision for each language.
    pub advice: Vec<Advice>,
    /// What a reader must know before acting. Every view shows these.
    pub caveats: Vec<Caveat>,
    /// Effort in each condition, the baseline first.
    pub conditions: Vec<ConditionEffort>,
    /// Each engine against the baseline: all languages together, then each language.
    pub comparisons: Vec<Comparison>,
    /// Each pair of engines, in the same order.
    pub engine_comparisons: Vec<Duel>,
    /// What the comparisons took from each other, if they took anything.
    pub pooling: Option<Pooling>,
    /// Whether the intervals are widened, so that the study may be stopped when it has decided.
    pub is_unfinished: bool,
    /// Whether the rows say in which order they were done.
    pub has_order: bool,
    /// Whether quality held, and what else human judgements show.
    pub quality: crate::Quality,
    /// What only everyday work has to say, if that is what the rows are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_work: Option<OwnWork>,
    /// The contrasts, if a study file declares a design.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub experiment: Option<crate::Experiment>,
    /// What became of the passages of a split, if one was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hold_out: Option<crate::HoldOut>,
    /// The groups, their changes and the rate card.
    #[serde(flatten)]
    pub production: crate::Production,
    /// Which columns were taken, and which rows were added up.
    pub input: crate::InputRecord,
    /// Every row that was read but not used.
    pub excluded: Vec<Exclusion>,
    /// Effort by language and condition.
    pub languages: Vec<LanguageEffort>,
    /// Effort by participant and condition.
    pub participants: Vec<ParticipantEffort>,
    /// Speed by document and condition.
    pub documents: Vec<DocumentPace>,
    /// How well each score tracks time.
    pub metric_tracking: Vec<crate::MetricTracking>,
    /// A light, a typical and a heavy edit of each engine in each language.
    pub examples: Vec<Example>,
    /// How people worked, and how they saw it.
    pub process: crate::Process,
    /// SHA-256 of what the rows say, whatever their order and their files' format.
    pub data_hash: String,
    /// The method and its version.
    pub signature: &'static str,
    /// Whether this is the copy for a reader who has only the page, and is to learn no names.
    #[serde(skip)]
    pub is_shareable: bool,
    /// Whether that reader is to learn no speed and no time either.
    #[serde(skip)]
    pub hides_speeds: bool,
}

/// The languages that a finding is about. Both are `None` for all languages together.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Langs {
    /// The target language.
    pub target_lang: Option<Lang>,
    /// The source language, only where the study has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_lang: Option<Lang>,
}

impl Langs {
    /// Whether it names no language.
    pub fn is_all(&self) -> bool {
        *self == Self::default()
    }

    /// The languages in English, such as `German` or `Chinese → German`.
    pub fn name(&self) -> String {
        let target = self.target_lang.as_ref();
        let target = target.map_or("Language not named".into(), Lang::name);
        match &self.source_lang {
            Some(source) => format!("{} → {target}", source.name()),
            None => target,
        }
    }
}

/// What the comparisons of a study took from each other.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Pooling {
    /// How much the benefit of MT is taken to differ between translators: an SD of the log ratio.
    pub translator_sd: f64,
    /// Whether a test finds that the languages' savings differ, if there are several.
    pub languages_differ: Option<bool>,
    /// That test's p-value.
    pub p_value: Option<f64>,
}

impl Pooling {
    pub(crate) fn new(translator_sd: f64, p_value: Option<f64>) -> Option<Self> {
        (translator_sd > 0.0).then_some(Self {
            translator_sd,
            languages_differ: p_value.map(|it| it < 1.0 - crate::savings::CONFIDENCE),
            p_value,
        })
    }
}

/// The rows of the input.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct RowCounts {
    /// All of them.
    pub read: usize,
    /// Those that were not excluded.
    pub used: usize,
}

/// The size of a study, over the rows that were used.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Scope {
    /// The source languages that the rows name.
    pub source_langs: Vec<Lang>,
    /// The target languages that the rows name.
    pub target_langs: Vec<Lang>,
    /// The people.
    pub participants: usize,
    /// The documents.
    pub documents: usize,
    /// The source segments, each counted once.
    pub segments: usize,
    /// Their words.
    pub source_words: Option<f64>,
    /// Everyone's time.
    pub seconds: f64,
}

impl Scope {
    /// Whether there is no team, so that every figure is one translator's.
    pub fn is_one_person(&self) -> bool {
        self.participants == 1
    }

    pub(crate) fn of_untimed(segments: &[&Segment]) -> Self {
        fn all<'a, T: Ord + Clone + 'a>(
            segments: &[&'a Segment],
            field: fn(&'a Segment) -> &'a Option<T>,
        ) -> Vec<T> {
            let values: BTreeSet<_> = segments.iter().copied().flat_map(field).collect();
            values.into_iter().cloned().collect()
        }
        Self {
            source_langs: all(segments, |it| &it.source_lang),
            target_langs: all(segments, |it| &it.target_lang),
            participants: all(segments, |it| &it.participant).len().max(1),
            documents: all(segments, |it| &it.document).len().max(1),
            segments: segments.len(),
            source_words: segments
                .iter()
                .filter_map(|segment| segment.source_words())
                .reduce(|a, b| a + b),
            seconds: 0.0,
        }
    }

    pub(crate) fn of(rows: &[Row]) -> Self {
        let target_langs = distinct(rows, |row| row.segment.target_lang.clone());
        let source_langs = distinct(rows, |row| row.segment.source_lang.clone());
        Self {
            source_langs: source_langs.into_iter().flatten().collect(),
            target_langs: target_langs.into_iter().flatten().collect(),
            participants: distinct(rows, |row| row.participant).len(),
            documents: distinct(rows, |row| row.document).len(),
            segments: each_text_once(rows).map(|row| row.segment.rows()).sum(),
            source_words: each_text_once(rows)
                .filter_map(|row| row.words)
                .reduce(|a, b| a + b),
            seconds: rows.iter().map(|row| row.seconds).sum(),
        }
    }
}

/// The length of the source in words, guessed where the rows do not count them.
pub(crate) fn source_size(rows: &[Row]) -> f64 {
    each_text_once(rows).map(|row| row.size).sum()
}

fn each_text_once<'r, 'a>(rows: &'r [Row<'a>]) -> impl Iterator<Item = &'r Row<'a>> {
    let mut seen = foldhash::HashSet::default();
    rows.iter().filter(move |row| seen.insert(row.text))
}
