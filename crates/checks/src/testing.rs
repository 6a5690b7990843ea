//! The one function through which the tests reach a check.

use crate::import::Imported;
use crate::{Check, Checker, Profile, Side};

pub(crate) fn checker(profile: &Profile, langs: &str) -> Checker {
    let (source, target) = langs.split_once(',').unwrap();
    Checker::new(
        profile,
        source.parse().ok().as_ref(),
        target.parse().ok().as_ref(),
    )
}

/// The default profile with a layer over it.
pub(crate) fn profile(layer: &str) -> Profile {
    Profile::default().with_layer("test.toml", layer).unwrap()
}

/// The text of each span that a check flags.
pub(crate) fn spans<'a>(
    checker: &Checker,
    check: Check,
    source: &'a str,
    target: &'a str,
) -> Vec<&'a str> {
    let findings = checker.check(source, target).into_iter();
    (findings.filter(|it| it.check == check))
        .map(|it| match it.side {
            Side::Source => &source[it.span],
            Side::Target => &target[it.span],
        })
        .collect()
}

/// Cases of languages, source, target, and the spans that the default profile flags.
#[track_caller]
pub(crate) fn flags(check: Check, cases: &[(&str, &str, &str, &[&str])]) {
    let profile = Profile::default();
    let wrong = cases
        .iter()
        .filter_map(|(langs, source, target, expected)| {
            let found = spans(&checker(&profile, langs), check, source, target);
            (found != *expected)
                .then(|| format!("{source} = {target}: {found:?}, not {expected:?}"))
        });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Cases of languages, source and target in which a check must find nothing.
#[track_caller]
pub(crate) fn passes(check: Check, cases: &[(&str, &str, &str)]) {
    let cases = cases
        .iter()
        .map(|&(langs, source, target)| (langs, source, target, &[][..]));
    flags(check, &cases.collect::<Vec<_>>());
}

/// What an imported profile says of a translation from English into German.
pub(crate) fn messages(imported: &Imported, source: &str, target: &str) -> Vec<String> {
    let findings = checker(&profile(&imported.text), "en,de").check(source, target);
    Vec::from_iter(findings.into_iter().map(|finding| finding.message))
}
