//! TER's options, and how a line is tokenised under them.

use std::borrow::Cow;

use crate::Words;
use crate::metric::{case, yes_or_no};
use crate::split::{Spaces, is_space};
use crate::tokenise::{
    Place, lowered_if, set_off, set_off_number_marks, set_off_symbols, unescaped,
};
use crate::vocabulary::Case;

/// A program whose results are reproduced.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Tool {
    /// The original, in Java.
    #[default]
    Tercom,
    /// The rewrite in Python.
    Sacrebleu,
}

impl Tool {
    /// Both.
    pub const ALL: [Self; 2] = [Self::Sacrebleu, Self::Tercom];

    /// The name in flags and signatures.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tercom => "tercom",
            Self::Sacrebleu => "sacrebleu",
        }
    }
}

/// How TER is worked out. The default is tercom's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Options {
    /// The tool to follow even in its slips. Without one it is tercom, but any space separates
    /// words and an empty word is no word.
    pub compat: Option<Tool>,
    /// Whether letter case counts.
    pub case_sensitive: bool,
    /// Whether punctuation is set off and XML escapes are undone.
    pub normalise: bool,
    /// Whether `. , ? : ; ! " ( )` are removed.
    pub no_punctuation: bool,
    /// Whether the last two also deal with Chinese and Japanese.
    pub asian: bool,
    /// What the words are.
    pub words: Words,
    /// Whether a [`Scorer`](crate::Scorer) also counts each kind of edit, which takes longer.
    pub itemised: bool,
}

/// A line that only remains to be split.
pub(super) struct Line<'a> {
    text: Cow<'a, str>,
    spaces: Spaces,
    /// tercom counts what is left of leading punctuation as a word.
    starts_with_empty_word: bool,
}

impl Line<'_> {
    pub fn words(&self) -> Vec<&str> {
        let mut words = self.spaces.words(&self.text);
        if self.starts_with_empty_word {
            words.insert(0, "");
        }
        words
    }

    /// The text, if splitting it gives all the words.
    pub fn plain(&self) -> Option<&str> {
        (!self.starts_with_empty_word).then_some(&self.text)
    }
}

impl Options {
    /// The words of a hypothesis as they are compared, with single spaces between them.
    pub fn tokenise(&self, text: &str) -> String {
        lowered_if(
            !self.case_sensitive,
            &self.hypothesis(text).words().join(" "),
        )
        .into_owned()
    }

    pub(super) fn tool(&self) -> Tool {
        self.compat.unwrap_or_default()
    }

    pub(super) fn case(&self) -> Case {
        if self.case_sensitive {
            Case::Kept
        } else {
            Case::Ignored
        }
    }

    pub(super) fn spaces(&self) -> Spaces {
        match self.compat {
            Some(Tool::Tercom) => Spaces::Ascii,
            _ => Spaces::Unicode,
        }
    }

