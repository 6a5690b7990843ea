//! Which column of a table of judgements means what.

use std::str::FromStr;

use itertools::Itertools;
use postedit_core::is_same_text;
use postedit_review::Measure;

use super::Problem;
use crate::table::{ColumnRole, Headers, PlainTable, Unclear};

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
        Self::of_header(text).ok_or_else(|| UnknownColumn(text.into()))
    }
}

impl Column {
    /// Every usual header, by which a table's header line is found.
    pub fn headers() -> impl Iterator<Item = &'static str> {
        HEADERS.iter().flat_map(|it| it.1).copied()
    }

    pub(super) fn of(measure: Measure) -> Self {
        measure
            .column()
            .parse()
            .expect("every measure has a column")
    }
}

impl ColumnRole for Column {
    const REFUSES_TWINS: bool = true;

    fn aliases() -> impl Iterator<Item = (Self, &'static str)> {
        (HEADERS.iter()).flat_map(|&(column, names)| names.iter().map(move |&name| (column, name)))
    }

    /// `Adequacy (0-9)` is `adequacy`.
    fn stem(header: &str) -> Option<String> {
        Some(header.split_once('(')?.0.into())
    }

    fn takes_remark(self) -> bool {
        true
    }
}

pub(super) fn find(table: &PlainTable, named: &[(Column, String)]) -> Result<Found, Problem> {
    let header = |index| table.header().nth(index).unwrap_or_default().trim().into();
    let roles = assign(table, named).map_err(|unclear| match unclear {
        Unclear::Missing(name) => missing(table, &name),
        Unclear::Twins(name) => Problem::TwinColumns(name),
        Unclear::Rivals(role, [first, second]) => Problem::TwoColumns {
            role: role.own_name(),
            first: header(first),
            second: header(second),
        },
    })?;
    let mut found: Found = [None; HEADERS.len()];
    for (role, index) in roles {
        found[role as usize] = Some(index);
    }
    Ok(found)
}

fn assign(
    table: &PlainTable,
    named: &[(Column, String)],
) -> Result<Vec<(Column, usize)>, Unclear<Column>> {
    let headers = Headers::new(table.header(), Column::stem);
    let roles = headers.assign(named)?;
    let is_guessed = |role| JUDGEMENTS.contains(&role) && named.iter().all(|own| own.0 != role);
    for &(role, chosen) in roles.iter().filter(|(role, _)| is_guessed(*role)) {
        for alias in HEADERS[role as usize].1 {
            if let Some(rival) = headers.free_column(role, alias, &roles)?
                && (0..table.rows()).any(|row| {
                    let theirs = table.text(row, rival);
                    !theirs.trim().is_empty() && !is_same_text(table.text(row, chosen), theirs)
                })
            {
                return Err(Unclear::Rivals(role, [chosen, rival]));
            }
        }
    }
    Ok(roles)
}

/// Which column was taken for the judgements, the rater and what was judged.
pub(super) fn describe(table: &PlainTable, found: &Found) -> String {
    let header = Vec::from_iter(table.header());
    let taken = HEADERS
        .iter()
        .zip(found)
        .filter_map(|((column, _), index)| {
            let header: String = header[(*index)?].trim().chars().take(60).collect();
            Some(format!("{} from “{header}”", column.own_name()))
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
    let short = |header: &str| String::from_iter(header.chars().take(30));
    table.header().take(20).map(short).join(", ")
}
