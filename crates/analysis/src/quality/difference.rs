//! How much better post-edited texts were judged than those from scratch.

use std::collections::BTreeSet;

use postedit_core::group_by;
use postedit_review::{Author, Judgement, Measure, Place, Profile};
use postedit_stats::mixed::{self, Family, Method};
use postedit_stats::{Estimate, Factor, Formula, Frame, mean};
use serde::Serialize;

use super::QualityVerdict;
use crate::Range;
use crate::savings::CONFIDENCE;

/// With fewer translations on either side there is no interval.
const FEWEST_TEXTS: usize = 10;

/// The ordinal model takes a sentence's n ranks as independent, which understates the variance by
/// 1/n. From this many on it is used all the same, as Green, Heer and Manning (2013) did.
const ORDINAL_FROM: usize = 10;

/// A larger error on the logit scale means that one side won nearly always, and the fit ran away.
const LARGEST_LOGIT_SE: f64 = 2.0;

/// With this many documents, the interval allows for differences between them.
const ENOUGH_DOCUMENTS: usize = 6;

/// The difference on one measure.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct QualityDifference {
    /// The measure.
    pub measure: Measure,
    /// What `advantage` and `margin` are in.
    pub unit: QualityUnit,
    /// How much better the post-edits are, with a 95% interval for these translators on new text.
    pub advantage: Range,
    /// For ranks of many translations a sentence: the same on the judged texts alone, by the ordinal
    /// model of Green, Heer and Manning (2013). It can raise "no worse" to "better", and no more.
    pub on_these_texts: Option<Range>,
    /// How much worse would still count as no worse.
    pub margin: f64,
    /// What the interval says.
    pub verdict: QualityVerdict,
    /// The translations that were judged, on both sides.
    pub translations: usize,
}

/// The unit of a difference in quality.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum QualityUnit {
    /// The chance that a post-edit ranks above a translation from scratch, less a half.
    Chance,
    /// Points of the measure's scale.
    Points,
    /// Fewer error points per 100 source words.
    PointsPer100Words,
    /// Fewer error points per segment.
    PointsPerSegment,
}

impl QualityDifference {
    /// Whether "better" is shown for the judged texts only, and for new text just "no worse".
    pub fn is_better_only_here(&self) -> bool {
        self.verdict == QualityVerdict::Better && self.advantage.low <= Some(0.0)
    }
}

/// One value, and whether it is a post-edit's.
struct Value<'a> {
    judgement: &'a Judgement,
    measure: Measure,
    is_edited: bool,
    value: f64,
}

impl<'a> Value<'a> {
    /// What tells its translation from the others.
    fn translation(&self) -> (&'a Place, &'a Author) {
        (&self.judgement.text.place, &self.judgement.text.author)
    }
}

/// `sides` are the judgements of work from scratch, and of post-edits.
pub(super) fn on_each_measure(
    sides: [Vec<&Judgement>; 2],
    profile: &Profile,
) -> Vec<QualityDifference> {
    let mut values = Vec::new();
    for (is_edited, side) in [false, true].into_iter().zip(sides) {
        for judgement in side {
            values.extend(judgement.measures().map(|(measure, value)| Value {
                judgement,
                measure,
                is_edited,
                value,
            }));
        }
    }
    // In ESA the spans only prepare the score.
    values.retain(|it| {
        it.measure != Measure::ErrorPoints || it.judgement.value(Measure::Esa).is_none()
    });
    let by_measure = group_by(values, |value| value.measure);
    let each = by_measure.into_iter().filter_map(|(measure, mut values)| {
        values.sort_by_key(|value| (value.translation(), &value.judgement.rater));
        difference(measure, &values, profile)
    });
    each.collect()
}

