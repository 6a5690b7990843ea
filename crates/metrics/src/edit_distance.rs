//! The Levenshtein distance between two texts, in characters or in words, in linear memory.

use crate::Words;
use crate::levenshtein::{BLOCK_ROWS, Block, Carry};
use crate::scorer::Buffers;
use crate::split::Spaces;
use crate::vocabulary::{Case, Symbol};

/// How many blocks are worked on side by side. They hide each other's latency, and fit in registers.
const BLOCKS_PER_PASS: usize = 4;

/// Character edits, reference characters, word edits and reference words.
pub(crate) const STATISTICS: usize = 4;

/// Works out distances, with buffers that outlive a segment.
#[derive(Debug, Default)]
pub(crate) struct Distance {
    /// Symbol after symbol, its positions in each block of this pass. All are 0 between passes.
    masks: Vec<u64>,
    /// By column, what one pass hands down to the next.
    carries: Vec<Carry>,
}

impl Distance {
    /// The distance between two sequences of small numbers or of code points.
    #[inline]
    pub fn between(&mut self, text: &[Symbol], pattern: &[Symbol]) -> usize {
        let symbols = pattern.iter().fold(0, |any, &it| any | it) as usize + 1;
        if self.masks.len() < symbols * BLOCKS_PER_PASS {
            self.masks.resize(symbols * BLOCKS_PER_PASS, 0);
        }
        let rise = match pattern.len().div_ceil(BLOCK_ROWS) {
            0 => 0,
            1 => self.pass::<1, false>(text, pattern),
            2 => self.pass::<2, false>(text, pattern),
            3 => self.pass::<3, false>(text, pattern),
            _ => self.in_several_passes(text, pattern),
        };
        text.len().wrapping_add_signed(rise)
    }

    fn in_several_passes(&mut self, text: &[Symbol], pattern: &[Symbol]) -> isize {
        self.carries.clear();
        self.carries.resize(text.len(), Carry::TOP_ROW);
        let pass = |rows: &[Symbol]| match rows.len().div_ceil(BLOCK_ROWS) {
            1 => self.pass::<1, true>(text, rows),
            2 => self.pass::<2, true>(text, rows),
            3 => self.pass::<3, true>(text, rows),
            _ => self.pass::<BLOCKS_PER_PASS, true>(text, rows),
        };
        pattern.chunks(BLOCKS_PER_PASS * BLOCK_ROWS).map(pass).sum()
    }

    /// How much the last column rises over `rows`.
    fn pass<const BLOCKS: usize, const CARRIES: bool>(
        &mut self,
        text: &[Symbol],
        rows: &[Symbol],
    ) -> isize {
        let (masks, _) = self.masks.as_chunks_mut::<BLOCKS>();
        for (block, rows) in (0..BLOCKS).zip(rows.chunks(BLOCK_ROWS)) {
            let mut bit = 1_u64;
            for &symbol in rows {
                masks[symbol as usize][block] |= bit;
                bit <<= 1;
            }
        }
        let mut blocks = [Block::in_first_column(0); BLOCKS];
        let mut advance = |symbol: Symbol, mut carry| {
            for (block, &matches) in blocks
                .iter_mut()
                .zip(masks.get(symbol as usize).unwrap_or(&[0; BLOCKS]))
            {
                carry = block.advance(matches, carry);
            }
            carry
        };
        if CARRIES {
            for (&symbol, carry) in text.iter().zip(&mut self.carries) {
                *carry = advance(symbol, *carry);
            }
        } else {
            text.iter()
                .for_each(|&symbol| _ = advance(symbol, Carry::TOP_ROW));
        }
        rows.iter()
            .for_each(|&symbol| masks[symbol as usize] = [0; BLOCKS]);
        let rises = blocks.iter().enumerate();
        rises
            .map(|(index, block)| block.rise_over(rows.len() - index * BLOCK_ROWS))
            .sum()
    }
}

/// The distance between two texts in code points.
pub(crate) fn in_characters(one: &str, other: &str, buffers: &mut Buffers) -> usize {
    let (start, end) = common_ends(one, other);
    let start = one.floor_char_boundary(start);
    let end = one.len() - one.ceil_char_boundary(one.len() - end);
    for (text, symbols) in [one, other].into_iter().zip(&mut buffers.pair) {
        code_points(&text[start..text.len() - end], symbols);
    }
    let [one, other] = &buffers.pair;
    // Rows come 64 at a time, so the longer text makes the cheaper rows.
    let (text, pattern) = if one.len() < other.len() {
        (one, other)
    } else {
        (other, one)
    };
    buffers.distance.between(text, pattern)
}

