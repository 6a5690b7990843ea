//! The shifts that each tool considers, in the order in which it prefers them.
//!
//! A block may move if it also occurs in the reference, there is an error both in the block and in
//! that occurrence, and the occurrence is aligned with a place near the block but outside it.
//!
//! Places in the hypothesis are held as *gaps*: gap 0 is the front, and gap `n + 1` follows word `n`.

use std::ops::Range;

use super::distance::AlignedPair;
use super::{Move, Operation, Tool};
use crate::shifting::common_run;
use crate::vocabulary::UNKNOWN;

/// The most words that move in one shift.
const MAX_BLOCK_WORDS: usize = 10;

/// How far from a block's first word its occurrence may be aligned, or for sacreBLEU may start.
const MAX_SHIFT_DISTANCE: usize = 50;

/// The candidate shifts for one alignment.
#[derive(Debug, Default)]
pub(super) struct Candidates {
    /// For each reference word, the gap after the last hypothesis word aligned up to there.
    gaps: Vec<usize>,
    /// For each word, how many matched words come before the next error on its side.
    hypothesis_matches_ahead: Vec<usize>,
    reference_matches_ahead: Vec<usize>,
    /// Index `n` holds the blocks of `n + 1` words, in order of position and then of occurrence.
    blocks: [Vec<SharedBlock>; MAX_BLOCK_WORDS],
}

/// Where the same run of words starts on each side.
#[derive(Debug, Clone, Copy)]
struct SharedBlock {
    first: usize,
    occurrence: usize,
}

impl Candidates {
    /// Finds the blocks that may move, given how the pair is aligned now.
    pub fn gather(&mut self, pair: &AlignedPair, tool: Tool) {
        self.read(pair);
        self.blocks.iter_mut().for_each(Vec::clear);
        // Gaps never decrease, so the occurrences within reach are a window that slides along.
        let mut in_reach = 0..0;
        for (first, &word) in pair.hypothesis().iter().enumerate() {
            // A block must reach an error, and one that the reference lacks is in no block.
            let ahead = self.hypothesis_matches_ahead[first];
            if (ahead >= MAX_BLOCK_WORDS)
                | (*pair.hypothesis().get(first + ahead).unwrap_or(&UNKNOWN) == UNKNOWN)
            {
                continue;
            }
            in_reach = match tool {
                Tool::Tercom => self.aligned_near(first, in_reach),
                Tool::Sacrebleu => {
                    let end = self.gaps.len().min(first + MAX_SHIFT_DISTANCE + 1);
                    first.saturating_sub(MAX_SHIFT_DISTANCE)..end
                }
            };
            pair.for_each_occurrence(word, in_reach.clone(), |occurrence| {
                self.add_each_length(SharedBlock { first, occurrence }, pair);
            });
        }
    }

    /// Slides `window` on to the reference words that are aligned within reach of `first`.
    fn aligned_near(&self, first: usize, mut window: Range<usize>) -> Range<usize> {
        let gap_at = |position: usize| self.gaps.get(position).copied();
        while gap_at(window.start).is_some_and(|gap| gap + MAX_SHIFT_DISTANCE <= first) {
            window.start += 1;
        }
        while gap_at(window.end).is_some_and(|gap| gap <= first + 1 + MAX_SHIFT_DISTANCE) {
            window.end += 1;
        }
        window
    }

    /// The length of the longest block that may move.
    pub fn longest(&self) -> usize {
        self.blocks
            .iter()
            .rposition(|it| !it.is_empty())
            .map_or(0, |index| index + 1)
    }

