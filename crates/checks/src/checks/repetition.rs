//! Doubled words, tripled letters, and the loops that engines fall into.

use std::ops::Range;

use postedit_core::script::is_southeast_asian;

use super::Pair;
use crate::checker::Findings;
use crate::text::{Kind, Text, Token};
use crate::{Check, Side};

/// The longest phrase whose repetition is looked for, in tokens.
const MAX_PERIOD: usize = 32;

/// A phrase that comes several times in a row, with nothing but punctuation between.
struct Repeat {
    tokens: Range<usize>,
    period: usize,
    times: usize,
}

pub(crate) fn check(pair: &Pair, found: &mut Findings) {
    let Pair { source, target, .. } = pair;
    let mut in_source = None;
    let mut covered = 0..0;
    for repeat in repeats(target) {
        if covered.contains(&repeat.tokens.start) || !is_wrong(pair, &repeat) {
            continue;
        }
        let in_source = *in_source.get_or_insert_with(|| {
            let telling = repeats(source)
                .into_iter()
                .filter(|it| is_telling(source, it));
            telling.map(|it| it.times).max().unwrap_or(1)
        });
        // Who translates "ha ha ha ha" does not count.
        if repeat.times > in_source + in_source / 3 {
            let span = target.span(repeat.tokens.clone());
            let message = match (repeat.times, repeat.period) {
                (2, 1) => "The word is doubled".to_owned(),
                (2, _) => "The phrase is doubled".to_owned(),
                (times, _) => format!("The same text comes {times} times in a row"),
            };
            found.add(Check::Repetition, Side::Target, span, message);
            covered = repeat.tokens;
        }
    }
    tripled_letters(pair, found);
}

fn repeats(text: &Text) -> Vec<Repeat> {
    let mut places = Vec::with_capacity(text.tokens.len());
    let mut keys = Vec::with_capacity(text.tokens.len());
    for (index, token) in text.tokens.iter().enumerate() {
        if token.kind != Kind::Mark {
            places.push(index);
            keys.push(token.key);
        }
    }
    let mut repeats = Vec::new();
    for period in 1..=MAX_PERIOD.min(keys.len() / 2) {
        let echoes = |at: &usize| keys[*at] == keys[at + period];
        // A repeat echoes at `period` places in a row, so looking at one in `period` finds it.
        let (mut probe, last) = (period - 1, keys.len() - period);
        while probe < last {
            if !echoes(&probe) {
                probe += period;
                continue;
            }
            let start = probe - (0..probe).rev().take_while(echoes).count();
            let end = probe + (probe..last).take_while(echoes).count();
            let times = (end - start) / period + 1;
            let is_simpler =
                |it: usize| period % it == 0 && keys[start..end] == keys[start + it..end + it];
            if times > 1 && !(1..period).any(is_simpler) {
                let tokens = places[start]..places[start + times * period - 1] + 1;
                repeats.push(Repeat {
                    tokens,
                    period,
                    times,
                });
            }
            probe = end + period;
        }
    }
    repeats.sort_by_key(|it| (it.tokens.start, usize::MAX - it.tokens.end));
    repeats
}

/// Whether a repeat in the source can explain one in the translation.
fn is_telling(text: &Text, repeat: &Repeat) -> bool {
    let first = &text.tokens[repeat.tokens.start];
    first.is_letters() && (repeat.period > 2 || !is_southeast_asian(first.first))
}

fn is_wrong(pair: &Pair, repeat: &Repeat) -> bool {
    let tokens = &pair.target.tokens[repeat.tokens.clone()];
    let Repeat { period, times, .. } = *repeat;
    let letters = tokens.iter().filter(|it| it.is_letters()).count() / times;
    let is_bare = tokens.iter().all(|it| it.kind != Kind::Mark);
    let Some(first) = tokens.iter().find(|it| it.is_letters()) else {
        return false;
    };
    if 2 * letters <= period {
        return times > 3;
    }
    if first.kind == Kind::Unspaced {
        // Chinese doubles words (研究研究), and Thai letters are only sounds.
        let words = match is_southeast_asian(first.first) {
            true => letters / 2,
            false => letters,
        };
        return match times {
            2 if period == 1 && first.first == 'を' => is_bare,
            2 => words >= if is_bare { 4 } else { 8 },
            3 => words >= 2,
            _ => words >= 1 || times > 5,
        };
    }
    let function_words = &pair.into.function_words;
    let function = tokens[..period]
        .iter()
        .filter(|it| function_words.contains(&it.key));
    match (times, period) {
        (2, 1) => is_bare && is_doubled_by_mistake(pair, repeat.tokens.start),
        // "From time to time to ..." and "more and more and ..." only look like doublings.
        (2, 2) => is_bare && function.count() != 1 && !pair.into.reduplicates,
        (2, _) => is_bare || letters >= 4,
        // "Die, die die Wahl haben" is good German.
        (3, 1) if !is_bare => {
            !pair.into.doubled_after_comma.contains(&first.key)
                && !is_initials(&pair.target, tokens)
        }
        _ => !is_initials(&pair.target, tokens),
    }
}

fn is_initials(text: &Text, tokens: &[Token]) -> bool {
    tokens.len() < 8
        && tokens
            .iter()
            .all(|it| text.of(it).len() == 1 && !it.first.is_lowercase())
}

