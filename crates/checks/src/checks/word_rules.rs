//! The checks that are lists of words in the profile: polysemy, wrong sense, blacklists, mixed
//! formality, words that must not occur together, and grammar.

use std::ops::Range;
use std::sync::Arc;

use super::Pair;
use super::language::Language;
use crate::checker::Findings;
use crate::phrases::Phrases;
use crate::profile::{Settings, WordRule};
use crate::{Check, Side};

/// The list of a rule that a phrase comes from.
#[derive(Clone, Copy, PartialEq)]
enum List {
    Source,
    UnlessSource,
    Target,
    With,
    Near,
    Except,
}

type Matches = Vec<((usize, List), Range<usize>)>;

#[derive(Default)]
pub(crate) struct WordRules {
    rules: Vec<(Check, Arc<str>, WordRule)>,
    in_source: Phrases<(usize, List)>,
    in_target: Phrases<(usize, List)>,
}

impl WordRules {
    pub fn new(settings: &Settings, from: &Language, into: &Language) -> Self {
        let mut it = Self::default();
        for (check, name, rule) in settings
            .word_rules()
            .filter(|it| it.2.about().applies(from, into))
        {
            let number = it.rules.len();
            let add = |phrases: &mut Phrases<_>, list, words: &[String]| {
                words
                    .iter()
                    .for_each(|word| phrases.add(word, (number, list)));
            };
            add(&mut it.in_source, List::Source, &rule.source);
            add(&mut it.in_source, List::UnlessSource, &rule.unless_source);
            add(&mut it.in_source, List::Near, &rule.near);
            add(&mut it.in_target, List::Target, &rule.target);
            add(&mut it.in_target, List::With, &rule.with);
            add(&mut it.in_target, List::Near, &rule.near);
            add(&mut it.in_target, List::Except, &rule.except);
            it.rules.push((check, name.into(), rule.clone()));
        }
        it
    }

    pub fn check(&self, pair: &Pair, found: &mut Findings) {
        let source = self.in_source.find(&pair.source);
        let target = self.in_target.find(&pair.target);
        let sides = [
            (Side::Source, &pair.source, &source, List::Source),
            (Side::Target, &pair.target, &target, List::Target),
        ];
        let mut reported: Vec<(usize, usize)> = Vec::new();
        for (side, text, matches, flagged) in sides {
            for ((number, _), tokens) in matches.iter().filter(|it| it.0.1 == flagged) {
                let (check, name, rule) = &self.rules[*number];
                let first = |matches: &Matches, list| {
                    let (_, tokens) = matches.iter().find(|it| it.0 == (*number, list))?;
                    Some(tokens.clone())
                };
                let is_excepted = |(label, around): &(_, Range<usize>)| {
                    *label == (*number, List::Except)
                        && around.start < tokens.end
                        && tokens.start < around.end
                };
                let partner = first(&target, List::With);
                let near = first(&source, List::Near).or_else(|| first(&target, List::Near));
                // Two sets of words that clash make one finding, however many words there are.
                let is_reported = |it: &(usize, usize)| {
                    it.0 == *number && (partner.is_some() || it.1 > tokens.start)
                };
                let holds = (side == Side::Target || rule.target.is_empty())
                    && (rule.source.is_empty() || first(&source, List::Source).is_some())
                    && (rule.near.is_empty() || near.is_some())
                    && (rule.with.is_empty() || partner.is_some())
                    && first(&source, List::UnlessSource).is_none()
                    && (side == Side::Source || !target.iter().any(is_excepted))
                    && !reported.iter().any(is_reported)
                    && rule
                        .max_words
                        .is_none_or(|it| postedit_core::words::count(pair.source.raw) <= it);
                if holds {
                    reported.push((*number, tokens.end));
                    let span = text.span(tokens.clone());
                    let mut words = format!("“{}”", &text.raw[span.clone()]);
                    if let Some(partner) = partner {
                        words +=
                            &format!(" with “{}”", &pair.target.raw[pair.target.span(partner)]);
                    }
                    let reason = rule.message.as_deref().unwrap_or(check.about());
                    let finding = found.add(*check, side, span, format!("{words}: {reason}"));
                    finding.by_rule(name, rule.points.map(f64::from));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::Check::{self, *};
    use crate::testing::{checker, flags, passes, profile, spans};

    #[test]
    #[rustfmt::skip]
    fn the_wrong_sense_needs_the_word_its_context_and_the_wrong_translation() {
        flags(WrongSense, &[("en,es", "Leather clutch", "Embrague de cuero", &["Embrague"])]);
        passes(WrongSense, &[
            ("en,es", "Leather clutch", "Bolso de mano de cuero"),
            ("en,es", "Clutch cable", "Cable de embrague"),
        ]);
    }

    #[test]
    fn swearing_that_the_source_has_is_translation() {
        flags(Blacklist, &[("en,de", "Bad luck", "Scheiße", &["Scheiße"])]);
        passes(Blacklist, &[("en,de", "Oh shit", "Scheiße")]);
    }

    #[test]
    fn a_clash_is_one_finding_and_an_exception_covers_its_own_words() {
        let rules = "[together.x]\ntarget = ['new']\nwith = ['used']\nexcept = ['like new']";
        let checker = checker(&profile(rules), "de,en");
        let clashes = |target| spans(&checker, Check::Together, "x", target);
        assert_eq!(clashes("New, new and used"), ["New"]);
        assert!(clashes("Used, like new").is_empty());
        assert!(clashes("New").is_empty());
    }
}
