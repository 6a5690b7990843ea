//! Xbench's checklists: XML in which each check is a search of the source, the target or both.

use std::collections::HashMap;

use quick_xml::events::attributes::Attribute;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, escape};

use super::Imported;

#[derive(Default)]
struct Search {
    text: String,
    attributes: HashMap<String, String>,
}

pub(super) fn import(text: &str) -> Result<Imported, String> {
    let mut profile = Imported::default();
    profile.line("# Imported from Xbench. Its checks run beside those of the default profile.");
    let mut xml = Reader::from_str(text);
    let (mut check, mut searches, mut description) = (Search::default(), Vec::new(), String::new());
    let mut is_checklist = false;
    loop {
        let at = xml.buffer_position() as usize;
        let broken = |error: &dyn std::fmt::Display| {
            let line = 1 + text.bytes().take(at).filter(|&it| it == b'\n').count();
            format!("line {line}: broken XML ({error}); save the checklist from Xbench again")
        };
        match xml.read_event().map_err(|it| broken(&it))? {
            Event::Start(start) => {
                let mut content = || {
                    let span = xml.read_to_end(start.name()).map_err(|it| broken(&it))?;
                    let raw = &text[span.start as usize..span.end as usize];
                    let section = raw
                        .strip_prefix("<![CDATA[")
                        .and_then(|it| it.strip_suffix("]]>"));
                    section
                        .map_or_else(|| escape::unescape(raw), |it| Ok(it.into()))
                        .map(String::from)
                        .map_err(|it| broken(&it))
                };
                match start.local_name().into_inner() {
                    "checklist" => is_checklist = true,
                    "check" => check = Search::of(&start, String::new()),
                    "term" => searches.push(Search::of(&start, content()?)),
                    "description" => description = content()?,
                    "inherit" => profile.leave_out(format!(
                        "the inherited checklist {}: import it too, and name it in extends",
                        content()?
                    )),
                    _ => {}
                }
            }
            Event::End(end) if end.local_name().into_inner() == "check" => {
                let (name, description) = (check.get("name"), std::mem::take(&mut description));
                let message = if description.trim().is_empty() {
                    name
                } else {
                    description.trim()
                };
                match keys(&std::mem::take(&mut searches)) {
                    Ok((keys, unless_same)) => profile.pattern(name, message, &keys, unless_same),
                    Err(why) => profile.leave_out(format!("{name}: {why}")),
                }
            }
            Event::Eof if is_checklist => return Ok(profile),
            Event::Eof => return Err("this XML is no Xbench checklist; pass an .xbckl file".into()),
            _ => {}
        }
    }
}

type Keys = Vec<(&'static str, String)>;

/// The keys of a `[pattern]`, and whether it passes where the other side has the same text.
fn keys(searches: &[Search]) -> Result<(Keys, bool), &'static str> {
    let (mut keys, mut unless_same) = (Keys::new(), false);
    for search in searches.iter().filter(|it| !it.text.trim().is_empty()) {
        let [key, unless] = match search.get("type") {
            "source" => ["source", "unless_source"],
            _ => ["target", "unless_target"],
        };
        let Query { wanted, unwanted } = search.query()?;
        // `(...)=1` on one side and `-@1` on the other ask for the same text.
        if wanted.is_empty()
            && unwanted == ["@1"]
            && searches
                .iter()
                .any(|it| it.text.trim_matches(['"', '<', '>']).ends_with(")=1"))
        {
            unless_same = true;
            continue;
        }
        for (key, terms) in [(key, wanted), (unless, unwanted)] {
            let patterns = terms.iter().map(|term| search.pattern(term));
            let patterns: Vec<_> = patterns.collect::<Result<_, _>>()?;
            let case = if search.is("casecheck") { "" } else { "(?i)" };
            if !patterns.is_empty() {
                keys.push((key, format!("{case}{}", patterns.join("|"))));
            }
        }
    }
    if keys.iter().all(|it| it.0.starts_with("unless")) {
        keys.push(("source", "(?s)^.+".into()));
    }
    (keys.len() > 1 || !keys[0].1.starts_with("(?s)"))
        .then_some((keys, unless_same))
        .ok_or("it searches for nothing")
}

/// Any of the wanted terms, and none of the others.
#[derive(Default)]
struct Query<'a> {
    wanted: Vec<&'a str>,
    unwanted: Vec<&'a str>,
}

impl Search {
    fn of(start: &BytesStart, text: String) -> Self {
        let entry = |attribute: Attribute| {
            let value = escape::unescape(&attribute.value).unwrap_or_default();
            (attribute.key.into_inner().to_owned(), value.into_owned())
        };
        let attributes = start.attributes().flatten().map(entry).collect();
        Self { text, attributes }
    }

    fn get(&self, name: &str) -> &str {
        self.attributes.get(name).map_or("", String::as_str)
    }

    fn is(&self, switch: &str) -> bool {
        self.get(switch) == "yes"
    }

    /// PowerSearch has quotes around a phrase, `-` before what must be absent, and `or` and `and`.
    fn query(&self) -> Result<Query<'_>, &'static str> {
        const TOO_RICH: &str =
            "its PowerSearch needs several terms at once; write it as a [together.NAME] rule";
        let mut rest = if self.is("notrim") && !self.is("powersearch") {
            &self.text
        } else {
            self.text.trim()
        };
        let mut query = Query::default();
        if !self.is("powersearch") {
            query.wanted.push(rest);
            return Ok(query);
        }
        let mut follows_or = false;
        while !rest.is_empty() {
            let is_unwanted = rest.starts_with('-');
            rest = &rest[usize::from(is_unwanted)..];
            let quoted = rest.strip_prefix('"').and_then(|it| it.split_once('"'));
            let (term, after) =
                quoted.unwrap_or_else(|| rest.split_once(' ').unwrap_or((rest, "")));
            rest = after.trim_start();
            let is_operator = |name: &str| quoted.is_none() && term.eq_ignore_ascii_case(name);
            match is_unwanted {
                _ if is_operator("or") || is_operator("and") => {}
                _ if quoted.is_none()
                    && term.starts_with('(')
                    && self.get("searchmode") != "regexp" =>
                {
                    return Err(TOO_RICH);
                }
                true if !follows_or => query.unwanted.push(term),
                false if follows_or != query.wanted.is_empty() => query.wanted.push(term),
                _ => return Err(TOO_RICH),
            }
            follows_or = is_operator("or");
        }
        Ok(query)
    }

