//! What can be wrong with a file, and what to do about it.

use std::fmt;

use postedit_core::remedy::{Change, Fix, Remedy, Setting};
use postedit_core::{Explain, Message, Start, UnknownLang, role_in_words};

use crate::table::Role;

/// A problem and the line that it is on. The caller adds the file's name.
#[derive(Debug, PartialEq, thiserror::Error)]
pub struct ReadError {
    /// The line, from 1, unless the whole file is at fault.
    pub line: Option<u64>,
    /// The cause and its remedy.
    pub problem: Problem,
}

impl Explain for ReadError {
    fn explain(&self) -> Message {
        match self.line {
            Some(line) => self.problem.explain().at(format!("line {line}")),
            None => self.problem.explain(),
        }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.explain().fmt(f)
    }
}

impl From<Problem> for ReadError {
    fn from(problem: Problem) -> Self {
        Self {
            line: None,
            problem,
        }
    }
}

/// Why a file cannot be read. Each message ends with the remedy.
#[derive(Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum Problem {
    #[error("the file cannot be read to its end ({0}); copy or download it again")]
    Unreadable(String),
    #[error("the file holds more than {0} MB of text; split it into several")]
    TooLarge(u64),
    #[error("the text is not {0}; save the file as UTF-8")]
    WrongEncoding(&'static str),
    #[error(
        "this is not a text file, nor another format that postedit reads; save a table as xlsx or CSV, or export a job as XLIFF"
    )]
    NotText,
    #[error(
        "this is not plain text with a line feed after each segment; save it as that, in UTF-8"
    )]
    NotLines,
    #[error("the line is over the limit of 250000 bytes; put each segment on a line of its own")]
    LongLine,
    #[error("the file holds no segments; check that it is the right one")]
    Empty,

    #[error("{}", missing_columns(wanted, found))]
    MissingColumns { wanted: Vec<Role>, found: String },
    #[error("no column named {wanted:?}; choose one of: {found}")]
    NoSuchColumn { wanted: String, found: String },
    #[error(
        "the columns {first:?} and {second:?} could each be the {}, and they differ; \
         remove one",
        role_in_words(role)
    )]
    TwoColumns {
        role: &'static str,
        first: String,
        second: String,
    },
    #[error(
        "the column {column:?} looks like the {}, and would not be read",
        role_in_words(role)
    )]
    UnreadColumn { role: &'static str, column: String },
    #[error(
        "column {0:?} is filled only where its value changes, as when merged cells are saved as \
         CSV; fill in every cell of it, or pass the workbook itself"
    )]
    NotFilledDown(String),
    #[error(
        "column {0:?} holds formulas whose values were never calculated; open the workbook in a \
         spreadsheet program, let it calculate, and save it"
    )]
    FormulaWithoutValue(String),
    #[error("this table cannot be read a piece at a time; read it whole")]
    NotOnlyFigures,
    #[error(
        "a cell of column {0:?} is merged over several rows, and may be their total or the figure \
         of each; unmerge it, and give each row its own"
    )]
    MergedFigure(String),
    #[error("the table has more than {0} columns; remove those that are not needed")]
    TooManyColumns(usize),
    #[error("two columns are named {0:?} and they differ here; rename or remove one")]
    TwinColumns(String),
    #[error(
        "the row has {found} cells but the header has {expected}; \
         put quotation marks around a cell that contains the separator"
    )]
    TooManyCells { found: usize, expected: usize },
    #[error(
        "the file stops in the middle of a row, after {found} of {expected} cells; \
         copy it again, or complete the row"
    )]
    CutRow { found: usize, expected: usize },
    #[error(
        "a cell opens with a quotation mark but does not end with one; copy the file again if it \
         was cut short, or else write quotation marks inside a cell twice"
    )]
    OpenQuote,
    #[error("this is not a JSON object ({0}); write one complete object on each line")]
    BadJson(String),
    #[error("this is not a JSON array of objects ({0}); download or export the file again")]
    BadJsonArray(String),
    #[error(
        "this cannot be read as Parquet or Arrow ({0}); export it again, with Snappy or Zstandard compression"
    )]
    BadColumnar(String),
    #[error(
        "this page reads no Parquet or Arrow; save the table as CSV, or use the postedit program"
    )]
    ColumnarInABrowser,
    #[error(
        "column {column:?} holds {value:?}, which is not a time; \
         write a number or 0:01:23.4, or leave the cell empty"
    )]
    NotATime { column: String, value: String },
    #[error("column {column:?} holds {value:?}, which is not a count; correct or empty the cell")]
    NotACount { column: String, value: String },
    #[error("column {column:?} holds {value:?}, which is neither yes nor no; write 1 or 0")]
    NotAFlag { column: String, value: String },
    #[error(
        "column {column:?} holds {value:?}, which is no known origin; write one of: {} \
         (typed is from scratch), or rename the column if it means something else",
        Start::names().join(", ")
    )]
    UnknownOrigin { column: String, value: String },
    #[error("{value:?} in column {column:?} may hold a decimal mark or a thousands separator")]
    AmbiguousNumber { column: String, value: String },
    #[error("the times in column {column:?} give {pace:.2} seconds a word, which is no human pace")]
    DoubtfulTimeUnit {
        column: String,
        pace: f64,
        units: Vec<&'static str>,
    },
    #[error("{value:?} in column {column:?} is no unit of time; write ms, s, min or h")]
    UnknownTimeUnit { column: String, value: String },
    #[error(
        "the times in column {column:?} never reach 60, and column {minutes:?} looks like their \
         minutes; if it is, name the two columns minutes and seconds, and if it is not, remove it"
    )]
    UnreadMinutes { column: String, minutes: String },
    #[error(
        "no time in column {column:?} has a fraction of .60 or more, so {value:?} may be a clock's \
         reading ({unit}) and no decimal; if it is a decimal, put the word decimal into the header, and \
         if it is a reading, write the times with a colon"
    )]
    Sixtieths {
        column: String,
        value: String,
        unit: &'static str,
    },
    #[error(
        "the times in column {column:?} are rounded to {}, which is too coarse for rows this short \
         and would bend the saving; time each row to the second, or time whole documents",
        if *step == 60 { "whole minutes".into() } else { format!("steps of {step} seconds") }
    )]
    CoarseTimes { column: String, step: u64 },
    #[error("column {column:?}: {cause}")]
    Lang { column: String, cause: UnknownLang },

    #[error("the XML is broken ({0}); copy the file again from the computer that made it")]
    BadXml(String),
    #[error(
        "the file is truncated: it ends inside <{0}>; \
         copy it again from the computer that made it, or use a backup"
    )]
    TruncatedXml(String),
    #[error(
        "{0} is not a character or one of XML's own entities, and postedit expands no others; write the text in its place"
    )]
    UnknownEntity(String),
    #[error("one element holds more than {0} MB; check that this is the right file")]
    ElementTooLarge(u64),
    #[error("a segment holds more than {0} MB of text; split it into sentences or paragraphs")]
    SegmentTooLong(usize),
    #[error(
        "the XML starts with <{0}>; pass XLIFF, TMX, TBX, or a log of PET, Translog-II or Qualitivity"
    )]
    UnknownXml(String),
    #[error("the archive cannot be opened ({0}); copy it again, or save it without a password")]
    BadArchive(String),
    #[error("the archive holds more than {0} files; unpack it and pass those that are needed")]
    TooManyEntries(usize),
    #[error(
        "the archive holds no XLIFF, spreadsheet or Word document; unpack it and pass its files"
    )]
    UnknownArchive,
    #[error(
        "this is neither XLIFF nor a package of it; export the job from the translation tool as a bilingual file"
    )]
    NotBilingual,
    #[error("the file names no target language, which XLIFF 2 needs beside a translation")]
    NoTargetLanguage,
    #[error("{entry} in it: {cause}")]
    InArchive {
        entry: String,
        cause: Box<ReadError>,
    },
    #[error("a sheet has more than {0} million cells; split it, or save it as CSV")]
    TooManyCellsInSheet(usize),
    #[error("sheet {sheet:?}: {cause}")]
    InSheet {
        sheet: String,
        cause: Box<ReadError>,
    },
    #[error("no sheet named {wanted:?}; choose one of: {found}")]
    NoSuchSheet { wanted: String, found: String },
    #[error("no entry is in {wanted}, which was asked for; the file has: {found}")]
    NoSuchLanguage { wanted: String, found: String },
    #[error("this is a document, with no translations in it; pass the bilingual file or a table")]
    OnlyADocument,
    #[error("{0:?} is not part of a PO entry; correct the line, or export the file again")]
    BadPo(String),
    #[error(
        "the file has {found} lines but the first has {expected}; parallel files need the same number"
    )]
    NotParallel { found: usize, expected: usize },
    #[error(
        "{0:?} is not a time as GroTE writes it (2024-05-17 09:30:12.345); pass the log as it was downloaded"
    )]
    BadTimestamp(String),
    #[error("{0:?} is no event that GroTE logs; pass the log as it was downloaded")]
    UnknownEvent(String),
    #[error("elements are nested more than {0} deep; check that this is the right file")]
    TooDeep(usize),
    #[error("the XML starts with <{0}> where PET writes <job>; pass a .per or .pej file")]
    NotPet(String),
    #[error("<{element}> has no {attribute} attribute; restore the file as PET wrote it")]
    MissingAttribute {
        element: String,
        attribute: &'static str,
    },
    #[error("{what} is {value:?}, which PET never writes; restore the file as PET wrote it")]
    BadPetValue { what: &'static str, value: String },
    #[error("unknown condition {0:?}; a PET unit's type must be ht or pe")]
    UnknownUnitType(String),

    #[error("this is no complete line of an action log, from start to end; copy the file again")]
    NotAnActionLog,
    #[error("the files around this log have no text for this line; keep the study's folder whole")]
    ActionLogWithoutText,
    #[error("this is not CoNLL-U; each word needs a line of ten fields between tabs")]
    NotConllu,
}

