//! Runs the examples that a profile holds.

use std::collections::{BTreeMap, BTreeSet};

use super::rules::{About, Sample};
use super::settings::Tag;
use super::{DEFAULT_FILES, Layer, Profile, ProfileError};
use crate::{Check, Checker, Finding};

/// How a profile's examples fared.
#[derive(Debug, Default)]
pub struct Tested {
    /// How many there are.
    pub examples: usize,
    /// Each that failed, with its line.
    pub failures: Vec<ProfileError>,
}

struct Run<'a, M> {
    make_checker: M,
    checkers: BTreeMap<[Option<&'a Tag>; 2], Checker>,
    tested: Tested,
}

impl Profile {
    /// Runs the examples of the layers over the default, or the default's if there is none.
    ///
    /// `make_checker` takes a source and a target language, and may add glossaries.
    pub fn test<E>(
        &self,
        make_checker: impl FnMut([Option<postedit_core::Lang>; 2]) -> Result<Checker, E>,
    ) -> Result<Tested, E> {
        let default = DEFAULT_FILES.iter().filter(|_| self.layers.is_empty());
        let default = Vec::from_iter(default.flat_map(|(name, text)| Layer::parse(name, text)));
        let mut run = Run {
            make_checker,
            checkers: BTreeMap::new(),
            tested: Tested::default(),
        };
        let joined = Vec::from_iter(rules(&self.settings));
        for layer in default.iter().chain(&self.layers) {
            for rule in rules(&layer.settings) {
                // A layer may add examples to a rule whose languages a layer below it gave.
                let whole = joined.iter().find(|it| it.path == rule.path);
                run.rule(layer, &rule, whole.unwrap_or(&rule))?;
            }
            for (index, example) in layer.settings.example.iter().enumerate() {
                let langs = [example.source_lang.as_ref(), example.target_lang.as_ref()];
                let findings = run.check(langs, &example.source, &example.target)?;
                let found: BTreeSet<_> = findings.iter().map(|it| it.check).collect();
                if found != example.flags.iter().copied().collect() {
                    let found: Vec<_> = found.into_iter().map(Check::id).collect();
                    let problem = format!("this example gets flags = {found:?}");
                    let failure = layer.error(&["example", &index.to_string()], &problem);
                    run.tested.failures.push(failure);
                }
            }
        }
        Ok(run.tested)
    }
}

struct Rule<'a> {
    /// Its section and its name.
    path: [&'a str; 2],
    check: Check,
    about: About<'a>,
    is_on_source: bool,
}

fn rules(settings: &super::Settings) -> impl Iterator<Item = Rule<'_>> {
    let rule = |section, name, check, about, is_on_source| Rule {
        path: [section, name],
        check,
        about,
        is_on_source,
    };
    let words = (settings.word_rules()).map(move |(check, name, it)| {
        rule(check.id(), name, check, it.about(), it.target.is_empty())
    });
    let patterns = (settings.pattern.iter()).map(move |(name, it)| {
        let is_on_source = it.target.is_none();
        rule("pattern", name, Check::Pattern, it.about(), is_on_source)
    });
    let terms = (settings.term.iter())
        .map(move |(name, it)| rule("term", name, Check::Terminology, it.about(), true));
    words.chain(patterns).chain(terms)
}

impl<'a, E, M: FnMut([Option<postedit_core::Lang>; 2]) -> Result<Checker, E>> Run<'a, M> {
    fn check(
        &mut self,
        langs: [Option<&'a Tag>; 2],
        source: &str,
        target: &str,
    ) -> Result<Vec<Finding>, E> {
        if !self.checkers.contains_key(&langs) {
            let checker = (self.make_checker)(langs.map(|it| it?.as_str().parse().ok()))?;
            self.checkers.insert(langs, checker);
        }
        self.tested.examples += 1;
        Ok(self.checkers[&langs].check(source, target))
    }

    /// Runs the examples of a layer's rule. `whole` is that rule with all layers joined.
    fn rule(&mut self, layer: &Layer, rule: &Rule, whole: &Rule<'a>) -> Result<(), E> {
        let [section, name] = rule.path;
        for (list, samples) in [("flags", rule.about.flags), ("passes", rule.about.passes)] {
            for (index, sample) in samples.iter().enumerate() {
                let (source, target, shown) = match sample {
                    Sample::One(text) if whole.is_on_source => (&**text, "…", text),
                    Sample::One(text) => ("…", &**text, text),
                    Sample::Both([source, target]) => (&**source, &**target, target),
                };
                let findings = self.check(whole.about.langs, source, target)?;
                let is_flagged = findings
                    .iter()
                    .any(|it| it.check == rule.check && it.rule.as_deref() == Some(name));
                if is_flagged != (list == "flags") {
                    let verb = if is_flagged { "flags" } else { "does not flag" };
                    let problem = format!("{section}.{name} {verb} “{shown}”");
                    let failure = layer.error(&[section, name, list, &index.to_string()], &problem);
                    self.tested.failures.push(failure);
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn test(profile: &Profile) -> (usize, Vec<String>) {
        let make = |[from, into]: [Option<_>; 2]| {
            Ok::<_, ()>(Checker::new(profile, from.as_ref(), into.as_ref()))
        };
        let tested = profile.test(make).unwrap();
        (
            tested.examples,
            tested.failures.iter().map(ToString::to_string).collect(),
        )
    }

    #[test]
    fn the_shipped_profiles_pass_their_own_examples() {
        let shipped = ["default", "product-titles"].map(|it| Profile::shipped(it).unwrap());
        for profile in shipped
            .iter()
            .chain([&crate::testing::profile(crate::profile::TEMPLATE)])
        {
            let (examples, failures) = test(profile);
            assert!(examples > 5 && failures.is_empty(), "{failures:#?}");
        }
    }

    #[test]
    fn a_failing_example_names_its_line() {
        let text = "[blacklist.a]\ntarget = ['cheap']\nflags = [\n'cheap',\n'cheaper']\npasses = ['Cheap']\n\
            [[example]]\nsource = '1'\ntarget = '1'\nflags = ['numbers']";
        let failures = [
            "test.toml, line 5: blacklist.a does not flag “cheaper”",
            "test.toml, line 6: blacklist.a flags “Cheap”",
            "test.toml, line 7: this example gets flags = []",
        ];
        assert_eq!(
            test(&crate::testing::profile(text)),
            (4, failures.map(String::from).to_vec())
        );
    }
}
