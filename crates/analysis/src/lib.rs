//! From effort to findings: does machine translation save these translators time?
//!
//! This crate does no I/O. Only [`plan`] draws at random, from the caller's seed. Rows in any order
//! give the same findings.

mod advice;
mod caveats;
mod comparisons;
mod conditions;
mod costs;
pub mod dataset;
mod dates;
mod design;
mod duels;
mod effort;
mod error;
mod estimation;
mod examples;
mod exclusions;
mod experiment;
mod findings;
mod fingerprint;
mod hold_out;
mod moments;
mod names;
mod own_work;
mod personal;
pub mod plan;
mod plausibility;
mod price;
mod process;
mod production;
mod quality;
mod repeats;
mod row_scores;
mod rules;
mod sample_size;
mod savings;
mod sharing;
mod stated;
mod sums;
mod texts;
mod timing;
mod tracking;
mod typical_segment;

use postedit_core::{ConditionId, EngineId, Segment};

pub use advice::{Advice, Outcome};
pub use caveats::Caveat;
pub use conditions::{Condition, ConditionKind};
pub use costs::Cost;
use dataset::Dataset;
pub use design::{Design, Withheld};
pub use effort::{ConditionEffort, DocumentPace, EffortSummary, LanguageEffort, ParticipantEffort};
pub use error::AnalysisError;
pub use estimation::{Adjustment, Audience};
pub use examples::Example;
pub use exclusions::{Exclusion, Reason};
pub use experiment::{
    CellMeans, Effect, EffectKind, Experiment, Measured, Observation, Question, Response,
    factor_column,
};
pub use findings::{Findings, Langs, Pooling, RowCounts, Scope};
pub use hold_out::{HoldOut, Intrusion, WithheldWords};
pub use names::ranks;
pub use own_work::{
    Band, Baseline, Breaks, Distance, Distances, Kind, OwnWork, Portion, ShownEdit,
};
pub use postedit_metrics::Basis;
pub use price::{BreakEven, CounterOffer, HourlyEarnings, OfferVerdict, Terms};
pub use process::*;
pub use production::{
    BeforeAndAfter, By, CardLine, Change, Grid, GridLine, GridPay, GridReport, Group, Origin,
    Production, Revision,
};
pub use quality::{
    GainForecast, GainLine, Quality, QualityCheck, QualityDifference, QualityUnit, QualityVerdict,
    Reviewed,
};
pub use repeats::{InputRecord, Repeats, SummedVisits, TableRead};
pub use row_scores::{imported_scores, keep_only_scores};
pub use rules::Rule;
pub use sample_size::{Enlargement, ToDecide};
pub use savings::{CONFIDENCE, Comparison, Duel, Range, Sensitivity, Spread, Verdict};
pub use sums::{SummedTable, Sums};
pub use timing::unusable_times;
pub use tracking::{Correlation, MetricTracking, ParticipantCorrelation, Tracks};
pub use typical_segment::random_terms;

/// What the user says about the study and the price.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The from-scratch condition, in place of the usual names.
    pub scratch: Option<ConditionId>,
    /// Conditions that are meant, however few rows they have and whether or not they have MT.
    pub declared_conditions: Vec<ConditionId>,
    /// The design that the study's file declares, if its contrasts are wanted.
    pub design: Option<postedit_study::Factorial>,
    /// Whether the engines within a condition count as one.
    pub pool_engines: bool,
    /// A speed without MT, in words an hour, to compare with in place of any that was timed.
    pub baseline: Option<f64>,
    /// Whether more work is still to come, so that this look at the data may not be the last.
    pub is_unfinished: bool,
    /// Whether a table with conditions is everyday work too, unless its people shared texts.
    pub is_everyday_work: bool,
    /// Whether everyday work had its MT withheld at random, so that it can carry a price.
    pub is_randomised: bool,
    /// What a split assigned, if these rows came back from one.
    pub hold_out: Option<HoldOut>,
    /// The columns whose values are the groups.
    pub by: Vec<String>,
    /// The column of dates or periods.
    pub over_time: Option<String>,
    /// Someone else's discounts, to be held against the rate card.
    pub grid: Option<Grid>,
    /// Whether to leave out what the advice does not rest on, which takes most of the time.
    pub is_brief: bool,
    /// The offer, and the user's assumptions about money.
    pub terms: Terms,
    /// What engines charge for a million characters.
    pub engine_prices: Vec<(EngineId, f64)>,
    /// Parts of speech and answers, where there are any.
    pub process: ProcessInputs,
    /// Human judgements of the MT and of the final texts.
    pub reviewed: Reviewed,
}

impl Options {
    /// Whether the design gives differences, and no saving against work from scratch.
    pub(crate) fn is_unpriced(&self) -> bool {
        (self.design.as_ref()).is_some_and(|design| design.why_no_price().is_some())
    }
}

