//! The report's charts. Each is `None` where the data has nothing to show in it.

use postedit_analysis::{
    Comparison, Condition, DocumentPace, Duel, Findings, LanguageEffort, ParticipantEffort, Range,
};
use postedit_core::ConditionId;

use crate::chart::{Axis, Category, Chart, Series, Style};
use crate::wording::{Labels, count, ends, given_percent, name, percent, whole};

/// Intervals from few translators can reach absurd losses, which would squeeze all else flat.
pub(crate) const LOWEST_SAVING_SHOWN: f64 = -1.0;

/// With more rows than this, documents become dots in one row for each condition.
const DOCUMENT_ROWS: usize = 36;

/// With more rows than this, participants are left to the tables beside the report.
pub(crate) const PARTICIPANT_ROWS: usize = 200;

fn with_range(range: Range) -> String {
    let estimate = percent(range.estimate);
    ends(range, percent).map_or(estimate.clone(), |ends| format!("{estimate} ({ends})"))
}

pub(crate) fn condition_legend(labels: Labels) -> impl Iterator<Item = (Style, usize, String)> {
    let ids = labels.conditions().map(|condition| &condition.id);
    ids.map(move |id| (Style::Dots, labels.colour(id), labels.condition(id)))
}

/// A saving with its ranges for any translator and for the team.
fn saving_marks(labels: Labels, comparison: &Comparison) -> Option<Vec<Series>> {
    let colour = labels.colour(&comparison.condition);
    let team = comparison.time_saved_by_these_participants;
    let mut marks = vec![Series::span(
        Style::Line,
        colour,
        comparison.time_saved.ends()?,
    )];
    if !labels.0.scope.is_one_person() {
        marks.push(Series::span(Style::Bar, colour, team.ends()?));
    }
    marks.push(Series::point(
        Style::Dots,
        colour,
        comparison.time_saved.estimate,
    ));
    Some(marks)
}

/// Rows of savings, with a line at the saving that would pay for the offer.
fn against_the_offer(
    findings: &Findings,
    rows: impl Iterator<Item = (Category, Vec<Series>)>,
) -> Option<Chart> {
    let title = findings.terms.offer.map_or("Time saved".into(), |offer| {
        let offer = given_percent(offer);
        format!("Time saved. The dashed line is what {offer} off needs.")
    });
    let chart = Chart::of_rows(Axis::percent(title).cut_at(LOWEST_SAVING_SHOWN), rows)?;
    let chart = chart.with_guide(findings.terms.saving_for_offer());
    Some(match findings.scope.is_one_person() {
        true => chart.with_legend([(Style::Line, 0, "95% range")]),
        false => chart.with_legend([
            (Style::Line, 0, "95% range for any translator"),
            (Style::Bar, 0, "For this team"),
        ]),
    })
}

/// The first page's chart: a row for each language, or with one language for each engine.
pub(crate) fn overview(findings: &Findings) -> Option<Chart> {
    let labels = Labels(findings);
    let row = |name: String, comparison: &Comparison| {
        let category = Category::new("", name, with_range(comparison.time_saved));
        Some((category, saving_marks(labels, comparison)?))
    };
    if let [only] = &findings.advice[..] {
        let engines = findings.engines_in(&only.langs);
        let rows = engines.filter_map(|engine| row(labels.condition(&engine.condition), engine));
        return against_the_offer(findings, rows);
    }
    let rows = crate::answer::leading(findings).filter_map(|leading| {
        let (category, mut marks) = row(leading.langs.name(), leading)?;
        let others = (findings.engines_in(&leading.langs))
            .filter(|other| other.has_range() && other.condition != leading.condition);
        marks.extend(others.map(|other| {
            let (engine, saved) = (&other.condition, other.time_saved);
            Series::point(Style::SmallDots, labels.colour(engine), saved.estimate)
                .lowered(0.34)
                .with_tooltip(format!("{engine}: {}", with_range(saved)))
        }));
        Some((category, marks))
    });
    let engines = labels.engines().filter(|_| labels.engines().count() > 1);
    let entry = |engine: &Condition| {
        (
            Style::Dots,
            labels.colour(&engine.id),
            engine.id.to_string(),
        )
    };
    Some(against_the_offer(findings, rows)?.with_legend(engines.map(entry)))
}

