//! Okapi CheckMate's `.qccfg`: `key=value` lines, with `.b` after a switch and `.i` after a number.

use std::collections::HashMap;

use super::Imported;

/// Each of our checks, and the switches that must all be off for it to be.
const SWITCHES: [(&str, &[&str]); 5] = [
    ("whitespace", &["leadingWS", "trailingWS"]),
    ("untranslated", &["emptyTarget", "targetSameAsSource"]),
    ("tags", &["codeDifference"]),
    ("repetition", &["doubledWord"]),
    ("length", &["checkMaxCharLength", "checkMinCharLength"]),
];

/// Switches that need a file or a server of the user's, or that have no counterpart.
const ELSEWHERE: [(&str, &str); 4] = [
    (
        "checkTerms",
        "the glossary: name it under [terminology] glossaries",
    ),
    (
        "checkBlacklist",
        "the blacklist: list its words in a [blacklist.NAME] rule",
    ),
    (
        "checkWithLT",
        "the LanguageTool server: name it with each check, not in a profile",
    ),
    (
        "checkCharacters",
        "the allowed character set: write it as a [pattern.NAME] rule",
    ),
];

pub(super) fn import(text: &str) -> Imported {
    let values: HashMap<_, _> = (text.lines().filter_map(|it| it.split_once('=')))
        .map(|(key, value)| {
            let key = key.trim().trim_end_matches(".b").trim_end_matches(".i");
            (key, value.replace("$0a$", "\n").replace("$0d$", "\r"))
        })
        .collect();
    let get = |key: &str| values.get(key).map_or("", String::as_str);
    let is = |key: &str, state: &str| get(key).trim() == state;
    let mut profile = Imported::default();
    profile.line("# Imported from CheckMate. What it does not say comes from the default profile.\n\n[points]");
    for (check, switches) in SWITCHES {
        if switches.iter().all(|key| is(key, "false")) {
            profile.line(&format!("{check} = 0"));
        }
    }
    if let Ok(above) = get("maxCharLengthAbove").trim().parse::<f64>()
        && above > 100.0
    {
        profile.line(&format!("\n[limits]\nlength_ratio = {:?}", above / 100.0));
    }
    if is("checkAbsoluteMaxCharLength", "true") {
        let most = get("absoluteMaxCharLength").trim();
        let message = format!("The translation has over {most} characters");
        let keys = [("target", format!("(?s)^.{{{most}}}."))];
        profile.pattern("too long", &message, &keys, false);
    }
    let count = values
        .len()
        .min(get("patternCount").trim().parse().unwrap_or(0));
    for number in (0..count).filter(|_| !is("checkPatterns", "false")) {
        let field = |name| get(&format!("{name}{number}"));
        if field("usePattern").trim() == "false" {
            continue;
        }
        let (source, target) = (field("sourcePattern"), field("targetPattern"));
        let [(key, found), (unless, expected)] = match field("fromSourcePattern").trim() {
            "false" => [("target", target), ("unless_source", source)],
            _ => [("source", source), ("unless_target", target)],
        };
        let mut keys = vec![(key, from_java(found))];
        let is_single = field("singlePattern").trim() == "true";
        if expected != "<same>" && !is_single {
            keys.push((unless, from_java(expected)));
        }
        let title = Some(field("descPattern"))
            .filter(|it| !it.trim().is_empty())
            .unwrap_or(found);
        profile.pattern(title, title, &keys, expected == "<same>" && !is_single);
    }
    for (_, what) in ELSEWHERE.iter().filter(|it| is(it.0, "true")) {
        profile.leave_out((*what).into());
    }
    let exceptions = get("doubledWordExceptions").split(';').map(str::trim);
    let unknown: Vec<_> = exceptions
        .filter(|it| !["", "sie", "vous", "nous"].contains(it))
        .collect();
    if !unknown.is_empty() {
        profile.leave_out(format!(
            "the words {unknown:?} may be doubled: list them as doubled under their [language.TAG]"
        ));
    }
    profile
}

/// Java's `\w` and `\d` are ASCII only, but Unicode's are what their authors meant.
fn from_java(pattern: &str) -> String {
    let posix = [
        "Alpha", "Alnum", "Digit", "Lower", "Upper", "Punct", "Space",
    ];
    let mut pieces = pattern.split("\\Q");
    let mut pattern = pieces.next().unwrap_or("").to_owned();
    for piece in pieces {
        let (literal, rest) = piece.split_once("\\E").unwrap_or((piece, ""));
        pattern.extend([&*fancy_regex::escape(literal), rest]);
    }
    posix.iter().fold(pattern, |it, class| {
        it.replace(
            &format!("\\p{{{class}}}"),
            &format!("[[:{}:]]", class.to_lowercase()),
        )
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::messages;

    #[test]
    fn switches_and_patterns_carry_over() {
        let text = "#v1\r\nleadingWS.b=false\r\ntrailingWS.b=false\r\ncheckTerms.b=true\r\npatternCount.i=5\r\n\
            sourcePattern0=[\\(\\uFF08]\r\ntargetPattern0=[\\(\\uFF08]\r\ndescPattern0=Opening bracket\r\n\
            sourcePattern1=\\Q+\\E\\p{Upper}+\r\ntargetPattern1=<same>\r\ndescPattern1=Code\r\n\
            fromSourcePattern2.b=false\r\nsourcePattern2=(?<!\\w)free\r\ntargetPattern2=gratis\r\ndescPattern2=Code\r\n\
            usePattern3.b=false\r\nsourcePattern3=.\r\ntargetPattern3=x\r\n\
            sourcePattern4=(\r\ntargetPattern4=x\r\ndescPattern4=Broken";
        let profile = super::import(text);
        assert_eq!(
            messages(&profile, "Buy (now) +AB", "Kauf gratis +AC "),
            ["Opening bracket", "Code", "Code"]
        );
        assert!(messages(&profile, "Get (free) +AB", "Hol (gratis) +AB").is_empty());
        assert!(
            profile.left_out[0].starts_with("Broken: ") && profile.left_out[1].contains("glossary")
        );
    }
}
