//! Levenshtein distance over symbols, 64 cells of the table at a time.
//!
//! The method is that of Myers (1999), *A fast bit-vector algorithm for approximate string matching
//! based on dynamic programming*, with the top row counting up so that whole sequences are compared.
//! Row `i` of column `j` is the distance between the first `i` symbols of the pattern and the first
//! `j` of the text. Every column is kept, so a text that differs only further on starts from there.

use std::ops::Range;

use crate::vocabulary::Symbol;

pub(crate) const BLOCK_ROWS: usize = u64::BITS as usize;

/// The distances between all prefixes of a pattern and all prefixes of a text.
#[derive(Debug, Default)]
pub(crate) struct Table {
    pattern: Pattern,
    /// Column after column, each of `pattern.blocks` blocks.
    columns: Vec<Block>,
}

impl Table {
    /// Starts again with a new pattern and an empty text.
    pub fn reset(&mut self, pattern: impl ExactSizeIterator<Item = Symbol>) {
        self.pattern.reset(pattern);
        self.columns.clear();
        self.columns
            .extend((0..self.pattern.blocks).map(Block::in_first_column));
    }

    /// The number of symbols in the text.
    pub fn text_len(&self) -> usize {
        self.columns.len() / self.pattern.blocks - 1
    }

    /// How many steps it takes to work out one column.
    pub fn blocks_per_column(&self) -> usize {
        self.pattern.blocks
    }

    /// Keeps no more than the first `length` symbols of the text.
    pub fn truncate(&mut self, length: usize) {
        self.columns.truncate((length + 1) * self.pattern.blocks);
    }

    /// Appends to the text.
    pub fn extend(&mut self, text: impl Iterator<Item = Symbol>) {
        if self.pattern.blocks == 1 {
            let mut block = self.columns[self.columns.len() - 1];
            self.columns.extend(text.map(|symbol| {
                block.advance(self.pattern.masks(symbol)[0], Carry::TOP_ROW);
                block
            }));
            return;
        }
        for symbol in text {
            let start = self.columns.len();
            self.columns
                .extend_from_within(start - self.pattern.blocks..);
            self.pattern.advance(&mut self.columns[start..], symbol);
        }
    }

    /// The column for the first `length` symbols of the text.
    pub fn column(&self, length: usize) -> Column<'_> {
        let blocks = self.pattern.blocks;
        Column {
            blocks: &self.columns[length * blocks..][..blocks],
            last_row: self.pattern.length,
        }
    }

    /// The column for the first `length` symbols of the text followed by `runs`.
    pub fn column_after<'a>(
        &self,
        length: usize,
        runs: &[&[Symbol]],
        scratch: &'a mut Vec<Block>,
    ) -> Column<'a> {
        scratch.clear();
        let symbols = runs.iter().copied().flatten();
        match self.column(length).blocks {
            // A lone block stays in registers.
            &[mut block] => {
                symbols.for_each(|&symbol| {
                    block.advance(self.pattern.masks[symbol as usize], Carry::TOP_ROW);
                });
                scratch.push(block);
            }
            blocks => {
                scratch.extend_from_slice(blocks);
                symbols.for_each(|&symbol| self.pattern.advance(scratch, symbol));
            }
        }
        Column {
            blocks: scratch,
            last_row: self.pattern.length,
        }
    }

    /// Visits, in order, the positions within `range` at which the pattern has `symbol`.
    #[inline]
    pub fn for_each_position(
        &self,
        symbol: Symbol,
        range: Range<usize>,
        mut visit: impl FnMut(usize),
    ) {
        for block in range.start / BLOCK_ROWS..range.end.div_ceil(BLOCK_ROWS) {
            let mut mask = self.pattern.masks(symbol)[block];
            while mask != 0 {
                let position = block * BLOCK_ROWS + mask.trailing_zeros() as usize;
                if range.contains(&position) {
                    visit(position);
                }
                mask &= mask - 1;
            }
        }
    }
}

/// The distances from one text to every prefix of the pattern.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Column<'a> {
    blocks: &'a [Block],
    last_row: usize,
}

impl Column<'_> {
    /// The distance to the whole pattern.
    pub fn distance(self) -> usize {
        self.cost(self.last_row)
    }

    /// The distance to the first `row` symbols of the pattern.
    pub fn cost(self, row: usize) -> usize {
        let index = row.saturating_sub(1) / BLOCK_ROWS;
        let block = &self.blocks[index];
        block
            .cost_above
            .wrapping_add_signed(block.rise_over(row - index * BLOCK_ROWS))
    }

    /// Whether `row`, which is not the top one, costs less than the row above it.
    pub fn falls_at(self, row: usize) -> bool {
        self.blocks[(row - 1) / BLOCK_ROWS].falls >> ((row - 1) % BLOCK_ROWS) & 1 == 1
    }

    /// Whether `row`, which is not the top one, costs no more than the cell above and to its left.
    pub fn equals_diagonal_at(self, row: usize) -> bool {
        self.blocks[(row - 1) / BLOCK_ROWS].equals_diagonal >> ((row - 1) % BLOCK_ROWS) & 1 == 1
    }

    /// The lowest cost in the column, if it is below `bound`.
    pub fn minimum_below(self, bound: usize) -> Option<usize> {
        minimum_below(bound, self.last_row, 1, |row| self.cost(row))
    }

    /// The distance for this column's text followed by a suffix, if it is below `bound`.
    ///
    /// `reversed_suffix` comes from a table whose pattern and text are both reversed.
    pub fn joined_distance_below(self, reversed_suffix: Column, bound: usize) -> Option<usize> {
        minimum_below(bound, self.last_row, 2, |row| {
            self.cost(row) + reversed_suffix.cost(self.last_row - row)
        })
    }
}

