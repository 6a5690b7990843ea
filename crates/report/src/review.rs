//! A review's results in words and tables. The terminal, the dashboard and the report share them.

use postedit_core::Lang;
use postedit_review::{Agreement, Band, Forecast, Mean, Measure, Order, Results, SystemScores};

use crate::Section;
use crate::table::{Cell, Table};
use crate::wording::{count, decimals, list, percent, whole};

impl Section {
    /// Everything that a review found, in order.
    pub fn of_review(results: &Results) -> Vec<Self> {
        let mut sections = Vec::from_iter(forecasts(&results.forecasts));
        sections.extend(limited_review(&results.forecasts));
        if let Some(rankings) = &results.ranking {
            sections.push(ranking("Ranking".into(), &rankings.overall));
            let each = rankings.languages.iter();
            sections.extend(
                each.map(|(lang, order)| ranking(format!("Ranking in {}", lang_name(lang)), order)),
            );
        }
        sections.extend(systems(results));
        sections.extend(Self::of_agreement(&results.agreement, false));
        let mut paragraphs = results.notes.clone();
        if !results.set_aside.is_empty() {
            let names = list(results.set_aside.iter().cloned());
            paragraphs.push(format!("The votes of {names} are set aside: too often they did not tell nonsense from a translation."));
        }
        if !paragraphs.is_empty() {
            sections.push(Self::new("Keep in mind", None).says(paragraphs));
        }
        sections
    }

    /// The agreement between raters: the main coefficients, or with `in_full` all of them.
    pub fn of_agreement(all: &[Agreement], in_full: bool) -> Vec<Self> {
        let section = |it: &Agreement| {
            let shown = it.coefficients.iter().filter(|it| in_full || it.is_main());
            let sentence = |it: &postedit_review::Coefficient| {
                let ends = it
                    .low
                    .zip(it.high)
                    .map(|(low, high)| format!(" ({} to {})", decimals(low, 2), decimals(high, 2)));
                format!(
                    "{} is {}{}. {}",
                    it.name,
                    decimals(it.estimate, 2),
                    ends.unwrap_or_default(),
                    it.meaning
                )
            };
            let scope = format!(
                "{} overlapped on {}.",
                count(it.raters, "rater"),
                count(it.units, "item")
            );
            let same = (it.coefficients.is_empty())
                .then_some("Every rating was the same, so agreement cannot be told from chance.");
            Self::new(format!("Agreement between raters: {}", it.measure), None)
                .says([scope])
                .says(shown.map(sentence))
                .says(same)
        };
        all.iter().map(section).collect()
    }
}

fn interval(mean: Mean, places: usize) -> Cell {
    Cell::interval(mean.estimate, mean.low.zip(mean.high), |it| {
        decimals(it, places)
    })
}

/// A holistic score. One just off a threshold must not be rounded onto it.
fn holistic(mean: Mean) -> Cell {
    let gap = (mean.estimate - mean.estimate.round()).abs();
    let places = if (1e-9..0.05).contains(&gap) { 2 } else { 1 };
    interval(mean, places)
}

fn error_rating(mean: Mean) -> Cell {
    Cell::interval(
        mean.estimate,
        mean.low.zip(mean.high),
        |rating| match rating {
            ..-1e-9 => "under 0%".into(),
            _ => percent(rating),
        },
    )
}

fn lang_name(tag: &str) -> String {
    tag.parse::<Lang>().map_or(tag.into(), |it| it.name())
}

fn yes_or_no(answer: Option<bool>) -> Cell {
    answer
        .map(|is_yes| if is_yes { "Yes" } else { "No" })
        .into()
}

const INTERVALS: &str =
    "The range under a figure holds the truth 19 times in 20, for these raters on new text.";

/// An engine with its language and subject.
pub(crate) fn forecast_name(forecast: &Forecast) -> String {
    let lang = forecast.target_lang.as_deref().map(lang_name);
    let parts = [Some(forecast.name.clone()), lang, forecast.subject.clone()];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

fn band(band: Band) -> &'static str {
    match band {
        Band::Unlikely => "unlikely to help",
        Band::Borderline => "borderline",
        Band::SpeedsUp => "should speed up post-editing",
        Band::Fit => "fit for either use",
    }
}

fn forecasts(all: &[Forecast]) -> Option<Section> {
    let table = Table::of(all)
        .text("", forecast_name)
        .figure("Adequacy", |row| holistic(row.adequacy))
        .figure("Intelligibility", |row| holistic(row.intelligibility))
        .figure("Source words", |row| row.source_words.map(whole))
        .build()?;
    let sentence = |it: &Forecast| {
        let mut text = format!("{}: {}", forecast_name(it), band(it.band));
        text += match (it.band, it.limited_review.as_ref().map(|it| it.publishable)) {
            (Band::Fit, None | Some(None)) => {
                " by its scores. Before publishing it as it is, review its errors."
            }
            (Band::Fit, Some(Some(false))) => {
                " by its scores, but the error review rules out publishing it as it is."
            }
            _ => ".",
        };
        match it.band_range {
            Some([low, high]) if low != high => {
                text += &format!(" The range runs from “{}” to “{}”.", band(low), band(high))
            }
            _ => {}
        }
        text + &it
            .caveat
            .as_ref()
            .map(|it| format!(" There are {it}."))
            .unwrap_or_default()
    };
    Some(Section {
        paragraphs: all.iter().map(sentence).collect(),
        notes: vec![format!(
            "Both scales run from 0 to 9, and the lower decides. The higher it is, the more time MT is \
             expected to save; how much, only timed work can tell. {INTERVALS}"
        )],
        is_holistic: true,
        ..Section::new("Holistic forecast", table)
    })
}

