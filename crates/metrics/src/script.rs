//! What counts as a word, in scripts that put no spaces between them.

use std::borrow::Cow;

use postedit_core::Lang;
use postedit_core::script::{is_han, is_kana, is_southeast_asian, is_unspaced};
use postedit_core::words::cut_unspaced;

use crate::bleu::Tokeniser;
use crate::split::{Spaces, is_space};

/// An unspaced script decides once its characters are this share of the letters. One of them says
/// as much as several Latin letters, and names and addresses stay in Latin ones.
const DECIDING_SHARE: f64 = 0.2;

/// Japanese is about half kana, and Chinese has them only in quotations.
const KANA_SHARE: f64 = 0.1;

/// The kinds of writing that need different tokenisers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Script {
    /// Any script with spaces between its words.
    #[default]
    Spaced,
    /// Han characters.
    Chinese,
    /// Han characters and kana.
    Japanese,
    /// Thai, Lao, Khmer and Burmese, which have letters but no spaces.
    SoutheastAsian,
}

impl Script {
    /// The script that a language is written in.
    pub fn of_lang(lang: &Lang) -> Self {
        let tag = lang.short_tag();
        match tag.split('-').next().unwrap_or_default() {
            _ if tag.contains("-Latn") => Self::Spaced,
            "zh" | "cmn" | "yue" | "wuu" | "lzh" | "chi" => Self::Chinese,
            "ja" | "jp" => Self::Japanese,
            "th" | "lo" | "km" | "my" => Self::SoutheastAsian,
            _ => Self::Spaced,
        }
    }

    /// The script that prevails in some texts.
    pub fn of_texts<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let mut counts = [0_usize; 4];
        for text in texts {
            // Every character of an unspaced script begins with such a byte.
            if text.bytes().fold(0, u8::max) < 0xE0 {
                counts[Self::Spaced as usize] += text.len();
                continue;
            }
            for character in text.chars() {
                let script = Self::of_character(character);
                let is_letter = script != Self::Spaced || character.is_alphabetic();
                counts[script as usize] += usize::from(is_letter);
            }
        }
        let [spaced, han, kana, southeast] = counts.map(|it| it as f64);
        let unspaced = han + kana + southeast;
        if unspaced <= DECIDING_SHARE * (spaced + unspaced) {
            Self::Spaced
        } else if southeast > han + kana {
            Self::SoutheastAsian
        } else if kana > KANA_SHARE * unspaced {
            Self::Japanese
        } else {
            Self::Chinese
        }
    }

    fn of_character(character: char) -> Self {
        match character {
            _ if is_han(character) => Self::Chinese,
            _ if is_kana(character) => Self::Japanese,
            _ if is_southeast_asian(character) => Self::SoutheastAsian,
            _ => Self::Spaced,
        }
    }

    /// The tokeniser that BLEU needs.
    pub fn tokeniser(self) -> Tokeniser {
        match self {
            Self::Spaced => Tokeniser::V13a,
            Self::Chinese => Tokeniser::Zh,
            Self::Japanese | Self::SoutheastAsian => Tokeniser::Char,
        }
    }

    /// The words that the other metrics need.
    pub fn words(self) -> Words {
        match self {
            Self::Spaced => Words::Spaces,
            Self::Chinese | Self::Japanese => Words::Characters,
            Self::SoutheastAsian => Words::Dictionary,
        }
    }
}

/// How text in an unspaced script is cut into words. Other text is left as it is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Words {
    /// Only at spaces, as the reference tools do.
    #[default]
    Spaces,
    /// Each character, and each East Asian punctuation mark, is a word.
    Characters,
    /// By ICU's dictionaries.
    Dictionary,
}

impl Words {
    /// Every choice.
    pub const ALL: [Self; 3] = [Self::Spaces, Self::Characters, Self::Dictionary];

    /// The name in flags and signatures.
    pub fn name(self) -> &'static str {
        match self {
            Self::Spaces => "spaces",
            Self::Characters => "characters",
            Self::Dictionary => "dictionary",
        }
    }

    /// The text with spaces between its words.
    #[inline]
    pub(crate) fn space_out(self, text: &str) -> Cow<'_, str> {
        match self {
            Self::Spaces => text.into(),
            Self::Characters => space_out_characters(text).into(),
            Self::Dictionary => cut_unspaced(Spaces::Unicode.words(text)).join(" ").into(),
        }
    }
}

fn space_out_characters(text: &str) -> String {
    let mut spaced = String::with_capacity(2 * text.len());
    for character in text.chars() {
        let is_punctuation = matches!(character, '“' | '”' | '—' | '…' | '\u{3001}'..='\u{303F}')
            || matches!(character, '\u{FF01}'..='\u{FF65}') && !character.is_alphanumeric();
        if is_space(character) {
            spaced.push(' ');
        } else if is_punctuation || is_unspaced(character) {
            spaced.extend([' ', character, ' ']);
        } else {
            spaced.push(character);
        }
    }
    spaced
}

#[cfg(test)]
mod tests {
    use super::*;

    fn script(text: &str) -> Script {
        Script::of_texts([text].into_iter())
    }

    #[test]
    fn the_prevailing_script_decides() {
        assert_eq!(script("请打开 Microsoft Word 文件"), Script::Chinese);
        assert_eq!(script("\u{F900}"), Script::Chinese);
        assert_eq!(script("私はコーヒーが好きです"), Script::Japanese);
        assert_eq!(script("ฉันชอบดนตรี"), Script::SoutheastAsian);
        for spaced in [
            "Beijing is written 北京 in Chinese",
            "안녕하세요 여러분",
            "यह किताब",
            "",
        ] {
            assert_eq!(script(spaced), Script::Spaced);
        }
    }

    #[test]
    fn any_spelling_of_a_language_is_known() {
        let of = |tag: &str| Script::of_lang(&tag.parse().unwrap());
        assert_eq!([of("zh-Hant-TW"), of("zho")], [Script::Chinese; 2]);
        assert_eq!(of("Thai"), Script::SoutheastAsian);
        assert_eq!(of("ja-Latn"), Script::Spaced);
    }

    #[test]
    fn latin_words_stay_whole_among_characters() {
        let spaced = Words::Characters.space_out("打开Wi-Fi，\u{3000}好𠮷");
        assert_eq!(
            Spaces::Ascii.words(&spaced),
            ["打", "开", "Wi-Fi", "，", "好", "𠮷"]
        );
    }
}
