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

#[inline]
fn key<'a>(word: &'a str, buffer: &'a mut String) -> Key<'a> {
    if let Some(packed) = PackedWord::new(word).and_then(PackedWord::lower_case_if_ascii) {
        return Key::Short(packed);
    }
    let lowered = lower_case(word, buffer);
    PackedWord::new(lowered).map_or(Key::Long(lowered), Key::Short)
}

/// The same as `str::to_lowercase`, but seldom allocating.
fn lower_case<'a>(word: &'a str, buffer: &'a mut String) -> &'a str {
    if word.chars().all(is_surely_unchanged) {
        return word;
    }
    if word.chars().all(|c| c.is_ascii() || is_surely_unchanged(c)) {
        word.clone_into(buffer);
        buffer.make_ascii_lowercase();
    } else {
        *buffer = word.to_lowercase();
    }
    buffer
}

/// Whether lower-casing leaves `character` alone, as far as can be told without a slow search.
fn is_surely_unchanged(character: char) -> bool {
    match character {
        '\0'..='\u{BF}' => !character.is_ascii_uppercase(),
        // Hebrew to Myanmar; punctuation; CJK; Hangul; full-width punctuation and digits.
        '\u{590}'..='\u{109F}'
        | '\u{2000}'..='\u{20FF}'
        | '\u{2E00}'..='\u{A63F}'
        | '\u{AC00}'..='\u{FF20}' => true,
        _ => character.is_lowercase(),
    }
}

/// Up to 15 bytes of text, with their number in the sixteenth.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct PackedWord(u128);

impl PackedWord {
    /// Reads the two ends of the word, which may overlap: a copy of varying length is much slower.
    #[inline]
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

    /// Lower-cases all bytes at once. The length is too small to be taken for a letter.
    #[inline]
    fn lower_case_if_ascii(self) -> Option<Self> {
        const fn in_every_byte(byte: u8) -> u128 {
            u128::from_le_bytes([byte; 16])
        }
        const TOP_BITS: u128 = in_every_byte(0x80);
        if self.0 & TOP_BITS != 0 {
            return None;
        }
        let from_a = self.0 + in_every_byte(0x80 - b'A');
        let after_z = self.0 + in_every_byte(0x7F - b'Z');
        let capitals = from_a & !after_z & TOP_BITS;
        // A small letter is its capital plus 0x20, two bits below the top one.
        Some(Self(self.0 | capitals >> 2))
    }
}
