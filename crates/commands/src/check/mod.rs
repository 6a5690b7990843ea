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

use std::path::PathBuf;

use postedit_core::Wording;
use postedit_files::{Inputs, Reading};
use postedit_formats::table::{self, Role};

pub use checkers::{Checkers, Verdict};
pub use error::CheckError;
pub use gate::Gate;
pub use profiles::{ProfileOptions, Rules, import_profile};
pub use rows::{Split, Text};

/// What to check, and what to keep of the result.
#[derive(Debug, Clone, Default)]
pub struct Request {
    /// The translations.
    pub inputs: Inputs,
    /// The rules.
    pub rules: ProfileOptions,
    /// The texts to check. With none it is the target, or else the MT.
    pub texts: Vec<Text>,
    /// What the sums are split by, besides language and engine. Several files are set side by side.
    pub split: Option<Split>,
    /// Whether those parts follow each other in time.
    pub is_over_time: bool,
    /// The address of a LanguageTool server.
    pub language_tool: Option<String>,
    /// What the translations must meet.
    pub gate: Gate,
    /// Whether each segment is kept for [`Checked::write_json`].
    pub keeps_json: bool,
    /// The folder for the page, the workbook and the segments.
    pub out: Option<PathBuf>,
    /// The words for the remedies in the report.
    pub wording: Wording,
}

/// The result of a run.
pub struct Checked {
    /// The sums and the wording of the report.
    pub report: postedit_report::checks::CheckReport,
    /// What became of each file.
    pub reading: Reading,
    /// The page, if one was written.
    pub page: Option<PathBuf>,
    json: Option<json::Segments>,
    tables: Option<saving::Tables>,
}

/// Checks the inputs. Memory does not grow with a CSV, TSV, JSON Lines, XLIFF or TMX file.
pub fn check(mut request: Request) -> Result<Checked, CheckError> {
    if request.inputs.items.len() > 1 && request.inputs.options.parallel.is_empty() {
        request.split.get_or_insert(Split::File);
    }
    request.texts.dedup();
    let mut run = run::Run::new(Rules::load(&request.rules)?, &request)?;
    let needs = |table: &mut table::Options| {
        table.required = vec![&[Role::Source]];
        // Other columns hold what the rows are split by, and a gettext message's context and plural forms.
        (table.only_texts, table.keep_other_columns) = (true, true);
    };
    let reading = request.inputs.stream(needs, &mut run)?;
    let mut checked = run.finish(reading)?;
    checked.page = request
        .out
        .map(|folder| checked.save(&folder))
        .transpose()?;
    Ok(checked)
}
