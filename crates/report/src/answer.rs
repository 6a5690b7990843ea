//! The sentences that explain the decision.

use postedit_analysis::{
    Comparison, Duel, Findings, Langs, OfferVerdict, Outcome, Range, ToDecide, Verdict, Withheld,
};

use crate::wording::{
    Labels, count, ends, given_percent, is_telling, list, money, percent, signed_percent, whole,
};

/// With more engines than this, only the best and the worst are put into sentences.
const ENGINES_IN_SENTENCES: usize = 3;

/// With more languages than this, they are counted and not named.
const LANGS_NAMED: usize = 4;

const ALL: &Langs = &Langs {
    target_lang: None,
    source_lang: None,
};

/// Why any price is withheld, the time saved, and what the offer would do.
pub(crate) fn paragraphs(findings: &Findings) -> Vec<String> {
    let mut withheld = Vec::from_iter(
        findings
            .comparisons
            .iter()
            .filter(|it| it.withheld.is_some()),
    );
    withheld.sort_by_key(|it| it.withheld);
    withheld.dedup_by_key(|it| it.withheld);
    let mut paragraphs = Vec::from_iter(withheld.into_iter().filter_map(why_withheld));
    let savings = [
        savings(findings),
        languages_compared(findings),
        engines_compared(findings),
    ];
    for sentences in [
        savings,
        [
            meaning_of_discount(findings),
            offer(findings),
            pay(findings),
        ],
    ] {
        let sentences = Vec::from_iter(sentences.into_iter().flatten());
        paragraphs.extend((!sentences.is_empty()).then(|| sentences.join(" ")));
    }
    paragraphs
}

/// The comparison that stands for each language: the best buy's, or else that of the fastest engine.
pub(crate) fn leading(findings: &Findings) -> impl Iterator<Item = &Comparison> {
    crate::decision::by_name(findings).filter_map(|advice| {
        let engines = findings
            .engines_in(&advice.langs)
            .filter(|it| it.has_range());
        let fastest =
            || engines.max_by(|a, b| a.time_saved.estimate.total_cmp(&b.time_saved.estimate));
        findings.best_buy(advice).or_else(fastest)
    })
}

fn savings(findings: &Findings) -> Option<String> {
    let labels = Labels(findings);
    let mut engines = Vec::from_iter(findings.engines_in(ALL).filter(|it| it.has_range()));
    engines.sort_by(|a, b| b.time_saved.estimate.total_cmp(&a.time_saved.estimate));
    if engines.len() > ENGINES_IN_SENTENCES {
        engines.drain(1..engines.len() - 1);
    }
    let (first, others) = engines.split_first()?;
    let mut sentences = vec![format!(
        "{}{} took {} time than translating from scratch ({}).",
        if labels.has_several_langs() {
            "Over all languages, post-editing"
        } else {
            "Post-editing"
        },
        if labels.engines().count() > 1 {
            format!(" {}", first.condition)
        } else {
            String::new()
        },
        less_or_more(first.time_saved.estimate),
        span(first.time_saved),
    )];
    sentences.extend(others.iter().map(|it| {
        let saved = less_or_more(it.time_saved.estimate);
        format!(
            "With {} it was {saved} ({}).",
            it.condition,
            span(it.time_saved)
        )
    }));
    Some(sentences.join(" "))
}

fn languages_compared(findings: &Findings) -> Option<String> {
    Some(match findings.pooling?.languages_differ? {
        true => "The languages differ by more than chance.".into(),
        false => "The data shows no difference between the languages.".into(),
    })
}

fn meaning_of_discount(findings: &Findings) -> Option<String> {
    findings
        .advice
        .iter()
        .find(|it| it.outcome <= Outcome::TeamOnly)?;
    Some(match findings.terms.buyer_share {
        Some(share) => format!(
            "The advised discount gives the buyer {} of a cautious estimate of the gain.",
            given_percent(share)
        ),
        None => {
            "At the advised discount, translators should earn about as much an hour as without MT."
                .into()
        }
    })
}

