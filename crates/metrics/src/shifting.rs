//! The Levenshtein distance of a hypothesis whose words are being moved: as it stands, and after a
//! trial move. TER and CharacTER both search by it.

use crate::levenshtein::{Block, Table};
use crate::vocabulary::Symbol;

/// Joining a column to a known suffix takes about as long as working out this many blocks.
const BLOCKS_PER_JOIN: usize = 128;

/// A unit of work takes about a nanosecond.
const WORK_PER_BLOCK: u64 = 2;

/// The most words that a hypothesis or a reference may have in a search for shifts.
pub const MAX_WORDS: usize = 2_000;

/// The work after which a search is given up.
pub(crate) const MAX_WORK: u64 = 6_000_000_000;

/// A segment that would take too long to score.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum TooLong {
    /// The hypothesis or the reference has more than [`MAX_WORDS`] words.
    #[error(
        "a segment of {words} words is over the limit of {MAX_WORDS} for TER and CharacTER; \
         split it into paragraphs or sentences"
    )]
    Words {
        /// The length of the longer of the two.
        words: usize,
    },
    /// The search for shifts used up its allowance of a few seconds' work. Steps are counted, not
    /// time, so the same segments are refused on every machine.
    #[error(
        "a segment of {words} words has too many possible shifts to try them all; \
         split it into paragraphs or sentences"
    )]
    Search {
        /// The length of the longer of the hypothesis and the reference.
        words: usize,
    },
    /// A text has more than [`MAX_BYTES`](crate::MAX_BYTES) bytes.
    #[error(
        "a segment is over the limit of {} bytes; split it into paragraphs or sentences",
        crate::MAX_BYTES
    )]
    Bytes,
}

/// The length of the longer side, if shifts may be searched for in so many words.
pub(crate) fn within_limit(hypothesis: usize, reference: usize) -> Result<usize, TooLong> {
    match hypothesis.max(reference) {
        words @ ..=MAX_WORDS => Ok(words),
        words => Err(TooLong::Words { words }),
    }
}

/// A hypothesis, a reference, and the distances between their prefixes and between their suffixes.
#[derive(Debug, Default)]
pub(crate) struct Pair {
    pub hypothesis: Vec<Symbol>,
    pub reference: Vec<Symbol>,
    pub prefixes: Table,
    pub distance: usize,
    /// A measure of the time spent on this pair.
    pub work: u64,
    /// The table of both sides reversed. It is only filled as far as it is asked for.
    suffixes: Table,
    suffixes_have_reference: bool,
    scratch: Vec<Block>,
}

impl Pair {
    /// Starts again with another pair.
    pub fn reset(&mut self, hypothesis: &[Symbol], reference: &[Symbol]) {
        hypothesis.clone_into(&mut self.hypothesis);
        reference.clone_into(&mut self.reference);
        self.prefixes.reset(reference.iter().copied());
        self.suffixes_have_reference = false;
        self.work = 0;
        self.fill_prefixes_from(0);
    }

    /// Rearranges the hypothesis.
    pub fn apply(&mut self, swap: Swap) {
        swap.apply(&mut self.hypothesis);
        self.prefixes.truncate(swap.start);
        if self.suffixes_have_reference {
            self.suffixes.truncate(self.hypothesis.len() - swap.end);
        }
        self.fill_prefixes_from(swap.start);
    }

    /// No shift of `words` words gives a lower distance: it is as many deletions and insertions.
    pub fn floor_after_shifting(&self, words: usize) -> usize {
        self.distance.saturating_sub(2 * words)
    }

    /// The distance after `swap`, if it is below `bound`.
    pub fn distance_after(&mut self, swap: Swap, bound: usize) -> Option<usize> {
        if self.floor_after_shifting(swap.shorter_run()) >= bound {
            return None;
        }
        let blocks = self.prefixes.blocks_per_column();
        let suffix_len = self.hypothesis.len() - swap.end;
        self.work += WORK_PER_BLOCK * ((swap.end - swap.start) * blocks + BLOCKS_PER_JOIN) as u64;
        if suffix_len * blocks <= BLOCKS_PER_JOIN {
            let runs = swap.runs(&self.hypothesis);
            let column = self
                .prefixes
                .column_after(swap.start, &runs, &mut self.scratch);
            return Some(column.distance()).filter(|&distance| distance < bound);
        }
        self.fill_suffixes_from(swap.end);
        let swapped_runs = &swap.runs(&self.hypothesis)[..2];
        self.prefixes
            .column_after(swap.start, swapped_runs, &mut self.scratch)
            .joined_distance_below(self.suffixes.column(suffix_len), bound)
    }

    fn fill_prefixes_from(&mut self, position: usize) {
        self.prefixes
            .extend(self.hypothesis[position..].iter().copied());
        self.distance = self.prefixes.column(self.hypothesis.len()).distance();
    }

    fn fill_suffixes_from(&mut self, position: usize) {
        if !self.suffixes_have_reference {
            self.suffixes.reset(self.reference.iter().rev().copied());
            self.suffixes_have_reference = true;
        }
        let missing = self.hypothesis[position..]
            .iter()
            .rev()
            .skip(self.suffixes.text_len());
        self.suffixes.extend(missing.copied());
    }
}

/// The runs `start..middle` and `middle..end` changing places: a block and the words it passes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Swap {
    pub start: usize,
    pub middle: usize,
    pub end: usize,
}

impl Swap {
    pub fn apply<T>(self, words: &mut [T]) {
        words[self.start..self.end].rotate_left(self.middle - self.start);
    }

    /// The swap that undoes this one.
    pub fn inverse(self) -> Self {
        Self {
            middle: self.start + self.end - self.middle,
            ..self
        }
    }

    /// The length of the shorter run.
    pub fn shorter_run(self) -> usize {
        (self.middle - self.start).min(self.end - self.middle)
    }

    /// What would follow `words[..start]` after the swap: the two runs, then the unchanged rest.
    pub fn runs<T>(self, words: &[T]) -> [&[T]; 3] {
        [
            &words[self.middle..self.end],
            &words[self.start..self.middle],
            &words[self.end..],
        ]
    }
}

/// The edits that would be left if words could be reordered for free.
pub(crate) fn distance_in_any_order(
    hypothesis: &[Symbol],
    reference: &[Symbol],
    unmatched: &mut Vec<usize>,
) -> usize {
    unmatched.clear();
    unmatched.resize(reference.len() + 1, 0);
    for &word in reference {
        unmatched[word as usize] += 1;
    }
    let mut matches = 0;
    for &word in hypothesis {
        let found = usize::from(unmatched[word as usize] > 0);
        unmatched[word as usize] -= found;
        matches += found;
    }
    hypothesis.len().max(reference.len()) - matches
}

/// How many items the two have in common at their start.
pub(crate) fn common_run<T: PartialEq>(one: &[T], other: &[T]) -> usize {
    one.iter().zip(other).take_while(|(a, b)| a == b).count()
}
