//! tercom's edit distance, which drops cells that cost far more than the best of their column.
//!
//! It is never below the Levenshtein distance, and is above it when the cheapest alignment has a
//! long gap. There is a column for each hypothesis word and a row for each reference word. Given a
//! [`Band`], the same table keeps the cells that sacreBLEU keeps instead.

use std::ops::Range;

use foldhash::HashMap;

use super::Operation;
use super::band::Band;
use crate::shifting::Swap;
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
    band: Option<Band>,
    scratch: [Column; 2],
    /// A shift disturbs only the columns near it, so most trials hold from one round to the next.
    trials: HashMap<Swap, Trial>,
}

/// What a swap would do to the table.
#[derive(Debug, Clone, Copy)]
struct Trial {
    change_in_distance: isize,
    /// The first column past the swap to have its old shape again, or else the last column.
    settles_at: usize,
}

impl Beam {
    /// Starts again, for another pair.
    pub fn reset(&mut self, band: Option<Band>) {
        self.filled = 0;
        self.band = band;
        self.trials.clear();
    }

    pub fn band(&self) -> Option<Band> {
        self.band
    }

    /// Forgets whatever is out of date now that `swap` has been made.
    pub fn forget_around(&mut self, swap: Swap) {
        self.filled = self.filled.min(swap.start + 1);
        match self.trials.get(&swap).copied() {
            Some(made) => self.trials.retain(|other, trial| {
                trial.settles_at <= swap.start || made.settles_at <= other.start
            }),
            None => self.trials.clear(),
        }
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
                Some(left) => {
                    let kept = Kept::in_column(index, last, self.band);
                    column.follow(left, hypothesis[index - 1], reference, kept);
                }
            }
            *work += column.costs.len() as u64;
        }
        self.filled = last + 1;
        self.columns[last].last_cost()
    }

    /// How `swap` would change the distance, if that is known from an earlier trial.
    pub fn known_change(&self, swap: Swap) -> Option<isize> {
        self.trials.get(&swap).map(|trial| trial.change_in_distance)
    }

    /// How `swap` would change the distance, adding the number of cells worked out to `work`.
    pub fn try_swap(
        &mut self,
        swap: Swap,
        hypothesis: &[Symbol],
        reference: &[Symbol],
        work: &mut u64,
    ) -> isize {
        self.fill(hypothesis, reference, work);
        let [column, left] = &mut self.scratch;
        let mut index = swap.start;
        for &word in swap.runs(hypothesis).into_iter().flatten() {
            std::mem::swap(column, left);
            let left = if index == swap.start {
                &self.columns[index]
            } else {
                &*left
            };
            index += 1;
            let kept = Kept::in_column(index, hypothesis.len(), self.band);
            column.follow(left, word, reference, kept);
            *work += column.costs.len() as u64;
            // Past the swap the words are the same, so columns that are alike once stay alike.
            if index >= swap.end && column.has_shape_of(&self.columns[index]) {
                break;
            }
        }
        let trial = Trial {
            change_in_distance: column.last_cost() as isize
                - self.columns[index].last_cost() as isize,
            settles_at: index,
        };
        self.trials.insert(swap, trial);
        trial.change_in_distance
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

/// Which cells of a column are kept.
enum Kept {
    /// Those that cost at most this much more than the cheapest one entered diagonally.
    Within(Cost),
    Rows(Range<usize>),
}

impl Kept {
    fn in_column(index: usize, last: usize, band: Option<Band>) -> Self {
        match band {
            Some(band) => Self::Rows(band.rows(index)),
            // tercom drops nothing from the last column.
            None if index == last => Self::Within(DROPPED / 2),
            None => Self::Within(BEAM_WIDTH as Cost),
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

    /// Becomes the column for `word`.
    fn follow(&mut self, left: &Self, word: Symbol, reference: &[Symbol], kept: Kept) {
        let reference = &reference[left.first_row..];
        let cheapest_diagonal = self.enter_from(left, word, reference);
        match kept {
            Kept::Rows(rows) => self.keep_rows(left, rows),
            Kept::Within(limit) => {
                // With only the bottom row left there is no diagonal, and the one cell is kept.
                let origin = cheapest_diagonal.unwrap_or(self.costs[0]);
                self.keep_cheap(left, origin, limit, reference.len() + 1);
            }
        }
    }

    /// Keeps `rows`, and adds the ways down within them.
    fn keep_rows(&mut self, left: &Self, rows: Range<usize>) {
        self.costs.resize(rows.end - left.first_row, DROPPED);
        self.costs.drain(..rows.start - left.first_row);
        let (origin, mut above) = (self.costs[0], DROPPED);
        for cost in &mut self.costs {
            above = (*cost - origin).min(above + 1);
            *cost = above;
        }
        self.first_row = rows.start;
        self.base = left.base.saturating_add_signed(origin.into());
    }

    /// Adds the ways down, over at most `rows` rows, and keeps the cells within `limit` of `origin`.
    fn keep_cheap(&mut self, left: &Self, origin: Cost, limit: Cost, rows: usize) {
        let mut above = DROPPED;
        for cost in &mut self.costs {
            above = (*cost - origin).min(above + 1);
            *cost = if above > limit { DROPPED } else { above };
        }
        let rows_below = rows - self.costs.len();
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
