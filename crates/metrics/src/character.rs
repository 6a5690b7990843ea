//! CharacTER (Wang, Peter, Rosendahl and Ney 2016): words are shifted, characters are edited, and
//! the cost is divided by the hypothesis's length. Results equal those of the `cer` package.

use crate::Words;
use crate::edit_distance::in_characters;
use crate::scorer::Buffers;
use crate::shifting::{
    MAX_WORK, Pair, Swap, TooLong, common_run, distance_in_any_order, within_limit,
};
use crate::split::Spaces;
use crate::vocabulary::Case;

/// How long it takes to list a candidate, apart from finding its length.
const WORK_PER_CANDIDATE: u64 = 10;

/// A scorer, with buffers that outlive a segment.
#[derive(Debug, Default)]
pub(crate) struct CharacTer {
    pair: Pair,
    swaps: Vec<Swap>,
    unmatched: Vec<usize>,
    joined: [String; 2],
}

impl CharacTer {
    /// The score from 0 to 1. An empty reference has none.
    pub fn score(
        &mut self,
        hypothesis: &str,
        reference: &str,
        words: Words,
        buffers: &mut Buffers,
    ) -> Result<Option<f64>, TooLong> {
        let (hypothesis, reference) = (words.space_out(hypothesis), words.space_out(reference));
        if hypothesis == reference {
            return Ok(Spaces::Unicode.split(&reference).next().map(|_| 0.0));
        }
        let lines = [&*hypothesis, &*reference];
        let [original, reference] = lines.map(|it| Spaces::Unicode.words(it));
        let length = within_limit(original.len(), reference.len())?;
        if reference.is_empty() || original.is_empty() {
            return Ok((!reference.is_empty()).then_some(1.0));
        }
        buffers
            .vocabulary
            .number_lines(lines, Spaces::Unicode, Case::Kept, &mut buffers.pair);
        self.pair.reset(&buffers.pair[0], &buffers.pair[1]);
        let shifted = self
            .shift(original.clone())
            .ok_or(TooLong::Search { words: length })?;

        // Spaces that only the cutting into words put there are no part of the text.
        let separator = (words == Words::Spaces).then_some(' ');
        for (text, words) in self.joined.iter_mut().zip([&shifted, &reference]) {
            text.clear();
            text.push_str(words[0]);
            for word in &words[1..] {
                text.extend(separator);
                text.push_str(word);
            }
        }
        let [hypothesis, reference] = &self.joined;
        let cost =
            in_characters(hypothesis, reference, buffers) as f64 + shift_cost(&original, &shifted);
        Ok(Some((cost / hypothesis.chars().count() as f64).min(1.0)))
    }

    /// The words after every shift that helps, or `None` if finding those is too much work.
    fn shift<'a>(&mut self, mut words: Vec<&'a str>) -> Option<Vec<&'a str>> {
        let floor = distance_in_any_order(
            &self.pair.hypothesis,
            &self.pair.reference,
            &mut self.unmatched,
        );
        let length = self.pair.reference.len() as f64;
        let mut rate = self.pair.distance as f64 / length;
        loop {
            // `cer` keeps its rate by subtracting gains. Where rounding has left that too high, a
            // shift that gains nothing seems to help, and is made.
            let is_too_high = rate > self.pair.distance as f64 / length;
            let bound = self.pair.distance + usize::from(is_too_high);
            let best = (bound > floor)
                .then(|| self.best_swap(&words, bound))
                .flatten();
            if self.pair.work > MAX_WORK {
                return None;
            }
            let Some(swap) = best else {
                return Some(words);
            };
            swap.apply(&mut words);
            self.pair.apply(swap);
            let gain = rate - self.pair.distance as f64 / length;
            rate -= gain;
        }
    }

    /// The swap that leaves the lowest distance below `bound`; on a tie, the one whose words sort last.
    fn best_swap(&mut self, words: &[&str], mut bound: usize) -> Option<Swap> {
        self.list_swaps();
        let after = |swap: Swap| {
            words[..swap.start]
                .iter()
                .chain(swap.runs(words).into_iter().flatten())
        };
        let mut best: Option<(usize, Swap)> = None;
        for &swap in &self.swaps {
            if self.pair.work > MAX_WORK {
                return None;
            }
            let Some(distance) = self.pair.distance_after(swap, bound) else {
                continue;
            };
            self.pair.work += WORK_PER_CANDIDATE * words.len() as u64;
            if best.is_none_or(|(least, other)| distance < least || after(swap).gt(after(other))) {
                best = Some((distance, swap));
                bound = distance + 1;
            }
        }
        best.map(|(_, swap)| swap)
    }

    /// Lists each run that the reference has at another position, moved to that position.
    fn list_swaps(&mut self) {
        let Pair {
            hypothesis,
            reference,
            prefixes,
            work,
            ..
        } = &mut self.pair;
        self.swaps.clear();
        for (from, &word) in hypothesis.iter().enumerate() {
            prefixes.for_each_position(word, 0..reference.len(), |to| {
                if to == from || *work > MAX_WORK {
                    return;
                }
                let run = common_run(&hypothesis[from..], &reference[to..]);
                *work += WORK_PER_CANDIDATE + run as u64;
                self.swaps.push(match to < from {
                    true => Swap {
                        start: to,
                        middle: from,
                        end: from + run,
                    },
                    false => Swap {
                        start: from,
                        middle: from + run,
                        end: hypothesis.len().min(to + run),
                    },
                });
            });
        }
    }
}

/// The mean word length of each run that now stands further on, summed.
fn shift_cost(original: &[&str], shifted: &[&str]) -> f64 {
    let (mut cost, mut position) = (0.0, 0);
    while let Some(word) = original.get(position) {
        // Most words never moved, and are then the very same slice.
        let is_in_place = std::ptr::eq(*word, shifted[position]);
        let found = (!is_in_place).then(|| shifted[position..].iter().position(|it| it == word));
        position += match found.flatten() {
            None | Some(0) => 1,
            Some(offset) => {
                let run = common_run(&original[position..], &shifted[position + offset..]);
                let characters = original[position..][..run]
                    .iter()
                    .map(|it| it.chars().count());
                cost += characters.sum::<usize>() as f64 / run as f64;
                run
            }
        };
    }
    cost
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(hypothesis: &str, reference: &str, words: Words) -> Option<f64> {
        CharacTer::default()
            .score(hypothesis, reference, words, &mut Buffers::default())
            .unwrap()
    }

    #[test]
    fn a_shift_costs_the_mean_length_of_its_words() {
        assert_eq!(
            score("today we leave", "we leave today", Words::Spaces),
            Some(5.0 / 14.0)
        );
    }

    #[test]
    fn an_empty_reference_has_no_score() {
        assert_eq!(score("word", " ", Words::Spaces), None);
        assert_eq!(score("", "", Words::Spaces), None);
        assert_eq!(score("", "word", Words::Spaces), Some(1.0));
    }

    #[test]
    fn cutting_chinese_into_words_adds_no_characters() {
        assert_eq!(score("我喜欢猫", "我喜欢狗", Words::Characters), Some(0.25));
    }
}
