//! Inline tags as short placeholders, so that they are easy to place and take no part in effort.

use std::borrow::Cow;

const OPEN: char = '⟦';
const CLOSE: char = '⟧';

/// The tags of one segment. Tag *n*, counted from 1, is shown as `⟦n⟧`.
#[derive(Debug, Default, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Tags(Vec<String>);

impl Tags {
    /// Replaces the markup in a text by placeholders, numbering any tag that is new.
    ///
    /// Call it for the source first, so that its tags are numbered in their order.
    pub fn hide(&mut self, text: &str) -> String {
        let mut hidden = String::new();
        let mut used = Vec::new();
        let mut rest = text;
        while let Some((before, tag, after)) = next_markup(rest) {
            let known = (0..self.0.len()).find(|it| self.0[*it] == tag && !used.contains(it));
            let index = known.unwrap_or_else(|| {
                self.0.push(tag.to_owned());
                self.0.len() - 1
            });
            used.push(index);
            hidden += &format!("{before}{OPEN}{}{CLOSE}", index + 1);
            rest = after;
        }
        hidden + rest
    }

    /// The markup that each placeholder stands for.
    pub fn markup(&self) -> &[String] {
        &self.0
    }

    /// The text with its markup put back.
    pub fn restore<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.replace(text, |markup| markup)
    }

    /// The text without its placeholders.
    pub fn strip<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.replace(text, |_| "")
    }

    fn replace<'a>(&self, text: &'a str, with: fn(&str) -> &str) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(text);
        for (number, markup) in (1..).zip(&self.0) {
            text = text
                .replace(&format!("{OPEN}{number}{CLOSE}"), with(markup))
                .into();
        }
        text
    }
}

/// The text before the first tag, the tag, and the rest. `a < b` and `<3` hold none.
fn next_markup(text: &str) -> Option<(&str, &str, &str)> {
    text.match_indices('<').find_map(|(start, _)| {
        let length = text[start + 1..].find(['<', '>'])? + 2;
        let tag = &text[start..start + length];
        let inside = tag[1..].strip_suffix('>')?;
        let (name, attributes) = inside.split_once(' ').unwrap_or((inside, ""));
        let name = name.trim_matches('/');
        let is_a_name = name.starts_with(|it: char| it.is_ascii_alphabetic())
            && name
                .chars()
                .all(|it| it.is_ascii_alphanumeric() || "-_:".contains(it));
        let has_only_attributes = attributes.contains('=') || matches!(attributes.trim(), "" | "/");
        (is_a_name && has_only_attributes).then(|| (&text[..start], tag, &text[start + length..]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_keep_their_numbers_in_the_mt_and_come_back() {
        let mut tags = Tags::default();
        assert_eq!(
            tags.hide("<b>Stop</b><br/>, <a href=\"x\">go</a><br/>"),
            "⟦1⟧Stop⟦2⟧⟦3⟧, ⟦4⟧go⟦5⟧⟦6⟧"
        );
        let draft = tags.hide("<a href=\"x\">Los</a><br/><br/>");
        assert_eq!(draft, "⟦4⟧Los⟦5⟧⟦3⟧⟦6⟧");
        assert_eq!(tags.restore(&draft), "<a href=\"x\">Los</a><br/><br/>");
        assert_eq!(tags.strip(&draft), "Los");
    }

    #[test]
    fn signs_in_prose_are_no_tags() {
        for text in [
            "if a < b and c > d",
            "I <3 you >",
            "x <y and y> z",
            "<ann@example.org>",
            "1 <",
        ] {
            assert_eq!(Tags::default().hide(text), text);
        }
    }
}
