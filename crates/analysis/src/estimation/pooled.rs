//! Log ratios pooled over languages and engines, and the intervals that verdicts rest on.

use nalgebra::{DMatrix, DVector};
use postedit_stats::pooling::{self, Group, Prior, Priors};
use postedit_stats::truncated_mean;

use super::errors::{Errors, Uncertainty};
use super::{Audience, Borrowed, Ratios, prior};
use crate::Range;
use crate::savings::saved;

/// Languages are expected to differ. Engines are as likely to be equal as not, which keeps the
/// luckiest of several from being priced and still lets a better one stand out.
const PRIORS: Priors = Priors {
    group: Prior {
        spike: 0.0,
        slab: prior(0.15),
    },
    level: ENGINES,
    interaction: ENGINES,
};
const ENGINES: Prior = Prior {
    spike: 0.5,
    slab: prior(0.2),
};

/// A study that only just proves a saving was probably lucky: the winner's curse. A price gives back
/// this share of the bias that its estimate implies, which removes it in a study of 80% power.
const LUCK_SHARE: f64 = 0.5;

/// The reach of an interval, in standard deviations.
pub(crate) const REACH: f64 = 2.0;

/// That of the pooled one with several languages, since a report is wrong if any of them is.
const REACH_OF_SEVERAL: f64 = 2.5;

/// In an unfinished study intervals are this much wider, so that it can be looked at again and again.
const UNFINISHED: f64 = 1.5;

/// The most of a language's variance that is taken to be shared with the others.
const MOST_SHARED: f64 = 0.8;

/// The variance of a level that nothing is known of.
const UNKNOWN_LEVEL: f64 = 25.0;

/// What is concluded of one log ratio.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Conclusion {
    /// The pooled estimate, with an interval that spans the pooled one and the row's own.
    pub(crate) time_saved: Range,
    /// The smaller of the pooled saving and the row's own, and if it is proven, less an allowance
    /// for luck. A price rests on this.
    pub(crate) cautious_saving: f64,
}

/// The ratios of one language, before and after pooling.
pub(crate) struct Pooled {
    own: Group,
    pooled: Group,
    /// The reach of each of the two intervals.
    reaches: [f64; 2],
}

impl Pooled {
    /// Pools ratios against from scratch.
    pub(crate) fn savings(langs: &[&Ratios], borrowed: &Borrowed, audience: Audience) -> Vec<Self> {
        let groups = langs.iter().map(|it| it.group(borrowed, audience));
        Self::all(langs, groups.collect(), borrowed, audience)
    }

    /// Pools ratios between engines. Only their differences mean anything.
    pub(crate) fn differences(langs: &[&Ratios], borrowed: &Borrowed) -> Vec<Self> {
        let with_the_first = |ratios: &&Ratios| {
            let mut group = ratios.group(borrowed, Audience::Anyone);
            if let Some(ratio) = ratios.all.iter().find(|it| it.influence.is_ok()) {
                let last = group.levels.len();
                group.levels.push(ratio.contrast.against);
                group.estimates = group.estimates.push(0.0);
                let covariance = group
                    .covariance
                    .insert_row(last, 0.0)
                    .insert_column(last, 0.0);
                group.covariance = covariance.add_scalar(UNKNOWN_LEVEL);
            }
            group
        };
        Self::all(
            langs,
            langs.iter().map(with_the_first).collect(),
            borrowed,
            Audience::Anyone,
        )
    }

    fn all(
        langs: &[&Ratios],
        groups: Vec<Group>,
        borrowed: &Borrowed,
        audience: Audience,
    ) -> Vec<Self> {
        let errors = Vec::from_iter(langs.iter().filter_map(|it| it.errors.as_ref()));
        let shared = Errors::shared(&errors, audience, borrowed.variances);
        let reach = if errors.len() > 1 {
            REACH_OF_SEVERAL
        } else {
            REACH
        };
        let widen = if borrowed.is_unfinished {
            UNFINISHED
        } else {
            1.0
        };
        // An error that all languages share does not average out, so it is kept out of the pooling.
        let without_shared = |group: &Group| {
            let ones = DVector::repeat(group.levels.len(), 1.0);
            let factor = group.covariance.clone().cholesky();
            let most = factor.map_or(0.0, |it| MOST_SHARED / it.solve(&ones).sum());
            Group {
                covariance: group.covariance.add_scalar(-shared.min(most)),
                ..group.clone()
            }
        };
        let pooled = pooling::pool(&Vec::from_iter(groups.iter().map(without_shared)), PRIORS);
        let both = |(own, mut pooled): (Group, Group)| {
            pooled.covariance.add_scalar_mut(shared);
            Self {
                own,
                pooled,
                reaches: [widen * REACH, widen * reach],
            }
        };
        groups.into_iter().zip(pooled).map(both).collect()
    }

    /// The p-value against all languages having the same true savings.
    pub(crate) fn heterogeneity(langs: &[Self]) -> Option<f64> {
        pooling::heterogeneity(&Vec::from_iter(langs.iter().map(|it| it.own.clone())))
    }

    /// One condition against from scratch, or against another. `None` if either is withheld.
    ///
    /// The interval also spans itself moved by `shift`, which is what doubtful rows would do to it.
    pub(crate) fn conclude(
        &self,
        treatment: usize,
        against: Option<usize>,
        shift: f64,
    ) -> Option<Conclusion> {
        let index = |condition| self.own.levels.iter().position(|&it| it == condition);
        let mut weights = DVector::zeros(self.own.levels.len());
        weights[index(treatment)?] = 1.0;
        if let Some(against) = against {
            weights[index(against)?] = -1.0;
        }
        let [own, pooled] = [&self.own, &self.pooled].map(|group| {
            let variance = (&group.covariance * &weights).dot(&weights);
            (group.estimates.dot(&weights), variance.max(0.0).sqrt())
        });
        let (mut fastest, mut slowest, mut margin) = (f64::MAX, f64::MIN, f64::MAX);
        for ((estimate, sd), reach) in [own, pooled].into_iter().zip(self.reaches) {
            let upper = estimate + reach * sd + shift.max(0.0);
            fastest = fastest.min(estimate - reach * sd + shift.min(0.0));
            (slowest, margin) = (slowest.max(upper), margin.min(-upper / sd));
        }
        let luck = if slowest < 0.0 {
            LUCK_SHARE * pooled.1 * truncated_mean(margin)
        } else {
            0.0
        };
        Some(Conclusion {
            time_saved: Range::saved_between(pooled.0, Some((fastest, slowest))),
            cautious_saving: saved(own.0.max(pooled.0) + shift.max(0.0) + luck),
        })
    }

    /// The variance of a condition's own ratio, as its interval counts it.
    pub(crate) fn uncertainty(&self, ratios: &Ratios, treatment: usize) -> Option<Uncertainty> {
        let index = self.own.levels.iter().position(|&it| it == treatment)?;
        let total = self.own.covariance[(index, index)];
        Some(ratios.errors.as_ref()?.uncertainty(index, total))
    }
}

impl Ratios {
    /// Those that are not withheld.
    fn group(&self, borrowed: &Borrowed, audience: Audience) -> Group {
        let usable = || self.all.iter().filter(|it| it.influence.is_ok());
        let covariance = |it: &Errors| it.covariance(audience, borrowed.variances);
        Group {
            levels: usable().map(|it| it.contrast.treatment).collect(),
            estimates: DVector::from_vec(usable().map(|it| it.log_ratio).collect()),
            covariance: self
                .errors
                .as_ref()
                .map_or(DMatrix::zeros(0, 0), covariance),
        }
    }
}
