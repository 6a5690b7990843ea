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

pub(crate) struct TypicalSegment {
    /// The literature's model. It weighs all segments alike, and gives the estimate.
    by_segment: mixed::Fit,
    /// The same with effects of documents, which new text would bring too. It gives the error.
    with_documents: mixed::Fit,
    /// The condition that the coefficients are relative to.
    first: usize,
}

impl TypicalSegment {
    /// `None` where the rows are too few, or too regular, to estimate an error from.
    pub(crate) fn fit(rows: &[Row], passages: &[usize]) -> Option<Self> {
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
        let by_segment = fit_linear(&formula, &frame)?;

        formula += &random_terms("document", passages, &conditions);
        let is_crossed = count(&sittings) > count(passages).max(count(&participants));
        if is_crossed && 2 * count(&sittings) <= rows.len() {
            formula += " + (1 | sitting)";
        }
        Some(Self {
            with_documents: fit_linear(&formula, &frame)?,
            by_segment,
            first: *conditions.iter().min()?,
        })
    }

    /// The log of the ratio of typical times.
    pub(crate) fn log_ratio(&self, contrast: Contrast) -> Option<Estimate> {
        let weights: Vec<_> = [(contrast.treatment, 1.0), (contrast.against, -1.0)]
            .into_iter()
            .filter(|&(condition, _)| condition != self.first)
            .map(|(condition, weight)| (format!("condition{condition}"), weight))
            .collect();
        let Estimate { se, df, .. } = self.with_documents.contrast(&weights)?;
        Some(Estimate {
            estimate: self.by_segment.contrast(&weights)?.estimate,
            se,
            // Satterthwaite's approximation fails below one degree of freedom.
            df: df.max(1.0),
        })
    }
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
