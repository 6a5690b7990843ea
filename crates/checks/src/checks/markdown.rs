//! Markdown's links, bold text and code must still be read as such. `url` compares the addresses.

use std::ops::Range;

use super::{Pair, cancel};
use crate::checker::Findings;
use crate::text::{Kind, Text, Token};
use crate::{Check, Side};

/// A `[text](address)`, an `![image](address)`, or a `[text][label]`.
pub(super) struct Link<'a> {
    /// Its address or label.
    pub leads_to: &'a str,
    is_image: bool,
    has_label: bool,
    span: Range<usize>,
}

pub(crate) fn check(pair: &Pair, found: &mut Findings) {
    let Pair { source, target, .. } = pair;
    let is_markup = |token: &Token| matches!(token.first, ']' | '*' | '`');
    if !source.tokens.iter().any(is_markup) {
        return;
    }
    let (mut lost, mut others) = (links(source), links(target));
    cancel(&mut lost, &mut others, |old, new| {
        (old.leads_to, old.is_image) == (new.leads_to, new.is_image)
    });
    for Link {
        leads_to,
        has_label,
        span,
        ..
    } in lost
    {
        let written = &source.raw[span.clone()];
        let message = format!("The Markdown link “{written}” is broken");
        let is_changed = others.iter().any(|it| it.leads_to != leads_to);
        match target.raw.rfind(leads_to) {
            _ if has_label => found.add(Check::Tags, Side::Source, span, message),
            Some(at) if !is_changed => {
                found.add(Check::Tags, Side::Target, at..at + leads_to.len(), message)
            }
            _ => continue,
        };
    }
    let in_bold = bold(source.raw).unwrap_or_default();
    if let Some(span) = in_bold.get(bold(target.raw).map_or(0, |it| it.len())) {
        let message = format!(
            "The bold text “{}” is missing or broken",
            &source.raw[span.clone()]
        );
        found.add(Check::Tags, Side::Source, span.clone(), message);
    }
    // Outside Markdown they are quotation marks, which a translation may replace.
    let backticks = |text: &Text| text.raw.matches('`').count();
    if let Some(at) = target.raw.rfind('`')
        && backticks(target) % 2 == 1
        && backticks(source) % 2 == 0
        && backticks(source) > 0
    {
        let message = "The backtick has no partner";
        found.add(Check::Tags, Side::Target, at..at + 1, message);
    }
}

pub(super) fn links<'a>(text: &Text<'a>) -> Vec<Link<'a>> {
    let (mut links, mut open) = (Vec::new(), Vec::new());
    for (index, token) in text.tokens.iter().enumerate() {
        if token.is_one_of("[") {
            open.push(index);
        }
        let Some(start) = open.pop_if(|_| token.is_one_of("]")) else {
            continue;
        };
        let next = text.glued_after(index);
        let (leads_to, has_label) = match (next, text.tokens.get(index + 2)) {
            (Some(next), Some(address)) if next.is_one_of("(") && address.kind == Kind::Address => {
                (address.span(), false)
            }
            (Some(next), _) if next.is_one_of("[") => {
                // Buttons in a row, as in "[OK][Cancel]", have capitals or other letters.
                let is_part = |it: &u8| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_');
                let end = next.end + text.raw[next.end..].bytes().take_while(is_part).count();
                if end == next.end || !text.raw[end..].starts_with(']') {
                    continue;
                }
                (next.end..end, true)
            }
            _ => continue,
        };
        let is_closed = text.raw[leads_to.end..].starts_with([')', ']']);
        links.push(Link {
            span: text.tokens[start].start..leads_to.end + usize::from(is_closed),
            leads_to: &text.raw[leads_to],
            is_image: text.has_before(start, "!"),
            has_label,
        });
    }
    links
}

/// The stretches between pairs of `**`, unless one is left open or has a space inside its stars.
fn bold(text: &str) -> Option<Vec<Range<usize>>> {
    let places = Vec::from_iter(text.match_indices("**").map(|it| it.0));
    let span = |pair: &[usize]| {
        let inside = &text[pair[0] + 2..*pair.get(1)?];
        // Stars also hide letters, as in "f**k", and mark footnotes, as in "(**)".
        let is_other = text[..pair[0]].ends_with(|it: char| it.is_ascii_alphabetic() || it == '*')
            || inside.starts_with(')');
        (!inside.is_empty() && inside.trim() == inside && !is_other).then(|| pair[0]..pair[1] + 2)
    };
    places.chunks(2).map(span).collect()
}

#[cfg(test)]
mod tests {
    use crate::Check::{Numbers, Tags, Url};
    use crate::testing::{flags, passes};

    #[test]
    #[rustfmt::skip]
    fn broken_syntax_is_a_tag_and_a_changed_address_a_url() {
        flags(Tags, &[
            ("en,fr", "See [it](a/b.md).", "Voir [ça] (a/b.md).", &["a/b.md"]),
            ("en,zh", "See [it](https://a.org).", "见[它]（https://a.org）。", &["https://a.org"]),
            ("en,fr", "See [it](#top).", "Voir ça](#top).", &["#top"]),
            ("en,fr", "![Map](m.png)", "! [Carte](m.png)", &["m.png"]),
            ("en,fr", "See [it][faq].", "Voir [ça] [faq].", &["[it][faq]"]),
            ("en,fr", "Do **not** run `rm`.", "Ne lancez ** pas ** `rm.", &["**not**", "`"]),
        ]);
        flags(Url, &[
            ("en,fr", "See [it](help/Start).", "Voir [ça](aide/Start).", &["aide/Start"]),
            ("en,fr", "See [it](Start.md).", "Voir [ça](start.md).", &["start.md"]),
            ("en,fr", "See [it](a.md).", "Voir ça.", &["a.md"]),
            ("en,fr", "See [it](a/b.md).", "Voir [ça] (a/b.md).", &[]),
        ]);
    }

    #[test]
    #[rustfmt::skip]
    fn moved_links_translated_titles_and_prose_pass() {
        for check in [Tags, Url, Numbers] {
            passes(check, &[
                ("en,fr", "[A](v1/a_(b)) or [B](b \"Bee\")", "[B](b \"Abeille\") ou [A]( v1/a_(b) )"),
                ("en,fr", "[![Build](b.svg)](ci)", "[![État](b.svg)](ci)"),
                ("en,fr", "Press [OK][Cancel] (twice)", "Appuyez sur [OK][Annuler] (deux fois)"),
                ("en,ja", "Do **not** go", "行っては**いけません**"),
                ("en,fr", "F**k, s**t", "Zut, mince"),
            ]);
        }
    }
}
