//! Turns words into small numbers, so that letter case is dealt with once and comparing is cheap.

use foldhash::HashMap;

/// A word as a number. Those of a reference count up from 1.
pub(crate) type Symbol = u32;

/// Stands for every word that the reference lacks. None can match, so they need not be told apart.
const UNKNOWN: Symbol = 0;

/// The words of one reference, compared after full Unicode lower-casing.
#[derive(Debug, Default)]
pub(crate) struct Vocabulary {
    /// Most words fit in an integer, which needs no allocation and compares in one step.
    short: HashMap<PackedWord, Symbol>,
    long: HashMap<String, Symbol>,
    lowered: String,
}

impl Vocabulary {
    /// Forgets the previous reference, and replaces `symbols` with those of this one.
    pub fn learn(&mut self, reference: &[&str], symbols: &mut Vec<Symbol>) {
        self.short.clear();
        self.long.clear();
        symbols.clear();
        symbols.extend(reference.iter().map(|word| {
            let unused = (self.short.len() + self.long.len() + 1) as Symbol;
            match key(word, &mut self.lowered) {
                Key::Short(packed) => *self.short.entry(packed).or_insert(unused),
                Key::Long(text) => *self.long.entry(text.to_owned()).or_insert(unused),
            }
        }));
    }

    /// Replaces `symbols` with those of a hypothesis.
    pub fn look_up(&mut self, hypothesis: &[&str], symbols: &mut Vec<Symbol>) {
        symbols.clear();
        symbols.extend(hypothesis.iter().map(|word| {
            let known = match key(word, &mut self.lowered) {
                Key::Short(packed) => self.short.get(&packed),
                Key::Long(text) => self.long.get(text),
            };
            known.copied().unwrap_or(UNKNOWN)
        }));
    }
}

/// A lower-cased word in the form in which it is looked up.
enum Key<'a> {
    Short(PackedWord),
    Long(&'a str),
}

#[inline(always)]
fn key<'a>(word: &'a str, buffer: &'a mut String) -> Key<'a> {
    match PackedWord::new(word) {
        Some(packed) if packed.is_ascii() || has_only_ascii_capitals(word) => {
            Key::Short(packed.to_ascii_lowercase())
        }
        _ => key_of_any_word(word, buffer),
    }
}

fn key_of_any_word<'a>(word: &str, buffer: &'a mut String) -> Key<'a> {
    if has_only_ascii_capitals(word) {
        word.clone_into(buffer);
        buffer.make_ascii_lowercase();
    } else {
        *buffer = word.to_lowercase();
    }
    PackedWord::new(buffer).map_or(Key::Long(buffer), Key::Short)
}

/// Whether Unicode's slow tables are sure not to be needed to lower-case `word`.
fn has_only_ascii_capitals(word: &str) -> bool {
    word.chars().all(|character| match character {
        // ASCII; Latin-1 but for its capitals; small Cyrillic letters.
        '\0'..='\u{BF}' | '\u{DF}'..='\u{FF}' | '\u{430}'..='\u{45F}' => true,
        // Hebrew to Myanmar; punctuation; CJK; Hangul to full-width digits.
        '\u{590}'..='\u{109F}'
        | '\u{2000}'..='\u{20FF}'
        | '\u{2E00}'..='\u{A63F}'
        | '\u{AC00}'..='\u{FF20}' => true,
        _ => character.is_lowercase(),
    })
}

/// Up to 15 bytes of text, with their number in the sixteenth.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct PackedWord(u128);

impl PackedWord {
    const TOP_BITS: u128 = in_every_byte(0x80);

    /// Reads the two ends of the word, which may overlap: a copy of varying length is much slower.
    #[inline(always)]
    fn new(word: &str) -> Option<Self> {
        let bytes = word.as_bytes();
        let length = bytes.len();
        let (low, high) = match length {
            0 => (0, 0),
            1..4 => {
                let ends = [bytes[0], bytes[length / 2], bytes[length - 1], 0];
                (u32::from_le_bytes(ends).into(), 0)
            }
            4..=8 => (
                u32::from_le_bytes(*bytes.first_chunk()?).into(),
                u32::from_le_bytes(*bytes.last_chunk()?).into(),
            ),
            9..16 => (
                u64::from_le_bytes(*bytes.first_chunk()?),
                u64::from_le_bytes(*bytes.last_chunk()?) >> 8,
            ),
            _ => return None,
        };
        let high = high | (length as u64) << 56;
        Some(Self(u128::from(high) << 64 | u128::from(low)))
    }

