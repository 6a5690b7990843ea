//! Judgements in spreadsheets: reading other tools' and our own, and writing them.

mod blind;
mod columns;
mod names;
mod scores;
#[cfg(test)]
mod tests;
mod votes;
mod write;

use std::sync::Arc;

use foldhash::HashMap;
use names::Names;
use postedit_core::remedy::{Fix, Remedy};
use postedit_core::{Explain, Lang, Message, Origin};
use postedit_review::{Agreement, Author, BadAnswer, Evidence, Level, Place, Profile};

pub use blind::{read_answers, write_questions};
pub use columns::{Column, UnknownColumn};
pub use write::{judgement_rows, vote_rows};

use crate::error::excerpt;
use crate::table::{ColumnRole, PlainTable};
/// What is wrong in a table, and where.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{file}{}: {problem}", line.map(|it| format!(", line {it}")).unwrap_or_default())]
pub struct SheetError {
    /// The file.
    pub file: String,
    /// The line, unless the whole file is at fault.
    pub line: Option<u64>,
    /// The cause and its remedy.
    pub problem: Problem,
}

impl Explain for SheetError {
    fn explain(&self) -> Message {
        let (text, role, header) = (Message::new(self), None, None);
        match &self.problem {
            Problem::NoJudgements(_) => text.with(Fix::NameColumn { role, header }),
            Problem::MissingColumn { .. } => text.or(Fix::NameColumn { role, header }),
            Problem::TwoColumns { role, .. } => text.or(Remedy::name_column(role)),
            _ => text,
        }
    }
}

/// Why a table of judgements cannot be read. Each message ends with the remedy.
#[derive(Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum Problem {
    #[error(
        "no column holds a judgement (found: {0}); it needs severity, score, adequacy, fluency, \
         intelligibility or rank, or a and b with winner or with a_wins and b_wins"
    )]
    NoJudgements(String),
    #[error("there is no column {wanted:?} (found: {found}); add it")]
    MissingColumn { wanted: String, found: String },
    #[error("two columns are named {0:?}; rename or remove one")]
    TwinColumns(String),
    #[error(
        "the columns {first:?} and {second:?} could each be the {role}, and they differ; \
         remove one"
    )]
    TwoColumns {
        role: &'static str,
        first: String,
        second: String,
    },
    #[error(
        "this pair has other counts the other way round, in {0}; correct one row, or add the two up"
    )]
    NotMirrored(Origin),
    #[error(
        "this row is model-labelled, and cannot stand in for a person's judgement; have people review the text"
    )]
    ModelLabelled,
    #[error("no row holds a judgement; fill some in")]
    Empty,
    #[error("{column} is {value:?}, which is not {wanted}; correct it")]
    BadCell {
        column: &'static str,
        value: String,
        wanted: &'static str,
    },
    #[error(
        "this rater has judged this already, in {0}; remove one, or tell them apart by rater, segment or system"
    )]
    Duplicate(Origin),
    #[error("{0:?} is compared with itself; correct one of the names")]
    SamePair(String),
    #[error("the winner {0:?} may be the system of that name or the side; write left or right")]
    NameOrSide(String),
    #[error("the severity says that there is no error, and the row names one; change either")]
    ErrorAndNone,
    #[error(
        "{0:?} is in neither the translation nor the source; copy the words exactly, or leave the cell empty"
    )]
    NotInText(String),
    #[error(
        "this is not task {0} of this rater; use the rater's own sheet, with its task and source columns unchanged"
    )]
    OtherTask(usize),
    #[error(
        "task {0} has another answer in the review already; empty the row, or change it in the browser"
    )]
    Answered(usize),
    #[error(transparent)]
    Answer(#[from] BadAnswer),
}

/// A table, and what its columns mean.
pub struct JudgementSheet<'a> {
    table: &'a PlainTable,
    file: &'a str,
    columns: columns::Found,
}

/// One row of a sheet.
#[derive(Clone, Copy)]
struct Row<'a> {
    sheet: &'a JudgementSheet<'a>,
    index: usize,
}

/// Who voted, on which text, between which two.
type Ballot = (Option<String>, Place, [Author; 2]);

