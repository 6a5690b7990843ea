//! What the property tests share: a fixed seed, and texts that make the search work hard.

use proptest::collection::vec;
use proptest::prelude::*;

use crate::vocabulary::Symbol;

/// The same cases on every run, and no files left behind.
pub fn seeded(cases: u32) -> ProptestConfig {
    postedit_testkit::seeded(2006, cases)
}

/// A hypothesis and a reference of up to `max_words` words, numbered as a vocabulary would.
///
/// The hypothesis is the reference with runs of words moved, dropped, added and replaced. Some runs
/// are longer than the beam is wide, and some vocabularies are tiny, so that ties abound.
pub fn related_pair(max_words: usize) -> impl Strategy<Value = (Vec<Symbol>, Vec<Symbol>)> {
    let vocabulary = prop_oneof![2..6u32, 6..60u32, Just(1000)];
    let texts = (vocabulary, 0..=max_words).prop_flat_map(|(vocabulary, length)| {
        let highest = vocabulary.min(length as Symbol);
        let run = prop_oneof![3 => vec(0..=highest, 1..5), 1 => vec(0..=highest, 5..45)];
        let edit = (0..4u8, any::<usize>(), any::<usize>(), run);
        (vec(1..=highest.max(1), length), vec(edit, 0..12))
    });
    texts.prop_map(|(reference, edits)| {
        let mut hypothesis = reference.clone();
        for (kind, from, to, run) in edits {
            let start = from % (hypothesis.len() + 1);
            let range = start..hypothesis.len().min(start + run.len());
            match kind {
                0 => drop(hypothesis.drain(range)),
                1 => drop(hypothesis.splice(start..start, run)),
                2 => drop(hypothesis.splice(range, run)),
                _ => {
                    let block: Vec<_> = hypothesis.drain(range).collect();
                    let gap = to % (hypothesis.len() + 1);
                    hypothesis.splice(gap..gap, block);
                }
            }
        }
        (hypothesis, reference)
    })
}

/// A line with a word for each symbol. Many words begin or end alike.
pub fn spelt(symbols: &[Symbol]) -> String {
    let words: Vec<_> = symbols.iter().map(|it| format!("é{it}ü")).collect();
    words.join(" ")
}

/// The last column of the textbook table.
pub fn plain_column(text: &[Symbol], pattern: &[Symbol]) -> Vec<usize> {
    text.iter()
        .fold((0..=pattern.len()).collect(), |left, symbol| {
            let mut column = vec![left[0] + 1];
            for (row, other) in pattern.iter().enumerate() {
                let diagonal = left[row] + usize::from(symbol != other);
                column.push(diagonal.min(left[row + 1] + 1).min(column[row] + 1));
            }
            column
        })
}
