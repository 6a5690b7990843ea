//! Counts the n-grams that hypotheses share with their references.
//!
//! An n-gram is an (n − 1)-gram and one more symbol, so each order's ids follow from the last's by
//! one look-up in a table with a row for each id. Nothing is hashed or compared, and the references
//! are dealt with once for all hypotheses.

use foldhash::HashMap;

use crate::vocabulary::{Symbol, UNKNOWN};

/// Beyond this many cells, as for a segment of several pages, the table gives way to a hash map.
const MAX_CELLS: usize = 1 << 20;

/// A counter, with buffers that outlive a segment.
#[derive(Debug, Default)]
pub(crate) struct Ngrams {
    /// For each text, the id of the n-gram at each position.
    ids: Vec<Vec<Symbol>>,
    /// By id and symbol. All are `UNKNOWN` between orders.
    table: Vec<Symbol>,
    filled: Vec<usize>,
    /// By id: its most occurrences in any one reference, and those in the text at hand.
    allowed: Vec<i32>,
    seen: Vec<i32>,
}

impl Ngrams {
    /// Reports each hypothesis's matches, as `(hypothesis, order - 1, matches)`.
    ///
    /// `texts` holds first the references, then the hypotheses. An n-gram matches at most as often
    /// as it occurs in one reference.
    pub fn count(
        &mut self,
        texts: &[Vec<Symbol>],
        references: usize,
        orders: usize,
        mut report: impl FnMut(usize, usize, usize),
    ) {
        let positions: usize = texts[..references].iter().map(Vec::len).sum();
        let highest = texts[..references]
            .iter()
            .map(|it| it.iter().fold(0, |a, &b| b.max(a)));
        let symbols = highest.max().unwrap_or(0) as usize + 1;
        self.ids
            .resize_with(texts.len().max(self.ids.len()), Vec::new);
        for (ids, text) in self.ids.iter_mut().zip(texts) {
            text.clone_into(ids);
        }
        for order in 0..orders {
            if order > 0 && (positions + 1) * symbols <= MAX_CELLS {
                self.lengthen(texts, references, order, symbols, positions);
            } else if order > 0 {
                self.lengthen_by_hashing(texts, references, order);
            }
            let ids = if order == 0 { symbols } else { positions + 1 };
            let (references, hypotheses) = self.ids[..texts.len()].split_at(references);
            tally(&references[0], ids, &mut self.allowed);
            for reference in &references[1..] {
                tally(reference, ids, &mut self.seen);
                let both = self.allowed.iter_mut().zip(&self.seen);
                both.for_each(|(allowed, &seen)| *allowed = seen.max(*allowed));
            }
            for (index, hypothesis) in hypotheses.iter().enumerate() {
                tally(hypothesis, ids, &mut self.seen);
                let clipped = self.seen.iter().zip(&self.allowed).map(|(a, b)| *a.min(b));
                report(index, order, clipped.fold(0, i32::wrapping_add) as usize);
            }
        }
    }

    /// Turns the ids of n-grams of `length` symbols into those of n-grams one longer.
    fn lengthen(
        &mut self,
        texts: &[Vec<Symbol>],
        references: usize,
        length: usize,
        symbols: usize,
        positions: usize,
    ) {
        let cells = (positions + 1) * symbols;
        self.table.resize(cells.max(self.table.len()), UNKNOWN);
        self.filled.resize(positions, 0);
        let table = &mut self.table[..];
        let mut next = 0;
        for (index, (ids, text)) in self.ids.iter_mut().zip(texts).enumerate() {
            ids.pop();
            let steps = ids.iter_mut().zip(text.get(length..).unwrap_or_default());
            if index < references {
                for ((id, &symbol), filled) in steps.zip(&mut self.filled[next..]) {
                    next += 1;
                    *filled = *id as usize * symbols + symbol as usize;
                    // New or not is a toss-up, so this is written to need no branch.
                    let known = table[*filled];
                    *id = std::hint::select_unpredictable(known == UNKNOWN, next as Symbol, known);
                    table[*filled] = *id;
                }
            } else {
                steps.for_each(|(id, &symbol)| {
                    *id = table[*id as usize * symbols + symbol as usize]
                });
            }
        }
        self.filled[..next]
            .iter()
            .for_each(|&cell| table[cell] = UNKNOWN);
    }

    fn lengthen_by_hashing(&mut self, texts: &[Vec<Symbol>], references: usize, length: usize) {
        let mut known = HashMap::default();
        for (index, (ids, text)) in self.ids.iter_mut().zip(texts).enumerate() {
            ids.pop();
            for (id, &symbol) in ids.iter_mut().zip(text.iter().skip(length)) {
                let next = known.len() as Symbol + 1;
                *id = match index < references {
                    true => *known.entry((*id, symbol)).or_insert(next),
                    false => *known.get(&(*id, symbol)).unwrap_or(&UNKNOWN),
                };
            }
        }
    }
}

/// Replaces `counts` with how often each of `ids` ids occurs in `text`.
#[inline]
fn tally(text: &[Symbol], ids: usize, counts: &mut Vec<i32>) {
    counts.clear();
    counts.resize(ids, 0);
    let counts = &mut counts[..];
    text.iter()
        .for_each(|&id| counts[id as usize] = counts[id as usize].wrapping_add(1));
}

/// The number of n-grams of `order + 1` symbols in a text.
pub(crate) fn total(text: &[Symbol], order: usize) -> f64 {
    text.len().saturating_sub(order) as f64
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{related_pair, seeded};

    fn check(ngrams: &mut Ngrams, texts: &[Vec<Symbol>], references: usize) {
        let count = |text: &[Symbol], gram: &[Symbol]| {
            text.windows(gram.len()).filter(|it| *it == gram).count()
        };
        let mut reports = 0;
        ngrams.count(texts, references, 4, |hypothesis, order, matches| {
            let text = &texts[references + hypothesis];
            let distinct: std::collections::BTreeSet<_> = text.windows(order + 1).collect();
            let clipped = distinct.iter().map(|gram| {
                let allowed = texts[..references].iter().map(|it| count(it, gram)).max();
                count(text, gram).min(allowed.unwrap())
            });
            assert_eq!(matches, clipped.sum());
            reports += 1;
        });
        assert_eq!(reports, 4 * (texts.len() - references));
    }

    #[test]
    fn a_text_too_long_for_the_table_is_counted_alike() {
        let reference: Vec<Symbol> = (0..1500).map(|it| 1 + it % 900).collect();
        let hypothesis = (0..1400).map(|it| (it + it / 7) % 900).collect();
        check(&mut Ngrams::default(), &[reference, hypothesis], 1);
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn matches_are_clipped_by_the_most_generous_reference(pairs in [related_pair(30), related_pair(30)]) {
            let [(first, one), (second, other)] = pairs;
            let highest = one.iter().chain(&other).copied().max().unwrap_or(0);
            let known = |text: Vec<Symbol>| text.into_iter().map(|it| it.min(highest)).collect();
            let texts = [one, other, known(first), known(second)];
            let mut ngrams = Ngrams::default();
            check(&mut ngrams, &texts, 2);
            check(&mut ngrams, &texts, 2);
        }
    }
}
