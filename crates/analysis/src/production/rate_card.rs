//! What each kind of word costs as a share of the full rate, by the time that it was measured to take.

use postedit_core::{ConditionId, group_by};
use serde::Serialize;

use super::bands::{BANDS, band_of};
use super::pieces::{Piece, Work};
use super::ratio::Side;
use super::{Origin, Revision};
use crate::dataset::Dataset;
use crate::price::round_down;
use crate::{CONFIDENCE, Comparison, Langs, Range, Terms};

/// One line of a language's rate card.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CardLine {
    /// The languages.
    #[serde(flatten)]
    pub langs: Langs,
    /// What the translator started from.
    pub origin: Origin,
    /// The band of the match, or of the post-edit's likeness to its MT. The line for all MT has none.
    pub band: Option<&'static str>,
    /// The engine's condition, for MT.
    pub condition: Option<ConditionId>,
    /// The segments that were measured.
    pub segments: usize,
    /// Their words.
    pub source_words: f64,
    /// Their pace as measured, with no allowance for who did them.
    pub seconds_per_word: f64,
    /// The share of the full rate at which hourly earnings equal those from scratch.
    pub share_of_rate: Range,
    /// Whether chance decided which text falls on this line. If not, the share also reflects the text.
    pub randomised: bool,
    /// The share to pay, in whole percent: the full rate unless the data supports less.
    pub pay: f64,
    /// The reviser's time, where that was recorded.
    pub revision: Option<Revision>,
}

impl CardLine {
    /// Whether it is a band of the MT, whose words are on the line for all MT too.
    pub fn is_part_of_another(&self) -> bool {
        self.origin == Origin::Mt && self.band.is_some()
    }
}

/// The card of one language, or nothing if it has no baseline.
pub(super) fn lines(
    work: &Work,
    data: &Dataset,
    comparisons: &[Comparison],
    benefit_sd: f64,
    terms: &Terms,
) -> Vec<CardLine> {
    // Rows that name no language are compared only in the overall result.
    if !work.has_baseline || work.langs.is_all() && data.langs.len() > 1 {
        return Vec::new();
    }
    let band = |piece: &Piece| piece.percent.map(band_of);
    let kinds = group_by(&work.pieces, |piece| {
        (
            piece.origin,
            piece.condition,
            band(piece).filter(|_| piece.origin == Origin::Tm),
        )
    });
    let typed = kinds
        .get(&(Origin::Typed, None, None))
        .filter(|_| !work.is_stated)
        .map_or(&[][..], Vec::as_slice);
    let baseline = (!typed.is_empty()).then(|| Side::new(typed, seconds));
    let line = |pieces: &[&Piece], band: Option<usize>, time: Range| {
        let (words, seconds) =
            postedit_stats::sum_pairs(pieces.iter().map(|piece| (piece.words, piece.seconds)));
        CardLine {
            langs: work.langs.clone(),
            origin: pieces[0].origin,
            band: band.map(|band| BANDS[band].0),
            condition: pieces[0]
                .condition
                .map(|condition| data.conditions[condition].id.clone()),
            segments: pieces.iter().map(|piece| piece.rows).sum(),
            source_words: words,
            seconds_per_word: seconds / words,
            share_of_rate: terms
                .break_even(time.map_falling(|time| 1.0 - time))
                .map_falling(|discount| 1.0 - discount),
            randomised: false,
            pay: 1.0,
            revision: Revision::of(pieces, typed, benefit_sd),
        }
    };
    let mut lines = Vec::new();
    for (&(origin, condition, match_band), pieces) in &kinds {
        let engine = condition.map(|condition| {
            Comparison::among(comparisons, &work.langs, &data.conditions[condition].id)
        });
        let time = match (origin, engine) {
            (Origin::Typed, _) => Range::new(1.0, Some((1.0, 1.0))),
            // The card then agrees with the verdict.
            (_, Some(Some(comparison))) => comparison.time_saved.map_falling(|saved| 1.0 - saved),
            (_, Some(None)) => continue,
            (_, None) => {
                let (log_ratio, error) =
                    Side::new(pieces, seconds).against(baseline.as_ref(), benefit_sd);
                Range::new(log_ratio, error.map(|error| error.interval(CONFIDENCE))).map(f64::exp)
            }
        };
        lines.push(line(pieces, match_band, time));
        if origin == Origin::Mt {
            let parts = group_by(pieces.iter().copied(), |piece| band(piece));
            let times = parts_of(
                time,
                pieces,
                &Vec::from_iter(parts.values().map(Vec::as_slice)),
            );
            let banded = parts
                .iter()
                .zip(times)
                .filter(|((band, _), _)| band.is_some());
            lines.extend(banded.map(|((band, pieces), time)| line(pieces, *band, time)));
        }
    }
    lines
}

