//! Splits a text into words as tercom does.

/// The words of `text` under tercom's default options, in their original letter case.
///
/// Spaces and ASCII control characters are trimmed from both ends, and the rest is split on ASCII
/// whitespace alone. Punctuation stays attached, and a no-break or ideographic space joins words.
pub fn words(text: &str) -> Vec<&str> {
    text.trim_matches(|character| character <= ' ')
        .split(|character| matches!(character, ' ' | '\t'..='\r'))
        .filter(|word| !word.is_empty())
        .collect()
}
