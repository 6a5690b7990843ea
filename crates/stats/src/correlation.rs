//! Pearson's correlation, and Spearman's rank correlation within groups, and over all of them.
//!
//! Ranks are taken within each group, so that groups on different scales neither hide a correlation
//! nor make one up.

use std::collections::BTreeMap;

use crate::Estimate;

/// Two ranks always agree or disagree completely.
const SMALLEST_GROUP: usize = 3;

/// One pair of values.
#[derive(Debug, Clone, Copy)]
pub struct Observation {
    /// The values.
    pub values: [f64; 2],
    /// What it is ranked among.
    pub group: usize,
    /// Observations of one cluster may depend on each other, whatever their groups.
    pub cluster: usize,
}

/// A rank correlation.
#[derive(Debug, Clone, PartialEq)]
pub struct RankCorrelation {
    /// Over all groups: without ties, the mean of theirs, weighted by their sizes.
    pub pooled: f64,
    /// Its 95% interval for new clusters, from a jackknife over them with the ranks held fixed.
    pub interval: Option<(f64, f64)>,
    /// Each group in which both values vary, and its own correlation.
    pub groups: Vec<(usize, f64)>,
    /// The observations in those groups.
    pub observations: usize,
    /// Their clusters.
    pub clusters: usize,
}

/// Sums of the products and the two squares of centred values.
type Moments = [f64; 3];

/// Pearson's correlation, unless a side does not vary.
pub fn pearson(pairs: &[(f64, f64)]) -> Option<f64> {
    let mean =
        |side: fn(&(f64, f64)) -> f64| pairs.iter().map(side).sum::<f64>() / pairs.len() as f64;
    let (mean_x, mean_y) = (mean(|pair| pair.0), mean(|pair| pair.1));
    let centred = pairs.iter().map(|(x, y)| (x - mean_x, y - mean_y));
    correlation(
        centred
            .map(|(x, y)| [x * y, x * x, y * y])
            .fold([0.0; 3], add),
    )
}

/// Spearman's correlation, unless no group has one.
pub fn spearman_within_groups(mut observations: Vec<Observation>) -> Option<RankCorrelation> {
    observations.sort_by_key(|it| it.group);
    let (mut groups, mut clusters, mut count) = (Vec::new(), BTreeMap::new(), 0);
    for group in observations.chunk_by(|a, b| a.group == b.group) {
        let [x, y] = [0, 1].map(|side| centred_ranks(group, side));
        let moments = x.iter().zip(&y).map(|(x, y)| [x * y, x * x, y * y]);
        let own = correlation(moments.clone().fold([0.0; 3], add));
        if let Some(own) = own.filter(|_| group.len() >= SMALLEST_GROUP) {
            groups.push((group[0].group, own));
            count += group.len();
            for (observation, moments) in group.iter().zip(moments) {
                let sum = clusters.entry(observation.cluster).or_insert([0.0; 3]);
                *sum = add(*sum, moments);
            }
        }
    }
    let clusters: Vec<_> = clusters.into_values().collect();
    let total = clusters.iter().copied().fold([0.0; 3], add);
    let pooled = correlation(total)?;
    Some(RankCorrelation {
        pooled,
        interval: interval(pooled, total, &clusters),
        groups,
        observations: count,
        clusters: clusters.len(),
    })
}

/// Worked out on Fisher's z scale, which keeps it between −1 and 1.
fn interval(pooled: f64, total: Moments, clusters: &[Moments]) -> Option<(f64, f64)> {
    let without = |cluster: &Moments| Some(correlation(add(total, cluster.map(|it| -it)))?.atanh());
    let replicates: Vec<_> = clusters.iter().map(without).collect::<Option<_>>()?;
    let count = replicates.len() as f64;
    let mean = replicates.iter().sum::<f64>() / count;
    let squares: f64 = replicates.iter().map(|it| (it - mean).powi(2)).sum();
    let se = (squares * (count - 1.0) / count).sqrt();
    let estimate = Estimate {
        estimate: pooled.atanh(),
        se,
        df: count - 1.0,
    };
    let (low, high) = (se.is_finite() && count > 1.0).then(|| estimate.interval(0.95))?;
    Some((low.tanh(), high.tanh()))
}

