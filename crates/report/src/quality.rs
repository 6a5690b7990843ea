//! Whether quality held, on the first page and in detail; and the gain against the holistic score.

use postedit_analysis::{
    Findings, GainLine, QualityCheck, QualityDifference, QualityUnit, QualityVerdict, Range,
};
use postedit_core::Lang;

use crate::Section;
use crate::chart::{Axis, Chart, Series, Style};
use crate::review::forecast_name;
use crate::table::{Cell, Table};
use crate::wording::{Labels, count, decimals, ends, list, percent, share_cell, whole};

const NOT_CHECKED: &str = "A saving counts only if the translations are as good.";

const VERDICTS: &str = "Post-edits are better if the whole range favours them, and no worse if it stays within the margin. They are \
    worse if it is wholly against them and passes the margin. With several measures, the worst verdict counts.";

const ORDINAL: &str = " “On these texts” is the ordinal model of Green, Heer and Manning (2013), which allows for who translated \
    what but speaks only of the judged sentences. It can raise “no worse” to “better”, and changes no other verdict.";

/// The sections after the first page.
pub(crate) fn sections(findings: &Findings) -> Vec<Section> {
    let mut sections = Vec::from_iter(differences(findings));
    sections.extend(findings.quality.review.iter().flat_map(Section::of_review));
    if let Some(line) = &findings.quality.gain_line {
        let forecast = sections.iter().position(|section| section.is_holistic);
        let place = forecast.map_or(sections.len(), |forecast| forecast + 1);
        sections.insert(place, gain(findings, line));
    }
    sections
}

/// The checks that the first page speaks of: each language's, or without those the pooled ones.
fn finest(findings: &Findings) -> Vec<&QualityCheck> {
    let checks = &findings.quality.checks;
    let has_langs = checks.iter().any(|it| it.target_lang.is_some());
    checks
        .iter()
        .filter(|it| it.target_lang.is_some() == has_langs)
        .collect()
}

/// Where some checks hold, such as ` with deepl in German and French`. If that is everywhere, nothing.
fn whereabouts(findings: &Findings, checks: &[&QualityCheck]) -> String {
    let engines = Labels(findings).engines();
    let has_several = Labels(findings).engines().count() > 1;
    let places = engines.filter_map(|engine| {
        let own: Vec<_> = checks
            .iter()
            .filter(|it| it.condition == engine.id)
            .collect();
        let langs = Vec::from_iter(
            own.iter()
                .filter_map(|it| it.target_lang.as_ref().map(Lang::name)),
        );
        let langs = match langs.len() {
            all @ 4.. if all == findings.scope.target_langs.len() => "every language".into(),
            _ => list(langs),
        };
        let with = if has_several {
            format!(" with {}", engine.id)
        } else {
            String::new()
        };
        (!own.is_empty()).then(|| {
            if langs.is_empty() {
                with
            } else {
                format!("{with} in {langs}")
            }
        })
    });
    Vec::from_iter(places).join(", and")
}