fn seconds(piece: &Piece) -> f64 {
    piece.seconds
}

/// The time of each part against that from scratch, such that by words they average to the `whole`'s.
fn parts_of(whole: Range, all: &[&Piece], parts: &[&[&Piece]]) -> Vec<Range> {
    let words = |pieces: &[&Piece]| pieces.iter().map(|piece| piece.words).sum::<f64>();
    let side = Side::new(all, seconds);
    let relative = Vec::from_iter(
        parts
            .iter()
            .map(|part| Side::new(part, seconds).against(Some(&side), 0.0)),
    );
    let mean: f64 = parts
        .iter()
        .zip(&relative)
        .map(|(part, (log_ratio, _))| words(part) / words(all) * log_ratio.exp())
        .sum();
    let range = |(log_ratio, error): (f64, Option<postedit_stats::Estimate>)| {
        let estimate = whole.estimate * log_ratio.exp() / mean;
        let ends = error.zip(whole.ends()).map(|(error, (low, high))| {
            let reach = error.interval(CONFIDENCE).1 - log_ratio;
            let both = |end: f64| (end / whole.estimate).ln().hypot(reach).exp();
            (estimate / both(low), estimate * both(high))
        });
        Range::new(estimate, ends)
    };
    relative.into_iter().map(range).collect()
}

/// Says of each line whether it was randomised, and what to pay.
pub(super) fn set_pay(
    lines: &mut [CardLine],
    comparisons: &[Comparison],
    terms: &Terms,
    is_observational: bool,
) {
    let round_up = |share: f64| -round_down(-share);
    // The whole's pay and share, for the bands that follow it.
    let mut whole = None;
    for line in lines.iter_mut() {
        let share = line.share_of_rate;
        let comparison = line
            .condition
            .as_ref()
            .and_then(|engine| Comparison::among(comparisons, &line.langs, engine));
        line.pay = match (comparison, line.band) {
            (Some(comparison), None) => {
                line.randomised = !is_observational
                    && comparison
                        .withheld
                        .is_none_or(|reason| reason.is_lack_of_data());
                whole = comparison
                    .discount
                    .map(|discount| (1.0 - discount, share.estimate));
                round_up(1.0 - comparison.discount.unwrap_or(0.0))
            }
            (Some(_), Some(_)) => {
                whole.map_or(1.0, |(pay, all)| round_up(pay * share.estimate / all))
            }
            _ if share.high.is_some_and(|high| high < 1.0) || share.estimate == 0.0 => round_up(
                1.0 - (1.0 - share.estimate)
                    * terms.buyer_share.map_or(1.0, |part| part.fraction()),
            ),
            _ => 1.0,
        };
    }
    for card in lines.chunk_by_mut(|a, b| a.langs == b.langs) {
        let is_randomised = card.iter().any(|line| line.randomised);
        card.iter_mut()
            .filter(|line| line.origin == Origin::Typed)
            .for_each(|line| line.randomised = is_randomised);
    }
}
