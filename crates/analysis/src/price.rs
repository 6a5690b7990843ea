//! What a saving means in money.

use postedit_core::Share;
use serde::Serialize;

use crate::Range;

/// The offer, and assumptions that are the user's to make and no finding of ours.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Terms {
    /// The discount offered for post-editing.
    pub offer: Option<Share>,
    /// The share of a from-scratch job's time that was not timed and that MT does not shorten.
    pub overhead: Option<Share>,
    /// The share of the gain that should go to the buyer.
    pub buyer_share: Option<Share>,
}

/// What the offer does to a translator's hourly earnings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum OfferVerdict {
    /// They rise over the whole interval.
    EarnsMore,
    /// They fall over the whole interval.
    EarnsLess,
    /// The interval holds both.
    Undecided,
}

impl Terms {
    /// The discount at which hourly earnings stay as they are: the share of all time saved.
    pub(crate) fn break_even(&self, time_saved: Range) -> Range {
        let timed_share = 1.0 - self.overhead.map_or(0.0, Share::fraction);
        time_saved.map(|saved| saved * timed_share)
    }

    /// The discount that gives the buyer their share of the gain.
    pub(crate) fn shared_discount(&self, time_saved: Range) -> Option<Range> {
        let share = self.buyer_share?.fraction();
        Some(self.break_even(time_saved).map(|gain| gain * share))
    }

    /// Pay per word times words per hour, against the same from scratch.
    pub(crate) fn earnings_change(&self, time_saved: Range) -> Option<Range> {
        let pay = 1.0 - self.offer?.fraction();
        Some(
            self.break_even(time_saved)
                .map(|saved| pay / (1.0 - saved) - 1.0),
        )
    }
}

impl OfferVerdict {
    pub(crate) fn of(earnings_change: Range) -> Self {
        match earnings_change.sign() {
            Some(true) => Self::EarnsMore,
            Some(false) => Self::EarnsLess,
            None => Self::Undecided,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIFTH_SAVED: Range = Range {
        estimate: 0.2,
        low: Some(0.0),
        high: Some(0.35),
    };

    fn rounded(range: Range) -> Range {
        range.map(|it| (it * 1e4).round() / 1e4)
    }

    #[test]
    fn a_discount_above_the_saving_lowers_earnings() {
        let terms = Terms {
            offer: "35%".parse().ok(),
            ..Terms::default()
        };
        let change = rounded(terms.earnings_change(FIFTH_SAVED).unwrap());
        assert_eq!(
            (change.estimate, change.low, change.high),
            (-0.1875, Some(-0.35), Some(0.0))
        );
    }

    #[test]
    fn overhead_and_the_split_lower_the_discount() {
        let terms = Terms {
            offer: None,
            overhead: "10%".parse().ok(),
            buyer_share: "50%".parse().ok(),
        };
        assert_eq!(rounded(terms.break_even(FIFTH_SAVED)).estimate, 0.18);
        assert_eq!(
            rounded(terms.shared_discount(FIFTH_SAVED).unwrap()).estimate,
            0.09
        );
    }
}
