//! How well a source and its translation match in a multilingual encoder's vectors.
//!
//! Each token is matched with the most similar one on the other side, as in BERTScore (Zhang,
//! Kishore, Wu, Weinberger and Artzi 2020), at the encoder's middle layer and at its last.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Feature, Topic, mean, share};
use crate::learn::folds::Folds;
use crate::learn::ridge::{self, Row};
use crate::learn::scaling::Scaling;

/// The penalty on each of the direction's numbers, which are scaled to a variance of 1.
const PENALTY: f32 = 8000.0;

/// What an encoder made of one text. Every vector has length 1.
#[derive(Debug, Clone)]
pub struct Encoding<'a> {
    /// The whole text.
    pub sentence: &'a [f32],
    /// Each token, at the middle layer.
    pub tokens: Vec<&'a [f32]>,
}

/// The comparison of a source's encoding with its translation's.
#[derive(Debug, Clone)]
pub struct Meaning {
    pub(super) features: Vec<Feature>,
    /// What each side is about, and what the translation's badly matched tokens are about.
    direction: Vec<f32>,
    sentences: [Vec<f32>; 2],
}

impl Meaning {
    /// `cosines` are those of the middle and of the last layer, with a row for each source token.
    pub fn new(source: &Encoding, mt: &Encoding, cosines: [&[f32]; 2]) -> Self {
        let (rows, columns) = (source.tokens.len(), mt.tokens.len());
        let [middle, last] = cosines.map(|it| Matches::new(it, rows, columns));
        let width = source
            .tokens
            .iter()
            .chain(&mt.tokens)
            .next()
            .map_or(0, |it| it.len());
        let mut parts = [(); 4].map(|()| vec![0.0; width]);
        for token in &source.tokens {
            token.add_to(&mut parts[0], share(1, rows));
        }
        for (token, &(partner, cosine)) in mt.tokens.iter().zip(&middle.of_mt) {
            token.add_to(&mut parts[1], share(1, columns));
            token.add_to(&mut parts[2], (1.0 - cosine) * share(1, columns));
            let partner = source.tokens.get(partner).unwrap_or(token);
            for ((sum, ours), theirs) in parts[3].iter_mut().zip(*token).zip(*partner) {
                *sum += (ours - theirs).abs() * share(1, columns);
            }
        }
        let lengths = (parts[0].dot(&parts[0]) * parts[1].dot(&parts[1])).sqrt();
        let mut features = vec![
            (Topic::Meaning, source.sentence.dot(mt.sentence)),
            (Topic::Meaning, parts[0].dot(&parts[1]) / lengths.max(1e-6)),
            (
                Topic::LengthRatio,
                (columns as f32).ln_1p() - (rows as f32).ln_1p(),
            ),
        ];
        middle.add_features(&mut features);
        last.add_features(&mut features);
        let sentences = [source.sentence.to_vec(), mt.sentence.to_vec()];
        Self {
            features,
            direction: parts.concat(),
            sentences,
        }
    }

    /// The cosine of this source and `other`'s translation.
    pub(crate) fn cosine_with(&self, other: &Self) -> f32 {
        self.sentences[0].dot(&other.sentences[1])
    }
}

/// For each token, its best partner on the other side and their cosine.
struct Matches {
    of_source: Vec<(usize, f32)>,
    of_mt: Vec<(usize, f32)>,
    mean_cosine: f32,
}

impl Matches {
    fn new(cosines: &[f32], rows: usize, columns: usize) -> Self {
        let (mut of_source, mut of_mt) = (vec![(0, 0.0); rows], vec![(0, 0.0); columns]);
        for (row, cosines) in cosines.chunks(columns.max(1)).enumerate() {
            for (column, &cosine) in cosines.iter().enumerate() {
                for (best, partner) in [(&mut of_source[row], column), (&mut of_mt[column], row)] {
                    if cosine > best.1 {
                        *best = (partner, cosine);
                    }
                }
            }
        }
        Self {
            of_source,
            of_mt,
            mean_cosine: mean(cosines.iter().copied()),
        }
    }

    fn add_features(&self, features: &mut Vec<Feature>) {
        for (ours, theirs) in [
            (&self.of_source, &self.of_mt),
            (&self.of_mt, &self.of_source),
        ] {
            let mut best: Vec<_> = ours.iter().map(|(_, cosine)| *cosine).collect();
            best.sort_by(f32::total_cmp);
            let worst = |count: usize| mean(best.iter().copied().take(count));
            let average = worst(best.len());
            let is_mutual = |(at, (partner, _)): (usize, &(usize, f32))| {
                f32::from(theirs.get(*partner).is_some_and(|(back, _)| *back == at))
            };
            let values = [
                average,
                worst(1),
                worst(best.len().div_ceil(4)),
                mean(best.iter().map(|it| (it - average).powi(2))).sqrt(),
                average - self.mean_cosine,
                mean(ours.iter().enumerate().map(is_mutual)),
            ];
            features.extend(values.map(|it| (Topic::Meaning, it)));
        }
        let (rows, columns) = (self.of_source.len(), self.of_mt.len());
        let partners = || self.of_mt.iter().map(|(partner, _)| *partner);
        let steps = || partners().zip(partners().skip(1));
        let values = [
            mean(
                partners()
                    .enumerate()
                    .map(|(at, it)| (share(it, rows) - share(at, columns)).abs()),
            ),
            mean(steps().map(|(last, next)| (next < last).into())),
            mean(steps().map(|(last, next)| (next == last + 1).into())),
        ];
        features.extend(values.map(|it| (Topic::WordOrder, it)));
    }
}

/// What the vectors themselves predict, by a ridge regression.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Directions {
    scaling: Scaling,
    weights: Vec<f32>,
}

impl Directions {
    /// The regression, and for each text what one that had not seen its fold predicted.
    pub fn learn(meanings: &[&Meaning], targets: &[f32], folds: &Folds) -> (Self, Vec<f32>) {
        let scaling = Scaling::of(meanings.iter().map(|it| &it.direction[..]));
        let rows: Vec<_> = meanings
            .par_iter()
            .map(|it| scaling.apply(&it.direction))
            .collect();
        let (weights, predicted) = folds.cross_fit(
            |chosen| ridge::fit(&rows, targets, chosen, scaling.width(), PENALTY),
            |weights, at| rows[at].dot(weights),
        );
        (Self { scaling, weights }, predicted)
    }

    pub fn predict(&self, meaning: &Meaning) -> f32 {
        self.scaling.apply(&meaning.direction).dot(&self.weights)
    }
}
