//! Inline tags as short placeholders, so that they are easy to place and take no part in effort.

use std::borrow::Cow;

use postedit_core::words;

const OPEN: char = '⟦';
const CLOSE: char = '⟧';

/// The tags of one segment. Tag *n*, counted from 1, is shown as `⟦n⟧`.
#[derive(Debug, Default, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Tags(Vec<String>);

/// A stretch of a source text, as the editor shows it.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct SourcePiece {
    /// The text or the placeholder.
    pub text: String,
    /// The word that it is part of.
    pub word: Option<usize>,
    /// The tag that it stands for.
    pub markup: Option<String>,
}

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

    /// Cuts a source into tags, words and what lies between. A word is numbered as in the text
    /// without its tags, and one with a tag inside it comes in several pieces.
    pub fn source_pieces(&self, source: &str) -> Vec<SourcePiece> {
        let plain = self.strip(source);
        let mut word_at = vec![None; plain.len()];
        let mut end = 0;
        for (number, word) in words::split(&plain).into_iter().enumerate() {
            let start = end + plain[end..].find(word).unwrap_or(0);
            end = start + word.len();
            word_at[start..end].fill(Some(number));
        }
        let mut pieces: Vec<SourcePiece> = Vec::new();
        let (mut rest, mut offset) = (source, 0);
        while let Some(character) = rest.chars().next() {
            let placeholder = (character == OPEN)
                .then(|| rest.split_inclusive(CLOSE).next())
                .flatten();
            let tag = placeholder.filter(|it| self.strip(it).is_empty());
            let (text, after) = rest.split_at(tag.map_or(character.len_utf8(), str::len));
            let word = word_at
                .get(offset)
                .copied()
                .flatten()
                .filter(|_| tag.is_none());
            match pieces.last_mut() {
                Some(last) if tag.is_none() && last.markup.is_none() && last.word == word => {
                    last.text.push_str(text)
                }
                _ => pieces.push(SourcePiece {
                    text: text.into(),
                    word,
                    markup: tag.map(|it| self.restore(it).into()),
                }),
            }
            offset += if tag.is_some() { 0 } else { text.len() };
            rest = after;
        }
        pieces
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
    fn words_are_numbered_as_if_there_were_no_tags() {
        let mut tags = Tags::default();
        let source = tags.hide("<i/> H<b>2</b>O 我们喜欢");
        let pieces = tags.source_pieces(&source);
        let words: Vec<_> = pieces
            .iter()
            .filter_map(|it| Some((it.word?, it.text.as_str())))
            .collect();
        assert_eq!(
            words,
            [(0, "H"), (0, "2"), (0, "O"), (1, "我们"), (2, "喜欢")]
        );
        assert_eq!(
            pieces.iter().map(|it| it.text.as_str()).collect::<String>(),
            source
        );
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
