//! `postedit analyze --recipe`

use clap::ValueEnum;
use postedit_core::Message;
use postedit_core::remedy::{Command, Setting};
use postedit_files::Input;
use postedit_recipes::{Name, Request};

use crate::failure::{Failure, ensure};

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
    pub fn request(&self) -> Result<Option<Request>, Failure> {
        let other_recipe = Message::new("only DivEMT's recipe takes a formula")
            .with(Setting::Recipe.set("divemt"))
            .or(Command::Fit.run("on the data.csv of Green's"));
        ensure(
            self.formula.is_none() || self.recipe == Some(Choice::Divemt),
            other_recipe,
        )?;
        Ok(self.recipe.map(|choice| Request {
            name: match choice {
                Choice::Divemt => Name::Divemt,
                Choice::Green => Name::Green,
            },
            joins: self.joins.clone(),
            covariates: self.covariates.clone(),
            formula: self.formula.clone(),
        }))
    }
}
