//! Turns words into small numbers, so that letter case is dealt with once and comparing is cheap.

use std::hash::BuildHasher;

/// A word or a character as a number. Those of a reference count up from 1.
pub(crate) type Symbol = u32;

/// Stands for all that the reference lacks. None of it can match, so it need not be told apart.
pub(crate) const UNKNOWN: Symbol = 0;

/// Whether words are compared after full Unicode lower-casing.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Case {
    #[default]
    Ignored,
    Kept,
}

/// The words of one segment's references, in an open-addressed table.
#[derive(Debug, Default)]
pub(crate) struct Vocabulary {
    case: Case,
    words: Words,
    lowered: String,
}

#[derive(Debug, Default)]
struct Words {
    slots: Vec<Symbol>,
    /// By symbol. Most words fit in an integer, which needs no allocation and compares in one step.
    packed: Vec<PackedWord>,
    /// The words that do not, end to end.
    long: String,
    hasher: foldhash::fast::RandomState,
}

impl Vocabulary {
    /// Forgets everything, and makes room for no more than `most_words` words.
    pub fn reset(&mut self, most_words: usize, case: Case) {
        self.case = case;
        let Words {
            slots,
            packed,
            long,
            ..
        } = &mut self.words;
        slots.clear();
        slots.resize((2 * most_words + 1).next_power_of_two().max(64), UNKNOWN);
        packed.clear();
        packed.push(PackedWord::NONE);
        long.clear();
    }

    /// Adds the words of a reference, and replaces `symbols` with theirs.
    #[inline]
    pub fn learn<'a>(
        &mut self,
        reference: impl Iterator<Item = &'a str>,
        symbols: &mut Vec<Symbol>,
    ) {
        symbols.clear();
        for word in reference {
            let key = key(word, self.case, &mut self.lowered);
            symbols.push(match self.words.find(key) {
                (slot, UNKNOWN) => self.words.insert(slot, key),
                (_, symbol) => symbol,
            });
        }
    }

    /// Replaces `symbols` with those of a hypothesis.
    #[inline]
    pub fn look_up<'a>(
        &mut self,
        hypothesis: impl Iterator<Item = &'a str>,
        symbols: &mut Vec<Symbol>,
    ) {
        symbols.clear();
        for word in hypothesis {
            symbols.push(self.words.find(key(word, self.case, &mut self.lowered)).1);
        }
    }

    /// Numbers a reference and a hypothesis afresh, heeding letter case.
    pub fn number(&mut self, texts: [&[&str]; 2], [hypothesis, reference]: &mut [Vec<Symbol>; 2]) {
        self.reset(2 * texts[1].len(), Case::Kept);
        self.learn(texts[1].iter().copied(), reference);
        self.look_up(texts[0].iter().copied(), hypothesis);
    }
}

impl Words {
    /// The slot that holds the word, or else the free one where it belongs, and what is in it.
    #[inline(always)]
    fn find(&self, key: Key) -> (usize, Symbol) {
        match key {
            Key::Short(packed) => self.probe(self.hasher.hash_one(packed), |it| it == packed),
            Key::Long(text) => self.probe(self.hasher.hash_one(text), |it| {
                it.place().is_some_and(|place| &self.long[place] == text)
            }),
        }
    }

    #[inline(always)]
    fn probe(&self, hash: u64, is_wanted: impl Fn(PackedWord) -> bool) -> (usize, Symbol) {
        let mut slot = hash as usize;
        loop {
            slot &= self.slots.len() - 1;
            let symbol = self.slots[slot];
            if symbol == UNKNOWN || is_wanted(self.packed[symbol as usize]) {
                return (slot, symbol);
            }
            slot += 1;
        }
    }

    #[inline(always)]
    fn insert(&mut self, slot: usize, key: Key) -> Symbol {
        self.slots[slot] = self.packed.len() as Symbol;
        self.packed.push(match key {
            Key::Short(packed) => packed,
            Key::Long(text) => {
                self.long.push_str(text);
                PackedWord::elsewhere(self.long.len() - text.len(), self.long.len())
            }
        });
        self.slots[slot]
    }
}

/// A word in the form in which it is looked up.
#[derive(Clone, Copy)]
enum Key<'a> {
    Short(PackedWord),
    Long(&'a str),
}

#[inline(always)]
fn key<'a>(word: &'a str, case: Case, buffer: &'a mut String) -> Key<'a> {
    match PackedWord::new(word) {
        packed if case == Case::Kept => packed.map_or(Key::Long(word), Key::Short),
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
    const NONE: Self = Self(0);

    /// Stands for a longer word by where it is kept. No length sets the topmost bit.
    fn elsewhere(start: usize, end: usize) -> Self {
        Self(1 << 127 | (end as u128) << 64 | start as u128)
    }

    fn place(self) -> Option<std::ops::Range<usize>> {
        (self.0 >> 127 == 1).then_some(self.0 as usize..(self.0 << 1 >> 65) as usize)
    }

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
        vocabulary.reset(1, Case::Ignored);
        vocabulary.learn([reference].into_iter(), &mut learnt);
        vocabulary.look_up([hypothesis].into_iter(), &mut found);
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
            let Key::Short(packed) = key(&word, Case::Ignored, &mut String::new()) else {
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
            let mut vocabulary = Vocabulary::default();
            vocabulary.reset(words.len(), Case::Ignored);
            vocabulary.learn(words.iter().copied(), &mut symbols);
            for (one, symbol) in words.iter().zip(&symbols) {
                for (other, other_symbol) in words.iter().zip(&symbols) {
                    let equal = one.to_lowercase() == other.to_lowercase();
                    prop_assert_eq!(symbol == other_symbol, equal);
                }
            }
        }
    }
}
