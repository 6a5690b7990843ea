//! What was studied, and what was left out, in one line each.

use std::collections::BTreeMap;

use postedit_analysis::{Condition, Design, Findings};
use postedit_core::Lang;

use crate::Context;
use crate::answer::less_or_more;
use crate::own_work::Answer;
use crate::wording::{Labels, count, duration, given_percent, list, percent, whole};

pub(crate) fn facts(findings: &Findings, context: &Context) -> Vec<(&'static str, String)> {
    let scope = &findings.scope;
    let own = Answer::of(findings);
    let time = if scope.seconds > 0.0 {
        duration(scope.seconds) + " of"
    } else {
        "no".into()
    };
    let mut people = count(scope.participants, "translator");
    if !findings.hides_speeds {
        people += &format!(", {time} timed work");
    }
    let overhead = findings.terms.overhead.map(|share| {
        format!(
            "{} of a job’s time is assumed to be work that MT does not shorten.",
            given_percent(share)
        )
    });
    let facts = [
        ("Content", Some(content(findings))),
        ("People", Some(people + ".")),
        ("Speed", speed_in_characters(findings)),
        ("Engines", engines(findings, context)),
        ("Design", own.is_none().then(|| design(findings))),
        ("Baseline", own.map(Answer::baseline)),
        ("Kept apart", own.and_then(Answer::kept_apart)),
        ("Quality", Some(crate::quality::fact(findings))),
        ("Overhead", overhead),
        ("Left out", Some(left_out(findings))),
        ("Other rules", other_rules(findings)),
    ];
    facts
        .into_iter()
        .filter_map(|(name, text)| Some((name, text?)))
        .collect()
}

fn content(findings: &Findings) -> String {
    let scope = &findings.scope;
    let words = scope
        .source_words
        .map(|it| format!("{} source words in ", whole(it)));
    let names = |word: &str, langs: &[Lang]| match langs {
        [] => String::new(),
        _ => format!(" {word} {}", list(langs.iter().map(Lang::name))),
    };
    let langs = names("from", &scope.source_langs) + &names("into", &scope.target_langs);
    format!(
        "{}{} of {}{}{langs}.",
        words.unwrap_or_default(),
        count(scope.segments, "segment"),
        count(scope.documents, "document"),
        if langs.is_empty() { "" } else { "," },
    )
}

/// The speeds of a table that counts no words.
fn speed_in_characters(findings: &Findings) -> Option<String> {
    let speeds = findings.conditions.iter().map(|it| {
        let speed = it
            .effort
            .chars_per_hour
            .filter(|_| it.effort.words_per_hour.is_none())?;
        let name = Labels(findings).condition(&it.condition.id);
        Some(format!("{} ({name})", whole(speed)))
    });
    let speeds: Vec<_> = speeds.collect::<Option<_>>()?;
    (!speeds.is_empty()).then(|| format!("{} characters an hour, as measured.", list(speeds)))
}

fn engines(findings: &Findings, context: &Context) -> Option<String> {
    let note = |condition: &Condition| {
        let given = context
            .engine_notes
            .iter()
            .find(|it| condition.goes_by(&it.0));
        let screened = context
            .screening
            .engines
            .iter()
            .filter(|it| condition.goes_by(&it.engine.as_str().into()));
        given
            .map(|it| &it.1)
            .or(screened.filter_map(|it| it.made_by.as_ref()).next())
    };
    let describe = |condition: &Condition| {
        let name = match &condition.engines[..] {
            [] if findings.own_work.is_some() => "Not named".into(),
            [] if Labels(findings).is_plain_mt(&condition.id) => {
                "One, with no name in the data".into()
            }
            [] => condition.id.to_string(),
            engines if Labels(findings).is_plain_mt(&condition.id) => {
                list(engines.iter().map(ToString::to_string))
            }
            [only] if only.as_str() == condition.id.as_str() => only.to_string(),
            engines => format!(
                "{}: {}",
                condition.id,
                list(engines.iter().map(ToString::to_string))
            ),
        };
        note(condition).map_or(name.clone(), |note| format!("{name} ({note})"))
    };
    let labels = Labels(findings);
    labels.engines().next()?;
    if findings.is_shareable {
        return Some("Any names and versions are withheld.".into());
    }
    let undated = Vec::from_iter(labels.engines().filter(|it| note(it).is_none()));
    let undated = match undated.len() {
        0 => String::new(),
        all if all == labels.engines().count() => " No version or date was given.".into(),
        _ => format!(
            " No version or date was given for {}.",
            list(undated.iter().map(|it| it.id.to_string()))
        ),
    };
    Some(format!(
        "{}.{undated}",
        list(labels.engines().map(describe))
    ))
}

fn design(findings: &Findings) -> String {
    let texts = match findings.design {
        Design::Matched => "Matched: the same texts were done with and without MT.",
        Design::Unmatched => "Unmatched: different texts were done with and without MT.",
        Design::NoBaseline => return "No baseline: nothing was translated from scratch.".into(),
        Design::NoPostEditing => return "Nothing was post-edited.".into(),
    };
    let order = match findings.comparisons.iter().any(|it| it.adjusted_for_order) {
        true => " The savings allow for the order of the work.",
        false if !findings.has_order => " No column gives the order of the work.",
        false => "",
    };
    format!("{texts}{order}")
}

fn left_out(findings: &Findings) -> String {
    let mut reasons = BTreeMap::new();
    for exclusion in findings
        .excluded
        .iter()
        .filter(|it| findings.own_work.is_none() || !it.reason.is_other_work())
    {
        *reasons.entry(exclusion.reason).or_insert(0) += exclusion.rows as u32;
    }
    let read = count(findings.rows.read, "row");
    let total: u32 = reasons.values().sum();
    let reasons: Vec<_> = (reasons.iter())
        .map(|(reason, &rows)| format!("{} ({})", reason.explanation(), whole(f64::from(rows))))
        .collect();
    match total {
        0 => format!("None of {read}."),
        rows => format!("{} of {read}: {}.", whole(rows.into()), reasons.join("; ")),
    }
}

fn other_rules(findings: &Findings) -> Option<String> {
    let labels = Labels(findings);
    let overall = findings
        .comparisons
        .iter()
        .filter(|it| it.langs.is_all() && it.has_range())
        .take(4);
    let has_a_loss = (overall.clone().flat_map(|it| &it.sensitivity))
        .any(|it| it.estimate.is_some_and(|saved| saved < 0.0));
    let (lead, figure, noun): (_, fn(f64) -> String, _) = match has_a_loss {
        true => ("post-editing takes", less_or_more, " time"),
        false => ("the saving is", percent, ""),
    };
    let spans: Vec<_> = overall
        .filter_map(|comparison| {
            let estimates = || comparison.sensitivity.iter().filter_map(|it| it.estimate);
            let [least, most] =
                [estimates().reduce(f64::min)?, estimates().reduce(f64::max)?].map(figure);
            let span = if least == most {
                format!("{least}{noun}")
            } else {
                format!("{least} to {most}{noun}")
            };
            Some(match labels.conditions().count() {
                ..=2 => span,
                _ => format!("{span} ({})", labels.condition(&comparison.condition)),
            })
        })
        .collect();
    (!spans.is_empty())
        .then(|| format!("Under the common rules for breaks, {lead} {}.", list(spans)))
}