pub(crate) fn savings(findings: &Findings) -> Option<Chart> {
    let labels = Labels(findings);
    let rows = findings.comparisons.iter().filter_map(|row| {
        let total = saving_marks(labels, row)?.into_iter();
        let typical = row.typical_segment_saved.map(|typical| {
            Series::point(
                Style::Triangles,
                labels.colour(&row.condition),
                typical.estimate,
            )
            .lowered(0.3)
            .with_tooltip(format!("Typical segment: {}", with_range(typical)))
        });
        let marks = total.map(|mark| mark.lowered(-0.1)).chain(typical);
        let (group, name) = (labels.scope(&row.langs)?, labels.condition(&row.condition));
        let category = Category::new(group, name, with_range(row.time_saved));
        Some((category, marks.collect()))
    });
    Some(against_the_offer(findings, rows)?.with_legend([
        (Style::Dots, 0, "Total time saved"),
        (Style::Triangles, 0, "Saved on the typical segment"),
    ]))
}

pub(crate) fn duels(findings: &Findings) -> Option<Chart> {
    let labels = Labels(findings);
    let row = |duel: &Duel| {
        // The faster-looking engine goes first, so that every saving is positive.
        let duel = match duel.time_saved.estimate < 0.0 {
            true => duel.reversed(),
            false => duel.clone(),
        };
        let (saved, faster) = (duel.time_saved, duel.faster.as_ref());
        let outcome = faster.map_or("Tie".into(), |faster| format!("Faster: {faster}"));
        let category = Category::new(
            labels.scope(&duel.langs)?,
            format!("{} against {}", duel.condition, duel.against),
            format!("{outcome}\n{}", with_range(saved)),
        );
        let colour = faster.map_or(0, |faster| labels.colour(faster));
        let marks = Series::estimate(colour, saved.estimate, Some(saved.ends()?));
        Some((category, marks))
    };
    let axis = Axis::percent("Time that the first engine saves against the second");
    let rows = findings.engine_comparisons.iter().filter_map(row);
    Chart::of_rows(axis.cut_at(LOWEST_SAVING_SHOWN), rows)
}

/// A dot for each condition, on a line from the least to the most. `None` without any.
pub(crate) fn dots<'a>(
    labels: Labels,
    values: impl Iterator<Item = (&'a ConditionId, f64)> + Clone,
    format: fn(f64) -> String,
) -> Option<Vec<Series>> {
    let numbers = values.clone().map(|(_, value)| value);
    let ends = (numbers.clone().reduce(f64::min)).zip(numbers.reduce(f64::max))?;
    let dots = values.map(|(id, value)| {
        let tooltip = format!("{}: {}", labels.condition(id), format(value));
        Series::point(Style::Dots, labels.colour(id), value).with_tooltip(tooltip)
    });
    let link = Series::span(Style::Link, 0, ends);
    Some([link].into_iter().chain(dots).collect())
}

pub(crate) fn participants(findings: &Findings) -> Option<Chart> {
    let labels = Labels(findings);
    let has_ranges = findings.comparisons.iter().any(Comparison::has_range);
    let row = |work: &[ParticipantEffort]| {
        let speeds =
            (work.iter()).filter_map(|it| Some((&it.condition, it.effort.words_per_hour?)));
        let savings = Vec::from_iter(work.iter().filter_map(|it| it.time_saved.map(percent)));
        let value = match savings.len() {
            1..=3 if has_ranges => format!("saved {}", savings.join(", ")),
            _ => String::new(),
        };
        let (group, name) = (labels.lang(&work[0].langs), work[0].participant.as_str());
        Some((
            Category::new(group, name, value),
            dots(labels, speeds, whole)?,
        ))
    };
    let people = (findings.participants)
        .chunk_by(|a, b| (&a.participant, &a.langs) == (&b.participant, &b.langs));
    let rows = people.filter_map(row).take(PARTICIPANT_ROWS);
    let chart = Chart::of_rows(Axis::new("Source words an hour", whole), rows)?;
    Some(chart.with_legend(condition_legend(labels)))
}

