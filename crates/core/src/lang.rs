//! Language tags.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use icu_locale::{LanguageIdentifier, LocaleDirectionality};
use isolang::Language;
use serde::{Deserialize, Serialize};

use crate::Explain;

/// A BCP 47 tag in its usual spelling: `EN_us` becomes `en-US`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Lang(Arc<str>);

/// Text that names no language.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{0:?} is not a language; write a code such as de or pt-BR")]
pub struct UnknownLang(String);

impl Explain for UnknownLang {}

impl Lang {
    /// The tag.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The tag with its two-letter code if it has one (`ara` is `ar`), as browsers need it.
    pub fn short_tag(&self) -> String {
        match (self.language().and_then(|it| it.to_639_1()), self.parts()) {
            (Some(code), (_, Some(rest))) => format!("{code}-{rest}"),
            (Some(code), (_, None)) => code.to_owned(),
            (None, _) => self.to_string(),
        }
    }

    /// The English name, such as `Portuguese (BR)`, or the tag if the language is not known.
    pub fn name(&self) -> String {
        match (self.language(), self.parts()) {
            (Some(language), (_, Some(rest))) => format!("{} ({rest})", language.to_name()),
            (Some(language), (_, None)) => language.to_name().to_owned(),
            (None, _) => self.to_string(),
        }
    }

    /// The English name if that can be read back as this tag, and otherwise the tag.
    pub fn name_or_tag(&self) -> String {
        let name = Some(self.name()).filter(|it| it.parse().as_ref() == Ok(self));
        name.unwrap_or_else(|| self.to_string())
    }

    /// Whether the language is written from right to left.
    pub fn is_right_to_left(&self) -> bool {
        LanguageIdentifier::try_from_str(&self.short_tag())
            .is_ok_and(|id| LocaleDirectionality::new_common().is_right_to_left(&id))
    }

    /// Whether one tag only says more than the other, as `en-US` does than `en`, or the same.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let extends = |long: &str, short: &str| {
            let rest = long.strip_prefix(short);
            rest.is_some_and(|it| it.is_empty() || it.starts_with('-'))
        };
        extends(&self.0, &other.0) || extends(&other.0, &self.0)
    }

    /// Whether they agree under any of their codes: `de-DE` with `de` and `deu`, but not with `de-CH`.
    pub fn is_same_language(&self, other: &Self) -> bool {
        let short = |lang: &Self| lang.short_tag().parse::<Self>().ok();
        self.agrees_with(other)
            || short(self)
                .zip(short(other))
                .is_some_and(|(one, other)| one.agrees_with(&other))
    }

    /// The language's code without any script or region.
    pub fn code(&self) -> &str {
        self.parts().0
    }

    /// A language with a two-letter code, for text that may be any other word instead.
    ///
    /// Nearly every three letters are some language's code, so those are not taken for one.
    pub fn recognise(text: &str) -> Option<Self> {
        let lang: Self = text.parse().ok()?;
        Language::from_639_1(lang.code()).map(|_| lang)
    }

    fn parts(&self) -> (&str, Option<&str>) {
        self.0
            .split_once('-')
            .map_or((&self.0, None), |(code, rest)| (code, Some(rest)))
    }

    fn language(&self) -> Option<Language> {
        let (code, _) = self.parts();
        Language::from_639_1(code).or_else(|| Language::from_639_3(code))
    }
}

impl FromStr for Lang {
    type Err = UnknownLang;

    /// Reads a tag in any letter case, or a language's English name.
    fn from_str(text: &str) -> Result<Self, UnknownLang> {
        let text = text.trim();
        if let Ok(id) = LanguageIdentifier::try_from_str(&text.replace('_', "-")) {
            return Ok(Self(id.to_string().into()));
        }
        isolang::languages()
            .find(|language| language.to_name().eq_ignore_ascii_case(text))
            .map(|language| Self(language.to_639_1().unwrap_or(language.to_639_3()).into()))
            .ok_or_else(|| UnknownLang(text.to_owned()))
    }
}

impl fmt::Display for Lang {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lang(text: &str) -> Lang {
        text.parse().unwrap()
    }

    #[test]
    fn spellings_of_one_language_are_equal() {
        assert_eq!(lang("EN_us").as_str(), "en-US");
        assert_eq!(lang(" german "), lang("DE"));
    }

    #[test]
    fn three_letter_codes_have_a_name_and_a_direction() {
        assert_eq!(lang("ara").name(), "Arabic");
        assert_eq!(lang("pt-br").name(), "Portuguese (BR)");
        assert!(lang("ara").is_right_to_left());
        assert!(lang("az-Arab").is_right_to_left());
        assert!(!lang("tur").is_right_to_left());
    }

    #[test]
    fn a_sentence_is_no_language() {
        assert!("see the notes".parse::<Lang>().is_err());
    }
}