/// Gathers tables, and finds the judgements that are in more than one place.
pub struct Reader<'a> {
    profile: &'a Profile,
    evidence: Evidence,
    /// Each rater's judgement of each text: its index, its file's number and its first line.
    judged: HashMap<String, (usize, usize, u64)>,
    /// Each rater's vote on each pair: where it stands, and its index.
    voted: HashMap<Ballot, (Origin, usize)>,
    files: Vec<Arc<str>>,
    names: Names,
    keeps_texts: bool,
}

impl<'a> Reader<'a> {
    /// A reader that holds scores to the scales and severities of a profile.
    pub fn new(profile: &'a Profile) -> Self {
        Self {
            profile,
            evidence: Evidence::default(),
            judged: HashMap::default(),
            voted: HashMap::default(),
            files: Vec::new(),
            names: Names::default(),
            keeps_texts: true,
        }
    }

    /// The same for scores alone: sources and translations are counted and checked, but not kept.
    pub fn without_texts(self) -> Self {
        Self {
            keeps_texts: false,
            ..self
        }
    }

    /// Adds a table of votes on pairs, or of scores and errors.
    pub fn add(&mut self, sheet: &JudgementSheet) -> Result<(), SheetError> {
        self.files.push(sheet.file.into());
        let has_pairs = [Column::A, Column::B, Column::Loser]
            .iter()
            .any(|&it| sheet.has(it));
        let added = match has_pairs {
            true => self.add_votes(sheet)?,
            false => self.add_judgements(sheet)?,
        };
        match sheet.table.rows() - added {
            _ if added == 0 => return Err(sheet.error(Problem::Empty)),
            0 => {}
            1 => self.note(sheet, "one row has no judgement, and is left out"),
            rows => self.note(
                sheet,
                &format!("{rows} rows have no judgement, and are left out"),
            ),
        }
        Ok(())
    }

    fn note(&mut self, sheet: &JudgementSheet, note: &str) {
        self.evidence.notes.push(format!("{}: {note}.", sheet.file));
    }

    /// All that the tables hold.
    pub fn finish(self) -> Evidence {
        self.evidence
    }
}

impl<'a> JudgementSheet<'a> {
    /// Finds the columns by their usual names, or by those that the user gave.
    pub fn new(
        table: &'a PlainTable,
        file: &'a str,
        named: &[(Column, String)],
    ) -> Result<Self, SheetError> {
        let labels = table.columns_named("labelled_by");
        let is_a_models = |&row: &usize| {
            (labels.iter()).any(|&column| table.text(row, column).trim().starts_with("model"))
        };
        if let Some(row) = (0..table.rows()).find(is_a_models) {
            return Err(SheetError {
                file: file.into(),
                line: Some(table.line(row)),
                problem: Problem::ModelLabelled,
            });
        }
        let columns = columns::find(table, named).map_err(|problem| SheetError {
            file: file.into(),
            line: None,
            problem,
        })?;
        Ok(Self {
            table,
            file,
            columns,
        })
    }

    /// The agreement in a table of `unit`, `rater` and `value`, unless it is another kind of table.
    ///
    /// Values that are not all numbers are categories.
    pub fn agreement(&self, level: Option<Level>) -> Option<Result<Option<Agreement>, SheetError>> {
        let read = || {
            self.require(Column::Rater)?;
            self.require(Column::Segment)?;
            let (mut numbers, mut words) = (0, 0);
            for row in self.rows() {
                match row.number(Column::Value) {
                    Ok(number) => numbers += usize::from(number.is_some()),
                    Err(_) => words += 1,
                }
            }
            // A typo among numbers must not turn them all into labels.
            let (are_numbers, are_words) = (words == 0, words >= numbers);
            let is_nominal = level.map_or(!are_numbers && are_words, |it| it == Level::Nominal);
            let (mut seen, mut categories, mut ratings) =
                (HashMap::default(), HashMap::default(), Vec::new());
            let mut spellings = Names::default();
            for row in self.rows() {
                let value = match row.number(Column::Value) {
                    Ok(None) => continue,
                    Ok(Some(number)) if are_numbers || !is_nominal => number,
                    Err(error) if !is_nominal => return Err(error),
                    _ => {
                        let next = categories.len() as f64;
                        *categories
                            .entry(names::id(row.required(Column::Value)?).to_lowercase())
                            .or_insert(next)
                    }
                };
                let unit = (
                    row.name(Column::TargetLang).map(str::to_lowercase),
                    row.name(Column::Document).map(names::id),
                    names::id(row.required(Column::Segment)?),
                    row.name(Column::Engine).map(|it| spellings.usual(it)),
                );
                let rater = spellings.usual(row.required(Column::Rater)?);
                if let Some(first) = seen.insert((unit.clone(), rater.clone()), row) {
                    return Err(row.error(Problem::Duplicate(first.origin())));
                }
                ratings.push((unit, rater, value));
            }
            let levels = match level {
                _ if is_nominal => vec![Level::Nominal],
                Some(level) => vec![level],
                None => vec![
                    Level::Interval,
                    Level::Ordinal,
                    Level::Nominal,
                    Level::Ratio,
                ],
            };
            Ok(Agreement::of("Value", ratings, &levels))
        };
        self.has(Column::Value).then(read)
    }

