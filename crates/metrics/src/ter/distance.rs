//! The edit distance of a hypothesis that is being shifted, as the reference tools work it out.
//!
//! They prune the table, which is slow to imitate and nearly always agrees with the plain
//! Levenshtein distance. So the bit-parallel table does the work, and the pruned one is filled only
//! where it might give another answer.

use std::ops::Range;

use super::band::Band;
use super::beam::{BEAM_WIDTH, Beam};
use super::{Operation, Tool};
use crate::levenshtein::Table;
use crate::shifting::{Pair, Swap};
use crate::vocabulary::Symbol;

/// How long it takes to recall a trial, compared with a cell of the beam.
const WORK_PER_LOOK_UP: u64 = 50;

/// A hypothesis and a reference, aligned without shifts as one of the tools would align them.
#[derive(Debug, Default)]
pub(super) struct AlignedPair {
    plain: Pair,
    operations: Vec<Operation>,
    distance: usize,
    beam: Beam,
}

impl AlignedPair {
    /// Starts again with another pair.
    pub fn reset(&mut self, hypothesis: &[Symbol], reference: &[Symbol], tool: Tool) {
        self.plain.reset(hypothesis, reference);
        let band = || Band::new(hypothesis.len(), reference.len());
        self.beam.reset((tool == Tool::Sacrebleu).then(band));
        self.align();
    }

    /// Rearranges the hypothesis and aligns it again.
    pub fn apply(&mut self, swap: Swap) {
        self.plain.apply(swap);
        self.beam.forget_around(swap);
        self.align();
    }

    pub fn hypothesis(&self) -> &[Symbol] {
        &self.plain.hypothesis
    }

    pub fn reference(&self) -> &[Symbol] {
        &self.plain.reference
    }

    pub fn operations(&self) -> &[Operation] {
        &self.operations
    }

    /// The tool's edit distance.
    pub fn distance(&self) -> usize {
        self.distance
    }

    /// Whether the beam misses every cheapest alignment.
    pub fn beam_matters(&self) -> bool {
        self.distance != self.plain.distance
    }

    /// A measure of the time spent on this pair, in cells of the beam.
    pub fn work(&self) -> u64 {
        self.plain.work
    }

    /// Visits, in order, the positions within `range` at which the reference has `word`.
    pub fn for_each_occurrence(&self, word: Symbol, range: Range<usize>, visit: impl FnMut(usize)) {
        self.plain.prefixes.for_each_position(word, range, visit);
    }

    /// No shift of `words` words gives a lower distance.
    pub fn floor_after_shifting(&self, words: usize) -> usize {
        self.plain.floor_after_shifting(words)
    }

    /// The Levenshtein distance after `swap`, if it is below `bound`. The tool's is never lower.
    pub fn plain_distance_after(&mut self, swap: Swap, bound: usize) -> Option<usize> {
        self.plain.distance_after(swap, bound)
    }

    /// The tool's distance after `swap`, if it is below `bound`.
    pub fn distance_after(&mut self, swap: Swap, bound: usize) -> Option<usize> {
        self.plain.work += WORK_PER_LOOK_UP;
        let change = self.beam.known_change(swap).or_else(|| {
            self.plain.distance_after(swap, bound)?;
            let Pair {
                hypothesis,
                reference,
                work,
                ..
            } = &mut self.plain;
            Some(self.beam.try_swap(swap, hypothesis, reference, work))
        })?;
        let distance = self.distance.saturating_add_signed(change);
        (distance < bound).then_some(distance)
    }

    fn align(&mut self) {
        self.distance = self.plain.distance;
        let Pair {
            hypothesis,
            reference,
            prefixes: table,
            work,
            ..
        } = &mut self.plain;
        trace(
            hypothesis,
            reference,
            &mut self.operations,
            |row, column, words_match| plain_operation_into(table, row, column, words_match),
        );
        let survives_pruning = self.distance <= BEAM_WIDTH
            || match self.beam.band() {
                Some(band) => band.holds(&self.operations),
                None => stays_in_beam(&self.operations, table),
            };
        if !survives_pruning {
            self.distance = self.beam.fill(hypothesis, reference, work);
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
            pair.reset(&hypothesis, &reference, Tool::Tercom);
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
