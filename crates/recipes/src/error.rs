//! What keeps a recipe from being followed, and the remedies.

use postedit_analysis::AnalysisError;
use postedit_core::remedy::{Change, Command, Setting};
use postedit_core::{Explain, Message};
use postedit_files::InputError;
use postedit_stats::FitError;

/// Why a recipe cannot be followed.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum RecipeError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Analysis(#[from] AnalysisError),
    #[error(
        "a recipe compares conditions, and the usable rows have {0}; add work in another \
         condition"
    )]
    NothingToCompare(usize),
    #[error("the recipe's model of time, {formula}, cannot be fitted: {cause}")]
    NoModel { formula: String, cause: FitError },
    #[error("the formula: {0}")]
    Formula(FitError),
    #[error(
        "the formula must start with \"log(seconds) ~\", since the recipe reports changes in time"
    )]
    NotLogTime,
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
            Self::Analysis(cause) => cause.explain(),
            Self::NothingToCompare(_) => text.or(Setting::Recipe.fix(Change::Omit)),
            Self::NotLogTime => {
                text.with(Command::Fit.run("on the recipe's data.csv to model something else"))
            }
            Self::EverydayWork => text.with(Command::Convert.run("to start that table")),
            Self::NoSuchCovariate { .. } => text
                .with(Setting::Covariate.fix(Change::Check))
                .or(Setting::Join.fix(Change::Give).when("to add a table")),
            _ => text,
        }
    }
}
