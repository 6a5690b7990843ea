//! Headers and labels as people type them: `Edit time`, `edit_time` and `EDIT-TIME` are one name.

use crate::composed;

/// A name's letters and digits, in lower case and with their accents composed.
pub fn key(name: &str) -> String {
    let mut key = composed(name).to_lowercase();
    key.retain(char::is_alphanumeric);
    key
}

/// Whether two names have the same [`key`].
pub fn is_same_name(one: &str, other: &str) -> bool {
    fn ascii_key(name: &str) -> impl Iterator<Item = u8> {
        let kept = name.bytes().filter(u8::is_ascii_alphanumeric);
        kept.map(|byte| byte.to_ascii_lowercase())
    }
    // Readers ask this of every row, so the usual case allocates nothing.
    match one.is_ascii() && other.is_ascii() {
        true => ascii_key(one).eq(ascii_key(other)),
        false => key(one) == key(other),
    }
}

/// A name's runs of letters, in lower case.
pub fn words(name: &str) -> impl Iterator<Item = String> {
    let runs = name.split(|character: char| !character.is_alphabetic());
    runs.filter(|run| !run.is_empty()).map(str::to_lowercase)
}

/// Whether a name has one of these lower-case words.
pub fn has_word(name: &str, wanted: &[&str]) -> bool {
    words(name).any(|word| wanted.contains(&&*word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_spaces_punctuation_and_typed_accents_make_no_other_name() {
        assert_eq!(key(" Dure\u{301}e (2)"), "durée2");
        assert!(is_same_name("Edit time", "EDIT_TIME") && !is_same_name("a1", "a2"));
        assert!(is_same_name("Dure\u{301}e", "durée") && !is_same_name("duree", "durée"));
        assert!(has_word("2nd Pass", &["pass"]) && !has_word("passage", &["pass"]));
    }
}
