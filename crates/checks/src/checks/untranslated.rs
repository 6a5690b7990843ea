//! Text that is missing, or left in the source language.
//!
//! Names, codes and quotations rightly stay as they are, so only ordinary words count.

use std::ops::Range;

use foldhash::HashSet;
use postedit_core::script::{is_han, is_latin, is_southeast_asian};

use super::Pair;
use super::terminology::Glossary;
use crate::checker::Findings;
use crate::profile::Script;
use crate::text::{Kind, Text, Token};
use crate::{Check, Finding, Side};

/// Words in lower case that are parts of names, or the same in many languages.
const PARTICLES: [&str; 16] = [
    "van", "von", "der", "den", "del", "della", "dos", "das", "bin", "ibn", "mph", "rpm", "min",
    "max", "mini", "kcal",
];

/// A segment with nothing to post-edit counts once for so many words. Else no output would beat poor output.
const WORDS_PER_FINDING: usize = 5;

const EMPTY: &str = "There is no translation";
const COPY: &str = "The translation is a copy of the source";

impl Finding {
    /// Whether it shows that there is nothing to post-edit.
    pub(crate) fn leaves_nothing(&self) -> bool {
        self.check == Check::Untranslated && [EMPTY, COPY].contains(&&*self.message)
    }
}

pub(crate) fn check(pair: &Pair, glossary: &Glossary, found: &mut Findings) {
    let Pair { source, target, .. } = pair;
    let is_content = |it: &Token| !matches!(it.kind, Kind::Mark | Kind::Tag);
    if source.tokens.iter().any(is_content) && !target.tokens.iter().any(is_content) {
        let span = 0..source.raw.len();
        found
            .add(Check::Untranslated, Side::Source, span, EMPTY)
            .points *= weight(source);
        return;
    }
    if !pair.from.tag.is_empty() && pair.from.code() == pair.into.code() {
        return;
    }
    let letters = |text: &Text| {
        let all = text.tokens.iter().filter(|it| it.is_letters());
        all.fold(0, |key: u64, it| key.rotate_left(7) ^ it.key)
    };
    let is_copy = target.has_letters() && letters(source) == letters(target);
    let whole = 0..target.tokens.len();
    let runs = if is_copy {
        vec![whole]
    } else {
        shared_runs(source, target)
    };
    if runs.is_empty() {
        if is_in_another_script(pair) {
            let message = "The translation is not in this language's script";
            let span = 0..target.raw.len();
            found.add(Check::Untranslated, Side::Target, span, message);
        }
        return;
    }
    let kept = glossary.kept_in(target);
    for run in runs {
        let words = Words::of(pair, run.clone(), &kept);
        let message = match is_copy {
            true if words.need_translating() => COPY,
            false if words.are_a_clause() && !is_quoted(target, &run) => {
                "These words are left as in the source"
            }
            _ => continue,
        };
        let finding = found.add(Check::Untranslated, Side::Target, target.span(run), message);
        finding.points *= if is_copy { weight(source) } else { 1.0 };
    }
}

fn weight(source: &Text) -> f64 {
    (postedit_core::words::count(source.raw) / WORDS_PER_FINDING).max(1) as f64
}

fn is_foreign_to(script: Script, token: &Token) -> bool {
    (script == Script::Latin) != is_latin(token.first)
}

fn is_in_another_script(
    Pair {
        source,
        target,
        into,
        ..
    }: &Pair,
) -> bool {
    let Some(script) = into.script.filter(|_| !into.tag.contains("Latn")) else {
        return false;
    };
    let letters = || target.tokens.iter().filter(|it| it.is_letters());
    let is_new_word = |word: &Token| {
        !word.first.is_uppercase() && source.tokens.iter().all(|it| it.key != word.key)
    };
    letters().all(|it| is_foreign_to(script, it))
        && letters().nth(1).is_some()
        && letters().any(|it| it.span().len() > 2 && is_new_word(it))
}

/// The runs of three or more words that follow each other in the source too.
fn shared_runs(source: &Text, target: &Text) -> Vec<Range<usize>> {
    // A set of bits rules out nearly every word, so the set of pairs is seldom made.
    let mut seen = [0_u64; 16];
    let place = |it: &Token| ((it.key >> 60) as usize, 1 << (it.key >> 54 & 63));
    let source_words = || source.tokens.iter().filter(|it| it.is_letters());
    source_words()
        .map(place)
        .for_each(|(word, bit)| seen[word] |= bit);
    let is_seen = |it: &Token| seen[place(it).0] & place(it).1 != 0;
    let mut pairs: Option<HashSet<_>> = None;
    let mut runs: Vec<Range<usize>> = Vec::new();
    let mut last: [Option<(usize, &Token)>; 2] = [None; 2];
    for (index, token) in target.tokens.iter().enumerate() {
        if !token.is_letters() {
            if token.is_one_of("\"„“«") {
                last = [None; 2];
            }
            continue;
        }
        if let [Some((start, first)), Some((_, second))] = last
            && [token, second, first].into_iter().all(is_seen)
        {
            let pairs = pairs.get_or_insert_with(|| {
                let keys = || source_words().map(|it| it.key);
                keys().zip(keys().skip(1)).collect()
            });
            if pairs.contains(&(first.key, second.key)) && pairs.contains(&(second.key, token.key))
            {
                match runs.last_mut() {
                    Some(run) if run.end > start => run.end = index + 1,
                    _ => runs.push(start..index + 1),
                }
            }
        }
        last = [last[1], Some((index, token))];
    }
    runs
}