/// The first page's line on quality.
pub(crate) fn fact(findings: &Findings) -> String {
    let checks = finest(findings);
    if checks.is_empty() {
        return match findings.quality.review {
            Some(_) => format!(
                "Not checked: the judgements do not compare this study’s post-edits with its work from scratch. {NOT_CHECKED}"
            ),
            None => format!("Not checked. {NOT_CHECKED}"),
        };
    }
    use QualityVerdict::*;
    let is_worse = |it: &&QualityCheck| it.verdict == Worse;
    let pooled = Vec::from_iter(findings.quality.checks.iter().filter(is_worse));
    let mut sentences = Vec::from_iter((!pooled.is_empty() && !checks.iter().any(is_worse)).then(
        || {
            format!(
                "Over all languages together, post-edited is worse than from scratch{}. The rest is about each language alone.",
                whereabouts(findings, &pooled)
            )
        },
    ));
    for verdict in [Worse, Better, NoWorse, Undecided] {
        let these: Vec<_> = checks
            .iter()
            .copied()
            .filter(|it| it.verdict == verdict)
            .collect();
        if these.is_empty() {
            continue;
        }
        let place = whereabouts(findings, &these);
        let mut margins = Vec::new();
        for measure in these.iter().flat_map(|it| &it.measures) {
            let is_meant = measure.verdict == verdict || verdict == NoWorse;
            margins.extend(Some(margin(measure)).filter(|it| is_meant && !margins.contains(it)));
        }
        let margins = list(margins);
        sentences.push(match verdict {
            Worse => format!("Post-edited is worse than from scratch{place}."),
            Better => format!("Post-edited is better than from scratch{place}."),
            NoWorse => format!("Post-edited is no worse than from scratch{place}, within a margin of {margins}."),
            Undecided => format!("Undecided{place}: the judgements neither show that post-edited is worse nor rule out a loss of {margins}."),
        });
        let holds_in_all = |measure: &&QualityDifference| {
            let holds =
                |it: &QualityDifference| it.measure == measure.measure && it.verdict > Undecided;
            verdict == Undecided && these.iter().all(|it| it.measures.iter().any(holds))
        };
        let decided = list(
            these[0]
                .measures
                .iter()
                .filter(holds_in_all)
                .map(measure_name),
        );
        sentences.extend((!decided.is_empty()).then(|| format!("It is no worse in {decided}.")));
    }
    let is_narrow = |it: &&QualityCheck| {
        it.verdict == Better
            && it
                .measures
                .iter()
                .any(QualityDifference::is_better_only_here)
    };
    let narrow: Vec<_> = checks.iter().copied().filter(is_narrow).collect();
    sentences.extend((!narrow.is_empty()).then(|| {
        let place = whereabouts(findings, &narrow);
        format!(
            "That holds for the judged texts; on new text{place}, it is shown only to be no worse."
        )
    }));
    let labels = Labels(findings);
    let langs = findings
        .scope
        .target_langs
        .iter()
        .filter(|_| labels.has_several_langs());
    let unchecked_langs = langs.filter(|&lang| {
        checks
            .iter()
            .all(|it| it.target_lang.as_ref().is_some_and(|it| it != lang))
    });
    let unchecked_engines = labels
        .engines()
        .filter(|engine| checks.iter().all(|it| it.condition != engine.id));
    let unchecked = list(
        unchecked_langs
            .map(Lang::name)
            .chain(unchecked_engines.map(|it| it.id.to_string())),
    );
    sentences.extend((!unchecked.is_empty()).then(|| format!("Not checked: {unchecked}.")));
    let judged: usize = checks
        .iter()
        .filter_map(|it| it.measures.iter().map(|it| it.translations).max())
        .max()
        .unwrap_or(0);
    let at_most = if checks.len() > 1 { "up to " } else { "" };
    sentences.push(format!(
        "Each verdict rests on people’s judgements of {at_most}{}.",
        count(judged, "translation")
    ));
    sentences.join(" ")
}

/// What must be read with the answer, where quality is worse.
pub(crate) fn warning(findings: &Findings) -> Option<String> {
    let worse = |all: Vec<&'_ QualityCheck>| {
        let worse: Vec<_> = all
            .into_iter()
            .filter(|it| it.verdict == QualityVerdict::Worse)
            .collect();
        (!worse.is_empty()).then(|| whereabouts(findings, &worse))
    };
    let place =
        worse(finest(findings)).or_else(|| worse(findings.quality.checks.iter().collect()))?;
    let there = match Labels(findings).engines().count() {
        2.. if finest(findings)
            .iter()
            .any(|it| it.verdict == QualityVerdict::Worse && it.target_lang.is_some()) =>
        {
            " for that engine there"
        }
        2.. => " for it",
        _ if place.is_empty() => "",
        _ => " there",
    };
    Some(format!(
        "Post-edited quality is worse{place}, so no discount is recommended{there}, whatever time is saved."
    ))
}

fn margin(it: &QualityDifference) -> String {
    let size = (it.margin * 1000.0).round() / 1000.0;
    match it.unit {
        QualityUnit::Chance => format!(
            "{} points in the 50% chance of ranking higher",
            whole(100.0 * size)
        ),
        QualityUnit::Points => format!("{size} in the {}", name(it)),
        QualityUnit::PointsPer100Words => format!("{size} in error points per 100 words"),
        QualityUnit::PointsPerSegment => format!("{size} in error points per segment"),
    }
}

fn measure_name(it: &QualityDifference) -> String {
    match it.unit {
        QualityUnit::Points => format!("the {}", name(it)),
        _ => it.measure.name().to_lowercase(),
    }
}

fn name(it: &QualityDifference) -> String {
    match it.measure.name() {
        name if name.ends_with("score") => name.into(),
        name => format!("{} score", name.to_lowercase()),
    }
}

