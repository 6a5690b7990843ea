//! Scoring tables of human judgements.

use std::collections::BTreeSet;
use std::path::Path;

use postedit_core::remedy::Command;
use postedit_core::{Explain, Message};
use postedit_formats::judgements::{
    Column, JudgementSheet, Problem, Reader, SheetError, judgement_rows,
};
use postedit_formats::table::PlainTable;
use postedit_formats::{Encoding, Format};
use postedit_review::{Agreement, Evidence, Level, Profile, ProfileError, Results, TooManyItems};

use crate::{Conversion, FileError, Input, InputError, Reading, files_in};

/// What the user says about their tables of judgements.
#[derive(Debug, Clone, Default)]
pub struct SheetOptions {
    /// Headers for roles, ahead of the usual names.
    pub columns: Vec<(Column, String)>,
    /// The encoding of files without a byte-order mark, if it is not UTF-8.
    pub encoding: Option<&'static Encoding>,
    /// The sheet to read of a workbook.
    pub sheet: Option<String>,
}

/// Why judgements could not be read or scored. Scores from only some of them would mislead.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum JudgementError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Sheet(#[from] SheetError),
    #[error("{0}: {1}")]
    Profile(String, ProfileError),
    #[error("{0}: the folder holds no table of judgements; check the path")]
    EmptyFolder(String),
    #[error(
        "nothing was judged by two different raters; check the rater column, and that they name the texts alike"
    )]
    NoOverlap,
    #[error("the pairs name no segment, so there are no ranks per sentence; add a column segment")]
    NoSentences,
    #[error("this holds only comparisons or ranks")]
    OnlyComparisons,
    #[error(
        "no comparison counts; give a and b with winner, or with a_wins and b_wins, from a rater who passed the controls"
    )]
    NoComparisons,
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    TooManyItems(#[from] TooManyItems),
}

impl Explain for JudgementError {
    fn explain(&self) -> Message {
        let text = Message::new(self);
        match self {
            Self::Input(cause) => cause.explain(),
            Self::Sheet(cause) => cause.explain(),
            Self::File(cause) => cause.explain(),
            Self::OnlyComparisons => text
                .with(Command::Rank.run("to order pairs"))
                .or(Command::Analyze.run("with ranks as judgements")),
            Self::Profile(_, cause) => text.with_remedies_of(cause),
            _ => text,
        }
    }
}

/// Reads a profile.
pub fn read_profile(input: &Input) -> Result<Profile, JudgementError> {
    let profile = Profile::parse(&input.text(None)?);
    profile.map_err(|it| JudgementError::Profile(input.to_string(), it))
}

impl SheetOptions {
    /// An input's likeliest table.
    pub fn table(&self, input: &Input) -> Result<PlainTable, JudgementError> {
        let (file, sheet) = (input.to_string(), self.sheet.as_deref());
        let table = PlainTable::read(input.open()?, &file, &self.headers(), self.encoding, sheet);
        Ok(table.map_err(|cause| input.unreadable(cause))?)
    }

    fn headers(&self) -> Vec<&str> {
        let mut headers = Vec::from_iter(self.columns.iter().map(|it| it.1.as_str()));
        Column::headers().for_each(|it| headers.push(it));
        headers
    }

    /// A file's table under its name. Of a workbook: the likeliest sheet and all with the same headers.
    fn tables(
        &self,
        input: &Input,
        notes: &mut Vec<Message>,
    ) -> Result<Vec<(String, PlainTable)>, JudgementError> {
        let (file, sheet) = (input.to_string(), self.sheet.as_deref());
        let all = PlainTable::read_all(input.open()?, &file, &self.headers(), self.encoding, sheet);
        let mut tables = all.map_err(|cause| input.unreadable(cause))?;
        let headers = |table: &PlainTable| {
            let known = table.header().filter_map(|it| it.parse::<Column>().ok());
            BTreeSet::from_iter(known.map(|it| it as usize))
        };
        let Some(first) = tables.first().map(|it| headers(&it.1)) else {
            return Err(input.unreadable(postedit_formats::Problem::Empty).into());
        };
        let is_other =
            |table: &PlainTable| first.is_empty() || table.rows() == 0 || headers(table) != first;
        for (sheet, _) in tables.extract_if(1.., |it| is_other(&it.1)) {
            let note =
                format!("{file}: sheet {sheet:?} has other headers or no rows, and was skipped");
            notes.push(note.into());
        }
        let is_alone = tables.len() == 1;
        for (name, _) in &mut tables {
            *name = if is_alone {
                file.clone()
            } else {
                format!("{file} ({name})")
            };
        }
        Ok(tables)
    }

