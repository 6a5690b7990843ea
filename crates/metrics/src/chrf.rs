//! chrF (Popović 2015), an F-score over character n-grams, and chrF++ (Popović 2017), which adds
//! word n-grams. The details are sacreBLEU's.

use crate::Words;
use crate::metric::{case, yes_or_no};
use crate::ngrams::total;
use crate::scorer::Buffers;
use crate::split::{Spaces, is_space};
use crate::tokenise::lowered_if;
use crate::vocabulary::Case;

/// Stands in for a precision or recall that is undefined, where that is asked for.
const EPSILON: f64 = 1e-16;

/// How chrF is worked out. The default is sacreBLEU's.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Options {
    /// The longest character n-grams.
    pub character_order: usize,
    /// The longest word n-grams: none for chrF, and 2 for chrF++.
    pub word_order: usize,
    /// How many times recall outweighs precision.
    pub beta: f64,
    /// Whether letter case is ignored.
    pub lowercase: bool,
    /// Whether whitespace is part of character n-grams.
    pub whitespace: bool,
    /// Whether to average an F-score for every order, as Popović's script does, in place of taking
    /// one over the orders that both sides have.
    pub epsilon_smoothing: bool,
    /// What the words are.
    pub words: Words,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            character_order: 6,
            word_order: 0,
            beta: 2.0,
            lowercase: false,
            whitespace: false,
            epsilon_smoothing: false,
            words: Words::Spaces,
        }
    }
}

impl Options {
    /// For each order: the hypothesis's n-grams, the reference's, and the matches.
    pub(crate) fn statistics(&self) -> usize {
        3 * (self.character_order + self.word_order)
    }

    /// Writes each hypothesis's statistics against the reference that suits it best.
    pub(crate) fn measure(
        &self,
        hypotheses: &[&str],
        references: &[&str],
        buffers: &mut Buffers,
        out: &mut [f64],
    ) {
        self.measure_against(references[0], hypotheses, buffers, out);
        for reference in &references[1..] {
            let mut others = vec![0.0; out.len()];
            self.measure_against(reference, hypotheses, buffers, &mut others);
            let width = self.statistics();
            for (best, other) in out.chunks_mut(width).zip(others.chunks(width)) {
                if self.score(other) > self.score(best) {
                    best.copy_from_slice(other);
                }
            }
        }
    }

    fn measure_against(
        &self,
        reference: &str,
        hypotheses: &[&str],
        buffers: &mut Buffers,
        out: &mut [f64],
    ) {
        let lines = std::iter::once(&reference).chain(hypotheses);
        let lines: Vec<_> = lines.map(|it| lowered_if(self.lowercase, it)).collect();
        buffers.texts.resize_with(lines.len(), Vec::new);
        for (index, (line, symbols)) in lines.iter().zip(&mut buffers.texts).enumerate() {
            let characters = line.chars().filter(|&it| self.whitespace || !is_space(it));
            match index {
                0 => buffers.alphabet.learn(characters, symbols),
                _ => buffers.alphabet.look_up(characters, symbols),
            }
        }
        self.count(0, self.character_order, buffers, out);
        if self.word_order == 0 {
            return;
        }
        for (index, (line, symbols)) in lines.iter().zip(&mut buffers.texts).enumerate() {
            let spaced = self.words.space_out(line);
            let words = words_and_marks(&spaced);
            if index == 0 {
                buffers.vocabulary.reset(2 * words.len(), Case::Kept);
                buffers.vocabulary.learn(words.into_iter(), symbols);
            } else {
                buffers.vocabulary.look_up(words.into_iter(), symbols);
            }
        }
        self.count(self.character_order, self.word_order, buffers, out);
    }

    /// Writes the statistics of `orders` orders, after those of `earlier` ones.
    fn count(&self, earlier: usize, orders: usize, buffers: &mut Buffers, out: &mut [f64]) {
        let Buffers { ngrams, texts, .. } = buffers;
        ngrams.count(texts, 1, orders, |index, order, matches| {
            let reference = total(&texts[0], order);
            let hypothesis = if reference > 0.0 {
                total(&texts[1 + index], order)
            } else {
                0.0
            };
            let start = index * self.statistics() + 3 * (earlier + order);
            out[start..start + 3].copy_from_slice(&[hypothesis, reference, matches as f64]);
        });
    }

    pub(crate) fn score(&self, statistics: &[f64]) -> f64 {
        let weight = self.beta * self.beta;
        let f_score = |precision: f64, recall: f64| {
            let denominator = weight * precision + recall;
            (denominator > 0.0).then(|| (1.0 + weight) * precision * recall / denominator)
        };
        let (orders, _) = statistics.as_chunks::<3>();
        if self.epsilon_smoothing {
            let share = |matches: f64, total: f64| {
                if total > 0.0 {
                    matches / total
                } else {
                    EPSILON
                }
            };
            let each = orders.iter().map(|&[hypothesis, reference, matches]| {
                f_score(share(matches, hypothesis), share(matches, reference)).unwrap_or(EPSILON)
            });
            return 100.0 * each.sum::<f64>() / orders.len() as f64;
        }
        let (mut precision, mut recall, mut shared) = (0.0, 0.0, 0.0_f64);
        for [hypothesis, reference, matches] in
            orders.iter().filter(|it| it[0] > 0.0 && it[1] > 0.0)
        {
            precision += matches / hypothesis;
            recall += matches / reference;
            shared += 1.0;
        }
        100.0 * f_score(precision / shared.max(1.0), recall / shared.max(1.0)).unwrap_or(0.0)
    }

    pub(crate) fn signature(&self) -> String {
        let words = match self.word_order {
            0 => String::new(),
            _ => format!("|words:{}", self.words.name()),
        };
        format!(
            "case:{}|eff:{}|nc:{}|nw:{}|space:{}|beta:{}{words}",
            case(self.lowercase),
            yes_or_no(!self.epsilon_smoothing),
            self.character_order,
            self.word_order,
            yes_or_no(self.whitespace),
            self.beta,
        )
    }
}

/// The words, each with one ASCII punctuation mark split off: the last, or else the first.
fn words_and_marks(text: &str) -> Vec<&str> {
    let mut words = Vec::with_capacity(text.len() / 3 + 1);
    for word in Spaces::Unicode.split(text) {
        let cut = match word.as_bytes() {
            [_, .., last] if last.is_ascii_punctuation() => word.len() - 1,
            [first, _, ..] if first.is_ascii_punctuation() => 1,
            _ => {
                words.push(word);
                continue;
            }
        };
        words.extend([&word[..cut], &word[cut..]]);
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_mark_is_split_off_a_word() {
        assert_eq!(
            words_and_marks("(hi) (é ! 好。"),
            ["(hi", ")", "(", "é", "!", "好。"]
        );
    }

    /// Of `abc`, `ab` has all its own 1-grams and 2-grams, and 2/3 and 1/2 of the reference's.
    #[test]
    fn orders_that_a_side_lacks_are_left_out() {
        let (options, mut statistics) = (Options::default(), [0.0; 18]);
        options.measure(
            &["a b"],
            &["xyz", "abc"],
            &mut Buffers::default(),
            &mut statistics,
        );
        let recall = (2.0 / 3.0 + 0.5) / 2.0;
        assert!((options.score(&statistics) - 500.0 * recall / (4.0 + recall)).abs() < 1e-12);
    }
}
