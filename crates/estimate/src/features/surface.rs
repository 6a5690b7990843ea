//! Counts that need no knowledge of the languages, after Specia, Shah, de Souza and Cohn (2013).

use super::tokens::{self, lower};
use super::{Feature, Topic, mean, share};

/// A Han character says about as much as this many letters of an alphabet.
const LETTERS_PER_SYLLABLE: f32 = 3.0;

/// The features that are portable between languages, and those that are not.
pub(super) fn measure(
    source: &str,
    source_tokens: &[&str],
    mt: &str,
    mt_tokens: &[&str],
) -> (Vec<Feature>, Vec<Feature>) {
    use Topic::*;
    let (source, mt) = (Side::new(source, source_tokens), Side::new(mt, mt_tokens));
    let of_mt = |count| share(count, mt.tokens.len());
    let of_source = |count| share(count, source.tokens.len());
    let unmatched =
        |ours: &[u32], theirs: &[u32]| ours.len() + theirs.len() - 2 * common(ours, theirs);
    let length_ratio = (mt.size / source.size).ln();
    let copied = || mt.words.iter().filter(|it| source.has(it));
    let copied_lower_case = copied().filter(|word| word.starts_with(char::is_lowercase));
    let (source_names, mt_names) = (of_source(source.names().count()), of_mt(mt.names().count()));
    let log_tokens = |side: &Side| (side.tokens.len() as f32).ln_1p();
    let portable = vec![
        (LengthRatio, length_ratio),
        (LengthRatio, length_ratio.abs()),
        (Punctuation, of_source(source.marks.len())),
        (
            Punctuation,
            of_mt(mt.marks.len().abs_diff(source.marks.len())),
        ),
        (Repetition, mt.repeated(2) - source.repeated(2)),
        (Repetition, mt.repeated(3) - source.repeated(3)),
        (Repetition, mt.doubled() - source.doubled()),
        (Numbers, of_source(source.numbers.len())),
        (Numbers, of_mt(unmatched(&source.numbers, &mt.numbers))),
        (Names, source_names),
        (Names, source.capitals()),
        (Copying, of_mt(copied().count())),
        (Copying, of_mt(copied_lower_case.count())),
    ];
    let particular = vec![
        (SourceLength, log_tokens(&source)),
        (SourceLength, source.size.ln()),
        (LengthRatio, log_tokens(&mt) - log_tokens(&source)),
        (LongWords, source.word_length()),
        (LongWords, mt.word_length()),
        (LongWords, source.beyond_ascii()),
        (LongWords, mt.beyond_ascii()),
        (Punctuation, of_mt(mt.marks.len())),
        (Punctuation, of_mt(unmatched(&source.marks, &mt.marks))),
        (
            Punctuation,
            (source.tokens.last() == mt.tokens.last()).into(),
        ),
        (Repetition, mt.repeated(1)),
        (Repetition, mt.repeated(1) - source.repeated(1)),
        (Names, mt_names),
        (Names, mt_names - source_names),
        (Names, of_source(source.names_not_in(&mt))),
        (Names, of_mt(mt.names_not_in(&source))),
        (Names, source.text.starts_with(char::is_lowercase).into()),
        (
            Copying,
            share(common(&source.trigrams, &mt.trigrams), mt.trigrams.len()),
        ),
    ];
    (portable, particular)
}

struct Side<'a> {
    text: &'a str,
    /// The length in letters of an alphabet, plus one.
    size: f32,
    tokens: Vec<u32>,
    words: Vec<&'a str>,
    // These four are sorted.
    vocabulary: Vec<u32>,
    marks: Vec<u32>,
    numbers: Vec<u32>,
    trigrams: Vec<u32>,
}

impl<'a> Side<'a> {
    fn new(text: &'a str, all: &[&'a str]) -> Self {
        let starting =
            |wanted: fn(char) -> bool| all.iter().copied().filter(move |it| it.starts_with(wanted));
        let letters: Vec<_> = starting(char::is_alphabetic)
            .flat_map(|it| it.chars().chain([' ']))
            .map(lower)
            .collect();
        let size = |letter| {
            if tokens::is_syllable(letter) {
                LETTERS_PER_SYLLABLE
            } else {
                1.0
            }
        };
        let tokens: Vec<_> = all.iter().map(|it| tokens::word(it)).collect();
        Self {
            text,
            size: 1.0
                + text
                    .chars()
                    .filter(|it| !it.is_whitespace())
                    .map(size)
                    .sum::<f32>(),
            words: starting(char::is_alphabetic).collect(),
            vocabulary: sorted(tokens.iter().copied()),
            marks: sorted(starting(|it| !it.is_alphanumeric()).map(tokens::word)),
            numbers: sorted(starting(char::is_numeric).map(tokens::word)),
            trigrams: runs(&letters, 3),
            tokens,
        }
    }

    fn has(&self, word: &str) -> bool {
        self.vocabulary.binary_search(&tokens::word(word)).is_ok()
    }

    /// Words after the first that start with a capital.
    fn names(&self) -> impl Iterator<Item = &'a str> {
        (self.words.iter().copied().skip(1)).filter(|it| it.starts_with(char::is_uppercase))
    }

    fn names_not_in(&self, other: &Self) -> usize {
        self.names().filter(|name| !other.has(name)).count()
    }

    fn capitals(&self) -> f32 {
        mean(
            self.words
                .iter()
                .flat_map(|it| it.chars())
                .map(|it| it.is_uppercase().into()),
        )
    }

    fn word_length(&self) -> f32 {
        mean(self.words.iter().map(|it| it.chars().count() as f32))
    }

    fn beyond_ascii(&self) -> f32 {
        mean(self.words.iter().map(|it| (!it.is_ascii()).into()))
    }

    /// The share of runs of this many tokens that occurred before.
    fn repeated(&self, length: usize) -> f32 {
        let runs = runs(&self.tokens, length);
        share(
            runs.windows(2).filter(|it| it[0] == it[1]).count(),
            runs.len(),
        )
    }

    fn doubled(&self) -> f32 {
        mean(self.tokens.windows(2).map(|it| (it[0] == it[1]).into()))
    }
}

fn runs(items: &[u32], length: usize) -> Vec<u32> {
    sorted(
        items
            .windows(length)
            .map(|it| tokens::hash(it.iter().copied())),
    )
}

fn sorted(items: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut items: Vec<_> = items.collect();
    items.sort_unstable();
    items
}

/// How many items of two sorted lists can be paired with an equal one.
fn common(ours: &[u32], theirs: &[u32]) -> usize {
    let (mut at, mut other, mut count) = (0, 0, 0);
    while let (Some(our), Some(their)) = (ours.get(at), theirs.get(other)) {
        count += usize::from(our == their);
        at += usize::from(our <= their);
        other += usize::from(our >= their);
    }
    count
}