    /// Which column was taken for what.
    pub fn describe(&self) -> String {
        columns::describe(self.table, &self.columns)
    }

    fn has(&self, column: Column) -> bool {
        self.columns[column as usize].is_some()
    }

    fn require(&self, column: Column) -> Result<(), SheetError> {
        match self.has(column) {
            true => Ok(()),
            false => Err(self.error(columns::missing(self.table, column.own_name()))),
        }
    }

    fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.table.rows()).map(|index| Row { sheet: self, index })
    }

    fn error(&self, problem: Problem) -> SheetError {
        SheetError {
            file: self.file.into(),
            line: None,
            problem,
        }
    }
}

impl<'a> Row<'a> {
    fn origin(self) -> Origin {
        Origin {
            file: self.sheet.file.into(),
            line: self.sheet.table.line(self.index),
        }
    }

    fn error(self, problem: impl Into<Problem>) -> SheetError {
        SheetError {
            line: Some(self.origin().line),
            ..self.sheet.error(problem.into())
        }
    }

    fn bad_cell(self, column: Column, wanted: &'static str) -> SheetError {
        let value = excerpt(self.text(column).unwrap_or_default());
        self.error(Problem::BadCell {
            column: column.own_name(),
            value,
            wanted,
        })
    }

    /// A cell without the space around it, unless it is empty.
    fn text(self, column: Column) -> Option<&'a str> {
        let cell = self
            .sheet
            .table
            .text(self.index, self.sheet.columns[column as usize]?);
        Some(cell.trim()).filter(|it| !it.is_empty())
    }

    /// A name as it was before a data frame with gaps turned `7` into `7.0`.
    fn name(self, column: Column) -> Option<&'a str> {
        let name = self.text(column)?;
        Some(
            name.strip_suffix(".0")
                .filter(|it| it.parse::<u64>().is_ok())
                .unwrap_or(name),
        )
    }

    fn required(self, column: Column) -> Result<&'a str, SheetError> {
        self.name(column)
            .ok_or_else(|| self.error(BadAnswer::Missing(column.own_name())))
    }

    fn number(self, column: Column) -> Result<Option<f64>, SheetError> {
        let Some(index) = self.sheet.columns[column as usize] else {
            return Ok(None);
        };
        let number = self.sheet.table.number(self.index, index);
        number.map_err(|_| self.bad_cell(column, "a number"))
    }

    fn count(self, column: Column) -> Result<Option<u32>, SheetError> {
        let refusal = || self.bad_cell(column, "a whole number of 0 or more, in plain digits");
        match self.number(column).map_err(|_| refusal())? {
            Some(it) if it.fract() != 0.0 || !(0.0..1e9).contains(&it) => Err(refusal()),
            number => Ok(number.map(|it| it as u32)),
        }
    }

    /// What the row is about. With no id, a segment goes by its source.
    fn place(self) -> Result<Place, SheetError> {
        let lang = self.text(Column::TargetLang).map(|it| it.parse::<Lang>());
        let lang = lang
            .transpose()
            .map_err(|_| self.bad_cell(Column::TargetLang, "a language"))?;
        let (document, sample) = (self.name(Column::Document), self.name(Column::Sample));
        let source = || Some(scores::unmarked(self.text(Column::Source)?).0.into_owned());
        let segment = self.name(Column::Segment).map(names::id).or_else(source);
        Ok(Place {
            target_lang: lang.map(|it| it.to_string()),
            document: document.map(names::id),
            sample: sample
                .or(document.filter(|_| segment.is_none()))
                .map(str::to_owned),
            segment: segment.filter(|_| sample.is_none()),
        })
    }
}
