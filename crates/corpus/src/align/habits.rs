//! A translator's habits: how often sentences are split, joined or left out, and which marks stay.

use std::ops::Range;

use super::side::{Closing, Marks, Opening, Side};
use super::{Bead, SHAPES};

/// The most classes that a mark has.
const CLASSES: usize = 7;

/// How often a translation keeps the opening, the closing and the block, beyond chance.
const USUALLY_KEPT: [f32; 3] = [0.5, 0.6, 0.9];

/// The scores of starting a run of lone sentences, of going on with it, and of changing sides.
const SKIP_SCORES: [f64; 3] = [-6.0, -1.5, -3.0];

/// The same where runs are few and long.
const PASSAGE_SCORES: [f64; 3] = [-10.0, -0.1, -10.0];

pub(super) struct Habits<'a> {
    sides: &'a [Side; 2],
    shapes: [f32; SHAPES.len()],
    /// For openings, closings and blocks, the log of how much likelier than by chance each pair is.
    agreement: [[[f32; CLASSES]; CLASSES]; 3],
    /// For each side, the running sum of the log odds that a sentence shares its bead with the next.
    joins: [Vec<f64>; 2],
    /// For each side, the log odds that each sentence has no counterpart.
    lone: [Vec<f64>; 2],
    /// The side that is taken to have passages which the other lacks.
    fuller: Option<usize>,
}

impl<'a> Habits<'a> {
    /// The usual habits, drawn towards those of `beads`.
    pub fn learn(sides: &'a [Side; 2], beads: &[Bead], fuller: Option<usize>) -> Self {
        let pairs: Vec<_> = beads.iter().filter(|it| it.is_pair()).collect();
        let joins = sides.each_ref().map(|side| {
            let mut sums = vec![0.0];
            for (index, pair) in side.marks.windows(2).enumerate() {
                sums.push(sums[index] + f64::from(join_odds(pair[0], pair[1])));
            }
            sums
        });
        // Captions and stray lines are short, and have no full stop.
        let lone = sides.each_ref().map(|side| {
            let odds = |(index, marks): (usize, &Marks)| {
                let unfinished = f32::from(marks.closing == Closing::Nothing);
                let shortness = (40.0 / side.length(&(index..index + 1))).ln();
                f64::from(1.5 * unfinished + 0.5 * shortness.clamp(0.0, 3.0))
            };
            side.marks.iter().enumerate().map(odds).collect()
        });
        Self {
            sides,
            shapes: shapes(&pairs),
            agreement: [0, 1, 2].map(|mark| agreement(sides, &pairs, mark)),
            joins,
            lone,
            fuller,
        }
    }

    #[inline]
    pub fn score(&self, shape: usize, source: &Range<usize>, target: &Range<usize>) -> f32 {
        let joins = |side: usize, span: &Range<usize>| {
            (self.joins[side][span.end - 1] - self.joins[side][span.start]) as f32
        };
        let (own, other) = (
            classes(&self.sides[0], source),
            classes(&self.sides[1], target),
        );
        let agreement = [0, 1, 2].map(|mark| self.agreement[mark][own[mark]][other[mark]]);
        self.shapes[shape] + joins(0, source) + joins(1, target) + agreement.iter().sum::<f32>()
    }

    /// The score of leaving a sentence alone, after a pair and after a skip on either side.
    #[inline]
    pub fn skip(&self, side: usize, sentence: usize) -> [f64; 3] {
        let [start, go_on, switch] = match self.fuller == Some(side) {
            true => PASSAGE_SCORES,
            false => SKIP_SCORES,
        };
        let odds = self.lone[side][sentence];
        let after = if side == 0 {
            [start, go_on, switch]
        } else {
            [start, switch, go_on]
        };
        after.map(|cost| (cost + odds).min(-0.1))
    }
}

/// How a span opens, how it closes, and which block it ends.
#[inline]
fn classes(side: &Side, span: &Range<usize>) -> [usize; 3] {
    let (first, last) = (side.marks[span.start], side.marks[span.end - 1]);
    [
        first.opening as usize,
        last.closing as usize,
        last.block.into(),
    ]
}

/// The log odds, against those after a full stop, that a sentence shares its bead with the next.
fn join_odds(sentence: Marks, next: Marks) -> f32 {
    let closing = match sentence.closing {
        _ if sentence.block > 0 => -2.5,
        Closing::Pause => 1.0,
        Closing::Colon => 0.7,
        _ => 0.0,
    };
    closing
        + match next.opening {
            Opening::Small => 1.0,
            Opening::Quote => -0.5,
            _ => 0.0,
        }
}

/// The log probability of each shape.
fn shapes(pairs: &[&Bead]) -> [f32; SHAPES.len()] {
    // Each further sentence makes a bead nine times rarer. The usual shares count as 60 beads.
    let usual = SHAPES.map(|(down, across)| {
        (-2.2 * (down + across - 2) as f32 + 0.5 * (down.min(across) - 1) as f32).exp()
    });
    let (weight, sum) = (60.0, usual.iter().sum::<f32>());
    std::array::from_fn(|shape| {
        let has_shape = |it: &&&Bead| (it.source.len(), it.target.len()) == SHAPES[shape];
        let seen = pairs.iter().filter(has_shape).count() as f32;
        ((seen + weight * usual[shape] / sum) / (pairs.len() as f32 + weight)).ln()
    })
}

fn agreement(sides: &[Side; 2], pairs: &[&Bead], mark: usize) -> [[f32; CLASSES]; CLASSES] {
    let [own, other] = sides.each_ref().map(|side| {
        let mut shares = [0.5 / (side.count() as f32 + 3.5); CLASSES];
        for index in 0..side.count() {
            shares[classes(side, &(index..index + 1))[mark]] += 1.0 / (side.count() as f32 + 3.5);
        }
        shares
    });
    let mut seen = [[0.0; CLASSES]; CLASSES];
    for bead in pairs {
        seen[classes(&sides[0], &bead.source)[mark]][classes(&sides[1], &bead.target)[mark]] += 1.0;
    }
    // A class can be kept only as often as both sides have it. The rest pair up by chance.
    let kept: [f32; CLASSES] =
        std::array::from_fn(|it| USUALLY_KEPT[mark] * own[it].min(other[it]));
    let rest = 1.0 - kept.iter().sum::<f32>();
    let weight = 100.0;
    std::array::from_fn(|a| {
        std::array::from_fn(|b| {
            let usual = (own[a] - kept[a]) * (other[b] - kept[b]) / rest
                + if a == b { kept[a] } else { 0.0 };
            let share = (seen[a][b] + weight * usual) / (pairs.len() as f32 + weight);
            (share / (own[a] * other[b])).ln().clamp(-4.0, 4.0)
        })
    })
}
