//! Translation edit rate: how many words must be inserted, deleted, replaced or moved to turn a
//! hypothesis into a reference.
//!
//! TER is defined by Snover, Dorr, Schwartz, Micciulla and Makhoul (2006), *A study of translation
//! edit rate with targeted human annotation*. The true minimum is too hard to find, so the number
//! depends on the details of a greedy search. One search here follows either their program, tercom,
//! or sacreBLEU's rewrite of it.
//!
//! The one known departure is in lower-casing. Whether a capital sigma is final follows Unicode's
//! rule here and Java's in tercom, and they differ inside words such as `ΟΔΟΣ-Α` and `Α1Σ`.

mod alignment;
mod band;
mod beam;
mod candidates;
mod distance;
mod moves;
mod options;
mod search;
#[cfg(test)]
mod specification;

pub(crate) use alignment::rate;
pub use alignment::{Alignment, Counts, Operation, Step};
pub use moves::Move;
pub use options::{Options, Tool};

use crate::edit_distance::{Distance, differing_words};
pub use crate::shifting::{MAX_WORDS, TooLong};
use crate::shifting::{MAX_WORK, distance_in_any_order, within_limit};
use crate::split::Spaces;
use crate::vocabulary::{Symbol, Vocabulary};
use search::Search;

/// Where more than this many bytes differ, shifts are so likely that it is best to search at once.
const LIGHT_EDIT_BYTES: usize = 300;

/// The words of `text` under tercom's default options, in their original letter case.
///
/// Spaces and ASCII control characters are trimmed from both ends, and the rest is split on ASCII
/// whitespace alone. Punctuation stays attached, and a no-break or ideographic space joins words.
pub fn words(text: &str) -> Vec<&str> {
    Spaces::Ascii.words(Options::default().trim(text))
}

/// A TER scorer. Keep one for many segments, since it reuses its buffers.
#[derive(Debug, Default)]
pub struct Ter {
    /// They may be changed between segments.
    pub options: Options,
    vocabulary: Vocabulary,
    /// The hypothesis and the reference.
    symbols: [Vec<Symbol>; 2],
    search: Search,
    distance: Distance,
    unmatched: Vec<usize>,
}

impl Ter {
    /// A scorer with tercom's default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Finds the shifts and edits that turn `hypothesis` into `reference`.
    ///
    /// Unless the options say otherwise, words are compared after full Unicode lower-casing.
    /// [`words`] splits a text as tercom does.
    ///
    /// # Errors
    /// If either side has over [`MAX_WORDS`] words, or has too many possible shifts to try.
    pub fn align(&mut self, hypothesis: &[&str], reference: &[&str]) -> Result<Alignment, TooLong> {
        if hypothesis == reference {
            let matches = std::iter::repeat_n(
                Operation::Match,
                within_limit(hypothesis.len(), reference.len())?,
            );
            return Ok(Alignment::new(Vec::new(), matches));
        }
        self.vocabulary
            .reset(2 * reference.len(), self.options.case());
        self.vocabulary
            .learn(reference.iter().copied(), &mut self.symbols[1]);
        self.vocabulary
            .look_up(hypothesis.iter().copied(), &mut self.symbols[0]);
        self.search()?;
        Ok(self.search.alignment())
    }

    /// Aligns two lines of text, tokenised as the options say.
    ///
    /// # Errors
    /// As for [`Self::align`].
    pub fn align_lines(&mut self, hypothesis: &str, reference: &str) -> Result<Alignment, TooLong> {
        let options = self.options;
        let (hypothesis, reference) =
            (options.hypothesis(hypothesis), options.reference(reference));
        self.align(&hypothesis.words(), &reference.words())
    }

    /// The number of edits and of reference words in [`Self::align_lines`], found faster.
    ///
    /// # Errors
    /// As for [`Self::align`].
    pub fn count(&mut self, hypothesis: &str, reference: &str) -> Result<(usize, usize), TooLong> {
        let options = self.options;
        let (hypothesis, reference) =
            (options.hypothesis(hypothesis), options.reference(reference));
        let (Some(hypothesis), Some(reference)) = (hypothesis.plain(), reference.plain()) else {
            let counts = self
                .align(&hypothesis.words(), &reference.words())?
                .counts();
            return Ok((counts.edits(), counts.reference_words));
        };
        if hypothesis.len().max(reference.len()) <= MAX_WORDS
            && let Some(edits) = self.edits_without_search(hypothesis, reference)
        {
            return Ok((edits, options.spaces().count(reference)));
        }
        self.number([hypothesis, reference]);
        Ok((self.search()?, self.symbols[1].len()))
    }

    /// The edit distance, where no shifts could lower the total and no pruning could raise it.
    ///
    /// A shift costs one edit, so it only helps if reordering could save two. That can be told
    /// from the words between the two lines' common start and their common end.
    fn edits_without_search(&mut self, hypothesis: &str, reference: &str) -> Option<usize> {
        let lines = differing_words(hypothesis, reference);
        match lines[0].len().max(lines[1].len()) {
            0 => return Some(0),
            1..=LIGHT_EDIT_BYTES => self.number(lines),
            _ => return None,
        }
        let [hypothesis, reference] = &self.symbols;
        let distance = self.distance.between(hypothesis, reference);
        let floor = distance_in_any_order(hypothesis, reference, &mut self.unmatched);
        (distance <= beam::BEAM_WIDTH && distance <= floor + 1).then_some(distance)
    }

    fn number(&mut self, lines: [&str; 2]) {
        self.vocabulary.number_lines(
            lines,
            self.options.spaces(),
            self.options.case(),
            &mut self.symbols,
        );
    }

    fn search(&mut self) -> Result<usize, TooLong> {
        let [hypothesis, reference] = &self.symbols;
        let words = within_limit(hypothesis.len(), reference.len())?;
        self.search
            .run(hypothesis, reference, self.options.tool(), MAX_WORK)
            .ok_or(TooLong::Search { words })
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::testing::{related_pair, seeded, spelt};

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

    #[test]
    fn control_characters_are_trimmed_only_from_the_ends() {
        assert_eq!(words("\u{1}a\u{1F} b\u{1F}"), ["a\u{1F}", "b"]);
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
        fn counting_equals_aligning((hypothesis, reference) in related_pair(60), sacrebleu: bool) {
            let mut ter = Ter::new();
            ter.options.compat = sacrebleu.then_some(Tool::Sacrebleu);
            let (hypothesis, reference) = (spelt(&hypothesis), spelt(&reference));
            let counts = ter.align_lines(&hypothesis, &reference).unwrap().counts();
            let expected = (counts.edits(), counts.reference_words);
            prop_assert_eq!(ter.count(&hypothesis, &reference), Ok(expected));
        }

        /// Whether a sigma is final depends on its neighbours, but never on those across a space.
        #[test]
        fn lower_casing_each_word_equals_lower_casing_the_line(
            text in "[ \t-\r\u{1}ΣΑσİa.'\u{AD}\u{301}]{0,30}",
        ) {
            let each: Vec<_> = words(&text).iter().map(|word| word.to_lowercase()).collect();
            let line = text.to_lowercase();
            prop_assert_eq!(each, words(&line));
        }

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
