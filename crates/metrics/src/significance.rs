//! Confidence intervals, the paired bootstrap (Koehn 2004) and approximate randomisation (Riezler
//! and Maxwell 2005).
//!
//! Segments are drawn once, and the statistics of all systems and metrics are added up over the
//! same draws. Any two systems can then be compared without drawing again.

use std::ops::Range;

use rayon::prelude::*;

use crate::Metric;
use crate::random::Random;

/// Statistics are added this many columns at a time, which keeps the sums in registers.
const LANES: usize = 8;
type Lanes = [f64; LANES];

/// How many bytes of draws are held at once.
const BATCH_BYTES: usize = 1 << 20;

/// The statistics of a large corpus are read from memory once for this many resamples.
const FEWEST_RESAMPLES: usize = 16;

/// This many rows of statistics stay in the nearest cache.
const TILE: usize = 256;

/// Fewer trials at a time would not repay the tables that are built for them.
const FEWEST_TRIALS: usize = 512;

/// Differences that agree to this share of the scores are equal but for rounding.
const TOLERANCE: f64 = 1e-11;

/// How segments are drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// As many segments as there are, with replacement.
    Bootstrap,
    /// Each segment's two outputs change places on the toss of a coin.
    Randomisation,
}

/// A method, and how often and from what seed it draws.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Plan {
    /// The method.
    pub method: Method,
    /// The number of resamples or trials; at least one.
    pub draws: usize,
    /// The same seed gives the draws that it gives in sacreBLEU.
    pub seed: u64,
    /// Whether a draw that equals the observed difference counts as less extreme, as in sacreBLEU.
    /// That makes p too small where systems differ in few segments.
    pub ignores_ties: bool,
}

/// A score's spread over the resamples.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interval {
    /// Their mean.
    pub mean: f64,
    /// The end of the lowest 2.5%.
    pub low: f64,
    /// The start of the highest 2.5%.
    pub high: f64,
}

/// The sum of every column over each draw.
pub struct Draws {
    plan: Plan,
    totals: Vec<f64>,
    /// For each group of columns, its sums in each draw.
    sums: Vec<Vec<Lanes>>,
}

impl Method {
    /// sacreBLEU's number of draws.
    pub fn usual_draws(self) -> usize {
        match self {
            Self::Bootstrap => 1_000,
            Self::Randomisation => 10_000,
        }
    }
}

impl Plan {
    /// The plan's part of a signature.
    pub fn signature(&self) -> String {
        let method = match self.method {
            Method::Bootstrap => "bs",
            Method::Randomisation => "ar",
        };
        let ties = if self.ignores_ties {
            "|ties:ignored"
        } else {
            ""
        };
        format!("{method}:{}|seed:{}{ties}", self.draws, self.seed)
    }

    /// Draws from `rows`, which holds `width` statistics for each of at least one segment.
    pub fn draw(self, rows: &[f64], width: usize) -> Draws {
        let group = |start: usize| {
            let lanes =
                |row: &[f64]| std::array::from_fn(|it| *row.get(start + it).unwrap_or(&0.0));
            rows.chunks(width).map(lanes).collect()
        };
        let groups: Vec<Vec<Lanes>> = (0..width).step_by(LANES).map(group).collect();
        let mut sums = vec![vec![[0.0; LANES]; self.draws]; groups.len()];
        let (segments, random) = (rows.len() / width, Random::new(self.seed));
        match self.method {
            Method::Bootstrap => resample(&groups, segments, self.draws, random, &mut sums),
            Method::Randomisation => toss(&groups, segments, self.draws, random, &mut sums),
        }
        let totals = groups
            .iter()
            .flat_map(|rows| rows.iter().fold([0.0; LANES], add))
            .collect();
        Draws {
            plan: self,
            totals,
            sums,
        }
    }
}

#[inline(always)]
fn add(sum: Lanes, row: &Lanes) -> Lanes {
    std::array::from_fn(|lane| sum[lane] + row[lane])
}