fn offer(findings: &Findings) -> Option<String> {
    let offer = given_percent(findings.terms.offer?);
    let leading = Vec::from_iter(leading(findings));
    if let ([only], [_]) = (&leading[..], &findings.advice[..]) {
        let change = only.earnings_change?;
        let range = ends(change, signed_percent).unwrap_or_default();
        return Some(match only.offer_verdict? {
            OfferVerdict::Undecided => format!(
                "At the offered {offer} off, pay an hour could rise or fall: the best estimate is {} ({range}).",
                signed_percent(change.estimate),
            ),
            _ => format!(
                "At the offered {offer} off, translators would earn {} an hour ({range}).",
                less_or_more(-change.estimate)
            ),
        });
    }
    let part = |(verdict, effect)| {
        let langs = Vec::from_iter(
            leading
                .iter()
                .filter(|it| it.offer_verdict == Some(verdict)),
        );
        let place = match langs.len() {
            0 => return None,
            all if all == findings.advice.len() => "every language".into(),
            1..=LANGS_NAMED => list(langs.iter().map(|it| it.langs.name())),
            many => count(many, "language"),
        };
        let changes = || {
            langs
                .iter()
                .filter_map(|it| Some(it.earnings_change?.estimate))
        };
        let mut estimates = [changes().reduce(f64::min)?, changes().reduce(f64::max)?]
            .map(signed_percent)
            .to_vec();
        estimates.dedup();
        Some(format!(
            "{effect} in {place} (best estimate: {})",
            estimates.join(" to ")
        ))
    };
    let effects = [
        (OfferVerdict::EarnsLess, "would fall"),
        (OfferVerdict::EarnsMore, "would rise"),
        (OfferVerdict::Undecided, "could rise or fall"),
    ];
    let parts = Vec::from_iter(effects.into_iter().filter_map(part));
    (!parts.is_empty()).then(|| {
        format!(
            "At the offered {offer} off, pay an hour {}.",
            parts.join("; it ")
        )
    })
}

fn pay(findings: &Findings) -> Option<String> {
    let only = leading(findings)
        .next()
        .filter(|_| findings.advice.len() == 1)?;
    let pay = only
        .hourly_earnings
        .filter(|_| findings.terms.offer.is_some())?;
    let [with, without] = [pay.at_offer.estimate, pay.from_scratch]
        .map(|it| Labels(findings).with_currency(money(it)));
    Some(format!(
        "An hour would pay {with} with MT, against {without} without."
    ))
}

/// A share of time saved, without a sign to puzzle over: `20% less` or `5% more`.
pub(crate) fn less_or_more(saved: f64) -> String {
    match saved.abs() < 0.005 {
        true => format!("slightly {}", direction(saved)),
        false => rounded(saved),
    }
}

fn direction(saved: f64) -> &'static str {
    if saved < 0.0 { "more" } else { "less" }
}

fn rounded(saved: f64) -> String {
    format!("{} {}", percent(saved.abs()), direction(saved))
}

/// An interval of time saved, in the same terms.
pub(crate) fn span(range: Range) -> String {
    match range.ends().filter(|_| is_telling(range)) {
        None => "the range is too wide to say more".into(),
        Some((low, high)) if low > 0.0 => {
            format!("between {} and {}", percent(low), rounded(high))
        }
        Some((low, high)) if high < 0.0 => {
            format!("between {} and {}", percent(-high), rounded(low))
        }
        Some((low, high)) => format!("between {} and {}", rounded(low), rounded(high)),
    }
}

