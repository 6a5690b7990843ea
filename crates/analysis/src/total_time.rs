//! The ratio of total times, adjusted for who did what, and how sure it is.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use postedit_stats::Estimate;
use postedit_stats::jackknife::{Clusters, Replicates, TwoWay, Variance};
use postedit_stats::multiplicative::{Contrast, Fit, Observation};
use serde::Serialize;

use crate::dataset::{Row, distinct, groups};
use crate::savings::CONFIDENCE;

/// With fewer documents than this, runs of segments stand in for them as samples of text.
const FEW_DOCUMENTS: usize = 4;
const PASSAGES: usize = 24;

/// So do they where one document has this share of the rows: leaving it out would leave nothing.
const DOMINANT_SHARE: f64 = 0.9;

/// What cannot be adjusted for must be averaged over: this many of it in each condition.
const REPLICATES: usize = 3;

/// Two conditions share their texts, or their people, if this much of the smaller side is shared.
/// Adjusting by a few shared ones would throw the rest of the data away.
const SHARED_SHARE: f64 = 0.25;

/// What a comparison holds equal. It always holds the language and the length of the text equal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Adjustment {
    /// The same people worked, and the same texts were done, in both conditions.
    ParticipantAndText,
    /// The same people worked in both, on different texts.
    Participant,
    /// The same texts were done in both, by different people.
    Text,
    /// Different people did different texts.
    Nothing,
}

impl Adjustment {
    const BEST_FIRST: [Self; 4] = [
        Self::ParticipantAndText,
        Self::Participant,
        Self::Text,
        Self::Nothing,
    ];

    /// Whether differences between people are taken out.
    pub fn for_participants(self) -> bool {
        matches!(self, Self::ParticipantAndText | Self::Participant)
    }

    /// Whether differences between texts are taken out.
    pub fn for_text(self) -> bool {
        matches!(self, Self::ParticipantAndText | Self::Text)
    }

    fn observe(self, row: &Row) -> Observation {
        let (stratum, group) = match self {
            Self::ParticipantAndText => (row.text, row.worker),
            Self::Participant => (row.worker, 0),
            Self::Text => (row.text, row.lang),
            Self::Nothing => (row.lang, 0),
        };
        Observation {
            amount: row.seconds,
            exposure: if self.for_text() { 1.0 } else { row.size },
            stratum,
            group,
            treatment: row.condition,
        }
    }
}

/// Why a comparison has no interval, and so no verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Withheld {
    /// Each condition had its own texts, and too few to average their difficulty out.
    TooFewDocuments,
    /// Each condition had its own people, and too few to average their speed out.
    TooFewParticipants,
    /// The comparison rests on one translator or one passage among the rest.
    TooLittleData,
}

/// The log of one condition's time over another's.
#[derive(Debug, Clone, Copy)]
pub(crate) struct TimeRatio {
    pub(crate) log_ratio: f64,
    pub(crate) adjustment: Adjustment,
    pub(crate) uncertainty: Result<Uncertainty, Withheld>,
}

/// The jackknife's variances of a log ratio.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Uncertainty {
    /// Over the texts of one participant.
    OnePerson(Variance),
    /// Over participants, then over texts.
    Team(TwoWay),
}

impl Uncertainty {
    /// For new people on new text, or with one participant, for that person.
    ///
    /// Its interval is never narrower than that for the same people.
    pub(crate) fn in_general(self, log_ratio: f64) -> Estimate {
        let same_people = self.for_the_same_people(log_ratio);
        let Self::Team(variances) = self else {
            return same_people;
        };
        let new_people = estimate(log_ratio, variances.both_new());
        let upper_end = |it: &Estimate| it.interval(CONFIDENCE).1;
        std::cmp::max_by(same_people, new_people, |a, b| {
            upper_end(a).total_cmp(&upper_end(b))
        })
    }

    fn for_the_same_people(self, log_ratio: f64) -> Estimate {
        match self {
            Self::OnePerson(variance) => estimate(log_ratio, variance),
            Self::Team(variances) => estimate(log_ratio, variances.second_new()),
        }
    }
}

fn estimate(estimate: f64, Variance { value, df }: Variance) -> Estimate {
    let se = value.sqrt();
    Estimate { estimate, se, df }
}

impl TimeRatio {
    /// For new people on new text, or with one participant, for that person.
    pub(crate) fn in_general(&self) -> Option<Estimate> {
        Some(self.uncertainty.ok()?.in_general(self.log_ratio))
    }

    /// For the same people on new text. That means nothing unless they worked both ways.
    pub(crate) fn for_these_participants(&self) -> Option<Estimate> {
        match self.adjustment.for_participants() {
            true => Some(self.uncertainty.ok()?.for_the_same_people(self.log_ratio)),
            false => self.in_general(),
        }
    }
}

/// The models of one set of rows, each fitted when it is first needed.
pub(crate) struct Models<'r, 'a> {
    rows: &'r [Row<'a>],
    passages: OnceCell<Vec<usize>>,
    models: [OnceCell<Model>; 4],
}

struct Model {
    fit: Fit,
    clusters: [OnceCell<Clusters>; 3],
}

/// A way of leaving rows out.
#[derive(Clone, Copy)]
enum Way {
    People,
    Text,
    Cells,
}

