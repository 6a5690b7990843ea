//! Which rows of past work can be learned from, and their HTER and time.

use std::collections::BTreeMap;

use postedit_analysis::{Reason, Repeats};
use postedit_core::{ConditionId, Message, Segment, Value};
use postedit_files::{Inputs, Reading, is_post_edit};
use postedit_formats::table::Role;
use postedit_metrics::External;
use postedit_study::EditFinder;
use rayon::prelude::*;
use serde::Serialize;

use super::EstimateError;
use super::describe::Pair;

/// Segments that were post-edited, perhaps among others.
#[derive(Debug)]
pub(super) struct PastWork {
    pub(super) segments: Vec<Segment>,
    pub(super) reading: Reading,
}

/// Rows that were left out, wholly or with their time, for one reason.
#[derive(Debug, Clone, Serialize)]
pub struct UnusedRows {
    /// The reason's stable name.
    pub reason: &'static str,
    /// The reason in plain words.
    pub message: &'static str,
    /// Whether only the time was left out.
    pub time_only: bool,
    /// How many rows.
    pub rows: usize,
}

/// A row to learn from.
pub(super) struct Labelled<'a> {
    pub segment: &'a Segment,
    pub pair: Pair<'a>,
    pub hter: Option<f64>,
    pub seconds: Option<f64>,
}

/// A reason's name and message.
type Why = (&'static str, &'static str);

const NOT_POST_EDITED: Why = ("not-post-edited", "from scratch or from a memory");
const NO_TEXT: Why = ("no-text", "no source or no MT");
const NO_LABEL: Why = ("no-label", "no post-edit, hter or time");

impl PastWork {
    /// Reads files and folders.
    pub fn read(inputs: &Inputs) -> Result<Self, EstimateError> {
        let (mut segments, mut reading) = inputs.read(|table| {
            table.required = vec![&[Role::Source], &[Role::Target, Role::Hter, Role::Seconds]]
        })?;
        // Rows that name no one may well be several people's post-edits, and no visits.
        let is_someones = |it: &Segment| it.participant.is_some() || it.provenance.start.is_some();
        if segments.iter().all(is_someones) {
            reading.notes.extend(
                Repeats::settle(&mut segments)?
                    .notes
                    .into_iter()
                    .map(Message::from),
            );
        }
        Ok(Self { segments, reading })
    }

    pub(super) fn label(
        &self,
        scratch: Option<&ConditionId>,
    ) -> Result<(Vec<Labelled<'_>>, Vec<UnusedRows>), EstimateError> {
        let mut unused = BTreeMap::<(bool, Why), usize>::new();
        let mut leave_out = |time_only, why| *unused.entry((time_only, why)).or_default() += 1;
        let (mut segments, mut pairs) = (Vec::new(), Vec::new());
        for segment in &self.segments {
            match texts(segment, scratch) {
                Ok(pair) => {
                    segments.push(segment);
                    pairs.push(pair);
                }
                Err(why) => leave_out(false, why),
            }
        }
        let stated: Vec<_> = segments
            .iter()
            .map(|it| stated_hter(it))
            .collect::<Result<_, _>>()?;
        check_scale(&segments, &stated)?;
        let measure = |finder: &mut EditFinder, (segment, pair): (&&Segment, &Pair)| {
            let edits = finder.between(pair.mt, segment.post_edit()?).ok()?;
            Some(edits.counts().rate())
        };
        let measured: Vec<_> = segments
            .par_iter()
            .zip(&pairs)
            .map_init(EditFinder::default, measure)
            .collect();

        let mut rows = Vec::new();
        for (at, flaw) in postedit_analysis::unusable_times(&segments)
            .into_iter()
            .enumerate()
        {
            let (segment, hter) = (segments[at], measured[at].or(stated[at]));
            let seconds = segment.seconds.filter(|_| flaw.is_none());
            let flaw = flaw.filter(|_| segment.seconds.is_some()).map(why);
            if hter.is_none() && seconds.is_none() {
                leave_out(false, flaw.unwrap_or(NO_LABEL));
                continue;
            } else if let Some(flaw) = flaw {
                leave_out(true, flaw);
            }
            rows.push(Labelled {
                segment,
                pair: pairs[at],
                hter,
                seconds,
            });
        }
        let unused = unused
            .into_iter()
            .map(|((time_only, (reason, message)), rows)| UnusedRows {
                reason,
                message,
                time_only,
                rows,
            });
        Ok((rows, unused.collect()))
    }
}

fn why(reason: Reason) -> Why {
    (reason.id(), reason.explanation())
}

fn texts<'a>(segment: &'a Segment, scratch: Option<&ConditionId>) -> Result<Pair<'a>, Why> {
    let known = &segment.provenance;
    let is_untouched = known.confirmed == Some(false) && segment.mt == segment.target;
    let written = |text: Option<&'a str>| text.filter(|it| !it.trim().is_empty());
    match written(segment.source.as_deref()).zip(written(segment.draft())) {
        _ if !is_post_edit(segment, scratch) => Err(NOT_POST_EDITED),
        _ if known.locked == Some(true) => Err(why(Reason::Locked)),
        None => Err(NO_TEXT),
        _ if is_untouched || segment.unfinished == Some(true) => Err(why(Reason::Unfinished)),
        Some((source, mt)) => Ok(Pair {
            source_lang: segment.source_lang.as_ref(),
            target_lang: segment.target_lang.as_ref(),
            source,
            mt,
        }),
    }
}

/// The `hter` column, where there is no post-edit to measure it on.
fn stated_hter(segment: &Segment) -> Result<Option<f64>, EstimateError> {
    let cell = segment
        .other
        .iter()
        .find(|(header, _)| header.parse() == Ok(Role::Hter));
    let text = match cell.filter(|_| segment.target.is_none()) {
        None => return Ok(None),
        Some((_, Value::Number(number))) => number.to_string(),
        Some((_, Value::Text(text))) => text.trim().to_owned(),
    };
    let (digits, unit) = text
        .strip_suffix('%')
        .map_or((&*text, 1.0), |it| (it, 0.01));
    match External::read(digits) {
        Ok(hter) if hter.is_none_or(|it| it >= 0.0) => Ok(hter.map(|it| it * unit)),
        _ => Err(EstimateError::BadHter {
            origin: segment.origin.clone(),
            value: text.chars().take(40).collect(),
        }),
    }
}

/// Refuses a file whose HTERs run from 0 to 100.
fn check_scale(segments: &[&Segment], hters: &[Option<f64>]) -> Result<(), EstimateError> {
    let mut leans = BTreeMap::<_, i64>::new();
    for (segment, hter) in segments
        .iter()
        .zip(hters)
        .filter(|(_, it)| **it > Some(0.0))
    {
        *leans.entry(&segment.origin.file).or_default() += if *hter > Some(1.0) { 1 } else { -1 };
    }
    match leans.into_iter().find(|(_, lean)| *lean > 0) {
        Some((file, _)) => Err(EstimateError::HterScale(file.to_string())),
        None => Ok(()),
    }
}