impl Explain for Problem {
    fn explain(&self) -> Message {
        let text = Message::new(self);
        match self {
            Self::WrongEncoding(_) => text.or(Setting::Encoding
                .fix(Change::Give)
                .when("to name the encoding that it was saved in")),
            Self::MissingColumns { wanted, found } => missing_columns(wanted, found),
            Self::NoSuchColumn { .. } => text.with(Setting::Column.fix(Change::Check)),
            Self::TwoColumns { role, .. } => text.or(Remedy::name_column(role)),
            Self::UnreadColumn { role, column } => {
                let name = Fix::NameColumn {
                    role: Some(role.to_string()),
                    header: Some(column.clone()),
                };
                text.with(Remedy::from(name).when("if it is"))
                    .or(Remedy::from(Fix::IgnoreColumn(role.to_string())).when("if it is not"))
            }
            Self::AmbiguousNumber { .. } => text
                .with(Setting::Decimal.set("comma"))
                .or(Setting::Decimal.set("point")),
            Self::DoubtfulTimeUnit { units, .. } => {
                let remedy = |unit: &&str| match unit.contains('.') {
                    true => Setting::TimeUnit.set(unit).when("if 1.30 means 1:30"),
                    false => Setting::TimeUnit.set(unit),
                };
                units.iter().map(remedy).fold(text, Message::with)
            }
            Self::Sixtieths { unit, .. } => text.or(Setting::TimeUnit.set(unit)),
            Self::NoSuchSheet { .. } => text.with(Setting::Sheet.fix(Change::Check)),
            Self::NoSuchLanguage { .. } => text.with(Setting::Langs.fix(Change::Check)),
            Self::NoTargetLanguage => text.with(Setting::Langs.set("en,de").when("to name it")),
            Self::InArchive { entry, cause } => cause.explain().at(format!("{entry} in it")),
            Self::InSheet { sheet, cause } => cause.explain().at(format!("sheet {sheet:?}")),
            _ => text,
        }
    }
}