/// The minimum of `cost`, if it is below `bound`. Neighbouring rows differ by at most `slope`, so
/// those that follow an expensive row can be skipped.
fn minimum_below(
    bound: usize,
    last_row: usize,
    slope: usize,
    cost: impl Fn(usize) -> usize,
) -> Option<usize> {
    let mut minimum = bound;
    let mut row = 0;
    while row <= last_row {
        let cost = cost(row);
        minimum = minimum.min(cost);
        row += (cost - minimum) / slope + 1;
    }
    (minimum < bound).then_some(minimum)
}

/// For each symbol, the positions at which it stands in the pattern.
#[derive(Debug, Default)]
struct Pattern {
    length: usize,
    blocks: usize,
    /// Symbol after symbol, each with a bit mask for every block.
    masks: Vec<u64>,
}

impl Pattern {
    /// No symbol exceeds the length of the reference that it was learnt from, which bounds `masks`.
    fn reset(&mut self, symbols: impl ExactSizeIterator<Item = Symbol>) {
        self.length = symbols.len();
        self.blocks = self.length.div_ceil(BLOCK_ROWS).max(1);
        self.masks.clear();
        self.masks.resize((self.length + 1) * self.blocks, 0);
        for (position, symbol) in symbols.enumerate() {
            self.masks[symbol as usize * self.blocks + position / BLOCK_ROWS] |=
                1 << (position % BLOCK_ROWS);
        }
    }

    fn masks(&self, symbol: Symbol) -> &[u64] {
        &self.masks[symbol as usize * self.blocks..][..self.blocks]
    }

    /// Turns a column into the next one.
    #[inline]
    fn advance(&self, column: &mut [Block], symbol: Symbol) {
        let mut carry = Carry::TOP_ROW;
        for (block, &matches) in column.iter_mut().zip(self.masks(symbol)) {
            carry = block.advance(matches, carry);
        }
    }
}

/// 64 rows of a column, each held as its difference from the row above.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Block {
    /// The cost of the row just above the block.
    cost_above: usize,
    rises: u64,
    falls: u64,
    equals_diagonal: u64,
}

/// How the row just above a block changed from one column to the next: 1 in at most one field.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Carry {
    grew: u64,
    shrank: u64,
}

impl Carry {
    pub const TOP_ROW: Self = Self { grew: 1, shrank: 0 };
}

impl Block {
    pub fn in_first_column(index: usize) -> Self {
        Self {
            cost_above: index * BLOCK_ROWS,
            rises: u64::MAX,
            falls: 0,
            equals_diagonal: 0,
        }
    }

    /// How much dearer the block's row `rows` is than the row just above the block.
    #[inline]
    pub fn rise_over(&self, rows: usize) -> isize {
        let above = !u64::MAX.unbounded_shl(rows as u32);
        (self.rises & above).count_ones() as isize - (self.falls & above).count_ones() as isize
    }

    /// Moves one column to the right, and returns the carry for the block below.
    #[inline]
    pub fn advance(&mut self, matches: u64, carry: Carry) -> Carry {
        let free = matches | carry.shrank;
        let equals_diagonal =
            ((free & self.rises).wrapping_add(self.rises) ^ self.rises) | free | self.falls;
        let grew = self.falls | !(equals_diagonal | self.rises);
        let shrank = self.rises & equals_diagonal;
        let grew_above = grew << 1 | carry.grew;
        let shrank_above = shrank << 1 | carry.shrank;
        *self = Self {
            cost_above: (self.cost_above)
                .wrapping_add(carry.grew.wrapping_sub(carry.shrank) as usize),
            rises: shrank_above | !(equals_diagonal | grew_above),
            falls: grew_above & equals_diagonal,
            equals_diagonal,
        };
        Carry {
            grew: grew >> (BLOCK_ROWS - 1),
            shrank: shrank >> (BLOCK_ROWS - 1),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{plain_column, related_pair, seeded};

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn every_cost_equals_the_plain_one((text, pattern) in related_pair(200)) {
            let mut table = Table::default();
            table.reset(pattern.iter().copied());
            table.extend(text.iter().copied());
            let column = table.column(text.len());
            let costs: Vec<_> = (0..=pattern.len()).map(|row| column.cost(row)).collect();
            prop_assert_eq!(column.minimum_below(1000), costs.iter().copied().min());
            prop_assert_eq!(costs, plain_column(&text, &pattern));
        }

        #[test]
        fn a_text_may_be_cut_anywhere((text, pattern) in related_pair(200), cut: usize) {
            let distance = plain_column(&text, &pattern)[pattern.len()];
            let (prefix, suffix) = text.split_at(cut % (text.len() + 1));
            let (mut forwards, mut backwards) = (Table::default(), Table::default());
            forwards.reset(pattern.iter().copied());
            forwards.extend(prefix.iter().copied());
            backwards.reset(pattern.iter().rev().copied());
            backwards.extend(suffix.iter().rev().copied());

            let resumed = forwards.column_after(prefix.len(), &[suffix], &mut vec![]).distance();
            prop_assert_eq!(resumed, distance);
            let (left, right) = (forwards.column(prefix.len()), backwards.column(suffix.len()));
            prop_assert_eq!(left.joined_distance_below(right, distance + 1), Some(distance));
            prop_assert_eq!(left.joined_distance_below(right, distance), None);
        }
    }
}
