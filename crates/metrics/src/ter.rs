//! Translation edit rate: how many words must be inserted, deleted, replaced or moved to turn a
//! hypothesis into a reference.
//!
//! TER is defined by Snover, Dorr, Schwartz, Micciulla and Makhoul (2006), *A study of translation
//! edit rate with targeted human annotation*. The true minimum is too hard to find, so the number
//! depends on the details of a greedy search. Every result here is that of their program, tercom,
//! with its default options.
//!
//! The one known departure is in lower-casing. Whether a capital sigma is final follows Unicode's
//! rule here and Java's in tercom, and they differ inside words such as `ΟΔΟΣ-Α` and `Α1Σ`.

mod alignment;
mod beam;
mod candidates;
mod distance;
mod moves;
mod search;
#[cfg(test)]
mod specification;
mod tokenise;

pub use alignment::{Alignment, Counts, Operation, Step};
pub use moves::Move;
pub use tokenise::words;

use crate::vocabulary::{Symbol, Vocabulary};
use search::Search;

/// The most words that a hypothesis or a reference may have.
pub const MAX_WORDS: usize = 2_000;

/// The work after which the search is given up. A unit takes about a nanosecond.
const MAX_WORK: u64 = 6_000_000_000;

/// A segment that would take too long to score.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum TooLong {
    /// The hypothesis or the reference has more than [`MAX_WORDS`] words.
    #[error(
        "a segment of {words} words is over TER's limit of {MAX_WORDS}; \
         split it into paragraphs or sentences"
    )]
    Words {
        /// The length of the longer of the two.
        words: usize,
    },
    /// The search for shifts used up its allowance of a few seconds' work. Steps are counted, not
    /// time, so the same segments are refused on every machine.
    #[error(
        "a segment of {words} words has too many possible shifts for TER to try; \
         split it into paragraphs or sentences"
    )]
    Search {
        /// The length of the longer of the hypothesis and the reference.
        words: usize,
    },
}

/// A TER scorer. Keep one for many segments, since it reuses its buffers.
#[derive(Debug, Default)]
pub struct Ter {
    vocabulary: Vocabulary,
    hypothesis: Vec<Symbol>,
    reference: Vec<Symbol>,
    search: Search,
}

