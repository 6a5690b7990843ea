//! Long sentences have long translations (Gale and Church 1993).
//!
//! The spread of a translation's length grows with the square root of the length, so lengths are
//! compared as square roots. The ratio and the spread are learned, and the tails are Student's.

use std::ops::Range;

use super::Bead;
use super::corridor::Node;
use super::side::Side;
use super::spans::{Endings, LONGEST};

/// The spread of the difference between the two roots, until the text has shown its own.
const USUAL_SPREAD: f32 = 0.6;

pub(super) struct Lengths<'a> {
    sides: &'a [Side; 2],
    /// Target length over source length.
    pub ratio: f32,
    spread: f32,
    /// For each side and each span by its end, the root of its length on a common scale.
    roots: [Vec<Endings>; 2],
    /// Half of the log density of those roots among unrelated spans.
    by_chance: [Vec<Endings>; 2],
    /// The log density of a translation of exactly the expected length.
    peak: f32,
}

impl<'a> Lengths<'a> {
    /// Takes the ratio from the stretches between anchors, where a missing passage cannot bend it.
    pub fn guess(sides: &'a [Side; 2], anchors: &[Node]) -> Self {
        let ratio = |from: Node, to: Node| {
            (sides[1].length(&(from.1..to.1)) + 1.0) / (sides[0].length(&(from.0..to.0)) + 1.0)
        };
        let mut ratios = Vec::new();
        let mut from = (0, 0);
        for &to in anchors {
            if to.0 >= from.0 + 10 {
                ratios.push(ratio(from, to));
                from = to;
            }
        }
        let whole = ratio((0, 0), (sides[0].count(), sides[1].count()));
        let ratio = if ratios.len() >= 3 {
            upper_median(ratios)
        } else {
            whole
        };
        // Lengths are in Latin letters, so a ratio far from 1 means that a part is missing.
        Self {
            sides,
            ratio: ratio.clamp(0.6, 1.7),
            spread: USUAL_SPREAD,
            roots: Default::default(),
            by_chance: Default::default(),
            peak: 0.0,
        }
    }

    pub fn learn(&mut self, beads: &[Bead]) {
        let [source, target] = self.sides;
        let lengths = beads
            .iter()
            .map(|it| (source.length(&it.source), target.length(&it.target)));
        let (own, other) = (lengths.clone()).fold((200.0, 200.0 * self.ratio), |sum, it| {
            (sum.0 + it.0, sum.1 + it.1)
        });
        self.ratio = other / own;
        let scales = [self.ratio.sqrt(), self.ratio.sqrt().recip()];
        let errors =
            lengths.map(|it| ((it.0 * scales[0]).sqrt() - (it.1 * scales[1]).sqrt()).abs());
        // The scale of Student's t is about 1.1 mean errors. The usual one counts as ten beads.
        let weight = 10.0;
        self.spread =
            (errors.sum::<f32>() * 1.1 + weight * USUAL_SPREAD) / (beads.len() as f32 + weight);
        self.spread = self.spread.max(0.25);
        self.peak = -self.spread.ln();
        for (index, side) in self.sides.iter().enumerate() {
            let root = |end: usize, size: usize| {
                (side.length(&(end.saturating_sub(size)..end)) * scales[index]).sqrt()
            };
            let count = side.count() as f32;
            let mean = side.total_length() * scales[index] / count.max(1.0);
            let mean_root =
                (1..=side.count()).map(|end| root(end, 1)).sum::<f32>() / count.max(1.0);
            // A few sentences say little about the variance, so it is drawn towards a usual one.
            let variance = ((mean - mean_root * mean_root) * count + 9.0 * 5.0) / (count + 5.0);
            let variance = variance.max(1.0);
            let chance = |roots: &Endings| -> Endings {
                std::array::from_fn(|shorter| {
                    let centre = (mean * (shorter + 1) as f32 - variance).max(1.0).sqrt();
                    let squared = (roots[shorter] - centre).powi(2) / variance;
                    0.5 * (student(squared, 8.0) - 0.5 * variance.ln())
                })
            };
            let roots = (0..=side.count())
                .map(|end| std::array::from_fn::<_, LONGEST, _>(|it| root(end, it + 1)));
            self.roots[index] = roots.collect();
            self.by_chance[index] = self.roots[index].iter().map(chance).collect();
        }
    }

    #[inline]
    pub fn score(&self, source: &Range<usize>, target: &Range<usize>) -> f32 {
        let at = |table: &[Vec<Endings>; 2]| {
            [
                table[0][source.end][source.len() - 1],
                table[1][target.end][target.len() - 1],
            ]
        };
        let (roots, by_chance) = (at(&self.roots), at(&self.by_chance));
        let error = (roots[0] - roots[1]) / self.spread;
        student(error * error, 5.0) + self.peak - by_chance[0] - by_chance[1]
    }
}

/// The log density of Student's t at the root of `squared`, less its constant.
#[inline]
fn student(squared: f32, freedom: f32) -> f32 {
    -0.5 * (freedom + 1.0) * (1.0 + squared / freedom).ln()
}

/// Of two middle values the higher one, which the aligner's thresholds go with.
pub(super) fn upper_median(mut values: Vec<f32>) -> f32 {
    values.sort_unstable_by(f32::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or_default()
}
