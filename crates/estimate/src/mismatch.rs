//! The chance that a translation belongs to another sentence.
//!
//! Past work holds too few such faults to learn from, so they are made: each source is paired
//! with the translation of another, and a logistic curve on the cosine tells the two kinds apart.

use postedit_stats::mean;
use serde::{Deserialize, Serialize};

use crate::Meaning;
use crate::texts::Text;

/// The odds of a mismatch before the texts are seen.
const PRIOR_ODDS: f64 = 0.02;
/// Keeps the curve from becoming a step where the two kinds do not overlap.
const PENALTY: f64 = 1e-3;
const NEWTON_STEPS: usize = 30;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Mismatch {
    intercept: f64,
    slope: f64,
}

impl Mismatch {
    /// The curve, if the texts were encoded.
    pub fn fit(texts: &[&Text]) -> Option<Self> {
        let mut cases = Vec::new();
        // Texts are sorted, and their neighbours may differ in a single word.
        for (text, other) in texts.iter().zip(texts.iter().cycle().skip(texts.len() / 2)) {
            let (ours, theirs) = (
                text.description.meaning.as_ref()?,
                other.description.meaning.as_ref()?,
            );
            cases.push((f64::from(ours.cosine_with(ours)), 0.0));
            cases.push((f64::from(ours.cosine_with(theirs)), 1.0));
        }
        // Some encoders put all cosines between 0.7 and 0.9, so the penalty goes by their spread.
        let cosines = || cases.iter().map(|(cosine, _)| *cosine);
        let variance = mean(cosines().map(|cosine| cosine * cosine)) - mean(cosines()).powi(2);
        let penalty = PENALTY * cases.len() as f64 * variance + 1e-9;
        let mut curve = Self {
            intercept: 0.0,
            slope: 0.0,
        };
        for _ in 0..NEWTON_STEPS {
            let (mut gradient, mut h) = ([0.0, -penalty * curve.slope], [1e-9, 0.0, penalty]);
            for &(cosine, is_mismatch) in &cases {
                let chance = curve.at(cosine);
                let (error, weight) = (is_mismatch - chance, chance * (1.0 - chance));
                gradient = [gradient[0] + error, gradient[1] + error * cosine];
                h = [
                    h[0] + weight,
                    h[1] + weight * cosine,
                    h[2] + weight * cosine * cosine,
                ];
            }
            let determinant = h[0] * h[2] - h[1] * h[1];
            curve.intercept += (h[2] * gradient[0] - h[1] * gradient[1]) / determinant;
            curve.slope += (h[0] * gradient[1] - h[1] * gradient[0]) / determinant;
        }
        curve.intercept += PRIOR_ODDS.ln();
        (curve.slope < 0.0).then_some(curve)
    }

    /// What the chance adds to an estimate of HTER, since a mismatch has to be rewritten whole.
    pub fn effect(&self, meaning: &Meaning, hter: f32) -> f32 {
        self.at(meaning.cosine_with(meaning).into()) as f32 * (1.0 - hter)
    }

    fn at(&self, cosine: f64) -> f64 {
        (1.0 + (-self.intercept - self.slope * cosine).exp()).recip()
    }
}
