//! The saving on the typical segment: a mixed model of log time, as in the literature.
//!
//! Participants, documents and segments each have a level and a benefit from MT of their own.
//! Without those random slopes the errors would be far too small (Green, Heer and Manning 2013).

use postedit_stats::lmm::{self, Method};
use postedit_stats::multiplicative::Contrast;
use postedit_stats::{Estimate, Factor, Formula, Frame};

use crate::dataset::{Row, distinct};
use crate::names::ranks;

/// Up to this many conditions, their slopes get a full covariance. Beyond it they share one
/// variance, since the covariances would outnumber what any study can estimate.
const CONDITIONS_WITH_COVARIANCE: usize = 3;

pub(crate) struct TypicalSegment {
    fit: lmm::Fit,
    /// The condition that the coefficients are relative to.
    first: usize,
}

impl TypicalSegment {
    /// `None` where the rows are too few, or too regular, to estimate an error from.
    pub(crate) fn fit(rows: &[Row], passages: &[usize]) -> Option<Self> {
        let column = |key: fn(&Row) -> usize| rows.iter().map(key).collect::<Vec<_>>();
        let conditions = column(|row| row.condition);
        let cells: Vec<_> = rows
            .iter()
            .map(|row| row.participant)
            .zip(passages)
            .collect();
        let groupings = [
            ("participant", column(|row| row.participant)),
            ("document", passages.to_vec()),
            ("segment", column(|row| row.text)),
        ];
        let mut formula = String::from("log(seconds) ~ condition + log(words)");
        let mut frame = Frame::new()
            .with_numeric("seconds", rows.iter().map(|row| row.seconds))
            .with_numeric("words", rows.iter().map(|row| row.size))
            .with_factor("condition", factor(&conditions)?);
        if distinct(rows, |row| row.lang).len() > 1 {
            formula += " + lang";
            frame = frame.with_factor("lang", factor(&column(|row| row.lang))?);
        }
        for (name, levels) in groupings {
            formula += &random_terms(name, &levels, &conditions);
            frame = frame.with_factor(name, factor(&levels)?);
        }
        // One sitting: a document's segments go faster or slower together for one person.
        let (cells, distinct_cells) = ranks(&cells);
        let crossed = distinct_cells.len()
            > ranks(passages)
                .1
                .len()
                .max(distinct(rows, |row| row.participant).len());
        if crossed && 2 * distinct_cells.len() <= rows.len() {
            formula += " + (1 | sitting)";
            frame = frame.with_factor("sitting", factor(&cells)?);
        }
        let fit = lmm::fit(&Formula::parse(&formula).ok()?, &frame, Method::Reml).ok()?;
        let first = *conditions.iter().min()?;
        Some(Self { fit, first })
    }

    /// The log of the ratio of typical times.
    pub(crate) fn log_ratio(&self, contrast: Contrast) -> Option<Estimate> {
        let weights: Vec<_> = [(contrast.treatment, 1.0), (contrast.against, -1.0)]
            .into_iter()
            .filter(|&(condition, _)| condition != self.first)
            .map(|(condition, weight)| (format!("condition{condition}"), weight))
            .collect();
        self.fit.contrast(&weights)
    }
}

/// The fullest terms for one grouping that its rows can tell from the residual.
fn random_terms(name: &str, levels: &[usize], conditions: &[usize]) -> String {
    let count = |column: &[usize]| ranks(column).1.len();
    let (level_count, condition_count) = (count(levels), count(conditions));
    let pairs = ranks(&levels.iter().zip(conditions).collect::<Vec<_>>())
        .1
        .len();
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

/// A factor whose levels are named by their numbers.
fn factor(numbers: &[usize]) -> Option<Factor> {
    let (codes, levels) = ranks(numbers);
    Factor::from_codes(codes, levels.iter().map(usize::to_string)).ok()
}
