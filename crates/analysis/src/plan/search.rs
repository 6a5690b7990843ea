//! The cheapest mix of translators and text that reaches a goal.
//!
//! Simulating every mix would take hours. So one is simulated, the others are forecast from it by
//! the rule that `analyze` uses for its advice, and the search moves to the cheapest forecast until
//! it stays. The mix that it names has always been simulated, and has reached the goal there.

use serde::Serialize;

use super::trials::Trials;
use super::{Layout, MOST_PARTICIPANTS, MOST_ROWS, Mix, PlanError, Request, Simulation, Variation};
use crate::estimation::Uncertainty;
use crate::{Audience, Verdict};

/// The search begins at this many translators in each condition, and this many documents.
const START: (usize, usize) = (6, 16);

/// Quick simulations lead to the neighbourhood of the answer.
const SCOUTING_ROUNDS: usize = 2;
const SCOUTING_REPLICATES: usize = 200;

/// After this many full simulations the cheapest that reached the goal is good enough.
const FULL_ROUNDS: usize = 3;

/// Each simulation that falls short raises the next one's aim by this much.
const MARGIN: f64 = 0.015;

/// With fewer translators or documents, no text is done both ways or the interval is mostly doubt.
const FEWEST_PARTICIPANTS: usize = 2;
const FEWEST_DOCUMENTS: usize = 4;

/// Mixes up to this many times as dear as the cheapest are listed.
const DEAREST_LISTED: f64 = 2.0;

/// What a study is to achieve.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    /// The right verdict in this share of studies.
    Power(f64),
    /// An interval no wider than this, in half of the studies.
    IntervalWidth(f64),
}

/// The translators in each language, and the segments that each does.
pub(super) type Size = (usize, usize);

/// A simulated design, from which others are forecast.
pub(super) struct Anchor {
    pub(super) layout: Layout,
    pub(super) trials: Trials,
    uncertainty: Option<Uncertainty>,
}

impl Anchor {
    /// Tries a layout with the request's saving, audience and seed.
    pub(super) fn simulate(
        request: &Request,
        layout: Layout,
        variation: &Variation,
        replicates: usize,
    ) -> Self {
        // The verdict on one translator is about that person, so the saving is theirs.
        let audience = match layout.languages * layout.participants {
            1 => Audience::Team,
            _ => request.audience,
        };
        let simulation = Simulation {
            layout: &layout,
            variation,
            log_ratio: request.log_ratio(),
            audience,
        };
        let trials = Trials::run(simulation, request.seed, replicates);
        Self {
            uncertainty: trials.mean_uncertainty(),
            layout,
            trials,
        }
    }

    pub(super) fn mix(&self, request: &Request) -> Mix {
        request.mix(self.layout.participants, self.layout.segments())
    }

    /// The factor by which another size would change the standard error.
    pub(super) fn change(&self, participants: usize, segments: usize) -> Option<f64> {
        let uncertainty = self.uncertainty?;
        let people = participants as f64 / self.layout.participants as f64;
        let text = segments as f64 / self.layout.segments() as f64;
        Some(uncertainty.enlarged(people, text) / uncertainty.enlarged(1.0, 1.0))
    }
}

pub(super) struct Search<'a> {
    pub(super) request: &'a Request,
    pub(super) goal: Goal,
}

