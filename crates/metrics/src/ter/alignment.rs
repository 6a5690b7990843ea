//! What TER found: the shifts, the word-by-word edit that remains, and their counts.

use std::iter::Sum;
use std::ops::AddAssign;

use super::Move;

/// How a hypothesis becomes its reference: first the moves, then the steps.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Alignment {
    /// The shifts, in the order in which they are made.
    pub moves: Vec<Move>,
    /// One step for each aligned position, after all shifts.
    pub steps: Vec<Step>,
}

/// One aligned position.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Step {
    /// How the two sides differ here.
    pub operation: Operation,
    /// The index of the word in the original, unshifted hypothesis. A deletion has none.
    pub hypothesis: Option<usize>,
    /// The index of the word in the reference. An insertion has none.
    pub reference: Option<usize>,
    /// Whether the hypothesis word was in a block that moved. Being passed by one does not count.
    pub shifted: bool,
}

/// How the hypothesis differs from the reference at one position.
///
/// The names are tercom's. They say what the hypothesis did wrong, not what a post-editor does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operation {
    /// The words are the same, but for letter case.
    Match,
    /// The words differ.
    Substitution,
    /// A surplus hypothesis word, which a post-editor removes.
    Insertion,
    /// A reference word that the hypothesis lacks, which a post-editor adds.
    Deletion,
}

impl Operation {
    /// tercom's letter: `S`, `I` or `D`, and `=` for a match.
    pub fn letter(self) -> char {
        match self {
            Self::Match => '=',
            Self::Substitution => 'S',
            Self::Insertion => 'I',
            Self::Deletion => 'D',
        }
    }

    pub(super) fn has_hypothesis_word(self) -> bool {
        self != Self::Deletion
    }

    pub(super) fn has_reference_word(self) -> bool {
        self != Self::Insertion
    }
}

impl Alignment {
    /// `operations` align the hypothesis as `moves` leave it.
    pub(super) fn new(moves: Vec<Move>, operations: impl Iterator<Item = Operation>) -> Self {
        let (mut hypothesis_words, mut reference_words) = (0, 0);
        let take = |next: &mut usize, present: bool| {
            let index = present.then_some(*next);
            *next += usize::from(present);
            index
        };
        let mut steps: Vec<Step> = operations
            .map(|operation| Step {
                operation,
                hypothesis: take(&mut hypothesis_words, operation.has_hypothesis_word()),
                reference: take(&mut reference_words, operation.has_reference_word()),
                shifted: false,
            })
            .collect();
        if !moves.is_empty() {
            let origins = origins(&moves, hypothesis_words);
            for step in &mut steps {
                if let Some(position) = &mut step.hypothesis {
                    (*position, step.shifted) = origins[*position];
                }
            }
        }
        Self { moves, steps }
    }

    /// The number of edits of each kind.
    pub fn counts(&self) -> Counts {
        let mut counts = Counts {
            shifts: self.moves.len(),
            shifted_words: self.moves.iter().map(|shift| shift.words()).sum(),
            ..Counts::default()
        };
        for step in &self.steps {
            counts.insertions += usize::from(step.operation == Operation::Insertion);
            counts.deletions += usize::from(step.operation == Operation::Deletion);
            counts.substitutions += usize::from(step.operation == Operation::Substitution);
        }
        counts.reference_words = self.steps.len() - counts.insertions;
        counts
    }
}

/// For each position after `moves`, where its word started and whether it was in a moved block.
fn origins(moves: &[Move], words: usize) -> Vec<(usize, bool)> {
    let mut origins: Vec<_> = (0..words).map(|index| (index, false)).collect();
    for shift in moves {
        for (_, shifted) in &mut origins[shift.first..=shift.last] {
            *shifted = true;
        }
        shift.apply(&mut origins);
    }
    origins
}

/// The edits of one segment, or the sum over many.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    /// Surplus hypothesis words.
    pub insertions: usize,
    /// Reference words that the hypothesis lacks.
    pub deletions: usize,
    /// Hypothesis words that stand in place of another word.
    pub substitutions: usize,
    /// Blocks moved. Each is one edit, whatever its length.
    pub shifts: usize,
    /// The summed lengths of the moved blocks: a word that moves twice counts twice.
    pub shifted_words: usize,
    /// The length of the reference.
    pub reference_words: usize,
}

impl Counts {
    /// Insertions, deletions, substitutions and shifts together.
    pub fn edits(&self) -> usize {
        self.insertions + self.deletions + self.substitutions + self.shifts
    }

    /// Edits per reference word: 0.25 is a TER of 25%, and it can exceed 1.
    ///
    /// With no reference words it is 1 if there are edits and otherwise 0, as in tercom.
    pub fn rate(&self) -> f64 {
        rate(self.edits() as f64, self.reference_words as f64)
    }
}

/// Edits over a length, and all or nothing where there is no length.
pub(crate) fn rate(edits: f64, length: f64) -> f64 {
    if length > 0.0 {
        edits / length
    } else {
        edits.min(1.0)
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.insertions += other.insertions;
        self.deletions += other.deletions;
        self.substitutions += other.substitutions;
        self.shifts += other.shifts;
        self.shifted_words += other.shifted_words;
        self.reference_words += other.reference_words;
    }
}

impl Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(segments: I) -> Self {
        segments.fold(Self::default(), |mut total, counts| {
            total += counts;
            total
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts(insertions: usize, reference_words: usize) -> Counts {
        Counts {
            insertions,
            reference_words,
            ..Counts::default()
        }
    }

    #[test]
    fn the_rate_is_not_capped() {
        assert_eq!(counts(6, 2).rate(), 3.0);
    }

    #[test]
    fn an_empty_reference_scores_all_or_nothing() {
        assert_eq!(counts(3, 0).rate(), 1.0);
        assert_eq!(counts(0, 0).rate(), 0.0);
    }

    #[test]
    fn a_corpus_rate_is_summed_edits_over_summed_words() {
        let total: Counts = [counts(1, 1), counts(0, 7), counts(1, 0)].into_iter().sum();
        assert_eq!(total.rate(), 0.25);
    }
}