impl<'r, 'a> Models<'r, 'a> {
    pub(crate) fn new(rows: &'r [Row<'a>]) -> Self {
        Self {
            rows,
            passages: OnceCell::new(),
            models: Default::default(),
        }
    }

    pub(crate) fn rows(&self) -> &[Row<'a>] {
        self.rows
    }

    pub(crate) fn fit(&self, adjustment: Adjustment) -> &Fit {
        &self.model(adjustment).fit
    }

    /// The ratio under the fullest adjustment that the design allows, if it allows any.
    pub(crate) fn ratio(&self, contrast: Contrast) -> Option<TimeRatio> {
        let shares_texts = is_shared(self.rows, contrast, |row| row.text);
        let shares_people = is_shared(self.rows, contrast, |row| row.worker);
        let ladder: Vec<_> = (Adjustment::BEST_FIRST.into_iter())
            .filter(|it| {
                (shares_texts || !it.for_text()) && (shares_people || !it.for_participants())
            })
            .skip_while(|&it| self.fit(it).effects().log_ratio(contrast).is_none())
            .collect();
        let adjustment = *ladder.first()?;
        Some(TimeRatio {
            log_ratio: self.fit(adjustment).effects().log_ratio(contrast)?,
            adjustment,
            uncertainty: self.uncertainty(contrast, &ladder),
        })
    }

    /// The sample of text that each row belongs to: its document, or a run of its segments.
    pub(crate) fn passages(&self) -> &[usize] {
        self.passages.get_or_init(|| {
            if !has_few_documents(self.rows) {
                return self.rows.iter().map(|row| row.document).collect();
            }
            let texts: Vec<_> = distinct(self.rows, |row| (row.document, row.text))
                .into_iter()
                .collect();
            let passage = |row: &Row| {
                let place = texts.partition_point(|&it| it < (row.document, row.text));
                row.document * PASSAGES + place * PASSAGES / texts.len()
            };
            self.rows.iter().map(passage).collect()
        })
    }

    fn uncertainty(
        &self,
        contrast: Contrast,
        ladder: &[Adjustment],
    ) -> Result<Uncertainty, Withheld> {
        let too_few = |key: fn(&Row) -> usize| {
            let [one, other] = sides(self.rows, contrast, key);
            one.len().min(other.len()) < REPLICATES && one.is_disjoint(&other)
        };
        if !ladder[0].for_text() && too_few(|row| row.document) {
            return Err(Withheld::TooFewDocuments);
        }
        if !ladder[0].for_participants() && too_few(|row| row.participant) {
            return Err(Withheld::TooFewParticipants);
        }
        self.variances(contrast, ladder)
            .ok_or(Withheld::TooLittleData)
    }

    fn variances(&self, contrast: Contrast, ladder: &[Adjustment]) -> Option<Uncertainty> {
        let leave_out = |way| self.leave_out(contrast, ladder, way);
        let over_text = leave_out(Way::Text)?.variance()?;
        let [one, other] = sides(self.rows, contrast, |row| row.participant);
        if one.union(&other).count() == 1 {
            return Some(Uncertainty::OnePerson(over_text));
        }
        let people = leave_out(Way::People)?;
        Some(Uncertainty::Team(TwoWay {
            first: people.variance()?,
            second: over_text,
            cells: leave_out(Way::Cells)?.variance()?,
            imbalance: people.imbalance,
        }))
    }

    /// In a small team, leaving one person out may leave no text done both ways. That person's
    /// pull on the result is then read from the next model down.
    fn leave_out(&self, contrast: Contrast, ladder: &[Adjustment], way: Way) -> Option<Replicates> {
        let mut replicates = ladder.iter().filter_map(|&adjustment| {
            let model = self.model(adjustment);
            let clusters = model.clusters[way as usize].get_or_init(|| self.clusters(way));
            clusters.leave_out(&model.fit, contrast)
        });
        let mut best = replicates.next()?;
        while best.shifts.contains(&None) {
            for (shift, simpler) in best.shifts.iter_mut().zip(replicates.next()?.shifts) {
                *shift = shift.or(simpler);
            }
        }
        Some(best)
    }

    fn clusters(&self, way: Way) -> Clusters {
        let rows = self.rows.iter().zip(self.passages());
        Clusters::new(rows.map(|(row, &passage)| match way {
            Way::People => (row.participant, 0),
            Way::Text => (0, passage),
            Way::Cells => (row.participant, passage),
        }))
    }

    fn model(&self, adjustment: Adjustment) -> &Model {
        self.models[adjustment as usize].get_or_init(|| Model {
            fit: Fit::new(
                self.rows
                    .iter()
                    .map(|row| adjustment.observe(row))
                    .collect(),
            ),
            clusters: Default::default(),
        })
    }
}

/// Whether the documents are too few to be samples of text.
pub(crate) fn has_few_documents(rows: &[Row]) -> bool {
    let documents = groups(rows, |row| row.document);
    let dominates = |it: &Vec<_>| it.len() as f64 > DOMINANT_SHARE * rows.len() as f64;
    documents.len() < FEW_DOCUMENTS || documents.values().any(dominates)
}

/// Whether the two conditions have enough values of `key` in common to adjust for it.
pub(crate) fn is_shared(rows: &[Row], contrast: Contrast, key: fn(&Row) -> usize) -> bool {
    let [one, other] = sides(rows, contrast, key);
    let shared = one.intersection(&other).count();
    shared > 0 && shared as f64 >= SHARED_SHARE * one.len().min(other.len()) as f64
}

fn sides(rows: &[Row], contrast: Contrast, key: fn(&Row) -> usize) -> [BTreeSet<usize>; 2] {
    [contrast.treatment, contrast.against]
        .map(|condition| distinct(rows.iter().filter(|row| row.condition == condition), key))
}