impl Search<'_> {
    /// The cheapest design, and the mixes that are forecast to do as well, by size of team.
    pub(super) fn run(&self) -> Result<(Anchor, Vec<Mix>), PlanError> {
        let request = self.request;
        let mut size = (
            (request.participants)
                .unwrap_or(START.0.div_ceil(request.languages) * (request.engines + 1)),
            (request.segments()).unwrap_or(START.1 * request.segments_per_document),
        );
        request.check_size(size.0, size.1)?;
        for _ in 0..SCOUTING_ROUNDS {
            size = self.cheapest(&request.simulate(size, Some(SCOUTING_REPLICATES)), 1.0)?;
        }

        let (mut best, mut tried, mut aim) = (None::<Anchor>, Vec::new(), 1.0);
        let best = loop {
            let anchor = request.simulate(size, request.replicates);
            tried.push(size);
            let has_reached = self.shortfall(&anchor) <= 1.0;
            aim *= if has_reached { 1.0 } else { 1.0 - MARGIN };
            let next = self.cheapest(&anchor, aim);
            if has_reached {
                best = Some(anchor);
            }
            let is_worth_trying = |next: &Size, best: &Anchor| {
                let price = best.mix(request).price();
                !tried.contains(next)
                    && tried.len() < FULL_ROUNDS
                    && request.mix(next.0, next.1).price() < (1.0 - 4.0 * MARGIN) * price
            };
            match best.take_if(|best| !next.as_ref().is_ok_and(|it| is_worth_trying(it, best))) {
                Some(best) => break best,
                None => size = next?,
            }
        };

        // The others are held to what the chosen design achieves, so that all are equally good.
        let chosen = best.mix(request);
        let mut mixes = self.frontier(&best, self.shortfall(&best));
        // A cheaper forecast either fell short when simulated, or saves less than its own error.
        let prices = chosen.price()..=DEAREST_LISTED * chosen.price();
        mixes.retain(|it| it.participants != chosen.participants && prices.contains(&it.price()));
        mixes.push(chosen);
        mixes.sort_by_key(|it| it.participants);
        // A larger team that needs no less text is no alternative.
        mixes.dedup_by(|larger, it| larger.segments >= it.segments && *larger != chosen);
        Ok((best, mixes))
    }

    /// How many times too uncertain the design is. At 1 or less it reaches the goal.
    fn shortfall(&self, anchor: &Anchor) -> f64 {
        let log_ratio = self.request.log_ratio();
        let verdict = match log_ratio < 0.0 {
            true => Verdict::SavesTime,
            false => Verdict::CostsTime,
        };
        let (has, may_have) = match self.goal {
            Goal::Power(power) => (anchor.trials.hurdle(verdict, power), log_ratio.abs()),
            Goal::IntervalWidth(width) => (anchor.trials.width(self.request.audience), width),
        };
        has.map_or(f64::INFINITY, |it| it / may_have)
    }

    fn cheapest(&self, anchor: &Anchor, aim: f64) -> Result<Size, PlanError> {
        let mixes = self.frontier(anchor, aim).into_iter();
        let cheapest = mixes.min_by(|a, b| a.price().total_cmp(&b.price()));
        let request = self.request;
        let why_not = match (request.participants, request.segments()) {
            (Some(participants), _) => PlanError::TooFewParticipants(participants),
            (_, Some(segments)) => PlanError::TooLittleText(segments),
            _ => PlanError::OutOfReach,
        };
        (cheapest.map(|it| (it.participants, it.segments))).ok_or(why_not)
    }

    /// For each balanced team, the least text with which its shortfall is forecast within `aim`.
    fn frontier(&self, anchor: &Anchor, aim: f64) -> Vec<Mix> {
        let request = self.request;
        let (conditions, step) = (request.engines + 1, request.segments_per_document);
        let shortfall = self.shortfall(anchor);
        let mix = |participants: usize| {
            let reaches = |segments: usize| {
                let change = anchor.change(participants, segments);
                change.is_some_and(|it| it * shortfall <= aim + 1e-9)
            };
            let most = MOST_ROWS / participants / request.languages;
            let segments = match request.segments() {
                Some(given) => Some(given).filter(|&it| it <= most && reaches(it))?,
                None => {
                    let documents = FEWEST_DOCUMENTS.max(conditions)..=most / step;
                    step * first_that(documents, |it| reaches(it * step))?
                }
            };
            Some(request.mix(participants, segments))
        };
        match request.participants {
            Some(participants) => mix(participants).into_iter().collect(),
            None => (FEWEST_PARTICIPANTS..=MOST_PARTICIPANTS)
                .filter(|it| it % conditions == 0)
                .filter_map(mix)
                .collect(),
        }
    }
}

/// The first number for which `holds`, which must then hold for all later ones.
fn first_that(
    range: std::ops::RangeInclusive<usize>,
    holds: impl Fn(usize) -> bool,
) -> Option<usize> {
    let (mut low, mut high) = range.into_inner();
    if low > high || !holds(high) {
        return None;
    }
    while low < high {
        let middle = low.midpoint(high);
        match holds(middle) {
            true => high = middle,
            false => low = middle + 1,
        }
    }
    Some(low)
}
