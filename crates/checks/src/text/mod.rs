//! A text cut once into the tokens that all checks share.
//!
//! Tags, placeholders and addresses are one token each, so no other check looks inside them.
//! In a script without spaces each letter is a token, which lets a phrase match anywhere.

pub(crate) mod icu;
mod markup;
pub(crate) mod script;

use std::ops::Range;

use postedit_core::{Tag, TagKind};
use script::{Class, class, fold};
use unicode_normalization::UnicodeNormalization;

/// How many letters at the start of a word its `head` stands for.
pub(crate) const HEAD_LETTERS: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Word,
    /// One letter of a script without spaces.
    Unspaced,
    Digits,
    /// One punctuation mark or symbol.
    Mark,
    /// A tag in the text, or with no length one that the file keeps apart from it.
    Tag,
    /// Such as `&amp;`, or the `%%` that prints a percent sign.
    Escape,
    Placeholder,
    Address,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Token {
    pub kind: Kind,
    pub first: char,
    pub start: usize,
    pub end: usize,
    /// Equal for tokens that differ only in case.
    pub key: u64,
    /// The key of the first letters.
    pub head: u64,
}

impl Token {
    pub fn span(&self) -> Range<usize> {
        self.start..self.end
    }

    pub fn is_letters(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Unspaced)
    }

    /// Whether it is one of these punctuation marks.
    pub fn is_one_of(&self, marks: &str) -> bool {
        self.kind == Kind::Mark && marks.chars().any(|it| it == self.first)
    }
}

pub(crate) struct Text<'a> {
    pub raw: &'a str,
    pub tokens: Vec<Token>,
    /// A bit for each kind of token that occurs.
    kinds: u8,
}

impl<'a> Text<'a> {
    pub fn new(raw: &'a str) -> Self {
        let mut tokens: Vec<Token> = Vec::with_capacity(raw.len() / 3 + 1);
        let mut scanner = markup::Scanner::default();
        let mut at = 0;
        while let Some(first) = raw[at..].chars().next() {
            let next = at + first.len_utf8();
            let token = match class(first) {
                Class::Space => {
                    at = next;
                    continue;
                }
                Class::Letter => run(raw, at, first, Class::Letter, Kind::Word),
                Class::Digit => run(raw, at, first, Class::Digit, Kind::Digits),
                Class::Unspaced => whole(raw, at..next, Kind::Unspaced),
                Class::Mark => match scanner.at_mark(raw, at, &tokens) {
                    Some((kind, span)) => {
                        if span.start > at {
                            tokens.push(whole(raw, at..next, Kind::Mark));
                        }
                        // An address is recognised only at its `:`, `@` or `.`.
                        while tokens.pop_if(|it| it.end > span.start).is_some() {}
                        whole(raw, span, kind)
                    }
                    None => whole(raw, at..next, Kind::Mark),
                },
            };
            at = token.end;
            tokens.push(token);
        }
        let kinds = tokens.iter().fold(0, |bits, it| bits | 1 << it.kind as u8);
        Self { raw, tokens, kinds }
    }

    /// Adds a token for each tag that stands for something, unless it lies inside a word.
    pub fn add_inline_tags(&mut self, tags: &[Tag]) {
        let is_empty_pair = |open: &Tag, close: &Tag| {
            (open.kind, close.kind, open.at) == (TagKind::Open, TagKind::Close, close.at)
        };
        let stands_alone = |(index, tag): &(usize, &Tag)| {
            tag.kind == TagKind::Placeholder
                || tags.get(index + 1).is_some_and(|it| is_empty_pair(tag, it))
        };
        let is_between_tokens = |at: &usize| {
            let ended = self.tokens.partition_point(|token| token.end <= *at);
            let next = self.tokens.get(ended);
            self.raw.is_char_boundary(*at) && next.is_none_or(|it| it.start >= *at)
        };
        let alone = tags.iter().enumerate().filter(stands_alone);
        let places = alone.map(|(_, tag)| tag.at).filter(is_between_tokens);
        let added = Vec::from_iter(places.map(|at| whole(self.raw, at..at, Kind::Tag)));
        if !added.is_empty() {
            self.tokens.extend(added);
            self.tokens.sort_by_key(|it| (it.start, it.end));
        }
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.kinds & 1 << kind as u8 != 0
    }

    pub fn has_letters(&self) -> bool {
        self.has(Kind::Word) || self.has(Kind::Unspaced)
    }