/// Replaces `symbols` with the code points of `text`. Stretches of ASCII are widened in bulk.
fn code_points(mut text: &str, symbols: &mut Vec<Symbol>) {
    const STRETCH: usize = 16;
    symbols.clear();
    while !text.is_empty() {
        let (stretch, rest) = text.split_at(text.ceil_char_boundary(STRETCH));
        match stretch.as_bytes().first_chunk::<STRETCH>() {
            Some(bytes) if stretch.is_ascii() => symbols.extend(bytes.map(Symbol::from)),
            _ => symbols.extend(stretch.chars().map(Symbol::from)),
        }
        text = rest;
    }
}

fn in_words(hypothesis: &str, reference: &str, buffers: &mut Buffers) -> usize {
    let lines = differing_words(hypothesis, reference);
    buffers
        .vocabulary
        .number_lines(lines, Spaces::Unicode, Case::Kept, &mut buffers.pair);
    buffers.distance.between(&buffers.pair[0], &buffers.pair[1])
}

/// The statistics against one reference.
pub(crate) fn measure(
    hypothesis: &str,
    reference: &str,
    words: Words,
    buffers: &mut Buffers,
) -> [f64; STATISTICS] {
    let (spaced_hypothesis, spaced_reference) =
        (words.space_out(hypothesis), words.space_out(reference));
    let mut counts = [
        0,
        reference.chars().count(),
        0,
        Spaces::Unicode.count(&spaced_reference),
    ];
    if hypothesis != reference {
        counts[0] = in_characters(hypothesis, reference, buffers);
        counts[2] = in_words(&spaced_hypothesis, &spaced_reference, buffers);
    }
    counts.map(|it| it as f64)
}

/// What is left of two lines without the whole words that both begin with and both end with.
#[inline]
pub(crate) fn differing_words<'a>(one: &'a str, other: &'a str) -> [&'a str; 2] {
    let (start, end) = common_ends(one, other);
    if start == one.len() && start == other.len() {
        return ["", ""];
    }
    let is_space = |byte: &u8| *byte == b' ';
    let start = one.as_bytes()[..start]
        .iter()
        .rposition(is_space)
        .map_or(0, |it| it + 1);
    let tail = &one.as_bytes()[one.len() - end..];
    let end = tail.iter().position(is_space).map_or(0, |it| end - it);
    [one, other].map(|line| &line[start..line.len() - end])
}

/// How many bytes two texts share at their start, and of the rest at their end.
#[inline]
fn common_ends(one: &str, other: &str) -> (usize, usize) {
    let (one, other) = (one.as_bytes(), other.as_bytes());
    let ahead = one.as_chunks::<8>().0.iter().zip(other.as_chunks().0);
    let start = common_bytes(ahead, u64::from_le_bytes, one.iter().zip(other));
    let (one, other) = (&one[start..], &other[start..]);
    let behind = one
        .as_rchunks::<8>()
        .1
        .iter()
        .rev()
        .zip(other.as_rchunks().1.iter().rev());
    (
        start,
        common_bytes(
            behind,
            u64::from_be_bytes,
            one.iter().rev().zip(other.iter().rev()),
        ),
    )
}

/// Compares eight bytes at a time, read so that the first is the lowest, and then the last few.
#[inline]
fn common_bytes<'a>(
    groups: impl Iterator<Item = (&'a [u8; 8], &'a [u8; 8])>,
    read: impl Fn([u8; 8]) -> u64,
    bytes: impl Iterator<Item = (&'a u8, &'a u8)>,
) -> usize {
    let mut common = 0;
    for (&one, &other) in groups {
        match read(one) ^ read(other) {
            0 => common += 8,
            difference => return common + difference.trailing_zeros() as usize / 8,
        }
    }
    common
        + bytes
            .skip(common)
            .take_while(|(one, other)| one == other)
            .count()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{plain_column, related_pair, seeded, spelt};

    #[test]
    fn kitten_is_three_edits_from_sitting() {
        let statistics = measure(
            "a kitten",
            "a sitting",
            Words::Spaces,
            &mut Buffers::default(),
        );
        assert_eq!(statistics, [3.0, 9.0, 1.0, 2.0]);
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn word_distances_equal_the_textbook_ones((text, pattern) in related_pair(600)) {
            let found = in_words(&spelt(&text), &spelt(&pattern), &mut Buffers::default());
            prop_assert_eq!(found, plain_column(&text, &pattern)[pattern.len()]);
        }

        /// Many of these characters share their first or their last byte.
        #[test]
        fn character_distances_equal_the_textbook_ones(texts in ["[aäéĩ中丮ب🎉]{0,12}|[ab]{0,99}"; 2]) {
            let [one, other] = texts.each_ref().map(|it| it.chars().map(Symbol::from).collect::<Vec<_>>());
            let found = in_characters(&texts[0], &texts[1], &mut Buffers::default());
            prop_assert_eq!(found, plain_column(&one, &other)[other.len()]);
        }
    }
}
