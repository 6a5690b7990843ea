//! Each system's error scores and mean ratings.
//!
//! The points per segment are WMT's (Freitag et al. 2021). The raw and calibrated scores are MQM's
//! linear models (Lommel et al. 2024).

use std::collections::BTreeMap;

use postedit_core::group_by;
use serde::Serialize;

use crate::{Judgement, Mean, Measure, Profile};

/// The scores of one engine or condition in one language.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SystemScores {
    /// The engine or condition.
    pub name: String,
    /// The language.
    pub target_lang: Option<String>,
    /// The translations that were judged.
    pub segments: usize,
    /// The judgements of them.
    pub judgements: usize,
    /// The scores from errors, if raters looked for any.
    #[serde(flatten)]
    pub errors: Option<ErrorScores>,
    /// The mean of each scale.
    pub scales: BTreeMap<Measure, Mean>,
}

/// The scores that come from marked errors.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ErrorScores {
    /// The mean over segments of their raters' mean points.
    pub penalty_per_segment: f64,
    /// The same, with its interval.
    pub penalty: Mean,
    /// All raters' points, added up.
    pub points: f64,
    /// All raters' errors.
    pub errors: usize,
    /// Those of them that fail a text.
    pub critical_errors: usize,
    /// 100, less the points per 100 source words.
    pub raw_score: Option<Mean>,
    /// A score that is 100 with no errors, and the pass mark at the acceptable points.
    pub calibrated_score: Option<Mean>,
    /// Whether it reaches the pass mark with no critical error, if that can be told.
    pub passes: Option<bool>,
    /// The errors of each severity.
    pub by_severity: BTreeMap<String, usize>,
    /// The points in each top category.
    pub by_category: BTreeMap<String, f64>,
}

/// Every system that has more than holistic scores or ranks, by language and from the best.
pub(crate) fn systems(judgements: &[Judgement], profile: &Profile) -> Vec<SystemScores> {
    let scored = judgements
        .iter()
        .filter(|it| !it.is_holistic() && it.measures().any(|it| it.0 != Measure::Rank));
    // ESA's spans only prepare its score, and are weighed otherwise than classified errors.
    let is_esa = |it: &Judgement| it.value(Measure::Esa).is_some();
    let has_mqm = scored
        .clone()
        .any(|it| !is_esa(it) && it.value(Measure::ErrorPoints).is_some());
    let system =
        |((lang, name, _), mut all): ((&Option<String>, &String, bool), Vec<&Judgement>)| {
            // Each mean sorts them too, which then takes one pass.
            all.sort_by_key(|it| (&it.text.place, &it.text.author));
            let mean = |it: Measure| Some((it, Mean::of(&all, it)?.within(it.range(profile))));
            let texts =
                all.chunk_by(|a, b| a.text.place == b.text.place && a.text.author == b.text.author);
            SystemScores {
                name: name.clone(),
                target_lang: lang.clone(),
                segments: texts.count(),
                judgements: all.len(),
                errors: error_scores(
                    &Vec::from_iter(all.iter().copied().filter(|it| !(has_mqm && is_esa(it)))),
                    profile,
                ),
                scales: [Measure::Esa, Measure::Adequacy, Measure::Fluency]
                    .into_iter()
                    .filter_map(mean)
                    .collect(),
            }
        };
    let by_system = group_by(scored, |it| {
        let author = &it.text.author;
        (&it.text.place.target_lang, &author.system, author.is_raw)
    });
    let mut systems: Vec<_> = by_system.into_iter().map(system).collect();
    let badness = |it: &SystemScores| match &it.errors {
        Some(errors) if it.scales.is_empty() => errors.penalty_per_segment,
        _ => -it.scales.values().map(|it| it.estimate).sum::<f64>(),
    };
    systems.sort_by(|a, b| {
        a.target_lang
            .cmp(&b.target_lang)
            .then(badness(a).total_cmp(&badness(b)))
    });
    systems
}

fn error_scores(judgements: &[&Judgement], profile: &Profile) -> Option<ErrorScores> {
    let penalty = Mean::of(judgements, Measure::ErrorPoints)?.map(|it| it.max(0.0));
    let errors = || judgements.iter().flat_map(|it| &it.errors).flatten();
    let critical_errors = errors().filter(|it| it.fails).count();
    let per_word = Mean::points_per_word(judgements).map(|it| it.map(|it| it.max(0.0)));
    let model = &profile.errors;
    let slope = model.reference_words * (100.0 - model.pass_mark) / model.acceptable_points;
    let calibrated_score = per_word.map(|it| it.map(|it| 100.0 - slope * it));
    // Exactly the acceptable points must not fail by a rounding error.
    let reaches = calibrated_score.map(|it| it.estimate >= model.pass_mark - 1e-9);
    let spellings = group_by(errors(), |error| error.category.as_deref());
    let by_category = group_by(spellings, |(category, _)| top_category((*category)?)).into_iter();
    let by_severity = group_by(errors(), |it| &it.severity).into_iter();
    Some(ErrorScores {
        penalty_per_segment: penalty.estimate,
        penalty,
        points: tidy(errors().map(|it| it.points).sum()),
        errors: errors().count(),
        critical_errors,
        raw_score: per_word.map(|it| it.map(|it| 100.0 - 100.0 * it)),
        calibrated_score,
        passes: if critical_errors > 0 {
            Some(false)
        } else {
            reaches
        },
        by_severity: by_severity
            .map(|(name, all)| (name.clone(), all.len()))
            .collect(),
        by_category: by_category
            .filter_map(|(name, spellings)| {
                let errors = spellings.iter().flat_map(|(_, errors)| errors);
                Some((name?, tidy(errors.map(|error| error.points).sum())))
            })
            .collect(),
    })
}

/// The first level of an error's category, with a capital.
fn top_category(category: &str) -> Option<String> {
    let top = category.split('/').next()?;
    let mut letters = top.trim().trim_end_matches('!').chars();
    Some(letters.next()?.to_uppercase().chain(letters).collect())
}

/// A sum of tenths, without the error of adding them.
fn tidy(points: f64) -> f64 {
    (points * 1e6).round() / 1e6 + 0.0
}
