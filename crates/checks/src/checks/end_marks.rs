//! A sentence, a question and a lead-in must end as such, each in its own script's way.

use postedit_core::script::{self, Script, is_hangul_syllable, is_kana};

use super::Pair;
use crate::checker::Findings;
use crate::text::{Kind, Text, Token};
use crate::{Check, Side};

/// What may follow a sentence's end mark.
pub(super) const CLOSERS: &str = "\"'”“’‘»«›‹)]）】」』》*_";
const QUESTION_MARKS: &str = "?？؟\u{37E}፧՞⁇⁈⁉";

#[derive(Clone, Copy, PartialEq)]
enum End {
    None,
    Stop,
    Question,
    Exclamation,
    Colon,
    /// An ellipsis, a comma, an emoji: nothing to hold the other side to.
    Other,
}

pub(crate) fn check(pair: &Pair, found: &mut Findings) {
    let Pair {
        source,
        target,
        into,
        ..
    } = pair;
    if !source.has_letters() || !target.has_letters() {
        return;
    }
    let (ours, our_place) = end(source, pair.from.question_mark);
    let (theirs, place) = end(target, into.question_mark);
    let mark = place
        .map(|it| &target.tokens[it])
        .filter(|_| theirs != End::None);
    let asks = |text: &Text| text.tokens.iter().any(|it| it.is_one_of(QUESTION_MARKS));
    // Thai and Lao end sentences with a space, and ask with a word. So does Japanese, with か.
    let is_unmarked = !into.has_full_stop || !pair.from.has_full_stop;
    let asks_in_words = |text: &Text| {
        let last = text.tokens.iter().rfind(|it| it.is_letters());
        last.is_some_and(|it| matches!(it.first, 'か' | 'の'))
            || text.raw.contains(needs_no_question_mark)
    };
    let message = match (ours, theirs) {
        _ if is_unmarked => return,
        (End::Question, End::None | End::Stop | End::Exclamation)
            if !asks(target) && !asks_in_words(target) =>
        {
            "The source is a question, but the translation is not"
        }
        (End::Stop | End::Exclamation, End::Question)
            if !asks(source) && !asks_in_words(source) =>
        {
            "The translation is a question, but the source is not"
        }
        (End::Stop, End::None)
            if !ends_abbreviation(source, our_place) && !ends_quotation(target) =>
        {
            "The full stop is missing"
        }
        (End::Exclamation, End::None) => "The exclamation mark is missing",
        (End::Colon, End::Stop) if into.code() == "ja" || target.raw.contains(needs_no_colon) => {
            return;
        }
        (End::Colon, End::None | End::Stop) => "The colon is missing",
        _ => return,
    };
    let end = target.raw.trim_end().len();
    let span = mark.map_or(end..end, Token::span);
    found.add(Check::Punctuation, Side::Target, span, message);
}

/// How a text ends, and the token that says so.
fn end(text: &Text, question_mark: Option<char>) -> (End, Option<usize>) {
    let is_wrapping =
        |it: &Token| it.is_one_of(CLOSERS) || matches!(it.kind, Kind::Tag | Kind::Escape);
    let Some(index) = text.tokens.iter().rposition(|it| !is_wrapping(it)) else {
        return (End::Other, None);
    };
    let last = &text.tokens[index];
    let mut closing = text
        .tokens
        .iter()
        .rev()
        .take_while(|it| it.kind == Kind::Mark);
    let is_question = |it: &Token| it.is_one_of(QUESTION_MARKS) || Some(it.first) == question_mark;
    // Armenian puts its marks on the stressed word, and ends with a stop that is typed as a colon.
    let is_armenian = text
        .tokens
        .iter()
        .any(|token| token.is_letters() && script::of(token.first) == Script::Armenian);
    // The long stroke of these Tibetan letters stands in for the stop.
    let ends_in_a_stroke = || {
        text.of(last)
            .trim_end_matches(['ི', 'ེ', 'ོ'])
            .ends_with(['ཀ', 'ག', 'ཤ'])
    };
    let is_doubled = || {
        text.glued_before(index)
            .is_some_and(|it| it.first == last.first)
    };
    let end = match last.first {
        _ if closing.any(is_question) || is_armenian && text.raw.contains('՞') => End::Question,
        _ if is_armenian && text.raw.contains('՜') => End::Exclamation,
        _ if ends_in_a_stroke() => End::Stop,
        // Bengali types its visarga for a colon.
        _ if text.of(last).ends_with('ঃ') => End::Other,
        _ if last.kind != Kind::Mark => End::None,
        ':' if is_armenian => End::Other,
        '.' | '。' if is_doubled() => End::Other,
        '.' | '。' | '．' | '｡' | '।' | '॥' | '۔' | '։' | '።' | '។' | '။' | '།' => {
            End::Stop
        }
        '!' | '！' => End::Exclamation,
        ':' | '：' if index + 1 == text.tokens.len() => End::Colon,
        '%' => End::None,
        _ => End::Other,
    };
    (end, Some(index))
}