/// The words of a run, by how much they say about its language.
#[derive(Default)]
struct Words {
    all: f64,
    /// In lower case, and not part of a code.
    ordinary: f64,
    /// Articles, prepositions and the like of the source language, in any case.
    function: usize,
    /// Those in a script that the target language does not use.
    foreign: f64,
    /// Whether an ordinary word is no function word, as none is in "The Lord of the Rings".
    has_content: bool,
    /// Whether it has an end mark, or a capital where a title has none, as in "Add To Cart".
    is_sentence: bool,
}

impl Words {
    fn of(pair: &Pair, run: Range<usize>, kept: &[Range<usize>]) -> Self {
        let text = &pair.target;
        let mut words = Self {
            is_sentence: text.tokens[run.end - 1].is_one_of(".!?")
                || !text.raw.contains(char::is_lowercase),
            ..Self::default()
        };
        for index in run.filter(|it| !kept.iter().any(|kept| kept.contains(it))) {
            let (token, word) = (&text.tokens[index], text.of(&text.tokens[index]));
            let is_code = |it: &Token| it.kind == Kind::Digits || it.is_one_of("_/\\=@#");
            let is_file = text.has_before(index, ".")
                || text.has_after(index, ".")
                    && text.glued_after(index + 1).is_some_and(Token::is_letters);
            let in_code = is_file
                || text.glued_before(index).is_some_and(is_code)
                || text.glued_after(index).is_some_and(is_code);
            let weight = match token.kind {
                Kind::Word if !in_code => 1.0,
                Kind::Unspaced if is_southeast_asian(token.first) => 0.25,
                // Chinese and Japanese share many words.
                Kind::Unspaced if is_han(token.first) && pair.into.script == Some(Script::Han) => {
                    0.2
                }
                Kind::Unspaced => 0.6,
                _ => continue,
            };
            let is_ordinary = token.kind == Kind::Unspaced
                || word.chars().nth(2).is_some()
                    && !word.contains(char::is_uppercase)
                    && !PARTICLES.contains(&word);
            let is_foreign = (pair.into.script).is_some_and(|it| is_foreign_to(it, token))
                && (is_ordinary || !is_latin(token.first));
            let is_function = pair.from.function_words.contains(&token.key);
            words.has_content |= is_ordinary && !is_function;
            words.is_sentence |= words.all > 0.0
                && token.first.is_uppercase()
                && is_function
                && !text.starts_sentence(index);
            words.all += weight;
            words.ordinary += if is_ordinary { weight } else { 0.0 };
            words.foreign += if is_foreign { weight } else { 0.0 };
            words.function +=
                usize::from(is_function && !pair.into.function_words.contains(&token.key));
        }
        words
    }

    fn need_translating(&self) -> bool {
        self.foreign >= 1.0
            || self.has_content && self.all >= 2.0
            || self.all >= 3.0 && self.function >= 1 && self.is_sentence
    }

    fn are_a_clause(&self) -> bool {
        let is_prose = 2.0 * self.ordinary >= self.all;
        self.foreign >= 3.0 && is_prose
            || self.ordinary >= 3.0 && self.all >= 4.0 && self.function >= 1 && is_prose
            || self.ordinary >= 5.0 && is_prose
    }
}

fn is_quoted(text: &Text, run: &Range<usize>) -> bool {
    const QUOTES: &str = "\"'„“”‚‘’«»‹›「」『』《》()（）[]`";
    let is_quote = |it: &Token| it.is_one_of(QUOTES) || it.kind == Kind::Tag;
    text.before(run.start).is_some_and(is_quote)
        && text.tokens[run.end..].iter().take(3).any(is_quote)
}

#[cfg(test)]
mod tests {
    use crate::Check::Untranslated;
    use crate::testing::{flags, passes};

    #[test]
    #[rustfmt::skip]
    fn copies_gaps_and_clauses_are_flagged() {
        flags(Untranslated, &[
            ("en,de", "Save changes", "Save changes", &["Save changes"]),
            ("en,de", "DO NOT OPEN THE DOOR.", "Do not open the door", &["Do not open the door"]),
            ("en,de", "Add To Cart", "Add To Cart", &["Add To Cart"]),
            ("en,de", "Open the door.", "Откройте дверь.", &["Откройте дверь."]),
            ("en,de", "Stop it.", " .", &["Stop it."]),
            ("zh,en", "请关门。", "请关门。", &["请关门。"]),
            ("ru,en", "Отмена", "Отмена", &["Отмена"]),
            ("en,fr", "Stir, then leave the dough for an hour.", "Mélangez, then leave the dough for an hour.", &["then leave the dough for an hour"]),
        ]);
    }

    #[test]
    fn no_translation_costs_more_than_a_slip() {
        let checker = crate::testing::checker(&crate::Profile::default(), "en,de");
        let source =
            "Please close the door behind you when you leave the house at night, and lock it.";
        for target in ["", source] {
            assert_eq!(checker.check(source, target)[0].points, 3.0);
        }
    }

    #[test]
    #[rustfmt::skip]
    fn names_codes_and_quotations_pass() {
        passes(Untranslated, &[
            ("en,de", "Ludwig van Beethoven", "Ludwig van Beethoven"),
            ("en,ja", "iPhone 15 Pro Max", "iPhone 15 Pro Max"),
            ("en,de", "The Lord of the Rings", "The Lord of the Rings"),
            ("en,ru", "my_notes.txt", "my_notes.txt"),
            ("en,fr", "OK", "OK"),
            ("en,de", "12 kg / 30 cm", "12 kg / 30 cm"),
            ("en,de", "She sang \"all you need is love\".", "Sie sang „all you need is love“."),
            ("en-US,en-GB", "Close the door.", "Close the door."),
            ("ja,zh", "東京大学", "東京大学"),
        ]);
    }
}
