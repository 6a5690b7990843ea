//! The tables that lie beside a report.

use std::collections::HashMap;
use std::path::Path;

use postedit_analysis::Findings;
use postedit_core::Value;
use postedit_files::report_folder::{FILES, FINDINGS};
use postedit_files::{Conversion, FileError, is_post_edit, output, segment_rows};
use postedit_formats::judgements::{judgement_rows, vote_rows};
use postedit_formats::{Record, TableFormat, write_table};
use serde::Serialize;
use serde_json::Value as Json;

use crate::analyze::Analysis;

pub(crate) fn write(
    analysis: &Analysis,
    folder: &Path,
    files: &mut output::Batch,
) -> Result<(), FileError> {
    let findings = &analysis.findings;
    files.add(&folder.join(FINDINGS), |out| {
        serde_json::to_writer_pretty(&mut *out, findings)?;
        writeln!(out)
    })?;
    for name in Analysis::tables() {
        let Some((leading, records)) = table(analysis, name) else {
            continue;
        };
        files.add(&folder.join(format!("{name}.csv")), |out| {
            write_table(leading, records, TableFormat::Csv, out)
        })?;
    }
    Ok(())
}

impl Analysis {
    /// The names of the tables that lie beside a report.
    pub fn tables() -> impl Iterator<Item = &'static str> {
        FILES.into_iter().filter_map(|it| it.strip_suffix(".csv"))
    }

    /// The judgements and the votes that it rests on, as `lqa` and `rank` read them.
    pub fn judgements(&self) -> Conversion {
        Conversion::of_records(&[], judgements(self))
    }

    /// The table of this name, if there is one.
    pub fn table(&self, name: &str) -> Option<Conversion> {
        table(self, name).map(|(leading, records)| Conversion::of_records(leading, records))
    }
}

type Records<'a> = Box<dyn Iterator<Item = Record> + 'a>;

/// A table's leading columns, and its rows.
fn table<'a>(analysis: &'a Analysis, name: &str) -> Option<(&'static [&'static str], Records<'a>)> {
    const BY_LANG: &[&str] = &["target_lang", "condition"];
    let findings = &analysis.findings;
    let (leading, records): (&[&str], _) = match name {
        "advice" => (&["target_lang", "outcome", "engine"], advice(findings)),
        "comparisons" => (BY_LANG, flat(&findings.comparisons)),
        "engines" => (BY_LANG, flat(&findings.engine_comparisons)),
        "sensitivity" => (BY_LANG, sensitivity(findings)),
        "conditions" => (&["condition"], flat(&findings.conditions)),
        "languages" => (BY_LANG, flat(&findings.languages)),
        "participants" => (
            &["participant", "target_lang", "condition"],
            flat(&findings.participants),
        ),
        "documents" => (
            &["document", "target_lang", "condition"],
            flat(&findings.documents),
        ),
        "excluded" => (
            &["participant", "document", "segment", "reason"],
            excluded(findings),
        ),
        "summed" => (
            &[
                "participant",
                "document",
                "segment",
                "condition",
                "visits",
                "seconds",
            ],
            flat(&findings.input.summed_visits),
        ),
        "groups" => (BY_LANG, flat(&findings.production.groups)),
        "changes" => (BY_LANG, flat(&findings.production.changes)),
        "rate_card" => (
            &["target_lang", "origin", "band"],
            flat(&findings.production.rate_card),
        ),
        "segments" => return Some((&segment_rows::LEADING, Box::new(segments(analysis)))),
        "distances" => {
            let distances = findings.own_work.iter().flat_map(|it| &it.edit_distance);
            (
                &["document", "segment"],
                distances.flat_map(|it| flat(&it.segments)).collect(),
            )
        }
        _ => return None,
    };
    Some((leading, Box::new(records.into_iter())))
}

fn advice(findings: &Findings) -> Vec<Record> {
    let mut records = flat(&findings.advice);
    for (record, advice) in records.iter_mut().zip(&findings.advice) {
        let tied = Vec::from_iter(advice.engines.iter().skip(1).map(|it| it.as_str()));
        (record.text("engine", advice.engines.first()))
            .text("tied_with", (!tied.is_empty()).then(|| tied.join(", ")));
    }
    records
}

fn sensitivity(findings: &Findings) -> Vec<Record> {
    let mut records = Vec::new();
    for comparison in &findings.comparisons {
        for mut record in flat(&comparison.sensitivity) {
            record
                .text(
                    "target_lang",
                    comparison.langs.target_lang.as_ref().map(|it| it.as_str()),
                )
                .text(
                    "source_lang",
                    comparison.langs.source_lang.as_ref().map(|it| it.as_str()),
                )
                .text("condition", Some(&comparison.condition));
            records.push(record);
        }
    }
    records
}

fn excluded(findings: &Findings) -> Vec<Record> {
    let mut records = flat(&findings.excluded);
    for (record, exclusion) in records.iter_mut().zip(&findings.excluded) {
        record
            .text("file", Some(&exclusion.origin.file))
            .number("line", Some(exclusion.origin.line as f64));
    }
    records
}

/// Every row that was read, with its visits added up, and the reason if it was left out.
pub(crate) fn segments(analysis: &Analysis) -> impl Iterator<Item = Record> {
    // XML may have many segments on one line.
    let excluded = analysis.findings.excluded.iter();
    let reasons: HashMap<_, _> = excluded
        .map(|it| ((&it.origin, &it.segment), it.reason.id()))
        .collect();
    let scratch = analysis.options.scratch.as_ref();
    let read = segment_rows::records(&analysis.segments, move |it| is_post_edit(it, scratch))
        .zip(&analysis.segments)
        .map(move |((mut record, _), segment)| {
            record.text(
                "excluded",
                reasons.get(&(&segment.origin, &segment.segment)),
            );
            if segment.summed.is_some() {
                record.number("rows", Some(segment.rows() as f64));
            }
            record
        });
    read.chain(analysis.dropped.iter().map(|(segment, reason)| {
        let mut record = segment_rows::plain_record(segment);
        record.text("excluded", Some(reason.id()));
        record
    }))
}

/// The judgements and the votes that the report rests on.
pub(crate) fn judgements(analysis: &Analysis) -> Vec<Record> {
    let evidence = &analysis.options.reviewed.evidence;
    [
        judgement_rows(&evidence.judgements),
        vote_rows(&evidence.votes),
    ]
    .concat()
}

/// A row for each item, with a column for each field of its JSON: `time_saved_low` and so on.
pub(crate) fn flat<T: Serialize>(items: &[T]) -> Vec<Record> {
    let record = |item| {
        let mut record = Record::default();
        let json = serde_json::to_value(item).expect("findings have only text for keys");
        add_fields(&mut record, "", json);
        record
    };
    items.iter().map(record).collect()
}

fn add_fields(record: &mut Record, column: &str, json: Json) {
    let value = match json {
        Json::Object(fields) => {
            for (name, field) in fields {
                add_fields(
                    record,
                    format!("{column}_{name}").trim_start_matches('_'),
                    field,
                );
            }
            return;
        }
        // A list has a table of its own, or is in the JSON only.
        Json::Array(_) | Json::Null => None,
        Json::Bool(flag) => Some(Value::Number(flag.into())),
        Json::Number(number) => number.as_f64().map(Value::Number),
        Json::String(text) => Some(Value::Text(text)),
    };
    record.fill(column.into(), value);
}