/// "etc.", "p.m.", "Inc." and the German "3." have a dot that need not end a sentence.
fn ends_abbreviation(text: &Text, dot: Option<usize>) -> bool {
    const SHORT: [&str; 14] = [
        "etc", "inc", "ltd", "co", "jr", "no", "nr", "usw", "approx", "max", "min", "vol", "fig",
        "др",
    ];
    let Some(word) = dot.and_then(|it| text.glued_before(it)) else {
        return false;
    };
    let written = text.of(word).to_lowercase();
    text.tokens.len() <= 2 && written.len() <= 4
        || word.kind == Kind::Word && (written.chars().count() == 1 || SHORT.contains(&&*written))
}

/// Japanese drops the stop before a closing quotation mark.
fn ends_quotation(text: &Text) -> bool {
    text.tokens.last().is_some_and(|it| it.is_one_of("」』"))
}

/// Whether the text is in a script that asks with a word and a stop: Burmese, Khmer or Tibetan.
fn needs_no_question_mark(letter: char) -> bool {
    matches!(
        script::of(letter),
        Script::Myanmar | Script::Khmer | Script::Tibetan
    )
}

/// Those scripts, Japanese, Korean, Armenian and Ethiopic end a lead-in like any sentence.
fn needs_no_colon(letter: char) -> bool {
    needs_no_question_mark(letter)
        || is_hangul_syllable(letter)
        || is_kana(letter)
        || matches!(script::of(letter), Script::Armenian | Script::Ethiopic)
}

#[cfg(test)]
mod tests {
    use crate::Check::Punctuation;
    use crate::testing::{flags, passes};

    #[test]
    #[rustfmt::skip]
    fn each_script_ends_a_sentence_a_question_and_a_lead_in_its_own_way() {
        passes(Punctuation, &[
            ("en,ja", "Do as follows:", "次の手順に従います。"),
            ("en,ko", "Do as follows:", "다음과 같이 하십시오."),
            ("en,hy", "Do as follows:", "Արեք հետևյալը."),
            ("en,hy", "Welcome!", "Բարի՜ գալուստ"),
            ("en,hy", "Is it open? Go in.", "Բա՞ց է։ Մտեք։"),
            ("en,my", "Are you sure?", "သေချာပါသလား။"),
            ("my,en", "သေချာပါသလား။", "Are you sure?"),
            ("en,km", "Do as follows:", "ធ្វើដូចខាងក្រោម៖"),
            ("en,km", "Are you sure?", "តើអ្នកប្រាកដទេ។"),
            ("en,am", "Do as follows:", "የሚከተለውን ያድርጉ።"),
            ("en,am", "Sure? Go.", "እርግጠኛ ነዎት፧ ይሂዱ፡፡"),
            ("en,bo", "Is it there?", "འདུག་གས།"),
            ("en,bo", "It is there.", "དེར་འདུག"),
        ]);
    }

    #[test]
    #[rustfmt::skip]
    fn a_lost_end_is_still_flagged() {
        flags(Punctuation, &[
            ("en,de", "Do as follows:", "Mach es so.", &["."]),
            ("en,ja", "Your name:", "お名前", &[""]),
            ("en,my", "It is open.", "ဖွင့်ထားသည်", &[""]),
            ("en,hy", "Is it open?", "Բաց է։", &["։"]),
        ]);
    }
}
