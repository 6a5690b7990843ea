//! Agreement between raters: the kappas of Cohen (1960) and Fleiss (1971), Krippendorff's alpha
//! (2011), and the intraclass correlations of Shrout and Fleiss (1979).
//!
//! Each is `None` where it is not defined, as when every rating is the same.

use std::collections::{BTreeMap, BTreeSet};

use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use crate::tally::Tally;

/// One rater's value for one unit. A rater has at most one for each unit.
#[derive(Debug, Clone, Copy, PartialEq)]
#[expect(missing_docs, reason = "the fields are their names")]
pub struct Rating {
    pub unit: usize,
    pub rater: usize,
    pub value: f64,
}

/// What the difference between two values means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    /// Values are the same or not.
    Nominal,
    /// They have an order.
    Ordinal,
    /// Their differences count.
    Interval,
    /// Their ratios count. None is negative.
    Ratio,
}

/// Cohen's kappa, and its forms that give credit for being near.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cohen {
    /// With every disagreement alike.
    pub kappa: f64,
    /// Its standard error (Fleiss, Cohen and Everitt 1969).
    pub se: f64,
    /// With a disagreement weighed by its size.
    pub linear: f64,
    /// With it weighed by the square of its size.
    pub quadratic: f64,
}

/// An intraclass correlation and its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Icc {
    /// Shrout and Fleiss's case: 1 if each unit has its own raters, 2 if the same raters stand for
    /// others, and 3 if only they matter.
    pub case: u8,
    /// Whether it is for the mean of a unit's ratings, and not for a single one.
    pub of_the_mean: bool,
    /// The correlation.
    pub estimate: f64,
    /// The interval, unless the raters agree perfectly.
    pub interval: Option<(f64, f64)>,
}

/// The units with at least two ratings, each in the order of its raters.
#[derive(Debug, Clone)]
pub struct Ratings {
    units: Vec<Vec<Rating>>,
}

impl Ratings {
    /// Keeps the ratings that have another to agree with.
    pub fn new(mut ratings: Vec<Rating>) -> Self {
        ratings.sort_by_key(|it| (it.unit, it.rater));
        let units = ratings.chunk_by(|a, b| a.unit == b.unit);
        let units = units.filter(|it| it.len() > 1).map(<[_]>::to_vec).collect();
        Self { units }
    }

    /// The number of units.
    pub fn units(&self) -> usize {
        self.units.len()
    }

    /// The number of raters.
    pub fn raters(&self) -> usize {
        let raters: BTreeSet<_> = self.units.iter().flatten().map(|it| it.rater).collect();
        raters.len()
    }

    fn tally(&self) -> Tally {
        Tally::of(self.units.iter().flatten().map(|it| it.value))
    }

    /// The ratings of each unit, if all have equally many.
    fn per_unit(&self) -> Option<f64> {
        let count = self.units.first()?.len();
        let is_even = self.units.iter().all(|it| it.len() == count);
        is_even.then_some(count as f64)
    }

    /// Cohen's kappa, if there are just two raters.
    pub fn cohen(&self) -> Option<Cohen> {
        if self.raters() != 2 {
            return None;
        }
        let n = self.units() as f64;
        let pairs = || self.units.iter().map(|it| (it[0].value, it[1].value));
        let first = Tally::of(pairs().map(|it| it.0));
        let second = Tally::of(pairs().map(|it| it.1));
        let weighted = |cost: fn(f64) -> f64, of_all_pairs: f64| {
            let observed: f64 = pairs().map(|(a, b)| cost(a - b)).sum();
            finite(1.0 - n * observed / of_all_pairs)
        };
        let equal_pairs = first.equal_pairs(&second);
        let kappa = weighted(|gap| f64::from(gap != 0.0), n * n - equal_pairs)?;
        let chance = equal_pairs / (n * n);
        let influence = |(a, b): (f64, f64)| {
            f64::from(a == b) - (second.count(a) + first.count(b)) / n * (1.0 - kappa)
        };
        let second_moment = pairs().map(|it| influence(it).powi(2)).sum::<f64>() / n;
        let variance = second_moment - (kappa - chance * (1.0 - kappa)).powi(2);
        Some(Cohen {
            kappa,
            se: (variance.max(0.0) / n).sqrt() / (1.0 - chance),
            linear: weighted(f64::abs, first.gaps(&second))?,
            quadratic: weighted(|gap| gap * gap, first.squared_gaps(&second))?,
        })
    }

