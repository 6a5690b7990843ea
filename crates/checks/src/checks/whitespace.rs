//! Spaces too many or too few. What the source does too is taken to be meant.

use std::ops::Range;

use super::Pair;
use super::language::Language;
use crate::checker::Findings;
use crate::text::{Kind, Text, Token};
use crate::{Check, Side};

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    Doubled,
    BeforeMark,
    InsideBracket,
    NoneAfterMark,
    NoneBeforeMark,
}

pub(crate) fn check(pair: &Pair, found: &mut Findings) {
    let Pair { source, target, .. } = pair;
    if source.tokens.is_empty() {
        return;
    }
    edges(pair, found);
    let mut in_source = None;
    for (fault, span) in faults(target, pair.into) {
        let in_source = in_source.get_or_insert_with(|| faults(source, pair.from));
        if fault != Fault::NoneBeforeMark && in_source.iter().any(|it| it.0 == fault) {
            continue;
        }
        let message = match fault {
            Fault::Doubled => "Two spaces in a row",
            Fault::BeforeMark => "A space stands before the mark",
            Fault::InsideBracket => "A space stands inside the bracket",
            Fault::NoneAfterMark => "A space is missing after the mark",
            Fault::NoneBeforeMark => "A no-break space belongs before the mark",
        };
        found.add(Check::Whitespace, Side::Target, span, message);
    }
    if let Some(at) = source.raw.trim_end().rfind('\n')
        && !source.raw[..at].trim().is_empty()
        && !target.raw.trim().contains('\n')
    {
        let message = "The line break is missing";
        found.add(Check::Whitespace, Side::Source, at..at + 1, message);
    }
}

/// Programs join strings, so a space at either end is part of the message.
fn edges(Pair { source, target, .. }: &Pair, found: &mut Findings) {
    // A space beside an inline tag at the edge is inside the text.
    let leading = |text: &Text| {
        let first = text.tokens.first().map_or(usize::MAX, |it| it.start);
        0..first.min(text.raw.len() - text.raw.trim_start().len())
    };
    let trailing = |text: &Text| {
        let last = text.tokens.last().map_or(0, |it| it.end);
        last.max(text.raw.trim_end().len())..text.raw.len()
    };
    let edges = [
        ("start", leading(source), leading(target)),
        ("end", trailing(source), trailing(target)),
    ];
    for (edge, ours, theirs) in edges {
        // A full-width mark has its space built in.
        let is_wide =
            |it: &Text| edge == "end" && it.raw.ends_with(['。', '：', '，', '！', '？', '、']);
        if theirs.is_empty() && !ours.is_empty() && !is_wide(target) {
            let message = format!("The source's space at the {edge} is missing");
            found.add(Check::Whitespace, Side::Source, ours, message);
        } else if ours.is_empty() && !theirs.is_empty() && !is_wide(source) {
            let message = format!("The source has no space at the {edge}");
            found.add(Check::Whitespace, Side::Target, theirs, message);
        }
    }
}

fn faults(text: &Text, language: &Language) -> Vec<(Fault, Range<usize>)> {
    let mut faults = Vec::new();
    for (index, tokens) in text.tokens.windows(2).enumerate() {
        let (left, right) = (&tokens[0], &tokens[1]);
        let gap = left.end..right.start;
        if gap.len() <= 1 && left.kind != Kind::Mark && right.kind != Kind::Mark {
            continue;
        }
        let between = &text.raw[gap.clone()];
        let spaces = between.chars().filter(|it| it.is_whitespace()).count();
        // ".5", ".NET", "..." and ":-)" begin with a mark.
        let ends_phrase = || {
            let next = text.glued_after(index + 1);
            next.is_none_or(|it| {
                it.kind == Kind::Tag || it.is_one_of("\"”»“?!") || right.first == ','
            })
        };
        let fault = match (spaces, left.first, right.first) {
            _ if between.contains(['\n', '\t']) => continue,
            (2.., ..) => (Fault::Doubled, gap),
            (1, _, ',' | '.' | ';' | ':' | '!' | '?' | '،' | '؟')
                if right.kind == Kind::Mark
                    && !language.optional_space_before.contains(right.first)
                    && ends_phrase()
                    && !is_spaced_out(text, index + 1) =>
            {
                (Fault::BeforeMark, gap.start..right.end)
            }
            (1, '(', _) | (1, _, ')') if !left.is_one_of(":;-") => (Fault::InsideBracket, gap),
            (0, ',' | '.' | '!' | '?' | ';', _) if runs_on(text, index) => {
                (Fault::NoneAfterMark, left.span())
            }
            (0, ..)
                if left.kind == Kind::Word
                    && right.is_one_of(&language.space_before)
                    && ends_phrase() =>
            {
                (Fault::NoneBeforeMark, right.span())
            }
            _ => continue,
        };
        faults.push(fault);
    }
    faults
}

