//! A plan in words, a table and a chart.

use postedit_analysis::Audience;
use postedit_analysis::plan::{Evidence, Goal, Mix, Pay, Plan, USUAL_POWER};
use postedit_core::remedy::{Change, Setting};
use postedit_core::{Lang, Message, Wording};

use crate::Section;
use crate::chart::{Axis, Chart, Series, Style};
use crate::table::Table;
use crate::terminal::{named, paragraph};
use crate::wording::{count, list, money, percent, whole};

/// About this many mixes are in the table, beside the chosen one's neighbours. The JSON and the chart have all.
const MIXES_SHOWN: usize = 8;

/// No engine is known to save more of the time than this.
const LIKELY_SAVINGS: f64 = 0.7;

/// The plan of a hold-out, for a terminal.
pub fn hold_out_text(plan: &postedit_analysis::plan::HoldOutPlan) -> String {
    let whom = match (plan.participants, plan.audience) {
        (1, _) => "one translator".into(),
        (team, Audience::Team) => format!("this team of {team}"),
        (team, Audience::Anyone) => format!("any translator, from a team of {team}"),
    };
    let headline = format!(
        "A hold-out of {} {} {} words{}: {} of them without MT.",
        percent(plan.hold_out),
        if plan.goal.is_some() {
            "needs about"
        } else {
            "in"
        },
        whole(plan.words),
        if plan.languages > 1 {
            " in each language"
        } else {
            ""
        },
        whole(plan.withheld_words),
    );
    let cost = plan
        .cost
        .map(|cost| format!(", which cost {}", money(cost)));
    let facts = [
        named(
            "Power",
            &format!(
                "If MT saves {}, the chance of a verdict for {whom} is {}.",
                percent(plan.saving),
                percent(plan.power)
            ),
        ),
        named(
            "Precision",
            &format!(
                "The range of time saved is about {:.0} points wide.",
                100.0 * plan.interval_width
            ),
        ),
        named(
            "Takes",
            &format!(
                "About {} more hours than the same jobs with MT throughout{}.",
                whole(plan.extra_hours),
                cost.unwrap_or_default()
            ),
        ),
        named(
            "Counts",
            "Only words that get MT or would have. Memory matches and repetitions come on top. The words may add up over months.",
        ),
    ];
    format!("{}\n\n{}", paragraph(headline), facts.concat())
}

/// A plan for a terminal: the design, what to expect of it, and any other mixes.
pub fn plan_text(plan: &Plan, wording: Wording) -> String {
    let languages = match plan.languages {
        ..=1 => String::new(),
        several => format!("{several} languages × "),
    };
    let design = format!(
        "{languages}{} × {} (about {} words)",
        count(plan.mix.participants, "translator"),
        count(plan.mix.segments, "segment"),
        whole(plan.mix.words)
    );
    let headline = match plan.goal {
        None => format!("{design}."),
        Some(goal) => format!("The cheapest study for {}: {design}.", aim(plan, goal)),
    };
    let layout = format!(
        "Everyone does the same {}, in turn from scratch and with {}.",
        count(plan.documents, "document"),
        match plan.engines {
            1 => "MT".into(),
            engines => format!("each of {engines} engines"),
        }
    );
    let verdicts = if plan.saving == 0.0 {
        "False alarms"
    } else {
        "Power"
    };
    let facts = [
        named(verdicts, &power(plan)),
        named("Precision", &precision(plan)),
        named("Detects", &detects(plan.outcome.detectable_saving)),
        named("Takes", &takes(plan, wording)),
        named("Design", &layout),
        named("Based on", &basis(plan, wording)),
    ];
    let mut text = format!("{}\n\n{}", paragraph(headline), facts.concat());
    text.extend(mixes(plan).map(|it| format!("\nOther mixes that do as well:\n\n{}\n", it.text())));
    text
}

/// What one size of team would make of a study's content.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct TeamOutlook {
    /// The target language.
    pub lang: Option<Lang>,
    /// Its size, hours and cost.
    pub mix: Mix,
    /// The least saving that it would find four times in five.
    pub detects: Option<f64>,
    /// Whether it is the size that was asked for.
    pub is_chosen: bool,
}

