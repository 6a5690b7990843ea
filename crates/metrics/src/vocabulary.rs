//! Turns words into small numbers, so that letter case is dealt with once and comparing is cheap.

use std::hash::BuildHasher;

use crate::packed_word::PackedWord;
use crate::split::Spaces;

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
    /// A line with room to read beyond its last word.
    padded: Vec<u8>,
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
            symbols.push(self.words.add(key));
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

    /// Numbers the words of a hypothesis and a reference afresh, faster than if they were split first.
    pub fn number_lines(
        &mut self,
        lines: [&str; 2],
        spaces: Spaces,
        case: Case,
        [hypothesis, reference]: &mut [Vec<Symbol>; 2],
    ) {
        self.reset(lines[1].len().div_ceil(2), case);
        self.number_line(lines[1], spaces, reference, |words, key| words.add(key));
        self.number_line(lines[0], spaces, hypothesis, |words, key| words.find(key).1);
    }

    #[inline(always)]
    fn number_line(
        &mut self,
        line: &str,
        spaces: Spaces,
        symbols: &mut Vec<Symbol>,
        symbol: impl Fn(&mut Words, Key) -> Symbol,
    ) {
        symbols.clear();
        line.as_bytes().clone_into(&mut self.padded);
        self.padded.extend([0; 16]);
        for place in spaces.places(line) {
            let key = match PackedWord::at_start_of(&self.padded[place.start..], place.len()) {
                Some(packed) if self.case == Case::Kept => Key::Short(packed),
                Some(packed) if packed.is_plain() => Key::Short(packed.to_ascii_lowercase()),
                _ => key(&line[place], self.case, &mut self.lowered),
            };
            symbols.push(symbol(&mut self.words, key));
        }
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
            if (symbol == UNKNOWN) | is_wanted(self.packed[symbol as usize]) {
                return (slot, symbol);
            }
            slot += 1;
        }
    }

    #[inline(always)]
    fn add(&mut self, key: Key) -> Symbol {
        let (slot, known) = self.find(key);
        if known != UNKNOWN {
            return known;
        }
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
        Some(packed) if packed.is_plain() || has_only_ascii_capitals(word) => {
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
            let (line, mut numbered) = (words.join(" "), [Vec::new(), Vec::new()]);
            Vocabulary::default().number_lines([&line.to_lowercase(), &line], Spaces::Ascii, Case::Ignored, &mut numbered);
            prop_assert_eq!(&numbered[0], &numbered[1]);
            for (one, symbol) in words.iter().zip(&symbols) {
                for (other, other_symbol) in words.iter().zip(&symbols) {
                    let equal = one.to_lowercase() == other.to_lowercase();
                    prop_assert_eq!(symbol == other_symbol, equal);
                }
            }
        }
    }
}