    fn is_ascii(self) -> bool {
        self.0 & Self::TOP_BITS == 0
    }

    /// Lower-cases all bytes at once. The length is too small to be taken for a letter.
    fn to_ascii_lowercase(self) -> Self {
        let low_bits = self.0 & !Self::TOP_BITS;
        let from_a = low_bits + in_every_byte(0x80 - b'A');
        let after_z = low_bits + in_every_byte(0x7F - b'Z');
        let capitals = from_a & !after_z & !self.0 & Self::TOP_BITS;
        // A small letter is its capital plus 0x20, two bits below the top one.
        Self(self.0 | capitals >> 2)
    }
}

const fn in_every_byte(byte: u8) -> u128 {
    u128::from_le_bytes([byte; 16])
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn are_the_same(hypothesis: &str, reference: &str) -> bool {
        let mut vocabulary = Vocabulary::default();
        let (mut learnt, mut found) = (Vec::new(), Vec::new());
        vocabulary.learn(&[reference], &mut learnt);
        vocabulary.look_up(&[hypothesis], &mut found);
        found == learnt
    }

    #[test]
    fn letter_case_is_ignored() {
        assert!(are_the_same("The", "tHE"));
        assert!(are_the_same("ÜBERSETZUNGSQUALITÄT", "Übersetzungsqualität"));
        assert!(are_the_same("МОСКВА", "Москва"));
        assert!(are_the_same("ΟΔΟΣ", "οδο\u{3C2}"));
        // The Kelvin sign is longer than its small letter, so only one side fits in an integer.
        assert!(are_the_same("\u{212A}ilogrammeters", "kilogrammeters"));
    }

    #[test]
    fn nothing_else_is_ignored() {
        assert!(!are_the_same("ΟΔΟΣ", "οδο\u{3C3}"));
        assert!(!are_the_same("STRASSE", "straße"));
        assert!(!are_the_same("İstanbul", "istanbul"));
        assert!(!are_the_same("cafe\u{301}", "café"));
        assert!(!are_the_same("👍🏽", "👍"));
        assert!(!are_the_same("@[", "`{"));
        assert!(!are_the_same("", "\0"));
    }

    #[test]
    fn every_byte_of_a_word_counts() {
        for length in 1..20 {
            let word = "a".repeat(length);
            assert!(!are_the_same(&word, &word[1..]));
            for position in 0..length {
                let with = |letter| [&word[..position], letter, &word[position + 1..]].concat();
                assert!(!are_the_same(&word, &with("b")));
                assert!(are_the_same(&word, &with("A")));
            }
        }
    }

    #[test]
    fn the_short_cut_holds_for_every_character() {
        for character in '\0'..=char::MAX {
            let word = character.to_string();
            let Key::Short(packed) = key(&word, &mut String::new()) else {
                panic!("{character:?} is not short");
            };
            assert_eq!(Some(packed), PackedWord::new(&word.to_lowercase()));
        }
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn words_share_a_symbol_if_they_are_equal_in_lower_case(
            words in vec("(x{13})?[aAäÄΣσςǅǆ中ب\u{301}🎉]{0,2}", 0..30),
        ) {
            let words: Vec<_> = words.iter().map(String::as_str).collect();
            let mut symbols = Vec::new();
            Vocabulary::default().learn(&words, &mut symbols);
            for (one, symbol) in words.iter().zip(&symbols) {
                for (other, other_symbol) in words.iter().zip(&symbols) {
                    let equal = one.to_lowercase() == other.to_lowercase();
                    prop_assert_eq!(symbol == other_symbol, equal);
                }
            }
        }
    }
}
