//! Splits a text into words as tercom does.

/// How many bytes are searched for separators at a time: one for each bit of a mask.
const CHUNK_BYTES: usize = u64::BITS as usize;

/// Low enough that the list of words seldom has to grow.
const BYTES_PER_WORD: usize = 4;

/// The words of `text` under tercom's default options, in their original letter case.
///
/// Spaces and ASCII control characters are trimmed from both ends, and the rest is split on ASCII
/// whitespace alone. Punctuation stays attached, and a no-break or ideographic space joins words.
pub fn words(text: &str) -> Vec<&str> {
    let text = text.trim_matches(|character| character <= ' ');
    let mut words = Vec::with_capacity(text.len().min(super::MAX_WORDS) / BYTES_PER_WORD + 1);
    let mut start = 0;
    // Testing byte by byte takes as long as scoring the sentence, so separators are found in bulk.
    for (index, chunk) in text.as_bytes().chunks(CHUNK_BYTES).enumerate() {
        let mut separators = separator_mask(chunk);
        while separators != 0 {
            let end = index * CHUNK_BYTES + separators.trailing_zeros() as usize;
            if start < end {
                words.push(&text[start..end]);
            }
            start = end + 1;
            separators &= separators - 1;
        }
    }
    if start < text.len() {
        words.push(&text[start..]);
    }
    words
}

/// Unlike `u8::is_ascii_whitespace`, this includes the vertical tab.
fn is_separator(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Bit `n` is set if byte `n` of the chunk is a separator.
fn separator_mask(chunk: &[u8]) -> u64 {
    /// Multiplying by this gathers the lowest bit of each of eight bytes into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;

    let mut flags = [0; CHUNK_BYTES];
    flags[..chunk.len()].copy_from_slice(chunk);
    for byte in &mut flags {
        *byte = is_separator(*byte).into();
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
    fn ascii_whitespace_splits() {
        assert_eq!(words(" A\tb,  c\u{B}d\r\n"), ["A", "b,", "c", "d"]);
        assert!(words(" \t ").is_empty());
    }

    #[test]
    fn other_spaces_do_not_split() {
        assert_eq!(
            words("10\u{A0}€ 東京\u{3000}大阪"),
            ["10\u{A0}€", "東京\u{3000}大阪"]
        );
    }

    #[test]
    fn control_characters_are_trimmed_only_from_the_ends() {
        assert_eq!(words("\u{1}a\u{1F} b\u{1F}"), ["a\u{1F}", "b"]);
    }

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn splitting_in_bulk_equals_splitting_by_character(
            text in "[ \t-\ra-c\u{85}\u{A0}中ب\u{301}🎉]{0,200}",
        ) {
            let mut expected: Vec<_> = text.split([' ', '\t', '\n', '\u{B}', '\u{C}', '\r']).collect();
            expected.retain(|word| !word.is_empty());
            prop_assert_eq!(words(&text), expected);
        }

        /// Whether a sigma is final depends on its neighbours, but never on those across a space.
        #[test]
        fn lower_casing_each_word_equals_lower_casing_the_line(
            text in "[ \t-\r\u{1}ΣΑσİa.'\u{AD}\u{301}]{0,30}",
        ) {
            let each: Vec<_> = words(&text).iter().map(|word| word.to_lowercase()).collect();
            let line = text.to_lowercase();
            prop_assert_eq!(each, words(&line));
        }
    }
}
