//! Which column of a table of judgements means what.

use std::str::FromStr;

use postedit_core::{composed, is_same_text};
use postedit_formats::table::PlainTable;

use super::Problem;
use crate::{Measure, is_same_name};

macro_rules! columns {
    ($($column:ident: $($name:literal)+,)+) => {
        /// What a column means.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        #[expect(missing_docs, reason = "each is the column of that name")]
        pub enum Column { $($column),+ }

        /// Each column's own name, then those of WMT, CREAMT, Green and others, from the best.
        const HEADERS: &[(Column, &[&str])] = &[$((Column::$column, &[$($name),+])),+];
    };
}

columns! {
    Rater: "rater" "rater_id" "reviewer" "rev" "annotator" "annotator_id" "judge" "judge_id" "evaluator" "worker" "username",
    TargetLang: "target_lang" "target_language" "tgt_lang" "trg_lang" "language" "lang",
    Subject: "subject" "domain" "topic",
    Document: "document" "doc" "document_id" "doc_id",
    Segment: "segment" "segment_id" "seg_id" "global_seg_id" "string_id" "sentence" "sentence_id" "src_id" "src_index" "unit" "item" "item_id",
    Sample: "sample",
    Engine: "engine" "system" "system_id" "mt_engine" "sys",
    Condition: "condition" "modality" "task_type",
    Interface: "ui_id",
    Participant: "participant" "translator" "tr" "user_id",
    Source: "source" "source_text" "src",
    Target: "target" "translation" "target_text" "mt" "tgt",
    Words: "source_words" "words" "word_count",
    Adequacy: "adequacy" "holistic_adequacy",
    Intelligibility: "intelligibility" "readability",
    Fluency: "fluency",
    Score: "score" "esa" "esa_score",
    Rank: "rank",
    Category: "category" "error_category" "error_type",
    Subcategory: "subcategory" "error_subcategory",
    Severity: "severity" "error_severity",
    Points: "points" "error_point" "error_points",
    ErrorText: "error_text",
    A: "a" "system_a" "system1" "system1_id" "item_a" "left",
    B: "b" "system_b" "system2" "system2_id" "item_b" "right",
    AParticipant: "a_participant",
    BParticipant: "b_participant",
    Winner: "winner" "better" "choice" "preference" "preferred" "judgement" "judgment" "result" "outcome" "vote",
    Loser: "loser",
    AWins: "a_wins" "wins_a",
    Ties: "ties",
    BWins: "b_wins" "wins_b",
    ARank: "a_rank" "system1_rank",
    BRank: "b_rank" "system2_rank",
    Task: "task",
    Value: "value" "rating" "label",
}

/// The columns that hold the judgement itself. Two that differ leave the result open.
const JUDGEMENTS: [Column; 10] = [
    Column::Adequacy,
    Column::Intelligibility,
    Column::Score,
    Column::Category,
    Column::Severity,
    Column::Points,
    Column::Winner,
    Column::AWins,
    Column::BWins,
    Column::Value,
];

/// The position of each [`Column`] in one table.
pub(super) type Found = [Option<usize>; HEADERS.len()];

/// Text that names no column.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{0:?} is not a role; choose one of: {roles}", roles = Vec::from_iter(HEADERS.iter().map(|it| it.1[0])).join(", "))]
pub struct UnknownColumn(String);

impl FromStr for Column {
    type Err = UnknownColumn;

    fn from_str(text: &str) -> Result<Self, UnknownColumn> {
        let found = HEADERS
            .iter()
            .find(|it| it.1.iter().any(|name| is_same_name(name, text)));
        found
            .map(|it| it.0)
            .ok_or_else(|| UnknownColumn(text.into()))
    }
}

impl Column {
    /// Every usual header, by which a table's header line is found.
    pub fn headers() -> impl Iterator<Item = &'static str> {
        HEADERS.iter().flat_map(|it| it.1).copied()
    }

    pub(super) fn name(self) -> &'static str {
        HEADERS[self as usize].1[0]
    }

    pub(super) fn of(measure: Measure) -> Self {
        measure
            .column()
            .parse()
            .expect("every measure has a column")
    }
}

pub(super) fn find(table: &PlainTable, named: &[(Column, String)]) -> Result<Found, Problem> {
    // `Adequacy (0-9)` is `adequacy`.
    let is_named = |header: &str, name: &str| {
        let (header, name) = (&*composed(header), &*composed(name));
        is_same_name(header, name)
            || header
                .split_once('(')
                .is_some_and(|it| is_same_name(it.0, name))
    };
    let position = |name: &str| {
        let mut found = table.header().enumerate().filter(|it| is_named(it.1, name));
        match (found.next(), found.next()) {
            (_, Some(_)) => Err(Problem::TwinColumns(name.into())),
            (first, None) => Ok(first.map(|it| it.0)),
        }
    };
    let mut found: Found = [None; HEADERS.len()];
    for (column, name) in named {
        found[*column as usize] = Some(position(name)?.ok_or_else(|| missing(table, name))?);
    }
    for (column, names) in HEADERS {
        for name in *names {
            if found[*column as usize].is_none() {
                found[*column as usize] = position(name)?.filter(|&it| !found.contains(&Some(it)));
            }
        }
    }
    for column in JUDGEMENTS
        .into_iter()
        .filter(|it| named.iter().all(|own| own.0 != *it))
    {
        let Some(chosen) = found[column as usize] else {
            continue;
        };
        for name in HEADERS[column as usize].1 {
            if let Some(rival) = position(name)?.filter(|&it| !found.contains(&Some(it)))
                && (0..table.rows()).any(|row| {
                    let theirs = table.text(row, rival);
                    !theirs.trim().is_empty() && !is_same_text(table.text(row, chosen), theirs)
                })
            {
                let header = |index| table.header().nth(index).unwrap_or_default().trim().into();
                return Err(Problem::TwoColumns {
                    role: column.name(),
                    first: header(chosen),
                    second: header(rival),
                });
            }
        }
    }
    Ok(found)
}

/// Which column was taken for the judgements, the rater and what was judged.
pub(super) fn describe(table: &PlainTable, found: &Found) -> String {
    let header = Vec::from_iter(table.header());
    let taken = HEADERS
        .iter()
        .zip(found)
        .filter_map(|((column, _), index)| {
            let header: String = header[(*index)?].trim().chars().take(60).collect();
            Some(format!("{} from “{header}”", column.name()))
        });
    format!("took {}", Vec::from_iter(taken).join(", "))
}

pub(super) fn missing(table: &PlainTable, wanted: &str) -> Problem {
    Problem::MissingColumn {
        wanted: wanted.into(),
        found: list(table),
    }
}

/// The first headers, for a message.
pub(super) fn list(table: &PlainTable) -> String {
    let short = table
        .header()
        .take(20)
        .map(|it| it.chars().take(30).collect::<String>());
    Vec::from_iter(short).join(", ")
}