impl Ter {
    /// A scorer with tercom's default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Finds the shifts and edits that turn `hypothesis` into `reference`.
    ///
    /// Words are compared after full Unicode lower-casing, without normalisation. [`words`] splits
    /// a text as tercom does.
    ///
    /// # Errors
    /// If either side has over [`MAX_WORDS`] words, or has too many possible shifts to try.
    pub fn align(&mut self, hypothesis: &[&str], reference: &[&str]) -> Result<Alignment, TooLong> {
        let words = hypothesis.len().max(reference.len());
        if words > MAX_WORDS {
            return Err(TooLong::Words { words });
        }
        if hypothesis == reference {
            let matches = std::iter::repeat_n(Operation::Match, words);
            return Ok(Alignment::new(Vec::new(), matches));
        }
        self.vocabulary.learn(reference, &mut self.reference);
        self.vocabulary.look_up(hypothesis, &mut self.hypothesis);
        self.search
            .run(&self.hypothesis, &self.reference, MAX_WORK)
            .ok_or(TooLong::Search { words })
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::testing::seeded;

    fn align(hypothesis: &str, reference: &str) -> Alignment {
        Ter::new()
            .align(&words(hypothesis), &words(reference))
            .unwrap()
    }

    #[track_caller]
    fn check(hypothesis: &str, reference: &str, moves: &[&str], letters: &str) {
        let alignment = align(hypothesis, reference);
        let found: Vec<_> = alignment.moves.iter().map(Move::to_string).collect();
        assert_eq!(found, moves);
        let found: String = alignment
            .steps
            .iter()
            .map(|step| step.operation.letter())
            .collect();
        assert_eq!(found, letters);
    }

    fn numbered(prefix: &str, count: usize) -> String {
        (0..count)
            .map(|index| format!("{prefix}{index} "))
            .collect()
    }

    #[test]
    fn the_example_of_snover_and_others_takes_four_edits() {
        let alignment = align(
            "THIS WEEK THE SAUDIS denied information published in the new york times",
            "SAUDI ARABIA denied THIS WEEK information published in the AMERICAN new york times",
        );
        let counts = alignment.counts();
        assert_eq!(
            (counts.shifts, counts.substitutions, counts.deletions),
            (1, 2, 1)
        );
        assert_eq!(counts.rate(), 4.0 / 13.0);
    }

    #[test]
    fn a_surplus_hypothesis_word_is_an_insertion() {
        check("take two red pills", "Take two pills", &[], "==I=");
        check("take pills", "Take two pills", &[], "=D=");
    }

    #[test]
    fn either_side_may_be_empty() {
        check("", "", &[], "");
        check("one two", "", &[], "II");
        check("", "one two", &[], "DD");
    }

    #[test]
    fn words_of_any_script_are_shifted() {
        check("我们 明天 出发", "明天 我们 出发", &["0,0,1"], "===");
        check("وصل القطار أمس", "أمس وصل القطار", &["2,2,-1"], "===");
        check("🎉 the\u{301} 👍🏽", "the\u{301} 👍🏽 🎉", &["0,0,2"], "===");
    }

    #[test]
    fn a_shift_that_only_pays_for_itself_is_made() {
        check("red wine please", "wine now red", &["0,0,2"], "=S=");
    }

    #[test]
    fn steps_lead_back_to_the_unshifted_words() {
        let steps = align("today we leave early", "we leave early today too").steps;
        let found: Vec<_> = steps
            .iter()
            .map(|step| (step.hypothesis, step.reference, step.shifted))
            .collect();
        let expected = [
            (Some(1), Some(0), false),
            (Some(2), Some(1), false),
            (Some(3), Some(2), false),
            (Some(0), Some(3), true),
            (None, Some(4), false),
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn the_beam_loses_its_way_after_a_long_gap() {
        let kept = numbered("kept", 40);
        let edits = |missing| {
            align(&kept, &(numbered("lost", missing) + &kept))
                .counts()
                .edits()
        };
        assert_eq!(edits(21), 21);
        assert_eq!(edits(60), 100);
    }

    #[test]
    fn a_segment_over_the_limit_is_refused() {
        let long = vec!["word"; MAX_WORDS + 1];
        let refusal = Err(TooLong::Words {
            words: MAX_WORDS + 1,
        });
        assert_eq!(Ter::new().align(&long, &["word"]), refusal);
        assert_eq!(Ter::new().align(&["word"], &long), refusal);
    }

    #[test]
    fn segments_at_the_limit_are_scored() {
        let looping = "again and ".repeat(MAX_WORDS / 2);
        let edits = |hypothesis, reference| align(hypothesis, reference).counts().edits();
        let (stuck, unrelated) = ("again ".repeat(MAX_WORDS), numbered("word", MAX_WORDS));
        assert_eq!(edits(&looping, &stuck), MAX_WORDS / 2);
        assert_eq!(edits(&looping, &unrelated), MAX_WORDS);
        assert_eq!(edits(&looping, "again and"), MAX_WORDS - 2);
        assert_eq!(edits("again and", &looping), MAX_WORDS - 2);
    }

    fn sentence() -> impl Strategy<Value = Vec<&'static str>> {
        const WORDS: &[&str] = &[
            "the", "The", "ΟΔΟΣ", "οδος", "كتاب", "北京", "e\u{301}", "é", "👍🏽", "👍", ".", "",
        ];
        vec(select(WORDS), 0..80)
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn the_moves_and_steps_turn_the_hypothesis_into_the_reference(
            hypothesis in sentence(),
            reference in sentence(),
        ) {
            let Alignment { moves, steps } = Ter::new().align(&hypothesis, &reference).unwrap();
            let mut order: Vec<_> = (0..hypothesis.len()).collect();
            let mut moved = Vec::new();
            for shift in moves {
                moved.extend_from_slice(&order[shift.first..=shift.last]);
                shift.apply(&mut order);
            }
            prop_assert!(steps.iter().filter_map(|step| step.hypothesis).eq(order));
            prop_assert!(steps.iter().filter_map(|step| step.reference).eq(0..reference.len()));

            for step in steps {
                let before = step.hypothesis.map(|index| hypothesis[index].to_lowercase());
                let after = step.reference.map(|index| reference[index].to_lowercase());
                let operation = match (before, after) {
                    (None, _) => Operation::Deletion,
                    (_, None) => Operation::Insertion,
                    (before, after) if before == after => Operation::Match,
                    _ => Operation::Substitution,
                };
                prop_assert_eq!(step.operation, operation);
                let shifted = step.hypothesis.is_some_and(|index| moved.contains(&index));
                prop_assert_eq!(step.shifted, shifted);
            }
        }
    }
}
