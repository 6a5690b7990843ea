//! Follows a published analysis on a study that has been analysed.

mod columns;
mod folder;
mod green_frames;
mod joins;

use columns::Columns;
use postedit_analysis::recipes::{self, Extras, Name, OUTCOMES};
use postedit_core::remedy::{Change, Command, Setting};
use postedit_core::{Explain, Message};
use postedit_files::{Input, InputError, TaggedText};
use postedit_formats::Encoding;

use crate::analyze::Analysis;

pub(crate) use columns::{OtherNumbers, other_numbers};

/// Which recipe to follow, and with what.
#[derive(Debug, Clone)]
pub struct Request {
    /// The recipe.
    pub name: Name,
    /// Tables whose columns are added to the rows.
    pub joins: Vec<Input>,
    /// The columns that are predictors, in place of all that were joined.
    pub covariates: Vec<String>,
    /// DivEMT's model of time, in place of building one.
    pub formula: Option<String>,
}

/// Why a recipe cannot be followed. Each message ends with the remedy.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum RecipeError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Recipe(#[from] recipes::RecipeError),
    #[error(
        "a recipe is for a study with conditions, and these files are everyday work; make a table of the rows to compare, with no origin column"
    )]
    EverydayWork,
    #[error(
        "{file}: no column says which rows a line is about; name one participant, document, \
         segment or target_lang (its columns: {found})"
    )]
    NoKey { file: String, found: String },
    #[error("{file}: no line is about any row of the study; check its {keys} against the study's")]
    NoMatch { file: String, keys: String },
    #[error(
        "{file}, line {line}: line {first} has the same {keys}; keep one line for each, \
         such as the mean of several raters, or add the column participant, document, segment, \
         target_lang or condition"
    )]
    RepeatedKey {
        file: String,
        line: u64,
        first: u64,
        keys: String,
    },
    #[error(
        "{file}, line {line}: {cell:?} in {column} is not a number; correct it, or leave it empty"
    )]
    NotANumber {
        file: String,
        line: u64,
        column: String,
        cell: String,
    },
    #[error("{0}: the table has no column of numbers to add; check the file")]
    NoNumbers(String),
    #[error("no column of numbers is named {wanted:?}; the choice is: {found}")]
    NoSuchCovariate { wanted: String, found: String },
}

impl Explain for RecipeError {
    fn explain(&self) -> Message {
        let text = Message::new(self);
        match self {
            Self::Input(cause) => cause.explain(),
            Self::Recipe(cause) => cause.explain(),
            Self::EverydayWork => text.with(Command::Convert.run("to start that table")),
            Self::NoSuchCovariate { .. } => text
                .with(Setting::Covariate.fix(Change::Check))
                .or(Setting::Join.fix(Change::Give).when("to add a table")),
            _ => text,
        }
    }
}

impl Analysis {
    /// Follows a recipe on the same rows. `encoding` is that of the joined tables.
    pub fn follow(
        &mut self,
        request: &Request,
        encoding: Option<&'static Encoding>,
        tagged: Option<&TaggedText>,
    ) -> Result<(), RecipeError> {
        if self.findings.own_work.is_some() {
            return Err(RecipeError::EverydayWork);
        }
        let mut columns = Columns::of(self);
        let mut notes = Vec::new();
        if request.name == Name::Green {
            columns.add_parts_of_speech(&self.segments, tagged);
            green_frames::add(&mut columns, &self.segments, &mut self.reading)?;
        }
        for input in &request.joins {
            notes.extend(joins::add(&mut columns, &self.segments, input, encoding)?);
            self.reading.files.push(input.clone());
        }

        let outcome = |name: &&str| Some((name.to_string(), columns.get(name)?.1.clone()));
        let extras = Extras {
            outcomes: OUTCOMES.iter().filter_map(outcome).collect(),
            covariates: columns.covariates(&request.covariates)?,
            formula: request.formula.clone(),
        };
        // The analysis has accepted these conditions, whoever declared them.
        let mut options = self.options.clone();
        let conditions = self.segments.iter().filter_map(|it| it.condition.clone());
        (options.declared_conditions).extend(std::collections::BTreeSet::from_iter(conditions));
        let mut recipe = recipes::follow(request.name, &self.segments, &options, &extras)?;
        recipe.notes.extend(notes);
        if let Some(ranks) = extras
            .outcomes
            .get("rank")
            .filter(|_| request.name == Name::Green)
        {
            (self.findings.check_ranks(&self.segments, ranks, &options))
                .map_err(recipes::RecipeError::from)?;
        }
        self.recipe = Some(recipe);
        Ok(())
    }
}
