//! `postedit analyze --recipe`

use clap::ValueEnum;
use postedit_analysis::recipes::{Name, Recipe};
use postedit_commands::Analysis;
use postedit_commands::recipes::Request;
use postedit_files::{Input, InputOptions, TaggedText};

#[derive(clap::Args)]
#[command(next_help_heading = "Recipe")]
pub struct RecipeArgs {
    /// Also follow a published analysis, with tables for a paper and an R script to check them
    #[arg(long, value_enum, ignore_case = true)]
    recipe: Option<Choice>,
    /// A table of ranks or covariates, keyed by participant, document or segment; may be repeated
    #[arg(long = "join", value_name = "FILE", requires = "recipe")]
    joins: Vec<Input>,
    /// The columns or answers that are predictors [default: all that were joined]
    #[arg(
        long = "covariate",
        value_name = "NAME,...",
        value_delimiter = ',',
        requires = "recipe"
    )]
    covariates: Vec<String>,
    /// For divemt, the model of time over the columns of data.csv, in place of building one
    #[arg(long, value_name = "FORMULA", requires = "recipe")]
    formula: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Choice {
    /// Sarti et al. 2022: median speeds, and a model of time built in steps
    Divemt,
    /// Green, Heer and Manning 2013: time, ranks, pauses, events and priming
    Green,
}

impl RecipeArgs {
    pub fn request(
        self,
        input: &InputOptions,
        tagged: Option<&TaggedText>,
    ) -> anyhow::Result<Option<Request>> {
        anyhow::ensure!(
            self.formula.is_none() || self.recipe == Some(Choice::Divemt),
            "--formula is for --recipe divemt; to fit another model of Green's recipe, pass its \
             data.csv to `postedit fit`"
        );
        Ok(self.recipe.map(|choice| Request {
            name: match choice {
                Choice::Divemt => Name::Divemt,
                Choice::Green => Name::Green,
            },
            joins: self.joins,
            encoding: input.encoding,
            covariates: self.covariates,
            formula: self.formula,
            tagged: tagged.cloned(),
        }))
    }
}

/// The findings, with the recipe as one more field.
pub fn json(analysis: &Analysis, recipe: &Recipe) -> serde_json::Value {
    let mut document = serde_json::json!(analysis.findings);
    document["recipe"] = serde_json::json!(recipe);
    document
}
