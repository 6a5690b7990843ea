//! The edit distance of a hypothesis that is being shifted: as it stands, and after a trial swap.
//!
//! tercom's beam is slow, and nearly always agrees with the plain Levenshtein distance. So the
//! bit-parallel table does the work, and the beam runs only where it might give another answer.

use std::ops::Range;

use super::Operation;
use super::beam::{BEAM_WIDTH, Beam};
use super::moves::Swap;
use crate::levenshtein::{Block, Table};
use crate::vocabulary::Symbol;

/// Joining a column to a known suffix takes about as long as working out this many blocks.
const BLOCKS_PER_JOIN: usize = 128;

/// How long other steps take, compared with a cell of the beam.
const WORK_PER_BLOCK: u64 = 2;
const WORK_PER_LOOK_UP: u64 = 50;

/// A hypothesis and a reference, aligned without shifts as tercom would align them.
#[derive(Debug, Default)]
pub(super) struct AlignedPair {
    hypothesis: Vec<Symbol>,
    reference: Vec<Symbol>,
    operations: Vec<Operation>,
    distance: usize,
    plain_distance: usize,
    prefixes: Table,
    /// The table of both sides reversed. It is only filled as far as it is asked for.
    suffixes: Table,
    suffixes_have_reference: bool,
    beam: Beam,
    scratch: Vec<Block>,
    work: u64,
}

impl AlignedPair {
    /// Starts again with another pair.
    pub fn reset(&mut self, hypothesis: &[Symbol], reference: &[Symbol]) {
        hypothesis.clone_into(&mut self.hypothesis);
        reference.clone_into(&mut self.reference);
        self.prefixes.reset(reference.iter().copied());
        self.suffixes_have_reference = false;
        self.beam.reset();
        self.work = 0;
        self.align_from(0);
    }

    /// Rearranges the hypothesis and aligns it again.
    pub fn apply(&mut self, swap: Swap) {
        swap.apply(&mut self.hypothesis);
        self.prefixes.truncate(swap.start);
        if self.suffixes_have_reference {
            self.suffixes.truncate(self.hypothesis.len() - swap.end);
        }
        self.beam.forget_around(swap);
        self.align_from(swap.start);
    }

    pub fn hypothesis(&self) -> &[Symbol] {
        &self.hypothesis
    }

    pub fn reference(&self) -> &[Symbol] {
        &self.reference
    }

    pub fn operations(&self) -> &[Operation] {
        &self.operations
    }

    /// tercom's edit distance.
    pub fn distance(&self) -> usize {
        self.distance
    }

    /// Whether the beam misses every cheapest alignment.
    pub fn beam_matters(&self) -> bool {
        self.distance != self.plain_distance
    }

    /// A measure of the time spent on this pair, in cells of the beam.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// Visits, in order, the positions within `range` at which the reference has `word`.
    pub fn for_each_occurrence(&self, word: Symbol, range: Range<usize>, visit: impl FnMut(usize)) {
        self.prefixes.for_each_position(word, range, visit);
    }

    /// No shift of `words` words gives a lower distance: it is as many deletions and insertions.
    pub fn floor_after_shifting(&self, words: usize) -> usize {
        self.plain_distance.saturating_sub(2 * words)
    }

