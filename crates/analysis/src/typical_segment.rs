//! The saving on the typical segment: a mixed model of log time, as in the literature.
//!
//! Participants and segments each have a level and a benefit from MT of their own. Without those
//! random slopes the errors would be far too small (Green, Heer and Manning 2013).

use postedit_stats::mixed::{self, Family, Method};
use postedit_stats::multiplicative::Contrast;
use postedit_stats::{Estimate, Factor, Formula, Frame};

use crate::dataset::Row;
use crate::names::ranks;

/// Up to this many conditions, their slopes get a full covariance. Beyond it they share one
/// variance, since the covariances would outnumber what any study can estimate.
const CONDITIONS_WITH_COVARIANCE: usize = 3;

/// With more languages than this, their levels are random, since fixed ones cost their square.
const FIXED_LANGS: usize = 24;

/// The log of the ratio of typical times, for each contrast. `None` where the rows are too few, or too
/// regular, to estimate an error from.
pub(crate) fn log_ratios(
    rows: &[Row],
    passages: &[usize],
    contrasts: &[Contrast],
) -> Option<Vec<Option<Estimate>>> {
    let column = |key: fn(&Row) -> usize| rows.iter().map(key).collect::<Vec<_>>();
    let (conditions, langs) = (column(|row| row.condition), column(|row| row.lang));
    let (participants, texts) = (column(|row| row.participant), column(|row| row.text));
    // A document's segments go faster or slower together for the person who sits at them.
    let (sittings, _) = ranks(&participants.iter().zip(passages).collect::<Vec<_>>());
    let frame = Frame::new()
        .with_numeric("seconds", rows.iter().map(|row| row.seconds))
        .with_numeric("words", rows.iter().map(|row| row.size))
        .with_factor("condition", factor(&conditions)?)
        .with_factor("lang", factor(&langs)?)
        .with_factor("participant", factor(&participants)?)
        .with_factor("segment", factor(&texts)?)
        .with_factor("document", factor(passages)?)
        .with_factor("sitting", factor(&sittings)?);

    let mut formula = String::from("log(seconds) ~ condition + log(words)");
    formula += match count(&langs) {
        ..=1 => "",
        2..=FIXED_LANGS => " + lang",
        _ => " + (1 | lang)",
    };
    formula += &random_terms("participant", &participants, &conditions);
    formula += &random_terms("segment", &texts, &conditions);
    let first = *conditions.iter().min()?;
    let estimates = |formula: &str| {
        let fit = fit_linear(formula, &frame)?;
        Some(Vec::from_iter(
            contrasts
                .iter()
                .map(|&contrast| fit.contrast(&weights(contrast, first))),
        ))
    };
    // The literature's model weighs all segments alike, and gives the estimate.
    let by_segment = estimates(&formula)?;

    formula += &random_terms("document", passages, &conditions);
    let is_crossed = count(&sittings) > count(passages).max(count(&participants));
    if is_crossed && 2 * count(&sittings) <= rows.len() {
        formula += " + (1 | sitting)";
    }
    // New text would bring effects of documents too, so this one gives the error.
    let both = by_segment.into_iter().zip(estimates(&formula)?);
    Some(Vec::from_iter(both.map(|(by_segment, with_documents)| {
        let Estimate { se, df, .. } = with_documents?;
        Some(Estimate {
            estimate: by_segment?.estimate,
            se,
            // Satterthwaite's approximation fails below one degree of freedom.
            df: df.max(1.0),
        })
    })))
}

/// A contrast in coefficients that are relative to the condition `first`.
fn weights(contrast: Contrast, first: usize) -> Vec<(String, f64)> {
    [(contrast.treatment, 1.0), (contrast.against, -1.0)]
        .into_iter()
        .filter(|&(condition, _)| condition != first)
        .map(|(condition, weight)| (format!("condition{condition}"), weight))
        .collect()
}

/// The fullest terms for one grouping that its rows can tell from the residual.
pub fn random_terms(name: &str, levels: &[usize], conditions: &[usize]) -> String {
    let (level_count, condition_count) = (count(levels), count(conditions));
    let pairs = count(&levels.iter().zip(conditions).collect::<Vec<_>>());
    let has_replicates = |effects: usize| 4 * effects <= 3 * levels.len();
    if level_count < 2 || !has_replicates(level_count) {
        String::new()
    } else if pairs == level_count || !has_replicates(pairs) {
        format!(" + (1 | {name})")
    } else if condition_count <= CONDITIONS_WITH_COVARIANCE
        && has_replicates(level_count * condition_count)
    {
        format!(" + (1 + condition | {name})")
    } else {
        format!(" + (1 | {name}) + (1 | {name}:condition)")
    }
}

fn count<K: Eq + std::hash::Hash>(column: &[K]) -> usize {
    column.iter().collect::<foldhash::HashSet<_>>().len()
}

/// A linear mixed model by REML, unless the data cannot carry it.
pub(crate) fn fit_linear(formula: &str, frame: &Frame) -> Option<mixed::Fit> {
    let formula = Formula::parse(formula).ok()?;
    mixed::fit(&formula, frame, Family::Gaussian(Method::Reml)).ok()
}

/// A factor whose levels are named by their numbers.
pub(crate) fn factor(numbers: &[usize]) -> Option<Factor> {
    let (codes, levels) = ranks(numbers);
    Factor::from_codes(codes, levels.iter().map(usize::to_string)).ok()
}