fn limited_review(all: &[Forecast]) -> Option<Section> {
    let rows =
        (all.iter()).filter_map(|forecast| Some((forecast, forecast.limited_review.as_ref()?)));
    let table = Table::of(rows)
        .text("", |(forecast, _)| forecast_name(forecast))
        .figure("Adequacy", |(_, review)| holistic(review.adequacy))
        .figure("Intelligibility", |(_, review)| {
            holistic(review.intelligibility)
        })
        .figure("Error rating", |(_, review)| {
            review.error_rating.map(error_rating)
        })
        .figure("Critical errors", |(_, review)| {
            review.critical_errors.to_string()
        })
        .figure("Fit to publish", |(_, review)| {
            yes_or_no(review.publishable)
        })
        .build()?;
    Some(Section::new("Limited error review", table).notes([
        "The scores are the segments’ own. The error rating is 100% with no serious errors, and with the \
         usual weights 60% for good human work. To be published, MT must pass both scales and the error \
         rating, with no critical error.",
    ]))
}

fn ranking(title: String, order: &Order) -> Section {
    let table = Table::of(&order.ranks)
        .text("Rank", |row| row.rank.to_string())
        .text("", |row| row.name.as_str())
        .figure("Won", |row| whole(row.wins as f64))
        .figure("Tied", |row| whole(row.ties as f64))
        .figure("Lost", |row| whole(row.losses as f64));
    let against = count(order.feedback_weight as usize, "net win");
    let mut notes = vec![match order.optimal {
        true => format!("This order goes against {against}, and no order goes against fewer."),
        false => format!(
            "This order goes against {against}. It is a heuristic’s: there are too many items to prove it the best."
        ),
    }];
    notes[0] += " Those that no vote separates share a rank.";
    let unlinked = "Some of these were never compared, even through others, so their order among each other means nothing.";
    Section::new(title, table.build())
        .says((!order.connected).then_some(unlinked))
        .notes(notes)
}

fn systems(results: &Results) -> Vec<Section> {
    let all = &results.systems;
    let has_langs = all.iter().any(|it| it.target_lang != all[0].target_lang);
    let name = |it: &SystemScores| match it.target_lang.as_deref().filter(|_| has_langs) {
        Some(lang) => format!("{}, {}", it.name, lang_name(lang)),
        None => it.name.clone(),
    };
    let scales = [
        ("ESA score, 0 to 100", Measure::Esa, 1),
        ("Adequacy", Measure::Adequacy, 2),
        ("Fluency", Measure::Fluency, 2),
    ];
    let ratings = Table::of(all.iter().filter(|system| !system.scales.is_empty()))
        .text("", name)
        .figure("Texts", |system| system.segments)
        .each(scales, |table, (heading, measure, places)| {
            table.figure(heading, |system| {
                Some(interval(*system.scales.get(&measure)?, places))
            })
        });
    let ratings = (ratings.build()).map(|table| {
        Section::new("Ratings", table).notes([format!("Higher is better. {INTERVALS}")])
    });

    // ESA's spans lead up to its score, and are not held to MQM's pass mark.
    let is_mqm = |system: &SystemScores| !system.scales.contains_key(&Measure::Esa);
    let score = |system, mean: Option<Mean>| is_mqm(system).then_some(interval(mean?, 1));
    let errors = Table::of(
        all.iter()
            .filter_map(|system| Some((system, system.errors.as_ref()?))),
    )
    .text("", |(system, _)| name(system))
    .figure("Texts", |(system, _)| system.segments)
    .figure("Errors", |(_, errors)| errors.errors)
    .figure("Points", |(_, errors)| whole(errors.points))
    .figure("Points per segment", |(_, errors)| {
        interval(errors.penalty, 2)
    })
    .figure("Raw score", |(system, errors)| {
        score(system, errors.raw_score)
    })
    .figure("Calibrated", |(system, errors)| {
        score(system, errors.calibrated_score)
    })
    .figure("Passes", |(system, errors)| match errors.critical_errors {
        0 => yes_or_no(errors.passes.filter(|_| is_mqm(system))),
        critical => Cell::stacked("No", Some(format!("{critical} critical"))),
    });
    let errors = errors.build().map(|table| {
        let about_scores = table.headings().any(|name| name == "Raw score").then(|| {
            format!(
                "The raw score is 100 less the points per 100 source words. The calibrated score stretches it, so \
                 that a raw {} is the pass mark of {}. A critical error fails a system whatever its score.",
                decimals(results.raw_pass_mark, 1),
                results.pass_mark,
            )
        });
        let about_points = format!(
            "Errors and points are all raters’ together; points per segment are their mean, and fewer is better. {INTERVALS}"
        );
        Section::new("Errors", table).notes([about_points]).notes(about_scores)
    });
    ratings.into_iter().chain(errors).collect()
}