    /// Fleiss' kappa, if every unit has equally many ratings.
    pub fn fleiss(&self) -> Option<f64> {
        let (n, k) = (self.units() as f64, self.per_unit()?);
        let same = |unit: &Vec<Rating>| Tally::of(unit.iter().map(|it| it.value)).squares() - k;
        let observed = self.units.iter().map(same).sum::<f64>() / (n * k * (k - 1.0));
        let chance = self.tally().squares() / (n * k).powi(2);
        finite((observed - chance) / (1.0 - chance))
    }

    /// Krippendorff's alpha, which takes any pattern of missing ratings.
    pub fn alpha(&self, level: Level) -> Option<f64> {
        let all = self.tally();
        if all.0.len() < 2 || level == Level::Ratio && all.0[0].0 < 0.0 {
            return None;
        }
        // The ordinal distance is the interval one between mid-ranks.
        let midranks = all.0.iter().scan(0.0, |below, &(_, count)| {
            *below += count;
            Some(*below - count / 2.0)
        });
        let midranks: Vec<_> = midranks.collect();
        let place = |rating: &Rating| match level {
            Level::Ordinal => midranks[all.0.partition_point(|it| it.0 < rating.value)],
            _ => rating.value,
        };
        let distances = |tally: Tally| match level {
            Level::Nominal => tally.total().powi(2) - tally.squares(),
            Level::Ordinal | Level::Interval => 2.0 * tally.total() * tally.sum_of_squares(),
            Level::Ratio => tally.squared_relative_gaps(),
        };
        let within = |unit: &Vec<Rating>| {
            distances(Tally::of(unit.iter().map(place))) / (unit.len() - 1) as f64
        };
        let observed: f64 = self.units.iter().map(within).sum();
        let expected = distances(Tally::of(self.units.iter().flatten().map(place)));
        finite(1.0 - (all.total() - 1.0) * observed / expected)
    }

    /// Case 1 if every unit has equally many ratings, and all three if everyone rated every unit.
    pub fn iccs(&self) -> Vec<Icc> {
        let (n, Some(k)) = (self.units() as f64, self.per_unit()) else {
            return Vec::new();
        };
        let all = self.tally();
        if n < 2.0 || all.0.len() < 2 {
            return Vec::new();
        }
        let mean = |unit: &Vec<Rating>| unit.iter().map(|it| it.value).sum::<f64>() / k;
        let of_units = k * Tally::of(self.units.iter().map(mean)).sum_of_squares();
        let inside = (all.sum_of_squares() - of_units).max(0.0);
        let between = of_units / (n - 1.0);
        let by_f = |error: f64, df: f64| {
            let icc = |f: f64| (f - 1.0) / (f + k - 1.0);
            let ends = f_quantile(n - 1.0, df).zip(f_quantile(df, n - 1.0));
            let f = between / error;
            (
                (between - error) / (between + (k - 1.0) * error),
                ends.map(|(low, high)| (icc(f / low), icc(f * high))),
            )
        };
        let mut cases = vec![by_f(inside / (n * (k - 1.0)), n * (k - 1.0))];
        if self.raters() as f64 == k {
            let mut means = BTreeMap::new();
            for rating in self.units.iter().flatten() {
                *means.entry(rating.rater).or_insert(0.0) += rating.value / n;
            }
            let of_raters = n * Tally::of(means.into_values()).sum_of_squares();
            let df = (n - 1.0) * (k - 1.0);
            let error = (inside - of_raters).max(0.0) / df;
            cases.push(random_raters(between, of_raters / (k - 1.0), error, n, k));
            cases.push(by_f(error, df));
        }
        let form = |of_the_mean: bool, case, &(estimate, ends): &(f64, Option<(f64, f64)>)| {
            // Spearman and Brown's formula, which has a pole at the least possible correlation.
            let scale = |icc: f64| match of_the_mean {
                true => finite(k * icc / (1.0 + (k - 1.0) * icc).max(0.0)),
                false => finite(icc),
            };
            Some(Icc {
                case,
                of_the_mean,
                estimate: scale(estimate)?,
                interval: ends.and_then(|(low, high)| scale(low).zip(scale(high))),
            })
        };
        let forms = [false, true].map(|of_the_mean| {
            let numbered = (1..).zip(&cases);
            Vec::from_iter(numbered.filter_map(|(case, it)| form(of_the_mean, case, it)))
        });
        forms.concat()
    }
}