pub(crate) fn documents(findings: &Findings) -> Option<Chart> {
    let labels = Labels(findings);
    let seconds = |pace: f64| format!("{}", (pace * 100.0).round() / 100.0);
    let name = |pace: &DocumentPace| name(&pace.document).unwrap_or("(no name)".into());
    let one_document = |work: &[DocumentPace]| {
        let paces = (work.iter()).filter_map(|it| Some((&it.condition, it.seconds_per_word?)));
        let category = Category::new(labels.lang(&work[0].langs), name(&work[0]), "");
        Some((category, dots(labels, paces, seconds)?))
    };
    let one_condition = |row: &LanguageEffort| {
        let inside = (findings.documents.iter())
            .filter(|pace| (&pace.langs, &pace.condition) == (&row.langs, &row.condition));
        let marks = Vec::from_iter(inside.enumerate().filter_map(|(index, pace)| {
            let colour = labels.colour(&pace.condition);
            let dot = Series::point(Style::SmallDots, colour, pace.seconds_per_word?);
            // Spread evenly by the golden ratio, so that equal paces do not hide each other.
            let offset = 0.7 * (index as f64 * 0.618).fract() - 0.35;
            Some(dot.lowered(offset).with_tooltip(name(pace)))
        }));
        let (group, name) = (labels.lang(&row.langs), labels.condition(&row.condition));
        let category = Category::new(group, name, count(marks.len(), "document"));
        (!marks.is_empty()).then_some((category, marks))
    };
    let documents =
        (findings.documents).chunk_by(|a, b| (&a.document, &a.langs) == (&b.document, &b.langs));
    let axis = Axis::new("Seconds a source word", seconds);
    let chart = match documents.clone().count() {
        ..=DOCUMENT_ROWS => Chart::of_rows(axis, documents.filter_map(one_document)),
        _ => Chart::of_rows(axis, findings.languages.iter().filter_map(one_condition)),
    };
    Some(chart?.with_legend(condition_legend(labels)))
}

/// A row for each language and condition that has a share, with the ends of a bar under it.
fn shares(
    findings: &Findings,
    title: &str,
    share: impl Fn(&LanguageEffort) -> Option<(f64, (f64, f64))>,
) -> Option<Chart> {
    let labels = Labels(findings);
    let rows = findings.languages.iter().filter_map(|row| {
        let ((share, bar), colour) = (share(row)?, labels.colour(&row.condition));
        let (group, name) = (labels.lang(&row.langs), labels.condition(&row.condition));
        let marks = vec![
            Series::span(Style::Bar, colour, bar),
            Series::point(Style::Dots, colour, share),
        ];
        Some((Category::new(group, name, percent(share)), marks))
    });
    Chart::of_rows(Axis::percent(title), rows)
}

pub(crate) fn hter(findings: &Findings) -> Option<Chart> {
    let title = "Edits per post-edited word (bar: the middle half of the segments)";
    shares(findings, title, |row| {
        let [low, _, high] = row.effort.hter_quartiles?;
        Some((row.effort.hter?, (low, high)))
    })
}

pub(crate) fn unedited(findings: &Findings) -> Option<Chart> {
    let title = "Share of segments accepted without any change";
    shares(findings, title, |row| {
        row.effort.unedited_share.map(|share| (share, (0.0, share)))
    })
}
