//! Scores that were computed elsewhere, such as COMET's, and what their names say about them.

use postedit_core::Value;

/// What a score compares the MT with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// What the translator made of it.
    PostEdit,
    /// An independent translation.
    Reference,
    /// Something else, or it is not known: the source alone, or a person's judgement.
    Other,
}

/// A score with one number for each segment. A corpus's is their mean.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct External {
    /// What the user calls it.
    pub name: String,
    /// Whether it counts errors.
    pub lower_is_better: bool,
    /// What it compares the MT with.
    pub basis: Basis,
}

/// The first word of a name, whether lower is better, and the basis.
const KNOWN: [(&str, bool, Basis); 19] = [
    ("bertscore", false, Basis::Reference),
    ("bleu", false, Basis::Reference),
    ("bleurt", false, Basis::Reference),
    ("chrf", false, Basis::Reference),
    ("comet", false, Basis::Reference),
    ("cometkiwi", false, Basis::Other),
    ("da", false, Basis::Other),
    ("esa", false, Basis::Other),
    ("gemba", false, Basis::Other),
    ("hbleu", false, Basis::PostEdit),
    ("hmeteor", false, Basis::PostEdit),
    ("hter", true, Basis::PostEdit),
    ("keystrokes", true, Basis::PostEdit),
    ("meteor", false, Basis::Reference),
    ("metricx", true, Basis::Reference),
    ("mqm", true, Basis::Other),
    ("qe", false, Basis::Other),
    ("ter", true, Basis::Reference),
    ("xcomet", false, Basis::Reference),
];

/// The words that may follow one of those in the name of a score. `ter_edits` names none.
const VARIANTS: [&str; 14] = [
    "da", "f", "hybrid", "kiwi", "large", "mchar", "mqm", "p", "qe", "score", "v", "wmt", "xl",
    "xxl",
];

/// No score is so large, and sums of such numbers would overflow.
const LARGEST_SCORE: f64 = 1e100;

/// Text where a score should be.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{0:?} is not a score; write a number, or leave it empty")]
pub struct NotAScore(String);

impl External {
    /// The score that some text gives, if any. The decimal mark may be a comma.
    ///
    /// # Errors
    /// If it is neither a number nor a usual sign of a missing one.
    pub fn read(text: &str) -> Result<Option<f64>, NotAScore> {
        match text.trim().to_lowercase().as_str() {
            "" | "-" | "na" | "n/a" | "#n/a" | "nan" | "null" | "none" => Ok(None),
            number => match number.replace(',', ".").replace('−', "-").parse::<f64>() {
                Ok(score) if score.abs() < LARGEST_SCORE => Ok(Some(score)),
                _ => Err(NotAScore(text.chars().take(40).collect())),
            },
        }
    }

    /// The score in a table's cell.
    ///
    /// # Errors
    /// As for [`Self::read`].
    pub fn read_cell(cell: &Value) -> Result<Option<f64>, NotAScore> {
        match cell {
            Value::Number(score) => Ok(Some(*score).filter(|it| it.abs() < LARGEST_SCORE)),
            Value::Text(text) => Self::read(text),
        }
    }

    /// Whether a column is one of DivEMT's fields, which compare the MT with its post-edit and
    /// which `postedit convert` writes.
    pub fn is_derived_field(header: &str) -> bool {
        matches!(header, "hter" | "bleu" | "chrf" | "cer")
    }

    /// The score of this name. Unless the name is a known one, higher is taken to be better.
    pub fn named(name: &str) -> Self {
        Self::recognised(name).unwrap_or_else(|| Self {
            name: name.trim().to_owned(),
            lower_is_better: false,
            basis: Basis::Other,
        })
    }

    /// The score that a column holds, if its header names a known one, as `MetricX-24` does, or
    /// is `score:NAME`.
    pub fn recognised(header: &str) -> Option<Self> {
        if let Some(name) = header.strip_prefix("score:") {
            return Some(Self::named(name.trim_start_matches("score:")));
        }
        let name = header.trim().trim_matches(['<', '>']);
        let lower = name.to_lowercase();
        let words: Vec<_> = lower
            .split(|it: char| !it.is_alphabetic())
            .filter(|it| !it.is_empty())
            .collect();
        // Model names begin with their campaign, as in `wmt22-comet-da`.
        let first = words.iter().find(|&&it| it != "wmt")?;
        let &(_, lower_is_better, basis) = KNOWN.iter().find(|it| it.0 == *first)?;
        if !words.iter().all(|it| it == first || VARIANTS.contains(it)) {
            return None;
        }
        let needs_no_reference = words.iter().any(|it| matches!(*it, "qe" | "kiwi"));
        Some(Self {
            name: name.to_owned(),
            lower_is_better,
            basis: if needs_no_reference {
                Basis::Other
            } else {
                basis
            },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_tells_the_direction_and_the_basis() {
        let facts = |name| External::recognised(name).map(|it| (it.lower_is_better, it.basis));
        assert_eq!(facts("MetricX-24"), Some((true, Basis::Reference)));
        assert_eq!(facts("metricx_23_qe"), Some((true, Basis::Other)));
        assert_eq!(facts("wmt22-comet-da"), Some((false, Basis::Reference)));
        assert_eq!([facts("date"), facts("ter_edits"), facts("")], [None; 3]);
    }
}