/// ICC(2,1) from the mean squares, with Satterthwaite's degrees of freedom for its interval.
fn random_raters(units: f64, raters: f64, error: f64, n: f64, k: f64) -> (f64, Option<(f64, f64)>) {
    let icc = (units - error) / (units + (k - 1.0) * error + k * (raters - error) / n);
    let of_raters = k * icc * raters;
    let of_error = (n * (1.0 + (k - 1.0) * icc) - k * icc) * error;
    let df = (k - 1.0) * (n - 1.0) * (of_raters + of_error).powi(2)
        / ((n - 1.0) * of_raters.powi(2) + of_error.powi(2));
    let rest = k * raters + (k * n - k - n) * error;
    let end = |units: f64| n * (units - error) / (rest + n * units);
    let ends = f_quantile(n - 1.0, df).zip(f_quantile(df, n - 1.0));
    let ends = ends.map(|(low, high)| (end(units / low), end(units * high)));
    (icc, ends)
}

/// The value that F exceeds one time in 40, by bisection on its logarithm.
fn f_quantile(df1: f64, df2: f64) -> Option<f64> {
    let f = FisherSnedecor::new(df1, df2).ok()?;
    let (mut low, mut high) = (-30.0_f64, 30.0);
    for _ in 0..50 {
        let middle = (low + high) / 2.0;
        match f.cdf(middle.exp()) < 0.975 {
            true => low = middle,
            false => high = middle,
        }
    }
    Some(low.exp())
}

fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn example(name: &str) -> Option<(Ratings, Value)> {
        let folder = postedit_testkit::reference_data("stats/agreement")?;
        let read = |name| postedit_testkit::read_text(&folder.join(name));
        let rating = |line: &str| {
            let cells: Vec<_> = line.split(',').collect();
            Rating {
                unit: cells[0].parse().unwrap(),
                rater: cells[1][1..].parse().unwrap(),
                value: cells[2].parse().unwrap(),
            }
        };
        let ratings = Ratings::new(read(name).lines().skip(1).map(rating).collect());
        let expected: Value = serde_json::from_str(&read("expected.json")).unwrap();
        Some((ratings, expected[name].clone()))
    }

    #[track_caller]
    fn check(found: f64, expected: &Value, tolerance: f64) {
        let gap = (found - expected.as_f64().unwrap()).abs();
        assert!(gap < tolerance, "{found} is not {expected}");
    }

    /// statsmodels 0.15.0.
    #[test]
    fn the_kappas_equal_the_worked_examples() {
        let Some((ratings, expected)) = example("cohen1960.csv") else {
            return;
        };
        let cohen = ratings.cohen().unwrap();
        check(cohen.kappa, &expected["kappa"], 1e-9);
        check(cohen.se, &expected["kappa_se_fleiss_cohen_everitt"], 1e-9);
        check(cohen.linear, &expected["kappa_linear_weights"], 1e-9);
        check(cohen.quadratic, &expected["kappa_quadratic_weights"], 1e-9);
        let (ratings, expected) = example("fleiss_example.csv").unwrap();
        check(ratings.fleiss().unwrap(), &expected["kappa"], 1e-9);
    }

    /// krippendorff 0.9.0.
    #[test]
    fn alpha_equals_krippendorffs_example_at_each_level() {
        let Some((ratings, expected)) = example("krippendorff2011.csv") else {
            return;
        };
        for level in [
            Level::Nominal,
            Level::Ordinal,
            Level::Interval,
            Level::Ratio,
        ] {
            let name = format!("{level:?}").to_lowercase();
            check(ratings.alpha(level).unwrap(), &expected[name], 1e-9);
        }
        assert_eq!(ratings.fleiss(), None);
    }

    /// pingouin 0.7.0.
    #[test]
    fn the_six_iccs_equal_shrout_and_fleiss() {
        let Some((ratings, expected)) = example("shrout_fleiss1979.csv") else {
            return;
        };
        assert_eq!(ratings.iccs().len(), 6);
        for icc in ratings.iccs() {
            let of = if icc.of_the_mean { "k" } else { "1" };
            let expected = &expected[format!("ICC({},{of})", icc.case)];
            let (low, high) = icc.interval.unwrap();
            check(icc.estimate, &expected["icc"], 1e-9);
            check(low, &expected["ci95"][0], 1e-6);
            check(high, &expected["ci95"][1], 1e-6);
        }
    }

    #[test]
    fn nothing_is_defined_when_every_rating_is_the_same() {
        let rating = |index: usize| Rating {
            unit: index / 2,
            rater: index % 2,
            value: 0.1,
        };
        let ratings = Ratings::new((0..14).map(rating).collect());
        assert_eq!((ratings.cohen(), ratings.fleiss()), (None, None));
        assert_eq!(ratings.alpha(Level::Interval), None);
        assert_eq!(ratings.iccs(), []);
    }
}
