//! The mean of a ridge regression and boosted trees, trusted as far as it held on unseen rows.

use serde::{Deserialize, Serialize};

use super::folds::Folds;
use super::ridge::{self, Row};
use super::scaling::Scaling;
use super::trees::Trees;
use crate::features::{Feature, mean};

/// Cross-validation chooses among these. A small study needs the larger ones.
const PENALTIES: [f32; 3] = [30.0, 300.0, 3000.0];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Learner {
    mean: f32,
    /// From 0, if the features predicted nothing, to 1.
    trust: f32,
    scaling: Scaling,
    weights: Vec<f32>,
    trees: Trees,
}

impl Learner {
    /// The fit, and for each row what one that had not seen its fold predicted.
    pub fn fit(
        features: &[Vec<Feature>],
        targets: &[f32],
        folds: &Folds,
        trees: u32,
    ) -> (Self, Vec<f32>) {
        let rows: Vec<_> = features.iter().map(|it| values(it)).collect();
        let scaling = Scaling::of(rows.iter().map(Vec::as_slice));
        let rows: Vec<_> = rows.iter().map(|it| scaling.apply(it)).collect();
        let (mean, means) = folds.cross_fit(
            |chosen| mean(chosen.iter().map(|&it| targets[it])),
            |mean, _| *mean,
        );
        let targets: Vec<_> = targets.iter().map(|it| it - mean).collect();

        let linear = PENALTIES.map(|penalty| {
            let fit =
                |chosen: &[usize]| ridge::fit(&rows, &targets, chosen, scaling.width(), penalty);
            folds.cross_fit(fit, |weights, at| rows[at].dot(weights))
        });
        let error = |predicted: &[f32]| predicted.dot(predicted) - 2.0 * predicted.dot(&targets);
        let best = linear
            .into_iter()
            .min_by(|a, b| error(&a.1).total_cmp(&error(&b.1)));
        let (weights, mut predicted) = best.unwrap_or_default();
        let (trees, by_trees) = folds.cross_fit(
            |chosen| Trees::fit(&rows, &targets, chosen, trees),
            |trees, at| {
                let mut effects = vec![0.0; scaling.width()];
                trees.add_effects(&rows[at], &mut effects) + effects.iter().sum::<f32>()
            },
        );
        predicted
            .iter_mut()
            .zip(by_trees)
            .for_each(|(it, other)| *it = f32::midpoint(*it, other));
        let trust =
            (predicted.dot(&targets) / predicted.dot(&predicted).max(1e-12)).clamp(0.0, 1.0);
        let held_out = predicted
            .iter()
            .zip(means)
            .map(|(it, mean)| mean + trust * it)
            .collect();
        (
            Self {
                mean,
                trust,
                scaling,
                weights,
                trees,
            },
            held_out,
        )
    }

    /// The number of features that it takes.
    pub fn width(&self) -> usize {
        self.scaling.width()
    }

    /// The prediction, and how far each feature moved it from that of a typical row.
    pub fn predict(&self, features: &[Feature]) -> (f32, Vec<Feature>) {
        let row = self.scaling.apply(&values(features));
        let mut effects: Vec<_> = row
            .iter()
            .zip(&self.weights)
            .map(|(it, weight)| it * weight)
            .collect();
        let base = self.trees.add_effects(&row, &mut effects);
        let factor = self.trust / 2.0;
        let prediction = self.mean + factor * (base + effects.iter().sum::<f32>());
        let effects = features
            .iter()
            .zip(effects)
            .map(|((topic, _), it)| (*topic, factor * it));
        (prediction, effects.collect())
    }
}

fn values(features: &[Feature]) -> Vec<f32> {
    features.iter().map(|(_, value)| *value).collect()
}
