//! What kind of character each one is, for cutting text into tokens.

use icu_properties::CodePointMapData;
use icu_properties::props::GeneralCategory;
use postedit_core::script::is_unspaced;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Space,
    /// A letter, or a mark or joiner that belongs to one.
    Letter,
    /// A letter of a script without spaces.
    Unspaced,
    Digit,
    Mark,
}

#[inline]
pub(super) fn class(character: char) -> Class {
    match character {
        'a'..='z' | 'A'..='Z' => Class::Letter,
        ' ' | '\t'..='\r' => Class::Space,
        '0'..='9' => Class::Digit,
        '\0'..='\x7F' | '×' | '÷' | 'º' | 'ª' => Class::Mark,
        'À'..='\u{24F}' | 'Ѐ'..='ҁ' => Class::Letter,
        '\u{4E00}'..='\u{9FFF}' => Class::Unspaced,
        _ => rare_class(character),
    }
}

fn rare_class(character: char) -> Class {
    use GeneralCategory::*;
    match CodePointMapData::<GeneralCategory>::new().get(character) {
        _ if matches!(character, '\u{AD}' | '\u{200C}') => Class::Letter,
        // Emoji's variation selectors, and the invisible marks of direction.
        _ if matches!(character, '\u{FE00}'..='\u{FE0F}') => Class::Mark,
        Format | SpaceSeparator | LineSeparator | ParagraphSeparator => Class::Space,
        DecimalNumber => Class::Digit,
        UppercaseLetter | LowercaseLetter | TitlecaseLetter | ModifierLetter | OtherLetter
        | NonspacingMark | SpacingMark => match is_unspaced(character) {
            true => Class::Unspaced,
            false => Class::Letter,
        },
        _ if character == '〇' => Class::Unspaced,
        _ => Class::Mark,
    }
}

/// The value of a decimal digit of any script. Unicode keeps each set of ten in order.
pub(crate) fn digit_value(digit: char) -> u32 {
    digit.to_digit(10).unwrap_or_else(|| {
        let earlier = (0..u32::from(digit)).rev().map_while(char::from_u32);
        earlier.take_while(|&it| class(it) == Class::Digit).count() as u32 % 10
    })
}

/// The character that stands for all that differ from it only in case or typography.
#[inline]
pub(crate) fn fold(character: char) -> char {
    match character {
        '\0'..='\x7F' => character.to_ascii_lowercase(),
        'а'..='я' | 'ß'..='ÿ' | '\u{4E00}'..='\u{9FFF}' => character,
        '’' | 'ʼ' => '\'',
        '‐' | '‑' => '-',
        'ё' | 'Ё' => 'е',
        'ς' => 'σ',
        'ş' | 'Ş' => 'ș',
        'ţ' | 'Ţ' => 'ț',
        _ => character.to_lowercase().next().unwrap_or(character),
    }
}

pub(crate) fn folded(text: &str) -> String {
    text.chars().map(fold).collect()
}