    /// Replaces `moves` with those of blocks of `words` words. A move that is listed again could
    /// not win, since ties go to the first, so repeats are mostly left out.
    pub fn list_moves(&self, words: usize, tool: Tool, moves: &mut Vec<Move>) {
        moves.clear();
        for occurrences in self.blocks[words - 1].chunk_by(|one, other| one.first == other.first) {
            let first = occurrences[0].first;
            let (listed, mut seen) = (moves.len(), GapsSeen::around(first));
            for &block in occurrences {
                let gaps = self.destinations(block, words).filter(|&gap| {
                    // The gap before the first word leaves the block where it is, and in tercom
                    // so does the one after it.
                    gap != first
                        && (gap != first + 1 || tool == Tool::Sacrebleu)
                        && seen.insert(gap)
                });
                moves.extend(gaps.map(|gap| Move {
                    first,
                    last: first + words - 1,
                    destination: gap.checked_sub(1),
                }));
            }
            if tool == Tool::Sacrebleu {
                moves[listed..].sort_unstable_by_key(|shift| shift.destination);
                for shift in &mut moves[listed..] {
                    // sacreBLEU sends a block one word further into itself than tercom does.
                    if let Some(inside) = shift
                        .destination
                        .filter(|it| (first..=shift.last).contains(it))
                    {
                        let last_word = self.hypothesis_matches_ahead.len() - 1;
                        shift.destination = Some(last_word.min(inside + words));
                    }
                }
            }
        }
    }

    /// How many candidates sacreBLEU would count towards its cap.
    pub fn count(&self) -> usize {
        let mut count = 0;
        for (words, blocks) in (1..).zip(&self.blocks) {
            for &block in blocks {
                let mut last = None;
                let gaps = self.destinations(block, words);
                count += gaps.filter(|&gap| last.replace(gap) != Some(gap)).count();
            }
        }
        count
    }

    /// The gaps aligned with the word before the occurrence and with each word in it.
    fn destinations(&self, block: SharedBlock, words: usize) -> impl Iterator<Item = usize> {
        let before = block
            .occurrence
            .checked_sub(1)
            .map_or(0, |word| self.gaps[word]);
        std::iter::once(before).chain(self.gaps[block.occurrence..][..words].iter().copied())
    }

    fn add_each_length(&mut self, block: SharedBlock, pair: &AlignedPair) {
        let SharedBlock { first, occurrence } = block;
        let without_errors =
            self.hypothesis_matches_ahead[first].max(self.reference_matches_ahead[occurrence]);
        // A block may not grow to take in the word that its occurrence is aligned with.
        let longest = match self.gaps[occurrence].checked_sub(first + 1) {
            Some(words_before_it) => words_before_it.min(MAX_BLOCK_WORDS),
            None => MAX_BLOCK_WORDS,
        };
        if without_errors >= longest {
            return;
        }
        let ahead = &pair.hypothesis()[first..];
        let shared = common_run(
            &ahead[..longest.min(ahead.len())],
            &pair.reference()[occurrence..],
        );
        for index in without_errors..shared {
            self.blocks[index].push(block);
        }
    }

    /// Notes where each reference word is aligned, and how far each word is from the next error on
    /// its side. With no error ahead, it is as far as the longest block.
    fn read(&mut self, pair: &AlignedPair) {
        let (mut column, mut row) = (pair.hypothesis().len(), pair.reference().len());
        self.gaps.resize(row, 0);
        self.hypothesis_matches_ahead.resize(column, 0);
        self.reference_matches_ahead.resize(row, 0);
        let (mut hypothesis_run, mut reference_run) = (MAX_BLOCK_WORDS, MAX_BLOCK_WORDS);
        for &operation in pair.operations().iter().rev() {
            let extend = |run: usize| {
                if operation == Operation::Match {
                    run + 1
                } else {
                    0
                }
            };
            if operation.has_reference_word() {
                row -= 1;
                reference_run = extend(reference_run);
                self.reference_matches_ahead[row] = reference_run;
                self.gaps[row] = column;
            }
            if operation.has_hypothesis_word() {
                column -= 1;
                hypothesis_run = extend(hypothesis_run);
                self.hypothesis_matches_ahead[column] = hypothesis_run;
            }
        }
    }
}

/// The gaps within 64 of a block that it has been sent to. Those further off always count as new.
struct GapsSeen {
    lowest: usize,
    bits: u128,
}

impl GapsSeen {
    fn around(position: usize) -> Self {
        Self {
            lowest: position.saturating_sub(64),
            bits: 0,
        }
    }

    /// Whether `gap` is new.
    fn insert(&mut self, gap: usize) -> bool {
        let offset = gap.checked_sub(self.lowest);
        let bit = offset.map_or(0, |offset| 1u128.unbounded_shl(offset as u32));
        let is_new = self.bits & bit == 0;
        self.bits |= bit;
        is_new
    }
}