/// Counts how often each segment is drawn, so that the statistics are read in order.
fn resample(
    groups: &[Vec<Lanes>],
    segments: usize,
    draws: usize,
    mut random: Random,
    sums: &mut [Vec<Lanes>],
) {
    let batch = (BATCH_BYTES / 4 / segments).max(FEWEST_RESAMPLES);
    let mut counts = Vec::new();
    for first in (0..draws).step_by(batch) {
        counts.clear();
        counts.resize(batch.min(draws - first) * segments, 0_i32);
        for counts in counts.chunks_mut(segments) {
            (0..segments).for_each(|_| counts[random.below(segments as u32) as usize] += 1);
        }
        sums.par_iter_mut().zip(groups).for_each(|(sums, rows)| {
            postedit_work::checkpoint();
            for (tile, rows) in rows.chunks(TILE).enumerate() {
                for (sum, counts) in sums[first..].iter_mut().zip(counts.chunks(segments)) {
                    *sum =
                        rows.iter()
                            .zip(&counts[tile * TILE..])
                            .fold(*sum, |sum, (row, &count)| {
                                std::array::from_fn(|lane| sum[lane] + row[lane] * f64::from(count))
                            });
                }
            }
        });
    }
}

/// Adds up the segments whose coin shows heads, eight at a time from tables of their subsets.
fn toss(
    groups: &[Vec<Lanes>],
    segments: usize,
    draws: usize,
    mut random: Random,
    sums: &mut [Vec<Lanes>],
) {
    // A multiple of 64 trials uses up whole numbers of the stream.
    let batch = (8 * BATCH_BYTES / segments)
        .max(FEWEST_TRIALS)
        .next_multiple_of(64);
    for first in (0..draws).step_by(batch) {
        let trials = batch.min(draws - first);
        let mut coins: Vec<_> = (0..(trials * segments).div_ceil(64))
            .map(|_| random.tosses())
            .collect();
        coins.push(0);
        sums.par_iter_mut().zip(groups).for_each(|(sums, rows)| {
            postedit_work::checkpoint();
            let mut subsets = vec![[[0.0; LANES]; 256]; 4];
            for (stretch, rows) in rows.chunks(32).enumerate() {
                for (byte, table) in subsets.iter_mut().enumerate() {
                    for subset in 1..256_usize {
                        let row = rows.get(8 * byte + subset.trailing_zeros() as usize);
                        table[subset] =
                            add(table[subset & (subset - 1)], row.unwrap_or(&[0.0; LANES]));
                    }
                }
                for (trial, sum) in sums[first..first + trials].iter_mut().enumerate() {
                    let bit = trial * segments + 32 * stretch;
                    let pair = u128::from(coins[bit / 64 + 1]) << 64 | u128::from(coins[bit / 64]);
                    let heads = ((pair >> (bit % 64)) as u32).to_le_bytes();
                    let tables = heads.iter().zip(&subsets[..4]);
                    *sum = tables.fold(*sum, |sum, (&heads, table)| {
                        add(sum, &table[usize::from(heads)])
                    });
                }
            }
        });
    }
}

impl Draws {
    /// The 95% interval of the score whose statistics start at `column`. Only a bootstrap has one.
    pub fn interval(&self, metric: &Metric, column: usize) -> Option<Interval> {
        if self.plan.method != Method::Bootstrap {
            return None;
        }
        let mut scores: Vec<_> = self.scores(metric, column).flatten().collect();
        scores.sort_by(f64::total_cmp);
        // sacreBLEU's rule, which interpolates nothing.
        let tail = scores.len() / 40;
        Some(Interval {
            low: *scores.get(tail)?,
            high: scores[scores.len() - 1 - tail],
            mean: scores.iter().sum::<f64>() / scores.len() as f64,
        })
    }

    /// How likely chance alone is to part two systems as far, given where their statistics start.
    pub fn p_value(&self, metric: &Metric, one: usize, other: usize) -> Option<f64> {
        let totals = [one, other].map(|it| &self.totals[it..it + metric.width()]);
        let scores = [metric.score(totals[0])?, metric.score(totals[1])?];
        let observed = (scores[0] - scores[1]).abs();
        let rounding = TOLERANCE * scores[0].abs().max(scores[1].abs());
        if observed <= rounding {
            return Some(1.0);
        }
        let differences = match self.plan.method {
            Method::Bootstrap => self.centred_differences(metric, one, other),
            Method::Randomisation => self.shuffled_differences(metric, [one, other], totals),
        };
        let threshold = if self.plan.ignores_ties {
            observed
        } else {
            observed - rounding
        };
        let as_extreme = differences.iter().filter(|&&it| it > threshold).count();
        Some((as_extreme + 1) as f64 / (differences.len() + 1) as f64)
    }

