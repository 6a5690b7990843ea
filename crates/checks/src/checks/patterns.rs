//! The profile's regular expressions, on the source, the target or both.

use std::ops::Range;
use std::sync::Arc;

use super::Pair;
use crate::checker::Findings;
use crate::profile::{GaveUp, Haystack, Pattern, PatternRule};
use crate::{Check, Side};

/// How many matches of one pattern in one segment are findings.
const MAX_MATCHES: usize = 20;

pub(crate) fn check(pair: &Pair, rules: &[(Arc<str>, PatternRule)], found: &mut Findings) {
    let [source, target] = [pair.source.raw, pair.target.raw].map(Haystack::new);
    for (name, rule) in rules {
        let mut flag = |side, span, message: String| {
            let finding = found.add(Check::Pattern, side, span, message);
            finding.by_rule(name, rule.points.map(f64::from));
        };
        let Ok((side, spans)) = matches(rule, &source, &target) else {
            let message = format!(
                "Not checked: the pattern “{name}” takes too many steps on this segment. Simplify it"
            );
            flag(Side::Target, 0..0, message);
            continue;
        };
        for span in spans {
            let usual = || format!("The pattern “{name}” matches");
            flag(side, span, rule.message.clone().unwrap_or_else(usual));
        }
    }
}

fn matches(
    rule: &PatternRule,
    source: &Haystack,
    target: &Haystack,
) -> Result<(Side, Vec<Range<usize>>), GaveUp> {
    let all = |pattern: &Option<Pattern>, text| {
        pattern
            .as_ref()
            .map(|it| it.spans(text, MAX_MATCHES))
            .transpose()
    };
    let nothing = Ok((Side::Target, Vec::new()));
    let in_source = all(&rule.source, source)?;
    if in_source.as_ref().is_some_and(Vec::is_empty) {
        return nothing;
    }
    let in_target = all(&rule.target, target)?;
    if in_target.as_ref().is_some_and(Vec::is_empty) {
        return nothing;
    }
    for (excuse, text) in [(&rule.unless_source, source), (&rule.unless_target, target)] {
        if all(excuse, text)?.is_some_and(|it| !it.is_empty()) {
            return nothing;
        }
    }
    let (side, mut spans, text, other) = match (in_source, in_target) {
        (_, Some(spans)) => (Side::Target, spans, target, source),
        (spans, None) => (Side::Source, spans.unwrap_or_default(), source, target),
    };
    if rule.unless_same {
        spans.retain(|it| !other.text.contains(&text.text[it.clone()]));
    }
    Ok((side, spans))
}

#[cfg(test)]
mod tests {
    use crate::Check::Pattern;
    use crate::testing::{checker, profile, spans};

    fn matches<'a>(rule: &str, source: &'a str, target: &'a str) -> Vec<&'a str> {
        spans(
            &checker(&profile(&format!("[pattern.x]\n{rule}")), "en,de"),
            Pattern,
            source,
            target,
        )
    }

    #[test]
    fn a_rule_may_look_at_either_side_or_both() {
        assert_eq!(
            matches(r"target = '(?<=\d)(cm|kg)'", "x", "5cm, 2 kg"),
            ["cm"]
        );
        let negation = "source = '\\bnot\\b'\nunless_target = 'nicht|kein'";
        assert_eq!(matches(negation, "It is not", "Es ist"), ["not"]);
        assert!(matches(negation, "It is not", "Es ist nicht").is_empty());
        let codes = "source = '[A-Z]{3}'\nunless_same = true";
        assert_eq!(matches(codes, "USB and LED", "USB und Lampe"), ["LED"]);
        assert!(matches("target = 'x'\ntarget_lang = 'fr'", "x", "x").is_empty());
    }

    #[test]
    fn a_pattern_that_would_run_for_ever_gives_up_and_says_so() {
        let checker = checker(
            &profile("[pattern.slow]\ntarget = '^(a|aa|(?=a)a)*\\1(?!a)b$'"),
            "en,de",
        );
        let findings = checker.check("x", &("a".repeat(200) + "cb"));
        assert!(
            findings
                .iter()
                .any(|it| it.message.contains("“slow” takes too many steps"))
        );
    }

    #[test]
    fn a_long_list_of_words_fits_and_one_of_counted_repeats_is_refused() {
        let list = |count, pattern: &str| -> String {
            let rule = |it| format!("[pattern.p{it}]\ntarget = '{pattern}x{it}\\b'\n");
            (0..count).map(rule).collect()
        };
        let checker = checker(&profile(&list(300, r"\b\w+")), "en,de");
        assert_eq!(spans(&checker, Pattern, "x", "x7 Box29 x"), ["Box29"]);
        let refusal = crate::Profile::default().with_layer("p.toml", &list(500, r"\p{L}{9,60}"));
        let refusal = refusal.err().unwrap().to_string();
        assert!(refusal.contains("MB, and may take 250"), "{refusal}");
    }
}
