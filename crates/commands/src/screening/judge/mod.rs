//! A language model as a judge of MQM errors. This module sends nothing.
//!
//! What a judge says is model-labelled. No gap in it has been calibrated, so it rules no engine out.

mod agreement;
mod answer;
mod kinship;
mod question;

use std::collections::{BTreeSet, HashMap};

use postedit_core::{EngineId, Lang, Segment};
use postedit_formats::Record;
use postedit_report::{Judge, JudgedEngine};
use postedit_review::{Evidence, MarkedError, Profile};

pub use question::{instructions, question};

use super::line_up::{LineUp, source};

/// A segment costs no more than a non-translation, as in WMT's MQM.
const MOST_POINTS: f64 = 25.0;

/// What a judge said of each translation.
#[derive(Debug, Default)]
pub struct Labels {
    /// The model as it was asked for, and as the service names it.
    pub models: BTreeSet<String>,
    /// By the target language, and the source and translation. Unreadable answers are left out.
    errors: HashMap<(Option<Lang>, [String; 2]), Vec<MarkedError>>,
    profile: Profile,
}

impl Labels {
    /// Takes in the answer about one output of a row, and says whether it could be read.
    pub fn add(&mut self, row: &Segment, output: &str, answer: &str) -> bool {
        let errors = answer::errors(answer, [source(row), output], &self.profile);
        let is_readable = errors.is_some();
        self.errors
            .extend(errors.map(|errors| (key(row, output), errors)));
        is_readable
    }

    fn errors(&self, row: &Segment, engine: usize) -> Option<&Vec<MarkedError>> {
        self.errors.get(&key(row, &row.outputs[engine].1))
    }

    fn points(&self, row: &Segment, engine: usize) -> Option<f64> {
        let errors = self.errors(row, engine)?.iter();
        Some(
            errors
                .fold(0.0, |sum, error| sum + error.points)
                .min(MOST_POINTS),
        )
    }

    fn model(&self) -> String {
        let longest = self.models.iter().max_by_key(|name| name.len());
        longest.cloned().unwrap_or("an unnamed model".into())
    }

    /// Each engine's points, on the texts for which every engine has an answer.
    pub(super) fn engines(&self, line_up: &LineUp) -> Vec<JudgedEngine> {
        let engines = 0..line_up.engines.len();
        let all = |row| {
            engines
                .clone()
                .map(|engine| self.points(row, engine))
                .collect::<Option<Vec<_>>>()
        };
        let shared = Vec::from_iter(line_up.rows.iter().filter_map(all));
        let judged = |engine: usize| {
            let name = &line_up.engines[engine];
            let made_by = super::made_by(line_up, name);
            JudgedEngine {
                points: (!shared.is_empty()).then(|| {
                    shared.iter().map(|points| points[engine]).sum::<f64>() / shared.len() as f64
                }),
                segments: shared.len(),
                missing: line_up
                    .rows
                    .iter()
                    .filter(|row| self.errors(row, engine).is_none())
                    .count(),
                is_related: (self.models.iter())
                    .any(|judge| kinship::are_related(judge, name.as_str(), made_by.as_deref())),
            }
        };
        engines.clone().map(judged).collect()
    }

    /// Who judged, and how far people agree.
    pub(super) fn summary(&self, line_ups: &[LineUp], people: &Evidence) -> Judge {
        Judge {
            model: self.model(),
            agreement: line_ups
                .iter()
                .filter_map(|line_up| agreement::of(self, line_up, people))
                .collect(),
        }
    }

    /// A row for each error, and one for each translation with none or with no readable answer.
    pub(super) fn records(&self, line_ups: &[LineUp]) -> Vec<Record> {
        let mut records = Vec::new();
        for row in line_ups.iter().flat_map(|line_up| line_up.rows.iter()) {
            for (index, (engine, output)) in row.outputs.iter().enumerate() {
                let new = |answer| self.record(row, engine, output, answer);
                match self.errors(row, index).map(Vec::as_slice) {
                    None => records.push(new("missing")),
                    Some([]) => records.push(new("no error")),
                    Some(errors) => records.extend(
                        errors
                            .iter()
                            .map(|error| with_error(new("error"), error, [source(row), output])),
                    ),
                }
            }
        }
        records
    }

    fn record(&self, row: &Segment, engine: &EngineId, output: &str, answer: &str) -> Record {
        let mut record = Record::default();
        record
            .text("labelled_by", Some(format!("model: {}", self.model())))
            .text("document", row.document.as_ref())
            .text("segment", row.segment.as_ref())
            .text("target_lang", row.target_lang.as_ref().map(Lang::as_str))
            .text("engine", Some(engine))
            .text("source", row.source.as_ref())
            .text("mt", Some(output))
            .text("answer", Some(answer));
        record
    }
}

fn with_error(mut record: Record, error: &MarkedError, [source, output]: [&str; 2]) -> Record {
    let side = error.span.map(|span| {
        if span.in_source {
            ("source", source)
        } else {
            ("mt", output)
        }
    });
    record
        .text("category", error.category.as_ref())
        .text("severity", Some(&error.severity))
        .number("points", Some(error.points))
        .text("side", side.map(|(name, _)| name))
        .number("start", error.span.map(|span| span.start as f64))
        .number("end", error.span.map(|span| span.end as f64))
        .text(
            "error_text",
            error
                .span
                .zip(side)
                .map(|(span, (_, text))| &text[span.start..span.end]),
        );
    record
}

fn key(row: &Segment, output: &str) -> (Option<Lang>, [String; 2]) {
    (
        row.target_lang.clone(),
        [source(row), output].map(Into::into),
    )
}
