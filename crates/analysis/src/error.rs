//! Why a set of rows cannot be analysed.

use postedit_core::remedy::{Change, Fix, Remedy, Setting};
use postedit_core::{ConditionId, Explain, Message, Origin};
use postedit_study::SCALE_TOP;

use crate::Exclusion;

/// Rows that contradict each other or say too little. Each message ends with the remedy.
#[derive(Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum AnalysisError {
    #[error("unknown condition \"{wanted}\" for work from scratch; the rows have: {found}")]
    NoSuchBaseline { wanted: ConditionId, found: String },
    #[error(
        "{origin}: unknown condition \"{condition}\", which only {rows} of the rows have (the \
         others: {others}); correct it"
    )]
    StrayCondition {
        origin: Origin,
        condition: ConditionId,
        rows: usize,
        others: String,
    },
    #[error(
        "{origin}: unknown condition \"{condition}\": it looks like work without MT, but is not \
         named ht or scratch; rename it if it is from scratch"
    )]
    ConditionWithoutMt {
        origin: Origin,
        condition: ConditionId,
    },
    #[error(
        "the rows have {found} conditions or engines and the limit is {limit}; check which column \
         was read as the condition"
    )]
    TooManyConditions { found: usize, limit: usize },
    #[error(
        "{second}: this person has another time for this segment and condition ({first}), {count} \
         rows are like that, and they do not look like visits to one text; add the document or \
         language column that tells them apart, or keep one row for each segment"
    )]
    RepeatedRows {
        first: Origin,
        second: Origin,
        count: usize,
    },
    #[error(
        "{second}: this person has another time for this text ({first}), and {count} rows are like \
         that; they may be visits to one segment or a text that occurs again, so add a segment \
         column, with the same number for visits and another for each occurrence, or a participant \
         or language column if those differ"
    )]
    VisitsOrRepetitions {
        first: Origin,
        second: Origin,
        count: usize,
        has_row_ids: bool,
    },
    #[error(
        "{origin}: this person has another row for this segment, and column {column:?} says that it \
         is another kind of work; keep only the rows of the translating, or remove that column to \
         have the times added up"
    )]
    VisitsOrStages { origin: Origin, column: String },
    #[error(
        "{origin}: further rows of a segment have longer times, as running totals do; keep only \
         each segment's last row, or if the rows are separate visits, number them in a column \
         \"visit\" to have their times added up"
    )]
    VisitsOrRunningTotals { origin: Origin },
    #[error(
        "{origin}: column {column:?} holds {value:?}, which cannot be read as a date, so the \
         order of this segment's rows is unknown; write the dates as in 2027-03-15 14:05, or \
         remove the column if the oldest rows come first"
    )]
    UnreadDates {
        origin: Origin,
        column: String,
        value: String,
    },
    #[error(
        "{second}: this person has another time for this segment in another file ({first}), and \
         such segments number {count}; if the files are versions of one table, keep only one, if \
         the rows are further visits, join them in one file, and if they are other people's or in \
         other languages, add a participant or language column"
    )]
    VisitsOrVersions {
        first: Origin,
        second: Origin,
        count: usize,
    },
    #[error(
        "{origin}: {reason}, as in most rows ({rows}); \
         fill in every cell of that column, and undo any merged cells"
    )]
    MostlyUnnamed {
        origin: Origin,
        rows: usize,
        reason: &'static str,
    },
    #[error(
        "{fastest}, but {slowest}; give all times in one unit, \
         or remove the rows of someone who did not really work"
    )]
    MixedUnits { fastest: String, slowest: String },
    #[error("no row has anything in a column {wanted:?}; choose among: {found}")]
    NoSuchColumn {
        wanted: String,
        found: String,
        is_time: bool,
    },
    #[error(
        "those columns make {found} groups and the limit is {limit}; name fewer, or ones with fewer values"
    )]
    TooManyGroups { found: usize, limit: usize },
    #[error(
        "{origin}: {value:?} in column {column:?} is no date, though most of the others are; write it as 2027-01-31"
    )]
    NotADate {
        origin: Origin,
        column: String,
        value: String,
    },
    #[error(
        "{origin}: {value:?} in column {column:?} may begin with the day or with the month, and no other date of that file shows which; write the dates as 2027-01-31"
    )]
    AmbiguousDate {
        origin: Origin,
        column: String,
        value: String,
    },
    #[error(
        "no segment of these files is in the split; pass the files that came back from that job, with their segments’ ids"
    )]
    NothingAssigned,
    #[error(
        "{0}: the split gave this job to several people, and nothing says whose file this is; put each person’s files in a folder with their name"
    )]
    WhoseFile(String),
    #[error(
        "{0}: two splits assign this job in different ways; pass only the one that was sent out"
    )]
    SplitTwice(String),
    #[error(
        "{origin}: the {column} {name:?} is not in the study file, which has: {known}; correct the row, or pass the file that the study was made from"
    )]
    NotInDesign {
        origin: Origin,
        column: &'static str,
        name: String,
        known: String,
    },
    #[error(
        "{origin}: {column} is {cell:?}, which is no point on a scale from 1 to {SCALE_TOP}; correct it or leave it empty"
    )]
    NotOnScale {
        origin: Origin,
        column: String,
        cell: String,
    },
    #[error(
        "{origin}: {participant} has both {} and {} as their {factor}, but each participant has only one; correct the rows, or pass the file that the study was made from", levels[0], levels[1]
    )]
    NotBetween {
        origin: Origin,
        participant: String,
        factor: String,
        levels: Box<[String; 2]>,
    },
    #[error("there are no rows to analyse; pass a log or a segment table")]
    NoRows,
    #[error(
        "{origin}: none of the {rows} rows can be used (this one: {reason}); analysis needs \
         finished work with its times, so fill in any that are empty; from PET, pass the .per log"
    )]
    NothingUsable {
        origin: Origin,
        rows: usize,
        reason: &'static str,
    },
    #[error(transparent)]
    TooManyItems(#[from] postedit_review::TooManyItems),
}

