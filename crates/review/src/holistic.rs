//! The holistic forecast of Leonid Glazychev, Logrus IT (<https://logrusit.com>): what two scores
//! from 0 to 9, and a search for serious errors, say about an engine.

use std::collections::BTreeMap;

use postedit_core::group_by;
use serde::Serialize;

use crate::{Judgement, Mean, Measure, Profile};

/// The method asks for 3,000 to 5,000 words.
pub(crate) const FEWEST_WORDS: f64 = 3000.0;

/// What the scores say about one engine, language and subject.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Forecast {
    /// The engine.
    pub name: String,
    /// The language.
    pub target_lang: Option<String>,
    /// The subject.
    pub subject: Option<String>,
    /// The source words that were judged, if they are known.
    pub source_words: Option<f64>,
    /// Over samples, or where there are none over segments.
    pub adequacy: Mean,
    /// Likewise.
    pub intelligibility: Mean,
    /// The band of the lower of the two.
    pub band: Band,
    /// The bands at the ends of their intervals.
    pub band_range: Option<[Band; 2]>,
    /// The search for serious errors, if there was one.
    pub limited_review: Option<LimitedReview>,
    /// A warning, if there were fewer words than the method asks for.
    pub caveat: Option<String>,
}

/// What an engine is good for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Band {
    /// It is unlikely to help a post-editor.
    Unlikely,
    /// It lies between that and the next.
    Borderline,
    /// It should speed up post-editing.
    SpeedsUp,
    /// Its scores are fit for post-editing or for publishing.
    Fit,
}

/// Scores for each segment, and serious errors only.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct LimitedReview {
    /// Over segments.
    pub adequacy: Mean,
    /// Over segments.
    pub intelligibility: Mean,
    /// 1 with no errors, and falling in step with the points per word. It needs the words.
    pub error_rating: Option<Mean>,
    /// The critical errors.
    pub critical_errors: usize,
    /// Whether the text may be published as it is, if that can be told.
    pub publishable: Option<bool>,
}

impl Band {
    /// The band of a score.
    pub fn of(score: f64, profile: &Profile) -> Self {
        // A mean of exactly 6 must not miss the threshold by a rounding error.
        match (score * 1e9).round() / 1e9 {
            score if score >= profile.holistic.fit => Self::Fit,
            score if score >= profile.holistic.speeds_up => Self::SpeedsUp,
            score if score > profile.holistic.unlikely => Self::Borderline,
            _ => Self::Unlikely,
        }
    }
}

impl Forecast {
    /// The holistic score: the lower of the two, since both must pass.
    pub fn score(&self) -> f64 {
        self.adequacy.estimate.min(self.intelligibility.estimate)
    }
}

pub(crate) fn too_few_words(words: f64) -> String {
    format!(
        "only {words:.0} words, where the method asks for 3,000 to 5,000, so the forecast is rough"
    )
}

pub(crate) fn forecasts(judgements: &[Judgement], profile: &Profile) -> Vec<Forecast> {
    let by_engine = group_by(judgements.iter().filter(|it| it.is_holistic()), |it| {
        let text = &it.text;
        (&text.place.target_lang, &text.subject, &text.author.system)
    });
    let forecasts = by_engine
        .into_values()
        .filter_map(|it| forecast(it, profile));
    forecasts.collect()
}

fn forecast(judgements: Vec<&Judgement>, profile: &Profile) -> Option<Forecast> {
    let first = &judgements.first()?.text;
    let is_sample = |judgement: &&Judgement| judgement.text.place.sample.is_some();
    let (samples, segments): (Vec<_>, Vec<_>) = judgements.into_iter().partition(is_sample);
    let main = if samples.is_empty() {
        &segments
    } else {
        &samples
    };
    let [adequacy, intelligibility] = both_scales(main)?;
    let band_at = |end: fn(Mean) -> Option<f64>| {
        Some(Band::of(end(adequacy)?.min(end(intelligibility)?), profile))
    };
    let band = band_at(|it| Some(it.estimate))?;
    let words: BTreeMap<_, _> = main
        .iter()
        .map(|it| (&it.text.place, it.text.words))
        .collect();
    let source_words: Option<f64> = words.into_values().sum();
    Some(Forecast {
        name: first.author.system.clone(),
        target_lang: first.place.target_lang.clone(),
        subject: first.subject.clone(),
        source_words,
        adequacy,
        intelligibility,
        band,
        band_range: band_at(|it| it.low)
            .zip(band_at(|it| it.high))
            .map(Into::into),
        limited_review: limited_review(segments, band, profile),
        caveat: source_words
            .filter(|&it| it < FEWEST_WORDS)
            .map(too_few_words),
    })
}