/// Only where the decisions name no engine, and so no ties.
fn engines_compared(findings: &Findings) -> Option<String> {
    if findings
        .advice
        .iter()
        .any(|it| it.outcome <= Outcome::TeamOnly)
    {
        return None;
    }
    let duels: Vec<_> = findings
        .engine_comparisons
        .iter()
        .filter(|it| it.langs.is_all() && it.withheld.is_none())
        .collect();
    match duels.len() {
        0 => None,
        2.. if duels.iter().all(|it| it.faster.is_none()) => {
            Some("The engines are tied: the data cannot tell which is fastest.".into())
        }
        1..=3 => Some(
            duels
                .iter()
                .map(|it| duel(it))
                .collect::<Vec<_>>()
                .join(" "),
        ),
        pairs => {
            let ties = duels.iter().filter(|it| it.faster.is_none()).count();
            Some(format!(
                "Of {} of engines, {ties} are tied.",
                count(pairs, "pair")
            ))
        }
    }
}

fn duel(duel: &Duel) -> String {
    match &duel.faster {
        None => format!(
            "Between {} and {} it is a tie: the data cannot tell which is faster.",
            duel.condition, duel.against
        ),
        Some(faster) => {
            let slower = if *faster == duel.condition {
                &duel.against
            } else {
                &duel.condition
            };
            format!("Post-editing {faster} is faster than post-editing {slower}.")
        }
    }
}

/// Why a comparison has no verdict, and what would give one.
pub(crate) fn why_withheld(comparison: &Comparison) -> Option<String> {
    Some(match comparison.withheld? {
        Withheld::Order => "One condition came before the other, so practice or tiredness would look \
            like an effect of MT. To get a price, change the condition from one document to the next."
            .into(),
        Withheld::RepeatedText => "Translators did the same text in two conditions, and the second time \
            is faster with or without MT. To get a price, let each person do each text once. If \
            different texts only share their ids, add a source or document column that tells them apart."
            .into(),
        Withheld::Confounded => format!(
            "{} predicts which text got MT, so a difference in time may be a difference between \
             the texts. To get a price, withhold MT at random from a part of every kind of text. \
             If the column only follows from the condition, remove it.",
            (comparison.confounded_with.as_ref()).map_or("A column".into(), |it| format!("The column “{it}”")),
        ),
        Withheld::Contaminated => "MT crept into more than a tenth of the words from which it was withheld, so they are no \
            baseline. To get a price, take the engine out of the project, and split the next job."
            .into(),
        Withheld::NotRandomised => "Nobody chose at random which text got MT, so these figures hold only \
            if the two kinds of text were alike."
            .into(),
        Withheld::TooFewDocuments => "Each condition had its own texts, and fewer than three documents \
            of them, so a difference in time may be a difference between the texts. To get a price, \
            time at least three documents each way, or have each text done both ways, by different people."
            .into(),
        Withheld::TooFewParticipants => "Each condition had its own translators, and fewer than three of \
            them, so a difference in time may be a difference between the people. To get a price, \
            have each person work both ways."
            .into(),
        Withheld::TooLittleData => "The comparison rests on a single passage, so its error cannot be \
            measured. To get a price, add more text."
            .into(),
    })
}

pub(crate) fn to_decide(needed: ToDecide) -> String {
    let people = |number| count(number, "more translator");
    let words = |number| format!("{} more source words", whole(number));
    match (needed.more_participants, needed.more_words, needed.both) {
        (Some(team), Some(text), _) => format!("about {}, or {}", people(team), words(text)),
        (Some(team), None, _) => format!("about {}", people(team)),
        (None, Some(text), _) => format!("about {}", words(text)),
        (None, None, Some(both)) => format!(
            "about {} and {}",
            people(both.more_participants),
            words(both.more_words)
        ),
        (None, None, None) => "more than any study could gather".into(),
    }
}

/// The verdict as a label.
pub(crate) fn verdict(comparison: &Comparison) -> &'static str {
    match comparison.verdict {
        _ if comparison.withheld.is_some() => "No verdict",
        Verdict::SavesTime => "Saves time",
        Verdict::CostsTime => "Costs time",
        Verdict::Undecided => "Undecided",
    }
}
