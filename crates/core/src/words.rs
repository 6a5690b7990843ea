//! Words, also in scripts that put no spaces between them.
//!
//! The script decides and not the language tag, which is often missing and says nothing of a
//! Japanese phrase inside an English sentence.

use icu_properties::CodePointMapData;
use icu_properties::props::BidiClass;
use icu_segmenter::WordSegmenter;
use icu_segmenter::options::WordBreakInvariantOptions;

/// For a table that counts characters only: English has about six to a word, its space included.
pub const CHARS_PER_WORD: f64 = 6.0;

/// The number of words in a text.
///
/// A word is a run of characters between spaces. Chinese, Japanese, Thai, Lao, Khmer and Burmese
/// are cut by ICU's dictionaries, and their punctuation does not count.
pub fn count(text: &str) -> usize {
    text.split_whitespace()
        .map(|run| {
            if lacks_spaces(run) {
                cut(run)
                    .filter(|piece| piece.chars().any(char::is_alphanumeric))
                    .count()
            } else {
                1
            }
        })
        .sum()
}

/// The words that a pointer can rest on: [`count`]'s, and any punctuation that stands alone.
pub fn split(text: &str) -> Vec<&str> {
    cut_unspaced(text.split_whitespace().collect())
}

/// Cuts those of `runs` that are in a script without spaces into words and punctuation marks.
pub fn cut_unspaced(runs: Vec<&str>) -> Vec<&str> {
    if !runs.iter().any(|run| lacks_spaces(run)) {
        return runs;
    }
    let mut words = Vec::new();
    for run in runs {
        if lacks_spaces(run) {
            words.extend(cut(run).filter(|piece| !piece.trim().is_empty()));
        } else {
            words.push(run);
        }
    }
    words
}

/// Whether most of a text's letters run from right to left.
pub fn is_mostly_right_to_left(text: &str) -> bool {
    let classes = CodePointMapData::<BidiClass>::new();
    let lean = |letter| match classes.get(letter) {
        BidiClass::RightToLeft | BidiClass::ArabicLetter => 1_i64,
        BidiClass::LeftToRight => -1,
        _ => 0,
    };
    text.chars().map(lean).sum::<i64>() > 0
}

fn cut(run: &str) -> impl Iterator<Item = &str> {
    WordSegmenter::new_dictionary(WordBreakInvariantOptions::default())
        .segment_str(run)
        .skip(1)
        .scan(0, |start, end| {
            Some(&run[std::mem::replace(start, end)..end])
        })
}

fn lacks_spaces(run: &str) -> bool {
    !run.is_ascii() && run.contains(crate::script::is_unspaced)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spaces_separate_words() {
        assert_eq!(count("It's a low-tech  experience, no?"), 5);
        assert_eq!(count("مرحبا بالعالم 👋"), 3);
        assert_eq!(count("안녕하세요 여러분"), 2);
        assert_eq!(count(" \n"), 0);
    }

    #[test]
    fn scripts_without_spaces_are_cut_by_dictionary() {
        assert_eq!(count("我们喜欢音乐。"), 3);
        assert_eq!(count("これはペンです。"), 4);
        assert_eq!(count("ฉันชอบดนตรี"), 3);
    }

    #[test]
    fn direction_does_not_go_by_the_first_letter() {
        assert!(is_mostly_right_to_left("Windows 11 هو أحدث نظام تشغيل"));
        assert!(!is_mostly_right_to_left("שלום means peace"));
    }

    #[test]
    fn cutting_keeps_punctuation_and_leaves_other_scripts_alone() {
        assert_eq!(
            cut_unspaced(vec!["Wi-Fi,", "我们喜欢音乐。"]),
            ["Wi-Fi,", "我们", "喜欢", "音乐", "。"]
        );
    }
}
