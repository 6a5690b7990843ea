//! One shift of a block of words, and the rearrangement that it stands for.

use std::fmt;

use crate::shifting::Swap;

/// One shift. Positions count from 0 in the hypothesis as the earlier moves have left it.
///
/// It is displayed as tercom's `first,last,destination`, with -1 for the front.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Move {
    /// The position of the block's first word.
    pub first: usize,
    /// The position of the block's last word.
    pub last: usize,
    /// The word that the block is put after, or `None` for the front. A destination inside the
    /// block means that it moves right by `destination - first` words.
    pub destination: Option<usize>,
}

impl Move {
    /// The number of words in the block.
    pub fn words(self) -> usize {
        self.last + 1 - self.first
    }

    /// Carries out the move on a hypothesis, or on anything that has an item for each of its words.
    ///
    /// # Panics
    /// If `words` is too short to hold the block and its destination.
    pub fn apply<T>(self, words: &mut [T]) {
        self.swap(words.len()).apply(words);
    }

    /// What the move does to a hypothesis of `length` words.
    pub(super) fn swap(self, length: usize) -> Swap {
        let after_block = self.last + 1;
        let gap = self.destination.map_or(0, |word| word + 1);
        let (start, middle, end) = if gap <= self.first {
            (gap, self.first, after_block)
        } else if gap > after_block {
            (self.first, after_block, gap)
        } else {
            let passed = gap - 1 - self.first;
            (self.first, after_block, length.min(after_block + passed))
        };
        Swap { start, middle, end }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{},{},", self.first, self.last)?;
        match self.destination {
            Some(word) => write!(formatter, "{word}"),
            None => formatter.write_str("-1"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(first: usize, last: usize, destination: Option<usize>, expected: &[u8; 6]) {
        let shift = Move {
            first,
            last,
            destination,
        };
        let mut letters = *b"abcdef";
        shift.apply(&mut letters);
        assert_eq!(&letters, expected, "{shift}");
        shift.swap(letters.len()).inverse().apply(&mut letters);
        assert_eq!(&letters, b"abcdef", "{shift} undone");
    }

    #[test]
    fn a_block_is_put_after_its_destination() {
        check(2, 3, None, b"cdabef");
        check(2, 3, Some(0), b"acdbef");
        check(2, 3, Some(1), b"abcdef");
        check(2, 3, Some(5), b"abefcd");
    }

    #[test]
    fn a_destination_inside_the_block_moves_it_right_as_far_as_there_is_room() {
        check(0, 2, Some(1), b"dabcef");
        check(0, 2, Some(2), b"deabcf");
        check(2, 4, Some(4), b"abfcde");
    }
}