fn is_doubled_by_mistake(pair: &Pair, index: usize) -> bool {
    let (text, language) = (&pair.target, pair.into);
    let (first, second) = (&text.tokens[index], &text.tokens[index + 1]);
    let is_joint = |it: &Token| it.is_one_of("-'’./") || it.kind == Kind::Digits;
    let in_compound = text.glued_before(index).is_some_and(is_joint)
        || text.glued_after(index + 1).is_some_and(is_joint)
            && text.glued_after(index + 2).is_some();
    let after_comma = text.tokens[..index]
        .iter()
        .rev()
        .take(2)
        .any(|it| it.is_one_of(","));
    // "Sie sie", "essen Essen" and "vitamin A a day" are two different words.
    let differ = text.of(first) != text.of(second)
        && (second.first.is_uppercase() || !text.starts_sentence(index));
    let in_source = pair.source.tokens.iter().filter(|it| it.key == first.key);
    !(language.reduplicates && !language.function_words.contains(&first.key)
        || second.first.is_uppercase() && in_source.count() > 1
        || in_compound
        || differ
        || text.raw[first.end..second.start].contains('\n')
        || language.doubled.contains(&first.key)
        || after_comma && language.doubled_after_comma.contains(&first.key))
}

fn tripled_letters(pair: &Pair, found: &mut Findings) {
    let Pair { source, target, .. } = pair;
    for token in target.all(Kind::Word) {
        let word = target.of(token);
        let Some((letter, run)) = triple(word) else {
            continue;
        };
        // Schifffahrt, Romanian copiii, and the numeral in "page xiii".
        let is_at_a_joint =
            run.start >= 2 && (word[run.end..].chars().count() >= 3 || letter == 'i');
        let is_lawful = word[run].chars().count() == 3
            && (pair.into.triples_letters && is_at_a_joint
                || word == "www"
                || word.chars().all(|it| "ivxlc".contains(it)));
        let is_mirrored = || {
            source
                .all(Kind::Word)
                .any(|it| triple(source.of(it)).is_some())
        };
        if !is_lawful && !is_mirrored() {
            let message = format!("The letter “{letter}” comes three times in a row");
            found.add(Check::Repetition, Side::Target, token.span(), message);
        }
    }
}

/// The first small letter that comes three times or more, and where.
fn triple(word: &str) -> Option<(char, Range<usize>)> {
    let (mut previous, mut times) = ('\0', 0);
    let (at, letter) = word.char_indices().find(|&(_, letter)| {
        times = if letter == previous { times + 1 } else { 1 };
        previous = letter;
        times == 3 && letter.is_lowercase()
    })?;
    let end = word.len() - word[at..].trim_start_matches(letter).len();
    Some((letter, at - 2 * letter.len_utf8()..end))
}

#[cfg(test)]
mod tests {
    use crate::Check::Repetition;
    use crate::testing::{flags, passes};

    #[test]
    #[rustfmt::skip]
    fn doublings_and_loops_are_flagged() {
        flags(Repetition, &[
            ("de,en", "Das Ende.", "The the end.", &["The the"]),
            ("en,de", "Open the door.", "Öffnen Sie die die Tür.", &["die die"]),
            ("de,en", "Im Haus.", "It is in the in the house.", &["in the in the"]),
            ("en,ru", "Yes.", "Да, да, да, да.", &["Да, да, да, да"]),
            ("en,hi", "Go slowly.", "धीरे धीरे धीरे धीरे चलो।", &["धीरे धीरे धीरे धीरे"]),
            ("en,ja", "Thanks.", "どうもですですです。", &["ですですです"]),
            ("en,tr", "Open and save.", "Açın ve ve kaydedin.", &["ve ve"]),
            ("en,ja", "Save the file.", "ファイルをを保存します。", &["をを"]),
            ("en,de", "It is closed.", "Es ist geschlosssen.", &["geschlosssen"]),
            ("en,es", "The street", "La callle", &["callle"]),
            ("en,de", "No, no.", "Nein nein nein nein nein.", &["Nein nein nein nein nein"]),
        ]);
    }

    #[test]
    #[rustfmt::skip]
    fn repetition_that_the_language_or_the_source_has_passes() {
        passes(Repetition, &[
            ("en,de", "The woman who has the key", "Die Frau, die die Schlüssel hat"),
            ("en,de", "If you see them", "Wenn Sie sie sehen"),
            ("en,de", "Shipping and oxygen bottles", "Schifffahrt und Sauerstoffflaschen"),
            ("de,en", "Er hatte genug gehabt.", "He had had enough."),
            ("de,en", "Geh gelegentlich essen.", "Go from time to time to eat."),
            ("en,fr", "It may be late.", "Il va peut-être être tard."),
            ("en,zh", "Let us study it.", "我们研究研究，谢谢。"),
            ("en,id", "Walk slowly.", "Jalan pelan pelan."),
            ("en,de", "Fly to Bora Bora.", "Flieg nach Bora Bora."),
            ("en,ro", "The children of Henry III", "Copiii lui Henric al III-lea"),
            ("en,de", "1,000,000,000 at 1 m, 2 m, 3 m", "1.000.000.000 bei 1 m, 2 m, 3 m"),
        ]);
    }
}