impl Section {
    /// Teams of several sizes, side by side.
    pub fn of_teams(teams: &[TeamOutlook]) -> Self {
        let mut paragraphs = Vec::new();
        let lang = |it: &TeamOutlook| it.lang.as_ref().map(Lang::name);
        for team in teams.iter().filter(|it| it.is_chosen) {
            let cost = team
                .mix
                .cost
                .map(|it| format!(", which costs {}", whole(it)));
            paragraphs.push(format!(
                "{}{} would do {} words each, in {} hours in all{}. {}",
                lang(team).map(|it| it + ": ").unwrap_or_default(),
                count(team.mix.participants, "translator"),
                whole(team.mix.words),
                whole(team.mix.hours),
                cost.unwrap_or_default(),
                detects(team.detects)
            ));
        }
        let chosen = Vec::from_iter(teams.iter().filter(|it| it.is_chosen).map(|it| it.mix));
        if chosen.len() > 1 {
            let cost: Option<f64> = chosen.iter().map(|it| it.cost).sum();
            paragraphs.push(format!(
                "The {} languages together take {} hours{}.",
                chosen.len(),
                whole(chosen.iter().map(|it| it.hours).sum()),
                cost.map(|it| format!(" and cost {}", whole(it)))
                    .unwrap_or_default()
            ));
        }
        let table = Table::of(teams)
            .languages(lang)
            .text("Translators", |team| {
                let mark = if team.is_chosen { " (chosen)" } else { "" };
                format!("{}{mark}", team.mix.participants)
            })
            .figure("Smallest saving that it finds", |team| {
                let saving = team.detects.filter(|&saving| saving < LIKELY_SAVINGS);
                saving.map_or("none that is likely".into(), percent)
            })
            .figure("Hours in all", |team| whole(team.mix.hours))
            .figure("Cost", |team| team.mix.cost.map(whole));
        let note = "Published studies found savings of 19% to 24%. A team that finds only larger ones will probably end \
            undecided: add translators, draw more words, or leave an engine out. The figures suppose times that \
            vary as in those studies, and an hour each for briefing.";
        Self::new("What it will cost and detect", table.build())
            .says(paragraphs)
            .notes([note])
    }
}

fn aim(plan: &Plan, goal: Goal) -> String {
    match goal {
        Goal::Power(power) => format!(
            "{} power at a saving of {}{}",
            percent(power),
            percent(plan.saving),
            if plan.audience == Audience::Team {
                " by this team"
            } else {
                ""
            }
        ),
        Goal::IntervalWidth(width) => format!("an interval {} wide", points(width)),
    }
}

fn points(width: f64) -> String {
    count((100.0 * width).round() as usize, "point")
}

fn power(plan: &Plan) -> String {
    let outcome = &plan.outcome;
    let (power, truth) = (percent(outcome.power), percent(plan.saving.abs()));
    let langs = if plan.languages > 1 {
        "the languages in "
    } else {
        ""
    };
    let studies = format!(
        "{langs}{} simulated studies",
        whole(outcome.replicates as f64)
    );
    let truth = if plan.audience == Audience::Team {
        format!("{truth} of this team’s")
    } else {
        format!("{truth} of the")
    };
    let each = match plan.saving {
        0.0 => {
            format!("{power}. If MT saves nothing, that share of {studies} still gave a verdict.")
        }
        0.0.. => format!(
            "{power}. If MT truly saves {truth} time, that share of {studies} said \
             “saves time”."
        ),
        _ => format!(
            "{power}. If MT truly adds {truth} time, that share of {studies} said \
             “costs time”."
        ),
    };
    match plan.languages > 1 && plan.saving != 0.0 {
        true => format!(
            "{each} In {} of the studies, every language did.",
            percent(outcome.power_in_all_languages)
        ),
        false => each,
    }
}

fn precision(plan: &Plan) -> String {
    let outcome = &plan.outcome;
    let Some(width) = outcome.interval_width else {
        return "None: the design is too small for an interval.".into();
    };
    let span = |width: f64| match width < 2.0 {
        true => format!("about {} wide", points(width)),
        false => "too wide to say anything".into(),
    };
    let general = format!("The 95% interval of time saved is {}", span(width));
    match outcome.interval_width_for_these_participants {
        Some(2.0..) if width >= 2.0 => format!("{general}."),
        Some(own) if plan.languages * plan.mix.participants > 1 => format!(
            "{general} for any translator, and {} for this team on new text.",
            span(own)
        ),
        _ => format!("{general}. It is about this one person."),
    }
}

/// What a design can detect, as a sentence.
pub fn detects(saving: Option<f64>) -> String {
    match saving {
        Some(saving @ ..LIKELY_SAVINGS) => format!(
            "A saving of about {} or more is found four times in five.",
            percent(saving)
        ),
        _ => "No saving of a likely size is found reliably.".into(),
    }
}

fn takes(plan: &Plan, wording: Wording) -> String {
    let Mix { hours, cost, .. } = plan.mix;
    let each = hours / (plan.languages * plan.mix.participants) as f64;
    let time = format!(
        "{} hours in all, or {each:.1} each with {} for briefing and warm-up.",
        whole(hours),
        plan.setup_hours
    );
    match plan.pay.zip(cost) {
        Some((Pay::PerHour(rate), cost)) => {
            format!("{time} At {rate} an hour that costs {}.", whole(cost))
        }
        Some((Pay::PerWord(rate), cost)) => {
            format!("{time} At {rate} a word that costs {}.", whole(cost))
        }
        None => Message::new(time)
            .with(Setting::Rate.fix(Change::Give).when("for the cost"))
            .worded(wording),
    }
}