    /// Passes each file, and each table in each folder, to `take`.
    fn each_sheet(
        &self,
        inputs: &[Input],
        mut take: impl FnMut(&JudgementSheet) -> Result<(), SheetError>,
    ) -> Result<Reading, JudgementError> {
        let (mut reading, mut described) = (Reading::default(), BTreeSet::new());
        for input in inputs {
            let (is_folder, read_before) = (input.folder().is_some(), reading.files.len());
            for file in input.folder().map_or(Ok(vec![input.clone()]), tables_in)? {
                let tables = self.tables(&file, &mut reading.notes)?;
                let read: Result<(), SheetError> = tables.iter().try_for_each(|(name, table)| {
                    let sheet = JudgementSheet::new(table, name, &self.columns)?;
                    take(&sheet)?;
                    let columns = sheet.describe();
                    let new = described.insert(columns.clone()).then_some(&columns);
                    let notes = new.into_iter().chain(table.notes());
                    reading
                        .notes
                        .extend(notes.map(|note| Message::new(note).at(name)));
                    Ok(())
                });
                match read {
                    Ok(()) => reading.files.push(file),
                    Err(error)
                        if is_folder && matches!(error.problem, Problem::NoJudgements(_)) =>
                    {
                        reading.skipped.push((file.name().into(), "no judgements"));
                    }
                    Err(error) => return Err(error.into()),
                }
            }
            if reading.files.len() == read_before {
                return Err(JudgementError::EmptyFolder(input.to_string()));
            }
        }
        Ok(reading)
    }

    /// Reads tables of scores, errors and votes.
    pub fn read(
        &self,
        inputs: &[Input],
        profile: &Profile,
    ) -> Result<(Evidence, Reading), JudgementError> {
        self.read_with(inputs, Reader::new(profile))
    }

    /// The scores in such tables.
    pub fn assess(
        &self,
        inputs: &[Input],
        profile: &Profile,
    ) -> Result<(Results, Reading), JudgementError> {
        let (evidence, reading) = self.read_with(inputs, Reader::new(profile).without_texts())?;
        Ok((postedit_review::assess(&evidence, profile)?, reading))
    }

    fn read_with(
        &self,
        inputs: &[Input],
        mut reader: Reader,
    ) -> Result<(Evidence, Reading), JudgementError> {
        let mut reading = self.each_sheet(inputs, |it| reader.add(it))?;
        let mut evidence = reader.finish();
        // They name files, which is no matter for a report.
        reading
            .notes
            .extend(evidence.notes.drain(..).map(Message::from));
        Ok((evidence, reading))
    }

    /// The agreement in tables of judgements, and in each table of `unit`, `rater` and `value`.
    pub fn agreement(
        &self,
        inputs: &[Input],
        profile: &Profile,
        level: Option<Level>,
    ) -> Result<(Vec<Agreement>, Reading), JudgementError> {
        let (mut reader, mut found) = (Reader::new(profile).without_texts(), Vec::new());
        let reading = self.each_sheet(inputs, |sheet| match sheet.agreement(level) {
            Some(agreement) => agreement.map(|it| found.extend(it)),
            None => reader.add(sheet),
        })?;
        found.extend(postedit_review::assess(&reader.finish(), profile)?.agreement);
        match found.is_empty() {
            true => Err(JudgementError::NoOverlap),
            false => Ok((found, reading)),
        }
    }
}

fn tables_in(folder: &Path) -> Result<Vec<Input>, InputError> {
    let files = files_in(folder)?.into_iter();
    let tables = files.filter(|(format, _)| format.is_some_and(Format::is_table));
    Ok(tables.map(|(_, path)| path.into()).collect())
}

/// A row for each translation, with its rank among those of its sentence.
pub fn ranks_per_sentence(results: &Results) -> Result<Conversion, JudgementError> {
    match results
        .ranking
        .as_ref()
        .map(|ranking| &ranking.sentences[..])
    {
        None | Some([]) => Err(JudgementError::NoSentences),
        Some(ranks) => Ok(Conversion::of_records(&[], judgement_rows(ranks))),
    }
}
