//! Marks, brackets and quotation marks, by the habits of each script.

use postedit_core::script::is_east_asian;

use super::Pair;
use super::end_marks::CLOSERS;
use crate::checker::Findings;
use crate::profile::Script;
use crate::text::{Kind, Text, Token};
use crate::{Check, Side};

const DOUBLE_QUOTES: &str = "\"„“”«»「」＂";
const BRACKETS: [(&str, &str); 4] = [("(（", ")）"), ("[［【", "]］】"), ("{", "}"), ("《", "》")];

pub(crate) fn check(pair: &Pair, found: &mut Findings) {
    let mut flag = |token: Option<&Token>, message: &str| {
        let end = pair.target.raw.trim_end().len();
        let span = token.map_or(end..end, Token::span);
        found.add(Check::Punctuation, Side::Target, span, message);
    };
    if !pair.target.has(Kind::Mark) {
        return;
    }
    wrong_marks(pair, &mut flag);
    if let Some(bracket) = unmatched(&pair.target)
        && unmatched(&pair.source).is_none()
    {
        flag(Some(bracket), "The bracket has no partner");
    }
    if let Some(quote) = odd_quote(&pair.target)
        && odd_quote(&pair.source).is_none()
    {
        flag(Some(quote), "A quotation mark has no partner");
    }
}

fn wrong_marks(pair: &Pair, flag: &mut impl FnMut(Option<&Token>, &str)) {
    let Pair {
        source,
        target,
        into,
        ..
    } = pair;
    let mut is_opened = false;
    let mut has_wrong_width = false;
    for (index, token) in target.marks() {
        let (before, after) = (target.glued_before(index), target.glued_after(index));
        let is = |it: Option<&Token>, mark| it.is_some_and(|it| it.first == mark);
        let message = match token.first {
            '¿' | '¡' => {
                is_opened = true;
                continue;
            }
            mark @ (',' | '.' | ';' | '，' | '。' | '、')
                if is(after, mark)
                    && !is(before, mark)
                    && !is(target.glued_after(index + 1), mark)
                    && !before.is_some_and(|it| it.is_one_of("?!/"))
                    && !source.raw.contains(&format!("{mark}{mark}"))
                    && !source.raw.contains('…') =>
            {
                "The mark is doubled"
            }
            '.' | '?' | '!'
                if before.is_some_and(|it| is_east_asian(it.first))
                    && after.is_none_or(|it| is_east_asian(it.first) || it.is_one_of(CLOSERS))
                    && (token.first == '.' || into.code() != "ja")
                    && !std::mem::replace(&mut has_wrong_width, true) =>
            {
                "A full-width mark belongs here"
            }
            '。' | '，' | '？' | '！' | '、'
                if into.script.is_some_and(|it| it != Script::Han)
                    && !before.is_some_and(|it| it.kind == Kind::Unspaced) =>
            {
                "A full-width mark does not belong in this language"
            }
            '?' if into.question_mark.is_some()
                && before.is_some_and(|it| it.kind == Kind::Word && !it.first.is_ascii()) =>
            {
                "This language has a question mark of its own"
            }
            '?' if into.opens_questions && !is_opened => "The opening “¿” is missing",
            '!' if into.opens_questions && !is_opened && !is_in_name(pair, before) => {
                "The opening “¡” is missing"
            }
            _ => continue,
        };
        if !is(before, token.first) {
            flag(Some(token), message);
        }
    }
}

/// "Yahoo!" is the same in Spanish.
fn is_in_name(pair: &Pair, word: Option<&Token>) -> bool {
    let word = word.filter(|token| token.kind == Kind::Word);
    word.is_some_and(|word| {
        pair.source
            .raw
            .contains(&format!("{}!", pair.target.of(word)))
    })
}

