//! Raw text as tokens, and tokens as numbers that stay the same from version to version.

use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};
use postedit_core::script::{is_ideograph, is_kana};
use postedit_core::words::cut_unspaced;

/// Features are shares, which the start of a very long text gives as well as all of it.
const MAX_TOKENS: usize = 400;

/// Cutting words to this many letters joins most inflected forms, in any language.
const STEM_LETTERS: usize = 6;

/// Words, and single punctuation marks, Han characters and kana.
pub(crate) fn split(text: &str) -> Vec<&str> {
    let (mut tokens, mut word_start) = (Vec::new(), None);
    for (at, letter) in text.char_indices().chain([(text.len(), ' ')]) {
        if continues_word(letter) {
            word_start.get_or_insert(at);
            continue;
        }
        tokens.extend(word_start.take().map(|start| &text[start..at]));
        if !letter.is_whitespace() {
            tokens.push(&text[at..at + letter.len_utf8()]);
        }
        if tokens.len() >= MAX_TOKENS {
            break;
        }
    }
    let is_cut = |it: &&str| it.chars().nth(1).is_none();
    if !text.is_ascii() && !tokens.iter().all(|it| it.is_ascii() || is_cut(it)) {
        tokens = cut_unspaced(tokens);
    }
    tokens.truncate(MAX_TOKENS);
    tokens
}

fn continues_word(letter: char) -> bool {
    if letter.is_ascii() {
        return letter.is_ascii_alphanumeric();
    }
    let category = CodePointMapData::<GeneralCategory>::new().get(letter);
    let is_part = GeneralCategoryGroup::Letter
        .union(GeneralCategoryGroup::Mark)
        .union(GeneralCategoryGroup::Number);
    is_part.contains(category) && !is_syllable(letter)
}

/// Whether a character is an ideograph, or kana. Saved models depend on this definition.
pub(crate) fn is_syllable(letter: char) -> bool {
    is_ideograph(letter) || is_kana(letter)
}

/// The token's number, whatever its letter case.
pub(crate) fn word(token: &str) -> u32 {
    hash(token.chars().map(lower))
}

/// The number of each token's stem.
pub(crate) fn stems(tokens: &[&str]) -> Vec<u32> {
    let stem = |token: &&str| hash(token.chars().take(STEM_LETTERS).map(lower));
    tokens.iter().map(stem).collect()
}

pub(crate) fn lower(letter: char) -> u32 {
    match letter.is_ascii() {
        true => letter.to_ascii_lowercase().into(),
        false => letter.to_lowercase().next().unwrap_or(letter).into(),
    }
}

/// One number for a sequence of numbers. Model files hold these, so it must never change.
pub(crate) fn hash(parts: impl IntoIterator<Item = u32>) -> u32 {
    /// 2⁶⁴ over the golden ratio, which spreads neighbouring numbers far apart.
    const SPREAD: u64 = 0x9E37_79B9_7F4A_7C15;
    let mix = |state: u64, part| (state.rotate_left(29) ^ u64::from(part)).wrapping_mul(SPREAD);
    (parts.into_iter().fold(SPREAD, mix) >> 32) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_gives_the_same_tokens_whether_or_not_it_was_tokenised() {
        assert_eq!(split("He hadn't (3.5%)."), split("He hadn 't ( 3.5 % ) ."));
        assert!(!is_syllable('々'));
        assert_eq!(split("a\u{F900}b"), ["a", "\u{F900}", "b"]);
        assert_eq!(
            split("用Wi-Fi上网。"),
            ["用", "Wi", "-", "Fi", "上", "网", "。"]
        );
    }

    #[test]
    fn marks_stay_in_their_words_and_thai_is_cut() {
        assert_eq!(
            split("हिन्दी cafe\u{301} 👋"),
            ["हिन्दी", "cafe\u{301}", "👋"]
        );
        assert_eq!(split("ฉันชอบดนตรี").len(), 3);
    }

    #[test]
    fn inflected_forms_share_a_stem() {
        assert_eq!(stems(&["Übersetzung"]), stems(&["übersetzen"]));
        assert_ne!(word("Übersetzung"), word("übersetzen"));
    }
}