impl From<std::io::Error> for Problem {
    fn from(error: std::io::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}

impl Problem {
    /// This problem, on a line.
    pub fn at(self, line: u64) -> ReadError {
        ReadError {
            line: Some(line),
            problem: self,
        }
    }
}

fn missing_columns(roles: &[Role], found: &str) -> Message {
    let names = Vec::from_iter(roles.iter().map(|role| role.name()));
    let text = Message::new(format!("no column for {}; add it", names.join(", ")))
        .or(Remedy::name_column(names.first().unwrap_or(&"ROLE")));
    let has_origin = found.split(", ").any(|it| it.parse() == Ok(Role::Origin));
    let text = match (roles, roles.contains(&Role::Condition)) {
        ([Role::Participant], _) => text.or(Setting::Participant.fix(Change::Give).when("if one person did all the work")),
        ([Role::Source], _) => text.then(", or add a source_words column"),
        ([Role::Origin], _) => text.then(", and write mt or typed in each of its rows"),
        ([Role::Document], _) => text.then(", and name the job in each of its rows"),
        (_, true) if has_origin => text.then("; origin stands in for the condition only beside source and target, or beside times and word counts, so for your own work add what is missing"),
        (_, true) => text.then("; for your own work, an origin column that says mt or typed in each row will do"),
        _ => text,
    };
    text.then(format!(". The file has: {found}"))
}

/// The start of a value, short enough for a message.
pub(crate) fn excerpt(value: &str) -> String {
    match value.char_indices().nth(60) {
        Some((end, _)) => format!("{}…", &value[..end]),
        None => value.to_owned(),
    }
}