fn difference(measure: Measure, values: &[Value], profile: &Profile) -> Option<QualityDifference> {
    let texts = [false, true].map(|is_edited| {
        let side = values.iter().filter(|value| value.is_edited == is_edited);
        BTreeSet::from_iter(side.map(Value::translation)).len()
    });
    if texts.contains(&0) {
        return None;
    }
    let margins = profile.margins;
    let words: Option<f64> = values.iter().map(|it| it.judgement.text.words).sum();
    let (unit, margin, mut advantage) = match (measure, words.filter(|&it| it > 0.0)) {
        (Measure::Rank, _) => (QualityUnit::Chance, margins.rank, chance(values)?),
        (_, Some(words)) if measure.counts_errors() => {
            let factor = -100.0 * values.len() as f64 / words;
            (
                QualityUnit::PointsPer100Words,
                margins.points_per_100_words,
                linear(values, factor),
            )
        }
        _ if measure.counts_errors() => (
            QualityUnit::PointsPerSegment,
            margins.points_per_segment,
            linear(values, -1.0),
        ),
        _ => {
            let (low, high) = measure.range(profile).into_inner();
            (
                QualityUnit::Points,
                margins.scale * (high - low),
                linear(values, 1.0),
            )
        }
    };
    if texts.iter().any(|&it| it < FEWEST_TEXTS) {
        (advantage.low, advantage.high) = (None, None);
    }
    let on_these_texts = (measure == Measure::Rank)
        .then(|| ordinal(values))
        .flatten();
    let is_better_here = on_these_texts.is_some_and(|it| it.low > Some(0.0));
    let verdict = match advantage.ends() {
        Some((low, _)) if low > 0.0 || low >= -margin && is_better_here => QualityVerdict::Better,
        Some((low, _)) if low >= -margin => QualityVerdict::NoWorse,
        Some((_, high)) if high < 0.0 => QualityVerdict::Worse,
        _ => QualityVerdict::Undecided,
    };
    Some(QualityDifference {
        measure,
        unit,
        advantage,
        on_these_texts,
        margin,
        verdict,
        translations: texts[0] + texts[1],
    })
}

/// An estimate and its interval on another scale, which rises with this one.
fn range(estimate: Estimate, scale: impl Fn(f64) -> f64) -> Range {
    let (low, high) = estimate.interval(CONFIDENCE);
    let end = |it: f64| (it.is_finite() && estimate.df > 0.0).then(|| scale(it));
    Range {
        estimate: scale(estimate.estimate),
        low: end(low),
        high: end(high),
    }
}

/// The effect of post-editing on `factor` times the value, with an intercept for each grouping
/// that the data can tell from the others and from the rows.
fn fit(values: &[Value], factor: f64, family: Family, groupings: &[Grouping]) -> Option<Estimate> {
    let mut frame = Frame::new()
        .with_numeric("value", values.iter().map(|it| factor * it.value))
        .with_numeric("edited", values.iter().map(|it| f64::from(it.is_edited)));
    let (mut formula, mut known) = (String::from("value ~ edited"), Vec::new());
    for (index, label) in groupings.iter().enumerate() {
        let labels: Vec<_> = values.iter().map(|it| label(it.judgement)).collect();
        let grouping = Factor::from_labels(labels.iter().map(String::as_str));
        let firsts = group_by(0..labels.len(), |&it| &labels[it]).into_values();
        let partition = BTreeSet::from_iter(firsts);
        if (2..=values.len() * 2 / 3).contains(&partition.len()) && !known.contains(&partition) {
            known.push(partition);
            frame = frame.with_factor(format!("group{index}"), grouping);
            formula += &format!(" + (1 | group{index})");
        }
    }
    let fit = mixed::fit(&Formula::parse(&formula).ok()?, &frame, family).ok()?;
    fit.contrast(&[("edited", 1.0)])
        .filter(|it| it.se.is_finite())
}

type Grouping = fn(&Judgement) -> String;

fn translator(it: &Judgement) -> String {
    format!(
        "{:?}",
        (&it.text.place.target_lang, &it.text.author.translator)
    )
}

