//! Tags source texts: from the user's CoNLL-U, or else, for English, with Harper's Brill tagger.

use std::collections::HashMap;

use harper_brill::{Tagger, brill_tagger};
use postedit_analysis::PartOfSpeech;
use postedit_core::{Segment, words};
use postedit_formats::conllu;

use crate::{Input, InputError};

/// Tagged text with its spaces taken out, so that it matches a source however that was cut up.
#[derive(Debug, Clone, Default)]
pub struct TaggedText {
    text: String,
    /// The tag at each byte.
    parts: Vec<PartOfSpeech>,
}

impl TaggedText {
    /// Reads a CoNLL-U file.
    pub fn read(input: &Input) -> Result<Self, InputError> {
        let text = input.text(None)?;
        let tokens = conllu::tokens(&text).map_err(|cause| input.unreadable(cause))?;
        Ok(Self::of(tokens))
    }

    fn of<'a>(tokens: impl IntoIterator<Item = (&'a str, impl AsRef<str>)>) -> Self {
        let mut tagged = Self::default();
        for (form, tag) in tokens {
            tagged.text.extend(form.split_whitespace());
            tagged
                .parts
                .resize(tagged.text.len(), PartOfSpeech::of_universal(tag.as_ref()));
        }
        tagged
    }

    fn english(source: &str) -> Self {
        let mut tokens = Vec::new();
        for word in source.split_whitespace() {
            let is_mark = |it: char| !it.is_alphanumeric();
            let (opening, rest) =
                word.split_at(word.len() - word.trim_start_matches(is_mark).len());
            let (core, closing) = rest.split_at(rest.trim_end_matches(is_mark).len());
            let pieces = [opening, core, closing].into_iter();
            tokens.extend(pieces.filter(|it| !it.is_empty()).map(String::from));
        }
        let tag = |(token, tag): (&String, Option<harper_brill::UPOS>)| match tag {
            Some(tag) => tag.as_ref().to_owned(),
            // Most words that a tagger has never seen are names and terms.
            None if token.contains(char::is_alphabetic) => "NOUN".into(),
            None => "X".into(),
        };
        let tags = brill_tagger().tag_sentence(&tokens);
        let tags = tokens.iter().zip(tags).map(tag);
        Self::of(tokens.iter().map(String::as_str).zip(tags))
    }

    /// The part of speech of each word of `source`: the first in it that is not `Other`.
    fn parts_of(&self, source: &str) -> Option<Vec<PartOfSpeech>> {
        let words = words::split(source);
        let mut rest = &self.parts[self.text.find(&words.concat())?..];
        let part = |word: &str| {
            let (inside, after) = rest.split_at(word.len());
            rest = after;
            let telling = inside.iter().find(|&&it| it != PartOfSpeech::Other);
            telling.copied().unwrap_or(PartOfSpeech::Other)
        };
        Some(words.into_iter().map(part).collect())
    }
}

/// Tags each source that `given` holds, and, in a study with logs, any other that is English.
pub fn tag(segments: &[Segment], given: Option<&TaggedText>) -> HashMap<String, Vec<PartOfSpeech>> {
    let has_logs = segments.iter().any(|it| !it.visits.is_empty());
    tag_all(segments, given, has_logs)
}

/// Tags each source that `given` holds, and with `guesses` any other that is English.
pub fn tag_all(
    segments: &[Segment],
    given: Option<&TaggedText>,
    guesses: bool,
) -> HashMap<String, Vec<PartOfSpeech>> {
    if !guesses && given.is_none() {
        return HashMap::new();
    }
    let sources: HashMap<_, _> = segments
        .iter()
        .filter_map(|it| Some((it.source.as_ref()?, &it.source_lang)))
        .collect();
    let tag = |(source, lang): (&String, &Option<postedit_core::Lang>)| {
        let is_english = lang
            .as_ref()
            .is_some_and(|it| it.short_tag().split('-').next() == Some("en"));
        let own =
            || (guesses && is_english).then(|| TaggedText::english(source).parts_of(source))?;
        let parts = given.and_then(|it| it.parts_of(source)).or_else(own)?;
        Some((source.clone(), parts))
    };
    sources.into_iter().filter_map(tag).collect()
}

#[cfg(test)]
mod tests {
    use postedit_analysis::PartOfSpeech::{Adjective, Adverb, Noun, Other, Verb};

    use super::*;

    #[test]
    fn english_is_tagged_word_by_word() {
        let source = "The old flag (rarely) appeared.";
        assert_eq!(
            TaggedText::english(source).parts_of(source).unwrap(),
            [Other, Adjective, Noun, Adverb, Verb]
        );
    }

    #[test]
    fn given_tokens_need_not_be_cut_as_our_words_are() {
        let given = TaggedText::of([
            ("Oui", "INTJ"),
            ("L'", "DET"),
            ("eau", "NOUN"),
            ("bout", "VERB"),
            (".", "PUNCT"),
        ]);
        assert_eq!(given.parts_of("L'eau bout.").unwrap(), [Noun, Verb]);
        assert_eq!(given.parts_of("Le feu brûle."), None);
    }
}
