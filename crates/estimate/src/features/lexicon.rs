//! Which words translate which: Model 1 of Brown, Della Pietra, Della Pietra and Mercer (1993).

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::table::{self, Table};
use super::tokens::hash;
use super::{Feature, Topic, mean};

const ROUNDS: usize = 4;
/// Added to each word's count, so that a word seen once explains little.
const DOUBT: f32 = 0.5;
/// A translation less likely than this is not kept, and counts as unsupported.
const LEAST_CHANCE: f32 = 0.02;
/// Longer texts cost the square of their length, and teach little.
const MAX_TOKENS: usize = 100;
/// Stands for no word, which is what words such as articles may translate.
const NOTHING: u32 = 0;

/// For a source and a target stem, the chance of the target given the source, and the reverse.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Lexicon(#[serde(with = "table")] Table<[f32; 2]>);

impl Lexicon {
    pub fn learn<'a>(pairs: impl Iterator<Item = (&'a [u32], &'a [u32])>) -> Self {
        // Each pair of stems gets a number, and each pair of texts a grid of those numbers.
        let mut links = Numbers::default();
        let (mut stems, mut ends) = (Numbers::default(), Vec::new());
        let mut grids = Vec::new();
        for (source, target) in pairs.filter(|(a, b)| a.len().max(b.len()) <= MAX_TOKENS) {
            let mut grid = Vec::with_capacity((source.len() + 1) * (target.len() + 1));
            for from in with_nothing(source) {
                for to in with_nothing(target) {
                    let link = links.of(hash([from, to]));
                    if link as usize == ends.len() {
                        ends.push([stems.of(from), stems.of(to)]);
                    }
                    grid.push(link);
                }
            }
            grids.push((grid, target.len() + 1));
        }
        let mut chances = vec![[1.0_f32; 2]; ends.len()];
        for _ in 0..ROUNDS {
            let mut counts = vec![[0.0; 2]; ends.len()];
            for (grid, width) in &grids {
                count(grid, *width, &chances, &mut counts);
            }
            let mut totals = vec![[DOUBT; 2]; stems.0.len()];
            for (count, ends) in counts.iter().zip(&ends) {
                (0..2).for_each(|way| totals[ends[way] as usize][way] += count[way]);
            }
            for ((chance, count), ends) in chances.iter_mut().zip(&counts).zip(&ends) {
                *chance = [0, 1].map(|way| count[way] / totals[ends[way] as usize][way]);
            }
        }
        let kept = |chance: f32| {
            if chance < LEAST_CHANCE {
                0.0
            } else {
                (chance * 1e3).round() / 1e3
            }
        };
        let entries = links
            .0
            .into_iter()
            .map(|(key, link)| (key, chances[link as usize].map(kept)));
        Self(entries.filter(|(_, it)| *it != [0.0; 2]).collect())
    }

    /// How well the best of the other side's words explains each word.
    pub fn features(&self, source: &[u32], target: &[u32]) -> impl Iterator<Item = Feature> {
        let (mut of_source, mut of_target) = (
            vec![0.0_f32; source.len() + 1],
            vec![0.0_f32; target.len() + 1],
        );
        for (from, of_source) in with_nothing(source).zip(&mut of_source) {
            for (to, of_target) in with_nothing(target).zip(&mut of_target) {
                if let Some([forward, back]) = self.0.get(&hash([from, to])) {
                    (*of_target, *of_source) = (of_target.max(*forward), of_source.max(*back));
                }
            }
        }
        [of_source, of_target].into_iter().flat_map(|best| {
            let over_words =
                |measure: fn(f32) -> f32| mean(best[1..].iter().map(|it| measure(*it)));
            [
                over_words(|it| it),
                over_words(|it| (it + LEAST_CHANCE / 4.0).ln()),
                over_words(|it| (it == 0.0).into()),
            ]
            .map(|it| (Topic::WordChoice, it))
        })
    }
}

/// Shares each word of a pair of texts out among the other side's words, by their chances.
fn count(grid: &[u32], width: usize, chances: &[[f32; 2]], counts: &mut [[f32; 2]]) {
    let mut column_totals = [f32::MIN_POSITIVE; MAX_TOKENS + 1];
    let mut row_totals = column_totals;
    for (row, row_total) in grid.chunks_exact(width).zip(&mut row_totals) {
        for (&link, column_total) in row.iter().zip(&mut column_totals) {
            *column_total += chances[link as usize][0];
            *row_total += chances[link as usize][1];
        }
    }
    // The first row and column are `NOTHING`, which explains words but is not itself explained.
    (row_totals[0], column_totals[0]) = (f32::INFINITY, f32::INFINITY);
    for (row, row_total) in grid.chunks_exact(width).zip(&row_totals) {
        for (&link, column_total) in row.iter().zip(&column_totals) {
            let (count, [forward, back]) = (&mut counts[link as usize], chances[link as usize]);
            *count = [
                count[0] + forward / column_total,
                count[1] + back / row_total,
            ];
        }
    }
}

fn with_nothing(stems: &[u32]) -> impl Iterator<Item = u32> {
    std::iter::once(NOTHING).chain(stems.iter().copied())
}

/// Numbers keys in the order in which they first come.
#[derive(Default)]
struct Numbers(HashMap<u32, u32>);

impl Numbers {
    fn of(&mut self, key: u32) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(key).or_insert(next)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::features::tokens::{split, stems};

    #[test]
    fn words_are_paired_although_no_text_has_one_alone() {
        let text = |it| stems(&split(it));
        let pairs = [
            ("das Haus", "the house"),
            ("das Buch", "the book"),
            ("ein Buch", "a book"),
        ];
        let pairs = pairs.map(|(source, target)| (text(source), text(target)));
        let lexicon = Lexicon::learn(pairs.iter().map(|(a, b)| (&a[..], &b[..])));
        let chance = |from, to| table::value(&lexicon.0, hash([text(from)[0], text(to)[0]]));
        for way in 0..2 {
            assert!(chance("Buch", "book")[way] > 2.0 * chance("Buch", "the")[way]);
            assert!(chance("Haus", "house")[way] > chance("das", "house")[way]);
        }
    }
}
