//! How far raters agree, with a sentence on what each figure means.

use std::hash::Hash;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use postedit_core::group_by;
use postedit_stats::agreement::{Icc, Level, Rating, Ratings};
use serde::Serialize;

use crate::{Judgement, Measure, Vote};

/// The agreement on one measure.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Agreement {
    /// What was rated.
    pub measure: String,
    /// The things that at least two people rated.
    pub units: usize,
    /// Those people.
    pub raters: usize,
    /// Every coefficient that the pattern of ratings allows, Krippendorff's alpha first.
    pub coefficients: Vec<Coefficient>,
}

/// One measure of agreement.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Coefficient {
    /// What it is called.
    pub name: String,
    /// Its value: 1 is perfect agreement.
    pub estimate: f64,
    /// The lower end of its 95% interval, where there is one.
    pub low: Option<f64>,
    /// The upper end.
    pub high: Option<f64>,
    /// What it means.
    pub meaning: String,
}

impl Agreement {
    /// The agreement among `(unit, rater, value)`, unless no unit has two raters.
    ///
    /// Alpha is given at each of `levels`, and the first of them decides which others apply.
    pub fn of<Unit: Eq + Hash, Rater: Eq + Hash>(
        measure: &str,
        ratings: impl IntoIterator<Item = (Unit, Rater, f64)>,
        levels: &[Level],
    ) -> Option<Self> {
        let mut units = IndexSet::<Unit, RandomState>::default();
        let mut raters = IndexSet::<Rater, RandomState>::default();
        let rating = |(unit, rater, value)| Rating {
            unit: units.insert_full(unit).0,
            rater: raters.insert_full(rater).0,
            value,
        };
        let ratings = Ratings::new(ratings.into_iter().map(rating).collect());
        let has_order = levels.first() != Some(&Level::Nominal);
        let mut coefficients: Vec<_> = levels
            .iter()
            .filter_map(|&it| alpha(&ratings, it))
            .collect();
        coefficients.extend(kappas(&ratings, has_order));
        if has_order {
            coefficients.extend(ratings.iccs().into_iter().map(icc));
        }
        (ratings.units() > 0).then(|| Self {
            measure: measure.into(),
            units: ratings.units(),
            raters: ratings.raters(),
            coefficients,
        })
    }
}

impl Coefficient {
    /// Whether it is one of the four that a summary shows: alpha, the plain kappas, and the ICC of
    /// a single rater that assumes the least.
    pub fn is_main(&self) -> bool {
        !self.name.contains("weights") && (!self.name.starts_with("ICC") || self.name == "ICC(1,1)")
    }

    fn new(name: String, estimate: f64, ends: Option<(f64, f64)>, meaning: String) -> Self {
        let (low, high) = ends.unzip();
        Self {
            name,
            estimate,
            low,
            high,
            meaning,
        }
    }
}

fn alpha(ratings: &Ratings, level: Level) -> Option<Coefficient> {
    let estimate = ratings.alpha(level)?;
    let (name, how) = match level {
        Level::Nominal => ("nominal", "Counting every difference alike"),
        Level::Ordinal => ("ordinal", "Counting differences by their ranks"),
        Level::Interval => ("interval", "Counting differences by their size"),
        Level::Ratio => ("ratio", "Counting differences by their proportion"),
    };
    let advice = match estimate {
        0.8.. => "one rating can be relied on",
        0.667.. => "one rating supports only a tentative conclusion",
        _ => "rely on the mean of many ratings, not on one",
    };
    let meaning = match estimate > 0.0 {
        true => format!(
            "{how}, raters disagree {:.0}% less than chance would: {advice}.",
            100.0 * estimate
        ),
        false => format!(
            "{how}, raters disagree no less than chance would: check that they read the scale alike."
        ),
    };
    Some(Coefficient::new(
        format!("Krippendorff’s alpha ({name})"),
        estimate,
        None,
        meaning,
    ))
}

fn kappas(ratings: &Ratings, has_order: bool) -> Vec<Coefficient> {
    let mut found = Vec::new();
    let mut add = |name: &str, kappa: f64, ends, subject: &str| {
        let meaning = match kappa > 0.0 {
            true => format!(
                "{subject} {:.0}% of the way from chance to always.",
                100.0 * kappa
            ),
            false => format!("{subject} no more often than chance would."),
        };
        found.push(Coefficient::new(name.into(), kappa, ends, meaning));
    };
    if let Some(cohen) = ratings.cohen() {
        let margin = 1.959_963_984_540_054 * cohen.se;
        let ends = (
            (cohen.kappa - margin).max(-1.0),
            (cohen.kappa + margin).min(1.0),
        );
        add(
            "Cohen’s kappa",
            cohen.kappa,
            Some(ends),
            "The two raters give exactly the same answer",
        );
        if has_order {
            let subject = "With part credit for being near, they agree";
            add(
                "Cohen’s kappa (linear weights)",
                cohen.linear,
                None,
                subject,
            );
            let subject = "With large differences counting far more than small ones, they agree";
            add(
                "Cohen’s kappa (quadratic weights)",
                cohen.quadratic,
                None,
                subject,
            );
        }
    }
    if let Some(kappa) = ratings.fleiss() {
        add(
            "Fleiss’ kappa",
            kappa,
            None,
            "Any two raters give exactly the same answer",
        );
    }
    found
}

fn icc(icc: Icc) -> Coefficient {
    let (of, score) = match icc.of_the_mean {
        true => ("k", "the raters’ mean score"),
        false => ("1", "one rater’s score"),
    };
    let case = match icc.case {
        1 => "whoever rates each",
        2 => "if the same new raters judged them all",
        _ => "leaving aside that some of these raters are stricter",
    };
    let share = 100.0 * icc.estimate.max(0.0);
    let meaning = format!(
        "{share:.0}% of the variation in {score} comes from real differences between the texts, {case}."
    );
    Coefficient::new(
        format!("ICC({},{of})", icc.case),
        icc.estimate,
        icc.interval,
        meaning,
    )
}

/// The agreement on each measure, and on the better of two.
pub(crate) fn of_all(judgements: &[Judgement], votes: &[&Vote]) -> Vec<Agreement> {
    let values = judgements.iter().flat_map(|it| {
        it.measures()
            .map(move |(measure, value)| (measure, it, value))
    });
    let on_measures = group_by(values, |it| it.0)
        .into_iter()
        .filter_map(|(measure, values)| {
            let ratings = values
                .into_iter()
                .map(|(_, it, value)| ((&it.text.place, &it.text.author), &it.rater, value));
            let mut found = Agreement::of(measure.name(), ratings, &[Level::Interval])?;
            // Nobody expects two people to give exactly the same of a hundred values.
            if measure == Measure::Esa || measure.counts_errors() {
                found.coefficients.retain(|it| !it.name.ends_with("kappa"));
            }
            Some(found)
        });
    // The order of a pair's names is arbitrary, so kappa's chance level is that of this order.
    let choices = votes.iter().filter_map(|vote| {
        let is_single = vote.wins[0] + vote.wins[1] + vote.ties == 1;
        let low = usize::from(vote.pair[0] >= vote.pair[1]);
        let high = 1 - low;
        let unit = (&vote.place, &vote.pair[low], &vote.pair[high]);
        let value = f64::from(vote.wins[low]) - f64::from(vote.wins[high]);
        let rater = vote.rater.as_ref()?;
        (is_single && vote.place.segment.is_some() && vote.nonsense().is_none())
            .then_some((unit, rater, value))
    });
    on_measures
        .chain(Agreement::of(
            "The better of two",
            choices,
            &[Level::Nominal],
        ))
        .collect()
}