fn differences(findings: &Findings) -> Option<Section> {
    let (labels, quality) = (Labels(findings), &findings.quality);
    let checks = quality.checks.iter();
    let rows = checks.flat_map(|check| check.measures.iter().map(move |row| (check, row)));
    let figure = |row: &QualityDifference, value: f64| match row.unit {
        QualityUnit::Chance => percent(0.5 + value),
        _ => decimals(value, 2),
    };
    let interval =
        |row, range: Range| Cell::interval(range.estimate, range.ends(), |it| figure(row, it));
    let table = Table::of(rows.clone())
        .text("Language", |(check, _)| {
            let all = labels.has_several_langs().then(|| "All judged".into());
            check.target_lang.as_ref().map(Lang::name).or(all)
        })
        .text("", |(check, _)| labels.condition(&check.condition))
        .text("Measure", |(_, row)| match row.unit {
            QualityUnit::Chance => "Chance of ranking higher".into(),
            QualityUnit::Points => format!("Gain in the {}", name(row)),
            QualityUnit::PointsPer100Words => "Fewer error points per 100 words".into(),
            QualityUnit::PointsPerSegment => "Fewer error points per segment".into(),
        })
        .text("Verdict", |(_, row)| match row.verdict {
            QualityVerdict::Worse => "Worse",
            QualityVerdict::Undecided => "Undecided",
            QualityVerdict::NoWorse => "No worse",
            QualityVerdict::Better => "Better",
        })
        .figure("Against from scratch", |(_, row)| {
            interval(row, row.advantage)
        })
        .figure("On these texts", |(_, row)| {
            Some(interval(row, row.on_these_texts?))
        })
        .figure("No worse from", |(_, row)| figure(row, -row.margin))
        .figure("Texts", |(_, row)| row.translations)
        .build();
    let unmatched = (quality.unmatched > 0).then(|| {
        format!(
            "{} of final texts name no condition or language of this study, and are left out.",
            count(quality.unmatched, "judgement")
        )
    });
    let has_ordinal = rows.clone().any(|(_, row)| row.on_these_texts.is_some());
    let ordinal = if has_ordinal { ORDINAL } else { "" };
    (table.is_some() || unmatched.is_some()).then(|| {
        Section::new("Did quality hold?", table)
            .says([VERDICTS])
            .says(unmatched)
            .notes([format!(
                "Ranges are 95% intervals for these translators on new text.{ordinal}"
            )])
    })
}

fn gain(findings: &Findings, line: &GainLine) -> Section {
    let review = findings.quality.review.as_ref();
    let forecasts = line.forecasts.iter();
    let rows = forecasts.filter_map(|gain| Some((review?.forecasts.get(gain.forecast)?, gain)));
    let table = Table::of(rows)
        .text("", |(forecast, _)| forecast_name(forecast))
        .figure("Holistic score", |(_, gain)| decimals(gain.score, 1))
        .figure("Expected saving", |(_, gain)| {
            Some(share_cell(gain.time_saved?, percent))
        });
    let slope = line.saved_per_point;
    let answer = match slope.ends() {
        Some((low, _)) if low > 0.0 => "The gain rises with the score, as the method expects",
        Some((_, high)) if high < 0.0 => {
            "The gain falls as the score rises, against what the method expects"
        }
        _ => "These times do not show that the gain rises with the score",
    };
    Section {
        paragraphs: vec![format!(
            "{answer}. Over {}, each further point takes {} off the post-editing time ({}).",
            count(line.passages.len(), "passage"),
            percent(slope.estimate),
            ends(slope, percent).unwrap_or("the range is too wide to say more".into()),
        )],
        chart: Some(gain_chart(line)),
        notes: vec![
            "The range is a prediction interval: it holds the measured saving on one new passage 19 times in 20, with a team like \
             this one. A score outside those that were timed gets no figure. Set prices from the first page, not from here."
                .into(),
        ],
        is_holistic: true,
        ..Section::new("From the holistic score to time saved", table.build())
    }
}

fn gain_chart(line: &GainLine) -> Chart {
    let along = |part: fn(&Range) -> Option<f64>| {
        (line.line.iter()).filter_map(move |(score, saved)| Some((*score, part(saved)?)))
    };
    Chart::new(
        "Time saved on each passage, by the holistic score of its MT",
        Axis::numbers("The lower of adequacy and intelligibility"),
        Axis::percent("Time saved"),
        vec![
            Series::new(Style::Dots, 0, line.passages.iter().copied()).named("A passage"),
            Series::new(Style::Line, 1, along(|it| Some(it.estimate))).named("Expected"),
            Series::new(Style::Guide, 1, along(|it| it.low)).named("Prediction interval"),
            Series::new(Style::Guide, 1, along(|it| it.high)),
        ],
    )
}