    fn pattern(&self, term: &str) -> Result<String, &'static str> {
        if self.is("normalizeaccents") {
            return Err("it ignores accents; list each spelling in a pattern");
        }
        let mut pattern = match self.get("searchmode") {
            "regexp" => from_regexp(term)?,
            "msword" => from_wildcards(term),
            _ => fancy_regex::escape(term).into_owned(),
        };
        if self.is("normalizewhitespace") {
            pattern = pattern.replace(' ', "\\s");
        }
        Ok(match self.is("wholeword") {
            true => format!("(?<!\\w)(?:{pattern})(?!\\w)"),
            false => pattern,
        })
    }
}

/// Xbench has named classes outside brackets, `<` and `>` at a word's edges, and variables.
fn from_regexp(term: &str) -> Result<String, &'static str> {
    #[rustfmt::skip]
    const SYNTAX: [(&str, &str); 13] = [
        ("[:letter:]", "\\p{L}"), ("[:alpha:]", "\\p{L}"), ("[:digit:]", "\\d"), ("[:space:]", "\\s"),
        ("[:alphanum:]", "[\\p{L}\\d]"), ("[:punctuation:]", "\\p{P}"), ("[:symbol:]", "\\p{S}"),
        ("\\<", "<"), ("\\>", ">"), ("<", "\\b"), (">", "\\b"), (")=1", ")"), ("\\\\", "\\\\"),
    ];
    let (mut rest, mut pattern) = (term, String::new());
    while let Some(next) = rest.chars().next() {
        let known = SYNTAX.iter().find(|it| rest.starts_with(it.0));
        let (written, ours) = match (known, rest.as_bytes()) {
            (Some(known), _) => *known,
            (_, [b'@', b'1', ..]) if term.contains(")=1") && term.matches('(').count() == 1 => {
                ("@1", "\\1")
            }
            (_, [b'@', b'0'..=b'9', ..] | [b')', b'=', b'0'..=b'9', ..]) => {
                return Err("its variables have no counterpart");
            }
            (_, [b'[', b':', ..]) => return Err("it has a named class that is not known here"),
            _ => (&rest[..next.len_utf8()], &rest[..next.len_utf8()]),
        };
        pattern += ours;
        rest = &rest[written.len()..];
    }
    Ok(pattern)
}

/// Word's wildcards.
fn from_wildcards(term: &str) -> String {
    let (mut characters, mut pattern) = (term.chars().peekable(), String::new());
    let literal = |it: char| fancy_regex::escape(it.encode_utf8(&mut [0; 4])).into_owned();
    while let Some(character) = characters.next() {
        pattern += &match character {
            '\\' => match characters.next() {
                Some(digit @ '1'..='9') => format!("\\{digit}"),
                other => literal(other.unwrap_or('\\')),
            },
            '?' => ".".into(),
            '*' => ".*?".into(),
            '@' => "+".into(),
            '<' | '>' => "\\b".into(),
            '[' if characters.next_if_eq(&'!').is_some() => "[^".into(),
            '[' | ']' | '(' | ')' | '{' | '}' | '-' => character.into(),
            other => literal(other),
        };
    }
    pattern
}

#[cfg(test)]
mod tests {
    use crate::testing::messages;

    const LIST: &str = r#"<?xml version="1.0" ?><xbench-checklist><checklist name="ours">
        <inherit name="Base">C:\base.xbckl</inherit>
        <check name="Brand"><term type="source" casecheck="yes" wholeword="yes" powersearch="yes">Acme</term>
          <term type="target" casecheck="yes" powersearch="yes">-Acme</term><description>Acme&apos;s name</description></check>
        <check name="Codes"><term type="source" searchmode="regexp" powersearch="yes">"&lt;(X[:letter:]+)=1&gt;"</term>
          <term type="target" searchmode="regexp" powersearch="yes">-@1</term></check>
        <check name="Old spelling"><term type="source"/><term type="target" searchmode="msword">&lt;[dm][!x]ß&gt;</term></check>
        <check name="Either"><term type="target" powersearch="yes">"C++ x" or billig -"nicht billig"</term></check>
        <check name="Both"><term type="target" powersearch="yes">neu and alt</term></check>
        </checklist></xbench-checklist>"#;

    #[test]
    fn each_search_mode_carries_over() {
        let profile = super::import(LIST).unwrap();
        let flagged = messages(&profile, "Acme has Xab", "ACME muß Xac billig");
        assert_eq!(flagged, ["Acme's name", "Codes", "Old spelling", "Either"]);
        assert!(messages(&profile, "Acme has Xab", "Acme hat Xab, nicht billig").is_empty());
        assert!(
            profile.left_out[0].contains("base.xbckl") && profile.left_out[1].starts_with("Both: ")
        );
    }

    #[test]
    fn other_xml_is_refused() {
        assert!(
            super::import("<tmx></tmx>")
                .unwrap_err()
                .contains("no Xbench checklist")
        );
        assert!(
            super::import("<checklist>\n<a></b>")
                .unwrap_err()
                .starts_with("line 2: ")
        );
    }
}
