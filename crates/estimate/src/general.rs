//! The part of a model that knows no words, and so serves any pair of languages.

use serde::{Deserialize, Serialize};

use crate::Description;
use crate::accuracy::HterAccuracy;
use crate::features::mean;
use crate::learn::folds::Folds;
use crate::learn::interval::Interval;
use crate::learn::learner::Learner;
use crate::mismatch::Mismatch;
use crate::reasons::Explained;
use crate::texts::{self, Text};

/// Few enough to keep the built-in models small, and too few to learn one pair's quirks.
const TREES: u32 = 80;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct General {
    pub takes_meaning: bool,
    learner: Learner,
    mismatch: Option<Mismatch>,
    pub interval: Interval,
}

impl General {
    /// Fits the texts of each pair of languages, and judges each pair by a fit to the others.
    pub fn fit(pairs: &[Vec<&Text>], seed: u64) -> (Self, Vec<HterAccuracy>) {
        let texts = pairs.concat();
        let takes_meaning = texts.iter().all(|it| it.description.meaning.is_some());
        let features: Vec<_> = texts
            .iter()
            .map(|it| it.description.portable_features(takes_meaning))
            .collect();
        // One pair's level comes from its engine and its editors, and says nothing of another's.
        let level = |texts: &[&Text]| mean(texts.iter().map(|it| it.mean_hter()));
        let (overall, mut targets, mut groups) = (level(&texts), Vec::new(), Vec::new());
        for (number, pair) in pairs.iter().enumerate() {
            let shift = overall - level(pair);
            targets.extend(pair.iter().map(|it| it.mean_hter() + shift));
            groups.resize(targets.len(), number);
        }
        let (folds, held_out) = match pairs.len() {
            1 => texts::folds(&texts, seed),
            _ => (Folds::new(&groups, seed), "language pairs"),
        };
        let (learner, mut predicted) = Learner::fit(&features, &targets, &folds, TREES);
        let mismatch = Mismatch::fit(&texts);
        for (hter, text) in predicted.iter_mut().zip(&texts) {
            *hter = Explained::settled(*hter, text.description, mismatch.as_ref());
        }
        let interval = Interval::fit(&texts::hter_misses(&texts, &predicted));
        let mut rest = &predicted[..];
        let accuracy = pairs.iter().map(|pair| {
            let misses = texts::hter_misses(pair, rest);
            rest = &rest[pair.len()..];
            HterAccuracy::new(&misses, &interval, held_out, None)
        });
        let accuracy = accuracy.collect();
        (
            Self {
                takes_meaning,
                learner,
                mismatch,
                interval,
            },
            accuracy,
        )
    }

    /// Whether it was fitted on the features that this text has.
    pub fn suits(&self, text: &Description) -> bool {
        self.learner.width() == text.portable_features(self.takes_meaning).len()
    }

    /// The learner's estimate, which may lie outside 0 to 1.
    pub fn raw_estimate(&self, text: &Description) -> Explained {
        let (hter, effects) = self
            .learner
            .predict(&text.portable_features(self.takes_meaning));
        Explained { hter, effects }
    }

    pub fn estimate(&self, text: &Description) -> Explained {
        self.raw_estimate(text).settle(text, self.mismatch.as_ref())
    }
}