    #[inline]
    pub(super) fn trim<'a>(&self, text: &'a str) -> &'a str {
        match self.tool() {
            Tool::Tercom => text.trim_matches(|character| character <= ' '),
            Tool::Sacrebleu => text.trim_end_matches(is_space),
        }
    }

    #[inline]
    pub(super) fn hypothesis<'a>(&self, text: &'a str) -> Line<'a> {
        let text = self.trim(text);
        if self.normalise || self.no_punctuation {
            return self.rewritten(text);
        }
        Line {
            text: self.words.space_out(text),
            spaces: self.spaces(),
            starts_with_empty_word: false,
        }
    }

    #[inline]
    pub(super) fn reference<'a>(&self, text: &'a str) -> Line<'a> {
        let line = self.hypothesis(text);
        match self.tool() {
            // sacreBLEU tokenises references twice, and the second time may find more to set off.
            Tool::Sacrebleu if self.normalise => self.rewritten(&line.words().join(" ")),
            _ => line,
        }
    }

    fn rewritten(&self, line: &str) -> Line<'static> {
        let mut text = lowered_if(!self.case_sensitive, line).into_owned();
        if self.normalise {
            text = self.normalised(&text);
        }
        let mut starts_with_empty_word = false;
        if self.no_punctuation {
            let asian = self.asian || self.words != Words::Spaces;
            text.retain(|it| !(".,?:;!\"()".contains(it) || asian && is_asian_punctuation(it)));
            let starts_with_space = text.starts_with([' ', '\t', '\n', '\u{B}', '\u{C}', '\r']);
            starts_with_empty_word = self.compat == Some(Tool::Tercom)
                && (starts_with_space && self.spaces().count(&text) > 0
                    || text.is_empty() && !line.is_empty());
        }
        Line {
            text: self.words.space_out(&text).into_owned().into(),
            spaces: self.spaces(),
            starts_with_empty_word,
        }
    }

    fn normalised(&self, text: &str) -> String {
        let text = match self.tool() {
            Tool::Tercom => unescaped(text, &["<skipped>", "-\n"]),
            Tool::Sacrebleu => unescaped(text, &["\n-"]),
        };
        let mut text = set_off_number_marks(&set_off_symbols(&text).replace("'s ", " 's "));
        if self.asian {
            text = set_off(
                &text,
                |it| is_ideograph(it) || is_asian_punctuation(it),
                Place::Anywhere,
            );
            if self.tool() == Tool::Tercom {
                text = set_off_kana_runs(&text);
            }
        }
        self.spaces().words(&text).join(" ")
    }

    pub(crate) fn signature(&self) -> String {
        format!(
            "case:{}|tok:tercom|norm:{}|punct:{}|asian:{}|words:{}|compat:{}",
            case(!self.case_sensitive),
            yes_or_no(self.normalise),
            yes_or_no(!self.no_punctuation),
            yes_or_no(self.asian),
            self.words.name(),
            self.compat.map_or("no", Tool::name),
        )
    }
}

fn is_ideograph(character: char) -> bool {
    matches!(character as u32,
        0x2E80..=0x2EFF | 0x31C0..=0x31EF | 0x3200..=0x4DBF | 0x4E00..=0x9FFF | 0xF900..=0xFAFF | 0xFE30..=0xFE4F)
}

fn is_asian_punctuation(character: char) -> bool {
    matches!(character, '、' | '。' | '〈'..='】' | '〔'..='〟' | '｡'..='･' | '・')
        || "．，？：；！＂（）".contains(character)
}

/// Puts spaces around each run of hiragana, of katakana, and of katakana's extensions.
fn set_off_kana_runs(text: &str) -> String {
    let block = |character: char| match character {
        '\u{3040}'..='\u{309F}' => 1,
        '\u{30A0}'..='\u{30FF}' => 2,
        '\u{31F0}'..='\u{31FF}' => 3,
        _ => 0,
    };
    let (mut spaced, mut last) = (String::with_capacity(2 * text.len()), 0);
    for character in text.chars() {
        if std::mem::replace(&mut last, block(character)) != last {
            spaced.push(' ');
        }
        spaced.push(character);
    }
    spaced
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(options: Options, compat: Option<Tool>, text: &str) -> String {
        Options { compat, ..options }
            .reference(text)
            .words()
            .join("|")
    }

    #[test]
    fn only_tercom_itself_counts_an_empty_word() {
        let options = Options {
            no_punctuation: true,
            ..Options::default()
        };
        assert_eq!(words(options, Some(Tool::Tercom), "\" a b."), "|a|b");
        assert_eq!(words(options, None, "\" a b."), "a|b");
    }

    #[test]
    fn only_tercom_itself_joins_words_at_a_no_break_space() {
        assert_eq!(
            words(Options::default(), Some(Tool::Tercom), "10\u{A0}€"),
            "10\u{A0}€"
        );
        assert_eq!(words(Options::default(), None, "10\u{A0}€"), "10|€");
    }

    #[test]
    fn the_tools_normalise_differently() {
        let options = Options {
            normalise: true,
            asian: true,
            ..Options::default()
        };
        assert_eq!(
            words(options, None, "John's. 私はペンを"),
            "john's|.|私|は|ペン|を"
        );
        assert_eq!(
            words(options, Some(Tool::Sacrebleu), "John's. 私はペンを"),
            "john|'s|.|私|はペンを"
        );
    }
}
