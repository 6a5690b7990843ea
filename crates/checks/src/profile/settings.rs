//! What a profile's TOML may say. Every value checks itself as it is read, so errors have a line.

use std::collections::BTreeMap;

use postedit_core::Lang;
use serde::Deserialize;

use super::rules::{Example, PatternRule, TermRule, WordRule};
use crate::Check;

/// The most memory that a profile's patterns may take together.
const MAX_PATTERNS_MB: usize = 250;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub name: Option<String>,
    pub extends: Option<String>,
    pub points: BTreeMap<Check, Amount>,
    pub limits: Limits,
    pub triage: TriageLimits,
    pub terminology: Terminology,
    pub spelling: Spelling,
    pub language: BTreeMap<Tag, LanguageFacts>,
    pub term: BTreeMap<String, TermRule>,
    pub pattern: BTreeMap<String, PatternRule>,
    polysemy: BTreeMap<String, WordRule>,
    #[serde(rename = "wrong-sense")]
    wrong_sense: BTreeMap<String, WordRule>,
    blacklist: BTreeMap<String, WordRule>,
    formality: BTreeMap<String, WordRule>,
    together: BTreeMap<String, WordRule>,
    grammar: BTreeMap<String, WordRule>,
    pub example: Vec<Example>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Limits {
    pub long_source: usize,
    pub length_ratio: f64,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TriageLimits {
    pub keep: Amount,
    pub discard: Amount,
    pub discard_points: Amount,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Terminology {
    pub glossaries: Vec<String>,
    pub keep: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Spelling {
    pub dictionaries: BTreeMap<Tag, String>,
    pub ignore: Vec<String>,
}

/// The keys are explained in `profiles/default.toml`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct LanguageFacts {
    pub script: Option<Script>,
    pub length: Option<Amount>,
    pub decimal_mark: Option<DecimalMark>,
    pub full_stop: Option<bool>,
    pub question_mark: Option<char>,
    pub opens_questions: Option<bool>,
    pub space_before: Option<String>,
    pub optional_space_before: Option<String>,
    pub reduplicates: Option<bool>,
    pub triples_letters: Option<bool>,
    pub doubled: Vec<String>,
    pub doubled_after_comma: Vec<String>,
    pub function_words: Vec<String>,
    pub minus: Vec<String>,
    pub months: Vec<String>,
    pub numbers: BTreeMap<Whole, String>,
    pub scales: BTreeMap<Whole, String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Script {
    Latin,
    /// With or without kana.
    Han,
    Other,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum DecimalMark {
    Point,
    Comma,
    Either,
}

/// Points, or another number that is never negative.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "f64")]
pub(crate) struct Amount(f64);

impl TryFrom<f64> for Amount {
    type Error = &'static str;

    fn try_from(value: f64) -> Result<Self, Self::Error> {
        ((0.0..=1000.0).contains(&value).then_some(Self(value)))
            .ok_or("write a number from 0 to 1000")
    }
}

impl From<Amount> for f64 {
    fn from(amount: Amount) -> Self {
        amount.0
    }
}

/// A number as the key of a table.
#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Whole(u64);

impl Whole {
    pub fn get(&self) -> f64 {
        self.0 as f64
    }
}

impl TryFrom<String> for Whole {
    type Error = &'static str;

    fn try_from(key: String) -> Result<Self, Self::Error> {
        (key.replace('_', "").parse().map(Self)).or(Err("the key must be a whole number"))
    }
}

/// A language tag with its shortest code.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Tag(String);

impl Tag {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Tag {
    type Error = postedit_core::UnknownLang;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Ok(Self(text.parse::<Lang>()?.short_tag()))
    }
}

impl Settings {
    pub fn word_rules(&self) -> impl Iterator<Item = (Check, &str, &WordRule)> {
        let sections = [
            (Check::Polysemy, &self.polysemy),
            (Check::WrongSense, &self.wrong_sense),
            (Check::Blacklist, &self.blacklist),
            (Check::Formality, &self.formality),
            (Check::Together, &self.together),
            (Check::Grammar, &self.grammar),
        ];
        (sections.into_iter()).flat_map(|(check, rules)| {
            rules
                .iter()
                .map(move |(name, rule)| (check, name.as_str(), rule))
        })
    }

    /// Compiles the patterns if they fit in memory. Gives the key of one that fails, and why.
    pub fn flawed_pattern(&self) -> Option<([&str; 3], String)> {
        let all = || {
            self.pattern.iter().flat_map(|(name, rule)| {
                let patterns = [
                    ("source", &rule.source),
                    ("target", &rule.target),
                    ("unless_source", &rule.unless_source),
                    ("unless_target", &rule.unless_target),
                ];
                patterns.into_iter().filter_map(|(key, pattern)| {
                    Some((["pattern", name.as_str(), key], pattern.as_ref()?))
                })
            })
        };
        let megabytes = all().map(|it| it.1.bytes()).sum::<usize>() / 1_000_000;
        if megabytes > MAX_PATTERNS_MB {
            let (largest, _) = all().max_by_key(|it| it.1.bytes())?;
            let problem = format!(
                "the patterns would take about {megabytes} MB, and may take {MAX_PATTERNS_MB}; this is the largest. \
                 Write \\w+ for a counted repeat such as \\w{{3,20}}, or list plain words under [blacklist]"
            );
            return Some((largest, problem));
        }
        all().find_map(|(path, pattern)| Some((path, pattern.flaw()?.into())))
    }

    /// The key of a setting that makes no sense once all layers are joined, and why.
    pub fn flaw(&self) -> Option<([&str; 2], &'static str)> {
        for (check, name, rule) in self.word_rules() {
            if let Some(problem) = rule.flaw(check) {
                return Some(([check.id(), name], problem));
            }
        }
        for (name, rule) in &self.pattern {
            if rule.source.is_none() && rule.target.is_none() {
                return Some((["pattern", name], "a pattern needs a source or a target"));
            }
        }
        for (name, rule) in &self.term {
            if rule.target.iter().all(|target| target.trim().is_empty()) {
                let problem = "a term needs a target, as in target = [\"Akku\"]";
                return Some((["term", name], problem));
            }
        }
        for (tag, facts) in &self.language {
            if facts.length.is_some_and(|length| length.0 == 0.0) {
                return Some((["language", tag.as_str()], "a length must be above 0"));
            }
        }
        if self.limits.length_ratio.is_nan() || self.limits.length_ratio <= 1.0 {
            return Some((["limits", "length_ratio"], "write a ratio above 1"));
        }
        (self.triage.keep.0 >= self.triage.discard.0)
            .then_some((["triage", "keep"], "keep must be below discard"))
    }
}
