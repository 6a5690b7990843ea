//! Counts of distinct values, and sums over all pairs of them in about linear time.

/// Up to this many values, it is quicker to visit every pair than to integrate.
const FEW: usize = 100;

/// The step of the trapezoidal rule in `ln t`. It is right to about eleven digits.
const STEP: f64 = 0.3;

/// Outside this range of `x`, the integral of `x exp(-x)` is below 1e-14.
const SIGNIFICANT: (f64, f64) = (1e-7, 36.0);

/// Each distinct value and how often it occurs, from the least.
pub(crate) struct Tally(pub Vec<(f64, f64)>);

impl Tally {
    pub fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut values: Vec<_> = values.collect();
        values.sort_by(f64::total_cmp);
        let runs = values.chunk_by(|a, b| a == b);
        Self(runs.map(|run| (run[0], run.len() as f64)).collect())
    }

    pub fn count(&self, value: f64) -> f64 {
        let found = self.0.get(self.0.partition_point(|it| it.0 < value));
        found.filter(|it| it.0 == value).map_or(0.0, |it| it.1)
    }

    pub fn total(&self) -> f64 {
        self.0.iter().map(|(_, count)| count).sum()
    }

    /// The number of ordered pairs of equal values, each value with itself included.
    pub fn squares(&self) -> f64 {
        self.0.iter().map(|(_, count)| count * count).sum()
    }

    fn mean(&self) -> f64 {
        let products = self.0.iter().map(|(value, count)| value * count);
        products.sum::<f64>() / self.total()
    }

    pub fn sum_of_squares(&self) -> f64 {
        let mean = self.mean();
        let square = |(value, count): &(f64, f64)| count * (value - mean).powi(2);
        self.0.iter().map(square).sum()
    }

    /// How many pairs of a value from here and one from `other` are equal.
    pub fn equal_pairs(&self, other: &Self) -> f64 {
        let pairs = |&(value, count): &(f64, f64)| count * other.count(value);
        self.0.iter().map(pairs).sum()
    }

    /// The sum of `|a - b|` over those pairs. The stretch between two neighbouring values counts once for each pair that spans it.
    pub fn gaps(&self, other: &Self) -> f64 {
        let both = Self::of(self.0.iter().chain(&other.0).map(|&(value, _)| value));
        let (all, mut below) = ([self.total(), other.total()], [0.0; 2]);
        let stretch = |ends: &[(f64, f64)]| {
            below[0] += self.count(ends[0].0);
            below[1] += other.count(ends[0].0);
            let pairs = below[0] * (all[1] - below[1]) + below[1] * (all[0] - below[0]);
            (ends[1].0 - ends[0].0) * pairs
        };
        both.0.windows(2).map(stretch).sum()
    }

    /// The sum of `(a - b)²` over those pairs.
    pub fn squared_gaps(&self, other: &Self) -> f64 {
        let (own, others) = (self.total(), other.total());
        others * self.sum_of_squares()
            + own * other.sum_of_squares()
            + own * others * (self.mean() - other.mean()).powi(2)
    }

    /// The sum of `((a - b) / (a + b))²` over all ordered pairs of its values, of which none is negative.
    ///
    /// `1 / (a + b)²` is the integral of `t exp(-ta) exp(-tb)` over `t`. So at each `t` the sum is
    /// that of squared gaps, under the weights `exp(-ta)`.
    pub fn squared_relative_gaps(&self) -> f64 {
        if self.0.len() <= FEW {
            let against = |a| {
                self.0
                    .iter()
                    .map(move |&(b, count)| count * relative_gap(a, b).powi(2))
            };
            return (self
                .0
                .iter()
                .map(|&(a, count)| count * against(a).sum::<f64>()))
            .sum();
        }
        // A pair of two distinct values adds up to no less than the second value.
        let (least, most) = (self.0[1].0, self.0[self.0.len() - 1].0);
        let first = (SIGNIFICANT.0 / 2.0).ln() - most.ln();
        let steps = (SIGNIFICANT.1.ln() - least.ln() - first) / STEP;
        let at = |step: usize| {
            let t = (first + STEP * step as f64).exp();
            let scaled = self.0.iter().map(|&(value, count)| (t * value, count));
            let counted = scaled.take_while(|&(x, _)| x < 2.0 * SIGNIFICANT.1);
            let weighted = Self(counted.map(|(x, count)| (x, count * (-x).exp())).collect());
            2.0 * weighted.total() * weighted.sum_of_squares()
        };
        STEP * (0..=steps as usize).map(at).sum::<f64>()
    }
}

fn relative_gap(a: f64, b: f64) -> f64 {
    (a - b) / (a + b).max(f64::MIN_POSITIVE)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn over_all_pairs(one: &[f64], other: &[f64], cost: fn(f64, f64) -> f64) -> f64 {
        let against = |&a: &f64| other.iter().map(|&b| cost(a, b)).sum::<f64>();
        one.iter().map(against).sum()
    }

    #[test]
    fn the_short_cuts_equal_the_sums_over_all_pairs() {
        let scales: [fn(f64) -> f64; 4] = [|x| x, f64::floor, |x| 1e6 + x, |x| (x / 4.0).exp()];
        for scale in scales {
            let [one, other] = [37, 91].map(|stride| {
                Vec::from_iter((0..400).map(|at| scale(f64::from(at * stride % 331) / 2.0)))
            });
            let [first, second] = [&one, &other].map(|values| Tally::of(values.iter().copied()));
            let check = |found: f64, against, cost| {
                let expected = over_all_pairs(&one, against, cost);
                assert!(
                    (found / expected - 1.0).abs() < 1e-9,
                    "{found} is not {expected}"
                );
            };
            check(first.equal_pairs(&second), &other, |a, b| f64::from(a == b));
            check(first.gaps(&second), &other, |a, b| (a - b).abs());
            check(first.squared_gaps(&second), &other, |a, b| (a - b).powi(2));
            check(first.squared_relative_gaps(), &one, |a, b| {
                relative_gap(a, b).powi(2)
            });
        }
    }
}
