//! The cells of the edit table that sacreBLEU works out: a band along the diagonal.

use std::ops::Range;

use super::Operation;

const HALF_WIDTH: f64 = 25.0;

/// The band for one pair of lengths. Any path of up to tercom's beam width in edits lies within it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Band {
    last_column: usize,
    last_row: usize,
    slope: f64,
    half_width: usize,
}

impl Band {
    pub fn new(hypothesis_words: usize, reference_words: usize) -> Self {
        let slope = reference_words as f64 / hypothesis_words.max(1) as f64;
        // A steep band is widened, so that its columns still touch.
        let widening = if slope / 2.0 > HALF_WIDTH {
            (slope / 2.0).ceil()
        } else {
            0.0
        };
        Self {
            last_column: hypothesis_words,
            last_row: reference_words,
            slope,
            half_width: (HALF_WIDTH + widening) as usize,
        }
    }

    /// The rows that are kept in a column.
    pub fn rows(self, column: usize) -> Range<usize> {
        let diagonal = (column as f64 * self.slope) as usize;
        let end = match column == 0 || column == self.last_column {
            true => usize::MAX,
            false => diagonal + self.half_width,
        };
        diagonal.saturating_sub(self.half_width)..end.min(self.last_row + 1)
    }

    /// Whether a path lies within the band.
    pub fn holds(self, operations: &[Operation]) -> bool {
        let (mut column, mut row) = (0, 0);
        operations.iter().all(|operation| {
            column += usize::from(operation.has_hypothesis_word());
            row += usize::from(operation.has_reference_word());
            self.rows(column).contains(&row)
        })
    }
}
