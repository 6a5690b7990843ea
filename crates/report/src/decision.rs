//! The decision for each language, in a line.

use postedit_analysis::{Advice, Comparison, Findings, Outcome, Verdict, Withheld};
use postedit_core::ConditionId;

use crate::answer::{less_or_more, to_decide};
use crate::wording::{Labels, count, list, percent, rate};

/// With more tied engines than this, they are only counted.
const TIES_NAMED: usize = 5;

/// What to do in one language.
#[derive(Debug, Clone)]
pub struct Decision {
    /// Such as `German: DeepL, at 0.078 EUR a word (22% off).`
    pub line: String,
    /// The team's own discount and any ties, or why there is no discount.
    pub detail: String,
    /// The verdict that colours it.
    pub verdict: Verdict,
}

impl Decision {
    /// That of each language, in the order of their names.
    pub fn all(findings: &Findings) -> Vec<Self> {
        by_name(findings)
            .map(|it| Self::new(findings, it))
            .collect()
    }

    fn new(findings: &Findings, advice: &Advice) -> Self {
        let labels = Labels(findings);
        let engine = advice
            .engines
            .first()
            .map(|it| labels.engine(it))
            .unwrap_or_default();
        let price = |discount: Option<f64>, price: Option<f64>| {
            let off = format!("{} off", percent(discount?));
            Some(price.map_or(off.clone(), |it| {
                format!("{} a word ({off})", labels.with_currency(rate(it)))
            }))
        };
        let for_anyone = price(advice.discount, advice.rate).unwrap_or_default();
        let for_the_team = price(
            advice.discount_for_these_participants,
            advice.rate_for_these_participants,
        );
        let engines = findings.engines_in(&advice.langs);
        let (text, details) = match advice.outcome {
            Outcome::Discount => {
                let team = advice
                    .discount_for_these_participants
                    .filter(|_| findings.scope.participants > 1);
                let team = team.map(|it| format!("For this team: {} off.", percent(it)));
                (
                    format!(
                        "{engine}, at {for_anyone}{}",
                        if findings.scope.is_one_person() {
                            " for this translator"
                        } else {
                            ""
                        }
                    ),
                    [team, ties(findings, advice)],
                )
            }
            Outcome::TeamOnly => (
                format!(
                    "{engine}, at {} for this team only",
                    for_the_team.unwrap_or_default()
                ),
                [
                    ties(findings, advice),
                    Some("Other translators: the full rate.".into()),
                ],
            ),
            Outcome::Undecided => {
                let needed = findings.best_buy(advice).and_then(|best| {
                    let needed = best.to_decide?;
                    Some(
                        match (needed.saving - best.cautious_saving).abs() < 1e-9
                            && needed.saving > 0.0
                        {
                            true => format!("To decide: {}.", to_decide(needed)),
                            false => format!(
                                "The best estimate is {} time.",
                                less_or_more(best.time_saved.estimate)
                            ),
                        },
                    )
                });
                ("no discount yet".into(), [needed, None])
            }
            Outcome::Withheld => {
                let reason = engines.filter_map(|it| it.withheld).min();
                (
                    "no price".into(),
                    [reason.map(|it| in_short(it).into()), None],
                )
            }
            Outcome::WorseQuality => (
                "no discount".into(),
                [Some("The post-edited texts are worse.".into()), None],
            ),
            Outcome::FeeTooHigh => (
                "do not use MT".into(),
                [Some("Its fee is more than it saves.".into()), None],
            ),
            Outcome::CostsTime => {
                let best = engines
                    .map(|it: &Comparison| it.time_saved.estimate)
                    .reduce(f64::max);
                let loss = best.map(|it| format!("Post-editing takes {} time.", less_or_more(it)));
                ("do not use MT".into(), [loss, None])
            }
            Outcome::NoComparison => (
                "no price".into(),
                [Some("It needs work both with and without MT.".into()), None],
            ),
        };
        let line = match advice.langs.is_all() {
            true if advice.outcome <= Outcome::TeamOnly => format!("Use {text}."),
            true => format!("{}{}.", text[..1].to_uppercase(), &text[1..]),
            false => format!("{}: {text}.", advice.langs.name()),
        };
        Self {
            line,
            detail: Vec::from_iter(details.into_iter().flatten()).join(" "),
            verdict: match advice.outcome {
                Outcome::Discount => Verdict::SavesTime,
                Outcome::CostsTime | Outcome::FeeTooHigh | Outcome::WorseQuality => {
                    Verdict::CostsTime
                }
                _ => Verdict::Undecided,
            },
        }
    }
}

pub(crate) fn by_name(findings: &Findings) -> impl Iterator<Item = &Advice> {
    let mut all = Vec::from_iter(&findings.advice);
    all.sort_by_cached_key(|it| it.langs.name());
    all.into_iter()
}

/// Several languages' decisions in a few words, and the verdict that colours them.
pub(crate) fn summary(findings: &Findings) -> (String, Verdict) {
    let all = findings.advice.len();
    let with = |outcome| {
        findings
            .advice
            .iter()
            .filter(|it| it.outcome == outcome)
            .count()
    };
    let langs = |number| match number {
        2 if all == 2 => "both languages".into(),
        _ if number == all => format!("all {all} languages"),
        _ => format!("{number} of {all} languages"),
    };
    match (with(Outcome::Discount), with(Outcome::TeamOnly)) {
        (0, 0) if with(Outcome::CostsTime) == all => (
            "Post-editing costs time in every language.".into(),
            Verdict::CostsTime,
        ),
        (0, 0) if with(Outcome::Undecided) > 0 => {
            ("No discount is supported yet.".into(), Verdict::Undecided)
        }
        (0, 0) => ("This data supports no discount.".into(), Verdict::Undecided),
        (0, teams) => (
            format!(
                "A discount is supported for this team only, in {}.",
                langs(teams)
            ),
            Verdict::Undecided,
        ),
        (some, 1..) => (
            format!(
                "A discount is supported in {}, and in {} more for this team only.",
                langs(some),
                with(Outcome::TeamOnly)
            ),
            Verdict::SavesTime,
        ),
        (some, _) => (
            format!("A discount is supported in {}.", langs(some)),
            Verdict::SavesTime,
        ),
    }
}

/// Each with its own discount, since the best buy's does not hold for it.
fn ties(findings: &Findings, advice: &Advice) -> Option<String> {
    let with_discount = |id: &ConditionId| {
        let comparison = findings
            .engines_in(&advice.langs)
            .find(|it| it.condition == *id)?;
        let discount = match advice.outcome {
            Outcome::TeamOnly => comparison.discount_for_these_participants,
            _ => comparison.discount,
        };
        Some(format!(
            "{} ({})",
            Labels(findings).engine(id),
            discount.map_or("no discount yet".into(), percent)
        ))
    };
    let names = match advice.engines.get(1..)? {
        [] => return None,
        many if many.len() > TIES_NAMED => count(many.len(), "other engine"),
        few => list(few.iter().filter_map(with_discount)),
    };
    Some(format!("Tied with {names}."))
}

fn in_short(reason: Withheld) -> &'static str {
    match reason {
        Withheld::Order => "One condition always came first.",
        Withheld::RepeatedText => "People did the same text twice.",
        Withheld::Confounded => "MT was used on other kinds of text.",
        Withheld::Contaminated => "MT crept into the withheld passages.",
        Withheld::NotRandomised => "MT was not withheld at random.",
        Withheld::TooFewDocuments => "There are too few documents.",
        Withheld::TooFewParticipants => "There are too few translators.",
        Withheld::TooLittleData => "There is too little data.",
    }
}
