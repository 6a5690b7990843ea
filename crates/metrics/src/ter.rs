//! Translation edit rate: how many words must be inserted, deleted, replaced or moved to turn a
//! hypothesis into a reference.
//!
//! TER is defined by Snover, Dorr, Schwartz, Micciulla and Makhoul (2006), *A study of translation
//! edit rate with targeted human annotation*. The true minimum is too hard to find, so the number
//! depends on the details of a greedy search. Every result here is that of their program, tercom,
//! with its default options.

mod alignment;
mod beam;
mod candidates;
mod distance;
mod moves;
mod search;
mod tokenise;

pub use alignment::{Alignment, Counts, Operation, Step};
pub use moves::Move;
pub use tokenise::words;

use crate::vocabulary::{Symbol, Vocabulary};
use search::Search;

/// The most words that a hypothesis or a reference may have.
pub const MAX_WORDS: usize = 2_000;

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
            .run(&self.hypothesis, &self.reference)
            .ok_or(TooLong::Search { words })
    }
}