    /// The Levenshtein distance after `swap`, if it is below `bound`. tercom's is never lower.
    pub fn plain_distance_after(&mut self, swap: Swap, bound: usize) -> Option<usize> {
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

    /// tercom's distance after `swap`, if it is below `bound`.
    pub fn distance_after(&mut self, swap: Swap, bound: usize) -> Option<usize> {
        self.work += WORK_PER_LOOK_UP;
        let change = self.beam.known_change(swap).or_else(|| {
            self.plain_distance_after(swap, bound)?;
            Some(
                self.beam
                    .try_swap(swap, &self.hypothesis, &self.reference, &mut self.work),
            )
        })?;
        let distance = self.distance.saturating_add_signed(change);
        (distance < bound).then_some(distance)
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

    /// Aligns the pair, given that the table of prefixes is right as far as `position`.
    fn align_from(&mut self, position: usize) {
        let (hypothesis, reference) = (&self.hypothesis, &self.reference);
        let table = &mut self.prefixes;
        table.extend(hypothesis[position..].iter().copied());
        self.plain_distance = table.column(hypothesis.len()).distance();
        self.distance = self.plain_distance;
        trace(
            hypothesis,
            reference,
            &mut self.operations,
            |row, column, words_match| plain_operation_into(table, row, column, words_match),
        );
        if self.plain_distance > BEAM_WIDTH && !stays_in_beam(&self.operations, table) {
            self.distance = self.beam.fill(hypothesis, reference, &mut self.work);
            trace(
                hypothesis,
                reference,
                &mut self.operations,
                |row, column, words_match| self.beam.operation_into(row, column, words_match),
            );
        }
    }
}

/// Walks back from the last cell of a table, and leaves the path in `operations` in reading order.
fn trace(
    hypothesis: &[Symbol],
    reference: &[Symbol],
    operations: &mut Vec<Operation>,
    operation_into: impl Fn(usize, usize, bool) -> Operation,
) {
    operations.clear();
    let (mut row, mut column) = (reference.len(), hypothesis.len());
    while row > 0 && column > 0 {
        let operation = operation_into(row, column, reference[row - 1] == hypothesis[column - 1]);
        operations.push(operation);
        row -= usize::from(operation.has_reference_word());
        column -= usize::from(operation.has_hypothesis_word());
    }
    operations.extend(std::iter::repeat_n(Operation::Deletion, row));
    operations.extend(std::iter::repeat_n(Operation::Insertion, column));
    operations.reverse();
}

/// Breaks ties as tercom does: the diagonal, then an insertion, then a deletion.
fn plain_operation_into(table: &Table, row: usize, column: usize, words_match: bool) -> Operation {
    if words_match {
        Operation::Match
    } else if !table.column(column).equals_diagonal_at(row) {
        Operation::Substitution
    } else if table.column(column - 1).falls_at(row) {
        Operation::Insertion
    } else {
        Operation::Deletion
    }
}

/// Whether the path is sure to be the one that the beam would find.
///
/// Dropping cells only makes other cells dearer. So if the path never costs more than the beam's
/// width above the cheapest cell of a column, none of it is dropped, and no rival wins a tie.
fn stays_in_beam(operations: &[Operation], table: &Table) -> bool {
    let (mut column, mut cost) = (0, 0);
    // The cheapest cell never gets cheaper to the right, so it need only be looked up now and then.
    let mut cheapest = 0;
    for &operation in operations {
        column += usize::from(operation.has_hypothesis_word());
        cost += usize::from(operation != Operation::Match);
        let is_pruned_column = column != 0 && column != table.text_len();
        if cost > cheapest + BEAM_WIDTH && is_pruned_column {
            cheapest = table.column(column).minimum_below(cost).unwrap_or(cost);
            if cost > cheapest + BEAM_WIDTH {
                return false;
            }
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::ter::specification::beam_alignment;
    use crate::testing::{related_pair, seeded};

    /// A swap of two runs of up to 12 words, if `length` has room for it.
    fn swap_within(length: usize, (place, first, second): (usize, usize, usize)) -> Option<Swap> {
        let start = place % (length.checked_sub(first + second)? + 1);
        let middle = start + first;
        Some(Swap {
            start,
            middle,
            end: middle + second,
        })
    }

    proptest! {
        #![proptest_config(seeded(300))]

        /// The same swaps are tried after each one is made, so stale trials would show.
        #[test]
        fn distances_stay_right_as_swaps_are_made(
            (hypothesis, reference) in related_pair(300),
            swaps in vec((any::<usize>(), 1..12usize, 1..12usize), 6),
        ) {
            let swaps = swaps.iter().filter_map(|&swap| swap_within(hypothesis.len(), swap));
            let mut pair = AlignedPair::default();
            pair.reset(&hypothesis, &reference);
            for made in swaps.clone() {
                let (distance, operations) = beam_alignment(pair.hypothesis(), &reference);
                prop_assert_eq!((pair.distance(), pair.operations()), (distance, &*operations));
                for tried in swaps.clone() {
                    let mut swapped = pair.hypothesis().to_vec();
                    tried.apply(&mut swapped);
                    let (distance, _) = beam_alignment(&swapped, &reference);
                    prop_assert_eq!(pair.distance_after(tried, distance), None);
                    prop_assert_eq!(pair.distance_after(tried, distance + 1), Some(distance));
                }
                pair.apply(made);
            }
        }
    }
}
