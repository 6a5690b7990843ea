//! The greedy search: make the shift that helps most, and repeat until none helps.

use super::candidates::Candidates;
use super::distance::AlignedPair;
use super::{Alignment, Move, Tool};
use crate::shifting::{Swap, distance_in_any_order};
use crate::vocabulary::Symbol;

/// sacreBLEU gives up in the round in which it has tried this many shifts for one segment.
const SACREBLEU_CANDIDATES: usize = 1_000;

/// The search for one segment's shifts, with buffers that outlive it.
#[derive(Debug, Default)]
pub(super) struct Search {
    pair: AlignedPair,
    candidates: Candidates,
    tool: Tool,
    candidates_tried: usize,
    listed: Vec<Move>,
    moves: Vec<Move>,
    /// No order of the hypothesis words has a lower distance than this.
    floor: usize,
    max_work: u64,
    unmatched: Vec<usize>,
}

/// A shift, and the distance that remains after it.
#[derive(Clone, Copy)]
struct Choice {
    shift: Move,
    swap: Swap,
    distance: usize,
}

impl Search {
    /// The number of edits, or `None` if finding them takes over `max_work`; see
    /// [`AlignedPair::work`].
    pub fn run(
        &mut self,
        hypothesis: &[Symbol],
        reference: &[Symbol],
        tool: Tool,
        max_work: u64,
    ) -> Option<usize> {
        (self.tool, self.max_work, self.candidates_tried) = (tool, max_work, 0);
        self.pair.reset(hypothesis, reference, tool);
        self.floor = distance_in_any_order(hypothesis, reference, &mut self.unmatched);
        self.moves.clear();
        while self.pair.distance() > self.floor
            && let Some(shift) = self.make_best_shift()
        {
            self.moves.push(shift);
        }
        (self.pair.work() <= max_work).then(|| self.moves.len() + self.pair.distance())
    }

    /// What the last run found.
    pub fn alignment(&self) -> Alignment {
        Alignment::new(self.moves.clone(), self.pair.operations().iter().copied())
    }

    fn make_best_shift(&mut self) -> Option<Move> {
        self.candidates.gather(&self.pair, self.tool);
        if self.tool == Tool::Sacrebleu {
            self.candidates_tried += self.candidates.count();
            if self.candidates_tried >= SACREBLEU_CANDIDATES {
                return None;
            }
        }
        if !self.pair.beam_matters() {
            // The beam can only make a shift look worse. So the winner by plain distance is also
            // the tool's, provided that the beam does not make this very shift look worse.
            let choice = self.choose(AlignedPair::plain_distance_after)?;
            self.pair.apply(choice.swap);
            if self.pair.distance() == choice.distance {
                return Some(choice.shift);
            }
            self.pair.apply(choice.swap.inverse());
        }
        let choice = self.choose(AlignedPair::distance_after)?;
        self.pair.apply(choice.swap);
        Some(choice.shift)
    }

    /// The first of the candidates that lower the distance most, trying longer blocks first.
    ///
    /// A shift that saves one edit is taken, although it costs one itself.
    fn choose(
        &mut self,
        distance_below: impl Fn(&mut AlignedPair, Swap, usize) -> Option<usize>,
    ) -> Option<Choice> {
        let unshifted = self.pair.distance();
        let mut bound = unshifted;
        let mut best = None;
        for words in (1..=self.candidates.longest()).rev() {
            let good_enough = match self.tool {
                // It stops once the gain in hand, less the shift's cost, is twice the block length.
                Tool::Tercom => unshifted.saturating_sub(2 * words + 1),
                Tool::Sacrebleu => 0,
            };
            let unbeatable = self.floor.max(self.pair.floor_after_shifting(words));
            self.candidates
                .list_moves(words, self.tool, &mut self.listed);
            for &shift in &self.listed {
                if bound <= good_enough.max(unbeatable) {
                    return best;
                }
                if self.pair.work() > self.max_work {
                    return None;
                }
                let swap = shift.swap(self.pair.hypothesis().len());
                if let Some(distance) = distance_below(&mut self.pair, swap, bound) {
                    bound = distance;
                    best = Some(Choice {
                        shift,
                        swap,
                        distance,
                    });
                }
            }
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::ter::specification;
    use crate::testing::{related_pair, seeded};

    fn check(search: &mut Search, hypothesis: &[Symbol], reference: &[Symbol]) {
        search
            .run(hypothesis, reference, Tool::Tercom, u64::MAX)
            .unwrap();
        let Alignment { moves, steps } = search.alignment();
        let operations = steps.iter().map(|step| step.operation).collect();
        assert_eq!(
            (moves, operations),
            specification::align(hypothesis, reference)
        );
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn a_reused_search_follows_the_specification(pairs in vec(related_pair(40), 3)) {
            let mut search = Search::default();
            for (hypothesis, reference) in pairs {
                check(&mut search, &hypothesis, &reference);
            }
        }
    }

    proptest! {
        #![proptest_config(seeded(40))]

        #[test]
        fn the_search_follows_the_specification_on_paragraphs(pairs in vec(related_pair(160), 2)) {
            let mut search = Search::default();
            for (hypothesis, reference) in pairs {
                check(&mut search, &hypothesis, &reference);
            }
        }
    }

    #[test]
    fn the_search_gives_up_when_its_work_is_spent_and_can_be_used_again() {
        let hypothesis: Vec<Symbol> = (0..200).map(|index| 1 + index % 2).collect();
        let reference: Vec<Symbol> = (0..200).map(|index| 1 + index / 2 % 2).collect();
        let mut search = Search::default();
        assert_eq!(
            search.run(&hypothesis, &reference, Tool::Tercom, 100_000),
            None
        );
        assert!(search.pair.work() < 200_000);
        check(&mut search, &[2, 1, 3], &[1, 2, 3]);
    }
}