/// ". . ." and "3 : 1" have their spaces on purpose, and a path before a stop may need one.
fn is_spaced_out(text: &Text, mark: usize) -> bool {
    let (before, token) = (&text.tokens[mark - 1], &text.tokens[mark]);
    let after = text.tokens.get(mark + 1);
    let is_digits = |it: &Token| it.kind == Kind::Digits;
    before.kind == Kind::Address
        || token.first == '.' && (before.first == '.' || after.is_some_and(|it| it.first == '.'))
        || token.first == ':' && is_digits(before) && after.is_some_and(is_digits)
}

/// Whether the mark at `index` joins two words, which "z.B." and "notes.txt" do not.
fn runs_on(text: &Text, index: usize) -> bool {
    let Some(before) = text.glued_before(index) else {
        return false;
    };
    let (mark, after) = (&text.tokens[index], &text.tokens[index + 1]);
    let is_word = |it: &Token| it.kind == Kind::Word && text.of(it).chars().nth(1).is_some();
    let starts_sentence = || {
        after.first.is_uppercase()
            && text.of(after).ends_with(char::is_lowercase)
            && text.of(before).chars().nth(2).is_some()
    };
    mark.kind == Kind::Mark
        && is_word(before)
        && is_word(after)
        && (mark.first != '.' || starts_sentence())
}

#[cfg(test)]
mod tests {
    use crate::Check::Whitespace;
    use crate::testing::{flags, passes};

    #[test]
    #[rustfmt::skip]
    fn spaces_too_many_or_too_few_are_flagged() {
        flags(Whitespace, &[
            ("en,de", "Go on", " Weiter", &[" "]),
            ("en,de", "Is it?", "Ist es ?", &[" ?"]),
            ("en,fr", "Yes, it is.", "Oui , bien.", &[" ,"]),
            ("en,fr", "Is it?", "Vraiment?", &["?"]),
            ("fr,en", "Vraiment ?", "Is it ?", &[" ?"]),
            ("en,de", "Stir, then go. Now.", "Rühren,dann gehen.Jetzt.", &[",", "."]),
            ("en,de", "Go (now).", "Geh ( jetzt).", &[" "]),
            ("en,de", "One\ntwo", "Eins zwei", &["\n"]),
        ]);
    }

    #[test]
    #[rustfmt::skip]
    fn the_habits_of_a_language_or_of_the_source_pass() {
        passes(Whitespace, &[
            ("en,fr", "\"Is it?\" Yes; no.", "« Vraiment ? » Oui\u{202F}; non."),
            ("en,fr-CA", "Is it?", "Vraiment?"),
            ("en,zh", "Name: ", "姓名："),
            ("en,de", "One.  Two.", "Eins.  Zwei."),
            ("en,de", "Use .NET, e.g. notes.txt... :)", "Nimm .NET, z.B. notes.txt ... :)"),
            ("en,de", "It ended 3-1, at 1.5", "Es endete 3 : 1, bei 1,5"),
            ("en,he", "Use it now", "השתמש \u{200F}עכשיו"),
        ]);
    }
}