/// Analyses a study, or a translation tool's record of everyday work.
pub fn analyze(segments: &[Segment], options: &Options) -> Result<Findings, AnalysisError> {
    let mut findings = match !options.is_unpriced() && own_work::applies(segments, options) {
        true => own_work::analyze(segments, options)?,
        false => {
            let tasks = segments
                .iter()
                .filter_map(|segment| Some((segment, Reason::task(segment)?)));
            let mut findings =
                analyze_study(&Vec::from_iter(segments), &Vec::from_iter(tasks), options)?;
            if !options.is_brief {
                findings.data_hash = fingerprint::hash(segments);
            }
            findings
        }
    };
    findings.caveats.extend(caveats::untimed_jobs(&findings));
    findings.decide(segments, options, &options.reviewed)?;
    Ok(findings)
}

impl Findings {
    /// Checks quality by a rank of each segment's translation, unless it has been checked already.
    pub fn check_ranks(
        &mut self,
        segments: &[Segment],
        ranks: &[Option<f64>],
        options: &Options,
    ) -> Result<(), AnalysisError> {
        if !self.quality.checks.is_empty() {
            return Ok(());
        }
        let mut reviewed = options.reviewed.clone();
        reviewed
            .evidence
            .judgements
            .extend(quality::rank_judgements(segments, ranks));
        self.decide(segments, options, &reviewed)
    }

    /// From savings to advice, by way of quality and cost.
    fn decide(
        &mut self,
        segments: &[Segment],
        options: &Options,
        reviewed: &Reviewed,
    ) -> Result<(), AnalysisError> {
        quality::check(self, segments, reviewed)?;
        costs::add(self, segments, &options.engine_prices);
        self.advice = advice::for_each_language(self);
        production::follow_comparisons(self);
        Ok(())
    }
}

/// `apart` are rows of other kinds of work, which only the rate card uses.
fn analyze_study(
    segments: &[&Segment],
    apart: &[(&Segment, Reason)],
    options: &Options,
) -> Result<Findings, AnalysisError> {
    let (data, mut excluded) = Dataset::new(segments.iter().copied(), options)?;
    let (used, breaks) = Rule::Standard.partition(&data.rows);
    excluded.extend(
        breaks
            .iter()
            .map(|row| Exclusion::of(row.segment, Reason::Break)),
    );
    excluded.sort_by(Exclusion::order);
    if used.is_empty() {
        return Err(AnalysisError::nothing_usable(&excluded));
    }

    let (mut compared, edits) = rayon::join(
        || match options.is_unpriced() {
            true => Default::default(),
            false => comparisons::compare(&data, &used, options),
        },
        || match options.is_brief {
            true => vec![None; used.len()],
            false => effort::edit_counts(&data, &used),
        },
    );
    if let Some(speed) = options.baseline.filter(|_| !options.is_unpriced()) {
        compared.comparisons = stated::compare(&data, &used, speed, &options.terms);
        compared.personal_savings.clear();
        compared.pooling = None;
    }
    let effort = effort::Summaries::new(&data, &used, &edits);
    let design = Design::of(&data, &used);
    let mut brief = Findings {
        design,
        rows: RowCounts {
            read: segments.iter().map(|segment| segment.rows()).sum(),
            used: used.iter().map(|row| row.segment.rows()).sum(),
        },
        scope: Scope::of(&used),
        terms: options.terms.clone(),
        caveats: caveats::find(
            &data,
            &used,
            design,
            &compared.comparisons,
            &edits,
            &excluded,
            options.is_unfinished,
        ),
        conditions: effort.by_condition(),
        languages: effort.by_language(),
        participants: effort.by_participant(&compared.personal_savings),
        documents: effort.by_document(),
        comparisons: compared.comparisons,
        engine_comparisons: compared.duels,
        pooling: compared.pooling,
        is_unfinished: options.is_unfinished,
        has_order: used.iter().any(|row| row.place.is_some()),
        excluded,
        signature: findings::SIGNATURE,
        ..Findings::default()
    };
    if options.is_randomised {
        // Chance chose the texts, so the ranges allow for their differences.
        brief.caveats.retain(|caveat| caveat.id != "unmatched");
    }
    if options.is_unpriced() {
        caveats::fit_to_differences(&mut brief.caveats, options);
        brief.terms = Terms::default();
    }
    if options.is_brief {
        return Ok(brief);
    }
    let mut findings = Findings {
        metric_tracking: tracking::track(&data, &used, &edits, options),
        quality: Quality {
            gain_line: quality::fit_gain_line(&data, &used, &options.reviewed.evidence),
            ..Quality::default()
        },
        examples: examples::choose(&data, &used, &edits),
        process: Process::of(&data, &used, &compared.personal_savings, &options.process),
        experiment: (options.design.as_ref())
            .map(|design| Experiment::of(&data, &used, &edits, design))
            .transpose()?,
        ..brief
    };
    if !options.is_unpriced() {
        production::add(&mut findings, (&data, &used), apart, options)?;
    }
    Ok(findings)
}
