//! Splits a text at whitespace, by either of the two definitions that the reference tools use.

use std::ops::Range;

/// How many bytes are searched for separators at a time: one for each bit of a mask.
const CHUNK_BYTES: usize = u64::BITS as usize;

/// Low enough that a list of words seldom has to grow.
const BYTES_PER_WORD: usize = 4;

/// What separates words.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spaces {
    /// Java's: the space, and tab to carriage return.
    Ascii,
    /// Python's: Unicode's White_Space, and the four information separators.
    Unicode,
}

/// Whether Python takes a character for whitespace.
#[inline]
pub(crate) fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{1C}'..='\u{1F}')
}

impl Spaces {
    /// The words of `text`, one at a time.
    #[inline]
    pub fn split(self, text: &str) -> impl Iterator<Item = &str> {
        self.places(text).map(|place| &text[place])
    }

    /// Where the words of `text` lie.
    #[inline]
    pub fn places(self, text: &str) -> Split<'_> {
        Split {
            text,
            spaces: self,
            chunk_end: 0,
            candidates: 0,
            start: 0,
        }
    }

    /// The words of `text`.
    pub fn words(self, text: &str) -> Vec<&str> {
        let mut words = Vec::with_capacity(text.len() / BYTES_PER_WORD + 1);
        words.extend(self.split(text));
        words
    }

    /// The number of words in `text`.
    pub fn count(self, text: &str) -> usize {
        const LANES: usize = 16;
        let bytes = text.as_bytes();
        if !(LANES + 1..LANES * usize::from(u8::MAX)).contains(&bytes.len()) {
            return self.places(text).count();
        }
        // A word starts wherever a separator is followed by something else.
        let (mut starts, mut rare) = ([0_u8; LANES], [false; LANES]);
        for start in (0..bytes.len() - 1).step_by(LANES) {
            // The last window overlaps the one before it.
            let overlap = (start + LANES + 1).saturating_sub(bytes.len());
            let window = &bytes[start - overlap..][..=LANES];
            for lane in 0..LANES {
                let is_start = is_ascii_space(window[lane]) & !is_ascii_space(window[lane + 1]);
                starts[lane] =
                    starts[lane].wrapping_add(u8::from(is_start & (lane as u8 >= overlap as u8)));
                rare[lane] |= is_rare_space(window[lane + 1]);
            }
        }
        if self == Self::Unicode && (rare != [false; LANES] || is_rare_space(bytes[0])) {
            return self.places(text).count();
        }
        usize::from(!is_ascii_space(bytes[0])) + starts.into_iter().map(usize::from).sum::<usize>()
    }
}

/// The words of a text. Testing byte by byte would take as long as scoring the sentence, so
/// separators are found in bulk.
pub(crate) struct Split<'a> {
    text: &'a str,
    spaces: Spaces,
    chunk_end: usize,
    /// The bytes of the current chunk that may begin a separator and are still to be looked at.
    candidates: u64,
    start: usize,
}

impl Iterator for Split<'_> {
    type Item = Range<usize>;

    #[inline(always)]
    fn next(&mut self) -> Option<Range<usize>> {
        let bytes = self.text.as_bytes();
        loop {
            while self.candidates == 0 {
                if self.chunk_end >= bytes.len() {
                    let start = std::mem::replace(&mut self.start, bytes.len());
                    return (start < bytes.len()).then_some(start..bytes.len());
                }
                self.candidates = candidates(&bytes[self.chunk_end..], self.spaces);
                self.chunk_end += CHUNK_BYTES;
            }
            let end = self.chunk_end - CHUNK_BYTES + self.candidates.trailing_zeros() as usize;
            self.candidates &= self.candidates - 1;
            let width = match bytes[end] {
                ..0x80 => 1,
                _ => match self.text[end..].chars().next() {
                    Some(character) if is_space(character) => character.len_utf8(),
                    _ => continue,
                },
            };
            let start = std::mem::replace(&mut self.start, end + width);
            if start < end {
                return Some(start..end);
            }
        }
    }
}

/// Unlike `u8::is_ascii_whitespace`, this includes the vertical tab.
#[inline]
fn is_ascii_space(byte: u8) -> bool {
    (byte == b' ') | (byte.wrapping_sub(b'\t') <= b'\r' - b'\t')
}

/// Whether a byte may begin one of the separators that only Python knows.
#[inline]
fn is_rare_space(byte: u8) -> bool {
    (byte.wrapping_sub(0x1C) < 4) | (byte == 0xC2) | (byte.wrapping_sub(0xE1) < 3)
}

/// Bit `n` is set if byte `n` may begin a separator.
fn candidates(bytes: &[u8], spaces: Spaces) -> u64 {
    /// Multiplying by this gathers the lowest bit of each of eight bytes into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;

    let mut flags = bytes
        .first_chunk::<CHUNK_BYTES>()
        .copied()
        .unwrap_or_else(|| {
            let mut padded = [0; CHUNK_BYTES];
            padded[..bytes.len()].copy_from_slice(bytes);
            padded
        });
    let is_unicode = spaces == Spaces::Unicode;
    for byte in &mut flags {
        *byte = u8::from(is_ascii_space(*byte) | (is_unicode & is_rare_space(*byte)));
    }
    let (groups, _) = flags.as_chunks();
    groups.iter().rev().fold(0, |mask, &group| {
        mask << 8 | u64::from_le_bytes(group).wrapping_mul(GATHER) >> 56
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn only_python_splits_at_other_spaces() {
        let text = "10\u{A0}€\u{B}東京\u{3000}大阪";
        assert_eq!(Spaces::Ascii.words(text), ["10\u{A0}€", "東京\u{3000}大阪"]);
        assert_eq!(Spaces::Unicode.words(text), ["10", "€", "東京", "大阪"]);
    }

    #[test]
    fn every_unicode_space_splits() {
        for space in ('\0'..=char::MAX).filter(|&it| is_space(it)) {
            assert_eq!(Spaces::Unicode.words(&format!("a{space}b")), ["a", "b"]);
        }
    }

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn splitting_in_bulk_equals_splitting_by_character(
            text in "[ \t-\ra-c\u{1C}\u{85}\u{A0}«あ中ب\u{301}🎉]{0,200}|[ ab]{0,300}",
        ) {
            let ascii = |it: char| matches!(it, ' ' | '\t'..='\r');
            for (spaces, separates) in [(Spaces::Ascii, ascii as fn(char) -> bool), (Spaces::Unicode, is_space)] {
                let expected: Vec<_> = text.split(separates).filter(|it| !it.is_empty()).collect();
                prop_assert_eq!(spaces.count(&text), expected.len());
                prop_assert_eq!(spaces.words(&text), expected);
            }
        }
    }
}
