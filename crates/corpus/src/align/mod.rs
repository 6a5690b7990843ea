//! Sentence alignment: which sentences of a translation go with which of its source.
//!
//! Every possible bead gets a score, the log of how much likelier its sentences are as a
//! translation than by chance. The probability of each bead then follows from all the paths through
//! it, and the likely beads teach the next round the lengths, habits and words of this translation.
//!
//! The constants were set on the development parts of Text+Berg and MAC.

mod corridor;
mod habits;
mod lattice;
mod lengths;
mod lexicon;
mod meaning;
mod pieces;
mod side;
mod spans;
mod support;

use std::ops::Range;

pub use meaning::{Encoding, Vectors};

use corridor::{Corridor, Node};
use habits::Habits;
use lattice::{Lattice, SHAPES};
use lengths::Lengths;
use lexicon::Lexicon;
use meaning::Meaning;
use side::Side;

/// A bead of this probability is learned from.
const LIKELY: f32 = 0.4;

/// How far the first corridor reaches where anchors are few, and how far at a second try.
const REACH: [usize; 2] = [48, 200];

/// So many doubtful pairs in a row call for a second try.
const STRETCH: usize = 25;

/// Rounds go on beyond the first number only while the path presses against its corridor.
const ROUNDS: Range<usize> = 3..9;

/// Texts with up to this many sentences are aligned in a few seconds, whatever they hold.
const LONG: usize = 1000;

/// How many stretches of a long text are tried, and how many sentences each has.
const PROBES: (usize, usize) = (5, 150);

/// The log likelihood ratio a sentence that shows a stretch to be translated. On the development sets the
/// best stretch of a translation has over 5, and that of an unrelated text under 1.7.
const LEAST_SUPPORT: f32 = 2.0;

/// A sentence of a document.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sentence<'a> {
    /// Its text.
    pub text: &'a str,
    /// The block whose last sentence it is, if it is one and blocks are known.
    pub ends: Option<BlockKind>,
}

impl Sentence<'_> {
    /// The text of some sentences in a row.
    pub fn joined(sentences: &[Self]) -> String {
        crate::join(sentences.iter().map(|sentence| sentence.text))
    }
}

/// What a block of text is. Translations keep that.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it")]
pub enum BlockKind {
    Paragraph,
    Title,
    Heading,
    ListItem,
    Cell,
    Code,
}

/// Sentences that translate each other. One side is empty for a sentence with no counterpart.
#[derive(Debug, Clone, PartialEq)]
pub struct Bead {
    /// The source sentences, counted from 0.
    pub source: Range<usize>,
    /// The target sentences.
    pub target: Range<usize>,
    /// The probability, under the model, that the bead is exactly right.
    pub confidence: f32,
}

impl Bead {
    /// Whether both sides have a sentence.
    pub fn is_pair(&self) -> bool {
        !self.source.is_empty() && !self.target.is_empty()
    }
}

/// Aligns two documents. Each sentence is in exactly one bead, and beads keep the documents' order.
///
/// `vectors` holds what a multilingual encoder made of each sentence of each side.
pub fn align(
    source: &[Sentence],
    target: &[Sentence],
    vectors: Option<[&Vectors; 2]>,
) -> Vec<Bead> {
    let sides = Side::pair(source, target);
    let anchors = corridor::anchors(&sides);
    let meaning = vectors.map(|it| Meaning::new(it, &sides));
    let mut search = Search::new(&sides, &anchors, None).settled(meaning.as_ref());
    if search.is_lost() {
        // With few anchors, a passage that one side lacks hides the true ratio and the true path.
        let fuller = usize::from(sides[1].total_length() > sides[0].total_length());
        for ratio in [0.8, 1.0, 1.25] {
            let mut other = Search::new(&sides, &anchors, Some(fuller));
            other.lengths.ratio = ratio;
            let other = other.settled(meaning.as_ref());
            if other.log_likelihood > search.log_likelihood {
                search = other;
            }
        }
    }
    // The word pieces cost the most, so they only decide within the last, narrow corridor.
    if let Some((meaning, vectors)) = meaning.zip(vectors) {
        let (similarity, pieces) = (
            meaning.within(&search.corridor),
            pieces::evidence(vectors, &search.corridor),
        );
        search.round(ROUNDS.end, |source, target| {
            similarity.score(source, target) + pieces.score(source, target)
        });
    }
    let pairs = search.beads.iter_mut().filter(|it| it.is_pair());
    for (bead, probability) in pairs.zip(support::is_translation(&search.support)) {
        bead.confidence *= probability;
    }
    search.beads
}

