//! The script of a character, from ICU's tables.

use icu_properties::CodePointMapData;
pub use icu_properties::props::Script;

/// A character's script. Unicode gives no script to the marks that both kinds of kana share, such
/// as `ー`, nor to the sign of the baht. Here they belong to the text that they stand in.
#[inline]
pub fn of(character: char) -> Script {
    match character {
        'a'..='z' | 'A'..='Z' => Script::Latin,
        '\0'..='\x7F' => Script::Common,
        '\u{4E00}'..='\u{9FFF}' => Script::Han,
        '\u{3099}'..='゜' | '゠' | '・' | 'ー' | 'ｰ' | 'ﾞ' | 'ﾟ' => Script::Katakana,
        '฿' => Script::Thai,
        _ => CodePointMapData::<Script>::new().get(character),
    }
}

/// Whether a character is of one of these scripts without spaces, of which Thai comes first in Unicode.
#[inline]
fn is_in(character: char, scripts: &[Script]) -> bool {
    character >= 'ก' && scripts.contains(&of(character))
}

/// Chinese characters.
#[inline]
pub fn is_han(character: char) -> bool {
    is_in(character, &[Script::Han])
}

/// Chinese characters proper: not the sign `々`, which repeats one, nor the zero `〇`.
#[inline]
pub fn is_ideograph(character: char) -> bool {
    is_han(character) && !matches!(character, '々' | '〇')
}

/// Hiragana and katakana.
#[inline]
pub fn is_kana(character: char) -> bool {
    is_in(character, &[Script::Hiragana, Script::Katakana])
}

/// Chinese characters and kana.
#[inline]
pub fn is_east_asian(character: char) -> bool {
    is_in(
        character,
        &[Script::Han, Script::Hiragana, Script::Katakana],
    )
}

/// Thai, Lao, Burmese and Khmer: alphabets without spaces.
#[inline]
pub fn is_southeast_asian(character: char) -> bool {
    is_in(
        character,
        &[Script::Thai, Script::Lao, Script::Myanmar, Script::Khmer],
    )
}

/// Any script that puts no spaces between its words.
#[inline]
pub fn is_unspaced(character: char) -> bool {
    is_east_asian(character) || is_southeast_asian(character)
}

/// A whole Korean syllable, and not one of the letters that it is made of.
#[inline]
pub fn is_hangul_syllable(character: char) -> bool {
    matches!(character, '가'..='힣')
}

/// Latin letters, with or without accents.
#[inline]
pub fn is_latin(character: char) -> bool {
    of(character) == Script::Latin
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcuts_agree_with_icu() {
        let unspaced = [
            Script::Han,
            Script::Hiragana,
            Script::Katakana,
            Script::Thai,
            Script::Lao,
            Script::Myanmar,
            Script::Khmer,
        ];
        let mut adopted = String::new();
        for character in char::MIN..=char::MAX {
            let script = CodePointMapData::<Script>::new().get(character);
            adopted.extend((of(character) != script).then_some(character));
            assert_eq!(is_unspaced(character), unspaced.contains(&of(character)));
        }
        assert_eq!(adopted, "฿\u{3099}\u{309A}゛゜゠・ーｰﾞﾟ");
    }

    #[test]
    fn rare_ideographs_are_han_and_punctuation_is_not() {
        assert!("\u{F900}々〇㐀𠮷".chars().all(is_han));
        assert!(!"。、「Ａ한".contains(is_unspaced));
        assert_eq!(crate::words::count("a\u{F900}b"), 3);
    }
}