fn basis(plan: &Plan, wording: Wording) -> String {
    let speed = format!(
        "{} words an hour from scratch",
        whole(plan.variation.words_per_hour)
    );
    match &plan.fitted_on {
        Evidence::PublicStudies(studies) => Message::new(format!(
            "How times varied in {}: {speed}.",
            list(studies.iter().map(|it| it.citation().to_owned()))
        ))
        .with(Setting::Pilot.fix(Change::Give).when("to use your own"))
        .worded(wording),
        Evidence::Pilot(pilot) => {
            let own = format!(
                "How times varied in your pilot of {} and {}",
                count(pilot.participants, "translator"),
                count(pilot.rows, "row")
            );
            let mut borrowed: Vec<_> = pilot.borrowed.iter().map(|it| plainly(it)).collect();
            borrowed.dedup();
            let own = match pilot.borrowed.contains(&"words_per_hour") {
                true => format!("{own}."),
                false => format!("{own}: {speed}."),
            };
            match borrowed.is_empty() {
                true => own,
                false => format!(
                    "{own} The public studies fill in what it shows too little of: {}.",
                    list(borrowed.into_iter().map(String::from))
                ),
            }
        }
    }
}

/// A figure of the variation, from its name in the JSON.
fn plainly(figure: &str) -> &'static str {
    match figure {
        "participant" | "participant_benefit" => "how translators differ",
        "document" | "document_benefit" => "how documents differ",
        "segment" | "segment_benefit" => "how segments differ",
        "sitting" => "how one person's pace changes",
        "words_per_hour" => "the speed from scratch",
        _ => "the noise in single times",
    }
}

fn mixes(plan: &Plan) -> Option<Table> {
    if plan.mixes.len() < 2 {
        return None;
    }
    let every = plan.mixes.len().div_ceil(MIXES_SHOWN - 1);
    let chosen = plan.mixes.iter().position(|it| *it == plan.mix);
    let is_shown = |index: usize| {
        let away = index.abs_diff(chosen.unwrap_or(0));
        index == 0 || away == 1 || away % every == 0
    };
    let shown = (0..plan.mixes.len()).filter(|&index| is_shown(index));
    Table::of(shown.map(|index| plan.mixes[index]))
        .figure("Translators", |mix| mix.participants)
        .figure("Segments each", |mix| mix.segments)
        .figure("Words each", |mix| whole(mix.words))
        .figure("Hours", |mix| whole(mix.hours))
        .figure("Cost", |mix| mix.cost.map(whole))
        .figure("", |mix| {
            if mix == plan.mix {
                "simulated"
            } else {
                "forecast"
            }
        })
        .build()
}

/// The price of each mix where there is a choice, and otherwise the power at each saving.
pub fn plan_chart(plan: &Plan) -> Chart {
    let Some(goal) = plan.goal.filter(|_| plan.mixes.len() > 1) else {
        return power_curve(plan);
    };
    let point = |it: &Mix| (it.participants as f64, it.price());
    let chosen = format!(
        "{} × {} words",
        count(plan.mix.participants, "translator"),
        whole(plan.mix.words)
    );
    Chart::new(
        format!("Studies for {}", aim(plan, goal)),
        Axis::numbers("Translators"),
        Axis::numbers(plan.pay.map_or("Hours in all", |_| "Cost")),
        vec![
            Series::new(Style::Guide, 0, [(0.0, 0.0)]),
            Series::new(Style::Line, 1, plan.mixes.iter().map(point))
                .named("Each team with the text that it needs"),
            Series::new(Style::Dots, 2, [point(&plan.mix)]).named(chosen),
        ],
    )
}

fn power_curve(plan: &Plan) -> Chart {
    let curve = &plan.outcome.power_curve;
    let last = curve.last().map_or(0.0, |it| it.saving);
    let supposed = (plan.saving > 0.0).then_some((plan.saving, plan.outcome.power));
    Chart::new(
        format!(
            "Simulated power of {} × {}",
            count(plan.mix.participants, "translator"),
            count(plan.mix.segments, "segment")
        ),
        Axis::percent("Time that MT truly saves"),
        Axis::percent("Studies that say “saves time”"),
        vec![
            Series::new(Style::Guide, 0, [(0.0, USUAL_POWER), (last, USUAL_POWER)]),
            Series::new(Style::Line, 1, curve.iter().map(|it| (it.saving, it.power))),
            Series::new(Style::Dots, 2, supposed),
        ],
    )
}
