//! What someone else's grid of discounts does to hourly earnings.

use serde::Serialize;

use super::pieces::Work;
use super::{Origin, Production, discounts};
use crate::{Caveat, Langs, Range, Terms, Withheld};

/// The share of the full rate that is paid for each kind of word. What it does not name pays in full,
/// except that MT then pays what is offered for it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Grid(pub Vec<GridLine>);

/// One line of a grid.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GridLine {
    /// The kind of word.
    pub origin: Origin,
    /// The least and the most percentage of a match, or of a post-edit's likeness to its MT.
    pub band: Option<(f64, f64)>,
    /// The share of the full rate.
    pub pay: f64,
}

/// What a grid pays for all the work, and for each language.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct GridReport {
    /// For the languages that have a baseline, or for all if none has.
    #[serde(flatten)]
    pub overall: GridPay,
    /// Why the comparison of MT with work from scratch is in doubt, if it is.
    pub withheld: Option<Withheld>,
    /// For each language.
    pub languages: Vec<GridPay>,
}

/// What a grid pays for some timed work.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct GridPay {
    /// The languages, or none for all together.
    #[serde(flatten)]
    pub langs: Langs,
    /// The words.
    pub source_words: f64,
    /// What the grid pays for them, as a share of the full rate.
    pub share_paid: f64,
    /// What they cost by the rate card, if there is a baseline.
    pub share_of_rate: Option<Range>,
    /// The change in hourly earnings against translating everything from scratch at the full rate.
    pub earnings_change: Option<Range>,
    /// The pay for an hour under the grid, given a rate.
    pub hourly_earnings: Option<f64>,
}

/// The sums from which a [`GridPay`] follows. The lines of a card share their baseline, so their ends are added up too.
#[derive(Clone, Copy, Default)]
struct Totals {
    words: f64,
    paid_words: f64,
    seconds: f64,
    /// The words by the card's estimates, lower ends and upper ends, and the words that have no range.
    by_card: Option<[f64; 4]>,
}

impl Grid {
    /// The line that a word falls on. One with a band goes before one without.
    pub(crate) fn line_of(&self, origin: Origin, percent: Option<f64>) -> Option<usize> {
        let lines = || {
            self.0
                .iter()
                .enumerate()
                .filter(move |(_, line)| line.origin == origin)
        };
        let holding = |percent: f64| {
            lines().find(|(_, line)| {
                line.band
                    .is_some_and(|(least, most)| (least..=most).contains(&percent.floor()))
            })
        };
        // A match in context is an exact one too.
        let banded =
            percent.and_then(|percent| holding(percent).or_else(|| holding(percent.min(100.0))));
        Some(
            banded
                .or_else(|| lines().find(|(_, line)| line.band.is_none()))?
                .0,
        )
    }

    pub(super) fn apply(
        &self,
        languages: &[Work],
        production: &Production,
        terms: &Terms,
    ) -> (GridReport, Vec<Caveat>) {
        let each = Vec::from_iter(
            languages
                .iter()
                .map(|work| self.totals(work, production, terms)),
        );
        let has_a_card = each.iter().any(|totals| totals.by_card.is_some());
        let overall = each
            .iter()
            .filter(|totals| totals.by_card.is_some() == has_a_card)
            .fold(Totals::default(), Totals::plus);
        let report = GridReport {
            overall: overall.pay(Langs::default(), terms),
            withheld: None,
            languages: languages
                .iter()
                .zip(&each)
                .map(|(work, totals)| totals.pay(work.langs.clone(), terms))
                .collect(),
        };
        let has_bands = |origin| {
            self.0
                .iter()
                .any(|line| line.origin == origin && line.band.is_some())
        };
        let pieces = languages.iter().flat_map(|work| &work.pieces);
        let unplaced = pieces.filter(|piece| {
            piece.percent.is_none()
                && has_bands(piece.origin)
                && self.line_of(piece.origin, None).is_none()
        });
        let unplaced: f64 = unplaced.map(|piece| piece.words).sum();
        let text = format!(
            "The grid pays by band, but for {unplaced:.0} words the files give no match percentage, or no MT to compare with. \
             They count as paid in full, so the grid may pay less than is shown."
        );
        (
            report,
            Caveat::those_that_hold([(Caveat::GRID_BANDS, unplaced > 0.0, text)]),
        )
    }

    fn totals(&self, work: &Work, production: &Production, terms: &Terms) -> Totals {
        let mut totals = Totals::default();
        let names_mt = self.0.iter().any(|line| line.origin == Origin::Mt);
        let offer = terms.offer.filter(|_| !names_mt);
        for piece in &work.pieces {
            let unnamed = offer.filter(|_| piece.origin == Origin::Mt);
            totals.words += piece.words;
            totals.seconds += piece.seconds;
            totals.paid_words += piece.words
                * self.line_of(piece.origin, piece.percent).map_or(
                    1.0 - unnamed.map_or(0.0, |offer| offer.fraction()),
                    |line| self.0[line].pay,
                );
        }
        for line in production
            .rate_card
            .iter()
            .filter(|line| line.langs == work.langs && !line.is_part_of_another())
        {
            // A grid is for the work to come, so MT costs what it has since its last fall.
            let fall = (line.condition.as_ref()).map_or(0.0, |engine| {
                discounts::fall(production, &work.langs, engine).max(0.0)
            });
            let share = line
                .share_of_rate
                .map(|share| share + fall * terms.timed_share());
            let time = 1.0 - (1.0 - line.share_of_rate.estimate) / terms.timed_share();
            if fall > 0.0 {
                totals.seconds += line.source_words * line.seconds_per_word * fall / time;
            }
            let (low, high) = share.ends().unwrap_or((share.estimate, share.estimate));
            let lacks_range = f64::from(share.ends().is_none() && share.estimate > 0.0);
            let sums = totals.by_card.get_or_insert_default();
            sums.iter_mut()
                .zip([share.estimate, low, high, lacks_range])
                .for_each(|(sum, share)| *sum += share * line.source_words);
        }
        totals
    }
}

impl Totals {
    /// Lines too small for a range may have this share of the words before the total has none either.
    const MOST_WITHOUT_RANGE: f64 = 0.05;

    fn plus(self, other: &Self) -> Self {
        let own = self.by_card.unwrap_or_default();
        Self {
            words: self.words + other.words,
            paid_words: self.paid_words + other.paid_words,
            seconds: self.seconds + other.seconds,
            by_card: other
                .by_card
                .map(|theirs| std::array::from_fn(|index| own[index] + theirs[index])),
        }
    }

    fn pay(&self, langs: Langs, terms: &Terms) -> GridPay {
        let share_paid = self.paid_words / self.words;
        let share_of_rate = self.by_card.map(|[estimate, low, high, without_range]| {
            let ends =
                (without_range <= Self::MOST_WITHOUT_RANGE * self.words).then_some((low, high));
            Range::new(estimate, ends).map(|words| words / self.words)
        });
        let without_offer = Terms {
            offer: None,
            ..terms.clone()
        };
        GridPay {
            langs,
            source_words: self.words,
            share_paid,
            share_of_rate,
            earnings_change: share_of_rate
                .map(|share| share.map_falling(|share| share_paid / share - 1.0)),
            hourly_earnings: without_offer
                .hourly_earnings_at_offer(3600.0 * self.paid_words / self.seconds),
        }
    }
}