fn both_scales(judgements: &[&Judgement]) -> Option<[Mean; 2]> {
    let mean = |measure| Some(Mean::of(judgements, measure)?.within(0.0..=9.0));
    Some([
        mean(Measure::HolisticAdequacy)?,
        mean(Measure::Intelligibility)?,
    ])
}

fn limited_review(
    mut segments: Vec<&Judgement>,
    band: Band,
    profile: &Profile,
) -> Option<LimitedReview> {
    segments.retain(|it| it.errors.is_some());
    let [adequacy, intelligibility] = both_scales(&segments)?;
    let rating = |points: f64| 1.0 - 100.0 * points.max(0.0) / profile.holistic.points_at_zero;
    let error_rating = Mean::points_per_word(&segments).map(|it| it.map(rating));
    let errors = segments.iter().flat_map(|it| &it.errors).flatten();
    let critical_errors = errors.filter(|it| it.fails).count();
    let lower = adequacy.estimate.min(intelligibility.estimate);
    let is_fit = band.min(Band::of(lower, profile)) == Band::Fit && critical_errors == 0;
    let is_above = |it: Mean| 100.0 * it.estimate > profile.holistic.least_error_rating + 1e-9;
    Some(LimitedReview {
        adequacy,
        intelligibility,
        error_rating,
        critical_errors,
        publishable: if is_fit {
            error_rating.map(is_above)
        } else {
            Some(false)
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Place, Translation};

    /// One segment's words, its two scores, and the severities of its errors.
    type Row = (f64, [f64; 2], &'static [&'static str]);

    fn forecast(rows: &[Row]) -> Forecast {
        let profile = Profile::default();
        let error = |name: &&str| {
            let severity = crate::Severity::named(name, profile.severities(true));
            profile.error(severity.unwrap(), None)
        };
        let judgement = |(number, &(words, scores, severities)): (usize, &Row)| Judgement {
            rater: String::new(),
            text: Translation {
                place: Place {
                    segment: Some(number.to_string()),
                    ..Place::default()
                },
                author: crate::Author::named("x", None),
                words: Some(words),
                ..Translation::default()
            },
            scores: vec![
                (Measure::HolisticAdequacy, scores[0]),
                (Measure::Intelligibility, scores[1]),
            ],
            errors: Some(severities.iter().map(error).collect()),
        };
        forecasts(
            &Vec::from_iter(rows.iter().enumerate().map(judgement)),
            &profile,
        )
        .remove(0)
    }

    #[test]
    fn the_error_rating_meets_the_methods_two_points() {
        let cases: [(Row, _, _); 4] = [
            ((100.0, [7.0, 7.0], &["medium"]), 0.6, true),
            ((100.0, [7.0, 7.0], &["high", "minor"]), 0.0, false),
            ((1000.0, [7.0, 7.0], &["critical"]), 0.84, false),
            ((100.0, [7.0, 5.0], &[]), 1.0, false),
        ];
        for (row, rating, publishable) in cases {
            let review = forecast(&[row]).limited_review.unwrap();
            let found = review.error_rating.unwrap().estimate;
            assert!((found - rating).abs() < 1e-12, "{row:?}");
            assert_eq!(review.publishable, Some(publishable), "{row:?}");
        }
    }

    #[test]
    fn both_scales_must_pass() {
        for (scores, band) in [
            ([6.0, 6.0], Band::Fit),
            ([9.0, 5.0], Band::SpeedsUp),
            ([4.5, 9.0], Band::Borderline),
            ([9.0, 4.0], Band::Unlikely),
        ] {
            assert_eq!(forecast(&[(10.0, scores, &[])]).band, band);
        }
    }

    /// The scores 5 to 8 have a standard error of 0.645497, and the tables give t(3) = 3.182446.
    #[test]
    fn a_mean_has_students_interval() {
        let found = forecast(&[5.0, 6.0, 7.0, 8.0].map(|score| (9.0, [score, 9.0], &[][..])));
        assert!((found.adequacy.low.unwrap() - 4.445_74).abs() < 1e-5);
        assert_eq!(found.band_range, Some([Band::Borderline, Band::Fit]));
    }
}
