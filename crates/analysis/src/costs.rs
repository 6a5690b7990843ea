//! What a thousand words cost with each engine: fair pay for the translator, and the engine's fee.

use postedit_core::words::CHARS_PER_WORD;
use postedit_core::{EngineId, Lang, Segment, group_by};
use postedit_stats::sum_pairs;
use serde::Serialize;

use crate::{Caveat, Condition, ConditionKind, Findings, Langs, Range};

/// The words that a cost is for.
const WORDS: f64 = 1000.0;

/// The characters that an engine's price is for.
const PRICED_CHARACTERS: f64 = 1e6;

/// The cost of 1,000 source words, in the currency of the rate.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Cost {
    /// Without MT, at the full rate.
    pub from_scratch: f64,
    /// The pay that leaves hourly earnings as they are, or gives the buyer their share of the gain.
    pub translator: Range,
    /// The engine's fee, if its price was given.
    pub engine: Option<f64>,
    /// The two together.
    pub total: Range,
    /// Whether a discount rests on a saving that is proven, at a quality that is not worse.
    pub is_advised: bool,
}

/// Adds a cost to each comparison that has a verdict, given a rate.
pub(crate) fn add(findings: &mut Findings, segments: &[Segment], prices: &[(EngineId, f64)]) {
    let Some(rate) = findings.terms.rate else {
        return;
    };
    let mut sizes = Vec::new();
    for (langs, rows) in group_by(segments, |it| (&it.source_lang, &it.target_lang)) {
        let known = rows
            .iter()
            .filter_map(|it| it.source_chars().zip(it.source_words()));
        sizes.push((langs, sum_pairs(known)));
    }
    let characters_per_word = |langs: &Langs| {
        let fits = |wanted: &Option<Lang>, lang: &Option<Lang>| wanted.is_none() || wanted == lang;
        let inside = (sizes.iter()).filter(|((source, target), _)| {
            fits(&langs.source_lang, source) && fits(&langs.target_lang, target)
        });
        match sum_pairs(inside.map(|(_, size)| *size)) {
            (_, 0.0) => CHARS_PER_WORD,
            (characters, words) => characters / words,
        }
    };
    let conditions = || findings.conditions.iter().map(|it| &it.condition);
    let price = |condition: &Condition| {
        let (_, price) = prices.iter().find(|(name, _)| condition.goes_by(name))?;
        Some(*price)
    };
    for comparison in findings
        .comparisons
        .iter_mut()
        .filter(|it| it.withheld.is_none())
    {
        let engine = (conditions()
            .find(|it| it.id == comparison.condition)
            .and_then(price))
        .map(|it| it * WORDS * characters_per_word(&comparison.langs) / PRICED_CHARACTERS);
        let pay = |saving: f64| WORDS * rate * (1.0 - findings.terms.fair_discount(saving));
        let translator = Range {
            estimate: pay(comparison.cautious_saving),
            ..(comparison.time_saved).map_falling(|saved| pay(saved - comparison.lost_saving))
        };
        comparison.cost = Some(Cost {
            from_scratch: pay(0.0),
            translator,
            engine,
            total: translator.map(|it| it + engine.unwrap_or(0.0)),
            is_advised: comparison.discount.is_some(),
        });
    }
    let is_unpriced = |it: &Condition| it.kind == ConditionKind::PostEdit && price(it).is_none();
    findings.caveats.retain(|it| it.id != Caveat::UNPRICED);
    findings.caveats.extend(Caveat::those_that_hold([(
        Caveat::UNPRICED,
        !prices.is_empty() && conditions().any(is_unpriced),
        "An engine whose price was not given counts as free, which favours it. Give every engine’s price, or 0.",
    )]));
}
