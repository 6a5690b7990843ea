//! tercom's edit distance, which drops cells that cost far more than the best of their column.
//!
//! It is never below the Levenshtein distance, and is above it when the cheapest alignment has a
//! long gap. There is a column for each hypothesis word and a row for each reference word.

use super::Operation;
use super::moves::Swap;
use crate::vocabulary::Symbol;

/// A cell is dropped if it costs over this much more than the cheapest one entered diagonally.
pub(super) const BEAM_WIDTH: usize = 20;

/// A cost relative to that of its column. Narrow, so that many fit in a vector register.
type Cost = i16;

const DROPPED: Cost = Cost::MAX / 2;
const _: () = assert!(4 * super::MAX_WORDS < DROPPED as usize);

/// The table of one hypothesis.
#[derive(Debug, Default)]
pub(super) struct Beam {
    /// The first `filled` are up to date. The others are kept for their buffers.
    columns: Vec<Column>,
    filled: usize,
    scratch: [Column; 2],
}

impl Beam {
    /// Forgets the columns from number `column` on.
    pub fn forget_from(&mut self, column: usize) {
        self.filled = self.filled.min(column);
    }

    /// Works out the missing columns, adding the number of cells to `work`. Returns the distance.
    pub fn fill(&mut self, hypothesis: &[Symbol], reference: &[Symbol], work: &mut u64) -> usize {
        let last = hypothesis.len();
        if self.columns.len() <= last {
            self.columns.resize_with(last + 1, Column::default);
        }
        for index in self.filled..=last {
            let (before, after) = self.columns.split_at_mut(index);
            let column = &mut after[0];
            match before.last() {
                None => column.start(reference.len()),
                Some(left) => column.follow(left, hypothesis[index - 1], reference, index == last),
            }
            *work += column.costs.len() as u64;
        }
        self.filled = last + 1;
        self.columns[last].last_cost()
    }

    /// The distance that the hypothesis of a filled table would have after `swap`.
    pub fn distance_after(
        &mut self,
        swap: Swap,
        hypothesis: &[Symbol],
        reference: &[Symbol],
        work: &mut u64,
    ) -> usize {
        let last = hypothesis.len();
        let [column, spare] = &mut self.scratch;
        let words = swap.runs(hypothesis).into_iter().flatten();
        for (index, &word) in (swap.start + 1..).zip(words) {
            std::mem::swap(column, spare);
            let is_first = index == swap.start + 1;
            let left = if is_first {
                &self.columns[swap.start]
            } else {
                &*spare
            };
            column.follow(left, word, reference, index == last);
            *work += column.costs.len() as u64;

            // Past the swap the words are the same, so columns that are alike once stay alike.
            let unswapped = &self.columns[index];
            if index >= swap.end && column.has_shape_of(unswapped) {
                return self.columns[last].last_cost() + column.base - unswapped.base;
            }
        }
        column.last_cost()
    }

    /// The operation by which the cheapest path enters a cell outside the first row and column.
    pub fn operation_into(&self, row: usize, column: usize, words_match: bool) -> Operation {
        let cost = self.columns[column].cost(row);
        let left = &self.columns[column - 1];
        if words_match && left.cost(row - 1) == cost {
            Operation::Match
        } else if !words_match && left.cost(row - 1) + 1 == cost {
            Operation::Substitution
        } else if left.cost(row) + 1 == cost {
            Operation::Insertion
        } else {
            Operation::Deletion
        }
    }
}

/// The rows of a column from the first that was kept to the last.
#[derive(Debug, Default)]
struct Column {
    first_row: usize,
    /// What `costs` are relative to.
    base: usize,
    costs: Vec<Cost>,
}

impl Column {
    /// Becomes the column of the empty hypothesis, in which nothing is dropped.
    fn start(&mut self, last_row: usize) {
        self.first_row = 0;
        self.base = 0;
        self.costs.clear();
        self.costs.extend(0..=last_row as Cost);
    }

    /// Becomes the column for `word`. Nothing is dropped from the last column.
    fn follow(&mut self, left: &Self, word: Symbol, reference: &[Symbol], is_last: bool) {
        let reference = &reference[left.first_row..];
        let cheapest_diagonal = self.enter_from(left, word, reference);
        // With only the bottom row left there is no diagonal, and the one cell is always kept.
        let origin = cheapest_diagonal.unwrap_or(self.costs[0]);
        let limit = if is_last {
            DROPPED / 2
        } else {
            BEAM_WIDTH as Cost
        };

        let mut above = DROPPED;
        for cost in &mut self.costs {
            above = (*cost - origin).min(above + 1);
            *cost = if above > limit { DROPPED } else { above };
        }
        let rows_below = reference.len() + 1 - self.costs.len();
        self.costs.extend((above + 1..limit + 1).take(rows_below));

        while self.costs.last() == Some(&DROPPED) {
            self.costs.pop();
        }
        let dropped = self
            .costs
            .iter()
            .take_while(|&&cost| cost == DROPPED)
            .count();
        self.costs.drain(..dropped);
        self.first_row = left.first_row + dropped;
        self.base = left.base.saturating_add_signed(origin.into());
    }

    /// Sets each cost to the cheaper way in from `left`, and returns the cheapest diagonal one.
    fn enter_from(&mut self, left: &Self, word: Symbol, reference: &[Symbol]) -> Option<Cost> {
        self.costs.clear();
        self.costs.push(DROPPED);
        let diagonals = left.costs.iter().zip(reference);
        self.costs
            .extend(diagonals.map(|(&cost, &other)| cost + Cost::from(other != word)));
        let cheapest_diagonal = self.costs[1..].iter().copied().reduce(Cost::min);
        for (cost, &beside) in self.costs.iter_mut().zip(&left.costs) {
            *cost = (*cost).min(beside + 1);
        }
        cheapest_diagonal
    }

    /// The cost of `row`, or more than any path costs if it was dropped.
    fn cost(&self, row: usize) -> usize {
        let kept = row
            .checked_sub(self.first_row)
            .and_then(|index| self.costs.get(index));
        self.base
            .saturating_add_signed((*kept.unwrap_or(&DROPPED)).into())
    }

    fn last_cost(&self) -> usize {
        self.cost(self.first_row + self.costs.len() - 1)
    }

    /// Whether the two keep the same rows, and differ by the same amount in each.
    fn has_shape_of(&self, other: &Self) -> bool {
        self.first_row == other.first_row && self.costs == other.costs
    }
}