    pub fn of(&self, token: &Token) -> &'a str {
        &self.raw[token.span()]
    }

    pub fn all(&self, kind: Kind) -> impl Iterator<Item = &Token> + Clone {
        self.tokens.iter().filter(move |it| it.kind == kind)
    }

    /// The text of the token at `index`, or nothing past the end.
    pub fn at(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| self.of(token))
    }

    /// The punctuation marks, each with its index.
    pub fn marks(&self) -> impl Iterator<Item = (usize, &Token)> {
        self.tokens
            .iter()
            .enumerate()
            .filter(|(_, token)| token.kind == Kind::Mark)
    }

    /// The token before the one at `index`.
    pub fn before(&self, index: usize) -> Option<&Token> {
        self.tokens.get(index.checked_sub(1)?)
    }

    /// The token before, if nothing lies between the two.
    pub fn glued_before(&self, index: usize) -> Option<&Token> {
        (self.before(index)).filter(|it| it.end == self.tokens[index].start)
    }

    /// The token after, if nothing lies between the two.
    pub fn glued_after(&self, index: usize) -> Option<&Token> {
        (self.tokens.get(index + 1)).filter(|it| it.start == self.tokens[index].end)
    }

    /// Whether one of `marks` is glued to the front of a token.
    pub fn has_before(&self, index: usize, marks: &str) -> bool {
        self.glued_before(index)
            .is_some_and(|mark| mark.is_one_of(marks))
    }

    /// Whether one of `marks` is glued to the end of a token.
    pub fn has_after(&self, index: usize, marks: &str) -> bool {
        self.glued_after(index)
            .is_some_and(|mark| mark.is_one_of(marks))
    }

    /// The bytes of a range of tokens.
    pub fn span(&self, tokens: Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].start..self.tokens[tokens.end - 1].end
    }

    pub fn starts_sentence(&self, index: usize) -> bool {
        let mut earlier = self.tokens[..index].iter().rev();
        earlier
            .find(|it| it.kind != Kind::Tag)
            .is_none_or(|it| it.is_one_of(".!?:…\"„“”«»‚‘¿¡–—•"))
    }
}

const KEY_OF_NOTHING: u64 = 0xCBF2_9CE4_8422_2325;

fn extend(key: u64, character: char) -> u64 {
    (key.rotate_left(5) ^ u64::from(fold(character))).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

/// The key that a token with this text has.
pub(crate) fn key(text: &str) -> u64 {
    text.chars().fold(KEY_OF_NOTHING, extend)
}

fn whole(raw: &str, span: Range<usize>, kind: Kind) -> Token {
    let text = &raw[span.clone()];
    let key = key(text);
    Token {
        kind,
        first: text.chars().next().unwrap_or_default(),
        start: span.start,
        end: span.end,
        key,
        head: key,
    }
}

#[inline]
fn run(raw: &str, start: usize, first: char, of: Class, kind: Kind) -> Token {
    let (mut key, mut head, mut end) = (KEY_OF_NOTHING, KEY_OF_NOTHING, start);
    let mut has_loose_accent = false;
    let characters = raw[start..].chars().take_while(|&it| class(it) == of);
    for (count, character) in characters.enumerate() {
        key = extend(key, character);
        if count < HEAD_LETTERS {
            head = key;
        }
        has_loose_accent |= matches!(character, '\u{300}'..='\u{36F}');
        end += character.len_utf8();
    }
    if has_loose_accent {
        let composed = || raw[start..end].nfc();
        key = composed().fold(KEY_OF_NOTHING, extend);
        head = composed().take(HEAD_LETTERS).fold(KEY_OF_NOTHING, extend);
    }
    Token {
        kind,
        first,
        start,
        end,
        key,
        head,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tokens(raw: &str) -> Vec<&str> {
        let text = Text::new(raw);
        text.tokens.iter().map(|it| text.of(it)).collect()
    }

    #[test]
    fn a_compatibility_ideograph_is_han() {
        assert!(Text::new("\u{F900}").tokens[0].kind == Kind::Unspaced);
    }

    #[test]
    fn markup_is_one_token() {
        assert_eq!(
            tokens("<a href='x'>Mail a.b@c.org, %1$s 次"),
            ["<a href='x'>", "Mail", "a.b@c.org", ",", "%1$s", "次"]
        );
        assert_eq!(
            tokens("(见www.a.org/b_(c))。"),
            ["(", "见", "www.a.org/b_(c)", ")", "。"]
        );
    }

    #[test]
    fn case_and_composition_do_not_change_a_key() {
        let text = Text::new("CAFÉ cafe\u{301} cafe");
        assert_eq!(text.tokens[0].key, text.tokens[1].key);
        assert_ne!(text.tokens[0].key, text.tokens[2].key);
    }
}
