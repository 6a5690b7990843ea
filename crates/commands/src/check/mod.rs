//! Checks translations by a profile's rules, as their files are read.

mod checkers;
mod dictionaries;
mod error;
mod gate;
mod glossaries;
mod json;
mod language_tool;
mod messages;
mod profiles;
mod rows;
mod run;
mod saving;

use postedit_files::{Input, InputOptions, Reading, segments};
use postedit_formats::table::Role;

pub use checkers::{Checkers, Verdict};
pub use error::CheckError;
pub use gate::Gate;
pub use profiles::{ProfileOptions, Rules, import_profile};
pub use rows::{Split, Text};

/// What to check, and what to keep of the result.
#[derive(Debug, Clone, Default)]
pub struct CheckOptions {
    /// The texts to check. With none it is the target, or else the MT.
    pub texts: Vec<Text>,
    /// What the sums are split by, besides language and engine.
    pub split: Option<Split>,
    /// Whether those parts follow each other in time.
    pub is_over_time: bool,
    /// The address of a LanguageTool server.
    pub language_tool: Option<String>,
    /// What the translations must meet.
    pub gate: Gate,
    /// Whether each segment is kept for [`Checked::write_json`].
    pub keeps_json: bool,
    /// Whether each segment is kept for [`Checked::save`].
    pub keeps_report: bool,
}

/// The result of a run.
pub struct Checked {
    /// The sums and the wording of the report.
    pub report: postedit_report::checks::CheckReport,
    /// What became of each file.
    pub reading: Reading,
    json: Option<json::Segments>,
    tables: Option<saving::Tables>,
}

/// Checks the inputs. Memory does not grow with a CSV, TSV, JSON Lines, XLIFF or TMX file.
pub fn check(
    inputs: &[Input],
    input: &InputOptions,
    rules: Rules,
    options: &CheckOptions,
) -> Result<Checked, CheckError> {
    let mut input = input.clone();
    input.table.required = vec![&[Role::Source]];
    input.table.only_texts = true;
    // They hold what the rows are split by, and a gettext message's context and plural forms.
    input.table.keep_other_columns = true;
    let mut run = run::Run::new(rules, options)?;
    let reading = segments::stream(inputs, &input, &mut run)?;
    run.finish(reading)
}
