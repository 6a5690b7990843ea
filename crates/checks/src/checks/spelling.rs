//! Words that a Hunspell dictionary does not know.

use std::sync::Arc;

use foldhash::HashSet;
use postedit_core::composed;
use postedit_core::script::is_latin;

use super::Pair;
use crate::checker::Findings;
use crate::profile::Script;
use crate::text::{Kind, Text, Token};
use crate::{Check, Side};

/// A Hunspell dictionary.
pub struct Dictionary(spellbook::Dictionary);

/// Why a dictionary cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("not a Hunspell dictionary ({0})")]
pub struct BadDictionary(String);

impl Dictionary {
    /// Reads the text of an `.aff` and a `.dic` file.
    pub fn new(affixes: &str, words: &str) -> Result<Self, BadDictionary> {
        let dictionary = spellbook::Dictionary::new(affixes, words);
        dictionary
            .map(Self)
            .map_err(|it| BadDictionary(it.to_string()))
    }

    fn knows(&self, word: &str) -> bool {
        if word.is_ascii() {
            return self.0.check(word);
        }
        let plain = word.replace('’', "'").replace('\u{AD}', "");
        self.0.check(&composed(&plain))
    }
}

#[derive(Default)]
pub(crate) struct Speller {
    pub dictionary: Option<Arc<Dictionary>>,
    ignored: HashSet<u64>,
}

impl Speller {
    pub fn ignore(&mut self, words: &str) {
        self.ignored
            .extend(Text::new(words).all(Kind::Word).map(|it| it.key));
    }

    pub fn check(&self, pair: &Pair, found: &mut Findings) {
        let (Some(dictionary), text) = (&self.dictionary, &pair.target) else {
            return;
        };
        let is_word = |it: &Token| it.kind == Kind::Word;
        let mut next = 0;
        while let Some(start) = (next..text.tokens.len()).find(|&it| is_word(&text.tokens[it])) {
            // "Aujourd'hui" and "e-mail" are in the dictionary whole.
            let mut last = start;
            while text.has_after(last, "'’-") && text.glued_after(last + 1).is_some_and(is_word) {
                last += 2;
            }
            next = last + 1;
            let is_code = |it: &Token| it.kind == Kind::Digits || it.is_one_of("_\\@#");
            let span = text.span(start..next);
            if text.glued_before(start).is_some_and(is_code)
                || text.glued_after(last).is_some_and(is_code)
                || dictionary.knows(&text.raw[span.clone()])
            {
                continue;
            }
            let is_abbreviation = text.raw[span.end..].starts_with('.')
                && dictionary.knows(&text.raw[span.start..=span.end]);
            let is_unknown =
                |it: &&Token| self.is_spelt_here(pair, it) && !dictionary.knows(text.of(it));
            if !is_abbreviation && let Some(part) = text.tokens[start..next].iter().find(is_unknown)
            {
                let message = format!("“{}” is not in the dictionary", text.of(part));
                found.add(Check::Spelling, Side::Target, part.span(), message);
            }
        }
    }

    /// Acronyms, and names taken over from the source, are not the translator's spelling.
    fn is_spelt_here(&self, pair: &Pair, token: &Token) -> bool {
        let word = pair.target.of(token);
        let is_foreign = pair.into.script == Some(Script::Other) && is_latin(token.first);
        word.chars().nth(2).is_some()
            && !word.chars().skip(1).any(char::is_uppercase)
            && !is_foreign
            && !self.ignored.contains(&token.key)
            && !pair.source.tokens.iter().any(|it| it.key == token.key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{checker, profile, spans};

    fn misspelt(target: &str) -> Vec<&str> {
        let mut checker = checker(&profile("spelling.ignore = ['blorp']"), "de,en");
        let dictionary =
            Dictionary::new("SFX S Y 1\nSFX S 0 s .\n", "4\ncat/S\nisn't\nblack\ncafé\n");
        checker.set_dictionary(dictionary.unwrap().into());
        spans(&checker, Check::Spelling, "Die Katze Mauzi", target)
    }

    #[test]
    fn an_unknown_word_is_flagged() {
        assert_eq!(misspelt("Blak cats, black-kat"), ["Blak", "kat"]);
    }

    #[test]
    fn names_codes_and_ignored_words_pass() {
        let text = "Mauzi isn’t Blorp, NASA, iPod, abc123, {zzzz}, <span>cafe\u{301}";
        assert!(misspelt(text).is_empty());
    }
}