/// The first bracket without a partner, leaving aside "a)" in a list and ":-)".
fn unmatched<'a>(text: &'a Text) -> Option<&'a Token> {
    let mut open: Vec<(usize, &Token)> = Vec::new();
    for (index, token) in text.marks() {
        if matches!(token.first, '.' | ',') {
            continue;
        }
        let before = text.glued_before(index);
        let is_face = before.is_some_and(|it| it.is_one_of(":;-"));
        if let Some(kind) = BRACKETS.iter().position(|it| token.is_one_of(it.0)) {
            if !is_face || text.glued_after(index).is_some() {
                open.push((kind, token));
            }
        } else if let Some(kind) = BRACKETS.iter().position(|it| token.is_one_of(it.1)) {
            let is_item = before.is_some_and(|it| {
                it.kind != Kind::Unspaced
                    && text.of(it).chars().count() <= 1 + usize::from(it.kind == Kind::Digits)
            }) && text.tokens.get(index + 1).is_some_and(Token::is_letters);
            // An ICU message's first brace is part of its placeholder.
            let is_message = token.first == '}' && text.has(Kind::Placeholder);
            if open.pop_if(|it| it.0 == kind).is_none() && !is_face && !is_item && !is_message {
                return Some(token);
            }
        }
    }
    open.first().map(|it| it.1)
}

/// The last double quotation mark, if there is an odd number. Inches and Hebrew's ״ do not count.
fn odd_quote<'a>(text: &'a Text) -> Option<&'a Token> {
    let mut odd = None;
    for (index, token) in text.marks() {
        if matches!(token.first, '.' | ',') || !token.is_one_of(DOUBLE_QUOTES) {
            continue;
        }
        let is = |token: Option<&Token>, kind| token.is_some_and(|it| it.kind == kind);
        let (before, after) = (text.glued_before(index), text.glued_after(index));
        let is_no_quote =
            is(before, Kind::Digits) || is(before, Kind::Word) && is(after, Kind::Word);
        if odd.take().is_none() && !is_no_quote {
            odd = Some(token);
        }
    }
    odd
}

#[cfg(test)]
mod tests {
    use crate::Check::Punctuation;
    use crate::testing::{flags, passes};

    #[test]
    #[rustfmt::skip]
    fn wrong_and_missing_marks_are_flagged() {
        flags(Punctuation, &[
            ("en,de", "It is open.", "Es ist offen", &[""]),
            ("en,de", "It is open.", "Es ist offen?", &["?"]),
            ("en,el", "Where is it?", "Πού είναι.", &["."]),
            ("en,ar", "Where is it?", "أين هو?", &["?"]),
            ("en,es", "Where is it?", "Dónde está?", &["?"]),
            ("en,ja", "It is open.", "開いています.", &["."]),
            ("zh,en", "门开着。", "It is open。", &["。"]),
            ("en,de", "Yes, now.", "Ja,, jetzt.", &[","]),
            ("en,de", "See [it].", "Siehe [es).", &[")"]),
            ("en,de", "Say \"yes\" now.", "Sag jetzt „ja.", &["„"]),
        ]);
    }

    #[test]
    #[rustfmt::skip]
    fn each_language_s_own_marks_pass() {
        passes(Punctuation, &[
            ("en,th", "It is open. Is it?", "เปิดอยู่ ใช่ไหม"),
            ("en,hy", "Where is it?", "Որտե՞ղ է։"),
            ("en,hy", "It is open.", "Բաց է:"),
            ("el,en", "Πού είναι;", "Where is it?"),
            ("en,ur", "It is open.", "یہ کھلا ہے۔"),
            ("en,ja", "Is it open?", "開いていますか。"),
            ("en,es", "Well, is it open?", "Bueno, ¿está abierto?"),
            ("en,zh", "Wait (a bit)...", "等（一下）……"),
            ("en,de", "Apples, pears etc.", "Äpfel, Birnen und mehr"),
            ("en,de", "First, a 15 inch screen", "a) Ein 15\" Bildschirm :-)"),
            ("en,fr", "He said \"no.\"", "Il a dit « non »."),
        ]);
    }
}
