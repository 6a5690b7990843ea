//! Pairs in which one side is nonsense, and the raters who cannot tell.

use postedit_core::{group_by, words};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::{Choice, Task, Vote};

/// What the nonsense is called in a table of votes.
pub const CONTROL: &str = "_nonsense";

/// Fewer words than this might still make sense in another order.
const ENOUGH_WORDS: usize = 7;

/// A text's words in another order, or the letters of a short one. It is always the same.
pub fn nonsense(text: &str) -> String {
    let mut rng = ChaCha8Rng::seed_from_u64(text.len() as u64);
    let spaced: Vec<_> = text.split_whitespace().collect();
    let (mut pieces, glue) = match words::split(text) {
        _ if spaced.len() >= ENOUGH_WORDS => (spaced, " "),
        unspaced if unspaced.len() >= ENOUGH_WORDS => (unspaced, ""),
        _ => (text.split_inclusive(|_| true).collect(), ""),
    };
    // Of a few shuffles, the one that leaves the fewest neighbours together.
    let shuffles = (0..8).map(|_| {
        pieces.shuffle(&mut rng);
        let kept = pieces.windows(2).filter(|it| text.contains(&it.join(glue)));
        (kept.count(), pieces.join(glue).trim().to_owned())
    });
    let worst = shuffles.min().map(|it| it.1).filter(|it| it != text);
    worst.unwrap_or_else(|| format!("{text} qzx {text}"))
}

impl Task {
    /// Whether this is a control, and the choice fails it.
    pub fn is_failed_by(self, choice: Option<Choice>) -> bool {
        match self {
            Self::Control {
                nonsense_first: true,
                ..
            } => choice != Some(Choice::Second),
            Self::Control { .. } => choice != Some(Choice::First),
            _ => false,
        }
    }
}

impl Vote {
    /// The side that is nonsense, in a control.
    pub fn nonsense(&self) -> Option<usize> {
        self.pair.iter().position(|it| it.system == CONTROL)
    }
}

/// The raters who failed at least `limit` controls.
pub(crate) fn careless(votes: &[Vote], limit: usize) -> Vec<String> {
    let failures = votes.iter().filter_map(|vote| {
        let failed = vote.wins[vote.nonsense()?] + vote.ties;
        Some((vote.rater.as_ref()?, failed as usize))
    });
    let by_rater = group_by(failures, |it| it.0).into_iter();
    let over = by_rater.filter(|(_, all)| all.iter().map(|it| it.1).sum::<usize>() >= limit);
    over.map(|(rater, _)| rater.clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nonsense_is_never_the_text() {
        let chinese = "这面旗帜在十九世纪很少出现在公共场合。";
        for text in [
            "OK",
            "a",
            "aaa",
            "🙂",
            chinese,
            "one two three four five six seven",
        ] {
            assert_ne!(nonsense(text), text);
        }
        assert!(!nonsense(chinese).contains(' '));
    }
}
