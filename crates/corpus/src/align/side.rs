//! What the aligner sees of a document: each sentence's length, word stems and marks.

use std::ops::Range;

use foldhash::HashMap;
use postedit_core::script::{is_hangul_syllable, is_ideograph, is_kana, is_southeast_asian};

use super::Sentence;

/// Words that start with the same four letters are often cognates (Simard, Foster and Isabelle 1992).
const STEM_LETTERS: u32 = 4;

/// A stem's number, which both sides share.
pub(super) type Stem = u32;

/// One of the two documents.
pub(super) struct Side {
    /// The sorted, distinct stems of each sentence.
    pub stems: Vec<Vec<Stem>>,
    /// In how many sentences each stem occurs.
    pub frequency: Vec<u32>,
    pub kinds: Vec<StemKind>,
    pub marks: Vec<Marks>,
    /// The length of all the sentences before each one, and of all.
    before: Vec<f64>,
}

/// How likely a stem is to be spelled the same in a translation.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum StemKind {
    Number,
    Long,
    Short,
    Sign,
}

/// How a sentence begins and ends.
#[derive(Clone, Copy)]
pub(super) struct Marks {
    pub opening: Opening,
    pub closing: Closing,
    /// 0 within a block, and above that the kind of block that it ends.
    pub block: u8,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Opening {
    Capital,
    Small,
    Digit,
    Quote,
    Other,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Closing {
    Stop,
    Question,
    Exclamation,
    Colon,
    Pause,
    Quote,
    Nothing,
}

impl Side {
    pub fn pair(source: &[Sentence], target: &[Sentence]) -> [Self; 2] {
        let mut stemmer = Stemmer::default();
        let stems =
            [source, target].map(|side| side.iter().map(|it| stemmer.stems(it.text)).collect());
        let [first, second] = stems;
        [(source, first), (target, second)].map(|(side, stems)| Self::new(side, stems, &stemmer))
    }

    fn new(sentences: &[Sentence], stems: Vec<Vec<Stem>>, stemmer: &Stemmer) -> Self {
        let mut frequency = vec![0; stemmer.kinds.len()];
        for &stem in stems.iter().flatten() {
            frequency[stem as usize] += 1;
        }
        let mut before = vec![0.0];
        for (index, sentence) in sentences.iter().enumerate() {
            before.push(before[index] + length(sentence.text));
        }
        Self {
            stems,
            frequency,
            kinds: stemmer.kinds.clone(),
            marks: sentences.iter().map(Marks::of).collect(),
            before,
        }
    }

    pub fn count(&self) -> usize {
        self.stems.len()
    }

    pub fn length(&self, span: &Range<usize>) -> f32 {
        (self.before[span.end] - self.before[span.start]) as f32
    }

    pub fn total_length(&self) -> f32 {
        self.length(&(0..self.count()))
    }
}

/// About as many letters as the text would take in a Latin script.
fn length(text: &str) -> f64 {
    let letters = text.chars().map(|it| match it {
        _ if it.is_whitespace() => 0.0,
        _ if is_kana(it) => 1.5,
        _ if is_hangul_syllable(it) => 2.0,
        _ if is_ideograph(it) => 3.5,
        _ => 1.0,
    });
    1.0 + letters.sum::<f64>()
}

impl Marks {
    fn of(sentence: &Sentence) -> Self {
        let is_quote = |it| "\"'«»‹›“”„‘’‚「」『』".contains(it);
        let text = sentence.text.trim();
        let opening = match text.trim_start_matches(['¿', '¡']).chars().next() {
            Some(it) if it.is_lowercase() => Opening::Small,
            Some(it) if it.is_alphabetic() => Opening::Capital,
            Some(it) if it.is_numeric() => Opening::Digit,
            Some(it) if is_quote(it) || "-–—".contains(it) => Opening::Quote,
            _ => Opening::Other,
        };
        let bare = text.trim_end_matches(|it: char| is_quote(it) || " )]）".contains(it));
        let closing = match bare.chars().next_back() {
            Some('?' | '？' | '؟') => Closing::Question,
            Some('!' | '！') => Closing::Exclamation,
            _ if text.ends_with(is_quote) => Closing::Quote,
            Some('.' | '。' | '．' | '…' | '।' | '۔' | '։' | '።') => Closing::Stop,
            Some(':' | '：') => Closing::Colon,
            Some(';' | '；' | '؛' | ',' | '，' | '、') => Closing::Pause,
            _ => Closing::Nothing,
        };
        Self {
            opening,
            closing,
            block: sentence.ends.map_or(0, |kind| kind as u8 + 1),
        }
    }
}

/// Numbers the stems of both sides, so that names, numbers and cognates get the same number.
#[derive(Default)]
struct Stemmer {
    numbers: HashMap<u64, Stem>,
    kinds: Vec<StemKind>,
}

/// The letters of a word or the digits of a number so far, packed.
#[derive(Default)]
struct Run {
    key: u64,
    size: u32,
    is_number: bool,
}

impl Stemmer {
    fn stems(&mut self, text: &str) -> Vec<Stem> {
        let (mut stems, mut run) = (Vec::new(), Run::default());
        for letter in text.chars() {
            let latin = any_ascii::any_ascii_char(letter);
            if is_ideograph(letter) {
                self.end(&mut run, &mut stems);
                stems.push(self.number(u64::from(letter) | 1 << 62, StemKind::Long));
            } else if letter.is_alphanumeric() {
                for byte in latin.bytes().filter(u8::is_ascii_alphanumeric) {
                    // Without spaces, a stem is the most that can be known of a word.
                    let is_full =
                        run.size >= STEM_LETTERS && (is_kana(letter) || is_southeast_asian(letter));
                    if byte.is_ascii_digit() != run.is_number || is_full {
                        self.end(&mut run, &mut stems);
                    }
                    run.add(byte);
                }
            } else if !latin.is_empty() {
                self.end(&mut run, &mut stems);
                let sign = match latin.as_bytes()[0] {
                    b'<' | b'>' | b'"' => b'"',
                    sign
                    @ (b'?' | b'!' | b':' | b';' | b'(' | b'%' | b'/' | b'=' | b'$' | b'@') => sign,
                    _ => continue,
                };
                stems.push(self.number(u64::from(sign), StemKind::Sign));
            }
        }
        self.end(&mut run, &mut stems);
        stems.sort_unstable();
        stems.dedup();
        stems
    }

    fn end(&mut self, run: &mut Run, stems: &mut Vec<Stem>) {
        let run = std::mem::take(run);
        let kind = match run.size {
            0 => return,
            _ if run.is_number => StemKind::Number,
            STEM_LETTERS.. => StemKind::Long,
            _ => StemKind::Short,
        };
        stems.push(self.number(run.key, kind));
    }

    fn number(&mut self, key: u64, kind: StemKind) -> Stem {
        *self.numbers.entry(key).or_insert_with(|| {
            self.kinds.push(kind);
            self.kinds.len() as Stem - 1
        })
    }
}

impl Run {
    /// Adds a letter, without the differences of spelling that often part cognates.
    fn add(&mut self, byte: u8) {
        self.is_number = byte.is_ascii_digit();
        let byte = match byte.to_ascii_lowercase() {
            b'k' | b'z' | b'q' => b'c',
            b'y' | b'j' => b'i',
            b'w' => b'v',
            b'h' if self.size > 0 => return,
            other => other,
        };
        let is_wanted = match self.is_number {
            true => self.size < 7,
            false => self.size < STEM_LETTERS && self.key as u8 != byte,
        };
        if is_wanted {
            self.key = self.key << 8 | u64::from(byte);
            self.size += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_compatibility_ideograph_is_han() {
        assert_eq!(super::length("\u{F900}"), super::length("中"));
        assert_eq!(crate::join(["\u{F900}", "中"]), "\u{F900}中");
    }
}