impl Explain for AnalysisError {
    fn explain(&self) -> Message {
        let text = Message::new(self);
        match self {
            Self::NoSuchBaseline { .. } => text.with(Setting::Scratch.fix(Change::Check)),
            Self::StrayCondition { condition, .. } => {
                text.or(Setting::Condition.set(condition).when("if it is meant"))
            }
            Self::ConditionWithoutMt { condition, .. } => text
                .or(Setting::Scratch.set(condition))
                .or(Setting::Condition
                    .set(condition)
                    .when("if it is post-editing")),
            Self::TooManyConditions { .. } => text.or(Setting::PoolEngines.fix(Change::TurnOn)),
            Self::VisitsOrRepetitions {
                has_row_ids: true, ..
            } => {
                let (role, header) = (Some("segment".into()), Some("id".into()));
                text.or(Remedy::from(Fix::NameColumn { role, header })
                    .when("if the ids do name segments"))
            }
            Self::MixedUnits { .. } => text.or(Setting::TimeUnit
                .fix(Change::Give)
                .when("if the times are right")),
            Self::NoSuchColumn { is_time: true, .. } => {
                text.with(Setting::OverTime.fix(Change::Check))
            }
            Self::NoSuchColumn { .. } | Self::TooManyGroups { .. } => {
                text.with(Setting::By.fix(Change::Check))
            }
            Self::NothingAssigned => text.with(Setting::Split.fix(Change::Check)),
            Self::NothingUsable { .. } => text.with(Setting::TimeUnit.fix(Change::Check)),
            _ => text,
        }
    }
}

impl AnalysisError {
    pub(crate) fn nothing_usable(excluded: &[Exclusion]) -> Self {
        excluded
            .first()
            .map_or(Self::NoRows, |first| Self::NothingUsable {
                origin: first.origin.clone(),
                rows: excluded.len(),
                reason: first.reason.explanation(),
            })
    }
}