fn linear(values: &[Value], factor: f64) -> Range {
    let mut groupings: Vec<Grouping> = vec![
        translator,
        |it| format!("{:?}", it.text.place),
        |it| format!("{:?}", (&it.text.place.target_lang, &it.rater)),
        // All post-edits of one source start from the same MT, and share its faults.
        |it| format!("{:?}", (&it.text.place, &it.text.author.system)),
        |it| format!("{:?}", (&it.text.place, &it.text.author)),
    ];
    let documents = BTreeSet::from_iter(values.iter().map(|it| &it.judgement.text.place.document));
    if documents.len() >= ENOUGH_DOCUMENTS {
        fn document(judgement: &Judgement) -> [&Option<String>; 2] {
            let place = &judgement.text.place;
            [&place.target_lang, &place.document]
        }
        groupings.push(|it| format!("{:?}", (document(it), &it.text.author)));
        groupings.push(|it| format!("{:?}", (document(it), &it.text.author.system)));
    }
    // Scores with no scatter left, as when no text has an error, fit no mixed model.
    let plain = || {
        let [scratch, edited] = [false, true].map(|is_edited| {
            let side = values.iter().filter(|it| it.is_edited == is_edited);
            let texts = group_by(side, |value| value.translation());
            let total =
                |it: Vec<&Value>| (it.iter().map(|it| factor * it.value).sum(), it.len() as f64);
            Estimate::ratio(&Vec::from_iter(texts.into_values().map(total)))
        });
        Estimate {
            estimate: edited.estimate - scratch.estimate,
            se: edited.se.hypot(scratch.se),
            df: edited.df.min(scratch.df),
        }
    };
    range(
        fit(values, factor, Family::Gaussian(Method::Reml), &groupings).unwrap_or_else(plain),
        |it| it,
    )
}

/// The chance that a post-edit ranks above a translation from scratch of its sentence, less a half.
fn chance(values: &[Value]) -> Option<Range> {
    let sentences = group_by(values, |it| &it.judgement.text.place);
    let leads = sentences.into_iter().filter_map(|(place, ranks)| {
        let side = |is_edited| ranks.iter().filter(move |it| it.is_edited == is_edited);
        let lead = |a: &Value, b: &Value| {
            (f64::from(a.value < b.value) - f64::from(a.value > b.value)) / 2.0
        };
        let leads: Vec<_> = side(true)
            .flat_map(|a| side(false).map(move |b| lead(a, b)))
            .collect();
        (!leads.is_empty()).then(|| (place, mean(leads)))
    });
    let leads: Vec<_> = leads.collect();
    let documents = group_by(&leads, |it| (&it.0.target_lang, &it.0.document));
    let clusters: Vec<_> = match documents.len() >= ENOUGH_DOCUMENTS {
        true => documents
            .values()
            .map(|all| (all.iter().map(|it| it.1).sum(), all.len() as f64))
            .collect(),
        false => leads.iter().map(|it| (it.1, 1.0)).collect(),
    };
    (!leads.is_empty()).then(|| range(Estimate::ratio(&clusters), |it| it.clamp(-0.5, 0.5)))
}

/// The same from a cumulative logit, which takes the effect to be alike in every sentence.
fn ordinal(values: &[Value]) -> Option<Range> {
    let sentences = BTreeSet::from_iter(values.iter().map(|it| &it.judgement.text.place));
    let has_many = values.len() >= ORDINAL_FROM * sentences.len();
    let logit = has_many.then(|| fit(values, -1.0, Family::Ordinal, &[translator]))??;
    (logit.se < LARGEST_LOGIT_SE).then(|| range(logit, logistic_lead))
}

/// The chance that one logistic variable exceeds another that lies `shift` below it, less a half.
fn logistic_lead(shift: f64) -> f64 {
    match shift.abs() < 1e-4 {
        true => shift / 6.0,
        false => (shift.sinh() - shift) / (2.0 * (shift.cosh() - 1.0)),
    }
}

#[cfg(test)]
mod tests {
    /// The integral of `plogis(x + 1) * dlogis(x)`, by the midpoint rule.
    #[test]
    fn a_shift_in_logits_is_a_chance_of_ranking_higher() {
        let logistic = |x: f64| 1.0 / (1.0 + (-x).exp());
        let points = (-4000..4000).map(|it| (f64::from(it) + 0.5) / 100.0);
        let chance: f64 = points
            .map(|x| logistic(x + 1.0) * logistic(x) * logistic(-x) / 100.0)
            .sum();
        assert!((super::logistic_lead(1.0) - (chance - 0.5)).abs() < 1e-9);
    }
}