/// Ranks as shares of the group, less their mean. Tied values share their mean rank.
fn centred_ranks(group: &[Observation], side: usize) -> Vec<f64> {
    let mut order: Vec<_> = group.iter().map(|it| it.values[side]).zip(0..).collect();
    order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut ranks, mut below) = (vec![0.0; group.len()], 0);
    for tied in order.chunk_by(|a, b| a.0 == b.0) {
        let rank = (2 * below + tied.len()) as f64 / (2 * group.len()) as f64 - 0.5;
        tied.iter()
            .for_each(|&(_, index): &(_, usize)| ranks[index] = rank);
        below += tied.len();
    }
    ranks
}

fn add(one: Moments, other: Moments) -> Moments {
    std::array::from_fn(|index| one[index] + other[index])
}

fn correlation([product, x, y]: Moments) -> Option<f64> {
    (x.min(y) > 1e-12).then(|| (product / (x * y).sqrt()).clamp(-1.0, 1.0))
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_distr::{Distribution, StandardNormal};

    use super::*;

    fn one_group(group: usize, x: &[f64], y: &[f64]) -> Vec<Observation> {
        let pairs = x.iter().zip(y).enumerate();
        pairs
            .map(|(cluster, (&x, &y))| Observation {
                values: [x, y],
                group,
                cluster,
            })
            .collect()
    }

    /// The example in the manual of `scipy.stats.spearmanr`.
    /// The centred values have a sum of products of 4, and sums of squares of 5.
    #[test]
    fn pearsons_correlation_needs_both_sides_to_vary() {
        assert_eq!(
            pearson(&[(1.0, 1.0), (2.0, 3.0), (3.0, 2.0), (4.0, 4.0)]),
            Some(0.8)
        );
        assert_eq!(pearson(&[(0.1, 1.0), (0.1, 3.0), (0.1, 2.0)]), None);
        assert_eq!(pearson(&[]), None);
    }

    #[test]
    fn ties_share_their_rank() {
        let found =
            spearman_within_groups(one_group(0, &[1., 2., 3., 4., 5.], &[5., 6., 7., 8., 7.]));
        assert!((found.unwrap().pooled - 0.820_782_681_668_123).abs() < 1e-12);
    }

    #[test]
    fn a_difference_between_groups_is_no_correlation() {
        let slow = one_group(0, &[11., 12., 13.], &[13., 12., 11.]);
        let fast = one_group(1, &[1., 2., 3.], &[3., 2., 1.]);
        let constant = one_group(2, &[1., 2., 3.], &[7., 7., 7.]);
        let found = spearman_within_groups([slow, fast, constant].concat()).unwrap();
        assert_eq!((found.pooled, found.observations), (-1.0, 6));
    }

    /// For normal values with a correlation of 1/2, Spearman's is (6/π) asin(1/4).
    #[test]
    fn intervals_hold_the_truth_when_groups_share_their_clusters() {
        let truth = 6.0 / std::f64::consts::PI * 0.25_f64.asin();
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1904);
        let mut normal = || -> f64 { StandardNormal.sample(&mut random) };
        let mut held = 0;
        for _ in 0..500 {
            let mut observations = Vec::new();
            for cluster in 0..60 {
                let (x, shared) = (normal(), normal());
                observations.extend((0..4).map(|group| Observation {
                    values: [x, x + 2_f64.sqrt() * shared + normal()],
                    group,
                    cluster,
                }));
            }
            let (low, high) = spearman_within_groups(observations)
                .unwrap()
                .interval
                .unwrap();
            held += usize::from(low < truth && truth < high);
        }
        assert!((455..=492).contains(&held), "{held} of 500");
    }
}