    fn centred_differences(&self, metric: &Metric, one: usize, other: usize) -> Vec<f64> {
        let pairs = self.scores(metric, one).zip(self.scores(metric, other));
        let differences: Vec<_> = pairs.filter_map(|(a, b)| Some((a? - b?).abs())).collect();
        let mean = differences.iter().sum::<f64>() / differences.len() as f64;
        differences.into_iter().map(|it| it - mean).collect()
    }

    fn shuffled_differences(
        &self,
        metric: &Metric,
        columns: [usize; 2],
        totals: [&[f64]; 2],
    ) -> Vec<f64> {
        let width = metric.width();
        let [mut one, mut other] = [(); 2].map(|()| vec![0.0; width]);
        let difference = |draw| {
            self.read(draw, columns[0]..columns[0] + width, &mut one);
            self.read(draw, columns[1]..columns[1] + width, &mut other);
            for (index, (one, other)) in one.iter_mut().zip(&mut other).enumerate() {
                let moved = *one - *other;
                (*one, *other) = (totals[1][index] + moved, totals[0][index] - moved);
            }
            Some((metric.score(&one)? - metric.score(&other)?).abs())
        };
        (0..self.plan.draws).filter_map(difference).collect()
    }

    fn scores(&self, metric: &Metric, column: usize) -> impl Iterator<Item = Option<f64>> {
        let mut statistics = vec![0.0; metric.width()];
        (0..self.plan.draws).map(move |draw| {
            self.read(draw, column..column + metric.width(), &mut statistics);
            metric.score(&statistics)
        })
    }

    #[inline]
    fn read(&self, draw: usize, columns: Range<usize>, out: &mut [f64]) {
        for (value, column) in out.iter_mut().zip(columns) {
            *value = self.sums[column / LANES][draw][column % LANES];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::External;

    fn draws(method: Method, pairs: impl Iterator<Item = (f64, f64)>) -> Draws {
        let rows: Vec<_> = pairs
            .flat_map(|(one, other)| [one, 1.0, other, 1.0])
            .collect();
        Plan {
            method,
            draws: 20_000,
            seed: 7,
            ignores_ties: false,
        }
        .draw(&rows, 4)
    }

    fn mean() -> Metric {
        Metric::External(External::named("score"))
    }

    #[test]
    fn a_system_does_not_differ_from_its_copy() {
        for method in [Method::Bootstrap, Method::Randomisation] {
            let draws = draws(
                method,
                (0..70).map(|it| (f64::from(it) / 7.0, f64::from(it) / 7.0)),
            );
            assert_eq!(draws.p_value(&mean(), 0, 2), Some(1.0));
        }
    }

    /// Of the 2^n ways to swap the n segments that differ, two part the systems as far.
    #[test]
    fn randomisation_equals_the_sign_test() {
        for (differing, exact) in [(1, 1.0), (3, 0.25), (5, 0.0625)] {
            let pairs = (0..1003).map(|it| {
                (
                    0.1,
                    if it % 200 == 199 && it < 200 * differing {
                        0.8
                    } else {
                        0.1
                    },
                )
            });
            let p = draws(Method::Randomisation, pairs)
                .p_value(&mean(), 0, 2)
                .unwrap();
            assert!((p - exact).abs() < 0.01, "{p} is not {exact}");
        }
    }

    /// The mean of 400 tosses has a standard error of 0.025.
    #[test]
    fn the_interval_of_a_mean_is_the_normal_one() {
        let draws = draws(
            Method::Bootstrap,
            (0..400).map(|it| (f64::from(it % 2), 0.0)),
        );
        let Interval { low, high, .. } = draws.interval(&mean(), 0).unwrap();
        assert!(
            (low - 0.451).abs() < 0.004 && (high - 0.549).abs() < 0.004,
            "{low} to {high}"
        );
    }
}