/// The log of how much likelier two texts are as translations than by chance, for each sentence.
pub fn fit(source: &[Sentence], target: &[Sentence]) -> f32 {
    let sides = Side::pair(source, target);
    let mut search = Search::new(&sides, &corridor::anchors(&sides), None);
    search.round(1, |_, _| 0.0);
    2.0 * search.log_likelihood as f32 / (source.len() + target.len()).max(1) as f32
}

/// Whether two long texts share hardly any rare word in order, and no stretch that is tried has a translation
/// near its place in the other text. Aligning such texts takes 50 times as long as aligning a translation.
pub fn are_unrelated(source: &[Sentence], target: &[Sentence]) -> bool {
    let (count, length) = PROBES;
    let shorter = source.len().min(target.len());
    if shorter <= LONG || corridor::anchors(&Side::pair(source, target)).len() > shorter / 50 {
        return false;
    }
    let has_translation = |probe: usize| {
        let stretch = |text: &[Sentence], length: usize| {
            let start = (text.len() - length) * probe / (count - 1);
            start..start + length
        };
        let sides = Side::pair(
            &source[stretch(source, length)],
            &target[stretch(target, length + 2 * REACH[1])],
        );
        let mut search = Search::new(&sides, &corridor::anchors(&sides), Some(1));
        search.lengths.ratio = 1.0;
        for round in 1..=ROUNDS.start {
            search.round(round, |_, _| 0.0);
        }
        search.support.iter().sum::<f32>() > LEAST_SUPPORT * length as f32
    };
    !(0..count).any(has_translation)
}

/// What one round hands to the next.
struct Search<'a> {
    sides: &'a [Side; 2],
    corridor: Corridor,
    lengths: Lengths<'a>,
    /// The side that is taken to have passages which the other lacks.
    fuller: Option<usize>,
    beads: Vec<Bead>,
    /// For each bead with two sides, the log likelihood ratio of its text alone.
    support: Vec<f32>,
    log_likelihood: f64,
}

impl<'a> Search<'a> {
    fn new(sides: &'a [Side; 2], anchors: &[Node], fuller: Option<usize>) -> Self {
        Self {
            sides,
            corridor: Corridor::along(anchors, sides, REACH[usize::from(fuller.is_some())]),
            lengths: Lengths::guess(sides, anchors),
            fuller,
            beads: Vec::new(),
            support: Vec::new(),
            log_likelihood: 0.0,
        }
    }

    fn settled(mut self, meaning: Option<&Meaning>) -> Self {
        for round in 1..=ROUNDS.end {
            let similarity = meaning.map(|it| it.within(&self.corridor));
            let score = |source: &_, target: &_| {
                similarity
                    .as_ref()
                    .map_or(0.0, |it| it.score(source, target))
            };
            let has_room = self.round(round, score);
            // Where chance explains the texts better, more room would only find more of nothing.
            if round >= ROUNDS.start && (has_room || self.log_likelihood < 0.0) {
                break;
            }
        }
        self
    }

    /// Whether some long stretch of pairs is doubtful throughout.
    fn is_lost(&self) -> bool {
        let pairs = self.beads.iter().filter(|it| it.is_pair());
        let confidences: Vec<_> = pairs.map(|it| it.confidence).collect();
        confidences
            .windows(STRETCH)
            .any(|it| it.iter().sum::<f32>() < 0.6 * STRETCH as f32)
    }

    /// Learns from the beads so far, and finds new ones. `more` adds to the score of a bead.
    ///
    /// Says whether the best path kept clear of the corridor's walls.
    fn round(&mut self, round: usize, more: impl Fn(&Range<usize>, &Range<usize>) -> f32) -> bool {
        postedit_work::checkpoint();
        let is_likely = |it: &&Bead| it.is_pair() && it.confidence > LIKELY;
        let lessons: Vec<_> = self.beads.iter().filter(is_likely).cloned().collect();
        self.lengths.learn(&lessons);
        let habits = Habits::learn(self.sides, &self.beads, self.fuller);
        let words = Lexicon::learn(self.sides, &lessons).evidence(&self.corridor);
        let lattice = Lattice::solve(&self.corridor, &habits, |shape, source, target| {
            habits.score(shape, &source, &target)
                + self.lengths.score(&source, &target)
                + words.score(&source, &target)
                + more(&source, &target)
        });
        self.beads = lattice.best_beads();
        let support = |Bead { source, target, .. }: &Bead| {
            self.lengths.score(source, target) + words.score(source, target) + more(source, target)
        };
        self.support = self
            .beads
            .iter()
            .filter(|it| it.is_pair())
            .map(support)
            .collect();
        let cramped = self.corridor.cramped_places(&self.beads);
        self.log_likelihood = lattice.log_likelihood;
        self.corridor = Corridor::around(lattice.likely_nodes(), &self.beads, &cramped, round);
        cramped.is_empty()
    }
}
