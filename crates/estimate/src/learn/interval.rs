//! 90% intervals from held-out errors, scaled by the error that is usual for such a case.
//!
//! This is conformal prediction with locally weighted residuals (Lei, G'Sell, Rinaldo, Tibshirani
//! and Wasserman 2018), on cross-validated errors in place of a single split.

use serde::{Deserialize, Serialize};

use super::ridge::{self, Row};
use super::scaling::Scaling;
use crate::features::mean;

pub(crate) const COVERAGE: f64 = 0.9;
const PENALTY: f32 = 50.0;
/// No case is taken to be surer than this share of the usual error.
const LEAST_SHARE: f32 = 0.3;

/// A held-out prediction.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Miss {
    pub predicted: f32,
    pub actual: f32,
    pub words: usize,
}

impl Miss {
    pub fn error(&self) -> f32 {
        (self.actual - self.predicted).abs()
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Interval {
    usual_error: f32,
    scaling: Scaling,
    weights: Vec<f32>,
    /// How many times its expected error a case's interval reaches to either side.
    factor: f32,
}

impl Interval {
    pub fn fit(misses: &[Miss]) -> Self {
        let usual_error = mean(misses.iter().map(Miss::error)).max(1e-4);
        let rows: Vec<_> = misses
            .iter()
            .map(|it| row(it.predicted, it.words))
            .collect();
        let scaling = Scaling::of(rows.iter().map(|it| &it[..]));
        let rows: Vec<_> = rows.iter().map(|it| scaling.apply(it)).collect();
        let excess: Vec<_> = misses.iter().map(|it| it.error() - usual_error).collect();
        let weights = ridge::fit(
            &rows,
            &excess,
            &Vec::from_iter(0..rows.len()),
            scaling.width(),
            PENALTY,
        );
        let unit = Self {
            usual_error,
            scaling,
            weights,
            factor: 1.0,
        };
        let score = |miss: &Miss| miss.error() / unit.reach(miss.predicted, miss.words);
        let mut scores: Vec<_> = misses.iter().map(score).collect();
        scores.sort_by(f32::total_cmp);
        // The rank that conformal prediction's guarantee needs, which is no interpolated quantile.
        let rank = ((scores.len() + 1) as f64 * COVERAGE).ceil() as usize;
        let factor = scores
            .get(rank - 1)
            .or(scores.last())
            .copied()
            .unwrap_or(1.0);
        Self { factor, ..unit }
    }

    /// How far the interval reaches to either side of a prediction.
    pub fn reach(&self, predicted: f32, words: usize) -> f32 {
        let excess = self
            .scaling
            .apply(&row(predicted, words))
            .dot(&self.weights);
        self.factor * (self.usual_error + excess).max(LEAST_SHARE * self.usual_error)
    }
}

fn row(predicted: f32, words: usize) -> [f32; 3] {
    [
        predicted,
        predicted.max(0.0).sqrt(),
        (words as f32 + 1.0).sqrt().recip(),
    ]
}
