//! What the wording itself predicts: a ridge regression on words, pairs of words and runs of letters.

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Description;
use super::table::{self, Table};
use super::tokens::{self, hash};
use crate::learn::folds::Folds;
use crate::learn::ridge::{self, Row, Sparse};

const PENALTY: f32 = 10.0;
/// A term that only one text has can say nothing about another.
const LEAST_TEXTS: u32 = 2;

/// For each term, the number of texts that had it and its weight.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Wording {
    texts: u32,
    #[serde(with = "table")]
    terms: Table<(u32, f32)>,
}

impl Wording {
    /// The regression, and for each text what one that had not seen its fold predicted.
    pub fn learn(texts: &[&Description], targets: &[f32], folds: &Folds) -> (Self, Vec<f32>) {
        let kinds: Vec<_> = texts.par_iter().map(|it| terms(it)).collect();
        let mut counts = Table::<u32>::default();
        for (term, _) in kinds.iter().flatten().flatten() {
            *counts.entry(*term).or_default() += 1;
        }
        let mut kept: Vec<_> = counts.iter().map(|(term, count)| (*count, *term)).collect();
        kept.retain(|(count, _)| *count >= LEAST_TEXTS);
        // The commonest terms then lie together in memory.
        kept.sort_unstable_by(|a, b| b.cmp(a));
        let columns: HashMap<_, _> = (0..)
            .zip(&kept)
            .map(|(at, (count, term))| (*term, (*count, at)))
            .collect();
        let total = texts.len() as u32;
        let row = |kinds: Kinds| Sparse(weigh(&kinds, total, |term| columns.get(&term).copied()));
        let rows: Vec<_> = kinds.into_par_iter().map(row).collect();
        let (weights, predicted) = folds.cross_fit(
            |chosen| ridge::fit(&rows, targets, chosen, kept.len(), PENALTY),
            |weights, at| rows[at].dot(weights),
        );
        let terms = kept
            .iter()
            .zip(weights)
            .map(|(&(count, term), weight)| (term, (count, (weight * 1e5).round() / 1e5)));
        (
            Self {
                texts: total,
                terms: terms.collect(),
            },
            predicted,
        )
    }

    pub fn predict(&self, text: &Description) -> f32 {
        let weighed = weigh(&terms(text), self.texts, |term| {
            self.terms.get(&term).copied()
        });
        weighed.iter().map(|(weight, value)| weight * value).sum()
    }
}

/// The source's words and letters, and the MT's: each term with how often it occurs.
type Kinds = [Vec<(u32, u32)>; 4];

fn terms(text: &Description) -> Kinds {
    let (source, mt) = (&text.source_tokens, &text.mt_tokens);
    [
        words(source, 0),
        letters(source, 1),
        words(mt, 2),
        letters(mt, 3),
    ]
    .map(|mut terms| {
        terms.sort_unstable();
        terms
            .chunk_by(u32::eq)
            .map(|run| (run[0], run.len() as u32))
            .collect()
    })
}

fn words(tokens: &[&str], kind: u32) -> Vec<u32> {
    let words = tokens.iter().map(|it| tokens::word(it));
    let words: Vec<_> = [0].into_iter().chain(words).chain([0]).collect();
    runs(&words, [1, 2], kind).collect()
}

fn letters(tokens: &[&str], kind: u32) -> Vec<u32> {
    let (mut terms, mut letters) = (Vec::new(), Vec::new());
    for token in tokens {
        letters.clear();
        letters.extend(
            [0].into_iter()
                .chain(token.chars().take(40).map(u32::from))
                .chain([0]),
        );
        terms.extend(runs(&letters, [3, 4], kind));
    }
    terms
}

fn runs(items: &[u32], lengths: [usize; 2], kind: u32) -> impl Iterator<Item = u32> {
    let runs = lengths.into_iter().flat_map(|it| items.windows(it));
    runs.map(move |run| hash(run.iter().copied().chain([kind])))
}

/// The known terms' tf-idf values, with each kind scaled to length 1.
fn weigh<T>(kinds: &Kinds, texts: u32, find: impl Fn(u32) -> Option<(u32, T)>) -> Vec<(T, f32)> {
    let mut weighed = Vec::new();
    for terms in kinds {
        let (start, mut squares) = (weighed.len(), 0.0);
        for &(term, times) in terms {
            let found = find(term);
            let having = found.as_ref().map_or(1, |(having, _)| *having);
            let rarity = 1.0 + ((texts as f32 + 1.0) / (having as f32 + 1.0)).ln();
            let value = if times == 1 {
                rarity
            } else {
                rarity * (1.0 + (times as f32).ln())
            };
            squares += value * value;
            weighed.extend(found.map(|(_, it)| (it, value)));
        }
        weighed[start..]
            .iter_mut()
            .for_each(|(_, value)| *value /= f32::sqrt(squares));
    }
    weighed
}
