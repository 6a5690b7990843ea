//! Sentence vectors as evidence. A span's vector is the weighted sum of its sentences' vectors, so
//! each sentence is encoded only once.

use std::ops::Range;

use super::corridor::Corridor;
use super::lengths::upper_median;
use super::side::Side;
use super::spans::{Endings, LONGEST, SpanTable};

/// What an encoder makes of each sentence of a document.
pub type Vectors = [Encoding];

/// What an encoder makes of a sentence. All its vectors have length 1.
#[derive(Debug, Clone)]
pub struct Encoding {
    pub(super) whole: Vec<f32>,
    /// In a byte a number, since a document has many.
    pub(super) pieces: Vec<Vec<i8>>,
}

impl Encoding {
    /// From the sentence's vector and those of its word pieces.
    pub fn new<'a>(whole: Vec<f32>, pieces: impl Iterator<Item = &'a [f32]>) -> Self {
        let narrow = |piece: &[f32]| {
            let scale = super::pieces::scale(piece.len());
            piece.iter().map(|it| (it * scale).round() as i8).collect()
        };
        Self {
            whole,
            pieces: pieces.map(narrow).collect(),
        }
    }
}

pub(super) struct Meaning {
    /// Without the mean of their side, which holds the language and the topic, and of length 1.
    vectors: [Vec<Vec<f32>>; 2],
    weights: [Vec<f32>; 2],
    /// The length of each span's vector, by the span's end.
    norms: [Vec<Endings>; 2],
}

/// The similarity of the two sides of any bead in a corridor.
pub(super) struct Similarity<'a> {
    meaning: &'a Meaning,
    /// Each source sentence's product with each span.
    products: SpanTable,
    /// The cosine of a usual translation, which differs from encoder to encoder.
    usual: f32,
}

impl Meaning {
    pub fn new(vectors: [&Vectors; 2], sides: &[Side; 2]) -> Self {
        let vectors = vectors.map(centred);
        let weights = sides.each_ref().map(|side| {
            (0..side.count())
                .map(|it| side.length(&(it..it + 1)).sqrt())
                .collect::<Vec<_>>()
        });
        let norms = [0, 1].map(|side| {
            let (vectors, weights) = (&vectors[side], &weights[side]);
            let ending_at = |end: usize| {
                let (mut norms, mut squared) = ([1.0; LONGEST], 0.0);
                for (norm, start) in norms.iter_mut().zip((0..end).rev()) {
                    let with = |it: usize| weights[it] * dot(&vectors[start], &vectors[it]);
                    squared += weights[start]
                        * (weights[start] + 2.0 * (start + 1..end).map(with).sum::<f32>());
                    *norm = f32::max(squared, 1e-6).sqrt();
                }
                norms
            };
            (0..=vectors.len()).map(ending_at).collect()
        });
        Self {
            vectors,
            weights,
            norms,
        }
    }

    /// The product of each source sentence with each span, whose vector is made of length 1.
    fn products(&self, corridor: &Corridor) -> SpanTable {
        let [source, target] = &self.vectors;
        SpanTable::new(corridor, |sentence, ends, table| {
            let first = ends.start.saturating_sub(LONGEST);
            let with = |it: usize| self.weights[1][it] * dot(&source[sentence], &target[it]);
            let products: Vec<_> = (first..ends.end - 1).map(with).collect();
            table.extend(ends.map(|end| {
                let (mut values, mut sum) = ([0.0; LONGEST], 0.0);
                for (shorter, start) in (first..end).rev().take(LONGEST).enumerate() {
                    sum += products[start - first];
                    values[shorter] = self.weights[0][sentence] * sum / self.norms[1][end][shorter];
                }
                values
            }));
        })
    }

    pub fn within(&self, corridor: &Corridor) -> Similarity<'_> {
        let products = self.products(corridor);
        let best = products.best_singles().into_iter().zip(&self.weights[0]);
        let usual = upper_median(best.map(|(product, weight)| product / weight).collect());
        Similarity {
            meaning: self,
            products,
            usual: usual.max(0.3),
        }
    }
}

impl Similarity<'_> {
    #[inline]
    pub fn score(&self, source: &Range<usize>, target: &Range<usize>) -> f32 {
        let cosine =
            self.products.sum(source, target) / self.meaning.norms[0][source.end][source.len() - 1];
        let (more, fewer) = (
            (source.len().max(target.len()) - 1) as f32,
            (source.len().min(target.len()) - 1) as f32,
        );
        // Half the usual cosine says nothing either way, and a larger bead says more.
        4.0 * (cosine / self.usual - 0.5) * (1.0 + 0.3 * more + 0.45 * fewer)
    }
}

fn centred(vectors: &Vectors) -> Vec<Vec<f32>> {
    let mut mean = vec![0.0; vectors.first().map_or(0, |it| it.whole.len())];
    // The mean of a few sentences is mostly those sentences, so it is drawn towards nothing.
    let share = 1.0 / (vectors.len() as f32 + 10.0);
    for vector in vectors {
        mean.iter_mut()
            .zip(&vector.whole)
            .for_each(|(sum, it)| *sum += it * share);
    }
    let centre = |vector: &Encoding| {
        let mut centred: Vec<_> = vector
            .whole
            .iter()
            .zip(&mean)
            .map(|(it, mean)| it - mean)
            .collect();
        let norm = dot(&centred, &centred).sqrt().max(1e-6);
        centred.iter_mut().for_each(|it| *it /= norm);
        centred
    };
    vectors.iter().map(centre).collect()
}

/// In eight running sums, which the compiler can keep in vector registers.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}
